"""One run of a compute shader, as the flags that `gpuir run` and the Vulkan peer both take."""

import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from tests.support.harness import run


@dataclass
class Launch:
    groups: tuple[int, int, int]
    buffers: dict[int, bytes]
    """The initial contents of each binding of set 0."""
    push_constants: bytes
    specializations: dict[int, int] = field(default_factory=dict)

    def spec_flags(self) -> list[str]:
        return [f"--spec={key}={value}" for key, value in self.specializations.items()]

    def write(self, folder: Path) -> list[str]:
        """Writes the inputs into `folder`, and returns the flags that name them."""
        (folder / "push.bin").write_bytes(self.push_constants)
        flags = [f"--groups={','.join(map(str, self.groups))}", f"--push={folder}/push.bin"]
        for binding, contents in self.buffers.items():
            (folder / f"in{binding}.bin").write_bytes(contents)
            flags.append(f"--buffer=0:{binding}={folder}/in{binding}.bin")
        return flags

    def run(self, *command: str | Path, env: Mapping[str, str] | None = None) -> dict[int, bytes]:
        """Runs a command with this launch's inputs, and returns the final contents of each buffer."""
        with tempfile.TemporaryDirectory() as name:
            dumps = {binding: Path(name, f"out{binding}.bin") for binding in self.buffers}
            dump_flags = (f"--dump=0:{binding}={path}" for binding, path in dumps.items())
            run(*command, *self.write(Path(name)), *dump_flags, env=env)
            return {binding: path.read_bytes() for binding, path in dumps.items()}
