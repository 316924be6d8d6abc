// Runs the one-line programs of data/*.cases.
//
// `@ VARIANT...` names the targets of the lines after it. A case is `STATEMENT; ... => EXPECTATION`. A statement is
// assembly, an `.amdhsa_` directive, `waves N`, or `REGISTER=HEX` as short for a move. The expectation is `stops:
// TEXT`, in which `*` stands for anything, or the last values of registers, as `REGISTER=HEX` or `REGISTER[LANE]=HEX`,
// with `?` for undefined digits. At the start v0 is the work-item's id, and s[2:3] points to 256 bytes with the values
// 0 to 255.
#include <fmt/format.h>

#include <map>
#include <numeric>

#include "tests/sim/amd/case_files.hpp"
#include "tests/sim/amd/objects.hpp"

namespace gpuir::testing {
namespace {

std::string kernel_text(const Case& test, std::size_t number, const Variant& variant) {
  std::map<std::string, std::string> directives{{".amdhsa_next_free_vgpr", "16"},
                                                {".amdhsa_next_free_sgpr", "24"},
                                                {".amdhsa_group_segment_fixed_size", "512"},
                                                {".amdhsa_user_sgpr_kernarg_segment_ptr", "1"},
                                                {".amdhsa_system_sgpr_workgroup_id_x", "0"}};
  if (variant.target == "gfx90a" || variant.target == "gfx942" || variant.target == "gfx950")
    directives[".amdhsa_accum_offset"] = "16";
  std::string code;
  for (const std::string& statement : split(test.program, ';')) {
    const std::size_t equals = statement.find('=');
    if (statement.starts_with(".amdhsa_")) {
      directives[statement.substr(0, statement.find(' '))] = statement.substr(statement.find(' '));
    } else if (equals != std::string::npos) {
      const char unit = statement[0] == 'v' && !statement.starts_with("vcc") ? 'v' : 's';
      code += fmt::format("{}_mov_b32 {}, 0x{}\n", unit, statement.substr(0, equals), statement.substr(equals + 1));
    } else if (!statement.starts_with("waves")) {
      code += statement + '\n';
    }
  }
  std::string text = fmt::format(
      ".text\n.p2align 8\n.type k{0},@function\nk{0}:\ns_load_dwordx2 s[2:3], s[0:1], 0\ns_waitcnt "
      "lgkmcnt(0)\n{1}s_endpgm\n"
      ".rodata\n.p2align 6\n.amdhsa_kernel k{0}\n",
      number, code);
  for (const auto& [name, value] : directives) text += fmt::format("{} {}\n", name, value);
  return text + ".end_amdhsa_kernel\n";
}

/// The last value that the trace shows for `REGISTER` or `REGISTER[LANE]`.
std::string traced_value(const std::string& trace, const std::string& name) {
  const std::size_t bracket = name.find('[');
  const std::size_t found = trace.rfind(' ' + name.substr(0, bracket) + '=');
  if (found == std::string::npos) return "never written";
  const std::size_t start = trace.find('=', found) + 1;
  if (trace[start] != '[') return trace.substr(start, 8);
  const std::string lanes = trace.substr(start + 1, trace.find(']', start) - start - 1);
  return bracket == std::string::npos ? lanes : split(lanes, ' ').at(std::stoul(name.substr(bracket + 1)));
}

void check(const Case& test, std::size_t number, const Bytes& object, const Variant& variant) {
  Bytes bytes(256);
  std::iota(bytes.begin(), bytes.end(), std::uint8_t{0});
  const unsigned waves = test.program.starts_with("waves") ? std::stoul(test.program.substr(5)) : 1;
  std::string trace;
  const auto result = sim::amd::run(
      object,
      {.kernel = fmt::format("k{}", number), .local = {{waves * variant.lanes, 1, 1}}, .buffers = {buffer(0, bytes)}},
      {.step_limit = 10'000, .trace = [&](std::string_view line) { (trace += line) += '\n'; }});
  const std::string message = result ? "it ran to its end" : result.error().message;
  INFO(fmt::format("{} on {}, wave{}: {} => {}\n{}", test.place, variant.target, variant.lanes, test.program,
                   test.expectation, message));
  if (test.expectation.starts_with("stops:")) {
    CHECK((!result && matches(message, test.expectation.substr(6))));
    return;
  }
  CHECK(static_cast<bool>(result));
  for (const std::string& expected : split(test.expectation, ' ')) {
    const std::size_t equals = expected.find('=');
    INFO(expected);
    CHECK(traced_value(trace, expected.substr(0, equals)) == fmt::format("{:0>8}", expected.substr(equals + 1)));
  }
}

}  // namespace

TEST_CASE("one-line programs give the results and the stops of the case files") {
  for (const auto& [name, cases] : read_cases(".cases")) {
    const Variant variant{name};
    std::string text;
    for (std::size_t i = 0; i < cases.size(); ++i) text += kernel_text(cases[i], i, variant);
    const Bytes object = clang_object(variant, {"-x", "assembler", "-"}, text);
    for (std::size_t i = 0; i < cases.size(); ++i) check(cases[i], i, object, variant);
  }
}

}  // namespace gpuir::testing
