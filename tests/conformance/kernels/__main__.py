"""Seeded random GLSL integer kernels, as glslang writes them and after spirv-opt -O, against lavapipe bit for bit."""

import argparse
import shlex
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tests.conformance.kernels.generator import Kernel, generate
from tests.conformance.kernels.reducer import reduce
from tests.support.compiler import DEFAULT_TARGETS, GPUIR, compile_glsl, run_on_gpuir
from tests.support.harness import CheckError, Tally, build, parallel_map, run, tool
from tests.vulkan.drivers import PEER, run_on_lavapipe


@dataclass(frozen=True)
class Variant:
    target: str
    optimized: bool

    def __str__(self) -> str:
        return self.target + " after spirv-opt" * self.optimized


def write_modules(source: str, folder: Path) -> tuple[Path, Path]:
    """The kernel's SPIR-V, plain and optimised."""
    (folder / "kernel.comp").write_text(source)
    plain, optimized = compile_glsl(folder / "kernel.comp"), folder / "optimized.spv"
    run(tool("spirv-opt"), "-O", plain, "-o", optimized)
    return plain, optimized


def difference(expected: dict[int, bytes], actual: dict[int, bytes]) -> str | None:
    for binding, contents in expected.items():
        want, got = memoryview(contents).cast("I"), memoryview(actual[binding]).cast("I")
        if wrong := [i for i, (a, b) in enumerate(zip(want, got, strict=True)) if a != b]:
            first = f"word {wrong[0]} is {got[wrong[0]]:#x}, and {want[wrong[0]]:#x} on lavapipe"
            return f"wrong result: {len(wrong)} of {len(want)} words of binding {binding} differ; {first}"
    return None


def failures(kernel: Kernel, variants: list[Variant]) -> Iterator[tuple[Variant, str | None]]:
    with tempfile.TemporaryDirectory() as folder:
        modules = write_modules(kernel.source, Path(folder))
        expected = run_on_lavapipe(modules[0], kernel.launch)
        for variant in variants:
            try:
                actual = run_on_gpuir(modules[variant.optimized], variant.target, kernel.launch)
                yield variant, difference(expected, actual)
            except CheckError as error:
                yield variant, str(error)


def reduced(kernel: Kernel, variants: list[Variant]) -> Kernel:
    """The kernel, cut down to what its first failing variant needs in order to fail in the same way."""
    failing = next(((variant, text) for variant, text in failures(kernel, variants) if text), None)
    if failing is None:
        return kernel
    variant, wrong_result = failing[0], failing[1].startswith("wrong result")

    def still_fails(source: str) -> bool:
        try:
            [(_, text)] = failures(Kernel(source, kernel.launch), [variant])
        except CheckError:  # It is no longer GLSL.
            return False
        return text is not None and text.startswith("wrong result") == wrong_result

    return Kernel(reduce(kernel.source, still_fails), kernel.launch)


def save(kernel: Kernel, folder: Path) -> None:
    """Writes the kernel, its inputs, lavapipe's results and the flags with which `gpuir run` repeats it."""
    folder.mkdir(parents=True, exist_ok=True)
    plain, _ = write_modules(kernel.source, folder)
    (folder / "flags").write_text(shlex.join([*kernel.launch.compile_flags(), *kernel.launch.write(folder)]) + "\n")
    for binding, contents in run_on_lavapipe(plain, kernel.launch).items():
        (folder / f"expected{binding}.bin").write_bytes(contents)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev conformance kernels --", description=__doc__)
    parser.add_argument("--first", type=int, default=0, metavar="SEED", help="default: 0")
    parser.add_argument("--count", type=int, default=200, help="default: 200")
    parser.add_argument("--targets", nargs="+", default=DEFAULT_TARGETS, metavar="PROCESSOR[:WAVE]")
    parser.add_argument(
        "--save", type=Path, metavar="FOLDER", help="write each kernel to FOLDER/SEED, and test nothing"
    )
    parser.add_argument("--reduce", action="store_true", help="with --save, first shrink a kernel that fails")
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.count)
    variants = [Variant(target, optimized) for target in options.targets for optimized in (False, True)]
    build(PEER)
    if options.save:
        for seed in seeds:
            kernel = generate(seed)
            save(reduced(kernel, variants) if options.reduce else kernel, options.save.absolute() / str(seed))
        return 0

    build(GPUIR)
    tally = Tally()
    outcomes = parallel_map(lambda seed: list(failures(generate(seed), variants)), seeds)
    for seed, outcome in zip(seeds, outcomes, strict=True):
        for variant, failure in outcome:
            tally.record(f"seed {seed} on {variant}", failure)
    return tally.finish(f"{len(seeds)} kernels on {', '.join(options.targets)}, before and after spirv-opt")


if __name__ == "__main__":
    sys.exit(main())
