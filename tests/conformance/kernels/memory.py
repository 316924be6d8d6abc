"""Declares a kernel's buffers, shared memory, private aggregates and constant tables."""

import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from tests.conformance.kernels import floats, integers
from tests.conformance.kernels.context import FLOATS, Context, Feature, Lines
from tests.conformance.kernels.inexact import NEAR_TOLERANCES
from tests.conformance.kernels.integers import INPUT_WORDS
from tests.conformance.kernels.values import FLOAT, UINT, Type, Variable, random_words

OWN_WORDS = 8
"""How many words of `results` each invocation owns. Its trace follows them."""
STRIDE = 12
NEAR_BINDING = 3
_TABLE_ROWS = 8
_PUSH_WORDS = 13
_REALS = 64
_MOST_RECORD_BYTES = 160


def observe(c: Context, variable: Variable) -> str:
    """A statement that makes the result depend on all of a variable."""
    name, type, loops = variable.name, variable.type, ""
    while "#" in name:
        before, _, after = name.partition("#")
        count, _, after = after.partition("]")
        counter = c.name("k")
        name, loops = (
            f"{before}{counter}]{after}",
            f"{loops}for (uint {counter} = 0u; {counter} < {count}u; {counter}++) ",
        )
    if type.kind == "float":
        return f"{loops}trace = trace * 31u + {floats.bits_of(c, type, name)};"
    parts = [f"{name}[{i}]" for i in range(type.width)] if type.width > 1 else [name]
    words = [f"uint({part}{shift})" for part in parts for shift in ("", " >> 32")[: 1 + (type.bits == 64)]]
    return f"{loops}trace = trace * 31u + {' + '.join(f'{word} * {2 * i + 1}u' for i, word in enumerate(words))};"


@dataclass(frozen=True)
class Shape:
    """A type of any depth: a leaf, or parts that are reached by the suffixes in `steps`."""

    name: str
    leaf: Type | None = None
    parts: tuple["Shape", ...] = ()
    steps: tuple[str, ...] = ()

    def variables(self, path: str) -> Iterator[Variable]:
        if self.leaf:
            yield Variable(path, self.leaf)
        for part, step in zip(self.parts, self.steps, strict=False):
            yield from part.variables(path + step)

    def value(self, leaf_value: Callable[[Type], str]) -> str:
        if self.leaf:
            return leaf_value(self.leaf)
        return f"{self.name}({', '.join(part.value(leaf_value) for part in self.parts)})"

    def layout(self) -> tuple[int, int]:
        """The size and alignment under std430, which the scalar layout never exceeds."""
        if self.leaf:
            size = self.leaf.bits // 8 * (self.leaf.width + (self.leaf.width == 3))
            return size, size
        size, alignment = 0, 1
        for part_size, part_alignment in map(Shape.layout, self.parts):
            size, alignment = size + -size % part_alignment + part_size, max(alignment, part_alignment)
        return size + -size % alignment, alignment


def _array(element: Shape, length: int) -> Shape:
    base, bracket, rest = element.name.partition("[")
    return Shape(f"{base}[{length}]{bracket}{rest}", parts=(element,) * length, steps=(f"[#{length}]",))


def _struct(c: Context, leaf_type: Callable[[], Type], nesting: int = 1) -> Shape:
    members = tuple(_member(c, leaf_type, nesting) for _ in range(c.rng.randint(2, 3)))
    name = c.name("S")
    c.declare(f"struct {name} {{ {' '.join(f'{member.name} m{i};' for i, member in enumerate(members))} }};")
    return Shape(name, parts=members, steps=tuple(f".m{i}" for i in range(len(members))))


def _member(c: Context, leaf_type: Callable[[], Type], nesting: int) -> Shape:
    type = leaf_type()
    shape = _struct(c, leaf_type, 0) if nesting and c.chance(0.15) else Shape(str(type), type)
    if shape.leaf and type.kind == "float" and type.width > 1 and c.chance(0.5):
        return Shape(floats.matrix_name(type, 2), parts=(shape,) * 2, steps=("[#2]",))
    return _array(shape, c.rng.randint(2, 3)) if nesting and c.chance(0.35) else shape


def _constant(c: Context, type: Type) -> str:
    if type.kind == "bool":
        return f"{type}({c.rng.randrange(2)})"
    return floats.constant(c.rng, type) if type.kind == "float" else integers.constant(c.rng, type)


