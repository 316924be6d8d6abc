"""Random GLSL statements: structured control flow that always ends, and that leaves a trace of every path taken.

Each simple statement is one line, and each construct is indented, which is all that the reducer knows of GLSL.
"""

from dataclasses import dataclass, replace

from tests.conformance.kernels import cooperation, inexact
from tests.conformance.kernels.context import FLOATS, Context, Feature, Forms, Lines
from tests.conformance.kernels.floats import STORED
from tests.conformance.kernels.memory import OWN_WORDS, STRIDE, hold_values, observe
from tests.conformance.kernels.values import BOOL, INT, UINT, Type, Variable

_MOST_TRIPS = 4
# lavapipe abandons a shader after 65,535 loop iterations in all.
_MOST_STEPS = 4000
_WITH_CELLS = Feature.AGGREGATES | Feature.RECORDS | Feature.BUFFER_ARRAYS | Feature.ADDRESSES | Feature.SHARED


@dataclass(frozen=True)
class Function:
    name: str
    result: Type
    parameters: tuple[tuple[str, Variable], ...]
    """Each parameter after its qualifier."""
    steps: int
    """An upper bound on the loop iterations of one call."""


@dataclass
class Body:
    """The function that is being written."""

    result: Type | None
    """None in main."""
    callees: list[Function]
    budget: int
    """Roughly how many more statements it may have."""
    steps: int = 0


@dataclass(frozen=True)
class Place:
    """Where a statement stands."""

    body: Body
    nesting: int
    """How many more constructs may nest here."""
    writable: tuple[Variable, ...] = ()
    repeats: int = 1
    in_loop: bool = False
    can_break: bool = False
    deep: bool = False
    """Whether the block must nest as deep as it may."""


_SIMPLE: Forms[Place, Lines] = Forms()
_CONSTRUCTS: Forms[Place, Lines] = Forms()


def _indent(lines: Lines) -> Lines:
    return [f"  {line}" for line in lines]


def _declare(c: Context, type: Type, uniform: bool, depth: int = 2) -> str:
    return c.new_variable(type, uniform, c.make(type, uniform, depth))


def function(c: Context, callees: list[Function]) -> Lines:
    """Defines a function, and adds it to `callees`."""
    qualifiers = ["inout", *c.rng.choices(("in", "in", "inout"), k=c.rng.randint(1, 2))]
    parameters = tuple((qualifier, Variable(c.name("p"), c.any_type(), c.uniform())) for qualifier in qualifiers)
    c.variables = [variable for _, variable in parameters]
    result, name = c.any_type(), c.name("f")
    body = Body(result, list(callees), budget=3)
    lines = _block(c, Place(body, c.rng.randint(1, 2), tuple(c.variables), deep=True))
    lines.append(f"return {c.make(result, c.uniform())};")
    callees.append(Function(name, result, parameters, body.steps))
    signature = ", ".join(f"{qualifier} {v.type} {v.name}" for qualifier, v in parameters)
    return [f"{result} {name}({signature}) {{", *_indent(lines), "}"]


