#include "gpuir/passes/ir3/isel/selection.hpp"

#include <string>

namespace gpuir::ir3::detail {

/// A dispatch has at most 65,535 workgroups along each axis.
constexpr std::uint32_t largest_workgroup_id = 65534;

namespace {

/// A wave may serve several views, so here the view index counts as a value that each fiber has for itself.
ssa::Divergence divergence_of(const ssa::Function& function) {
  const auto is_view_index = [](const ssa::Instruction& instruction) {
    return instruction.op == ssa::Op::system_value && instruction.system_value() == ssa::SystemValue::view_index;
  };
  if (std::ranges::none_of(function.instructions, is_view_index)) return ssa::Divergence{function};
  ssa::Function copy = function;
  for (ssa::Instruction& instruction : copy.instructions) {
    if (is_view_index(instruction)) instruction.index = static_cast<std::uint32_t>(ssa::SystemValue::vertex_index);
  }
  return ssa::Divergence{copy};
}

}  // namespace

Selection::Selection(const ssa::Function& function, Program& program)
    : Emitter(program),
      function(function),
      divergent(divergence_of(function)),
      selected_(function.size()),
      ranges_(largest_workgroup_id),
      consts_(program) {
  for (const ssa::Instruction& instruction : function.instructions) {
    for (const ssa::Value operand : function.operands(instruction)) {
      if (std::uint8_t& uses = selected_[operand.index].uses; uses < 2) ++uses;
    }
  }
}

Operand Selection::word(ssa::Value value, unsigned index) {
  const Selected& selected = selected_[value.index];
  return selected.is_inverted ? reused(Opcode::xor_b, selected.words[0], immediate(1)) : selected.words[index];
}

void Selection::define(ssa::Value value, const Words& words) {
  selected_[value.index].words = words;
  selected_[value.index].block = block;
}

void Selection::define(ssa::Value value, Truth truth) {
  define(value, truth.boolean);
  selected_[value.index].is_inverted = truth.is_inverted;
}

std::uint32_t Selection::driver_consts(ConstRange::Kind kind, std::uint32_t words, std::uint32_t binding) {
  std::vector<ConstRange>& ranges = program.kernel.consts;
  for (const ConstRange& range : ranges) {
    if (range.kind == kind && range.binding == binding) return range.first;
  }
  if (const std::optional<std::uint32_t> first = consts_.take(words)) {
    return ranges.emplace_back(ConstRange{.kind = kind, .first = *first, .words = words, .binding = binding}).first;
  }
  if (errors.empty()) {
    errors.push_back({ErrorCode::limit,
                      "push constants and the sizes and addresses of buffers need more than the " +
                          std::to_string(ConstSpace::capacity * 4) + " bytes of consts that there are",
                      function.location(origin)});
  }
  return 0;
}

void Selection::refuse(ssa::Value value, std::string_view reason) {
  const ssa::Instruction& instruction = function[value];
  std::string message = "`" + std::string{ssa::name(instruction.op)} + "` is not supported on ";
  message += program.target().name;
  if (!reason.empty()) message += ": " + std::string{reason};
  const auto says_the_same = [&](const Error& error) { return error.message == message; };
  if (std::ranges::none_of(errors, says_the_same)) {
    errors.push_back({ErrorCode::unsupported, std::move(message), function.location(value)});
  }
  const Operand zero = immediate(0, is_narrow(ssa::scalar_of(instruction.type)));
  define(value, Words{zero, zero, zero, zero});
}

}  // namespace gpuir::ir3::detail
