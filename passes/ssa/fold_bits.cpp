// Folds chains of operations that only move bits, so that each field is cut from its word in one step.
#include <algorithm>
#include <bit>

#include "gpuir/passes/ssa/emitter.hpp"
#include "gpuir/passes/ssa/slices.hpp"

namespace gpuir::ssa::detail {
namespace {

using U64 = std::uint64_t;

/// `count` bits of a word from bit `offset` on, zero-extended. They lie inside the word.
struct Field {
  Value word;
  unsigned offset = 0;
  unsigned count = 32;
};

std::optional<unsigned> low_mask_width(U64 mask) {
  return (mask & (mask + 1)) == 0 ? std::optional{static_cast<unsigned>(std::popcount(mask))} : std::nullopt;
}

Field as_field(const Emitter& out, Value value) {
  const Instruction& instruction = out[value];
  const auto constant = [&](unsigned i) { return out.function.constant(instruction.args[i]); };
  if (instruction.op == Op::and_ && constant(1)) {
    if (const auto count = low_mask_width(*constant(1))) return {instruction.args[0], 0, *count};
  } else if ((instruction.op == Op::shr_u || instruction.op == Op::bit_field_u) && constant(1)) {
    const auto offset = static_cast<unsigned>(*constant(1) % 32);
    if (instruction.op == Op::shr_u) return {instruction.args[0], offset, 32 - offset};
    if (constant(2)) return {instruction.args[0], offset, std::min<unsigned>(*constant(2) % 32, 32 - offset)};
  }
  return {value};
}

/// The plainest operation that gives a field.
Value cut(Emitter& out, Field field) {
  if (field.count == 0) return out.word(0);
  if (out.range(field.word).fits(field.offset + field.count)) return out.op(Op::shr_u, field.word, field.offset);
  if (field.offset == 0) return out.op(Op::and_, field.word, (U64{1} << field.count) - 1);
  const Value offset = out.word(field.offset);
  return out.op(Op::bit_field_u, field.word, offset, out.word(field.count));
}

/// A field of `outer.word`, taken instead from the word that that was cut from, if it was.
Value cut_from_source(Emitter& out, Field outer) {
  const Field inner = as_field(out, outer.word);
  if (inner.word == outer.word) return {};
  if (outer.offset >= inner.count) return out.word(0);
  return cut(out, {inner.word, inner.offset + outer.offset, std::min(outer.count, inner.count - outer.offset)});
}

Value fold_bit_field(Emitter& out, Op op, Value word, unsigned offset, unsigned count) {
  if (count == 0) return out.word(0);
  if (offset + count >= 32) return out.op(op == Op::bit_field_u ? Op::shr_u : Op::shr_s, word, offset);
  const Range range = out.range(word);
  if (op == Op::bit_field_u) {
    if (offset == 0 || range.fits(offset + count)) return cut(out, {word, offset, count});
    return cut_from_source(out, {word, offset, count});
  }
  if ((range.possible >> (offset + count - 1) & 1U) == 0) return cut(out, {word, offset, count});
  const Field inner = as_field(out, word);
  if (inner.word == word || offset + count > inner.count) return {};
  const Value first = out.word(inner.offset + offset);
  return out.op(op, inner.word, first, out.word(count));
}

Value fold_shift(Emitter& out, Op op, Type type, Value a, U64 count) {
  const unsigned width = bits(type);
  if (count >= width) return out.op(op, a, count % width);
  if (count == 0) return a;
  const Instruction inner = out[a];
  const Value source = inner.args[0];
  // An offset that stays within 32 bits can be added to a pointer by the memory instruction.
  if (op == Op::shl && type == Type::b64 && inner.op == Op::zext && out.type(source) == Type::b32 && count < 32 &&
      out.range(source).fits(static_cast<unsigned>(32 - count))) {
    return out.op(Op::zext, type, out.op(op, source, count));
  }
  const bool has_constant = inner.op == op || inner.op == Op::shl || inner.op == Op::and_;
  const std::optional<U64> constant = has_constant ? out.function.constant(inner.args[1]) : std::nullopt;
  if (constant && inner.op == op) {
    if (*constant + count < width) return out.op(op, source, *constant + count);
    return op == Op::shr_s ? out.op(op, source, width - 1) : out.constant(type, 0);
  }
  if (type != Type::b32 || op == Op::shl) return {};
  const auto offset = static_cast<unsigned>(count);
  if (constant && inner.op == Op::shl && *constant <= count) {
    const Value first = out.word(static_cast<std::uint32_t>(count - *constant));
    return out.op(op == Op::shr_u ? Op::bit_field_u : Op::bit_field_s, source, first, out.word(32 - offset));
  }
  if (op == Op::shr_s) return {};
  if (constant && inner.op == Op::and_) {
    const std::optional<unsigned> kept = low_mask_width(*constant >> count);
    return kept ? cut(out, {source, offset, *kept}) : Value{};
  }
  return cut_from_source(out, {a, offset, 32 - offset});
}

Value fold_mask(Emitter& out, Value a, U64 mask) {
  if (const auto count = low_mask_width(mask)) {
    if (const Value field = cut_from_source(out, {a, 0, *count})) return field;
  }
  // The mask may cut off all that an extension added.
  const Instruction inner = out[a];
  if (inner.op != Op::bit_field_s) return {};
  const auto offset = out.function.constant(inner.args[1]);
  const auto count = out.function.constant(inner.args[2]);
  if (!offset || !count || *offset + *count > 32 || mask >> *count != 0) return {};
  return out.op(Op::and_, out.op(Op::shr_u, inner.args[0], *offset), mask);
}

/// The bits of a slice of a scalar, as a narrower value or the scalar itself.
Value take(Emitter& out, Slice slice, Type type) {
  if (slice.offset == 0) return out.resize(slice.source, type);
  if (slice.offset == bits(type) && 2 * slice.offset == bits(out.type(slice.source))) {
    return out.op(Op::high, type, slice.source);
  }
  return out.resize(out.op(Op::shr_u, slice.source, slice.offset), type);
}

/// Where a narrow value lies in a 32-bit scalar, if it does. It does not look into vectors or 64-bit values.
std::optional<Field> within_word(const Emitter& out, Value value) {
  Field field{value, 0, bits(out.type(value))};
  while (out.type(field.word) < Type::b32) {
    const Instruction& cutter = out[field.word];
    if (cutter.op == Op::high) {
      field.offset += bits(cutter.type);
    } else if (cutter.op != Op::trunc) {
      return std::nullopt;
    }
    field.word = cutter.args[0];
  }
  return out.type(field.word) == Type::b32 ? std::optional{field} : std::nullopt;
}

Value fold_extension(Emitter& out, Op op, Type type, Value a) {
  const Instruction inner = out[a];
  if (inner.op == op || inner.op == Op::zext) return out.op(inner.op, type, inner.args[0]);
  const std::optional<Field> field = type == Type::b32 ? within_word(out, a) : std::nullopt;
  if (!field) return {};
  if (op == Op::zext) return cut(out, *field);
  const Value first = out.word(field->offset);
  return out.op(Op::bit_field_s, field->word, first, out.word(field->count));
}

Value fold_truncation(Emitter& out, Type type, Value a) {
  const Instruction inner = out[a];
  if (inner.op == Op::trunc || inner.op == Op::zext || inner.op == Op::sext || inner.op == Op::pack) {
    return out.resize(inner.args[0], type, inner.op == Op::sext);
  }
  if (inner.op != Op::and_ && inner.op != Op::shr_u) return {};
  const U64 constant = out.function.constant(inner.args[1]).value_or(0);
  if (inner.op == Op::and_) return (all_ones(type) & ~constant) == 0 ? out.resize(inner.args[0], type) : Value{};
  return constant == bits(type) && 2 * constant == bits(inner.type) ? out.op(Op::high, type, inner.args[0]) : Value{};
}

Value fold_pack(Emitter& out, Type type, Value low, Value high) {
  if (out.function.constant(high) == 0) return out.op(Op::zext, type, low);
  if (out[low].op == Op::trunc && out[high].op == Op::high && out[low].args[0] == out[high].args[0]) {
    return out[low].args[0];
  }
  const unsigned width = bits(type) / 2;
  const Slice first = origin_of(out.function, {low, 0}, width, Into::scalars);
  const Slice second = origin_of(out.function, {high, 0}, width, Into::scalars);
  return second == Slice{first.source, first.offset + width} ? take(out, first, type) : Value{};
}

}  // namespace

Value fold_bits(Emitter& out, Op op, Type type, Value a, Value b, Value c) {
  const auto is_constant = [&](Value value) { return out[value].op == Op::constant; };
  switch (op) {
    case Op::shl:
    case Op::shr_u:
    case Op::shr_s: return is_constant(b) ? fold_shift(out, op, type, a, out[b].constant_bits()) : Value{};
    case Op::and_: return type == Type::b32 && is_constant(b) ? fold_mask(out, a, out[b].constant_bits()) : Value{};
    case Op::bit_field_u:
    case Op::bit_field_s:
      return is_constant(b) && is_constant(c) ? fold_bit_field(out, op, a, out[b].index % 32, out[c].index % 32)
                                              : Value{};
    case Op::zext:
    case Op::sext: return fold_extension(out, op, type, a);
    case Op::trunc: return fold_truncation(out, type, a);
    case Op::high:
      if (out[a].op == Op::pack) return out[a].args[1];
      return out[a].op == Op::zext ? out.constant(type, 0) : Value{};
    case Op::pack: return fold_pack(out, type, a, b);
    default: return {};
  }
}

}  // namespace gpuir::ssa::detail
