// A compiler's whole path with no SPIR-V and no GPU: build a kernel as SSA, compile it, and run it in the simulator.

#include <array>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <span>

#include "gpuir/passes/amd/compile.hpp"
#include "gpuir/sim/amd/simulator.hpp"
#include "gpuir/ssa/builder.hpp"

using namespace gpuir;

namespace {

constexpr std::uint32_t count = 100;

// Replaces each of the first `limit` numbers with its greatest common divisor with 360.
Result<ssa::Function> build_kernel() {
  using ssa::U32;
  ssa::Builder b{"gcd", {64, 1, 1}};
  const auto numbers = b.buffer<U32>(0, 0);
  const U32 limit = b.push_constant<U32>();
  const U32 i = b.global_id(0);
  b.if_(i < limit, [&] {
    const auto larger = b.variable<U32>(360);
    const auto smaller = b.variable<U32>(numbers.load(i));
    b.while_([&] { return smaller.get() != 0; },
             [&] {
               const U32 rest = larger.get() % smaller.get();
               larger.set(smaller.get());
               smaller.set(rest);
             });
    numbers.store(i, larger.get());
  });
  return b.finish();
}

Status compile_and_run(const amd::Target& target, std::span<std::uint32_t> numbers) {
  const Result<ssa::Function> kernel = build_kernel();
  if (!kernel) return kernel.errors();
  const Result<amd::Compiled> compiled = amd::compile(*kernel, {.target = &target});
  if (!compiled) return compiled.errors();

  const std::span bytes{reinterpret_cast<std::uint8_t*>(numbers.data()), numbers.size_bytes()};
  const auto ran =
      sim::amd::run(compiled->object, {.groups = {2, 1, 1}, .buffers = {{{0, 0}, bytes}}, .push = {count, 0, 0, 0}});
  if (!ran) return ran.errors();
  std::printf("%s: %u instructions, %u VGPRs; gcd(84, 360) = %u\n", std::string{target.name}.c_str(),
              compiled->statistics.instructions, compiled->statistics.vgprs, numbers[84]);
  return {};
}

}  // namespace

int main() {
  for (const amd::Target* const target : {&amd::gfx900, &amd::gfx1100}) {
    std::array<std::uint32_t, count> numbers{};
    std::iota(numbers.begin(), numbers.end(), 0);
    if (const Status status = compile_and_run(*target, numbers); !status) {
      std::fputs(to_string(status.errors()).c_str(), stderr);
      return 1;
    }
    for (std::uint32_t i = 0; i < count; ++i) {
      if (numbers[i] != std::gcd(i, 360U)) return 1;
    }
  }
}
