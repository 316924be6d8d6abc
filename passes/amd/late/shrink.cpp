// Opcodes that do the same in fewer bytes.
#include <algorithm>
#include <array>
#include <utility>

#include "gpuir/amd/constants.hpp"
#include "gpuir/passes/amd/late/instructions.hpp"
#include "gpuir/passes/amd/late/peephole.hpp"
#include "gpuir/passes/amd/opcode_relatives.hpp"

namespace gpuir::amd::detail::late {
namespace {

using enum Opcode;

/// The VOP2 opcodes for `a * b + c`: where c is the result, where c is a literal, and where b is.
struct Accumulations {
  Opcode in_place;
  std::optional<Opcode> add_literal{};
  std::optional<Opcode> multiply_literal{};
};

/// The SOPK opcodes for a compare, by the side that its constant is on.
struct ShortCompare {
  Opcode compare, constant_second, constant_first;
};

// clang-format off
constexpr std::array<ShortCompare, 16> short_compares{{
    {s_cmp_eq_i32, s_cmpk_eq_i32, s_cmpk_eq_i32}, {s_cmp_eq_i32, s_cmpk_eq_u32, s_cmpk_eq_u32},
    {s_cmp_eq_u32, s_cmpk_eq_u32, s_cmpk_eq_u32}, {s_cmp_eq_u32, s_cmpk_eq_i32, s_cmpk_eq_i32},
    {s_cmp_lg_i32, s_cmpk_lg_i32, s_cmpk_lg_i32}, {s_cmp_lg_i32, s_cmpk_lg_u32, s_cmpk_lg_u32},
    {s_cmp_lg_u32, s_cmpk_lg_u32, s_cmpk_lg_u32}, {s_cmp_lg_u32, s_cmpk_lg_i32, s_cmpk_lg_i32},
    {s_cmp_lt_i32, s_cmpk_lt_i32, s_cmpk_gt_i32}, {s_cmp_lt_u32, s_cmpk_lt_u32, s_cmpk_gt_u32},
    {s_cmp_le_i32, s_cmpk_le_i32, s_cmpk_ge_i32}, {s_cmp_le_u32, s_cmpk_le_u32, s_cmpk_ge_u32},
    {s_cmp_gt_i32, s_cmpk_gt_i32, s_cmpk_lt_i32}, {s_cmp_gt_u32, s_cmpk_gt_u32, s_cmpk_lt_u32},
    {s_cmp_ge_i32, s_cmpk_ge_i32, s_cmpk_le_i32}, {s_cmp_ge_u32, s_cmpk_ge_u32, s_cmpk_le_u32},
}};
// clang-format on

/// A literal that is not forced, as those that `make_object` fills in are.
bool takes_word(Operand operand, Type type, const Target& target) {
  return operand.kind() == Operand::Kind::constant && needs_literal(operand, type, target);
}

bool fits(Operand constant, Role immediate) {
  return (immediate == Role::signed_number ? constant.bits() + 0x8000 : constant.bits()) <= 0xffff;
}

Operand as_immediate(Operand constant) { return Operand::constant(constant.bits() & 0xffffU, 2); }

void shrink_compare(const Peephole& p, Operand tested, Operand constant, bool is_constant_first) {
  if (!is_general(tested)) return;
  for (const ShortCompare& row : short_compares) {
    const Opcode opcode = is_constant_first ? row.constant_first : row.constant_second;
    if (row.compare != p.here().opcode || !fits(constant, signature(opcode).operand(1).role)) continue;
    if (exists(opcode, p.program.target()))
      p.replace(p.at, opcode, {p.here().definition(0), tested, as_immediate(constant)});
    return;
  }
}

void shrink(Instruction& instruction, const Accumulations& shorter, const Program& program) {
  const Target& target = program.target();
  if (!exists(shorter.in_place, target) || is_dpp(instruction)) return;
  Operand a = instruction.operand(0);
  Operand b = instruction.operand(1);
  const Operand c = instruction.operand(2);
  const ValuFields& fields = instruction.fields.valu;
  const OpcodeInfo& row = info(instruction.opcode);
  const bool has_controls = fields.clamp || fields.omod != Omod::none || fields.op_sel != 0 ||
                            (row.format == Format::vop3p && fields.op_sel_hi != 7);
  if (has_controls || (a.modifiers() | b.modifiers() | c.modifiers()) != 0) return;
  if (!b.is_in(file::vector)) std::swap(a, b);

  const auto become = [&](Instruction& shrunk, Opcode opcode) {
    shrunk.opcode = opcode;
    shrunk.form = Form::base;
    shrunk.fields.valu.op_sel_hi = 0;
    shrunk.operand(0) = a;
    shrunk.operand(1) = b;
  };
  const Type type = row.signature.operand(0).type;
  std::optional<Opcode> opcode;
  if (b.is_in(file::vector) && c.reg() == instruction.definition(0).reg()) {
    // By far the most common case needs no more rules than those above.
    if (type == Type::f32 || type == Type::b32) return become(instruction, shorter.in_place);
    opcode = shorter.in_place;
  } else if (b.is_in(file::vector) && takes_word(c, type, target)) {
    opcode = shorter.add_literal;
  } else if (c.is_in(file::vector) && (takes_word(a, type, target) || takes_word(b, type, target))) {
    opcode = shorter.multiply_literal;
    if (takes_word(a, type, target)) std::swap(a, b);
  }
  if (!opcode) return;
  InlineInstruction trial{instruction};
  become(trial, *opcode);
  if (find_form(trial, program) && trial.form == Form::base) become(instruction, *opcode);
}

}  // namespace

void shrink_scalar(Peephole& p) {
  const Instruction& instruction = p.here();
  if (instruction.operand_count == 0 || instruction.operand_count > 2 || instruction.definition_count == 0) return;
  const bool is_constant_first = instruction.operand(0).is_constant();
  const Operand constant = is_constant_first ? instruction.operand(0) : instruction.operands().back();
  if (!takes_word(constant, Type::b32, p.program.target())) return;
  const Operand other = is_constant_first ? instruction.operands().back() : instruction.operand(0);
  if (info(instruction.opcode).format == Format::sopc) return shrink_compare(p, other, constant, is_constant_first);
  if (!fits(constant, Role::signed_number)) return;

  const Operand result = instruction.definition(0);
  if (instruction.opcode == s_mov_b32) return p.replace(p.at, s_movk_i32, {result, as_immediate(constant)});
  if (!same_registers(other, result)) return;
  if (instruction.opcode == s_mul_i32) return p.replace(p.at, s_mulk_i32, {result, as_immediate(constant), other});
  if (instruction.opcode == s_add_i32 || (instruction.opcode == s_add_u32 && p.is_dead(scalars::scc))) {
    p.replace(p.at, s_addk_i32, {result, instruction.definition(1), as_immediate(constant), other});
  }
}

void shrink_accumulation(Instruction& instruction, const Program& program) {
  switch (instruction.opcode) {
    case v_fma_f32: return shrink(instruction, {v_fmac_f32, v_fmaak_f32, v_fmamk_f32}, program);
    case v_fma_f16: return shrink(instruction, {v_fmac_f16, v_fmaak_f16, v_fmamk_f16}, program);
    case v_mad_f32: return shrink(instruction, {v_mac_f32, v_madak_f32, v_madmk_f32}, program);
    case v_fma_f64: return shrink(instruction, {v_fmac_f64}, program);
    case v_dot4_i32_i8: return shrink(instruction, {v_dot4c_i32_i8}, program);
    case v_dot8_i32_i4: return shrink(instruction, {v_dot8c_i32_i4}, program);
    default: return;
  }
}

}  // namespace gpuir::amd::detail::late
