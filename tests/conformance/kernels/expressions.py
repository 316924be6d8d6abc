"""Random GLSL expressions. They have no side effects, and are defined for all values of their operands."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random

INPUT_WORDS = 256
"""The length of the read-only buffer; a power of two."""
OWN_WORDS = 8
"""How many words of the output buffer each invocation owns; a power of two."""
TABLE_ROWS = 8
PUSH_WORDS = 4

EDGE_WORDS = (0, 1, 2, 3, 7, 31, 32, 64, 65, 255, 0xFFFF, 0x10000, 0xFFFFFF, 0x1000000, 0x3F800000, 0x7FFFFFFF)


def random_word(rng: Random) -> int:
    """Often a value near the edge of an inline constant, of a narrow multiply or of overflow."""
    kind = rng.random()
    if kind < 0.4:
        return rng.getrandbits(32)
    word = rng.choice(EDGE_WORDS) if kind < 0.7 else rng.getrandbits(rng.randint(1, 31))
    return word ^ 0xFFFFFFFF if rng.random() < 0.3 else word


@dataclass(frozen=True)
class Type:
    scalar: str
    width: int = 1

    def __str__(self) -> str:
        return self.scalar if self.width == 1 else f"{self.scalar[0]}vec{self.width}"

    def of(self, scalar: str) -> "Type":
        return replace(self, scalar=scalar)


UINT, INT, BOOL = Type("uint"), Type("int"), Type("bool")


@dataclass(frozen=True)
class Variable:
    name: str
    type: Type
    uniform: bool
    """Whether it is meant to be the same in every lane. Control flow can make it differ, which is worth testing."""


@dataclass(frozen=True)
class Request:
    """What the expression to be made must be."""

    type: Type
    uniform: bool
    depth: int


_UNIFORM_INPUTS = (
    *(f"push.words[{i}]" for i in range(PUSH_WORDS)),
    "gl_WorkGroupID.x",
    "gl_WorkGroupID.y",
    "gl_WorkGroupSize.x",
    "SPECIALIZED",
    "DERIVED",
)
_DIVERGENT_INPUTS = (
    "gl_LocalInvocationIndex",
    "gl_LocalInvocationID.x",
    "gl_GlobalInvocationID.x",
    "(gl_GlobalInvocationID.y + gl_LocalInvocationID.z)",
    f"words[id & {INPUT_WORDS - 1}u]",
    f"words[(id * 7u + 3u) & {INPUT_WORDS - 1}u]",
)


class Expressions:
    """Makes expressions over `variables`, which the statement generator keeps up to date."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.variables: list[Variable] = []

    def make(self, type: Type, uniform: bool, depth: int = 2) -> str:
        request = Request(type, uniform, depth)
        if depth <= 0:
            return self._leaf(request)
        forms = _BOOLEAN_FORMS if type.scalar == "bool" else _INTEGER_FORMS
        return self.rng.choices(list(forms), list(forms.values()))[0](self, request)

    def condition(self, uniform: bool) -> str:
        return self.make(BOOL, uniform, self.rng.randint(1, 2))

    def _operand(self, request: Request, type: Type | None = None) -> str:
        uniform = request.uniform or self.rng.random() < 0.25
        return self.make(type or request.type, uniform, request.depth - self.rng.randint(1, 2))

    def _operands(self, request: Request, template: str, type: Type | None = None) -> str:
        """Fills {a}, {b} and {c} with operands, and {t} with the result's type."""
        operands = {name: self._operand(request, type) for name in "abc" if f"{{{name}}}" in template}
        return template.format(t=request.type, **operands)

    def _constant(self, type: Type) -> str:
        if type.width > 1:
            return f"{type}({', '.join(self._constant(Type(type.scalar)) for _ in range(type.width))})"
        if type == BOOL:
            return self.rng.choice(("true", "false", "ENABLED"))
        return f"{random_word(self.rng):#x}" + ("u" if type == UINT else "")

    def _read(self, variable: Variable, type: Type) -> str:
        text = variable.name
        if variable.type.width > 1 and (variable.type.width != type.width or self.rng.random() < 0.3):
            text += "." + "".join(self.rng.choices("xyzw"[: variable.type.width], k=type.width))
        elif variable.type.width != type.width:
            return f"{type}({text})"
        return text if variable.type.scalar == type.scalar else f"{type}({text})"

    def _leaf(self, request: Request) -> str:
        type, rng = request.type, self.rng
        boolean = type.scalar == "bool"
        fits = [v for v in self.variables if v.uniform == request.uniform and (v.type.scalar == "bool") == boolean]
        if fits and rng.random() < 0.75:
            return self._read(rng.choice(fits), type)
        if request.uniform and rng.random() < (0.15 if boolean else 0.35):
            return self._constant(type)
        if boolean:
            return self._bit_test(request)
        inputs = _UNIFORM_INPUTS if request.uniform else _DIVERGENT_INPUTS
        return f"{type}({', '.join(rng.choices(inputs, k=type.width))})" if type != UINT else rng.choice(inputs)

    def _arithmetic(self, request: Request) -> str:
        return self._operands(request, f"({{a}} {self.rng.choice('++--**^^&|')} {{b}})")

    def _unary(self, request: Request) -> str:
        forms = ["(~{a})", "(-{a})", "bitfieldReverse({a})", "{t}(bitCount({a}))", "{t}(findLSB({a}))"]
        forms += ["{t}(findMSB({a}))", *(["abs({a})", "sign({a})"] if request.type.scalar == "int" else [])]
        return self._operands(request, self.rng.choice(forms))

    def _min_max(self, request: Request) -> str:
        if self.rng.random() < 0.8:
            return self._operands(request, self.rng.choice(("min({a}, {b})", "max({a}, {b})")))
        low, high = self._leaf(request), self._leaf(request)
        return f"clamp({self._operand(request)}, min({low}, {high}), max({low}, {high}))"

    def _shift(self, request: Request) -> str:
        type = self.rng.choice((UINT, request.type.of("uint")))
        amount = f"({self._operand(request, type)} & 31u)" if self.rng.random() < 0.6 else self.rng.randrange(32)
        return f"({self._operand(request)} {self.rng.choice(('<<', '>>'))} {amount})"

    def _division(self, request: Request) -> str:
        type, operator = request.type, self.rng.choice("/%")
        dividend = self._operand(request)
        if self.rng.random() < 0.3:
            divisor = f"{type}({max(2, random_word(self.rng) & 0x7FFFFFFF)})"
        elif type.scalar == "uint":
            divisor = f"max({self._operand(request)}, 1u)"
        elif operator == "/" and self.rng.random() < 0.5:
            # Never -1, by which the least integer cannot be divided.
            divisor = f"min({self._operand(request)} | int(0x80000000), -2)"
            divisor = self.rng.choice((divisor, f"(-2 - ({self._operand(request)} & 255))"))
        else:
            divisor = f"max({self._operand(request)} & 0x7fffffff, 1)"
        if type.scalar == "int" and operator == "%":
            dividend = f"({dividend} & 0x7fffffff)"  # Vulkan leaves the remainder of a negative number undefined.
        return f"({dividend} {operator} {divisor})"

    def _bit_field(self, request: Request) -> str:
        if self.rng.random() < 0.5:
            start = self.rng.randrange(32)
            field = f"{start}, {self.rng.randint(0, 32 - start)}"
        else:
            offset, bits = self._operand(request, UINT), self._operand(request, UINT)
            field = self.rng.choice((f"int({offset} & 15u), int({bits} % 18u)", f"0, int({bits} % 33u)"))
        call = self.rng.choice(("bitfieldExtract({a}, ", "bitfieldInsert({a}, {b}, "))
        return f"{self._operands(request, call)}{field})"

    def _select(self, request: Request) -> str:
        if self.rng.random() < 0.6:
            return f"({self._operand(request, BOOL)} ? {self._operands(request, '{a} : {b}')})"
        return f"mix({self._operands(request, '{a}, {b}')}, {self._operand(request, request.type.of('bool'))})"

    def _conversion(self, request: Request) -> str:
        other = "bool" if self.rng.random() < 0.3 else {"int": "uint", "uint": "int"}[request.type.scalar]
        return self._operands(request, "{t}({a})", request.type.of(other))

    def _reshape(self, request: Request) -> str:
        type = request.type
        if type.width > 1:
            return f"{type}({', '.join(self._operand(request, Type(type.scalar)) for _ in range(type.width))})"
        width = self.rng.randint(2, 4)
        return f"{self._operand(request, Type(type.scalar, width))}.{self.rng.choice('xyzw'[:width])}"

    def _load(self, request: Request) -> str:
        sources = [f"quads[{{a}} & {INPUT_WORDS // 4 - 1}u]", f"table[{{a}} & {TABLE_ROWS - 1}u]"]
        sources += [f"words[{{a}} & {INPUT_WORDS - 1}u]"] * 2
        if not request.uniform:
            sources += [f"results[own + ({{a}} & {OWN_WORDS - 1}u)]"] * 2
        return self._operands(request, f"{{t}}({self.rng.choice(sources)})", UINT)

    def _bit_test(self, request: Request) -> str:
        """Unlike a comparison of two words, this is true in a known share of the lanes."""
        type = request.type.of("uint")
        value = self.make(type, request.uniform, request.depth - 1)
        mask = self.rng.choice((1, 1, 2, 3, 4, 6, 9, 32))
        return self._compare(request, self.rng.choice(("==", "!=")), f"({value} & {mask}u)", f"{type}(0)")

    def _compare(self, request: Request, operator: str, left: str, right: str) -> str:
        if request.type.width == 1:
            return f"({left} {operator} {right})"
        return f"{_VECTOR_COMPARISONS[operator]}({left}, {right})"

    def _comparison(self, request: Request) -> str:
        type = request.type.of(self.rng.choice(("int", "uint")))
        operator = self.rng.choice(list(_VECTOR_COMPARISONS))
        return self._compare(request, operator, self._operand(request, type), self._operand(request, type))

    def _lane_range(self, request: Request) -> str:
        """Splits a workgroup so that whole waves take one side."""
        if request.uniform:
            return self._bit_test(request)
        bound = self.rng.choice((1, 5, 31, 32, 33, 64))
        return f"{request.type}(gl_LocalInvocationIndex {self.rng.choice(('<', '>='))} {bound}u)"

    def _logic(self, request: Request) -> str:
        scalar = ("({a} && {b})", "({a} || {b})", "({a} ^^ {b})", "({a} == {b})", "(!{a})")
        vector = ("not({a})", "equal({a}, {b})", "notEqual({a}, {b})")
        return self._operands(request, self.rng.choice(scalar if request.type.width == 1 else vector))

    def _vote(self, request: Request) -> str:
        template = self.rng.choice(("{t}(any({a}))", "{t}(all({a}))"))
        return self._operands(request, template, Type("bool", self.rng.randint(2, 4)))


_VECTOR_COMPARISONS = {
    "<": "lessThan",
    "<=": "lessThanEqual",
    ">": "greaterThan",
    ">=": "greaterThanEqual",
    "==": "equal",
    "!=": "notEqual",
}

# Each form with its weight. A new kind of operation is a method above and a row here.
_Forms = dict[Callable[[Expressions, Request], str], int]
_INTEGER_FORMS: _Forms = {
    Expressions._arithmetic: 14,
    Expressions._unary: 3,
    Expressions._min_max: 3,
    Expressions._shift: 3,
    Expressions._division: 2,
    Expressions._bit_field: 1,
    Expressions._select: 3,
    Expressions._conversion: 2,
    Expressions._reshape: 1,
    Expressions._load: 4,
}
_BOOLEAN_FORMS: _Forms = {
    Expressions._bit_test: 7,
    Expressions._comparison: 5,
    Expressions._logic: 4,
    Expressions._leaf: 4,
    Expressions._lane_range: 1,
    Expressions._select: 1,
    Expressions._vote: 1,
}
