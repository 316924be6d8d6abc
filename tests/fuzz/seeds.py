"""The fuzzer's first inputs, made from the data of other tests. input.hpp describes their first line."""

import itertools
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path

from tests.conformance.kernels.generator import generate
from tests.passes.compile import text_cases
from tests.support import glslang
from tests.support.compiler import GPUIR, is_adreno
from tests.support.harness import ROOT, build, run, tool

TESTS = ROOT / "tests"
_AMD = ("gfx1100", "gfx900", "gfx1200", "gfx1030", "gfx600", "gfx942", "gfx1010", "gfx803", "gfx1150", "gfx90a")
_ADRENO = ("a740", "a630")
_RANDOM_KERNELS = 24
_LINES_IN_A_SEED = 12

Seed = tuple[str, bytes]
"""A target, and what the reader gets."""


def _texts(*patterns: str) -> Iterator[str]:
    return (path.read_text() for pattern in patterns for path in sorted(TESTS.glob(pattern)))


def _for_both_makers(contents: Iterable[bytes]) -> Iterator[Seed]:
    for index, content in enumerate(contents):
        yield _AMD[index % len(_AMD)], content
        yield _ADRENO[index % len(_ADRENO)], content


def _through_gpuir(seeds: Iterable[Seed], command: str, *flags: str) -> Iterator[Seed]:
    """What the tool makes of each seed that it takes."""
    for target, content in seeds:
        done = subprocess.run([build(GPUIR), command, "-", "-t", target, *flags], input=content, capture_output=True)
        if done.returncode == 0:
            yield target, done.stdout


def _in_pieces(target: str, lines: list[str]) -> Iterator[Seed]:
    for start in range(0, len(lines), _LINES_IN_A_SEED):
        yield target, "\n".join([*lines[start : start + _LINES_IN_A_SEED], ""]).encode()


def _made_by(program: str, source: Path, *flags: str) -> bytes:
    with tempfile.NamedTemporaryFile() as output:
        run(tool(program), *flags, source, "-o", output.name)
        return output.read()


def _made_by_clang(*flags: str) -> Iterator[Seed]:
    opencl = ("-target", "amdgcn-amd-amdhsa", "-nogpulib", "-O2", "-cl-std=CL2.0", "--no-default-config")
    for target in _AMD[:3]:
        yield target, _made_by("clang", TESTS / "object/data/kernels.cl", *opencl, f"-mcpu={target}", *flags)


@cache
def _small_modules() -> list[bytes]:
    modules = [glslang.to_spirv(source) for source in _texts("ir3/turnip/*.comp", "conformance/ggml/data/*.comp")]
    prelude = (TESTS / "conformance/graphics/data/prelude.glsl").read_text()
    for stage in ("vert", "frag", "comp"):
        sources = _texts(f"conformance/graphics/data/*.{stage}")
        modules += [glslang.link({stage: prelude + source})[stage] for source in sources]
    return modules + [_made_by("spirv-as", path) for path in sorted(TESTS.glob("conformance/dialects/data/*.spvasm"))]


def _compiled(emit: str) -> Iterator[Seed]:
    return _through_gpuir(_for_both_makers(_small_modules()), "compile", "--emit", emit)


def _amd_instructions() -> Iterator[Seed]:
    lines: dict[str, list[str]] = {}
    for text in _texts("amd/tables/data/accepted.txt"):
        for numbers, line in re.findall(r"^(\d.*) \| (.*)$", text, re.MULTILINE):
            for number in numbers.split():
                lines.setdefault(f"gfx{number}", []).append(line)
    for text in _texts("amd/codec/data/syntax.txt"):
        for target, line in re.findall(r"^(gfx\w+) ((?!.*=>).*)$", text, re.MULTILINE):
            lines.setdefault(target, []).append(line)
    return (seed for target, each in lines.items() for seed in _in_pieces(target, each))


