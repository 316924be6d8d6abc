#pragma once

#include "gpuir/amd/rules/slots.hpp"

namespace gpuir::amd::detail::rules {

/// The size of definition 0, where the fields decide it.
constexpr unsigned result_dwords(const Instruction& instruction, const Target& /*target*/) {
  return signature(instruction.opcode).definition(0).size;
}

/// The rules of memory and export instructions whose slots have passed `slots`.
constexpr Violation memory(const Subject& /*subject*/) { return {}; }

}  // namespace gpuir::amd::detail::rules
