#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <string>
#include <vector>

#include "gpuir/amd/controls/buffer_formats.hpp"
#include "gpuir/amd/controls/swizzle.hpp"
#include "gpuir/amd/memory.hpp"
#include "gpuir/object/amd_codec.hpp"
#include "tests/amd/tables/reference.hpp"

namespace gpuir::amd {
namespace {

using testing::split;
using Words = std::vector<std::uint32_t>;

/// The columns after the first, of each line whose first column names `target`.
std::vector<std::vector<std::string_view>> rows_for(std::string_view file, const Target& target) {
  std::vector<std::vector<std::string_view>> rows;
  for (const std::string_view line : split(file, "\n")) {
    if (line.empty() || line.front() == '#') continue;
    const std::vector<std::string_view> columns = split(line, " | ");
    if (std::ranges::count(split(columns[0], " "), target.name.substr(3)) != 0)
      rows.emplace_back(columns.begin() + 1, columns.end());
  }
  return rows;
}

Words words_of(const Instruction& instruction, const Target& target) {
  const Encoded encoded = object::encode(instruction, target);
  CHECK(to_string(encoded.fault).empty());
  return {encoded.words().begin(), encoded.words().end()};
}

/// Parses, encodes, decodes and prints each line, beside llvm-mc.
void check_against_llvm(const std::vector<std::string>& lines, const Target& target) {
  std::string source;
  for (const std::string& line : lines) source += line + '\n';
  const std::vector<testing::Reference> references = testing::assemble_with_llvm(target, source);
  REQUIRE(references.size() == lines.size());
  const object::InstructionParser parser{target, target.default_wave()};
  const object::InstructionDecoder decoder{target, target.default_wave()};
  for (std::size_t i = 0; i < lines.size(); ++i) {
    CAPTURE(target.name, lines[i]);
    Parsed parsed;
    const Status status = parser.parse(lines[i], parsed);
    CHECK((status ? "" : status.error().message).empty());
    if (!status) continue;
    CHECK(words_of(parsed.instruction, target) == references[i].words);
    CHECK(object::to_string(parsed.instruction, target) == references[i].text);

    const Decoded decoded = decoder.decode(references[i].words);
    REQUIRE(to_string(decoded.fault).empty());
    CHECK(decoded.size == references[i].words.size());
    CHECK(words_of(decoded.instruction, target) == references[i].words);
    // Before GFX10 the words do not give the size of an image address.
    if (info(decoded.instruction.opcode).format == Format::mimg && !target.has(Feature::nsa)) continue;
    CHECK(std::ranges::equal(decoded.instruction.slots(), parsed.instruction.slots()));
  }
}

constexpr std::array tested{&gfx600, &gfx700, &gfx803,  &gfx900,  &gfx908,  &gfx90a,
                            &gfx942, &gfx950, &gfx1010, &gfx1030, &gfx1100, &gfx1200};

TEST_CASE("memory instructions have llvm-mc's words and text") {
  const std::string file = testing::read_file("tests/amd/tables/data/accepted.txt");
  for (const Target* target : tested) {
    std::vector<std::string> lines;
    for (const auto& row : rows_for(file, *target)) lines.emplace_back(row.at(0));
    CHECK(!lines.empty());
    check_against_llvm(lines, *target);
  }
}

TEST_CASE("illegal memory instructions are refused with their reason") {
  const std::string file = testing::read_file("tests/amd/tables/data/refused.txt");
  for (const Target* target : tested) {
    const object::InstructionParser parser{*target, target->default_wave()};
    for (const auto& row : rows_for(file, *target)) {
      CAPTURE(target->name, row.at(0));
      Parsed parsed;
      const Status status = parser.parse(row.at(0), parsed);
      CHECK_THAT(status ? "accepted" : status.error().message,
                 Catch::Matchers::ContainsSubstring(std::string{row.at(1)}));
    }
  }
}

TEST_CASE("every buffer format has llvm-mc's name, and is read back from it") {
  for (const Target* target : {&gfx700, &gfx900, &gfx1030, &gfx1100}) {
    std::vector<std::string> lines;
    std::string source;
    for (unsigned field = 0; field < 128; ++field) {
      source += lines.emplace_back("tbuffer_load_format_x v1, off, s[4:7], s2 format:" + std::to_string(field)) + '\n';
      if (const auto format = unpack_buffer_format(field, *target))
        CHECK(pack_buffer_format(*format, *target) == field);
    }
    for (const testing::Reference& reference : testing::assemble_with_llvm(*target, source))
      lines.push_back(reference.text);
    check_against_llvm(lines, *target);
  }
}

TEST_CASE("swizzles have llvm-mc's text, and a text is called exact only if it gives the same words") {
  const object::InstructionParser parser{gfx900, wave64};
  std::vector<std::string> lines;
  for (unsigned offset = 0; offset <= 0xffff; offset += 97) {
    Parsed parsed;
    REQUIRE(parser.parse(lines.emplace_back("ds_swizzle_b32 v1, v2 offset:" + std::to_string(offset)), parsed));
    const Words words = words_of(parsed.instruction, gfx900);
    const bool is_exact = object::text_gives_words(parsed.instruction, words, gfx900, wave64);
    REQUIRE(parser.parse(object::to_string(parsed.instruction, gfx900), parsed));
    CAPTURE(offset);
    CHECK(is_exact == (words_of(parsed.instruction, gfx900) == words));
  }
  check_against_llvm(lines, gfx900);
}

static_assert(swizzle::swap(3) == swizzle::invalid && swizzle::swap(32) == swizzle::invalid);
static_assert(swizzle::broadcast(64, 0) == swizzle::invalid && swizzle::quad_perm(0, 1, 2, 4) == swizzle::invalid);
static_assert(!pack_buffer_format({DataFormat::b10_11_11, NumberFormat::unorm}, gfx1100));

TEST_CASE("the ends of each offset range are the last that assemble") {
  struct Case {
    Opcode opcode;
    std::string_view text;
  };
  for (const Target* target : {&gfx900, &gfx1030, &gfx1100, &gfx1200}) {
    const object::InstructionParser parser{*target, target->default_wave()};
    std::vector<std::string> lines;
    for (const Case& one : {Case{Opcode::s_load_b32, "s_load_dword s1, s[2:3], "},
                            Case{Opcode::s_buffer_load_b32, "s_buffer_load_dword s1, s[4:7], "},
                            Case{Opcode::ds_load_b32, "ds_read_b32 v1, v2 offset:"},
                            Case{Opcode::buffer_load_b32, "buffer_load_dword v1, off, s[4:7], s1 offset:"},
                            Case{Opcode::flat_load_b32, "flat_load_dword v1, v[2:3] offset:"},
                            Case{Opcode::scratch_load_b32, "scratch_load_dword v1, v2, off offset:"}}) {
      const OffsetRange range = offset_range(one.opcode, *target);
      for (const std::int32_t inside : {range.min + 1, range.max})
        lines.push_back(std::string{one.text} + std::to_string(inside));
      Parsed parsed;
      CAPTURE(target->name, one.text);
      CHECK(parser.parse(std::string{one.text} + std::to_string(range.min), parsed));
      for (const std::int32_t outside : {range.min - 1, range.max + 1})
        CHECK(!parser.parse(std::string{one.text} + std::to_string(outside), parsed));
    }
    check_against_llvm(lines, *target);
  }
}

TEST_CASE("on GFX10 and GFX11 a scalar load without an offset reads as llvm-objdump prints it") {
  const Words words{0xf4000041, 0xf8000000};
  const Decoded decoded = object::InstructionDecoder{gfx1100, wave32}.decode(words);
  CHECK(object::to_string(decoded.instruction, gfx1100) == "s_load_b32 s1, s[2:3], null");
}

TEST_CASE("what a buffer's unused address field holds survives decoding") {
  const object::InstructionDecoder decoder{gfx1100, wave32};
  for (const std::uint32_t field : {0x00U, 0x80U, 0xffU}) {
    const Words words{0xe0500010, 0x05010300 | field};
    const Decoded decoded = decoder.decode(words);
    CHECK(object::to_string(decoded.instruction, gfx1100) == "buffer_load_b32 v3, off, s[4:7], s5 offset:16");
    CHECK(words_of(decoded.instruction, gfx1100) == words);
    CHECK(object::text_gives_words(decoded.instruction, words, gfx1100, wave32) == (field == 0));
  }
}

}  // namespace
}  // namespace gpuir::amd
