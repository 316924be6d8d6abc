#pragma once

#include <optional>

#include "gpuir/core/error.hpp"
#include "gpuir/ir3/program.hpp"
#include "gpuir/passes/ssa/prepare.hpp"
#include "gpuir/ssa/function.hpp"

namespace gpuir::ir3::detail {

/// The fibers of a subgroup. A ballot of the SSA IR has 64 bits, so a shader that can tell has waves of this size.
inline constexpr unsigned subgroup_size = 64;

/// The wave size of a function that has not been prepared yet.
Result<unsigned> choose_wave_size(const ssa::Function& function, std::optional<unsigned> wanted);

ssa::PrepareOptions prepare_options(const Target& target, const ssa::Function& function, bool robust);

/// `function` must be prepared with those options. Every source of the result is a register, for later passes to fold.
Result<Program> select_instructions(const ssa::Function& function, const Target& target, unsigned wave_size);

}  // namespace gpuir::ir3::detail
