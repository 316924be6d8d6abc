"""Reads the little that suites need to know of a SPIR-V module. It shares no code with gpuir's front end."""

import math
import struct
from collections.abc import Iterator
from enum import IntEnum

_HEADER_BYTES = 20
_STAGE_OF_MODEL = {0: "vert", 4: "frag", 5: "comp"}
_SPEC_ID, _BUILT_IN, _BINDING = 1, 11, 33
_WORKGROUP_SIZE = 25
_LOCAL_SIZE, _LOCAL_SIZE_ID = 17, 38


class Op(IntEnum):
    NAME = 5
    MEMBER_NAME = 6
    LINE = 8
    EXTENSION = 10
    ENTRY_POINT = 15
    EXECUTION_MODE = 16
    CAPABILITY = 17
    TYPE_INT = 21
    TYPE_FLOAT = 22
    TYPE_VECTOR = 23
    TYPE_MATRIX = 24
    TYPE_IMAGE = 25
    TYPE_SAMPLED_IMAGE = 27
    TYPE_ARRAY = 28
    TYPE_STRUCT = 30
    TYPE_POINTER = 32
    CONSTANT = 43
    SPEC_CONSTANT = 50
    SPEC_CONSTANT_COMPOSITE = 51
    FUNCTION = 54
    FUNCTION_END = 56
    VARIABLE = 59
    DECORATE = 71
    MEMBER_DECORATE = 72
    NO_LINE = 317
    EXECUTION_MODE_ID = 331
    TYPE_COOPERATIVE_MATRIX = 4456


def _instructions(data: bytes | memoryview) -> Iterator[tuple[int, int, int]]:
    """Each instruction's opcode, and the byte offsets of its operands and of its end."""
    at = _HEADER_BYTES
    while at + 4 <= len(data):
        opcode, words = struct.unpack_from("<HH", data, at)
        if words == 0 or at + 4 * words > len(data):
            return
        yield opcode, at + 4, at + 4 * words
        at += 4 * words


def text(words: tuple[int, ...]) -> str:
    """The string with which the operands begin."""
    return struct.pack(f"<{len(words)}I", *words).partition(b"\0")[0].decode()


def carve(data: memoryview) -> bytes:
    """The module with which `data` begins. No length is stored, so it ends where functions stop following."""
    length = 0
    for opcode, operands, end in _instructions(data):
        if operands - 4 == length and opcode not in (Op.FUNCTION, Op.LINE, Op.NO_LINE):
            break
        if opcode == Op.FUNCTION_END:
            length = end
    return bytes(data[:length])


class Module:
    """The declarations that come before a module's functions."""

    def __init__(self, data: bytes) -> None:
        self._declarations: dict[int, list[tuple[int, ...]]] = {}
        for opcode, start, end in _instructions(data):
            if opcode == Op.FUNCTION:
                break
            self._declarations.setdefault(opcode, []).append(tuple(memoryview(data)[start:end].cast("I")))

    def all(self, opcode: Op) -> list[tuple[int, ...]]:
        """The operands of each instruction of a kind."""
        return self._declarations.get(opcode, [])

    def decorated(self, decoration: int) -> dict[int, int]:
        return {words[0]: words[2] for words in self.all(Op.DECORATE) if words[1] == decoration}

    def stage(self) -> str | None:
        """vert, frag or comp, by the first entry point."""
        return next((_STAGE_OF_MODEL.get(words[0]) for words in self.all(Op.ENTRY_POINT)), None)

    def capabilities(self) -> set[int]:
        return {words[0] for words in self.all(Op.CAPABILITY)}

    def extensions(self) -> set[str]:
        return set(map(text, self.all(Op.EXTENSION)))

    def bindings(self) -> set[int]:
        return set(self.decorated(_BINDING).values())

    def constant(self, result: int, specializations: dict[int, int]) -> int | None:
        """The value of a 32-bit constant, unless it is computed."""
        value = next((w[2] for w in self.all(Op.CONSTANT) + self.all(Op.SPEC_CONSTANT) if w[1] == result), None)
        return specializations.get(self.decorated(_SPEC_ID).get(result, -1), value)

    def _workgroup_size_ids(self) -> tuple[int, ...]:
        """The constants that hold the workgroup's three sizes, unless those are literals."""
        sizes = {result for result, built_in in self.decorated(_BUILT_IN).items() if built_in == _WORKGROUP_SIZE}
        ids = [words[2:] for words in self.all(Op.SPEC_CONSTANT_COMPOSITE) if words[1] in sizes]
        ids += [words[2:] for words in self.all(Op.EXECUTION_MODE_ID) if words[1] == _LOCAL_SIZE_ID]
        return ids[0] if ids else ()

    def width_spec_id(self) -> int | None:
        """The specialisation constant that sets the workgroup's width, if one does."""
        ids = self._workgroup_size_ids()
        return self.decorated(_SPEC_ID).get(ids[0]) if ids else None

    def workgroup_size(self, specializations: dict[int, int]) -> int:
        if ids := self._workgroup_size_ids():
            return math.prod(self.constant(size, specializations) or 0 for size in ids)
        return next(math.prod(words[2:]) for words in self.all(Op.EXECUTION_MODE) if words[1] == _LOCAL_SIZE)
