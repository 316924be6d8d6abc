"""Runs the cases in data/ through `gpuir opt`. With --update, rewrites what they expect.

    ./dev exec python -m tests.passes.compile.text_cases [--update] [FILE...]

A file is settings, then cases. A case is its name, settings of its own, IR text, and what the passes must give:

    ; passes: peephole
    ; targets: gfx900 gfx1030 gfx1030:64
    ; stage: lowered

    ; case: a constant of 16 bits needs no literal
      s0 = s_mov_b32 1000
    ; expect
      s0 = s_movk_i32 1000

A file with one case needs no `; case:`. Where the targets differ, each group has its own `; expect TARGET...`. If the
passes change nothing, the text under it is `; unchanged`; if they fail, it is the errors. The settings are:

    passes    What to run, in order.
    targets   Processors, each perhaps with a wave size. Not needed if the IR has its own first line.
    flags     More of the command line.
    stage     That of machine IR, if not `ssa`.
    start     The results of a first `p_start`, which is left out of what is expected.

Machine IR without a first line gets one, and `bb0:` and a last `s_endpgm` or `end` if it lacks them. Its values keep
their names, and the word `lm` follows the wave size: in the class `%m:lm`, in opcodes such as `s_and_lm`, and in
`exec_lm` and `vcc_lm`. A failure prints the whole command, ready to be pasted.
"""

import argparse
import difflib
import itertools
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.support.compiler import GPUIR, is_adreno, target_flags
from tests.support.harness import ROOT, Tally, build, parallel_map

_SETTING = re.compile(r"^; (passes|targets|flags|stage|start): *(.*)$", re.MULTILINE)
_VALUE = re.compile(r"%(\w+)")
_LANE_MASK_WORDS = [
    (r"\b(exec|vcc)_lm\b", r"\1_lo", r"\1"),
    (r"_lm\b", "_b32", "_b64"),
    (r":lm\b", ":s1", ":s2"),
]


@dataclass(frozen=True)
class Case:
    name: str
    source: str
    """Its text up to the expectations."""
    expected: str
    settings: dict[str, str]

    @property
    def targets(self) -> list[str]:
        return self.settings.get("targets", "").split() or [""]


def parse_cases(text: str) -> tuple[str, list[Case]]:
    """The text before the first case, and the cases."""
    head, *parts = re.split(r"^(?=; case:)", text, flags=re.MULTILINE)
    if not parts:
        head, parts = "", [head]
    cases = []
    for part in parts:
        source, *expectations = re.split(r"^(?=; expect\b)", part.rstrip() + "\n", flags=re.MULTILINE)
        name = source.partition("\n")[0].removeprefix("; case:").strip() if source.startswith("; case:") else ""
        cases.append(Case(name, source, "".join(expectations), dict(_SETTING.findall(head + source))))
    return head, cases


