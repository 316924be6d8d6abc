"""A kernel's SPIR-V and its results on lavapipe. They cost more than judging gpuir does, so they are kept."""

import hashlib
import pickle
import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path

from tests.conformance.kernels.context import Feature
from tests.conformance.kernels.generator import Kernel
from tests.conformance.kernels.inexact import NEAR_TOLERANCES
from tests.conformance.kernels.memory import NEAR_BINDING
from tests.support.glslang import to_spirv
from tests.support.harness import ENVIRONMENT, CheckError, cache_dir, run, tool
from tests.support.launch import Buffers
from tests.vulkan.drivers import run_on_lavapipe


@dataclass(frozen=True)
class Reference:
    plain: bytes
    optimized: bytes
    expected: Buffers


def optimize(module: bytes) -> bytes:
    """The module after `spirv-opt -O`, which also validates it."""
    with tempfile.NamedTemporaryFile(suffix=".spv") as file:
        Path(file.name).write_bytes(module)
        run(tool("spirv-opt"), "-O", "--scalar-block-layout", file.name, "-o", file.name)
        return Path(file.name).read_bytes()


def lavapipe_results(kernel: Kernel, module: bytes) -> Buffers:
    with tempfile.NamedTemporaryFile(suffix=".spv") as file:
        Path(file.name).write_bytes(module)
        return run_on_lavapipe(Path(file.name), kernel.launch)


def optimized_results(kernel: Kernel, wave: int) -> Buffers:
    return lavapipe_results(kernel, optimize(to_spirv(kernel.reference_source(wave), kernel.vulkan_minor)))


def make_reference(kernel: Kernel, wave: int) -> Reference:
    try:
        optimized = optimize(plain := to_spirv(kernel.source, kernel.vulkan_minor))
    except CheckError as error:
        # glslang 16.6 writes invalid SPIR-V for some constants that are indexed by a specialisation constant.
        if "OpSpecConstantOp" not in str(error):
            raise
        kernel = kernel.without_constant_expressions()
        optimized = optimize(plain := to_spirv(kernel.source, kernel.vulkan_minor))
    twin = kernel.reference_source(wave)
    expected = lavapipe_results(kernel, plain if twin == kernel.source else to_spirv(twin, kernel.vulkan_minor))
    return Reference(plain, optimized, expected)


def cached_reference(kernel: Kernel, wave: int) -> Reference:
    """Keyed by the kernel, its inputs and the versions of the tools."""
    key = repr((ENVIRONMENT.name, kernel.reference_source(wave), kernel.vulkan_minor, kernel.launch))
    path = cache_dir("kernels") / hashlib.sha256(key.encode()).hexdigest()[:32]
    if path.exists():
        return Reference(*pickle.loads(zlib.decompress(path.read_bytes())))
    reference = make_reference(kernel, wave)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as partial:
        partial.write(zlib.compress(pickle.dumps((reference.plain, reference.optimized, reference.expected)), 1))
    Path(partial.name).rename(path)
    return reference


def difference(expected: Buffers, actual: Buffers) -> str | None:
    for binding, contents in expected.items():
        if contents != actual[binding]:
            want, got = memoryview(contents).cast("I"), memoryview(actual[binding]).cast("I")
            wrong = [i for i, (a, b) in enumerate(zip(want, got, strict=True)) if a != b]
            first = f"word {wrong[0]} is {got[wrong[0]]:#x}, and {want[wrong[0]]:#x} on lavapipe"
            return f"wrong result: {len(wrong)} of {len(want)} words of binding {binding} differ; {first}"
    return None


def kernel_difference(kernel: Kernel, expected: Buffers, actual: Buffers) -> str | None:
    """Every bit must be equal, except in the buffer of approximate results."""
    if Feature.APPROXIMATE not in kernel.features:
        return difference(expected, actual)
    want, got = (memoryview(buffers[NEAR_BINDING]).cast("f") for buffers in (expected, actual))
    for i, (a, b) in enumerate(zip(want, got, strict=True)):
        invocation, column = divmod(i, len(NEAR_TOLERANCES))
        if not abs(a - b) <= NEAR_TOLERANCES[column] * max(1.0, abs(a)):
            return f"wrong result: near[{column}] of invocation {invocation} is {b}, and {a} on lavapipe"
    return difference({binding: data for binding, data in expected.items() if binding != NEAR_BINDING}, actual)
