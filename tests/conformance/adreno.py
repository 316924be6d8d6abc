"""The suites that judge the compiler, for Adreno: `kernels`, `dialects`, `ggml`, `modules`, `graphics` and `piglit`."""

import subprocess
import sys

from tests.support.harness import Tally

_SUITES = {
    # Nearly a third of the seeds use what these chips lack.
    "kernels": ("--targets", "a630", "a740", "--on-each", "--count=3000"),
    "dialects": ("--targets", "a630", "a650", "a660", "a740"),
    "ggml": ("--targets", "a630", "a740"),
    "modules": ("--targets", "a630", "a740"),
    "graphics": ("--targets", "a630", "a650", "a660", "a730", "a740", "a750"),
    "piglit": ("--targets", "a740"),
}


def main() -> int:
    tally = Tally()
    for name, flags in _SUITES.items():
        status = subprocess.run([sys.executable, "-m", f"tests.conformance.{name}", *flags]).returncode
        tally.record(name, f"exit code {status}" if status else None)
    return tally.finish("suites on Adreno")


if __name__ == "__main__":
    sys.exit(main())
