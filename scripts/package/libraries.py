"""Joins Bazel's object files into the static libraries."""

import re
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from tests.support.harness import run, tool

_VENDORED = re.compile(r"(?<!\d)(?:3(fmt)|4(YAML)|7(msgpack))")
"""The namespaces of the libraries inside ours, as a mangled name has them: after their length."""


def _library(object_file: Path) -> str:
    """Other projects' code goes with `object`, which both of the others need."""
    folder = object_file.parts[3]  # After bazel-out/CONFIGURATION/bin.
    return folder if folder in ("passes", "sim") else "object"


def _prefixed(match: re.Match[str]) -> str:
    name = "gpuir_" + "".join(match.groups(""))
    return f"{len(name)}{name}"


def _rename_vendored(archive: Path, scratch: Path) -> None:
    """A user's program may have other versions of these libraries, and the linker would mix their functions."""
    symbols = set(run(tool("llvm-nm"), "--format=just-symbols", archive).split())
    renames = scratch / "renames"
    renames.write_text("".join(f"{old} {new}\n" for old in symbols if (new := _VENDORED.sub(_prefixed, old)) != old))
    run(tool("llvm-objcopy"), f"--redefine-syms={renames}", archive)


def install(object_files: Iterable[Path], execution_root: Path, lib: Path) -> None:
    """`object_files` are relative to Bazel's `execution_root`."""
    with tempfile.TemporaryDirectory() as folder:
        members = defaultdict(list)
        for file in object_files:
            member = Path(folder, "-".join(file.parts[-5:]))  # An archive keeps only the last part of a path.
            member.symlink_to(execution_root / file)
            members[_library(file) if file.suffix == ".o" else "object"].append(member)
        for name, files in members.items():
            archive = lib / f"libgpuir_{name}.a"
            run(tool("llvm-ar"), "qcsL", archive, *sorted(files))
            _rename_vendored(archive, Path(folder))
