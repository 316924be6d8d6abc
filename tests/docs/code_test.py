"""The manual's C++ compiles against the installed headers.

The `cpp` blocks of a page are statements of one function, so each sees the names of those before it and of
data/given.hpp. A `cpp excerpt` block quotes gpuir's own source instead.
"""

import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from scripts.package import headers
from tests.docs.pages import PAGES, blocks
from tests.support.harness import ENVIRONMENT, ROOT

_INCLUDE = re.compile(r"^#include.*", re.M)
_ILLEGAL = re.compile(r".*// does not compile.*")


def source(pages: list[str]) -> str:
    includes, functions = [], []
    for number, page in enumerate(pages):
        code = blocks(page, "cpp")
        includes += [line for block in code for line in _INCLUDE.findall(block.text)]
        scopes = "".join(f'{{\n#line {block.line} "{page}"\n{_INCLUDE.sub("", block.text)}' for block in code)
        functions.append(f"void page{number}() {{{scopes}{'}' * len(code)}}}")
    return "\n".join(includes + functions)


def named_headers(text: str) -> set[str]:
    return set(re.findall(r"(?<!/)gpuir/[\w/]+\.hpp", text))


def without_spaces(text: str) -> str:
    return "".join(text.split())


class CodeTest(unittest.TestCase):
    def errors(self, text: str) -> list[str]:
        with tempfile.TemporaryDirectory() as folder:
            headers.install(Path(folder))
            paths = (f"-I{folder}", f"-isystem{ENVIRONMENT}/include")
            command = ("env", "LC_ALL=C", "g++", "-std=c++20", "-fsyntax-only", *paths, "-xc++", "-")
            done = subprocess.run(command, input=text, capture_output=True, text=True)
        errors = [line for line in done.stderr.splitlines() if "error: " in line]
        self.assertEqual(done.returncode != 0, bool(errors), done.stderr)
        return errors

    def test_every_block_compiles(self) -> None:
        pages = [page for page in PAGES if blocks(page, "cpp")]
        self.assertGreater(len(pages), 10)
        named = "".join(
            f'#include "{name}"\n' for name in sorted(named_headers("".join(map(PAGES.__getitem__, pages))))
        )
        given = (ROOT / "tests/docs/data/given.hpp").read_text()
        errors = self.errors(named + given + _ILLEGAL.sub("", source(pages)))
        self.assertFalse(errors, "\n".join(errors))

    def test_the_compile_error_is_the_real_one(self) -> None:
        (error,) = self.errors(source(["README.md"]))
        real = error[error.index("error: ") :].replace("gpuir::amd::", "")
        for page in ("README.md", "docs/builder.md"):
            self.assertIn(without_spaces(real), [without_spaces(block.text) for block in blocks(page, "")], real)

    def test_every_header_that_is_named_is_installed(self) -> None:
        installed = set(headers.installed())
        for page, text in PAGES.items():
            with self.subTest(page):
                self.assertEqual(named_headers(text) - installed, set())

    def test_every_excerpt_is_in_the_source(self) -> None:
        sources = without_spaces("".join(path.read_text() for path in ROOT.glob("include/**/*.*")))
        for page in PAGES:
            for block in blocks(page, "cpp excerpt"):
                lines = [line for line in block.text.splitlines() if without_spaces(line) not in sources]
                self.assertEqual(lines, [], f"{page}:{block.line}")
