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

TEST_CASE("small floats have their specified ranges, and every one comes back from its value") {
  struct Range {
    SmallFloat format;
    double least, most;
  };
  for (const auto& [format, least, most] :
       {Range{e4m3, 0x1p-9, 448}, Range{e5m2, 0x1p-16, 57344}, Range{e2m3, 0.125, 7.5}, Range{e3m2, 0.0625, 28},
        Range{e2m1, 0.5, 6}, Range{e4m3_fnuz, 0x1p-10, 240}, Range{e5m2_fnuz, 0x1p-17, 57344}}) {
    CHECK(format.decode(1) == least);
    CHECK(format.decode(format.encode(-1e30, true)) == -most);
    for (std::uint32_t bits = 0; bits < 1U << format.bits(); ++bits) {
      const double value = format.decode(bits);
      if (!std::isnan(value)) CHECK(format.encode(value) == bits);
      if (value >= 0 && value < most && !std::signbit(value)) {
        CHECK(format.encode((value + format.decode(bits + 1)) / 2) == bits + bits % 2);
      }
    }
  }
}

}  // namespace gpuir::sim::detail
