"""Takes SPIR-V through gpuir's compiler and simulator, and has LLVM's tools read each object on the way."""

import re
import tempfile
from pathlib import Path

from tests.support.harness import CheckError, build, run, tool
from tests.support.launch import Launch

GPUIR = "//tools:gpuir"
DEFAULT_TARGETS = ["gfx1100", "gfx900"]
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


def check_with_llvm(code_object: Path, target: str) -> None:
    """llvm-readelf must show the object's metadata, and llvm-objdump must know its every word."""
    processor, _, wave = target.partition(":")
    notes = run(tool("llvm-readelf"), "--notes", code_object)
    missing = [key for key in (*_METADATA_KEYS, f"amdgcn-amd-amdhsa--{processor}") if key not in notes]
    if missing or "Invalid" in notes:
        raise CheckError(f"llvm-readelf finds the metadata invalid, or without {missing}:\n{notes}")
    if re.fullmatch(r"gfx[67]\d\w", processor):
        return  # LLVM has no disassembler for these.
    features = [f"--mattr=+wavefrontsize{wave}"] if wave else []
    listing = run(tool("llvm-objdump"), "--disassemble", *features, code_object)
    if unknown := re.search(r"^.*(\.long|\.byte|<unknown>|[Ii]nvalid|/\*).*$", listing, re.M):
        raise CheckError(f"llvm-objdump does not know a word: {unknown[0].strip()}")
    if "s_endpgm" not in listing:
        raise CheckError("llvm-objdump finds no program")


def run_on_gpuir(module: Path, target: str, launch: Launch) -> dict[int, bytes]:
    """The contents of each buffer after the module's code object has run in the simulator."""
    with tempfile.TemporaryDirectory() as folder:
        code_object = Path(folder, "kernel.hsaco")
        run(build(GPUIR), "compile", module, *target_flags(target), *launch.spec_flags(), "--verify", "-o", code_object)
        check_with_llvm(code_object, target)
        run(build(GPUIR), "check", code_object)
        return launch.run(build(GPUIR), "run", code_object)
