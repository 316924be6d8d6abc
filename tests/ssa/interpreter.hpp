#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

#include "gpuir/passes/ssa/divergence.hpp"

namespace gpuir::testing {

struct SsaLaunch {
  std::array<std::uint32_t, 3> groups{1, 1, 1};
  std::map<std::uint32_t, std::string> buffers{};  ///< By binding. The elements of an array take the next bindings.
  std::string push_constants{};
  unsigned subgroup_size = 8;
};

/// The global address at which the interpreter shows a binding.
constexpr std::uint64_t address_of_binding(std::uint32_t binding) { return std::uint64_t{binding + 1} << 32U; }

/// Runs a verified function, a whole workgroup in step. Throws std::runtime_error at an access that is out of bounds or
/// less aligned than it claims, and, given `divergence`, where lanes part although the analysis says they cannot.
void interpret(const ssa::Function& function, SsaLaunch& launch, const ssa::Divergence* divergence = nullptr);

}  // namespace gpuir::testing
