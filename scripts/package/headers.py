"""Chooses the headers that are installed, and lays them out as they are included."""

import re
import shutil
from pathlib import Path

from tests.support.harness import ENVIRONMENT, ROOT, CheckError

THIRD_PARTY = "gpuir/third_party"
"""Where Boost goes under the include folder, so that it cannot overwrite a user's."""

_BOOST = ("hana", "mp11")
_INCLUDE = re.compile(r'^#include ["<](.*)[">]', re.M)


def _source(name: str) -> Path:
    header_only = ROOT / "include" / name
    return header_only if header_only.exists() else ROOT / name.removeprefix("gpuir/")


def _public() -> list[str]:
    """The compiled libraries' headers in the table under "What stays stable"."""
    rows = re.findall(r"^\| `(object/|passes/|sim/)` \| (`.*`) \|$", (ROOT / "docs/architecture.md").read_text(), re.M)
    return [f"gpuir/{folder}{name}.hpp" for folder, names in rows for name in re.findall("`(.*?)`", names)]


def installed() -> list[str]:
    """All of include/, the public headers and what they include, each by the name that includes it."""
    header_only = [path for path in (ROOT / "include").rglob("*") if path.suffix in (".hpp", ".inc")]
    pending = _public() + [str(path.relative_to(ROOT / "include")) for path in header_only]
    found = set(pending)
    while pending:
        header = pending.pop()
        for name in _INCLUDE.findall(_source(header).read_text()):
            is_standard = "." not in name
            if is_standard or name in found or name.startswith(tuple(f"boost/{part}" for part in _BOOST)):
                continue
            if not name.startswith("gpuir/"):
                raise CheckError(f"{header} is installed, and includes {name}, which is not")
            found.add(name)
            pending.append(name)
    return sorted(found)


def install(include: Path) -> None:
    for name in installed():
        (include / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(_source(name), include / name)


def install_boost(include: Path) -> None:
    for part in _BOOST:
        shutil.copytree(ENVIRONMENT / "include/boost" / part, include / THIRD_PARTY / "boost" / part)
        shutil.copy(ENVIRONMENT / f"include/boost/{part}.hpp", include / THIRD_PARTY / "boost")
