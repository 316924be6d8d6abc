#include "gpuir/passes/amd/select_forms.hpp"

#include <algorithm>

#include "gpuir/amd/rules/forms.hpp"
#include "gpuir/object/amd_machine_text.hpp"
#include "gpuir/passes/amd/model.hpp"

namespace gpuir::amd::detail {
namespace {

// Registers decide whether a lane mask is `vcc`, and whether a short form can name a 16-bit value.
bool form_may_change(const Instruction& instruction, bool has_true16) {
  const OpcodeInfo& row = info(instruction.opcode);
  if (!rules::is_short(row.format)) return false;
  if (instruction.form == Form::base) {
    const auto is_high = [](const Operand& slot) { return slot.has_register() && slot.reg() >= reg::vgpr(128); };
    return has_true16 && std::ranges::any_of(instruction.slots(), is_high);
  }
  if (instruction.form != Form::vop3) return true;
  const auto operands = instruction.operands();
  const auto is_modified = [](const Operand& slot) { return slot.modifiers() != 0; };
  const bool compares_elsewhere =
      row.format == Format::vopc && instruction.definition(0).is_value() && instruction.definition(0).reg() != reg::vcc;
  return !compares_elsewhere && (operands.size() < 2 || operands[1].is_in(file::vector)) &&
         std::ranges::none_of(operands, is_modified);
}

}  // namespace

void select_forms(Program& program, bool has_parts) {
  const Model model{program};
  const bool has_true16 = program.target().has(Feature::true16);
  for (Block& block : program.blocks) {
    for (Instruction* const instruction : block.instructions) {
      if (has_parts) model.select_parts(*instruction);
      if (!form_may_change(*instruction, has_true16)) continue;
      const Form given = instruction->form;
      if (object::select_form(*instruction, program.target(), program.wave())) instruction->form = given;
    }
  }
}

}  // namespace gpuir::amd::detail
