#pragma once

#include "gpuir/passes/ssa/prepare.hpp"

namespace gpuir::ssa::detail {

struct SimplifyOptions {
  const PrepareOptions* lowering = nullptr;
  const PrepareOptions* merging = nullptr;  ///< Merge accesses as these allow. An earlier run must have been made.
  bool unroll = false;                      ///< The function must be closed.
  bool is_folded = false;                   ///< An earlier run has been made, so only what changes is folded.
  bool may_keep_arrays = false;             ///< Leave variables with computed indices to a later run.
};

/// Rebuilds a function in one walk that promotes variables, folds, numbers and lowers values, follows constant
/// branches and turns small ifs into selects.
Status simplify(Function& function, SimplifyOptions options);

}  // namespace gpuir::ssa::detail
