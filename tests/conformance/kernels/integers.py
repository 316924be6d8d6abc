"""Integer expressions of 8 to 64 bits."""

from random import Random

from tests.conformance.kernels import floats, inexact
from tests.conformance.kernels.context import FLOATS, Context, Feature, Forms, Request
from tests.conformance.kernels.values import BOOL, FLOAT, INT, UINT, Type, random_word

INPUT_WORDS = 256
"""The length of the read-only buffer."""
_UNIFORM_INPUTS = (
    *(f"push.words[{i}]" for i in range(4)),
    *("gl_WorkGroupID.x", "(gl_WorkGroupID.y + gl_WorkGroupID.z * gl_NumWorkGroups.x)", "gl_WorkGroupSize.x"),
    *("SPECIALIZED", "DERIVED"),
)
_DIVERGENT_INPUTS = (
    *("gl_LocalInvocationIndex", "gl_LocalInvocationID.x", "gl_GlobalInvocationID.x"),
    *("(gl_GlobalInvocationID.y + gl_LocalInvocationID.z)", "given.x", "given.y", "given.z", "given.w"),
)

FORMS: Forms[Request, str] = Forms()


def make(c: Context, request: Request) -> str:
    return _leaf(c, request) if request.depth <= 0 else FORMS.make(c, request)


def constant(rng: Random, type: Type) -> str:
    if type.width > 1:
        return f"{type}({', '.join(constant(rng, type.scalar) for _ in range(type.width))})"
    high = rng.choice((0, 0xFFFFFFFF, random_word(rng)))
    return type.literal(high << 32 | random_word(rng))


def _leaf(c: Context, request: Request) -> str:
    type = request.type
    fits = [v for v in c.variables if v.uniform == request.uniform and v.type.is_integer]
    if c.chance(0.7):
        fits = [v for v in fits if v.type.bits == type.bits]
    if fits and c.chance(0.8):
        # Loop counters come last.
        return c.read(fits[-1] if c.chance(0.2) else c.rng.choice(fits), request)
    if request.uniform and c.chance(0.35):
        return constant(c.rng, type)

    def word() -> str:
        return c.rng.choice(_UNIFORM_INPUTS if request.uniform else _DIVERGENT_INPUTS)

    if type == UINT:
        return word()
    parts = (f"pack64(uvec2({word()}, {word()}))" if type.bits == 64 else word() for _ in range(type.width))
    return f"{type}({', '.join(parts)})"


@FORMS.add(14)
def _arithmetic(c: Context, request: Request) -> str:
    return c.fill(request, f"({{a}} {c.rng.choice('++--**^^&|')} {{b}})")


@FORMS.add(3)
def _unary(c: Context, request: Request) -> str:
    forms = ["(~{a})", "(-{a})", *(["abs({a})", "sign({a})"] if request.type.kind == "int" else [])]
    if request.type.bits == 32:
        forms += ["bitfieldReverse({a})", "{t}(bitCount({a}))", "{t}(findLSB({a}))", "{t}(findMSB({a}))"]
    return c.fill(request, c.rng.choice(forms))


# What an optimiser joins into one instruction, and near misses. {n} is a shift, {k} and {l} are constants.
_IDIOMS = (
    *("(({a} << {n}) + {b})", "(({a} + {b}) << {n})", "(({a} << {n}) | {b})", "({a} + {b} + {c})", "({a} * {b} + {c})"),
    *("({a} ^ {b} ^ {c})", "({a} | {b} | {c})", "(({a} & {b}) | {c})", "(({a} ^ {b}) + {c})", "(~({a} ^ {b}))"),
    *("({a} & ~{b})", "(({a} & {k}) | ({b} & ~{k}))", "({a} * {k})", "({a} + {k} + {l})", "(({a} * {k}) * {l})"),
    *("({a} >> {n} & {mask})", "(({a} & {mask}) << {n})", "({a} << {n} >> {m})", "({a} >> {n} << {m})"),
    *("(({a} & {mask}) * ({b} & {mask}) + {c})", "((({a} & {mask}) << {n}) + {b})", "(({a} >> {n}) * ({b} >> {m}))"),
    *("(({a} >> {byte} & {t}(255)) + {b})", "(({a} >> {byte}) * {b})", "(({a} & {t}(255)) << {byte} | {b})"),
    *("min(max({a}, {k}), {l})", "max(min({a}, {k}), {l})", "min(min({a}, {b}), {c})", "max({a}, max({b}, {c}))"),
    *("min({a}, {b})", "max({a}, {b})", "max({a}, -min({b}, {c}))", "min({a} & {mask}, {k})", "({a} * {mask})"),
)


