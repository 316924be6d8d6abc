// Arithmetic on 16-bit integers, and on pairs of 16-bit values.
#include "gpuir/passes/amd/isel/selection.hpp"

namespace gpuir::amd::detail {
namespace {

using enum Opcode;
using ssa::Op;

struct HalfRow {
  Opcode packed;
  Opcode single = p_use;  ///< Floats have their own table.
};

std::optional<HalfRow> half_row(Op op) {
  switch (op) {
    case Op::add: return HalfRow{v_pk_add_u16, v_add_nc_u16};
    case Op::sub: return HalfRow{v_pk_sub_u16, v_sub_nc_u16};
    case Op::mul: return HalfRow{v_pk_mul_lo_u16, v_mul_lo_u16};
    case Op::min_u: return HalfRow{v_pk_min_u16, v_min_u16};
    case Op::min_s: return HalfRow{v_pk_min_i16, v_min_i16};
    case Op::max_u: return HalfRow{v_pk_max_u16, v_max_u16};
    case Op::max_s: return HalfRow{v_pk_max_i16, v_max_i16};
    case Op::fadd:
    case Op::fsub: return HalfRow{v_pk_add_f16};
    case Op::fmul: return HalfRow{v_pk_mul_f16};
    case Op::fma: return HalfRow{v_pk_fma_f16};
    case Op::fmin: return HalfRow{v_pk_min_f16};
    case Op::fmax: return HalfRow{v_pk_max_f16};
    default: return std::nullopt;
  }
}

void select_pair(Selection& s, ssa::Value low, ssa::Value high, Opcode opcode) {
  const ssa::Instruction& instruction = s.function[low];
  const bool is_float = ssa::has(instruction.op, ssa::trait::floating);
  std::array<Operand, 3> sources;
  ValuFields fields{.op_sel_hi = 7};
  for (unsigned i = 0; i < instruction.operand_count; ++i) {
    std::array<bool, 2> negated;
    negated.fill(instruction.op == Op::fsub && i == 1);
    const auto half = [&](ssa::Value user, bool& negates) {
      const ssa::Value operand = s.function[user].args[i];
      return s.part(is_float ? strip_negation(s.function, operand, negates) : operand);
    };
    const std::array parts{half(low, negated[0]), half(high, negated[1])};
    if (parts[0].word == parts[1].word && parts[0].word.is_value() && (parts[0].byte | parts[1].byte) % 2 == 0) {
      sources[i] = parts[0].word;
      fields.op_sel |= static_cast<std::uint8_t>(parts[0].byte / 2 << i);
      fields.op_sel_hi ^= static_cast<std::uint8_t>((1 - parts[1].byte / 2) << i);
    } else {
      sources[i] = join_parts(s, parts[0], 2, parts[1], 2).word;
    }
    sources[i] = sources[i].with_modifiers((negated[0] ? modifier::neg : 0) | (negated[1] ? modifier::abs : 0));
  }
  const Operand both = result(s.valu(opcode, std::span{sources}.first(instruction.operand_count), fields));
  s.define(low, Part{both, 0});
  s.define(high, Part{both, 2});
}

void select_single(Selection& s, ssa::Value value, Opcode opcode) {
  const ssa::Instruction& instruction = s.function[value];
  const std::array parts{s.part(instruction.args[0]), s.part(instruction.args[1])};
  if (!is_scalar(parts[0].word) || !is_scalar(parts[1].word)) {
    return s.define(value, result(s.valu(opcode, {s.whole(instruction.args[0]), s.whole(instruction.args[1])})));
  }
  const Op op = instruction.op;
  const auto widened = [&](const Part& part) {
    return op <= Op::mul ? low_bits(s, part)
                         : bit_field(s, part.word, part.byte * 8, 16, op == Op::min_s || op == Op::max_s);
  };
  const Operand first = widened(parts[0]);
  s.define(value, binary(s, op, first, widened(parts[1])));
}

}  // namespace

bool select_halves(Selection& s, ssa::Value value) {
  const ssa::Instruction& instruction = s.function[value];
  const std::optional<HalfRow> row = instruction.type == ssa::Type::b16 ? half_row(instruction.op) : std::nullopt;
  if (!row) return false;
  if (const ssa::Value partner = s.pairs.partner(value)) {
    if (partner < value) select_pair(s, partner, value, row->packed);
    return true;
  }
  if (!s.has(row->single)) return false;
  select_single(s, value, row->single);
  return true;
}

}  // namespace gpuir::amd::detail
