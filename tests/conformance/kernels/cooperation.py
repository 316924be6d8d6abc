"""Statements in which invocations meet: atomics, barriers and subgroup operations. No result depends on their order.

lavapipe's subgroups have eight lanes. An operation on clusters of up to eight runs there as it is. Any other has a twin
under `#ifdef WAVE`, which does the same through shared memory for subgroups of WAVE lanes.
"""

import struct

from tests.conformance.kernels import floats
from tests.conformance.kernels.context import Context, Feature, Forms, Lines
from tests.conformance.kernels.memory import OWN_WORDS, STRIDE, observe
from tests.conformance.kernels.values import FLOAT, UINT, Type, Variable

COOPERATIVE = Feature.SHARED | Feature.CLUSTERS | Feature.SUBGROUPS
"""The features of kernels in which no invocation returns early."""
TOGETHER: Forms[None, Lines] = Forms()
"""Statements that all invocations of a workgroup must reach."""

_COMMUTATIVE = ("Add", "Min", "Max", "And", "Or", "Xor")
_BARRIER = (
    "controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer | gl_StorageSemanticsShared, "
    "gl_SemanticsAcquireRelease);"
)


def _counter(c: Context, type: Type) -> str:
    """New memory for one kind of atomic operation."""
    name = c.name("counter")
    if c.has(Feature.SHARED) and c.chance(0.5):
        c.declare(f"shared {type} {name}[2];")
        start = type.literal(0.5 if type == FLOAT else c.rng.getrandbits(type.bits))
        c.setup.append(f"if (gl_LocalInvocationIndex < 2u) {name}[gl_LocalInvocationIndex] = {start}; barrier();")
        c.ending.append(f"barrier(); {observe(c, Variable(f'{name}[#2]', type))}")
    else:
        binding = c.bind(struct.pack("<2f", 0.5, -0.5) if type == FLOAT else c.rng.randbytes(16))
        c.declare(f"layout(binding = {binding}) buffer Of_{name} {{ {type} {name}[2]; }};")
    return c.locate(f"{name}[#2]", c.uniform())


def atomic(c: Context) -> Lines:
    """An atomic operation, anywhere."""
    c.require("GL_KHR_memory_scope_semantics")
    uniform = c.uniform()
    if c.chance(0.3) or len(c.launch.buffers) > 20:
        own, value = c.locate(f"results[own + #{OWN_WORDS}]", uniform), c.make(UINT, uniform, 1)
        scope = f"gl_Scope{c.rng.choice(('Device', 'Workgroup'))}, gl_StorageSemanticsBuffer"
        calls = [f"atomic{name}({own}, {value})" for name in (*_COMMUTATIVE, "Exchange")]
        calls += [f"atomicCompSwap({own}, {c.rng.choice((own, '1u'))}, {value})"] * 2
        calls += [f"atomicLoad({own}, {scope}, gl_SemanticsAcquire)"]
        if c.chance(0.1):
            return [f"atomicStore({own}, {value}, {scope}, gl_SemanticsRelease);"]
        return [c.new_variable(UINT, False, c.rng.choice(calls))]
    if c.has(Feature.FLOAT32) and c.chance(0.6):
        c.require("GL_EXT_shader_atomic_float", "GL_EXT_shader_atomic_float2")
        # Small whole numbers add exactly in any order, and nothing here gives a zero.
        call = c.rng.choice(("Add({}, floor(clamp({}, -2.0, 2.0)))", "Min({}, {} + 0.03125)", "Max({}, {} - 0.03125)"))
        return [f"atomic{call.format(_counter(c, FLOAT), c.make(FLOAT, uniform, 1))};"]
    type = Type(c.rng.choice(("int", "uint")), c.rng.choice([bits for bits in c.integer_bits if bits >= 32]))
    if type.bits == 64:
        c.require("GL_EXT_shader_atomic_int64")
    if c.chance(0.2):
        # Who gets which ticket varies, but not the set of tickets.
        ticket = f"atomicAdd({_counter(c, type)}, {type.literal(3)})"
        total = _counter(c, type).partition("[")[0]
        return [f"{{ {type} ticket = {ticket}; atomicAdd({total}[0], ticket * ticket); }}"]
    return [f"atomic{c.rng.choice(_COMMUTATIVE)}({_counter(c, type)}, {c.make(type, uniform, 1)});"]


