// Exact liveness costs the number of blocks times the values that live across them, which is quadratic in a deep nest.
// So where far more values pass through many blocks than the registers could hold, most are spilled beforehand, by
// their lifetimes alone.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include "gpuir/passes/machine/liveness.hpp"
#include "gpuir/passes/machine/spilling/lifetimes.hpp"

namespace gpuir::machine::detail {

/// A value that is live into fewer blocks is left to exact liveness.
inline constexpr std::uint32_t many_blocks = 32;

/// Those of `values` to give up so that the rest of them in `file` never need more than `limit` registers.
template <Model M>
std::vector<ValueId> thin_out(const Program<typename M::Isa>& program, std::span<const Value> values,
                              std::span<const Lifetime> lifetimes, RegisterFile file, unsigned limit) {
  using Event = std::pair<std::uint32_t, ValueId>;
  std::vector<Event> starts;
  for (const auto [id, register_class] : values) {
    if (presses_on<M>(register_class.file, file) && lifetimes[id.index].can_spill)
      starts.emplace_back(lifetimes[id.index].first, id);
  }
  std::sort(starts.begin(), starts.end());

  std::vector<ValueId> chosen;
  std::vector<bool> is_held(lifetimes.size());
  std::priority_queue<Event, std::vector<Event>, std::greater<>> ends;
  Victims victims;
  unsigned demand = 0;
  const auto release = [&](ValueId id) {
    const unsigned bytes = is_held[id.index] ? footprint<M>(program.value(id).register_class) : 0;
    is_held[id.index] = false;
    return bytes;
  };
  for (const auto& [start, id] : starts) {
    for (; !ends.empty() && ends.top().first < start; ends.pop()) demand -= release(ends.top().second);
    is_held[id.index] = true;
    demand += footprint<M>(program.value(id).register_class);
    ends.emplace(lifetimes[id.index].last, id);
    victims.add(id, lifetimes[id.index]);
    while (demand > limit * 4) {
      const ValueId victim = victims.take();
      if (is_held[victim.index]) chosen.push_back(victim);
      demand -= release(victim);
    }
  }
  return chosen;
}

/// The values to spill at once if `file` is crowded, or else none. Lifetimes overestimate the pressure, so only half as
/// much again as the budget counts as a crowd.
template <Model M>
std::vector<ValueId> find_crowd(const Program<typename M::Isa>& program, std::span<const Value> far_reaching,
                                RegisterFile file, unsigned budget) {
  const unsigned crowd = budget * 3 / 2;
  unsigned total = 0;
  for (const auto [id, register_class] : far_reaching) {
    total += presses_on<M>(register_class.file, file) ? register_class.dwords() : 0;
  }
  if (total <= crowd) return {};
  const std::vector<Lifetime> lifetimes = find_lifetimes<M>(program, Exits{program});
  if (thin_out<M>(program, far_reaching, lifetimes, file, crowd).empty()) return {};
  return thin_out<M>(program, far_reaching, lifetimes, file, budget / 4);
}

/// The values that `find_crowd` chooses from.
template <Model M>
std::vector<Value> crowd_candidates(const Program<typename M::Isa>& program) {
  constexpr std::size_t fewest_crowded_blocks = 400;  // With fewer, exact liveness is cheap at any pressure.
  if (program.blocks.size() < fewest_crowded_blocks) return {};
  return Liveness<M>::far_reaching(program, many_blocks);
}

}  // namespace gpuir::machine::detail
