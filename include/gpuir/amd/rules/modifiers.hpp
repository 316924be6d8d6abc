#pragma once

#include "gpuir/amd/controls/op_sel.hpp"
#include "gpuir/amd/rules/forms.hpp"

// Which modifiers a vector ALU instruction takes, by its operands' types and its form.
namespace gpuir::amd::detail::rules {

constexpr Violation source_modifier(const Subject& subject, int index) {
  const Operand& operand = subject[index];
  const Slot& slot = subject.slot(index);
  const Form form = subject.instruction.form;
  const auto refuse = [index](const char* message) { return Violation{Rule::modifier_not_allowed, index, message}; };
  if (operand.modifiers() > (modifier::neg | modifier::abs | modifier::sext)) return refuse("unknown modifier");
  if (operand.has(modifier::sext) &&
      (form != Form::sdwa || slot.has(trait::neg_abs) || slot.role != Role::source || widens_fp8(subject))) {
    return refuse("only integer sources of SDWA take sext");
  }
  if (!operand.has(modifier::neg | modifier::abs)) return {};
  if (!slot.has(trait::neg_abs)) return refuse("only floating-point sources take neg and abs");
  if (!is_long(subject) && form != Form::sdwa && form != Form::dpp16) {
    return refuse("neg and abs need the VOP3, SDWA or DPP16 form");
  }
  // A second result takes the bits of abs.
  const bool has_carry = subject.first_operand() > 1 && subject.slot(1).role == Role::carry;
  if (subject.row.has(flag::matrix) && subject.target.generation >= Generation::gfx12 && subject.row.has(flag::clamp) &&
      (operand.has(modifier::abs) || index == subject.first_operand() + 2)) {
    return refuse("integer matrices take only neg_lo, which marks A or B as signed");
  }
  if (operand.has(modifier::abs) && (has_carry || subject.format == Format::vinterp)) {
    return refuse("this opcode takes neg but not abs");
  }
  return {};
}

constexpr Violation source_modifiers(const Subject& subject) {
  for (const int i : subject.modified) {
    if (const Violation found = source_modifier(subject, i)) return found;
  }
  return {};
}

constexpr bool has_float_result(const Subject& subject) {
  return subject.first_operand() != 0 && is_float(subject.slot(0).type);
}

constexpr bool lost_result_modifiers(const Subject& subject) {
  return subject.target.generation >= Generation::gfx12 && widens_fp8(subject);
}

constexpr Violation clamp(const Subject& subject) {
  const auto refuse = [](const char* message) {
    return Violation{Rule::clamp_not_allowed, Violation::no_slot, message};
  };
  if (subject.instruction.form == Form::sdwa) {
    if (subject.format != Format::vopc || !subject.has(Feature::sdwa_scalar)) return {};
    return refuse("an SDWA compare takes clamp on GFX8 only");
  }
  if (!subject.row.has(flag::clamp) || lost_result_modifiers(subject)) return refuse("this opcode takes no clamp");
  if (!subject.has(Feature::integer_clamp) && !has_float_result(subject)) {
    return refuse("integer results and compares take clamp from GFX8 on");
  }
  return is_long(subject) ? Violation{} : refuse("clamp needs the VOP3 or SDWA form");
}

constexpr Violation output_modifier(const Subject& subject, Omod omod) {
  const auto refuse = [](const char* message) {
    return Violation{Rule::omod_not_allowed, Violation::no_slot, message};
  };
  if (omod > Omod::div2) return refuse("omod is mul:2, mul:4 or div:2");
  const bool is_sdwa = subject.instruction.form == Form::sdwa;
  if (!subject.row.has(flag::omod) || lost_result_modifiers(subject) || (is_sdwa && !has_float_result(subject)))
    return refuse("this opcode takes no omod; those with float results do");
  if (!is_sdwa) return is_long(subject) ? Violation{} : refuse("omod needs the VOP3 form");
  return subject.has(Feature::sdwa_scalar) ? Violation{} : refuse("SDWA takes omod from GFX9 on");
}

constexpr bool is_half(const Slot& slot) { return is_16_bit(slot.type) || slot.has(trait::true16_half); }

/// The bit of `op_sel` for slot `index`. The literal of `v_fmamk_f16` has none, and shifts none.
constexpr unsigned op_sel_bit(const Signature& slots, int index) {
  if (index < slots.definition_count) return index == 0 ? 8 : 0;
  const int source = index - slots.definition_count;
  if (source > 2 || slots.slot_data[index].role != Role::source) return 0;
  return source == 2 && slots.operand(1).role == Role::literal ? 2 : 1U << source;
}

/// The bits of `op_sel` that stand for a 16-bit VGPR.
constexpr unsigned half_registers(const Subject& subject) {
  unsigned bits = 0;
  for (int i = 0; i < subject.slot_count(); ++i) {
    if (is_half(subject.slot(i)) && subject[i].is_in(file::vector)) bits |= op_sel_bit(subject.row.signature, i);
  }
  return bits;
}

[[gnu::noinline]] constexpr Violation half_select(const Subject& subject, unsigned op_sel) {
  unsigned allowed = subject.has(Feature::true16) ? half_registers(subject) : 0;
  const OpSelUse use = op_sel_use(subject.instruction.opcode, subject.target, subject.wave);
  if (is_long(subject) && use.meaning != OpSelUse::named_halves) allowed = use.bits;
  if ((op_sel & ~allowed) == 0) return {};
  return {Rule::op_sel_not_allowed, Violation::no_slot,
          "this operand has no high half to select, in this form and on this target"};
}

constexpr Violation result_modifiers(const Subject& subject, bool clamps, Omod omod, unsigned op_sel) {
  if (const Violation found = clamps ? clamp(subject) : Violation{}) return found;
  if (const Violation found = omod != Omod::none ? output_modifier(subject, omod) : Violation{}) return found;
  return op_sel != 0 ? half_select(subject, op_sel) : Violation{};
}

/// A field that the form cannot hold would be dropped without a word.
constexpr Violation unused_fields(const Subject& subject) {
  const ValuFields& fields = subject.instruction.fields.valu;
  const Form form = subject.instruction.form;
  const auto refuse = [](const char* message) {
    return Violation{Rule::field_not_allowed, Violation::no_slot, message};
  };
  if (form != Form::sdwa && !same(fields.sdwa, {})) return refuse("selects need the SDWA form");
  if (!is_dpp16(form) && !is_dpp8(form) && !same(fields.dpp, {})) return refuse("DPP controls need a DPP form");
  if (const unsigned changed = fields.op_sel_hi ^ default_fields(subject.instruction.opcode).valu.op_sel_hi) {
    const OpSelUse use = op_sel_use(subject.instruction.opcode, subject.target, subject.wave);
    if (use.meaning != OpSelUse::packed || (changed & ~use.bits) != 0) {
      return refuse("op_sel_hi has one bit for each packed source of a VOP3P opcode; the others keep their default");
    }
  }
  const Opcode opcode = subject.instruction.opcode;
  if (fields.bitop3 != 0 && opcode != Opcode::v_bitop3_b16 && opcode != Opcode::v_bitop3_b32) {
    return refuse("only v_bitop3_b16 and v_bitop3_b32 take bitop3");
  }
  if ((fields.cbsz | fields.abid | fields.blgp) != 0 &&
      !(subject.row.has(flag::matrix) && subject.has(Feature::cdna1))) {
    return refuse("only MFMA opcodes take cbsz, abid and blgp");
  }
  return {};
}

}  // namespace gpuir::amd::detail::rules
