#include "gpuir/passes/amd/parts.hpp"

#include <algorithm>
#include <string_view>

#include "gpuir/amd/rules.hpp"
#include "gpuir/object/amd_machine_text.hpp"
#include "gpuir/passes/amd/model.hpp"

namespace gpuir::amd::detail {
namespace {

using machine::detail::Extent;
using machine::detail::Reach;

bool holds_part(const Operand& slot) { return machine::detail::holds_part<Model>(slot); }

bool has_valu_fields(const Instruction& instruction) {
  const OpcodeInfo& row = info(instruction.opcode);
  return is_valu(row.format) && !row.has(flag::interpolation) && instruction.form != Form::vopd;
}

/// The SDWA select that applies to a slot, or null.
auto* select_for(auto& instruction, std::size_t slot) {
  auto& sdwa = instruction.fields.valu.sdwa;
  const std::size_t first = instruction.definition_count;
  if (slot < first) return slot == 0 ? &sdwa.dst_sel : nullptr;
  return slot == first ? &sdwa.src0_sel : slot == first + 1 ? &sdwa.src1_sel : nullptr;
}

unsigned first_byte(Select select) {
  if (select <= Select::byte3) return static_cast<unsigned>(select);
  return select == Select::word1 ? 2 : 0;
}

unsigned width(Select select) { return select <= Select::byte3 ? 1 : select == Select::dword ? 4 : 2; }

unsigned op_sel_bit(const Instruction& instruction, std::size_t slot) {
  return rules::op_sel_bit(signature(instruction.opcode), static_cast<int>(slot));
}

/// Whether an ALU slot is 16 bits wide by its type.
bool is_half_slot(const Instruction& instruction, std::size_t slot) {
  const bool is_mixed = info(instruction.opcode).has(flag::mixed_precision) && slot >= instruction.definition_count;
  if (is_mixed) return (instruction.fields.valu.op_sel_hi & op_sel_bit(instruction, slot)) != 0;
  return is_16_bit(slot_of(instruction, slot).type);
}

/// The first byte of its register that a slot of a real instruction reads or writes.
unsigned selected_byte(const Instruction& instruction, std::size_t slot) {
  const std::string_view spelled = name(instruction.opcode);
  const Role role = role_of(instruction, slot);
  if (!is_valu(info(instruction.opcode).format)) {
    return spelled.find("d16_hi") != spelled.npos && role != Role::address ? 2 : 0;
  }
  if (spelled.find("mixhi") != spelled.npos && role != Role::source) return 2;
  if (!has_valu_fields(instruction)) return 0;
  if (instruction.form != Form::sdwa)
    return (instruction.fields.valu.op_sel & op_sel_bit(instruction, slot)) != 0 ? 2 : 0;
  const Select* const select = select_for(instruction, slot);
  return select != nullptr ? first_byte(*select) : 0;
}

unsigned part_byte(const Instruction& instruction, std::size_t slot) {
  const unsigned bytes = instruction.slots()[slot].bytes();
  return selected_byte(instruction, slot) / bytes * bytes;
}

/// Makes a slot reach its part at `byte`, by SDWA if the target has that form for the opcode, or else by `op_sel`.
/// The result may be illegal.
bool point_at(Instruction& instruction, std::size_t slot, unsigned byte, const Target& target) {
  const bool is_result = slot < instruction.definition_count;
  const bool is_half = is_half_slot(instruction, slot);
  if (!target.has(Feature::sdwa) || !rules::is_short(format(instruction.opcode, target))) {
    // Only with true16 does every generation keep the other half of a result.
    const bool keeps_rest = target.has(Feature::true16) && !info(instruction.opcode).has(flag::mixed_precision);
    const unsigned bit = op_sel_bit(instruction, slot);
    if (byte != 0) instruction.fields.valu.op_sel |= static_cast<std::uint8_t>(bit);
    return is_half && bit != 0 && (keeps_rest || !is_result);
  }
  Select* const select = select_for(instruction, slot);
  if (select == nullptr || instruction.form > Form::sdwa) return false;
  const unsigned bytes = std::min(width(*select), is_half ? 2U : 4U);
  if (bytes == 4 || (is_result && bytes < instruction.slots()[slot].bytes())) return false;
  instruction.form = Form::sdwa;
  *select = select_of(byte + first_byte(*select), bytes);
  if (is_result) instruction.fields.valu.sdwa.dst_unused = Unused::preserve;
  return true;
}

/// SDWA would pin a lane mask to `vcc`, and a tied operand has no select of its own.
bool can_select(const Instruction& instruction, const Target& target) {
  if (!has_valu_fields(instruction)) return false;
  const OpcodeInfo& row = info(instruction.opcode);
  const bool is_mask_free =
      !target.has(Feature::sdwa) || (row.format == Format::vopc && target.has(Feature::sdwa_scalar));
  return std::ranges::none_of(row.signature.slots(), [&](const Slot& slot) {
    return slot.has(trait::tied | trait::write_back) || (slot.kind == SlotKind::lane_mask && !is_mask_free);
  });
}

}  // namespace

// The rules are asked once, with every part in a high half.
Reach Model::reach(const Instruction& instruction) const {
  if (instruction.opcode == Opcode::p_start || instruction.opcode == Opcode::p_use) return {1, 1};
  if (!can_select(instruction, target_)) return {};
  const auto reaches_from = [&](std::size_t first_slot) {
    InlineInstruction trial{instruction};
    for (std::size_t i = 0; i < trial.slot_count(); ++i) {
      Operand& slot = trial.slots()[i];
      if (!holds_part(slot)) continue;
      slot.clear_register();
      if (i >= first_slot && !point_at(trial, i, 2, target_)) return false;
    }
    // A VGPR above v127 may need the long form.
    if (target_.has(Feature::true16) && lacks_vop3(trial.opcode, target_)) return false;
    return !object::select_form(trial, target_, wave_);
  };
  if (reaches_from(0)) return {2, 2};
  return reaches_from(instruction.definition_count) ? Reach{2, 4} : Reach{};
}

void Model::select_parts(Instruction& instruction) const {
  if (is_pseudo(instruction.opcode) || std::ranges::none_of(instruction.slots(), holds_part)) return;
  const bool keeps_rest = reach(instruction).definitions == 2;
  for (std::size_t i = 0; i < instruction.slot_count(); ++i) {
    Operand& slot = instruction.slots()[i];
    if (!holds_part(slot) || (slot.reg().byte() == 0 && !(i < instruction.definition_count && keeps_rest))) continue;
    point_at(instruction, i, slot.reg().byte(), target_);
    slot.set_register(Register::at(slot.reg().index()));
  }
  const Form given = instruction.form;
  if (has_valu_fields(instruction) && object::select_form(instruction, target_, wave_)) instruction.form = given;
}

Extent Model::extent(const Instruction& instruction, std::size_t slot) const {
  const Operand& part = instruction.slots()[slot];
  if (is_pseudo(instruction.opcode))
    return {part.reg().byte(), instruction.opcode == Opcode::p_reload ? 4 : part.bytes()};
  Extent extent{part_byte(instruction, slot)};
  if (!has_valu_fields(instruction)) return extent;
  const SdwaFields& sdwa = instruction.fields.valu.sdwa;
  if (instruction.form == Form::sdwa && sdwa.dst_unused == Unused::preserve) extent.written = width(sdwa.dst_sel);
  if (target_.has(Feature::true16) && is_half_slot(instruction, slot)) extent.written = 2;
  return extent;
}

bool selects_beyond_part(const Instruction& instruction) {
  for (std::size_t i = 0; !is_pseudo(instruction.opcode) && i < instruction.slot_count(); ++i) {
    if (holds_part(instruction.slots()[i]) && part_byte(instruction, i) != 0) return true;
  }
  return false;
}

bool is_low_half(const Instruction& instruction, std::size_t slot) {
  const OpcodeInfo& row = info(instruction.opcode);
  if (selected_byte(instruction, slot) != 0 || row.signature.tied_operand() >= 0) return false;
  if (is_valu(row.format)) {
    return has_valu_fields(instruction) && instruction.form <= Form::vop3 && !row.has(flag::matrix) &&
           instruction.slots()[slot].dwords() == 1 && is_half_slot(instruction, slot);
  }
  const Role role = role_of(instruction, slot);
  const std::string_view spelled = row.name;
  const auto ends_in = [&](std::string_view end) { return spelled.ends_with(end); };
  return (role == Role::result || role == Role::data) &&
         std::ranges::any_of(std::array{"load_u8", "load_i8", "load_u16", "load_i16", "store_b8", "store_b16"},
                             ends_in);
}

}  // namespace gpuir::amd::detail
