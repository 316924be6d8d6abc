// The folds that need more than a row of identities.hpp: those that ask for ranges, or look through selects.
// A commutative operation has its constant second, and some operand is not constant.
// Instructions are copied before use, because emitting moves the array.
#include "gpuir/passes/ssa/emitter.hpp"

namespace gpuir::ssa::detail {
namespace {

using U64 = std::uint64_t;

/// The operation that gives the same on operands whose sign bits are clear.
std::optional<Op> unsigned_twin(Op op) {
  switch (op) {
    case Op::shr_s: return Op::shr_u;
    case Op::min_s: return Op::min_u;
    case Op::max_s: return Op::max_u;
    case Op::lt_s: return Op::lt_u;
    case Op::le_s: return Op::le_u;
    case Op::div_s: return Op::div_u;
    case Op::rem_s:
    case Op::mod_s: return Op::rem_u;
    case Op::sext: return Op::zext;
    case Op::s_to_f: return Op::u_to_f;
    default: return std::nullopt;
  }
}

/// Both operands have at most 32 bits.
Value fold_by_range(Emitter& out, Op op, Type type, Value a, Value b) {
  const auto least = [&](Value value) { return out.function.constant(value).value_or(0); };
  const auto most = [&](Value value) { return U64{out.range(value).max}; };
  if (const std::optional<Op> twin = unsigned_twin(op)) {
    const U64 sign = sign_bit(out.type(a));
    return most(a) < sign && (!b || op == Op::shr_s || most(b) < sign) ? out.op(*twin, type, a, b) : Value{};
  }
  switch (op) {
    case Op::and_:
      if ((out.range(a).possible & out.range(b).possible) == 0) return out.constant(type, 0);
      return (out.range(a).possible & ~least(b)) == 0 ? a : Value{};
    case Op::shr_u: return most(a) >> least(b) % bits(type) == 0 ? out.constant(type, 0) : Value{};
    case Op::mul_high_u: return most(a) * most(b) <= all_ones(type) ? out.constant(type, 0) : Value{};
    case Op::div_u: return most(a) < least(b) ? out.constant(type, 0) : Value{};
    case Op::rem_u: return most(a) < least(b) ? a : Value{};
    case Op::min_u: return most(a) <= least(b) ? a : Value{};
    case Op::max_u: return most(a) <= least(b) ? b : Value{};
    case Op::eq:
    case Op::ne: return most(a) < least(b) ? out.boolean(op == Op::ne) : Value{};
    case Op::lt_u: return most(a) < least(b) || least(a) >= most(b) ? out.boolean(most(a) < least(b)) : Value{};
    case Op::le_u: return most(a) <= least(b) || least(a) > most(b) ? out.boolean(most(a) <= least(b)) : Value{};
    default: return {};
  }
}

/// An operation on a choice between two constants is a choice between its two results.
Value fold_through_select(Emitter& out, Op op, Type type, Value a, Value b) {
  const Instruction choice = out[a];
  const auto is_constant = [&](Value value) { return out[value].op == Op::constant; };
  if (!is_constant(choice.args[1]) || !is_constant(choice.args[2]) || (b && !is_constant(b))) return {};
  if (has(op, trait::floating) && !out.may_fold_float(type, choice.type)) return {};
  const Value if_true = out.op(op, type, choice.args[1], b);
  return out.select(choice.args[0], if_true, out.op(op, type, choice.args[2], b));
}

Value fold_select(Emitter& out, Type type, Value condition, Value a, Value b) {
  if (const auto known = out.function.constant(condition)) return *known != 0 ? a : b;
  const auto is_decided = [&](Value arm) { return out[arm].op == Op::select && out[arm].args[0] == condition; };
  if (is_decided(a)) return out.select(condition, out[a].args[1], b);
  if (is_decided(b)) return out.select(condition, a, out[b].args[2]);
  if (type != Type::b1) return {};
  const auto first = a == condition ? 1 : out.function.constant(a);
  const auto second = b == condition ? 0 : out.function.constant(b);
  if (first) return *first != 0 ? out.op(Op::or_, condition, b) : out.op(Op::and_, out.op(Op::not_, condition), b);
  if (second) return *second != 0 ? out.op(Op::or_, out.op(Op::not_, condition), a) : out.op(Op::and_, condition, a);
  return {};
}

/// Widening is exact, so narrowing again gives the old value, also with its sign changed in between.
Value fold_float_width(Emitter& out, Type type, Value a) {
  if (out.function.interface.controls_for(bits(type)).denormals == Denormals::flush) return {};
  const Op sign = out[a].op;
  const bool changes_sign = sign == Op::fneg || sign == Op::fabs;
  const Instruction inner = out[changes_sign ? out[a].args[0] : a];
  if (inner.op != Op::f_to_f || out.type(inner.args[0]) != type || inner.type < type) return {};
  return changes_sign ? out.op(sign, inner.args[0]) : inner.args[0];
}

}  // namespace

Value fold(Emitter& out, Op op, Type type, Value a, Value b, Value c) {
  if (const Value same = apply_identity(out, op, type, a, b, c)) return same;
  if (op == Op::select) return fold_select(out, type, a, b, c);
  if (!c && out[a].op == Op::select) {
    if (const Value choice = fold_through_select(out, op, type, a, b)) return choice;
  }
  if (op == Op::f_to_f) return fold_float_width(out, type, a);
  if (has(op, trait::floating) && op != Op::s_to_f) return {};
  if (const Type source = out.type(a); source >= Type::b8 && source <= Type::b32) {
    if (const Value known = fold_by_range(out, op, type, a, b)) return known;
  }
  return fold_bits(out, op, type, a, b, c);
}

}  // namespace gpuir::ssa::detail
