#include "gpuir/passes/ir3/isel/emitter.hpp"

#include <bit>

namespace gpuir::ir3::detail {

Instruction& Emitter::emit(Opcode opcode, Operands definitions, Operands operands) {
  return *program[block].instructions.emplace_back(make(program, opcode, definitions, operands, origin));
}

Instruction& Emitter::compute(Opcode opcode, RegisterClass result, Operands sources) {
  Instruction* const instruction = make(program, opcode, {fresh(result)}, sources, origin);
  for (Operand& source : instruction->operands()) source = in_register(source);
  instruction->promises = promises;
  return *program[block].instructions.emplace_back(instruction);
}

Operand Emitter::alu(Opcode opcode, Operands sources) {
  return compute(opcode, is_half(*sources.begin()) ? half_class() : full_class(), sources).definition(0);
}

Emitter::Remembered& Emitter::recall(Opcode opcode, Operand a, Operand b, bool across_blocks) {
  constexpr std::uint64_t mixer = 0x9e3779b97f4a7c15;
  const std::uint64_t first = (std::bit_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(opcode)) * mixer;
  const std::uint64_t hash = (std::rotl(first, 32) + std::bit_cast<std::uint64_t>(b)) * mixer;
  Remembered& entry = remembered_[(hash >> 40) % remembered_.size()];
  const bool is_in_reach = across_blocks ? arm_is_open_[entry.arm] != 0 : entry.block == block;
  if (entry.opcode != opcode || entry.a != a || entry.b != b || !is_in_reach) {
    entry = {opcode, a, b, {}, block, arms_.back()};
  }
  return entry;
}

// Emitting may take the entry for something else, so it is looked up again.
Operand Emitter::reused(Opcode opcode, Operand a, Operand b) {
  if (const Operand known = recall(opcode, a, b, true).result; !known.is_none()) return known;
  const Operand result = alu(opcode, {a, b});
  return recall(opcode, a, b, true).result = result;
}

Operand Emitter::pointer(Operand low, Operand high) {
  if (const Operand known = recall(Opcode::p_create_vector, low, high, false).result; !known.is_none()) return known;
  const Operand result = vector(std::array{low, high});
  return recall(Opcode::p_create_vector, low, high, false).result = result;
}

Operand Emitter::compare(Opcode opcode, Condition condition, Operand a, Operand b) {
  Instruction& comparison = compute(opcode, full_class(), {a, b});
  comparison.fields.condition = condition;
  return comparison.definition(0);
}

Operand Emitter::convert(Operand source, Type from, Type to, Rounding rounding) {
  Instruction& conversion = compute(Opcode::mov, is_half(to) ? half_class() : full_class(), {source});
  conversion.fields.source_type = from;
  conversion.fields.type = to;
  conversion.fields.round = rounding;
  return conversion.definition(0);
}

Operand Emitter::select(Operand boolean, Operand if_true, Operand if_false) {
  if (is_half(if_true)) return alu(Opcode::sel_b16, {if_true, convert(boolean, Type::u32, Type::u16), if_false});
  if (if_true == immediate(1) && if_false == immediate(0)) return boolean;
  return alu(Opcode::sel_b32, {if_true, boolean, if_false});
}

Operand Emitter::predicate(Operand boolean) {
  const Operand source = in_register(boolean);
  return program[block]
      .instructions.emplace_back(make_test(program, fresh(predicate_class), source, origin))
      ->definition(0);
}

Operand Emitter::in_register(Operand source) {
  if (is_general(source)) return source;
  const Operand plain = source.with_modifiers(0);
  Remembered& entry = recall(Opcode::mov, plain, {}, false);
  if (entry.result.is_none()) entry.result = in_own_register(plain);
  return entry.result.with_modifiers(source.modifiers());
}

Operand Emitter::in_own_register(Operand source) {
  if (is_general(source) || source.is_undefined()) return source;
  return emit(Opcode::mov, {fresh(is_half(source) ? half_class() : full_class())}, {source}).definition(0);
}

Operand Emitter::small_or_in_register(Operand source) {
  constexpr std::uint32_t largest_immediate = 255;
  return source.is_constant() && source.bits() <= largest_immediate ? source : in_register(source);
}

Operand Emitter::vector(std::span<const Operand> words) {
  if (words.size() == 1) return in_register(words[0]);
  Instruction* const creation = program.make(Opcode::p_create_vector, 1, words.size());
  creation->origin = origin;
  creation->definition(0) = fresh(full_class(static_cast<unsigned>(words.size())));
  for (std::size_t i = 0; i < words.size(); ++i) creation->operand(i) = in_own_register(words[i]);
  return program[block].instructions.emplace_back(creation)->definition(0);
}

std::array<Operand, 4> Emitter::split(Operand vector) {
  std::array<Operand, 4> words{vector};
  if (vector.dwords() == 1) return words;
  Instruction* const cut =
      program[block].instructions.emplace_back(program.make(Opcode::p_split_vector, vector.dwords(), 1));
  cut->origin = origin;
  cut->operand(0) = vector;
  for (unsigned i = 0; i < vector.dwords(); ++i) words[i] = cut->definition(i) = fresh(full_class());
  return words;
}

void Emitter::open_arm() {
  arms_.push_back(static_cast<std::uint32_t>(arm_is_open_.size()));
  arm_is_open_.push_back(1);
}

void Emitter::close_arm() {
  arm_is_open_[arms_.back()] = 0;
  arms_.pop_back();
}

}  // namespace gpuir::ir3::detail
