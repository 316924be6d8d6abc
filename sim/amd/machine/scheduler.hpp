#pragma once

#include "gpuir/sim/amd/machine/code.hpp"
#include "gpuir/sim/amd/machine/start.hpp"

namespace gpuir::sim::amd::detail {

/// Runs the waves of one group at a time, by turns.
class Scheduler {
 public:
  Scheduler(const Machine& machine, LoadedCode& code, const Options& options, unsigned waves);

  /// The group with undefined LDS, for the caller to start or end each of its waves.
  Group& fresh_group();
  /// Returns the number of waves that it ran.
  Result<unsigned> run_group();

 private:
  void run_waves();
  [[nodiscard]] Error error_of(const Stop& stop) const;
  [[nodiscard]] std::string wave_name(const Wave& wave) const;
  Wave* find(Wave::State state);
  [[noreturn]] void stop_at_limit();
  /// Returns how many instructions it executed.
  u64 take_turn(Wave& wave, u64 most);
  void execute_traced(Wave& wave, const Step& step);

  LoadedCode& code_;
  const Options& options_;
  Group group_;
  Wave* current_ = nullptr;
};

/// In work-items.
Result<Extent> grid_of(Extent groups, Extent local);

/// Runs the groups of a grid one after another.
Result<Statistics> run_grid(const Machine& machine, LoadedCode& code, const StartValues& values, Extent grid,
                            Extent local, const Options& options);

}  // namespace gpuir::sim::amd::detail
