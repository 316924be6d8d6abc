"""One run of a compute shader, as the flags that `gpuir run` and the Vulkan peer both take."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tests.support.harness import run

Buffers = dict[int, bytes]
"""The contents of each binding of set 0."""


@dataclass
class Launch:
    groups: tuple[int, int, int]
    buffers: Buffers
    push_constants: bytes
    specializations: dict[int, int] = field(default_factory=dict)
    arrays: dict[int, int] = field(default_factory=dict)
    """For a binding that is an array of buffers, how many. They share its contents in equal parts."""
    addresses: dict[int, int] = field(default_factory=dict)
    """For an offset in the push constants, the binding whose address goes there."""
    robust: bool = False

    def compile_flags(self) -> list[str]:
        return [f"--spec={key}={value}" for key, value in self.specializations.items()] + ["--robust"] * self.robust

    def _elements(self, binding: int) -> Iterator[tuple[str, str]]:
        """Each buffer's name in flags, and the end of its files' names."""
        if binding not in self.arrays:
            yield f"0:{binding}", f"{binding}.bin"
        for i in range(self.arrays.get(binding, 0)):
            yield f"0:{binding}[{i}]", f"{binding}.{i}.bin"

    def write(self, folder: Path) -> list[str]:
        """Writes the inputs into `folder`, and returns the flags that name them."""
        (folder / "push.bin").write_bytes(self.push_constants)
        flags = [f"--groups={','.join(map(str, self.groups))}", f"--push={folder}/push.bin"]
        for binding, contents in self.buffers.items():
            size = len(contents) // self.arrays.get(binding, 1)
            for i, (name, ending) in enumerate(self._elements(binding)):
                (folder / f"in{ending}").write_bytes(contents[i * size : (i + 1) * size])
                flags.append(f"--buffer={name}={folder}/in{ending}")
        return flags + [f"--address={offset}=0:{binding}" for offset, binding in self.addresses.items()]

    def run_with(self, runner: Callable[[list[str]], object]) -> Buffers:
        """Calls `runner` with the flags for this launch's files, and returns the final contents of each buffer."""
        with tempfile.TemporaryDirectory() as folder:
            dumps = {b: {n: Path(folder, f"out{ending}") for n, ending in self._elements(b)} for b in self.buffers}
            dump_flags = [f"--dump={name}={path}" for paths in dumps.values() for name, path in paths.items()]
            runner(self.write(Path(folder)) + dump_flags)
            return {binding: b"".join(map(Path.read_bytes, paths.values())) for binding, paths in dumps.items()}

    def run(self, *command: str | Path) -> Buffers:
        return self.run_with(lambda flags: run(*command, *flags))
