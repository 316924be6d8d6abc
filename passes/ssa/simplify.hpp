#pragma once

#include "gpuir/passes/ssa/prepare.hpp"

namespace gpuir::ssa::detail {

struct SimplifyOptions {
  const PrepareOptions* lowering = nullptr;
  bool may_keep_arrays = false;  ///< Leave variables with computed indices to a later run.
};

/// Rebuilds a function in one walk that promotes variables, folds, numbers and lowers values, follows constant
/// branches and turns small ifs into selects. The result is whether another run would find more to do.
Result<bool> simplify(Function& function, SimplifyOptions options);

}  // namespace gpuir::ssa::detail
