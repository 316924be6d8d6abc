"""Inputs that stretch one dimension each, as functions of its size."""

import struct
import tempfile
from collections.abc import Iterable

from tests.support.harness import run, tool

_MODULE = """\
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 64 1 1
OpDecorate %index BuiltIn LocalInvocationIndex
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
{decorations}
%void = OpTypeVoid
%procedure = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
%block = OpTypeStruct %uint
%input = OpTypePointer Input %uint
%private = OpTypePointer Private %uint
%to_block = OpTypePointer StorageBuffer %block
%to_word = OpTypePointer StorageBuffer %uint
%index = OpVariable %input Input
%state = OpVariable %private Private
%buffer = OpVariable %to_block StorageBuffer
{declarations}
%main = OpFunction %void None %procedure
%entry = OpLabel
%x = OpLoad %uint %index
OpStore %state %x
%word = OpAccessChain %to_word %buffer %zero
{body}
%result = OpLoad %uint %state
OpStore %word %result
OpReturn
OpFunctionEnd
{functions}
"""


def _each(line: str, numbers: int | Iterable[int]) -> str:
    """`line` for each number, which stands for `#`. `$` is the next one."""
    numbers = range(numbers) if isinstance(numbers, int) else numbers
    return "".join(line.replace("#", str(i)).replace("$", str(i + 1)) + "\n" for i in numbers)


def _module(body: str = "", declarations: str = "", functions: str = "", decorations: str = "") -> bytes:
    text = _MODULE.format(body=body, declarations=declarations, functions=functions, decorations=decorations)
    with tempfile.NamedTemporaryFile() as output:
        run(tool("spirv-as"), "--target-env", "vulkan1.1", "-", "-o", output.name, stdin=text)
        return output.read()


def _function(name: str, body: str) -> str:
    return f"%f{name} = OpFunction %void None %procedure\n%l{name} = OpLabel\n{body}\nOpReturn\nOpFunctionEnd\n"


def _calls(depth: int, calls: int, work: int = 1) -> bytes:
    steps = _each("%s# = OpIMul %uint %v# %v#\n%v$ = OpBitwiseXor %uint %s# %v0", work)
    leaf = _function(str(depth), f"%v0 = OpLoad %uint %state\n{steps}OpStore %state %v{work}")
    inner = _function("#", "".join(f"%c#_{i} = OpFunctionCall %void %f$\n" for i in range(calls)))
    return _module("%call = OpFunctionCall %void %f0", functions=_each(inner, depth) + leaf)


def nested_calls(size: int) -> bytes:
    return _calls(size, 1)


def inlined_instructions(size: int) -> bytes:
    depth = size.bit_length() - 7
    return _calls(depth, 2, size >> depth + 1)


def id_bound(size: int) -> bytes:
    module = bytearray(_module())
    struct.pack_into("<I", module, 12, size)
    return bytes(module) + struct.pack("<5I", 5 << 16 | 54, 1, size - 1, 0, 1) + struct.pack("<I", 1 << 16 | 56)


def decorations(size: int) -> bytes:
    return _module(decorations="OpDecorate %index RelaxedPrecision\n" * size)


def nested_types(size: int) -> bytes:
    return _module(declarations="%t0 = OpTypeStruct %uint\n" + _each("%t$ = OpTypeStruct %t#", size - 1))


def array_elements(size: int) -> bytes:
    types = f"%n = OpConstant %uint {size}\n%array = OpTypeArray %uint %n\n%null = OpConstantNull %array"
    return _module("%e = OpCompositeExtract %uint %null 1\nOpStore %state %e", types)


def switch_cases(size: int) -> bytes:
    head = "OpSelectionMerge %end None\nOpSwitch %x %end " + _each("# %c#", size).replace("\n", " ")
    cases = _each("%c# = OpLabel\nOpStore %word %k#\nOpBranch %end", size)
    return _module(f"{head}\n{cases}%end = OpLabel", _each("%k# = OpConstant %uint #", size))


def _ssa(code: str, declarations: str = "") -> bytes:
    head = f"gpuir ssa 1\nworkgroup 64 1 1\nbuffer set=0 binding=0\nvariable b32 1\n{declarations}code\n"
    start = "%x = local_id b32 x\nset 0, %x variable=0\n"
    return f"{head}{start}{code}%r = get b32 0 variable=0\nstore 0, 0, %r buffer=0 align=4\n".encode()


_STEP = "%a# = get b32 0 variable=0\n%b# = mul b32 %a#, %a#\n%c# = lt_u b1 %b#, $\nset 0, %b# variable=0\n"


def stores(size: int) -> bytes:
    load = "%v# = mul b32 %x, $\n%w# = load b32 %v#, 0 buffer=0 align=4\n"
    return _ssa(_each(load + "store %w#, 0, %x buffer=0 align=4", size))


