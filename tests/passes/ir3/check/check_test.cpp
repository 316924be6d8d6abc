#include "gpuir/passes/ir3/check/check.hpp"

#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <map>
#include <random>

#include "gpuir/object/ir3/codec.hpp"
#include "tests/sim/ir3/programs.hpp"
#include "tests/support/support.hpp"

namespace gpuir::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using object::Ir3Assembly;

Errors findings_of(const Ir3Assembly& program) { return ir3::check(program.shader, program.places).errors(); }

void check_finding(const Errors& findings, const std::string& expectation) {
  INFO(to_string(findings));
  CHECK(findings.size() == 1);
  if (findings.empty()) return;
  CHECK(findings[0].location.line == std::stoul(expectation));
  const std::size_t start = expectation.find(": ") + 2;
  CHECK_THAT(findings[0].message, ContainsSubstring(expectation.substr(start, expectation.find(" [check]") - start)));
}

/// The fixed program must satisfy both the checker and the simulator.
Ir3Assembly checked_fix(const Ir3Assembly& program, unsigned fibers) {
  const Result<Ir3Assembly> fixed = ir3::fix(program);
  INFO(to_string(fixed.errors()));
  REQUIRE(fixed);
  INFO(object::disassemble(fixed->shader));
  CHECK(to_string(findings_of(*fixed)) == no_text);
  CHECK(to_string(run_short_program(*fixed, fibers).status.errors()) == no_text);
  return *fixed;
}

std::string code_of(const object::Ir3Shader& shader) {
  std::string text;
  for (const std::uint64_t word : shader.code) {
    text += (text.empty() ? "" : "; ") + object::to_string(*object::decode(word, *shader.target), *shader.target);
  }
  return text;
}

TEST_CASE("the checker and the simulator find each hazard, and fix cures it") {
  for (const Case& each : read_cases("tests/passes/ir3/check/data/hazards.cases")) {
    INFO(each.place);
    const Ir3Assembly program = short_program(each.code, *each.target);
    const Ir3Assembly fixed = checked_fix(program, each.fibers);
    if (each.expectation == "ok") {
      CHECK(code_of(fixed.shader) == code_of(program.shader));
      continue;
    }
    check_finding(findings_of(program), each.expectation);
    if (each.expectation.ends_with("[check]")) continue;
    const Status run = run_short_program(program, each.fibers).status;
    CHECK((run ? 0 : run.error().location.line) == std::stoul(each.expectation));
  }
}

TEST_CASE("what no flag cures is a finding, and an error of fix") {
  for (const Case& each : read_cases("tests/passes/ir3/check/data/incurable.cases")) {
    INFO(each.place);
    const Ir3Assembly program = short_program(each.code, *each.target);
    check_finding(findings_of(program), each.expectation);
    check_finding(ir3::fix(program).errors(), each.expectation);
  }
}

TEST_CASE("the description and the words are checked") {
  Ir3Assembly program = short_program("getone #3; nop; jump #2; (jp)nop; (jp)bar.g; (sy)(ss)nop", ir3::a650);
  ir3::Kernel& kernel = program.shader.kernel;
  CHECK(*ir3::needed_branch_stack(program.shader) == 2);
  kernel.branch_stack = 1;
  check_finding(findings_of(program), "3: needs a branch stack of 2, but the description gives 1");
  CHECK(ir3::fix(program)->shader.kernel.branch_stack == 2);
  kernel.branch_stack = 2;
  kernel.workgroup_size = {1024, 1, 1};
  check_finding(findings_of(program),
                "5: a workgroup has 16 waves, but its registers and branch stack leave room for 10");
  kernel.workgroup_size = {};
  program.shader.code.pop_back();
  check_finding(findings_of(program), "6: runs off the end");
  program.shader.code[1] = ~std::uint64_t{0};
  CHECK(ir3::check(program.shader).error().location == Location::at_byte(8));

  Ir3Assembly early = short_program("shps #4; getone #3; mov.u32u32 r1.x, 0; (sy)(ss)shpe; (jp)nop", ir3::a740);
  early.shader.kernel.early_preamble = true;
  check_finding(findings_of(early), "3: is in an early preamble");

  Ir3Assembly outputs = short_program("rcp r1.y, r0.x", ir3::a740);
  outputs.shader.kernel.outputs = {{ir3::Port::Kind::color, 4, false, 15}};
  check_finding(findings_of(outputs), "2: reads r1.y");
}

