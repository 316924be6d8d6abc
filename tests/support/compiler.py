"""Takes SPIR-V through gpuir's compiler and simulator, and has LLVM's tools read each object on the way."""

import json
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from tests.support.harness import CheckError, build, run, tool
from tests.support.launch import Buffers, Launch

GPUIR = "//tools:gpuir"
ALL_TARGETS = [
    *("gfx600", "gfx700", "gfx803", "gfx900", "gfx90a", "gfx942"),
    *(f"{name}:{wave}" for name in ("gfx1010", "gfx1030", "gfx1100", "gfx1150", "gfx1200") for wave in (32, 64)),
]
"""A processor of each generation, in each of its wave sizes."""
GRAPHICS_TARGETS = ["gfx803", "gfx900", "gfx1030", "gfx1100", "gfx1200"]
_MARKS_OF_UNKNOWN_WORDS = (".long", ".byte", "<unknown>", "invalid", "Invalid", "/*")
_METADATA_KEYS = ("amdhsa.kernels", "amdhsa.version", ".kernarg_segment_size", ".symbol", ".vgpr_count", ".args")


def compile_glsl(source: Path) -> Path:
    """Writes SPIR-V beside a GLSL file."""
    module = source.with_suffix(".spv")
    run(tool("glslang"), "--target-env", "vulkan1.2", source, "-o", module)
    return module


def target_flags(target: str) -> list[str]:
    """A target is a processor, with a wave size if not the default one: gfx1100, or gfx1100:64."""
    processor, _, wave = target.partition(":")
    return ["-t", processor, *(["--wave", wave] if wave else [])]


def is_adreno(target: str) -> bool:
    return re.match(r"a\d{3}\b", target) is not None


def wave_size(target: str) -> int:
    """On Adreno, that of a shader with subgroup operations."""
    processor, _, wave = target.partition(":")
    return int(wave or (32 if re.fullmatch(r"gfx1\d\d\d", processor) else 64))


def check_with_llvm(code_objects: Sequence[Path], target: str, kernels: bool = True) -> None:
    """llvm-readelf must show each object's metadata, and llvm-objdump must know its every word."""
    if is_adreno(target):
        return  # LLVM does not know these.
    processor, _, wave = target.partition(":")
    notes = run(tool("llvm-readelf"), "--notes", *code_objects)
    keys = (*_METADATA_KEYS, f"amdgcn-amd-amdhsa--{processor}") if kernels else ("gpuir.shader",)
    if (missing := [key for key in keys if notes.count(key) < len(code_objects)]) or "Invalid" in notes:
        raise CheckError(f"llvm-readelf finds the metadata invalid, or without {missing}:\n{notes}")
    if re.fullmatch(r"gfx[67]\d\w", processor):
        return  # LLVM has no disassembler for these.
    features = [f"--mattr=+wavefrontsize{wave}"] if wave else []
    if re.fullmatch(r"gfx1[12]\d\d", processor):
        features.append("--mattr=+real-true16")  # Otherwise it cannot name the high half of a register.
    listing = run(tool("llvm-objdump"), "--disassemble", *features, *code_objects)
    if not kernels:  # A shader's constant data follows its code.
        listing = "".join("".join(part.rpartition("s_endpgm")[:2]) for part in listing.split("file format"))
    for mark in _MARKS_OF_UNKNOWN_WORDS:
        if (at := listing.find(mark)) >= 0:
            line = listing[listing.rfind("\n", 0, at) : listing.find("\n", at)]
            raise CheckError(f"llvm-objdump does not know a word: {line.strip()}")
    if listing.count("s_endpgm") < len(code_objects):
        raise CheckError("llvm-objdump finds no program")


def compile_and_check(module: Path, code_object: Path, target: str, *flags: str) -> dict[str, int]:
    """Compiles with the validator on, has `gpuir check` read the object, and returns the compiler's statistics."""
    line = run(build(GPUIR), "compile", module, *target_flags(target), *flags, "--verify", "--stats", "-o", code_object)
    run(build(GPUIR), "check", code_object)
    statistics: dict[str, int] = json.loads(line)
    return statistics


def run_on_gpuir(module: Path, target: str, launch: Launch) -> Buffers:
    """The contents of each buffer after the module's code object has run in the simulator."""
    with tempfile.TemporaryDirectory() as folder:
        code_object = Path(folder, "kernel.hsaco")
        compile_and_check(module, code_object, target, *launch.compile_flags())
        check_with_llvm([code_object], target)
        return launch.run(build(GPUIR), "run", code_object)
