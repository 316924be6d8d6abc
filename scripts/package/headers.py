"""Chooses the headers that are installed, and lays them out as they are included."""

import re
import shutil
from pathlib import Path

from tests.support.harness import ENVIRONMENT, ROOT, CheckError

PUBLIC = """
    object/amd_codec.hpp object/amd_machine_text.hpp object/assembler.hpp object/code_object.hpp object/disassembler.hpp
    object/shader.hpp object/ir3/codec.hpp object/ir3/shader.hpp
    passes/compile.hpp passes/spirv/translate.hpp passes/ssa/divergence.hpp passes/ssa/prepare.hpp
    passes/amd/abi.hpp passes/amd/check/check.hpp passes/amd/hazards/insert_hazard_cures.hpp passes/amd/isel/select.hpp
    passes/amd/late/late.hpp passes/amd/pipeline.hpp passes/amd/waits/insert_waits.hpp
    passes/ir3/check/check.hpp passes/ir3/compile.hpp
    sim/amd/simulator.hpp sim/ir3/simulator.hpp
""".split()  # noqa: SIM905
"""The compiled libraries' interface. What these include is installed too, as is all of include/."""

THIRD_PARTY = "gpuir/third_party"
"""Where Boost goes under the include folder, so that it cannot overwrite a user's."""

_BOOST = ("hana", "mp11")
_INCLUDE = re.compile(r'^#include ["<](.*)[">]', re.M)


def _source(name: str) -> Path:
    header_only = ROOT / "include" / name
    return header_only if header_only.exists() else ROOT / name.removeprefix("gpuir/")


def installed() -> list[str]:
    """Each by the name that includes it."""
    header_only = [path for path in (ROOT / "include").rglob("*") if path.suffix in (".hpp", ".inc")]
    pending = [f"gpuir/{name}" for name in PUBLIC] + [str(path.relative_to(ROOT / "include")) for path in header_only]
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
