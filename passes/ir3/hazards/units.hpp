#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>

#include "gpuir/ir3/registers.hpp"

namespace gpuir::ir3::detail {

/// Registers are tracked in units of 16 bits, numbered by their addresses, so that halves and full registers overlap.
namespace unit {
constexpr unsigned of(Register r) { return r.address / 2U; }
inline constexpr unsigned first_shared = of(reg::shared(0));
inline constexpr unsigned shared_end = of(reg::shared(reg::shared_count));
// Numbers that no register has stand for other things that a flag waits for.
inline constexpr unsigned fence = shared_end;
inline constexpr unsigned memory = shared_end + 1;
inline constexpr unsigned consts = shared_end + 2;
inline constexpr unsigned count = of(Register::at(reg::count));
}  // namespace unit

struct UnitRange {
  std::uint16_t first = 0;
  std::uint16_t count = 0;

  constexpr unsigned end() const { return first + count; }
  constexpr bool overlaps(UnitRange other) const { return first < other.end() && other.first < end(); }
  constexpr bool is_shared() const { return first >= unit::first_shared && first < unit::shared_end; }
  friend constexpr bool operator==(UnitRange, UnitRange) = default;
};

class Units {
 public:
  static constexpr Units all() {
    Units units;
    units.words_.fill(~std::uint64_t{0});
    return units;
  }

  constexpr void add(UnitRange range) {
    for (unsigned word = range.first / 64U; word * 64 < range.end(); ++word) words_[word] |= part(range, word);
  }
  constexpr void remove(UnitRange range) {
    for (unsigned word = range.first / 64U; word * 64 < range.end(); ++word) words_[word] &= ~part(range, word);
  }
  /// The first member in `range`.
  constexpr std::optional<unsigned> find(UnitRange range) const {
    for (unsigned word = range.first / 64U; word * 64 < range.end(); ++word) {
      if (const std::uint64_t bits = words_[word] & part(range, word)) return word * 64 + std::countr_zero(bits);
    }
    return std::nullopt;
  }

  /// Adds the members of `other`, or only its shared registers. Returns whether any was new.
  constexpr bool merge(const Units& other, bool only_shared = false) {
    static_assert(unit::first_shared % 64 == 0 && unit::shared_end - unit::first_shared == 64);
    std::uint64_t added = 0;
    for (unsigned word = 0; word < words_.size(); ++word) {
      if (only_shared && word != unit::first_shared / 64) continue;
      added |= other.words_[word] & ~words_[word];
      words_[word] |= other.words_[word];
    }
    return added != 0;
  }

 private:
  static constexpr std::uint64_t part(UnitRange range, unsigned word) {
    const unsigned low = std::max<unsigned>(range.first, word * 64) - word * 64;
    const unsigned high = std::min(range.end() - word * 64, 64U);
    return ~std::uint64_t{0} >> (64 - high) & ~std::uint64_t{0} << low;
  }

  std::array<std::uint64_t, unit::count / 64> words_{};
};

}  // namespace gpuir::ir3::detail
