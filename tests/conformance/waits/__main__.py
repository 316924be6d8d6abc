"""check accepts clang's piglit code and misses no deleted wait that matters, and --fix restores stripped waits."""

import argparse
import re
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from tests.conformance.opencl.cases import run_cases
from tests.conformance.opencl.programs import SAMPLED, WHOLE, Program, build, collect
from tests.support import harness

MUTATE = "//tests/conformance/waits:mutate"


@dataclass
class Outcome:
    counts: Counter[str] = field(default_factory=Counter)
    failures: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def failing_cases(program: Program, code_object: Path) -> dict[str, str]:
    return {case.name: case.failure for case in run_cases(program, code_object) if case.failure is not None}


def is_counter_wait(text: str) -> bool:
    """The simulator has counters but no pipeline, so it can judge only these."""
    return text.startswith("s_wait") and not re.match(r"s_waitcnt_depctr|s_wait_alu", text)


def inline_assembly_lines(text: str) -> set[int]:
    """What the program's author wrote. LLVM does not look into it, so its waits and faults are not LLVM's."""
    lines: set[int] = set()
    inside = False
    for number, line in enumerate(text.splitlines(), 1):
        inside = "#ASMSTART" in line or (inside and "#ASMEND" not in line)
        if inside:
            lines.add(number)
    return lines


def examine(variant: str, deletions: int, program: Program) -> Outcome:
    outcome = Outcome()
    original = build(program, variant)
    if original is None:
        return outcome
    outcome.counts["programs"] = 1
    handwritten = inline_assembly_lines(original.with_suffix(".s").read_text())
    with tempfile.TemporaryDirectory() as work:
        try:
            report = harness.run(harness.build(MUTATE), original.with_suffix(".s"), original, work, str(deletions))
        except harness.CheckError as error:
            outcome.failures.append(f"{program.name}: {error}")
            return outcome

        def survives(name: str) -> bool:
            """Whether the changed object passes every case that clang's own does."""
            failures = failing_cases(program, Path(work, name))
            new = failures.keys() - failing_cases(program, original).keys() if failures else set()
            outcome.failures += [f"{program.name}, {name}: {failures[case]}" for case in sorted(new)[:1]]
            return not new

        for kind, *fields in (line.split("\t") for line in report.splitlines()):
            if kind != "counts" and int(fields[0]) in handwritten:
                if kind == "alarm":
                    outcome.notes.append(f"{program.name}: a fault of its inline assembly: {fields[1]}")
            elif kind == "alarm":
                outcome.counts["alarms"] += 1
                outcome.failures.append(f"{program.name}: false alarm: {fields[1]}")
            elif kind == "counts":
                outcome.counts.update(llvm=int(fields[0]), ours=int(fields[1]), fixed=survives("fixed.hsaco"))
            else:
                group = "waits" if is_counter_wait(fields[1]) else "cures"
                outcome.counts[group] += 1
                if kind == "caught":
                    outcome.counts[f"{group} caught"] += 1
                elif group == "waits":
                    outcome.counts["waits surplus"] += survives(f"{fields[0]}.hsaco")
                else:
                    outcome.notes.append(f"{program.name}.s:{fields[0]}: no objection to deleting {fields[1]}")
    return outcome


def sweep(variant: str, programs: list[Program], deletions: int) -> bool:
    n: Counter[str] = Counter()
    passes = True
    for outcome in harness.parallel_map(partial(examine, variant, deletions), programs):
        n.update(outcome.counts)
        passes &= not outcome.failures
        for failure in outcome.failures:
            print(f"FAIL {variant} {failure}", flush=True)
        for note in outcome.notes:
            print(f"NOTE {variant} {note}", flush=True)
    print(
        f"{variant}: {n['programs']} programs, {n['alarms']} false alarms\n"
        f"  one wait deleted: {n['waits caught']} of {n['waits']} caught, {n['waits surplus']} shown surplus\n"
        f"  one hazard cure deleted: {n['cures caught']} of {n['cures']} caught\n"
        f"  all stripped, then fixed: {n['fixed']} run as before, with {n['ours']} for LLVM's {n['llvm']}",
        flush=True,
    )
    return passes and n["programs"] > 0 and n["ours"] <= 1.1 * n["llvm"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--targets", nargs="+", default=WHOLE + SAMPLED, help="as TARGET or TARGET-wave64")
    parser.add_argument("--every", type=int, metavar="N", help=f"every Nth program (default: 1 for {WHOLE}, else 8)")
    parser.add_argument("--deletions", type=int, default=8, metavar="N", help="how many to try in each program")
    options = parser.parse_args()
    harness.build(MUTATE)
    harness.build("//tests/conformance/opencl:runner")
    programs = collect()
    verdicts = [
        sweep(variant, programs[:: options.every or (1 if variant in WHOLE else 8)], options.deletions)
        for variant in options.targets
    ]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
