"""Where gpuir differs from LLVM on purpose."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Reason:
    why: str
    field: str
    """A pattern to search for in `PROCESSOR:WAVE SUBJECT: FIELD`."""
    ours: str = ".*"
    theirs: str = ".*"

    def explains(self, field: str, ours: str, theirs: str) -> bool:
        return bool(
            re.search(self.field, field) and re.fullmatch(self.ours, ours) and re.fullmatch(self.theirs, theirs)
        )


_GCN = r"^gfx[6-9]\w\w:"

REASONS = [
    # Objects.
    Reason(
        "no loader reads a toolchain's own sections and local symbols",
        r"section \.(comment|relro_padding|AMDGPU\.gpr_maximums)$|: Symbols (_DYNAMIC|table|k\.(?!kd)\w+)$",
        theirs=r"\(.*|Local .*|nothing",
    ),
    Reason("clang also exports an OpenCL kernel as a function", r"Symbols __clang_ocl_kern_imp_k$", ours="nothing"),
    Reason("that function's name is among the dynamic strings", "dynamic entry", r"\('STRSZ', 8\)", r"\('STRSZ', 31\)"),
    Reason(
        "constants are not marked for merging",
        r"compiled object: section \.rodata",
        ".*', 2, 64, .*",
        ".*', 18, 64, .*",
    ),
    Reason("there is no source language", r"metadata \.language|argument at \d+ \.type_name", ours="nothing"),
    Reason("arguments have names", r"argument at \d+ \.name", theirs="nothing"),
    Reason(
        "the runtime fills in only the hidden arguments that are listed",
        r"argument at \d+$",
        "nothing",
        "hidden_(?!block_count).*",
    ),
    Reason(
        "the code differs, and so its size and registers",
        r"compiled object: (metadata \.[sv]gpr_count|descriptor ([sv]gpr granules|rsrc3 bits (0 to 3|4 to 11)))$",
    ),
    Reason("LLVM keeps a word of scratch for its register scavenger", "private_segment_fixed_size", "1024", "1028"),
    Reason(
        "from GFX7 to GFX9, the SGPRs of FLAT_SCRATCH are always set aside",
        _GCN + r".*pinned object: (metadata \.sgpr_count|descriptor sgpr granules)",
        "65|67|8",
        "63|65|7",
    ),
    # Memory.
    Reason(
        "all lines are invalidated, since a driver's descriptors need not be volatile",
        r"device_acq\w+_fence: steps",
        "buffer_wbinvl1",
        "buffer_wbinvl1_vol",
    ),
    Reason("a fence waits for every kind of access, also those that stay in order", r": unfinished$", ours="none"),
    Reason(
        "a volatile access is coherent within the device, as in Vulkan, and not the system",
        r"^gfx(942|950|11\d\d|12\d\d):.*volatile_\w+: flags",
        "glc|none|sc1|scope:SCOPE_DEV",
        "glc dlc|dlc|sc0 sc1|scope:SCOPE_SYS",
    ),
    # Limits.
    Reason(
        "scratch is held to what ROCr gives a wave64 on any processor",
        r"^gfx1.*most bytes of: scratch",
        "131056",
        r"\d{6,}",
    ),
]
