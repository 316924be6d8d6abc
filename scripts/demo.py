"""Compiles examples/collatz.comp, shows its assembly, and runs it in the simulator."""

import argparse
import shlex
import shutil
import sys
import tempfile
from array import array
from pathlib import Path

from tests.support.compiler import is_adreno
from tests.support.harness import ROOT, CheckError, build, run, tool

NUMBERS = range(1, 28)


def collatz_steps(number: int) -> int:
    return 0 if number == 1 else 1 + collatz_steps(3 * number + 1 if number % 2 else number // 2)


def instructions(listing: str) -> str:
    lines = listing.partition(".amdgpu_metadata")[0].splitlines()
    return "\n".join(line for line in lines if line.endswith(":") or line.strip()[:1] not in ("", "."))


def demonstrate(gpuir: Path, target: str, folder: Path) -> bool:
    def show(program: Path, arguments: str) -> str:
        print(f"$ {program.name} {arguments}", flush=True)
        return run(program, *shlex.split(arguments), cwd=folder)

    shutil.copy(ROOT / "examples/collatz.comp", folder)
    (folder / "numbers.bin").write_bytes(array("I", NUMBERS))
    (folder / "steps.bin").write_bytes(array("I", [0] * len(NUMBERS)))
    (folder / "count.bin").write_bytes(array("I", [len(NUMBERS)]))

    show(tool("glslang"), "-V collatz.comp -o collatz.spv")
    code = "collatz.ir3" if is_adreno(target) else "collatz.hsaco"
    print(show(gpuir, f"compile collatz.spv -t {shlex.quote(target)} -o {code} --stats"))
    print(instructions(show(gpuir, f"disasm {code}")), "... and directives that describe the kernel ...\n", sep="\n")
    show(gpuir, f"run {code} --push count.bin --buffer 0:0=numbers.bin --buffer 0:1=steps.bin --dump 0:1=out.bin")

    steps = list(array("I", (folder / "out.bin").read_bytes()))
    print("number", *(f"{number:3}" for number in NUMBERS))
    print("steps ", *(f"{count:3}" for count in steps))
    return steps == [collatz_steps(number) for number in NUMBERS]


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev run", description=__doc__)
    parser.add_argument("target", nargs="?", default="gfx1100", help="such as gfx900 or a740; default: gfx1100")
    target = parser.parse_args().target
    gpuir = build("//tools:gpuir")
    with tempfile.TemporaryDirectory() as folder:
        if not demonstrate(gpuir, target, Path(folder)):
            sys.exit("These results differ from the CPU's.")
    print("\nThese results equal the CPU's. The tool is bazel-bin/tools/gpuir; see docs/command-line.md.")


if __name__ == "__main__":
    try:
        main()
    except CheckError as error:
        sys.exit(str(error))
