#pragma once

#include "gpuir/passes/amd/flow/graph.hpp"

namespace gpuir::amd::detail::flow {

struct HazardSettings {
  bool xnack = true;  ///< Ignored on a target that cannot replay.
  bool cautious = true;
  bool record_faults = false;
};

/// Puts each cure right before the instruction that needs it, where it covers the most.
Plan plan_cures(Graph& graph, const HazardSettings& settings);

/// The workarounds that are no matter of distance. Apply them before planning cures, which their code may need.
Plan plan_rewrites(const Graph& graph);

/// Whether a `v_mad_u64_u32` or `v_mad_i64_i32` has MADIntraFwdBug.
bool has_mad_forwarding_bug(const Step& step, const Target& target);

}  // namespace gpuir::amd::detail::flow
