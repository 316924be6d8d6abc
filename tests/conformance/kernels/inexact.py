"""Float arithmetic that is not exact: correctly rounded, on NaN and infinity, or within a tolerance."""

import math
import struct

from tests.conformance.kernels.context import Context, Feature, Lines, Request
from tests.conformance.kernels.floats import STORED, bits_of, from_bits, matrix_name, raw_bits, unsigned
from tests.conformance.kernels.values import FLOAT, UINT, Type

_SIGNED_ZERO_INF_NAN_PRESERVE, _ROUND_TO_NEAREST_EVEN = (4466, 4461), (4467, 4462)
"""Each as SPIR-V's capability and execution mode."""
_FORMATS = {16: "<e", 32: "<f", 64: "<d"}

_TIGHT, _LOOSE, _HALF = 2**-20, 2**-10, 2**-6
NEAR_TOLERANCES = (_TIGHT,) * 2 + (_LOOSE,) * 4 + (_HALF,) * 2
"""For each float that an invocation has in the `near` buffer, its error as a share of max(1, magnitude)."""


def _encode(type: Type, value: float) -> int:
    return int.from_bytes(struct.pack(_FORMATS[type.bits], value), "little")


def declare_modes(c: Context) -> None:
    """glslang gives each mode to one size only, so it goes to the kernel's narrowest floats."""
    modes = {Feature.ROUNDING: _ROUND_TO_NEAREST_EVEN, Feature.SPECIAL_FLOATS: _SIGNED_ZERO_INF_NAN_PRESERVE}
    for feature, (capability, mode) in modes.items():
        if c.has(feature):
            c.require("GL_EXT_spirv_intrinsics")
            needs = f'extensions = ["SPV_KHR_float_controls"], capabilities = [{capability}]'
            c.declare(f"spirv_execution_mode({needs}, {mode}, {c.float_bits[0]});")


def _rough(c: Context, request: Request, type: Type) -> str:
    """Magnitudes from 0.5 to 2 with a full mantissa, from which the formulas below cannot make a denormal."""
    word = unsigned(type)
    half, one = _encode(type, 0.5), _encode(type, 1)
    kept = word.literal(1 << type.bits - 1 | 2 * (one - half) - 1)
    noise = f"{word}({c.operand(request, type.of(UINT))}) * {word.literal(0x9E3779B97F4A7C15)}"
    return from_bits(type, f"{noise} & {kept} | {word.literal(half)}")


_PRECISE = ("a * b + c", "a * b - c * a", "(a + b) + c", "(a + b) - a", "(a + b) * c", "a * b * c", "-(a * b) + abs(c)")


def rounded(c: Context, request: Request) -> str:
    """A uint from a `precise` formula or a conversion that rounds."""
    narrowest = Type("float", c.float_bits[0], c.rng.choice((1, 1, 2)))
    if c.chance(0.3):
        source = c.integer_type(narrowest.width)
        value = c.operand(request, source)
        if narrowest.bits == 16 and source.bits > 8:
            value = f"({value} >> {source.bits - 15})"
        return bits_of(c, narrowest, f"{narrowest}({value})")
    type, name = c.float_type(narrowest.width), c.name("rounded")
    formula = c.rng.choice(_PRECISE)
    if narrowest.bits * 2 == type.bits:
        formula, result = c.rng.choice(("a", "a * b", "abs(a * b) + abs(c)")), narrowest
    else:
        type = result = narrowest
    body = f"precise {result} r = {result}({formula}); return r;"
    c.declare(f"{result} {name}({type} a, {type} b, {type} c) {{ {body} }}")
    return bits_of(c, result, f"{name}({', '.join(_rough(c, request, type) for _ in range(3))})")


_SPECIAL_VALUES = (0.0, -0.0, math.inf, -math.inf, math.nan, 1.0, -2.5, 0.75)
_SPECIAL_TESTS = (
    *(f"{negation}(a {operator} b)" for negation in ("", "!") for operator in ("<", "<=", ">", ">=", "==", "!=")),
    *("isnan(a)", "isinf(a)", "isnan(a) || a < T(1)", "!isnan(a) && a != T(1)", "isnan(a) || isnan(b)", "a != a"),
    *("isnan(a * b)", "isinf(a + b)", "-abs(a) < b"),
)
# Not a - a, which lavapipe takes for zero even where NaN must be preserved.
_SPECIAL_RESULTS = (
    *("a + b", "a - b", "a * b", "-a", "abs(a)", "-(a - b)", "a + T(0)", "T(0) - a", "a * T(0)", "a * T(-1)"),
    *("(a * b) * T(2)", "(a + b) * T(0.5)", "a * b + a", "a < b ? a : b", "a >= b ? a : b", "floor(a)", "trunc(a)"),
)
_NAN_AWARE = {"nmin(a, b)": 79, "nmax(a, b)": 80, "nclamp(a, T(0), T(1))": 81, "nclamp(a * b, T(-2), T(0.5))": 81}


