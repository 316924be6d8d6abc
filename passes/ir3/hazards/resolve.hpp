#pragma once

#include "gpuir/core/error.hpp"
#include "gpuir/ir3/program.hpp"

namespace gpuir::ir3::detail {

/// Gives physical code the delay slots, `(ss)`, `(sy)` and `(jp)` that it lacks, and sets its kernel's `branch_stack`.
/// Slots become `(nopN)` where they can. Branches have labels; the blocks' edges are not used.
Status resolve_hazards(Program& program);

}  // namespace gpuir::ir3::detail
