"""Reads the manual."""

import re
from dataclasses import dataclass

from tests.support.harness import ROOT

PAGES = {
    str(path.relative_to(ROOT)): path.read_text() for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
FENCED = re.compile(r"^```([^\n]*)\n(.*?)^```$", re.M | re.S)


@dataclass
class Block:
    line: int
    text: str


def blocks(page: str, kind: str) -> list[Block]:
    """Those whose opening fence is followed by `kind`."""
    text = PAGES[page]
    return [Block(text.count("\n", 0, at.start(2)) + 1, at[2]) for at in FENCED.finditer(text) if at[1] == kind]
