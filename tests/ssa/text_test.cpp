#include <catch2/catch_test_macros.hpp>
#include <random>
#include <sstream>

#include "gpuir/passes/ssa/divergence.hpp"
#include "gpuir/passes/ssa/prepare.hpp"
#include "gpuir/ssa/parse.hpp"
#include "gpuir/ssa/print.hpp"
#include "tests/support/support.hpp"

namespace gpuir::ssa {
namespace {

const std::string& everything() {
  static const std::string text = testing::read_file("tests/ssa/data/everything.ssa");
  return text;
}

/// Between them they have every declaration and attribute.
const std::array<std::string, 3>& samples() {
  static const std::array texts{everything(), testing::read_file("tests/ssa/data/fragment.ssa"),
                                testing::read_file("tests/ssa/data/driver.ssa")};
  return texts;
}

std::string reprint(std::string_view text) {
  const Result<Function> function = parse(text);
  return function ? print(*function) : to_string(function.errors());
}

/// Whatever verifies must be safe for every pass, and stay valid.
void check_survives_passes(Function function) {
  REQUIRE(reprint(print(function)) == print(function));
  REQUIRE(prepare(function));
  REQUIRE(to_string(verify(function, Form::closed).errors()).empty());
  const Divergence divergence{function};
}

TEST_CASE("text prints as it was read") {
  for (const std::string& text : samples()) CHECK(reprint(text) == text);
}

TEST_CASE("line ends, a byte order mark, tabs and comments change nothing") {
  std::string text = "\xef\xbb\xbf; a comment\r\n\r\n";
  for (const char c : everything()) text += c == '\n' ? "\t; more\r\n\r\n\t" : std::string{c};
  CHECK(is_ssa_text(text));
  CHECK(reprint(text) == everything());
}

TEST_CASE("another version or format is refused") {
  CHECK(parse("gpuir ssa 2\ncode\n").error().code == ErrorCode::unsupported);
  CHECK(parse("gpuir ssa 1\n").error().message == "the line `code` is missing");
  CHECK(parse("gpuir ssa 1\nworkgroup 64 64 1\ncode\n").error().message.find("1 to 1024") != std::string::npos);
  CHECK(!is_ssa_text("gpuir machine 1"));
  CHECK(!parse(""));
}

void check_errors(const std::string& header, const std::string& path) {
  const std::string cases = testing::read_file(path);
  constexpr std::string_view mark = "; error: ";
  for (std::size_t start = cases.find("\n=="); start != std::string::npos;) {
    const std::size_t end = cases.find("\n==", start + 1);
    const std::string text = header + ';' + cases.substr(start + 1, end - start - 1);
    const Errors errors = parse(text).errors();
    INFO(text << '\n' << to_string(errors));
    std::istringstream lines{text};
    std::size_t found = 0;
    std::uint32_t number = 1;
    for (std::string line; std::getline(lines, line); ++number) {
      if (line.find(mark) == std::string::npos) continue;
      REQUIRE(found < errors.size());
      CHECK(errors[found].location.line == number);
      CHECK(errors[found++].message.find(line.substr(line.find(mark) + mark.size())) != std::string::npos);
    }
    CHECK(found == errors.size());
    start = end;
  }
}

TEST_CASE("errors name their line and cause") {
  check_errors("gpuir ssa 1\nbuffer set=0 binding=0\nbuffer set=0 binding=1 read_only\nvariable b32 1\ncode\n",
               "tests/ssa/data/errors.txt");
  const std::string& fragment = samples()[1];
  check_errors(fragment.substr(0, fragment.find('%')), "tests/ssa/data/graphics_errors.txt");
}

TEST_CASE("declarations must suit their stage") {
  const auto error = [](const std::string& lines) {
    return parse("gpuir ssa 1\n" + lines + "\ncode\n").error().message;
  };
  CHECK(error("stage vertex\nshared 4").ends_with("no shared memory"));
  CHECK(error("stage vertex\noutput depth b32 float x") == "this stage has no such input or output");
  CHECK(error("stage fragment\ninput location=0 b32 signed x") == "only floats can be interpolated");
  CHECK(error("stage vertex\noutput point_size b32 float xy").ends_with("more than its slot"));
  CHECK(error("image set=0 binding=0 3d float layered").ends_with("cube images layered"));
  CHECK(error("sampler set=0 binding=0\nsampler set=0 binding=0").ends_with("the same set and binding"));
}

TEST_CASE("closed form needs a phi for each value that leaves a construct") {
  const Result<Function> function = parse(everything() + "scope @x\n%x = local_id b32 x\nend_scope\n%y = not b32 %x\n");
  REQUIRE(function);
  const Status status = verify(*function, Form::closed);
  REQUIRE(status.errors().size() == 1);
  CHECK(status.error().message == "`not`: operand 0 leaves its construct without a phi");
}

TEST_CASE("nesting past the limit is refused") {
  const auto nested = [](unsigned depth) {
    std::string text = "gpuir ssa 1\ncode\n";
    for (unsigned i = 0; i < 2 * depth; ++i) text += i < depth ? "if true\n" : "end_if\n";
    return parse(text);
  };
  CHECK(nested(limits::nesting));
  CHECK(nested(limits::nesting + 1).error().code == ErrorCode::limit);
}

TEST_CASE("damaged text is refused or stays valid") {
  std::mt19937 random{1};
  unsigned accepted = 0;
  for (int round = 0; round < 1500; ++round) {
    std::string text = samples()[random() % samples().size()];
    const std::size_t at = random() % text.size();
    if (round % 3 == 0) text[at] = text[random() % text.size()];
    if (round % 3 == 1) text.erase(at, random() % 40);
    if (round % 3 == 2) text.insert(at, text.substr(random() % text.size(), random() % 40));
    INFO(text);
    if (const Result<Function> function = parse(text)) {
      check_survives_passes(*function);
      ++accepted;
    }
  }
  CHECK(accepted > 30);
}

TEST_CASE("a damaged function is refused or stays valid") {
  std::mt19937 random{2};
  const std::array wholes{*parse(samples()[0]), *parse(samples()[1]), *parse(samples()[2])};
  unsigned accepted = 0;
  for (int round = 0; round < 1500; ++round) {
    Function function = wholes[random() % wholes.size()];
    Construct& construct = function.constructs[random() % function.constructs.size()];
    const std::array numbers{&construct.depth,       &construct.breaks,       &construct.parent.index,
                             &construct.begin.index, &construct.middle.index, &construct.end.index};
    const auto bytes = std::as_writable_bytes(std::span{function.instructions});
    if (round % 4 == 0) {
      *numbers[random() % numbers.size()] = random() % 64;
    } else {
      bytes[random() % bytes.size()] = static_cast<std::byte>(random() % (round % 4 == 1 ? 256 : 48));
    }
    INFO(round);
    if (!verify(function)) continue;
    check_survives_passes(function);
    ++accepted;
  }
  CHECK(accepted > 30);
}

}  // namespace
}  // namespace gpuir::ssa
