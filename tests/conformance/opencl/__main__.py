"""piglit's OpenCL programs, compiled by clang, give their expected outputs in the strict simulator."""

import argparse
import sys
from collections import Counter
from functools import partial

from tests.conformance.opencl.cases import Outcome, run_cases
from tests.conformance.opencl.known_failures import explanation
from tests.conformance.opencl.programs import Program, add_selection_options, build, select
from tests.support import harness


def outcomes(variant: str, program: Program) -> list[Outcome]:
    if code_object := build(program, variant):
        return run_cases(program, code_object)
    # libclc has no image functions.
    failure = "clang cannot build it"
    return [] if program.setting("need_image_support") else [Outcome(program.name, failure, failure)]


def check(variant: str, programs: list[Program], least: float) -> bool:
    """Whether the share `least` of the cases passes, and every other is explained."""
    results = [result for some in harness.parallel_map(partial(outcomes, variant), programs) for result in some]
    reasons: Counter[str] = Counter()
    unexplained = 0
    for result in results:
        if failure := result.failure or result.exact_failure:
            reason = explanation(result.name, failure)
            reasons[f"{'fail' if result.failure else 'pass, but not exactly'}: {reason or 'unexplained'}"] += 1
            if reason is None:
                unexplained += 1
                print(f"FAIL {variant} {result.name}: {failure}")
    passed = sum(result.failure is None for result in results)
    exact = sum(result.exact_failure is None for result in results)
    print(f"{variant}: {passed} of {len(results)} cases pass ({passed / max(len(results), 1):.2%}), {exact} exactly")
    print("".join(f"  {count} {reason}\n" for reason, count in sorted(reasons.items())), end="", flush=True)
    return passed > 0 and passed >= least * len(results) and unexplained == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_selection_options(parser)
    options = parser.parse_args()
    harness.build("//tests/conformance/opencl:runner")
    least = 0.99 if options.programs == "*" and options.every is None else 0
    verdicts = [check(variant, programs, least) for variant, programs in select(options)]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