def special(c: Context, request: Request) -> str:
    """A uint from an operation on zeros, infinities and NaN. All NaNs count as one."""
    type, name = Type("float", c.float_bits[0]), c.name("special")
    word = unsigned(type)
    patterns = ", ".join(word.literal(_encode(type, value)) for value in _SPECIAL_VALUES)
    c.declare(f"const {word} SPECIAL[] = {{{patterns}}};")
    if c.chance(0.4):
        body = f"return uint({c.rng.choice(_SPECIAL_TESTS)});"
    elif c.chance(0.7):
        top = f"uint({raw_bits(type, 'r')} >> {max(type.bits - 32, 0)})"
        body = f"T r = {c.rng.choice(_SPECIAL_RESULTS)}; return isnan(r) ? 1u : {top};"
    else:
        call, number = c.rng.choice(list(_NAN_AWARE.items()))
        parameters = ", ".join(f"{type} p{i}" for i in range(call.count(",") + 1))
        c.declare(f'spirv_instruction(set = "GLSL.std.450", id = {number}) {type} {call.split("(")[0]}({parameters});')
        body = f"T r = {call}; return isnan(r) ? 1u : {bits_of(c, type, 'r')};"
    operands = f"T a = {from_bits(type, 'SPECIAL[i % 8u]')}, b = {from_bits(type, 'SPECIAL[j % 8u]')};"
    c.declare(
        f"uint {name}(uint i, uint j) {{ {operands} {body} }}".replace("T(", f"{type}(").replace("T ", f"{type} ")
    )
    return c.fill(request, f"{name}({{a}}, {{b}})", UINT)


# {a} and {b} lie between -1 and 1.
_ALGEBRAIC = (
    *("{a} / (abs({b}) + T(0.5))", "T(1) / ({a} - T(1.25))", "{a} / T(3)", "sqrt(abs({a}) * T(9))"),
    *("inversesqrt(abs({a}) + T(0.25))", "T(length({a}))", "T(distance({a}, {b}))", "normalize({a} + T(2))"),
    *("smoothstep(T(-0.5), T(0.75), {a})", "refract({a} * T(0.5), {b} * T(0.5), S(0.5))"),
)
_TRANSCENDENTAL = (
    *("sin({a} * T(3))", "cos({a} * T(3))", "tan({a})", "asin({a} * T(0.875))", "acos({a} * T(0.875))"),
    *("atan({a} * T(4))", "atan({a}, abs({b}) + T(0.25))", "atan(T(-0.25) - abs({a}), {b})", "radians({a} * T(90))"),
    *("degrees({a})", "sinh({a} * T(2))", "cosh({a} * T(2))", "tanh({a} * T(3))", "asinh({a} * T(2))"),
    *("acosh(abs({a}) + T(1.5))", "atanh({a} * T(0.75))", "exp({a} * T(3))", "exp2({a} * T(4))"),
    *("log(abs({a}) * T(8) + T(0.25))", "log2({a} + T(1.25))", "pow(abs({a}) + T(0.5), {b} * T(2))"),
)
_UNPACKING = ("unpackUnorm4x8", "unpackSnorm4x8", "unpackUnorm2x16", "unpackSnorm2x16")


def approximate(c: Context) -> Lines:
    """Stores a result in `near`. Nothing reads it, since it may differ between implementations."""
    type, uniform = c.float_type(c.any_width()), c.uniform()

    def unit(type: Type) -> str:
        return f"({c.make(type, uniform, 1)} * {type.scalar.literal(2.0 ** -STORED[type.bits].whole)})"

    tolerance = _TIGHT
    if type.bits == 32 and c.chance(0.1):
        type, value = FLOAT.times(2), f"{c.rng.choice(_UNPACKING)}({c.make(UINT, uniform, 1)})"
    elif type.width > 1 and c.chance(0.25):
        name = matrix_name(type, type.width)
        dominant = f"{name}({', '.join(unit(type) for _ in range(type.width))}) + {name}(5)"
        value = f"inverse({dominant})[{c.rng.randrange(type.width)}]"
    else:
        transcendental = type.bits < 64 and c.chance(0.65)
        template = c.rng.choice(_TRANSCENDENTAL if transcendental else _ALGEBRAIC)
        value = template.replace("T(", f"{type}(").replace("S(", f"{type.scalar}(").format(a=unit(type), b=unit(type))
        tolerance = _LOOSE if transcendental else _TIGHT
    tolerance = _HALF if type.bits == 16 else tolerance
    column = c.rng.choice([i for i, each in enumerate(NEAR_TOLERANCES) if each == tolerance])
    component = f"[{c.rng.randrange(type.width)}]" * (type.width > 1)
    return [f"near[id * {len(NEAR_TOLERANCES)}u + {column}u] = float(({value}){component});"]
