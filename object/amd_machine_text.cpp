#include "gpuir/object/amd_machine_text.hpp"

#include "gpuir/amd/machine_text/parse.hpp"
#include "gpuir/amd/machine_text/print.hpp"
#include "gpuir/amd/validator.hpp"

namespace gpuir::object {

std::string to_machine_text(const amd::Program& program) { return amd::to_machine_text(program); }

bool is_machine_text(std::string_view text) { return amd::is_machine_text(text); }

Result<amd::Program> parse_machine_text(std::string_view text) { return amd::parse_machine_text(text); }

Status validate_program(const amd::Program& program, amd::Stage stage, bool locate) {
  return amd::detail::validate(program, stage, locate);
}

}  // namespace gpuir::object
