// The passes on AMD machine IR, each of which can be called alone. docs/compiler.md has them in order.
#pragma once

#include <climits>

#include "gpuir/amd/program.hpp"
#include "gpuir/core/error.hpp"
#include "gpuir/passes/amd/hazards/insert_hazard_cures.hpp"
#include "gpuir/passes/amd/late/late.hpp"
#include "gpuir/passes/amd/waits/insert_waits.hpp"

namespace gpuir::amd {

/// A kernel never gets more registers than its workgroup can run with. These can lower that budget.
struct AllocationOptions {
  unsigned sgprs = UINT_MAX;
  unsigned vgprs = UINT_MAX;
  unsigned waves = 0;  ///< Leave registers for this many waves on each SIMD.
  bool spill = true;   ///< If not, a program that does not fit is an error at the place of highest pressure.
};

/// Folds constants, modifiers and addresses, and joins instructions, in a program in SSA form. Leaves dead code behind.
void optimize(Program& program);

/// Removes what no side effect depends on. The program must be in SSA form.
void remove_dead_code(Program& program);

/// Moves the loads of a program in SSA form up and together, as far as the registers allow without losing a wave.
void schedule(Program& program, const AllocationOptions& options = {});

/// Gives every value of a program in SSA form a register, respecting pins and the registers that it names itself.
/// What does not fit is spilled: SGPRs to the lanes of VGPRs, and VGPRs to scratch. Each instruction then
/// takes its shortest form.
Status allocate_registers(Program& program, const AllocationOptions& options = {});

/// Checks, independently of the allocator, that every operand of an allocated program finds its value.
Status check_allocation(const Program& program);

/// Replaces the pseudo instructions of an allocated program.
Status lower(Program& program);

/// Removes the blocks and branches of a lowered program that do nothing. Only linear edges are left.
void simplify_branches(Program& program);

/// Brings every branch of a lowered program within reach of its target, by way of other branches.
void relax_branches(Program& program);

}  // namespace gpuir::amd
