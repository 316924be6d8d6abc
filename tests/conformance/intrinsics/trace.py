"""What straight-line AMD assembly hands to the memory and export units, whichever registers it chose.

Each register holds a term: a number, the name of the register that it started as, or an operation on terms.
"""

import re
import struct
from collections.abc import Callable
from dataclasses import dataclass

Term = int | str | tuple["Term", ...]

_REGISTER = re.compile(r"([sv])(?:(\d+)(?:\.l)?|\[(\d+):(\d+)\])")
_OPERAND = re.compile(r"\[(?:[^][]|\[[^]]*\])*\]|sendmsg\(.*\)|[^\s,]+")
_HAS_EFFECT = re.compile(r"image_|t?buffer_|exp|s_sendmsg")
_IS_IGNORED = re.compile(r"s_(wait|nop|delay|clause|endpgm|setprio|setreg|round_mode|code_end)")
_READS_M0 = re.compile(r"v_interp_(p1|p2|mov|p1ll|p1lv)_f\d+$|l?ds_param_load|s_sendmsg")
_MOVES = ("v_mov_b32", "v_mov_b16", "s_mov_b32", "s_mov_b64")
_PACKING: dict[str, Callable[..., int]] = {
    "s_pack_ll_b32_b16": lambda low, high: low & 0xFFFF | high << 16 & 0xFFFFFFFF,
    "s_and_b32": lambda a, b: a & b,
    "v_perm_b32": lambda high, low, bytes_: sum(
        ((high << 32 | low) >> 8 * (bytes_ >> 8 * i & 255) & 255) << 8 * i for i in range(4)
    ),
}
PUSHED = 0x4321
"""What s2 holds, which to the compilers is unknown."""


@dataclass(frozen=True)
class Event:
    mnemonic: str
    result_words: int
    operands: tuple[tuple[Term, ...], ...]
    modifiers: tuple[str, ...]


def _registers(operand: str) -> list[str]:
    """Empty if it is no register."""
    if operand in ("m0", "vcc_lo"):
        return [operand]
    if operand.startswith("["):
        return [name for part in operand[1:-1].split(",") for name in _registers(part.strip())]
    if (match := _REGISTER.fullmatch(operand)) is None:
        return []
    file, single, first, last = match.groups()
    return [f"{file}{number}" for number in range(int(single or first), int(single or last) + 1)]


def _literal(operand: str) -> Term:
    if re.fullmatch(r"-?\d+\.\d+", operand):
        return int.from_bytes(struct.pack("<f", float(operand)), "little")
    if re.fullmatch(r"-?(0x[0-9a-f]+|\d+)", operand):
        return int(operand, 0) % 2**32
    return 0 if operand == "null" else operand


class _Tracer:
    def __init__(self, target: str, address_words: list[int]) -> None:
        self.counts_dwords = target.startswith(("gfx6", "gfx7"))
        self.address_words = iter(address_words)
        self.has_vinterp = target.startswith(("gfx11", "gfx12"))
        self.state: dict[str, Term] = {"s2": PUSHED}
        self.events: list[Event] = []

    def read(self, operand: str) -> tuple[Term, ...]:
        return tuple(self.state.get(name, name) for name in _registers(operand)) or (_literal(operand),)

    def step(self, text: str) -> dict[str, Term]:
        """The registers that one instruction writes."""
        mnemonic, _, rest = text.partition(" ")
        mnemonic = re.sub(r"_(e32|e64|dpp)$|(?<=^v_)dual_|_legacy(?=_f16)", "", mnemonic)
        parts = _OPERAND.findall(rest)
        count = (
            len(re.findall(",", re.sub(r"\[(?:[^][]|\[[^]]*\])*\]|\(.*\)", "", rest))) + 1 + mnemonic.startswith("exp")
        )
        operands = parts[:count]
        modifiers = tuple(sorted(part for part in parts[count:] if not part.startswith("wait_")))
        if _IS_IGNORED.match(mnemonic) or operands[0].startswith("exec"):
            return {}
        m0 = [self.read("m0")] if _READS_M0.match(mnemonic) and not (self.has_vinterp and "interp" in mnemonic) else []
        if _HAS_EFFECT.match(mnemonic):
            return self.effect(mnemonic, operands, modifiers, m0)
        results = _registers(operands[0])
        sources = [self.read(operand) for operand in operands[1:]]
        if mnemonic in _MOVES and not modifiers:
            return dict(zip(results, (*sources[0], 0), strict=False))
        if mnemonic == "s_movk_i32":
            return {results[0]: (int(operands[1], 0) ^ 0x8000) - 0x8000 & 0xFFFFFFFF}
        if mnemonic in _PACKING and all(isinstance(source[0], int) for source in sources):
            return {results[0]: _PACKING[mnemonic](*(source[0] for source in sources))}
        if mnemonic.startswith("s_load"):
            offset = sources[1][0]
            assert isinstance(offset, int)
            first = offset if self.counts_dwords else offset // 4
            return {name: f"{sources[0][0]}[{first + i}]" for i, name in enumerate(results)}
        if mnemonic == "v_interp_p2_f32" and not self.has_vinterp:
            sources.append(self.read(operands[0]))
        if mnemonic.startswith("v_add_"):
            sources.sort(key=str)
        return dict.fromkeys(results, (mnemonic, *sources, *m0, *modifiers))

    def effect(
        self, mnemonic: str, operands: list[str], modifiers: tuple[str, ...], m0: list[tuple[Term, ...]]
    ) -> dict[str, Term]:
        if mnemonic.startswith("image_") and (words := next(self.address_words, None)):
            first = int(_registers(operands[1])[0][1:])
            operands[1] = f"v[{first}:{first + words - 1}]"
        only_reads = mnemonic.startswith(("exp", "s_")) or "store" in mnemonic
        results = [] if only_reads else _registers(operands[0])
        sources = [self.read(operand) for operand in (operands if only_reads or "atomic" in mnemonic else operands[1:])]
        if "tfe" in modifiers:
            sources.append(self.read(operands[0]))
        self.events.append(Event(mnemonic, len(results), (*sources, *m0), modifiers))
        return {name: ("result", len(self.events), i) for i, name in enumerate(results)}


def trace(assembly: str, target: str, address_words: list[int] | None = None) -> list[Event]:
    """`address_words` has the length of each image address, which before GFX10 a disassembler cannot know."""
    tracer = _Tracer(target, address_words or [])
    for line in re.findall(r"^\t((?:[sv]_|t?buffer_|image_|l?ds_|exp)[^;\n]*)", assembly, re.MULTILINE):
        # Both halves of VOPD read before either writes.
        for written in [tracer.step(half.strip()) for half in line.split("::")]:
            tracer.state |= written
    return tracer.events
