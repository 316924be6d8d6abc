#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "gpuir/ssa/function.hpp"

namespace gpuir::ssa::detail {

/// For each value, the loop in front of which it is better computed, if any; empty if there is none at all.
/// `live` says which values count. Each that moves takes a register for the whole loop, so only a few do.
std::vector<ConstructId> plan_hoisting(const Function& function, std::span<const std::uint8_t> live);

}  // namespace gpuir::ssa::detail
