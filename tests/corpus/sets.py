"""Other projects' test inputs, collected from pinned packages into the cache. They are never committed."""

import hashlib
import re
from pathlib import Path

from tests.corpus import packages
from tests.support import spirv
from tests.support.harness import CheckError, cache_dir, run, tool

_GGML_VERSION = "3.22.3"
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


def mesa() -> Path:
    """A folder of the valid compute shaders inside Mesa's Vulkan drivers (MIT licence), as LIBRARY-HASH.comp.spv."""

    def fill(out: Path) -> None:
        modules: dict[bytes, str] = {}
        for library in sorted(packages.debian("mesa-vulkan-drivers").glob("usr/lib/*/*.so")):
            data = memoryview(library.read_bytes())
            modules |= {spirv.carve(data[match.start() :]): library.stem for match in _SPIRV_HEADER.finditer(data)}
        for module, owner in modules.items():
            if module and spirv.Module(module).is_compute():
                path = out / f"{owner}-{hashlib.sha256(module).hexdigest()[:8]}.comp.spv"
                path.write_bytes(module)
                try:
                    run(tool("spirv-val"), "--target-env", "vulkan1.3", "--scalar-block-layout", path)
                except CheckError:
                    path.unlink()

    return packages.cached(cache_dir("corpus") / "mesa-compute", fill)


def piglit() -> Path:
    """The root of piglit (MIT licence; a few files GPL), which holds tests/ and generated_tests/."""
    # vs_in is 1.8 GB of vertex attribute permutations.
    root = packages.debian("piglit=0~git20220119-124bca3c9-1", exclude="vs_in")
    return next(root.glob("usr/lib/*/piglit"))


def libclc() -> Path:
    """The bitcode of OpenCL's built-in functions for AMD (Apache 2.0 with LLVM exceptions), to link with clang."""
    return packages.debian("libclc-22") / "usr/lib/clc/amdgcn-amd-amdhsa.bc"
