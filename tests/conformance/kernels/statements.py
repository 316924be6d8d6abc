"""Random GLSL statements: structured control flow that always ends, and that leaves a trace of every path taken.

Each simple statement is one line, and each construct is indented, which is all that the reducer knows of GLSL.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random

from tests.conformance.kernels.expressions import BOOL, INT, OWN_WORDS, UINT, Expressions, Type, Variable

NESTING = 4
_MOST_TRIPS = 4
# lavapipe abandons a shader after 65,535 loop iterations in all.
_MOST_STEPS = 4000

Lines = list[str]


@dataclass(frozen=True)
class Function:
    name: str
    result: Type
    parameters: tuple[tuple[str, Variable], ...]
    """Each parameter after its qualifier."""
    steps: int
    """An upper bound on the loop iterations of one call."""


@dataclass(frozen=True)
class Place:
    """Where a statement stands."""

    result: Type | None
    """What the function returns; None in main."""
    nesting: int
    """How many more constructs may nest here."""
    writable: tuple[Variable, ...] = ()
    repeats: int = 1
    in_loop: bool = False
    can_break: bool = False
    deep: bool = False
    """Whether the block must nest as deep as it may."""


def _indent(lines: Lines) -> Lines:
    return [f"  {line}" for line in lines]


def _observe(variable: Variable) -> str:
    """A statement that makes the result depend on all of a variable."""
    name, width = variable.name, variable.type.width
    parts = [f"uint({name}.{lane}) * {2 * i + 3}u" for i, lane in enumerate("xyzw"[:width])]
    return f"trace = trace * 31u + {' + '.join(parts) if width > 1 else f'uint({name})'};"


class Statements:
    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.expressions = Expressions(rng)
        self.functions: list[Function] = []
        self._names = 0
        self._budget = 0
        self._steps = 0
        # Kernels range from nearly all scalar code to nearly all vector code.
        self._uniform_share = rng.choice((0.15, 0.4, 0.4, 0.7))

    def function(self) -> Lines:
        """Defines a function, which later statements may call."""
        qualifiers = ["inout", *self.rng.choices(("in", "in", "inout"), k=self.rng.randint(1, 2))]
        parameters = tuple((qualifier, self._variable("p", self._type())) for qualifier in qualifiers)
        variables = tuple(variable for _, variable in parameters)
        result, name = self._type(), self._name("f")
        self.expressions.variables, self._budget, self._steps = list(variables), 6, 0
        body = self._block(Place(result, nesting=2, writable=variables, deep=True))
        body.append(f"return {self.expressions.make(result, self._uniform())};")
        self.functions.append(Function(name, result, parameters, self._steps))
        signature = ", ".join(f"{qualifier} {v.type} {v.name}" for qualifier, v in parameters)
        return [f"{result} {name}({signature}) {{", *_indent(body), "}"]

    def main_body(self) -> Lines:
        self.expressions.variables, self._budget, self._steps = [], self.rng.randint(15, 45), 0
        declared = [self._variable("v", type, uniform) for type in (UINT, BOOL) for uniform in (True, False)]
        declared += [self._variable("v", self._type()) for _ in range(self.rng.randint(1, 6))]
        lines = [self._declare(variable) for variable in declared]
        place = Place(None, NESTING, writable=tuple(declared))
        lines += self._block(replace(place, deep=True))
        while self._budget > 0:
            lines += self._block(place)
        return _indent([*lines, *map(_observe, declared)])

    def _name(self, prefix: str) -> str:
        self._names += 1
        return f"{prefix}{self._names}"

    def _uniform(self) -> bool:
        return self.rng.random() < self._uniform_share

    def _type(self) -> Type:
        scalar = self.rng.choice(("uint", "uint", "int", "int", "bool"))
        return Type(scalar, self.rng.choice((1, 1, 1, 1, 1, 1, 2, 3, 4)))

    def _variable(self, prefix: str, type: Type, uniform: bool | None = None) -> Variable:
        return Variable(self._name(prefix), type, self._uniform() if uniform is None else uniform)

    def _declare(self, variable: Variable, value: str | None = None) -> str:
        value = value or self.expressions.make(variable.type, variable.uniform)
        self.expressions.variables.append(variable)
        return f"{variable.type} {variable.name} = {value};"

    def _inside(self, place: Place, uniform: bool) -> Place:
        """Uniform variables are seldom written under a divergent condition, or little would stay uniform."""
        writable = tuple(v for v in place.writable if uniform or not v.uniform or self.rng.random() < 0.15)
        return replace(place, nesting=place.nesting - 1, writable=writable)

    def _block(self, place: Place) -> Lines:
        outer = len(self.expressions.variables)
        count = self.rng.randint(1, 3) if self._budget > 0 else 1
        deep_at = self.rng.randrange(count) if place.deep and place.nesting else None
        lines: Lines = []
        for index in range(count):
            self._budget -= 1
            if self.rng.random() < 0.2:
                local = self._variable("v", self._type())
                lines.append(self._declare(local))
                place = replace(place, writable=(*place.writable, local))
            nests = index == deep_at or (place.nesting and self._budget > 0 and self.rng.random() < 0.4)
            forms = _CONSTRUCTS if nests else _SIMPLE_STATEMENTS
            form = self.rng.choices(list(forms), list(forms.values()))[0]
            lines += form(self, replace(place, deep=index == deep_at))
        lines += map(_observe, self.expressions.variables[outer:])
        del self.expressions.variables[outer:]
        return lines

    def _jump(self, place: Place) -> str:
        jumps = ["break;"] * (3 * place.can_break) + ["continue;"] * (3 * place.in_loop)
        if place.result:
            jumps += [f"return {self.expressions.make(place.result, self._uniform(), 1)};"] * 3
        else:
            # Most lanes should go on, or the rest of the kernel would test nothing.
            guard = f"if (({self.expressions.make(UINT, False, 1)} + id) % 5u == 1u) " * (self.rng.random() < 0.85)
            jumps.append(f"{{ {guard}{{ finish({self.rng.getrandbits(16)}u); return; }} }}")
        return self.rng.choice(jumps)

    def _arm(self, place: Place) -> Lines:
        lines = self._block(place)
        if self.rng.random() < (0.2 if place.can_break or place.result else 0.03):
            lines.append(self._jump(place))
        return _indent(lines)

    def _mark(self, place: Place) -> Lines:
        return [f"trace = trace * 33u + {self.expressions.make(UINT, self._uniform(), 1)};"]

    def _assign(self, place: Place) -> Lines:
        if not place.writable:
            return self._mark(place)
        variable = self.rng.choice(place.writable)
        target, type = variable.name, variable.type
        if type.width > 1 and self.rng.random() < 0.4:
            lanes = self.rng.sample("xyzw"[: type.width], self.rng.randint(1, type.width))
            target, type = f"{target}.{''.join(lanes)}", Type(type.scalar, len(lanes))
        operator = "=" if type.scalar == "bool" else self.rng.choice(("=", "=", "+=", "-=", "^="))
        return [f"{target} {operator} {self.expressions.make(type, variable.uniform, self.rng.randint(0, 3))};"]

    def _swap(self, place: Place) -> Lines:
        """In a loop this makes phis that copy in a cycle."""
        pairs = [(a, b) for a in place.writable for b in place.writable if a.name < b.name and a.type == b.type]
        if not (pairs := [(a, b) for a, b in pairs if a.uniform == b.uniform]):
            return self._assign(place)
        a, b = self.rng.choice(pairs)
        return [f"{{ {a.type} held = {a.name}; {a.name} = {b.name}; {b.name} = held; }}"]

    def _store(self, place: Place) -> Lines:
        index, value = (self.expressions.make(UINT, self._uniform(), depth) for depth in (1, 2))
        return [f"results[own + ({index} & {OWN_WORDS - 1}u)] {self.rng.choice(('=', '+='))} {value};"]

    def _two_results(self, place: Place) -> Lines:
        name = self.rng.choice(("umulExtended", "imulExtended", "uaddCarry", "usubBorrow"))
        type = Type("int" if name[0] == "i" else "uint", self.rng.choice((1, 1, 1, 2)))
        uniform = self._uniform()
        operands = ", ".join(self.expressions.make(type, uniform, 1) for _ in range(2))
        high, low = (self._variable("v", type, uniform) for _ in range(2))
        self.expressions.variables += [high, low]
        call = (
            f"{name}({operands}, {high.name}, {low.name})"
            if "mul" in name
            else f"{low.name} = {name}({operands}, {high.name})"
        )
        return [f"{type} {high.name}, {low.name}; {call};"]

    def _call(self, place: Place) -> Lines:
        affordable = [f for f in self.functions if self._steps + f.steps * place.repeats <= _MOST_STEPS]
        if not affordable:
            return self._assign(place)
        function = self.rng.choice(affordable)
        self._steps += function.steps * place.repeats
        self._budget -= 3
        lines: Lines = []
        arguments: list[str] = []
        for qualifier, parameter in function.parameters:
            if qualifier == "in":
                arguments.append(self.expressions.make(parameter.type, parameter.uniform, 1))
                continue
            # The order in which arguments are copied back is undefined, so none is passed twice.
            fits = [v for v in place.writable if v.type == parameter.type and v.name not in arguments]
            if not fits:
                fits = [self._variable("v", parameter.type, parameter.uniform)]
                lines.append(self._declare(fits[0]))
            arguments.append(self.rng.choice(fits).name)
        return [*lines, self._declare(self._variable("v", function.result), f"{function.name}({', '.join(arguments)})")]

    def _guarded_jump(self, place: Place) -> Lines:
        return [f"if ({self.expressions.condition(self._uniform())}) {self._jump(place)}"]

    def _if(self, place: Place) -> Lines:
        uniform = self._uniform()
        inside = self._inside(place, uniform)
        lines = [f"if ({self.expressions.condition(uniform)}) {{"]
        if self.rng.random() < 0.4:
            return [*lines, *self._arm(inside), "}"]
        first, second = self.rng.sample((inside, replace(inside, deep=False)), 2)
        return [*lines, *self._arm(first), "} else {", *self._arm(second), "}"]

    def _switch(self, place: Place) -> Lines:
        uniform = self._uniform()
        inside = replace(self._inside(place, uniform), can_break=True)
        type = self.rng.choice((UINT, INT))
        first, suffix = (0, "u") if type == UINT else (-3, "")
        selector = f"{type}({self.expressions.make(UINT, uniform, 1)} % 6u) + {first}{suffix}"
        labels = [f"case {first + value}{suffix}:" for value in self.rng.sample(range(6), self.rng.randint(2, 4))]
        if self.rng.random() < 0.7:
            labels.insert(self.rng.randint(0, len(labels)), "default:")
        lines = [f"switch ({selector}) {{"]
        while labels:
            group = [labels.pop(0) for _ in range(2 if len(labels) > 1 and self.rng.random() < 0.3 else 1)]
            body = self._block(inside)
            inside = replace(inside, deep=False)
            if (ending := self.rng.random()) < 0.65:  # Otherwise it falls through.
                body.append("break;" if ending > 0.1 else self._jump(inside))
            lines += _indent([f"{' '.join(group)} {{", *_indent(body), "}"])
        return [*lines, "}"]

    def _loop(self, place: Place) -> Lines:
        """The counter outlives the loop: uniform inside, it is divergent after lanes leave at different times."""
        repeats = place.repeats * _MOST_TRIPS
        self._steps += repeats
        uniform = self._uniform()
        counter = self._variable("i", UINT, True)
        i = counter.name
        if uniform and self.rng.random() < 0.3:
            trips = f"{self.rng.randint(1, _MOST_TRIPS)}u"
        else:
            # A bound that is read again each time round may change, but never past the most.
            trips = f"({self.expressions.make(UINT, uniform, 1)} % {_MOST_TRIPS}u + {int(self.rng.random() < 0.8)}u)"
        declaration = self._declare(counter, "0u")
        head, tail = self.rng.choice(
            (
                (f"for (; {i} < {trips}; ++{i}) {{", "}"),
                (f"for (; {i} < {trips}; ++{i}) {{", "}"),
                (f"while ({i}++ < {trips}) {{", "}"),
                ("do {", f"}} while (++{i} < {trips});"),
                (f"while (true) {{ if (++{i} > {trips}) break;", "}"),
            )
        )
        inside = replace(place, nesting=place.nesting - 1, repeats=repeats, in_loop=True, can_break=True)
        body = self._block(inside)
        if self.rng.random() < 0.6:
            body += [*self._guarded_jump(inside), *self._assign(inside)]
        if self.rng.random() < 0.05:
            body.append(self._jump(inside) if place.result else "break;")
        return [declaration, head, *_indent(body), tail]


# Each form with its weight. A new kind of statement is a method above and a row here.
_Forms = dict[Callable[[Statements, Place], Lines], int]
_SIMPLE_STATEMENTS: _Forms = {
    Statements._assign: 12,
    Statements._mark: 3,
    Statements._swap: 1,
    Statements._store: 3,
    Statements._two_results: 1,
    Statements._call: 2,
    Statements._guarded_jump: 2,
}
_CONSTRUCTS: _Forms = {Statements._if: 5, Statements._loop: 4, Statements._switch: 2}
