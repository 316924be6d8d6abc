#include "gpuir/tools/batch.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <future>
#include <thread>
#include <vector>

namespace gpuir::tools {
namespace {

/// Stays on the terminal for as long as it lives.
class ProgressLine {
 public:
  ProgressLine(std::size_t done, std::size_t count) : is_shown_(count > 1 && isatty(STDERR_FILENO) != 0) {
    if (is_shown_) std::fprintf(stderr, "%zu of %zu compiled", done, count);
  }
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (is_shown_) std::fputs("\r\x1b[K", stderr);
  }

 private:
  bool is_shown_;
};

void report_in_order(std::size_t count, const BatchStep& finish, const BatchStep& report) {
  for (std::size_t i = 0; i < count; ++i) {
    {
      const ProgressLine line{i, count};
      finish(i);
    }
    report(i);
  }
}

}  // namespace

void run_batch(std::size_t count, unsigned jobs, const BatchStep& work, const BatchStep& report) {
  const std::size_t thread_count = std::min<std::size_t>(jobs, count);
  if (thread_count <= 1) return report_in_order(count, work, report);

  std::vector<std::packaged_task<void(std::size_t)>> tasks;
  std::vector<std::future<void>> results;
  results.reserve(count);
  for (std::size_t i = 0; i < count; ++i) results.push_back(tasks.emplace_back(std::cref(work)).get_future());
  std::atomic<std::size_t> next = 0;
  std::vector<std::jthread> threads(thread_count);
  for (std::jthread& thread : threads) {
    thread = std::jthread{[&](const std::stop_token& stop) {
      for (std::size_t i = next++; i < count && !stop.stop_requested(); i = next++) tasks[i](i);
    }};
  }
  report_in_order(count, [&](std::size_t i) { results[i].get(); }, report);
}

}  // namespace gpuir::tools
