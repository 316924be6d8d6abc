"""Compile time and code quality beside RADV's ACO, on 99 ggml shaders."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean, median

from benchmarks.compile_time import plot
from benchmarks.compile_time.measurement import Row, Settings, measure_row, shaders
from tests.support.harness import ROOT, CheckError
from tests.vulkan.drivers import RADV_FAMILIES

_COLUMNS = {"microseconds": "compile_us", "instructions": "instructions", "waves": "waves"}
_COLUMNS |= {"VGPRs": "vgprs", "SGPRs": "sgprs", "spills": "spills"}
_NAME_WIDTH = 52


def print_row(row: Row) -> None:
    pairs = (f"{getattr(row.ours, key):9}/{getattr(row.aco, key):<7}" for key in _COLUMNS.values())
    llvm = f"{row.llvm_us:9}" if row.llvm_us else ""
    print(f"{row.name:{_NAME_WIDTH}}{''.join(pairs)}{row.peak_kb / 1024:7.1f}{llvm}", flush=True)


def print_worst(title: str, rows: list[Row], badness: Callable[[Row], float]) -> None:
    print(f"\n  {title}")
    for row in sorted(rows, key=badness, reverse=True)[:10]:
        print(f"  {badness(row):8.3f}  {row.name}")


def compare_means(title: str, pairs: list[tuple[int, int]]) -> None:
    ours, theirs = map(geometric_mean, zip(*pairs, strict=True))
    print(f"  {title:28}{ours:9.0f} to {theirs:<9.0f}ratio {ours / theirs:.3f} (1/{theirs / ours:.2f})")


def print_summary(target: str, rows: list[Row]) -> None:
    print(f"\n{target}: geometric means over {len(rows)} shaders")
    compare_means("microseconds, to ACO's", [(row.ours.compile_us, row.aco.compile_us) for row in rows])
    if with_llvm := [(row.ours.compile_us, row.llvm_us) for row in rows if row.llvm_us]:
        compare_means("microseconds, to LLVM's", with_llvm)
        print(f"  LLVM failed on {len(rows) - len(with_llvm)} shaders, which that mean leaves out")
    speedups = [row.aco.compile_us / row.ours.compile_us for row in rows]
    print(f"  times as fast as ACO: {median(speedups):.1f} for the median shader, {min(speedups):.1f} for the worst")
    compare_means("instructions, to ACO's", [(row.ours.instructions, row.aco.instructions) for row in rows])
    counts = {
        "as each compiler reports them": sum(row.ours.waves >= row.aco.waves for row in rows),
        "both counted by RADV's rule": sum(row.our_waves_by_radv >= row.aco.waves for row in rows),
    }
    for how, count in counts.items():
        print(f"  at least ACO's waves, {how}: {count} shaders ({count / len(rows):.0%})")
    slower = [row.name for row in rows if row.ours.compile_us > row.aco.compile_us]
    print(f"  slower than ACO: {', '.join(slower) or 'none'}")
    spilling = [row.name for row in rows if row.ours.spills and not row.aco.spills]
    print(f"  spill where ACO does not: {', '.join(spilling) or 'none'}")
    in_scratch = [row.name for row in rows if row.ours.uses_scratch and not row.aco.uses_scratch]
    print(f"  use scratch where ACO does not: {', '.join(in_scratch) or 'none'}")
    peaks = [row.peak_kb / 1024 for row in rows]
    print(f"  peak memory of the process: {geometric_mean(peaks):.1f} MB, at most {max(peaks):.1f} MB")
    print_worst("worst times, to ACO's", rows, lambda row: row.ours.compile_us / row.aco.compile_us)
    print_worst("worst instruction counts, to ACO's", rows, lambda row: row.ours.instructions / row.aco.instructions)
    fewer_waves = [row for row in rows if row.our_waves_by_radv < row.aco.waves]
    if fewer_waves:
        print_worst("ACO's waves, to ours by RADV's rule", fewer_waves, lambda r: r.aco.waves / r.our_waves_by_radv)


def main() -> int:
    known = [f"{name}:{wave}" for name in RADV_FAMILIES for wave in ((32, 64) if name.startswith("gfx1") else (64,))]
    parser = argparse.ArgumentParser(prog="./dev bench compile_time --", description=__doc__)
    parser.add_argument("--targets", nargs="+", default=["gfx1030:32", "gfx900:64"], choices=known)
    parser.add_argument("--match", default="", metavar="TEXT", help="only shaders with this in their name; no plot")
    parser.add_argument("--repeat", type=int, default=5, help="take the best of this many compilations (5)")
    parser.add_argument("--llvm", action="store_true", help="also time RADV's LLVM back end, which takes minutes")
    parser.add_argument("--reuse", action="store_true", help="take RADV's figures from the last run; no plot")
    parser.add_argument("--plot", type=Path, default=ROOT / "docs/performance.svg", help="default: %(default)s")
    options = parser.parse_args()
    chosen = {name: flags for name, flags in shaders().items() if options.match in name}
    if not chosen:
        parser.error(f"no shader's name contains {options.match}")

    results: dict[str, list[Row]] = {}
    for target in options.targets:
        titles = "".join(f"{title:^19}"[:17] for title in _COLUMNS)
        print(f"\n{target + ', gpuir/ACO':{_NAME_WIDTH}}{titles}{'MB':>7}{'  LLVM us' * options.llvm}")
        settings = Settings(target, options.repeat, options.llvm, options.reuse)
        for name, flags in chosen.items():
            results.setdefault(target, []).append(measure_row(name, flags, settings))
            print_row(results[target][-1])
    for target, rows in results.items():
        print_summary(target, rows)
    if not options.match and not options.reuse:
        options.plot.write_text(plot.draw(results))
        print(f"\nwrote {options.plot}")
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CheckError as error:
        sys.exit(str(error))