def _declare_inputs(c: Context) -> None:
    """The read-only words in several types, the uniform table and the push constants."""
    binding = c.bind(random_words(c.rng, INPUT_WORDS))
    views = {"words": UINT, "quads": UINT.times(4)}
    for bits, name in {8: "bytes", 16: "shorts", 64: "longs"}.items():
        if bits in c.integer_bits:
            views |= {name: Type("uint", bits), f"{name}_in_rows": Type("int", bits, c.rng.randint(2, 4))}
    if c.chance(0.3):
        views["triples"] = UINT.times(3)
    for name, type in views.items():
        c.declare(f"layout(binding = {binding}, scalar) readonly buffer View_{name} {{ {type} {name}[]; }};")
        size = type.bits // 8 * type.width
        # Robust access may drop all of a vector that straddles the end, or only a part.
        past_the_end = c.has(Feature.ROBUST) and INPUT_WORDS * 4 % size == 0
        c.tables.append(Variable(f"{name}[#{INPUT_WORDS * 4 // size * (1 + past_the_end)}]", type))
    binding = c.bind(random_words(c.rng, _TABLE_ROWS * 4))
    c.declare(f"layout(binding = {binding}) uniform Table {{ uvec4 table[{_TABLE_ROWS}]; }};")
    c.tables += [Variable(f"table[#{_TABLE_ROWS}]", UINT.times(4)), Variable("push.words[#4]", UINT)]
    if c.chance(0.2):
        c.tables.append(Variable("uint(quads.length())", UINT))

    c.launch.push_constants = random_words(c.rng, _PUSH_WORDS)
    members = {0: "uint words[4]", 48: "uint last"}
    if c.has(Feature.ADDRESSES):
        members |= {16: "uint64_t source", 24: "uvec2 destination"}
    for offset, type in {32: Type("uint", 8, 4), 36: Type("int", 16, 2), 40: Type("uint", 64)}.items():
        if type.bits in c.integer_bits:
            members[offset] = f"{type} at{offset}"
            c.tables.append(Variable(f"push.at{offset}", type))
    body = " ".join(f"layout(offset = {offset}) {member};" for offset, member in sorted(members.items()))
    c.declare(f"layout(push_constant) uniform Push {{ {body} }} push;")


