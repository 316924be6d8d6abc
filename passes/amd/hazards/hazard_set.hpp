#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "gpuir/passes/amd/hazards/hazard.hpp"

namespace gpuir::amd::detail::flow {

/// The hazards that a machine has and that some code could meet, indexed so that a step finds its few at once.
class HazardSet {
 public:
  /// A bit for each hazard of the set, by its index.
  using Mask = std::uint64_t;

  /// `present` are the kinds of the code's steps.
  HazardSet(const Machine& machine, Kinds present);

  bool empty() const { return size_ == 0; }
  const Hazard& operator[](unsigned index) const { return *hazards_[index]; }

  Mask as_first(const Step& step) const { return firsts_[step.kinds]; }
  Mask as_second(const Step& step) const { return seconds_[step.kinds]; }
  Mask observing(const Step& step) const { return observers_[step.kinds]; }
  Kinds observed_kinds() const { return observers_.kinds; }

  /// For each step, the hazards whose windows it must open. One that would close before any second instruction comes is
  /// left out.
  std::vector<Mask> find_openings(const Graph& graph) const;

 private:
  /// From kinds to the hazards that name any of them.
  struct Index {
    void add(Kinds named, Mask hazard);
    Mask operator[](Kinds wanted) const {
      Mask found = 0;
      for (wanted &= kinds; wanted != 0; wanted &= wanted - 1) found |= by_kind[std::countr_zero(wanted)];
      return found;
    }

    Kinds kinds = 0;
    std::array<Mask, 64> by_kind{};
  };

  static constexpr unsigned farthest_reach = 20;

  void add(const Hazard& hazard);

  std::array<const Hazard*, 64> hazards_{};
  unsigned size_ = 0;
  Index firsts_, seconds_, observers_;
  Mask unbounded_ = 0;                               // Those for which looking ahead is not possible or does not pay.
  Kinds rare_seconds_ = 0;                           // Of the others.
  std::array<Mask, farthest_reach + 1> reaching_{};  // Those that matter with this many steps between the two.
};

/// Calls `visit` with the index of each hazard of `mask`.
template <class Visit>
void for_each_hazard(HazardSet::Mask mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1) visit(static_cast<std::uint8_t>(std::countr_zero(mask)));
}

}  // namespace gpuir::amd::detail::flow
