#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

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
  use_lds,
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

  /// Its first eight bytes, which hold all but the age and the step.
  std::uint64_t key() const {
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, this, sizeof bytes);
    return bytes;
  }
};
static_assert(offsetof(Pending, age) == 8);

/// The state of the wait analysis.
struct Outstanding {
  AgedSet<Pending> pending;
  /// The step since which `vccz` may disagree with `vcc`.
  std::uint32_t stale_vccz = no_step;

  bool merge(const Outstanding& other) {
    const bool gets_stale = stale_vccz == no_step && other.stale_vccz != no_step;
    if (gets_stale) stale_vccz = other.stale_vccz;
    return pending.merge(other.pending) || gets_stale;
  }
  friend bool operator==(const Outstanding&, const Outstanding&) = default;
};

/// The outstanding operations of the node at hand, indexed so that most instructions are seen at a glance to need none.
class Scoreboard {
 public:
  void attach(AgedSet<Pending>& pending) {
    pending_ = &pending;
    clear_index();
    for (const Pending& operation : pending) index(operation);
  }

  const AgedSet<Pending>& pending() const { return *pending_; }
  bool has(Duty duty) const { return (duties_ & bit(duty)) != 0; }
  bool holds_registers() const { return (duties_ & (bit(Duty::write) | bit(Duty::read))) != 0; }

  /// Not zero for at least every operand that overlaps something pending. One with no register lands in the spare bits.
  std::uint64_t held_part(Operand operand) const {
    const unsigned first = operand.reg().index();
    return bits_from(first) >> first % 8 & ((std::uint64_t{1} << operand.dwords()) - 1);  // At most 32 registers.
  }
  bool may_hold(const Instruction& instruction) const {
    std::uint64_t held = 0;
    for (const Operand operand : instruction.slots()) held |= held_part(operand);
    return held != 0;
  }

  void add(const Pending& operation) {
    pending_->add(operation);
    index(operation);
  }

  /// Notes that an operation joins a queue. `oldest` is the highest count that a wait can name.
  void advance(Counter counter, Queue queue, unsigned oldest) {
    if (queue == Queue::unordered) return;
    // The export counter stalls the wave when it is full, which proves that the oldest operation has finished.
    pending_->update([&](Pending& operation) {
      if (operation.counter != counter || operation.queue != queue) return true;
      if (operation.age == oldest) return counter != Counter::exp;
      ++operation.age;
      return true;
    });
  }

  void wait(const Counts& counts) {
    clear_index();
    pending_->update([&](const Pending& operation) {
      if (counts[operation.counter] <= operation.age) return false;
      index(operation);
      return true;
    });
  }

  template <class Matches>
  void forget(Matches matches) {
    pending_->update([&](const Pending& operation) { return !matches(operation); });
  }

 private:
  static constexpr unsigned bit(Duty duty) { return 1U << static_cast<unsigned>(duty); }

  /// The 64 bits from the byte of register `first` on.
  std::uint64_t bits_from(unsigned first) const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, reinterpret_cast<const std::uint8_t*>(held_.data()) + first / 8, sizeof bits);
    return bits;
  }

  void clear_index() {
    if (holds_registers()) {
      for (unsigned i = 0; i <= reg::count / 64; ++i) held_[i] = 0;
    }
    duties_ = 0;
  }

  void index(const Pending& operation) {
    duties_ |= bit(operation.duty);
    for (unsigned i = operation.registers.first_register(); i < operation.registers.end_register(); ++i) {
      held_[i / 64] |= std::uint64_t{1} << i % 64;
    }
  }

  AgedSet<Pending>* pending_ = nullptr;
  std::array<std::uint64_t, 17> held_{};  // A bit for each register that an operand can name, and a spare word.
  unsigned duties_ = 0;
};

}  // namespace gpuir::amd::detail::flow
