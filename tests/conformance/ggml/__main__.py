"""llama.cpp's shaders on random tensors, against lavapipe and against references computed on the host."""

import argparse
import re
import sys
from collections.abc import Callable, Mapping
from functools import partial

from tests.conformance.ggml import elementwise, matrices, operation, rows
from tests.conformance.ggml.shaders import SHADERS
from tests.support.compiler import GPUIR
from tests.support.harness import CheckError, Tally, build, parallel_map
from tests.vulkan.drivers import PEER

_TARGETS = ["gfx700", "gfx900", "gfx1030:64", "gfx1100:32"]
_MATRIX_TARGETS = ["gfx90a", "gfx942", "gfx1100:32", "gfx1100:64", "gfx1200:32", "gfx1200:64"]

Comparison = Callable[[list[str]], dict[str, str | CheckError]]


def run_table(title: str, comparisons: Mapping[str, Comparison], targets: list[str], tally: Tally) -> None:
    print(f"\n{title:46}" + "".join(f"{target:>12}" for target in targets))
    for name, cells in zip(comparisons, parallel_map(lambda run: run(targets), comparisons.values()), strict=True):
        texts = ("FAIL" if isinstance(cell, CheckError) else cell for cell in cells.values())
        print(f"{name:46}" + "".join(f"{text:>12}" for text in texts), flush=True)
        for target, cell in cells.items():
            tally.record(f"{name} on {target}", str(cell) if isinstance(cell, CheckError) else None)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev conformance ggml --", description=__doc__)
    parser.add_argument("--targets", nargs="+", metavar="PROCESSOR[:WAVE]", help=f"default: {' '.join(_TARGETS)}")
    parser.add_argument("--match", default="", metavar="REGEX", help="only shaders with this in their name")
    parser.add_argument("--host-only", action="store_true", help="skip lavapipe, but for element-wise shaders")
    options = parser.parse_args()
    build(GPUIR)
    build(PEER)

    def against_host(operations: list[operation.Operation]) -> dict[str, Comparison]:
        return {str(each): partial(operation.compare, each, not options.host_only) for each in operations}

    targets = options.targets or _TARGETS
    matrix_targets = [t for t in options.targets or _MATRIX_TARGETS if re.match(r"gfx(90[8a]|9[45]|1[12])", t)]
    tables: list[tuple[str, Mapping[str, Comparison], list[str]]] = [
        ("bit-equal with lavapipe", {s.name: partial(elementwise.compare, s) for s in SHADERS}, targets),
        ("largest error, as a share of what is allowed", against_host(rows.OPERATIONS + matrices.OPERATIONS), targets),
        ("the same, with cooperative matrices", against_host(matrices.COOPERATIVE), matrix_targets),
    ]
    tally, count = Tally(), 0
    for title, comparisons, its_targets in tables:
        chosen = {name: each for name, each in comparisons.items() if re.search(options.match, name)}
        if chosen and its_targets:
            run_table(title, chosen, its_targets, tally)
            count += len(chosen)
    return tally.finish(f"{count} shaders and settings")


if __name__ == "__main__":
    sys.exit(main())
