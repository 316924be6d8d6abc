"""The same kernels through gpuir, and as OpenCL C through clang and ld.lld."""

from collections.abc import Iterator
from pathlib import Path

from tests.conformance.abi.comparison import Comparison, Variant
from tests.conformance.abi.elf import read_fields
from tests.support.compiler import GPUIR
from tests.support.harness import build, run, tool

# Arguments of each kind, all ids, LDS, scratch and constants.
_COMPILED = """gpuir ssa 1
kernel "k"
workgroup 8 4 4
buffer set=0 binding=0
push_constants 8
shared 512
private 1024
data 0100000003000000070000000f000000
code
%x = local_id b32 x
%y = local_id b32 y
%z = local_id b32 z
%group = workgroup_id b32 z
%count = workgroup_count b32 x
%pushed = load b32 4, 0 push_constant align=4
%constant = load b32 %y, 0 constant align=4 read_only
store %x, 0, %pushed shared align=4 volatile
store %z, 0, %count private align=4 volatile
store %group, 0, %constant buffer=0 align=4
"""
_COMPILED_IN_C = """
static constant uint table[] = {1, 3, 7, 15};
kernel __attribute__((reqd_work_group_size(8, 4, 4))) void k(global uint* buffer, uint size, ulong pushed) {
  volatile local uint shared[128];
  volatile uint own[256];
  shared[__builtin_amdgcn_workitem_id_x()] = pushed;
  own[__builtin_amdgcn_workitem_id_z()] = *(constant uint*)__builtin_amdgcn_implicitarg_ptr();
  uint group = __builtin_amdgcn_workgroup_id_y() + __builtin_amdgcn_workgroup_id_z();
  buffer[group] = table[__builtin_amdgcn_workitem_id_y()];
}
"""

# Named registers and next to no code, so that the counts and the size of the prefetch must agree too.
_PINNED = (
    '.name "k"',
    ".workgroup_size 64 1 1",
    '.argument buffer "out" 0 8',
    ".stage lowered",
    "bb0:",
    "v70 = v_mov_b32 0",
    "s60 = s_mov_b32 0",
)
_PINNED_IN_C = """
kernel __attribute__((reqd_work_group_size(64, 1, 1))) void k(global uint* out) {
  __asm volatile("" : : "s"(out), "s"(__builtin_amdgcn_workgroup_id_y()), "s"(__builtin_amdgcn_workgroup_id_z())
                 : "v70", "s60", "vcc");
}
"""
_OUR_FLOAT_MODE = ("-mno-amdgpu-ieee", "-fno-honor-nans", "-cl-denorms-are-zero")


def _clang(variant: Variant, source: str, output: Path) -> None:
    modes = ["-mcumode", "-mwavefrontsize64" if variant.wave == 64 else "-mno-wavefrontsize64"] * variant.is_rdna
    if not variant.processor.startswith(("gfx6", "gfx7", "gfx8")):
        modes += ["-Xclang", "-target-feature", "-Xclang", "+enable-flat-scratch"]
    target = ("--target=amdgcn-amd-amdhsa", f"-mcpu={variant.processor}", "-mcode-object-version=5", "-nogpulib")
    language = ("-x", "cl", "-cl-std=CL1.2", "-O2", "-w")
    unlinked = output.with_suffix(".o")
    run(tool("clang"), *target, *modes, *_OUR_FLOAT_MODE, *language, "-c", "-", "-o", unlinked, stdin=source)
    run(tool("ld.lld"), "-shared", unlinked, "-o", output)


def compare(variant: Variant, folder: Path) -> Iterator[Comparison]:
    ours, theirs = folder / "ours.hsaco", folder / "theirs.hsaco"
    for name, text, in_c in (
        ("compiled", _COMPILED, _COMPILED_IN_C),
        ("pinned", variant.machine_text(*_PINNED), _PINNED_IN_C),
    ):
        run(build(GPUIR), "compile", "-", *variant.gpuir_flags, "-o", ours, stdin=text)
        _clang(variant, in_c, theirs)
        yield Comparison(f"{name} object", read_fields(ours, "k"), read_fields(theirs, "k"))
