// Kernels that outgrow the registers, the reach of a branch, or the chip.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <future>

#include "tests/passes/compile/runner.hpp"

namespace gpuir::testing {
namespace {

using Catch::Matchers::ContainsSubstring;

/// `count` uniform and `count` divergent values that all live round a loop, which lanes leave at different times.
std::string crowded_kernel(unsigned count) {
  std::string declare;
  std::string step;
  std::string finish;
  for (unsigned n = 0; n < count; ++n) {
    const std::string own = std::to_string(n);
    const std::string next = std::to_string((n + 1) % count);
    declare.append("uint u").append(own).append(" = source[").append(own).append("], d").append(own);
    declare.append(" = source[i + ").append(own).append("];\n");
    step.append("u").append(own).append(" += u").append(next).append("; d").append(own).append(" ^= d").append(next);
    step.append(" + u").append(own).append(";\n");
    finish.append("sum = sum * 3 + d").append(own).append(";\n");
  }
  return "layout(local_size_x = 40) in; void main() { uint i = gl_LocalInvocationIndex, sum = 0;\n" + declare +
         "[[dont_unroll]] for (uint k = 0; k < i % 4; ++k) {\n" + step + "}\n" + finish + "result[i] = sum; }";
}

Words crowded_results(const Words& source, unsigned count) {
  Words results(40);
  for (unsigned i = 0; i < results.size(); ++i) {
    Words uniform(source.begin(), source.begin() + count);
    Words divergent(source.begin() + i, source.begin() + i + count);
    for (unsigned k = 0; k < i % 4 * count; ++k) {
      uniform[k % count] += uniform[(k + 1) % count];
      divergent[k % count] ^= divergent[(k + 1) % count] + uniform[k % count];
    }
    for (const std::uint32_t word : divergent) results[i] = results[i] * 3 + word;
  }
  return results;
}

TEST_CASE("spilled SGPRs and VGPRs keep their values") {
  const Words spirv = compile_kernel(crowded_kernel(60));
  const Words source = test_words(100);
  for (const Machine& machine : machines) {
    CAPTURE(machine.name());
    amd::CompileOptions options = machine.options();
    options.allocation = {.sgprs = 40, .vgprs = 24};
    const amd::Compiled compiled = must_compile(spirv, options);
    CHECK(compiled.statistics.sgpr_spills > 0);
    CHECK(compiled.statistics.vgpr_spills > 0);
    CHECK(compiled.statistics.sgprs <= 40);
    CHECK(compiled.statistics.vgprs <= 24);
    CHECK(run_kernel(compiled, source, 40) == crowded_results(source, 60));
  }
}

TEST_CASE("Adreno spills to private memory, within any budget") {
  const Words spirv = compile_kernel(crowded_kernel(60));
  for (const unsigned registers : {16, 64}) {
    const ir3::Compiled compiled = must_compile(spirv, ir3::a660, {.allocation = {.registers = registers}});
    CHECK(compiled.statistics.spills > 0);
    CHECK(compiled.shader.kernel.registers * 4 <= registers);
    CHECK(run_kernel(compiled, test_words(100), 40) == crowded_results(test_words(100), 60));
  }
  const auto refused = ir3::compile(spirv, {.target = &ir3::a660, .allocation = {.registers = 64, .spill = false}});
  CHECK_THAT(to_string(refused.errors()), ContainsSubstring("registers are live at once"));
}

TEST_CASE("more phis than registers are spilled, also on the edge round an if") {
  std::string declare;
  std::string assign;
  std::string finish;
  for (unsigned n = 0; n < 70; ++n) {
    const std::string name = "x" + std::to_string(n);
    declare += "uint " + name + " = 0;";
    assign += name + " = source[i + " + std::to_string(n) + "];";
    finish += "sum = sum * 3 + " + name + ";";
  }
  const Words spirv =
      compile_kernel("layout(local_size_x = 2) in; void main() { uint i = gl_LocalInvocationIndex, sum = 0;" + declare +
                     "if (i != 0) {" + assign + "}" + finish + "result[i] = sum; }");
  const Words source = test_words(71);
  Words expected{0, 0};
  for (unsigned n = 0; n < 70; ++n) expected[1] = expected[1] * 3 + source[1 + n];
  const amd::CompileOptions options{.target = &amd::gfx900, .allocation = {.vgprs = 64}, .verify = true};
  CHECK(run_kernel(must_compile(spirv, options), source, 2) == expected);
}

TEST_CASE("a deep nest keeps its masks and outer values, which are spilled before liveness is known") {
  constexpr unsigned depth = 200;
  std::string opening;
  std::string closing;
  for (unsigned n = 0; n < depth; ++n) {
    const std::string own = std::to_string(n);
    opening +=
        n % 16 == 5 ? "[[dont_unroll]] for (uint k = 0; k < (i + 99) / 99; ++k) {" : "if (i * 6 >= " + own + ") {";
    opening += "uint x" + own + " = source[i + " + own + "]; sum += x" + own + ";\n";
    closing.insert(0, "sum = sum * 3 + x" + own + "; }\n");
  }
  const Words spirv =
      compile_kernel("layout(local_size_x = 40) in; void main() { uint i = gl_LocalInvocationIndex, sum = 0;" +
                     opening + closing + "result[i] = sum; }");
  const Words source = test_words(depth + 40);
  Words expected(40);
  for (unsigned i = 0; i < expected.size(); ++i) {
    unsigned n = 0;
    for (; n < depth && (n % 16 == 5 || i * 6 >= n); ++n) expected[i] += source[i + n];
    while (n-- > 0) expected[i] = expected[i] * 3 + source[i + n];
  }
  for (const amd::Target* const target : {&amd::gfx700, &amd::gfx1100}) {
    const amd::Compiled compiled =
        must_compile(spirv, {.target = target, .allocation = {.sgprs = 48, .vgprs = 48}, .verify = true});
    CHECK(compiled.statistics.vgprs <= 48);
    CHECK(run_kernel(compiled, source, 40) == expected);
  }
}

TEST_CASE("an occupancy target sets the register budget") {
  const Words spirv = compile_kernel(crowded_kernel(60));
  amd::CompileOptions options{.target = &amd::gfx900};
  CHECK(must_compile(spirv, options).statistics.waves < 8);
  options.allocation.waves = 8;
  CHECK(must_compile(spirv, options).statistics.waves >= 8);

  options.allocation = {.vgprs = 32, .spill = false};
  const auto refused = amd::compile(spirv, options);
  REQUIRE_FALSE(refused);
  CHECK(refused.error().code == ErrorCode::limit);
  CHECK_THAT(refused.error().message, ContainsSubstring("VGPRs are live at once"));
  CHECK(refused.error().location.offset < spirv.size() * 4);
}

TEST_CASE("a workgroup spans two compute units only where that fits more, and its fences allow it") {
  const auto waves = [](const amd::Target& target, unsigned words, std::string_view fence) {
    const Words spirv = compile_kernel("layout(local_size_x = 128) in; shared uint pool[" + std::to_string(words) +
                                       "]; void main() { uint i = gl_LocalInvocationIndex; pool[source[i] & 127] = i;" +
                                       std::string{fence} + " barrier(); result[i] = pool[i]; }");
    const amd::Compiled compiled = must_compile(spirv, {.target = &target});
    return std::pair{
        compiled.statistics.waves,
        object::find_kernels(*object::read_code_object(compiled.object))->at(0).descriptor.workgroup_processor_mode};
  };
  // Two of these fit in 64 kB, and five in 128.
  CHECK(waves(amd::gfx1030, 6144, "") == std::pair{5U, 1U});
  CHECK(waves(amd::gfx1030, 6144, "memoryBarrierBuffer();") == std::pair{5U, 1U});
  CHECK(waves(amd::gfx1030, 6144, "groupMemoryBarrier();") == std::pair{4U, 0U});
  CHECK(waves(amd::gfx1030, 8192, "") == std::pair{4U, 0U});
  CHECK(waves(amd::gfx1010, 6144, "") == std::pair{4U, 0U});
}

TEST_CASE("unrolled loops do not keep a lane mask for each trip") {
  const Words spirv = compile_kernel(R"(layout(local_size_x = 64) in; void main() {
    uint i = gl_LocalInvocationIndex, n = source[0], sum = 0;
    [[unroll]] for (uint k = 0; k < 64; ++k) if (i + 64 * k < n) sum += source[i + 64 * k];
    [[unroll]] for (uint k = 0; k < 64; ++k) if (i + 64 * k < n) result[i + 64 * k] = sum; })");
  CHECK(must_compile(spirv, {.target = &amd::gfx900}).statistics.sgpr_spills == 0);
}

TEST_CASE("branches reach across more than 128 kB of code") {
  constexpr unsigned steps = 9000;
  std::string body;
  for (unsigned n = 0; n < steps; ++n) body += "x = (x ^ " + std::to_string(1000 + n) + "u) + 77777u;\n";
  const Words spirv = compile_kernel(
      "layout(local_size_x = 2) in; void main() { uint i = gl_LocalInvocationIndex, x = i;\n"
      "[[dont_unroll]] for (uint k = 0; k < source[i]; ++k) {\n" +
      body + "} result[i] = x; }");
  Words expected{0, 1};
  for (unsigned n = 0; n < 2 * steps; ++n) expected[1] = (expected[1] ^ (1000 + n % steps)) + 77777;
  for (const amd::Target* const target : {&amd::gfx900, &amd::gfx1100}) {
    const amd::Compiled compiled = must_compile(spirv, {.target = target, .verify = true});
    CHECK(compiled.statistics.code_bytes > 128 * 1024);
    CHECK(run_kernel(compiled, {0, 2}, 2) == expected);
  }
}

TEST_CASE("GFX10.1 gets no branch over exactly 63 words") {
  const auto code_bytes = [](const std::string& target, int words) {
    std::string text = "gpuir machine 1 " + target + "\nbb0:\ns_cbranch_execz bb2\nbb1: from(bb0)\n";
    for (int i = 0; i < words; ++i) text += "s0 = s_mov_b32 1\n";
    text += "bb2: from(bb0, bb1)\ns_endpgm\n";
    const auto compiled = amd::compile_file({reinterpret_cast<const std::uint8_t*>(text.data()), text.size()}, {});
    REQUIRE(compiled);
    return compiled->statistics.code_bytes;
  };
  CHECK(code_bytes("gfx1010", 63) == 66 * 4);
  CHECK(code_bytes("gfx1010", 62) == 64 * 4);
  CHECK(code_bytes("gfx1030", 63) == 65 * 4);
}

TEST_CASE("what the chip lacks is an error that names it") {
  const auto message = [](std::string_view kernel, const amd::CompileOptions& options) {
    return to_string(amd::compile(compile_kernel(kernel), options).errors());
  };
  CHECK_THAT(message("shared uint all[10000]; void main() { result[0] = atomicAdd(all[source[0]], 1); }",
                     {.target = &amd::gfx600}),
             ContainsSubstring("needs 40000 bytes of LDS, and gfx600 has 32768"));
  CHECK_THAT(message("#extension GL_EXT_shader_realtime_clock : require\n"
                     "void main() { result[0] = clockRealtime2x32EXT().x; }",
                     {.target = &amd::gfx600}),
             ContainsSubstring(":byte ") && ContainsSubstring("no clock that the whole device shares"));
  CHECK_THAT(message("void main() {}", {.target = &amd::gfx900, .wave = amd::wave32}),
             ContainsSubstring("gfx900 has only wave64"));
  CHECK_THAT(message("void main() {}", {}), ContainsSubstring("needs a target"));
}

TEST_CASE("threads that compile the same module get the same bytes") {
  const Words spirv = compile_kernel(crowded_kernel(20));
  const auto object = [&] { return amd::compile(spirv, {.target = &amd::gfx1100})->object; };
  auto other = std::async(std::launch::async, object);
  const auto own = object();
  CHECK(own.size() > 1000);
  CHECK(own == other.get());
}

}  // namespace
}  // namespace gpuir::testing
