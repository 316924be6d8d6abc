"""What conformance suites and benchmarks share: the pinned tools, Bazel targets, the cache and a tally of results."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TypeVar

ROOT = Path(__file__).parents[2]
ENVIRONMENT = Path(os.environ["GPUIR_ENV"])
_PREBUILT = {"//tools:gpuir": "GPUIR_TOOL", "//tests/vulkan:peer": "GPUIR_PEER"}
"""The environment variables that name a program to use instead of building it."""

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


class CheckError(Exception):
    """A program or a comparison failed; the message says which and how."""


def tool(name: str) -> Path:
    """A program of the pinned environment, such as llvm-mc."""
    return ENVIRONMENT / "bin" / name


def cache_dir(name: str) -> Path:
    """A directory outside the checkout that lasts between runs, except in a Bazel test."""
    path = Path(os.environ.get("TEST_TMPDIR") or os.environ["GPUIR_CACHE"]) / name
    path.mkdir(parents=True, exist_ok=True)
    return path


def run(
    *command: str | Path,
    stdin: str = "",
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    timeout: float | None = 600,
) -> str:
    """Returns a program's standard output, or raises CheckError. `env` adds to the environment."""
    shown = " ".join(map(str, command))
    try:
        done = subprocess.run(
            command,
            input=stdin,
            cwd=cwd,
            env={**os.environ, **(env or {})},
            timeout=timeout,
            capture_output=True,
            text=True,
            errors="replace",
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CheckError(f"{shown}: {error}") from error
    if done.returncode != 0:
        raise CheckError(f"{(done.stderr or done.stdout).strip()}\n  exit code {done.returncode} from: {shown}")
    return done.stdout


@cache
def build(label: str) -> Path:
    """Builds a program such as //tools:gpuir and returns its path. A Bazel test must list it in `data` instead."""
    relative = label.removeprefix("//").replace(":", "/")
    if "TEST_SRCDIR" in os.environ:
        return Path(relative).absolute()
    if prebuilt := os.environ.get(_PREBUILT.get(label, "")):
        return Path(prebuilt).absolute()
    flags = ("--ui_event_filters=-info", "--show_result=0", *(() if sys.stderr.isatty() else ("--noshow_progress",)))
    if subprocess.run([ROOT / "dev", "build", *flags, label]).returncode != 0:
        sys.exit(f"cannot build {label}")
    return (ROOT / "bazel-bin" / relative).resolve()


def parallel_map(function: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
    """`map` with a thread for each core, or GPUIR_JOBS of them, for work that is done by other programs."""
    pool = ThreadPoolExecutor(int(os.environ.get("GPUIR_JOBS") or len(os.sched_getaffinity(0))))
    try:
        yield from pool.map(function, items)
    finally:
        pool.shutdown(cancel_futures=True)


class Tally:
    """Counts cases, and prints each failure as it comes."""

    def __init__(self) -> None:
        self.passed = 0
        self.failed = 0

    def record(self, case: str, failure: str | None) -> None:
        if failure is None:
            self.passed += 1
        else:
            self.failed += 1
            print(f"FAIL {case}: {failure}", flush=True)

    @contextmanager
    def case(self, name: str) -> Iterator[None]:
        """Records the block as one case, which fails by raising CheckError."""
        try:
            yield
        except CheckError as error:
            self.record(name, str(error))
        else:
            self.record(name, None)

    def finish(self, title: str) -> int:
        """Prints the counts and returns the exit code. Running nothing is a failure."""
        print(f"{title}: {self.passed} passed, {self.failed} failed", flush=True)
        return 0 if self.passed and not self.failed else 1
