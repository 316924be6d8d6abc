"""clang's text for piglit's OpenCL programs assembles to LLVM's objects, and those survive disassembly."""

import argparse
import sys
from collections import defaultdict
from functools import partial

from tests.conformance.opencl.programs import Program, collect
from tests.conformance.opencl.programs import build as build_with_llvm
from tests.support.harness import Tally, build, parallel_map, run

WHOLE = ["gfx900", "gfx1100"]
SAMPLED = [
    "gfx600",
    "gfx700",
    "gfx803",
    "gfx90a",
    "gfx942",
    "gfx1010",
    "gfx1030",
    "gfx1100-wave64",
    "gfx1150",
    "gfx1200",
]
COMPARE = "//tests/conformance/assembler:compare"


def verdicts(variant: str, numbered: tuple[int, Program]) -> list[str]:
    """No lines for a program that clang cannot build. One in eight also goes back through llvm-mc."""
    number, program = numbered
    code_object = build_with_llvm(program, variant)
    if code_object is None:
        return []
    return run(build(COMPARE), *(["--llvm"] if number % 8 == 0 else []), code_object).splitlines()


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev conformance assembler --", description=__doc__)
    parser.add_argument("--targets", nargs="+", default=WHOLE + SAMPLED, help="as TARGET or TARGET-wave64")
    parser.add_argument("--every", type=int, metavar="N", help=f"every Nth program (default: 1 for {WHOLE}, else 8)")
    options = parser.parse_args()
    build(COMPARE)
    every_program = collect()
    tallies: defaultdict[str, Tally] = defaultdict(Tally)
    for variant in options.targets:
        chosen = every_program[:: options.every or (1 if variant in WHOLE else 8)]
        for lines in parallel_map(partial(verdicts, variant), enumerate(chosen)):
            for line in lines:
                check, path, verdict = line.split("\t", 2)
                tallies[check].record(f"{check}: {path}", None if verdict == "ok" else verdict)
    return max((tally.finish(check) for check, tally in tallies.items()), default=1)


if __name__ == "__main__":
    sys.exit(main())
