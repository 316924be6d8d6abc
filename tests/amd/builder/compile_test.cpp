#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cstddef>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "tests/support/support.hpp"

// All cases share one run of each compiler. Each must cause exactly one error, so that is also its first.
namespace gpuir::testing {
namespace {

using Catch::Matchers::ContainsSubstring;

struct Case {
  std::string kind, arguments, expected, illegal, legal;
};

std::vector<Case> read_cases() {
  std::vector<Case> cases;
  Case next;
  std::istringstream lines{read_file("tests/amd/builder/data/must_not_compile.txt")};
  for (std::string line; std::getline(lines, line);) {
    if (line.empty() || line.front() == '#') continue;
    if (line.front() == '[') {
      const std::size_t space = line.find(' ');
      next.kind = line.substr(1, space - 1);
      next.arguments = line.substr(space + 1, line.size() - space - 2);
      continue;
    }
    std::istringstream columns{line};
    for (std::string* column : {&next.expected, &next.illegal, &next.legal}) std::getline(columns, *column, '|');
    cases.push_back(next);
  }
  return cases;
}

std::string source_of(const std::vector<Case>& cases, std::string Case::* code) {
  std::ostringstream source;
  source << "#include \"gpuir/amd/assemble.hpp\"\n#include \"gpuir/amd/builder.hpp\"\nusing namespace gpuir::amd;\n";
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const Case& each = cases[i];
    source << "void case" << i;
    if (each.kind == "builder") {
      source << "(Builder<" << each.arguments << ">& b, V32 x, V32 y, V64 wide, S32 n, S64 base, S128 buffer, Builder<"
             << each.arguments << ">::Mask mask, Scc condition) {" << each.*code << ";}\n";
    } else if (each.kind == "assembler") {
      source << "(Assembler<" << each.arguments << ">& a) {" << each.*code << ";}\n";
    } else {
      source << "() { assemble<" << each.arguments << ">([](auto& a) {" << each.*code << ";}); }\n";
    }
  }
  return source.str();
}

ProcessResult check_syntax(const std::string& compiler, const std::string& source) {
  const char* const no_limit = compiler == "g++" ? "-fmax-errors=0" : "-ferror-limit=0";
  return run({"env", "LC_ALL=C", compiler, "-std=c++20", "-fsyntax-only", "-fno-exceptions", "-fno-rtti", no_limit,
              "-Iinclude", "-isystem", environment_path("include"), "-xc++", "-"},
             source);
}

TEST_CASE("an illegal instruction does not compile, and the error names the rule") {
  const std::string compiler = GENERATE(as<std::string>{}, "g++", tool("clang++"));
  const std::vector<Case> cases = read_cases();
  const ProcessResult result = check_syntax(compiler, source_of(cases, &Case::illegal));
  REQUIRE(result.status == 1);

  std::size_t found = 0;
  std::size_t lines_since_error = 0;
  std::istringstream lines{result.err};
  for (std::string line; std::getline(lines, line); ++lines_since_error) {
    if (line.find("error: ") == std::string::npos) continue;
    CAPTURE(compiler, line);
    REQUIRE(found < cases.size());
    const Case& each = cases[found++];
    CAPTURE(each.illegal);
    const std::size_t lines_before = std::exchange(lines_since_error, 0);
    std::istringstream words{each.expected};
    for (std::string word; words >> word;) CHECK_THAT(line, ContainsSubstring(word));
    if (each.expected.find('_') == std::string::npos) continue;
    CHECK(lines_before < 15);
    CHECK_THAT(line, ContainsSubstring(each.arguments.substr(0, each.arguments.find(','))));
  }
  CHECK(found == cases.size());
}

TEST_CASE("the twin of each illegal instruction compiles") {
  const std::string compiler = GENERATE(as<std::string>{}, "g++", tool("clang++"));
  const ProcessResult result = check_syntax(compiler, source_of(read_cases(), &Case::legal));
  CAPTURE(compiler, result.err);
  CHECK(result.status == 0);
}

TEST_CASE("the header-only example builds with nothing but include paths") {
  const TempDir folder;
  output_of({"g++", "-std=c++20", "-Iinclude", "-I" + environment_path("include"), "examples/header_only.cpp", "-o",
             folder.path("example")});
  const std::string output = output_of({folder.path("example")});
  CHECK_THAT(output, ContainsSubstring("bfb00000"));
  CHECK_THAT(output, ContainsSubstring("v_fma_f32 %4, %3, 0.5 clamp"));
}

}  // namespace
}  // namespace gpuir::testing
