// Selection gives a 16-bit value a whole register, since sharing one costs longer forms and copies. Where registers
// run out, sharing is still cheaper than spilling.
#include <cstdint>
#include <numeric>
#include <vector>

#include "gpuir/passes/amd/model.hpp"
#include "gpuir/passes/amd/parts.hpp"

namespace gpuir::amd::detail {
namespace {

/// Values that phis and copies join, and that so must keep one size.
class Webs {
 public:
  explicit Webs(std::size_t value_count) : parents_(value_count), is_wide_(value_count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  void keep_wide(const Operand& slot) {
    if (slot.is_value()) is_wide_[root(slot)] = true;
  }
  bool is_narrow(const Operand& slot) { return slot.is_value() && !is_wide_[root(slot)]; }

  void join(const Operand& result, const Operand& source) {
    if (source.is_constant() || source.is_undefined()) return;
    if (!result.is_value() || !source.is_value()) {
      keep_wide(result);
      return keep_wide(source);
    }
    const std::uint32_t first = root(result);
    const std::uint32_t second = root(source);
    parents_[second] = first;
    is_wide_[first] = is_wide_[first] || is_wide_[second];
  }

 private:
  std::uint32_t root(const Operand& slot) {
    std::uint32_t index = slot.id().index;
    while (parents_[index] != index) index = parents_[index] = parents_[parents_[index]];
    return index;
  }

  std::vector<std::uint32_t> parents_;
  std::vector<bool> is_wide_;
};

/// The result that an operand is copied to unchanged, or null.
const Operand* copied_to(const Instruction& instruction, std::size_t operand) {
  if (instruction.opcode == Opcode::p_phi) return &instruction.definition(0);
  return instruction.opcode == Opcode::p_parallel_copy ? &instruction.definition(operand) : nullptr;
}

void survey(const Instruction& instruction, Webs& webs) {
  const bool copies = instruction.opcode == Opcode::p_phi || instruction.opcode == Opcode::p_parallel_copy;
  for (std::size_t i = 0; i < instruction.slot_count(); ++i) {
    const Operand& slot = instruction.slots()[i];
    if (!slot.is_value()) continue;
    const bool is_free_vgpr = slot.register_class() == vector_class(1) && !slot.has_register();
    if (!is_free_vgpr || !(copies || (!is_pseudo(instruction.opcode) && is_low_half(instruction, i)))) {
      webs.keep_wide(slot);
    }
  }
  for (std::size_t i = 0; copies && i < instruction.operand_count; ++i) {
    webs.join(*copied_to(instruction, i), instruction.operand(i));
  }
}

}  // namespace

bool narrow_halves(Program& program) {
  if (!program.target().has(Feature::alu16)) return false;
  Webs webs{program.value_count()};
  for (const Block& block : program.blocks) {
    for (const Instruction* const instruction : block.instructions) survey(*instruction, webs);
  }

  constexpr RegisterClass half{file::vector, 2};
  const std::size_t old_count = program.value_count();
  std::vector<Value> halves(old_count);
  for (Block& block : program.blocks) {
    for (Instruction* const instruction : block.instructions) {
      for (std::size_t i = 0; i < instruction->operand_count; ++i) {
        Operand& source = instruction->operand(i);
        const Operand* const result = copied_to(*instruction, i);
        if (result == nullptr || source.is_value() || !webs.is_narrow(*result)) continue;
        source = source.is_constant() ? Operand::constant(source.bits() & 0xffff, 2) : Operand::undefined(half);
      }
      for (Operand& slot : instruction->slots()) {
        if (!webs.is_narrow(slot)) continue;
        Value& value = halves[slot.id().index];
        if (!value) value = program.add_value(half);
        slot = Operand{value}.with_modifiers(slot.modifiers());
      }
    }
  }
  return program.value_count() != old_count;
}

}  // namespace gpuir::amd::detail
