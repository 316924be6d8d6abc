"""The facts of the target table, as they show in what each compiler accepts, chooses and reports."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from tests.conformance.abi.comparison import Comparison, Fields, Variant
from tests.support.compiler import GPUIR
from tests.support.harness import CheckError, build, run, tool

_REGISTERS = [f"v{count - 1}" for count in (24, 25, 33, 41, 49, 65, 73, 85, 97, 121, 129, 169, 193, 256)]
"""Each is just past a multiple of some granule."""
_REGISTERS += [f"s{count - 1}" for count in (40, 74, 90)]
_TOO_MUCH = 1 << 22
_ONE_WORKGROUP = '"amdgpu-flat-work-group-size"="256,256"'


def _kernel(name: str, body: str) -> str:
    return f"define amdgpu_kernel void @{name}(ptr addrspace(1) %p) {_ONE_WORKGROUP} {{\n{body}\nret void\n}}\n"


def _occupancy(variant: Variant, folder: Path) -> Comparison:
    paths = [folder / f"{register}.mir" for register in _REGISTERS]
    for register, path in zip(_REGISTERS, paths, strict=True):
        lines = (".workgroup_size 256 1 1", ".stage lowered", "bb0:", f"{register} = {register[0]}_mov_b32 0")
        path.write_text(variant.machine_text(*lines))
    rows = run(
        build(GPUIR), "compile", *paths, *variant.gpuir_flags, "--stats", "--jobs", "1", "-o", folder
    ).splitlines()
    ours = {Path(row["file"]).stem: str(row["waves"]) for row in map(json.loads, rows)}
    module = "".join(_kernel(name, f'call void asm sideeffect "", "~{{{name}}},~{{vcc}}"()') for name in _REGISTERS)
    theirs = {name: listing.split()[-1] for name, listing in variant.llc_listings(module).items()}
    return Comparison("waves with registers up to", ours, theirs)


def _refusal(*command: str | Path, stdin: str, pattern: str) -> str:
    try:
        run(*command, stdin=stdin)
    except CheckError as error:
        if match := re.search(pattern, str(error)):
            return match[1]
        raise
    raise CheckError(f"{command[0]} accepts {_TOO_MUCH} bytes")


def _most_bytes(variant: Variant, folder: Path) -> Comparison:
    ours: Fields = {}
    theirs: Fields = {}
    array = f"[{_TOO_MUCH} x i8]"
    for kind, module in (
        ("lds", f"@m = addrspace(3) global {array} poison\n" + _kernel("k", "store i8 0, ptr addrspace(3) @m")),
        ("scratch", _kernel("k", f"%m = alloca {array}, addrspace(5)\nstore volatile i8 0, ptr addrspace(5) %m")),
    ):
        text = variant.machine_text(f".{kind}_bytes {_TOO_MUCH}", "bb0:")
        command: tuple[str | Path, ...] = (build(GPUIR), "compile", "-", *variant.gpuir_flags, "-o", folder / "refused")
        ours[kind] = _refusal(*command, stdin=text, pattern=r"(?:has|the most is) (\d+)")
        theirs[kind] = _refusal(tool("llc"), *variant.llc_flags, stdin=module, pattern=r"exceeds limit \((\d+)\)")
    return Comparison("most bytes of", ours, theirs)


def _fast_fma(variant: Variant, folder: Path) -> Comparison:
    """Where denormals must be kept there is no `v_mad_f32`, so the operations fuse if and only if that is fast."""
    ssa = """gpuir ssa 1
        buffer set=0 binding=0
        float32 preserve_denormals
        code
        %x = load b32 0, 0 buffer=0 align=4 volatile
        %square = fmul b32 %x, %x
        %r = fadd b32 %square, %x
        store 0, 0, %r buffer=0 align=4"""
    llvm = """%x = load volatile float, ptr addrspace(1) %p
        %r = call float @llvm.fmuladd.f32(float %x, float %x, float %x)
        store float %r, ptr addrspace(1) %p"""
    listings = (variant.our_listings({"k": ssa, "unused": ssa}, folder), variant.llc_listings(_kernel("k", llvm)))
    return Comparison("multiply and add", *({"fused": str("v_fma" in listing["k"])} for listing in listings))


def compare(variant: Variant, folder: Path) -> Iterator[Comparison]:
    for part in (_occupancy, _most_bytes, _fast_fma):
        yield part(variant, folder)
