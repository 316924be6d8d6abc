#include "gpuir/object/amd_machine_text.hpp"

#include "gpuir/amd/machine_text/parse.hpp"
#include "gpuir/amd/machine_text/print.hpp"
#include "gpuir/amd/validator.hpp"

namespace gpuir::object {

std::string to_string(const amd::Program& program) { return amd::to_machine_text(program); }

bool is_machine_text(std::string_view text) { return amd::is_machine_text(text); }

Result<amd::Program> parse_program(std::string_view text) {
  Result<amd::Program> program = amd::parse_machine_text(text);
  if (!program) return program;
  if (const Status legal = amd::validate(*program); !legal) return legal.errors();
  return program;
}

amd::Violation find_violation(const amd::Instruction& instruction, const amd::Target& target, amd::WaveSize wave) {
  return amd::check_rules(instruction, target, wave);
}

amd::Violation select_form(amd::Instruction& instruction, const amd::Target& target, amd::WaveSize wave) {
  return amd::select_form(instruction, target, wave);
}

Status validate_program(const amd::Program& program, amd::Stage stage) { return amd::validate(program, stage); }

}  // namespace gpuir::object
