#include "gpuir/ssa/builder.hpp"

#include <catch2/catch_test_macros.hpp>
#include <cstring>

#include "gpuir/passes/ssa/prepare.hpp"
#include "tests/ssa/interpreter.hpp"

namespace gpuir::ssa {
namespace {

template <class A, class B>
concept Addable = requires(A a, B b) { a + b; };
static_assert(Addable<U32, U32> && Addable<U32, int> && Addable<int, F32> && Addable<F32, double>);
static_assert(!Addable<U32, I32> && !Addable<U32, F32> && !Addable<U32, double> && !Addable<Bool, Bool>);

/// What binding 0 holds after the kernel has run; the same before and after `prepare`.
template <class T>
std::vector<T> run(const Builder& builder, std::vector<T> data, const std::string& push_constants = {}) {
  Result<Function> function = builder.finish();
  REQUIRE(to_string(function.errors()).empty());
  testing::SsaLaunch raw{.buffers = {{0, {reinterpret_cast<const char*>(data.data()), data.size() * sizeof(T)}}},
                         .push_constants = push_constants};
  testing::SsaLaunch prepared = raw;
  testing::interpret(*function, raw);
  REQUIRE(prepare(*function));
  const Divergence divergence{*function};
  testing::interpret(*function, prepared, &divergence);
  CHECK(raw.buffers == prepared.buffers);
  std::memcpy(data.data(), raw.buffers[0].data(), raw.buffers[0].size());
  return data;
}

TEST_CASE("operators follow the type of their operands") {
  Builder b{"operators", {1, 1, 1}};
  const auto data = b.buffer<I32>(0, 0);
  const I32 x = data.load(0);
  const U32 u = bit_cast<U32>(x);
  const F32 f = convert<F32>(x);
  const std::vector<I32> results{x / 2,
                                 x % 4,
                                 x >> 1,
                                 bit_cast<I32>(u / 2),
                                 bit_cast<I32>(u >> 28),
                                 select<int>(x < 1, 1, 0),
                                 select<int>(u < 1, 1, 0),
                                 select((x > -9) == (f >= 0), x, 5),
                                 abs(x),
                                 min(x, 3),
                                 convert<I32>(-f / 2 * 10),
                                 convert<I32>(convert<U8>(x)),
                                 convert<I32>(convert<I64>(x) >> 40),
                                 convert<I32>(convert<F64>(convert<F16>(f) * convert<F16>(f))),
                                 find_msb(~x & 0xff)};
  for (std::uint32_t i = 0; i < results.size(); ++i) data.store(i, results[i]);
  CHECK(run(b, std::vector<int>(results.size(), -7)) ==
        std::vector{-3, -3, -4, 0x7ffffffc, 15, 1, 0, 5, 7, -7, 35, 249, -1, 49, 2});
}

TEST_CASE("loops, variables and jumps compute what C++ does") {
  Builder b{"jumps", {16, 1, 1}};
  const auto data = b.buffer<U32>(0, 0);
  const U32 limit = b.push_constant<U32>();
  const U32 id = b.global_id(0);
  b.if_(id == 13, [&] { b.return_(); });
  const auto sum = b.variable<U32>(0);
  b.for_(0, limit, 1, [&](U32 i) {
    b.if_(i == id, [&] { b.continue_(); });
    const auto n = b.variable<U32>(i + id);
    b.while_([&] { return n.get() > 1; },
             [&] {
               b.if_(n.get() == 17, [&] { b.break_(2); });
               b.if_(n.get() % 2 == 0, [&] { n.set(n.get() / 2); }, [&] { n.set(n.get() - 1); });
               sum.set(sum.get() + 1);
             });
  });
  data.store(id, sum.get());

  const auto expected = [](unsigned lane) {
    unsigned total = 0;
    for (unsigned i = 0; i < 6 && lane != 13; ++i) {
      for (unsigned n = i + lane; n > 1 && i != lane; n = n % 2 == 0 ? n / 2 : n - 1, ++total) {
        if (n == 17) return total;
      }
    }
    return total;
  };
  const auto results = run(b, std::vector<unsigned>(16), {6, 0, 0, 0});
  for (unsigned lane = 0; lane < 16; ++lane) CHECK(results[lane] == expected(lane));
}

TEST_CASE("shared memory, atomics, arrays, addresses and subgroups") {
  Builder b{"memory", {8, 1, 1}};
  const auto data = b.buffer<U32>(0, 0);
  const auto shared = b.shared<U32>(8);
  const auto same_data = b.global<U32>(b.constant<U64>(testing::address_of_binding(0)));
  const auto squares = b.array<U32>(20);
  b.for_(0, 20, 1, [&](U32 i) { squares.set(i, i * i); });
  const U32 id = b.local_id(0);
  shared.store(id, squares.get(same_data.load(id)));
  b.barrier();
  data.store(id, shared.load(7 - id));
  data.atomic(Combine::add, 8, b.reduce(Combine::max_u, id));
  data.compare_swap(9, 0, convert<U32>(b.ballot(id > 5)));
  CHECK(run(b, std::vector<unsigned>{1, 2, 3, 4, 5, 6, 7, 19, 0, 0}) ==
        std::vector<unsigned>{361, 49, 36, 25, 16, 9, 4, 1, 56, 0xc0});
}

TEST_CASE("code after a jump is dropped") {
  Builder b{"dropped", {1, 1, 1}};
  const auto data = b.buffer<U32>(0, 0);
  b.loop([&] {
    data.store(0, 1);
    b.break_();
    b.if_(data.load(0) == 1, [&] { data.store(0, 2); });
  });
  b.return_();
  data.store(0, data.load(0) + 3);
  CHECK(run(b, std::vector<unsigned>{0}) == std::vector<unsigned>{1});
}

TEST_CASE("misuse is an error from finish") {
  const auto fails = [](auto misuse, std::string_view message) {
    Builder b{"misuse", {1, 1, 1}};
    b.set_line(42);
    misuse(b, b.buffer<U32>(0, 0));
    const std::string text = to_string(b.finish().errors(), "source");
    INFO(text);
    CHECK(text.find(message) != std::string::npos);
  };
  using Data = Memory<U32>;
  fails([](Builder&, Data data) { data.store(0, U32{} + 1); }, "source:42:1: error: an operand was never given");
  fails([](Builder&, Data data) { data.store(0, Builder{"other", {1, 1, 1}}.local_id(0)); }, "another builder");
  fails([](Builder& b, Data) { b.break_(); }, "not inside the body");
  fails([](Builder& b, Data) { b.loop([&] { b.continue_(2); }); }, "not inside the body");
  fails([](Builder& b, Data) { b.global_id(3); }, "axis");
  fails([](Builder& b, Data) { b.buffer<F32>(0, 0); }, "same set and binding");
  fails([](Builder& b, Data) { b.buffer<U32>(0, 1, Access::read_only).store(0, 1); }, "read-only");
  fails([](Builder& b, Data) { b.shared<U64>(UINT32_MAX); }, "64 MiB");
  fails([](Builder& b, Data) { b.array<U32>(0); }, "at least one element");
  fails(
      [](Builder& b, Data data) {
        U32 inner;
        b.if_(b.local_id(0) > 1, [&] { inner = b.local_id(1); });
        data.store(0, inner);
      },
      "not defined on every path");
}

}  // namespace
}  // namespace gpuir::ssa
