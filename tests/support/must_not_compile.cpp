#include "tests/support/must_not_compile.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cstddef>
#include <sstream>
#include <utility>

#include "tests/support/support.hpp"

namespace gpuir::testing {
namespace {

using Catch::Matchers::ContainsSubstring;

ProcessResult check_syntax(const std::string& compiler, const std::string& source) {
  const char* const no_limit = compiler == "g++" ? "-fmax-errors=0" : "-ferror-limit=0";
  return run({"env", "LC_ALL=C", compiler, "-std=c++20", "-fsyntax-only", "-fno-exceptions", "-fno-rtti", no_limit,
              "-Iinclude", "-isystem", environment_path("include"), "-xc++", "-"},
             source);
}

}  // namespace

std::vector<Case> read_cases(const std::string& path) {
  std::vector<Case> cases;
  Case next;
  std::istringstream lines{read_file(path)};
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

void check_each_is_refused(const std::string& compiler, const std::string& source, const std::vector<Case>& cases) {
  const ProcessResult result = check_syntax(compiler, source);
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

void check_compiles(const std::string& compiler, const std::string& source) {
  const ProcessResult result = check_syntax(compiler, source);
  CAPTURE(compiler, result.err);
  CHECK(result.status == 0);
}

}  // namespace gpuir::testing