@TOGETHER.add(4, Feature.SHARED)
def _read_from_another(c: Context, _: None) -> Lines:
    c.require("GL_KHR_memory_scope_semantics")
    uniform = c.chance(0.25)
    other = (
        c.locate(f"#{c.group_size}", True) if uniform else f"((id * 3u + {c.rng.randint(1, 70)}u) % {c.group_size}u)"
    )
    if c.chance(0.25):
        word = c.locate(f"results[(id - gl_LocalInvocationIndex + {other}) * {STRIDE}u + #{OWN_WORDS}]", uniform)
        barrier = c.rng.choice((_BARRIER, "memoryBarrierBuffer(); barrier();", "groupMemoryBarrier(); barrier();"))
        return [f"{barrier} {c.new_variable(UINT, False, word)} {barrier}"]
    slot = c.rng.choice([cell for cell in c.cells if cell.name.startswith("slots[")])
    value = c.locate(slot.name.replace("gl_LocalInvocationIndex", other), uniform)
    return [f"barrier(); {c.new_variable(slot.type, uniform, value)} {c.rng.choice(('barrier();', _BARRIER))}"]


@TOGETHER.add(1, Feature.SHARED)
def _tree_sum(c: Context, _: None) -> Lines:
    type, size = c.integer_type(c.rng.choice((1, 1, 2))), c.group_size
    sums = f"sums_{type}"
    step = f"if (i < s && i + s < {size}u) {sums}[i] += {sums}[i + s]; barrier();"
    loop = f"for (uint s = {1 << (size - 1).bit_length() - 1}u; s > 0u; s >>= 1) {{ {step} }}"
    start = f"uint i = gl_LocalInvocationIndex; barrier(); {sums}[i] = x; barrier();"
    c.declare(f"shared {type} {sums}[{size}]; {type} total({type} x) {{ {start} {loop} return {sums}[0]; }}")
    return [c.new_variable(type, True, f"total({c.make(type, False, 1)})")]


def _subgroup_type(c: Context) -> Type:
    kinds = ("basic", "vote", "arithmetic", "ballot", "shuffle", "shuffle_relative", "clustered", "quad", "rotate")
    c.require(*(f"GL_KHR_shader_subgroup_{kind}" for kind in kinds))
    c.require(*(f"GL_EXT_shader_subgroup_extended_types_{name}" for name in ("int8", "int16", "int64", "float16")))
    type = c.any_type()
    return type.times(min(type.width, 2))


def _reduction(c: Context, type: Type) -> str:
    if type.kind == "bool":
        return c.rng.choice(("And", "Or", "Xor"))
    return c.rng.choice(("Add", "Add", "Min", "Max") if type.kind == "float" else (*_COMMUTATIVE, "Add", "Mul"))


def _result(c: Context, type: Type, call: str) -> Lines:
    """Sums of 64 stored floats are exact, but have too many digits to be stored."""
    if type.kind == "float":
        stored = floats.STORED[type.bits]
        call = floats.shorten(c, floats.Real(call, stored.summed(64)), type, stored).text
    return [c.new_variable(type, False, call)]


@TOGETHER.add(4, Feature.CLUSTERS)
def _within_eight_lanes(c: Context, _: None) -> Lines:
    type, name = _subgroup_type(c), c.name("cluster")
    body = f"if (on) x = subgroupClustered{_reduction(c, type)}(x, {c.rng.choice((1, 2, 4, 4, 8, 8))}u);"
    if c.group_size % 8 == 0 and c.chance(0.6):
        moves = [f"subgroupQuadSwap{direction}(x)" for direction in ("Horizontal", "Vertical", "Diagonal")]
        moves += [f"subgroupQuadBroadcast(x, {c.rng.randrange(4)}u)", f"subgroupShuffleXor(x, {c.rng.randrange(8)}u)"]
        moves += ["subgroupShuffle(x, gl_SubgroupInvocationID & ~7u | given.x & 7u)"]
        body = f"x = {c.rng.choice(moves)};"
    c.declare(f"{type} {name}({type} x, bool on) {{ {body} return x; }}")
    return _result(c, type, f"{name}({c.make(type, c.chance(0.15), 1)}, {c.condition(c.chance(0.2))})")


