// What lavapipe cannot judge: the interface, options, errors and damaged modules. See also against_lavapipe.py.
#include "gpuir/passes/spirv/translate.hpp"

#include <catch2/catch_test_macros.hpp>
#include <random>
#include <sstream>

#include "gpuir/passes/ssa/prepare.hpp"
#include "gpuir/ssa/print.hpp"
#include "gpuir/ssa/verify.hpp"
#include "tests/ssa/interpreter.hpp"
#include "tests/support/support.hpp"

namespace gpuir::spirv {
namespace {

using Words = std::vector<std::uint32_t>;
using testing::compile_glsl;

Words assemble(const std::string& declarations, const std::string& body, const std::string& functions = {}) {
  return testing::assemble_spirv(R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpDecorate %local BuiltIn LocalInvocationId
    OpEntryPoint GLCompute %main "main" %local
    OpExecutionMode %main LocalSize 4 1 1
    %void = OpTypeVoid
    %procedure = OpTypeFunction %void
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %uvec3 = OpTypeVector %uint 3
    %input = OpTypePointer Input %uvec3
    %local = OpVariable %input Input
    %one = OpConstant %uint 1
  )" + declarations + R"(
    %main = OpFunction %void None %procedure
    %entry = OpLabel
    %id = OpLoad %uvec3 %local
    %x = OpCompositeExtract %uint %id 0
    %unknown = OpIEqual %bool %x %one
  )" + body + "\nOpFunctionEnd\n" +
                                 functions);
}

void check_error(const Status& result, std::string_view message) {
  const std::string text = to_string(result.errors());
  INFO(text << "should hold: " << message);
  CHECK(text.find(message) != std::string::npos);
}

std::string bytes_of(const Words& words) { return {reinterpret_cast<const char*>(words.data()), 4 * words.size()}; }

testing::SsaLaunch run(const Words& module, testing::SsaLaunch launch, const Options& options = {}) {
  Result<ssa::Function> function = translate(module, options);
  REQUIRE(to_string(function.errors()).empty());
  REQUIRE(ssa::prepare(*function));
  testing::interpret(*function, launch);
  return launch;
}

TEST_CASE("the interface holds what is declared, sorted and merged") {
  const Result<ssa::Function> function = translate(compile_glsl(R"(#version 450
    layout(local_size_x = 8, local_size_y_id = 1, local_size_z = 2) in;
    layout(set = 1, binding = 0) uniform Unused { uint u; } unused;
    layout(binding = 4) readonly buffer Many { uint m; } many[3];
    layout(binding = 2) readonly buffer View { uint v; } view;
    layout(binding = 2) buffer Other { float o; } other;
    layout(push_constant) uniform Push { uint first; mat3 matrix; };
    shared vec3 used[5];
    shared vec4 idle[100];
    void main() { used[1].x = 1; })"),
                                                   {.entry = "main", .specializations = {{1, std::uint64_t{3}}}});
  REQUIRE(function);
  const ssa::Interface& interface = function->interface;
  CHECK(interface.workgroup_size == std::array<std::uint32_t, 3>{8, 3, 2});
  CHECK(interface.push_constant_bytes == 16 + 2 * 16 + 12);
  CHECK(interface.shared_bytes == 5 * 12);
  REQUIRE(interface.buffers.size() == 3);
  const auto& buffers = interface.buffers;
  CHECK((buffers[0].binding == 2 && !buffers[0].read_only && buffers[0].name == "view"));
  CHECK((buffers[1].binding == 4 && buffers[1].read_only && buffers[1].array_size == 3 && !buffers[1].uniform));
  CHECK((buffers[2].set == 1 && buffers[2].uniform));
}

TEST_CASE("an array of descriptors without a length takes the given one") {
  const Words module = compile_glsl(R"(#version 450
    #extension GL_EXT_nonuniform_qualifier : require
    layout(binding = 0) buffer Out { vec4 texel; } outs[];
    layout(binding = 1) uniform sampler2D pictures[];
    void main() { outs[gl_WorkGroupID.x].texel = textureLod(pictures[gl_WorkGroupID.y], vec2(0), 0); })");
  const Result<ssa::Function> function = translate(module, {.entry = "main", .specializations = {}, .array_length = 7});
  REQUIRE(function);
  CHECK(function->interface.buffers.at(0).array_size == 7);
  CHECK(function->interface.images.at(0).array_size == 7);
  CHECK(function->interface.samplers.at(0).array_size == 7);
}

TEST_CASE("specialisation constants are read by their type") {
  const Words module = compile_glsl(R"(#version 450
    layout(constant_id = 0) const int count = 1;
    layout(constant_id = 1) const float scale = 1;
    layout(constant_id = 2) const bool flag = false;
    const int derived = flag ? count / 2 : 0;
    layout(binding = 0) buffer Out { int a; float b; };
    void main() { a = derived; b = scale; })");
  const auto results = [&](const std::vector<Specialization>& given) {
    return run(module, {.buffers = {{0, bytes_of({9, 9})}}}, {"", given}).buffers[0];
  };
  CHECK(results({}) == bytes_of({0, 0x3f800000}));
  CHECK(results({{0, "-6"}, {1, "1.5"}, {2, "True"}, {77, "ignored"}}) == bytes_of({0xfffffffd, 0x3fc00000}));
  CHECK(results({{0, "0x10"}, {1, "2"}, {2, "1"}}) == bytes_of({8, 0x40000000}));
  CHECK(results({{0, std::uint64_t{4}}, {1, "0x7f800000"}, {2, std::uint64_t{2}}}) == bytes_of({2, 0x7f800000}));
  check_error(translate(module, {"", {{0, "1.5"}}}), "constant 0 must be a 32-bit integer, not `1.5`");
  check_error(translate(module, {"", {{0, "4294967296"}}}), "must be a 32-bit integer");
  check_error(translate(module, {"", {{1, "1,5"}}}), "must be a 32-bit float");
  check_error(translate(module, {"", {{2, "yes"}}}), "must be true or false");
  check_error(translate(module, {"other", {}}), "there is no entry point `other`, only `main`");
}

TEST_CASE("a specialisation that a half cannot hold is refused") {
  const Words module =
      assemble("OpDecorate %c SpecId 0\n%half = OpTypeFloat 16\n%c = OpSpecConstant %half 1", "OpReturn");
  CHECK(translate(module, {"", {{0, "65519"}}}));
  check_error(translate(module, {"", {{0, "-65520"}}}), "must be a 16-bit float");
}

TEST_CASE("arrays share private memory unless both are alive") {
  const auto shader = [](const std::string& body) {
    return compile_glsl(R"(#version 450
      #extension GL_EXT_control_flow_attributes : require
      layout(binding = 0) buffer Data { uint n; uint result; };
      uint pick(uint seed) {
        uint all[32];
        [[dont_unroll]] for (uint i = 0; i < 32; ++i) all[i] = seed + i;
        return all[n];
      }
      uint kept[32];
      void main() {)" + body +
                        "}");
  };
  const auto check = [&](const std::string& body, std::uint32_t arrays, std::uint32_t result) {
    INFO(body);
    Result<ssa::Function> function = translate(shader(body));
    REQUIRE((function && ssa::prepare(*function)));
    CHECK(function->interface.private_bytes == arrays * 128);
    CHECK(run(shader(body), {.buffers = {{0, bytes_of({3, 0})}}}).buffers[0] == bytes_of({3, result}));
  };
  check("result = pick(10) + pick(100) + pick(1000);", 1, 1119);
  check("kept[n] = 5; result = pick(10) + pick(100); result += kept[result - 113];", 2, 121);
  // The last access to `kept` comes before the first to `all`, but the next trip needs it.
  check("kept[n] = 1; for (uint k = 0; k < n; ++k) { result += kept[n]; result += pick(100); }", 2, 312);
}

TEST_CASE("an array that is sized by a division by zero is accepted") {
  const Words module = compile_glsl(R"(#version 450
    layout(constant_id = 0) const uint parts = 1;
    const uint count = 8u / parts;
    layout(binding = 0) buffer Out { uint a; };
    void main() { uint all[count]; all[0] = count; a = all[0]; })");
  CHECK(run(module, {.buffers = {{0, bytes_of({9})}}}, {"", {{0, "0"}}}).buffers[0] == bytes_of({0}));
}

TEST_CASE("device addresses and arrays of buffers reach the right words") {
  const Words module = compile_glsl(R"(#version 460
    #extension GL_EXT_buffer_reference2 : require
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(buffer_reference) buffer Node;
    layout(buffer_reference, buffer_reference_align = 8) buffer Node { Node next; uint value; uint sum; };
    layout(push_constant) uniform Push { Node first; };
    layout(binding = 1) buffer Out { uint result; } outs[2];
    void main() {
      uint sum = 0;
      for (Node node = first; uint64_t(node) != 0; node = node.next) node.sum = sum += node.value;
      outs[sum & 1].result = first[1].value;
    })");
  const auto high = static_cast<std::uint32_t>(testing::address_of_binding(0) >> 32U);
  auto launch = run(module, {.buffers = {{0, bytes_of({32, high, 1, 0, 0, 0, 20, 0, 16, high, 300, 0})},
                                         {1, bytes_of({0})},
                                         {2, bytes_of({0})}},
                             .push_constants = bytes_of({0, high})});
  CHECK(launch.buffers[0] == bytes_of({32, high, 1, 1, 0, 0, 20, 321, 16, high, 300, 301}));
  CHECK(launch.buffers[1] + launch.buffers[2] == bytes_of({0, 20}));
}

TEST_CASE("fast-math flags decide what may be fused and what must be kept") {
  struct Strictness {
    bool precise, preserves_specials;
    bool operator==(const Strictness&) const = default;
  };
  const auto of = [](const std::string& mode, const std::string& flags) {
    const Result<ssa::Function> function =
        translate(assemble(mode + "\n%flags = OpConstant %uint " + flags,
                           "%real = OpBitcast %float %x\n%sum = OpFAdd %float %real %real\nOpReturn"));
    REQUIRE(to_string(function.errors()).empty());
    return Strictness{print(*function).find("precise") != std::string::npos,
                      function->interface.controls_for(32).preserve_specials};
  };
  const std::string for_floats = "OpExecutionModeId %main FPFastMathDefault %float %flags";
  CHECK(of("", "0") == Strictness{false, false});
  CHECK(of(for_floats, "0") == Strictness{true, true});
  CHECK(of(for_floats, "0x7000f") == Strictness{false, false});
  CHECK(of(for_floats, "0x7000b") == Strictness{false, true});  // Without NSZ.
  CHECK(of("OpExecutionModeId %main FPFastMathDefault %half %flags\n%half = OpTypeFloat 16", "0x7000f") ==
        Strictness{true, true});
  CHECK(of("OpDecorate %sum FPFastMathMode AllowContract", "0") == Strictness{false, true});
  CHECK(of("OpDecorate %sum FPFastMathMode NotNaN|NotInf|NSZ|AllowRecip|AllowReassoc", "0") == Strictness{true, false});
  CHECK(of("OpDecorate %sum FPFastMathMode Fast", "0") == Strictness{false, false});
}

TEST_CASE("errors name the instruction and the cause") {
  const std::string cases = testing::read_file("tests/passes/spirv/data/errors.txt");
  for (std::size_t start = cases.find("\n== "); start != std::string::npos;) {
    const std::size_t end = cases.find("\n== ", start + 1);
    const std::string text = cases.substr(start + 4, end - start - 4) + '\n';
    const std::size_t first_line = text.find('\n');
    const std::size_t divider = text.find("\n--\n");
    check_error(translate(assemble(text.substr(first_line, divider - first_line), text.substr(divider + 4))),
                text.substr(0, first_line));
    start = end;
  }
}

TEST_CASE("an error's place is the byte offset of its instruction") {
  const Words module = assemble("", "OpKill");
  CHECK(translate(module).error().location == Location::at_byte(4 * (module.size() - 2)));
}

TEST_CASE("what is not a compute module is named for what it is") {
  const auto from_text = [](std::string_view text) { return translate(std::as_bytes(std::span{text})); };
  check_error(from_text("#version 450\nvoid main() {}\n"), "GLSL source");
  check_error(from_text("; SPIR-V\nOpCapability Shader\n"), "assembly text");
  check_error(from_text(""), "not a SPIR-V module");
  check_error(translate(compile_glsl("#version 450\nlayout(vertices = 3) out; void main() {}", "tesc")),
              "only compute, vertex and fragment shaders are supported, not TessellationControl");
  Words module = assemble("", "OpReturn");
  check_error(from_text(bytes_of(module) + '\n'), "not a multiple of 4");
  for (std::size_t size = 0; size < module.size(); ++size)
    CHECK(!translate(std::span<const std::uint32_t>{module}.first(size)));
  module[3] = 1U << 30U;
  check_error(translate(module), "id bound");
  module[0] = 0x03022307;
  check_error(translate(module), "big-endian");
}

TEST_CASE("calls past the limits of depth and inlined size are refused") {
  const auto chain = [](int length, bool doubles) {
    std::string functions;
    for (int i = 0; i <= length; ++i) {
      const std::string n = std::to_string(i);
      const std::string call = " = OpFunctionCall %void %f" + std::to_string(i + 1) + '\n';
      functions += "%f" + n + " = OpFunction %void None %procedure\n%l" + n + " = OpLabel\n";
      if (i < length) functions += "%a" + n + call + (doubles ? "%b" + n + call : "");
      if (i == length) functions += "%big = OpUndef %array\n";
      functions += "OpReturn\nOpFunctionEnd\n";
    }
    return translate(assemble("%many = OpConstant %uint 500\n%array = OpTypeArray %uint %many",
                              "%r = OpFunctionCall %void %f0\nOpReturn", functions));
  };
  CHECK(chain(1000, false));
  check_error(chain(1100, false), "nested more than 1024 deep");
  check_error(chain(60, true), "the kernel is too large");
}

struct StageCase {
  std::string title;
  Words module;
  std::string expected;
};

const std::vector<StageCase>& stage_cases() {
  static const std::vector<StageCase> all = [] {
    std::string prelude = "#version 460\n";
    for (const char* name :
         {"EXT_shader_explicit_arithmetic_types", "EXT_fragment_shader_barycentric", "ARB_sparse_texture2",
          "EXT_shader_image_int64", "EXT_shader_atomic_float", "EXT_demote_to_helper_invocation",
          "EXT_nonuniform_qualifier", "AMD_shader_trinary_minmax", "INTEL_shader_integer_functions2"}) {
      prelude += std::string{"#extension GL_"} + name + " : require\n";
    }
    std::vector<StageCase> cases;
    const std::string file = testing::read_file("tests/passes/spirv/data/stages.txt");
    for (std::size_t start = file.find("\n== "); start != std::string::npos;) {
      const std::size_t end = file.find("\n== ", start + 1);
      const std::string text = file.substr(start + 4, end - start - 4);
      const std::size_t first_line = text.find('\n');
      const std::size_t divider = text.find("\n--\n");
      const std::string source = prelude + text.substr(first_line, divider - first_line);
      cases.push_back({text.substr(0, first_line), compile_glsl(source, text.substr(0, 4)), text.substr(divider + 4)});
      start = end;
    }
    return cases;
  }();
  return all;
}

TEST_CASE("images, inputs and outputs become the expected operations") {
  for (const StageCase& each : stage_cases()) {
    Result<ssa::Function> function = translate(each.module);
    if (function) REQUIRE((ssa::prepare(*function) && ssa::verify(*function, ssa::Form::closed)));
    const std::string text = function ? print(*function) : to_string(function.errors());
    std::istringstream lines{each.expected};
    for (std::string line; std::getline(lines, line);) {
      INFO(each.title << '\n' << text << "expected: " << line);
      CHECK((line.starts_with('!') ? text.find(line.substr(1)) == std::string::npos
                                   : text.find(line) != std::string::npos));
    }
  }
}

TEST_CASE("a damaged module is refused, or gives a function that every pass can take") {
  const std::string prelude = testing::read_file("tests/passes/spirv/data/prelude.glsl");
  std::mt19937 random{3};
  unsigned accepted = 0;
  std::vector<StageCase> cases = stage_cases();
  for (const std::string& path : testing::list_files("tests/passes/spirv/data", ".comp")) {
    cases.push_back({path, compile_glsl(prelude + testing::read_file(path)), {}});
  }
  for (const auto& [path, whole, expected] : cases) {
    for (int round = 0; round < (expected.empty() ? 30 : 100); ++round) {
      Words module = whole;
      std::uint32_t& word = module[random() % module.size()];
      word = round % 2 == 0 ? word + random() % 9 - 4 : whole[random() % whole.size()];
      INFO(path << ' ' << round);
      Result<ssa::Function> function = translate(module);
      if (!function) continue;
      ++accepted;
      REQUIRE(ssa::prepare(*function));
      REQUIRE(ssa::verify(*function, ssa::Form::closed));
    }
  }
  CHECK(accepted > 30);
}

}  // namespace
}  // namespace gpuir::spirv