@FORMS.add(10)
def _idiom(c: Context, request: Request) -> str:
    type, rng = request.type, c.rng
    n, m = (rng.choice((1, 2, 3, 4, 7, rng.randrange(type.bits))) for _ in range(2))
    mask = type.literal((1 << rng.choice((3, 4, 8, 12, 16, 23, 24, 25))) - 1)
    first, second = constant(rng, type), constant(rng, type)
    return c.fill(
        request, rng.choice(_IDIOMS), n=n, m=m, mask=mask, byte=rng.randrange(0, type.bits, 8), k=first, l=second
    )


@FORMS.add(2)
def _saturating(c: Context, request: Request) -> str:
    type = request.type
    formulas = {
        "ordered_clamp": "clamp(a, min(b, a >> 1), max(b, a >> 1))",
        "difference": "max(a, b) - min(a, b)",
        "rotated": f"a << 3 | a >> {type.bits - 3} ^ b",
    }
    if type.kind == "uint":
        formulas |= {"add_sat": "min(a, ~b) + b", "sub_sat": "max(a, b) - b"}
        formulas |= {"add_or_most": f"mix(a + b, ~{type}(0), {type.of(BOOL)}(max(a + b, a) - (a + b)))"}
    elif type.bits < 32:
        wide, most = type.of(INT), 1 << type.bits - 1
        formulas |= {"add_sat": f"{type}(clamp({wide}(a) + {wide}(b), {-most}, {most - 1}))"}
    name, formula = c.rng.choice(list(formulas.items()))
    c.declare(f"{type} {name}({type} a, {type} b) {{ return {formula}; }}")
    return c.fill(request, f"{name}({{a}}, {{b}})")


@FORMS.add(3)
def _shift(c: Context, request: Request) -> str:
    type = c.rng.choice((UINT, c.integer_type(request.type.width)))
    amount = f"({c.operand(request, type)} & {type.literal(request.type.bits - 1)})"
    return f"({c.operand(request)} {c.rng.choice(('<<', '>>'))} {amount})"


@FORMS.add(3)
def _division(c: Context, request: Request) -> str:
    type, operator = request.type, c.rng.choice("/%")
    most = type.literal((1 << type.bits - 1) - 1)
    # Never by -1, by which the least integer cannot be divided. Vulkan leaves negative remainders undefined.
    negative = type.kind == "int" and operator == "/" and c.chance(0.4)
    if c.chance(0.55):
        value = c.rng.choice((2, 3, 5, 6, 7, 10, 16, 25, 64, 127, c.rng.getrandbits(type.bits - (type.kind == "int"))))
        divisor = type.literal(-max(value, 2) if negative else max(value, 1))
    elif negative:
        divisor = f"min(~({c.operand(request)} & {c.rng.choice((most, type.literal(63)))}), {type.literal(-2)})"
    else:
        divisor = f"max({c.operand(request)} >> {c.rng.choice((0, 0, type.bits // 2))}, {type.literal(1)})"
    dividend = c.operand(request)
    if type.kind == "int" and operator == "%":
        dividend = f"({dividend} & {most})"
    return f"({dividend} {operator} {divisor})"


@FORMS.add(2)
def _bit_field(c: Context, request: Request) -> str | None:
    if request.type.bits != 32:
        return None
    if c.chance(0.2):
        return c.fill(request, "({t}(bitCount({a})) + {b})")
    if c.chance(0.5):
        start = c.rng.choice((0, 8, 16, 24, c.rng.randrange(32)))
        field = f"{start}, {min(c.rng.choice((8, 16, c.rng.randint(0, 32))), 32 - start)}"
    else:
        offset, bits = c.operand(request, UINT), c.operand(request, UINT)
        field = c.rng.choice((f"int({offset} & 15u), int({bits} % 18u)", f"0, int({bits} % 33u)"))
    return f"{c.fill(request, c.rng.choice(('bitfieldExtract({a}, ', 'bitfieldInsert({a}, {b}, ')))}{field})"


def select(c: Context, request: Request) -> str:
    if c.chance(0.6):
        return f"({c.operand(request, BOOL)} ? {c.fill(request, '{a} : {b}')})"
    return f"mix({c.fill(request, '{a}, {b}')}, {c.operand(request, request.type.of(BOOL))})"


FORMS.add(3)(select)


@FORMS.add(1)
def _from_boolean(c: Context, request: Request) -> str:
    value = c.fill(request, "{t}({a})", request.type.of(BOOL))
    return c.rng.choice((value, f"({c.operand(request)} & -{value})", f"({c.operand(request)} + {value})"))


@FORMS.add(4)
def _from_integer(c: Context, request: Request) -> str:
    return c.fill(request, "{t}({a})", c.integer_type(request.type.width))


