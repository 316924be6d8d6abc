"""Turns a piglit [test] section into a request for the runner, and judges the answer."""

import math
import re
import struct
from dataclasses import dataclass
from pathlib import Path

from tests.conformance.opencl.programs import Program, Section
from tests.support.harness import build, run

_CODES = {"char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I", "long": "q", "ulong": "Q"}
_FLOAT_CODES = {"half": "e", "float": "f", "double": "d"}
_PADDING = 256
_ARGUMENT = re.compile(
    r"(?P<index>\d+)\s+(?P<buffer>buffer\s+)?(?P<type>[a-z]+)(?P<width>\d*)(\[(?P<length>\d+)\])?\s+"
    r"(?P<repeat>repeat\s+)?(?P<values>.*?)(\s+tolerance\s+(?P<tolerance>\S+)(?P<ulp>\s+ulp)?)?",
)


@dataclass(frozen=True)
class Argument:
    index: int
    is_buffer: bool
    code: str  # For the struct module.
    width: int
    count: int  # Of scalars, without the padding of three-element vectors.
    values: list[str] | None
    tolerance: float
    in_ulps: bool

    @property
    def size(self) -> int:
        return struct.calcsize(self.code)

    def offset(self, scalar: int) -> int:
        return (scalar // self.width * (4 if self.width == 3 else self.width) + scalar % self.width) * self.size

    def encode(self, text: str) -> bytes:
        if self.code not in _FLOAT_CODES.values():
            base = 16 if "x" in text.lower() else 8 if text.lstrip("+-").startswith("0") else 10
            return (int(text, base) % (1 << 8 * self.size)).to_bytes(self.size, "little")
        value = float.fromhex(text) if "x" in text.lower() else float(text)
        try:
            return struct.pack(f"<{self.code}", value)
        except OverflowError:
            return struct.pack(f"<{self.code}", math.copysign(math.inf, value))

    def contents(self) -> bytes:
        if self.values is None:
            return bytes(self.offset(self.count))
        encoded = {text: self.encode(text) for text in set(self.values)}
        gap = bytes(self.size if self.width == 3 else 0)
        data = b"".join(encoded[text] + (gap if i % 3 == 2 else b"") for i, text in enumerate(self.values))
        return data.ljust(self.offset(self.count), b"\0")

    def accepts(self, expected: bytes, actual: bytes, exact: bool) -> bool:
        want, got = (struct.unpack(f"<{self.code}", data)[0] for data in (expected, actual))
        if math.isnan(want) and not exact:
            return True
        if not (math.isfinite(want) and math.isfinite(got)):
            return bool(want == got or (math.isnan(want) and math.isnan(got)))
        if self.in_ulps:
            want, got = (_rank(data) for data in (expected, actual))
        return bool(abs(want - got) <= self.tolerance)

    def mismatch(self, actual: bytes, exact: bool) -> str | None:
        size = self.size
        accepted: set[tuple[str, bytes]] = set()
        for scalar, text in enumerate(self.values or []):
            start = self.offset(scalar)
            got = actual[start : start + size]
            if (text, got) not in accepted and not self.accepts(self.encode(text), got, exact):
                return f"argument {self.index}[{scalar}] is {struct.unpack(f'<{self.code}', got)[0]}, not {text}"
            accepted.add((text, got))
        return None


def _rank(data: bytes) -> int:
    """A float's place among all floats of its size."""
    bits = int.from_bytes(data, "little", signed=True)
    return bits if bits >= 0 else -(bits + (1 << 8 * len(data) - 1))


def _parse_argument(text: str) -> Argument:
    parts = _ARGUMENT.fullmatch(text)
    if parts is None:
        raise ValueError(f"cannot read the argument {text!r}")
    width = int(parts["width"] or 1)
    count = width * int(parts["length"] or 1)
    values = parts["values"].split()
    return Argument(
        index=int(parts["index"]),
        is_buffer=bool(parts["buffer"]),
        code=(_CODES | _FLOAT_CODES)[parts["type"]],
        width=width,
        count=count,
        values=None
        if values == ["NULL"]
        else (values * (count // len(values) + 1) if parts["repeat"] else values)[:count],
        tolerance=float(parts["tolerance"] or 0),
        in_ulps=bool(parts["ulp"]),
    )


class Case:
    def __init__(self, program: Program, test: Section) -> None:
        self.name = f"{program.name}: {dict(test).get('name', '')}"
        self.kernel = program.setting("kernel_name", test) or ""
        self.dimensions = int(program.setting("dimensions", test) or 1)

        def extent(key: str, default: int) -> list[int]:
            given = [int(word) for word in (program.setting(key, test) or "").split()][: self.dimensions]
            return given + [default] * (3 - len(given))

        self.grid = extent("global_size", 1)
        self.offset = extent("global_offset", 0)
        self.local = extent("local_size", 1)
        if program.setting("local_size", test) is None:
            self.local[0] = max(size for size in range(1, 257) if self.grid[0] % size == 0)
        self.inputs, self.outputs = (
            {argument.index: argument for argument in (_parse_argument(text) for key, text in test if key == kind)}
            for kind in ("arg_in", "arg_out")
        )

    def request(self, exact: bool) -> str:
        """A line for runner.cpp."""
        # libclc reads these four words where the metadata puts the group counts.
        hidden = struct.pack("<4I", self.dimensions, *self.offset)
        groups = [items // size for items, size in zip(self.grid, self.local, strict=True)]
        words = [self.kernel, *map(str, groups + self.local), hidden.hex()]
        for index, argument in sorted((self.outputs | self.inputs).items()):
            padding = "" if exact or not argument.is_buffer else "cd" * _PADDING
            if index not in self.inputs:
                words += ["bytes", "cd" * argument.offset(argument.count) + padding]
            elif argument.values is None:
                words += ["null", argument.contents().hex()]
            else:
                words += ["bytes", argument.contents().hex() + padding]
        return " ".join(words)

    def failure(self, answer: str, exact: bool) -> str | None:
        verdict, _, rest = answer.partition(" ")
        if verdict != "ok":
            return rest
        results = dict(zip(sorted(self.outputs | self.inputs), rest.split(), strict=True))
        mismatches = (
            argument.mismatch(bytes.fromhex(results[index]), exact) for index, argument in self.outputs.items()
        )
        return next(filter(None, mismatches), None)


@dataclass(frozen=True)
class Outcome:
    name: str
    # With buffers of exactly the stated sizes, and with NaN where NaN is expected.
    exact_failure: str | None
    # As under piglit's own runner: piglit_cl_probe_floating takes any value for an expected NaN, and a driver leaves
    # room after a buffer.
    failure: str | None


def run_cases(program: Program, code_object: Path) -> list[Outcome]:
    def failures(cases: list[Case], exact: bool) -> list[str | None]:
        requests = "".join(case.request(exact) + "\n" for case in cases)
        answers = run(build("//tests/conformance/opencl:runner"), code_object, stdin=requests).splitlines()
        return [case.failure(answer, exact) for case, answer in zip(cases, answers, strict=True)]

    cases = [Case(program, test) for test in program.tests]
    return [
        Outcome(case.name, failure, failure and failures([case], exact=False)[0])
        for case, failure in zip(cases, failures(cases, exact=True), strict=True)
    ]


def new_failure(program: Program, original: Path, changed: Path) -> str | None:
    """Why `changed` fails a case that `original` passes; None if it fails none."""

    def failing_cases(code_object: Path) -> dict[str, str]:
        return {case.name: case.failure for case in run_cases(program, code_object) if case.failure is not None}

    failures = failing_cases(changed)
    known = failing_cases(original) if failures else {}
    return next((f"{case}: {failure}" for case, failure in failures.items() if case not in known), None)
