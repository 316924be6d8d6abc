"""The results that Vulkan allows a 32-bit float expression, by interval arithmetic.

The bounds are those of "Precision and Operation of SPIR-V Instructions" in the Vulkan specification.
"""

import math
import struct
from collections.abc import Callable
from dataclasses import dataclass

_SMALLEST_NORMAL = 2.0**-126


def to_f32(value: float) -> float:
    rounded: float = struct.unpack("f", struct.pack("f", value))[0]
    return rounded


def _ulp(value: float) -> float:
    return math.ldexp(1, math.frexp(max(abs(value), _SMALLEST_NORMAL))[1] - 24)


@dataclass(frozen=True)
class Range:
    low: float
    high: float

    def __contains__(self, value: float) -> bool:
        return self.low <= value <= self.high

    def __neg__(self) -> "Range":
        return Range(-self.high, -self.low)

    def __add__(self, other: "Range | float") -> "Range":
        return _rounded(self._corners(other, lambda a, b: a + b))

    def __sub__(self, other: "Range | float") -> "Range":
        return self + -_range(other)

    def __mul__(self, other: "Range | float") -> "Range":
        return _rounded(self._corners(other, lambda a, b: a * b))

    def __truediv__(self, other: "Range | float") -> "Range":
        return self._corners(other, lambda a, b: a / b).within_ulps(2.5)

    def __rtruediv__(self, other: float) -> "Range":
        return _range(other) / self

    def _corners(self, other: "Range | float", operation: Callable[[float, float], float]) -> "Range":
        right = _range(other)
        corners = [operation(a, b) for a in (self.low, self.high) for b in (right.low, right.high)]
        return Range(min(corners), max(corners))

    def map(self, monotonic: Callable[[float], float]) -> "Range":
        return Range(*sorted((monotonic(self.low), monotonic(self.high))))

    def within(self, error: float) -> "Range":
        return Range(self.low - error, self.high + error)

    def within_ulps(self, count: float) -> "Range":
        return self.within(count * max(_ulp(self.low), _ulp(self.high)))


def exactly(value: float) -> Range:
    return Range(to_f32(value), to_f32(value))


def _range(value: Range | float) -> Range:
    return value if isinstance(value, Range) else exactly(value)


def _rounded(exact: Range) -> Range:
    """Rounded to nearest, or not at all if the operation is fused with the next."""
    return Range(min(exact.low, to_f32(exact.low)), max(exact.high, to_f32(exact.high)))


def stored(value: Range) -> Range:
    """The values that can reach memory, where nothing is left unrounded."""
    return value.map(to_f32)


def clamp(x: Range, low: float = -math.inf, high: float = math.inf) -> Range:
    return x.map(lambda value: min(max(value, low), high))


def exp(x: Range) -> Range:
    return x.map(math.exp).within_ulps(3 + 2 * max(abs(x.low), abs(x.high)))


def log(x: Range) -> Range:
    return x.map(math.log).within(2**-21) if x.high >= 0.5 and x.low <= 2 else x.map(math.log).within_ulps(3)


def sqrt(x: Range) -> Range:
    return 1 / x.map(lambda value: value**-0.5).within_ulps(2)


def sine_like(function: Callable[[float], float], x: Range) -> Range:
    """sin or cos of a single value between -pi and pi."""
    return x.map(function).within(2**-11)
