#pragma once

#include <array>
#include <cstdint>

#include "gpuir/passes/amd/flow/counters.hpp"
#include "gpuir/passes/amd/flow/step.hpp"

namespace gpuir::amd::detail::flow {

/// What is assumed of the address of a `flat_` instruction.
enum class FlatAddresses : std::uint8_t {
  generic,
  global,
  /// Global as far as the existing waits are judged, but generic for a new one. Before GFX9, compilers reach global
  /// memory through `flat_` and wait accordingly, and the code does not show which addresses they knew to be global.
  probably_global,
};

/// Operations of one queue finish in the order of their issue. Different queues on one counter overtake each other.
enum class Queue : std::uint8_t {
  unordered,
  memory,
  lds,
  gds,
  message,
  store_data,
  gds_data,
  color_export,
  position_export,
  parameter_export,
  parameter_load,
};

/// What must not be touched until an operation has finished.
enum class Holds : std::uint8_t { results, data, vector_sources };

/// Loads of one path write their registers in order, so one may overwrite the result of another without a wait.
enum class WritePath : std::uint8_t { none, plain, sampler, bvh };

/// One increment of a counter.
struct Operation {
  Counter counter{};
  Queue queue{};
  Holds holds = Holds::results;
};

/// The counters that an instruction increments.
class Operations {
 public:
  Operations(const Step& step, const Target& target, FlatAddresses flat);

  const Operation* begin() const { return operations_.data(); }
  const Operation* end() const { return operations_.data() + size_; }

 private:
  void add(Operation operation) { operations_[size_++] = operation; }
  void add_vector_memory(const Step& step, const Target& target, FlatAddresses flat);

  std::array<Operation, 2> operations_{};
  std::uint8_t size_ = 0;
};

inline constexpr Kinds counted_kinds =
    is::smem | is::vmem | is::ds | is::ldsdir | is::exp | is::message | is::late_scalar;

/// Where scalar loads and messages count.
inline Counter scalar_counter(const Target& target) {
  return target.has(Feature::split_counters) ? Counter::km : Counter::ds;
}

inline bool may_reach_lds(const Step& step, FlatAddresses flat) {
  return step.is(is::flat) && flat == FlatAddresses::generic;
}

/// The path of a result that comes from memory rather than LDS.
WritePath write_path(const Step& step, const Target& target);

}  // namespace gpuir::amd::detail::flow
