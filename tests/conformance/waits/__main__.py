"""check accepts clang's piglit code and misses no deleted wait that matters, and --fix restores stripped waits."""

import argparse
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from tests.conformance.opencl.cases import new_failure
from tests.conformance.opencl.programs import Program, add_selection_options, build, select
from tests.conformance.waits.evidence import Listing
from tests.support import harness

MUTATE = "//tests/conformance/waits:mutate"


@dataclass
class Outcome:
    counts: Counter[str] = field(default_factory=Counter)
    missed: Counter[str] = field(default_factory=Counter)  # By kind and reason.
    failures: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def why_wait_may_go(program: Program, original: Path, listing: Listing, mutant: Path) -> str | None:
    """None if the simulator needs the wait."""
    if new_failure(program, original, mutant):
        return None
    is_reached = new_failure(program, original, mutant.with_suffix(".trap.hsaco")) is not None
    evidence = "the simulator passes that place without it" if is_reached else "no case reaches it"
    if listing.orders_memory(int(mutant.stem)):
        return f"ordering memory, which check cannot see: {evidence}"
    return f"{'surplus' if is_reached else 'in doubt'}: {evidence}"


def examine(variant: str, deletions: int, program: Program) -> Outcome:
    outcome = Outcome()
    original = build(program, variant)
    if original is None:
        return outcome
    outcome.counts["programs"] = 1
    text = original.with_suffix(".s")
    listing = Listing(text.read_text())
    with tempfile.TemporaryDirectory() as work:
        try:
            report = harness.run(harness.build(MUTATE), text, original, work, str(deletions))
        except harness.CheckError as error:
            outcome.failures.append(f"{program.name}: {error}")
            return outcome

        for kind, first, second in (line.split("\t") for line in report.splitlines()):
            if kind == "counts":
                failure = new_failure(program, original, Path(work, "fixed.hsaco"))
                outcome.failures += [f"{program.name}, fixed: {failure}"] if failure else []
                outcome.counts.update(llvm=int(first), ours=int(second), fixed=failure is None)
            elif int(first) in listing.handwritten:
                outcome.notes += (
                    [f"{program.name}: a fault of its inline assembly: {second}"] if kind == "alarm" else []
                )
            elif kind == "alarm":
                outcome.counts["alarms"] += 1
                outcome.failures.append(f"{program.name}: false alarm: {second}")
            else:
                outcome.counts.update([second, f"{second} {kind}"])
                if kind == "caught":
                    continue
                if second == "wait":
                    reason = why_wait_may_go(program, original, listing, Path(work, f"{first}.hsaco"))
                elif why := listing.why_surplus(int(first)):
                    reason = f"surplus: {why}"
                elif variant == "gfx1100-wave64" and listing.guards_across_call(int(first)):
                    reason = "in doubt: check forgets the read of a mask at a call"
                else:
                    reason = None
                outcome.missed[f"{second}s {reason or 'unexplained'}"] += 1
                place = f"{text.name}:{first}: no objection to deleting `{listing.instruction(int(first))}`"
                if reason is None:
                    outcome.failures.append(place)
                elif reason.startswith("in doubt"):
                    outcome.notes.append(f"{place}; {reason}")
    return outcome


def sweep(variant: str, programs: list[Program], deletions: int) -> bool:
    n: Counter[str] = Counter()
    missed: Counter[str] = Counter()
    passes = True
    for outcome in harness.parallel_map(partial(examine, variant, deletions), programs):
        n.update(outcome.counts)
        missed.update(outcome.missed)
        passes &= not outcome.failures
        for failure in outcome.failures:
            print(f"FAIL {variant} {failure}", flush=True)
        for note in outcome.notes:
            print(f"NOTE {variant} {note}", flush=True)
    print(
        f"{variant}: {n['programs']} programs, {n['alarms']} false alarms\n"
        f"  one deleted: {n['wait caught']} of {n['wait']} waits and {n['cure caught']} of {n['cure']} cures caught\n"
        + "".join(f"    {count} {reason}\n" for reason, count in sorted(missed.items()))
        + f"  all stripped, then fixed: {n['fixed']} run as before, with {n['ours']} for LLVM's {n['llvm']}",
        flush=True,
    )
    return passes and n["programs"] > 0 and n["ours"] <= 1.1 * n["llvm"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_selection_options(parser)
    parser.add_argument(
        "--deletions", type=int, default=8, metavar="N", help="waits, and cures, to try in each program"
    )
    options = parser.parse_args()
    harness.build(MUTATE)
    harness.build("//tests/conformance/opencl:runner")
    verdicts = [sweep(variant, programs, options.deletions) for variant, programs in select(options)]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
