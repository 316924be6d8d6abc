"""SPIR-V run in the SSA interpreter, before and after `prepare`, against lavapipe.

The shaders in data/ cover the language, and random kernels cover control flow. The interpreter also checks what the
divergence analysis claims.
"""

import argparse
import struct
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

from tests.conformance.kernels.context import NO_FEATURES
from tests.conformance.kernels.generator import Kernel, generate
from tests.conformance.kernels.reference import difference, make_reference
from tests.conformance.kernels.values import random_word
from tests.support.harness import CheckError, Tally, build, parallel_map
from tests.support.launch import Launch
from tests.vulkan.drivers import PEER

INTERPRETER = "//tests/passes/spirv:interpret"
DATA = Path(__file__).parent / "data"
_INVOCATIONS = 128
_RESULTS = 256
_NEAR = 2
_TOLERANCE = 1 / 2000

Buffers = dict[int, bytes]


def language_kernel(path: Path, seed: int = 0) -> Kernel:
    """A shader of data/, with the buffers that data/prelude.glsl describes, and two more for it to declare."""
    rng = Random(seed)

    def words(count: int) -> bytes:
        return struct.pack(f"<{count}I", *(random_word(rng) for _ in range(count)))

    results = bytes(4 * _INVOCATIONS * _RESULTS)
    buffers = {0: words(16 * _INVOCATIONS), 1: results, _NEAR: results, 3: words(64), 4: words(4096)}
    return Kernel((DATA / "prelude.glsl").read_text() + path.read_text(), Launch((2, 1, 1), buffers, words(12)))


def language_difference(expected: Buffers, actual: Buffers) -> str | None:
    """Compares what `put` and `put_near` wrote."""
    want, got = (memoryview(buffers[_NEAR]).cast("f") for buffers in (expected, actual))
    for i, (a, b) in enumerate(zip(want, got, strict=True)):
        if not abs(a - b) <= _TOLERANCE * max(1.0, abs(a)):
            return f"near result {i % _RESULTS} of invocation {i // _RESULTS} is {b}, and {a} on lavapipe"
    return difference({binding: data for binding, data in expected.items() if binding != _NEAR}, actual)


def _check(kernel: Kernel, compare: Callable[[Buffers, Buffers], str | None]) -> Iterator[tuple[str, str | None]]:
    with tempfile.TemporaryDirectory() as folder:
        reference = make_reference(kernel, wave=32)
        plain, optimized, expected = Path(folder, "plain.spv"), Path(folder, "optimized.spv"), reference.expected
        plain.write_bytes(reference.plain)
        optimized.write_bytes(reference.optimized)
        wave = memoryview(expected[1]).cast("I")[0] if "gl_SubgroupSize" in kernel.source else 32
        for module, form in ((plain, "translated"), (plain, "minimal"), (optimized, "translated"), (optimized, "full")):
            flags = [f"--form={form}", f"--wave={wave}", *kernel.launch.compile_flags()]
            try:
                yield f"{module.name}, {form}", compare(expected, kernel.launch.run(build(INTERPRETER), module, *flags))
            except CheckError as error:
                yield f"{module.name}, {form}", str(error)


def main(kernels: int) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, metavar="SEED", help="also seeds the shaders' inputs")
    parser.add_argument("--count", type=int, default=kernels, help=f"of random kernels; default: {kernels}")
    options = parser.parse_args()
    build(PEER)
    build(INTERPRETER)
    cases = {
        p.name: _check(language_kernel(p, options.first), language_difference) for p in sorted(DATA.glob("*.comp"))
    }
    seeds = range(options.first, options.first + options.count)
    cases |= {f"seed {seed}": _check(generate(seed, NO_FEATURES), difference) for seed in seeds}
    tally = Tally()
    for name, outcomes in zip(cases, parallel_map(lambda checks: list(checks), cases.values()), strict=True):
        for variant, failure in outcomes:
            tally.record(f"{name}, {variant}", failure)
    return tally.finish(f"{len(cases)} shaders in the SSA interpreter")


if __name__ == "__main__":
    sys.exit(main(kernels=3))
