// A file in data/ is `; passes: A B`, IR text, the line `; expect`, and what those passes must give: the machine IR
// from its first block on, or the errors. With GPUIR_UPDATE set to the repository's path, the expectations are
// rewritten.
#include <catch2/catch_test_macros.hpp>
#include <cstdlib>
#include <iterator>
#include <sstream>

#include "gpuir/passes/compile.hpp"
#include "tests/support/support.hpp"

namespace gpuir::testing {
namespace {

std::string output_for(const std::string& input) {
  std::istringstream first_line{input.substr(input.find(':') + 1, input.find('\n') - input.find(':'))};
  const std::vector<std::string> names{std::istream_iterator<std::string>{first_line}, {}};
  const amd::Target* const target = names.front() == "select" ? &amd::gfx1100 : nullptr;
  const auto output =
      run_passes({reinterpret_cast<const std::uint8_t*>(input.data()), input.size()}, {.target = target}, names);
  return output ? output->substr(output->find("bb0:")) : to_string(output.errors());
}

TEST_CASE("machine passes give the expected text") {
  constexpr std::string_view divider = "; expect\n";
  const auto paths = list_files("tests/passes/compile/data");
  REQUIRE(!paths.empty());
  for (const std::string& path : paths) {
    const std::string text = read_file(path);
    const std::string input = text.substr(0, text.find(divider) + divider.size());
    if (const char* const root = std::getenv("GPUIR_UPDATE"))
      write_file(root + ("/" + path), input + output_for(input));
    CAPTURE(path);
    CHECK(output_for(input) == text.substr(input.size()));
  }
}

}  // namespace
}  // namespace gpuir::testing
