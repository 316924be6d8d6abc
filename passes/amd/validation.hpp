#pragma once

#include <string_view>

#include "gpuir/amd/program.hpp"
#include "gpuir/core/error.hpp"

namespace gpuir::amd::detail {

/// For a program that a user made.
Status validate_input(const Program& program);

/// For a program that `step` made from a valid one, so that any fault is gpuir's own.
Status validate_own_work(const Program& program, std::string_view step);

}  // namespace gpuir::amd::detail
