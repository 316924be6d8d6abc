"""Runs each case of data/optimize/ in the simulator, with and without the optimiser, on edge values.

A case reads the VGPRs %a, %b and %c and the SGPRs %s and %t, and keeps one result alive: the integer %r, the single %f
or the half %h. For addresses it has %lane, and the %offset of its row in the buffer %base. One NaN equals
another. A case that promises `contract` or `no_specials` allows other results, so it gets moderate numbers and a
tolerance.
"""

import itertools
import math
import random
import re
import struct
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from tests.passes.compile.text_cases import Case, Run, parse_cases
from tests.support.compiler import GPUIR
from tests.support.harness import ROOT, CheckError, Tally, build, parallel_map
from tests.support.launch import Launch

_SINGLES = [0, 0x80000000, 1, 0x807FFFFF, 0x00800000, 0x3F000000, 0xBF800000, 0x40900000, 0x7F7FFFFF]
_SINGLES += [0x7F800000, 0xFF800000, 0x7FC00000, 0x7FFFFFFF, 0xFFFFFFFF]
_HALVES = [0, 0x8000, 1, 0x83FF, 0x0400, 0x3800, 0xBC00, 0x4480, 0x7BFF, 0x7C00, 0xFC00, 0x7E00]
_LANES = 512
_RESULT = re.compile(r"^  p_use %([rfh])\n\Z", re.MULTILINE)

_PROLOGUE = """\
.workgroup_size {lanes} 1 1
.argument buffer "buffer.0.0" 0 8
.argument value "size.0.0" 8 4
  %arguments:s2@{arguments}, %lane:v1@v0 = p_start
  %base:s2 = s_load_b64 %arguments, off
  %base_low:s1, %base_high:s1 = p_split_vector %base
  %offset:v1 = v_mul_u32_u24 {stride}, %lane
  %low:v1, %carry:lm = v_add_co_u32 %base_low, %offset
  %page:v1 = v_mov_b32 %base_high
  %high:v1, %overflow:lm = v_add_co_ci_u32 0, %page, %carry
  %row:v2 = p_create_vector %low, %high
  %inputs:v3 = flat_load_b96 %row, off
  %a:v1, %b:v1, %c:v1 = p_split_vector %inputs
  %s:s1 = v_readfirstlane_b32 %b
  %t:s1 = v_readfirstlane_b32 %c
"""
_EPILOGUE = """\
  %column:v1, %carry:lm = v_add_co_u32 %position, %low
  %column_high:v1, %overflow:lm = v_add_co_ci_u32 0, %high, %carry
  %address:v2 = p_create_vector %column, %column_high
"""


@dataclass(frozen=True)
class Batch:
    """Cases that can share a kernel."""

    target: str
    properties: tuple[str, ...]
    is_loose: bool


def _inputs(is_loose: bool) -> list[int]:
    generator = random.Random(6)

    def moderate() -> int:
        halves = (generator.choice((-1, 1)) * generator.uniform(0.7, 3) for _ in range(2))
        return int.from_bytes(struct.pack("<2e", *halves), "little")

    def edge() -> int:
        halves = generator.choice(_HALVES) | generator.choice(_HALVES) << 16
        return generator.choice((generator.choice(_SINGLES), generator.choice(_SINGLES), halves, moderate()))

    return [moderate() if is_loose else edge() for _ in range(3 * _LANES)]


def _kernel(batch: Batch, cases: list[Case]) -> str:
    arguments = "s[4:5]" if batch.target in ("gfx700", "gfx803") else "s[0:1]"
    text = _PROLOGUE.format(lanes=_LANES, arguments=arguments, stride=4 * (3 + len(cases)))
    text += "".join(line + "\n" for line in batch.properties)
    for number, case in enumerate(cases):
        body = re.sub(r"^ *[;.].*\n", "", case.source, flags=re.MULTILINE)
        store = f"  %position:v1 = v_mov_b32 {4 * (3 + number)}\n{_EPILOGUE}  flat_store_b32 %address, %\\1, off\n"
        text += re.sub(r"%(?!(?:[abcst]|low|high|lane|base|offset)\b)(\w+)", rf"%\1_{number}", _RESULT.sub(store, body))
    return Run(Case("", text, "", {}), batch.target).input


def _agree(before: int, after: int, result: str, is_loose: bool) -> bool:
    if result == "r" or before == after:
        return before == after
    layout = "<f" if result == "f" else "<e2x"
    x, y = (struct.unpack(layout, word.to_bytes(4, "little"))[0] for word in (before, after))
    if is_loose:
        return math.isclose(x, y, rel_tol=0.01, abs_tol=0.02)
    return bool((math.isnan(x) and math.isnan(y)) or (x == y and math.copysign(1, x) == math.copysign(1, y)))


def _compare(item: tuple[Batch, list[Case]]) -> list[tuple[str, str | None]]:
    batch, cases = item
    inputs = _inputs(batch.is_loose)
    width = 3 + len(cases)
    rows = [[*inputs[3 * lane : 3 * lane + 3], *[0] * len(cases)] for lane in range(_LANES)]
    contents = struct.pack(f"<{width * _LANES}I", *itertools.chain(*rows))
    launch = Launch((1, 1, 1), {0: contents}, b"")
    with tempfile.TemporaryDirectory() as folder:
        kernel = Path(folder, "kernel.mir")
        kernel.write_text(_kernel(batch, cases))
        try:
            runs = [launch.run(build(GPUIR), "run", kernel, "--verify", *skip) for skip in (["--skip=optimize"], [])]
        except CheckError as error:
            return [(str(batch), str(error))]
    before, after = (struct.unpack(f"<{width * _LANES}I", buffers[0]) for buffers in runs)

    def difference(column: int, result: str) -> str | None:
        for lane, (x, y) in enumerate(zip(before[column::width], after[column::width], strict=True)):
            if not _agree(x, y, result, batch.is_loose):
                return f"{[hex(word) for word in rows[lane][:3]]} gives {y:#x}, not {x:#x}"
        return None

    return [
        (f"{case.name} on {batch.target}", difference(3 + number, _RESULT.findall(case.source)[0]))
        for number, case in enumerate(cases)
    ]


def main() -> int:
    batches: dict[Batch, list[Case]] = defaultdict(list)
    for path in sorted((ROOT / "tests/passes/compile/data/optimize").glob("*.mir")):
        for case in parse_cases(path.read_text())[1]:
            properties = tuple(re.findall(r"^ *\..*", case.source, re.MULTILINE))
            is_loose = re.search(r"\b(contract|no_specials)\b", case.source) is not None
            for target in case.targets if _RESULT.search(case.source) else []:
                if target != "gfx600":  # The frame needs flat instructions.
                    batches[Batch(target, properties, is_loose)].append(case)
    build(GPUIR)
    tally = Tally()
    for results in parallel_map(_compare, batches.items()):
        for name, failure in results:
            tally.record(name, failure)
    return tally.finish("rewrites")


if __name__ == "__main__":
    sys.exit(main())
