"""Replays a sample of piglit's shader tests in the simulator: those whose probes pass on lavapipe."""

import argparse
import hashlib
import re
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tests.conformance.piglit.replay import replay
from tests.conformance.piglit.script import Probe, Step, UnsupportedError, read_steps
from tests.corpus import shader_tests
from tests.support.compiler import GPUIR, GRAPHICS_TARGETS, compile_and_check, is_adreno
from tests.support.harness import CheckError, Tally, build, cache_dir, parallel_map, run
from tests.support.spirv import Module
from tests.vulkan.drivers import PEER, lavapipe

_FLOAT64_CAPABILITY = 10


@dataclass(frozen=True)
class Test:
    name: str
    modules: list[Path]
    steps: list[Step]

    def has_doubles(self) -> bool:
        return any(_FLOAT64_CAPABILITY in Module(path.read_bytes()).capabilities() for path in self.modules)


def _passes_on_lavapipe(test: Test) -> bool:
    key = hashlib.sha256(b"".join(map(Path.read_bytes, test.modules)) + repr(test.steps).encode()).hexdigest()
    verdict = cache_dir("piglit") / key
    if not verdict.exists():
        try:
            replay(test.steps, partial(lavapipe, test.modules))
            verdict.write_text("")
        except CheckError as error:
            verdict.write_text(f"{test.name}: {error}\n")
    return not verdict.read_text()


def _load(path: Path, kind: str) -> Test | str:
    """The test, or why it is left out."""
    modules = [path.with_suffix(f".{stage}.spv") for stage in shader_tests.STAGES[kind]]
    try:
        test = Test(path.stem, modules, read_steps(path, modules))
    except UnsupportedError as error:
        return f"need {error}"
    return test if _passes_on_lavapipe(test) else "fail on lavapipe"


def _failure(test: Test, target: str, probes: int | None) -> str | None:
    ends = [index + 1 for index, step in enumerate(test.steps) if isinstance(step, Probe)]
    with tempfile.TemporaryDirectory() as folder:
        objects = [Path(folder, f"{index}.o") for index in range(len(test.modules))]
        try:
            for module, code_object in zip(test.modules, objects, strict=True):
                compile_and_check(module, code_object, target)
            replay(test.steps[: ends[:probes][-1]], lambda flags: run(build(GPUIR), "run", *objects, *flags))
        except CheckError as error:
            return str(error).partition("\n")[0]
    return None


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev conformance piglit --", description=__doc__)
    parser.add_argument("--targets", nargs="*", default=GRAPHICS_TARGETS, metavar="PROCESSOR[:WAVE]")
    parser.add_argument("--kinds", nargs="+", default=list(shader_tests.STAGES), choices=shader_tests.STAGES)
    parser.add_argument("--match", default="", metavar="REGEX", help="only the tests with this in their name")
    parser.add_argument("--step", type=int, default=1, help="take every Nth test, from another start on each target")
    parser.add_argument("--probes", type=int, metavar="N", help="stop each test after its first N probes")
    parser.add_argument("--sample", type=int, default=0, choices=range(10), help="which tenth of piglit to take (0)")
    options = parser.parse_args()
    build(GPUIR)
    build(PEER)

    tally = Tally()
    for kind in options.kinds:
        paths = sorted(shader_tests.sample(kind, first=options.sample).glob("*.shader_test"))
        loaded = list(parallel_map(partial(_load, kind=kind), (p for p in paths if re.search(options.match, p.stem))))
        tests = [test for test in loaded if isinstance(test, Test)]
        print(f"{kind}: {len(tests)} of {len(loaded)} tests pass on lavapipe", flush=True)
        for reason, count in Counter(test for test in loaded if isinstance(test, str)).most_common():
            print(f"{count:6} {reason}")
        for index, target in enumerate(options.targets):
            possible = [test for test in tests if not (is_adreno(target) and test.has_doubles())]
            chosen = possible[index % options.step :: options.step]
            failures = parallel_map(partial(_failure, target=target, probes=options.probes), chosen)
            before = tally.passed
            for test, failure in zip(chosen, failures, strict=True):
                tally.record(f"{test.name} on {target}", failure)
            print(f"{target:12}{kind:10}{tally.passed - before} of {len(chosen)} pass", flush=True)
    return tally.finish("shader tests")


if __name__ == "__main__":
    sys.exit(main())
