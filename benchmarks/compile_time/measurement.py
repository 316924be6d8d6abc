"""Compiles one shader with gpuir and with RADV, and puts their figures in the same terms."""

import json
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks.compile_time.occupancy import reported_by_radv, waves_by_radv
from tests.corpus import sets
from tests.support.compiler import GPUIR, target_flags
from tests.support.harness import CheckError, build, cache_dir
from tests.support.spirv import Module
from tests.support.usage import measure
from tests.vulkan.drivers import compile_with_radv


@dataclass(frozen=True)
class Figures:
    compile_us: int
    instructions: int
    waves: int
    vgprs: int
    sgprs: int
    spills: int
    uses_scratch: bool


@dataclass(frozen=True)
class Row:
    name: str
    ours: Figures
    our_waves_by_radv: int
    peak_kb: int
    aco: Figures
    llvm_us: int | None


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


def _radv_report(module: Path, flags: list[str], settings: Settings, llvm: bool) -> dict[str, int]:
    processor, wave = settings.target.split(":")
    saved = cache_dir(f"radv/{'llvm' if llvm else 'aco'}-{processor}-{wave}") / f"{module.stem}.json"
    if not (settings.reuse and saved.exists()):
        flags = [*flags, f"--wave={wave}", f"--repeat={settings.repeat}"]
        saved.write_text(json.dumps(compile_with_radv(module, processor, *flags, llvm=llvm)))
    report: dict[str, int] = json.loads(saved.read_text())
    return report


def measure_row(name: str, flags: list[str], settings: Settings) -> Row:
    """The compilers run back to back, so that the machine's load weighs on all."""
    module, (processor, wave) = sets.ggml() / f"{name}.comp.spv", settings.target.split(":")
    specializations = {int(key): int(value) for _, key, value in (flag.split("=") for flag in flags)}
    count_waves = partial(
        waves_by_radv, processor, int(wave), Module(module.read_bytes()).workgroup_size(specializations)
    )

    our_flags = (*target_flags(settings.target), *flags, "--stats", f"--repeat={settings.repeat}")
    usage = measure(build(GPUIR), "compile", module, *our_flags)
    report = json.loads(usage.output)
    ours = Figures(
        compile_us=report["compile_us"],
        instructions=report["instructions"],
        waves=report["waves"],
        vgprs=report["vgprs"],
        sgprs=report["sgprs"],
        spills=report["sgpr_spills"] + report["vgpr_spills"],
        uses_scratch=report["scratch_bytes"] > 0,
    )
    our_waves_by_radv = count_waves(ours.vgprs, ours.sgprs, report["lds_bytes"])

    report = _radv_report(module, flags, settings, llvm=False)
    aco = Figures(
        compile_us=report["compile_us"],
        instructions=report["Instructions"],
        waves=reported_by_radv(processor, int(wave), report["Subgroups per SIMD"]),
        vgprs=report["VGPRs"],
        sgprs=report["SGPRs"],
        spills=report["Spilled SGPRs"] + report["Spilled VGPRs"],
        uses_scratch=report["Scratch size"] > 0,
    )
    if (counted := count_waves(aco.vgprs, aco.sgprs, report["LDS size"])) != aco.waves:
        raise CheckError(
            f"{name}: RADV reports {aco.waves} waves for ACO's code, but our copy of its rule gives {counted}"
        )
    llvm_us = None
    if settings.llvm:
        with suppress(CheckError):  # LLVM 15 crashes on some shaders, and the summary counts them.
            llvm_us = _radv_report(module, flags, settings, llvm=True)["compile_us"]
    return Row(name, ours, our_waves_by_radv, usage.peak_kb, aco, llvm_us)
