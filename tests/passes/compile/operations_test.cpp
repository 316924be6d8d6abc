// Each operation against the host's own arithmetic, on the scalar unit, the vector unit and a mix of both.
#include <algorithm>
#include <bit>
#include <catch2/catch_test_macros.hpp>
#include <cmath>

#include "tests/passes/compile/runner.hpp"

namespace gpuir::testing {
namespace {

using u32 = std::uint32_t;
using i32 = std::int32_t;
using u64 = std::uint64_t;

struct Inputs {
  u32 a, b;
  i32 sa = static_cast<i32>(a), sb = static_cast<i32>(b);
  u64 wa = u64{a} << 32 | b, wb = u64{b} << 32 | a;
  // Small multiples of a quarter, on which every float operation below is exact.
  float x = static_cast<float>(sa >> 26) * 0.25F, y = static_cast<float>(static_cast<i32>(b & 63) - 31) * 0.25F;
};

constexpr std::string_view declarations = R"(
  int sa = int(a), sb = int(b);
  uint64_t wa = pack64(uvec2(b, a)), wb = pack64(uvec2(a, b));
  float x = float(sa >> 26) * 0.25, y = float(int(b & 63) - 31) * 0.25;
)";

u32 fold(u64 wide) { return static_cast<u32>(wide) ^ static_cast<u32>(wide >> 32) * 3; }
template <class A, class B>
u32 dot4(u32 a, u32 b) {
  u32 sum = 0;
  for (unsigned shift = 0; shift < 32; shift += 8) sum += static_cast<A>(a >> shift) * static_cast<B>(b >> shift);
  return sum;
}
u32 sixteenths(double value) { return static_cast<u32>(static_cast<i32>(value * 16)); }

struct Operation {
  std::string_view glsl;
  u32 (*host)(const Inputs&);
};

#define OPERATION(glsl, ...)                                         \
  Operation {                                                        \
    glsl, [](const Inputs& in) {                                     \
      [[maybe_unused]] const auto [a, b, sa, sb, wa, wb, x, y] = in; \
      return static_cast<u32>(__VA_ARGS__);                          \
    }                                                                \
  }

constexpr std::array operations{
    OPERATION("a + b", a + b),
    OPERATION("a - b", a - b),
    OPERATION("100000 - a", 100000 - a),
    OPERATION("a * b", a* b),
    OPERATION("a * 100003", a * 100003),
    OPERATION("a / (b | 1)", a / (b | 1)),
    OPERATION("a % (b | 1)", a % (b | 1)),
    OPERATION("a / 7", a / 7),
    OPERATION("(sa >> 1) / (sb | 2) / 3", (sa >> 1) / (sb | 2) / 3),
    OPERATION("min(a, b) - max(a, b)", std::min(a, b) - std::max(a, b)),
    OPERATION("min(sa, sb) ^ max(sa, -1000)", std::min(sa, sb) ^ std::max(sa, -1000)),
    OPERATION("a << (b & 31)", a << (b & 31)),
    OPERATION("a >> (b & 31)", a >> (b & 31)),
    OPERATION("sa >> (b & 31)", sa >> (b & 31)),
    OPERATION("~a & b | a ^ 0x12345", (~a & b) | (a ^ 0x12345)),
    OPERATION("findMSB(a)", 31 - std::countl_zero(a)),
    OPERATION("findLSB(a)", a == 0 ? -1 : std::countr_zero(a)),
    OPERATION("bitCount(a)", std::popcount(a)),
    OPERATION("bitfieldReverse(a) >> 31", a & 1),
    OPERATION("bitfieldExtract(a, 3, 9)", a >> 3 & 511),
    OPERATION("bitfieldExtract(sa, 3, 9)", static_cast<i32>(a << 20) >> 23),
    OPERATION("bitfieldExtract(a, sb & 15, 7)", a >> (b & 15) & 127),
    OPERATION("a < b ? 0x11111 : 0x22222", a < b ? 0x11111 : 0x22222),
    OPERATION("(sa <= sb) != (a == 100000) ? a : b", (sa <= sb) != (a == 100000) ? a : b),
    OPERATION("mix(a > 9, !(sb < 0), (a & 1) == 0)", (a & 1) == 0 ? sb >= 0 : a > 9),
    OPERATION("dotPacked4x8EXT(sa, sb) & 1", std::popcount(a & b & 0x01010101) & 1),
    OPERATION("dotPacked4x8EXT(sa, 0x01000000)", sa >> 24),
    OPERATION("dotPacked4x8EXT(sa, sb)", dot4<std::int8_t, std::int8_t>(a, b)),
    OPERATION("dotPacked4x8EXT(sa, b)", dot4<std::int8_t, std::uint8_t>(a, b)),
    OPERATION("dotPacked4x8EXT(a, b)", dot4<std::uint8_t, std::uint8_t>(a, b)),
    OPERATION("(sa >> 8) * bitfieldExtract(sb, 8, 24)", static_cast<u32>(sa >> 8) * static_cast<u32>(sb >> 8)),
    OPERATION("(sa >> 7) * -0x800000", static_cast<u32>(sa >> 7) * 0xff800000),
    OPERATION("(sa >> 8) * 0x800001", static_cast<u32>(sa >> 8) * 0x800001),
    OPERATION("a >= 9u ? b : (a < 9u ? a + 1 : 7)", a >= 9 ? b : a + 1),
    OPERATION("int8_t(a) * int16_t(b)",
              static_cast<std::int16_t>(static_cast<std::int8_t>(a) * static_cast<std::int16_t>(b))),
    OPERATION("pack32(u16vec2(a, b))", (a & 0xffff) | b << 16),
    OPERATION("fold(wa + wb)", fold(wa + wb)),
    OPERATION("fold(wa - wb)", fold(wa - wb)),
    OPERATION("fold(wa * wb)", fold(wa* wb)),
    OPERATION("fold(wa << (a & 63))", fold(wa << (a & 63))),
    OPERATION("fold(int64_t(wa) >> (b & 63))", fold(static_cast<u64>(static_cast<std::int64_t>(wa) >> (b & 63)))),
    OPERATION("fold(min(wa, wb))", fold(std::min(wa, wb))),
    OPERATION("fold(int64_t(sa) * sb)", fold(static_cast<u64>(std::int64_t{sa} * sb))),
    OPERATION("wa < 0x123456789abcul", wa < 0x123456789abc),
    OPERATION("sixteenths(x * y - abs(x))", sixteenths(x* y - std::abs(x))),
    OPERATION("sixteenths(fma(-x, y, 100.5))", sixteenths(-x* y + 100.5)),
    OPERATION("sixteenths(min(x, y) - max(x, -abs(y)))", sixteenths(std::min(x, y) - std::max(x, -std::abs(y)))),
    OPERATION("sixteenths(floor(x) + ceil(y) * 4 + fract(x))", sixteenths(std::ceil(y) * 4 + x)),
    OPERATION("sixteenths(roundEven(x) + trunc(y))", sixteenths(std::nearbyint(x) + std::trunc(y))),
    OPERATION("sixteenths(ldexp(x, sb & 3))", sixteenths(std::ldexp(x, sb & 3))),
    OPERATION("floatBitsToUint(-abs(y))", std::bit_cast<u32>(-std::abs(y))),
    OPERATION("x < y ? 1 : x >= 3.25 ? 2 : x != y ? 3 : 4", x < y        ? 1
                                                            : x >= 3.25F ? 2
                                                            : x != y     ? 3
                                                                         : 4),
    OPERATION("sixteenths(float16_t(x) * float16_t(y) - 3.25hf)", sixteenths(x* y - 3.25)),
    OPERATION("fold(wa >> (b & 63))", fold(wa >> (b & 63))),
    OPERATION("fold(wa / (wb | 1))", fold(wa / (wb | 1))),
    OPERATION("int64_t(wa) <= int64_t(wb)", static_cast<std::int64_t>(wa) <= static_cast<std::int64_t>(wb)),
    OPERATION("bitfieldExtract(sa, sb & 15, sb >> 4 & 15)",
              (b >> 4 & 15) == 0 ? 0 : static_cast<i32>(a << (32 - (b & 15) - (b >> 4 & 15))) >> (32 - (b >> 4 & 15))),
    OPERATION("floatBitsToUint(ldexp(exp2(-100.0), (sb & 127) + 100))", ((b & 127) + 127) << 23),
    OPERATION("floatBitsToUint(float(a))", std::bit_cast<u32>(static_cast<float>(a))),
    // The last needs doubles.
    OPERATION("sixteenths(float(double(x) * double(sb >> 28) - 0.3125lf))",
              sixteenths(double{x} * (sb >> 28) - 0.3125)),
};

#undef OPERATION

constexpr u32 pairs = 40;

Words kernel_for(std::string_view a_index, std::string_view b_index, u32 workgroup_size, std::size_t count) {
  std::string source = "layout(local_size_x = " + std::to_string(workgroup_size) + R"() in;
    uint fold(uint64_t wide) { return uint(wide) ^ uint(wide >> 32) * 3; }
    uint sixteenths(float value) { return uint(int(value * 16)); }
    void main() {
      uint i = gl_GlobalInvocationID.x;)";
  source += "uint a = source[2 * " + std::string{a_index} + "], b = source[2 * " + std::string{b_index} + " + 1];";
  source += declarations;
  for (std::size_t n = 0; n < count; ++n) {
    source += "result[i + " + std::to_string(n * pairs) + "] = uint(" + std::string{operations[n].glsl} + ");\n";
  }
  return compile_kernel(source + "}");
}

void expect_host_results(std::string_view a_index, std::string_view b_index, u32 workgroup_size, auto&& b_pair) {
  const Words source = test_words(std::size_t{2} * pairs);
  const auto expect = [&](const auto& compiled, std::size_t count, std::string_view machine) {
    const Words result = run_kernel(compiled, source, count * pairs, pairs / workgroup_size);
    for (std::size_t n = 0; n < count; ++n) {
      Words expected(pairs);
      for (std::size_t i = 0; i < pairs; ++i)
        expected[i] = operations[n].host({source[2 * i], source[2 * b_pair(i) + 1]});
      CAPTURE(machine, operations[n].glsl);
      const auto row = std::span{result}.subspan(n * pairs, pairs);
      CHECK(Words(row.begin(), row.end()) == expected);
    }
  };
  const Words spirv = kernel_for(a_index, b_index, workgroup_size, operations.size());
  for (const Machine& machine : machines)
    expect(must_compile(spirv, machine.options()), operations.size(), machine.name());
  const Words without_doubles = kernel_for(a_index, b_index, workgroup_size, operations.size() - 1);
  for (const ir3::Target* const target : adrenos) {
    expect(must_compile(without_doubles, *target), operations.size() - 1, target->name);
  }
}

TEST_CASE("operations on divergent values") {
  expect_host_results("i", "i", pairs, [](std::size_t i) { return i; });
}

TEST_CASE("operations on uniform values") {
  expect_host_results("gl_WorkGroupID.x", "gl_WorkGroupID.x", 1, [](std::size_t i) { return i; });
}

TEST_CASE("operations on a divergent and a uniform value") {
  expect_host_results("i", "gl_WorkGroupID.x", 4, [](std::size_t i) { return i / 4; });
}

}  // namespace
}  // namespace gpuir::testing
