"""Tensors in ggml's storage formats. ggml's own CPU code quantises them, and says what they then stand for."""

import ctypes
import struct
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from random import Random

from tests.corpus import sets

Values = Sequence[float]
PLAIN_CODES = {"f32": "f", "f16": "e", "i32": "i"}
"""The formats that `struct` knows."""
_TYPE_COUNT = 44
_LEAST_NORMAL_HALF = 2**-14
"""Vulkan lets a chip flush what is smaller, and Adreno does."""
_lock = threading.Lock()


@dataclass(frozen=True)
class Stored:
    data: bytes
    values: Values

    def rows(self, length: int) -> list[Values]:
        return [self.values[start : start + length] for start in range(0, len(self.values), length)]


@cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(str(sets.ggml_binaries() / "libggml-base.so"))
    library.ggml_type_name.restype = ctypes.c_char_p
    return library


def type_id(format: str) -> int:
    return next(i for i in range(_TYPE_COUNT) if (_library().ggml_type_name(i) or b"").decode().lower() == format)


def block_size(format: str) -> int:
    return int(_library().ggml_blck_size(type_id(format)))


def _quantize(format: str, values: Values) -> Stored:
    library, count, kind = _library(), ctypes.c_int64(len(values)), type_id(format)
    floats = ctypes.c_float * len(values)
    data, restored = ctypes.create_string_buffer(library.ggml_row_size(kind, count)), floats()
    importance = floats(*[1.0] * len(values))
    library.ggml_quantize_chunk(kind, floats(*values), data, ctypes.c_int64(0), ctypes.c_int64(1), count, importance)
    getattr(library, f"dequantize_row_{library.ggml_type_name(kind).decode()}")(data, restored, count)
    return Stored(data.raw, list(restored))


def _quantize_activations(values: Values) -> Stored:
    """The shaders' own q8_1: the scales and scaled sums of four blocks of 32, then their bytes."""
    data, restored = b"", list[float]()
    for start in range(0, len(values), 128):
        heads, all_steps = b"", []
        for block in (values[at : at + 32] for at in range(start, start + 128, 32)):
            [scale] = store("f16", [max(map(abs, block)) / 126]).values
            steps = [round(value / scale) for value in block]
            heads += struct.pack("<2e", scale, scale * sum(steps))
            all_steps += steps
            restored += [step * scale for step in steps]
        data += heads + struct.pack("<128b", *all_steps)
    return Stored(data, restored)


def store(format: str, values: Values) -> Stored:
    if code := PLAIN_CODES.get(format):
        data = struct.pack(f"<{len(values)}{code}", *values)
        return Stored(data, struct.unpack(f"<{len(values)}{code}", data))
    if format == "q8_1":
        return _quantize_activations(values)
    with _lock:
        return _quantize(format, values)


@cache
def tensor(format: str, count: int, role: str = "", deviation: float = 1) -> Stored:
    """Normal values with a few outliers, as a model's weights and activations have. `role` tells tensors apart."""
    rng = Random(f"{count} {role}")
    values = (rng.gauss(0, deviation) * (4 if rng.random() < 0.01 else 1) for _ in range(count))
    return store(format, [value if abs(value) >= _LEAST_NORMAL_HALF else 0.0 for value in values])
