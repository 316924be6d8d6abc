#include "gpuir/passes/ssa/demotion.hpp"

#include "gpuir/ssa/image.hpp"

namespace gpuir::ssa::detail {
namespace {

bool is_harmless_in_any_lane(const Function& function, const Instruction& instruction) {
  const auto is_constant = [&](Value value) { return !value || function[value].op == Op::constant; };
  if (info(instruction.op).attributes == Attributes::image) {
    const ImageOperands operands = image_operands(function, instruction);
    return is_constant(operands.element) && is_constant(operands.sampler_element);
  }
  switch (instruction.op) {
    case Op::load:
      // A storage buffer may be too short for even a constant address.
      return is_constant(instruction.args[0]) && is_constant(instruction.args[1]) &&
             instruction.space != Space::global &&
             (instruction.space != Space::buffer || function.interface.buffers[instruction.index].uniform);
    case Op::get:
    case Op::set: return is_constant(instruction.args[0]);
    case Op::end_loop:
    case Op::buffer_size:
    case Op::sample_position: return false;
    case Op::phi:
    case Op::construct:
    case Op::demote:
    case Op::is_helper:
    case Op::output: return true;
    default: return instruction.is_placeless() || has(instruction.op, trait::pure | trait::stable | trait::control);
  }
}

}  // namespace

Demotions::Demotions(const Function& function) : function_(function) {
  if (function.interface.stage != Stage::fragment) return;
  for (const Value value : function.values()) {
    if (!is_harmless_in_any_lane(function, function[value])) guarded_until_ = value.index + 1;
    if (needs_helpers(function[value])) helped_until_ = value.index + 1;
  }
}

bool Demotions::only_demotes(const Construct& construct) const {
  if (function_.interface.stage != Stage::fragment || !function_.phis(construct.end).empty()) return false;
  bool demotes = false;
  for (Value at{construct.begin.index + 1}; at < construct.end; ++at.index) {
    const Instruction& instruction = function_[at];
    if (instruction.is_placeless() || at == construct.middle) continue;
    if (at > construct.middle) return false;
    if (instruction.op == Op::demote && function_.constant(instruction.args[0]) == 1) {
      demotes = true;
    } else if (instruction.op != Op::break_ || guarded_until_ > at.index ||
               helped_until_ > function_[instruction.construct()].end.index) {
      return false;
    }
  }
  return demotes;
}

}  // namespace gpuir::ssa::detail
