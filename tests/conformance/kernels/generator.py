"""Makes a GLSL compute kernel and its inputs from a seed. Its results are defined, and no invocations race."""

import math
import struct
from dataclasses import dataclass
from random import Random

from tests.conformance.kernels.expressions import INPUT_WORDS, OWN_WORDS, PUSH_WORDS, TABLE_ROWS, random_word
from tests.conformance.kernels.statements import Statements
from tests.support.launch import Launch

# Most leave the last wave partly empty, at either wave size.
_WORKGROUP_SIZES = ((7, 1, 1), (33, 1, 1), (48, 1, 1), (64, 1, 1), (70, 1, 1), (100, 1, 1), (9, 5, 1), (5, 4, 4))

_PRELUDE = """\
#version 450
layout(local_size_x{x_setting}, local_size_y = {y}, local_size_z = {z}) in;
layout(constant_id = 1) const uint SPECIALIZED = 5u;
layout(constant_id = 2) const bool ENABLED = true;
const uint DERIVED = (SPECIALIZED * 3u) ^ (SPECIALIZED >> 2u);
layout(push_constant) uniform Push {{ uint words[{push_words}]; }} push;
layout(binding = 0) readonly buffer Words {{ uint words[]; }};
layout(binding = 0) readonly buffer Quads {{ uvec4 quads[]; }};
layout(binding = 1) uniform Table {{ uvec4 table[{table_rows}]; }};
layout(binding = 2) buffer Results {{ uint results[]; }};
uint id, own, trace;
void start() {{ id = (gl_WorkGroupID.y * {groups_x}u + gl_WorkGroupID.x) * {size}u + gl_LocalInvocationIndex; \
own = id * {stride}u; trace = words[0] + table[0].x + push.words[0]; }}
void finish(uint site) {{ results[own + {own_words}u] = trace ^ site; }}"""


@dataclass
class Kernel:
    source: str
    launch: Launch


def _words(rng: Random, count: int) -> bytes:
    return struct.pack(f"<{count}I", *(random_word(rng) for _ in range(count)))


def generate(seed: int) -> Kernel:
    rng = Random(seed)
    x, y, z = rng.choice(_WORKGROUP_SIZES)
    groups = (rng.randint(2, 3), rng.randint(1, 2), 1)
    choices = {0: x, 1: random_word(rng), 2: rng.randrange(2)}
    specializations = {key: value for key, value in choices.items() if rng.random() < 0.5}
    stride = OWN_WORDS + 1
    prelude = _PRELUDE.format(
        x_setting="_id = 0" if 0 in specializations else f" = {x}",
        y=y,
        z=z,
        size=x * y * z,
        groups_x=groups[0],
        stride=stride,
        own_words=OWN_WORDS,
        push_words=PUSH_WORDS,
        table_rows=TABLE_ROWS,
    )
    statements = Statements(rng)
    lines = [prelude]
    for _ in range(rng.randint(0, 2)):
        lines += statements.function()
    lines += ["void main() { start();", *statements.main_body(), "finish(0u); }", ""]

    sizes = (INPUT_WORDS, TABLE_ROWS * 4, x * y * z * math.prod(groups) * stride)
    buffers = {binding: _words(rng, size) for binding, size in enumerate(sizes)}
    return Kernel("\n".join(lines), Launch(groups, buffers, _words(rng, PUSH_WORDS), specializations))
