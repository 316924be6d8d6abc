// What `--time-passes` and `--print-after` print. Each compiles the input anew, so as not to disturb other timings.
// `How` is the `CompileOptions` of AMD or of Adreno.
#pragma once

#include <chrono>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpuir/tools/files.hpp"

namespace gpuir::tools {

class PassTimes {
 public:
  PassTimes() = default;
  /// Each pass's best time in `repeat` compilations.
  template <class How>
  PassTimes(const Input& input, How how, unsigned repeat);

  void add(const PassTimes& other);
  /// Empty if nothing was timed.
  std::string table() const;

 private:
  using Microseconds = std::chrono::duration<double, std::micro>;

  std::vector<std::string_view> names_;
  std::vector<Microseconds> times_;  ///< For each name; zero for a pass that did not run.
};

/// A usage error unless each name is `all` or one of the passes that can be observed.
template <class How>
void check_observed(std::span<const std::string> names, const How& how);

/// The IR after each of the named passes, as far as the compilation gets.
template <class How>
std::string listings_after(std::span<const std::string> names, const Input& input, How how);

}  // namespace gpuir::tools
