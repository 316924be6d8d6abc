"""Random tensors, and the push constants with which ggml describes them to its element-wise shaders."""

import itertools
import math
import struct
from array import array
from dataclasses import dataclass
from random import Random

from tests.conformance.ggml.precision import Range, exactly, stored
from tests.conformance.ggml.shaders import Shader
from tests.support.launch import Launch

_ELEMENTS_PER_GROUP = 512
_SAME_SHAPES_SPEC_ID = 0
_ROUND_VALUES = (0.0, -0.0, 0.5, -0.5, 1.0, -1.0, 1.5, 2.0, -2.5, 3.0, -3.0, 4.25)

Shape = tuple[int, ...]


def fast_division(divisor: int) -> tuple[int, int]:
    """The multiplier and shift with which ggml's shaders divide."""
    shift = (divisor - 1).bit_length()
    return 2**32 * (2**shift - divisor) // divisor + 1, shift


@dataclass
class Tensor:
    shape: Shape
    """Innermost dimension first."""
    strides: Shape
    offset: int
    data: "array[float]"

    def position(self, index: Shape) -> int:
        """Where an element is. An index past the shape wraps round, which is how ggml broadcasts."""
        return self.offset + sum(i % n * step for i, n, step in zip(index, self.shape, self.strides, strict=True))

    def layout_words(self) -> bytes:
        return struct.pack("<8I", *self.shape, *self.strides)

    def division_words(self) -> bytes:
        """Multipliers and shifts that divide by the volume, the plane and the row."""
        multipliers, shifts = zip(*(fast_division(math.prod(self.shape[:rank])) for rank in (3, 2, 1)), strict=True)
        return struct.pack("<3I3Bx", *multipliers, *shifts)


@dataclass
class Case:
    launch: Launch
    output: int
    """The binding that is written."""
    allowed: dict[int, Range]
    """For each position written, the values that Vulkan allows there."""


def _tensor(rng: Random, shader: Shader, shape: Shape, view: bool) -> Tensor:
    """A view has its dimensions permuted and padded."""
    strides, size = [0] * len(shape), 1
    for axis in rng.sample(range(len(shape)), len(shape)) if view else range(len(shape)):
        strides[axis] = size
        size = size * shape[axis] + (rng.randrange(3) if view else 0)
    low, high = shader.inputs
    round_values = [value for value in _ROUND_VALUES if low <= value <= high]

    def element() -> float:
        if rng.random() < 0.1:
            return rng.choice(round_values)
        return rng.uniform(low, high) * rng.choice((1, 1, 1, 0.1, 0.001))

    offset = rng.randrange(1, 16)
    return Tensor(shape, tuple(strides), offset, array("f", (element() for _ in range(offset + size + 8))))


def _push_constants(shader: Shader, tensors: list[Tensor]) -> bytes:
    first, last = tensors[0], tensors[-1]
    head = struct.pack("<I", math.prod(last.shape)) + b"".join(tensor.layout_words() for tensor in tensors)
    if shader.sources == 2:
        return head + struct.pack("<I12x", first.offset << 16 | tensors[1].offset << 8 | last.offset)
    parameters = struct.pack("<I4f", first.offset << 16 | last.offset, *(*shader.parameters, 0, 0, 0, 0)[:4])
    return head + parameters + first.division_words() + last.division_words()


def make_case(shader: Shader, views: bool) -> Case:
    """With `views`, the tensors are strided and a second source is broadcast."""
    rng = Random(f"{shader.name} {views}")
    shape = (rng.randint(21, 45), rng.randint(4, 6), rng.choice((4, 6)), rng.randint(2, 3))
    broadcast = (shape[0], 1, shape[2] // 2, rng.choice((1, shape[3])))
    shapes = [shape, broadcast if views else shape, shape] if shader.sources == 2 else [shape, shape]
    tensors = [_tensor(rng, shader, each, views and not shader.contiguous) for each in shapes]
    *sources, destination = tensors
    allowed = {
        destination.position(index): stored(shader.function(*(exactly(s.data[s.position(index)]) for s in sources)))
        for index in itertools.product(*map(range, shape))
    }
    launch = Launch(
        groups=(1, math.ceil(math.prod(shape) / _ELEMENTS_PER_GROUP), 1),
        buffers={binding: tensor.data.tobytes() for binding, tensor in enumerate(tensors)},
        push_constants=_push_constants(shader, tensors),
        specializations={_SAME_SHAPES_SPEC_ID: 1} if shader.sources == 2 and not views else {},
    )
    return Case(launch, shader.sources, allowed)