def _adreno_vectors(column: int) -> Iterator[Seed]:
    """Some words (column 0) or their text (column 1)."""
    for target, text in zip(("a630", "a740"), _texts("ir3/data/vectors-*.tsv"), strict=True):
        yield from _in_pieces(target, [line.split("\t")[column] for line in text.splitlines()[::12]])


def _simulator_cases() -> Iterator[Seed]:
    for text in _texts("sim/*/data/*.cases", "passes/ir3/check/data/*.cases"):
        for targets, cases in re.findall(r"^@ (.*)\n((?:[^@].*\n)*)", text, re.MULTILINE):
            for index, code in enumerate(re.findall(r"^([^#\n].*?) =>", cases, re.MULTILINE)):
                names = re.findall(r"\b(?:gfx\w+|a\d+)", targets)
                target = names[index % len(names)]
                lines = [line for line in code.split("; ") if not re.match(r"\S+=", line)]
                yield target, "\n".join([*lines, "end\n" if is_adreno(target) else "s_endpgm\n"]).encode()


def spirv() -> Iterator[Seed]:
    prelude = (TESTS / "passes/spirv/data/prelude.glsl").read_text()
    language = [glslang.to_spirv(prelude + source) for source in _texts("passes/spirv/data/*.comp")]
    kernels = [glslang.to_spirv(k.source, k.vulkan_minor) for k in map(generate, range(_RANDOM_KERNELS))]
    return _for_both_makers(_small_modules() + language + kernels)


def ir() -> Iterator[Seed]:
    for text in _texts("passes/compile/data/**/*.mir", "passes/compile/data/**/*.ssa"):
        for index, case in enumerate(text_cases.parse_cases(text)[1]):
            target = case.targets[index % len(case.targets)]
            code = re.sub(r"^;.*\n", "", text_cases.Run(case, target).input, flags=re.MULTILINE)
            yield target.partition(":")[0] or _AMD[0], code.encode()
    whole = _texts("ssa/data/*.ssa", "passes/ssa/data/*.ssa", "ir3/data/*.mir", "amd/machine_ir/data/everything.txt")
    yield from _for_both_makers(text.partition("; expect")[0].encode() for text in whole)
    yield from itertools.islice(_compiled("ssa"), 0, None, 3)
    yield from itertools.islice(_compiled("machine"), 0, None, 3)


def assembly() -> Iterator[Seed]:
    for text in _texts("object/data/same/*.s"):
        yield re.findall(r"gfx\w+", text + " gfx900")[0], text.encode()
    for target in _ADRENO:
        yield from ((target, text.encode()) for text in _texts(f"ir3/turnip/*.{target}.lst"))
    yield from _amd_instructions()
    yield from _adreno_vectors(1)
    yield from itertools.islice(_simulator_cases(), 0, None, 3)
    yield from itertools.islice(_compiled("asm"), 0, None, 3)
    yield from _made_by_clang("-S")


def objects() -> Iterator[Seed]:
    yield from itertools.islice(_compiled("object"), 0, None, 3)
    yield from _through_gpuir((seed for seed in assembly() if b".section" in seed[1]), "asm")
    yield from _made_by_clang("-c")


def amd_code() -> Iterator[Seed]:
    texts = itertools.chain(_amd_instructions(), _simulator_cases())
    return _through_gpuir((seed for seed in texts if not is_adreno(seed[0])), "asm", "--format", "bin")


def adreno_code() -> Iterator[Seed]:
    for target, words in _adreno_vectors(0):
        yield target, b"".join(int(word, 16).to_bytes(8, "little") for word in words.split())
    yield from _through_gpuir((seed for seed in _simulator_cases() if is_adreno(seed[0])), "asm", "--format", "bin")


READERS: dict[str, Callable[[], Iterator[Seed]]] = {
    "spirv": spirv,
    "ir": ir,
    "assembly": assembly,
    "object": objects,
    "amd_code": amd_code,
    "adreno_code": adreno_code,
}
