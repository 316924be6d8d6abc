#pragma once

#include "gpuir/passes/amd/flow/graph.hpp"
#include "gpuir/passes/amd/waits/operations.hpp"

namespace gpuir::amd::detail::flow {

struct WaitSettings {
  FlatAddresses flat = FlatAddresses::generic;
  /// Whether an indexed register access may reach any register of its file, or only the one that it names.
  bool indexing_reaches_all = true;
  bool force = false;
  bool record_faults = false;
};

/// Puts each wait as late, and makes it as weak, as it can be; a wait right before it is strengthened instead.
Plan plan_waits(const Graph& graph, const WaitSettings& settings);

}  // namespace gpuir::amd::detail::flow
