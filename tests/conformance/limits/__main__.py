"""Stretches each input to its limit and past it, with 2 GB of memory: cost must be linear, and a refusal quick."""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass

from tests.conformance.limits import inputs
from tests.support.compiler import GPUIR
from tests.support.harness import CheckError, Tally, build

_MEMORY_BYTES = 2_000_000_000
_MOST_SECONDS = 60
_MOST_SECONDS_TO_REFUSE = 3
_FRACTION = 8
_MOST_GROWTH = 24
"""Of the time, from an eighth of the size. Linear is 8 and quadratic 64; caches add to the first."""
_NOISE_SECONDS = 0.02

AMD = "compile -t gfx1100"
ADRENO = "compile -t a740"
ASSEMBLE = "asm -t gfx1100"


@dataclass(frozen=True)
class Case:
    make: Callable[[int], bytes]
    command: str
    accepted: int
    refused: int | None = None
    message: str = ""


CASES = (
    Case(inputs.nested_calls, AMD, 1000, 1100, "nested more than 1024 deep"),
    Case(inputs.inlined_instructions, AMD, 3_900_000, 10**12, "the kernel is too large"),
    Case(inputs.inlined_instructions, ADRENO, 500_000, 10**12, "the kernel is too large"),
    Case(inputs.id_bound, AMD, 2**22, 2**22 + 1, "id bound is above"),
    Case(inputs.decorations, AMD, 1_000_000, 1_100_000, "names and decorations"),
    Case(inputs.nested_types, AMD, 255, 256, "nested more than 255 deep"),
    Case(inputs.array_elements, AMD, 2**20, 2**31 - 1, "at most 1048576 scalars"),
    Case(inputs.switch_cases, AMD, 16_000),
    *(Case(inputs.stores, command, 40_000) for command in (AMD, ADRENO)),
    *(Case(inputs.branches, command, 20_000) for command in (AMD, ADRENO)),
    Case(inputs.nested_ifs, AMD, 1000, 100_000, "1024"),
    Case(inputs.nested_loops, AMD, 1000, 100_000, "1024"),
    Case(inputs.unrolled_loops, AMD, 1000),
    Case(inputs.breaks, AMD, 64_000, 66_000, "more than 65000 breaks"),
    Case(inputs.variables_across_breaks, AMD, 100, 4000, "instructions and phi operands"),
    Case(inputs.buffers, AMD, 4096, 4097, "4096"),
    Case(inputs.value_number, AMD, 2**24, 2**24 + 1, "below 16777216"),
    Case(inputs.amd_blocks, AMD, 100_000),
    Case(inputs.adreno_blocks, ADRENO, 100_000),
    Case(inputs.amd_lines, ASSEMBLE, 33_000_000, 34_000_000, "limit of 256 MiB"),
    Case(inputs.repeats, ASSEMBLE, 3_000_000, 2**62, "128 MiB"),
    Case(inputs.doubling_macros, ASSEMBLE, 2**18, 2**60, "128 MiB"),
    Case(inputs.nested_macros, ASSEMBLE, 256, 257, "nest more than 256 deep"),
    Case(inputs.filled_bytes, ASSEMBLE, 260_000_000, 270_000_000, "268435456"),
    Case(inputs.symbols, ASSEMBLE, 200_000),
    Case(inputs.sections, ASSEMBLE, 100_000),
    Case(inputs.metadata_keys, ASSEMBLE, 100_000),
    Case(inputs.amd_branches, "asm --fix -t gfx1100", 40_000),
    Case(inputs.adreno_branches, "asm --fix -t a740", 40_000),
    Case(inputs.adreno_lines, "asm -t a740", 2_000_000, 68_000_000, "limit of 256 MiB"),
)


def _confine() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (_MOST_SECONDS, _MOST_SECONDS))


def cpu_seconds(case: Case, size: int, refusal: str | None = None) -> float:
    with tempfile.NamedTemporaryFile() as file:
        file.write(case.make(size))
        file.flush()
        command = [str(build(GPUIR)), *case.command.split(), file.name]
        before = os.times()
        done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, preexec_fn=_confine)
        after = os.times()
    errors = done.stderr.decode()
    if done.returncode != (0 if refusal is None else 1) or (refusal or "") not in errors:
        raise CheckError(f"size {size} gives exit code {done.returncode}: {errors[:200]}")
    return after.children_user + after.children_system - before.children_user - before.children_system


def try_case(case: Case, title: str) -> None:
    small, large = cpu_seconds(case, case.accepted // _FRACTION), cpu_seconds(case, case.accepted)
    refusal = cpu_seconds(case, case.refused, case.message) if case.refused else 0
    print(
        f"{title:48}{case.accepted:10}{small:10.2f}{large:10.2f}" + f"{refusal:10.2f}" * bool(case.refused), flush=True
    )
    if large > _MOST_GROWTH * max(small, _NOISE_SECONDS):
        raise CheckError(f"{_FRACTION} times the size takes over {_MOST_GROWTH} times as long")
    if refusal > _MOST_SECONDS_TO_REFUSE:
        raise CheckError(f"the refusal takes over {_MOST_SECONDS_TO_REFUSE} s")


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev conformance limits --", description=__doc__)
    parser.add_argument("--match", default="", metavar="TEXT", help="only the cases whose title has this")
    options = parser.parse_args()
    build(GPUIR)
    print(f"{'CPU seconds':48}{'size':>10}{'an eighth':>10}{'whole':>10}{'refusal':>10}")
    tally = Tally()
    for case in CASES:
        if options.match in (title := f"{case.make.__name__}: {case.command}"):
            with tally.case(title):
                try_case(case, title)
    return tally.finish("limits")


if __name__ == "__main__":
    sys.exit(main())
