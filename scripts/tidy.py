"""Runs clang-tidy on sources and headers, remembering the files that were clean."""

import hashlib
import json
import re
import subprocess
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tests.support.harness import ENVIRONMENT, ROOT, cache_dir, parallel_map, tool

_FLAGS = (
    *("-xc++", "-std=c++20", "-I.", "-Iinclude"),
    *("-DMSGPACK_NO_BOOST", "-DSPV_ENABLE_UTILITY_CODE", '-DGPUIR_ENV=""'),
    # The build checks initialisers, except where a BUILD file says not to.
    *("-Wall", "-Wextra", "-Wno-missing-field-initializers"),
)
# Bazel shows these folders' headers under gpuir/.
_PREFIXED = ("object", "passes", "sim", "tools")
_INCLUDED = re.compile(r"^\.+ (.*)\n", re.M)
_MAIN = re.compile(r"^int main\(", re.M)


@dataclass
class _Result:
    files: set[str]
    findings: str = ""


@cache
def _digest(name: str) -> str:
    path = ROOT / name
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.exists() else ""


def _tidy(unit: tuple[str, ...], checked: set[str], scratch: Path) -> _Result:
    """Checks some files as one translation unit, with whichever of `checked` they include."""
    key = hashlib.sha256(f"{unit} {_FLAGS} {ENVIRONMENT} {_digest('.clang-tidy')}".encode()).hexdigest()
    record = cache_dir("tidy") / key
    if record.exists():
        clean = json.loads(record.read_text())
        unchanged = all(_digest(file) == digest for file, digest in clean["digests"].items())
        if unchanged and checked & set(clean["digests"]) <= set(clean["checked"]):
            return _Result(set(clean["digests"]))

    source = scratch / f"{key}.cpp"
    source.write_text("".join(f'#include "{name}"  // NOLINT(bugprone-suspicious-include)\n' for name in unit))
    header_filter = "|".join(f"/{re.escape(name)}$|^{re.escape(name)}$" for name in sorted(checked))
    command = [str(tool("clang-tidy")), "--quiet", "--config-file=.clang-tidy", f"--header-filter={header_filter}"]
    command += [str(source), "--", *_FLAGS, f"-I{scratch}", f"-isystem{ENVIRONMENT}/include", "-H"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, errors="replace")
    included = {(ROOT / path).resolve() for path in _INCLUDED.findall(done.stderr) if str(ENVIRONMENT) not in path}
    files = {str(path.relative_to(ROOT)) for path in included if path.is_relative_to(ROOT)} | set(unit)
    if done.returncode != 0:
        findings = done.stdout or f"{unit[0]}: clang-tidy failed\n{_INCLUDED.sub('', done.stderr)}"
        return _Result(files, findings.replace(f"{scratch}/gpuir/", "").replace(f"{ROOT}/", ""))
    with tempfile.NamedTemporaryFile("w", dir=record.parent, delete=False) as pending:
        json.dump({"digests": {file: _digest(file) for file in files}, "checked": sorted(checked & files)}, pending)
    Path(pending.name).replace(record)
    return _Result(files)


def _units(names: Iterable[str]) -> list[tuple[str, ...]]:
    """As in the build, the files of a folder are read together, but for programs of one source."""
    units: dict[str, list[str]] = {}
    for name in sorted(names):
        is_program = _MAIN.search((ROOT / name).read_text())
        units.setdefault(name if is_program else str(Path(name).parent), []).append(name)
    return [tuple(unit) for unit in units.values()]


def check(names: list[str]) -> bool:
    """A header is checked as part of the sources that include it, or by itself if none of them does."""
    seen: set[str] = set()
    reported: set[str] = set()
    with tempfile.TemporaryDirectory() as directory:
        scratch = Path(directory)
        (scratch / "gpuir").mkdir()
        for folder in _PREFIXED:
            (scratch / "gpuir" / folder).symlink_to(ROOT / folder)

        for suffix in (".cpp", ".hpp"):
            units = _units(name for name in names if name.endswith(suffix) and name not in seen)
            for result in parallel_map(lambda unit: _tidy(unit, set(names), scratch), units):
                seen.update(result.files)
                for finding in re.split(r"^(?=\S+: (?:error|warning): )", result.findings, flags=re.M):
                    if finding and finding not in reported:
                        reported.add(finding)
                        print(finding, end="", flush=True)
    return not reported