def _with_twin(c: Context, type: Type, real: str, start: str, step: str) -> Lines:
    """Lanes take part 0, 1 or 2 times. `real` sets `r` from their `x` and `n`.

    The twin sets `r` to `start`, then does `step` for each lane `l` that takes part, last first. `v` is its `x`.
    """
    name, rounds = c.name("wave"), 2 if type.is_integer and c.chance(0.3) else 1
    head, update = f"{type} {name}({type} x, uint times, uint n)", "x += r;" if rounds == 2 else "x = r;"
    entry = "for (uint i = 0u; i < times; i++)" if rounds == 2 else "if (times > 0u)"
    size, own = f"{c.group_size}u", "gl_LocalInvocationIndex"
    c.declare(f"""\
#ifdef WAVE
shared {type} x_{name}[{size}]; shared bool on_{name}[{size}];
{head} {{ uint size = WAVE, lane = {own} % size, first = {own} - lane; \
uint wave = {own} / size, waves = ({size} + size - 1u) / size; for (uint i = 0u; i < {rounds}u; i++) {{ \
barrier(); x_{name}[{own}] = x; on_{name}[{own}] = i < times; barrier(); {type} r = {start}; \
for (uint l = min(size, {size} - first); l-- > 0u;) if (on_{name}[first + l]) {{ \
{type} v = x_{name}[first + l]; {step} }} \
if (i < times) {update} }} return x; }}
#else
{head} {{ uint size = gl_SubgroupSize, lane = gl_SubgroupInvocationID; \
{entry} {{ {type} r; {real} {update} }} return x; }}
#endif""")
    times = c.rng.choice((f"{rounds}u", *[f"uint({c.condition(False)}) + (given.y & {rounds - 1}u)"] * 3))
    return _result(c, type, f"{name}({c.make(type, c.chance(0.15), 1)}, {times}, {c.make(UINT, False, 0)})")


def _identity(type: Type, operation: str) -> str:
    if type.kind == "bool":
        return f"{type}({int(operation == 'And')})"
    least = -(1 << type.bits - 1) if type.kind == "int" else 0
    return type.literal({"Mul": 1, "And": -1, "Min": least - 1, "Max": least}.get(operation, 0))


@TOGETHER.add(4, Feature.SUBGROUPS)
def _reduce_or_scan(c: Context, _: None) -> Lines:
    type = _subgroup_type(c)
    operation, cluster = _reduction(c, type), 1 << c.rng.randint(1, 5)
    lanes = {"": "true", "Inclusive": "l <= lane", "Clustered": f"l / {cluster}u == lane / {cluster}u"}
    extreme_float = type.kind == "float" and operation != "Add"
    if not extreme_float:
        lanes["Exclusive"] = "l < lane"
    kind = c.rng.choice(("", *lanes))
    operator = {"Add": "+", "Mul": "*", "And": "&", "Or": "|", "Xor": "^"}.get(operation)
    combined = f"r {operator} v" if operator else f"{operation.lower()}(r, v)"
    if type.kind == "bool":
        combined = f"{type}({type.of(UINT)}(r) {operator} {type.of(UINT)}(v))"
    real = f"r = subgroup{kind}{operation}(x{f', {cluster}u' * (kind == 'Clustered')});"
    start = "x" if extreme_float else _identity(type, operation)
    return _with_twin(c, type, real, start, f"if ({lanes[kind]}) r = {combined};")


