"""Instruction counts of fragment shaders beside those of RADV's ACO."""

import argparse
import json
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from tests.corpus import sets
from tests.support import glslang
from tests.support.compiler import GPUIR
from tests.support.harness import CheckError, build, cache_dir, parallel_map, run
from tests.support.spirv import Module, Op
from tests.vulkan.drivers import PEER, RADV_FAMILIES, compile_with_radv

_LOCATION, _INPUT, _OUTPUT = 30, 1, 3


def _locations(module: Module, storage: int) -> dict[int, int]:
    """The number of components at each location of the float inputs, or of the outputs."""
    kinds = (Op.TYPE_POINTER, Op.TYPE_ARRAY, Op.TYPE_MATRIX, Op.TYPE_VECTOR, Op.TYPE_STRUCT)
    types = {words[0]: (op, words[1:]) for op in kinds for words in module.all(op)}

    def widths(type_id: int) -> list[int]:
        op, words = types.get(type_id, (None, ()))
        if op == Op.TYPE_STRUCT:
            return [width for member in words for width in widths(member)]
        if op in (Op.TYPE_ARRAY, Op.TYPE_MATRIX):
            return widths(words[0]) * (words[1] if op == Op.TYPE_MATRIX else module.constant(words[1], {}) or 0)
        return [words[1] if op == Op.TYPE_VECTOR else 1]

    first = module.decorated(_LOCATION)
    variables = [words for words in module.all(Op.VARIABLE) if words[2] == storage and words[1] in first]
    return {first[v[1]] + i: width for v in variables for i, width in enumerate(widths(types[v[0]][1][1]))}


def _aco_report(path: Path, processor: str) -> dict[str, int]:
    """RADV links the stages, so a vertex shader feeds each input from an attribute that nothing is known of."""
    saved = cache_dir(f"radv/fragments-{processor}") / f"{path.stem}.json"
    if not saved.exists():
        module = Module(path.read_bytes())
        inputs = _locations(module, _INPUT)
        lines = [f"layout(location = {n}) in vec4 a{n}; layout(location = {n}) out vec4 v{n};" for n in inputs]
        lines += ["void main() { gl_Position = vec4(gl_VertexIndex);", *(f"v{n} = a{n};" for n in inputs), "}"]
        flags = ["--repeat=0", "--vertex-buffer=0=stride=512"]
        flags += [f"--attribute={n}=format=r32g32b32a32_sfloat,offset={16 * n}" for n in inputs]
        flags += [f"--color={n}=format=r32g32b32a32_sfloat" for n in _locations(module, _OUTPUT)]
        with tempfile.NamedTemporaryFile() as vertex:
            Path(vertex.name).write_bytes(glslang.link({"vert": "\n".join(["#version 450", *lines])})["vert"])
            saved.write_text(json.dumps(compile_with_radv(Path(vertex.name), processor, path, *flags)))
    report: dict[str, int] = json.loads(saved.read_text())
    return report


def _measure(paths: list[Path], processor: str, verbose: bool) -> None:
    lines = run(build(GPUIR), "compile", *paths, "-t", processor, "--wave=64", "--stats").splitlines()
    ours = {Path(report["file"]): report for report in map(json.loads, lines)}
    reports = zip(paths, parallel_map(partial(_aco_report, processor=processor), paths), strict=True)
    rows = [(ours[path]["instructions"], aco["Instructions"], path.stem) for path, aco in reports]
    rows.sort(key=lambda row: row[0] / row[1], reverse=True)
    print(f"\n{processor}, wave64: instructions of gpuir and ACO, the worst ratios first")
    for mine, theirs, name in rows if verbose else rows[:10]:
        print(f"{mine:8}{theirs:8}{mine / theirs:8.2f}  {name}")
    ratio = geometric_mean(mine / theirs for mine, theirs, _ in rows)
    totals = [sum(mine for mine, _, _ in rows), sum(theirs for _, theirs, _ in rows)]
    print(f"{totals[0]:8}{totals[1]:8}{totals[0] / totals[1]:8.2f}  in all {len(rows)}; geometric mean {ratio:.3f}")


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench fragments --", description=__doc__)
    parser.add_argument("--targets", nargs="+", default=["gfx900", "gfx1030", "gfx1100"], choices=RADV_FAMILIES)
    parser.add_argument("--all", action="store_true", help="list every shader, not only the ten worst")
    options = parser.parse_args()
    build(PEER)
    folders = (sets.qt(), sets.vkbasalt(), sets.mesa_graphics())
    for processor in options.targets:
        _measure([path for folder in folders for path in sorted(folder.glob("*.frag.spv"))], processor, options.all)
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CheckError as error:
        sys.exit(str(error))
