#include "gpuir/passes/ir3/check/decoded.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpuir/object/ir3/codec.hpp"

namespace gpuir::ir3::detail {

DecodedShader::DecodedShader(const object::Ir3Shader& shader, std::span<const Location> places)
    : program(*shader.target), code_(shader.code), places_(places) {
  program.properties.stage = Stage::lowered;
  program.kernel = shader.kernel;
  for (std::uint32_t step = 0; step < code_.size(); ++step) {
    const Result<InlineInstruction> decoded = object::decode(code_[step], program.target());
    if (!decoded) findings_.emplace_back(step, Error{decoded.error().code, decoded.error().message, location(step)});
    instructions_.push_back(decoded ? program.clone(*decoded) : program.make(Opcode::nop, 0, 0));
    instructions_.back()->origin = step;
  }
  if (code_.empty()) findings_.emplace_back(0, Error{ErrorCode::illegal, "there is no code; the least is `end`"});
  label_targets();
}

/// A target outside the code stays a distance.
void DecodedShader::label_targets() {
  const auto target_of = [&](const Instruction& instruction) -> std::size_t {
    if (!info(instruction.opcode).has(flag::branch)) return code_.size();
    return static_cast<std::uint32_t>(instruction.origin + instruction.operands().back().bits());
  };
  std::vector<bool> is_target(code_.size());
  for (const Instruction* instruction : instructions_) {
    if (target_of(*instruction) < code_.size()) is_target[target_of(*instruction)] = true;
  }
  std::vector<BlockId> blocks;
  for (Instruction* instruction : instructions_) {
    blocks.push_back(blocks.empty() || is_target[blocks.size()] ? program.add_block() : blocks.back());
    program[blocks.back()].instructions.push_back(instruction);
  }
  for (Instruction* instruction : instructions_) {
    if (const std::size_t target = target_of(*instruction); target < code_.size()) {
      instruction->operands().back() = Operand::label(blocks[target]);
    }
  }
}

Location DecodedShader::location(std::uint32_t step) const {
  return step < places_.size() ? places_[step] : Location::at_byte(step * 8);
}

std::string DecodedShader::text(std::uint32_t step) const {
  const Result<InlineInstruction> decoded = object::decode(code_[step], program.target());
  return decoded ? object::to_string(*decoded, program.target()) : fmt::format("{:016x}", code_[step]);
}

std::string DecodedShader::mention(std::uint32_t step) const {
  const Location place = location(step);
  return fmt::format("`{}` at {} {}", text(step), place.line != 0 ? "line" : "byte",
                     place.line != 0 ? place.line : place.offset);
}

void DecodedShader::report(std::uint32_t step, std::string_view problem) {
  findings_.emplace_back(step, Error{ErrorCode::illegal, fmt::format("`{}` {}", text(step), problem), location(step)});
}

Errors DecodedShader::take_findings() {
  std::ranges::stable_sort(findings_, {}, &std::pair<std::uint32_t, Error>::first);
  Errors errors;
  for (auto& [step, error] : findings_) errors.push_back(std::move(error));
  findings_.clear();
  return errors;
}

}  // namespace gpuir::ir3::detail
