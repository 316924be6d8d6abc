"""Names outside `detail` come from the public headers of docs/architecture.md, and users' code includes no other."""

import re
import sys
from pathlib import Path

from tests.support.harness import ROOT

_INCLUDE = re.compile(r'^#include "gpuir/(.*)"', re.M)
_ROW = re.compile(r"^\| (`\w+/`.*?) \| (.*) \|$", re.M)
_QUOTED = re.compile(r"`(.*?)`")
_NAMESPACE = re.compile(r"namespace ([\w:]+) \{$")


def _library_headers() -> dict[str, Path]:
    """By the name that follows `gpuir/` in an #include."""
    base = ROOT / "include/gpuir"
    headers = {str(path.relative_to(base)): path for path in base.rglob("*.hpp")}
    for folder in ("object", "passes", "sim"):
        headers |= {str(path.relative_to(ROOT)): path for path in (ROOT / folder).rglob("*.hpp")}
    return headers


def _public_patterns() -> list[str]:
    section = (ROOT / "docs/architecture.md").read_text().split("## What stays stable")[1].split("\n## ")[0]
    return ["version.hpp"] + [
        f"{folder}{name}.hpp"
        for folders, names in _ROW.findall(section)
        for folder in _QUOTED.findall(folders)
        for name in _QUOTED.findall(names)
    ]


def _declares_outside_detail(header: Path) -> bool:
    """Relies on clang-format, which indents nothing in a namespace and names it where it ends."""
    namespaces: list[str] = []
    for line in header.read_text().splitlines():
        if opening := _NAMESPACE.match(line):
            namespaces.append(opening[1])
        elif line.startswith("}  // namespace"):
            namespaces.pop()
        elif line[:1].isalpha() and "detail" not in "::".join(namespaces).split("::"):
            return True
    return False


def main() -> int:
    headers = _library_headers()
    faults = []
    public: set[str] = set()
    for pattern in _public_patterns():
        matches = {name for name in headers if re.fullmatch(pattern.replace("*", r"\w+"), name)}
        if not matches:
            faults.append(f"gpuir/{pattern} is listed, but does not exist")
        public |= matches

    provided = set(public)
    pending = list(public)
    while pending:
        included = set(_INCLUDE.findall(headers[pending.pop()].read_text())) & headers.keys()
        pending += included - provided
        provided |= included
    for name in sorted(headers.keys() - provided):
        if _declares_outside_detail(headers[name]):
            faults.append(f"gpuir/{name} is not public, but declares names outside `detail`")

    for path in [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("examples/**/*.[ch]pp")]:
        for name in sorted(set(_INCLUDE.findall(path.read_text())) - public):
            faults.append(f"{path.relative_to(ROOT)} includes gpuir/{name}, which is not public")
    print(*faults, f"{len(public)} of {len(headers)} headers are public; {len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