@FORMS.add(2, Feature.INT8 | Feature.INT16 | Feature.INT64)
def _repack(c: Context, request: Request) -> str | None:
    type, bits = request.type, c.rng.choice(c.integer_bits)
    if type.width == 1 and type.bits // bits in (2, 4):
        return c.fill(request, f"pack{type.bits}({{a}})", Type(type.kind, bits, type.bits // bits))
    if bits // type.bits in (2, 4):
        swizzle = "".join(c.rng.choices("xyzw"[: bits // type.bits], k=type.width))
        return c.fill(request, f"unpack{type.bits}({{a}}).{swizzle}", Type(type.kind, bits))
    return None


@FORMS.add(1)
def _reshape(c: Context, request: Request) -> str:
    type = request.type
    if type.width > 1:
        return f"{type}({', '.join(c.operand(request, type.scalar) for _ in range(type.width))})"
    width = c.rng.randint(2, 4)
    return c.operand(request, type.times(width)) + c.locate(f"[#{width}]", request.uniform)


@FORMS.add(5)
@FORMS.add(8, Feature.AGGREGATES | Feature.RECORDS | Feature.BUFFER_ARRAYS | Feature.ADDRESSES | Feature.ROBUST)
def _load(c: Context, request: Request) -> str:
    fits = [v for v in c.in_memory(request) if v.type.is_integer]
    return c.read(c.rng.choice(fits), Request(request.type, request.uniform, request.depth - 1))


@FORMS.add(1)
def _adjacent_loads(c: Context, request: Request) -> str:
    bits = c.rng.choice([bits for bits in c.integer_bits if bits < 64])
    array, name = {8: "bytes", 16: "shorts", 32: "words"}[bits], c.name("adjacent")
    offsets = c.rng.sample(range(c.rng.randint(3, 5)), c.rng.randint(2, 3))
    total = " + ".join(f"uint({array}[i + {offset}u]) * {2 * offset + 3}u" for offset in offsets)
    c.declare(f"uint {name}(uint i) {{ i = (i & 31u) * {c.rng.choice((1, 2, 4))}u; return {total}; }}")
    return c.fill(request, f"{{t}}({name}({{a}}))", UINT)


@FORMS.add(8, Feature.DOT_PRODUCTS)
def _dot_product(c: Context, request: Request) -> str:
    c.require("GL_EXT_integer_dot_product")
    saturating, packed = c.chance(0.4), c.chance(0.5)
    bits = 32 if packed else c.rng.choice(c.integer_bits)
    sides = [Type(c.rng.choice(("int", "uint")), bits, 1 if packed else c.rng.randint(2, 4))] * 2
    if c.chance(0.3):
        sides[c.rng.randrange(2)] = Type("int", bits, sides[0].width)
    arguments = [c.operand(request, side) for side in sides]
    if saturating:
        if not packed and bits > 8:  # Only the last addition may overflow.
            arguments = [f"{argument} >> {2 if bits == 16 else bits // 2 + 2}" for argument in arguments]
        kind = "uint" if all(side.kind == "uint" for side in sides) else "int"
        arguments.append(c.operand(request, Type(kind, max(bits, 32))))
    return f"{request.type}(dot{'Packed4x8' * packed}{'AccSat' * saturating}EXT({', '.join(arguments)}))"


@FORMS.add(9, FLOATS)
def _from_float(c: Context, request: Request) -> str:
    type, source = request.type, c.float_type(request.type.width)
    real = floats.make_real(c, Request(source, request.uniform, request.depth - c.rng.randint(0, 1)))
    if c.chance(0.5):
        return f"{type}({floats.bits_of(c, source, real.text)})"
    text = floats.shorten(c, real, source, floats.Digits(type.bits - 2, real.digits.fraction)).text
    return f"{type}({text})" if type.kind == "int" else f"{type}(abs({text}))"


@FORMS.add(1, Feature.FLOAT32)
def _pack_floats(c: Context, request: Request) -> str:
    name = c.rng.choice(("packUnorm4x8", "packSnorm4x8", "packUnorm2x16", "packSnorm2x16", "packHalf2x16"))
    argument = "abs({a}) + 1.0" if "Half" in name else "{a}"
    return c.fill(request, f"{{t}}({name}({argument}))", FLOAT.times(4 if "4x8" in name else 2))


@FORMS.add(10, Feature.ROUNDING)
def _rounded(c: Context, request: Request) -> str:
    return f"{request.type}({inexact.rounded(c, request)})"


@FORMS.add(10, Feature.SPECIAL_FLOATS)
def _special(c: Context, request: Request) -> str:
    return f"{request.type}({inexact.special(c, request)})"
