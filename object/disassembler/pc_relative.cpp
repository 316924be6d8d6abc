#include "gpuir/object/disassembler/pc_relative.hpp"

#include "gpuir/amd/constants.hpp"

namespace gpuir::object::detail {
namespace {

/// Compilers keep the three instructions together, but for waits and hazard cures.
constexpr unsigned max_instructions = 32;

/// The constant of `opcode reg, reg, constant`, with its sources in either order.
std::optional<std::uint32_t> constant_added(const amd::Instruction& instruction, amd::Opcode opcode, Register reg) {
  if (instruction.opcode != opcode) return std::nullopt;
  for (std::size_t i = 0; i < 2; ++i) {
    const Operand& other = instruction.operand(1 - i);
    if (instruction.operand(i).is_constant() && other.has_register() && other.reg() == reg)
      return instruction.operand(i).bits();
  }
  return std::nullopt;
}

bool writes(const amd::Instruction& instruction, Register reg) {
  for (const Operand& result : instruction.definitions()) {
    if (result.has_register() && reg.index() - result.reg().index() < result.dwords()) return true;
  }
  return false;
}

}  // namespace

std::optional<std::size_t> literal_slot(const amd::Instruction& instruction, const amd::Target& target) {
  for (std::size_t i = instruction.definition_count; i < instruction.slot_count(); ++i) {
    const amd::Slot& slot = amd::slot_of(instruction, i);
    if (slot.role == amd::Role::literal) return i;
    const bool is_source = slot.kind == amd::SlotKind::source || slot.kind == amd::SlotKind::scalar_source;
    if (is_source && amd::needs_literal(instruction.slot_data[i], slot.type, target)) return i;
  }
  return std::nullopt;
}

std::optional<PcRelative> find_pc_relative(std::span<const std::uint32_t> words, Register pc,
                                           const InstructionDecoder& decoder, const amd::Target& target) {
  std::optional<PcRelative> sum;
  std::size_t end = 0;
  for (unsigned count = 0; count < max_instructions; ++count) {
    const amd::Decoded decoded = decoder.decode(words.subspan(end));
    const amd::Instruction& instruction = decoded.instruction;
    if (!decoded || amd::info(instruction.opcode).has(amd::flag::branch | amd::flag::ends_program)) break;
    end += decoded.size;
    const bool has_literal = literal_slot(instruction, target).has_value();
    if (const auto high = sum ? constant_added(instruction, amd::Opcode::s_addc_u32, pc + 1) : std::nullopt) {
      sum->distance = static_cast<std::int64_t>(std::uint64_t{*high} << 32U) + sum->distance;
      if (has_literal) sum->high_word = end - 1;
      return sum;
    }
    if (const auto low = !sum && has_literal ? constant_added(instruction, amd::Opcode::s_add_u32, pc) : std::nullopt) {
      sum = PcRelative{*low, end - 1};
      continue;
    }
    // GFX12 gives 48 bits of address, and the code extends their sign.
    const bool extends = instruction.opcode == amd::Opcode::s_sext_i32_i16;
    if ((!sum && writes(instruction, pc)) || (!extends && writes(instruction, pc + 1))) break;
  }
  return std::nullopt;
}

}  // namespace gpuir::object::detail
