#pragma once

#include <array>
#include <cstdint>

#include "gpuir/passes/amd/flow/aged_set.hpp"
#include "gpuir/passes/amd/flow/counters.hpp"
#include "gpuir/passes/amd/flow/graph.hpp"
#include "gpuir/passes/amd/waits/operations.hpp"

namespace gpuir::amd::detail::flow {

/// What an unfinished operation still has to do.
enum class Duty : std::uint8_t {
  none,  ///< Nothing that a register shows; it only keeps its counter above zero.
  write,
  read,
  fill_lds,
  store_scratch,
  synchronize,  ///< A GDS operation that nothing may follow before it has finished.
};

/// An operation that may not have finished.
struct Pending {
  Span registers{};
  Counter counter{};
  Queue queue{};
  Duty duty = Duty::none;
  WritePath path = WritePath::none;
  /// How many operations followed it in its queue. While it is unfinished so are they, so a wait for this count or a
  /// lower one proves that it has finished, whatever other queues do.
  std::uint8_t age = 0;
  std::uint32_t step = no_step;

  std::uint64_t key() const {
    const auto byte = [](auto value, unsigned index) {
      return std::uint64_t{static_cast<std::uint8_t>(value)} << 8 * index;
    };
    return std::uint64_t{registers.key()} << 32U | byte(counter, 3) | byte(queue, 2) | byte(duty, 1) | byte(path, 0);
  }
};

/// The state of the wait analysis.
class Scoreboard {
 public:
  const AgedSet<Pending>& pending() const { return pending_; }

  /// A quick test that is true of at least every operand that overlaps something pending.
  bool may_hold(Operand operand) const {
    if (!operand.has_register()) return false;
    const unsigned first = operand.reg().index();
    const std::uint64_t bits = (std::uint64_t{1} << operand.dwords()) - 1;  // Operands have at most 32 registers.
    const unsigned shift = first % 64;
    return (held_[first / 64] & bits << shift) != 0 || (held_[first / 64 + 1] & bits >> 1U >> (63 - shift)) != 0;
  }
  bool has(Duty duty) const { return (duties_ & bit(duty)) != 0; }

  void add(const Pending& operation) {
    pending_.add(operation);
    index(operation);
  }

  /// Notes that an operation joins a queue. `oldest` is the highest count that a wait can name.
  void advance(Counter counter, Queue queue, unsigned oldest) {
    if (queue == Queue::unordered) return;
    // The export counter stalls the wave when it is full, which proves that the oldest operation has finished.
    pending_.update([&](Pending& operation) {
      if (operation.counter != counter || operation.queue != queue) return true;
      if (operation.age == oldest) return counter != Counter::exp;
      ++operation.age;
      return true;
    });
  }

  void wait(const Counts& counts) {
    held_ = {};
    duties_ = 0;
    pending_.update([&](const Pending& operation) {
      if (counts[operation.counter] <= operation.age) return false;
      index(operation);
      return true;
    });
  }

  /// The step since which `vccz` may disagree with `vcc`.
  std::uint32_t stale_vccz = no_step;

  bool merge(const Scoreboard& other) {
    bool changed = pending_.merge(other.pending_);
    for (std::size_t i = 0; i < held_.size(); ++i) held_[i] |= other.held_[i];
    duties_ |= other.duties_;
    if (stale_vccz == no_step && other.stale_vccz != no_step) {
      stale_vccz = other.stale_vccz;
      changed = true;
    }
    return changed;
  }

  friend bool operator==(const Scoreboard& a, const Scoreboard& b) {
    return a.pending_ == b.pending_ && a.stale_vccz == b.stale_vccz;
  }

 private:
  static constexpr unsigned bit(Duty duty) { return 1U << static_cast<unsigned>(duty); }

  void index(const Pending& operation) {
    duties_ |= bit(operation.duty);
    for (unsigned i = operation.registers.first_register(); i < operation.registers.end_register(); ++i) {
      held_[i / 64] |= std::uint64_t{1} << i % 64;
    }
  }

  AgedSet<Pending> pending_;
  std::array<std::uint64_t, 17> held_{};  // A bit for each register that an operand can name, and a spare word.
  unsigned duties_ = 0;
};

}  // namespace gpuir::amd::detail::flow
