#pragma once

#include "gpuir/core/error.hpp"
#include "gpuir/ssa/function.hpp"

namespace gpuir::ssa::detail {

struct CompactOptions {
  bool remove_dead = true;  ///< Drop values and constructs that no effect needs, and scopes that nothing breaks from.
  bool close = true;        ///< Add the phis of the closed form.
  bool hoist = false;       ///< Move invariant values out of loops.
};

/// These jobs renumber the function, so they share one copy, which also puts the constants first.
Status compact(Function& function, CompactOptions options);

}  // namespace gpuir::ssa::detail
