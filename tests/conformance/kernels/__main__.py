"""Seeded random GLSL kernels, as glslang writes them and after spirv-opt -O, against lavapipe."""

import argparse
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path

from tests.conformance.kernels.context import Feature
from tests.conformance.kernels.generator import Kernel, generate
from tests.conformance.kernels.reducer import reduce
from tests.conformance.kernels.reference import (
    Reference,
    cached_reference,
    kernel_difference,
    make_reference,
    optimized_results,
)
from tests.support.compiler import (
    ALL_TARGETS,
    GPUIR,
    check_with_llvm,
    compile_and_check,
    is_adreno,
    target_flags,
    wave_size,
)
from tests.support.harness import CheckError, Tally, build, parallel_map
from tests.vulkan.drivers import PEER

_FORMS = ("plain", "optimized")
_SEEDS_PER_BATCH = 20
_ENOUGH_TO_SPILL = 200
# Each was reduced, and gpuir's result confirmed on the host.
_WRONG_REFERENCES = {
    2249: "lavapipe gets f64 arithmetic around a trunc wrong",
    3024: "lavapipe gets f64 arithmetic on the frexp of a constant wrong",
    3448: "glslang folds the sign of a constant i64vec4 to other garbage in each run",
}
_SPILLS = {"sgpr_spills": "SGPRs", "vgpr_spills": "VGPRs", "spills": "Adreno registers"}
"""By their keys in the compiler's statistics."""


@dataclass
class Outcome:
    failures: dict[str, str | None] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)
    kernels: int = 0


def compile_flags(kernel: Kernel, target: str) -> list[str]:
    """Adreno has no SGPRs to limit."""
    budget = [flag for flag in kernel.budget_flags if not (is_adreno(target) and "sgprs" in flag)]
    return [*kernel.launch.compile_flags(), *budget]


def judge(kernel: Kernel, reference: Reference, form: str, target: str, stem: Path, counts: Counter[str]) -> str | None:
    """Leaves the module and its code object at `stem`, and returns what is wrong."""
    module, code_object = stem.with_suffix(".spv"), stem.with_suffix(".hsaco")
    module.write_bytes(getattr(reference, form))
    try:
        stats = compile_and_check(module, code_object, target, *compile_flags(kernel, target))
        counts.update(f"runs that spill {kind}" for key, kind in _SPILLS.items() if stats.get(key))
        actual = kernel.launch.run(build(GPUIR), "run", code_object)
        failure = kernel_difference(kernel, reference.expected, actual)
        if failure and form == "optimized":
            # spirv-opt can itself change a result, so lavapipe gets the last word on the same module.
            failure = kernel_difference(kernel, optimized_results(kernel, wave_size(target)), actual)
            counts["kernels whose results spirv-opt changes"] += not failure
        return failure
    except CheckError as error:
        return str(error).partition("\n  exit code")[0] or str(error)


def judge_seed(seed: int, targets: tuple[str, ...], references_only: bool, folder: Path, outcome: Outcome) -> None:
    kernel = generate(seed)
    if lacking := kernel.beyond_adreno():
        targets = tuple(target for target in targets if not is_adreno(target))
    if not targets:
        outcome.counts[f"kernels left out on Adreno for their {lacking}"] += 1
        return
    outcome.kernels += 1
    outcome.counts.update(f"kernels with {feature.name}" for feature in kernel.features)
    try:
        references = {wave: cached_reference(kernel, wave) for wave in set(map(wave_size, targets))}
    except CheckError as error:
        outcome.failures[f"seed {seed} has no reference"] = str(error)
        return
    if references_only:
        outcome.failures[f"seed {seed}"] = None
        return
    for target, form in product(targets, _FORMS):
        stem = folder / f"{target}-{seed}-{form}"
        failure = judge(kernel, references[wave_size(target)], form, target, stem, outcome.counts)
        outcome.failures[f"seed {seed} on {target}, {form}"] = failure


def judge_batch(seeds: list[int], targets: tuple[str, ...], references_only: bool) -> Outcome:
    outcome = Outcome()
    with tempfile.TemporaryDirectory() as folder:
        for seed in seeds:
            judge_seed(seed, targets, references_only, Path(folder), outcome)
        for target in targets:
            try:
                if code_objects := sorted(Path(folder).glob(f"{target}-*.hsaco")):
                    check_with_llvm(code_objects, target)
            except CheckError as error:
                outcome.failures[f"one of seeds {seeds} on {target}"] = str(error)
    return outcome


