"""The manual's recipes, and what a program built by one must do."""

import re
from pathlib import Path

from tests.support.harness import ROOT, CheckError, run


def recipe(mark: str) -> str:
    """The one block of docs/installing.md that holds `mark`."""
    blocks: list[str] = re.findall(r"^```\w*\n(.*?)^```", (ROOT / "docs/installing.md").read_text(), re.M | re.S)
    (found,) = (block for block in blocks if mark in block)
    return found


def expect(text: str, pattern: str) -> None:
    if not re.search(pattern, text):
        raise CheckError(f"expected {pattern} in:\n{text}")


def try_compiler(program: Path) -> None:
    """`program` is examples/expression.cpp."""
    run(program)
    expect(run(program, "x * (x + 1) / 2"), r"\n15 +120 +120\n")


def try_header_only(program: Path) -> None:
    expect(run(program), "bfb00000")
