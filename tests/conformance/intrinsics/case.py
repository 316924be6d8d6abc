"""One operation, written once as SSA and once with LLVM's intrinsics."""

import re
import struct
from dataclasses import dataclass, field

_FRAGMENT_INPUTS = (
    *(f"<2 x float> %smooth_{where}" for where in ("sample", "center", "centroid")),
    "<3 x float> %pull",
    *(f"<2 x float> %linear_{where}" for where in ("sample", "center", "centroid")),
    *(f"float %{name}" for name in ("stipple", "frag_x", "frag_y", "frag_z", "frag_w", "face", "ancillary")),
    *("float %sample_mask", "float %fixed"),
)
"""In the order of SPI_PS_INPUT_ADDR, from which llc finds their registers."""

USER_DATA = ("--user-data", "kind=descriptors,sgpr=0,dwords=2", "--user-data", "kind=push_constant,sgpr=2")


def generation(target: str) -> int:
    return int(target[3:-2])


def float_bits(value: float, half: bool = False) -> int:
    return int.from_bytes(struct.pack("<e" if half else "<f", value), "little")


@dataclass(frozen=True)
class Number:
    """A constant, which tells where an operand went."""

    value: float
    kind: str
    """Its type in LLVM."""
    is_pushed: bool = False
    """It is a 16-bit push constant instead, since an address of constants alone would be widened."""

    @property
    def ssa(self) -> str:
        if self.is_pushed:
            return "%pushed"
        bits = int(self.value) if self.kind[0] == "i" else float_bits(self.value, self.kind == "half")
        return f"{bits:#x}" + {"half": ":b16", "i16": ":b16", "i64": ":b64"}.get(self.kind, "")

    @property
    def llvm(self) -> str:
        if self.is_pushed:
            return f"{self.kind} %pushed.{self.kind}"
        return f"{self.kind} {int(self.value) if self.kind[0] == 'i' else float(self.value)}"


@dataclass
class Case:
    name: str
    stage: str = "fragment"
    declarations: list[str] = field(default_factory=list)
    ssa: list[str] = field(default_factory=list)
    llvm: list[str] = field(default_factory=list)
    flags: tuple[str, ...] = USER_DATA
    parameters: tuple[str, ...] = (
        "ptr addrspace(4) inreg %table",
        "i32 inreg %push",
        "i32 inreg %mask",
        *_FRAGMENT_INPUTS,
    )
    is_computed: bool = False
    """Some words of its address are computed, and only the constant ones are compared."""

    def ssa_text(self) -> str:
        head = ["gpuir ssa 1", f"stage {self.stage}", "push_constants 4", *self.declarations, "code"]
        return "\n".join([*head, "%pushed = load b16 0, 0 push_constant align=4", *self.ssa, ""])

    def llvm_text(self) -> str:
        convention = {"fragment": "ps", "vertex": "vs", "driver": "gs"}[self.stage]
        head = f"define amdgpu_{convention} void @{self.name}({', '.join(self.parameters)}) {{"
        pushed = ["%pushed.i16 = trunc i32 %push to i16", "%pushed.half = bitcast i16 %pushed.i16 to half"]
        return "\n".join([head, *(pushed if self.stage == "fragment" else []), *self.llvm, "ret void", "}"])

    def load(self, name: str, words: int, offset: int) -> str:
        """A descriptor in the table, as an argument."""
        self.llvm += [
            f"%{name}.at = getelementptr inbounds i8, ptr addrspace(4) %table, i32 {offset}",
            f"%{name} = load <{words} x i32>, ptr addrspace(4) %{name}.at, align 4, !invariant.load !{{}}",
        ]
        return f"<{words} x i32> %{name}"

    def call(self, result: str, intrinsic: str, arguments: list[str], name: str = "r") -> None:
        assignment = "" if result == "void" else f"%{name} = "
        self.llvm.append(f"{assignment}call {result} @llvm.amdgcn.{intrinsic}({', '.join(arguments)})")

    def export(self, target: int, channels: list[str | None], done: bool = True, valid: bool = True) -> None:
        padded = [*channels, None, None, None, None][:4]
        mask = sum(1 << i for i, channel in enumerate(padded) if channel)
        values = [channel or "float poison" for channel in padded]
        self.call("void", "exp", [f"i32 {target}", f"i32 {mask}", *values, f"i1 {int(done)}", f"i1 {int(valid)}"])

    def export_nothing(self, target: str) -> None:
        self.export(0 if generation(target) >= 11 else 9, [])

    def export_result(self, llvm_type: str, words: list[int], ssa_words: list[int] | None = None) -> None:
        """Exports some words of `%r`, which is a number, a vector, or a vector with its residency."""
        count = int(match[1]) if (match := re.search(r"<(\d+) x", llvm_type)) else 1
        is_sparse = llvm_type.startswith("{")
        self.declarations.append("output location=0 b32 float xyzw")
        whole = "%r"
        if is_sparse:
            self.llvm += [f"%texel = extractvalue {llvm_type} %r, 0", f"%code = extractvalue {llvm_type} %r, 1"]
            whole, llvm_type = "%texel", llvm_type[1:].partition(",")[0]
        self.llvm.append(f"%words = bitcast {llvm_type} {whole} to <{count} x float>")
        for i, (word, ssa_word) in enumerate(zip(words, ssa_words or words, strict=True)):
            source = (
                f"extractelement <{count} x float> %words, i32 {word}" if word < count else "bitcast i32 %code to float"
            )
            self.llvm.append(f"%c{i} = {source}")
            if count > 1 or is_sparse:
                self.ssa.append(f"%c{i} = extract b32 %r component={ssa_word}")
            self.ssa.append(f"output {f'%c{i}' if count > 1 or is_sparse else '%r'} location=0 component={i}")
        self.export(0, [f"float %c{i}" for i in range(len(words))])
