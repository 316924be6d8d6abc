"""Reads the `[test]` section of a shader test into steps that need no OpenGL."""

import ctypes
import random
import re
import struct
from dataclasses import dataclass
from pathlib import Path

from tests.conformance.piglit.reflection import Interface, reflect
from tests.corpus.shader_tests import sections
from tests.support.spirv import Module

Rectangle = tuple[int, int, int, int]
"""x, y, width and height."""
WINDOW = -1
"""In place of a texture unit."""
_SAMPLED_SIDE = 6
_TOLERANCE = 0.01
_NUMBER = re.compile(r"(?<![\w.])[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_TYPE = re.compile(r"(i64|u64|[diub]?)(?:vec(\d)|mat(\d)(?:x(\d))?)")
_CODES = {"float": "f", "double": "d", "int": "i", "uint": "I", "int64_t": "q", "uint64_t": "Q"}
_CODES |= {"": "f", "d": "d", "i": "i", "b": "i", "u": "I", "i64": "q", "u64": "Q"}
_TOPOLOGIES = {
    "GL_TRIANGLES": "triangle_list",
    "GL_TRIANGLE_STRIP": "triangle_strip",
    "GL_TRIANGLE_FAN": "triangle_fan",
}
_IGNORED = re.compile(
    r"link success|memory barrier|verify |active uniform|image texture \d+ GL_RGBA8|shade model smooth"
)


class UnsupportedError(Exception):
    """The test needs more of OpenGL than is replayed."""


@dataclass(frozen=True)
class Fill:
    unit: int
    size: tuple[int, int]
    quadrants: tuple[bytes, ...]
    """RGBA8 colours, for the lower left and right, then the upper ones."""


@dataclass(frozen=True)
class Attribute:
    location: int
    format: str
    stride: int
    data: bytes


@dataclass(frozen=True)
class Run:
    """A draw into `target`, or else a dispatch."""

    flag: str
    target: int | None
    blocks: dict[str, bytes]
    units: dict[str, int]
    attributes: tuple[Attribute, ...]


@dataclass(frozen=True)
class Probe:
    command: str
    unit: int
    area: Rectangle
    color: tuple[float, ...]
    tolerance: tuple[float, ...]


Step = Fill | Run | Probe


def _numbers(text: str) -> list[float]:
    return [float(number) for number in _NUMBER.findall(text)]


def _pack(code: str, word: str) -> bytes:
    """Hexadecimal digits are a float's bits. As in C, a number ends where its digits do."""
    size = struct.calcsize(code)
    if match := re.match(r"-?0x[0-9a-fA-F]+", word):
        value = int(match[0], 16)
    elif code in "fd" and (match := re.match(rf"[-+]?(inf|nan)|{_NUMBER.pattern}", word, re.I)):
        return bytes((ctypes.c_float if code == "f" else ctypes.c_double)(float(match[0])))
    elif match := re.match(r"[-+]?\d+", word):
        value = int(match[0])
    else:
        raise UnsupportedError(f"the number {word}")
    return (value & (1 << 8 * size) - 1).to_bytes(size, "little")


def _vertex_data(section: str, interface: Interface) -> tuple[Attribute, ...]:
    header, *rows = filter(None, (line.partition("#")[0].split() for line in section.splitlines()))
    attributes, first = [], 0
    for column in header:
        name, kind, shape, *_ = column.split("/")
        count = int(shape) if shape.isdigit() else int(match[1]) if (match := re.search(r"vec(\d)", shape)) else 1
        if kind not in ("float", "int", "uint") or "mat" in shape:
            raise UnsupportedError(f"vertex data of {kind}/{shape}")
        data = b"".join(_pack(_CODES[kind], word) for row in rows for word in row[first : first + count])
        channels = "".join(f"{letter}32" for letter in "rgba"[:count])
        if name in interface.attributes:
            suffix = "uint" if kind == "uint" else f"s{kind}"
            attributes.append(Attribute(interface.attributes[name], f"{channels}_{suffix}", 4 * count, data))
        first += count
    return tuple(attributes)


class _Interpreter:
    def __init__(self, name: str, parts: dict[str, str], interface: Interface) -> None:
        self.parts, self.interface = parts, interface
        self.random = random.Random(name)
        size = re.search(r"^SIZE (\d+) (\d+)", parts.get("require", ""), re.M)
        self.sizes = {WINDOW: (int(size[1]), int(size[2])) if size else (250, 250)}
        self.blocks = {binding: bytearray(size) for binding, size in interface.blocks.items()}
        self.units = dict.fromkeys(interface.images, 0)
        self.target, self.clear_color = WINDOW, bytes(4)
        self.tolerance: tuple[float, ...] = (_TOLERANCE,) * 4
        self.samples: dict[Rectangle, Rectangle] = {}
        self.steps: list[Step] = [Fill(WINDOW, self.sizes[WINDOW], (bytes(4),) * 4)]
        self.project(-1, 1, -1, 1)

    def project(self, left: float, right: float, bottom: float, top: float) -> None:
        width, height = right - left, top - bottom
        shift = (-(right + left) / width, -(top + bottom) / height)
        matrix = (2 / width, 0, 0, 0, 0, 2 / height, 0, 0, 0, 0, 1, 0, *shift, 0, 1)
        self.uniform("mat4", "piglit_mvp", list(map(str, matrix)))

    def uniform(self, kind: str, name: str, words: list[str]) -> None:
        if name in self.units:
            self.units[name] = int(words[0])
        match = _TYPE.fullmatch(kind)
        code = _CODES[match[1] if match else kind]
        columns, rows = (int(match[3] or 1), int(match[2] or match[4] or match[3])) if match else (1, 1)
        for place in self.interface.uniforms.get(name) or self.interface.uniforms.get(f"{name}[0]", []):
            if place.is_float != (code in "fd"):
                raise UnsupportedError("a uniform that OpenGL converts")
            for column in range(columns):
                data = b"".join(_pack(code, word) for word in words[column * rows :][:rows])
                at = place.offset + column * place.matrix_stride
                self.blocks[place.binding][at : at + len(data)] = data

    def run(self, flag: str, target: int | None = None, attributes: tuple[Attribute, ...] = ()) -> None:
        if {each.location for each in attributes} != set(self.interface.attributes.values()):
            raise UnsupportedError("a vertex input without data")
        if not self.sizes.keys() >= set(self.units.values()):
            raise UnsupportedError("a texture unit without a texture")
        blocks = {binding: bytes(block) for binding, block in self.blocks.items()}
        units = {self.interface.images[name]: unit for name, unit in self.units.items()}
        self.steps.append(Run(flag, target, blocks, units, attributes))

    def rectangle(self, x: float, y: float, width: float, height: float) -> None:
        corners = [(x + right * width, y + up * height, 0, 1) for up in (0, 1) for right in (0, 1)]
        data = b"".join(struct.pack("4f", *corner) for corner in corners)
        positions = (Attribute(0, "r32g32b32a32_sfloat", 16, data),) if self.interface.attributes else ()
        self.run("--draw=vertices=4,topology=triangle_strip", self.target, positions)

    def sample_of(self, area: Rectangle) -> Rectangle:
        if area not in self.samples:
            x, y, width, height = area
            w, h = min(width, _SAMPLED_SIDE), min(height, _SAMPLED_SIDE)
            self.samples[area] = (x + self.random.randint(0, width - w), y + self.random.randint(0, height - h), w, h)
        return self.samples[area]

    def probe(self, command: str, words: list[str], numbers: list[float]) -> None:
        width, height = self.sizes[self.target]
        count = 0 if "all" in words else 4 if "rect" in words else 2
        scales = (width, height) * 2 if words[0] == "relative" else (1,) * 4
        given = [int(number * scale) for number, scale in zip(numbers[:count], scales, strict=False)]
        x, y, w, h = [*given, 1, 1][:4] if given else (0, 0, width, height)
        x, y = min(x, width - 1), min(y, height - 1)
        area = self.sample_of((x, y, min(w, width - x), min(h, height - y)))
        color = tuple(numbers[count:][: 4 if re.search(r"\brgba\b", command) else 3])
        self.steps.append(Probe(command, self.target, area, color, self.tolerance))

    def command(self, line: str) -> None:
        words, numbers = line.split(), _numbers(line)
        width, height = self.sizes[self.target]
        match words:
            case ["uniform", kind, name, *values] if kind in _CODES or _TYPE.fullmatch(kind):
                self.uniform(kind, name, values)
            case ["clear", "color", *_]:
                self.clear_color = bytes(round(255 * min(max(channel, 0), 1)) for channel in numbers)
            case ["clear"]:
                self.steps.append(Fill(self.target, (width, height), (self.clear_color,) * 4))
            case ["tolerance", *_]:
                self.tolerance = tuple(numbers)
            case ["ortho", *_]:
                self.project(*(numbers or (0, width, 0, height)))
            case ["texture", "rgbw", unit, *_] if "GL_" not in line or line.endswith("GL_RGBA8"):
                size = self.sizes[int(unit)] = (int(numbers[1]), int(numbers[2]))
                colors = ("ff000000", "00ff0040", "0000ff80", "ffffffff")
                self.steps.append(Fill(int(unit), size, tuple(map(bytes.fromhex, colors))))
            case ["fb", "tex", "2d", unit] if int(unit) in self.sizes:
                self.target = int(unit)
            case ["compute", x, y, z]:
                self.run(f"--groups={x},{y},{z}")
            case ["draw", "rect", "ortho", _, _, _, _]:
                left, bottom, w, h = numbers
                self.rectangle(2 * left / width - 1, 2 * bottom / height - 1, 2 * w / width, 2 * h / height)
            case ["draw", "rect", _, _, _, _]:
                self.rectangle(*numbers)
            case ["draw", "arrays", mode, first, count] if mode in _TOPOLOGIES:
                data = _vertex_data(self.parts["vertex data"], self.interface) if "vertex data" in self.parts else ()
                self.run(
                    f"--draw=vertices={count},first_vertex={first},topology={_TOPOLOGIES[mode]}", self.target, data
                )
            case _ if re.match(r"(relative )?probe (all |rect )?rgba?\b", line):
                self.probe(line, words, numbers)
            case _ if words and not _IGNORED.match(line):
                raise UnsupportedError(f"the command `{' '.join(word for word in words[:2] if word.isalpha())}`")


def read_steps(test: Path, modules: list[Path]) -> list[Step]:
    """A probe of more than 6 by 6 pixels is cut down to that, at a place that the test's name seeds."""
    interface = reflect([Module(path.read_bytes()) for path in modules])
    if interface.others:
        raise UnsupportedError("a buffer, an atomic counter or an array of images")
    parts = dict(sections(test.read_text(errors="replace")))
    interpreter = _Interpreter(test.name, parts, interface)
    for line in parts["test"].splitlines():
        interpreter.command(line.partition("#")[0].strip().removesuffix(";"))
    return interpreter.steps
