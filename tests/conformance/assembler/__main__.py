"""clang's text for piglit's OpenCL programs assembles to LLVM's objects, which run and survive disassembly."""

import argparse
import sys
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path

from tests.conformance.opencl.cases import new_failure
from tests.conformance.opencl.programs import Program, add_selection_options, select
from tests.conformance.opencl.programs import build as build_with_llvm
from tests.support.compiler import GPUIR
from tests.support.harness import CheckError, Tally, build, parallel_map, run

COMPARE = "//tests/conformance/assembler:compare"


def runs(program: Program, theirs: Path) -> str:
    """Whether the tool's object passes every case in the simulator that LLVM's does."""
    with tempfile.TemporaryDirectory() as folder:
        ours = Path(folder, "ours.hsaco")
        try:
            run(build(GPUIR), "asm", theirs.with_suffix(".s"), "-o", ours)
        except CheckError as error:
            return str(error).splitlines()[0]
        return new_failure(program, theirs, ours) or "ok"


def verdicts(variant: str, numbered: tuple[int, Program]) -> list[str]:
    """No lines for a program that clang cannot build. One in eight also goes back through llvm-mc."""
    number, program = numbered
    theirs = build_with_llvm(program, variant)
    if theirs is None:
        return []
    comparisons = run(build(COMPARE), *(["--llvm"] if number % 8 == 0 else []), theirs).splitlines()
    return [*comparisons, f"runs\t{theirs}\t{runs(program, theirs)}"]


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev conformance assembler --", description=__doc__)
    add_selection_options(parser)
    options = parser.parse_args()
    for label in (COMPARE, GPUIR, "//tests/conformance/opencl:runner"):
        build(label)
    tallies: defaultdict[str, Tally] = defaultdict(Tally)
    for variant, programs in select(options):
        for lines in parallel_map(partial(verdicts, variant), enumerate(programs)):
            for line in lines:
                check, path, verdict = line.split("\t", 2)
                tallies[check].record(f"{check}: {path}", None if verdict == "ok" else verdict)
    return max((tally.finish(check) for check, tally in tallies.items()), default=1)


if __name__ == "__main__":
    sys.exit(main())
