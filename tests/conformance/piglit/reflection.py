"""Finds a module's uniforms, images and vertex inputs by the names that a shader test gives them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from tests.support.spirv import Module, Op, text

_ARRAY_STRIDE, _MATRIX_STRIDE, _LOCATION, _BINDING, _SET, _OFFSET = 6, 7, 30, 33, 34, 35
_INPUT = 1


@dataclass(frozen=True)
class Uniform:
    binding: str
    offset: int
    matrix_stride: int
    is_float: bool


@dataclass
class Interface:
    """A binding is SET:BINDING."""

    blocks: dict[str, int] = field(default_factory=dict)
    """A size that is enough for each binding of loose uniforms."""
    uniforms: dict[str, list[Uniform]] = field(default_factory=dict)
    images: dict[str, str] = field(default_factory=dict)
    attributes: dict[str, int] = field(default_factory=dict)
    others: list[str] = field(default_factory=list)
    """The resources that a test cannot be given."""


class _Reader:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.names = {words[0]: text(words[1:]) for words in module.all(Op.NAME)}
        self.member_names = {words[:2]: text(words[2:]) for words in module.all(Op.MEMBER_NAME)}
        self.member_values = {words[:3]: words[-1] for words in module.all(Op.MEMBER_DECORATE)}
        self.strides = module.decorated(_ARRAY_STRIDE)
        kinds = (op for op in Op if op.name.startswith("TYPE_"))
        self.types = {words[0]: (op, words[1:]) for op in kinds for words in module.all(op)}

    def is_float(self, type_id: int) -> bool:
        op, words = self.types.get(type_id, (None, ()))
        return self.is_float(words[0]) if op in (Op.TYPE_VECTOR, Op.TYPE_MATRIX) else op == Op.TYPE_FLOAT

    def leaves(self, name: str, type_id: int, at: Uniform) -> Iterator[tuple[str, Uniform]]:
        op, words = self.types.get(type_id, (None, ()))
        if op == Op.TYPE_STRUCT:
            for i, member in enumerate(words):
                offset = at.offset + self.member_values[type_id, i, _OFFSET]
                place = Uniform(at.binding, offset, self.member_values.get((type_id, i, _MATRIX_STRIDE), 0), False)
                yield from self.leaves(f"{name}.{self.member_names[type_id, i]}".lstrip("."), member, place)
        elif op == Op.TYPE_ARRAY:
            for i in range(self.module.constant(words[1], {}) or 0):
                place = Uniform(at.binding, at.offset + i * self.strides[type_id], at.matrix_stride, False)
                yield from self.leaves(f"{name}[{i}]", words[0], place)
        else:
            yield name, Uniform(at.binding, at.offset, at.matrix_stride, self.is_float(type_id))

    def add_to(self, interface: Interface) -> None:
        largest_uniform = 128
        sets, bindings, locations = map(self.module.decorated, (_SET, _BINDING, _LOCATION))
        for pointer, variable, storage, *_ in self.module.all(Op.VARIABLE):
            name, type_id = self.names.get(variable, ""), self.types[pointer][1][1]
            if storage == _INPUT and variable in locations and self.module.stage() == "vert":
                interface.attributes[name] = locations[variable]
            if variable not in bindings:
                continue
            binding = f"{sets.get(variable, 0)}:{bindings[variable]}"
            if self.names.get(type_id) == "gl_DefaultUniformBlock":
                for path, uniform in self.leaves("", type_id, Uniform(binding, 0, 0, False)):
                    interface.uniforms.setdefault(path, []).append(uniform)
                    interface.blocks[binding] = max(interface.blocks.get(binding, 0), uniform.offset + largest_uniform)
            elif self.types.get(type_id, (None,))[0] in (Op.TYPE_IMAGE, Op.TYPE_SAMPLED_IMAGE):
                interface.images[name] = binding
            else:
                interface.others.append(name or self.names.get(type_id, binding))


def reflect(modules: list[Module]) -> Interface:
    interface = Interface()
    for module in modules:
        _Reader(module).add_to(interface)
    return interface
