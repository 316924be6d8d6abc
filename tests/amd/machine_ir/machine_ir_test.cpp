#include <algorithm>
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cstddef>
#include <cstdint>
#include <map>
#include <random>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "gpuir/amd/rules/slots.hpp"
#include "gpuir/core/dominators.hpp"
#include "gpuir/object/amd_codec.hpp"
#include "gpuir/object/amd_machine_text.hpp"
#include "tests/support/support.hpp"

namespace gpuir::amd {
namespace {

using Catch::Matchers::ContainsSubstring;

const std::string data = "tests/amd/machine_ir/data/";

void check_marked_errors(const std::string& text, std::map<std::uint32_t, std::string> expected) {
  const Result<Program> program = object::parse_program(text);
  for (const Error& error : program.errors()) {
    CAPTURE(error.location.line, error.message);
    auto marked = expected.extract(error.location.line);
    CHECK_THAT(error.message, ContainsSubstring(marked ? marked.mapped() : "no error at all"));
  }
  for (const auto& [line, message] : expected) FAIL_CHECK("line " << line << " lacks the error: " << message);
}

TEST_CASE("each marked line gives its error, and no other line does") {
  const std::string file = GENERATE(from_range(testing::list_files(data, ".mir")));
  CAPTURE(file);
  std::istringstream lines{testing::read_file(file)};
  std::string program;
  std::map<std::uint32_t, std::string> expected;
  std::uint32_t number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    if (line.starts_with("gpuir") && object::is_machine_text(program)) {
      check_marked_errors(program, std::exchange(expected, {}));
      program.assign(number - 1, '\n');
    }
    program += line + '\n';
    if (const std::size_t mark = line.find("; error: "); mark != std::string::npos)
      expected[number] = line.substr(mark + 9);
  }
  check_marked_errors(program, expected);
}

TEST_CASE("text comes back as it was, however its lines end") {
  const std::string text = testing::read_file(data + "everything.txt");
  const std::string ending = GENERATE("\n", "\r\n", "\r", " \t; remark\n\n");
  std::string saved = "\xef\xbb\xbf";
  for (const char c : text) saved += c == '\n' ? ending : std::string{c};
  const Result<Program> program = object::parse_program(saved);
  CAPTURE(to_string(program.errors()));
  REQUIRE(program);
  CHECK(object::to_string(*program) == text);
  CHECK(program->kernel.name == "two words\";\n\xc3\xa9");
}

TEST_CASE("damaged text gives a program or located errors") {
  const std::string text = testing::read_file(data + "everything.txt");
  std::mt19937 random{1};
  for (int round = 0; round < 300; ++round) {
    std::string damaged = text.substr(0, round % 4 == 0 ? random() % text.size() + 1 : text.size());
    for (int i = 0; i < 2; ++i) damaged[random() % damaged.size()] = text[random() % text.size()];
    CAPTURE(damaged);
    const Result<Program> program = object::parse_program(damaged);
    if (program) {
      const std::string printed = object::to_string(*program);
      const Result<Program> again = object::parse_program(printed);
      CHECK((again && object::to_string(*again) == printed));
    } else {
      CHECK(program.error().location.line != 0);
    }
  }
}

TEST_CASE("legal instructions from random words keep their words through machine IR text") {
  const Target& target = *GENERATE(&gfx700, &gfx803, &gfx900, &gfx950, &gfx1030, &gfx1100, &gfx1200);
  const object::InstructionDecoder decoder{target, target.default_wave()};
  std::mt19937 random{2};
  const auto dense = [&] { return static_cast<std::uint32_t>(random()); };
  const auto sparse = [&] {
    const std::uint32_t mask = dense();
    return mask & dense();
  };
  Program program{target};
  program.properties.stage = Stage::lowered;
  const BlockId block = program.add_block();
  for (int round = 0; round < 8000; ++round) {
    const std::array words{0x8000'0000 * (round % 8 == 0 ? 0 : 1) | (dense() & 0x7e00'0000) | sparse(),
                           sparse() & dense(), dense(), dense()};
    const Decoded decoded = decoder.decode(words);
    if (!decoded || info(decoded.instruction.opcode).has(flag::branch | flag::ends_program)) continue;
    Program alone{program.properties};
    alone[alone.add_block()].instructions.push_back(alone.clone(decoded.instruction));
    if (object::validate_program(alone, Stage::lowered))
      program[block].instructions.push_back(program.clone(decoded.instruction));
  }
  CAPTURE(target.name);
  CHECK(program[block].instructions.size() > 500);
  const Result<Program> parsed = object::parse_program(object::to_string(program));
  CAPTURE(to_string(parsed.errors()));
  REQUIRE(parsed);
  for (std::size_t i = 0; i < program[block].instructions.size(); ++i) {
    const Instruction& before = *program[block].instructions[i];
    const Instruction& after = *(*parsed)[block].instructions.at(i);
    if (std::ranges::equal(before.slots(), after.slots()) &&
        object::encode(before, target).data == object::encode(after, target).data)
      continue;
    FAIL_CHECK(object::to_string(before, target) << " became " << object::to_string(after, target));
  }
}

