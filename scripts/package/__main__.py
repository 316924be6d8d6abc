"""Makes an archive of the headers, the static libraries, the tool, and their CMake and pkg-config files."""

import argparse
import json
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from scripts.package import headers, libraries
from tests.support.harness import ENVIRONMENT, ROOT, CheckError, run

_TEMPLATES = {
    "gpuir.pc": "lib/pkgconfig",
    "gpuirConfig.cmake": "lib/cmake/gpuir",
    "gpuirConfigVersion.cmake": "lib/cmake/gpuir",
}
_BUNDLED = ("cli11", "fmt", "libboost-headers", "libpng", "msgpack-cxx", "spirv-headers", "yaml-cpp-static", "zlib")
"""The conda packages of which the archive holds code."""

# Drivers are shared libraries, so the code is position-independent. It is built apart from bazel-bin.
_CONFIGURATION = ("--force_pic", "--copt=-fno-semantic-interposition", "--platform_suffix=package")


def bazel(*arguments: str) -> str:
    return run(ROOT / "dev", "bazel", *arguments, timeout=None).strip()


def install_binaries(prefix: Path) -> None:
    objects, program = "//:object_files", "//tools:gpuir"
    quiet = ("--experimental_convenience_symlinks=ignore", "--show_result=0")
    if subprocess.run([ROOT / "dev", "build", *_CONFIGURATION, *quiet, objects, program]).returncode != 0:
        raise CheckError("the build failed")
    execution_root = Path(bazel("info", *_CONFIGURATION, "execution_root"))

    def files(label: str) -> list[Path]:
        return list(map(Path, bazel("cquery", *_CONFIGURATION, "--output=files", label).splitlines()))

    for folder in ("bin", "lib"):
        (prefix / folder).mkdir(parents=True)
    libraries.install(files(objects), execution_root, prefix / "lib")
    shutil.copy(execution_root / files(program)[0], prefix / "bin")


def install_templates(prefix: Path, version: str) -> None:
    for name, folder in _TEMPLATES.items():
        text = Path(__file__).with_name(f"{name}.in").read_text()
        (prefix / folder).mkdir(parents=True, exist_ok=True)
        (prefix / folder / name).write_text(
            text.replace("@VERSION@", version).replace("@THIRD_PARTY@", headers.THIRD_PARTY)
        )


def install_manual(folder: Path) -> None:
    shutil.copytree(ROOT / "docs", folder / "docs")
    shutil.copytree(ROOT / "examples", folder / "examples", ignore=shutil.ignore_patterns("BUILD"))
    for name in ("LICENSE", "README.md"):
        shutil.copy(ROOT / name, folder)


def install_licences(folder: Path) -> None:
    """conda keeps a package's licence where it unpacked the download, not in the environment."""
    for package in _BUNDLED:
        record = json.loads(next(ENVIRONMENT.glob(f"conda-meta/{package}-[0-9]*.json")).read_text())
        licences = Path(record["extracted_package_dir"], "info/licenses")
        if not licences.is_dir():
            raise CheckError(f"{licences} is gone from conda's cache; delete {ENVIRONMENT} to have it installed again")
        shutil.copytree(licences, folder / f"{package}-{record['version']}")


def make_archive(output: Path) -> Path:
    with tempfile.TemporaryDirectory() as folder:
        prefix = Path(folder, "gpuir")
        headers.install(prefix / "include")
        headers.install_boost(prefix / "include")
        install_manual(prefix / "share/doc/gpuir")
        install_licences(prefix / "share/doc/gpuir/licenses")
        install_binaries(prefix)
        version = run(prefix / "bin/gpuir", "--version").split()[1]
        install_templates(prefix, version)

        name = f"gpuir-{version}-linux-{platform.machine()}"
        prefix.rename(prefix.with_name(name))
        reproducible = ("--sort=name", "--owner=0", "--group=0", "--numeric-owner", "--mode=u+w,go=rX")
        run("tar", *reproducible, "--mtime=2000-01-01 UTC", "-czf", f"{name}.tar.gz", name, cwd=Path(folder))
        return Path(shutil.move(Path(folder, f"{name}.tar.gz"), output / f"{name}.tar.gz"))


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev package", description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "dist", metavar="FOLDER", help="default: dist")
    output = parser.parse_args().output
    try:
        output.mkdir(parents=True, exist_ok=True)
        print(make_archive(output))
    except (CheckError, OSError) as error:
        sys.exit(f"package: error: {error}")


if __name__ == "__main__":
    main()
