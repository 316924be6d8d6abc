"""ggml's operations on rows: softmax, norms, sums, sorting, rope, im2col and dequantisation."""

import itertools
import math
from collections.abc import Callable
from functools import partial
from statistics import fmean, pvariance

from tests.conformance.ggml.formats import Values, block_size, store, tensor
from tests.conformance.ggml.operation import Operation, Problem, words
from tests.conformance.ggml.tensors import fast_division

_ROWS = 4
_EPSILON = 1e-5


def _layout(columns: int, rows: int) -> bytes:
    """The shape and strides of a contiguous matrix."""
    return words(columns, rows, 1, 1, 1, columns, columns * rows, columns * rows)


def _each_row(function: Callable[[Values], Values], rows: list[Values]) -> Values:
    return [value for row in rows for value in function(row)]


def softmax(row: Values) -> Values:
    most = max(row)
    powers = [math.exp(value - most) for value in row]
    total = sum(powers)
    return [power / total for power in powers]


def _soft_max(columns: int, mask_format: str, wave: int) -> Problem:
    """Two heads under one causal mask, with ALiBi slopes."""
    x, scale, base = tensor("f32", columns * _ROWS, deviation=4), 0.125, 0.25
    mask = store(
        mask_format,
        [-abs(i - row) / 64 if i < columns - 9 * row else -math.inf for row in range(2) for i in range(columns)],
    )
    expected = [
        value
        for index, row in enumerate(x.rows(columns))
        for value in softmax(
            [a * scale + base ** (index // 2 + 1) * b for a, b in zip(row, mask.rows(columns)[index % 2], strict=True)]
        )
    ]
    push = words(columns, 2, columns, 2, 2, 1, 1, columns, 2 * columns, 2 * columns, scale, 4.0, base, 0.5, 2, _ROWS, 0)
    return Problem((_ROWS, 1, 1), {0: x, 1: mask}, push, 3, expected, specializations={0: max(wave, 32)})


def _standardize(row: Values) -> Values:
    mean, deviation = fmean(row), math.sqrt(pvariance(row) + _EPSILON)
    return [(value - mean) / deviation for value in row]


def _to_unit_length(row: Values) -> Values:
    length = math.hypot(*row)
    return [value / length for value in row]


def _norm(function: Callable[[Values], Values], wave: int) -> Problem:
    columns = 768
    x, layout = tensor("f32", columns * _ROWS), _layout(columns, _ROWS)
    multipliers, shifts = zip(*map(fast_division, (columns * _ROWS, columns * _ROWS, columns)), strict=True)
    division = words(*multipliers) + bytes((*shifts, 0))
    push = words(columns * _ROWS) + layout * 2 + words(0, _EPSILON, 0, 0, 0) + division * 2
    return Problem((_ROWS, 1, 1), {0: x}, push, 1, _each_row(function, x.rows(columns)))


def _group_norm(wave: int) -> Problem:
    size = 1200
    x = tensor("f32", size * _ROWS)
    return Problem((_ROWS, 1, 1), {0: x}, words(size, 0, _EPSILON, 0, 0, 0), 1, _each_row(_standardize, x.rows(size)))


def _rms_norm(wave: int) -> Problem:
    """Fused with the multiplication by weights."""
    columns = 896
    x, weights = tensor("f32", columns * _ROWS), tensor("f32", columns, "weights")

    def normalize(row: Values) -> Values:
        root = math.sqrt(fmean(value * value for value in row) + _EPSILON)
        return [value / root * weight for value, weight in zip(row, weights.values, strict=True)]

    layouts = _layout(columns, _ROWS) + _layout(columns, 1) + _layout(columns, _ROWS)
    push = words(columns * _ROWS) + layouts + words(0, _EPSILON, 0, 0)
    expected = _each_row(normalize, x.rows(columns))
    return Problem((_ROWS, 1, 1), {0: x, 1: weights}, push, 2, expected, specializations={1: 1, 3: 256})


def _sums(running: bool, wave: int) -> Problem:
    columns = 1100
    x, width = tensor("f32", columns * _ROWS), columns if running else 1
    push = words(columns, _ROWS, 1, columns, 0, 0, width, 0, 0, 1.0, 0, *fast_division(_ROWS) * 2)
    expected = _each_row(lambda row: list(itertools.accumulate(row))[-width:], x.rows(columns))
    specializations = {0: 128, 1: wave, 2: 4} if running else {0: wave}
    return Problem((_ROWS, 1, 1), {0: x}, push, 1, expected, specializations=specializations)


def _argmax(wave: int) -> Problem:
    columns = 1000
    x = tensor("f32", columns * _ROWS)
    expected = [row.index(max(row)) for row in x.rows(columns)]
    return Problem((_ROWS, 1, 1), {0: x}, words(columns, _ROWS, 0, 0, 0, 0), 1, expected, "i32", {0: wave})


def _argsort(columns: int, descending: bool, wave: int) -> Problem:
    x, log = tensor("f32", columns * _ROWS), (columns - 1).bit_length()
    expected = _each_row(lambda row: sorted(range(columns), key=row.__getitem__, reverse=descending), x.rows(columns))
    push = words(columns, 1 << log, log, _ROWS, descending, 0, 0, 0, 0)
    return Problem((1, 2, 1), {0: x}, push, 2, expected, "i32", {0: 1 << log, 1: log})


def _rope(neox: bool, source: str, destination: str, wave: int) -> Problem:
    """Three heads at two positions. The last 32 of a head's 128 elements are not turned."""
    size, turned, heads, positions = 128, 96, 3, (3, 17)
    x, theta_scale = tensor(source, size * heads * len(positions)), 10000 ** (-2 / turned)
    expected = list(x.values)
    for index, pair in itertools.product(range(heads * len(positions)), range(turned // 2)):
        first, second = (index * size + at for at in ((pair, pair + turned // 2) if neox else (2 * pair, 2 * pair + 1)))
        angle = positions[index // heads] * theta_scale**pair
        point = complex(x.values[first], x.values[second]) * complex(math.cos(angle), math.sin(angle))
        expected[first], expected[second] = point.real, point.imag
    strides = (size, size * heads, len(expected))
    push = words(2 * neox, len(expected) // size, turned, 0, 1.0, 10000.0, 0.0, 1.0, 0.0, 0.0, theta_scale, *[0] * 8)
    push += words(size, heads, len(positions), *strides, *strides, 0, 0)
    return Problem((len(expected) // size, 1, 1), {0: x, 1: store("i32", positions)}, push, 3, expected, destination)


def _im2col(destination: str, by_address: bool, wave: int) -> Problem:
    """A 3x3 window with a stride of 2 and a border of 1."""
    channels, height, width, rows, columns = 12, 7, 9, 4, 5
    x = tensor("f32", channels * height * width)
    expected = [
        x.values[(channel * height + y) * width + at] if 0 <= y < height and 0 <= at < width else 0.0
        for row, column, channel in itertools.product(range(rows), range(columns), range(channels))
        for y, at in itertools.product(range(2 * row - 1, 2 * row + 2), range(2 * column - 1, 2 * column + 2))
    ]
    push = words(0, 0, len(x.values), height * width, channels, width, height, columns, rows, 3, 3, rows, channels * 9)
    push += words(2, 2, 1, 1, 1, 1, channels)
    tolerance = 0.0 if destination == "f32" else None
    return Problem(
        (1, columns, 2), {0: x}, push, 1, expected, destination, {0: wave}, tolerance, {0: 1} if by_address else {}
    )


def _dequantize(format: str, per_group: int, wave: int) -> Problem:
    count = 5 * 1024
    x = tensor(format, count)
    return Problem(
        (-(-count // per_group), 1, 1), {0: x}, words(5, 1024, 1024, 1024, count), 1, x.values, "f16", tolerance=2e-3
    )


def _get_rows(format: str, wave: int) -> Problem:
    columns, chosen = 1024, (3, 0, 4)
    x = tensor(format, 5 * columns)
    source = words(columns, 5, 1, 1, 1, columns // block_size(format), 0, 0)
    push = words(len(chosen) * columns) + source + _layout(len(chosen), 1) + _layout(columns, len(chosen)) + bytes(16)
    expected = [value for row in chosen for value in x.rows(columns)[row]]
    return Problem((1, 2, 1), {0: x, 1: store("i32", chosen)}, push, 2, expected)


_ELEMENTS_PER_GROUP = {
    **dict.fromkeys(("q4_0", "q4_1", "q5_0", "q5_1", "q8_0", "iq4_nl", "mxfp4"), 4096),
    **dict.fromkeys(("q4_k", "iq2_xxs", "iq3_xxs", "iq3_s", "iq4_xs"), 8192),
    **dict.fromkeys(("q2_k", "q3_k", "q5_k", "q6_k", "tq2_0"), 16384),
}

OPERATIONS = [
    Operation("soft_max_f32", partial(_soft_max, 250, "f32")),
    Operation("soft_max_f32_f16", partial(_soft_max, 1300, "f16")),
    Operation("norm_f32", partial(_norm, _standardize)),
    Operation("l2_norm_f32", partial(_norm, _to_unit_length)),
    Operation("group_norm_f32", _group_norm),
    Operation("rms_norm_f32", _rms_norm),
    Operation("rms_norm_f32_subgroup", _rms_norm),
    Operation("sum_rows_f32", partial(_sums, False)),
    Operation("cumsum_f32", partial(_sums, True)),
    Operation("argmax_f32", _argmax),
    Operation("argsort_f32", partial(_argsort, 128, False)),
    Operation("argsort_f32", partial(_argsort, 200, True), "padded"),
    Operation("rope_norm_f32", partial(_rope, False, "f32", "f32")),
    Operation("rope_norm_f32_f16", partial(_rope, False, "f32", "f16")),
    Operation("rope_neox_f32", partial(_rope, True, "f32", "f32")),
    Operation("rope_neox_f16", partial(_rope, True, "f16", "f16")),
    Operation("im2col_f32", partial(_im2col, "f32", False)),
    Operation("im2col_f32_f16_bda", partial(_im2col, "f16", True)),
    # lavapipe takes many minutes over those that ask for a loop of 256 to be unrolled.
    *(
        Operation(
            f"dequant_{format}", partial(_dequantize, format, n), on_lavapipe=not format.endswith("_k") and n < 16384
        )
        for format, n in _ELEMENTS_PER_GROUP.items()
    ),
    *(Operation(f"get_rows_{format}_f32", partial(_get_rows, format)) for format in ("q5_1", "q6_k", "iq4_nl")),
]
