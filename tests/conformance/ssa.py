"""The SPIR-V front end and the SSA passes alone, in an interpreter, against lavapipe."""

import sys

from tests.passes.spirv.against_lavapipe import main

if __name__ == "__main__":
    sys.exit(main(kernels=200))
