"""Shrinks a generated kernel while it goes on failing. A step keeps it defined and finite, or stops it compiling."""

from collections.abc import Callable, Iterator
from itertools import pairwise


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def _without(lines: list[str], start: int) -> Iterator[list[str]]:
    """The kernel without the statement at `start`; then, for a construct, with one of its bodies in its place."""
    line = lines[start]
    if not line.startswith(" ") or line.lstrip().startswith("}") or line.startswith("  return"):
        return
    if line.count("{") == line.count("}"):
        yield lines[:start] + lines[start + 1 :]
        return
    edges = [start]
    while len(edges) == 1 or lines[edges[-1]].endswith("else {"):
        edges.append(next(i for i in range(edges[-1] + 1, len(lines)) if _indentation(lines[i]) <= _indentation(line)))
    before, after = lines[:start], lines[edges[-1] + 1 :]
    yield before + after
    for first, last in pairwise(edges):
        yield before + [inner[2:] for inner in lines[first + 1 : last]] + after


def reduce(source: str, still_fails: Callable[[str], bool]) -> str:
    lines = source.split("\n")
    size = len(lines) + 1
    while len(lines) < size:
        size = len(lines)
        # Outermost first, since that removes the most; last first, since uses follow declarations.
        for indentation in sorted(set(map(_indentation, lines))):
            for start in reversed(range(len(lines))):
                if start < len(lines) and _indentation(lines[start]) == indentation:
                    lines = next((rest for rest in _without(lines, start) if still_fails("\n".join(rest))), lines)
    return "\n".join(lines)
