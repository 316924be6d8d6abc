#pragma once

#include <cstdint>

#include "gpuir/ssa/function.hpp"

namespace gpuir::ssa::detail {

/// The bits that a reduction or scan of 32 or 64 bits starts with.
std::uint64_t reduction_identity(const Instruction& reduction);

}  // namespace gpuir::ssa::detail
