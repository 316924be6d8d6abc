#pragma once

#include "gpuir/tools/files.hpp"
#include "gpuir/tools/simulation/run_files.hpp"

namespace gpuir::tools::adreno {

/// `run` for Adreno. `input` is the first of the options' inputs.
sim::Statistics run(const Input& input, RunFiles& files, const Options& options);

}  // namespace gpuir::tools::adreno
