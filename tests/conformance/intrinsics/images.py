"""Every kind of image operation, on every kind of image."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from tests.conformance.intrinsics.case import Case, Number, generation

_ATOMICS = {"add": "add", "min_u": "umin", "min_s": "smin", "max_u": "umax", "max_s": "smax"}
_ATOMICS |= {"and": "and", "or": "or", "xor": "xor", "exchange": "swap"}
_NO_FLAGS = ["i32 0", "i32 0"]


@dataclass(frozen=True)
class Shape:
    name: str
    """In the names of LLVM's intrinsics."""
    declared: str
    axes: int
    layered: bool = False
    multisampled: bool = False

    def declare(self, numbers: str = "float", storage: bool = False) -> list[str]:
        words = ["layered"] * self.layered + ["multisampled"] * self.multisampled + ["storage"] * storage
        return [f"image set=0 binding=0 {self.declared} {numbers} {' '.join(words)}"]

    def is_2d_in_disguise(self, target: str) -> bool:
        return self.axes == 1 and generation(target) == 9

    def dim(self, target: str) -> str:
        return self.name.replace("1d", "2d") if self.is_2d_in_disguise(target) else self.name


_FLAT = [Shape("1d", "1d", 1), Shape("1darray", "1d", 1, True), Shape("2d", "2d", 2), Shape("2darray", "2d", 2, True)]
_3D = Shape("3d", "3d", 3)
_CUBES = [Shape("cube", "cube", 3), Shape("cube", "cube", 3, True)]
_MULTISAMPLED = [Shape("2dmsaa", "2d", 2, False, True), Shape("2darraymsaa", "2d", 2, True, True)]


def _numbers(first: int, count: int, kind: str) -> list[Number]:
    return [Number(first + i, kind, is_pushed=kind in ("half", "i16") and first < 130 and i == 0) for i in range(count)]


def _with_y(numbers: list[Number], shape: Shape, target: str, y: float) -> list[Number]:
    return [numbers[0], Number(y, numbers[0].kind), *numbers[1:]] if shape.is_2d_in_disguise(target) else numbers


def _sample(target: str, shape: Shape, parts: set[str], address: str = "float", slope: str = "float") -> Case:
    """`parts` are those of the intrinsic's name, and `tfe` and `d16`."""
    gathers, is_cube = "gather4" in parts, shape.name == "cube"
    suffix = [part for part in ("c", "d", "l", "b", "lz", "cl", "o") if part in parts]
    case = Case("_".join(["sample", shape.name, "layered" * shape.layered, *sorted(parts), address, slope]))
    case.declarations = [*shape.declare(), "sampler set=0 binding=0"]
    case.is_computed = is_cube

    def optional(part: str, numbers: list[Number]) -> list[Number]:
        return numbers if part in parts else []

    place = _numbers(101, shape.axes + shape.layered, address)
    compare, bias = optional("c", [Number(111, "float")]), optional("b", [Number(112, address)])
    lod, min_lod = optional("l", [Number(113, address)]), optional("cl", [Number(114, address)])
    offsets = optional("o", [Number(value % 2**32, "i32") for value in (3, -5, 7)[: shape.axes]])
    slopes = [optional("d", _numbers(first, shape.axes, slope)) for first in (121, 131)]
    level = lod + optional("lz", [] if gathers else [Number(0, address)])
    named = {"compare": compare, "bias": bias, "lod": level, "min_lod": min_lod, "offsets": offsets}
    named["gradients"] = slopes[0] + slopes[1]
    operands = ", ".join(number.ssa for number in itertools.chain(place, *named.values()))
    count = 1 if compare and not gathers else 4
    channels, dmask = ("x", 1) if compare else ("z", 4) if gathers else ("xyzw", 15)
    words = count + ("tfe" in parts)
    result = ("b16" if "d16" in parts else "b32") + (f"x{words}" if words > 1 else "")
    options = " ".join([name for name, numbers in named.items() if numbers] + ["sparse"] * ("tfe" in parts))
    operation = "image_gather" if gathers else "image_sample"
    case.ssa = [f"%r = {operation} {result} 0, 0, {operands} image=0 sampler=0 {channels} {options}"]

    packed = [Number(sum((int(n.value) & 63) << 8 * i for i, n in enumerate(offsets)), "i32")] if offsets else []
    ordered = [number.llvm for number in packed + bias + compare]
    if is_cube:
        ordered += ["float %frag_x"] * (7 if "d" in parts else 3)
    else:
        ordered += [n.llvm for numbers in slopes if numbers for n in _with_y(numbers, shape, target, 0)]
        ordered += [number.llvm for number in _with_y(place, shape, target, 0.5)]
    ordered += [number.llvm for number in lod + min_lod]
    scalar = "half" if "d16" in parts else "float"
    texel = f"<{count} x {scalar}>" if count > 1 else scalar
    returned = f"{{{texel}, i32}}" if "tfe" in parts else texel
    descriptors = [case.load("image", 8, 0), case.load("sampler", 4, 32)]
    intrinsic = ".".join(["image", "gather4" if gathers else "sample", *suffix, shape.dim(target)])
    case.call(
        returned, intrinsic, [f"i32 {dmask}", *ordered, *descriptors, "i1 0", f"i32 {int('tfe' in parts)}", "i32 0"]
    )
    if "d16" in parts:
        _store_halves(case, count)
        case.export_nothing(target)
    else:
        case.export_result(returned, list(range(words))[-4:])
    return case


