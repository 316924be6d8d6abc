// What the passes on lowered programs ask of instructions.
#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "gpuir/amd/program.hpp"
#include "gpuir/passes/amd/opcode_relatives.hpp"

namespace gpuir::amd::detail::late {

/// Whether an instruction gives a meaning to the places of others, or reaches registers or code that it does not name.
[[gnu::always_inline]] inline bool fixes_layout(const Instruction& instruction) {
  const OpcodeInfo& row = info(instruction.opcode);
  if (!row.has(flag::branch | flag::side_effects | flag::relative)) return false;
  if (row.has(flag::branch)) return row.format != Format::sopp || !instruction.operand(0).is_label();
  using enum Opcode;
  switch (instruction.opcode) {
    case s_clause:
    case s_delay_alu:
    case s_set_gpr_idx_on:
    case s_setvskip: return true;
    default: return false;
  }
}

/// Whether no instruction may be moved, added or removed for the sake of speed. Those with the opcode `understood` do
/// not count.
inline bool is_hand_placed(const Program& program, std::optional<Opcode> understood = {}) {
  for (const Block& block : program.blocks) {
    for (const Instruction* const instruction : block.instructions) {
      if (fixes_layout(*instruction) && instruction->opcode != understood) return true;
    }
  }
  return false;
}

/// ALU work with no effect but on the registers that it names.
inline bool is_plain_alu(const Instruction& instruction) {
  const OpcodeInfo& row = info(instruction.opcode);
  constexpr flag::Flags effects =
      flag::side_effects | flag::branch | flag::ends_program | flag::relative | flag::interpolation | flag::matrix;
  return row.format <= Format::vop3p && !row.has(effects) && instruction.opcode != Opcode::s_getpc_b64;
}

inline bool same_registers(Operand a, Operand b) {
  return a.has_register() && a.reg() == b.reg() && a.dwords() == b.dwords();
}

using detail::overlap;

inline bool overlap(std::span<const Operand> slots, Operand operand) {
  return std::ranges::any_of(slots, [&](Operand slot) { return overlap(slot, operand); });
}

/// An SGPR, or `vcc`.
inline bool is_general(Operand operand) { return operand.reg() <= reg::vcc_hi; }

/// A scalar instruction whose one operand is a 16-bit immediate.
inline Instruction* make_hint(Program& program, Opcode opcode, unsigned immediate) {
  Instruction* const hint = program.make(opcode, 0, 1);
  hint->operand(0) = Operand::constant(immediate, 2);
  return hint;
}

}  // namespace gpuir::amd::detail::late
