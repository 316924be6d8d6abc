#include "gpuir/passes/ir3/hazards/paths.hpp"

#include <algorithm>

namespace gpuir::ir3::detail {
namespace {

class PathFinder {
 public:
  explicit PathFinder(const Steps& steps) : steps_(steps), stretch_at_(steps.size() + 1, no_step) {}

  Paths find() && {
    find_predication();
    cut_stretches();
    if (paths_.faults.empty()) link_fibers();
    if (paths_.faults.empty()) find_parkings(steps_, paths_);
    if (paths_.faults.empty()) measure_stack();
    if (paths_.faults.empty()) link_wave();
    return std::move(paths_);
  }

 private:
  /// The steps of `predt .. predf .. prede`. With one arm, `second` is `end`.
  struct Predication {
    std::uint32_t first = no_step;
    std::uint32_t second = no_step;
    std::uint32_t end = no_step;
  };

  Opcode opcode(std::uint32_t step) const { return steps_.instruction(step).opcode; }
  bool is_branch(std::uint32_t step) const { return info(opcode(step)).has(flag::branch); }
  void fault(std::uint32_t step, const char* message) { paths_.faults.push_back({step, message}); }

  bool writes_first_predicate(std::uint32_t step) const {
    return std::ranges::any_of(steps_.accesses(step), [](const Access& access) {
      return access.writes && access.units.first == unit::of(reg::predicate(0));
    });
  }

  void find_predication() {
    Predication open;
    bool overwritten = false;
    for (std::uint32_t step = 0; step < steps_.size(); ++step) {
      const bool opens = opcode(step) == Opcode::predt || opcode(step) == Opcode::predf;
      if (open.first == no_step) {
        if (opens) open.first = step;
        overwritten = false;
        continue;
      }
      if (steps_.instruction(step).fields.jp) fault(step, "has (jp) inside predication, which samples p0.x again");
      if (is_branch(step) || opcode(step) == Opcode::end || opcode(step) == Opcode::kill) {
        fault(step, "stands inside predication; put `prede` before it");
      } else if (opens && (open.second != no_step || opcode(step) == opcode(open.first))) {
        fault(step, "nests predication; put `prede` before it");
      } else if (opens) {
        if (overwritten) fault(step, "samples p0.x, which the first arm overwrites");
        open.second = step;
      } else if (opcode(step) == Opcode::prede) {
        predications_.push_back({open.first, std::min(open.second, step), step});
        open = {};
      }
      overwritten = overwritten || writes_first_predicate(step);
    }
    if (open.first != no_step) fault(open.first, "has no `prede`");
  }

  void cut_stretches() {
    const auto start_at = [&](std::uint32_t step) { stretch_at_[step] = 0; };
    start_at(0);
    for (const auto& [first, second, end] : predications_) {
      for (const std::uint32_t step : {first + 1, std::min(second + 1, end), end}) start_at(step);
    }
    for (std::uint32_t step = 0; step < steps_.size(); ++step) {
      if (is_branch(step) || opcode(step) == Opcode::end) start_at(step + 1);
      if (!is_branch(step)) continue;
      const std::uint32_t target = steps_[step].target;
      const auto around = std::ranges::lower_bound(predications_, target, {}, &Predication::end);
      if (target >= steps_.size()) {
        fault(step, "leaves the code");
      } else if (around != predications_.end() && around->first < target) {
        fault(step, "leads into predication");
      } else {
        start_at(target);
      }
    }
    for (std::uint32_t step = 0; step < steps_.size(); ++step) {
      if (stretch_at_[step] != no_step) {
        stretch_at_[step] = static_cast<std::uint32_t>(paths_.stretches.size());
        paths_.stretches.push_back({.begin = step});
      }
      paths_.stretches.back().end = step + 1;
    }
    stretch_at_.back() = no_step;
  }

  void link_fibers() {
    std::vector<Paths::Stretch>& stretches = paths_.stretches;
    for (Paths::Stretch& stretch : stretches) {
      const std::uint32_t last = stretch.end - 1;
      if (is_branch(last)) stretch.next[1] = stretch_at_[steps_[last].target];
      if (falls_through(last)) stretch.next[0] = stretch_at_[stretch.end];
    }
    for (const auto& [first, second, end] : predications_) {
      const std::uint32_t first_arm = stretch_at_[first + 1];
      const std::uint32_t second_arm = stretch_at_[std::min(second + 1, end)];
      stretches[first_arm - 1].next[1] = second_arm;
      for (std::uint32_t arm = first_arm; arm < stretch_at_[end]; ++arm) {
        stretches[arm].predicated = true;
        stretches[arm].wave_next.push_back(arm + 1);
        stretches[arm].next[0] = stretch_at_[end];
      }
    }
    std::vector<std::uint32_t> work;
    if (!stretches.empty()) work.push_back(0);
    while (!work.empty()) {
      Paths::Stretch& stretch = stretches[work.back()];
      work.pop_back();
      if (std::exchange(stretch.reachable, true)) continue;
      if (stretch.end == steps_.size() && falls_through(stretch.end - 1)) {
        fault(stretch.end - 1, "runs off the end of the code; finish with `end`");
      }
      std::ranges::copy_if(stretch.next, std::back_inserter(work), [](std::uint32_t next) { return next != no_step; });
    }
  }

  bool falls_through(std::uint32_t step) const {
    return opcode(step) != Opcode::end && opcode(step) != Opcode::jump && opcode(step) != Opcode::chsh;
  }

  void measure_stack() {
    if (paths_.parkings.empty()) return;
    std::vector<std::int32_t> changes(steps_.size());
    for (const Paths::Parking& parking : paths_.parkings) {
      ++changes[parking.since];
      --changes[parking.step];
    }
    std::uint32_t depth = 0;
    for (std::uint32_t step = 0; step < steps_.size(); ++step) {
      depth += static_cast<std::uint32_t>(changes[step]);
      if (depth <= paths_.branch_stack) continue;
      paths_.branch_stack = depth;
      paths_.deepest_step = step;
    }
    if (paths_.branch_stack > Target::max_branch_stack) {
      fault(paths_.deepest_step,
            "may run with fibers parked at more than 64 places, which the branch stack cannot hold");
    }
  }

  /// When all its fibers jump ahead or end, the wave goes on with those that are parked on the way.
  void link_wave() {
    std::vector<Paths::Parking> waiting = paths_.parkings;
    std::ranges::sort(waiting, std::greater{}, &Paths::Parking::since);
    std::vector<std::uint32_t> parked;
    for (Paths::Stretch& stretch : paths_.stretches) {
      const std::uint32_t last = stretch.end - 1;
      for (; !waiting.empty() && waiting.back().since <= last; waiting.pop_back())
        parked.push_back(waiting.back().step);
      std::erase_if(parked, [&](std::uint32_t step) { return step <= last; });
      const std::uint32_t limit = is_branch(last) ? steps_[last].target : opcode(last) == Opcode::end ? no_step : 0;
      for (const std::uint32_t step : parked) {
        if (step < limit) stretch.wave_next.push_back(stretch_at_[step]);
      }
    }
  }

  const Steps& steps_;
  std::vector<std::uint32_t> stretch_at_;
  std::vector<Predication> predications_;
  Paths paths_;
};

}  // namespace

Paths find_paths(const Steps& steps) { return PathFinder{steps}.find(); }

}  // namespace gpuir::ir3::detail
