#pragma once

#include "gpuir/amd/program.hpp"

namespace gpuir::amd::detail {

/// Gives each instruction of an allocated program the shortest form that its registers allow. One with no legal form
/// keeps its own, for validation to report.
void select_forms(Program& program, bool has_parts);

}  // namespace gpuir::amd::detail
