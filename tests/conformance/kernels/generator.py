"""Makes a GLSL compute kernel and its inputs from a seed. Its results are defined, and no invocations race."""

import math
import re
from dataclasses import dataclass, replace
from random import Random

from tests.conformance.kernels import booleans, floats, inexact, integers, memory, statements
from tests.conformance.kernels.context import FLOATS, NO_FEATURES, Context, Feature
from tests.conformance.kernels.values import random_word
from tests.support.launch import Launch

# Most leave the last wave partly empty, at either wave size.
_WORKGROUP_SIZES = ((7, 1, 1), (33, 1, 1), (48, 1, 1), (64, 1, 1), (70, 1, 1), (104, 1, 1), (9, 5, 1), (5, 4, 4))
_GROUPS = ((2, 1, 1), (2, 1, 1), (3, 1, 1), (2, 2, 1), (1, 1, 2))
_MAKERS = {"uint": integers.make, "int": integers.make, "float": floats.make, "bool": booleans.make}
_ABOUT_FLOATS = Feature.MATRICES | Feature.ROUNDING | Feature.SPECIAL_FLOATS | Feature.APPROXIMATE
_NUMBER_TYPES = FLOATS | Feature.INT8 | Feature.INT16 | Feature.INT64

_HEAD = """\
layout(local_size_x{x_setting}, local_size_y = {y}, local_size_z = {z}) in;
layout(constant_id = 1) const uint SPECIALIZED = 5u;
layout(constant_id = 2) const bool ENABLED = true;
const uint DERIVED = (SPECIALIZED * 3u) ^ (SPECIALIZED >> 2u);"""
_FINISH = f"void finish(uint site) {{ results[own + {memory.OWN_WORDS}u] = trace ^ site; }}"
_START = """\
id = ((gl_WorkGroupID.z * {groups[1]}u + gl_WorkGroupID.y) * {groups[0]}u + gl_WorkGroupID.x) * {size}u + \
gl_LocalInvocationIndex; own = id * {stride}u; given = quads[(id + id / 64u) & 63u]; trace = table[0].x + push.last;"""


@dataclass
class Kernel:
    source: str
    launch: Launch
    features: Feature = NO_FEATURES
    vulkan_minor: int = 2
    budget_flags: tuple[str, ...] = ()
    """Limits on registers, for gpuir alone."""

    def without_constant_expressions(self) -> "Kernel":
        """The same computation, with no expression that is a specialisation constant."""
        head, mark, rest = self.source.partition("void finish(")
        rest = re.sub(r"\b(SPECIALIZED|DERIVED|gl_WorkGroupSize\.x)\b", r"(\1 + id * 0u)", rest)
        return replace(self, source=head + mark + rest.replace("ENABLED", "(ENABLED && id == id)"))

    def beyond_adreno(self) -> str | None:
        """What it uses that no Adreno chip has."""
        if Feature.FLOAT64 in self.features:
            return "64-bit floats"
        return "64-bit atomics" if "GL_EXT_shader_atomic_int64" in self.source else None

    def reference_source(self, wave: int) -> str:
        """What lavapipe runs."""
        if "#ifdef WAVE" not in self.source:
            return self.source
        return self.source.replace("\n", f"\n#define WAVE {wave}u\n", 1)


def _choose_features(rng: Random) -> Feature:
    features = NO_FEATURES
    for feature in rng.sample(list(_NUMBER_TYPES), rng.choice((0, 1, 1, 2, 2, 3))):
        features |= feature
    others = [*~_NUMBER_TYPES, Feature.SUBGROUPS, Feature.PRESSURE]
    for feature in rng.sample(others, rng.choice((0, 1, 1, 2, 2, 3))):
        features |= feature
    if features & _ABOUT_FLOATS and not features & FLOATS:
        features |= rng.choice((Feature.FLOAT32, *FLOATS))
    if features & (Feature.FLOAT16 | Feature.ATOMICS) and rng.random() < 0.4:
        features |= Feature.FLOAT32
    return features


def _pressure(rng: Random) -> tuple[tuple[int, int], tuple[str, ...]]:
    """How many scalar and vector registers to fill: more than the chip has, or more than a budget allows."""
    kind = rng.random()
    if kind < 0.08:
        return (0, 264), ()
    if kind < 0.2:
        return (112, 8), ()
    if kind < 0.3:
        return (16, 56), ("--waves=8",)
    sgprs, vgprs = rng.choice((32, 40, 48)), rng.choice((24, 32, 40))
    return (sgprs - 12, vgprs - 8), (f"--max-sgprs={sgprs}", f"--max-vgprs={vgprs}")


def generate(seed: int, features: Feature | None = None) -> Kernel:
    """The seed also chooses the features, unless they are given."""
    rng = Random(seed)
    chosen = _choose_features(rng)
    features = chosen if features is None else features
    (x, y, z), groups = rng.choice(_WORKGROUP_SIZES), rng.choice(_GROUPS)
    choices = {0: x, 1: random_word(rng), 2: rng.randrange(2)}
    specializations = {key: value for key, value in choices.items() if rng.random() < 0.5}
    launch = Launch(groups, {}, b"", specializations, robust=Feature.ROBUST in features)
    # Kernels range from nearly all scalar code to nearly all vector code.
    c = Context(rng, features, math.prod((x, y, z)), launch, _MAKERS, rng.choice((0.15, 0.4, 0.4, 0.7)))
    c.require("GL_EXT_shader_explicit_arithmetic_types", "GL_EXT_scalar_block_layout", "GL_EXT_control_flow_attributes")
    c.declare(_HEAD.format(x_setting="_id = 0" if 0 in specializations else f" = {x}", y=y, z=z))
    inexact.declare_modes(c)
    memory.declare_all(c)
    c.declare(_FINISH)

    held_words, budget_flags = _pressure(rng) if c.has(Feature.PRESSURE) else ((0, 0), ())
    callees: list[statements.Function] = []
    functions = [line for _ in range(rng.choice((0, 0, 1, 1, 2))) for line in statements.function(c, callees)]
    body = statements.main_body(c, callees, rng.randint(6, 14) if features else rng.randint(15, 35), held_words)

    # Before SPIR-V 1.4, a specialisation constant cannot be converted to another size.
    other_sizes = c.has(_NUMBER_TYPES & ~Feature.FLOAT32 | Feature.ADDRESSES)
    oldest = 2 if other_sizes else int(c.has(Feature.CLUSTERS | Feature.SUBGROUPS))
    vulkan_minor = rng.randint(oldest, 3)
    memory_model = vulkan_minor >= 2 and c.has(Feature.SHARED | Feature.ATOMICS) and c.chance(0.5)
    if memory_model:
        c.require("GL_KHR_memory_scope_semantics")
    lines = ["#version 460", *(f"#extension {name} : require" for name in c.extensions)]
    lines += ["#pragma use_vulkan_memory_model"] * memory_model
    lines += [*c.declarations, *functions, "void main() {"]
    lines += [_START.format(groups=groups, size=c.group_size, stride=memory.STRIDE), *c.setup, *body]
    lines += [*c.ending, "finish(0u); }", ""]
    return Kernel("\n".join(lines), launch, features, vulkan_minor, budget_flags)
