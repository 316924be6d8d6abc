"""Compiles one shader with gpuir and with RADV, and puts their figures in the same terms."""

import json
from dataclasses import dataclass
from pathlib import Path

from tests.corpus import sets
from tests.support.compiler import GPUIR, target_flags
from tests.support.harness import build, cache_dir
from tests.support.usage import measure
from tests.vulkan.drivers import compile_with_radv

_RDNA_WAVE_SLOTS = {"gfx1010": 20, "gfx1030": 16, "gfx1100": 16}


@dataclass(frozen=True)
class Figures:
    compile_us: int
    instructions: int
    waves: int
    vgprs: int
    sgprs: int
    spills: int


@dataclass(frozen=True)
class Row:
    name: str
    ours: Figures
    peak_kb: int
    aco: Figures
    llvm: Figures | None


@dataclass(frozen=True)
class Settings:
    target: str
    repeat: int
    llvm: bool
    reuse: bool


def shaders() -> dict[str, list[str]]:
    """Every tenth ggml module that RADV compiles within about a second, with flags that make its workgroup 64 wide."""
    lines = Path(__file__).with_name("shaders.tsv").read_text().splitlines()
    return {name: flags for name, *flags in map(str.split, lines)}


def _radv_figures(module: Path, flags: list[str], settings: Settings, llvm: bool) -> Figures:
    processor, wave = settings.target.split(":")
    saved = cache_dir(f"radv/{'llvm' if llvm else 'aco'}-{processor}-{wave}") / f"{module.stem}.json"
    if not (settings.reuse and saved.exists()):
        flags = [*flags, f"--wave={wave}", f"--repeat={settings.repeat}"]
        saved.write_text(json.dumps(compile_with_radv(module, processor, *flags, llvm=llvm)))
    reported = json.loads(saved.read_text())
    waves = reported["Subgroups per SIMD"]
    if processor in _RDNA_WAVE_SLOTS:
        # RADV 22.3 counts in 32 lanes, and up to twice as many waves as the SIMD has slots for.
        waves = min(waves * 32 // int(wave), _RDNA_WAVE_SLOTS[processor])
    spills = reported["Spilled SGPRs"] + reported["Spilled VGPRs"]
    instructions = 0 if llvm else reported["Instructions"]
    return Figures(reported["compile_us"], instructions, waves, reported["VGPRs"], reported["SGPRs"], spills)


def measure_row(name: str, flags: list[str], settings: Settings) -> Row:
    """The compilers run back to back, so that the machine's load weighs on all."""
    module = sets.ggml() / f"{name}.comp.spv"
    usage = measure(
        build(GPUIR),
        "compile",
        module,
        *target_flags(settings.target),
        *flags,
        "--stats",
        f"--repeat={settings.repeat}",
    )
    reported = json.loads(usage.output)
    counts = (reported[key] for key in ("compile_us", "instructions", "waves", "vgprs", "sgprs"))
    ours = Figures(*(*counts, reported["sgpr_spills"] + reported["vgpr_spills"]))
    aco = _radv_figures(module, flags, settings, llvm=False)
    llvm = _radv_figures(module, flags, settings, llvm=True) if settings.llvm else None
    return Row(name, ours, usage.peak_kb, aco, llvm)
