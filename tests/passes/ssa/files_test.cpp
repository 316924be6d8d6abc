// A file in data/ is `; passes: A B`, SSA text, the line `; expect`, and the code that those passes must give.
// The pass `divergence` marks what is divergent.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <sstream>

#include "gpuir/passes/ssa/divergence.hpp"
#include "gpuir/passes/ssa/prepare.hpp"
#include "gpuir/ssa/parse.hpp"
#include "gpuir/ssa/print.hpp"
#include "tests/support/support.hpp"

namespace gpuir::ssa {
namespace {

std::string run_passes(const std::string& input) {
  Result<Function> function = parse(input);
  REQUIRE(to_string(function.errors()).empty());
  std::istringstream names{input.substr(input.find(':') + 1, input.find('\n') - input.find(':'))};
  for (std::string name; names >> name;) {
    if (name == "divergence") {
      const Divergence divergence{*function};
      return print(*function, [&](Value value) { return divergence[value] ? "divergent" : ""; });
    }
    const auto pass = std::find_if(passes().begin(), passes().end(), [&](const Pass& p) { return p.name == name; });
    REQUIRE(pass != passes().end());
    REQUIRE(pass->run(*function, {}));
    REQUIRE(to_string(verify(*function, name == "close" ? Form::closed : Form::open).errors()).empty());
  }
  return print(*function);
}

TEST_CASE("passes give the expected text") {
  constexpr std::string_view divider = "; expect\n", code = "\ncode\n";
  const auto paths = testing::list_files("tests/passes/ssa/data", ".ssa");
  REQUIRE(!paths.empty());
  for (const std::string& path : paths) {
    INFO(path);
    const std::string text = testing::read_file(path);
    const std::string output = run_passes(text.substr(0, text.find(divider)));
    CHECK(output.substr(output.find(code) + code.size()) == text.substr(text.find(divider) + divider.size()));
  }
}

}  // namespace
}  // namespace gpuir::ssa
