#include <catch2/matchers/catch_matchers_string.hpp>
#include <cstring>
#include <numeric>

#include "tests/sim/amd/objects.hpp"

namespace gpuir::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using Words = std::vector<std::uint32_t>;

const Bytes& kernels() {
  static const Bytes object = compile_opencl(Variant{"gfx1100"}, "dispatch.cl");
  return object;
}

std::string error_of(const sim::Dispatch& dispatch) {
  const auto result = sim::amd::run(kernels(), dispatch);
  return result ? "no error" : result.error().message;
}

}  // namespace

TEST_CASE("pointer arguments are numbered among the pointers, or else among all arguments") {
  Words in{5};
  Words out{0};
  const Bytes push{3, 7, 0, 0, 0};
  must_run(kernels(), {.kernel = "scale", .buffers = {buffer(0, in), buffer(1, out)}, .push = push});
  CHECK(out[0] == 22);
  out[0] = 0;
  must_run(kernels(), {.kernel = "scale", .buffers = {buffer(1, in), buffer(3, out)}, .push = push});
  CHECK(out[0] == 22);
}

TEST_CASE("the push constants can hold a buffer's address") {
  Words out{0};
  must_run(kernels(), {.kernel = "through_address", .buffers = {buffer(9, out)}, .addresses = {{0, {0, 9}}}});
  CHECK(out[0] == 42);
}

TEST_CASE("hidden arguments and the dispatch packet describe the grid") {
  Words out(5);
  sim::Dispatch dispatch{.kernel = "sizes", .groups = {2, 3, 4}, .local = {{5, 6, 7}}, .buffers = {buffer(0, out)}};
  CHECK(must_run(kernels(), dispatch).waves == 24 * 7);
  CHECK(out == Words{2, 4, 6, 10, 28});
  dispatch.hidden = {9, 0, 0, 0};
  must_run(kernels(), dispatch);
  CHECK(out == Words{9, 4, 6, 10, 28});
}

TEST_CASE("a launch takes raw arguments, and its last group may be partial") {
  Words out(40);
  sim::Memory memory;
  const std::uint64_t address = memory.map("out", buffer(0, out).bytes);
  sim::amd::Launch launch{.kernel = "count", .grid = {40, 1, 1}, .local = {33, 1, 1}, .arguments = Bytes(8)};
  std::memcpy(launch.arguments.data(), &address, 8);
  const auto statistics = sim::amd::launch(kernels(), launch, memory);
  REQUIRE(statistics);
  Words expected(40);
  std::iota(expected.begin(), expected.end(), 0);
  CHECK(out == expected);

  CHECK(statistics->waves == 3);
  std::uint64_t sum = 0;
  for (const auto& [mnemonic, executed] : statistics->by_mnemonic) {
    sum += executed;
    if (mnemonic == "s_endpgm") CHECK(executed == 3);
  }
  CHECK(sum == statistics->instructions);
  CHECK(sum > 3);
}

TEST_CASE("a dispatch that does not fit the kernel is refused with the reason") {
  Words out(1);
  CHECK_THAT(error_of({}), ContainsSubstring("several kernels; name one of") && ContainsSubstring("scale"));
  CHECK_THAT(error_of({.kernel = "absent"}), ContainsSubstring("no kernel absent"));
  CHECK_THAT(error_of({.kernel = "scale", .push = {1}}), ContainsSubstring("takes 5 bytes of push constants, but 1"));
  CHECK_THAT(error_of({.kernel = "count"}), ContainsSubstring("buffer 0:0 (not given)"));
  CHECK_THAT(error_of({.kernel = "count", .buffers = {buffer(0, out), buffer(0, out)}}),
             ContainsSubstring("given twice"));
  CHECK_THAT(error_of({.kernel = "count", .local = {{257, 1, 1}}}), ContainsSubstring("1 to 256 work-items"));
  CHECK_THAT(error_of({.kernel = "count", .groups = {1U << 31U, 1, 1}, .local = {{2, 1, 1}}}),
             ContainsSubstring("a grid is at most"));
  CHECK_THAT(error_of({.kernel = "through_address", .addresses = {{0, {1, 2}}}}), ContainsSubstring("buffer 1:2"));
  CHECK_THAT(error_of({.kernel = "through_address", .local = {{2, 1, 1}}, .push = Bytes(8)}),
             ContainsSubstring("requires groups of 1,1,1"));
  CHECK(!sim::amd::run(Bytes{1, 2, 3}, {}));
}

}  // namespace gpuir::testing
