"""GLSL's scalar and vector types, and random values of them."""

import struct
from dataclasses import dataclass
from random import Random

_EDGE_WORDS = (0, 1, 2, 3, 7, 31, 32, 64, 65, 127, 255, 0x7FFF, 0xFFFF, 0x10000, 0xFFFFFF, 0x1000000, 0x3F800000)


def random_word(rng: Random) -> int:
    """Often a value near the edge of an inline constant, of a narrow multiply or of overflow."""
    kind = rng.random()
    if kind < 0.4:
        return rng.getrandbits(32)
    word = rng.choice((*_EDGE_WORDS, 0x7FFFFFFF)) if kind < 0.7 else rng.getrandbits(rng.randint(1, 31))
    return word ^ 0xFFFFFFFF if rng.random() < 0.3 else word


def random_words(rng: Random, count: int) -> bytes:
    return struct.pack(f"<{count}I", *(random_word(rng) for _ in range(count)))


@dataclass(frozen=True)
class Type:
    kind: str
    """uint, int, float or bool."""
    bits: int = 32
    width: int = 1

    def __str__(self) -> str:
        if self.width == 1:
            return self.kind if self.bits == 32 else f"{self.kind}{self.bits}_t"
        return f"{self.prefix}vec{self.width}"

    @property
    def prefix(self) -> str:
        """What comes before `vec` or `mat`."""
        return f"{self.kind[0]}{self.bits}" if self.bits != 32 else self.kind[0].replace("f", "")

    @property
    def is_integer(self) -> bool:
        return self.kind in ("int", "uint")

    @property
    def scalar(self) -> "Type":
        return Type(self.kind, self.bits)

    def of(self, scalar: "Type") -> "Type":
        """As many components of another type."""
        return Type(scalar.kind, scalar.bits, self.width)

    def times(self, width: int) -> "Type":
        return Type(self.kind, self.bits, width)

    def literal(self, value: float) -> str:
        """A constant, in every component. An integer wraps round."""
        if self.kind == "float":
            text = f"{float(value)!r}{ {16: 'hf', 32: '', 64: 'lf'}[self.bits] }"
            return f"{self}({text})" if self.width > 1 or value < 0 else text
        text = f"{int(value) % 2**self.bits:#x}u" + "l" * (self.bits == 64)
        return text if self == UINT else f"{self}({text})"


UINT, INT, FLOAT, BOOL = Type("uint"), Type("int"), Type("float"), Type("bool")
HALF, DOUBLE = Type("float", 16), Type("float", 64)


@dataclass(frozen=True)
class Variable:
    """Anything that can be read by name. In the name, #N stands for an index below N, and @N for a uniform one."""

    name: str
    type: Type
    uniform: bool = False
    """Whether it is meant to be the same in every lane. Control flow can make it differ, which is worth testing."""
