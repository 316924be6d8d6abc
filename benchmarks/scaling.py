"""CPU time and peak memory for shaders of one size and of ten times that; fails if either grows over 15 times."""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tests.support.compiler import GPUIR, target_flags
from tests.support.glslang import to_spirv
from tests.support.harness import CheckError, Tally, build
from tests.support.usage import measure

_MOST_GROWTH = 15
_MEMORY_NOISE_KB = 1024
"""The heap of an empty compilation has slack, so less than this above it cannot be measured."""
_COMPILATIONS = (20, 2)
"""In each process, of the smaller shader and of the larger, so that starting up counts for little."""
_SHADER = """#version 450
layout(local_size_x = 64) in;
layout(push_constant) uniform Push {{ uint seed; }};
layout(binding = 0) buffer Data {{ uint data[]; }};
uint id, a, b, c, s;
{functions}
void main() {{ id = gl_GlobalInvocationID.x; a = data[id]; b = id; c = id * seed; s = seed;
{body}
data[id] = a + b + c + s; }}
"""
_LEVELS_PER_FUNCTION = 20


def _shader(body: str, functions: str = "") -> str:
    return _SHADER.format(body=body, functions=functions)


def _work(i: int) -> str:
    """A few scalar and vector operations that cannot be folded."""
    return f"s = s * {2 * i + 3}u ^ s >> 5; a = a * b + s; b ^= a >> {i % 31 + 1}; c += a & b;"


def straight_line(size: int) -> str:
    accesses = ("a += data[b & 1023u];", "data[id + 1024u] = c;", "", "")
    return _shader("\n".join(_work(i) + accesses[i % 4] for i in range(size)))


def many_blocks(size: int) -> str:
    constructs = (
        "if ((a & 1u) == 0u) {{ {} data[id] = a; }} else {{ b += c; }}",
        "if ((seed & 4u) == 0u) {{ {} data[id] = b; }}",
        "for (uint i = 0u; i < (b & 3u); i++) {{ {} if (c == 7u) break; }}",
    )
    return _shader("\n".join(constructs[i % 3].format(_work(i)) for i in range(size)))


def deep_nesting(size: int) -> str:
    """glslang takes minutes over one deep function, so the levels are spread over a chain of calls."""
    heads = ("if (a > b) {{", "if (seed > {i}u) {{", "if (c != a) {{", "for (uint i{i} = 0u; i{i} < c; i{i}++) {{")
    functions, call = [], ""
    for first in range(0, size, _LEVELS_PER_FUNCTION):
        levels = range(first, first + _LEVELS_PER_FUNCTION)
        opening = "".join(heads[i % 4].format(i=i) + _work(i) for i in levels)
        closing = "".join(f"data[id] = a; {_work(i)} }}" for i in levels)
        functions.append(f"void from{first}() {{ {opening} {call} {closing} }}")
        call = f"from{first}();"
    return _shader(call, "\n".join(functions))


def high_pressure(size: int) -> str:
    """Every value lives from its load until after a loop that may overwrite it in memory."""
    loads = (f"uint v{i} = data[{'id * 7u' if i % 4 else 'seed'} + {3 * i}u];" for i in range(size))
    loop = f"for (uint i = 0u; i < seed; i++) {{ {_work(0)} data[c] = a; }}"
    return _shader("\n".join((*loads, loop, *(f"a = a * 3u ^ v{i};" for i in range(size)))))


SHAPES: dict[Callable[[int], str], int] = {straight_line: 500, many_blocks: 200, deep_nesting: 80, high_pressure: 600}


@dataclass(frozen=True)
class Cost:
    seconds: float
    kb: int
    instructions: int


def cost_of(module: bytes, target: str, compilations: int, repeat: int) -> Cost:
    """The least that a process took to compile the module so many times."""
    with tempfile.NamedTemporaryFile(suffix=".spv") as file:
        Path(file.name).write_bytes(module)
        flags = (*target_flags(target), "--stats", f"--repeat={compilations}")
        runs = [measure(build(GPUIR), "compile", file.name, *flags) for _ in range(repeat)]
    instructions = json.loads(runs[0].output)["instructions"]
    return Cost(min(run.cpu_seconds for run in runs), min(run.peak_kb for run in runs), instructions)


def report(name: str, small: Cost, large: Cost, empty: Cost) -> str | None:
    """Prints the costs beyond those of an empty shader, and returns what is wrong."""
    times = [1000 * (c.seconds - empty.seconds) / n for c, n in zip((small, large), _COMPILATIONS, strict=True)]
    memory = [max(cost.kb - empty.kb, _MEMORY_NOISE_KB) / 1024 for cost in (small, large)]
    instructions = [float(cost.instructions) for cost in (small, large)]
    cells = (f"{a:10.{n}f}{b:9.{n}f}{b / a:6.1f}x" for (a, b), n in ((instructions, 0), (times, 1), (memory, 1)))
    print(f"{name:16}{''.join(cells)}", flush=True)
    if times[0] <= 0:
        return "the smaller shader is too quick to measure"
    grown = [what for what, (a, b) in {"time": times, "memory": memory}.items() if b > _MOST_GROWTH * a]
    return f"{' and '.join(grown)} grew over {_MOST_GROWTH} times" if grown else None


def main() -> int:
    shapes = {shape.__name__: shape for shape in SHAPES}
    parser = argparse.ArgumentParser(prog="./dev bench scaling --", description=__doc__)
    parser.add_argument("--targets", nargs="+", default=["gfx1030:32", "gfx900"], metavar="PROCESSOR[:WAVE]")
    parser.add_argument("--shapes", nargs="+", choices=shapes, default=shapes)
    parser.add_argument("--repeat", type=int, default=3, help="take the best of this many runs (3)")
    parser.add_argument("--save", type=Path, metavar="FOLDER", help="write the modules there, and measure nothing")
    options = parser.parse_args()
    modules = {
        name: [to_spirv(shapes[name](SHAPES[shapes[name]] * times)) for times in (1, 10)] for name in options.shapes
    }
    if options.save:
        options.save.mkdir(parents=True, exist_ok=True)
        for name, pair in modules.items():
            (options.save / f"{name}-1.spv").write_bytes(pair[0])
            (options.save / f"{name}-10.spv").write_bytes(pair[1])
        return 0

    tally = Tally()
    for target in options.targets:
        print(f"\n{target:16}" + "".join(f"{title:>26}" for title in ("instructions", "CPU ms", "MB")))
        empty = cost_of(to_spirv(_shader("")), target, 1, options.repeat)
        for name, pair in modules.items():
            try:
                small, large = (cost_of(m, target, n, options.repeat) for m, n in zip(pair, _COMPILATIONS, strict=True))
                failure = report(name, small, large, empty)
            except CheckError as error:
                failure = str(error)
            tally.record(f"{name} on {target}", failure)
    return tally.finish("shapes")


if __name__ == "__main__":
    sys.exit(main())
