"""Builds and runs the examples outside the checkout, by each recipe of docs/installing.md."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from tests.conformance.packaging import from_archive, with_bazel
from tests.support.harness import ROOT, Tally, run

_FROM_ARCHIVE: dict[str, Callable[[Path, Path], None]] = {
    "tool": from_archive.tool_alone,
    "include": from_archive.include_paths,
    "pkg-config": from_archive.pkg_config,
    "cmake": from_archive.cmake,
    "shared": from_archive.shared_library,
    "hip": from_archive.hip,
}
_WITH_BAZEL: dict[str, Callable[[Path], None]] = {"bazel-git": with_bazel.from_git, "bazel-own": with_bazel.own_boost}


def unpack(archive: Path | None, folder: Path) -> Path:
    """Into a folder with a space in its name, as users have."""
    if archive is None:
        if subprocess.run([ROOT / "dev", "package", "-o", folder]).returncode != 0:
            sys.exit("./dev package failed")
        archive = next(folder.glob("*.tar.gz"))
    run("tar", "-xf", archive, "-C", folder)
    return Path(shutil.move(folder / archive.name.removesuffix(".tar.gz"), folder / "my gpuir"))


def main() -> int:
    ways = [*_FROM_ARCHIVE, *_WITH_BAZEL]
    parser = argparse.ArgumentParser(prog="./dev conformance packaging --", description=__doc__)
    parser.add_argument("--ways", nargs="+", choices=ways, default=ways)
    parser.add_argument("--archive", type=Path, help="try this one, instead of making one")
    options = parser.parse_args()

    tally = Tally()
    with tempfile.TemporaryDirectory() as top:
        prefix = unpack(options.archive, Path(top)) if set(options.ways) & set(_FROM_ARCHIVE) else Path()
        for name in [name for name in os.environ if re.match("GPUIR_ENV|LD_LIBRARY_PATH|CPATH", name)]:
            del os.environ[name]
        for way in options.ways:
            print(way, flush=True)
            folder = Path(top, way)
            folder.mkdir()
            with tally.case(way):
                _FROM_ARCHIVE[way](prefix, folder) if way in _FROM_ARCHIVE else _WITH_BAZEL[way](folder)
    return tally.finish("ways")


if __name__ == "__main__":
    sys.exit(main())
