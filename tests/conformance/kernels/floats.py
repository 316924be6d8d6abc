"""Float expressions whose every step is exact, so that no fusing or reordering can change them.

Each comes with a bound on its digits. Only the sign of a zero is left open, and `bits_of` hides it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from tests.conformance.kernels.context import Context, Feature, Forms, Request
from tests.conformance.kernels.values import BOOL, FLOAT, HALF, INT, UINT, Type


@dataclass(frozen=True)
class Digits:
    """A value is a multiple of 2^-fraction, and at most 2^whole in magnitude."""

    whole: int
    fraction: int

    def __or__(self, other: "Digits") -> "Digits":
        return Digits(max(self.whole, other.whole), max(self.fraction, other.fraction))

    def __add__(self, other: "Digits") -> "Digits":
        return (self | other).summed(2)

    def __mul__(self, other: "Digits") -> "Digits":
        return Digits(self.whole + other.whole, self.fraction + other.fraction)

    def summed(self, terms: int) -> "Digits":
        return Digits(self.whole + (terms - 1).bit_length(), self.fraction)

    def fit(self, type: Type) -> bool:
        return self.whole + self.fraction <= _MANTISSA[type.bits]


@dataclass(frozen=True)
class Real:
    text: str
    digits: Digits


_MANTISSA = {16: 11, 32: 24, 64: 53}
STORED = {16: Digits(3, 2), 32: Digits(6, 4), 64: Digits(14, 10)}
"""What variables and memory hold: few enough digits for a multiply-add."""
_TINY, _ONE, _QUARTERS = Digits(1, 1), Digits(0, 0), Digits(2, 2)
_INLINE_CONSTANTS = (0, 0.5, -0.5, 1, -1, 2, -2, 4, -4)

Rule = Callable[..., Digits]
FORMS: Forms[Request, Real] = Forms()


def random_real(rng: Random, bits: int) -> float:
    digits = STORED[bits]
    most = 1 << rng.choice((digits.whole, digits.whole, 1)) + digits.fraction
    return rng.randint(-most, most) / (1 << digits.fraction)


def constant(rng: Random, type: Type) -> str:
    if type.width > 1:
        return f"{type}({', '.join(constant(rng, type.scalar) for _ in range(type.width))})"
    return type.literal(rng.choice(_INLINE_CONSTANTS) if rng.random() < 0.4 else random_real(rng, type.bits))


def unsigned(type: Type) -> Type:
    return Type("uint", type.bits, type.width)


def raw_bits(type: Type, text: str) -> str:
    return f"{ {16: 'float16BitsToUint16', 32: 'floatBitsToUint', 64: 'doubleBitsToUint64'}[type.bits] }({text})"


def from_bits(type: Type, text: str) -> str:
    return f"{ {16: 'uint16BitsToFloat16', 32: 'uintBitsToFloat', 64: 'uint64BitsToDouble'}[type.bits] }({text})"


def bits_of(c: Context, type: Type, text: str) -> str:
    """A uint that depends on every bit of every component, but not on the sign of a zero."""
    scalar, word = type.scalar, unsigned(type.scalar)
    folded = "uint(b) + uint(b >> 32) * 5u" if type.bits == 64 else "uint(b)"
    c.declare(
        f"uint bits({scalar} x) {{ {word} b = {raw_bits(scalar, 'x')}; return (b << 1) == {word}(0) ? 0u : {folded}; }}"
    )
    if type.width > 1:
        terms = (f"bits(x[{i}]) * {2 * i + 1}u" for i in range(type.width))
        c.declare(f"uint bits({type} x) {{ return {' + '.join(terms)}; }}")
    return f"bits({text})"


def _mend_ties(c: Context, type: Type, text: str) -> str:
    """lavapipe's roundEven takes a double's ties toward zero, so there a twin does it by hand."""
    if type.bits < 64 or "roundEven" not in text:
        return text
    up = "step(0.5lf, x - f) * (1.0lf - step(x - f, T(0.5)) * (1.0lf - f + 2.0lf * floor(f * 0.5lf)))"
    twin, real = f"T to_even(T x) {{ T f = floor(x); return f + {up}; }}", "T to_even(T x) { return roundEven(x); }"
    c.declare(f"#ifdef WAVE\n{twin}\n#else\n{real}\n#endif".replace("T", str(type)))
    return text.replace("roundEven", "to_even")


def shorten(c: Context, real: Real, type: Type, digits: Digits) -> Real:
    """Rounds and bounds a value until it has at most these digits."""
    text, literal = real.text, type.scalar.literal
    if real.digits.whole > digits.whole:
        bound = 1 << digits.whole
        text = c.rng.choice(
            (
                f"clamp({text}, {literal(-bound)}, {literal(bound)})",
                f"max(min({text}, {literal(bound)}), {literal(-bound)})",
                f"(fract({text} * {literal(1 / bound)}) * {literal(bound)})",
            )
        )
    if real.digits.fraction > digits.fraction:
        rounding, scale = c.rng.choice(("floor", "ceil", "trunc", "roundEven")), 1 << digits.fraction
        text = f"({_mend_ties(c, type, rounding)}({text} * {literal(scale)}) * {literal(1 / scale)})"
    return Real(text, Digits(min(real.digits.whole, digits.whole), min(real.digits.fraction, digits.fraction)))


def make_real(c: Context, request: Request) -> Real:
    return _leaf(c, request) if request.depth <= 0 else FORMS.make(c, request)


def make(c: Context, request: Request) -> str:
    """A value that a variable may hold."""
    return shorten(c, make_real(c, request), request.type, STORED[request.type.bits]).text


def _apply(c: Context, request: Request, template: str, rule: Rule, *types: Type) -> Real | None:
    """Fills {a}, {b} and so on with operands, shortened if the result would not be exact. {k[N]} is the constant N."""
    types = types or tuple(request.type for name in "abc" if f"{{{name}}}" in template)
    operands = [make_real(c, c.below(request, type)) for type in types]
    for limit in (None, STORED[request.type.bits], _TINY):
        if limit:
            operands = [shorten(c, real, type, limit) for real, type in zip(operands, types, strict=True)]
        if (digits := rule(*(real.digits for real in operands))).fit(request.type):
            constants = {n: request.type.scalar.literal(n) for n in (0, 1, 2, 4)}
            texts = dict(zip("abcdefgh", (real.text for real in operands), strict=False))
            return Real(_mend_ties(c, request.type, template).format(t=request.type, k=constants, **texts), digits)
    return None


def _leaf(c: Context, request: Request) -> Real:
    type, digits = request.type, STORED[request.type.bits]
    fits = [v for v in c.variables if v.uniform == request.uniform and v.type.scalar == type.scalar]
    if fits and c.chance(0.7):
        return Real(c.read(c.rng.choice(fits), request), digits)
    if request.uniform and c.chance(0.6):
        return Real(constant(c.rng, type), digits)
    if c.chance(0.5) and (loaded := _load(c, request)):
        return loaded
    count = digits.whole + digits.fraction + 1
    whole = f"({c.make(type.of(INT), request.uniform, -1)} << {max(c.rng.randint(24, 32) - count, 0)} >> {32 - count})"
    return Real(f"({type}({whole}) * {type.scalar.literal(1 / (1 << digits.fraction))})", digits)


@FORMS.add(3)
def _load(c: Context, request: Request) -> Real | None:
    fits = [v for v in c.in_memory(request) if v.type.scalar == request.type.scalar]
    return Real(c.read(c.rng.choice(fits), request), STORED[request.type.bits]) if fits else None


_ARITHMETIC: dict[str, Rule] = {
    "({a} + {b})": lambda a, b: a + b,
    "({a} - {b})": lambda a, b: a + b,
    "({a} * {b})": lambda a, b: a * b,
    "({a} * {b} + {c})": lambda a, b, c: a * b + c,
    "({a} - {b} * {c})": lambda a, b, c: a + b * c,
    "fma({a}, {b}, {c})": lambda a, b, c: a * b + c,
    "(-{a} + {b})": lambda a, b: a + b,
    "(abs({a}) * -{b})": lambda a, b: a * b,
    "(-abs({a} * {b}) + {c})": lambda a, b, c: a * b + c,
}
_MODIFIERS: dict[str, Rule] = {
    "(-{a})": lambda a: a,
    "abs({a})": lambda a: a,
    "(-abs({a}))": lambda a: a,
    "({a} * {k[1]})": lambda a: a,
    "({a} * -{k[1]})": lambda a: a,
    "({a} * {k[2]})": lambda a: a * Digits(1, 0),
    "({a} * {k[4]})": lambda a: a * Digits(2, 0),
    "({a} * {t}(0.5))": lambda a: a * Digits(0, 1),
    "clamp({a}, {k[0]}, {k[1]})": lambda a: Digits(0, a.fraction),
    "clamp(({a} + {b}) * {t}(0.5), {k[0]}, {k[1]})": lambda a, b: (a + b) * Digits(0, 1),
    "(clamp({a} * {b}, {k[0]}, {k[1]}) * {k[2]})": lambda a, b: a * b | _TINY,
}
_FUNCTIONS: dict[str, Rule] = {
    **{f"{name}({{a}})": lambda a: Digits(a.whole, 0) for name in ("floor", "ceil", "trunc", "roundEven")},
    "round(floor({a}) + {t}(0.75))": lambda a: a + _QUARTERS,
    "fract({a})": lambda a: Digits(0, a.fraction),
    "sign({a})": lambda a: _ONE,
    "step({a}, {b})": lambda a, b: _ONE,
    "min({a}, {b})": lambda a, b: a | b,
    "max({a}, {b})": lambda a, b: a | b,
    "min(min({a}, {b}), {c})": lambda a, b, c: a | b | c,
    "max({a}, -min({b}, {c}))": lambda a, b, c: a | b | c,
    "min({t}(2.5), max({t}(-1.25), {a}))": lambda a: a | _QUARTERS,
    "max({t}(2.5), min({t}(-1.25), {a}))": lambda a: a | _QUARTERS,
    "clamp({a}, -abs({b}), abs({c}))": lambda a, b, c: a | b | c,
    "mix({a}, {b}, {c})": lambda a, b, c: (a + b) * (c + _ONE) + a,
    "mod({a}, {k[4]})": lambda a: a + Digits(2, 0),
}


def _table_form(table: dict[str, Rule]) -> Callable[[Context, Request], Real | None]:
    rows = list(table.items())
    return lambda c, request: _apply(c, request, *c.rng.choice(rows))


FORMS.add(14)(_table_form(_ARITHMETIC))
FORMS.add(7)(_table_form(_MODIFIERS))
FORMS.add(8)(_table_form(_FUNCTIONS))


@FORMS.add(3)
def _select(c: Context, request: Request) -> Real | None:
    if c.chance(0.5):
        return _apply(c, request, f"({c.operand(request, BOOL)} ? {{a}} : {{b}})", lambda a, b: a | b)
    return _apply(c, request, f"mix({{a}}, {{b}}, {c.operand(request, request.type.of(BOOL))})", lambda a, b: a | b)


@FORMS.add(2)
def _exponents(c: Context, request: Request) -> Real | None:
    type, exponent = request.type, request.type.of(INT)
    if c.chance(0.4):
        template = f"ldexp({{a}}, ({c.operand(request, exponent)} & 3) - 1)"
        return _apply(c, request, template, lambda a: a * Digits(2, 1))
    if c.chance(0.5):
        c.declare(f"{type} parts({type} x) {{ {type} whole, rest = modf(x, whole); return whole - rest; }}")
        return _apply(c, request, "parts({a})", lambda a: a + _ONE)
    c.declare(f"{type} split({type} x) {{ {exponent} e; {type} m = frexp(x, e); return m + {type}(e); }}")
    operand = shorten(c, make_real(c, c.below(request)), type, STORED[type.bits])
    return Real(f"split({operand.text})", Digits(5, operand.digits.whole + operand.digits.fraction + 1))


@FORMS.add(6)
def _from_float(c: Context, request: Request) -> Real | None:
    source = request.type.of(c.float_type())
    if source == request.type:
        return None
    real = make_real(c, Request(source, request.uniform, request.depth - 1))
    if not real.digits.fit(request.type):
        real = shorten(c, real, source, STORED[request.type.bits])
    return Real(f"{request.type}({real.text})", real.digits)


@FORMS.add(2)
def _mixed_precision(c: Context, request: Request) -> Real | None:
    if request.type.bits != 32 or not c.has(Feature.FLOAT16):
        return None
    half = request.type.of(HALF)
    factors = [f"{c.rng.choice(('', '-', 'abs'))}({request.type}({c.operand(request, half)}))" for _ in range(2)]
    return _apply(c, request, f"({' * '.join(factors)} + {{a}})", lambda a: STORED[16] * STORED[16] + a)


@FORMS.add(3)
def _from_integer(c: Context, request: Request) -> Real:
    if c.chance(0.15):
        return Real(c.fill(request, "{t}({a})", request.type.of(BOOL)), _ONE)
    source = c.integer_type(request.type.width)
    count = min(source.bits, c.rng.choice((4, 8, 8, _MANTISSA[request.type.bits])))
    value = c.operand(request, source)
    if count < source.bits:
        low_bits = f"({value} >> {c.rng.choice((0, source.bits // 2))} & {source.literal((1 << count) - 1)})"
        value = low_bits if c.chance(0.5) else f"({value} >> {source.bits - count})"
    return Real(f"{request.type}({value})", Digits(count, 0))


@FORMS.add(1)
def _from_bits(c: Context, request: Request) -> Real:
    """A sign and two bits of mantissa, on the exponent of 2."""
    type, word = request.type, unsigned(request.type)
    if type.width == 2 and type.bits < 64:
        function = "unpackHalf2x16" if type.bits == 32 else "unpackFloat2x16"
        return Real(f"{function}({c.operand(request, UINT)} & 0x83008300u | 0x40004000u)", Digits(2, 1))
    kept, two = 1 << type.bits - 1 | 3 << _MANTISSA[type.bits] - 3, 1 << type.bits - 2
    return Real(
        from_bits(type, f"{c.operand(request, word)} & {word.literal(kept)} | {word.literal(two)}"), Digits(2, 1)
    )


@FORMS.add(3)
def _geometry(c: Context, request: Request) -> Real | None:
    type = request.type
    if type.width == 1:
        vector = type.times(c.rng.randint(2, 4))
        if c.chance(0.4):
            return _apply(c, request, f"{{a}}[{c.rng.randrange(vector.width)}]", lambda a: a, vector)
        return _apply(c, request, "dot({a}, {b})", lambda a, b: (a * b).summed(vector.width), vector, vector)
    if type.width == 3 and c.chance(0.4):
        return _apply(c, request, "cross({a}, {b})", lambda a, b: (a * b).summed(2))
    if c.chance(0.2):
        return _apply(c, request, "reflect({a}, {b})", lambda a, b: a + (a * b * b).summed(8))
    if c.chance(0.2):
        return _apply(c, request, "faceforward({a}, {b}, {c})", lambda a, b, n: a | (b * n).summed(4))
    parts = ", ".join(f"{{{name}}}" for name in "abcd"[: type.width])
    return _apply(c, request, f"{{t}}({parts})", _widest, *[type.scalar] * type.width)


def _widest(*digits: Digits) -> Digits:
    return Digits(max(each.whole for each in digits), max(each.fraction for each in digits))


def matrix_name(column: Type, columns: int) -> str:
    return f"{column.prefix}mat{columns}x{column.width}"


def matrix_digits(type: Type) -> Digits:
    return _TINY if type.bits == 16 else Digits(2, 2)


def _vector(c: Context, request: Request, type: Type) -> Real:
    return shorten(c, make_real(c, c.below(request, type)), type, matrix_digits(type))


def _matrix(c: Context, request: Request, column: Type, columns: int, nesting: int) -> Real:
    """The caller checks that the digits fit. They only grow, so those of every step then fit too."""
    inner, choice = Request(request.type, request.uniform, 0), c.rng.randrange(6) if nesting else 6

    def part(rows: int = column.width, columns: int = columns) -> Real:
        return _matrix(c, inner, column.times(rows), columns, nesting - 1)

    if choice == 0:
        a = part(columns, column.width)
        return Real(f"transpose({a.text})", a.digits)
    if choice == 1:
        a, b = _vector(c, inner, column), _vector(c, inner, column.times(columns))
        return Real(f"outerProduct({a.text}, {b.text})", a.digits * b.digits)
    if choice == 2:
        a, b = part(columns=2), part(rows=2)
        return Real(f"({a.text} * {b.text})", (a.digits * b.digits).summed(2))
    if choice == 3:
        a, b = part(), part()
        template = c.rng.choice(("({} + {})", "({} - {})", "matrixCompMult({}, {})"))
        return Real(template.format(a.text, b.text), a.digits * b.digits | a.digits + b.digits)
    if choice == 4:
        a, b = part(), _vector(c, inner, column.scalar)
        return Real(f"({a.text} * {b.text})", a.digits * b.digits)
    name = matrix_name(column, columns)
    if column.scalar == FLOAT and c.chance(0.6):
        loaded = c.locate(c.rng.choice(("by_columns[#4]", "by_rows[#4]", "narrow_by_rows[#4]")), request.uniform)
        return Real(f"{name}({loaded})", STORED[32])
    vectors = [_vector(c, inner, column) for _ in range(columns)]
    return Real(f"{name}({', '.join(v.text for v in vectors)})", _widest(*(v.digits for v in vectors)))


@FORMS.add(7, Feature.MATRICES)
def _linear_algebra(c: Context, request: Request) -> Real | None:
    type, size = request.type, c.rng.choice((2, 2, 2, 3, 3, 4))
    if type.width == 1 and c.chance(0.5):
        m = _matrix(c, request, type.times(size), size, 0)
        real = Real(f"determinant({m.text})", Digits(m.digits.whole * size + 5, m.digits.fraction * size))
    elif type.width == 1:
        m = _matrix(c, request, type.times(size), 2, 1)
        real = Real(m.text + c.locate(f"[#2][#{size}]", request.uniform), m.digits)
    else:
        on_the_left, vector = c.chance(0.5), _vector(c, request, type.times(size))
        m = _matrix(c, request, type, size, 1) if on_the_left else _matrix(c, request, type.times(size), type.width, 1)
        text = f"({m.text} * {vector.text})" if on_the_left else f"({vector.text} * {m.text})"
        real = Real(text, (m.digits * vector.digits).summed(size))
    return real if real.digits.fit(type) else None
