#include "gpuir/object/ir3/codec.hpp"

#include <fmt/format.h>

#include "gpuir/ir3/decoder.hpp"
#include "gpuir/ir3/machine_text/parse.hpp"
#include "gpuir/ir3/machine_text/print.hpp"
#include "gpuir/ir3/validator.hpp"

namespace gpuir::object {

ir3::Violation find_violation(const ir3::Instruction& instruction, const ir3::Target& target) {
  return ir3::check_rules(instruction, target);
}

Status validate_program(const ir3::Program& program, ir3::Stage stage) { return ir3::validate(program, stage); }

Result<std::uint64_t> encode(const ir3::Instruction& instruction, const ir3::Target& target) {
  const ir3::Encoded encoded = ir3::encode(instruction, target.generation);
  if (encoded.fault) return Error{ErrorCode::illegal, ir3::describe(encoded.fault, instruction)};
  return encoded.word;
}

Result<std::vector<std::uint64_t>> encode(const ir3::Program& program) { return ir3::encode(program); }

Result<ir3::InlineInstruction> decode(std::uint64_t word, const ir3::Target& target) {
  if (const std::optional<ir3::InlineInstruction> found = ir3::decode(word, target.generation)) return *found;
  return Error{ErrorCode::malformed, fmt::format("{:016x} is no instruction of {}", word, name_of(target.generation))};
}

std::string to_string(const ir3::Instruction& instruction, const ir3::Target& target) {
  return ir3::to_text(instruction, target.generation);
}

Result<ir3::InlineInstruction> parse_instruction(std::string_view text, const ir3::Target& target) {
  return ir3::parse(text, target.generation);
}

std::string to_string(const ir3::Program& program) { return ir3::to_machine_text(program); }

bool is_ir3_machine_text(std::string_view text) { return ir3::is_machine_text(text); }

Result<ir3::Program> parse_ir3_program(std::string_view text) {
  Result<ir3::Program> program = ir3::parse_machine_text(text);
  if (!program) return program;
  if (const Status legal = ir3::validate(*program); !legal) return legal.errors();
  return program;
}

}  // namespace gpuir::object