def branches(size: int) -> bytes:
    return _ssa(_each(_STEP + "if %c#\nstore 4, 0, %b# buffer=0 align=4\nelse\nend_if", size))


def nested_ifs(size: int) -> bytes:
    return _ssa(_each(_STEP + "if %c#\nstore 4, 0, %b# buffer=0 align=4", size) + "else\nend_if\n" * size)


def nested_loops(size: int) -> bytes:
    return _ssa(_each(f"loop @#\n{_STEP}if %c#\nbreak @#\nelse\nend_if", size) + "end_loop\n" * size)


def unrolled_loops(size: int) -> bytes:
    """Each asks to be unrolled four times."""
    head = "set 0, 0 variable=$\nloop @# unroll\n%i# = get b32 0 variable=$\n%e# = eq b1 %i#, 4\nif %e#\nbreak @#\n"
    count = f"else\nend_if\n%n# = add b32 %i#, 1\nset 0, %n# variable=$\n{_STEP}"
    return _ssa(_each(head + count, size) + "end_loop\n" * size, "variable b32 1\n" * size)


def breaks(size: int) -> bytes:
    return _ssa("scope @out\n" + _each(_STEP + "if %c#\nbreak @out\nelse\nend_if", size) + "end_scope\n")


def variables_across_breaks(size: int) -> bytes:
    leave = _each(_STEP + "set 0, %b# variable=$\nif %c#\nbreak @out\nelse\nend_if", size)
    use = _each("%u# = get b32 0 variable=$\nstore %u#, 0, %x buffer=0 align=4", size)
    return _ssa(f"scope @out\n{leave}end_scope\n{use}", "variable b32 1\n" * size)


def buffers(size: int) -> bytes:
    uses = _each("store %x, 0, %x buffer=$ align=4", size - 1)
    return _ssa(uses, _each("buffer set=0 binding=$", size - 1))


def value_number(size: int) -> bytes:
    return f"gpuir machine 1 gfx1100\nbb0:\n%{size - 1}:v1 = v_mov_b32 0\ns_endpgm\n".encode()


def amd_blocks(size: int) -> bytes:
    blocks = _each("%v#:v1 = v_mov_b32 #\np_use %v#\nbb$: from(bb#)", size)
    return f"gpuir machine 1 gfx1100\nbb0:\n{blocks}s_endpgm\n".encode()


def adreno_blocks(size: int) -> bytes:
    blocks = _each("mov.u32u32 %v#:r1, #\nbb$: from(bb#)", size)
    return f"gpuir machine 1 a740\nbb0:\n{blocks}end\n".encode()


def amd_lines(size: int) -> bytes:
    return b"s_nop 0\n" * size


def repeats(size: int) -> bytes:
    return f".rept {size}\ns_nop 0\n.endr\ns_endpgm\n".encode()


def doubling_macros(size: int) -> bytes:
    macros = _each(".macro m$\nm#\nm#\n.endm", size.bit_length() - 1)
    return f".macro m0\ns_nop 0\n.endm\n{macros}m{size.bit_length() - 1}\n".encode()


def nested_macros(size: int) -> bytes:
    return (".macro m0\ns_nop 0\n.endm\n" + _each(".macro m$\nm#\n.endm", size - 1) + f"m{size - 1}\n").encode()


def symbols(size: int) -> bytes:
    return _each(".globl f#\nf#: s_branch f#", size).encode()


def sections(size: int) -> bytes:
    return _each('.section .text.f#,"ax"\ns_endpgm', size).encode()


def filled_bytes(size: int) -> bytes:
    return f".data\n.fill {size}, 1, 1\n".encode()


def metadata_keys(size: int) -> bytes:
    keys = "amdhsa.version: [1, 2]\namdhsa.kernels: []\n" + _each("key#: #", size)
    return f".amdgpu_metadata\n{keys}.end_amdgpu_metadata\n".encode()


def amd_branches(size: int) -> bytes:
    block = "L#: global_load_b32 v1, v0, s[0:1]\ns_cbranch_scc0 L$\nv_mov_b32 v2, v1\ns_cbranch_scc1 L#"
    return (_each(block, size) + f"L{size}: s_endpgm\n").encode()


def adreno_lines(size: int) -> bytes:
    return b"nop\n" * size + b"end\n"


def adreno_branches(size: int) -> bytes:
    block = "cmps.u.lt p0.x, r0.x, 1\nbr p0.x, ~L$\nrcp r1.x, r0.x\nL$: mov.u32u32 r0.x, r1.x"
    return (_each(block, size).replace("~", "#") + "end\n").encode()
