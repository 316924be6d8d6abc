#pragma once

#include <cstdint>
#include <span>

#include "gpuir/core/error.hpp"
#include "gpuir/object/ir3/shader.hpp"

// Finds and cures what is wrong with Adreno code from any source. See docs/ir3-simulator.md.
namespace gpuir::ir3 {

/// Every finding, in the order of the code: illegal instructions, missing delay slots and flags, and a description
/// that gives the driver too little. `places` locates each word; by default that is its byte offset in the code.
Status check(const object::Ir3Shader& shader, std::span<const Location> places = {});

/// The same shader with the delay slots, `(ss)`, `(sy)`, `(jp)` and branch stack that it lacks. It keeps what it has.
/// Any other finding of `check` is an error.
Result<object::Ir3Assembly> fix(const object::Ir3Assembly& assembly);

/// The most addresses at which fibers may be parked at one time.
Result<std::uint32_t> needed_branch_stack(const object::Ir3Shader& shader);

}  // namespace gpuir::ir3
