#include <algorithm>
#include <array>
#include <optional>

#include "gpuir/passes/ir3/late/late.hpp"

namespace gpuir::ir3::detail {
namespace {

constexpr unsigned most_repeats = 3;

bool can_repeat(const Instruction& instruction) {
  const OpcodeInfo& row = info(instruction.opcode);
  const bool has_bits = instruction.opcode == Opcode::mov || row.format == Format::alu3 ||
                        row.format == Format::shift3 || (row.category == Category::alu2 && !row.has(flag::varying));
  return has_bits && instruction.fields.nop == 0 && is_general(instruction.definition(0)) &&
         std::ranges::none_of(instruction.slots(), is_relative);
}

/// How many components `later` lies after `first`, if they are registers of one file, consts, or the same immediate.
std::optional<unsigned> distance(Operand first, Operand later) {
  if ((first.modifiers() & ~modifier::increment) != later.modifiers() || first.bytes() != later.bytes()) {
    return std::nullopt;
  }
  if (is_const(first) && is_const(later)) return const_number(later) - const_number(first);
  if (is_register(first) && is_register(later) && first.file() == later.file()) {
    return static_cast<unsigned>((later.reg().address - first.reg().address) / static_cast<int>(first.bytes()));
  }
  return first == later ? std::optional{0U} : std::nullopt;
}

/// Whether `source` is one of the results of `group` so far.
bool reads_group(const Instruction& group, Operand source) {
  const Operand result = group.definition(0);
  const unsigned end = result.reg().address + result.bytes() * (group.fields.repeat + 1U);
  return is_general(source) && source.reg().address < end &&
         result.reg().address < source.reg().address + source.bytes();
}

/// Makes `next` one more run of `group`, if that changes nothing.
bool join(Instruction& group, const Instruction& next) {
  const unsigned run = group.fields.repeat + 1U;
  if (group.opcode != next.opcode || run > most_repeats || !can_repeat(group) || !can_repeat(next)) return false;
  Fields later_run = group.fields;
  later_run.ss = later_run.sy = later_run.jp = false;
  later_run.repeat = 0;
  if (next.fields != later_run || distance(group.definition(0), next.definition(0)) != run) return false;
  std::array<bool, 3> steps{};
  for (std::size_t i = 0; i < group.operand_count; ++i) {
    const std::optional<unsigned> apart = distance(group.operand(i), next.operand(i));
    steps[i] = run == 1 ? apart == 1U : group.operand(i).has(modifier::increment);
    if (apart != (steps[i] ? run : 0) || reads_group(group, next.operand(i))) return false;
  }
  for (std::size_t i = 0; i < group.operand_count; ++i) {
    Operand& source = group.operand(i);
    if (steps[i]) source = source.with_modifiers(source.modifiers() | modifier::increment);
  }
  ++group.fields.repeat;
  return true;
}

}  // namespace

void fold_repeats(Program& program) {
  for (Block& block : program.blocks) {
    std::size_t kept = 0;
    for (Instruction* const next : block.instructions) {
      if (kept == 0 || !join(*block.instructions[kept - 1], *next)) block.instructions[kept++] = next;
    }
    block.instructions.resize(kept);
  }
}

}  // namespace gpuir::ir3::detail
