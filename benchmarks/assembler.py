"""`gpuir asm` and `disasm` beside llvm-mc and llvm-objdump, on 200,000 mixed instructions."""

import argparse
import random
import resource
import sys
import tempfile
from pathlib import Path

from tests.support.compiler import GPUIR
from tests.support.harness import CheckError, build, run, tool

_BLOCK = 40  # Instructions between labels.
_COMMON = [
    "s_add_u32 {s}, {s}, {number}",
    "s_and_b64 {s2}, {s2}, exec",
    "s_cmp_lt_i32 {s}, {small}",
    "s_movk_i32 {s}, {offset}",
    "s_cbranch_scc1 {label}",
    "s_waitcnt vmcnt({small}) lgkmcnt(0)",
    "v_mov_b32 {v}, {number}",
    "v_cvt_f32_u32 {v}, {s}",
    "v_add_f32 {v}, {v}, {v}",
    "v_mul_f32 {v}, 1.25, {v}",
    "v_and_b32 {v}, {s}, {v}",
    "v_lshlrev_b64 {v2}, {small}, {v2}",
    "v_fma_f32 {v}, -{v}, |{v}|, {s} clamp",
    "v_add_f64 {v2}, {v2}, 0.5",
    "v_pk_fma_f16 {v}, {v}, {v}, {v} op_sel_hi:[1,0,1]",
    "v_mov_b32_dpp {v}, {v} row_shr:1 row_mask:0xf bank_mask:0xf",
]
_MIXES = {
    "gfx1100": [
        *_COMMON,
        "s_load_b64 {s2}, {s2}, {offset}",
        "s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_2)",
        "v_cmp_lt_f32 vcc_lo, {v}, {v}",
        "v_cndmask_b32 {v}, {v}, {v}, vcc_lo",
        "v_dual_mov_b32 v2, {s} :: v_dual_add_f32 v5, v1, v3",
        "global_load_b64 {v2}, {v}, {s2} offset:{offset}",
        "buffer_store_b32 {v}, {v}, s[4:7], 0 offen offset:{offset} glc",
        "ds_store_b32 {v}, {v} offset:{offset}",
    ],
    "gfx900": [
        *_COMMON,
        "s_load_dwordx2 {s2}, {s2}, {offset}",
        "v_cmp_lt_f32 vcc, {v}, {v}",
        "v_cndmask_b32 {v}, {v}, {v}, vcc",
        "v_add_u32_sdwa {v}, {v}, {v} dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:WORD_1 src1_sel:BYTE_0",
        "global_load_dwordx2 {v2}, {v}, {s2} offset:{offset}",
        "buffer_store_dword {v}, {v}, s[4:7], 0 offen offset:{offset} glc",
        "ds_write_b32 {v}, {v} offset:{offset}",
    ],
}


class Operands(dict[str, str]):
    """Gives `str.format_map` a new random operand for each field."""

    def __init__(self) -> None:
        super().__init__()
        self.random = random.Random(1)

    def __missing__(self, kind: str) -> str:
        pick = self.random.randrange
        if kind in ("s2", "v2"):
            first = pick(0, 100, 2)
            return f"{kind[0]}[{first}:{first + 1}]"
        if kind in ("s", "v"):
            return f"{kind}{pick(100 if kind == 's' else 256)}"
        if kind == "number":
            return hex(pick(1 << 32)) if pick(2) else str(pick(64))
        return str(pick(16) if kind == "small" else pick(0, 2048, 4))


def listing(target: str, count: int) -> str:
    operands = Operands()
    lines = []
    for i in range(count):
        if i % _BLOCK == 0:
            operands["label"] = f".LBB{i // _BLOCK}"
            lines.append(f"{operands['label']}:")
        lines.append("\t" + operands.random.choice(_MIXES[target]).format_map(operands))
    return "\n".join(lines) + "\n"


def seconds(*command: str | Path) -> float:
    """The processor time of a whole process."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(*command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def race(title: str, ours: list[str | Path], theirs: list[str | Path], count: int, rounds: int) -> None:
    times = [(seconds(*ours), seconds(*theirs)) for _ in range(rounds)]
    our_time, their_time = (min(column) for column in zip(*times, strict=True))
    print(
        f"{title:16}{our_time * 1e3:6.0f} ms, {count / our_time / 1e6:4.1f} million instructions a second;"
        f" {Path(theirs[0]).name} {their_time * 1e3:5.0f} ms: {their_time / our_time:4.1f} times as fast",
        flush=True,
    )


def measure(target: str, folder: Path, count: int, rounds: int) -> None:
    text, ours, theirs = folder / "mixed.s", folder / "ours.hsaco", folder / "theirs.o"
    text.write_text(listing(target, count))
    gpuir = build(GPUIR)
    llvm_mc: list[str | Path] = [tool("llvm-mc"), "-triple=amdgcn-amd-amdhsa", f"-mcpu={target}", "-filetype=obj"]
    race(f"{target} asm", [gpuir, "asm", text, "-t", target, "-o", ours], [*llvm_mc, text, "-o", theirs], count, rounds)
    race(f"{target} disasm", [gpuir, "disasm", theirs], [tool("llvm-objdump"), "-d", theirs], count, rounds)
    for path in (ours, theirs):
        run(tool("llvm-objcopy"), "-O", "binary", "--only-section=.text", path, path.with_suffix(".bin"))
    if ours.with_suffix(".bin").read_bytes() != theirs.with_suffix(".bin").read_bytes():
        raise CheckError(f"{target}: the two assemblers gave different code")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench assembler --", description=__doc__)
    parser.add_argument("--targets", nargs="+", choices=list(_MIXES), default=list(_MIXES))
    parser.add_argument("--count", type=int, default=200_000, help="instructions (200000)")
    parser.add_argument("--rounds", type=int, default=9, help="take the best of this many runs (9)")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for target in options.targets:
            measure(target, Path(folder), options.count, options.rounds)


if __name__ == "__main__":
    try:
        main()
    except CheckError as error:
        sys.exit(str(error))