def main_body(c: Context, callees: list[Function], budget: int, held_words: tuple[int, int]) -> Lines:
    """`held_words` is how many scalar and vector registers stay in use throughout."""
    c.variables = []
    lines = [_declare(c, type, uniform, 1) for type, uniform in ((UINT, True), (UINT, False), (BOOL, c.uniform()))]
    lines += [_declare(c, c.any_type(), c.uniform(), 1) for _ in range(c.rng.randint(2, 4))]
    for uniform, words in zip((True, False), held_words, strict=True):
        lines += hold_values(c, uniform, words)
    declared = tuple(c.variables)
    place = Place(Body(None, callees, budget), min(budget // 4 + 1, 4), declared)
    blocks = [_block(c, replace(place, deep=True))]
    while place.body.budget > 0:
        blocks.append(_block(c, place))
    for block in blocks:
        if c.has(cooperation.COOPERATIVE) and (block is blocks[0] or c.chance(0.3)):
            block = [*block, *_together(c, place), *_together(c, place)]
        lines += block
    return _indent([*lines, *(observe(c, variable) for variable in reversed(declared))])


def _together(c: Context, place: Place) -> Lines:
    """A statement for the whole workgroup, perhaps in a loop that all go round equally often."""
    outer = len(c.variables)
    lines = [*cooperation.TOGETHER.make(c, None), observe(c, c.variables[-1]), *_assign(c, place)]
    del c.variables[outer:]
    if c.chance(0.8):
        return lines
    return ["for (uint turn = 0u; turn <= (push.words[0] & 1u); turn++) {", *_indent(lines), "}"]


def _inside(c: Context, place: Place, uniform: bool) -> Place:
    """Uniform variables are seldom written under a divergent condition, or little would stay uniform."""
    writable = tuple(v for v in place.writable if uniform or not v.uniform or c.chance(0.15))
    return replace(place, nesting=place.nesting - 1, writable=writable)


def _block(c: Context, place: Place) -> Lines:
    outer = len(c.variables)
    count = c.rng.randint(1, 3) if place.body.budget > 0 else 1
    deep_at = c.rng.randrange(count) if place.deep and place.nesting else None
    lines: Lines = []
    for index in range(count):
        place.body.budget -= 1
        if c.chance(0.15):
            lines.append(_declare(c, c.any_type(), c.uniform()))
            place = replace(place, writable=(*place.writable, c.variables[-1]))
        nests = index == deep_at or (place.nesting and place.body.budget > 0 and c.chance(0.3))
        lines += (_CONSTRUCTS if nests else _SIMPLE).make(c, replace(place, deep=index == deep_at))
    lines += [observe(c, variable) for variable in c.variables[outer:]]
    del c.variables[outer:]
    return lines


def _jump(c: Context, place: Place) -> str:
    jumps = ["break;"] * (3 * place.can_break) + ["continue;"] * (3 * place.in_loop)
    if place.body.result:
        jumps += [f"return {c.make(place.body.result, c.uniform(), 1)};"] * 3
    elif not c.has(cooperation.COOPERATIVE):
        # Most lanes should go on, or the rest of the kernel would test nothing.
        guard = f"if (({c.make(UINT, False, 1)} + id) % 5u == 1u) " * c.chance(0.9)
        jumps.append(f"{{ {guard}{{ finish({c.rng.getrandbits(16)}u); return; }} }}")
    return c.rng.choice(jumps or ["trace++;"])


def _arm(c: Context, place: Place) -> Lines:
    lines = _block(c, place)
    if c.chance(0.2 if place.can_break or place.body.result else 0.03):
        lines.append(_jump(c, place))
    return _indent(lines)


def _write(c: Context, variable: Variable, uniform: bool) -> Lines:
    target, type = c.locate(variable.name, uniform), variable.type
    if type.width > 1 and c.chance(0.1):
        target, type = target + c.locate(f"[#{type.width}]", uniform), type.scalar
    elif type.width > 1 and c.chance(0.35):
        # Under the Vulkan memory model, glslang 16.6 writes a broken load for a permutation of all of a cell.
        lanes = c.rng.sample("xyzw"[: type.width], c.rng.randint(1, type.width - (variable in c.cells)))
        target, type = f"{target}.{''.join(lanes)}", type.times(len(lanes))
    operator = c.rng.choice(("=", "=", "+=", "-=", "^=")) if type.is_integer else "="
    return [f"{target} {operator} {c.make(type, uniform, c.rng.choice((0, 1, 2, 2, 2, 3)))};"]


def _mark(c: Context, place: Place) -> Lines:
    return [f"trace = trace * 33u + {c.make(UINT, c.uniform(), 2)};"]


def _assign(c: Context, place: Place) -> Lines:
    if not place.writable:
        return _mark(c, place)
    variable = c.rng.choice(place.writable)
    return _write(c, variable, variable.uniform)


def _guarded_jump(c: Context, place: Place) -> Lines:
    return [f"if ({c.condition(c.uniform())}) {_jump(c, place)}"]


_SIMPLE.add(12)(_assign)
_SIMPLE.add(4)(_mark)
_SIMPLE.add(2)(_guarded_jump)
_SIMPLE.add(14, Feature.ATOMICS)(lambda c, _: cooperation.atomic(c))
_SIMPLE.add(18, Feature.APPROXIMATE)(lambda c, _: inexact.approximate(c))


@_SIMPLE.add(2)
@_SIMPLE.add(10, _WITH_CELLS)
def _store(c: Context, place: Place) -> Lines:
    return _write(c, c.rng.choice(c.cells), c.uniform())


@_SIMPLE.add(1)
def _adjacent_stores(c: Context, place: Place) -> Lines:
    first = c.locate(f"#{OWN_WORDS - 4}", c.uniform())
    offsets = c.rng.choices(range(4), k=3) if c.chance(0.3) else range(c.rng.randint(2, 4))
    stores = " ".join(f"results[at + {offset}u] = {c.make(UINT, c.uniform(), 1)};" for offset in offsets)
    return [f"{{ uint at = own + {first}; {stores} }}"]


@_SIMPLE.add(4, Feature.ROBUST)
def _store_past_the_end(c: Context, place: Place) -> Lines:
    beyond = STRIDE * c.invocations + c.rng.choice((0, 0, 1, 1000, 1 << 20))
    index = f"({c.condition(c.uniform())} ? own : {beyond}u) + {c.rng.randrange(2)}u"
    return [c.rng.choice(("results[{}] = {};", "atomicAdd(results[{}], {});")).format(index, c.make(UINT, False, 1))]


@_SIMPLE.add(3, FLOATS)
def _store_floats(c: Context, place: Place) -> Lines:
    """The values are never zero, whose sign could differ."""
    type = c.float_type(c.rng.randint(1, 4))
    lanes = "xyzw"[c.rng.randint(0, 4 - type.width) :][: type.width]
    half_step = type.literal(2.0 ** -(STORED[type.bits].fraction + 1))
    return [f"stored{type.bits}[id].{lanes} = {c.make(type, c.uniform())} + {half_step};"]


@_SIMPLE.add(2, Feature.AGGREGATES | Feature.RECORDS)
def _copy_whole(c: Context, place: Place) -> Lines | None:
    names = c.rng.choice(c.alike)
    return ["{} = {};".format(*c.rng.sample(names, 2))] if len(names) > 1 else None


@_SIMPLE.add(1)
def _swap(c: Context, place: Place) -> Lines | None:
    """In a loop this makes phis that copy in a cycle."""
    a = c.rng.choice(place.writable) if place.writable else None
    if not a or not (others := [b for b in place.writable if b != a and (b.type, b.uniform) == (a.type, a.uniform)]):
        return None
    b = c.rng.choice(others)
    return [f"{{ {a.type} held = {a.name}; {a.name} = {b.name}; {b.name} = held; }}"]


@_SIMPLE.add(1)
def _two_results(c: Context, place: Place) -> Lines:
    name = c.rng.choice(("umulExtended", "imulExtended", "uaddCarry", "usubBorrow"))
    type, uniform = (INT if name[0] == "i" else UINT).times(c.rng.choice((1, 1, 1, 2))), c.uniform()
    operands = ", ".join(c.make(type, uniform, 1) for _ in range(2))
    high, low = c.name("v"), c.name("v")
    c.variables += [Variable(high, type, uniform), Variable(low, type, uniform)]
    call = f"{name}({operands}, {high}, {low})" if "mul" in name else f"{low} = {name}({operands}, {high})"
    return [f"{type} {high}, {low}; {call};"]


@_SIMPLE.add(4)
def _call(c: Context, place: Place) -> Lines | None:
    body = place.body
    affordable = [f for f in body.callees if body.steps + f.steps * place.repeats <= _MOST_STEPS]
    if not affordable or body.budget < -3:
        return None
    callee = c.rng.choice(affordable)
    body.steps += callee.steps * place.repeats
    body.budget -= 5
    lines: Lines = []
    arguments: list[str] = []
    for qualifier, parameter in callee.parameters:
        if qualifier == "in":
            arguments.append(c.make(parameter.type, parameter.uniform, 1))
            continue
        # The order in which arguments are copied back is undefined, so none is passed twice.
        fits = [v for v in place.writable if v.type == parameter.type and v.name not in arguments]
        if not fits:
            lines.append(_declare(c, parameter.type, parameter.uniform, 0))
        arguments.append(c.rng.choice(fits or c.variables[-1:]).name)
    return [*lines, c.new_variable(callee.result, c.uniform(), f"{callee.name}({', '.join(arguments)})")]


def _hint(c: Context, *attributes: str) -> str:
    return f"[[{c.rng.choice(attributes)}]] " if c.chance(0.3) else ""


@_CONSTRUCTS.add(5)
def _if(c: Context, place: Place) -> Lines:
    uniform = c.uniform()
    inside = _inside(c, place, uniform)
    lines = [f"{_hint(c, 'flatten', 'dont_flatten')}if ({c.condition(uniform)}) {{"]
    if c.chance(0.45):
        return [*lines, *_arm(c, inside), "}"]
    first, second = c.rng.sample((inside, replace(inside, deep=False)), 2)
    return [*lines, *_arm(c, first), "} else {", *_arm(c, second), "}"]


@_CONSTRUCTS.add(2)
def _switch(c: Context, place: Place) -> Lines:
    uniform = c.uniform()
    inside = replace(_inside(c, place, uniform), can_break=True)
    type = c.rng.choice((UINT, INT))
    first, suffix = (0, "u") if type == UINT else (-3, "")
    selector = f"{type}({c.make(UINT, uniform, 1)} % 5u) + {first}{suffix}"
    labels = [f"case {first + value}{suffix}:" for value in c.rng.sample(range(5), c.rng.randint(2, 3))]
    if c.chance(0.7):
        labels.insert(c.rng.randint(0, len(labels)), "default:")
    lines = [f"switch ({selector}) {{"]
    while labels:
        group = [labels.pop(0) for _ in range(2 if len(labels) > 1 and c.chance(0.3) else 1)]
        body = _block(c, inside)
        inside = replace(inside, deep=False)
        if (ending := c.rng.random()) < 0.65:  # Otherwise it falls through.
            body.append("break;" if ending > 0.1 else _jump(c, inside))
        lines += _indent([f"{' '.join(group)} {{", *_indent(body), "}"])
    return [*lines, "}"]


def _counted_head(c: Context) -> tuple[str, str]:
    """The declaration and head of a loop with constant bounds, which may count down, or through zero."""
    type, step = c.rng.choice((INT, INT, c.integer_type())), c.rng.choice((1, 1, 1, 2, 3, -1, -2))
    first, trips = c.rng.choice((0, 0, 0, 1, 9, -2)), c.rng.choice((0, 1, 2, 2, 3, 3, 4, 4))
    end = first + trips * step
    tests = [("!=", end)]
    if type.kind == "int" or min(first, end, end - step) >= 0:
        tests += [("<", end), ("<", end), ("<=", end - step)] if step > 0 else [(">", end), (">=", end - step)]
    operator, bound = c.rng.choice(tests)
    declaration = c.new_variable(type, True, type.literal(first))
    i = c.variables[-1].name
    return declaration, f"for (; {i} {operator} {type.literal(bound)}; {i} += {type.literal(step)}) {{"


@_CONSTRUCTS.add(5)
def _loop(c: Context, place: Place) -> Lines:
    """The counter outlives the loop: uniform inside, it is divergent after lanes leave at different times."""
    repeats = place.repeats * _MOST_TRIPS
    place.body.steps += repeats
    if counted := c.chance(0.35):
        (declaration, head), tail = _counted_head(c), "}"
    else:
        # A bound that is read again each time round may change, but never past the most.
        trips = f"({c.make(UINT, c.uniform(), 1)} % {_MOST_TRIPS}u + {int(c.chance(0.8))}u)"
        declaration = c.new_variable(UINT, True, "0u")
        i = c.variables[-1].name
        head, tail = c.rng.choice(
            (
                (f"for (; {i} < {trips}; ++{i}) {{", "}"),
                (f"for (; {i} < {trips}; ++{i}) {{", "}"),
                (f"while ({i}++ < {trips}) {{", "}"),
                ("do {", f"}} while (++{i} < {trips});"),
                (f"while (true) {{ if (++{i} > {trips}) break;", "}"),
            )
        )
    inside = replace(place, nesting=place.nesting - 1, repeats=repeats, in_loop=True, can_break=True)
    body = _block(c, inside)
    if c.chance(0.25 if counted else 0.6):
        body += [*_guarded_jump(c, inside), *_assign(c, inside)]
    if c.chance(0.05):
        body.append(_jump(c, inside) if place.body.result else "break;")
    return [declaration, _hint(c, "unroll", "unroll", "dont_unroll") + head, *_indent(body), tail]
