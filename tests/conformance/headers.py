"""Each header of include/ compiles alone, without exceptions or RTTI, on g++ and clang."""

import argparse
import sys
from pathlib import Path

from tests.support.harness import ENVIRONMENT, ROOT, CheckError, parallel_map, run, tool

_INCLUDE = ROOT / "include"
_FLAGS = ("-std=c++20", "-fsyntax-only", "-fno-exceptions", "-fno-rtti", "-Wall", "-Wextra", "-Werror")


def complaint(case: tuple[str | Path, Path]) -> str:
    """What the compiler says of a file that only includes the header; empty if it is content."""
    compiler, header = case
    try:
        paths = (f"-I{_INCLUDE}", f"-isystem{ENVIRONMENT / 'include'}")
        run(compiler, *_FLAGS, *paths, "-xc++", "-", stdin=f'#include "{header.relative_to(_INCLUDE)}"\n')
    except CheckError as error:
        return f"{header.relative_to(_INCLUDE)}: {error}"
    return ""


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev conformance headers --", description=__doc__)
    parser.add_argument("--compilers", nargs="+", default=["g++", tool("clang++")])
    compilers = parser.parse_args().compilers
    cases = [(compiler, header) for compiler in compilers for header in sorted(_INCLUDE.rglob("*.hpp"))]
    complaints = [text for text in parallel_map(complaint, cases) if text]
    print(*complaints, f"{len(cases) - len(complaints)} of {len(cases)} compile alone", sep="\n")
    return 1 if complaints else 0


if __name__ == "__main__":
    sys.exit(main())
