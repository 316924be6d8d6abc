// Puts one program that clang compiled through check and fix, and prints a line of tab-separated fields for each
// result.
//
//   mutate TEXT OBJECT DIRECTORY DELETIONS
//
//   alarm    LINE MESSAGE             check objects to the text as it is; LINE has the first instruction
//   counts   LLVM OURS                waits and nops before all are stripped, and after the fix (DIRECTORY/fixed.hsaco)
//   caught   LINE KIND                check objects to the deletion of this line, a `wait` or a hazard's `cure`
//   missed   LINE KIND                it does not (DIRECTORY/LINE.hsaco; LINE.trap.hsaco stops where the line was)
//
// DELETIONS of each kind are picked at random.
#include <fmt/base.h>

#include <algorithm>
#include <random>
#include <stdexcept>

#include "gpuir/object/amd_codec.hpp"
#include "gpuir/object/disassembler.hpp"
#include "gpuir/passes/amd/check/check.hpp"
#include "tests/support/support.hpp"

namespace gpuir {
namespace {

template <class T>
T value_of(Result<T> result) {
  if (!result) throw std::runtime_error{to_string(result.errors())};
  return *std::move(result);
}

struct Cure {
  std::uint32_t instruction;
  std::uint32_t line;
  bool is_counter_wait;
};

std::vector<Cure> find_cures(const object::Assembly& assembly) {
  const amd::Target& target = *assembly.object.target;
  const object::InstructionDecoder decoder{target, assembly.wave};
  std::vector<Cure> cures;
  for (std::uint32_t i = 0; i < assembly.instructions.size(); ++i) {
    const object::InstructionPlace& place = assembly.instructions[i];
    // No edit can delete the assembler's own nop after a branch over 63 words.
    if (i != 0 && assembly.instructions[i - 1].line == place.line) continue;
    std::vector<std::uint32_t> words(place.size / 4);
    std::copy_n(&assembly.object.sections[place.section].bytes[place.offset], place.size,
                reinterpret_cast<std::uint8_t*>(words.data()));
    const amd::Decoded decoded = decoder.decode(words);
    const std::string text = object::to_string(decoded.instruction, target);
    const bool waits = text.starts_with("s_wait");
    if (waits || text.starts_with("s_nop") || text == "v_nop" || text == "s_mov_b32 null, 0" ||
        text == "s_mov_b64 vcc, vcc") {
      cures.push_back({i, place.line, waits && decoded.instruction.opcode != amd::Opcode::s_waitcnt_depctr});
    }
  }
  return cures;
}

void write_object(const std::string& path, const object::Assembly& assembly) {
  const object::Bytes bytes = value_of(object::write_code_object(assembly.object));
  testing::write_file(path, std::string{bytes.begin(), bytes.end()});
}

std::size_t print_alarms(const std::vector<amd::Finding>& findings) {
  for (const amd::Finding& finding : findings) {
    fmt::println("alarm\t{}\t{}", finding.first ? finding.first->location.line : 0, to_string(amd::to_error(finding)));
  }
  return findings.size();
}

void run(const std::string& text, const std::string& file, const std::string& directory, std::size_t deletions) {
  const object::Assembly original = value_of(object::assemble(text, {}));
  const std::size_t alarms = print_alarms(value_of(amd::check(original)));
  const auto in_object =
      value_of(amd::check(value_of(object::read_code_object(object::Bytes{file.begin(), file.end()}))));
  if (in_object.size() > alarms) print_alarms(in_object);

  std::vector<Cure> cures = find_cures(original);
  std::vector<object::Edit> removals;
  removals.reserve(cures.size());
  for (const Cure& cure : cures) removals.push_back({.instruction = cure.instruction, .remove = true});
  const object::Assembly stripped = value_of(object::assemble(text, {.edits = removals}));
  const object::Assembly fixed = value_of(amd::assemble_and_fix(value_of(object::disassemble(stripped.object)), {}));
  write_object(directory + "/fixed.hsaco", fixed);
  print_alarms(
      value_of(amd::check(value_of(object::read_code_object(value_of(object::write_code_object(fixed.object)))))));
  fmt::println("counts\t{}\t{}", cures.size(), find_cures(fixed).size());

  std::shuffle(cures.begin(), cures.end(), std::mt19937{static_cast<unsigned>(cures.size())});
  std::array<std::size_t, 2> tried{};
  for (const Cure& cure : cures) {
    if (tried[cure.is_counter_wait ? 1 : 0]++ >= deletions) continue;
    object::Edit removal{.instruction = cure.instruction, .remove = true};
    const object::Assembly mutant = value_of(object::assemble(text, {.edits = {&removal, 1}}));
    const bool is_caught = value_of(amd::check(mutant)).size() > alarms;
    if (!is_caught && cure.is_counter_wait) {
      const std::string stem = directory + '/' + std::to_string(cure.line);
      write_object(stem + ".hsaco", mutant);
      removal.words = {0xffffffff};  // No instruction on any target.
      write_object(stem + ".trap.hsaco", value_of(object::assemble(text, {.edits = {&removal, 1}})));
    }
    fmt::println("{}\t{}\t{}", is_caught ? "caught" : "missed", cure.line, cure.is_counter_wait ? "wait" : "cure");
  }
}

}  // namespace
}  // namespace gpuir

int main(int argc, char** argv) try {
  if (argc != 5) throw std::runtime_error{"usage: mutate TEXT OBJECT DIRECTORY DELETIONS"};
  gpuir::run(gpuir::testing::read_file(argv[1]), gpuir::testing::read_file(argv[2]), argv[3], std::stoul(argv[4]));
} catch (const std::exception& error) {
  fmt::println(stderr, "{}", error.what());
  return 1;
}
