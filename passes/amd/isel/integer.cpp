// Integer arithmetic and bit operations.
#include <algorithm>
#include <array>
#include <bit>
#include <optional>

#include "gpuir/passes/amd/isel/selection.hpp"

namespace gpuir::amd::detail {
namespace {

using enum Opcode;
using ssa::Op;

struct BinaryRow {
  Opcode scalar;
  Opcode vector;
  std::optional<Opcode> mirror{};
  bool reversed = false;  ///< The vector opcode takes the second operand first.
};

std::optional<BinaryRow> binary_row(const Emitter& out, Op op) {
  const bool no_carry = out.has(v_add_nc_u32);
  switch (op) {
    case Op::add: return BinaryRow{s_add_u32, no_carry ? v_add_nc_u32 : v_add_co_u32};
    case Op::sub:
      return no_carry ? BinaryRow{s_sub_u32, v_sub_nc_u32, v_subrev_nc_u32}
                      : BinaryRow{s_sub_u32, v_sub_co_u32, v_subrev_co_u32};
    case Op::mul: return BinaryRow{s_mul_i32, v_mul_lo_u32};
    case Op::mul_high_u: return BinaryRow{s_mul_hi_u32, v_mul_hi_u32};
    case Op::mul_high_s: return BinaryRow{s_mul_hi_i32, v_mul_hi_i32};
    case Op::min_u: return BinaryRow{s_min_u32, v_min_u32};
    case Op::min_s: return BinaryRow{s_min_i32, v_min_i32};
    case Op::max_u: return BinaryRow{s_max_u32, v_max_u32};
    case Op::max_s: return BinaryRow{s_max_i32, v_max_i32};
    case Op::and_: return BinaryRow{s_and_b32, v_and_b32};
    case Op::or_: return BinaryRow{s_or_b32, v_or_b32};
    case Op::xor_: return BinaryRow{s_xor_b32, v_xor_b32};
    case Op::shl: return BinaryRow{s_lshl_b32, v_lshlrev_b32, {}, true};
    case Op::shr_u: return BinaryRow{s_lshr_b32, v_lshrrev_b32, {}, true};
    case Op::shr_s: return BinaryRow{s_ashr_i32, v_ashrrev_i32, {}, true};
    default: return std::nullopt;
  }
}

Operand emit_binary(Emitter& out, const BinaryRow& row, const Operand& a, const Operand& b) {
  const bool stays_scalar = is_scalar(a) && is_scalar(b);
  if (stays_scalar && out.has(row.scalar)) return result(out.salu(row.scalar, {a, b}));
  const Operand vector = result(row.reversed ? out.valu(row.vector, {b, a}) : out.valu(row.vector, {a, b}, row.mirror));
  return stays_scalar ? out.as_scalar(vector) : vector;
}

Operand unary(Emitter& out, Opcode scalar, Opcode vector, const Operand& a) {
  return result(is_scalar(a) ? out.salu(scalar, {a}) : out.valu(vector, {a}));
}

struct CarryChain {
  Opcode scalar_low, scalar_high, vector_low, vector_high;
};

std::array<Operand, 2> with_carry(Emitter& out, const CarryChain& chain, std::array<Operand, 2> a,
                                  std::array<Operand, 2> b) {
  if (std::all_of(a.begin(), a.end(), is_scalar) && std::all_of(b.begin(), b.end(), is_scalar)) {
    const Instruction& low = out.salu(chain.scalar_low, {a[0], b[0]});
    return {result(low), result(out.salu(chain.scalar_high, {a[1], b[1], result(low, 1)}))};
  }
  const Instruction& low = out.valu(chain.vector_low, {a[0], b[0]});
  return {result(low), result(out.valu(chain.vector_high, {a[1], b[1], result(low, 1)}))};
}

Operand shift64(Emitter& out, Op op, const Operand& source, const Operand& count) {
  const auto pick = [&](Opcode left, Opcode right, Opcode arithmetic) {
    return op == Op::shl ? left : op == Op::shr_u ? right : arithmetic;
  };
  if (is_scalar(source) && is_scalar(count)) {
    return result(out.salu(pick(s_lshl_b64, s_lshr_b64, s_ashr_i64), {source, count}));
  }
  if (out.has(v_lshlrev_b64))
    return result(out.valu(pick(v_lshlrev_b64, v_lshrrev_b64, v_ashrrev_i64), {count, source}));
  return result(out.valu(pick(v_lshl_b64, v_lshr_b64, v_ashr_i64), {source, count}));
}

bool select_wide(Selection& s, ssa::Value value) {
  const ssa::Instruction& instruction = s.function[value];
  const auto halves = [&](unsigned i) {
    return std::array{s.word(instruction.args[i], 0), s.word(instruction.args[i], 1)};
  };
  switch (instruction.op) {
    case Op::add: s.define(value, add64(s, halves(0), halves(1))); return true;
    case Op::sub:
      s.define(value, with_carry(s, {s_sub_u32, s_subb_u32, v_sub_co_u32, v_sub_co_ci_u32}, halves(0), halves(1)));
      return true;
    case Op::and_:
    case Op::or_:
    case Op::xor_:
      s.define(value, std::array{binary(s, instruction.op, halves(0)[0], halves(1)[0]),
                                 binary(s, instruction.op, halves(0)[1], halves(1)[1])});
      return true;
    case Op::not_:
      s.define(value,
               std::array{unary(s, s_not_b32, v_not_b32, halves(0)[0]), unary(s, s_not_b32, v_not_b32, halves(0)[1])});
      return true;
    case Op::shl:
    case Op::shr_u:
    case Op::shr_s:
      s.define(value, shift64(s, instruction.op, s.whole(instruction.args[0]), s.word(instruction.args[1])));
      return true;
    default: return false;
  }
}

// The hardware counts from the top, and gives -1 for zero.
Operand find_msb(Emitter& out, const Operand& a) {
  const Operand leading = unary(out, s_clz_i32_u32, v_clz_i32_u32, a);
  const Operand flipped = binary(out, Op::xor_, leading, Operand::constant(31));
  return binary(out, Op::or_, flipped, binary(out, Op::shr_s, leading, Operand::constant(31)));
}

// Bytes that were extracted first would be shared by many products, and fill the registers.
Operand dot4_by_selects(Emitter& out, Op op, const Operand& a, const Operand& b, Operand sum) {
  const auto factor = [&](const Operand& word, bool is_signed) {
    return (word.is_constant() ? out.in_sgpr(word) : word).with_modifiers(is_signed ? modifier::sext : 0);
  };
  const std::array factors{factor(a, op != Op::dot4_u), factor(b, op == Op::dot4_s)};
  for (const Select byte : {Select::byte0, Select::byte1, Select::byte2, Select::byte3}) {
    ValuFields fields{};
    fields.sdwa.src0_sel = fields.sdwa.src1_sel = byte;
    const Operand product = result(out.valu(v_mul_i32_i24, factors, fields));
    sum = is_zero(sum) ? product : binary(out, Op::add, sum, product);
  }
  return sum;
}

// Where one opcode does all three, `neg` marks the factors that are signed.
Operand dot4(Emitter& out, Op op, const Operand& a, const Operand& b, const Operand& sum) {
  if (!out.has(op == Op::dot4_su ? v_dot4_i32_iu8 : v_dot4_u32_u8)) return dot4_by_selects(out, op, a, b, sum);
  if (op == Op::dot4_u) return result(out.valu(v_dot4_u32_u8, {a, b, sum}));
  if (!out.has(v_dot4_i32_iu8)) return result(out.valu(v_dot4_i32_i8, {a, b, sum}));
  return result(out.valu(
      v_dot4_i32_iu8, {a.with_modifiers(modifier::neg), b.with_modifiers(op == Op::dot4_s ? modifier::neg : 0), sum}));
}

/// Whether a value is the sign extension of its low 24 bits.
bool fits_signed24(Selection& s, ssa::Value value) {
  const ssa::Instruction& instruction = s.function[value];
  const auto constant = [&](unsigned i) { return s.function.constant(instruction.args[i]); };
  switch (instruction.op) {
    case Op::constant: return static_cast<std::uint32_t>(instruction.constant_bits() + (1U << 23U)) < 1U << 24U;
    case Op::sext: return true;
    case Op::bit_field_s: return constant(2).value_or(32) <= 24;
    case Op::shr_s: return constant(1).value_or(0) % 32 >= 8;
    default: return s.range(value).fits(23);
  }
}

// A full product takes four times as long as most instructions.
std::optional<Operand> multiply_quickly(Selection& s, ssa::Value left, ssa::Value right) {
  const Operand a = s.word(left);
  const Operand b = s.word(right);
  if (is_scalar(a) && is_scalar(b)) return std::nullopt;
  if (s.range(left).fits(24) && s.range(right).fits(24)) return result(s.valu(v_mul_u32_u24, {a, b}));
  if (fits_signed24(s, left) && fits_signed24(s, right)) return result(s.valu(v_mul_i32_i24, {a, b}));
  if (!b.is_constant() || !std::has_single_bit(b.bits() - 1) || !s.has(v_lshl_add_u32)) return std::nullopt;
  return result(
      s.valu(v_lshl_add_u32, {a, Operand::constant(static_cast<unsigned>(std::countr_zero(b.bits() - 1))), a}));
}

std::optional<Operand> select_narrow(Selection& s, const ssa::Instruction& instruction) {
  const auto arg = [&](unsigned i) { return s.word(instruction.args[i]); };
  if (instruction.op == Op::mul) {
    if (const auto product = multiply_quickly(s, instruction.args[0], instruction.args[1])) return product;
  }
  if (const auto row = binary_row(s, instruction.op)) return emit_binary(s, *row, arg(0), arg(1));
  switch (instruction.op) {
    case Op::not_: return unary(s, s_not_b32, v_not_b32, arg(0));
    case Op::reverse_bits: return unary(s, s_brev_b32, v_bfrev_b32, arg(0));
    case Op::find_lsb: return unary(s, s_ctz_i32_b32, v_ctz_i32_b32, arg(0));
    case Op::find_msb: return find_msb(s, arg(0));
    case Op::dot4_u:
    case Op::dot4_s:
    case Op::dot4_su: return dot4(s, instruction.op, arg(0), arg(1), arg(2));
    case Op::popcount:
      return result(is_scalar(arg(0)) ? s.salu(s_bcnt1_i32_b32, {arg(0)})
                                      : s.valu(v_bcnt_u32_b32, {arg(0), Operand::constant(0)}));
    case Op::bit_field_u:
    case Op::bit_field_s: {
      const bool is_signed = instruction.op == Op::bit_field_s;
      if (arg(1).is_constant() && arg(2).is_constant()) {
        return bit_field(s, arg(0), arg(1).bits() % 32, arg(2).bits() % 32, is_signed);
      }
      return result(s.valu(is_signed ? v_bfe_i32 : v_bfe_u32, {arg(0), arg(1), arg(2)}));
    }
    default: return std::nullopt;
  }
}

}  // namespace

Operand binary(Emitter& out, Op op, const Operand& a, const Operand& b) {
  return emit_binary(out, *binary_row(out, op), a, b);
}

Operand bit_field(Emitter& out, const Operand& source, unsigned offset, unsigned count, bool is_signed) {
  if (source.is_constant() && count != 0 && offset + count <= 32) {
    const std::uint32_t top = source.bits() << (32 - offset - count);
    return Operand::constant(is_signed ? static_cast<std::uint32_t>(static_cast<std::int32_t>(top) >> (32 - count))
                                       : top >> (32 - count));
  }
  if (offset + count >= 32) return binary(out, is_signed ? Op::shr_s : Op::shr_u, source, Operand::constant(offset));
  if (offset == 0 && !is_signed) return binary(out, Op::and_, source, Operand::constant((1U << count) - 1));
  if (is_scalar(source)) {
    return result(out.salu(is_signed ? s_bfe_i32 : s_bfe_u32, {source, Operand::constant(offset | count << 16)}));
  }
  return result(
      out.valu(is_signed ? v_bfe_i32 : v_bfe_u32, {source, Operand::constant(offset), Operand::constant(count)}));
}

Operand append_bits(Emitter& out, const Operand& low, const Operand& part, unsigned offset) {
  const Operand kept = bit_field(out, low, 0, offset, false);
  if (part.is_constant() && kept.is_constant()) return Operand::constant(kept.bits() | part.bits() << offset);
  if (out.has(v_lshl_or_b32) && !is_scalar(part)) {
    return result(out.valu(v_lshl_or_b32, {part, Operand::constant(offset), kept}));
  }
  return binary(out, Op::or_, kept, binary(out, Op::shl, part, Operand::constant(offset)));
}

std::array<Operand, 2> add64(Emitter& out, std::array<Operand, 2> a, std::array<Operand, 2> b) {
  return with_carry(out, {s_add_u32, s_addc_u32, v_add_co_u32, v_add_co_ci_u32}, a, b);
}

bool select_integer(Selection& s, ssa::Value value) {
  const ssa::Instruction& instruction = s.function[value];
  if (instruction.type == ssa::Type::b64) return select_wide(s, value);
  if (instruction.type != ssa::Type::b32 || instruction.operand_count == 0 ||
      s.function.type(s.function.operands(value)[0]) != ssa::Type::b32) {
    return false;
  }
  const std::optional<Operand> selected = select_narrow(s, instruction);
  if (selected) s.define(value, *selected);
  return selected.has_value();
}

}  // namespace gpuir::amd::detail
