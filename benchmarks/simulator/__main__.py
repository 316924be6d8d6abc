"""Wave instructions that the AMD simulator executes in a second, on kernels that clang compiled."""

import json
import sys
import tempfile
from pathlib import Path

from tests.support.compiler import GPUIR
from tests.support.harness import build, run, tool
from tests.support.usage import measure

_LANES = {"gfx900": 64, "gfx1100": 32}
_KERNELS = ("integers", "floats", "memory")
_REPEAT = 3


def millions_per_second(*arguments: str | Path) -> float:
    """By the processor time of the whole command, which other load on the machine hardly changes."""
    usage = measure(build(GPUIR), "run", *arguments, "--stats")
    return float(json.loads(usage.output)["instructions"]) / usage.cpu_seconds / 1e6


def main() -> int:
    print(f"{'million a second':18}" + "".join(f"{kernel:>10}" for kernel in _KERNELS))
    with tempfile.TemporaryDirectory() as folder:
        code, values = Path(folder, "kernels.o"), Path(folder, "values.bin")
        values.write_bytes(bytes(256))
        for target, lanes in _LANES.items():
            machine = ("-target", "amdgcn-amd-amdhsa", f"-mcpu={target}")
            run(
                tool("clang"),
                *machine,
                "-nogpulib",
                "-O2",
                "-w",
                "-c",
                Path(__file__).with_name("kernels.cl"),
                "-o",
                code,
            )
            flags = (code, f"--local={lanes}", "--groups=2", f"--buffer=0:0={values}")
            rates = (
                max(millions_per_second(*flags, f"--entry={kernel}") for _ in range(_REPEAT)) for kernel in _KERNELS
            )
            print(f"{f'{target}, wave{lanes}':18}" + "".join(f"{rate:10.1f}" for rate in rates), flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