def reduced(kernel: Kernel, target: str) -> Kernel:
    """The kernel, cut down to what it needs in order to fail in the same way."""

    def failure(source: str, form: str) -> str | None:
        candidate = replace(kernel, source=source)
        try:
            reference = make_reference(candidate, wave_size(target))
        except CheckError:  # It is no longer GLSL.
            return None
        with tempfile.TemporaryDirectory() as folder:
            text = judge(candidate, reference, form, target, Path(folder, "kernel"), Counter())
        return text and ("wrong result" if text.startswith("wrong result") else "error")

    for form in _FORMS:
        if kind := failure(kernel.source, form):
            return replace(kernel, source=reduce(kernel.source, lambda text: failure(text, form) == kind))
    return kernel


def save(kernel: Kernel, target: str, folder: Path) -> None:
    """Writes the kernel, its inputs, lavapipe's results and the flags with which `gpuir run` repeats it."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "kernel.comp").write_text(kernel.source)
    flags = [*target_flags(target), *compile_flags(kernel, target), *kernel.launch.write(folder)]
    (folder / "flags").write_text(" ".join(flags) + "\n")
    reference = cached_reference(kernel, wave_size(target))
    for form in _FORMS:
        (folder / f"{form}.spv").write_bytes(getattr(reference, form))
    for binding, contents in reference.expected.items():
        (folder / f"expected{binding}.bin").write_bytes(contents)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev conformance kernels --", description=__doc__)
    parser.add_argument("--first", type=int, default=0, metavar="SEED", help="default: 0")
    parser.add_argument("--count", type=int, default=5000, help="default: 5000")
    parser.add_argument("--seeds", type=int, nargs="+", metavar="SEED", help="instead of --first and --count")
    parser.add_argument("--having", choices=Feature.__members__, metavar="FEATURE", help="skip the other seeds")
    parser.add_argument(
        "--targets", nargs="+", default=ALL_TARGETS, metavar="PROCESSOR[:WAVE]", help="seeds take them in turn"
    )
    parser.add_argument("--on-each", action="store_true", help="run every seed on every target")
    parser.add_argument("--references-only", action="store_true", help="fill the cache, and do not run gpuir")
    parser.add_argument("--save", type=Path, metavar="FOLDER", help="write each kernel to FOLDER/SEED, test nothing")
    parser.add_argument("--reduce", action="store_true", help="with --save, first shrink a kernel that fails")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    seeds = options.seeds or range(options.first, options.first + options.count)
    if not options.seeds:
        for seed in _WRONG_REFERENCES.keys() & set(seeds):
            print(f"seed {seed} is left out: {_WRONG_REFERENCES[seed]}")
        seeds = [seed for seed in seeds if seed not in _WRONG_REFERENCES]
    if options.having:
        seeds = [seed for seed in seeds if Feature[options.having] in generate(seed).features]
    target_of = {seed: options.targets[seed % len(options.targets)] for seed in seeds}
    build(PEER)
    build(GPUIR)
    if options.save:
        for seed, target in target_of.items():
            kernel = generate(seed)
            save(reduced(kernel, target) if options.reduce else kernel, target, options.save.absolute() / str(seed))
        return 0

    batches: dict[tuple[int, tuple[str, ...]], list[int]] = {}
    for seed, target in target_of.items():
        targets = tuple(options.targets) if options.on_each else (target,)
        batches.setdefault((seed // len(options.targets) // _SEEDS_PER_BATCH, targets), []).append(seed)
    tally, counts, kernels = Tally(), Counter[str](), 0
    used = {target for _, targets in batches for target in targets}
    for outcome in parallel_map(lambda key: judge_batch(batches[key], key[1], options.references_only), batches):
        counts += outcome.counts
        kernels += outcome.kernels
        for case, failure in outcome.failures.items():
            tally.record(case, failure)
    print(", ".join(f"{count} {what}" for what, count in sorted(counts.items())))
    if len(seeds) >= _ENOUGH_TO_SPILL and not options.references_only and not options.having:
        for key, kind in _SPILLS.items():
            if not counts[f"runs that spill {kind}"] and any(is_adreno(each) == (key == "spills") for each in used):
                tally.record("coverage", f"no kernel spills {kind}")
    return tally.finish(f"{kernels} kernels on {len(used)} targets, before and after spirv-opt")


if __name__ == "__main__":
    sys.exit(main())
