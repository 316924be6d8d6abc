#pragma once

#include "gpuir/amd/rules/slots.hpp"

namespace gpuir::amd::detail::rules {

/// The rules of memory and export instructions whose slots have passed `slots`.
constexpr Violation memory(const Subject& /*subject*/) { return {}; }

}  // namespace gpuir::amd::detail::rules