class Run:
    """One case on one target."""

    def __init__(self, case: Case, target: str) -> None:
        self.case = case
        self.flags = [*(target_flags(target) if target else []), *case.settings.get("flags", "").split()]
        self.is_whole = re.search(r"^gpuir ", case.source, re.MULTILINE) is not None
        self.names: list[str] = []
        self.is_adreno = is_adreno(target)
        self.end = "end" if self.is_adreno else "s_endpgm"
        self.input = case.source if self.is_whole else self._complete(target)

    def _complete(self, target: str) -> str:
        name, _, wave = target.partition(":")
        wave = wave or ("32" if len(name) == len("gfx1010") else "64")
        settings = self.case.settings
        lines = [line for line in re.sub(r" *;.*", "", self.case.source).splitlines() if line]
        properties = [line for line in lines if line.lstrip().startswith(".")]
        code = [line for line in lines if line not in properties]
        if not code[0].startswith("bb"):
            code.insert(0, "bb0:")
        if "start" in settings:
            code.insert(1, f"  p_start {settings['start']} =" if self.is_adreno else f"  {settings['start']} = p_start")
        if code[-1].split()[0] not in (self.end, "jump", "s_branch", "s_setpc_b64"):
            code.append(f"  {self.end}")
        stage = f".stage {settings.get('stage', 'ssa')}"
        machine = name if self.is_adreno else f"{name} wave{wave}"
        text = "\n".join([f"gpuir machine 1 {machine}", stage, *properties, *code, ""])
        for pattern, in_wave32, in_wave64 in _LANE_MASK_WORDS:
            text = re.sub(pattern, in_wave32 if wave == "32" else in_wave64, text)
        self.names = list(dict.fromkeys(_VALUE.findall(text)))
        return _VALUE.sub(lambda value: f"%{self.names.index(value[1])}", text)

    def arguments(self, passes: list[str]) -> list[str]:
        return ["opt", "-", *self.flags, "--passes", ",".join(passes)]

    def command(self) -> str:
        return f"gpuir {' '.join(self.arguments(self.case.settings['passes'].split()))} <<'END'\n{self.input}END"

    def _opt(self, arguments: list[str]) -> subprocess.CompletedProcess[str]:
        return subprocess.run([build(GPUIR), *arguments], input=self.input, capture_output=True, text=True, timeout=60)

    def output(self) -> str:
        done = self._opt(self.arguments(self.case.settings["passes"].split()))
        if done.returncode not in (0, 1):
            sys.exit(f"{done.stderr}exit code {done.returncode} from {self.command()}")
        if done.returncode != 0:
            return done.stderr.replace("<stdin>", "<input>")
        text = self._abridge(done.stdout)
        if self.is_whole:
            return text
        untouched = self._opt([*self.arguments(["branches"]), "--skip", "branches"]).stdout
        return "; unchanged\n" if text == self._abridge(untouched) else text

    def _abridge(self, text: str) -> str:
        text = re.split(r"^(?=bb0:)|^code\n", text, maxsplit=1, flags=re.MULTILINE)[1]
        if self.is_whole:
            return text
        text = re.sub(r" (linear_|logical_)?(from|to)\(.*", "", text).removeprefix("bb0:\n")
        if "start" in self.case.settings:
            text = re.sub(r".*p_start.*\n", "", text, count=1)
        if not self.case.source.endswith(f"  {self.end}\n"):
            text = text.removesuffix(f"  {self.end}\n")
        names = {str(number): name for number, name in enumerate(self.names)}
        return _VALUE.sub(lambda value: "%" + names.get(value[1], value[1]), text)


def expectations(case: Case) -> str:
    """What the passes give, as the case should state it."""
    groups: dict[str, list[str]] = {}
    for target in case.targets:
        groups.setdefault(Run(case, target).output(), []).append(target)
    if len(groups) == 1:
        return "; expect\n" + next(iter(groups))
    return "".join(f"; expect {' '.join(targets)}\n{text}" for text, targets in groups.items())


def _difference(case: Case, actual: str) -> str | None:
    if actual == case.expected:
        return None
    lines = difflib.unified_diff(case.expected.splitlines(), actual.splitlines(), lineterm="", n=10)
    return "\n".join(["", *itertools.islice(lines, 3, None), Run(case, case.targets[0]).command()])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--update", action="store_true", help="rewrite the expectations")
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    options = parser.parse_args()
    build(GPUIR)
    tally = Tally()
    for path in options.files or sorted((ROOT / "tests/passes/compile/data").rglob("*.*")):
        head, cases = parse_cases(path.read_text())
        results = list(zip(cases, parallel_map(expectations, cases), strict=True))
        if options.update:
            path.write_text(head + "\n".join(case.source + actual for case, actual in results))
        for case, actual in results:
            tally.record(f"{path.name} {case.name}", None if options.update else _difference(case, actual))
    return tally.finish("text cases")


if __name__ == "__main__":
    sys.exit(main())
