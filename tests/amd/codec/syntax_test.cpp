#include <catch2/catch_test_macros.hpp>
#include <map>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "gpuir/object/amd_codec.hpp"
#include "tests/amd/sweep/llvm_mc.hpp"
#include "tests/support/support.hpp"

namespace gpuir::amd {
namespace {

using testing::Words;

struct Line {
  std::string text;
  unsigned column = 0;  ///< 0 if it must assemble.
  std::string message;
};

std::map<std::string, std::vector<Line>> lines_by_target() {
  std::map<std::string, std::vector<Line>> lines;
  std::istringstream file{testing::read_file("tests/amd/codec/data/syntax.txt")};
  for (std::string row; std::getline(file, row);) {
    if (row.empty() || row[0] == '#') continue;
    const std::size_t start = row.find(' ') + 1;
    const std::size_t arrow = row.find(" => ");
    Line line{row.substr(start, arrow - start), 0, {}};
    if (arrow != std::string::npos)
      std::getline(std::istringstream{row.substr(arrow + 4)} >> line.column >> std::ws, line.message);
    lines[row.substr(0, start - 1)].push_back(line);
  }
  return lines;
}

Words words_of(const Instruction& instruction, const Target& target) {
  const Encoded encoded = object::encode(instruction, target);
  INFO(to_string(encoded.fault));
  REQUIRE(encoded);
  return {encoded.words().begin(), encoded.words().end()};
}

TEST_CASE("spellings give llvm-mc's words, and mistakes their place and reason") {
  for (const auto& [name, lines] : lines_by_target()) {
    const Target& target = *find_target(name);
    const object::InstructionParser parser{target, target.default_wave()};
    std::vector<std::string> texts;
    for (const Line& line : lines) texts.push_back(line.text);
    const std::vector<testing::Assembled> expected = testing::LlvmMc{target, target.default_wave()}.assemble(texts);
    for (std::size_t i = 0; i < lines.size(); ++i) {
      Parsed parsed;
      const Status status = parser.parse(texts[i], parsed);
      INFO(name << ": " << texts[i] << "\nllvm-mc: " << expected[i].message << "\n" << to_string(status.errors()));
      CHECK(static_cast<bool>(status) == (lines[i].column == 0));
      if (status) {
        CHECK(words_of(parsed.instruction, target) == expected[i].words);
      } else {
        CHECK(status.error().location.column == lines[i].column);
        CHECK(status.error().message.find(lines[i].message) != std::string::npos);
      }
    }
  }
}

TEST_CASE("damaged text gives an error, or an instruction that encodes") {
  constexpr std::string_view alphabet = "vsa0189x.,:[]()|-_% eh\t\x80";
  std::mt19937 random{1};  // NOLINT(cert-msc32-c, cert-msc51-cpp): a test must repeat.
  for (const auto& [name, lines] : lines_by_target()) {
    const Target& target = *find_target(name);
    const object::InstructionParser parser{target, target.default_wave()};
    for (std::size_t round = 0; round < 100 * lines.size(); ++round) {
      std::string text = lines[round % lines.size()].text;
      const std::size_t operands = std::min(text.find(' '), text.size() - 1);
      const std::size_t at = operands + random() % (text.size() - operands);
      text.replace(at, round % 7 == 0 ? text.size() : random() % 3, random() % 2, alphabet[random() % alphabet.size()]);
      Parsed parsed;
      const Status status = parser.parse(text, parsed);
      const bool is_sound = status ? static_cast<bool>(object::encode(parsed.instruction, target))
                                   : status.error().location.column <= text.size() + 1;
      if (!is_sound) FAIL(name << ": " << text);
    }
  }
}

/// Knows `four`; any other word is an address.
struct Symbols final : Resolver {
  Result<Expression> expression(TextCursor& text, bool /*primary*/) override {
    return text.word() == "four" ? Expression{4} : Expression{0, true};
  }
};

TEST_CASE("an address leaves a literal or a branch open, and nothing else") {
  const object::InstructionParser parser{gfx900, wave64};
  Symbols symbols;
  Parsed parsed;
  REQUIRE(parser.parse("s_add_u32 s[four], table, four", parsed, &symbols));
  CHECK(parsed.deferred == Parsed::Deferred::literal);
  CHECK(words_of(parsed.instruction, gfx900) == Words{0x800484ff, 0});
  REQUIRE(parser.parse("s_branch done", parsed, &symbols));
  CHECK(parsed.deferred == Parsed::Deferred::branch);
  REQUIRE(parser.parse("s_nop four", parsed, &symbols));
  CHECK(parsed.deferred == Parsed::Deferred::nothing);
  CHECK(!parser.parse("s_nop later", parsed, &symbols));
  CHECK(!parser.parse("s_add_u32 s0, one, other", parsed, &symbols));
  CHECK(!parser.parse("v_add_f32_e64 v0, table, v1", parsed, &symbols));
}

TEST_CASE("virtual operands print") {
  InlineInstruction add = make_instruction(Opcode::v_add_f32);
  add.form = Form::vop3;
  add.definition(0) = Value{{7}, vector_class(1)};
  add.operand(0) = Operand{Value{{2}, scalar_class(1)}}.with_modifiers(modifier::neg);
  add.operand(1) = Operand::constant(0x3f000000);
  CHECK(object::to_string(add, gfx900) == "v_add_f32_e64 %7, -%2, 0.5");
}

}  // namespace
}  // namespace gpuir::amd
