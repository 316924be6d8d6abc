// RDNA issues an instruction in each cycle, and a vector result takes five. The order stays as it is, but for this:
// when the next instruction would stall, the one in the window that stalls least goes first.
#include <algorithm>
#include <array>

#include "gpuir/passes/amd/late/late.hpp"
#include "gpuir/passes/amd/late/window.hpp"

namespace gpuir::amd {
namespace detail::late {
namespace {

/// The results that are on their way.
class Timeline {
 public:
  unsigned stall(const Movable& next) const {
    const Footprint reads = next.reads & vector_footprint;
    if ((reads & slow_) != 0) return slow_cycles_;
    if ((reads & recent_[3]) != 0) return 4;
    if ((reads & recent_[2]) != 0) return 3;
    return (reads & recent_[1]) != 0 ? 2 : (reads & recent_[0]) != 0 ? 1 : 0;
  }

  void issue(const Movable& next, unsigned stall) {
    const unsigned cycles = stall + 1;
    for (unsigned i = 0; i < std::min(cycles, latency); ++i) recent_ = {recent_[1], recent_[2], recent_[3], 0};
    slow_cycles_ -= std::min(slow_cycles_, cycles);
    if (slow_cycles_ == 0) slow_ = 0;
    if (info(next.instruction->opcode).has(flag::transcendental)) {
      slow_ |= next.writes;
      slow_cycles_ = transcendental_latency;
    } else {
      recent_.back() = next.writes;
    }
  }

 private:
  // The cycles that an instruction stalls right after its producer.
  static constexpr unsigned latency = 4;
  static constexpr unsigned transcendental_latency = 9;

  std::array<Footprint, latency> recent_{};  ///< The VGPRs that are ready in one cycle, in two, and so on.
  Footprint slow_ = 0;
  unsigned slow_cycles_ = 0;
};

void reorder(std::span<Movable> run) {
  Timeline timeline;
  for (auto next = run.begin(); next != run.end(); ++next) {
    unsigned least = timeline.stall(*next);
    if (least != 0) {
      auto best = next;
      Dependences passed = *next;
      const auto end = next + std::min<std::ptrdiff_t>(run.end() - next, window_size);
      for (auto later = next + 1; least != 0 && later != end; passed.add(*later++)) {
        if (!later->can_pass(passed)) continue;
        if (const unsigned stall = timeline.stall(*later); stall < least) {
          least = stall;
          best = later;
        }
      }
      for (; best != next; --best) std::swap(*best, *(best - 1));
    }
    timeline.issue(*next, least);
  }
}

}  // namespace
}  // namespace detail::late

void reorder_for_latency(Program& program) {
  using namespace detail::late;
  if (program.target().has(Feature::wave32) && !is_hand_placed(program)) for_each_run(program, 3, reorder);
}

}  // namespace gpuir::amd
