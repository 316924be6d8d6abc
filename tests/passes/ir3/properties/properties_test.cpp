// Random programs give the same results in the simulator before and after a pass.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <random>

#include "gpuir/object/ir3/codec.hpp"
#include "gpuir/passes/ir3/check/check.hpp"
#include "gpuir/passes/ir3/hazards/resolve.hpp"
#include "gpuir/passes/ir3/late/late.hpp"
#include "gpuir/passes/ir3/opt/predicates.hpp"
#include "gpuir/passes/ir3/passes.hpp"
#include "gpuir/sim/ir3/simulator.hpp"

namespace gpuir::ir3::detail {
namespace {

using Catch::Matchers::Equals;

constexpr unsigned fibers = 8;
constexpr unsigned words_per_fiber = 32;

/// The start of a program in which r0.x is each fiber's first word in buffer 0:0.
std::string preface(const Target& target, std::string_view stage) {
  return fmt::format(
      "gpuir machine 1 {}\n.stage {}\n.workgroup_size {} 1 1\n.registers 48\n.const_length 1\n.local_bytes 1024\n"
      ".private_bytes 16\n.input kind:local_id register:r0.x mask:7\n.literal const:c0.x value:1\n"
      ".literal const:c0.y value:6\nbb0:\nshl.b r0.x, r0.x, 5\n",
      target.name, stage, fibers);
}

Program parsed(const std::string& text) {
  Result<Program> program = object::parse_ir3_program(text);
  REQUIRE_THAT(to_string(program.errors()), Equals(""));
  return *std::move(program);
}

unsigned total(const Program& program, unsigned (*weight)(const Instruction&)) {
  unsigned sum = 0;
  for (const Block& block : program.blocks) {
    for (const Instruction* instruction : block.instructions) sum += weight(*instruction);
  }
  return sum;
}
unsigned size_of(const Program& program) {
  return total(program, [](const Instruction&) { return 1U; });
}

/// The buffer after a run on small numbers, so that compares go both ways.
std::vector<std::uint8_t> results_of(const Program& program) {
  const Result<std::vector<std::uint64_t>> code = object::encode(program);
  REQUIRE_THAT(to_string(code.errors()), Equals(""));
  const object::Ir3Shader shader{&program.target(), program.kernel, *code};
  REQUIRE_THAT(to_string(check(shader).errors()), Equals(""));
  std::vector<std::uint8_t> buffer(std::size_t{fibers} * words_per_fiber * 4);
  std::minstd_rand random{7};
  for (std::size_t i = 0; i < buffer.size(); i += 2) buffer[i] = static_cast<std::uint8_t>(random() % 3);
  REQUIRE_THAT(to_string(sim::ir3::run(shader, {.buffers = {{{}, buffer}}}).errors()), Equals(""));
  return buffer;
}

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}
  unsigned below(std::size_t count) { return static_cast<unsigned>(random_() % count); }
  template <class T = const char*>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

 private:
  std::mt19937 random_;
};

/// Compares and bit operations of all widths and files, then up to four branches, each around a store.
class BooleanProgram {
 public:
  BooleanProgram(unsigned seed, const Target& target) : dice_(seed), text_(preface(target, "ssa")) {
    text_ += "ldib.b.untyped.1d.u32.4.imm.base0 r1.x, r0.x, 0\n";
    for (const char* source : {"r1.x", "r1.y"}) define("r", "mov.u32u32", source);
    define("h", "cov.u32u16", "r1.z");
    define("s", "mov.u32u32", "r1.w");
    for (unsigned branch = 0; branch < 4; ++branch) {
      for (unsigned i = dice_.below(6); i > 0; --i) add_operation();
      const Named& tested = recent();
      text_ += fmt::format(
          "cmps.s.ne %p{0}:p1, {1}, {2}\nbr {3}%p{0}, #bb{5}\nbb{4}: from(bb{6})\nadd.u r0.y, r0.x, {7}\n"
          "stib.b.untyped.1d.u32.1.imm.base0 r0.y, r0.y, 0\nbb{5}: from(bb{6}, bb{4})\n",
          branch, tested.name, tested.is_half() ? "h(0)" : "0", dice_.one_of({"", "!"}), branch * 2 + 1, branch * 2 + 2,
          branch * 2, branch + 8);
    }
    text_ += "end\n";
  }

