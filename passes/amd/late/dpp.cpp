// A DPP move goes into the one instruction that reads its result.
#include <algorithm>
#include <utility>

#include "gpuir/passes/amd/late/instructions.hpp"
#include "gpuir/passes/amd/late/peephole.hpp"
#include "gpuir/passes/amd/opcode_relatives.hpp"

namespace gpuir::amd::detail::late {
namespace {

/// Whether no active lane keeps what its result register held.
bool writes_active_lanes(const Instruction& instruction) {
  if (!is_dpp(instruction)) return instruction.form == Form::base || instruction.form == Form::vop3;
  const DppFields& dpp = instruction.fields.valu.dpp;
  return is_dpp8(instruction.form) || (dpp.bound_ctrl && dpp.row_mask == 0xf && dpp.bank_mask == 0xf);
}

bool replaces(const Instruction& instruction, Operand vgpr) {
  return is_plain_alu(instruction) && !info(instruction.opcode).has(flag::cross_lane) &&
         instruction.definition_count != 0 && overlap(instruction.definition(0), vgpr) &&
         writes_active_lanes(instruction) && !is_16_bit(slot_of(instruction, 0).type) &&
         instruction.fields.valu.op_sel == 0;
}

bool may_touch(const Instruction& instruction, std::span<const Operand> slots, Operand vgpr) {
  return info(instruction.opcode).has(flag::relative) || overlap(slots, vgpr);
}

/// The first reader of the move's result, if until then its source and `exec` stay as they are.
std::optional<std::size_t> find_user(const Peephole& p) {
  const Instruction& move = p.here();
  for (std::size_t i = p.at + 1; i < std::min(p.instructions.size(), p.at + Peephole::reach); ++i) {
    if (p.instructions[i] == nullptr) continue;
    const Instruction& next = *p.instructions[i];
    if (overlap(next.operands(), move.definition(0))) return i;
    if ((p.accesses[i].writes & scalars::exec) != 0 || may_touch(next, next.definitions(), move.operand(0)) ||
        overlap(next.definitions(), move.definition(0))) {
      break;
    }
  }
  return std::nullopt;
}

/// Whether nothing after `user` reads the lanes of `vgpr` that are active there.
bool is_dead_after(const Peephole& p, std::size_t user, Operand vgpr) {
  bool has_same_lanes = true;
  for (std::size_t i = user; i < std::min(p.instructions.size(), user + Peephole::reach); ++i) {
    if (p.instructions[i] == nullptr) continue;
    const Instruction& next = *p.instructions[i];
    if (i != user && may_touch(next, next.operands(), vgpr)) return false;
    if (next.opcode == Opcode::s_endpgm) return true;
    if (has_same_lanes && replaces(next, vgpr)) return true;
    if (info(next.opcode).has(flag::branch)) return false;
    has_same_lanes = has_same_lanes && (p.accesses[i].writes & scalars::exec) == 0;
  }
  return false;
}

}  // namespace

void fold_dpp_move(Peephole& p) {
  const Instruction& move = p.here();
  const Operand moved = move.definition(0);
  if (!writes_active_lanes(move) || move.fields.valu.op_sel != 0) return;
  const std::optional<std::size_t> index = find_user(p);
  if (!index) return;
  const Instruction& user = *p.instructions[*index];
  const OpcodeInfo& row = info(user.opcode);
  if (!is_plain_alu(user) || row.has(flag::cross_lane) || row.format == Format::vop3p) return;
  if ((user.form != Form::base && user.form != Form::vop3) || user.fields.valu.op_sel != 0) return;
  const auto is_moved = [&](Operand operand) { return overlap(operand, moved); };
  if (std::ranges::count_if(user.operands(), is_moved) != 1 || !is_dead_after(p, *index, moved)) return;

  InlineInstruction folded{user};
  if (!is_moved(folded.operand(0))) {
    const std::optional<Opcode> mirror = commuted(user.opcode);
    if (!mirror || !is_moved(folded.operand(1))) return;
    folded.opcode = *mirror;
    std::swap(folded.operand(0), folded.operand(1));
  }
  if (!same_registers(folded.operand(0), moved) || !takes_lane_pattern(folded.opcode)) return;
  folded.operand(0) = move.operand(0).with_modifiers(folded.operand(0).modifiers());
  folded.form = move.form;
  folded.fields.valu.dpp = move.fields.valu.dpp;
  if (!find_form(folded, p.program)) return;
  p.replace(*index, p.program.clone(folded));
  p.remove(p.at);
}

}  // namespace gpuir::amd::detail::late
