"""Image addresses, descriptors, interpolation and exports against llc's code for the matching intrinsics.

Each operand is a constant of its own, so the two listings show where it went. The simulator takes no part.
"""

import argparse
import dataclasses
import re
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from tests.conformance.intrinsics.case import Case, generation
from tests.conformance.intrinsics.images import image_cases
from tests.conformance.intrinsics.stages import stage_cases
from tests.conformance.intrinsics.trace import Event, trace
from tests.support.compiler import GPUIR
from tests.support.harness import CheckError, Tally, build, parallel_map, run, tool

_TARGETS = ["gfx600", "gfx700", "gfx803", "gfx900", "gfx1010", "gfx1030", "gfx1100", "gfx1150", "gfx1200"]


def llc_listings(cases: list[Case], target: str) -> dict[str, str]:
    flags = ["-mtriple=amdgcn--", f"-mcpu={target}", *["-mattr=-real-true16"] * (generation(target) >= 11)]
    text = run(tool("llc"), *flags, "-O1", stdin="\n".join(case.llvm_text() for case in cases))
    return dict(re.findall(r"^(\w+): +; @\w+\n(.*?)^\.Lfunc_end", text, re.MULTILINE | re.DOTALL))


def our_listings(cases: list[Case], target: str) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        by_flags = defaultdict(list)
        for case in cases:
            by_flags[case.flags].append(path := Path(folder, f"{case.name}.ssa"))
            path.write_text(case.ssa_text())
        for flags, paths in by_flags.items():
            run(build(GPUIR), "compile", *paths, "-t", target, *flags, "--emit", "asm", "--jobs", "1", "-o", folder)
        return {case.name: Path(folder, f"{case.name}.s").read_text() for case in cases}


def without_computed_words(event: Event) -> Event:
    if not event.mnemonic.startswith("image_"):
        return event
    address = tuple(word if isinstance(word, int) else "computed" for word in event.operands[0])
    return dataclasses.replace(event, operands=(address, *event.operands[1:]))


def difference(case: Case, target: str, ours: str, theirs: str) -> str | None:
    expected = trace(theirs, target)
    lengths = [
        len(event.operands[1 if re.search("store|atomic", event.mnemonic) else 0])
        for event in expected
        if event.mnemonic.startswith("image_") and generation(target) < 10
    ]
    actual = trace(ours, target, lengths)
    if case.is_computed:
        expected, actual = ([without_computed_words(event) for event in events] for events in (expected, actual))
    if not expected:
        return "llc's code does nothing"
    if len(actual) != len(expected):
        return f"{[event.mnemonic for event in actual]}, where llc has {[event.mnemonic for event in expected]}"
    return next((f"\n  ours: {a}\n  llc:  {b}" for a, b in zip(actual, expected, strict=True) if a != b), None)


def compare(target: str, step: int) -> list[tuple[str, str | None]]:
    cases = [*list(image_cases(target))[::step], *stage_cases(target)]
    try:
        theirs, ours = llc_listings(cases, target), our_listings(cases, target)
    except CheckError as error:
        return [(target, str(error)[:2000])]
    return [(f"{target} {case.name}", difference(case, target, ours[case.name], theirs[case.name])) for case in cases]


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev conformance intrinsics --", description=__doc__)
    parser.add_argument("--targets", nargs="+", default=_TARGETS)
    parser.add_argument("--step", type=int, default=1, help="take every so many of the image cases")
    options = parser.parse_args()
    build(GPUIR)
    tally = Tally()
    for results in parallel_map(lambda target: compare(target, options.step), options.targets):
        for name, failure in results:
            tally.record(name, failure)
    return tally.finish("intrinsics")


if __name__ == "__main__":
    sys.exit(main())
