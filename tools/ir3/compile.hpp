#pragma once

#include "gpuir/passes/ir3/compile.hpp"
#include "gpuir/tools/options.hpp"

namespace gpuir::tools::adreno {

/// What the flags of `compile`, `opt` and `run` ask of the Adreno compiler.
ir3::CompileOptions compile_options(const Options& options);

}  // namespace gpuir::tools::adreno
