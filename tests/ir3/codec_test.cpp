#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <random>
#include <set>
#include <sstream>

#include "gpuir/ir3/floats.hpp"
#include "gpuir/object/ir3/codec.hpp"
#include "tests/support/must_not_compile.hpp"
#include "tests/support/support.hpp"

namespace gpuir::ir3 {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::Equals;

struct Vector {
  std::uint64_t word;
  std::string text;
};

std::vector<Vector> read_vectors(const std::string& path) {
  std::vector<Vector> vectors;
  std::istringstream lines{testing::read_file(path)};
  for (std::string line; std::getline(lines, line);) {
    if (line.find('\t') == 16 && line[0] != '@') vectors.push_back({std::stoull(line, nullptr, 16), line.substr(17)});
  }
  return vectors;
}

std::vector<Vector> vectors_of(const Target& target) {
  return read_vectors("tests/ir3/data/vectors-" + std::string{name_of(target.generation)} + ".tsv");
}

/// Empty if `text` gives `word`.
std::string encoding_fault(const std::string& text, std::uint64_t word, const Target& target) {
  const Result<InlineInstruction> parsed = object::parse_instruction(text, target);
  if (!parsed) return parsed.error().message;
  return *object::encode(*parsed, target) == word ? "" : "another word";
}

std::string trimmed(const std::string& text) {
  const std::size_t first = text.find_first_not_of(' ');
  return text.substr(first, text.find_last_not_of(' ') + 1 - first);
}

TEST_CASE("each of Mesa's vectors holds in both directions") {
  for (const Target* target : {&a630, &a740}) {
    const std::vector<Vector> vectors = vectors_of(*target);
    REQUIRE(vectors.size() == 4000);
    for (const auto& [word, text] : vectors) {
      CAPTURE(target->name, text);
      const Result<InlineInstruction> decoded = object::decode(word, *target);
      REQUIRE(decoded);
      REQUIRE(object::to_string(*decoded, *target) == text);
      REQUIRE_THAT(encoding_fault(text, word, *target), Equals(""));
    }
  }
}

TEST_CASE("Turnip's code breaks no rule") {
  const std::vector<std::string> paths = testing::list_files("tests/ir3/turnip", ".lst");
  REQUIRE(paths.size() == 28);
  for (const std::string& path : paths) {
    const Target& target = path.ends_with("a630.lst") ? a630 : a740;
    for (const auto& [word, text] : read_vectors(path)) {
      CAPTURE(path, text);
      REQUIRE(object::find_violation(*object::decode(word, target), target).rule == Rule::none);
    }
  }
}

TEST_CASE("any word is refused, or comes back from its instruction and from its text") {
  std::mt19937_64 random{1};
  for (const Target* target : {&a630, &a740}) {
    const std::vector<Vector> vectors = vectors_of(*target);
    std::set<Opcode> seen;
    std::size_t refused = 0;
    for (unsigned round = 0; round < 30'000; ++round) {
      // Few wholly random words are instructions, so most are a few bits away from one.
      std::uint64_t word = round % 8 == 0 ? random() : vectors[random() % vectors.size()].word;
      for (unsigned flips = 0; flips <= round % 4; ++flips) word ^= std::uint64_t{1} << random() % 64;
      const Result<InlineInstruction> decoded = object::decode(word, *target);
      refused += decoded ? 0 : 1;
      if (!decoded) continue;
      seen.insert(decoded->opcode);
      static_cast<void>(object::find_violation(*decoded, *target));
      const std::string text = object::to_string(*decoded, *target);
      CAPTURE(target->name, word, text);
      REQUIRE_THAT(encoding_fault(text, word, *target), Equals(""));
    }
    CHECK(refused > 3000);
    CHECK(seen.size() > 175);
  }
}

TEST_CASE("damaged text is refused at a place in it, or is an instruction") {
  std::mt19937 random{2};
  constexpr std::string_view noise = "rhc.,()<>[]#%!+-019xw \t\xff";
  for (Vector& vector : vectors_of(a740)) {
    std::string& text = vector.text;
    text.replace(random() % text.size(), random() % 3, random() % 2, noise[random() % noise.size()]);
    CAPTURE(text);
    const Result<InlineInstruction> parsed = object::parse_instruction(text, a740);
    REQUIRE((parsed ? bool{object::encode(*parsed, a740)} : parsed.error().location.column - 1 <= text.size()));
  }
}

TEST_CASE("other spellings are read, and mistakes are named at their column") {
  for (const testing::Case& each : testing::read_cases("tests/ir3/data/syntax.txt")) {
    const Target& target = *find_target(each.arguments);
    CAPTURE(each.expected);
    const Result<InlineInstruction> parsed = object::parse_instruction(trimmed(each.expected), target);
    CAPTURE(to_string(parsed.errors()));
    REQUIRE(bool{parsed} == (each.kind == "same"));
    if (parsed) {
      CHECK(object::to_string(*object::decode(*object::encode(*parsed, target), target), target) ==
            trimmed(each.illegal));
    } else {
      CHECK(parsed.error().location.column == std::stoul(each.illegal));
      CHECK_THAT(parsed.error().message, ContainsSubstring(trimmed(each.legal)));
    }
  }
}

TEST_CASE("each rule refuses an instruction and allows its twin") {
  for (const testing::Case& each : testing::read_cases("tests/ir3/data/rules.txt")) {
    const Target& target = *find_target(each.arguments);
    const auto broken = [&](const std::string& text) {
      const Result<InlineInstruction> parsed = object::parse_instruction(text, target);
      CAPTURE(text, to_string(parsed.errors()));
      REQUIRE(parsed);
      return name_of(object::find_violation(*parsed, target).rule);
    };
    CAPTURE(each.illegal);
    CHECK(broken(each.illegal) == trimmed(each.expected));
    CHECK(broken(each.legal) == "none");
  }
}

TEST_CASE("halves overlap the full registers") {
  STATIC_CHECK(reg::half(1) == Register::at(0, 2));
  STATIC_CHECK(reg::half(191) == Register::at(95, 2));
  STATIC_CHECK(reg::half(194) == reg::full(193));
  STATIC_CHECK(!number_of(reg::full(96), true));
  STATIC_CHECK(!number_of(reg::half(1), false));
}

TEST_CASE("each half comes back from its float, and a tie rounds to even") {
  for (std::uint32_t bits = 0; bits < 0x7bff; bits += 7) {
    REQUIRE(detail::to_half(-detail::from_half(bits)) == (bits | 0x8000));
    REQUIRE(detail::to_half((detail::from_half(bits) + detail::from_half(bits + 1)) / 2) == bits + bits % 2);
  }
  for (const TableFloat& entry : float_table) CHECK(detail::to_half(std::bit_cast<float>(entry.f32)) == entry.f16);
}

TEST_CASE("machine IR text prints as it was read") {
  const std::string text = testing::read_file("tests/ir3/data/everything.mir");
  CHECK(object::is_ir3_machine_text(text));
  CHECK_FALSE(object::is_ir3_machine_text("gpuir machine 1 gfx900"));
  const Result<Program> program = object::parse_ir3_program(text);
  REQUIRE_THAT(to_string(program.errors()), Equals(""));
  CHECK(object::to_string(*program) == text);

  std::mt19937 random{3};
  for (unsigned round = 0; round < 1000; ++round) {
    std::string damaged = text;
    damaged.erase(random() % text.size(), 1 + random() % 6);
    CAPTURE(damaged);
    const Result<Program> again = object::parse_ir3_program(damaged);
    if (again) REQUIRE(object::parse_ir3_program(object::to_string(*again)));
  }
}

TEST_CASE("the validator names each fault at its line") {
  const auto errors = [](const std::string& body) {
    return to_string(object::parse_ir3_program("gpuir machine 1 a630\n" + body).errors(), "f");
  };
  CHECK(errors("bb0:\nadd.u %x:r1, c0.x, c0.y\nmov.u32u32 %x, 1\n") ==
        "f:3:1: error: bb0, instruction 0 (add.u %0:r1, c0.x, c0.y): operand 1: only one source can be a const or "
        "shared\nf:4:1: error: bb0, instruction 1 (mov.u32u32 %0:r1, 1): %0 is already defined in bb0\n");
  CHECK_THAT(errors("bb0:\nmov.u32u32 r0.x, %x\n"), ContainsSubstring("f:3:19: error: %x has no register class"));
  CHECK_THAT(errors(".stage allocated\nbb0:\nmov.u32u32 %x:r1, 1\n"), ContainsSubstring("%0 has no register"));
  CHECK_THAT(errors(".stage lowered\nbb0:\np_use r0.x\n"), ContainsSubstring("must be lowered"));
  CHECK_THAT(errors("bb0:\np_create_vector %v:r2 = 1\n"), ContainsSubstring("add up"));
  CHECK_THAT(errors("bb0:\npredt %p:p1@p0.y\n"), ContainsSubstring("must be p0.x"));
  CHECK_THAT(errors("bb0:\njump #bb0\n"), ContainsSubstring("not a linear successor"));
}

TEST_CASE("a program's branches get their distances") {
  const Result<Program> program = object::parse_ir3_program(
      "gpuir machine 1 a630\n.stage lowered\nbb0: from(bb1)\nbr p0.x, #bb2\nbb1: from(bb0)\nnop\njump #bb0\n"
      "bb2: from(bb0)\nend\n");
  REQUIRE(program);
  CHECK(*object::encode(*program) ==
        std::vector<std::uint64_t>{0x0080000000000003, 0, 0x01000000fffffffe, 0x0300000000000000});
}

}  // namespace
}  // namespace gpuir::ir3
