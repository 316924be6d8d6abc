#pragma once

#include <array>
#include <vector>

#include "gpuir/sim/amd/machine/common.hpp"

namespace gpuir::sim::amd::detail {

struct Step;

/// Before GFX12, lgkmcnt counts both `lds` and `scalar`, and `samples` are `vector`. Counters that guard no register
/// are left out.
enum class Counter : u8 { vector, lds, scalar, exports, samples };
inline constexpr unsigned counter_count = 5;

/// Accesses of one counter that take different paths may write their registers in any order. On `exports` they may also
/// finish in any.
enum class Path : u8 { plain, sampler, position, parameter };

/// Consecutive registers, by `Register::index`.
struct RegisterRange {
  u16 first = 0;
  u16 count = 0;
  u8 halves = 3;  ///< A bit for the low half of each, and one for the high half.

  [[nodiscard]] constexpr bool contains(unsigned index) const { return index - first < count; }
};

/// The registers that a wave's memory instructions still own.
///
/// The simulator performs each access at once, but its registers stay out of reach until a wait proves it done on any
/// hardware. An access that returns in order is done when its counter is at most the number of those issued after it;
/// any other only when its counter is 0.
class Counters {
 public:
  /// An access's place in each counter's order, from 1; or one of these two.
  using Tickets = std::array<u64, counter_count>;
  static constexpr u64 not_needed = 0;
  static constexpr u64 unordered = ~u64{0};

  struct Claim {
    RegisterRange registers;
    Tickets tickets{};
    const Step* owner = nullptr;
    bool only_reads = false;  ///< The access has yet to read the registers, so others may too.
    Path path = Path::plain;
  };

  explicit Counters(const Target& target);

  void clear();

  /// Counts an access that returns in order, and gives its ticket.
  u64 issue(Counter counter) { return ++issued_[static_cast<unsigned>(counter)]; }
  /// The same, for an export or a parameter load.
  u64 issue_export(Path path);
  /// The latest ticket, and the latest of an access that is known to be done.
  [[nodiscard]] u64 issued(Counter counter) const { return issued_[static_cast<unsigned>(counter)]; }
  [[nodiscard]] u64 done(Counter counter) const { return done_[static_cast<unsigned>(counter)]; }
  void claim(const Claim& claim);
  void wait(Counter counter, unsigned count);
  /// Frees what must be done because the hardware stalls rather than let a counter overflow.
  void wait_for_room();

  [[nodiscard]] bool idle() const { return claims_.empty(); }
  [[nodiscard]] bool is_claimed(unsigned index) const { return claimed_[index] != 0; }
  [[nodiscard]] const std::vector<Claim>& claims() const { return claims_; }
  /// The largest count of a wait that frees `claim` as far as `counter` goes.
  [[nodiscard]] u64 count_needed(const Claim& claim, Counter counter) const;

 private:
  void mark(const Claim& claim, int change);

  std::array<unsigned, counter_count> capacities_{};
  Tickets issued_{};
  Tickets done_{};
  std::vector<Claim> claims_;
  std::array<u16, reg::count> claimed_{};
};

}  // namespace gpuir::sim::amd::detail
