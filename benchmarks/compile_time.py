"""Compile time and code size beside RADV's ACO, on the ggml shaders of the conformance run."""

import argparse
import json
import sys
from pathlib import Path
from statistics import geometric_mean

from tests.conformance.ggml.shaders import SHADERS
from tests.corpus import sets
from tests.support.compiler import GPUIR, target_flags
from tests.support.harness import CheckError, build, run
from tests.vulkan.drivers import compile_with_aco

_COLUMNS = {"gpuir us": 0, "ACO us": 0, "times as fast": 1, "gpuir instr": 0, "ACO instr": 0, "instr ratio": 2}


def measure(module: Path, target: str, repeat: int) -> list[float]:
    """One shader's row. The two compilers run back to back, so that the machine's load weighs on both."""
    processor, wave = target.split(":")
    ours = json.loads(run(build(GPUIR), "compile", module, *target_flags(target), "--stats", f"--repeat={repeat}"))
    aco = compile_with_aco(module, processor, f"--wave={wave}", f"--repeat={repeat}")
    times = [ours["compile_us"], aco["compile_us"]]
    instructions = [ours["instructions"], aco["Instructions"]]
    return [*times, times[1] / times[0], *instructions, instructions[0] / instructions[1]]


def print_row(name: str, row: list[float]) -> None:
    cells = (f"{value:14.{digits}f}" for value, digits in zip(row, _COLUMNS.values(), strict=True))
    print(f"{name:18}" + "".join(cells), flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench compile_time --", description=__doc__)
    parser.add_argument("--targets", nargs="+", default=["gfx1100:32", "gfx900:64"], metavar="PROCESSOR:WAVE")
    parser.add_argument("--repeat", type=int, default=20, help="take the best of this many compilations (20)")
    options = parser.parse_args()
    if any(target.count(":") != 1 for target in options.targets):
        parser.error("give each target with its wave size, such as gfx1100:32")
    for target in options.targets:
        print(f"\n{target:18}" + "".join(f"{title:>14}" for title in _COLUMNS))
        rows = []
        for shader in SHADERS:
            rows.append(measure(sets.ggml() / shader.file_name, target, options.repeat))
            print_row(shader.name, rows[-1])
        print_row("geometric mean", [geometric_mean(column) for column in zip(*rows, strict=True)])
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CheckError as error:
        sys.exit(str(error))
