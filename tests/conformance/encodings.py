"""Every opcode number of every format on every AMD generation, with random operands and modifiers, against llvm-mc."""

import subprocess
import sys

from tests.support.harness import build

if __name__ == "__main__":
    sys.exit(subprocess.run([build("//tests/amd/sweep:sweep"), *sys.argv[1:]]).returncode)
