"""Downloads and unpacks Debian and npm packages into the cache. Nothing is installed, so no root is needed."""

import fcntl
import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from tests.support.harness import CheckError, cache_dir, run


def cached(path: Path, fill: Callable[[Path], object]) -> Path:
    """Makes the directory `path` with `fill` unless it exists. It appears whole or not at all."""
    with path.with_name(f".{path.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            partial = path.with_name(f".{path.name}.partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            print(f"collecting {path}", file=sys.stderr, flush=True)
            fill(partial)
            partial.rename(path)
    return path


def _require(program: str, package: str) -> None:
    if not shutil.which(program):
        sys.exit(f"{program} is needed to download {package}, and is not on PATH")


def _directory(package: str) -> Path:
    return cache_dir("packages") / re.sub(r"[^\w.]+", "-", package).strip("-")


def _apt_get(*arguments: str, cwd: Path | None = None) -> str:
    """Runs apt-get on package lists of our own, since updating the system's takes root."""
    _require("apt-get", arguments[-1])
    state = cache_dir("apt")
    (state / "lists/partial").mkdir(parents=True, exist_ok=True)
    command = ("apt-get", "-o", f"Dir::State::Lists={state}/lists", "-o", f"Dir::Cache={state}")
    try:
        return run(*command, *arguments, cwd=cwd)
    except CheckError:  # The lists are missing or stale.
        run(*command, "update")
        return run(*command, *arguments, cwd=cwd)


def debian(package: str, exclude: str | None = None) -> Path:
    """The unpacked root of a Debian 12 package, named as NAME or NAME=VERSION, without paths that match `exclude`."""

    def fill(root: Path) -> None:
        with tempfile.TemporaryDirectory(dir=root.parent) as work:
            _apt_get("download", package, cwd=Path(work))
            unpack = 'dpkg-deb --fsys-tarfile ./*.deb | tar -x -C "$0" "$@"'
            options = [f"--exclude={exclude}"] if exclude else []
            run("bash", "-o", "pipefail", "-c", unpack, root, *options, cwd=Path(work), timeout=None)

    return cached(_directory(package), fill)


def debian_with_dependencies(package: str) -> list[Path]:
    """The unpacked roots of a Debian package and, after it, of those that it needs and the system lacks."""
    root = debian(package)
    plan = _apt_get("install", "--simulate", "--no-install-recommends", package)
    return [root, *(debian(name) for name in re.findall(r"^Inst (\S+) \(", plan, re.M) if name != package)]


def npm(package: str) -> Path:
    """The unpacked root of an npm package, named as NAME@VERSION. None of its scripts is run."""

    def fill(root: Path) -> None:
        _require("npm", package)
        with tempfile.TemporaryDirectory(dir=root.parent) as work:
            run("npm", "pack", "--ignore-scripts", package, cwd=Path(work))
            run("tar", "-xf", next(Path(work).glob("*.tgz")), "-C", root)

    return cached(_directory(package), fill)
