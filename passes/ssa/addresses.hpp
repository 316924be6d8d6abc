#pragma once

#include "gpuir/passes/ssa/emitter.hpp"

namespace gpuir::ssa::detail {

/// Pulls the constants out of an address. They go into the access's offset where the sum cannot wrap, and are
/// otherwise added last, so that neighbouring accesses share the rest. The alignment is raised to what is known.
Value normalize_address(Emitter& out, Instruction& access, Value address);

}  // namespace gpuir::ssa::detail
