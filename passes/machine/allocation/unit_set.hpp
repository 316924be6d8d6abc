#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "gpuir/passes/machine/model.hpp"

namespace gpuir::machine::detail {

/// Consecutive *units* of the register space. A unit is a register or, in a program with parts, a byte.
struct Units {
  unsigned first = 0;
  unsigned count = 0;

  unsigned end() const { return first + count; }

  /// Calls `visit` with the index of each word of a `UnitSet` that holds some of them, and their bits in it.
  [[gnu::always_inline]] void for_each_word(auto&& visit) const {
    if (first % 64 + count <= 64) [[likely]] {
      return visit(first / 64, ~std::uint64_t{0} >> (64 - count) << first % 64);
    }
    for (unsigned next = first; next < end();) {
      const unsigned some = std::min(end() - next, 64 - next % 64);
      visit(next / 64, ~std::uint64_t{0} >> (64 - some) << next % 64);
      next += some;
    }
  }
};

struct UnitSet {
  std::array<std::uint64_t, register_count * 4 / 64> words{};

  bool has(unsigned unit) const { return (words[unit / 64] >> unit % 64 & 1) != 0; }
  [[gnu::always_inline]] void add(Units units) {
    units.for_each_word([&](unsigned word, std::uint64_t bits) { words[word] |= bits; });
  }
  [[gnu::always_inline]] void remove(Units units) {
    units.for_each_word([&](unsigned word, std::uint64_t bits) { words[word] &= ~bits; });
  }
};

}  // namespace gpuir::machine::detail
