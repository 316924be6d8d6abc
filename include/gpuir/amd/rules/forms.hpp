#pragma once

#include <initializer_list>

#include "gpuir/amd/controls/dpp.hpp"
#include "gpuir/amd/rules/sources.hpp"

// Which forms a vector ALU opcode has, and what each form asks of its operands.
namespace gpuir::amd::detail::rules {

constexpr bool is_short(Format format) { return format >= Format::vop1 && format <= Format::vopc; }

/// Whether the instruction has the two words of VOP3, VOP3P or VINTERP, with their source fields and modifiers.
constexpr bool is_long(const Subject& subject) {
  const Form form = subject.instruction.form;
  if (form == Form::base) return !is_short(subject.format) && subject.format != Format::vintrp;
  return form == Form::vop3 || form == Form::vop3_dpp16 || form == Form::vop3_dpp8;
}

constexpr bool has_wide_slot(const Signature& slots) {
  for (unsigned i = 0; i < slots.slot_count(); ++i) {
    if (slots.slot_data[i].size > 1) return true;
  }
  return false;
}

constexpr Violation missing_form(const char* message) { return {Rule::form_must_exist, Violation::no_slot, message}; }

constexpr bool is_one_of(const Subject& subject, std::initializer_list<Opcode> opcodes) {
  for (const Opcode opcode : opcodes) {
    if (subject.instruction.opcode == opcode) return true;
  }
  return false;
}

/// The conversions from 8-bit floats. Their SDWA form only picks the byte or the word.
constexpr bool widens_fp8(const Subject& subject) {
  using enum Opcode;
  return subject.row.feature == Feature::fp8 &&
         is_one_of(subject, {v_cvt_f32_fp8, v_cvt_f32_bf8, v_cvt_pk_f32_fp8, v_cvt_pk_f32_bf8});
}

constexpr bool has_sdwa_form(const Subject& subject) {
  const OpcodeInfo& row = subject.row;
  const bool is_gfx8 = subject.target.generation == Generation::gfx8;
  if (!is_short(subject.format) || row.has(flag::no_sdwa)) return false;
  if (has_wide_slot(row.signature)) return widens_fp8(subject);
  return row.signature.tied_operand() >= 0 ? is_gfx8 : !(is_gfx8 && row.has(flag::relative));
}

/// Opcodes that have DPP on some generations only.
constexpr bool has_lost_dpp(const Subject& subject) {
  const Generation generation = subject.target.generation;
  if (generation == Generation::gfx8) return subject.row.has(flag::relative);
  return generation >= Generation::gfx11 && is_one_of(subject, {Opcode::v_nop, Opcode::v_pk_fmac_f16});
}

constexpr Violation form_exists(const Subject& subject) {
  const Form form = subject.instruction.form;
  if (form == Form::base) return {};
  const OpcodeInfo& row = subject.row;
  if (is_long(subject) && ((lacks_vop3(subject.instruction.opcode, subject.target) && subject.format != Format::vop3) ||
                           (form == Form::vop3 && subject.format == Format::vinterp) ||
                           (subject.format == Format::vintrp && subject.target.generation < Generation::gfx8))) {
    return missing_form("this opcode has no VOP3 form");
  }
  if (form == Form::vop3) return {};
  if (form == Form::sdwa) {
    if (!subject.has(Feature::sdwa)) return missing_form("SDWA exists from GFX8 to GFX10.3");
    return has_sdwa_form(subject) ? Violation{} : missing_form("this opcode has no SDWA form");
  }
  if (!is_dpp8(form) && !is_dpp16(form)) return missing_form("this is not a form");
  if (!subject.has(Feature::dpp16)) return missing_form("DPP exists from GFX8 on");
  if (is_dpp8(form) && !subject.has(Feature::dpp8)) return missing_form("DPP8 exists from GFX10 on");
  if ((is_long(subject) || subject.format == Format::vopc) && !subject.has(Feature::vop3_dpp)) {
    return missing_form("VOP3 and compares take DPP from GFX11 on");
  }
  if (row.has(flag::no_dpp | flag::interpolation | flag::matrix) || has_lost_dpp(subject) ||
      (!is_long(subject) && !is_short(subject.format)) ||
      (has_wide_slot(row.signature) && !subject.has(Feature::dpp64))) {
    return missing_form("this opcode has no such DPP form");
  }
  return {};
}

/// The short forms have no field for a lane mask. One without a register yet is left to the allocator.
constexpr Violation lane_masks_are_vcc(const Subject& subject) {
  for (const int i : subject.scalars) {
    if (!subject[i].has_register() || is_register(subject[i], reg::vcc)) continue;
    if (const Slot& slot = subject.slot(i); slot.kind == SlotKind::lane_mask && slot.fixed == Fixed::none) {
      return {Rule::lane_mask_must_be_vcc, i, "must be vcc; other lane masks need the VOP3 form"};
    }
  }
  return {};
}

/// With true16, the top bit of a short form's 8-bit register number picks the half.
constexpr Violation halves_are_low_registers(const Subject& subject) {
  for (const int i : subject.vectors) {
    if (subject[i].reg().address < reg::vgpr(128).address || !subject[i].has_register()) continue;
    if (is_16_bit(subject.slot(i).type) || (subject.slot(0).size == 2 && i != 0 && widens_fp8(subject))) {
      return {Rule::half_register_must_be_below_v128, i, "a 16-bit operand above v127 needs the VOP3 form"};
    }
  }
  return {};
}

/// VOP1, VOP2 and VOPC, with or without DPP.
constexpr Violation short_form(const Subject& subject) {
  for (const int i : subject.from(subject.first_operand() + 1) - subject.vectors) {
    if (subject.slot(i).kind == SlotKind::source) {
      return {Rule::second_source_must_be_vgpr, i, "must be a VGPR outside the VOP3 form"};
    }
  }
  if (const Violation found = lane_masks_are_vcc(subject)) return found;
  return subject.has(Feature::true16) ? halves_are_low_registers(subject) : Violation{};
}

constexpr Violation sdwa_form(const Subject& subject) {
  const SdwaFields& fields = subject.instruction.fields.valu.sdwa;
  const bool is_compare = subject.format == Format::vopc;
  if (fields.dst_sel > Select::dword || fields.src0_sel > Select::dword || fields.src1_sel > Select::dword ||
      fields.dst_unused > Unused::preserve) {
    return {Rule::field_must_be_in_range, Violation::no_slot, "an SDWA select is a byte, a word or the dword"};
  }
  if ((is_compare || widens_fp8(subject)) && (fields.dst_sel != Select::dword || fields.dst_unused != Unused::pad)) {
    return {Rule::field_not_allowed, Violation::no_slot, "this opcode takes no dst_sel or dst_unused"};
  }
  if (subject.format == Format::vop1 && fields.src1_sel != Select::dword) {
    return {Rule::field_not_allowed, Violation::no_slot, "src1_sel needs a second source"};
  }
  for (const int i : subject.operands() - subject.vectors) {
    if (subject.slot(i).kind != SlotKind::source) continue;
    if (!subject.has(Feature::sdwa_scalar) || is_register(subject[i], reg::lds_direct)) {
      return {Rule::sdwa_source_must_be_vgpr, i, "must be a VGPR; SDWA takes SGPRs and constants from GFX9 on"};
    }
  }
  if (subject.row.signature.tied_operand() >= 0 && fields.dst_sel != Select::dword) {
    return {Rule::field_not_allowed, Violation::no_slot, "an opcode that adds to its result must write the dword"};
  }
  return is_compare && subject.has(Feature::sdwa_scalar) ? Violation{} : lane_masks_are_vcc(subject);
}

constexpr Violation dpp_controls(const Subject& subject) {
  const DppFields& fields = subject.instruction.fields.valu.dpp;
  if (is_dpp8(subject.instruction.form)) {
    if (fields.control >> 24 != 0) {
      return {Rule::dpp_pattern_must_exist_on_target, Violation::no_slot, "DPP8 picks each lane from 0 to 7"};
    }
    if (fields.row_mask == 0xf && fields.bank_mask == 0xf && !fields.bound_ctrl) return {};
    return {Rule::field_not_allowed, Violation::no_slot, "DPP8 has no row_mask, bank_mask or bound_ctrl"};
  }
  if (!dpp::is_pattern(fields.control, subject.target)) {
    return {Rule::dpp_pattern_must_exist_on_target, Violation::no_slot, "the target has no such DPP pattern"};
  }
  if (has_wide_slot(subject.row.signature) && (fields.control & ~0xfU) != dpp::row_newbcast(0)) {
    return {Rule::dpp_pattern_must_exist_on_target, Violation::no_slot, "64-bit DPP takes only row_newbcast"};
  }
  if (fields.row_mask > 0xf || fields.bank_mask > 0xf) {
    return {Rule::field_must_be_in_range, Violation::no_slot, "row_mask and bank_mask are 0 to 15"};
  }
  if (!fields.fetch_inactive || subject.has(Feature::dpp_row_share)) return {};
  return {Rule::field_not_allowed, Violation::no_slot, "fi exists from GFX10 on"};
}

constexpr Violation dpp_form(const Subject& subject) {
  const int first = subject.first_operand();
  if (first < subject.slot_count() && !subject[first].is_in(file::vector)) {
    return {Rule::dpp_source_must_be_vgpr, first, "the first source of DPP must be a VGPR"};
  }
  if (first + 1 < subject.slot_count() && subject.slot(first + 1).kind == SlotKind::source &&
      !subject[first + 1].is_in(file::vector) && !subject.has(Feature::dpp_scalar_src1)) {
    return {Rule::dpp_source_must_be_vgpr, first + 1, "the second source of DPP must be a VGPR before GFX11.5"};
  }
  const bool takes_only_vgprs =
      subject.row.has(flag::dot) && subject.format == Format::vop3p && !is_packed(subject.slot(first).type);
  for (int i = first + 1; i < subject.slot_count(); ++i) {
    const bool is_second_of_mix = i == first + 1 && subject.row.has(flag::mixed_precision);
    if ((takes_only_vgprs || is_second_of_mix) && !subject[i].is_in(file::vector)) {
      return {Rule::dpp_source_must_be_vgpr, i, "must be a VGPR in this opcode's DPP form"};
    }
  }
  return dpp_controls(subject);
}

/// Constants that are inline elsewhere, but that LLVM refuses in these places.
constexpr Violation restricted_constants(const Subject& subject) {
  const Form form = subject.instruction.form;
  for (const int i : subject.constants) {
    const Type type = subject.slot(i).type;
    const auto refuse = [i](const char* message) { return Violation{Rule::literal_not_allowed, i, message}; };
    if (type == Type::f16 && form == Form::vop3 && !subject.has(Feature::alu16)) {
      return refuse("VOP3 takes 16-bit constants from GFX8 on");
    }
    if (type == Type::b16 && form != Form::base && form != Form::vop3 &&
        subject[i].bits() == inline_floats.back().f32) {
      return refuse("a 16-bit integer source of SDWA or DPP cannot be 1/(2 pi)");
    }
    if (subject.instruction.opcode == Opcode::v_pk_fmac_f16 && subject.has(Feature::true16) &&
        inline_code(subject[i], type, subject.target).value_or(0) >= code_of_first_float) {
      return refuse("from GFX11 on this opcode repeats an inline float in both halves; force a literal");
    }
    const bool selects_lane =
        i == subject.first_operand() + 1 && is_one_of(subject, {Opcode::v_readlane_b32, Opcode::v_writelane_b32});
    if (selects_lane && takes_literal_word(subject, i))
      return refuse("the lane must be a register or an inline constant");
  }
  return {};
}

/// Why the instruction's form has no room for a literal; null if it has.
constexpr const char* literal_refusal(const Subject& subject) {
  const Form form = subject.instruction.form;

  if (form != Form::base && form != Form::vop3) return "SDWA and DPP take no literal; move it to a register";
  if (!is_long(subject) || subject.has(Feature::vop3_literal)) return nullptr;
  return "VOP3 takes no literal before GFX10; move it to a register";
}

}  // namespace gpuir::amd::detail::rules
