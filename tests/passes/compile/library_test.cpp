#include <catch2/catch_test_macros.hpp>
#include <thread>

#include "tests/passes/compile/runner.hpp"
#include "tests/support/support.hpp"

namespace gpuir::testing {
namespace {

Words loop_kernel() {
  return compile_kernel(R"(layout(local_size_x = 64) in;
    void main() {
      uint i = gl_LocalInvocationIndex, sum = 0;
      for (uint n = source[i]; n > 1; n /= 3) sum += n % 2 == 0 ? subgroupAdd(n) : source[n & 63];
      result[i] = sum;
    })");
}

TEST_CASE("compilations side by side give the bytes of one after another") {
  const Words spirv = loop_kernel();
  using Objects = std::array<std::vector<std::uint8_t>, machines.size()>;
  const auto compile_from = [&](std::size_t first, Objects& objects) {
    for (std::size_t step = 0; step < 3 * machines.size(); ++step) {
      const std::size_t i = (first + step) % machines.size();
      if (const auto compiled = amd::compile(spirv, machines[i].options())) objects[i] = compiled->object;
    }
  };
  std::array<Objects, 4> concurrent;
  {
    std::vector<std::jthread> threads;
    threads.reserve(concurrent.size());
    for (Objects& objects : concurrent) threads.emplace_back(compile_from, threads.size(), std::ref(objects));
  }
  for (std::size_t i = 0; i < machines.size(); ++i) {
    const amd::Compiled serial = must_compile(spirv, machines[i].options());
    for (const Objects& objects : concurrent) CHECK(objects[i] == serial.object);
  }
}

TEST_CASE("each optional pass can be skipped, and no other") {
  const Words spirv = loop_kernel();
  amd::CompileOptions options{.target = &amd::gfx1100, .verify = true};
  const Words expected = run_kernel(must_compile(spirv, options), test_words(64), 64);
  std::vector<std::string_view> seen;
  options.observer = [&](const amd::Snapshot& snapshot) { seen.push_back(snapshot.pass); };
  for (const PassDescription& pass : amd::pass_descriptions()) {
    CAPTURE(pass.name);
    seen.clear();
    options.skip = {std::string{pass.name}};
    const Result<amd::Compiled> compiled = amd::compile(spirv, options);
    REQUIRE(static_cast<bool>(compiled) == pass.is_optional);
    if (!compiled) continue;
    CHECK(run_kernel(*compiled, test_words(64), 64) == expected);
    std::vector<std::string_view> others = amd::observed_passes();
    std::erase(others, pass.name);
    CHECK(seen == others);
  }
}

}  // namespace
}  // namespace gpuir::testing