@TOGETHER.add(3, Feature.SUBGROUPS)
def _move_between_lanes(c: Context, _: None) -> Lines:
    """A lane keeps its own value where the source takes no part, and the result would be undefined."""
    type, k = _subgroup_type(c), c.rng.choice((1, 2, 3, 4, 8, 15, 16, 17, 31))
    distance = c.rng.choice((f"{k}u", "(push.words[0] % size)"))
    sources = {
        "subgroupShuffle(x, n % size)": "n % size",
        f"subgroupShuffleXor(x, {distance})": f"lane ^ {distance}",
        "subgroupShuffleXor(x, size / 2u)": "lane ^ size / 2u",
        f"subgroupShuffleUp(x, {distance})": f"lane - {distance}",
        f"subgroupShuffleDown(x, {distance})": f"lane + {distance}",
        f"subgroupRotate(x, {distance})": f"(lane + {distance}) % size",
        f"subgroupClusteredRotate(x, {k}u, 8u)": f"lane & ~7u | (lane + {k}u) & 7u",
        f"subgroupBroadcast(x, {k}u)": f"{k}u",
        f"subgroupQuadBroadcast(x, {k % 4}u)": f"lane & ~3u | {k % 4}u",
        "subgroupQuadSwapDiagonal(x)": "lane ^ 3u",
    }
    if c.chance(0.15):
        return _with_twin(c, type, "r = subgroupBroadcastFirst(x);", "x", "r = v;")
    call, source = c.rng.choice(list(sources.items()))
    present = "subgroupBallotBitExtract(subgroupBallot(true), s % size)"
    real = f"uint s = {source}; bool present = {present}; r = {call}; if (s >= size || !present) r = x;"
    return _with_twin(c, type, real, "x", f"if (l == ({source})) r = v;")


_ODD = "subgroupBallot(x % 2u == 1u)"
_VOTES = (
    (f"uvec4 b = {_ODD}; r = b.x + b.y * 3u + b.z + b.w;", "0u", "r += v % 2u * (l < 32u ? 1u : 3u) << l % 32u;"),
    (f"r = subgroupBallotBitCount({_ODD});", "0u", "r += v % 2u;"),
    (f"r = subgroupBallotInclusiveBitCount({_ODD});", "0u", "if (l <= lane) r += v % 2u;"),
    (f"r = subgroupBallotExclusiveBitCount({_ODD});", "0u", "if (l < lane) r += v % 2u;"),
    (f"r = uint(subgroupInverseBallot({_ODD}));", "x % 2u", ""),
    (f"r = subgroupBallotBitCount({_ODD} & gl_SubgroupGtMask);", "0u", "if (l > lane) r += v % 2u;"),
    (
        f"r = subgroupBallotBitCount({_ODD} & (gl_SubgroupGeMask ^ gl_SubgroupEqMask));",
        "0u",
        "if (l > lane) r += v % 2u;",
    ),
    (f"r = subgroupBallotBitCount({_ODD} & gl_SubgroupLeMask & ~gl_SubgroupLtMask);", "x % 2u", ""),
    ("r = subgroupBallotFindLSB(subgroupBallot(true));", "0u", "r = l;"),
    ("r = subgroupBallotFindMSB(subgroupBallot(true));", "0u", "r = max(r, l);"),
    ("r = uint(subgroupElect());", "0u", "r = uint(l == lane);"),
    ("r = uint(subgroupAny(x % 32u == 1u));", "0u", "r |= uint(v % 32u == 1u);"),
    ("r = uint(subgroupAll(x % 32u != 1u));", "1u", "r &= uint(v % 32u != 1u);"),
    ("r = uint(subgroupAllEqual(x >> 6));", "1u", "r &= uint(v >> 6 == x >> 6);"),
    (
        "r = lane + size * 3u + gl_SubgroupID * 500u + gl_NumSubgroups * 7u;",
        "lane + size * 3u + wave * 500u + waves * 7u",
        "",
    ),
)


@TOGETHER.add(3, Feature.SUBGROUPS)
def _vote(c: Context, _: None) -> Lines:
    _subgroup_type(c)
    return _with_twin(c, UINT, *c.rng.choice(_VOTES))
