// A case's code gets its delay slots and flags from `fix`. Its expectation is `stops: PART OF THE MESSAGE`, or the last
// values that the trace shows for some registers, separated by commas.

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <sstream>

#include "gpuir/passes/ir3/check/check.hpp"
#include "tests/sim/ir3/programs.hpp"
#include "tests/support/support.hpp"

namespace gpuir::testing {
namespace {

using Catch::Matchers::ContainsSubstring;

/// As in `r1.x=00000005`.
std::string last_write(const std::string& trace, const std::string& name) {
  const std::size_t start = trace.rfind(' ' + name + '=');
  if (start == std::string::npos) return "nothing";
  const bool is_list = trace[start + name.size() + 2] == '[';
  const std::size_t end = is_list ? trace.find(']', start) + 1 : trace.find_first_of(" \n", start + 1);
  return trace.substr(start + 1, end - start - 1);
}

void check_case(const Case& each) {
  const object::Ir3Assembly program = short_program(each.code, *each.target);
  const Result<object::Ir3Assembly> fixed = ir3::fix(program);
  const ShortRun run = run_short_program(fixed ? *fixed : program, each.fibers);
  INFO(each.place << '\n' << to_string(fixed.errors()) << run.trace.substr(0, 4000));
  const std::string errors = to_string(run.status.errors());
  if (each.expectation.starts_with("stops: ")) {
    CHECK_THAT(errors, ContainsSubstring(each.expectation.substr(7)));
    return;
  }
  CHECK(errors.empty());
  INFO(errors);
  std::istringstream writes{each.expectation};
  for (std::string write; std::getline(writes >> std::ws, write, ',');) {
    CHECK(last_write(run.trace, write.substr(0, write.find('='))) == write);
  }
}

TEST_CASE("short programs give their results, or stop") {
  for (const std::string& path : list_files("tests/sim/ir3/data", ".cases")) {
    for (const Case& each : read_cases(path)) check_case(each);
  }
}

TEST_CASE("a description that gives too little stops a run") {
  const auto error = [](std::string_view code, unsigned fibers, auto change) {
    object::Ir3Assembly program = short_program(code, ir3::a630);
    change(program.shader.kernel);
    return to_string(run_short_program(program, fibers).status.errors());
  };
  CHECK_THAT(error("getone #2; nop; (jp)nop", 2, [](ir3::Kernel& kernel) { kernel.branch_stack = 0; }),
             ContainsSubstring("needs a branch stack of 1"));
  CHECK_THAT(error("bar.g; (sy)(ss)nop", 1024, [](ir3::Kernel& kernel) { kernel.registers = 13; }),
             ContainsSubstring("a group has 16 waves, but its registers and branch stack leave room for 14"));
  CHECK(error("bar.g; (sy)(ss)nop", 1024, [](ir3::Kernel&) {}).empty());
  CHECK_THAT(error("nop", 1, [](ir3::Kernel& kernel) { kernel.registers = 0; }),
             ContainsSubstring("an input or output"));
  CHECK_THAT(error("nop", 1, [](ir3::Kernel& kernel) { kernel.local_bytes = 40'000; }),
             ContainsSubstring("at most 32768"));
  CHECK_THAT(error("nop", 2, [](ir3::Kernel& kernel) { kernel.workgroup_size = {4, 1, 1}; }),
             ContainsSubstring("requires groups of 4,1,1"));
  CHECK_THAT(error("nop", 1025, [](ir3::Kernel&) {}), ContainsSubstring("1 to 1024 fibers"));
  CHECK_THAT(error("ldc.offset0.1.imm.base0 r1.x, 0, 0", 1, [](ir3::Kernel& kernel) { kernel.bindings = {{}}; }),
             ContainsSubstring("binding 0:0 is not a uniform buffer"));
}

}  // namespace
}  // namespace gpuir::testing
