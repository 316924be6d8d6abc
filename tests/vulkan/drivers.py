"""Mesa's drivers as references: lavapipe for results, and RADV's ACO, which needs no GPU, for compile time."""

import json
from functools import cache
from pathlib import Path

from tests.corpus import packages
from tests.support.harness import ENVIRONMENT, build, cache_dir, run
from tests.support.launch import Launch

PEER = "//tests/vulkan:peer"
_RADV_FAMILIES = {"gfx803": "polaris10", "gfx900": "vega10", "gfx1010": "navi10", "gfx1030": "navi21"}


def run_on_lavapipe(module: Path, launch: Launch) -> dict[int, bytes]:
    """The contents of each buffer after the shader has run."""
    env = {
        "VK_DRIVER_FILES": str(next((ENVIRONMENT / "share/vulkan/icd.d").glob("lvp_icd.*.json"))),
        "VK_LOADER_LAYERS_DISABLE": "~all~",
        "MESA_SHADER_CACHE_DIR": str(cache_dir("lavapipe")),
        "LP_NUM_THREADS": "0",
    }
    return launch.run(build(PEER), "run", module, *launch.spec_flags(), env=env)


@cache
def _radv() -> dict[str, str]:
    roots = packages.debian_with_dependencies("mesa-vulkan-drivers")
    library = next(roots[0].glob("usr/lib/*/libvulkan_radeon.so"))
    manifest = cache_dir("radv") / "icd.json"
    icd = {"library_path": str(library), "api_version": "1.3.0"}
    manifest.write_text(json.dumps({"file_format_version": "1.0.0", "ICD": icd}))
    folders = [folder for root in roots for folder in (*root.glob("usr/lib/*-gnu"), *root.glob("lib/*-gnu"))]
    return {
        "VK_DRIVER_FILES": str(manifest),
        "VK_LOADER_LAYERS_DISABLE": "~all~",
        "LD_LIBRARY_PATH": ":".join(map(str, folders)),
        "RADV_DEBUG": "nocache",
    }


def compile_with_aco(module: Path, target: str, *flags: str) -> dict[str, int]:
    """`compile_us`, from SPIR-V to machine code, and the driver's statistics such as `Instructions` and `VGPRs`."""
    env = _radv() | {"RADV_FORCE_FAMILY": _RADV_FAMILIES.get(target, target)}
    rows = (line.split("\t") for line in run(build(PEER), "compile", module, *flags, env=env).splitlines())
    return {name: int(value) for name, value in rows}
