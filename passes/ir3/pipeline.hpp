#pragma once

#include <span>

#include "gpuir/passes/driver/machine_pass.hpp"
#include "gpuir/passes/ir3/compile.hpp"

namespace gpuir::ir3::detail {

using MachinePass = gpuir::detail::MachinePass<Program, CompileOptions>;

/// Every pass from SSA form to code that can be encoded, in order.
std::span<const MachinePass> machine_passes();

}  // namespace gpuir::ir3::detail
