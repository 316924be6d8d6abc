"""Measures a program's CPU time and peak memory."""

import resource
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tests.corpus import packages
from tests.support.harness import run


@dataclass(frozen=True)
class Usage:
    output: str
    cpu_seconds: float
    peak_kb: int


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(*command: str | Path) -> Usage:
    """Runs a program. No other thread may run one meanwhile."""
    # Linux counts the parent's memory in a child's peak, so the parent is GNU time, which is small.
    time = packages.debian("time") / "usr/bin/time"
    with tempfile.NamedTemporaryFile("r") as report:
        before = _children_seconds()
        output = run(time, "--format=%M", f"--output={report.name}", *command)
        return Usage(output, _children_seconds() - before, int(report.read()))
