"""Runs our own shaders for images, interpolation, derivatives, discard and helper lanes, and compares with lavapipe."""

import argparse
import re
import sys
import tempfile
from functools import partial
from pathlib import Path

from tests.conformance.graphics import scene
from tests.support.compiler import GPUIR, GRAPHICS_TARGETS, check_with_llvm, compile_and_check, is_adreno
from tests.support.harness import CheckError, Tally, build, parallel_map, run
from tests.vulkan.drivers import PEER, lavapipe

_TARGETS = [*GRAPHICS_TARGETS, "gfx600", "gfx700", "gfx1010", "gfx1030:64", "gfx1100:64", "gfx1150", "gfx1200:64"]
_TARGETS += ["a630", "a740"]


def _check(case: scene.Scene, expected: scene.Outputs, target: str) -> None:
    objects = [module.with_suffix(".o") for module in case.modules]
    for module, code_object in zip(case.modules, objects, strict=True):
        compile_and_check(module, code_object, target)
    if not is_adreno(target):
        check_with_llvm(objects, target, kernels=len(objects) == 1)
    case.compare(case.run(lambda flags: run(build(GPUIR), "run", *objects, *flags), "ours"), expected)


def _failures(work: tuple[Path, tuple[str, ...], list[str]], keep: Path | None) -> list[str | None]:
    path, lacks, targets = work
    failures: list[str | None] = []
    with tempfile.TemporaryDirectory() as temporary:
        folder = keep / "-".join((path.name, *lacks)) if keep else Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        try:
            case = scene.load(path, folder, lacks)
            (folder / "flags").write_text(" ".join(case.flags))
            expected = case.run(partial(lavapipe, case.reference_modules), "lavapipe")
        except CheckError as error:
            return [str(error)] * len(targets)
        for target in targets:
            try:
                _check(case, expected, target)
                failures.append(None)
            except CheckError as error:
                failures.append(str(error).partition("\n")[0])
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev conformance graphics --", description=__doc__)
    parser.add_argument("--targets", nargs="*", default=_TARGETS, metavar="PROCESSOR[:WAVE]")
    parser.add_argument("--match", default="", metavar="REGEX", help="only the shaders with this in their name")
    parser.add_argument("--step", type=int, default=1, help="take every Nth target, from another start for each shader")
    parser.add_argument("--save", type=Path, metavar="FOLDER", help="keep each shader's modules, flags and results")
    options = parser.parse_args()
    build(GPUIR)
    build(PEER)

    paths = sorted(
        p for p in scene.DATA.iterdir() if p.suffix in (".frag", ".comp") and re.search(options.match, p.name)
    )
    work = []
    for index, path in enumerate(paths):
        excluded = re.findall(r"^// Not on (\S+):", path.read_text(), re.M)
        targets = [target for target in options.targets if not any(re.match(each, target) for each in excluded)]
        variants: dict[tuple[str, ...], list[str]] = {}
        for target in targets[index % options.step :: options.step]:
            variants.setdefault(scene.lacking(path, target), []).append(target)
        work += [(path, lacks, alike) for lacks, alike in variants.items()]
    tally = Tally()
    for (path, _, targets), failures in zip(
        work, parallel_map(partial(_failures, keep=options.save), work), strict=True
    ):
        for target, failure in zip(targets, failures, strict=True):
            tally.record(f"{path.name} on {target}", failure)
    return tally.finish("shaders")


if __name__ == "__main__":
    sys.exit(main())
