// Constants, and operations that only move bits about: changes of width, and the parts of vectors.
#include "gpuir/passes/amd/isel/selection.hpp"

namespace gpuir::amd::detail {
namespace {

using enum Opcode;
using ssa::Op;

void define_constant(Selection& s, ssa::Value value, std::uint64_t bits) {
  const std::array words{Operand::constant(static_cast<std::uint32_t>(bits)),
                         Operand::constant(static_cast<std::uint32_t>(bits >> 32))};
  s.define(value, std::span{words}.first(word_count(s.function.type(value))));
}

void extend(Selection& s, ssa::Value value, ssa::Value source, bool is_signed) {
  const unsigned from = ssa::bits(s.function.type(source));
  const Part part = s.part(source);
  const bool is_done = from == 32 || s.shape(source) == (is_signed ? Shape::sign_extended : Shape::zero_extended);
  const Operand low = is_done ? part.word : bit_field(s, part.word, part.byte * 8, from, is_signed);
  if (s.function.type(value) != ssa::Type::b64) return s.define(value, low);
  s.define(value, std::array{low, is_signed ? binary(s, Op::shr_s, low, Operand::constant(31)) : Operand::constant(0)});
}

void extract(Selection& s, ssa::Value value) {
  const ssa::Instruction& instruction = s.function[value];
  if (instruction.type != ssa::Type::b64) return s.define(value, s.part(ssa::detail::origin_of(s.function, value)));
  const ssa::Value vector = instruction.args[0];
  s.define(value, std::array{s.word(vector, 2 * instruction.index), s.word(vector, 2 * instruction.index + 1)});
}

void concatenate(Selection& s, ssa::Value value) {
  Words words;
  Part pending;
  unsigned filled = 0;
  for (const ssa::Value piece : s.function.operands(value)) {
    const unsigned size = ssa::bytes(s.function.type(piece));
    if (size >= 4) {
      for (unsigned i = 0; i < size / 4; ++i) words.push_back(s.word(piece, i));
      continue;
    }
    pending = filled == 0 ? s.part(piece) : join_parts(s, pending, filled, s.part(piece), size);
    filled = (filled + size) % 4;
    if (filled == 0) words.push_back(pending.word);
  }
  if (s.function.type(value) == ssa::Type::b16) return s.define(value, pending);
  if (filled != 0) words.push_back(low_bits(s, pending));
  s.define(value, words);
}

/// The selector of `v_perm_b32` that takes `size` bytes of one of its sources, from `first` on.
std::uint32_t byte_run(unsigned first, unsigned size) {
  return (0x03020100 + first * 0x01010101) & ((1U << 8 * size) - 1);
}

}  // namespace

Operand low_bits(Emitter& out, const Part& part) {
  return part.byte == 0 ? part.word : binary(out, Op::shr_u, part.word, Operand::constant(part.byte * 8));
}

Part join_parts(Emitter& out, const Part& low, unsigned low_size, const Part& high, unsigned high_size) {
  if (low.word == high.word && high.byte == low.byte + low_size) return low;
  const bool is_constant = low.word.is_constant() && high.word.is_constant();
  const bool stays_scalar = is_scalar(low.word) && is_scalar(high.word);
  if (!stays_scalar && out.has(v_perm_b32)) {
    constexpr std::uint64_t zeros = 0x0c0c0c0c;
    const auto selector =
        static_cast<std::uint32_t>(byte_run(low.byte, low_size) | byte_run(4 + high.byte, high_size) << 8 * low_size |
                                   zeros << 8 * (low_size + high_size));
    return {result(out.valu(v_perm_b32, {high.word, low.word, Operand::constant(selector)}))};
  }
  const std::array halves{low_bits(out, low), low_bits(out, high)};
  if (stays_scalar && !is_constant && low_size == 2 && out.has(s_pack_ll_b32_b16)) {
    return {result(out.salu(s_pack_ll_b32_b16, {halves[0], halves[1]}))};
  }
  return {append_bits(out, halves[0], halves[1], low_size * 8)};
}

bool select_bit_layout(Selection& s, ssa::Value value) {
  const ssa::Instruction& instruction = s.function[value];
  switch (instruction.op) {
    case Op::constant: define_constant(s, value, instruction.constant_bits()); break;
    case Op::undef: define_constant(s, value, 0); break;
    case Op::zext: extend(s, value, instruction.args[0], false); break;
    case Op::sext: extend(s, value, instruction.args[0], true); break;
    case Op::trunc:
    case Op::high:
    case Op::extract: extract(s, value); break;
    case Op::pack:
    case Op::construct: concatenate(s, value); break;
    default: return false;
  }
  return true;
}

}  // namespace gpuir::amd::detail
