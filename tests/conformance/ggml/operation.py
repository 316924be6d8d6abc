"""A shader with its inputs and the results that the host computes for them, and how a run of it is judged."""

import struct
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from tests.conformance.ggml.formats import PLAIN_CODES, Stored, Values
from tests.corpus import sets
from tests.support.compiler import run_on_gpuir, wave_size
from tests.support.glslang import to_spirv
from tests.support.harness import CheckError
from tests.support.launch import Buffers, Launch
from tests.support.spirv import Module
from tests.vulkan.drivers import LAVAPIPE_WAVE, run_on_lavapipe

TOLERANCES = {"i32": 0.0, "f32": 2e-5, "f16": 1e-3}
"""By the narrowest format in the computation, as a share of the largest result."""
_UNWRITTEN = b"\x77"
_GUARD_BYTES = 64


def words(*values: float) -> bytes:
    """Push constants: an int becomes a uint, and a float a float."""
    return b"".join(struct.pack("<f" if isinstance(value, float) else "<I", value) for value in values)


@dataclass
class Problem:
    groups: tuple[int, int, int]
    inputs: dict[int, Stored]
    push_constants: bytes
    output: int
    expected: Values
    format: str = "f32"
    specializations: dict[int, int] = field(default_factory=dict)
    tolerance: float | None = None
    """By default that of the output's format."""
    addresses: dict[int, int] = field(default_factory=dict)

    def launch(self, module: Module) -> Launch:
        size = len(self.expected) * struct.calcsize(PLAIN_CODES[self.format])
        buffers = dict.fromkeys(sorted(module.bindings()), bytes(16))
        # ggml pads its tensors, and some shaders read whole words.
        buffers |= {binding: stored.data + bytes(-len(stored.data) % 16) for binding, stored in self.inputs.items()}
        buffers[self.output] = _UNWRITTEN * (size + _GUARD_BYTES)
        return Launch(self.groups, buffers, self.push_constants, self.specializations, addresses=self.addresses)

    def results(self, launch: Launch, buffers: Buffers, who: str) -> Values:
        """The output, if nothing else has changed."""
        changed = [b for b, before in launch.buffers.items() if b != self.output and buffers[b] != before]
        if changed or not buffers[self.output].endswith(_UNWRITTEN * _GUARD_BYTES):
            raise CheckError(f"{who} writes outside the result")
        return struct.unpack_from(f"<{len(self.expected)}{PLAIN_CODES[self.format]}", buffers[self.output])

    def error(self, actual: Values, expected: Values, who: str, whose: str) -> float:
        """The largest difference, as a share of what is allowed."""
        allowed = (TOLERANCES[self.format] if self.tolerance is None else self.tolerance) * max(map(abs, expected))
        differences = [abs(got - want) for got, want in zip(actual, expected, strict=True)]
        if wrong := [i for i, difference in enumerate(differences) if not difference <= allowed]:
            first = f"element {wrong[0]} is {actual[wrong[0]]}, not {expected[wrong[0]]}"
            raise CheckError(f"{who} differs from {whose} in {len(wrong)} of {len(actual)} results; {first}")
        return max(differences) / (allowed or 1)


@dataclass(frozen=True)
class Operation:
    shader: str
    """A module of ggml, or a GLSL file in data/."""
    problem: Callable[[int], Problem]
    """Takes the subgroup size."""
    variant: str = ""
    on_lavapipe: bool = True

    def __str__(self) -> str:
        return f"{self.shader} {self.variant}".strip()

    def module(self) -> bytes:
        if self.shader.endswith(".comp"):
            return to_spirv((Path(__file__).parent / "data" / self.shader).read_text())
        return (sets.ggml() / f"{self.shader}.comp.spv").read_bytes()


def compare(operation: Operation, with_lavapipe: bool, targets: list[str]) -> dict[str, str | CheckError]:
    """gpuir must agree with the host and with lavapipe, which is given its own subgroup size."""
    cells: dict[str, str | CheckError] = {}
    with tempfile.NamedTemporaryFile(suffix=".spv") as file:
        path, code = Path(file.name), operation.module()
        path.write_bytes(code)
        module, references = Module(code), {}
        if with_lavapipe and operation.on_lavapipe:
            problem = operation.problem(LAVAPIPE_WAVE)
            launch = problem.launch(module)
            try:
                references["lavapipe"] = problem.results(launch, run_on_lavapipe(path, launch), "lavapipe")
            except CheckError as error:
                return dict.fromkeys(targets, error)
        problems = {wave: operation.problem(wave) for wave in set(map(wave_size, targets))}
        for target in targets:
            problem = problems[wave_size(target)]
            launch = problem.launch(module)
            try:
                actual = problem.results(launch, run_on_gpuir(path, target, launch), "gpuir")
                sides = {"the host": problem.expected} | references
                errors = [problem.error(actual, expected, "gpuir", whose) for whose, expected in sides.items()]
                cells[target] = f"{max(errors):.0%}"
            except CheckError as error:
                cells[target] = error
    return cells
