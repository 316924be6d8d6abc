#pragma once

#include <cstdint>

#include "gpuir/ssa/op.hpp"

namespace gpuir::ssa::detail {

double to_real(std::uint64_t value, Type type);
/// Rounds to the nearest even float of `type`.
std::uint64_t from_real(double real, Type type);

/// The result of an operation with `trait::foldable`. `source` is the type of its first operand.
std::uint64_t evaluate(Op op, Type type, Type source, std::uint64_t a, std::uint64_t b, std::uint64_t c);

}  // namespace gpuir::ssa::detail
