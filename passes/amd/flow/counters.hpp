#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "gpuir/passes/amd/flow/step.hpp"

namespace gpuir::amd::detail::flow {

/// Before GFX12, `load` is vmcnt, `ds` is lgkmcnt and `store` is vscnt.
enum class Counter : std::uint8_t { load, exp, ds, store, sample, bvh, km };

inline constexpr std::array all_counters{Counter::load,   Counter::exp, Counter::ds, Counter::store,
                                         Counter::sample, Counter::bvh, Counter::km};

/// How many operations may stay outstanding on each counter.
class Counts {
 public:
  static constexpr std::uint8_t unlimited = UINT8_MAX;

  constexpr Counts() { counts_.fill(unlimited); }

  constexpr unsigned operator[](Counter counter) const { return counts_[static_cast<std::size_t>(counter)]; }
  constexpr bool limits(Counter counter) const { return (*this)[counter] != unlimited; }
  constexpr bool any() const { return *this != Counts{}; }

  constexpr void limit(Counter counter, unsigned count) {
    if (count < (*this)[counter]) counts_[static_cast<std::size_t>(counter)] = static_cast<std::uint8_t>(count);
  }
  constexpr void lift(Counter counter) { counts_[static_cast<std::size_t>(counter)] = unlimited; }

  friend constexpr bool operator==(const Counts&, const Counts&) = default;

 private:
  std::array<std::uint8_t, all_counters.size() + 1> counts_{};  // Eight bytes compare as one word.
};

/// The largest value of a counter. Waiting for it is no wait.
unsigned capacity(Counter counter, const Target& target);

/// What an instruction waits for.
Counts awaited_counts(const Step& step, const Target& target);

}  // namespace gpuir::amd::detail::flow
