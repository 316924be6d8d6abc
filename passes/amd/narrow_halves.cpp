// Selection gives a 16-bit value a whole register, since sharing one costs longer forms and copies. Where registers
// run out, sharing is still cheaper than spilling.
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "gpuir/passes/amd/model.hpp"
#include "gpuir/passes/amd/parts.hpp"
#include "gpuir/passes/machine/spilling/lifetimes.hpp"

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

/// In registers, judged by lifetimes.
unsigned estimate_gain(const Program& program, Webs& webs) {
  const auto lifetimes = machine::detail::find_lifetimes<Model>(program, machine::detail::Exits{program});
  struct Bytes {
    int all = 0;
    int saved = 0;
  };
  std::vector<Bytes> changes;
  for (ValueId id{0}; id.index < lifetimes.size(); ++id.index) {
    const Value value = program.value(id);
    const machine::detail::Lifetime& lifetime = lifetimes[id.index];
    if (value.register_class.file != file::vector || lifetime.first >= lifetime.last) continue;
    if (changes.size() <= lifetime.last) changes.resize(lifetime.last + 1);
    for (const auto& [position, sign] : {std::pair{lifetime.first, 1}, {lifetime.last, -1}}) {
      changes[position].all += sign * value.register_class.bytes;
      changes[position].saved += webs.is_narrow(value) ? sign * 2 : 0;
    }
  }
  Bytes now;
  int wide_peak = 0;
  int narrow_peak = 0;
  for (const Bytes& change : changes) {
    now = {now.all + change.all, now.saved + change.saved};
    wide_peak = std::max(wide_peak, now.all);
    narrow_peak = std::max(narrow_peak, now.all - now.saved);
  }
  return static_cast<unsigned>(wide_peak - narrow_peak) / 4;
}

}  // namespace

bool narrow_halves(Program& program, unsigned cost) {
  if (!program.target().has(Feature::alu16)) return false;
  Webs webs{program.value_count()};
  for (const Block& block : program.blocks) {
    for (const Instruction* const instruction : block.instructions) survey(*instruction, webs);
  }
  if (estimate_gain(program, webs) <= cost) return false;

  constexpr RegisterClass half{file::vector, 2};
  std::vector<Value> halves(program.value_count());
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
  return true;
}

}  // namespace gpuir::amd::detail