TEST_CASE("the short cut for plain registers passes nothing that the rules for a slot refuse") {
  using namespace detail::rules;
  std::mt19937 random{4};
  int taken = 0;
  for (int round = 0; round < 200'000; ++round) {
    InlineInstruction instruction = make_instruction(static_cast<Opcode>(random() % opcode_count));
    if (instruction.slot_count() == 0) continue;
    const Target& target = *targets[random() % targets.size()];
    const Slot& slot = slot_of(instruction, random() % instruction.slot_count());
    const RegisterClass register_class{static_cast<RegisterFile>(random() % 3),
                                       static_cast<std::uint8_t>(4 + 4 * (random() % 4 * (random() % 2)))};
    // That slot alone.
    instruction.definition_count = 0;
    instruction.operand_count = 1;
    instruction.operand(0) =
        Operand::physical(Register::at(random() % 520, random() % 16 == 0 ? 2 : 0), register_class);
    Subject subject{instruction, target, wave64, info(instruction.opcode), format(instruction.opcode, target), &slot};
    if (slots(subject)) continue;
    ++taken;
    if (const Violation found = one_slot(subject, 0)) FAIL(name(instruction.opcode) << ": " << found.message);
  }
  CHECK(taken > 5'000);
}

TEST_CASE("an edge must be listed at both its ends") {
  Program program{gfx900};
  const BlockId first = program.add_block();
  const BlockId second = program.add_block();
  program[first].linear.successors.push_back(second);
  program[first].logical.successors.push_back({7});
  program[second].logical.predecessors.push_back(first);
  const std::string errors = to_string(object::validate_program(program, Stage::ssa).errors());
  CHECK_THAT(errors, ContainsSubstring("bb0: its logical successor bb7 does not exist"));
  CHECK_THAT(errors, ContainsSubstring("bb1: its logical predecessor bb0 does not have it as a successor"));
  CHECK_THAT(errors, ContainsSubstring("bb1: bb0 has it as a linear successor, but is not among its predecessors"));
}

/// Which blocks the entry reaches without passing through `avoided`.
std::vector<bool> reached_without(const Program& program, BlockId avoided) {
  std::vector<bool> reached(program.blocks.size());
  for (std::vector<BlockId> pending{{0}}; !pending.empty();) {
    const BlockId block = pending.back();
    pending.pop_back();
    if (block == avoided || reached[block.index]) continue;
    reached[block.index] = true;
    for (const BlockId successor : program[block].linear.successors) pending.push_back(successor);
  }
  return reached;
}

TEST_CASE("a block dominates those that cannot be reached without it, in random graphs") {
  std::mt19937 random{3};
  for (int round = 0; round < 400; ++round) {
    Program program{gfx900};
    const auto size = static_cast<std::uint32_t>(random() % 24 + 1);
    const auto any_block = [&] { return BlockId{static_cast<std::uint32_t>(random() % size)}; };
    program.blocks.resize(size);
    for (std::uint32_t i = 0; i < 2 * size; ++i) program.add_edge(Flow::linear, any_block(), any_block());
    const Dominators dominators{program, Flow::linear};
    const std::vector<bool> reached = reached_without(program, {});
    int wrong = 0;
    for (BlockId a{0}; a.index < size; ++a.index) {
      const std::vector<bool> still = reached_without(program, a);
      for (BlockId b{0}; b.index < size; ++b.index)
        wrong += dominators.dominates(a, b) != (reached[b.index] && !still[b.index]) ? 1 : 0;
    }
    CAPTURE(round);
    CHECK(wrong == 0);
  }
}

}  // namespace
}  // namespace gpuir::amd
