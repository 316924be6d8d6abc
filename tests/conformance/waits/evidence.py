"""Reads clang's text for why a wait or a nop may go with no objection. It shares nothing with the checker."""

import re
from collections.abc import Iterator
from itertools import islice

_ORDERS_MEMORY = re.compile(r"s_barrier|atomic|_inv|_wb|\b(glc|sc[01]|scope:)")
_SCALARS = re.compile(r"\bs(\d+)\b|\bs\[(\d+):(\d+)\]|\b(vcc)")
_VCC = -1


def _scalars(operands: str) -> set[int]:
    found: set[int] = set()
    for single, first, last, vcc in _SCALARS.findall(operands):
        found.update([_VCC] if vcc else range(int(single or first), int(single or last) + 1))
    return found


def _written_and_read(instruction: str) -> tuple[set[int], set[int]]:
    """The scalar registers. Where the text leaves a doubt, a register counts as read."""
    mnemonic, _, rest = instruction.partition(" ")
    operands = rest.split(",")
    only_reads = re.match(r"s_cmp|s_bitcmp|s_set|v_cmpx|.*store", mnemonic)
    results = 0 if only_reads else 2 if re.search("_co_|div_scale|mad_[ui]64", mnemonic) and mnemonic[0] == "v" else 1
    written, read = _scalars(",".join(operands[:results])), _scalars(",".join(operands[results:]))
    if re.search("div_fmas|cbranch_vcc", mnemonic):
        read.add(_VCC)
    return written, read | (written if re.match("s_(add|mul|cmov)k|s_cmov|s_bitset|s_fmac", mnemonic) else set())


class Listing:
    """Lines are numbered from 1."""

    def __init__(self, text: str) -> None:
        self.lines = ["", *text.splitlines()]
        # What the program's author wrote. LLVM does not look into it, so its waits and faults are not LLVM's.
        self.handwritten: set[int] = set()
        inside = False
        for number, line in enumerate(self.lines):
            inside = "#ASMSTART" in line or (inside and "#ASMEND" not in line)
            if inside:
                self.handwritten.add(number)

    def instruction(self, number: int) -> str:
        """Empty for any other line."""
        line = self.lines[number].partition(";")[0]
        return line.strip() if re.match(r"\s+[a-z]", line) else ""

    def neighbours(self, number: int, direction: int) -> Iterator[str]:
        """The instructions before or after a line, without waits and hints."""
        for other in range(number + direction, len(self.lines) if direction > 0 else 0, direction):
            if (text := self.instruction(other)) and not text.startswith(("s_wait", "s_delay_alu", "s_nop")):
                yield text

    def orders_memory(self, number: int) -> bool:
        """Whether a wait belongs to a fence, an atomic or a volatile access."""
        before, after = (next(self.neighbours(number, direction), "") for direction in (-1, 1))
        return bool(_ORDERS_MEMORY.search(f"{before} {after}") or re.match(r"\w+_(store|write)", before))

    def why_surplus(self, number: int) -> str | None:
        """For a hazard's cure."""
        cure = self.instruction(number)
        if cure.startswith("s_nop"):
            if any("#ASM" in line for line in self.lines[number - 2 : number + 2]):
                return "LLVM assumes the worst of the inline assembly beside it"
            if cure == "s_nop 0" and re.match("v_pk_|v_fma_mix|v_dot", next(self.neighbours(number, -1))):
                return "LLVM mistakes a packed result for part of a register"
            if self._follows_spill(number):
                return "LLVM takes the spill of a scalar register for a write to it"
        elif "depctr" in cure and not self._is_read_unguarded(number, self._awaited_scalars(number)):
            return "nothing reads the scalar result before the next such wait"
        return None

    def guards_across_call(self, number: int) -> bool:
        """Whether a cure of VALUMaskWrite has a call between it and the last read of its registers."""
        if not re.search("depctr_(va_vcc|va_sdst|sa_sdst)", self.instruction(number)):
            return False
        earlier = self.neighbours(number, -1)
        written, _ = _written_and_read(next(earlier))
        stop = next((text for text in earlier if "swappc" in text or written & _written_and_read(text)[1]), "")
        return "swappc" in stop

    def _follows_spill(self, number: int) -> bool:
        """Whether the next instruction reads scalars that the last five have stored in a lane, and none has written."""
        _, wanted = _written_and_read(next(self.neighbours(number, 1)))
        recent = [(text, *_written_and_read(text)) for text in islice(self.neighbours(number, -1), 5)]
        spills = any(text.startswith("v_writelane") and read & wanted for text, _, read in recent)
        return spills and not any(text.startswith("v_") and written & wanted for text, written, _ in recent)

    def _awaited_scalars(self, number: int) -> set[int]:
        """LLVM waits right after a write, and takes over the waits since the last scalar read."""
        scalars: set[int] = set()
        for text in islice(self.neighbours(number, -1), 100):
            written, read = _written_and_read(text)
            scalars |= written
            if read:
                break
        return scalars

    def _is_read_unguarded(self, number: int, scalars: set[int]) -> bool:
        fields = set(re.findall(r"depctr_\w+\(0\)", self.instruction(number)))
        paths = [(number + 1, frozenset(scalars))]
        seen = set()
        while paths:
            at, live = path = paths.pop()
            text = self.instruction(at)
            if path in seen or not live or text == "s_endpgm" or fields <= set(text.split()):
                continue
            seen.add(path)
            written, read = _written_and_read(text)
            if read & live or text.startswith(("s_setpc", "s_swappc")):
                return True
            if text.startswith(("s_branch", "s_cbranch")):
                label = text.split()[1] + ":"
                paths.append((next(i for i, line in enumerate(self.lines) if line.startswith(label)), live))
            if not text.startswith("s_branch"):
                paths.append((at + 1, live - written))
        return False
