#include "gpuir/tools/pass_reports.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "gpuir/passes/amd/compile.hpp"
#include "gpuir/passes/ir3/compile.hpp"
#include "gpuir/tools/failure.hpp"

namespace gpuir::tools {
namespace {

constexpr std::string_view every_pass = "all";

std::vector<std::string_view> observable(const amd::CompileOptions& /*how*/) { return amd::observed_passes(); }
std::vector<std::string_view> observable(const ir3::CompileOptions& /*how*/) { return ir3::observed_passes(); }

}  // namespace

template <class How>
PassTimes::PassTimes(const Input& input, How how, unsigned repeat) : names_(observable(how)), times_(names_.size()) {
  using Clock = std::chrono::steady_clock;
  Clock::time_point start;
  how.observer = [&](const auto& snapshot) {
    const Microseconds time = Clock::now() - start;
    Microseconds& best = times_[static_cast<std::size_t>(std::ranges::find(names_, snapshot.pass) - names_.begin())];
    best = best == Microseconds::zero() ? time : std::min(best, time);
    start = Clock::now();
  };
  for (unsigned i = 0; i < repeat; ++i) {
    start = Clock::now();
    require(compile_file(input.bytes, how), input.name);
  }
}

void PassTimes::add(const PassTimes& other) {
  if (names_.empty()) names_ = other.names_;
  times_.resize(names_.size());
  for (std::size_t i = 0; i < other.times_.size(); ++i) times_[i] += other.times_[i];
}

std::string PassTimes::table() const {
  if (times_.empty()) return {};
  const Microseconds total = std::accumulate(times_.begin(), times_.end(), Microseconds{});
  std::string text = fmt::format("{:12}{:>14}{:>8}\n", "pass", "microseconds", "share");
  const auto add_row = [&](std::string_view name, Microseconds time) {
    text += fmt::format("{:12}{:14.1f}{:7.1f}%\n", name, time.count(), 100 * time / total);
  };
  for (std::size_t i = 0; i < names_.size(); ++i) {
    if (times_[i] != Microseconds::zero()) add_row(names_[i], times_[i]);
  }
  add_row("total", total);
  return text;
}

template <class How>
void check_observed(std::span<const std::string> names, const How& how) {
  const std::vector<std::string_view> known = observable(how);
  for (const std::string& name : names) {
    if (name == every_pass || std::ranges::find(known, name) != known.end()) continue;
    usage_error(
        fmt::format("--print-after takes {} or some of {}, not '{}'", every_pass, fmt::join(known, ", "), name));
  }
}

template <class How>
std::string listings_after(std::span<const std::string> names, const Input& input, How how) {
  std::string text;
  how.observer = [&](const auto& snapshot) {
    const auto matches = [&](const std::string& name) { return name == every_pass || name == snapshot.pass; };
    if (std::ranges::none_of(names, matches)) return;
    text += fmt::format("; after {} on {:?}\n{}", snapshot.pass, input.name, snapshot.text());
  };
  // The compilation that makes the output reports the errors.
  static_cast<void>(compile_file(input.bytes, how));
  return text;
}

template PassTimes::PassTimes(const Input&, amd::CompileOptions, unsigned);
template void check_observed(std::span<const std::string>, const amd::CompileOptions&);
template std::string listings_after(std::span<const std::string>, const Input&, amd::CompileOptions);
template PassTimes::PassTimes(const Input&, ir3::CompileOptions, unsigned);
template void check_observed(std::span<const std::string>, const ir3::CompileOptions&);
template std::string listings_after(std::span<const std::string>, const Input&, ir3::CompileOptions);

}  // namespace gpuir::tools
