// Constants, and operations that only move bits about: changes of width, and the parts of vectors.
#include "gpuir/passes/amd/isel/selection.hpp"

namespace gpuir::amd::detail {
namespace {

using ssa::Op;

void define_constant(Selection& s, ssa::Value value, std::uint64_t bits) {
  const std::array words{Operand::constant(static_cast<std::uint32_t>(bits)),
                         Operand::constant(static_cast<std::uint32_t>(bits >> 32))};
  s.define(value, std::span{words}.first(word_count(s.function.type(value))));
}

void extend(Selection& s, ssa::Value value, ssa::Value source, bool is_signed) {
  const unsigned from = ssa::bits(s.function.type(source));
  const Operand low = from < 32 ? bit_field(s, s.word(source), 0, from, is_signed) : s.word(source);
  if (s.function.type(value) != ssa::Type::b64) return s.define(value, low);
  s.define(value, std::array{low, is_signed ? binary(s, Op::shr_s, low, Operand::constant(31)) : Operand::constant(0)});
}

/// The part of `source` that has the width of `value` and comes `index`th.
void extract(Selection& s, ssa::Value value, ssa::Value source, unsigned index) {
  const unsigned width = ssa::bits(s.function.type(value));
  const unsigned first = index * width / 32;
  const unsigned shift = index * width % 32;
  if (width == 64) return s.define(value, std::array{s.word(source, first), s.word(source, first + 1)});
  const Operand word = s.word(source, first);
  s.define(value, shift == 0 ? word : binary(s, Op::shr_u, word, Operand::constant(shift)));
}

void concatenate(Selection& s, ssa::Value value) {
  Words words;
  unsigned offset = 0;
  for (const ssa::Value part : s.function.operands(value)) {
    const unsigned width = ssa::bits(s.function.type(part));
    if (offset == 0) {
      for (unsigned i = 0; i < word_count(s.function.type(part)); ++i) words.push_back(s.word(part, i));
    } else {
      words[words.size() - 1] = append_bits(s, words[words.size() - 1], s.word(part), offset);
    }
    offset = (offset + width) % 32;
  }
  s.define(value, words);
}

}  // namespace

bool select_bit_layout(Selection& s, ssa::Value value) {
  const ssa::Instruction& instruction = s.function[value];
  switch (instruction.op) {
    case Op::constant: define_constant(s, value, instruction.constant_bits()); break;
    case Op::undef: define_constant(s, value, 0); break;
    case Op::zext: extend(s, value, instruction.args[0], false); break;
    case Op::sext: extend(s, value, instruction.args[0], true); break;
    case Op::trunc: extract(s, value, instruction.args[0], 0); break;
    case Op::high: extract(s, value, instruction.args[0], 1); break;
    case Op::extract: extract(s, value, instruction.args[0], instruction.index); break;
    case Op::pack:
    case Op::construct: concatenate(s, value); break;
    default: return false;
  }
  return true;
}

}  // namespace gpuir::amd::detail