TEST_CASE("fix adds as few words as it can") {
  const auto fixed = [](std::string_view code) { return code_of(ir3::fix(short_program(code, ir3::a740))->shader); };
  CHECK(fixed("add.u r1.x, r0.x, 1; rcp r1.x, r1.x") == "(nop3) add.u r1.x, r0.x, 1; (rpt2)nop; rcp r1.x, r1.x; end");
  CHECK(fixed("mov.u32u32 r1.x, 1; nop; rcp r1.x, r1.x") == "mov.u32u32 r1.x, 1; (rpt5)nop; rcp r1.x, r1.x; end");
  CHECK(fixed("rcp r1.x, r0.x; mov.u32u32 r2.x, 1; stl.u32 l[r0.y], r1.x, 1") ==
        "rcp r1.x, r0.x; (ss)mov.u32u32 r2.x, 1; stl.u32 l[r0.y], r1.x, 1; end");
  CHECK(fixed("getone #2; add.u r1.x, r0.x, 1; add.u r1.x, r1.x, 1") ==
        "getone #2; add.u r1.x, r0.x, 1; (jp)(rpt2)nop; add.u r1.x, r1.x, 1; end");
}

/// Every shader that differs by one delay slot or flag less, with the kind of what it lacks.
std::vector<std::pair<std::string, object::Ir3Shader>> with_one_less(const object::Ir3Shader& shader) {
  std::vector<std::pair<std::string, object::Ir3Shader>> variants;
  const auto decoded = [&](std::size_t i) { return *object::decode(shader.code[i], *shader.target); };
  for (std::size_t i = 0; i < shader.code.size(); ++i) {
    const ir3::InlineInstruction original = decoded(i);
    const auto add = [&](const char* kind, auto change) {
      ir3::InlineInstruction changed = original;
      change(changed.fields);
      variants.emplace_back(kind, shader).second.code[i] = *object::encode(changed, *shader.target);
    };
    const ir3::Fields& fields = original.fields;
    if (fields.ss) add("(ss)", [](ir3::Fields& less) { less.ss = false; });
    if (fields.sy) add("(sy)", [](ir3::Fields& less) { less.sy = false; });
    if (fields.jp) add("(jp)", [](ir3::Fields& less) { less.jp = false; });
    if (fields.nop != 0) add("slot", [](ir3::Fields& less) { --less.nop; });
    if (original.opcode != ir3::Opcode::nop) continue;
    if (fields.repeat != 0) add("slot", [](ir3::Fields& less) { --less.repeat; });
    // A jump to the next word keeps the distances, and fills no slot.
    if (shader.code[i] == 0) {
      variants.emplace_back("slot", shader).second.code[i] =
          *object::encode(*object::parse_instruction("jump #1", *shader.target), *shader.target);
    }
  }
  return variants;
}

TEST_CASE("Turnip's listings pass, and few of their delay slots and flags can go unnoticed") {
  const std::vector<std::string> paths = list_files("tests/ir3/turnip", ".lst");
  CHECK(paths.size() == 28);
  std::map<std::string, std::pair<unsigned, unsigned>> caught_of_all;
  for (const std::string& path : paths) {
    const Ir3Assembly listing = turnip_listing(path.substr(path.rfind('/') + 1));
    CHECK(to_string(findings_of(listing), path) == no_text);
    for (const auto& [kind, variant] : with_one_less(listing.shader)) {
      caught_of_all[kind].first += ir3::check(variant) ? 0 : 1;
      ++caught_of_all[kind].second;
    }
  }
  std::string counts;
  for (const auto& [kind, count] : caught_of_all) counts += fmt::format("{} {}/{} ", kind, count.first, count.second);
  // docs/ir3-simulator.md explains the rest.
  CHECK(counts == "(jp) 48/53 (ss) 162/168 (sy) 126/126 slot 378/408 ");
}

/// Makes programs with no slots or flags, whose fibers take different ways.
class ProgramMaker {
 public:
  ProgramMaker(unsigned seed, const ir3::Target& target) : random_(seed), target_(target) {}

  std::string make() {
    std::string code =
        "(rpt3)mov.u32u32 r1.x, r0.x; (rpt3)mov.u32u32 r2.x, 3; (rpt3)mov.u32u32 r49.x, 1;"
        "stl.u32 l[r0.y], r2.x, 2; stp.u32 p[r0.y], r2.x, 2;";
    return code + statements(3);
  }

