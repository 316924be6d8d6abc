// The passes on Adreno machine IR. pipeline.cpp has them in order.
#pragma once

#include "gpuir/core/error.hpp"
#include "gpuir/ir3/program.hpp"
#include "gpuir/passes/ir3/options.hpp"

namespace gpuir::ir3::detail {

// On SSA form. The first three leave dead code behind.

/// Computes once, into consts, what follows from consts alone.
void make_preamble(Program& program);
/// Computes once for each wave what follows from shared registers and consts alone.
void use_scalar_alu(Program& program);
/// Folds consts, immediates, shared registers, modifiers and conversions into their users, and joins instructions.
void fold_operands(Program& program);
void remove_dead_code(Program& program);
/// Orders each block so that loads go early and independent work fills the delay slots.
void schedule(Program& program, const AllocationOptions& options);

/// Gives up waves of 128 fibers if they leave too few registers. The program must not be able to tell.
void narrow_wave_if_crowded(Program& program, const AllocationOptions& options);
/// With `check`, the result is checked independently of the allocator.
Status allocate_registers(Program& program, const AllocationOptions& options, bool check);

// After allocation.

/// Replaces the pseudo instructions, and counts the registers.
Status lower(Program& program);
/// Removes the blocks and branches that do nothing.
void simplify_branches(Program& program);
/// Turns small ifs on `p0.x` into `predt`, `predf` and `prede`.
void predicate_ifs(Program& program);
/// Adds what the faults of single chips ask for. Nothing may reorder the code after it.
void avoid_errata(Program& program);

}  // namespace gpuir::ir3::detail
