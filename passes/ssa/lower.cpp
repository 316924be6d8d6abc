// Decides what is lowered, and brings operations to the widths that back ends have.
// A call emits at most one of its arguments, so that the order of instructions does not depend on the C++ compiler.
#include "gpuir/passes/ssa/emitter.hpp"

namespace gpuir::ssa::detail {
namespace {

struct Halves {
  Value low, high;
};

Halves split(Emitter& out, Value value) { return {out.op(Op::trunc, b32, value), out.op(Op::high, b32, value)}; }
Value join(Emitter& out, Halves halves) { return out.op(Op::pack, b64, halves.low, halves.high); }

/// A word whose low bits are `value`.
Value extend_anyhow(Emitter& out, Value value) {
  const bool cut_from_word = out[value].op == Op::trunc && out.type(out[value].args[0]) == b32;
  return cut_from_word ? out[value].args[0] : out.resize(value, b32);
}

bool is_signed(Op op) {
  return op == Op::mul_high_s || op == Op::min_s || op == Op::max_s || op == Op::shr_s || op == Op::lt_s ||
         op == Op::le_s || op == Op::div_s || op == Op::rem_s || op == Op::mod_s;
}

bool is_shift(Op op) { return op == Op::shl || op == Op::shr_u || op == Op::shr_s; }

bool ignores_high_bits(Op op) {
  return op == Op::add || op == Op::sub || op == Op::mul || op == Op::and_ || op == Op::or_ || op == Op::xor_ ||
         op == Op::not_ || op == Op::shl;
}

Value widen_integer(Emitter& out, Op op, Type type, Value a, Value b) {
  const unsigned width = bits(out.type(a));
  const bool is_high = op == Op::mul_high_u || op == Op::mul_high_s;
  if (width == 16 && out.lowering()->int16 && !is_high && op >= Op::add && op <= Op::max_s) return {};
  const auto extend = [&](Value value) {
    return ignores_high_bits(op) ? extend_anyhow(out, value) : out.resize(value, b32, is_signed(op));
  };
  a = extend(a);
  if (b) b = is_shift(op) ? out.op(Op::and_, b, width - 1) : extend(b);
  Value result = out.op(is_high ? Op::mul : op, a, b);
  if (is_high) result = out.op(Op::shr_u, result, width);
  if (op == Op::reverse_bits) result = out.op(Op::shr_u, result, 32 - width);
  return out.resize(result, type);
}

Value widen_float(Emitter& out, Op op, Type type, Value a, Value b, Value c) {
  // Folding would take a change of sign back out from between the conversions.
  if (op == Op::fneg) return out.op(Op::xor_, a, sign_bit(type));
  if (op == Op::fabs) return out.op(Op::and_, a, sign_bit(type) - 1);
  a = out.resize_float(a, b32);
  if (b && op != Op::ldexp) b = out.resize_float(b, b32);
  if (c) c = out.resize_float(c, b32);
  // The controls for 32 bits may be looser.
  const FloatControls& controls = out.function.interface.controls_for(16);
  const bool is_strict = controls.preserve_specials || controls.rounding == Rounding::toward_zero;
  const std::uint8_t flags = std::exchange(out.float_flags, out.float_flags | (is_strict ? flag::precise : 0));
  const Value result = out.op(op, a, b, c);
  out.float_flags = flags;
  return type == Type::b16 ? out.resize_float(result, type) : result;
}

Value full_product(Emitter& out, Value a, Value b) {
  return join(out, {out.op(Op::mul, a, b), out.op(Op::mul_high_u, a, b)});
}

Value multiply_64(Emitter& out, Value a, Value b) {
  const Halves x = split(out, a);
  const Halves y = split(out, b);
  Value high = out.op(Op::mul_high_u, x.low, y.low);
  high = out.op(Op::add, high, out.op(Op::mul, x.low, y.high));
  high = out.op(Op::add, high, out.op(Op::mul, x.high, y.low));
  return join(out, {out.op(Op::mul, x.low, y.low), high});
}

Value multiply_high_64(Emitter& out, Op op, Value a, Value b) {
  const Halves x = split(out, a);
  const Halves y = split(out, b);
  const auto add_word = [&](Value sum, Value word) { return out.op(Op::add, sum, out.resize(word, b64)); };
  const Value carry = out.op(Op::mul_high_u, x.low, y.low);
  const Halves first = split(out, add_word(full_product(out, x.high, y.low), carry));
  const Halves second = split(out, add_word(full_product(out, x.low, y.high), first.low));
  Value result = add_word(add_word(full_product(out, x.high, y.high), first.high), second.high);
  if (op == Op::mul_high_u) return result;
  result = out.op(Op::sub, result, out.op(Op::and_, out.op(Op::shr_s, a, 63), b));
  return out.op(Op::sub, result, out.op(Op::and_, out.op(Op::shr_s, b, 63), a));
}

Value count_bits_64(Emitter& out, Op op, Value a) {
  const Halves x = split(out, a);
  const Halves part{out.op(op, x.low), out.op(op, x.high)};
  if (op == Op::popcount) return out.op(Op::add, part.low, part.high);
  if (op == Op::reverse_bits) return join(out, {part.high, part.low});
  // Or-ing adds 32 to a bit's number, and keeps the -1 that means none.
  return out.op(op == Op::find_msb ? Op::max_s : Op::min_u, part.low, out.op(Op::or_, part.high, 32));
}

Value lower_integer_64(Emitter& out, Op op, Value a, Value b) {
  switch (op) {
    case Op::mul: return multiply_64(out, a, b);
    case Op::mul_high_u:
    case Op::mul_high_s: return multiply_high_64(out, op, a, b);
    case Op::min_u: return out.select(out.op(Op::lt_u, a, b), a, b);
    case Op::min_s: return out.select(out.op(Op::lt_s, a, b), a, b);
    case Op::max_u: return out.select(out.op(Op::lt_u, a, b), b, a);
    case Op::max_s: return out.select(out.op(Op::lt_s, a, b), b, a);
    case Op::find_msb:
    case Op::find_lsb:
    case Op::popcount:
    case Op::reverse_bits: return count_bits_64(out, op, a);
    default: return {};
  }
}

Value lower_dot4(Emitter& out, Op op, Value a, Value b, Value sum) {
  if (op == Op::dot4_su ? out.lowering()->dot4_mixed : out.lowering()->dot4) return {};
  const Value count = out.word(8);
  for (std::uint32_t offset = 0; offset < 32; offset += 8) {
    const Value x = out.op(op == Op::dot4_u ? Op::bit_field_u : Op::bit_field_s, a, out.word(offset), count);
    const Value y = out.op(op == Op::dot4_s ? Op::bit_field_s : Op::bit_field_u, b, out.word(offset), count);
    sum = out.op(Op::add, sum, out.op(Op::mul, x, y));
  }
  return sum;
}

Value lower_lane_access(Emitter& out, Instruction instruction, std::span<const Value> operands) {
  const Type type = instruction.type;
  if (type == b32) return {};
  instruction.type = b32;
  const auto move = [&](Value word) {
    return operands.size() == 1 ? out.emit(instruction, {word}) : out.emit(instruction, {word, operands[1]});
  };
  if (type != b64) return out.resize(move(extend_anyhow(out, operands[0])), type);
  const Halves halves = split(out, operands[0]);
  return join(out, {move(halves.low), move(halves.high)});
}

Value lower_reduction(Emitter& out, Instruction instruction, Value value) {
  const Type type = instruction.type;
  if (type >= b32) return {};
  instruction.type = b32;
  switch (instruction.combine()) {
    case Combine::fadd:
    case Combine::fmul:
    case Combine::fmin:
    case Combine::fmax: return out.resize_float(out.emit(instruction, {out.resize_float(value, b32)}), type);
    case Combine::min_s:
    case Combine::max_s: {
      // In the top bits, the identity that an exclusive scan starts with is right too.
      const unsigned shift = 32 - bits(type);
      const Value result = out.emit(instruction, {out.op(Op::shl, extend_anyhow(out, value), shift)});
      return out.resize(out.op(Op::shr_u, result, shift), type);
    }
    default: return out.resize(out.emit(instruction, {out.resize(value, b32)}), type);
  }
}

Value lower_derivative(Emitter& out, Instruction instruction, Value value) {
  if (instruction.type == b32 || out.lowering()->float16) return {};
  instruction.type = b32;
  return out.resize_float(out.emit(instruction, {out.resize_float(value, b32)}), Type::b16);
}

}  // namespace

Value lower(Emitter& out, Op op, Type type, Value a, Value b, Value c) {
  const Type source = out.type(a);
  if (op >= Op::f_to_f && op <= Op::f_to_s) return lower_conversion(out, op, type, a);
  if (op >= Op::select && op <= Op::high) return {};
  if (op >= Op::dot4_u && op <= Op::dot4_su) return lower_dot4(out, op, a, b, c);
  if (const Value result = out.lowering()->wide_alu ? Value{} : lower_for_narrow_alu(out, op, a, b)) return result;
  const bool lowered = has(op, trait::lowered);
  if (has(op, trait::floating)) {
    if (source == Type::b16 && (lowered || !out.lowering()->float16)) return widen_float(out, op, type, a, b, c);
    if (const Value result = source == b64 ? lower_double(out, op, a, b) : Value{}) return result;
    return lowered ? lower_float_function(out, op, a, b) : Value{};
  }
  if (source == Type::b8 || source == Type::b16) return widen_integer(out, op, type, a, b);
  if (lowered) return lower_division(out, op, a, b);
  return source == b64 ? lower_integer_64(out, op, a, b) : Value{};
}

Value lower(Emitter& out, const Instruction& instruction, std::span<const Value> operands) {
  const auto [x, y, z] = out.function.interface.workgroup_size;
  const unsigned lanes = out.lowering()->subgroup_size;
  switch (instruction.op) {
    case Op::local_id: return out.function.interface.workgroup_size[instruction.index] == 1 ? out.word(0) : Value{};
    case Op::subgroup_size: return lanes != 0 ? out.word(lanes) : Value{};
    case Op::subgroup_id: return x * y * z <= lanes ? out.word(0) : Value{};
    case Op::load:
    case Op::store:
    case Op::atomic:
    case Op::compare_swap: return lower_access(out, instruction, operands);
    case Op::read_first:
    case Op::read_lane: return lower_lane_access(out, instruction, operands);
    case Op::shuffle:
      if (const Value result = lower_lane_operation(out, instruction, operands)) return result;
      return lower_lane_access(out, instruction, operands);
    case Op::reduce:
    case Op::scan_inclusive:
    case Op::scan_exclusive:
      if (const Value result = lower_lane_operation(out, instruction, operands)) return result;
      return lower_reduction(out, instruction, operands[0]);
    case Op::ddx:
    case Op::ddy:
    case Op::ddx_fine:
    case Op::ddy_fine: return lower_derivative(out, instruction, operands[0]);
    default:
      return info(instruction.op).attributes == Attributes::image ? lower_image(out, instruction, operands) : Value{};
  }
}

}  // namespace gpuir::ssa::detail
