#pragma once

#include <string>
#include <string_view>

#include "gpuir/amd/program.hpp"
#include "gpuir/amd/rules/violation.hpp"
#include "gpuir/core/error.hpp"

// Machine IR text (docs/machine-ir.md), the rules and the validator, compiled once.
namespace gpuir::object {

/// Any program, legal or not.
std::string to_string(const amd::Program& program);

/// Whether `text` starts as machine IR text does.
bool is_machine_text(std::string_view text);

/// Parses a program and validates it for its stage. Each error is at its line, which is also an instruction's `origin`.
Result<amd::Program> parse_program(std::string_view text);

/// `amd::check_rules`.
amd::Violation find_violation(const amd::Instruction& instruction, const amd::Target& target, amd::WaveSize wave);

/// `amd::select_form`.
amd::Violation select_form(amd::Instruction& instruction, const amd::Target& target, amd::WaveSize wave);

/// `amd::validate`.
Status validate_program(const amd::Program& program, amd::Stage stage);

}  // namespace gpuir::object
