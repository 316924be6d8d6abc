"""SPIR-V that does not come from GLSL, against lavapipe bit for bit: HLSL, and assembly in DXC's and Slang's idioms.

Neither DXC nor Slang is run, since conda-forge and Debian 12 have neither. glslang compiles the HLSL.
"""

import argparse
import struct
import sys
import tempfile
from pathlib import Path
from random import Random

from tests.conformance.kernels.reference import difference
from tests.conformance.kernels.values import random_words
from tests.support.compiler import ALL_TARGETS, GPUIR, run_on_gpuir
from tests.support.harness import CheckError, Tally, build, parallel_map, run, tool
from tests.support.launch import Launch
from tests.vulkan.drivers import PEER, run_on_lavapipe

_DATA = Path(__file__).parent / "data"
_INVOCATIONS = 128
_RESULT_WORDS = 16
_HLSL_FLAGS = {
    "unoptimised": ("--target-env", "vulkan1.1", "-Od"),
    "optimised": ("--target-env", "vulkan1.3", "-O"),
    "with lines": ("--target-env", "vulkan1.1", "-g", "-fhlsl_functionality1"),
    "with debug information": ("--target-env", "vulkan1.2", "-gVS", "-Od"),
}


def make_launch(source: Path) -> Launch:
    """Bindings: 0 random words, 1 the results, 2 positive quarters up to 4, 3 counters. Push: the address of 0."""
    rng = Random(source.name)
    quarters = struct.pack("<64f", *(rng.randint(1, 16) / 4 for _ in range(64)))
    buffers = {0: random_words(rng, 1024), 1: bytes(4 * _INVOCATIONS * _RESULT_WORDS), 2: quarters, 3: bytes(16)}
    return Launch((2, 1, 1), buffers, bytes(8) + random_words(rng, 2), addresses={0: 0})


def write_modules(source: Path, folder: Path) -> dict[str, Path]:
    names = _HLSL_FLAGS if source.suffix == ".hlsl" else ("as written", "optimised")
    modules = {name: folder / f"{index}.spv" for index, name in enumerate(names)}
    if source.suffix == ".hlsl":
        for name, module in modules.items():
            run(tool("glslang"), "-D", "-S", "comp", "-e", "main", *_HLSL_FLAGS[name], source, "-o", module)
    else:
        run(tool("spirv-as"), source, "-o", modules["as written"])
        run(tool("spirv-opt"), "-O", modules["as written"], "-o", modules["optimised"])
    run(tool("spirv-val"), "--target-env", "vulkan1.3", folder)
    return modules


def failures(source: Path, targets: list[str]) -> dict[str, str | None]:
    outcomes: dict[str, str | None] = {}
    with tempfile.TemporaryDirectory() as folder:
        launch, modules = make_launch(source), write_modules(source, Path(folder))
        expected = run_on_lavapipe(next(iter(modules.values())), launch)
        if len(set(memoryview(expected[1]).cast("I"))) < _INVOCATIONS:
            raise CheckError(f"{source} leaves too few different results to show anything")
        for name, module in modules.items():
            for target in targets:
                try:
                    failure = difference(expected, run_on_gpuir(module, target, launch))
                except CheckError as error:
                    failure = str(error)
                outcomes[f"{source.name}, {name}, on {target}"] = failure
    return outcomes


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev conformance dialects --", description=__doc__)
    parser.add_argument("--targets", nargs="+", default=ALL_TARGETS, metavar="PROCESSOR[:WAVE]")
    parser.add_argument("--match", default="", metavar="TEXT", help="only files with this in their name")
    options = parser.parse_args()
    build(GPUIR)
    build(PEER)
    tally, sources = Tally(), [path for path in sorted(_DATA.iterdir()) if options.match in path.name]
    for outcomes in parallel_map(lambda source: failures(source, options.targets), sources):
        for case, failure in outcomes.items():
            tally.record(case, failure)
    return tally.finish(f"{len(sources)} shaders")


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CheckError as error:
        sys.exit(str(error))
