// A whole compiler: it turns a formula in x into a kernel for AMD and for Adreno, and runs both in their simulators.
//
//   expression                        checks one formula against the CPU
//   expression "x * (x + 1) / 2"      tabulates yours, in unsigned 32-bit arithmetic

#include <array>
#include <charconv>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <string_view>

#include "gpuir/passes/amd/compile.hpp"
#include "gpuir/passes/ir3/compile.hpp"
#include "gpuir/sim/amd/simulator.hpp"
#include "gpuir/sim/ir3/simulator.hpp"
#include "gpuir/ssa/builder.hpp"

using namespace gpuir;

namespace {

using ssa::U32;
using Table = std::array<std::uint32_t, 16>;

// Builds as it parses. After an error it reads no further.
class Parser {
 public:
  Parser(std::string_view text, ssa::Builder& b, U32 x) : text_(text), b_(b), x_(x) {}

  Result<U32> parse() {
    const U32 value = sum(0);
    if (peek() != '\0') fail("expected an operator");
    if (!status_) return status_.errors();
    return value;
  }

 private:
  static constexpr unsigned max_depth = 100;

  U32 sum(unsigned depth) {
    U32 value = product(depth);
    while (const char op = take("+-")) value = op == '+' ? value + product(depth) : value - product(depth);
    return value;
  }

  U32 product(unsigned depth) {
    U32 value = factor(depth);
    while (const char op = take("*/%")) {
      const U32 right = factor(depth);
      value = op == '*' ? value * right : op == '/' ? value / right : value % right;
    }
    return value;
  }

  U32 factor(unsigned depth) {
    if (depth > max_depth) return fail("parentheses nest too deeply");
    if (take("x")) return x_;
    if (take("(")) {
      const U32 value = sum(depth + 1);
      return take(")") ? value : fail("expected `)`");
    }
    std::uint32_t number = 0;
    const auto [end, error] = std::from_chars(text_.data() + at_, text_.data() + text_.size(), number);
    if (error != std::errc{}) return fail("expected `x`, `(` or a number of 32 bits");
    at_ = end - text_.data();
    return b_.constant<U32>(number);
  }

  char peek() {
    while (at_ < text_.size() && text_[at_] == ' ') ++at_;
    return status_ && at_ < text_.size() ? text_[at_] : '\0';
  }
  char take(std::string_view any_of) { return any_of.find(peek()) != std::string_view::npos ? text_[at_++] : '\0'; }
  U32 fail(const char* message) {
    if (status_) status_ = Error{ErrorCode::malformed, message, Location::in_text(1, at_ + 1)};
    return x_;
  }

  std::string_view text_;
  ssa::Builder& b_;
  U32 x_;
  std::size_t at_ = 0;
  Status status_;
};

// Replaces each x in a buffer with the formula's value.
Result<ssa::Function> build_kernel(std::string_view formula) {
  ssa::Builder b{"formula", {Table{}.size(), 1, 1}};
  const auto numbers = b.buffer<U32>(0, 0);
  const U32 i = b.global_id(0);
  const Result<U32> value = Parser{formula, b, numbers.load(i)}.parse();
  if (!value) return value.errors();
  numbers.store(i, *value);
  return b.finish();
}

sim::Dispatch dispatch_on(Table& table) {
  std::iota(table.begin(), table.end(), 0);
  return {.buffers = {{{0, 0}, {reinterpret_cast<std::uint8_t*>(table.data()), sizeof table}}}};
}

Status tabulate(std::string_view formula, Table& on_amd, Table& on_adreno) {
  const Result<ssa::Function> kernel = build_kernel(formula);
  if (!kernel) return kernel.errors();

  const Result<amd::Compiled> for_amd = amd::compile(*kernel, {.target = &amd::gfx1100});
  if (!for_amd) return for_amd.errors();
  if (const auto ran = sim::amd::run(for_amd->object, dispatch_on(on_amd)); !ran) return ran.errors();

  const Result<ir3::Compiled> for_adreno = ir3::compile(*kernel, {.target = &ir3::a740});
  if (!for_adreno) return for_adreno.errors();
  return sim::ir3::run(for_adreno->shader, dispatch_on(on_adreno)).errors();
}

}  // namespace

int main(int argc, char** argv) {
  Table on_amd;
  Table on_adreno;
  if (const Status status = tabulate(argc > 1 ? argv[1] : "(x*x + 41) % 7 + 1000 / (x + 1) - x", on_amd, on_adreno);
      !status) {
    std::fputs(to_string(status.errors(), "formula").c_str(), stderr);
    return 1;
  }
  std::puts(" x    gfx1100       a740");
  for (std::uint32_t x = 0; x < on_amd.size(); ++x) {
    std::printf("%2u %10u %10u\n", x, on_amd[x], on_adreno[x]);
    if (argc == 1 && on_amd[x] != (x * x + 41) % 7 + 1000 / (x + 1) - x) return 1;
  }
  return on_amd == on_adreno ? 0 : 1;
}
