"""Turns a sample of piglit's OpenGL shader tests into SPIR-V for Vulkan."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from tests.corpus import packages, sets
from tests.support import glslang
from tests.support.harness import CheckError, cache_dir

STAGES = {"compute": ["comp"], "graphics": ["vert", "frag"]}
_PASSTHROUGH = "[vertex shader]\nvoid main() { gl_Position = gl_Vertex; }\n"
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(?:version|extension)\b.*$", re.M)
_EXTENSIONS_BEYOND_450 = re.compile(
    r"GL_(AMD|NV|INTEL|KHR)_|GL_ARB_(gpu_shader_int64|shader_(ballot|group_vote|clock))"
)
# glslang drops these with only a warning, which would falsify the test's probes.
_UNIFORM_INITIALISER = re.compile(r"^\s*(layout\s*\(.*\)\s*)?uniform\b[^;{]*=", re.M)
_LEGACY = {
    "gl_Vertex": ("piglit_vertex", "in vec4 piglit_vertex;"),
    "gl_MultiTexCoord0": ("piglit_texcoord", "in vec4 piglit_texcoord;"),
    "gl_ModelViewProjectionMatrix": ("piglit_mvp", "uniform mat4 piglit_mvp;"),
    "gl_FragColor": ("piglit_out", "out vec4 piglit_out;"),
    "gl_FrontColor": ("piglit_color", "out vec4 piglit_color;"),
    "gl_Color": ("piglit_color", "in vec4 piglit_color;"),
    "texture2D": ("texture", ""),
    "attribute": ("in", ""),
}
"""For each name of the compatibility profile: its replacement, and the declaration that this needs."""


def sections(text: str) -> list[tuple[str, str]]:
    """The title and the body of each section of a shader test."""
    parts = re.split(r"^\[([a-z ]+)\][ \t]*$", text.replace("[vertex shader passthrough]", _PASSTHROUGH), flags=re.M)
    return list(zip(parts[1::2], parts[2::2], strict=True))


def _modernise(source: str, stage: str) -> str:
    """The shader in GLSL 4.50, without the compatibility profile."""
    head = ["#version 450", *filter(_EXTENSIONS_BEYOND_450.search, _DIRECTIVE.findall(source))]
    source = _DIRECTIVE.sub("", source).replace("ftransform()", "(gl_ModelViewProjectionMatrix * gl_Vertex)")
    source = re.sub(r"\bvarying\b", "out" if stage == "vert" else "in", source)
    for old, (new, declaration) in _LEGACY.items():
        source, uses = re.subn(rf"\b{old}\b", new, source)
        if uses:
            head.append(declaration)
    return "\n".join([*head, source])


def _with_probes(root: Path, stages: list[str]) -> Iterator[tuple[Path, dict[str, str]]]:
    """The tests that have a probe, and GLSL for exactly these stages."""
    for path in sorted(root.rglob("*.shader_test")):
        text = path.read_text(errors="replace")
        if re.search(r"^\s*(relative )?probe ", text, re.M):
            shaders = [(title[:4], body) for title, body in sections(text) if title.endswith(" shader")]
            if sorted(stage for stage, _ in shaders) == sorted(stages):
                yield path, dict(shaders)


def sample(kind: str, every: int = 10, first: int = 0) -> Path:
    """A folder of NAME.shader_test with NAME.STAGE.spv, for those of every Nth test that glslang can convert."""

    def fill(out: Path) -> None:
        root = sets.piglit()
        for path, shaders in list(_with_probes(root, STAGES[kind]))[first::every]:
            if any(map(_UNIFORM_INITIALISER.search, shaders.values())):
                continue
            try:
                modules = glslang.link({stage: _modernise(shaders[stage], stage) for stage in STAGES[kind]}, 0, True)
            except CheckError:
                continue
            name = "@".join(path.relative_to(root).with_suffix("").parts)
            files = {out / f"{name}.{stage}.spv": module for stage, module in modules.items()}
            for file, module in files.items():
                file.write_bytes(module)
            if all(map(sets.is_valid, files)):
                shutil.copyfile(path, out / f"{name}.shader_test")
            else:
                for file in files:
                    file.unlink()

    return packages.cached(cache_dir("corpus") / f"piglit-{kind}-{first}-of-{every}", fill)
