#include <bit>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "tests/passes/compile/runner.hpp"

namespace gpuir::testing {
namespace {

using Catch::Matchers::ContainsSubstring;

Words with_matrices(const std::string& source) {
  return compile_kernel(
      "#extension GL_KHR_cooperative_matrix : require\n#extension GL_KHR_memory_scope_semantics : require\n"
      "#define MATRIX(T, SIDE, USE) coopmat<T, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUse##USE>\n" +
      source);
}

TEST_CASE("cooperative matrices multiply, in either layout") {
  constexpr std::uint32_t side = 16, elements = side * side;
  Words source = test_words(2 * elements);
  for (std::uint32_t& word : source) word %= 7;
  Words expected(elements);
  for (std::uint32_t i = 0; i < elements; ++i) {
    std::uint32_t sum = 3;
    for (std::uint32_t k = 0; k < side; ++k)
      sum += source[i / side * side + k] * source[elements + i % side * side + k];
    expected[i] = std::bit_cast<std::uint32_t>(static_cast<float>(2 * sum));
  }
  for (const std::string sum_type : {"float", "float16_t"}) {
    const Words spirv = with_matrices("#define SUM MATRIX(" + sum_type + R"(, 16, Accumulator)
      layout(local_size_x = 64) in;
      shared float16_t factors[512];
      void main() {
        for (uint i = gl_LocalInvocationIndex; i < 512; i += 64) factors[i] = float16_t(source[i]);
        barrier();
        MATRIX(float16_t, 16, A) a;
        MATRIX(float16_t, 16, B) b;
        coopMatLoad(a, factors, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
        coopMatLoad(b, factors, 256, 16, gl_CooperativeMatrixLayoutColumnMajor);
        SUM sum = coopMatMulAdd(a, b, SUM(3));
        coopMatStore(MATRIX(float, 16, Accumulator)(sum) * 2.0, result, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
      })");
    for (const Machine& machine : {Machine{&amd::gfx908, amd::wave64}, Machine{&amd::gfx942, amd::wave64},
                                   Machine{&amd::gfx1100, amd::wave32}, Machine{&amd::gfx1100, amd::wave64},
                                   Machine{&amd::gfx1200, amd::wave32}, Machine{&amd::gfx1200, amd::wave64}}) {
      CAPTURE(machine.name(), sum_type);
      CHECK(run_kernel(must_compile(spirv, machine.options()), source, elements) == expected);
    }
  }
}

TEST_CASE("a cooperative matrix that the chip cannot multiply is an error that says why") {
  const auto message = [](const std::string& factor, int side, const amd::Target& target) {
    const Words spirv = with_matrices("#define FACTOR " + factor + "\n#define N " + std::to_string(side) +
                                      R"(
      layout(local_size_x = 32) in;
      void main() {
        MATRIX(float, N, Accumulator) zero = MATRIX(float, N, Accumulator)(0);
        coopMatStore(coopMatMulAdd(MATRIX(FACTOR, N, A)(1), MATRIX(FACTOR, N, B)(2), zero), result, 0, 16, 0);
      })");
    return to_string(amd::compile(spirv, {.target = &target}).errors());
  };
  CHECK(message("float16_t", 16, amd::gfx1100).empty());
  CHECK_THAT(message("float16_t", 16, amd::gfx1030), ContainsSubstring("need a target with WMMA or MFMA"));
  CHECK_THAT(message("float16_t", 8, amd::gfx1100), ContainsSubstring("must be 16 by 16, not 8 by 8"));
  CHECK_THAT(message("float", 16, amd::gfx1100), ContainsSubstring("only products of f16 matrices"));
}

}  // namespace
}  // namespace gpuir::testing
