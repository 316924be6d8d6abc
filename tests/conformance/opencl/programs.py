"""Reads piglit's OpenCL programs, and compiles them with clang."""

import argparse
import re
import shlex
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from tests.corpus import sets
from tests.support.harness import CheckError, cache_dir, run, tool

# The variants that run every program, and those that run one in eight.
WHOLE = ("gfx900", "gfx1100")
SAMPLED = (
    "gfx600",
    "gfx700",
    "gfx803",
    "gfx90a",
    "gfx942",
    "gfx1010",
    "gfx1030",
    "gfx1100-wave64",
    "gfx1150",
    "gfx1200",
)

Section = list[tuple[str, str]]


@dataclass(frozen=True)
class Program:
    """One piglit file: its [config] section and each of its [test] sections."""

    name: str
    path: Path
    config: Section
    tests: list[Section]

    def setting(self, key: str, test: Section | None = None) -> str | None:
        """The last value of `key` in `test`, or else in the configuration."""
        return dict(self.config + (test or [])).get(key)


def parse(name: str, path: Path) -> Program:
    text = path.read_text(errors="replace")
    if path.suffix == ".cl":
        comment = re.search(r"/\*!(.*?)!\*/", text, re.S)
        text = comment[1] if comment else ""
    text = re.sub(r"\\[ \t]*\n", " ", re.sub(r"#.*", "", text))
    config: Section = []
    tests: list[Section] = []
    section = config
    for line in map(str.strip, text.splitlines()):
        if line == "[test]":
            section = []
            tests.append(section)
        elif entry := re.fullmatch(r"(\w+)\s*:\s*(.*)", line):
            section.append((entry[1], entry[2]))
    return Program(name, path, config, tests)


def collect() -> list[Program]:
    """Every program. The first call downloads piglit and libclc."""
    sets.libclc()
    folders = [sets.piglit() / folder for folder in ("tests/cl/program/execute", "generated_tests/cl")]
    return [
        parse("-".join(path.relative_to(folder).with_suffix("").parts), path)
        for folder in folders
        for path in sorted(folder.rglob("*"))
        if path.suffix in (".cl", ".program_test")
    ]


def build(program: Program, variant: str) -> Path | None:
    """The cached code object for `variant`, a target or TARGET-wave64, with clang's text beside it as NAME.s.

    None if the program does not build; NAME.log then says why.
    """
    target, _, wave = variant.partition("-")
    output = cache_dir(f"piglit-cl/{variant}") / f"{program.name}.hsaco"
    text, part, log = (output.with_suffix(suffix) for suffix in (".s", ".o", ".log"))
    if not output.exists() and not log.exists():
        clang = (tool("clang"), "-target", "amdgcn-amd-amdhsa", f"-mcpu={target}")
        options = [
            "-cl-std=CL2.0" if program.setting("clc_version_min") == "20" else "-cl-std=CL1.2",
            *(["-mwavefrontsize64"] if wave else []),
            *("-nogpulib", "-O2", "-w", "-Wno-incompatible-pointer-types"),
            *("-Xclang", "-mlink-builtin-bitcode", "-Xclang", str(sets.libclc())),
            *shlex.split(program.setting("build_options") or ""),
        ]
        source = program.path.with_name(program.setting("program_source_file") or program.path.name)
        try:
            run(*clang, "-x", "cl", *options, "-S", source, "-o", text)
            run(*clang, *(["-mwavefrontsize64"] if wave else []), "-c", text, "-o", part)
            run(tool("ld.lld"), "-shared", "--no-undefined", part, "-o", output)
        except CheckError as error:
            log.write_text(str(error))
        part.unlink(missing_ok=True)
    return output if output.exists() else None


def add_selection_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--targets", nargs="+", default=WHOLE + SAMPLED, help="as TARGET or TARGET-wave64")
    parser.add_argument("--every", type=int, metavar="N", help=f"every Nth program (default: 1 for {WHOLE}, else 8)")
    parser.add_argument("--programs", default="*", metavar="PATTERN")


def select(options: argparse.Namespace) -> list[tuple[str, list[Program]]]:
    """Each variant that the options ask for, with its programs."""
    programs = [program for program in collect() if fnmatch(program.name, options.programs)]
    return [(variant, programs[:: options.every or (1 if variant in WHOLE else 8)]) for variant in options.targets]
