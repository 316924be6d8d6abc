"""Runs the tool as a user does, in an empty directory."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from tests.support.compiler import GPUIR, compile_glsl
from tests.support.harness import ROOT, build

COLLATZ = (ROOT / "examples/collatz.comp").read_text()


class ToolTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name: str, contents: str | bytes) -> None:
        (self.folder / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)

    def read(self, name: str) -> bytes:
        return (self.folder / name).read_bytes()

    def files(self) -> list[str]:
        return sorted(path.name for path in self.folder.iterdir())

    def shader(self, name: str, source: str) -> None:
        """Makes NAME.spv."""
        self.write(f"{name}.comp", source)
        compile_glsl(self.folder / f"{name}.comp")

    def _run(self, status: int, line: str, words: tuple[str, ...], stdin: bytes) -> subprocess.CompletedProcess[bytes]:
        command = [str(build(GPUIR)), *line.split(), *words]
        done = subprocess.run(command, input=stdin, cwd=self.folder, capture_output=True)
        self.assertEqual(done.returncode, status, f"gpuir {line}: {done.stderr.decode(errors='replace')}")
        return done

    def output(self, line: str, *words: str, stdin: bytes = b"") -> bytes:
        """The standard output of a command that must succeed with no message. `words` may hold spaces."""
        done = self._run(0, line, words, stdin)
        self.assertEqual(done.stderr, b"")
        return done.stdout

    def text(self, line: str, *words: str, stdin: bytes = b"") -> str:
        return self.output(line, *words, stdin=stdin).decode()

    def error(self, status: int, line: str, stdin: bytes = b"") -> str:
        """The standard error of a command that must fail with `status`, and print nothing else."""
        done = self._run(status, line, (), stdin)
        self.assertEqual(done.stdout, b"")
        return done.stderr.decode()
