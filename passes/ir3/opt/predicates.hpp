#pragma once

#include "gpuir/ir3/program.hpp"

namespace gpuir::ir3::detail {

/// Replaces each `cmps.s.ne p, x, 0` by a clone of the producer of `x` that writes the predicate itself, where there
/// can be one. The program is in SSA form, and gets no more instructions. Dead-code elimination should follow. Returns
/// whether it changed anything.
bool optimize_predicates(Program& program);

}  // namespace gpuir::ir3::detail
