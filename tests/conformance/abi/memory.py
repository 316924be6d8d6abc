"""The cache flags of loads, stores and atomics, and what each fence waits for and does to the caches."""

import itertools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tests.conformance.abi.comparison import Comparison, Fields, Variant

_ACCESS = re.compile(r"(?:global|flat|buffer)_(load|store|atomic)|(ds)_")
_CACHE_OPERATION = re.compile(r"(?:global|buffer)_(?:gl\d_)?(?:wb|inv)")
_CACHE_FLAG = re.compile(r"\b(?:glc|slc|dlc|scc|sc0|sc1|nt|th:\w+|scope:\w+)\b")

_SSA_START = """gpuir ssa 1
workgroup 256 1 1
buffer set=0 binding=0
shared 4096
code
%id = local_id b32 x
%at = shl b32 %id, 2
"""
_LLVM_START = """(ptr addrspace(1) %buffer, ptr addrspace(3) %shared) "amdgpu-flat-work-group-size"="256,256" {
%id = call i32 @llvm.amdgcn.workitem.id.x()
%at = getelementptr i32, ptr addrspace(1) %buffer, i32 %id
%second = getelementptr i8, ptr addrspace(1) %at, i32 1024
%third = getelementptr i8, ptr addrspace(1) %at, i32 2048
%near = getelementptr i32, ptr addrspace(3) %shared, i32 %id
"""
_AT = "ptr addrspace(1) %at"
_RELAXED = 'syncscope("agent") monotonic'
_KEEP = ("store %at, 0, %r shared align=4", "store i32 %r, ptr addrspace(3) %near")


@dataclass(frozen=True)
class Case:
    name: str
    ssa: list[str]
    llvm: list[str]
    read: Callable[[list[str]], Fields]


def _flags(instructions: list[str]) -> Fields:
    (access,) = [line for line in instructions if (match := _ACCESS.match(line)) and match[1]]
    return {"flags": " ".join(_CACHE_FLAG.findall(access)) or "none"}


def _finished_by(wait: str, counts_stores_apart: bool) -> set[str]:
    """Only a wait for zero counts."""
    counters = re.findall(r"(\w+)cnt\(0\)", wait)
    if re.fullmatch(r"s_wait\w+ (null, )?(0x)?0", wait):
        counters = re.findall(r"_([a-z]+)cnt", wait.removeprefix("s_waitcnt"))
    vm = {"load"} if counts_stores_apart else {"load", "store"}
    kinds = {"vm": vm, "vs": {"store"}, "lgkm": {"ds"}}
    return {kind for counter in counters for kind in kinds.get(counter, {counter})}


def _fence(counts_stores_apart: bool) -> Callable[[list[str]], Fields]:
    """Reads from the first of three accesses before the fence to the first one after it."""

    def read(instructions: list[str]) -> Fields:
        fields: Fields = {}
        accesses, unfinished, steps = 0, set[str](), []
        for line in instructions:
            if access := _ACCESS.match(line):
                if (accesses := accesses + 1) > 3:
                    break
                unfinished.add(access[1] or access[2])
            elif line.startswith("s_wait"):
                unfinished -= _finished_by(line, counts_stores_apart)
            elif _CACHE_OPERATION.match(line) or line.startswith("s_barrier"):
                steps.append(line.replace("0xffff", "-1"))
                if line.startswith("buffer_wbl2"):
                    unfinished.add("store")
                else:
                    fields.setdefault("unfinished", " ".join(sorted(unfinished)) or "none")
        return {"unfinished": " ".join(sorted(unfinished)) or "none", **fields, "steps": "; ".join(steps) or "none"}

    return read


def _accesses() -> Iterator[Case]:
    for name, flag, kind, order in (
        ("plain", "", "", ""),
        ("coherent", "coherent", "atomic", _RELAXED),
        ("volatile", "volatile", "volatile", ""),
    ):
        load = (f"%r = load b32 %at, 0 buffer=0 align=4 {flag}", f"%r = load {kind} i32, {_AT} {order}, align 4")
        yield Case(f"{name}_load", [load[0], _KEEP[0]], [load[1], _KEEP[1]], _flags)
        store = (f"store %at, 0, %id buffer=0 align=4 {flag}", f"store {kind} i32 %id, {_AT} {order}, align 4")
        yield Case(f"{name}_store", [store[0]], [store[1]], _flags)
    add = ("%r = atomic b32 %at, 0, %id add buffer=0 align=4", f"%r = atomicrmw add {_AT}, i32 %id {_RELAXED}")
    swap = (
        "%r = compare_swap b32 %at, 0, %id, 7 buffer=0 align=4",
        f"%pair = cmpxchg {_AT}, i32 7, i32 %id {_RELAXED} monotonic\n%r = extractvalue {{i32, i1}} %pair, 0",
    )
    for name, (ssa, llvm) in (("add", add), ("swap", swap)):
        yield Case(f"atomic_{name}", [ssa], [llvm], _flags)
        yield Case(f"returning_atomic_{name}", [ssa, _KEEP[0]], [llvm, _KEEP[1]], _flags)


def _around(name: str, ssa: list[str], llvm: list[str], variant: Variant) -> Case:
    """A load, a store and a store to LDS are under way at the fence."""
    ours = [
        "%a = load b32 %at, 0 buffer=0 offset=1024 align=4",
        "store %at, 0, %id buffer=0 align=4",
        "store %at, 0, %id shared align=4",
        *ssa,
        "%b = load b32 %at, 0 buffer=0 offset=2048 align=4",
        "%sum = add b32 %a, %b",
        "store %at, 0, %sum buffer=0 offset=1024 align=4",
    ]
    theirs = [
        "%a = load i32, ptr addrspace(1) %second",
        f"store i32 %id, {_AT}",
        "store i32 %id, ptr addrspace(3) %near",
        *llvm,
        "%b = load i32, ptr addrspace(1) %third",
        "%sum = add i32 %a, %b",
        "store i32 %sum, ptr addrspace(1) %second",
    ]
    return Case(name, ours, theirs, _fence(variant.is_rdna))


def _fences(variant: Variant) -> Iterator[Case]:
    scopes = {"device": "agent", "workgroup": "workgroup"}
    orders = {"acquire": "acquire", "release": "release", "acquire release": "acq_rel"}
    for (reach, scope), (flags, order) in itertools.product(scopes.items(), orders.items()):
        fence = (f"fence {reach} {flags} orders_shared orders_global", f'fence syncscope("{scope}") {order}')
        yield _around(f"{reach}_{order}_fence", [fence[0]], [fence[1]], variant)
    ours = ["fence workgroup release orders_shared orders_global", "barrier"]
    theirs = ['fence syncscope("workgroup") release', "call void @llvm.amdgcn.s.barrier()"]
    yield _around("workgroup_barrier", ours, theirs, variant)


def _instructions(listing: str) -> list[str]:
    return [line.strip() for line in re.findall(r"^\t([a-z][^;\n]*)", listing, re.MULTILINE)]


def compare(variant: Variant, folder: Path) -> Iterator[Comparison]:
    cases = [*_accesses(), *_fences(variant)]
    ours = variant.our_listings({case.name: _SSA_START + "\n".join(case.ssa) for case in cases}, folder)
    functions = ["\n".join([f"define amdgpu_kernel void @{case.name}{_LLVM_START}", *case.llvm]) for case in cases]
    theirs = variant.llc_listings("".join(f"{function}\nret void\n}}\n" for function in functions))
    for case in cases:
        yield Comparison(case.name, *(case.read(_instructions(side[case.name])) for side in (ours, theirs)))