def _declare_floats(c: Context) -> None:
    for bits, code in {16: "e", 32: "f", 64: "d"}.items():
        if bits not in c.float_bits:
            continue
        binding = c.bind(struct.pack(f"<{_REALS}{code}", *(floats.random_real(c.rng, bits) for _ in range(_REALS))))
        for type in (Type("float", bits), Type("float", bits, c.rng.randint(2, 4))):
            c.declare(f"layout(binding = {binding}, scalar) readonly buffer Of_{type} {{ {type} {type}_in[]; }};")
            c.tables.append(Variable(f"{type}_in[#{_REALS // type.width}]", type))
        if bits == 32 and c.has(Feature.MATRICES):
            matrices = {"by_columns": "mat4", "by_rows": "mat4", "narrow_by_rows": "mat2x3"}
            for name, matrix in matrices.items():
                layout = f"binding = {binding}, {'row' if 'rows' in name else 'column'}_major"
                c.declare(f"layout({layout}) readonly buffer M_{name} {{ {matrix} {name}[]; }};")
                c.tables.append(Variable(f"{name}[#4][#2]", FLOAT.times(int(matrix[-1]))))
        type = Type("float", bits, 4)
        binding = c.bind(bytes(c.invocations * bits // 2))
        c.declare(f"layout(binding = {binding}) writeonly buffer Out{bits} {{ {type} stored{bits}[]; }};")


def _declare_private(c: Context) -> None:
    type = c.any_type()
    array = _array(Shape(str(type), type), c.rng.choice((2, 3, 4, 5, 8, 12 if type.width == 1 else 2)))
    if type.width == 1 and len(array.parts) < 4:
        array = _array(array, 2)
    shape = c.rng.choice((array, _struct(c, c.any_type)))
    table, names = c.name("TABLE"), [c.name("own_copy") for _ in range(c.rng.randint(1, 2))]
    c.declare(f"const {shape.name} {table} = {shape.value(lambda type: _constant(c, type))};")
    c.declare(f"{shape.name} {', '.join(names)};")
    c.setup.append(f"{names[0]} = {shape.value(lambda type: c.make(type, c.uniform(), 0))};")
    c.setup += [f"{name} = {table};" for name in names[1:]]
    c.tables += shape.variables(table)
    c.alike.append(names)
    for name in names:
        c.cells += shape.variables(name)
    c.ending += [observe(c, variable) for variable in shape.variables(names[-1])]


def _small_struct(c: Context, leaf_type: Callable[[], Type]) -> Shape:
    while (shape := _struct(c, leaf_type)).layout()[0] > _MOST_RECORD_BYTES:
        pass
    return shape


def _declare_records(c: Context) -> None:
    """A structure for each invocation, often unaligned, and a table of them."""
    shape = _small_struct(c, lambda: c.integer_type(c.rng.randint(1, 4)))
    layout, size = c.rng.choice(("scalar", "scalar", "std430")), shape.layout()[0]
    binding = c.bind(c.rng.randbytes(4 * -(-size * c.invocations // 4)))
    c.declare(f"layout(binding = {binding}, {layout}) buffer Records {{ {shape.name} records[]; }};")
    binding, storage = c.bind(c.rng.randbytes(size * 16)), c.rng.choice(("uniform", "readonly buffer"))
    c.declare(f"layout(binding = {binding}, {layout}) {storage} Examples {{ {shape.name} examples[4]; }};")
    c.declare(f"{shape.name} record;")
    c.setup.append(f"record = {c.locate('examples[#4]', c.uniform())};")
    c.tables += shape.variables("examples[#4]")
    c.cells += [*shape.variables("records[id]"), *shape.variables("record")]
    c.alike.append(["records[id]", "record"])


def _declare_buffer_arrays(c: Context) -> None:
    c.require("GL_EXT_nonuniform_qualifier")
    count = c.rng.randint(2, 4)
    index = c.rng.choice((f"@{count}", f"nonuniformEXT(#{count})"))
    source, destination = c.bind(random_words(c.rng, 16 * count)), c.bind(c.rng.randbytes(8 * c.invocations * count))
    c.launch.arrays |= {source: count, destination: count}
    storage = c.rng.choice(("uniform", "readonly buffer"))
    c.declare(f"layout(binding = {source}) {storage} Source {{ uvec4 rows[4]; }} sources[{count}];")
    c.declare(f"layout(binding = {destination}) buffer Destination {{ uvec2 pairs[]; }} destinations[{count}];")
    c.tables += [Variable(f"sources[{index}].rows[#4]", UINT.times(4))] * 2
    c.cells += [Variable(f"destinations[{index}].pairs[id]", UINT.times(2))] * 2


def _declare_addresses(c: Context) -> None:
    c.require("GL_EXT_buffer_reference", "GL_EXT_buffer_reference_uvec2")
    c.launch.addresses = {16: c.bind(random_words(c.rng, 64)), 24: c.bind(c.rng.randbytes(64 * c.invocations))}
    for _ in range(2):
        type, name = c.integer_type(c.rng.randint(1, 4)), c.name("Pointer")
        step = type.bits // 8
        layout = f"layout(buffer_reference, scalar, buffer_reference_align = {step})"
        c.declare(f"{layout} readonly buffer {name} {{ {type} at[2]; }};")
        c.tables.append(Variable(f"{name}(push.source + uint64_t(#16 * {step}u)).at[#2]", type))
    c.declare(f"{layout} buffer Own {{ {type} at[2]; }};")
    c.declare(f"layout(buffer_reference, scalar, buffer_reference_align = {step}) buffer All {{ {type} at[]; }};")
    through_integer = Variable("Own(pack64(push.destination) + uint64_t(id) * 64ul).at[#2]", type)
    c.cells += [c.rng.choice((through_integer, Variable("All(push.destination).at[id * 2u + #2]", type)))] * 2


def _declare_shared(c: Context) -> None:
    type = c.any_type()
    shape = c.rng.choice((Shape(str(type), type), _array(Shape(str(type), type), 2), _small_struct(c, c.any_type)))
    c.declare(f"shared {_array(shape, c.group_size).name} slots;")
    c.setup.append(f"slots[gl_LocalInvocationIndex] = {shape.value(lambda type: c.make(type, False, 0))};")
    c.cells += shape.variables("slots[gl_LocalInvocationIndex]")


_DECLARERS = {
    FLOATS: _declare_floats,
    Feature.AGGREGATES: _declare_private,
    Feature.RECORDS: _declare_records,
    Feature.BUFFER_ARRAYS: _declare_buffer_arrays,
    Feature.ADDRESSES: _declare_addresses,
    Feature.SHARED: _declare_shared,
}


def declare_all(c: Context) -> None:
    _declare_inputs(c)
    binding = c.bind(c.rng.randbytes(4 * STRIDE * c.invocations))
    coherent = "coherent " * (c.has(Feature.SHARED) or c.chance(0.1))
    c.declare(f"layout(binding = {binding}) {coherent}buffer Results {{ uint results[]; }};")
    c.cells.append(Variable(f"results[own + #{OWN_WORDS}]", UINT))
    if c.has(Feature.APPROXIMATE):
        binding = c.bind(bytes(4 * len(NEAR_TOLERANCES) * c.invocations))
        assert binding == NEAR_BINDING
        c.declare(f"layout(binding = {binding}) writeonly buffer Near {{ float near[]; }};")
    c.declare("uint id, own, trace; uvec4 given;")
    for feature, declare in _DECLARERS.items():
        if c.has(feature):
            declare(c)


def hold_values(c: Context, uniform: bool, words: int) -> Lines:
    """Declares vectors that fill this many registers. Each comes from the last, so none can be made later."""
    lines, last = [], "quads[push.words[3] & 63u]" if uniform else "given"
    while words > 0:
        type = c.integer_type(4) if c.chance(0.2) else UINT.times(4)
        value = f"{type}({last}.yzwx) * {type.literal(c.rng.getrandbits(6) * 2 + 3)} + {type}({last} >> 3)"
        lines.append(c.new_variable(type, uniform, value))
        last = c.variables[-1].name
        words -= type.bits // 8
    return lines
