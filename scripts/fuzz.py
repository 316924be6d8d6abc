"""Fuzzes each reader with libFuzzer, under the sanitizers. Given files instead, it replays them."""

import argparse
import hashlib
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.fuzz.seeds import READERS
from tests.support.harness import ROOT, Tally, cache_dir, parallel_map

_FINDINGS = ROOT / "tests/fuzz/findings"
_LONGEST_INPUT = 32768


def build_fuzzer() -> Path:
    flags = ("--config=sanitize", "--ui_event_filters=-info", "--show_result=0")
    if subprocess.run([ROOT / "dev", "build", *flags, "//tests/fuzz:fuzzer"]).returncode != 0:
        sys.exit("cannot build the fuzzer")
    return (ROOT / "bazel-sanitize-bin/tests/fuzz/fuzzer").resolve()


def seeded_corpus(reader: str) -> Path:
    """What earlier runs have learnt, with today's seeds and findings."""
    corpus = cache_dir(f"fuzz/{reader}/corpus")
    inputs = [f"{reader} {target}\n".encode() + content for target, content in READERS[reader]()]
    inputs += [kept for path in _FINDINGS.iterdir() if (kept := path.read_bytes()).startswith(f"{reader} ".encode())]
    for content in inputs:
        if len(content) <= _LONGEST_INPUT:
            (corpus / hashlib.sha1(content).hexdigest()).write_bytes(content)
    return corpus


def fuzz(fuzzer: Path, corpus: Path, seconds: int, timeout: int) -> str | None:
    """Prints libFuzzer's last figures, and returns what was found."""
    folder = corpus.parent / time.strftime("run-%Y%m%d-%H%M%S")
    folder.mkdir()
    log = folder / "log"
    flags = (f"-max_len={_LONGEST_INPUT}", f"-timeout={timeout}", f"-report_slow_units={timeout}", "-print_funcs=0")
    with log.open("w") as output, subprocess.Popen([fuzzer, corpus, *flags], cwd=folder, stderr=output) as process:
        resource.prlimit(process.pid, resource.RLIMIT_CPU, (seconds, resource.RLIM_INFINITY))
    lines = log.read_text(errors="replace").splitlines()
    progress = [line for line in lines if line.startswith("#") and "cov:" in line]
    print(f"{corpus.parent.name}: {progress[-1] if progress else 'no progress'}", flush=True)
    found = [str(path) for path in sorted(folder.iterdir()) if path != log]
    if found or process.returncode != 0:
        return "\n  ".join([f"see {log}", *found])
    return None if any("INITED" in line for line in progress) else "the time was up before the corpus was read"


def replay(fuzzer: Path, files: list[Path]) -> int:
    with tempfile.TemporaryDirectory() as folder:
        status = subprocess.run([fuzzer, *files], cwd=folder).returncode
        return 1 if status != 0 or any(Path(folder).iterdir()) else 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("readers", nargs="*", metavar="READER|FILE", help=f"{', '.join(READERS)}; by default all")
    parser.add_argument("--seconds", type=int, default=600, help="CPU time for each reader (600)")
    parser.add_argument("--timeout", type=int, default=120, help="the seconds after which one input is a hang (120)")
    options = parser.parse_args()
    files = [name for name in options.readers if name not in READERS]
    if missing := [name for name in files if not Path(name).is_file()]:
        parser.error(f"no reader or file named {', '.join(missing)}; the readers are {', '.join(READERS)}")
    if files and files != options.readers:
        parser.error("name readers or files, not both")

    corpora = [] if files else [seeded_corpus(reader) for reader in options.readers or READERS]
    fuzzer = build_fuzzer()
    if files:
        return replay(fuzzer, [Path(name).resolve() for name in files])
    tally = Tally()
    outcomes = parallel_map(lambda corpus: fuzz(fuzzer, corpus, options.seconds, options.timeout), corpora)
    for corpus, found in zip(corpora, outcomes, strict=True):
        tally.record(corpus.parent.name, found)
    return tally.finish("readers")


if __name__ == "__main__":
    sys.exit(main())