 private:
  unsigned below(unsigned count) { return random_() % count; }
  /// One of r1.x to r2.z, so that a pair fits too.
  std::string full() { return name("r", 4 + below(7)); }
  std::string half() { return name("hr", 8 + below(16)); }
  std::string shared() { return name("r", 196 + below(4)); }
  static std::string name(const char* file, unsigned n) { return fmt::format("{}{}.{}", file, n / 4, "xyzw"[n % 4]); }

  /// The operands are drawn in the order of the text.
  std::string simple() {
    static constexpr std::array forms{
        "add.u F, F, F",
        "mad.u24 F, F, F, F",
        "xor.b H, H, H",
        "mov.u32u32 F, 5",
        "rcp F, F",
        "ldl.u32 F, l[r0.y], 2",
        "stl.u32 l[r0.y], F, 1",
        "ldp.u32 F, p[r0.y], 1",
        "stp.u32 p[r0.y], F, 2",
        "add.u F, S, F",
        "fence.r.w",
        "(rpt1)mov.u32u32 F, (r)c1.x",
        "mov.u32u32 S, F",
        "mov.u32u32 S, S",
        "add.u S, S, S",
        "rcp S, S",
    };
    // A shared register that predication may leave undefined could not decide a branch.
    const unsigned count = predicated_ ? 12 : target_.has(ir3::Feature::scalar_alu) ? 16 : 14;
    std::string text;
    for (const char c : std::string_view{forms[below(count)]}) {
      text += c == 'F' ? full() : c == 'H' ? half() : c == 'S' ? shared() : std::string{c};
    }
    return text + ';';
  }

  std::string statements(unsigned depth) {
    std::string code;
    for (unsigned i = below(4); i < 5; ++i) code += depth == 0 || below(3) != 0 ? simple() : compound(depth - 1);
    return code;
  }

  std::string compound(unsigned depth) {
    const unsigned label = labels_++;
    const std::string condition = fmt::format("and.b p0.x, {}, 1;", below(4) == 0 ? shared() : full());
    const unsigned kind = below(5);
    predicated_ = kind == 0;
    const std::string first = statements(kind == 0 ? 0 : depth);
    const std::string second = statements(kind == 0 ? 0 : depth);
    predicated_ = false;
    switch (kind) {
      case 0: return fmt::format("{} predt; {} predf; {} prede;", condition, first, second);
      case 1:
        return fmt::format("{0} br p0.x, #else{1}; {2} jump #done{1}; else{1}:; {3} done{1}:;", condition, label, first,
                           second);
      case 2: return fmt::format("{0} bany p0.x, #done{1}; {2} done{1}:;", condition, label, first);
      case 3: return fmt::format("getone #done{0}; {1} done{0}:;", label, first);
      default:
        return fmt::format(
            "mov.u32u32 {0}, 3; loop{1}:; {2} {3} br p0.x, #done{1}; {4} sub.u {0}, {0}, 1;"
            "cmps.s.ne p0.y, {0}, 0; br p0.y, #loop{1}; done{1}:;",
            name("r", 16 + depth), label, first, condition, second);
    }
  }

  std::mt19937 random_;
  const ir3::Target& target_;
  unsigned labels_ = 0;
  bool predicated_ = false;
};

TEST_CASE("the simulator runs what fix makes of random programs, and the checker objects to what the simulator does") {
  unsigned stopped = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    INFO("seed " << seed);
    const ir3::Target& target = seed % 2 == 0 ? ir3::a630 : ir3::a740;
    const Ir3Assembly fixed = checked_fix(short_program(ProgramMaker{seed, target}.make(), target), 5);
    CHECK(ir3::fix(fixed)->shader == fixed.shader);
    const auto variants = with_one_less(fixed.shader);
    for (std::size_t i = seed % 7; i < variants.size(); i += variants.size() / 3 + 1) {
      if (run_short_program({variants[i].second}, 5).status) continue;
      ++stopped;
      CHECK(!ir3::check(variants[i].second));
    }
  }
  CHECK(stopped > 50);
}

TEST_CASE("deep and long control flow is handled") {
  std::string nested;
  std::string backward = "jump #4000;";
  for (unsigned i = 0; i < 2000; ++i) {
    nested += fmt::format("getone #{};", 2 * (2000 - i));
    backward += i == 0 ? "end; end;" : "rcp r1.x, r1.x; jump #-3;";
  }
  for (unsigned i = 0; i < 2000; ++i) nested += "nop;";
  CHECK_THAT(to_string(ir3::fix(short_program(nested, ir3::a630)).errors()), ContainsSubstring("more than 64 places"));
  CHECK(ir3::fix(short_program(backward, ir3::a630)));
}

}  // namespace
}  // namespace gpuir::testing
