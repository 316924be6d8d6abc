// Operations that only move bits: selects, changes of width, and vectors.
#include <utility>

#include "gpuir/passes/ir3/isel/selection.hpp"

namespace gpuir::ir3::detail {
namespace {

Operand low_half(Emitter& out, Operand word) {
  return word.is_constant() ? immediate(word.bits(), true) : out.convert(word, Type::u32, Type::u16);
}

/// To 32 bits.
Operand extended(Selection& s, ssa::Value value, bool is_signed) {
  const ssa::Type type = s.function.type(value);
  Operand word = s.word(value);
  if (!is_narrow(type)) return word;
  if (const auto bits = s.function.constant(value); bits && !is_signed)
    return immediate(static_cast<std::uint32_t>(*bits));
  if (type == ssa::Type::b8 && is_signed) return s.convert(word, Type::u8, Type::s32);
  if (type == ssa::Type::b8) word = s.alu(Opcode::and_b, {word, immediate(255, true)});
  return is_signed ? s.convert(word, Type::s16, Type::s32) : s.convert(word, Type::u16, Type::u32);
}

Words widened(Selection& s, const ssa::Instruction& instruction) {
  const bool is_signed = instruction.op == ssa::Op::sext;
  if (instruction.type == ssa::Type::b16) {
    const Operand byte = s.word(instruction.args[0]);
    return {is_signed ? s.convert(byte, Type::u8, Type::s16) : s.alu(Opcode::and_b, {byte, immediate(255, true)})};
  }
  const Operand low = extended(s, instruction.args[0], is_signed);
  const bool has_sign_word = is_signed && instruction.type == ssa::Type::b64;
  return {low, has_sign_word ? s.alu(Opcode::ashr_b, {low, immediate(31)}) : immediate(0)};
}

Words packed(Selection& s, const ssa::Instruction& instruction) {
  const auto [low, high, unused] = instruction.args;
  if (instruction.type == ssa::Type::b64) return {s.word(low), s.word(high)};
  if (instruction.type == ssa::Type::b32) {
    const Operand lower = extended(s, low, false);
    return {s.alu(Opcode::or_b, {s.alu(Opcode::shl_b, {extended(s, high, false), immediate(16)}), lower})};
  }
  const Operand lower = s.alu(Opcode::and_b, {s.word(low), immediate(255, true)});
  return {s.alu(Opcode::or_b, {s.alu(Opcode::shl_b, {s.word(high), immediate(8, true)}), lower})};
}

Operand upper_part(Selection& s, const ssa::Instruction& instruction) {
  if (instruction.type == ssa::Type::b32) return s.word(instruction.args[0], 1);
  const Operand whole = s.word(instruction.args[0]);
  const Operand shifted = s.alu(Opcode::shr_b, {whole, immediate(ssa::bits(instruction.type), is_half(whole))});
  return is_half(whole) ? shifted : low_half(s, shifted);
}

Words chosen(Selection& s, const ssa::Instruction& instruction) {
  auto [condition, if_true, if_false] = instruction.args;
  const Truth truth = s.truth(condition);
  if (truth.is_inverted) std::swap(if_true, if_false);
  Words words;
  for (unsigned i = 0; i < word_count(instruction.type); ++i) {
    const Operand first = s.word(if_true, i);
    const Operand second = s.word(if_false, i);
    words[i] = first == second ? first : s.select(truth.boolean, first, second);
  }
  return words;
}

/// Only a cooperative matrix has a vector of another kind after `prepare`.
bool is_word_vector(ssa::Type type) { return ssa::scalar_of(type) == ssa::Type::b32 && ssa::components(type) <= 4; }

}  // namespace

bool select_bit_layout(Selection& s, ssa::Value value) {
  const ssa::Instruction& instruction = s.function[value];
  const ssa::Value source = instruction.args[0];
  switch (instruction.op) {
    case ssa::Op::select: s.define(value, chosen(s, instruction)); break;
    case ssa::Op::zext:
    case ssa::Op::sext: s.define(value, widened(s, instruction)); break;
    case ssa::Op::trunc: {
      const Operand word = s.word(source);
      s.define(value, is_narrow(instruction.type) && !is_half(word) ? low_half(s, word) : word);
      break;
    }
    case ssa::Op::pack: s.define(value, packed(s, instruction)); break;
    case ssa::Op::high: s.define(value, upper_part(s, instruction)); break;
    case ssa::Op::extract:
      if (!is_word_vector(s.function.type(source))) return false;
      s.define(value, s.word(source, instruction.index));
      break;
    case ssa::Op::construct: {
      if (!is_word_vector(instruction.type)) return false;
      Words words;
      std::ranges::transform(s.function.operands(instruction), words.begin(),
                             [&](ssa::Value each) { return s.word(each); });
      s.define(value, words);
      break;
    }
    default: return false;
  }
  return true;
}

}  // namespace gpuir::ir3::detail
