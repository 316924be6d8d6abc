#include "gpuir/sim/floats.hpp"

#include <catch2/catch_test_macros.hpp>
#include <random>

namespace gpuir::sim::detail {

TEST_CASE("halves convert as the host's own do, in every rounding") {
  std::mt19937 random{2};
  unsigned wrong = 0;
  for (unsigned bits = 0; bits <= 0xffff; ++bits) {
    const auto half = static_cast<std::uint16_t>(bits);
    const double exact = from_half(half);
    wrong += to_half(exact) != half ? 1 : 0;
    if (!std::isfinite(exact)) continue;
    wrong += exact != static_cast<double>(std::bit_cast<_Float16>(half)) ? 1 : 0;
    // A tie, or a value a little to either side of one.
    const double step = exact - from_half(half ^ 1U);
    const volatile double between = exact + step * (0.5 + (static_cast<double>(random() % 3) - 1) / 1024);
    const auto rounding = static_cast<Rounding>(random() % 4);
    const RoundingScope scope{rounding};
    const volatile auto rounded = static_cast<_Float16>(between);
    wrong += to_half(between, rounding) != std::bit_cast<std::uint16_t>(static_cast<_Float16>(rounded)) ? 1 : 0;
  }
  CHECK(wrong == 0);
}

}  // namespace gpuir::sim::detail
