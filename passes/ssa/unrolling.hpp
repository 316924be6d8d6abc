// Decides which loops are unrolled. `simplify` does the unrolling, by walking the body once for each trip.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "gpuir/ssa/function.hpp"

namespace gpuir::ssa::detail {

/// The bits of a value from before a loop, if they are known as the loop is entered.
using KnownValues = std::function<std::optional<std::uint64_t>(Value)>;

/// How many times the code at some place is copied by the loops around it that are being unrolled.
struct Copies {
  std::uint64_t all = 1;
  std::uint64_t unasked = 1;  ///< By the loops without a hint.
};

struct Unrolling {
  std::uint32_t trips = 0;   ///< How often the loop goes round before one of its tests leaves it for certain.
  std::uint32_t copies = 1;  ///< Of its body: one more if much of that comes before the test.
};

class UnrollPolicy {
 public:
  /// No more loops are unrolled once the copies come to this many instructions.
  static constexpr std::uint64_t most_growth = 1U << 17U;

  explicit UnrollPolicy(const Function& function);

  /// Nothing if the loop is not worth unrolling, or cannot be counted.
  std::optional<Unrolling> decide(ConstructId loop, const KnownValues& known, Copies copies) const;
  /// Whether some loop is worth it by the function's own constants.
  bool finds_work() const;

 private:
  std::uint64_t most_copies(const Construct& loop, Copies copies) const;

  const Function& function_;
  std::vector<Value> computed_indices_;  // the gets and sets that have one, in order
};

}  // namespace gpuir::ssa::detail
