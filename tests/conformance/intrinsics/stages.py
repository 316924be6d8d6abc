"""Interpolation, the registers of a fragment's inputs, exports, vertex fetch and a driver's operations."""

import itertools
from collections.abc import Iterator

from tests.conformance.intrinsics.case import USER_DATA, Case, Number, generation

_MRTZ, _POSITION, _PARAMETER = 8, 12, 32
_COORDINATES = ("frag_x", "frag_y", "frag_z", "sample_mask")
_PACKS = {"fp16": "pkrtz", "unorm16": "pknorm.u16", "snorm16": "pknorm.i16", "uint16": "pk.u16", "sint16": "pk.i16"}


def _interpolation(target: str) -> Iterator[Case]:
    for how, where in itertools.product(("smooth", "linear"), ("center", "centroid", "sample")):
        case = Case(f"interpolate_{how}_{where}", declarations=[f"input location=5 b32 float z {how}"])
        case.ssa = [f"%{axis} = system_value b32 {how}_{where}_{axis}" for axis in "ij"]
        case.ssa += ["%r = interpolate b32 %i, %j location=5 component=2", "%z = system_value b32 frag_z"]
        case.declarations += ["output location=0 b32 float xy"]
        case.ssa += ["output %r location=0 component=0", "output %z location=0 component=1"]
        case.llvm = [f"%{axis} = extractelement <2 x float> %{how}_{where}, i32 {i}" for i, axis in enumerate("ij")]
        place = ["i32 2", "i32 0", "i32 %mask"]
        if generation(target) >= 11:
            case.call("float", "lds.param.load", place, "p")
            case.call("float", "interp.inreg.p10", ["float %p", "float %i", "float %p"], "partial")
            case.call("float", "interp.inreg.p2", ["float %p", "float %j", "float %partial"])
        else:
            case.call("float", "interp.p1", ["float %i", *place], "partial")
            case.call("float", "interp.p2", ["float %partial", "float %j", *place])
        case.export(0, ["float %r", "float %frag_z"])
        yield case
    if generation(target) < 11:
        case = Case("flat", declarations=["input location=5 b32 unsigned y flat"])
        case.ssa = ["%r = input b32 location=5 component=1"]
        case.call("float", "interp.mov", ["i32 2", "i32 1", "i32 0", "i32 %mask"])
        case.export_result("float", [0])
        yield case


def _with_coordinates(name: str) -> Case:
    """A fragment with four numbers that nothing can fold. It interpolates, so that both sides enable the same."""
    case = Case(name, ssa=[f"%{value} = system_value b32 {value}" for value in _COORDINATES])
    case.ssa.append("%i = system_value b32 smooth_center_i")
    case.llvm = ["%i = extractelement <2 x float> %smooth_center, i32 0"]
    return case


def _fragment_exports(target: str) -> Iterator[Case]:
    for name, pack in _PACKS.items():
        case = _with_coordinates(f"export_{name}")
        case.flags = (*USER_DATA, "--export", f"3={name}")
        case.declarations = ["output location=3 b32 float xyzw"]
        values = ["i", *_COORDINATES[1:]]
        case.ssa += [f"output %{value} location=3 component={i}" for i, value in enumerate(values)]
        source, pair = "i32" if "int" in name else "float", "<2 x half>" if name == "fp16" else "<2 x i16>"
        case.llvm += [f"%in{i} = bitcast float %{value} to {source}" for i, value in enumerate(values)]
        for i in range(2):
            case.call(pair, f"cvt.{pack}", [f"{source} %in{2 * i}", f"{source} %in{2 * i + 1}"], f"pair{i}")
            case.llvm.append(f"%word{i} = bitcast {pair} %pair{i} to float")
        if generation(target) >= 11:
            case.export(3, ["float %word0", "float %word1"])
        else:
            case.call("void", "exp.compr", ["i32 3", "i32 15", f"{pair} %pair0", f"{pair} %pair1", "i1 1", "i1 1"])
        yield case

    case = _with_coordinates("export_depth")
    slots = {"location=1": "i", "depth": "frag_z", "stencil": "frag_x", "sample_mask": "sample_mask"}
    case.declarations = [f"output {slot} b32 float x" for slot in slots]
    case.ssa += [f"output %{value} {slot} component=0" for slot, value in slots.items()]
    case.export(_MRTZ, ["float %frag_z", "float %frag_x", "float %sample_mask"], done=False, valid=False)
    case.export(1, ["float %i"])
    yield case


