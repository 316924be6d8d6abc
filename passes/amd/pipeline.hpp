#pragma once

#include <span>

#include "gpuir/passes/amd/compile.hpp"
#include "gpuir/passes/driver/machine_pass.hpp"

namespace gpuir::amd::detail {

using MachinePass = gpuir::detail::MachinePass<Program, CompileOptions>;

/// Every pass from SSA form to code that can be encoded, in order.
std::span<const MachinePass> machine_passes();

/// Validates and encodes a program that has been through the pipeline, relaxing its branches if it must.
Result<Compiled> make_object(Program& program);

}  // namespace gpuir::amd::detail
