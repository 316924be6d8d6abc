"""Mesa's drivers as references: lavapipe for results, and RADV's ACO, which needs no GPU, for compile time."""

import json
import os
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from tests.corpus import packages
from tests.support.harness import ENVIRONMENT, CheckError, build, cache_dir, run
from tests.support.launch import Buffers, Launch

PEER = "//tests/vulkan:peer"
RADV_FAMILIES = {
    "gfx803": "polaris10",
    "gfx900": "vega10",
    "gfx1010": "navi10",
    "gfx1030": "navi21",
    "gfx1100": "gfx1100",
}
LAVAPIPE_WAVE = 8
_RUNS_PER_PEER = 100
_PATIENCE_SECONDS = 300


class _Lavapipe(threading.local):
    """This thread's peer. It frees nothing, so it is replaced now and then; it ends when its input is closed."""

    peer: "subprocess.Popen[str] | None" = None

    def _start(self) -> "subprocess.Popen[str]":
        env = {
            "VK_DRIVER_FILES": str(next((ENVIRONMENT / "share/vulkan/icd.d").glob("lvp_icd.*.json"))),
            "VK_LOADER_LAYERS_DISABLE": "~all~",
            "MESA_SHADER_CACHE_DISABLE": "true",
            "LP_NUM_THREADS": "0",
            "LP_NATIVE_VECTOR_WIDTH": str(32 * LAVAPIPE_WAVE),  # Otherwise it depends on the host.
            "GALLIVM_PERF": "nopt",  # Nearly all the time goes into compiling.
        }
        self.runs, self.errors = 0, tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        pipe, command = subprocess.PIPE, (build(PEER), "serve")
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=self.errors, env=os.environ | env, text=True)

    def run(self, arguments: list[str]) -> None:
        peer = self.peer = self.peer or self._start()
        assert peer.stdin and peer.stdout
        watchdog = threading.Timer(_PATIENCE_SECONDS, peer.kill)
        watchdog.start()
        try:
            print(*arguments, sep="\t", file=peer.stdin, flush=True)
            done = "done\n" in peer.stdout
        finally:
            watchdog.cancel()
        self.runs += 1
        if not done or self.runs == _RUNS_PER_PEER:
            self.peer = None
            peer.communicate()
        if not done:
            self.errors.seek(0)
            raise CheckError(f"lavapipe ends with exit code {peer.returncode}: {self.errors.read().strip()}")


_lavapipe = _Lavapipe()


def run_on_lavapipe(module: Path, launch: Launch) -> Buffers:
    """The contents of each buffer after the shader has run."""
    return launch.run_with(lambda flags: _lavapipe.run(["run", str(module), *launch.compile_flags(), *flags]))


def lavapipe(modules: Sequence[Path], flags: Sequence[str]) -> None:
    """Does what `gpuir run` does with these flags."""
    _lavapipe.run(["run", *map(str, modules), *flags])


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
    }


def compile_with_radv(module: Path, processor: str, *flags: str | Path, llvm: bool = False) -> dict[str, int]:
    """`compile_us`, from SPIR-V to machine code, and the driver's statistics such as `Instructions` and `VGPRs`."""
    env = _radv() | {"RADV_FORCE_FAMILY": RADV_FAMILIES[processor], "RADV_DEBUG": "nocache" + ",llvm" * llvm}
    rows = (line.split("\t") for line in run(build(PEER), "compile", module, *flags, env=env).splitlines())
    return {name: int(value) for name, value in rows}
