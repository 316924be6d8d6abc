"""The ways to use an unpacked archive. Each takes its `prefix`, and an empty `folder` to work in."""

import os
import re
import shutil
from pathlib import Path

from tests.conformance.packaging.recipes import expect, recipe, try_compiler, try_header_only
from tests.corpus.packages import debian
from tests.support.harness import ENVIRONMENT, CheckError, run, tool

_EXAMPLES = "share/doc/gpuir/examples"
_SYSTEM_LIBRARY = re.compile(r"(ld-linux.*|lib(c|m|gcc_s|pthread|stdc\+\+))\.so\.\d+")


def _follow(mark: str, prefix: Path, folder: Path, example: str = "expression.cpp") -> Path:
    """Runs a shell recipe on an example, with nothing of the environment but its cmake and pkg-config."""
    shutil.copy(prefix / _EXAMPLES / example, folder / "main.cpp")
    (folder / "bin").mkdir()
    (folder / "bin/cmake").symlink_to(tool("cmake"))
    (folder / "bin/pkg-config").symlink_to(tool("pkg-config.bin"))
    environment = {"GPUIR": str(prefix), "PATH": f"{folder / 'bin'}:{os.defpath}"}
    run("bash", "-euc", recipe(mark), cwd=folder, env=environment)
    return folder / "main"


def _compile_collatz(prefix: Path, folder: Path) -> Path:
    run(tool("glslang"), "-V", prefix / _EXAMPLES / "collatz.comp", "-o", folder / "collatz.spv")
    run("env", "-i", prefix / "bin/gpuir", "compile", "collatz.spv", "-t", "gfx1100", "-o", "collatz.hsaco", cwd=folder)
    return folder / "collatz.hsaco"


def _flags(prefix: Path) -> list[str]:
    paths = [f"-I{prefix}/include", f"-I{prefix}/include/gpuir/third_party", f"-L{prefix}/lib"]
    return ["-std=c++20", *paths, "-lgpuir_passes", "-lgpuir_sim", "-lgpuir_object"]


def tool_alone(prefix: Path, folder: Path) -> None:
    gpuir = prefix / "bin/gpuir"
    dynamic = run(tool("llvm-readelf"), "--dynamic", gpuir)
    if str(ENVIRONMENT) in dynamic or not all(
        map(_SYSTEM_LIBRARY.fullmatch, re.findall(r"library: \[(.*)\]", dynamic))
    ):
        raise CheckError(f"the tool needs more than the C and C++ runtimes:\n{dynamic}")
    expect(run("env", "-i", gpuir, "disasm", _compile_collatz(prefix, folder)), "s_endpgm")
    version = run(tool("pkg-config"), "--modversion", "gpuir", env={"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"})
    expect(run(gpuir, "--version"), f"^gpuir {version}")


def include_paths(prefix: Path, folder: Path) -> None:
    for name in ("headers", "libraries"):
        (folder / name).mkdir()
    try_header_only(_follow('third_party" main.cpp -o main', prefix, folder / "headers", "header_only.cpp"))
    try_compiler(_follow("-lgpuir_passes", prefix, folder / "libraries"))


def pkg_config(prefix: Path, folder: Path) -> None:
    # The shell splits pkg-config's answer at spaces.
    (folder / "gpuir").symlink_to(prefix)
    try_compiler(_follow("PKG_CONFIG_PATH", folder / "gpuir", folder))


def cmake(prefix: Path, folder: Path) -> None:
    (folder / "CMakeLists.txt").write_text(recipe("find_package"))
    _follow("CMAKE_PREFIX_PATH", prefix, folder)
    try_compiler(folder / "build/main")


def shared_library(prefix: Path, folder: Path) -> None:
    """As a driver would: all of gpuir in a shared library, with clang. It must not export another project's names."""
    library = folder / "libcompiler.so"
    whole = ("-Wl,--whole-archive", *_flags(prefix), "-Wl,--no-whole-archive")
    run(tool("clang++"), "-c", "-fPIC", prefix / _EXAMPLES / "expression.cpp", *_flags(prefix)[:3], cwd=folder)
    run("g++", "-shared", "-Wl,--no-undefined", "expression.o", *whole, "-o", library, cwd=folder)
    run("g++", library, "-o", folder / "main")
    try_compiler(folder / "main")
    if foreign := re.findall(r".*\b(?:YAML|fmt|msgpack)::.*", run(tool("llvm-nm"), "--dynamic", "--demangle", library)):
        raise CheckError(f"{len(foreign)} symbols could clash with a user's, such as {foreign[0]}")


def hip(prefix: Path, folder: Path) -> None:
    headers = ("-D__HIP_PLATFORM_AMD__", "-isystem", debian("libamdhip64-dev") / "usr/include")
    sources = (prefix / _EXAMPLES / "launch.hip", Path(__file__).with_name("data") / "hip_stand_in.cpp")
    run("g++", "-Wall", "-Wextra", "-Werror", *headers, "-xc++", *sources, *_flags(prefix), "-o", folder / "launch")
    expect(run(folder / "launch", _compile_collatz(prefix, folder)), "27 takes 111 steps, and 97 takes 118")
