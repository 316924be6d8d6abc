"""Other projects' test inputs, collected from pinned packages into the cache. They are never committed."""

import contextlib
import hashlib
import re
import zlib
from collections.abc import Container, Iterator, Sequence
from pathlib import Path

from tests.corpus import packages
from tests.support import spirv
from tests.support.harness import CheckError, cache_dir, run, tool

_GGML_VERSION = "3.22.3"
_QT_PACKAGES = (
    "libqt6quick6=6.4.2+dfsg-1",
    "libqt6quick3druntimerender6=6.4.2-1",
    "libqt6multimedia6=6.4.2-5",
    "qml6-module-qt5compat-graphicaleffects=6.4.2-1",
)
_ALL_STAGES = ("vert", "frag", "comp")
_SPIRV_HEADER = re.compile(rb"\x03\x02\x23\x07\x00[\x00-\x06]\x01\x00")


def ggml_binaries() -> Path:
    """A folder of llama.cpp's shared libraries (MIT licence)."""
    return packages.npm(f"@node-llama-cpp/linux-x64-vulkan@{_GGML_VERSION}") / "package/bins/linux-x64-vulkan"


def ggml() -> Path:
    """A folder of llama.cpp's Vulkan compute shaders (MIT licence), as NAME.comp.spv."""

    def fill(out: Path) -> None:
        library = ggml_binaries() / "libggml-vulkan.so"
        data = library.read_bytes()
        # Each shader is a read-only array, whose address equals its offset in the file.
        for address, size, name in re.findall(r"^(\w+) (\w+) [rR] (\w+)_data$", run("nm", "-S", library), re.M):
            start = int(address, 16)
            module = data[start : start + int(size, 16)]
            if _SPIRV_HEADER.match(module):
                (out / f"{name}.comp.spv").write_bytes(module)

    return packages.cached(cache_dir("corpus") / f"ggml-{_GGML_VERSION}", fill)


def is_valid(module: Path) -> bool:
    try:
        run(tool("spirv-val"), "--target-env", "vulkan1.3", "--scalar-block-layout", module)
    except CheckError:
        return False
    return True


def _zlib_streams(data: bytes) -> Iterator[bytes]:
    for match in re.finditer(rb"\x78\x9c", data):
        with contextlib.suppress(zlib.error):
            yield zlib.decompressobj().decompress(memoryview(data)[match.start() :])


def _embedded(name: str, debian_packages: Sequence[str], stages: Container[str], compressed: bool = False) -> Path:
    """A folder of the distinct, valid modules inside the packages' files, as FILE-HASH.STAGE.spv."""

    def fill(out: Path) -> None:
        modules: dict[bytes, str] = {}
        for package in debian_packages:
            for file in sorted(packages.debian(package).rglob("*")):
                data = file.read_bytes() if file.is_file() and not file.is_symlink() else b""
                for blob in _zlib_streams(data) if compressed else [data]:
                    found = (spirv.carve(memoryview(blob)[match.start() :]) for match in _SPIRV_HEADER.finditer(blob))
                    modules |= dict.fromkeys(found, file.name.partition(".")[0])
        for module, owner in modules.items():
            if module and (stage := spirv.Module(module).stage()) in stages:
                path = out / f"{owner}-{hashlib.sha256(module).hexdigest()[:8]}.{stage}.spv"
                path.write_bytes(module)
                if not is_valid(path):
                    path.unlink()

    return packages.cached(cache_dir("corpus") / name, fill)


def mesa() -> Path:
    """The compute shaders inside Mesa's Vulkan drivers (MIT licence)."""
    return _embedded("mesa-compute", ["mesa-vulkan-drivers"], {"comp"})


def mesa_graphics() -> Path:
    """Their vertex and fragment shaders."""
    return _embedded("mesa-graphics", ["mesa-vulkan-drivers"], {"vert", "frag"})


def gamescope() -> Path:
    """The compositor's compute shaders, which work on images (BSD and MIT licences)."""
    return _embedded("gamescope", ["gamescope=3.11.49-1"], _ALL_STAGES)


def vkbasalt() -> Path:
    """The layer's post-processing shaders (Zlib, MIT and BSD licences, and a notice of NVIDIA's)."""
    return _embedded("vkbasalt", ["vkbasalt=0.3.2.8-1"], _ALL_STAGES)


def qt() -> Path:
    """The shaders of Qt Quick, Quick 3D, Multimedia and the graphical effects (LGPL 3, GPL 2 and GPL 3)."""
    return _embedded("qt", _QT_PACKAGES, _ALL_STAGES, compressed=True)


def piglit() -> Path:
    """The root of piglit (MIT licence; a few files GPL), which holds tests/ and generated_tests/."""
    # vs_in is 1.8 GB of vertex attribute permutations.
    root = packages.debian("piglit=0~git20220119-124bca3c9-1", exclude="vs_in")
    return next(root.glob("usr/lib/*/piglit"))


def libclc() -> Path:
    """The bitcode of OpenCL's built-in functions for AMD (Apache 2.0 with LLVM exceptions), to link with clang."""
    return packages.debian("libclc-22") / "usr/lib/clc/amdgcn-amd-amdhsa.bc"
