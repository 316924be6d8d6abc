"""Judges the element-wise f32 shaders by Vulkan's precision rules, and counts the results that equal lavapipe's."""

from tests.conformance.ggml.shaders import Shader
from tests.conformance.ggml.tensors import Case, make_case
from tests.corpus import sets
from tests.support.compiler import run_on_gpuir
from tests.support.harness import CheckError
from tests.support.launch import Buffers
from tests.vulkan.drivers import run_on_lavapipe


def check_precision(case: Case, buffers: Buffers, who: str) -> None:
    """Every result must be one that Vulkan allows, and nothing else may have changed."""
    for binding, initial in case.launch.buffers.items():
        before, after = memoryview(initial).cast("f"), memoryview(buffers[binding]).cast("f")
        for position, (old, new) in enumerate(zip(before, after, strict=True)):
            allowed = case.allowed.get(position) if binding == case.output else None
            if new != old if allowed is None else new not in allowed:
                raise CheckError(f"{who} leaves {new} at {position} of binding {binding}, not {allowed or old}")


def count_equal(case: Case, expected: Buffers, actual: Buffers) -> int:
    want, got = (memoryview(buffers[case.output]).cast("I") for buffers in (expected, actual))
    return sum(want[position] == got[position] for position in case.allowed)


def compare(shader: Shader, targets: list[str]) -> dict[str, str | CheckError]:
    """For each target, the share of results that equal lavapipe's bit for bit."""
    module = sets.ggml() / shader.file_name
    cases = [make_case(shader, views) for views in (False, True)]
    references = [run_on_lavapipe(module, case.launch) for case in cases]
    shares: dict[str, str | CheckError] = {}
    for target in targets:
        try:
            equal = 0
            for case, expected in zip(cases, references, strict=True):
                check_precision(case, expected, "lavapipe")
                actual = run_on_gpuir(module, target, case.launch)
                check_precision(case, actual, "gpuir")
                equal += count_equal(case, expected, actual)
            shares[target] = f"{equal / sum(len(case.allowed) for case in cases):.2%}"
        except CheckError as error:
            shares[target] = error
    return shares
