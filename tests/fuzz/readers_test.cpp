#include "tests/fuzz/readers.hpp"

#include <catch2/catch_test_macros.hpp>
#include <thread>

#include "tests/support/support.hpp"

namespace gpuir::fuzz {
namespace {

Outcome read_file_contents(const std::string& file) { return read(parse_input(file).value()); }

TEST_CASE("each finding gives what its first line expects") {
  for (const std::string& path : testing::list_files("tests/fuzz/findings")) {
    const std::string file = testing::read_file(path);
    const std::string_view expectation = parse_input(file).value().expectation;
    const Outcome outcome = read_file_contents(file);
    CAPTURE(path, outcome.errors);
    CHECK(outcome.fault == testing::no_text);
    REQUIRE(!expectation.empty());
    CHECK((expectation == "ok" ? outcome.errors.empty() : outcome.errors.find(expectation) != std::string::npos));
  }
}

TEST_CASE("readers and compilers side by side give the results of one after another") {
  const auto words = testing::compile_glsl(R"(#version 450
    #extension GL_KHR_shader_subgroup_arithmetic : require
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer Data { uint data[]; };
    shared float partial[64];
    void main() {
      uint i = gl_LocalInvocationIndex, table[40];
      for (uint k = 0; k < 40; ++k) table[k] = data[i + k];
      for (uint n = data[i]; n > 1; n /= 3) table[n % 40] += n % 2 == 0 ? subgroupAdd(n) : atomicAdd(data[n], i);
      partial[i] = sqrt(table[data[0]]);
      barrier();
      data[i] = uint(partial[63 - i]);
    })");
  const std::string module{reinterpret_cast<const char*>(words.data()), 4 * words.size()};
  std::vector<std::string> files;
  for (const char* line : {"spirv gfx900 tight\n", "spirv gfx1100\n", "spirv a740\n"}) files.push_back(line + module);
  files.emplace_back("assembly gfx1010\n.rept 2\nds_read_b32 v0, v0\n.endr\ns_endpgm");
  files.emplace_back("assembly a630\nmov.u32u32 r1.x, 1\nadd.u r1.y, r1.x, 1\nend");

  // The threads go first, so that they would meet in anything that is set up on first use.
  std::array<std::vector<Outcome>, 3> concurrent;
  {
    std::vector<std::jthread> threads;
    threads.reserve(concurrent.size());
    for (std::vector<Outcome>& outcomes : concurrent) {
      threads.emplace_back([&] {
        for (const std::string& file : files) outcomes.push_back(read_file_contents(file));
      });
    }
  }
  for (std::size_t i = 0; i < files.size(); ++i) {
    const Outcome serial = read_file_contents(files[i]);
    CAPTURE(i, serial.errors, serial.fault);
    CHECK(!serial.result.empty());
    for (const std::vector<Outcome>& outcomes : concurrent) CHECK((outcomes[i] == serial));
  }
}

}  // namespace
}  // namespace gpuir::fuzz
