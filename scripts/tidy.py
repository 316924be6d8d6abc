"""Runs clang-tidy on sources and headers, remembering the files that were clean."""

import hashlib
import json
import re
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tests.support.harness import ENVIRONMENT, ROOT, cache_dir, parallel_map, tool

_FLAGS = (
    *("-xc++", "-std=c++20", "-DMSGPACK_NO_BOOST", '-DGPUIR_ENV=""', "-I.", "-Iinclude"),
    # The build checks initialisers, except where a BUILD file says not to.
    *("-Wall", "-Wextra", "-Wno-missing-field-initializers"),
)
# A header that is checked alone does not use what it defines.
_HEADER_FLAGS = ("-Wno-pragma-once-outside-header", "-Wno-unused-const-variable", "-Wno-unused-function")
# Bazel shows these folders' headers under gpuir/.
_PREFIXED = ("object", "passes", "sim", "tools")
_INCLUDED = re.compile(r"^\.+ (.*)\n", re.M)


@dataclass
class _Result:
    files: set[str]
    findings: str = ""


@cache
def _digest(name: str) -> str:
    path = ROOT / name
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.exists() else ""


def _tidy(name: str, headers: set[str], prefixed: Path) -> _Result:
    """Checks one translation unit and whichever of `headers` it includes."""
    key = hashlib.sha256(f"{name} {_FLAGS} {ENVIRONMENT} {_digest('.clang-tidy')} {_digest(name)}".encode())
    record = cache_dir("tidy") / key.hexdigest()
    if record.exists():
        clean = json.loads(record.read_text())
        unchanged = all(_digest(file) == digest for file, digest in clean["digests"].items())
        if unchanged and headers & set(clean["digests"]) <= set(clean["checked"]):
            return _Result(set(clean["digests"]))

    header_filter = "|".join(f"/{re.escape(header)}$|^{re.escape(header)}$" for header in sorted(headers))
    flags = [*_FLAGS, *(_HEADER_FLAGS if name in headers else ()), f"-I{prefixed}", f"-isystem{ENVIRONMENT}/include"]
    command = [str(tool("clang-tidy")), "--quiet", f"--header-filter={header_filter}", name, "--", *flags, "-H"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, errors="replace")
    included = {(ROOT / path).resolve() for path in _INCLUDED.findall(done.stderr) if str(ENVIRONMENT) not in path}
    files = {str(path.relative_to(ROOT)) for path in included if path.is_relative_to(ROOT)} | {name}
    if done.returncode != 0:
        findings = done.stdout or f"{name}: clang-tidy failed\n{_INCLUDED.sub('', done.stderr)}"
        return _Result(files, findings.replace(f"{prefixed}/gpuir/", "").replace(f"{ROOT}/", ""))
    with tempfile.NamedTemporaryFile("w", dir=record.parent, delete=False) as pending:
        json.dump({"digests": {file: _digest(file) for file in files}, "checked": sorted(headers & files)}, pending)
    Path(pending.name).replace(record)
    return _Result(files)


def check(names: list[str]) -> bool:
    """A header is checked as part of the sources that include it, or alone if none of them does."""
    headers = {name for name in names if name.endswith(".hpp")}
    seen: set[str] = set()
    reported: set[str] = set()
    with tempfile.TemporaryDirectory() as directory:
        prefixed = Path(directory)
        (prefixed / "gpuir").mkdir()
        for folder in _PREFIXED:
            (prefixed / "gpuir" / folder).symlink_to(ROOT / folder)

        def visit(name: str) -> str:
            if name in seen:
                return ""
            result = _tidy(name, headers, prefixed)
            seen.update(result.files)
            return result.findings

        for group in (sorted(set(names) - headers), sorted(headers)):
            for findings in parallel_map(visit, group):
                for finding in re.split(r"^(?=\S+: (?:error|warning): )", findings, flags=re.M):
                    if finding and finding not in reported:
                        reported.add(finding)
                        print(finding, end="", flush=True)
    return not reported
