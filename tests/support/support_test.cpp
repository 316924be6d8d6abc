#include "tests/support/support.hpp"

#include <catch2/catch_test_macros.hpp>

namespace gpuir::testing {

TEST_CASE("run passes input on and keeps the streams and the status apart") {
  const ProcessResult result = run({"sh", "-c", "cat; echo problem >&2; exit 3"}, "text");
  CHECK(result.out == "text");
  CHECK(result.err == "problem\n");
  CHECK(result.status == 3);
}

TEST_CASE("a tool that fails or is missing fails the test") {
  CHECK_THROWS(output_of({"false"}));
  CHECK_THROWS(run({tool("no-such-tool")}));
  CHECK_THROWS(compile_glsl("#version 450\nvoid main() { undeclared = 1; }"));
}

TEST_CASE("GLSL and SPIR-V text become modules") {
  constexpr std::uint32_t spirv_magic = 0x07230203;
  CHECK(compile_glsl("#version 450\nvoid main() {}").at(0) == spirv_magic);
  CHECK(assemble_spirv("OpCapability Shader").at(0) == spirv_magic);
}

}  // namespace gpuir::testing
