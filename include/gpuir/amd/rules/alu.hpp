#pragma once

#include "gpuir/amd/controls/matrix.hpp"
#include "gpuir/amd/rules/modifiers.hpp"

// The rules of ALU instructions whose slots have passed `slots`.
namespace gpuir::amd::detail::rules {

/// Immediates that are narrower than their 16 bits.
constexpr Violation immediates(const Subject& subject) {
  for (const int i : subject.constants) {
    const Role role = subject.slot(i).role;
    if (role == Role::index_mode && subject[i].bits() > 15) return {Rule::constant_must_fit, i, "must be 0 to 15"};
    if (role == Role::parameter && subject[i].bits() > 2)
      return {Rule::constant_must_fit, i, "must be p10, p20 or p0, which are 0 to 2"};
  }
  return {};
}

/// What single opcodes ask of their first operand, beyond its slot.
constexpr Violation scalar_first_operand(const Subject& subject) {
  const int first = subject.first_operand();
  const auto unless = [first](bool is_legal, const char* message) {
    return is_legal ? Violation{} : Violation{Rule::register_must_suit_operand, first, message};
  };
  switch (subject.instruction.opcode) {
    case Opcode::s_waitcnt_vscnt:
    case Opcode::s_waitcnt_vmcnt:
    case Opcode::s_waitcnt_expcnt:
    case Opcode::s_waitcnt_lgkmcnt:
      return unless(subject.target.generation < Generation::gfx11 || is_register(subject[first], reg::null),
                    "must be null from GFX11 on");
    case Opcode::s_barrier_signal:
    case Opcode::s_barrier_signal_isfirst:
    case Opcode::s_barrier_init:
    case Opcode::s_barrier_join:
    case Opcode::s_get_barrier_state:
      return unless(
          is_register(subject[first], reg::m0) || is_inline_constant(subject[first], Type::b32, subject.target),
          "must be m0 or an inline constant");
    case Opcode::s_setpc_b64:
    case Opcode::s_rfe_b64:
    case Opcode::s_movrels_b32:
    case Opcode::s_movrels_b64:
      return unless(!is_read_only(subject[first]), "must be a register that could also be written");
    default: return {};
  }
}

[[gnu::noinline, gnu::flatten]] constexpr Violation scalar_alu(const Subject& subject) {
  if (const Violation found = scalar_first_operand(subject)) return found;
  if (const Violation found = immediates(subject)) return found;
  return literals(subject, subject.instruction.opcode == Opcode::s_cbranch_g_fork ? "it takes no literal" : nullptr);
}

/// The optional first result of `v_cmpx`.
constexpr Violation compare_to_exec(const Subject& subject) {
  if (subject[0].is_none() == subject.has(Feature::cmpx_exec_only)) return {};
  if (subject[0].is_none())
    return {Rule::operand_must_be_present, 0, "before GFX10, v_cmpx writes a lane mask as well as exec"};
  return {Rule::operand_count_must_match, 0, "from GFX10 on, v_cmpx writes only exec"};
}

[[gnu::noinline]] constexpr Violation matrix(const Subject& subject) {
  const ValuFields& fields = subject.instruction.fields.valu;
  if (fields.cbsz > 7 || fields.abid > 15 || fields.blgp > 7) {
    return {Rule::field_must_be_in_range, Violation::no_slot, "cbsz and blgp are 0 to 7, and abid is 0 to 15"};
  }
  const int first = subject.first_operand();
  const bool has_formats = subject.slot(first).size == 0;
  if ((has_formats && fields.abid != 0) || (subject.row.signature.tied_operand() >= 0 && fields.blgp != 0)) {
    return {Rule::field_not_allowed, Violation::no_slot, "f8f6f4 opcodes take no abid, and sparse ones no blgp"};
  }
  for (int i = 0; has_formats && i < 2; ++i) {
    if (subject[first + i].dwords() == matrix_format::dwords(i == 0 ? fields.cbsz : fields.blgp)) continue;
    return {Rule::operand_size_must_match, first + i,
            "must be 8, 6 or 4 registers, as the format in cbsz or blgp asks"};
  }
  const int sum = first + 2;
  if (subject.slot(sum).kind != SlotKind::matrix_sum) return {};
  const Operand& result = subject[0];
  if (subject[sum].is_constant()) {
    if (subject.has(Feature::cdna2)) return {};
    return {Rule::operand_must_be_accumulator, sum, "gfx908 misreads a constant here; it must be AGPRs"};
  }
  if (subject[sum].file() != result.file()) {
    return {Rule::register_must_suit_operand, sum, "must be in the same register file as the result"};
  }
  if (result.dwords() > 4 && overlap(result, subject[sum]) && !is_register(result, subject[sum].reg())) {
    return {Rule::registers_must_not_overlap, sum, "must be the result's registers, or none of them"};
  }
  return {};
}

[[gnu::noinline]] constexpr Violation interpolation(const Subject& subject) {
  const InterpFields& fields = subject.instruction.fields.interp;
  if (fields.attribute > 32 || fields.channel > 3 || fields.wait_exp > 7 || fields.wait_vdst > 15 ||
      fields.wait_vsrc > 1) {
    return {Rule::field_must_be_in_range, Violation::no_slot,
            "the limits are attribute 32, channel 3, wait_exp 7, wait_vdst 15 and wait_vsrc 1"};
  }
  if (subject.format == Format::ldsdir) return {};

  if (fields.high && subject.format != Format::vop3) {
    return {Rule::field_not_allowed, Violation::no_slot, "only the 16-bit interpolations take high"};
  }
  if (const Violation found = immediates(subject)) return found;
  if (const Violation found = source_modifiers(subject)) return found;
  return result_modifiers(subject, fields.clamp, fields.omod, fields.op_sel);
}

constexpr Violation vector_form(const Subject& subject) {
  const Form form = subject.instruction.form;
  if (form == Form::sdwa) return sdwa_form(subject);
  if (const Violation found = is_dpp16(form) || is_dpp8(form) ? dpp_form(subject) : Violation{}) return found;
  return is_long(subject) ? Violation{} : short_form(subject);
}

[[gnu::noinline, gnu::flatten]] constexpr Violation vector_alu(const Subject& subject) {
  if (const Violation found = form_exists(subject)) return found;
  if (subject.row.has(flag::interpolation)) return interpolation(subject);
  const ValuFields& fields = subject.instruction.fields.valu;
  if (const Violation found = subject.row.signature.slot_data[0].is_optional() ? compare_to_exec(subject) : Violation{})
    return found;
  if (const Violation found = vector_form(subject)) return found;
  if (const Violation found = source_modifiers(subject)) return found;
  if (!same(fields, {}) || subject.format == Format::vop3p) {
    if (const Violation found = result_modifiers(subject, fields.clamp, fields.omod, fields.op_sel)) return found;
    if (const Violation found = unused_fields(subject)) return found;
  }
  if (!subject.constants.empty()) {
    if (const Violation found = literals(subject, literal_refusal(subject))) return found;
    if (const Violation found = restricted_constants(subject)) return found;
  }
  if (const Violation found = constant_bus(subject)) return found;
  if (subject.instruction.opcode == Opcode::v_accvgpr_write_b32 && subject[1].is_in(file::scalar) &&
      !subject.has(Feature::cdna2)) {
    return {Rule::operand_must_be_vector, 1, "must be a VGPR or an inline constant on gfx908"};
  }
  return subject.row.has(flag::matrix) ? matrix(subject) : Violation{};
}

}  // namespace gpuir::amd::detail::rules
