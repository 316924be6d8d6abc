// gpuir's version. docs/architecture.md says what a later one keeps.
#pragma once

#define GPUIR_VERSION_MAJOR 0
#define GPUIR_VERSION_MINOR 1
#define GPUIR_VERSION_PATCH 0

/// For comparisons: 1.2.3 is 10203.
#define GPUIR_VERSION (GPUIR_VERSION_MAJOR * 10000 + GPUIR_VERSION_MINOR * 100 + GPUIR_VERSION_PATCH)
