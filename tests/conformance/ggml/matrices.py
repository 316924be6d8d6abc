"""ggml's products of matrices and vectors, its tiled and cooperative matrix products, and flash attention."""

import math
import operator
from functools import cache, partial
from random import Random

from tests.conformance.ggml.formats import PLAIN_CODES, Stored, Values, store, tensor, type_id
from tests.conformance.ggml.operation import TOLERANCES, Operation, Problem, words
from tests.conformance.ggml.rows import softmax

_HALF_ARITHMETIC = 3e-3
_HALF_SUMS = 1e-2
"""Tolerances where factors, or sums too, are rounded to 16 bits on the way."""


def _dot(a: Values, b: Values) -> float:
    return math.fsum(map(operator.mul, a, b))


@cache
def _product(weights: str, activations: str, rows: int, columns: int, depth: int) -> Problem:
    """All but how the work is split."""
    # Smaller weights would give q6_k's blocks scales that are denormal halves.
    a, b = tensor(weights, rows * depth, "weights", 0.5), tensor(activations, columns * depth, "activations")
    expected = [_dot(row, column) for column in b.rows(depth) for row in a.rows(depth)]
    return Problem((1, 1, 1), {0: a, 1: b}, b"", 2, expected)


def _matrix_vector(weights: str, activations: str, waves: int, wave: int) -> Problem:
    """Two vectors, and two rows for each workgroup but the last."""
    rows, depth = 7, 2304
    product = _product(weights, activations, rows, 2, depth)
    push = words(depth, depth, depth, rows, rows * depth, depth, rows, 0, 0, 1, 1, 1, 1)
    tolerance = _HALF_ARITHMETIC if activations == "q8_1" else None
    return Problem(
        (4, 1, 1), product.inputs, push, 2, product.expected, "f32", {0: waves * wave, 1: 2, 2: 2}, tolerance
    )


def _tiled(
    weights: str, activations: str, tolerance: float, wave: int, aligned: bool = True, cooperative: bool = False
) -> Problem:
    """ggml's tiles of 64 by 64 on matrices that do not fill them."""
    rows, columns, depth = 70, 40, 256 if weights not in PLAIN_CODES else 96 if aligned else 75
    product = _product(weights, activations, rows, columns, depth)
    push = words(rows, columns, depth, depth, depth, rows, rows * depth, columns * depth, rows * columns)
    push += words(0, 1, depth, 1, 1, 1, 1)
    warp = wave if cooperative else max(wave, 32)
    tile = (16, 16, 16) if cooperative else (2, 2, 1) if activations == "q8_1" else (4, 2, 1)
    repeats = 1 if activations == "q8_1" and weights.endswith("_k") else 2
    specializations = dict(enumerate((128, 64, 64, 32, warp, 32, repeats, *tile, warp, int(aligned))))
    if weights not in PLAIN_CODES:
        specializations[12] = type_id(weights)
    # The aligned shaders load whole tiles, and drop the results from beyond the matrices.
    inputs = {binding: Stored(stored.data * 2, stored.values) for binding, stored in product.inputs.items()}
    return Problem((2, 1, 1), inputs, push, 2, product.expected, "f32", specializations, tolerance)


