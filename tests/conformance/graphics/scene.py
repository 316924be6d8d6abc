"""A shader of data/ with its inputs. Lines that start with `//!` give the flags of `gpuir run` for it.

Images and vertex buffers are filled with seeded numbers, and `--buffer=S:B=N` is N zero bytes. `--tolerance=X` is the
error allowed in a float, and `--floats=S:B` says that a buffer holds floats.
"""

import math
import random
import re
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tests.support import glslang
from tests.support.harness import CheckError

DATA = Path(__file__).with_name("data")
_SIDE = 16
_FLOAT_TARGET = "format=r32g32b32a32_sfloat,clear=-1:-1:-1:-1"

Outputs = dict[str, tuple[float, ...]]


def _settings(text: str) -> dict[str, str]:
    return dict(re.findall(r"(\w+)=([^,]*)", text))


def _element(format_name: str) -> tuple[str, int]:
    """The `struct` code of a format's channels, and how many it has."""
    if "pack32" in format_name:
        return "I", 1
    widths = re.findall(r"[rgbad](\d+)", format_name.partition("_")[0])
    codes = {"16": "e", "32": "f"} if format_name.endswith("sfloat") else {"8": "B", "16": "H", "32": "I", "64": "Q"}
    return codes[widths[0]], len(widths)


def _texel_count(settings: dict[str, str]) -> int:
    size = [int(side) for side in settings["size"].split("x")]
    layers = int(settings.get("layers", 6 if settings.get("type") == "cube" else 1))
    levels = range(int(settings.get("levels", 1)))
    return layers * sum(math.prod(max(side >> level, 1) for side in size) for level in levels)


@dataclass
class Scene:
    modules: list[Path]
    reference_modules: list[Path]
    folder: Path
    flags: list[str] = field(default_factory=list)
    formats: dict[str, str] = field(default_factory=dict)
    """For each thing that is dumped."""
    tolerance: float = 1e-4

    def _file(self, contents: bytes) -> Path:
        path = self.folder / f"input{len(self.flags)}"
        path.write_bytes(contents)
        return path

    def _random_file(self, code: str, count: int) -> Path:
        source = random.Random(len(self.flags))
        bits = 8 * struct.calcsize(code)
        values = [source.randrange(256) / 256 if code in "ef" else source.getrandbits(bits) for _ in range(count)]
        return self._file(struct.pack(f"<{count}{code}", *values))

    def add(self, flag: str) -> None:
        name, _, value = flag.partition("=")
        key, _, rest = value.partition("=")
        settings = _settings(rest)
        if name == "--tolerance":
            self.tolerance = float(value)
            return
        if name == "--floats":
            self.formats[key] = "r32_sfloat"
            return
        if name == "--buffer":
            flag, self.formats[key] = f"--buffer={key}={self._file(bytes(int(rest)))}", "r32_uint"
        elif name == "--image":
            code, channels = _element(settings["format"])
            flag += f",file={self._random_file(code, channels * _texel_count(settings))}"
            self.formats[key] = settings["format"]
        elif name == "--vertex-buffer":
            flag += f",file={self._random_file('f', 4 * int(settings['stride']))}"
        elif name == "--color":
            self.formats[f"color{key}"] = settings["format"]
        elif name == "--depth":
            self.formats["depth"] = "d32_sfloat"
        self.flags.append(flag)

    def run(self, runner: Callable[[Sequence[str]], object], tag: str) -> Outputs:
        paths = {name: self.folder / f"{tag}-{index}" for index, name in enumerate(self.formats)}
        runner([*self.flags, *(f"--dump={name}={path}" for name, path in paths.items())])
        unpacked = {
            name: struct.iter_unpack(_element(self.formats[name])[0], paths[name].read_bytes()) for name in paths
        }
        return {name: tuple(value for (value,) in values) for name, values in unpacked.items()}

    def compare(self, found: Outputs, expected: Outputs) -> None:
        for name, format_name in self.formats.items():
            if len(set(expected[name])) < 2:
                raise CheckError(f"lavapipe leaves {name} all the same, so it shows nothing")
            most = self.tolerance if "float" in format_name else 0 if format_name.endswith("int") else 1
            pairs = enumerate(zip(found[name], expected[name], strict=True))
            if wrong := [index for index, (a, b) in pairs if not abs(a - b) <= most]:
                texel, channel = divmod(wrong[0], _element(format_name)[1])
                first = f"texel {texel}, channel {channel} is {found[name][wrong[0]]}, not {expected[name][wrong[0]]}"
                raise CheckError(f"{len(wrong)} numbers of {name} differ from lavapipe's: {first}")


def _compile(sources: dict[str, str], folder: Path, macro: str, lacks: Sequence[str]) -> list[Path]:
    prelude = (DATA / "prelude.glsl").read_text() + "".join(f"#define {name}\n" for name in (macro, *lacks))
    modules = glslang.link({stage: prelude + source for stage, source in sources.items()})
    files = {folder / f"{macro.lower()}.{stage}.spv": module for stage, module in modules.items()}
    for file, module in files.items():
        file.write_bytes(module)
    return list(files)


def lacking(path: Path, target: str) -> tuple[str, ...]:
    """The macros that lines like `// NO_DOUBLES on a[67]: why` define for a target."""
    lines = re.findall(r"^// (NO_\w+) on (\S+):", path.read_text(), re.M)
    return tuple(macro for macro, targets in lines if re.match(targets, target))


def load(path: Path, folder: Path, lacks: Sequence[str] = ()) -> Scene:
    """A fragment shader is drawn with the vertex shader of its name, or else with triangles.vert."""
    sources = {path.suffix[1:]: path.read_text()}
    if "frag" in sources:
        own = path.with_suffix(".vert")
        sources = {"vert": (own if own.exists() else DATA / "triangles.vert").read_text()} | sources
    scene = Scene(_compile(sources, folder, "GPUIR", lacks), _compile(sources, folder, "LAVAPIPE", lacks), folder)
    flags = " ".join(re.findall(r"^//! (.*)", "\n".join(sources.values()), re.M)).split()
    if "frag" in sources:
        targets = re.findall(r"location = (\d)\) out vec4", sources["frag"])
        flags += [f"--size={_SIDE}x{_SIDE}", *(f"--color={target}={_FLOAT_TARGET}" for target in targets)]
    for flag in flags:
        scene.add(flag)
    return scene
