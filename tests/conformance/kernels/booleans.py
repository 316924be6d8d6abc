"""Boolean expressions."""

from tests.conformance.kernels import floats, integers
from tests.conformance.kernels.context import FLOATS, Context, Forms, Request
from tests.conformance.kernels.values import BOOL, UINT, Type

_VECTOR_COMPARISONS = {
    "<": "lessThan",
    "<=": "lessThanEqual",
    ">": "greaterThan",
    ">=": "greaterThanEqual",
    "==": "equal",
    "!=": "notEqual",
}

FORMS: Forms[Request, str] = Forms()
FORMS.add(1)(integers.select)


def make(c: Context, request: Request) -> str:
    return _leaf(c, request) if request.depth <= 0 else FORMS.make(c, request)


def _compare(type: Type, operator: str, left: str, right: str) -> str:
    return f"({left} {operator} {right})" if type.width == 1 else f"{_VECTOR_COMPARISONS[operator]}({left}, {right})"


def _bit_test(c: Context, request: Request) -> str:
    """Unlike a comparison of two words, this is true in a known share of the lanes."""
    type = request.type.of(UINT)
    masked = f"({c.make(type, request.uniform, request.depth - 1)} & {c.rng.choice((1, 1, 2, 3, 4, 6, 9, 32))}u)"
    return _compare(type, c.rng.choice(("==", "!=")), masked, f"{type}(0)")


def _leaf(c: Context, request: Request) -> str:
    fits = [v for v in c.variables if v.uniform == request.uniform and v.type.kind == "bool"]
    if fits and c.chance(0.75):
        return c.read(c.rng.choice(fits), request)
    if request.uniform and c.chance(0.15):
        return f"{request.type}({c.rng.choice(('true', 'false', 'ENABLED'))})"
    return _bit_test(c, request)


FORMS.add(7)(_bit_test)
FORMS.add(4)(_leaf)


@FORMS.add(6)
def _integer_comparison(c: Context, request: Request) -> str:
    type, operator = c.integer_type(request.type.width), c.rng.choice(list(_VECTOR_COMPARISONS))
    if c.chance(0.25):
        # Range analysis may decide these, and should only where it is right.
        bound = c.rng.choice((1, 3, 7, 15, 63))
        narrowed = c.fill(
            request, c.rng.choice(("({a} & {k})", "min({a}, {k})", "({a} | {k})")), type, k=type.literal(bound)
        )
        return _compare(type, operator, narrowed, type.literal(bound + c.rng.randint(-1, 1)))
    return _compare(type, operator, c.operand(request, type), c.operand(request, type))


@FORMS.add(8, FLOATS)
def _float_comparison(c: Context, request: Request) -> str:
    type = c.float_type(request.type.width)
    left, right = (floats.make_real(c, c.below(request, type)).text for _ in range(2))
    return _compare(type, c.rng.choice(list(_VECTOR_COMPARISONS)), left, right)


@FORMS.add(1)
def _from_memory_or_number(c: Context, request: Request) -> str:
    if fits := [v for v in c.in_memory(request) if v.type.kind == "bool"]:
        return c.read(c.rng.choice(fits), request)
    return c.fill(request, "{t}({a})", request.type.of(c.any_type()))


@FORMS.add(1)
def _lane_range(c: Context, request: Request) -> str | None:
    """Splits a workgroup so that whole waves take one side."""
    bound = c.rng.choice((1, 5, 31, 32, 33, 64, c.group_size - 1, c.group_size))
    return None if request.uniform else f"{request.type}(gl_LocalInvocationIndex {c.rng.choice(('<', '>='))} {bound}u)"


@FORMS.add(4)
def _logic(c: Context, request: Request) -> str:
    scalar = ("({a} && {b})", "({a} || {b})", "({a} ^^ {b})", "({a} == {b})", "(!{a})")
    vector = ("not({a})", "equal({a}, {b})", "notEqual({a}, {b})")
    return c.fill(request, c.rng.choice(scalar if request.type.width == 1 else vector))


@FORMS.add(1)
def _any_or_all(c: Context, request: Request) -> str:
    return c.fill(request, c.rng.choice(("{t}(any({a}))", "{t}(all({a}))")), BOOL.times(c.rng.randint(2, 4)))
