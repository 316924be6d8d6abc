"""The table of docs/targets.md is true."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from tests.docs.pages import PAGES
from tests.support.compiler import GPUIR, compile_glsl
from tests.support.harness import build, run

_PRELUDE = """#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#define MATRIX(T, USE) coopmat<T, gl_ScopeSubgroup, 16, 16, gl_MatrixUse##USE>
"""
_COMPUTE = "layout(local_size_x = 64) in; layout(binding = 0) buffer B { %s x[]; }; %s void main() { %s; }"
_PROBES = {
    "Storage images": (
        "comp",
        _COMPUTE % ("vec4", "layout(binding = 1, rgba8) uniform image2D i;", "imageStore(i, ivec2(x[0]), x[1])"),
    ),
    "Sampling": (
        "comp",
        _COMPUTE % ("vec4", "layout(binding = 1) uniform sampler2D s;", "x[0] = textureLod(s, x[1].xy, 0)"),
    ),
    "Vertex": ("vert", "layout(location = 0) in vec4 x; void main() { gl_Position = x; }"),
    "Fragment": ("frag", "layout(location = 0) in vec4 x; layout(location = 0) out vec4 y; void main() { y = x; }"),
    "16-bit floats": ("comp", _COMPUTE % ("float16_t", "", "x[0] = x[1] * x[2] + x[3]")),
    "64-bit floats": ("comp", _COMPUTE % ("double", "", "x[0] = x[1] * x[2] + x[3]")),
    "Cooperative matrices": (
        "comp",
        _COMPUTE
        % (
            "float",
            "MATRIX(float16_t, A) a; MATRIX(float16_t, B) b; MATRIX(float, Accumulator) c;",
            "coopMatLoad(a, x, 0, 8, 0); coopMatLoad(b, x, 0, 8, 0); coopMatLoad(c, x, 0, 16, 0);"
            "coopMatStore(coopMatMulAdd(a, b, c), x, 0, 16, 0)",
        ),
    ),
}


def table() -> list[dict[str, str]]:
    lines = [line for line in PAGES["docs/targets.md"].splitlines() if line.startswith("| ")]
    heading, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in lines)
    return [dict(zip(heading, row, strict=True)) for row in rows]


class TargetsTest(unittest.TestCase):
    def test_it_lists_what_the_tool_lists(self) -> None:
        stated = [[name, row["Family"], *row["Waves"].split()] for row in table() for name in row["Processors"].split()]
        listed = [line.replace("wave", "").split() for line in run(build(GPUIR), "targets").splitlines()]
        self.assertCountEqual(stated, listed)

    def test_a_shader_compiles_just_where_it_says_yes(self) -> None:
        self.assertEqual(list(table()[0])[3:], list(_PROBES))
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        wrong = []
        for column, (stage, text) in _PROBES.items():
            (folder / f"probe.{stage}").write_text(_PRELUDE + text)
            module = compile_glsl(folder / f"probe.{stage}")
            for row in table():
                for name in row["Processors"].split():
                    command = (build(GPUIR), "compile", module, "-t", name, "--stats")
                    done = subprocess.run(command, capture_output=True, text=True)
                    if done.returncode != {"yes": 0, "no": 1}[row[column]]:
                        wrong.append(f"{column} on {name}: {done.stderr.strip() or 'compiles'}")
        self.assertFalse(wrong, "\n".join(wrong))
