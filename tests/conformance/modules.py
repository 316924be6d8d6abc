"""Compiles other projects' shaders for every generation, with the validator and `gpuir check`."""

import argparse
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tests.corpus import sets
from tests.support.compiler import ALL_TARGETS, GPUIR, check_with_llvm, target_flags
from tests.support.harness import CheckError, Tally, build, parallel_map, run
from tests.support.spirv import Module, Op

_PLAIN_EXTENSIONS = {"SPV_KHR_integer_dot_product", "SPV_KHR_workgroup_memory_explicit_layout"}
_MATRIX_EXTENSIONS = _PLAIN_EXTENSIONS | {"SPV_KHR_cooperative_matrix"}
_MATRIX_SIZES = {7: 16, 8: 16, 9: 16}
_MATRIX_PROCESSORS = ("gfx1100", "gfx1200")
_EXPECTED_COUNTS = {"ggml": 1016, "mesa": 12, "mesa-graphics": 3, "gamescope": 9, "vkbasalt": 13, "qt": 201}
_SETS = {"ggml": sets.ggml, "mesa": sets.mesa, "mesa-graphics": sets.mesa_graphics}
_SETS |= {"gamescope": sets.gamescope, "vkbasalt": sets.vkbasalt, "qt": sets.qt}
_BATCH = 32

_LACKS = (
    ("gfx90a|gfx942|gfx950", "graphics stages", r"has no (vertex|fragment) stage"),
    ("gfx90a", "sampling", r"`image_(sample|gather)` .* is not supported"),
    ("gfx942|gfx950", "images", r"it has no images"),
)
"""Processors, what they lack, and how their refusals name it. Any other refusal is a failure."""


@dataclass(frozen=True)
class Case:
    group: str
    path: Path
    flags: tuple[str, ...]

    def __str__(self) -> str:
        return " ".join((str(self.path), *self.flags))


def _has_only_16x16_float_matrices(module: Module) -> bool:
    floats = {words[0] for words in module.all(Op.TYPE_FLOAT)}
    return all(
        component in floats and module.constant(rows, _MATRIX_SIZES) == module.constant(columns, _MATRIX_SIZES) == 16
        for _, component, _, rows, columns, _ in module.all(Op.TYPE_COOPERATIVE_MATRIX)
    )


def _cases_of(origin: str, path: Path) -> Iterator[Case]:
    module = Module(path.read_bytes())
    if origin != "ggml" or module.extensions() <= _PLAIN_EXTENSIONS:
        group, flags = origin, []
    elif module.extensions() <= _MATRIX_EXTENSIONS and _has_only_16x16_float_matrices(module):
        group, flags = "matrix", [f"--spec={key}={value}" for key, value in _MATRIX_SIZES.items()]
    else:
        return
    yield Case(group, path, tuple(flags))
    # The default width is often 1, which makes every value uniform.
    if (width := module.width_spec_id()) is not None:
        yield Case(f"{group}, 64 wide", path, (*flags, f"--spec={width}=64"))


def all_cases(origins: Iterable[str]) -> dict[str, list[Case]]:
    groups: dict[str, list[Case]] = {}
    for origin in origins:
        folder = _SETS[origin]()
        distinct = {path.read_bytes(): path for path in sorted(folder.glob("*.spv"), reverse=True)}
        for path in sorted(distinct.values()):
            for case in _cases_of(origin, path):
                groups.setdefault(case.group, []).append(case)
        if len(groups[origin]) != _EXPECTED_COUNTS[origin]:
            sys.exit(f"{folder} has {len(groups[origin])} modules to compile, not {_EXPECTED_COUNTS[origin]}")
    return groups


def _compile(batch: list[Case], target: str, llvm: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        paths = (case.path for case in batch)
        run(
            build(GPUIR),
            "compile",
            *paths,
            *target_flags(target),
            *batch[0].flags,
            "--verify",
            "--jobs=1",
            "-o",
            folder,
        )
        objects = sorted(Path(folder).iterdir())
        if len(objects) != len(batch):
            raise CheckError(f"{len(batch)} modules give {len(objects)} objects")
        for code_object in objects:
            run(build(GPUIR), "check", code_object)
        if llvm:
            check_with_llvm(objects, target, kernels=all(".comp." in case.path.name for case in batch))


def errors_of(batch: list[Case], target: str, llvm: bool) -> list[str | None]:
    """The cases share their flags, and one process unless one of them fails."""
    try:
        _compile(batch, target, llvm)
        return [None] * len(batch)
    except CheckError as error:
        if len(batch) == 1:
            return [str(error)]
    return [error for case in batch for error in errors_of([case], target, llvm)]


def lacking_feature(target: str, error: str) -> str | None:
    """What the chip lacks, if that is why the module is refused."""
    if "exit code 1 " not in error or " compile " not in error:
        return None
    message = error.partition("\n")[0].partition("error: ")[2]
    return next((what for chips, what, text in _LACKS if re.match(chips, target) and re.search(text, message)), None)


def run_group(cases: list[Case], target: str, llvm: bool, tally: Tally) -> Counter[str]:
    batches = []
    for flags in dict.fromkeys(case.flags for case in cases):
        alike = [case for case in cases if case.flags == flags]
        batches += [alike[start : start + _BATCH] for start in range(0, len(alike), _BATCH)]
    counts: Counter[str] = Counter()
    for batch, errors in zip(batches, parallel_map(lambda b: errors_of(b, target, llvm), batches), strict=True):
        for case, error in zip(batch, errors, strict=True):
            if error and (feature := lacking_feature(target, error)):
                counts[f"refused for want of {feature}"] += 1
            else:
                counts["FAILED" if error else "compiled"] += 1
                tally.record(f"{case} on {target}", error and error.partition("\n")[0])
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev conformance modules --", description=__doc__)
    parser.add_argument("--targets", nargs="+", default=ALL_TARGETS, metavar="PROCESSOR[:WAVE]")
    parser.add_argument("--sets", nargs="+", default=list(_SETS), choices=_SETS)
    parser.add_argument("--match", default="", metavar="REGEX", help="only where this is in 'GROUP/FILE'")
    parser.add_argument("--step", type=int, default=1, help="take every Nth module, from another start on each target")
    parser.add_argument("--llvm", action="store_true", help="also have llvm-objdump and llvm-readelf read each object")
    options = parser.parse_args()
    groups = all_cases(options.sets)
    build(GPUIR)

    tally = Tally()
    for index, target in enumerate(options.targets):
        for group, cases in groups.items():
            matching = [case for case in cases if re.search(options.match, f"{group}/{case.path.name}")]
            chosen = matching[index % options.step :: options.step]
            if chosen and (not group.startswith("matrix") or target.startswith(_MATRIX_PROCESSORS)):
                counts = run_group(chosen, target, options.llvm, tally)
                print(f"{target:12}{group:18}" + ", ".join(f"{n} {what}" for what, n in counts.items()), flush=True)
    return tally.finish("compilations")


if __name__ == "__main__":
    sys.exit(main())
