// Where fibers may be parked. That follows from which branches may split the wave, and so from which registers may
// differ between the active fibers. Those in turn include all that were written while some fibers were parked. One
// sweep in the order of the code works out all three; it is repeated while a loop brings more such registers to its
// start.

#include <algorithm>
#include <utility>

#include "gpuir/passes/ir3/hazards/paths.hpp"

namespace gpuir::ir3::detail {
namespace {

/// After these, every register is taken to vary at the start of each loop.
constexpr unsigned exact_sweeps = 12;

/// A union of closed intervals of steps, which are added in the order of their ends.
class Coverage {
 public:
  void add(std::uint32_t first, std::uint32_t last) {
    for (; !parts_.empty() && parts_.back().second >= first; parts_.pop_back()) {
      first = std::min(first, parts_.back().first);
    }
    parts_.emplace_back(first, last);
  }

  /// The start of the connected part that holds `step`, or `no_step`.
  std::uint32_t start_around(std::uint32_t step) const {
    const auto part = std::ranges::lower_bound(parts_, step, {}, &Part::second);
    return part != parts_.end() && part->first <= step ? part->first : no_step;
  }

 private:
  using Part = std::pair<std::uint32_t, std::uint32_t>;
  std::vector<Part> parts_;
};

/// Whether the result may differ between fibers that have the same operands.
bool makes_varying(const Instruction& instruction) {
  const OpcodeInfo& row = info(instruction.opcode);
  return row.has(flag::atomic | flag::cross_lane | flag::varying) || row.format == Format::identity ||
         instruction.opcode == Opcode::ldp;
}

class ParkingFinder {
 public:
  ParkingFinder(const Steps& steps, Paths& paths) : steps_(steps), paths_(paths), entering_(paths.stretches.size()) {
    entering_.front() = Units::all();
    for (const Paths::Stretch& stretch : paths.stretches) {
      const std::uint32_t last = stretch.end - 1;
      if (!stretch.reachable || !info(steps.instruction(last).opcode).has(flag::branch)) continue;
      // Of the two ways on, fibers can wait only at the later.
      const std::uint32_t later = std::max(steps[last].target, stretch.end);
      if (steps[last].target != stretch.end) branches_.push_back({later, last});
    }
    std::ranges::stable_sort(branches_, {}, &Branch::later);
    splits_.resize(branches_.empty() ? 0 : steps.size());
  }

  void find() {
    for (unsigned sweeps = 1; !branches_.empty() && sweep(); ++sweeps) {
      if (sweeps != exact_sweeps) continue;
      for (std::uint32_t i = 0; i < paths_.stretches.size(); ++i) {
        if (const std::uint32_t next = paths_.stretches[i].next[1]; next <= i) entering_[next] = Units::all();
      }
    }
  }

 private:
  struct Branch {
    std::uint32_t later;
    std::uint32_t step;
  };

  /// Returns whether another is needed.
  bool sweep() {
    paths_.parkings.clear();
    loops_ = parked_ = {};
    written_until_ = {};
    next_branch_ = 0;
    bool again = false;
    for (std::uint32_t i = 0; i < paths_.stretches.size(); ++i) {
      const Paths::Stretch& stretch = paths_.stretches[i];
      Units varying = entering_[i];
      rejoin(stretch.begin, varying);
      if (!stretch.reachable) continue;
      for (std::uint32_t step = stretch.begin; step < stretch.end; ++step) follow(step, stretch.predicated, varying);
      if (stretch.next[1] <= i) loops_.add(paths_.stretches[stretch.next[1]].begin, stretch.end - 1);
      for (const std::uint32_t next : stretch.next) {
        if (next != no_step && entering_[next].merge(varying) && next <= i) again = true;
      }
    }
    return again;
  }

  void rejoin(std::uint32_t step, Units& varying) {
    std::uint32_t parker = no_step;
    for (; next_branch_ < branches_.size() && branches_[next_branch_].later <= step; ++next_branch_) {
      const std::uint32_t branch = branches_[next_branch_].step;
      const bool passes_parked = steps_[branch].target == step && parked_.start_around(branch) != no_step;
      if (splits_[branch] || passes_parked) parker = std::min(parker, branch);
    }
    if (parker == no_step) return;
    const std::uint32_t since = std::min(parker, loops_.start_around(parker));
    paths_.parkings.push_back({step, since, parker});
    parked_.add(since, step - 1);
    for (std::uint16_t u = 0; u < unit::count; ++u) {
      if (written_until_[u] > since) varying.add({u, 1});
    }
  }

  void follow(std::uint32_t step, bool predicated, Units& varying) {
    const Instruction& instruction = steps_.instruction(step);
    bool every_run_varies = predicated || makes_varying(instruction);
    bool varies = every_run_varies;
    for (const Access& access : steps_.accesses(step)) {
      if (access.units.is_shared()) continue;
      if (!access.writes) {
        varies = varies || varying.find(access.units).has_value();
        if (access.units.first == unit::of(reg::a0)) every_run_varies = varies;
        continue;
      }
      if (varies) varying.add(access.units);
      if (!varies && !access.relative) varying.remove(access.units);
      std::fill_n(written_until_.begin() + access.units.first, access.units.count, step + 1);
      if (instruction.fields.repeat != 0) varies = every_run_varies;
    }
    switch (instruction.opcode) {
      case Opcode::br:
      case Opcode::brao:
      case Opcode::braa: splits_[step] = varies; break;
      case Opcode::getone:
      case Opcode::getlast: splits_[step] = true; break;
      default: break;
    }
  }

  const Steps& steps_;
  Paths& paths_;
  std::vector<Units> entering_;  // What may vary at the start of each stretch.
  std::vector<Branch> branches_;
  std::vector<bool> splits_;

  // Of what the sweep has passed.
  Coverage loops_;
  Coverage parked_;
  std::array<std::uint32_t, unit::count> written_until_{};
  std::size_t next_branch_ = 0;
};

}  // namespace

void find_parkings(const Steps& steps, Paths& paths) {
  if (!paths.stretches.empty()) ParkingFinder{steps, paths}.find();
}

}  // namespace gpuir::ir3::detail
