#include "gpuir/passes/ir3/pipeline.hpp"

#include <array>

#include "gpuir/passes/ir3/hazards/resolve.hpp"
#include "gpuir/passes/ir3/late/late.hpp"
#include "gpuir/passes/ir3/opt/predicates.hpp"
#include "gpuir/passes/ir3/passes.hpp"

namespace gpuir::ir3::detail {
namespace {

using gpuir::detail::fallible;
using gpuir::detail::infallible;

Status scheduling(Program& program, const CompileOptions& options) {
  schedule(program, options.allocation);
  return {};
}

Status allocating(Program& program, const CompileOptions& options) {
  return allocate_registers(program, options.allocation, options.verify);
}

constexpr bool optional = true;

// clang-format off
constexpr std::array pipeline{
  MachinePass{"preamble",   "compute once what follows from consts alone",
              Stage::ssa,       infallible<make_preamble>, optional},
  MachinePass{"scalar",     "compute uniform values on the scalar ALU",
              Stage::ssa,       infallible<use_scalar_alu>, optional},
  MachinePass{"fold",       "fold consts, immediates and modifiers, and join instructions",
              Stage::ssa,       infallible<fold_operands>, optional},
  MachinePass{"predicates", "write predicates where their booleans are computed",
              Stage::ssa,       infallible<optimize_predicates>, optional},
  MachinePass{"dead-code",  "remove what no side effect depends on",
              Stage::ssa,       infallible<remove_dead_code>},
  MachinePass{"schedule",   "move loads up and interleave chains, within the registers to spare",
              Stage::ssa,       scheduling, optional},
  MachinePass{"allocate",   "allocate registers, spilling what does not fit",
              Stage::ssa,       allocating},
  MachinePass{"lower",      "replace pseudo instructions with real ones",
              Stage::allocated, fallible<lower>},
  MachinePass{"branches",   "remove needless blocks and branches",
              Stage::lowered,   infallible<simplify_branches>, optional},
  MachinePass{"if-convert", "predicate small ifs",
              Stage::lowered,   infallible<predicate_ifs>, optional},
  MachinePass{"reorder",    "fill the delay slots that allocation has left",
              Stage::lowered,   infallible<schedule_late>, optional},
  MachinePass{"errata",     "work around the faults of single chips",
              Stage::lowered,   infallible<avoid_errata>},
  MachinePass{"hazards",    "insert delay slots, (ss), (sy) and (jp)",
              Stage::lowered,   fallible<resolve_hazards>},
  MachinePass{"repeats",    "join like instructions under (rptN)",
              Stage::lowered,   infallible<fold_repeats>, optional},
};
// clang-format on

}  // namespace

std::span<const MachinePass> machine_passes() { return pipeline; }

}  // namespace gpuir::ir3::detail
