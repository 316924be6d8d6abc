// Finds the 16-bit operations that can run two at a time as packed math, and the phis that should carry them so.
#pragma once

#include <cstdint>
#include <vector>

#include "gpuir/passes/ssa/divergence.hpp"
#include "gpuir/ssa/function.hpp"

namespace gpuir::amd::detail {

/// Two operations of a pair are selected together where the later one stands; nothing reads the earlier one before.
class Pairs {
 public:
  Pairs() = default;
  /// `spread_sums`: a matrix's 16-bit sums take a register each.
  Pairs(const ssa::Function& function, const ssa::Divergence& divergent, bool spread_sums);

  /// The other half of a value's register, if it has one.
  ssa::Value partner(ssa::Value value) const { return links_.empty() ? ssa::Value{} : links_[value.index].partner; }
  bool is_high(ssa::Value value) const { return !links_.empty() && links_[value.index].is_high; }

 private:
  class Finder;

  struct Link {
    ssa::Value partner;
    bool is_high = false;
  };

  std::vector<Link> links_;
};

/// Looks through `fneg`, flipping `negated` for each.
ssa::Value strip_negation(const ssa::Function& function, ssa::Value value, bool& negated);

}  // namespace gpuir::amd::detail
