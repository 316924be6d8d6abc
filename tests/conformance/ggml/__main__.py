"""llama.cpp's element-wise f32 shaders on random tensors, against lavapipe: bit-equal, or within Vulkan's precision."""

import argparse
import sys

from tests.conformance.ggml.shaders import SHADERS, Shader
from tests.conformance.ggml.tensors import Case, make_case
from tests.corpus import sets
from tests.support.compiler import DEFAULT_TARGETS, GPUIR, run_on_gpuir
from tests.support.harness import CheckError, Tally, build, parallel_map
from tests.vulkan.drivers import PEER, run_on_lavapipe

Buffers = dict[int, bytes]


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


def compare(shader: Shader, targets: list[str]) -> dict[str, float | CheckError]:
    """For each target, the share of results that equal lavapipe's bit for bit."""
    module = sets.ggml() / shader.file_name
    cases = [make_case(shader, views) for views in (False, True)]
    references = [run_on_lavapipe(module, case.launch) for case in cases]
    shares: dict[str, float | CheckError] = {}
    for target in targets:
        try:
            equal = 0
            for case, expected in zip(cases, references, strict=True):
                check_precision(case, expected, "lavapipe")
                actual = run_on_gpuir(module, target, case.launch)
                check_precision(case, actual, "gpuir")
                equal += count_equal(case, expected, actual)
            shares[target] = equal / sum(len(case.allowed) for case in cases)
        except CheckError as error:
            shares[target] = error
    return shares


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev conformance ggml --", description=__doc__)
    parser.add_argument("--targets", nargs="+", default=DEFAULT_TARGETS, metavar="PROCESSOR[:WAVE]")
    parser.add_argument("--shaders", nargs="+", choices=[shader.name for shader in SHADERS], metavar="NAME")
    options = parser.parse_args()
    shaders = [shader for shader in SHADERS if not options.shaders or shader.name in options.shaders]
    build(GPUIR)
    build(PEER)

    tally = Tally()
    print(f"{'bit-equal with lavapipe':24}" + "".join(f"{target:>12}" for target in options.targets))
    for shader, shares in zip(shaders, parallel_map(lambda s: compare(s, options.targets), shaders), strict=True):
        cells = ("FAIL" if isinstance(share, CheckError) else f"{share:.2%}" for share in shares.values())
        print(f"{shader.name:24}" + "".join(f"{cell:>12}" for cell in cells), flush=True)
        for target, share in shares.items():
            tally.record(f"{shader.name} on {target}", str(share) if isinstance(share, CheckError) else None)
    return tally.finish(f"{len(shaders)} shaders on {', '.join(options.targets)}")


if __name__ == "__main__":
    sys.exit(main())