def _store_halves(case: Case, count: int) -> None:
    case.declarations.insert(1, "image set=0 binding=1 buffer float storage")
    case.ssa.append("image_store 0, 77, %r image=1")
    data = f"<{count} x half> %r"
    case.call("void", "struct.buffer.store.format", [data, case.load("texels", 4, 48), "i32 77", "i32 0", *_NO_FLAGS])


def _sampling(target: str) -> Iterator[Case]:
    levels = [set(), {"l"}, {"lz"}, {"b"}, {"d"}, {"cl"}, {"b", "cl"}, {"d", "cl"}]
    widths = [("float", "float"), *[("half", "half")] * (generation(target) >= 9)]
    for shape, level, compare, offset in itertools.product(
        [*_FLAT, _3D, *_CUBES], levels, ({"c"}, set()), ({"o"}, set())
    ):
        if (compare and shape is _3D) or (offset and shape in _CUBES):
            continue
        mixed = [("float", "half"), ("half", "float")] if "d" in level and generation(target) >= 10 else []
        for address, slope in widths[:1] if shape in _CUBES else widths + mixed:
            yield _sample(target, shape, level | compare | offset, address, slope)
    for shape, compare, offset in itertools.product([*_FLAT[2:], *_CUBES], ({"c"}, set()), ({"o"}, set())):
        if not (offset and shape in _CUBES):
            yield _sample(target, shape, {"gather4", "lz"} | compare | offset)
    yield _sample(target, _FLAT[2], {"gather4", "l"})
    for parts in ({"tfe"}, {"tfe", "c", "l"}, {"tfe", "gather4", "lz"}):
        yield _sample(target, _FLAT[3], parts)
    if generation(target) >= 9:
        yield _sample(target, _FLAT[2], {"d16", "l"})
    if generation(target) >= 10:
        yield _sample(target, _FLAT[2], {"d16", "gather4", "lz"})


def _access(
    target: str, shape: Shape, name: str, numbers: str, kind: str, mip: bool
) -> tuple[Case, str, list[str], str]:
    """A case with its image; the address and the options in SSA; and the address for LLVM."""
    case = Case(f"{name}_{shape.declared}_{shape.name}_{kind}_{int(mip)}", declarations=shape.declare(numbers, True))
    address = _numbers(101, shape.axes + shape.layered + shape.multisampled + mip, kind)
    arguments = [number.llvm for number in _with_y(address, shape, target, 0)] + [case.load("image", 8, 0)]
    return case, ", ".join(n.ssa for n in address), arguments, "lod" * mip + "sample" * shape.multisampled


def _loads_and_stores(target: str) -> Iterator[Case]:
    kinds = ["i32", *["i16"] * (generation(target) >= 9)]
    for shape, kind, mip in itertools.product([*_FLAT, _3D, *_MULTISAMPLED], kinds, (False, True)):
        if mip and shape.multisampled:
            continue
        suffix = ".mip" * mip + "." + shape.dim(target)
        case, address, arguments, options = _access(target, shape, "load", "float", kind, mip)
        case.ssa = [f"%r = image_load b32x4 0, {address} image=0 xyzw {options}"]
        case.call("<2 x float>", f"image.load{suffix}", ["i32 10", *arguments, *_NO_FLAGS])
        case.export_result("<2 x float>", [0, 1], [1, 3])
        yield case

        case, address, arguments, options = _access(target, shape, "store", "float", kind, mip)
        data = _numbers(201, 4, "float")
        case.ssa = [
            f"%d = construct b32x4 {', '.join(n.ssa for n in data)}",
            f"image_store 0, {address}, %d image=0 {options}",
        ]
        vector = f"<4 x float> <{', '.join(n.llvm for n in data)}>"
        case.call(
            "void",
            f"image.store{suffix}",
            [vector, "i32 15", *arguments, "i32 0", f"i32 {int(generation(target) == 6)}"],
        )
        case.export_nothing(target)
        yield case


