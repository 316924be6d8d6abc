#pragma once

#include <optional>

#include "gpuir/amd/program.hpp"

namespace gpuir::amd::detail {

constexpr bool is_dpp(const Instruction& instruction) {
  return instruction.form >= Form::dpp16 && instruction.form <= Form::vop3_dpp8;
}

/// The opcode that gives the same result with its first two operands exchanged.
std::optional<Opcode> commuted(Opcode opcode);

/// Whether DPP may fold into it. The hardware exchanges the sources of a reversed integer opcode before it applies
/// the pattern (LLVM pull request 216835), and `v_cmpx` changes the lanes that the pattern reads from.
bool takes_lane_pattern(Opcode opcode);

/// The `v_cmpx` that keeps the lanes for which a `v_cmp` holds, or if `is_inverted` the others.
std::optional<Opcode> narrowing_compare(Opcode opcode, bool is_inverted);

/// Whether the instruction has a legal form, which it then takes: `select_form`, compiled once for these passes.
bool find_form(Instruction& instruction, const Program& program);

}  // namespace gpuir::amd::detail
