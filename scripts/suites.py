"""Runs the suites of a folder, for `./dev conformance` and `./dev bench`.

A suite is NAME.py or NAME/__main__.py. Its docstring describes it, and its exit code is its verdict.
"""

import argparse
import ast
import subprocess
import sys
import time
from pathlib import Path

from tests.support.harness import ROOT, Tally


def discover(folder: Path) -> dict[str, Path]:
    files = {path.stem: path for path in folder.glob("*.py")}
    packages = {path.parent.name: path for path in folder.glob("*/__main__.py")}
    return dict(sorted((files | packages).items()))


def summary(suite: Path) -> str:
    return (ast.get_docstring(ast.parse(suite.read_text())) or "").partition("\n")[0]


def main() -> int:
    folder, *arguments = sys.argv[1:]
    split = arguments.index("--") if "--" in arguments else len(arguments)
    suites = discover(ROOT / folder)
    parser = argparse.ArgumentParser(prog="./dev conformance|bench", epilog="Arguments after -- go to the suites.")
    parser.add_argument("suites", nargs="*", metavar="SUITE", help="default: all")
    parser.add_argument("--list", action="store_true", help="describe the suites")
    options = parser.parse_args(arguments[:split])
    if unknown := [name for name in options.suites if name not in suites]:
        parser.error(f"no suite named {', '.join(unknown)}; there are {', '.join(suites)}")
    if options.list:
        for name, path in suites.items():
            print(f"{name:16}{summary(path)}")
        return 0

    tally = Tally()
    for name in options.suites or suites:
        print(f"== {name}: {summary(suites[name])}", flush=True)
        start = time.monotonic()
        module = f"{folder}/{name}".replace("/", ".")
        status = subprocess.run([sys.executable, "-m", module, *arguments[split + 1 :]], cwd=ROOT).returncode
        print(f"== {name} took {time.monotonic() - start:.0f} s\n", flush=True)
        tally.record(name, f"exit code {status}" if status else None)
    return tally.finish("suites")


if __name__ == "__main__":
    sys.exit(main())
