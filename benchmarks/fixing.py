"""How the time of `gpuir asm --fix` grows with the size of code that has no waits, for several shapes of loops."""

import random
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from tests.support.compiler import GPUIR
from tests.support.harness import build
from tests.support.usage import measure

_SIZES = (15_000, 60_000)
_BLOCK = 5

# Where the branch at the end of a block leads.
_SHAPES: dict[str, Callable[[int, random.Random], int]] = {
    "loops in a row": lambda block, _: block,
    "nested loops": lambda block, _: min(block, block // 2000 * 2000 + 1999 - block % 2000),
    "overlapping loops": lambda block, _: block - 1,
    "random branches": lambda block, chance: block + chance.randrange(-2000, 2000),
}


def program(shape: str, size: int) -> str:
    """Mostly loads, so that many registers are outstanding at once."""
    chance = random.Random(1)
    blocks = size // _BLOCK
    lines = []
    for block in range(blocks):
        lines.append(f"L{block}:")
        for _ in range(_BLOCK - 1):
            register = f"v{chance.randrange(4, 250)}"
            use = chance.random() < 0.01
            lines.append(f"v_mov_b32 v1, {register}" if use else f"global_load_dword {register}, v0, s[0:1]")
        lines.append(f"s_cbranch_scc1 L{min(max(_SHAPES[shape](block, chance), 0), blocks - 1)}")
    return "\n".join([*lines, "s_endpgm\n"])


def seconds(text: str, folder: str) -> float:
    """The processor time of the whole command."""
    source = Path(folder, "bare.s")
    source.write_text(text)
    return measure(build(GPUIR), "asm", source, "-t", "gfx900", "--fix", "-o", source.with_suffix(".hsaco")).cpu_seconds


def main() -> int:
    print(f"{'seconds for':20}" + "".join(f"{size:>10,}" for size in _SIZES))
    with tempfile.TemporaryDirectory() as folder:
        for shape in _SHAPES:
            print(
                f"{shape:20}" + "".join(f"{seconds(program(shape, size), folder):10.2f}" for size in _SIZES), flush=True
            )
    return 0


if __name__ == "__main__":
    sys.exit(main())