def _atomics(target: str) -> Iterator[Case]:
    scope = ["i32 0", f"i32 {16 if generation(target) >= 12 else 0}"]
    for shape, (ours, theirs), bits in itertools.product(
        [_FLAT[1], _MULTISAMPLED[0]], [*_ATOMICS.items(), ("", "cmpswap")], (32, 64)
    ):
        case, address, arguments, options = _access(target, shape, f"{theirs}{bits}", "unsigned", "i32", False)
        data = [Number((201 + i) + (301 + i) * 2**32 * (bits == 64), f"i{bits}") for i in range(1 if ours else 2)]
        operands = ", ".join(number.ssa for number in data)
        operation = "image_atomic" if ours else "image_swap"
        case.ssa = [f"%old = {operation} b{bits} 0, {address}, {operands} image=0 {ours} {options}"]
        case.ssa.append("%r = high b32 %old" if bits == 64 else "%r = or b32 %old, 0")
        intrinsic = f"image.atomic.{theirs}.{shape.dim(target)}"
        case.call(f"i{bits}", intrinsic, [*(number.llvm for number in data), *arguments, *scope], "old")
        case.llvm += [
            f"%top = lshr i{bits} %old, {bits - 32}",
            f"%r = {'trunc' if bits == 64 else 'bitcast'} i{bits} %top to i32",
        ]
        case.export_result("i32", [0])
        yield case


def _queries(target: str) -> Iterator[Case]:
    for shape in [*_FLAT, _3D, _CUBES[0]]:
        count = min(shape.axes, 2 if shape in _CUBES else 3) + shape.layered
        result = f"b32x{count}" if count > 1 else "b32"
        case = Case(f"size_{shape.name}", declarations=shape.declare())
        case.ssa = [f"%r = image_size {result} 0, 101 image=0 {'xyz'[:count]} lod"]
        dmask = 0b101 if shape.layered and shape.is_2d_in_disguise(target) else 2**count - 1
        returned = f"<{count} x float>" if count > 1 else "float"
        arguments = [f"i32 {dmask}", "i32 101", case.load("image", 8, 0), *_NO_FLAGS]
        case.call(returned, f"image.getresinfo.{shape.dim(target)}", arguments)
        case.export_result(returned, list(range(count)))
        yield case

    case = Case("levels", declarations=_3D.declare(), ssa=["%r = image_levels b32 0 image=0"])
    case.call("float", "image.getresinfo.3d", ["i32 8", "i32 0", case.load("image", 8, 0), *_NO_FLAGS])
    case.export_result("float", [0])
    yield case

    case = Case("lod", declarations=[*_3D.declare(), "sampler set=0 binding=0"])
    place = _numbers(101, 3, "float")
    case.ssa = [f"%r = image_lod b32x2 0, 0, {', '.join(number.ssa for number in place)} image=0 sampler=0 xy"]
    descriptors = [case.load("image", 8, 0), case.load("sampler", 4, 32)]
    case.call("<2 x float>", "image.getlod.3d", ["i32 3", *(n.llvm for n in place), *descriptors, "i1 0", *_NO_FLAGS])
    case.export_result("<2 x float>", [0])  # The unclamped level of a constant point is itself a constant.
    yield case


def _texel_buffers(target: str) -> Iterator[Case]:
    declaration = "image set=0 binding=0 buffer unsigned storage"
    case = Case("texel_load", declarations=[declaration], ssa=["%r = image_load b32x4 0, 101 image=0 xyzw"])
    case.call("<4 x float>", "struct.buffer.load.format", [case.load("texels", 4, 0), "i32 101", "i32 0", *_NO_FLAGS])
    case.export_result("<4 x float>", [0, 3])
    yield case

    case = Case("texel_swap", declarations=[declaration], ssa=["%r = image_swap b32 0, 101, 201, 202 image=0"])
    arguments = ["i32 201", "i32 202", case.load("texels", 4, 0), "i32 101", "i32 0", "i32 0"]
    case.call("i32", "struct.buffer.atomic.cmpswap", [*arguments, f"i32 {16 if generation(target) >= 12 else 0}"])
    case.export_result("i32", [0])
    yield case


def image_cases(target: str) -> Iterator[Case]:
    for family in (_sampling, _loads_and_stores, _atomics, _queries, _texel_buffers):
        yield from family(target)