def _flash_attention(tolerance: float, wave: int, cooperative: bool = False) -> Problem:
    """Two heads that share their keys and values, under a causal mask."""
    # The queries fill their tiles, or the shaders would compute on shared memory that they never wrote.
    size, queries, keys, heads = 64, 16 if cooperative else 8, 80, 2
    q, k, v = (
        tensor("f32", heads * queries * size, "q"),
        tensor("f16", keys * size, "k"),
        tensor("f16", keys * size, "v"),
    )
    mask = store("f16", [0 if key <= keys - queries + row else -math.inf for row in range(64) for key in range(keys)])
    scale, expected = size**-0.5, []
    for row in range(queries):
        for head in range(heads):
            query = q.rows(size)[head * queries + row]
            scores = [_dot(query, key) * scale + m for key, m in zip(k.rows(size), mask.rows(keys)[row], strict=True)]
            shares = softmax(scores)
            expected += [_dot(shares, v.values[i::size]) for i in range(size)]
    # A row's stride is in elements, and the others are in bytes.
    push = words(queries, keys, heads, queries, 1, heads, 1, 1, 1, 1, 1, queries, 1, 1)
    push += words(size, 4 * queries * size, len(q.data), *(size, len(k.data), len(k.data)) * 2)
    push += words(scale, 0.0, 0.0, heads, 1.0, 1.0, 1, keys, 1)
    block_rows, block_columns, row_split, group = (16, 64, 4, 4 * wave) if cooperative else (4, 32, 1, 128)
    masked, half = 2, type_id("f16")
    settings = (group, block_rows, block_columns, size, size, 1, 8, row_split, wave, 0, masked, 0, half, half, 2, 2)
    groups = (-(-queries // block_rows), heads, 1)
    return Problem(groups, {0: q, 1: k, 2: v, 3: mask}, push, 5, expected, "f32", dict(enumerate(settings)), tolerance)


def _small_whole_numbers(wave: int) -> Problem:
    """The inputs of data/cooperative.comp. Every step is exact, even with 16-bit sums."""
    rng, depth = Random(0), 48
    a, b, c = (
        store(format, [rng.randint(-3, 3) for _ in range(32 * n)])
        for format, n in (("f16", depth), ("f16", depth), ("f32", 32))
    )
    products = [[_dot(row, b.values[column::32]) for column in range(32)] for row in a.rows(depth)]
    sums = [2 * (products[row][column] + c.values[row * 32 + column]) - 1 for row in range(32) for column in range(32)]
    rectified = [max(products[row][column], 0) for column in range(32) for row in range(32)]
    return Problem((2, 1, 1), {0: a, 1: b, 2: c}, words(depth), 3, sums + rectified, "f32", {0: 2 * wave}, 0.0)


def _matrix_vector_operation(weights: str, activations: str, reduction: str = "") -> Operation:
    """Without shared memory, a workgroup is one subgroup; lavapipe's are too small for these shaders."""
    one_wave = reduction.endswith("no_shmem")
    problem = partial(_matrix_vector, weights, activations, 1 if one_wave else 2)
    return Operation(f"mul_mat_vec_{weights}_{activations}_f32{reduction}", problem, on_lavapipe=not one_wave)


_F32 = TOLERANCES["f32"]
OPERATIONS = [
    *(_matrix_vector_operation(weights, "f32") for weights in ("f16", "q4_0", "q5_1", "q2_k", "q6_k", "iq2_xxs")),
    *(_matrix_vector_operation(weights, "f16", "_subgroup") for weights in ("q8_0", "q4_k", "iq4_nl", "iq3_s")),
    *(_matrix_vector_operation(weights, "f32", "_subgroup_no_shmem") for weights in ("f32", "q3_k", "q5_k", "mxfp4")),
    _matrix_vector_operation("q4_0", "q8_1"),
    _matrix_vector_operation("q8_0", "q8_1", "_subgroup"),
    _matrix_vector_operation("q4_k", "q8_1", "_subgroup_no_shmem"),
    _matrix_vector_operation("q6_k", "q8_1", "_subgroup_no_shmem"),
    Operation("matmul_f32_f32_fp32", partial(_tiled, "f32", "f32", _F32, aligned=False)),
    Operation("matmul_f32_f16", partial(_tiled, "f32", "f16", _HALF_ARITHMETIC)),
    Operation("matmul_f16", partial(_tiled, "f16", "f16", _HALF_ARITHMETIC, aligned=False)),
    Operation("matmul_f16_f16acc", partial(_tiled, "f16", "f16", _HALF_SUMS)),
    Operation("matmul_quant_f32", partial(_tiled, "q4_0", "f32", _HALF_ARITHMETIC), "q4_0"),
    Operation("matmul_quant_f16_fp32", partial(_tiled, "q4_k", "f16", _F32), "q4_k"),
    Operation("matmul_q8_0_q8_1", partial(_tiled, "q8_0", "q8_1", _HALF_ARITHMETIC)),
    Operation("matmul_q4_k_q8_1", partial(_tiled, "q4_k", "q8_1", _HALF_ARITHMETIC)),
    Operation("flash_attn_f32_f16_fp32", partial(_flash_attention, _F32)),
    Operation("flash_attn_f32_f16", partial(_flash_attention, _HALF_ARITHMETIC)),
]

_on_host_only = partial(Operation, on_lavapipe=False)  # lavapipe has no 16x16 matrices.
COOPERATIVE = [
    _on_host_only("cooperative.comp", _small_whole_numbers),
    _on_host_only("matmul_f16_cm1", partial(_tiled, "f16", "f16", _F32, cooperative=True)),
    _on_host_only("matmul_f16_f16acc_cm1", partial(_tiled, "f16", "f16", _HALF_SUMS, aligned=False, cooperative=True)),
    _on_host_only("matmul_quant_f32_cm1", partial(_tiled, "q4_0", "f32", _HALF_ARITHMETIC, cooperative=True)),
    _on_host_only("flash_attn_f32_f16_cm1", partial(_flash_attention, _HALF_ARITHMETIC, cooperative=True)),
]
