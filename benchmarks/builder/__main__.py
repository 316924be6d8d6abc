"""The typed builder: what it costs the C++ compiler, and how many instructions a second it makes."""

import resource
import sys
from pathlib import Path

from tests.support.harness import ROOT, CheckError, build, run, tool

_DATA = Path(__file__).parent / "data"
_INCLUDE = ROOT / "include"
_ROUNDS = 5


def compile_seconds(compiler: str | Path, level: str, name: str) -> float:
    """The processor time of one compilation."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(compiler, "-std=c++20", level, f"-I{_INCLUDE}", "-c", _DATA / name, "-o", "/dev/null")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    print(run(build("//benchmarks/builder:throughput")))
    print(f"Compiling 100 different instructions, beside five standard headers alone (best of {_ROUNDS}):")
    compilers: list[str | Path] = ["g++", tool("clang++")]
    for compiler in compilers:
        for level in ("-O0", "-O2"):
            # Alternating the two files spreads the machine's load over both.
            rounds = [
                [compile_seconds(compiler, level, name) for name in ("hundred.cpp", "baseline.cpp")]
                for _ in range(_ROUNDS)
            ]
            ours, baseline = (min(column) for column in zip(*rounds, strict=True))
            print(
                f"{Path(compiler).name:8}{level}  {ours:5.2f} s beside {baseline:4.2f} s: {ours / baseline:.1f} times",
                flush=True,
            )


if __name__ == "__main__":
    try:
        main()
    except CheckError as error:
        sys.exit(str(error))