  const std::string& text() const { return text_; }

 private:
  struct Named {
    std::string name;
    std::string_view file;
    bool is_half() const { return file.ends_with('h'); }
  };

  const Named& recent() { return values_[values_.size() - 1 - dice_.below(std::min<std::size_t>(values_.size(), 4))]; }

  void define(std::string_view file, std::string_view opcode, const std::string& sources) {
    values_.push_back({fmt::format("%v{}", values_.size()), file});
    text_ += fmt::format("{} {}:{}1, {}\n", opcode, values_.back().name, file, sources);
  }

  /// Tries until the rules allow one.
  void add_operation() {
    for (;;) {
      const std::string opcode = dice_.one_of({"cmps.s.ne", "cmps.s.ne", "cmps.u.lt", "cmps.s.eq", "cmps.f.eq", "and.b",
                                               "or.b", "xor.b", "not.b", "not.b", "getbit.b", "add.u"});
      const Named first = recent();
      const char* const half = first.is_half() ? "h" : "";
      std::string sources = (dice_.below(6) == 0 ? "(neg)" : "") + first.name;
      if (opcode == "getbit.b" || (opcode != "not.b" && dice_.below(2) == 0)) {
        const std::string number = dice_.one_of({"0", "0", "1", "3"});
        sources += ", " + (dice_.below(4) == 0 ? fmt::format("{}c0.{}", half, dice_.one_of({'x', 'y'}))
                           : first.is_half()   ? "h(" + number + ")"
                                               : number);
      } else if (opcode != "not.b") {
        sources += ", " + recent().name;
      }
      const std::size_t size = text_.size();
      define(dice_.one_of({"r", "r", "h", "s", "sh"}), opcode, sources);
      if (object::parse_ir3_program(text_)) return;
      text_.resize(size);
      values_.pop_back();
    }
  }

  Dice dice_;
  std::string text_;
  std::vector<Named> values_;
};

/// Gives each value a register of its own.
std::vector<std::uint8_t> results_of_ssa(Program& program) {
  std::array<unsigned, 5> next{32, 16, reg::first_shared + 16, reg::first_shared, reg::first_predicate};
  std::vector<Register> registers(program.value_count());
  for (Block& block : program.blocks) {
    for (Instruction* instruction : block.instructions) {
      for (const Operand& result : instruction->definitions()) {
        if (!result.is_value()) continue;
        const unsigned number = next.at(static_cast<std::size_t>(result.file()))++;
        registers[result.id().index] = physical(number, is_half(result)).reg();
      }
      for (Operand& slot : instruction->slots()) {
        if (slot.is_value()) slot.set_register(registers[slot.id().index]);
      }
    }
  }
  REQUIRE(resolve_hazards(program));
  return results_of(program);
}

TEST_CASE("the predicate optimisation keeps results, never adds an instruction, and says whether it changed any") {
  unsigned shortened = 0;
  unsigned unchanged = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    const std::string text = BooleanProgram{seed, seed % 2 == 0 ? a740 : a630}.text();
    CAPTURE(seed, text);
    Program before = parsed(text);
    Program after = parsed(text);
    const bool changed = optimize_predicates(after);
    const std::string optimized = object::to_string(after);
    CAPTURE(optimized);
    REQUIRE(changed == (optimized != object::to_string(before)));
    REQUIRE(object::validate_program(after, Stage::ssa));
    REQUIRE(size_of(after) <= size_of(before));
    remove_dead_code(before);
    remove_dead_code(after);
    REQUIRE(size_of(after) <= size_of(before));
    shortened += size_of(after) < size_of(before) ? 1 : 0;
    unchanged += changed ? 0 : 1;
    REQUIRE(results_of_ssa(after) == results_of_ssa(before));
  }
  CHECK(shortened > 100);
  CHECK(unchanged > 0);
}

TEST_CASE("a bit operation is cloned only on a target whose bit operations write predicates") {
  Target plain = a630;
  plain.features = 0;
  Program program = parsed(preface(a630, "ssa") + "and.b %a:r1, r0.x, 1\ncmps.s.ne %p:p1, %a, 0\nkill %p\n");
  program.properties.target = &plain;
  CHECK_FALSE(optimize_predicates(program));
  program.properties.target = &a630;
  CHECK(optimize_predicates(program));
}

