"""Issue slots of the shaders in tests/ir3/turnip beside those of Turnip's code, preambles apart."""

import csv
import json
import sys
import tempfile
from pathlib import Path

from tests.support.compiler import GPUIR
from tests.support.glslang import link
from tests.support.harness import ROOT, build, run

_FOLDER = ROOT / "tests/ir3/turnip"
_TARGETS = ("a630", "a740")
_MOST_RATIO = 1.1


def _our_slots(source: Path, target: str) -> int:
    stage = source.suffix[1:]
    with tempfile.NamedTemporaryFile(suffix=".spv") as module:
        Path(module.name).write_bytes(link({stage: source.read_text()})[stage])
        return int(json.loads(run(build(GPUIR), "compile", module.name, "-t", target, "--stats"))["slots"])


def _slots_of(source: Path, turnip: dict[tuple[str, str], int], name: str) -> list[tuple[int, int]]:
    return [(_our_slots(source, target), turnip[name, target]) for target in _TARGETS]


def _print_row(name: str, pairs: list[tuple[int, int]]) -> None:
    print(f"{name:16}" + "".join(f"{ours:8}{theirs:8}{ours / theirs:8.2f}" for ours, theirs in pairs))


def main() -> int:
    with (_FOLDER / "stats.tsv").open() as table:
        turnip = {(row["program"], row["gpu"]): int(row["slots"]) for row in csv.DictReader(table, delimiter="\t")}
    print(f"{'program':16}" + "".join(f"{target:>8}{'Turnip':>8}{'ratio':>8}" for target in _TARGETS))
    rows = []
    for source in sorted(_FOLDER.glob("*.comp")):
        rows.append(_slots_of(source, turnip, source.stem))
        _print_row(source.stem, rows[-1])
    columns = zip(*rows, strict=True)
    totals = [(sum(ours for ours, _ in column), sum(theirs for _, theirs in column)) for column in columns]
    _print_row("compute total", totals)
    for source in sorted(_FOLDER.glob("draw.*")):
        _print_row(source.name, _slots_of(source, turnip, source.name.replace(".", "-")))
    return int(any(ours > _MOST_RATIO * theirs for ours, theirs in totals))


if __name__ == "__main__":
    sys.exit(main())
