// What `--time-passes` and `--print-after` print. Each compiles the input anew, so as not to disturb other timings.
#pragma once

#include <chrono>
#include <span>
#include <string>
#include <vector>

#include "gpuir/passes/compile.hpp"
#include "gpuir/tools/files.hpp"

namespace gpuir::tools {

class PassTimes {
 public:
  PassTimes() = default;
  /// Each pass's best time in `repeat` compilations.
  PassTimes(const Input& input, CompileOptions how, unsigned repeat);

  void add(const PassTimes& other);
  /// Empty if nothing was timed.
  std::string table() const;

 private:
  using Microseconds = std::chrono::duration<double, std::micro>;

  std::vector<Microseconds> times_;  ///< In the order of `observed_passes()`; zero for a pass that did not run.
};

/// A usage error unless each name is `all` or one of `observed_passes()`.
void check_observed(std::span<const std::string> names);

/// The IR after each of the named passes, as far as the compilation gets.
std::string listings_after(std::span<const std::string> names, const Input& input, CompileOptions how);

}  // namespace gpuir::tools
