// Random nests of ifs and loops with jumps across them, on each wave size, against the SSA interpreter.
#include <catch2/catch_test_macros.hpp>
#include <cstring>
#include <random>

#include "gpuir/ssa/builder.hpp"
#include "gpuir/ssa/print.hpp"
#include "tests/passes/compile/runner.hpp"
#include "tests/ssa/interpreter.hpp"

namespace gpuir::testing {
namespace {

using ssa::Bool;
using ssa::U32;

constexpr std::uint32_t invocations = 70;
constexpr std::uint32_t variables = 6;
constexpr std::uint32_t outputs = 8;

class RandomFlow {
 public:
  explicit RandomFlow(unsigned seed)
      : random_(seed),
        divergence_(1 + seed % 3),
        source_(b_.buffer<U32>(0, 0, ssa::Access::read_only)),
        result_(b_.buffer<U32>(0, 1)) {
    for (std::uint32_t i = 0; i < variables; ++i) numbers_.push_back(b_.variable<U32>(source_.load(i)));
    for (std::uint32_t i = 0; i < variables; ++i) truths_.push_back(b_.variable<Bool>(i % 2 == 0));
    for (int i = 0; i < 3; ++i) statement(4);
    for (std::uint32_t i = 0; i < variables; ++i) record(ssa::select(truths_[i].get(), numbers_[i].get(), i));
  }

  Result<ssa::Function> finish() const { return b_.finish(); }

 private:
  std::uint32_t pick(std::uint32_t count) { return random_() % count; }

  U32 number() {
    if (pick(2) == 0) return numbers_[pick(variables)].get();
    return pick(8) < divergence_ ? source_.load(b_.local_id(0) + pick(8)) : source_.load(pick(64));
  }

  Bool truth() {
    if (pick(3) == 0) return pick(2) == 0 ? truths_[pick(variables)].get() : !truths_[pick(variables)].get();
    const U32 shifted = number() >> pick(8);
    return (shifted & 3) < 1 + pick(3);
  }

  void record(U32 value) {
    const U32 place = b_.local_id(0) * outputs + pick(outputs);
    result_.store(place, result_.load(place) * 31 + value);
  }

  void statements(unsigned depth) {
    for (std::uint32_t count = pick(4); count > 0; --count) statement(depth);
    if (pick(3) != 0) return;
    if (loops_ == 0 || pick(8) == 0) return pick(3) == 0 ? b_.return_() : void();
    const unsigned levels = 1 + pick(loops_);
    pick(2) == 0 ? b_.break_(levels) : b_.continue_(levels);
  }

  void statement(unsigned depth) {
    const auto body = [&] { statements(depth - 1); };
    const std::uint32_t variable = pick(variables);
    switch (pick(depth == 0 ? 4 : 10)) {
      case 0: return record(number());
      case 1: return numbers_[variable].set(number() + 1);
      case 2: return truths_[variable].set(truth());
      case 3: return truths_[variable].set(pick(2) == 0);
      case 4:
      case 5: return b_.if_(truth(), body, body, ssa::Hint::dont_flatten);
      case 6:
      case 7: return b_.if_(truth(), body, ssa::Hint::dont_flatten);
      default:
        ++loops_;
        b_.for_(0, (number() & 3) + 1, 1, [&](U32 i) {
          numbers_[variable].set(i);
          body();
        });
        --loops_;
    }
  }

  std::mt19937 random_;
  std::uint32_t divergence_;
  ssa::Builder b_{"flow", {invocations, 1, 1}};
  ssa::Memory<U32> source_;
  ssa::Memory<U32> result_;
  std::vector<ssa::Local<U32>> numbers_;
  std::vector<ssa::Local<Bool>> truths_;
  unsigned loops_ = 0;
};

Words interpreted(const ssa::Function& function, const Words& source) {
  Words result(std::size_t{invocations} * outputs);
  SsaLaunch launch{.buffers = {{0, {reinterpret_cast<const char*>(source.data()), source.size() * 4}},
                               {1, std::string(result.size() * 4, '\0')}}};
  interpret(function, launch);
  std::memcpy(result.data(), launch.buffers[1].data(), result.size() * 4);
  return result;
}

TEST_CASE("exec masks keep the results of any control flow") {
  const Words source = test_words(invocations + 8);
  for (unsigned seed = 0; seed < 400; ++seed) {
    const Machine& machine = machines[seed % machines.size()];
    CAPTURE(seed, machine.name());
    const Result<ssa::Function> function = RandomFlow{seed}.finish();
    REQUIRE(function);
    amd::CompileOptions options = machine.options();
    if (seed % 7 == 0) options.allocation = {.sgprs = 32, .vgprs = 12};
    const Result<amd::Compiled> compiled = amd::compile(*function, options);
    if (!compiled) FAIL(to_string(compiled.errors()) << print(*function));
    const Words expected = interpreted(*function, source);
    if (run_kernel(*compiled, source, expected.size()) != expected) FAIL(print(*function));
  }
}

TEST_CASE("Adreno's branches and predication keep the results of any control flow") {
  const Words source = test_words(invocations + 8);
  for (unsigned seed = 0; seed < 120; ++seed) {
    ir3::CompileOptions options{.target = adrenos[seed / 3 % adrenos.size()], .verify = true};
    CAPTURE(seed, options.target->name);
    const Result<ssa::Function> function = RandomFlow{seed}.finish();
    REQUIRE(function);
    if (seed % 4 == 0) options.allocation.registers = 16;
    const Result<ir3::Compiled> compiled = ir3::compile(*function, options);
    if (!compiled) FAIL(to_string(compiled.errors()) << print(*function));
    const Words expected = interpreted(*function, source);
    if (run_kernel(*compiled, source, expected.size()) != expected) FAIL(print(*function));
  }
}

}  // namespace
}  // namespace gpuir::testing
