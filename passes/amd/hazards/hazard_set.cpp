#include "gpuir/passes/amd/hazards/hazard_set.hpp"

namespace gpuir::amd::detail::flow {

HazardSet::HazardSet(const Machine& machine, Kinds present) {
  present |= is::salu | is::valu;  // Cures are scalar instructions or plain VALU ones.
  for (const auto family : {gcn_hazards(), matrix_hazards(), rdna_hazards()}) {
    for (const Hazard& hazard : family) {
      const bool may_meet = (hazard.first.kinds & present) != 0 && (hazard.second.kinds & present) != 0;
      if (may_meet && hazard.affects(machine)) add(hazard);
    }
  }
}

void HazardSet::add(const Hazard& hazard) {
  const Mask bit = Mask{1} << size_;
  hazards_[size_++] = &hazard;
  firsts_.add(hazard.first.kinds, bit);
  seconds_.add(hazard.second.kinds, bit);
  observers_.add(hazard.observes, bit);

  const bool must_be_adjacent = (hazard.ended_by | hazard.second.kinds) == is::anything;
  const unsigned reach = must_be_adjacent ? 1 : hazard.distance;
  if (hazard.clock != Clock::wait_states || reach > farthest_reach ||
      (hazard.second.kinds & (is::salu | is::valu)) != 0) {
    unbounded_ |= bit;
    return;
  }
  rare_seconds_ |= hazard.second.kinds;
  for (unsigned between = 0; between < reach; ++between) reaching_[between] |= bit;
}

void HazardSet::Index::add(Kinds named, Mask hazard) {
  kinds |= named;
  for (; named != 0; named &= named - 1) by_kind[std::countr_zero(named)] |= hazard;
}

std::vector<HazardSet::Mask> HazardSet::find_openings(const Graph& graph) const {
  const Step* const steps = graph.steps.data();
  std::vector<Mask> openings(graph.steps.size(), unbounded_);
  if (rare_seconds_ != 0) {
    for (const Node& node : graph.nodes) {
      const auto look_back = [&](std::uint32_t from, Mask hazards) {
        for (unsigned between = 0; from-- > node.begin && (hazards &= reaching_[between]) != 0;) {
          openings[from] |= hazards;
          between += steps[from].kinds != 0 ? 1 : 0;
        }
      };
      for (std::uint32_t i = node.begin; i < node.end; ++i) {
        if (steps[i].is(rare_seconds_)) look_back(i, as_second(steps[i]));
      }
      look_back(node.end, ~Mask{0});  // Anything may follow the node.
    }
  }
  for (std::size_t i = 0; i < openings.size(); ++i) {
    if (openings[i] != 0) openings[i] &= as_first(steps[i]);
  }
  return openings;
}

}  // namespace gpuir::amd::detail::flow
