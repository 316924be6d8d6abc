#include "gpuir/passes/amd/validation.hpp"

#include <string>

#include "gpuir/object/amd_machine_text.hpp"

namespace gpuir::amd::detail {

Status validate_input(const Program& program) { return object::validate_program(program, program.properties.stage); }

Status validate_own_work(const Program& program, std::string_view step) {
  Errors errors = object::validate_program(program, program.properties.stage).errors();
  for (Error& error : errors) error = {ErrorCode::internal, "after " + std::string{step} + ": " + error.message};
  return errors;
}

}  // namespace gpuir::amd::detail
