#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gpuir/core/error.hpp"
#include "gpuir/object/code_object.hpp"
#include "gpuir/passes/amd/flow/graph.hpp"

namespace gpuir::amd::detail::flow {

/// A byte of an object.
struct Address {
  std::uint32_t section = 0;
  std::uint32_t offset = 0;

  friend auto operator<=>(Address, Address) = default;
};

/// A kernel or a function.
struct Routine {
  Address start;
  std::uint32_t size = 0;  ///< 0 if it is not known.
  std::string name{};      ///< Empty for the code before the first symbol of a section.
  bool is_kernel = false;
  bool is_exported = false;
  WaveSize wave = wave64;
};

/// The routines of an object, in the order of their addresses. A function has the wave size `wave`.
Result<std::vector<Routine>> find_routines(const object::CodeObject& object, std::optional<WaveSize> wave);

/// A place that a wave can reach, and past which the code cannot be followed.
struct DeadEnd {
  Address address;
  ErrorCode code = ErrorCode::malformed;
  std::string message;
};

/// Decodes the functions, and the kernels that have the program's wave size, and follows their branches, calls and
/// returns. The origin of each instruction is its index into `addresses`. Bytes after the stated end of a routine are
/// not code.
std::vector<DeadEnd> recover_graph(const object::CodeObject& object, std::span<const Routine> routines, Graph& graph,
                                   std::vector<Address>& addresses);

}  // namespace gpuir::amd::detail::flow
