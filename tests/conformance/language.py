"""The shaders that cover SPIR-V's language, compiled for each target and simulated, against lavapipe."""

import argparse
import sys
import tempfile
from pathlib import Path

from tests.conformance.kernels.reference import make_reference
from tests.passes.spirv.against_lavapipe import DATA, language_difference, language_kernel
from tests.support.compiler import ALL_TARGETS, GPUIR, is_adreno, run_on_gpuir
from tests.support.harness import CheckError, Tally, build
from tests.vulkan.drivers import PEER

_NOT_FOR_ADRENO = ("half_and_double.comp", "shared_and_atomics.comp", "wide_integers.comp")
"""They need 64-bit floats or atomics."""


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev conformance language --", description=__doc__)
    parser.add_argument("--targets", nargs="+", default=[*ALL_TARGETS, "a630", "a740"], metavar="PROCESSOR[:WAVE]")
    parser.add_argument("--seed", type=int, default=0, help="of the shaders' inputs")
    options = parser.parse_args()
    build(GPUIR)
    build(PEER)
    tally = Tally()
    for source in sorted(DATA.glob("*.comp")):
        kernel = language_kernel(source, options.seed)
        if "gl_SubgroupSize" in kernel.source:  # No target's waves are as narrow as lavapipe's subgroups.
            continue
        reference = make_reference(kernel, wave=32)
        with tempfile.NamedTemporaryFile(suffix=".spv") as module:
            Path(module.name).write_bytes(reference.plain)
            for target in options.targets:
                if is_adreno(target) and source.name in _NOT_FOR_ADRENO:
                    continue
                with tally.case(f"{source.name} on {target}"):
                    actual = run_on_gpuir(Path(module.name), target, kernel.launch)
                    if failure := language_difference(reference.expected, actual):
                        raise CheckError(failure)
    return tally.finish("runs")


if __name__ == "__main__":
    sys.exit(main())
