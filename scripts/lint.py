"""Checks formatting and runs the linters. Every warning is an error."""

import argparse
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from scripts import tidy
from tests.support.harness import ROOT, Tally, cache_dir, run, tool

Check = Callable[[list[str]], bool]

_CPP = ("*.hpp", "*.cpp")
_BAZEL = ("BUILD", "WORKSPACE", "*.bzl")
_PYTHON = ("*.py",)


def program(name: str, *flags: str) -> Check:
    return lambda files: subprocess.run([tool(name), *flags, *files], cwd=ROOT).returncode == 0


def formatters() -> dict[str, tuple[tuple[str, ...], Check]]:
    return {
        "clang-format": (_CPP, program("clang-format", "-i")),
        "buildifier": (_BAZEL, program("buildifier", "--lint=fix")),
        "ruff": (_PYTHON, program("ruff", "check", "--no-cache", "--quiet", "--fix-only")),
        "ruff format": (_PYTHON, program("ruff", "format", "--no-cache", "--quiet")),
    }


def linters() -> dict[str, tuple[tuple[str, ...], Check]]:
    return {
        "clang-format": (_CPP, program("clang-format", "--dry-run", "--Werror")),
        "buildifier": (_BAZEL, program("buildifier", "--mode=check", "--lint=warn")),
        "ruff": (_PYTHON, program("ruff", "check", "--no-cache", "--quiet")),
        "ruff format": (_PYTHON, program("ruff", "format", "--no-cache", "--quiet", "--diff")),
        "mypy": (_PYTHON, program("mypy", "--no-error-summary", f"--cache-dir={cache_dir('mypy')}")),
        "clang-tidy": (_CPP, tidy.check),
    }


def source_files(paths: list[Path]) -> list[Path]:
    """Tracked and new files under `paths`. Tests' inputs and the stand-ins for Bazel's own rules are not our style."""
    listing = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *paths, cwd=ROOT)
    files = {Path(name) for name in listing.split("\0") if name and (ROOT / name).exists()}
    return sorted(file for file in files if "data" not in file.parts and not file.is_relative_to("bazel/offline"))


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev lint", description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="files or folders; default: everything")
    parser.add_argument("--fix", action="store_true", help="apply the formatters instead")
    parser.add_argument("--no-tidy", action="store_true", help="skip clang-tidy, which takes most of the time")
    options = parser.parse_args()
    for path in options.paths:
        if not path.exists() or not path.resolve().is_relative_to(ROOT):
            parser.error(f"{path} is not a file or folder of this checkout")
    files = source_files([path.resolve() for path in options.paths])

    tally = Tally()
    for name, (patterns, check) in (formatters() if options.fix else linters()).items():
        chosen = [str(file) for file in files if any(map(file.match, patterns))]
        if chosen and not (options.no_tidy and name == "clang-tidy"):
            tally.record(name, None if check(chosen) else "see above")
    return tally.finish("formatters" if options.fix else "linters")


if __name__ == "__main__":
    sys.exit(main())