/// Physical code on eight registers and the halves over them, so that it is full of dependences of every kind.
std::string crowded_program(unsigned seed, const Target& target) {
  Dice dice{seed};
  const auto full = [&](unsigned n) { return fmt::format("r{}.{}", 2 + n / 4, "xyzw"[n % 4]); };
  const auto half = [&](unsigned n) { return fmt::format("hr{}.{}", 4 + n / 4, "xyzw"[n % 4]); };
  std::string text =
      preface(target, "lowered") +
      "shl.b r0.y, r0.x, 2\nmov.u32u32 r0.z, 0\nadd.u r0.w, r0.x, 4\nmov.u32u32 r48.x, 3\n"
      "ldib.b.untyped.1d.u32.4.imm.base0 r2.x, r0.x, 0\nldib.b.untyped.1d.u32.4.imm.base0 r3.x, r0.w, 0\n"
      "stl.u32 l[r0.y], r2.x, 4\nstp.u32 p[r0.z], r3.x, 4\n";
  bool is_predicated = false;
  for (unsigned i = 0; i < 40; ++i) {
    const std::array<unsigned, 4> n{dice.below(5), dice.below(5), dice.below(8), dice.below(8)};
    if (dice.below(16) == 0) {
      is_predicated = !is_predicated;
      text += is_predicated ? fmt::format("cmps.u.lt p0.x, {}, {}\npredt\n", full(n[2]), full(n[3])) : "prede\n";
    }
    const char* const pattern = dice.one_of(
        {"add.u {0}, {1}, {2}", "xor.b {2}, {3}, 5", "mad.u24 {0}, {1}, {2}, {3}", "add.u {4}, {5}, hc0.y",
         "cov.u32u16 {4}, {3}", "ldl.u32 {0}, l[r0.y+4], 2", "stl.u32 l[r0.y+8], {1}, 2", "ldp.u32 {2}, p[r0.z+4], 1",
         "stp.u32 p[r0.z], {1}, 3", "ldib.b.untyped.1d.u32.2.imm.base0 {0}, r0.x, 0", "mov.u32u32 r48.x, c0.y",
         "stib.b.untyped.1d.u32.1.imm.base0 {3}, r0.x, 0", "sub.u {2}, {3}, r48.x", "mov.u32u32 r48.x, {3}",
         "mov.u32u32 {0}, {1}\nmov.u32u32 {6}, {7}\nmov.u32u32 {8}, {9}", "add.u {0}, {1}, {2}\nadd.u {6}, {7}, {2}",
         "swz.u32u32 {0}, {6}, {6}, {0}", "cov.u16f32 {2}, {5}\nsqrt {2}, {2}"});
    if (is_predicated && std::string_view{pattern}.starts_with("mov.u32u32 r48")) continue;
    text += fmt::format(fmt::runtime(pattern), full(n[0]), full(n[1]), full(n[2]), full(n[3]), half(n[0] + n[2]),
                        half(n[1] + n[3]), full(n[0] + 1), full(n[1] + 1), full(n[0] + 2), full(n[1] + 2)) +
            '\n';
  }
  return text + (is_predicated ? "prede\n" : "") +
         "add.u r1.x, r0.x, 8\nstib.b.untyped.1d.u32.4.imm.base0 r2.x, r1.x, 0\n"
         "stib.b.untyped.1d.u32.4.imm.base0 r3.x, r0.w, 0\nend\n";
}

TEST_CASE("late scheduling and repeats keep results, and save slots and words") {
  unsigned slots_before = 0;
  unsigned slots_after = 0;
  unsigned words_saved = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    const std::string text = crowded_program(seed, seed % 2 == 0 ? a740 : a630);
    CAPTURE(seed, text);
    Program before = parsed(text);
    Program after = parsed(text);
    REQUIRE(resolve_hazards(before));
    schedule_late(after);
    REQUIRE(resolve_hazards(after));
    const unsigned words = size_of(after);
    const unsigned slots = total(after, issue_slots);
    fold_repeats(after);
    REQUIRE(total(after, issue_slots) == slots);
    REQUIRE(results_of(after) == results_of(before));
    slots_before += total(before, issue_slots);
    slots_after += slots;
    words_saved += words - size_of(after);
  }
  CHECK(slots_after < slots_before);
  CHECK(words_saved > 50);
}

}  // namespace
}  // namespace gpuir::ir3::detail
