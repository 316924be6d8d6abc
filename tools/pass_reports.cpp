#include "gpuir/tools/pass_reports.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "gpuir/tools/failure.hpp"

namespace gpuir::tools {
namespace {

constexpr std::string_view every_pass = "all";

}  // namespace

PassTimes::PassTimes(const Input& input, CompileOptions how, unsigned repeat) {
  using Clock = std::chrono::steady_clock;
  const std::vector<std::string_view> names = observed_passes();
  times_.resize(names.size());
  Clock::time_point start;
  how.observer = [&](const Snapshot& snapshot) {
    const Microseconds time = Clock::now() - start;
    Microseconds& best = times_[static_cast<std::size_t>(std::ranges::find(names, snapshot.pass) - names.begin())];
    best = best == Microseconds::zero() ? time : std::min(best, time);
    start = Clock::now();
  };
  for (unsigned i = 0; i < repeat; ++i) {
    start = Clock::now();
    require(compile_file(input.bytes, how), input.name);
  }
}

void PassTimes::add(const PassTimes& other) {
  times_.resize(std::max(times_.size(), other.times_.size()));
  for (std::size_t i = 0; i < other.times_.size(); ++i) times_[i] += other.times_[i];
}

std::string PassTimes::table() const {
  if (times_.empty()) return {};
  const Microseconds total = std::accumulate(times_.begin(), times_.end(), Microseconds{});
  std::string text = fmt::format("{:12}{:>14}{:>8}\n", "pass", "microseconds", "share");
  const auto add_row = [&](std::string_view name, Microseconds time) {
    text += fmt::format("{:12}{:14.1f}{:7.1f}%\n", name, time.count(), 100 * time / total);
  };
  const std::vector<std::string_view> names = observed_passes();
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (times_[i] != Microseconds::zero()) add_row(names[i], times_[i]);
  }
  add_row("total", total);
  return text;
}

void check_observed(std::span<const std::string> names) {
  const std::vector<std::string_view> known = observed_passes();
  for (const std::string& name : names) {
    if (name == every_pass || std::ranges::find(known, name) != known.end()) continue;
    usage_error(
        fmt::format("--print-after takes {} or some of {}, not '{}'", every_pass, fmt::join(known, ", "), name));
  }
}

std::string listings_after(std::span<const std::string> names, const Input& input, CompileOptions how) {
  std::string text;
  how.observer = [&](const Snapshot& snapshot) {
    const auto matches = [&](const std::string& name) { return name == every_pass || name == snapshot.pass; };
    if (std::ranges::none_of(names, matches)) return;
    text += fmt::format("; after {} on {:?}\n{}", snapshot.pass, input.name, snapshot.text());
  };
  // The compilation that makes the output reports the errors.
  static_cast<void>(compile_file(input.bytes, how));
  return text;
}

}  // namespace gpuir::tools
