#!/bin/sh
# Runs a Python module as a Bazel test. Bazel's Python rules cannot be loaded offline.
PYTHONDONTWRITEBYTECODE=1 exec "$GPUIR_ENV/bin/python" -m "$@"
