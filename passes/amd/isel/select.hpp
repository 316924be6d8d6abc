#pragma once

#include "gpuir/amd/program.hpp"
#include "gpuir/core/error.hpp"
#include "gpuir/passes/amd/driver_abi.hpp"
#include "gpuir/passes/ssa/matrix_layout.hpp"
#include "gpuir/passes/ssa/prepare.hpp"
#include "gpuir/ssa/function.hpp"

namespace gpuir::amd {

struct SelectOptions {
  /// Reach buffers through descriptors, so that a load out of bounds gives zero and a store does nothing.
  bool robust = false;
  /// If given, even a compute shader is compiled for a driver. The other stages have a default.
  const DriverAbi* abi = nullptr;
};

/// What `ssa::prepare` must leave for `select_instructions`.
ssa::PrepareOptions prepare_options(const Target& target, WaveSize wave, const SelectOptions& options = {});

/// How `matrix_fma` must find its operands; nothing if the target has no matrix unit.
std::optional<ssa::MatrixLayout> matrix_layout(const Target& target, WaveSize wave);

/// Turns a prepared function into machine IR on virtual registers, with its control flow in terms of `exec`.
Result<Program> select_instructions(const ssa::Function& function, const Target& target, WaveSize wave,
                                    const SelectOptions& options = {});

}  // namespace gpuir::amd
