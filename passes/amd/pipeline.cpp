#include "gpuir/passes/amd/pipeline.hpp"

#include <array>

#include "gpuir/passes/amd/passes.hpp"

namespace gpuir::amd::detail {
namespace {

using gpuir::detail::fallible;
using gpuir::detail::infallible;

Status curing(Program& program, const CompileOptions& /*options*/) { return insert_hazard_cures(program); }

Status scheduling(Program& program, const CompileOptions& options) {
  schedule(program, options.allocation);
  return {};
}

Status allocating(Program& program, const CompileOptions& options) {
  const Status status = allocate_registers(program, options.allocation);
  return status && options.verify ? check_allocation(program) : status;
}

Status waiting(Program& program, const CompileOptions& options) {
  insert_waits(program, {.force = options.force_waits, .flat_is_global = program.kernel.lds_bytes == 0});
  return {};
}

using enum MachineStage;
constexpr bool optional = true;

// clang-format off
constexpr std::array pipeline{
  MachinePass{"optimize",    "fold operands and join instructions",
              ssa,           infallible<optimize>, optional},
  MachinePass{"dead-code",   "remove what no side effect depends on",
              ssa,           infallible<remove_dead_code>},
  MachinePass{"schedule",    "move loads up, within the registers to spare",
              ssa,           scheduling, optional},
  MachinePass{"allocate",    "allocate registers, spilling what does not fit",
              ssa,           allocating},
  MachinePass{"lower",       "replace pseudo instructions with real ones",
              allocated,     fallible<lower>},
  MachinePass{"branches",    "remove needless blocks and branches",
              lowered,       infallible<simplify_branches>, optional},
  MachinePass{"peephole",    "rewrite what the chosen registers allow",
              lowered,       infallible<rewrite_locally>, optional},
  MachinePass{"waits",       "wait for the results of memory instructions",
              lowered,       waiting},
  MachinePass{"merge-waits", "join waits that are close together",
              lowered,       infallible<merge_waits>, optional},
  MachinePass{"pair",        "issue two instructions as one VOPD",
              lowered,       infallible<pair_instructions>, optional},
  MachinePass{"reorder",     "hide the latency of the ALU",
              lowered,       infallible<reorder_for_latency>, optional},
  MachinePass{"hazards",     "pad and cure hardware hazards",
              lowered,       curing},
  MachinePass{"clauses",     "group like loads under s_clause",
              lowered,       infallible<form_clauses>, optional},
  MachinePass{"delays",      "announce stalls with s_delay_alu",
              lowered,       infallible<insert_alu_delays>, optional},
};
// clang-format on

}  // namespace

std::span<const MachinePass> machine_passes() { return pipeline; }

}  // namespace gpuir::amd::detail