def _vertex(target: str) -> Iterator[Case]:
    if generation(target) >= 11:
        return
    case = Case("vertex", "vertex")
    case.flags = (
        *("--stage", "vertex", "--user-data", "kind=vertex_buffers,sgpr=0,dwords=2"),
        *("--user-data", "kind=base_instance,sgpr=2"),
        *(
            "--fetch",
            "location=2,binding=3,offset=20,data_format=b8_8_8_8,number_format=unorm,per_instance=1,divisor=0",
        ),
    )
    case.parameters = ("ptr addrspace(4) inreg %table", "i32 inreg %first")
    case.declarations = [
        "input location=2 b32 float xyzw",
        "output location=7 b32 float y",
        "output position b32 float xyzw",
    ]
    case.declarations += ["output point_size b32 float x"]
    for i in range(4):
        case.ssa += [f"%c{i} = input b32 location=2 component={i}", f"output %c{i} position component={i}"]
    case.ssa += ["output %c2 point_size component=0", "output %c3 location=7 component=1"]
    unorm_bytes = 56 if generation(target) >= 10 else 10
    arguments = [case.load("buffer", 4, 48), "i32 %first", "i32 20", "i32 0", f"i32 {unorm_bytes}", "i32 0"]
    case.call("<4 x float>", "struct.tbuffer.load", arguments)
    case.llvm += [f"%c{i} = extractelement <4 x float> %r, i32 {i}" for i in range(4)]
    case.export(_POSITION, [f"float %c{i}" for i in range(4)], done=False, valid=target == "gfx1010")
    case.export(_POSITION + 1, ["float %c2"], valid=False)
    case.export(_PARAMETER, [None, "float %c3"], done=False, valid=False)
    yield case


def _driver(target: str) -> Iterator[Case]:
    def start(name: str, stage: str) -> Case:
        case = Case(name, "driver", flags=("--stage", stage))
        case.parameters = (*(f"i32 inreg %s{i}" for i in range(12)), "i32 %v0", "i32 %v1")
        case.ssa = [f"%s{i} = input_sgpr b32 number={i}" for i in range(7, 12)]
        case.ssa += [f"%v{i} = input_vgpr b32 number={i}" for i in range(2)]
        case.llvm = [
            f"%d{i} = insertelement <4 x i32> {f'%d{i - 1}' if i else 'poison'}, i32 %s{8 + i}, i32 {i}"
            for i in range(4)
        ]
        return case

    descriptor, stage = "%s8, %s9, %s10, %s11", "ngg" if generation(target) >= 10 else "geometry"
    case = start("ring", stage)
    case.ssa += [f"%r = ring_load b32x2 {descriptor}, %v1, %v0, %s7 indexed offset=0"]
    case.ssa += [f"ring_store {descriptor}, 0, %v1, %s7, %r offset=0"]
    case.call("<2 x float>", "struct.buffer.load", ["<4 x i32> %d3", "i32 %v1", "i32 %v0", "i32 %s7", "i32 0"])
    case.call("void", "raw.buffer.store", ["<2 x float> %r", "<4 x i32> %d3", "i32 %v1", "i32 %s7", "i32 0"])
    yield case

    if generation(target) < 11:
        case = start("messages", "geometry")
        case.ssa += ["emit_vertex %s7 number=2", "end_primitive %s7 number=1", "geometry_done %s7"]
        for message in (0x222, 0x112, 0x003):
            case.call("void", "s.sendmsg", [f"i32 {message}", "i32 %s7"])
        yield case

    if generation(target) >= 10 and target != "gfx1010":
        case = start("ray", stage)
        node, floats = Number(201 + (202 << 32), "i64"), [Number(101 + i, "float") for i in range(10)]
        case.ssa += [f"%r = intersect_ray b32x4 {descriptor}, {node.ssa}, {', '.join(n.ssa for n in floats)}"]
        case.ssa += [f"ring_store {descriptor}, 0, %v1, 0, %r offset=0"]
        vectors = [f"<3 x float> <{', '.join(n.llvm for n in floats[i : i + 3])}>" for i in (1, 4, 7)]
        case.call("<4 x i32>", "image.bvh.intersect.ray", [node.llvm, floats[0].llvm, *vectors, "<4 x i32> %d3"])
        case.call("void", "raw.buffer.store", ["<4 x i32> %r", "<4 x i32> %d3", "i32 %v1", "i32 0", "i32 0"])
        yield case


def stage_cases(target: str) -> Iterator[Case]:
    for family in (_interpolation, _fragment_exports, _vertex, _driver):
        yield from family(target)
