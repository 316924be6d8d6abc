#pragma once

#include "gpuir/ir3/program.hpp"

// Passes on lowered code.
namespace gpuir::ir3::detail {

/// Reorders each block so that useful work fills its delay slots and hides the waits of `(sy)`. It comes
/// before `resolve_hazards`.
void schedule_late(Program& program);

/// Joins neighbours that do the same to consecutive registers into one `(rptN)`. Each keeps its slot, so this comes
/// after `resolve_hazards`.
void fold_repeats(Program& program);

}  // namespace gpuir::ir3::detail
