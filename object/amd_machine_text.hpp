#pragma once

#include <string>
#include <string_view>

#include "gpuir/amd/program.hpp"
#include "gpuir/amd/stage.hpp"
#include "gpuir/core/error.hpp"

// Machine IR text (docs/machine-ir.md) and the validator, compiled once.
namespace gpuir::object {

std::string to_machine_text(const amd::Program& program);

/// Whether `text` starts as machine IR text does.
bool is_machine_text(std::string_view text);

/// Checks only the syntax. Each instruction's `origin` is its line.
Result<amd::Program> parse_machine_text(std::string_view text);

/// `amd::validate`. For a program that was just parsed, `locate` puts each fault on its instruction's line.
Status validate_program(const amd::Program& program, amd::Stage stage, bool locate = false);

}  // namespace gpuir::object
