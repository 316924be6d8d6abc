// Integer compares, logic on booleans, and selects.
#include <optional>
#include <utility>

#include "gpuir/passes/amd/isel/selection.hpp"

namespace gpuir::amd::detail {
namespace {

using enum Opcode;
using ssa::Op;

struct CompareRow {
  Opcode scalar;
  Opcode vector32, mirror32;
  Opcode vector64, mirror64;
};

std::optional<CompareRow> compare_row(Op op) {
  switch (op) {
    case Op::eq: return CompareRow{s_cmp_eq_u32, v_cmp_eq_u32, v_cmp_eq_u32, v_cmp_eq_u64, v_cmp_eq_u64};
    case Op::ne: return CompareRow{s_cmp_lg_u32, v_cmp_ne_u32, v_cmp_ne_u32, v_cmp_ne_u64, v_cmp_ne_u64};
    case Op::lt_u: return CompareRow{s_cmp_lt_u32, v_cmp_lt_u32, v_cmp_gt_u32, v_cmp_lt_u64, v_cmp_gt_u64};
    case Op::le_u: return CompareRow{s_cmp_le_u32, v_cmp_le_u32, v_cmp_ge_u32, v_cmp_le_u64, v_cmp_ge_u64};
    case Op::lt_s: return CompareRow{s_cmp_lt_i32, v_cmp_lt_i32, v_cmp_gt_i32, v_cmp_lt_i64, v_cmp_gt_i64};
    case Op::le_s: return CompareRow{s_cmp_le_i32, v_cmp_le_i32, v_cmp_ge_i32, v_cmp_le_i64, v_cmp_ge_i64};
    default: return std::nullopt;
  }
}

void compare(Selection& s, ssa::Value value, const CompareRow& row) {
  const ssa::Instruction& instruction = s.function[value];
  const auto [left, right, unused] = instruction.args;
  const bool is_equality = instruction.op == Op::eq || instruction.op == Op::ne;
  if (s.function.type(left) == ssa::Type::b32 || (is_equality && s.word(left, 1) == s.word(right, 1))) {
    if (is_scalar(s.word(left)) && is_scalar(s.word(right))) return s.mark(value, Shape::deferred);
    return s.define_mask(value, result(s.valu(row.vector32, {s.word(left), s.word(right)}, row.mirror32)));
  }
  const Operand a = s.whole(left);
  const Operand b = s.whole(right);
  if (is_equality && is_scalar(a) && is_scalar(b) && s.has(s_cmp_eq_u64)) {
    return s.define(value, result(s.salu(instruction.op == Op::eq ? s_cmp_eq_u64 : s_cmp_lg_u64, {a, b})));
  }
  s.define_mask(value, result(s.valu(row.vector64, {a, b}, row.mirror64)));
}

// On flags, `scc` is the same as the result, and a branch can use it directly.
void logic(Selection& s, ssa::Value value, MaskOpcode opcode) {
  const Op op = s.function[value].op;
  auto [a, b, unused] = s.function[value].args;
  if (!s.is_mask(a)) std::swap(a, b);
  if (!s.is_mask(a)) return s.define_flag(value, s.salu(opcode.wave32, {s.as_bit(a), s.as_bit(b)}));
  if (s.is_mask(b) || op == Op::xor_) {
    return s.define_mask(value, result(s.on_masks(opcode, {s.word(a), s.as_mask(b)})));
  }
  const Operand if_true = op == Op::and_ ? s.word(a) : s.all_lanes();
  const Operand if_false = op == Op::and_ ? s.no_lanes() : s.word(a);
  s.define_mask(value, result(s.on_masks(mask::select, {if_true, if_false, s.as_flag(b)})));
}

void invert(Selection& s, ssa::Value value) {
  const ssa::Value a = s.function[value].args[0];
  if (s.is_mask(a)) return s.define_mask(value, result(s.on_masks(mask::invert, {s.word(a)})));
  s.define_flag(value, s.salu(s_xor_b32, {s.as_bit(a), Operand::constant(1)}));
}

void select_between_masks(Selection& s, ssa::Value value, ssa::Value condition, const Operand& yes, const Operand& no) {
  if (!s.is_mask(condition))
    return s.define_mask(value, result(s.on_masks(mask::select, {yes, no, s.as_flag(condition)})));
  const Operand chosen = result(s.on_masks(mask::both, {yes, s.word(condition)}));
  const Operand others = result(s.on_masks(mask::without, {no, s.word(condition)}));
  s.define_mask(value, result(s.on_masks(mask::either, {chosen, others})));
}

void select(Selection& s, ssa::Value value) {
  const ssa::Instruction& instruction = s.function[value];
  bool inverted = false;
  const ssa::Value condition = strip_not(s.function, instruction.args[0], inverted);
  const ssa::Value yes = instruction.args[inverted ? 2 : 1];
  const ssa::Value no = instruction.args[inverted ? 1 : 2];
  if (instruction.type == ssa::Type::b1 && (s.is_mask(condition) || s.is_mask(yes) || s.is_mask(no))) {
    const std::array masks{s.as_mask(yes), s.as_mask(no)};
    return select_between_masks(s, value, condition, masks[0], masks[1]);
  }

  std::array<Operand, 2> words;
  std::optional<Operand> lanes;
  for (unsigned i = 0; i < word_count(instruction.type); ++i) {
    const auto side = [&](ssa::Value of) { return instruction.type == ssa::Type::b1 ? s.as_bit(of) : s.word(of, i); };
    const std::array sides{side(yes), side(no)};
    if (!s.is_mask(condition) && is_scalar(sides[0]) && is_scalar(sides[1])) {
      words[i] = result(s.salu(s_cselect_b32, {sides[0], sides[1], s.as_flag(condition)}));
      continue;
    }
    if (!lanes) lanes = s.in_sgpr(s.as_mask(condition));
    words[i] = result(s.valu(v_cndmask_b32, {sides[1], sides[0], *lanes}));
  }
  s.define(value, std::span{words}.first(word_count(instruction.type)));
}

}  // namespace

Operand compare_scalars(Selection& s, ssa::Value value) {
  const ssa::Instruction& instruction = s.function[value];
  return result(
      s.salu(compare_row(instruction.op)->scalar, {s.word(instruction.args[0]), s.word(instruction.args[1])}));
}

bool select_boolean(Selection& s, ssa::Value value) {
  const ssa::Instruction& instruction = s.function[value];
  if (instruction.op == Op::select) {
    select(s, value);
    return true;
  }
  if (instruction.type != ssa::Type::b1) return false;
  if (const auto row = compare_row(instruction.op)) {
    if (ssa::bits(s.function.type(instruction.args[0])) < 32) return false;
    compare(s, value, *row);
    return true;
  }
  switch (instruction.op) {
    case Op::and_: logic(s, value, mask::both); break;
    case Op::or_: logic(s, value, mask::either); break;
    case Op::xor_: logic(s, value, mask::differ); break;
    case Op::not_: invert(s, value); break;
    default: return false;
  }
  return true;
}

}  // namespace gpuir::amd::detail
