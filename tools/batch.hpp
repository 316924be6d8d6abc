#pragma once

#include <cstddef>
#include <functional>

namespace gpuir::tools {

using BatchStep = std::function<void(std::size_t)>;

/// Calls `work` for each index below `count` on up to `jobs` threads, and after it `report`, on this thread and in
/// order. A terminal on standard error shows the progress, except while `report` runs.
void run_batch(std::size_t count, unsigned jobs, const BatchStep& work, const BatchStep& report);

}  // namespace gpuir::tools
