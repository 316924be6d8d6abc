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

#include "gpuir/passes/machine/spilling/lifetimes.hpp"

namespace gpuir::machine::detail {

/// A value that outlives fewer blocks is left to exact liveness.
inline constexpr std::uint32_t many_blocks = 64;

/// The values to give up so that those of `file` that outlive many blocks never need more than `limit` registers.
template <Model M>
std::vector<ValueId> thin_out(const Program<typename M::Isa>& program, std::span<const Lifetime> lifetimes,
                              RegisterFile file, unsigned limit) {
  using Event = std::pair<std::uint32_t, ValueId>;
  std::vector<Event> starts;
  for (ValueId id{0}; id.index < lifetimes.size(); ++id.index) {
    const Lifetime& lifetime = lifetimes[id.index];
    if (lifetime.blocks >= many_blocks && lifetime.can_spill && program.value(id).register_class.file == file) {
      starts.emplace_back(lifetime.first, id);
    }
  }
  std::sort(starts.begin(), starts.end());

  std::vector<ValueId> chosen;
  std::vector<bool> is_held(lifetimes.size());
  std::priority_queue<Event, std::vector<Event>, std::greater<>> ends;
  Victims victims;
  unsigned demand = 0;
  const auto release = [&](ValueId id) {
    if (!is_held[id.index]) return false;
    is_held[id.index] = false;
    demand -= footprint<M>(program.value(id).register_class);
    return true;
  };
  for (const auto& [start, id] : starts) {
    for (; !ends.empty() && ends.top().first < start; ends.pop()) release(ends.top().second);
    is_held[id.index] = true;
    demand += footprint<M>(program.value(id).register_class);
    ends.emplace(lifetimes[id.index].last, id);
    victims.add(id, lifetimes[id.index]);
    while (demand > limit * 4) {
      if (const ValueId victim = victims.take(); release(victim)) chosen.push_back(victim);
    }
  }
  return chosen;
}

/// Lifetimes overestimate the pressure, so only half as much again as the budget is taken for a sign of spilling.
template <Model M>
bool is_crowded(const Program<typename M::Isa>& program, std::span<const Lifetime> lifetimes, RegisterFile file,
                unsigned budget) {
  return !thin_out<M>(program, lifetimes, file, budget * 3 / 2).empty();
}

}  // namespace gpuir::machine::detail
