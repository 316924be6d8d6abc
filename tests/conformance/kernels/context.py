"""What every part of the generator shares while it makes one kernel."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Flag, auto
from functools import cached_property
from random import Random
from typing import Generic, TypeVar

from tests.conformance.kernels.values import BOOL, UINT, Type, Variable
from tests.support.launch import Launch


class Feature(Flag):
    """Parts of the language beyond 32-bit integers and control flow. A kernel has few, and uses them often."""

    INT8 = auto()
    INT16 = auto()
    INT64 = auto()
    FLOAT16 = auto()
    FLOAT32 = auto()
    FLOAT64 = auto()
    MATRICES = auto()
    ROUNDING = auto()
    SPECIAL_FLOATS = auto()
    APPROXIMATE = auto()
    DOT_PRODUCTS = auto()
    AGGREGATES = auto()
    RECORDS = auto()
    BUFFER_ARRAYS = auto()
    ADDRESSES = auto()
    SHARED = auto()
    ATOMICS = auto()
    ROBUST = auto()
    CLUSTERS = auto()
    SUBGROUPS = auto()
    PRESSURE = auto()


NO_FEATURES = Feature(0)
FLOATS = Feature.FLOAT16 | Feature.FLOAT32 | Feature.FLOAT64
Lines = list[str]


@dataclass(frozen=True)
class Request:
    """What the expression to be made must be."""

    type: Type
    uniform: bool
    depth: int


@dataclass
class Context:
    rng: Random
    features: Feature
    group_size: int
    launch: Launch
    makers: Mapping[str, Callable[["Context", Request], str]]
    """For each kind of type. Their expressions have no side effects, and are defined for all operands."""
    uniform_share: float

    variables: list[Variable] = field(default_factory=list)
    """Those in scope."""
    tables: list[Variable] = field(default_factory=list)
    """Read-only memory."""
    cells: list[Variable] = field(default_factory=list)
    """Memory that belongs to one invocation."""
    alike: list[list[str]] = field(default_factory=list)
    """Groups of global aggregates that can be assigned to each other."""
    extensions: dict[str, None] = field(default_factory=dict)
    declarations: dict[str, None] = field(default_factory=dict)
    setup: Lines = field(default_factory=list)
    """What main does first, and `ending` what it does last."""
    ending: Lines = field(default_factory=list)
    _names: int = 0

    def has(self, features: Feature) -> bool:
        return bool(self.features & features)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def uniform(self) -> bool:
        return self.chance(self.uniform_share)

    def name(self, prefix: str) -> str:
        self._names += 1
        return f"{prefix}{self._names}"

    def require(self, *extensions: str) -> None:
        self.extensions |= dict.fromkeys(extensions)

    def declare(self, text: str) -> None:
        """Puts text at the top of the kernel, once."""
        self.declarations[text] = None

    def bind(self, contents: bytes) -> int:
        """Adds a buffer, and returns its binding."""
        binding = len(self.launch.buffers)
        self.launch.buffers[binding] = contents
        return binding

    @cached_property
    def invocations(self) -> int:
        return self.group_size * self.launch.groups[0] * self.launch.groups[1] * self.launch.groups[2]

    @cached_property
    def integer_bits(self) -> list[int]:
        sizes = {Feature.INT8: 8, Feature.INT16: 16, Feature.INT64: 64}
        return [32, *(bits for feature, bits in sizes.items() if self.has(feature))]

    @cached_property
    def float_bits(self) -> list[int]:
        sizes = {Feature.FLOAT16: 16, Feature.FLOAT32: 32, Feature.FLOAT64: 64}
        return [bits for feature, bits in sizes.items() if self.has(feature)]

    def any_width(self) -> int:
        return self.rng.choice((1, 1, 1, 1, 1, 1, 2, 2, 3, 4))

    def integer_type(self, width: int = 1) -> Type:
        return Type(self.rng.choice(("int", "uint")), self.rng.choice(self.integer_bits + self.integer_bits[1:]), width)

    def float_type(self, width: int = 1) -> Type:
        return Type("float", self.rng.choice(self.float_bits), width)

    def any_type(self) -> Type:
        width = self.any_width()
        if self.float_bits and self.chance(0.55):
            return self.float_type(width)
        return BOOL.times(width) if self.chance(0.15) else self.integer_type(width)

    def make(self, type: Type, uniform: bool, depth: int = 2) -> str:
        return self.makers[type.kind](self, Request(type, uniform, depth))

    def condition(self, uniform: bool) -> str:
        return self.make(BOOL, uniform, self.rng.randint(1, 2))

    def below(self, request: Request, type: Type | None = None) -> Request:
        """The request for an operand."""
        return Request(
            type or request.type, request.uniform or self.chance(0.25), request.depth - self.rng.randint(1, 2)
        )

    def operand(self, request: Request, type: Type | None = None) -> str:
        inner = self.below(request, type)
        return self.makers[inner.type.kind](self, inner)

    def fill(self, request: Request, template: str, type: Type | None = None, **more: object) -> str:
        """Fills {a}, {b} and {c} with operands, and {t} with the result's type."""
        operands = {name: self.operand(request, type) for name in "abc" if f"{{{name}}}" in template}
        return template.format(t=request.type, **operands, **more)

    def locate(self, name: str, uniform: bool, depth: int = 0) -> str:
        """Chooses the indices in a variable's name."""

        def index(match: re.Match[str]) -> str:
            count = int(match[2])
            if self.chance(0.3 if depth >= 0 else 0.7):
                return f"{self.rng.randrange(count)}u"
            if match[1] == "@":
                value = self.rng.choice(("push.words[1]", "gl_WorkGroupID.x"))
            elif depth < 0:
                value = "push.words[2]" if uniform else "id"
            else:
                value = self.make(UINT, uniform or self.chance(0.25), depth - 1)
            return f"({value} % {count}u)" if count & (count - 1) else f"({value} & {count - 1}u)"

        return re.sub(r"([#@])(\d+)", index, name)

    def read(self, variable: Variable, request: Request) -> str:
        """A variable, swizzled and converted to the requested type."""
        type, own = request.type, variable.type
        text = self.locate(variable.name, request.uniform, request.depth)
        if own.width > 1 and type.width == 1 and self.chance(0.15):
            text += self.locate(f"[#{own.width}]", request.uniform, request.depth)
        elif own.width > 1 and (own.width != type.width or self.chance(0.3)):
            text += "." + "".join(self.rng.choices("xyzw"[: own.width], k=type.width))
        elif own.width != type.width:
            return f"{type}({text})"
        return text if own.scalar == type.scalar else f"{type}({text})"

    def in_memory(self, request: Request) -> list[Variable]:
        return self.tables if request.uniform else self.tables + self.cells

    def new_variable(self, type: Type, uniform: bool, value: str) -> str:
        """Brings a variable into scope, and returns its declaration."""
        self.variables.append(Variable(self.name("v"), type, uniform))
        return f"{type} {self.variables[-1].name} = {value};"


Argument = TypeVar("Argument")
Made = TypeVar("Made")


class Forms(Generic[Argument, Made]):
    """Weighted ways to make something. A form returns None where it does not apply."""

    def __init__(self) -> None:
        self._rows: list[tuple[Callable[[Context, Argument], Made | None], int, Feature]] = []
        self._weights: dict[Feature, list[int]] = {}

    def add(
        self, weight: int, needs: Feature = NO_FEATURES
    ) -> Callable[[Callable[[Context, Argument], Made | None]], Callable[[Context, Argument], Made | None]]:
        """Decorates a form, for kernels that have any of the features in `needs`."""

        def register(form: Callable[[Context, Argument], Made | None]) -> Callable[[Context, Argument], Made | None]:
            self._rows.append((form, weight, needs))
            return form

        return register

    def make(self, context: Context, argument: Argument) -> Made:
        if context.features not in self._weights:
            self._weights[context.features] = [w * (not needs or context.has(needs)) for _, w, needs in self._rows]
        while True:
            [(form, _, _)] = context.rng.choices(self._rows, self._weights[context.features])
            if (made := form(context, argument)) is not None:
                return made
