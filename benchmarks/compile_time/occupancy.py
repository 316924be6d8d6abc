"""Waves per SIMD as RADV 22.3 counts them, so that both compilers' code can be counted in one way.

Where LDS is the limit, RADV rounds up, and so counts waves of a workgroup that does not fit. gpuir does not.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Simd:
    slots: int
    vgprs: int
    """In wave64; twice as many in wave32, in granules twice as large."""
    vgpr_granule: int
    sgprs: int | None
    lds_bytes: int
    lds_granule: int


SIMDS = {
    "gfx803": Simd(8, 256, 4, 800, 16384, 512),
    "gfx900": Simd(10, 256, 4, 800, 16384, 512),
    "gfx1010": Simd(20, 512, 4, None, 32768, 512),
    "gfx1030": Simd(16, 512, 8, None, 32768, 1024),
    "gfx1100": Simd(16, 768, 12, None, 32768, 1024),
}


def _divide_up(amount: int, unit: int) -> int:
    return -(-amount // unit)


def waves_by_radv(processor: str, wave: int, workgroup_size: int, vgprs: int, sgprs: int, lds_bytes: int) -> int:
    simd = SIMDS[processor]
    granules = _divide_up(max(vgprs, 1), simd.vgpr_granule * 64 // wave)
    limits = [simd.slots, simd.vgprs // simd.vgpr_granule // granules]
    if simd.sgprs:
        limits.append(simd.sgprs // 16 // _divide_up(max(sgprs, 1), 16))
    if lds_bytes:
        allocated = _divide_up(lds_bytes, simd.lds_granule) * simd.lds_granule
        limits.append(_divide_up(simd.lds_bytes, allocated // _divide_up(workgroup_size, wave)))
    return min(limits)


def reported_by_radv(processor: str, wave: int, subgroups_per_simd: int) -> int:
    """On RDNA, RADV counts in 32 lanes, and up to twice as many waves as the SIMD has slots for."""
    simd = SIMDS[processor]
    return subgroups_per_simd if simd.sgprs else min(subgroups_per_simd * 32 // wave, simd.slots)
