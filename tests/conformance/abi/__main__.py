"""Objects, cache flags, fences and each processor's limits against those of clang, ld.lld and llc.

Both sides become named fields. A field that differs is a failure, unless reasons.py says why it should.
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.conformance.abi import limits, memory, objects
from tests.conformance.abi.comparison import Comparison, Variant
from tests.conformance.abi.reasons import REASONS, Reason
from tests.support.compiler import GPUIR
from tests.support.harness import Tally, build, parallel_map, run


def every_variant() -> list[str]:
    rows = [line.split() for line in run(build(GPUIR), "targets").splitlines() if line.startswith("gfx")]
    return [f"{row[0]}:{word.removeprefix('wave')}" for row in rows for word in row if word.startswith("wave")]


def compare(variant: Variant) -> list[Comparison]:
    with tempfile.TemporaryDirectory() as folder:
        return [found for part in (objects, memory, limits) for found in part.compare(variant, Path(folder))]


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev conformance abi --", description=__doc__)
    parser.add_argument("--targets", nargs="+", help="default: every processor, in each of its wave sizes")
    options = parser.parse_args()
    build(GPUIR)
    variants = [Variant.named(target) for target in options.targets or every_variant()]
    tally, explained = Tally(), Counter[Reason]()
    for variant, comparisons in zip(variants, parallel_map(compare, variants), strict=True):
        for comparison in comparisons:
            for field, ours, theirs in comparison.fields():
                name = f"{variant} {comparison.subject}: {field}"
                if ours == theirs:
                    tally.record(name, None)
                elif reason := next((reason for reason in REASONS if reason.explains(name, ours, theirs)), None):
                    explained[reason] += 1
                else:
                    tally.record(name, f"{ours}, where LLVM has {theirs}")
    for reason in REASONS:
        print(f"{explained[reason]:6} differ: {reason.why}")
        if not options.targets and not explained[reason]:
            tally.record(reason.field, "this reason explains nothing")
    return tally.finish("abi")


if __name__ == "__main__":
    sys.exit(main())
