#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "gpuir/core/error.hpp"
#include "gpuir/passes/machine/allocation/edges.hpp"
#include "gpuir/passes/machine/spilling/choose.hpp"
#include "gpuir/passes/machine/spilling/crowding.hpp"
#include "gpuir/passes/machine/spilling/spill.hpp"

namespace gpuir::machine::detail {

/// The steps before assignment: measuring how many registers a program needs, and bringing that down.
template <Model M>
class Pressure {
 public:
  explicit Pressure(Program<typename M::Isa>& program) : program_(program) {}

  /// Spills ahead of the first `measure` where that would be too costly. Each file comes with its budget.
  void thin_out_crowds(std::initializer_list<std::pair<RegisterFile, unsigned>> budgets) {
    const std::vector<Value> values = crowd_candidates<M>(program_);
    for (const auto& [file, budget] : budgets) {
      const std::vector<ValueId> crowd = find_crowd<M>(program_, values, file, budget);
      if (crowd.empty()) continue;
      const Exits exits{program_};
      give_up(crowd, file, exits, find_lifetimes<M>(program_, exits));
    }
  }

  /// Leaves the program as the allocator takes it. All that follows needs this, again after any change.
  void measure() {
    liveness_.emplace(program_);
    isolate_phi_operands(program_, *liveness_);
    peaks_ = liveness_->mark_last_uses(program_);
  }

  const Liveness<M>& liveness() const { return *liveness_; }
  const Peak& peak(RegisterFile file) const { return peaks_[file]; }
  const Spills& spills(RegisterFile file) const { return spills_[file]; }

  /// What `shed` would give up.
  SpillChoice choose(RegisterFile file, unsigned limit, Candidates candidates) const {
    const std::vector<Lifetime> lifetimes = find_lifetimes<M>(program_, liveness_->exits());
    return SpillChooser<M>{program_, *liveness_, lifetimes, file, limit, candidates}.run();
  }

  /// Brings the pressure down to `limit`, as far as the candidates allow.
  void shed(RegisterFile file, unsigned limit, Candidates candidates) {
    const std::vector<Lifetime> lifetimes = find_lifetimes<M>(program_, liveness_->exits());
    const SpillChoice choice = SpillChooser<M>{program_, *liveness_, lifetimes, file, limit, candidates}.run();
    if (choice.values.empty()) return;
    give_up(choice.values, file, liveness_->exits(), lifetimes);
    measure();
  }

  Status require(RegisterFile file, unsigned budget, const char* name) const {
    const Peak& peak = peaks_[file];
    if (peak.registers <= budget) return {};
    return Error{ErrorCode::limit,
                 std::to_string(peak.registers) + " " + name + " are live at once in block " +
                     std::to_string(peak.block.index) + ", and only " + std::to_string(budget) +
                     " are to be had without spilling",
                 M::location(program_, peak.origin)};
  }

 private:
  void give_up(std::span<const ValueId> values, RegisterFile file, const Exits& exits,
               std::span<const Lifetime> lifetimes) {
    Spills& spills = spills_[host_of<M>(file)];
    spills = Spiller<M>{program_, exits, lifetimes, file}.run(values, spills);
  }

  Program<typename M::Isa>& program_;
  std::optional<Liveness<M>> liveness_;
  PerFile<Peak> peaks_;
  PerFile<Spills> spills_;
};

}  // namespace gpuir::machine::detail
