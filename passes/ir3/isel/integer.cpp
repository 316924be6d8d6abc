// Integer and boolean arithmetic, on 32 bits and for a few operations on 16.
#include <optional>

#include "gpuir/passes/ir3/isel/selection.hpp"

namespace gpuir::ir3::detail {
namespace {

std::optional<Opcode> integer_opcode(ssa::Op op) {
  switch (op) {
    case ssa::Op::add: return Opcode::add_u;
    case ssa::Op::sub: return Opcode::sub_u;
    case ssa::Op::min_u: return Opcode::min_u;
    case ssa::Op::min_s: return Opcode::min_s;
    case ssa::Op::max_u: return Opcode::max_u;
    case ssa::Op::max_s: return Opcode::max_s;
    case ssa::Op::and_: return Opcode::and_b;
    case ssa::Op::or_: return Opcode::or_b;
    case ssa::Op::xor_: return Opcode::xor_b;
    case ssa::Op::shl: return Opcode::shl_b;
    case ssa::Op::shr_u: return Opcode::shr_b;
    case ssa::Op::shr_s: return Opcode::ashr_b;
    default: return std::nullopt;
  }
}

// `madsh.m16` takes no const in the middle, and a constant factor comes second.
Operand multiply(Selection& s, ssa::Value left, ssa::Value right) {
  const Operand a = s.word(left);
  const Operand b = s.word(right);
  if (is_half(a)) return s.alu(Opcode::mul_s24, {a, b});
  if (s.range(left).fits(24) && s.range(right).fits(24)) return s.alu(Opcode::mul_u24, {a, b});
  Operand product = s.alu(Opcode::mull_u, {a, b});
  if (!s.range(left).fits(16)) product = s.alu(Opcode::madsh_m16, {b, a, product});
  if (s.range(right).fits(16)) return product;
  if (!b.is_constant()) return s.alu(Opcode::madsh_m16, {a, b, product});
  return s.alu(Opcode::madsh_m16, {immediate(b.bits() >> 16), s.alu(Opcode::shl_b, {a, immediate(16)}), product});
}

Operand unsigned_field(Emitter& out, Operand word, Operand offset, Operand count) {
  if (!count.is_constant()) {
    const Operand above = out.alu(Opcode::shl_b, {immediate(UINT32_MAX), count});
    return out.alu(Opcode::and_b, {out.alu(Opcode::shr_b, {word, offset}), negated(above)});
  }
  constexpr unsigned widest_immediate_mask = 11;
  const Operand mask = immediate((1U << count.bits() % 32) - 1);
  if (count.bits() % 32 <= widest_immediate_mask) return out.alu(Opcode::shrm, {offset, word, mask});
  return out.alu(Opcode::and_b, {out.alu(Opcode::shr_b, {word, offset}), mask});
}

Operand signed_field(Emitter& out, Operand word, Operand offset, Operand count) {
  if (offset.is_constant() && count.is_constant() && count.bits() - 1 < 31 && offset.bits() < 32 - count.bits()) {
    const Operand at_top = out.alu(Opcode::shl_b, {word, immediate(32 - offset.bits() - count.bits())});
    return out.alu(Opcode::ashr_b, {at_top, immediate(32 - count.bits())});
  }
  const Operand spare = out.alu(Opcode::sub_u, {immediate(32), count});
  const Operand at_top = out.alu(Opcode::shl_b, {out.alu(Opcode::ashr_b, {word, offset}), spare});
  const Operand field = out.alu(Opcode::ashr_b, {at_top, spare});
  return out.alu(Opcode::sel_b32, {field, out.alu(Opcode::and_b, {count, immediate(31)}), immediate(0)});
}

// `clz.b` gives -1 for 0.
Operand highest_bit(Emitter& out, Operand word) {
  const Operand zeros = out.alu(Opcode::clz_b, {word});
  return out.alu(Opcode::sel_b32, {out.alu(Opcode::sub_u, {immediate(31), zeros}), word, zeros});
}

// `cbits.b` is known to work only on halves.
Operand count_bits(Emitter& out, Operand word) {
  const auto in_low_half = [&](Operand of) {
    return out.alu(Opcode::cbits_b, {out.convert(of, Type::u32, Type::u16)});
  };
  const Operand low = in_low_half(word);
  const Operand high = in_low_half(out.alu(Opcode::shr_b, {word, immediate(16)}));
  return out.convert(out.alu(Opcode::add_u, {low, high}), Type::u16, Type::u32);
}

Operand byte_products(Emitter& out, bool is_mixed, Operand a, Operand b, Operand sum) {
  const bool takes_four = out.has(Feature::dp4acc);
  for (int half = 0; half < (takes_four ? 1 : 2); ++half) {
    Instruction& dot = out.compute(takes_four ? Opcode::dp4acc : Opcode::dp2acc, full_class(), {a, b, sum});
    dot.fields.mixed = is_mixed;
    dot.fields.high = half == 1;
    sum = dot.definition(0);
  }
  return sum;
}

// Only the first factor can be signed, so the second is made 128 too large.
Operand signed_byte_products(Emitter& out, Operand a, Operand b, Operand sum) {
  const Operand bias = immediate(0x80808080);
  const Operand biased = byte_products(out, true, a, out.reused(Opcode::xor_b, b, bias), sum);
  return out.alu(Opcode::sub_u, {biased, byte_products(out, true, a, bias, immediate(0))});
}

}  // namespace

bool select_integer(Selection& s, ssa::Value value) {
  using ssa::Op;
  const ssa::Instruction& instruction = s.function[value];
  const auto arg = [&](unsigned i) { return s.word(instruction.args[i]); };
  const auto compare = [&](Opcode opcode, Condition condition) {
    s.define(value, s.compare(opcode, condition, arg(0), arg(1)));
  };
  if (const std::optional<Opcode> opcode = integer_opcode(instruction.op)) {
    s.define(value, s.alu(*opcode, {arg(0), arg(1)}));
    return true;
  }
  switch (instruction.op) {
    case Op::not_:
      if (instruction.type == ssa::Type::b1) {
        const Truth truth = s.truth(instruction.args[0]);
        s.define(value, Truth{truth.boolean, !truth.is_inverted});
      } else {
        s.define(value, s.alu(Opcode::not_b, {arg(0)}));
      }
      break;
    case Op::mul: s.define(value, multiply(s, instruction.args[0], instruction.args[1])); break;
    case Op::bit_field_u: s.define(value, unsigned_field(s, arg(0), arg(1), arg(2))); break;
    case Op::bit_field_s: s.define(value, signed_field(s, arg(0), arg(1), arg(2))); break;
    case Op::find_msb: s.define(value, highest_bit(s, arg(0))); break;
    case Op::find_lsb: s.define(value, s.alu(Opcode::clz_b, {s.alu(Opcode::bfrev_b, {arg(0)})})); break;
    case Op::popcount: s.define(value, count_bits(s, arg(0))); break;
    case Op::reverse_bits: s.define(value, s.alu(Opcode::bfrev_b, {arg(0)})); break;
    case Op::dot4_u:
    case Op::dot4_su: s.define(value, byte_products(s, instruction.op == Op::dot4_su, arg(0), arg(1), arg(2))); break;
    case Op::dot4_s: s.define(value, signed_byte_products(s, arg(0), arg(1), arg(2))); break;
    case Op::eq: compare(Opcode::cmps_s, Condition::eq); break;
    case Op::ne: compare(Opcode::cmps_s, Condition::ne); break;
    case Op::lt_u: compare(Opcode::cmps_u, Condition::lt); break;
    case Op::le_u: compare(Opcode::cmps_u, Condition::le); break;
    case Op::lt_s: compare(Opcode::cmps_s, Condition::lt); break;
    case Op::le_s: compare(Opcode::cmps_s, Condition::le); break;
    default: return false;
  }
  return true;
}

}  // namespace gpuir::ir3::detail
