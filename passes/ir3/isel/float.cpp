// Floats of 16 and 32 bits.
#include <bit>
#include <numbers>
#include <optional>

#include "gpuir/passes/ir3/isel/selection.hpp"

namespace gpuir::ir3::detail {
namespace {

std::optional<Opcode> unary_float_opcode(ssa::Op op, bool half) {
  switch (op) {
    case ssa::Op::floor: return Opcode::floor_f;
    case ssa::Op::ceil: return Opcode::ceil_f;
    case ssa::Op::ftrunc: return Opcode::trunc_f;
    case ssa::Op::round_even: return Opcode::rndne_f;
    case ssa::Op::rcp: return Opcode::rcp;
    case ssa::Op::sqrt: return Opcode::sqrt;
    case ssa::Op::rsq: return half ? Opcode::hrsq : Opcode::rsq;
    case ssa::Op::exp2: return half ? Opcode::hexp2 : Opcode::exp2;
    case ssa::Op::log2: return half ? Opcode::hlog2 : Opcode::log2;
    default: return std::nullopt;
  }
}

/// An angle between -pi and pi that differs from `angle` by whole turns.
Operand within_one_turn(Emitter& out, Operand angle) {
  constexpr float turn = 2 * std::numbers::pi_v<float>;
  const Operand turns = out.reused(Opcode::mul_f, angle, immediate(std::bit_cast<std::uint32_t>(1 / turn)));
  const Operand rest = out.alu(Opcode::add_f, {turns, negated(out.alu(Opcode::rndne_f, {turns}))});
  return out.alu(Opcode::mul_f, {rest, immediate(std::bit_cast<std::uint32_t>(turn))});
}

// With a NaN only `ne` holds, so the other unordered compares are the opposites of ordered ones.
Truth compare_floats(Emitter& out, ssa::Op op, Operand a, Operand b) {
  const auto holds = [&](Condition condition) { return out.compare(Opcode::cmps_f, condition, a, b); };
  switch (op) {
    case ssa::Op::feq: return {holds(Condition::eq)};
    case ssa::Op::flt: return {holds(Condition::lt)};
    case ssa::Op::fle: return {holds(Condition::le)};
    case ssa::Op::fne_u: return {holds(Condition::ne)};
    case ssa::Op::flt_u: return {holds(Condition::ge), true};
    case ssa::Op::fle_u: return {holds(Condition::gt), true};
    default: return {out.alu(Opcode::or_b, {holds(Condition::lt), holds(Condition::gt)}), op == ssa::Op::feq_u};
  }
}

// Unless told otherwise, `cov` rounds toward zero.
std::optional<Operand> converted(Emitter& out, ssa::Op op, Operand x) {
  switch (op) {
    case ssa::Op::f_to_f:
      return is_half(x) ? out.convert(x, Type::f16, Type::f32) : out.convert(x, Type::f32, Type::f16, Rounding::even);
    case ssa::Op::u_to_f: return out.convert(x, Type::u32, Type::f32, Rounding::even);
    case ssa::Op::s_to_f: return out.convert(x, Type::s32, Type::f32, Rounding::even);
    case ssa::Op::f_to_u: return out.convert(x, Type::f32, Type::u32);
    case ssa::Op::f_to_s: return out.convert(x, Type::f32, Type::s32);
    default: return std::nullopt;
  }
}

std::optional<Operand> float_result(Selection& s, const ssa::Instruction& instruction) {
  using ssa::Op;
  const auto arg = [&](unsigned i) { return s.word(instruction.args[i]); };
  const Operand x = arg(0);
  if (const auto opcode = unary_float_opcode(instruction.op, is_half(x))) return s.alu(*opcode, {x});
  switch (instruction.op) {
    case Op::fadd: return s.alu(Opcode::add_f, {x, arg(1)});
    case Op::fsub: return s.alu(Opcode::add_f, {x, negated(arg(1))});
    case Op::fmul: return s.alu(Opcode::mul_f, {x, arg(1)});
    case Op::fmin: return s.alu(Opcode::min_f, {x, arg(1)});
    case Op::fmax: return s.alu(Opcode::max_f, {x, arg(1)});
    // It rounds the product, which Vulkan allows.
    case Op::fma: return s.alu(is_half(x) ? Opcode::mad_f16 : Opcode::mad_f32, {x, arg(1), arg(2)});
    case Op::fneg: return s.alu(Opcode::absneg_f, {negated(x)});
    case Op::fabs: return s.alu(Opcode::absneg_f, {x.with_modifiers(modifier::abs)});
    case Op::fract: return s.alu(Opcode::add_f, {x, negated(s.alu(Opcode::floor_f, {x}))});
    case Op::sin:
    case Op::cos:
      return s.alu(instruction.op == Op::sin ? Opcode::sin : Opcode::cos, {is_half(x) ? x : within_one_turn(s, x)});
    default: return converted(s, instruction.op, x);
  }
}

}  // namespace

bool select_float(Selection& s, ssa::Value value) {
  const ssa::Instruction& instruction = s.function[value];
  if (!ssa::has(instruction.op, ssa::trait::floating)) return false;
  if (instruction.type == ssa::Type::b64 || s.function.type(instruction.args[0]) == ssa::Type::b64) {
    s.refuse(value, "it has no 64-bit floats (f64)");
  } else if (instruction.type == ssa::Type::b1) {
    s.define(value, compare_floats(s, instruction.op, s.word(instruction.args[0]), s.word(instruction.args[1])));
  } else if (const std::optional<Operand> result = float_result(s, instruction)) {
    s.define(value, *result);
  } else {
    return false;
  }
  return true;
}

}  // namespace gpuir::ir3::detail
