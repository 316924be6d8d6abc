// Algebraic identities. A commutative operation has its constant second, and some operand is not constant.
// Instructions are copied before use, because emitting moves the array.
#include <bit>
#include <optional>

#include "gpuir/passes/ssa/emitter.hpp"
#include "gpuir/passes/ssa/evaluate.hpp"

namespace gpuir::ssa::detail {
namespace {

using U64 = std::uint64_t;

/// An operation's first operand and constant second operand.
struct WithConstant {
  Value value;
  U64 constant;
};

std::optional<WithConstant> match(const Emitter& out, Value value, Op op) {
  const Instruction& instruction = out[value];
  if (instruction.op != op || out[instruction.args[1]].op != Op::constant) return std::nullopt;
  return WithConstant{instruction.args[0], out[instruction.args[1]].constant_bits()};
}

/// The bits that may be set in `value`, from its own instruction alone.
U64 possible_bits(const Emitter& out, Value value) {
  const Instruction& instruction = out[value];
  const U64 all = all_ones(instruction.type);
  switch (instruction.op) {
    case Op::zext: return all_ones(out.type(instruction.args[0]));
    case Op::local_id:
      if (instruction.index >= 3) return all;
      return std::bit_ceil(U64{out.function.interface.workgroup_size[instruction.index]}) - 1;
    case Op::and_: return out.function.constant(instruction.args[1]).value_or(all);
    case Op::shr_u: return all >> out.function.constant(instruction.args[1]).value_or(0) % bits(instruction.type);
    case Op::shl: return all << out.function.constant(instruction.args[1]).value_or(0) % bits(instruction.type) & all;
    case Op::bit_field_u: return (U64{1} << out.function.constant(instruction.args[2]).value_or(31) % 32) - 1;
    default: return all;
  }
}

Value fold_shift(Emitter& out, Op op, Type type, Value a, U64 count) {
  const unsigned width = bits(type);
  if (count >= width) return out.op(op, a, count % width);
  if (count == 0) return a;
  if (op == Op::shr_u && possible_bits(out, a) >> count == 0) return out.constant(type, 0);
  if (const auto inner = match(out, a, op)) {
    if (inner->constant + count < width) return out.op(op, inner->value, inner->constant + count);
    return op == Op::shr_s ? out.op(op, inner->value, width - 1) : out.constant(type, 0);
  }
  if (const auto product = match(out, a, Op::mul); product && op == Op::shl) {
    return out.op(Op::mul, product->value, product->constant << count);
  }
  return {};
}

/// (x op j) op k = x op (j op k)
Value reassociate(Emitter& out, Op op, Type type, Value a, U64 k) {
  const auto inner = match(out, a, op);
  return inner ? out.op(op, inner->value, evaluate(op, type, type, inner->constant, k, 0)) : Value{};
}

/// Compares a choice between two constants with a third.
Value fold_equality(Emitter& out, Op op, Value a, U64 k) {
  const Instruction choice = out[a];
  if (choice.op != Op::select) return {};
  const auto first = out.function.constant(choice.args[1]);
  const auto second = out.function.constant(choice.args[2]);
  if (!first || !second) return {};
  const Value if_true = out.boolean((*first == k) == (op == Op::eq));
  return out.select(choice.args[0], if_true, out.boolean((*second == k) == (op == Op::eq)));
}

Value fold_with_constant(Emitter& out, Op op, Type type, Value a, Value b) {
  const U64 k = out[b].constant_bits();
  switch (op) {
    case Op::add: return k == 0 ? a : reassociate(out, op, type, a, k);
    case Op::sub: return out.op(Op::add, a, -k);
    case Op::mul:
      if (k == 0) return b;
      if (std::has_single_bit(k)) return out.op(Op::shl, a, static_cast<U64>(std::countr_zero(k)));
      if (const auto shift = match(out, a, Op::shl)) return out.op(op, shift->value, k << shift->constant);
      return reassociate(out, op, type, a, k);
    case Op::mul_high_u: return k <= 1 ? out.constant(type, 0) : Value{};
    case Op::and_:
      if ((possible_bits(out, a) & k) == 0) return out.constant(type, 0);
      return (possible_bits(out, a) & ~k) == 0 ? a : reassociate(out, op, type, a, k);
    case Op::or_:
      if (k == all_ones(type)) return b;
      return k == 0 ? a : reassociate(out, op, type, a, k);
    case Op::xor_:
      if (k == all_ones(type)) return out.op(Op::not_, a);
      return k == 0 ? a : reassociate(out, op, type, a, k);
    case Op::shl:
    case Op::shr_u:
    case Op::shr_s: return fold_shift(out, op, type, a, k);
    case Op::div_u:
      return std::has_single_bit(k) ? out.op(Op::shr_u, a, static_cast<U64>(std::countr_zero(k))) : Value{};
    case Op::rem_u: return std::has_single_bit(k) ? out.op(Op::and_, a, k - 1) : Value{};
    case Op::min_u: return possible_bits(out, a) <= k ? a : Value{};
    case Op::lt_u: return k == 0 || possible_bits(out, a) < k ? out.boolean(k != 0) : Value{};
    case Op::eq:
    case Op::ne: return fold_equality(out, op, a, k);
    case Op::fmul:
      // Multiplying by one flushes a denormal.
      if (out.function.interface.controls_for(bits(type)).denormals == Denormals::flush) return {};
      return to_real(k, type) == 1 ? a : Value{};
    default: return {};
  }
}

Value fold_equal_operands(Emitter& out, Op op, Type type, Value a) {
  switch (op) {
    case Op::and_:
    case Op::or_:
    case Op::min_u:
    case Op::min_s:
    case Op::max_u:
    case Op::max_s: return a;
    case Op::sub:
    case Op::xor_:
    case Op::ne:
    case Op::lt_u:
    case Op::lt_s: return out.constant(type, 0);
    case Op::eq:
    case Op::le_u:
    case Op::le_s: return out.boolean(true);
    default: return {};
  }
}

/// not(x op y) = y inverse x
Value fold_not(Emitter& out, Value a) {
  static constexpr std::array<std::array<Op, 2>, 7> inverses{{{Op::eq, Op::ne},
                                                              {Op::lt_u, Op::le_u},
                                                              {Op::lt_s, Op::le_s},
                                                              {Op::feq, Op::fne_u},
                                                              {Op::fne, Op::feq_u},
                                                              {Op::flt, Op::fle_u},
                                                              {Op::fle, Op::flt_u}}};
  const Instruction inner = out[a];
  if (inner.op == Op::not_) return inner.args[0];
  for (const auto [one, other] : inverses) {
    if (inner.op == one || inner.op == other)
      return out.op(inner.op == one ? other : one, inner.args[1], inner.args[0]);
  }
  return {};
}

Value fold_select(Emitter& out, Type type, Value condition, Value a, Value b) {
  if (const auto known = out.function.constant(condition)) return *known != 0 ? a : b;
  if (a == b) return a;
  if (out[condition].op == Op::not_) return out.select(out[condition].args[0], b, a);
  if (type != Type::b1) return {};
  const auto first = a == condition ? 1 : out.function.constant(a);
  const auto second = b == condition ? 0 : out.function.constant(b);
  if (first) return *first != 0 ? out.op(Op::or_, condition, b) : out.op(Op::and_, out.op(Op::not_, condition), b);
  if (second) return *second != 0 ? out.op(Op::or_, out.op(Op::not_, condition), a) : out.op(Op::and_, condition, a);
  return {};
}

Value fold_extension(Emitter& out, Op op, Type type, Value a) {
  const Instruction inner = out[a];
  if (inner.op == op || inner.op == Op::zext) return out.op(inner.op, type, inner.args[0]);
  if (type != Type::b32 || (inner.op != Op::trunc && inner.op != Op::high)) return {};
  // Take the field straight from the word that it was cut from.
  Value whole = inner.args[0];
  const unsigned width = bits(inner.type);
  unsigned offset = inner.op == Op::high ? width : 0;
  if (out[whole].op == Op::high && out.type(whole) == Type::b16) {
    whole = out[whole].args[0];
    offset += 16;
  }
  if (out.type(whole) == Type::b16 && out[whole].op == Op::trunc) whole = out[whole].args[0];
  if (out.type(whole) != type) return {};
  if (offset + width == 32) return out.op(op == Op::zext ? Op::shr_u : Op::shr_s, whole, offset);
  if (offset == 0 && op == Op::zext) return out.op(Op::and_, whole, all_ones(inner.type));
  const Value first = out.word(offset);
  return out.op(op == Op::zext ? Op::bit_field_u : Op::bit_field_s, whole, first, out.word(width));
}

Value fold_unary(Emitter& out, Op op, Type type, Value a) {
  const Instruction inner = out[a];
  const Value source = inner.args[0];
  switch (op) {
    case Op::not_: return fold_not(out, a);
    case Op::zext:
    case Op::sext: return fold_extension(out, op, type, a);
    case Op::trunc:
      if (inner.op != Op::trunc && inner.op != Op::zext && inner.op != Op::sext && inner.op != Op::pack) return {};
      return out.resize(source, type, inner.op == Op::sext);
    case Op::high:
      if (inner.op == Op::pack) return inner.args[1];
      return inner.op == Op::zext ? out.constant(type, 0) : Value{};
    case Op::fneg: return inner.op == Op::fneg ? source : Value{};
    case Op::fabs: return inner.op == Op::fneg || inner.op == Op::fabs ? out.op(op, source) : Value{};
    case Op::f_to_f:
      if (out.function.interface.controls_for(bits(type)).denormals == Denormals::flush) return {};
      return inner.op == Op::f_to_f && out.type(source) == type && inner.type > type ? source : Value{};
    default: return {};
  }
}

Value fold_pack(Emitter& out, Type type, Value low, Value high) {
  if (out.function.constant(high) == 0) return out.op(Op::zext, type, low);
  const bool halves = out[low].op == Op::trunc && out[high].op == Op::high && out[low].args[0] == out[high].args[0];
  return halves ? out[low].args[0] : Value{};
}

}  // namespace

Value fold(Emitter& out, Op op, Type type, Value a, Value b, Value c) {
  if (!b) return fold_unary(out, op, type, a);
  if (c) return op == Op::select ? fold_select(out, type, a, b, c) : Value{};
  if (op == Op::pack) return fold_pack(out, type, a, b);
  if (out[b].op == Op::constant) return fold_with_constant(out, op, type, a, b);
  return a == b ? fold_equal_operands(out, op, type, a) : Value{};
}

}  // namespace gpuir::ssa::detail
