"""What the parts of the suite share."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from tests.support.compiler import GPUIR, target_flags, wave_size
from tests.support.harness import build, run, tool

Fields = dict[str, str]


@dataclass(frozen=True)
class Comparison:
    subject: str
    ours: Fields
    theirs: Fields

    def fields(self) -> Iterator[tuple[str, str, str]]:
        for name in self.ours | self.theirs:
            yield name, self.ours.get(name, "nothing"), self.theirs.get(name, "nothing")


@dataclass(frozen=True)
class Variant:
    processor: str
    wave: int

    @staticmethod
    def named(target: str) -> "Variant":
        return Variant(target.partition(":")[0], wave_size(target))

    def __str__(self) -> str:
        return f"{self.processor}:{self.wave}"

    @property
    def is_rdna(self) -> bool:
        return len(self.processor) == len("gfx1010")

    @property
    def gpuir_flags(self) -> list[str]:
        return target_flags(str(self))

    @property
    def llc_flags(self) -> list[str]:
        """Our kernels run in CU mode unless they gain from a second unit's LDS."""
        modes = [f"-mattr=+cumode,+wavefrontsize{self.wave}"] if self.is_rdna else []
        return ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={self.processor}", *modes]

    def machine_text(self, *lines: str) -> str:
        return "\n".join([f"gpuir machine 1 {self.processor} wave{self.wave}", *lines, "s_endpgm", ""])

    def our_listings(self, sources: Mapping[str, str], folder: Path) -> dict[str, str]:
        """The assembly of each SSA text."""
        for name, text in sources.items():
            (folder / f"{name}.ssa").write_text(text)
        paths = [folder / f"{name}.ssa" for name in sources]
        run(build(GPUIR), "compile", *paths, *self.gpuir_flags, "--emit", "asm", "--jobs", "1", "-o", folder)
        return {name: (folder / f"{name}.s").read_text() for name in sources}

    def llc_listings(self, module: str) -> dict[str, str]:
        """The assembly of each function, up to the comment on its occupancy."""
        text = run(tool("llc"), *self.llc_flags, "-O1", stdin=module)
        return dict(re.findall(r"^(\w+): +; @\w+\n(.*?^; Occupancy: \d+)", text, re.MULTILINE | re.DOTALL))
