#pragma once

#include <string>

#include "gpuir/amd/rules/alu.hpp"
#include "gpuir/amd/rules/memory.hpp"
#include "gpuir/amd/rules/pseudo.hpp"
#include "gpuir/amd/rules/vopd.hpp"
#include "gpuir/core/why.hpp"

// Whether one instruction is legal. The typed builder asks at compile time; the validator, the assembler and the
// passes ask at run time. Operands may be virtual, pinned or physical: a rule about registers waits until there is one.
namespace gpuir::amd {

namespace detail::rules {

inline constexpr Violation needless_form = missing_form("only vector ALU opcodes have other forms");

[[gnu::noinline]] constexpr Violation scattered_image(Subject& subject) {
  const JoinedSlots joined{subject};
  if (const Violation found = slots(subject)) return found;
  return subject.instruction.form != Form::base ? needless_form : memory(subject);
}

/// The rules that hold in every form but VOPD.
constexpr Violation any_form(Subject& subject, bool exists) {
  if (subject.format == Format::pseudo) return pseudo(subject);
  if (subject.instruction.form == Form::vopd) return dual_issue(subject);
  if (!exists) return missing_opcode;
  if (const Violation found = slot_count(subject)) return found;
  if (subject.instruction.operand_count != subject.row.signature.operand_count) return scattered_image(subject);
  if (const Violation found = slots(subject)) return found;
  if (is_valu(subject.format)) return {};
  if (subject.instruction.form != Form::base) return needless_form;
  if (is_salu(subject.format)) return scalar_alu(subject);
  return subject.format == Format::ldsdir ? interpolation(subject) : memory(subject);
}

constexpr bool is_free_lane_mask(const Subject& subject, int index) {
  return subject.slot(index).kind == SlotKind::lane_mask && subject[index].is_value() && !subject[index].has_register();
}

constexpr bool has_free_lane_mask(const Subject& subject) {
  for (const int i : subject.scalars) {
    if (is_free_lane_mask(subject, i)) return true;
  }
  return false;
}

/// Pins the lane masks that only `vcc` can hold in the instruction's form.
constexpr Violation pin_lane_masks(Instruction& instruction, const Subject& subject) {
  const bool any_result = instruction.form == Form::sdwa && subject.format == Format::vopc;
  if (is_long(subject) || (any_result && subject.has(Feature::sdwa_scalar))) return {};
  for (int i = 0; i < subject.slot_count(); ++i) {
    if (is_free_lane_mask(subject, i)) instruction.slot_data[i].set_register(reg::vcc);
  }
  return {};
}

constexpr Violation choose_form(Instruction& instruction, const Subject& subject) {
  const Form given = instruction.form;
  const Form narrow = is_dpp16(given) ? Form::dpp16 : is_dpp8(given) ? Form::dpp8 : Form::base;
  const Form wide = is_dpp16(given) ? Form::vop3_dpp16 : is_dpp8(given) ? Form::vop3_dpp8 : Form::vop3;
  const auto attempt = [&](Form form) {
    instruction.form = form;
    return vector_alu(subject);
  };
  if (given == Form::sdwa || (!is_short(subject.format) && subject.format != Format::vintrp)) {
    const Violation found = attempt(given == Form::sdwa ? given : narrow == Form::base ? narrow : wide);
    return found || given != Form::sdwa ? found : pin_lane_masks(instruction, subject);
  }
  // The allocator may put a lane mask anywhere, so it is pinned only as a last resort.
  const bool is_free = has_free_lane_mask(subject);
  if (is_free && !attempt(wide)) return {};
  const Violation in_narrow = attempt(narrow);
  if (!in_narrow) return is_free ? pin_lane_masks(instruction, subject) : in_narrow;
  const Violation in_wide = attempt(wide);
  if (in_wide.rule != Rule::form_must_exist) return in_wide;
  instruction.form = narrow;
  return in_narrow;
}

}  // namespace detail::rules

/// The first rule that `instruction` breaks in the form that it names.
[[gnu::noinline, gnu::flatten]] constexpr Violation check_rules(const Instruction& instruction, const Target& target,
                                                                WaveSize wave) {
  const OpcodeInfo& row = info(instruction.opcode);
  const std::uint16_t cell = detail::cell(instruction.opcode, target);
  detail::rules::Subject subject{instruction, target, wave, row, detail::format_of(row, cell)};
  if (const Violation found = detail::rules::any_form(subject, cell != detail::no)) return found;
  return is_valu(subject.format) && instruction.form != Form::vopd ? detail::rules::vector_alu(subject) : Violation{};
}

/// Gives `instruction` its shortest legal form, or returns the rule that its most general form breaks. It picks between
/// `base` and `vop3`, `dpp16` and `vop3_dpp16`, or `dpp8` and `vop3_dpp8`; SDWA and VOPD stay what they are.
///
/// A lane mask without a register gets VOP3 where that is legal, and is otherwise pinned to `vcc`. Call it again after
/// register allocation.
[[gnu::noinline, gnu::flatten]] constexpr Violation select_form(Instruction& instruction, const Target& target,
                                                                WaveSize wave) {
  const OpcodeInfo& row = info(instruction.opcode);
  const std::uint16_t cell = detail::cell(instruction.opcode, target);
  detail::rules::Subject subject{instruction, target, wave, row, detail::format_of(row, cell)};
  if (const Violation found = detail::rules::any_form(subject, cell != detail::no)) return found;
  if (!is_valu(subject.format) || instruction.form == Form::vopd) return {};
  return detail::rules::choose_form(instruction, subject);
}

/// The message with its slot, such as `operand 1: must be a VGPR`. Definitions and operands each count from 0.
inline std::string describe(const Violation& violation, const Instruction& instruction) {
  return std::string{gpuir::detail::why(violation, instruction.definition_count, "").text} + violation.message;
}

}  // namespace gpuir::amd
