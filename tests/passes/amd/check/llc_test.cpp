// Holds check and fix against llc: on the cases in data/, and on random programs.
#include <algorithm>
#include <catch2/generators/catch_generators_range.hpp>

#include "gpuir/passes/amd/hazards/hazard.hpp"
#include "tests/passes/amd/check/helpers.hpp"
#include "tests/support/support.hpp"

namespace gpuir::testing {
namespace {

struct Case {
  std::string place;
  std::string finding;
  std::string difference;  ///< From llc; empty if there is none.
  Lines before{};          ///< All but the last instruction and its cures.
  Lines cures{};
  std::string last{};
};

std::vector<Case> read_cases(const Machine& machine, const Vocabulary& vocabulary) {
  std::vector<Case> cases;
  for (const std::string& path : list_files("tests/passes/amd/check/data", ".cases")) {
    bool applies = false;
    unsigned number = 0;
    for (const std::string& line : split(read_file(path), '\n')) {
      ++number;
      if (line.starts_with("==")) {
        const Lines columns = split(line.substr(2), '|');
        applies = is_in(machine, columns.at(1));
        if (applies)
          cases.push_back({path + ':' + std::to_string(number), columns[0], columns.size() > 2 ? columns[2] : ""});
      } else if (applies && line.starts_with('+')) {
        cases.back().cures.push_back(line.substr(2));
      } else if (applies && !line.empty() && !line.starts_with('#')) {
        if (!cases.back().last.empty()) cases.back().before.push_back(cases.back().last);
        cases.back().last = vocabulary.expand(line);
      }
    }
  }
  return cases;
}

enum class Shape : std::uint8_t {
  straight,
  join,    ///< The last instruction can also be reached by a branch past the others.
  branch,  ///< Only a branch leads to it. The branch is a wait state itself, so fewer cures may be needed.
};
constexpr std::array shapes{Shape::straight, Shape::join, Shape::branch};

Lines arrange(const Case& c, Shape shape, bool with_cures) {
  Lines lines;
  const auto add = [&](const Lines& more) { lines.insert(lines.end(), more.begin(), more.end()); };
  if (shape == Shape::join) add({"s_cbranch_scc1 L1"});
  add(c.before);
  if (shape == Shape::branch) add({"s_cbranch_scc1 L1", "s_endpgm"});
  if (shape != Shape::straight) add({"L1:"});
  if (with_cures) add(c.cures);
  add({c.last, "s_endpgm"});
  if (join(lines).find("L9") != std::string::npos) add({"L9:", "s_endpgm"});
  return lines;
}

void test_own_verdict(const Checker& checker, const Case& c, Shape shape) {
  const std::string faulty = join(arrange(c, shape, false));
  const std::string cured = join(arrange(c, shape, true));
  if (shape == Shape::branch) {
    // The branch may do for one wait state, and ends a run of loads.
    if (c.cures != Lines{"s_nop 0"}) CHECK(checker.check(faulty).empty() == (c.finding == "safe"));
    return;
  }
  CHECK(checker.report(cured) == no_text);
  CHECK(checker.fix(faulty) == checker.listing(cured));
  const auto findings = checker.check(faulty);
  CHECK(findings.empty() == (c.finding == "safe"));
  for (const amd::Finding& finding : findings) {
    CHECK(finding.name == c.finding);
    CHECK(split(faulty, '\n').at(finding.second.location.line - 1) == c.last);
    CHECK(finding.first.value().location.line < finding.second.location.line);
  }
}

TEST_CASE("each case gets its cure, and llc confirms the need") {
  const Machine& machine = machines()[GENERATE(range(std::size_t{0}, machines().size()))];
  const Vocabulary vocabulary{machine};
  const Checker checker{machine.target, machine.wave};
  std::vector<Lines> programs;
  std::vector<const Case*> subjects;
  const std::vector<Case> cases = read_cases(machine, vocabulary);
  for (const Case& c : cases) {
    for (const Shape shape : shapes) {
      INFO(c.place << " on " << machine.name << " in shape " << static_cast<int>(shape));
      test_own_verdict(checker, c, shape);
      if (c.difference == "unknown to llc") continue;
      programs.push_back(arrange(c, shape, false));
      subjects.push_back(&c);
    }
  }
  const std::vector<Lines> by_llc = vocabulary.cure_with_llc(programs);
  for (std::size_t i = 0; i < programs.size(); ++i) {
    INFO(subjects[i]->place << " on " << machine.name << " in shape " << i % shapes.size());
    const std::string theirs = checker.listing(join(by_llc[i]));
    if (subjects[i]->difference.empty()) {
      CHECK(checker.fix(join(programs[i])) == theirs);
    } else {
      const bool branch_suffices = subjects[i]->finding == "safe" && shapes[i % shapes.size()] == Shape::branch;
      CHECK((theirs == checker.listing(join(programs[i]))) == branch_suffices);
      CHECK(checker.report(theirs) == no_text);
    }
  }
}

TEST_CASE("every hazard has a case") {
  std::string cases;
  for (const std::string& path : list_files("tests/passes/amd/check/data", ".cases")) cases += read_file(path);
  using namespace amd::detail::flow;
  for (const auto family : {gcn_hazards(), matrix_hazards(), rdna_hazards()}) {
    for (const Hazard& hazard : family) {
      INFO(hazard.name);
      CHECK(cases.find("== " + std::string{hazard.name} + " |") != std::string::npos);
    }
  }
}

/// Straight code, or code with two labels that any branch may go to, which makes loops too.
Lines random_program(const Vocabulary& vocabulary, std::mt19937& random, bool with_branches) {
  Lines lines;
  for (unsigned i = 0; i < 12; ++i) lines.push_back(vocabulary.random_instruction(random));
  if (with_branches) {
    for (const char* line : {"L1:", "L2:", "s_cbranch_scc1 L1", "s_cbranch_scc1 L2"}) {
      lines.insert(lines.begin() + 1 + static_cast<std::ptrdiff_t>(random() % lines.size()), line);
    }
  }
  lines.emplace_back("s_endpgm");
  return lines;
}

/// llc weighs only the nearest MFMA that wrote a register, and only the first path that it finds to a block. For a GDS
/// instruction it looks no further than `m0`, and it forgets that a sample can overtake a `flat_` load. At a barrier
/// it waits for LDS only if there is a fence.
bool is_overlooked_by_llc(const amd::Finding& finding) {
  if (finding.name == "LDSBeforeBarrier") return true;
  if (finding.name.ends_with("LdSt")) return finding.second.text.ends_with("gds");
  if (finding.name != "WriteBeforeWait") return finding.name.starts_with("MFMA");
  return finding.second.text.starts_with("image_sample") && finding.first.value().text.starts_with("flat_load");
}

TEST_CASE("random programs: llc's cures pass the check, and ours are mostly the same and no more") {
  const Machine& machine = machines()[GENERATE(range(std::size_t{0}, machines().size()))];
  const Vocabulary vocabulary{machine};
  const Checker checker{machine.target, machine.wave};
  std::mt19937 random{machine.target.elf_mach};
  std::vector<Lines> programs(40);
  for (std::size_t i = 0; i < programs.size(); ++i) programs[i] = random_program(vocabulary, random, i % 2 != 0);
  const std::vector<Lines> by_llc = vocabulary.cure_with_llc(programs);
  std::size_t same = 0;
  std::size_t our_size = 0;
  std::size_t their_size = 0;
  for (std::size_t i = 0; i < programs.size(); ++i) {
    const std::string theirs = checker.listing(join(by_llc[i]));
    const std::string ours = checker.fix(join(programs[i]));
    for (const amd::Finding& finding : checker.check(theirs)) {
      INFO(machine.name << ":\n" << theirs << amd::to_error(finding).message);
      CHECK(is_overlooked_by_llc(finding));
    }
    same += ours == theirs ? 1 : 0;
    our_size += split(ours, '\n').size();
    their_size += split(theirs, '\n').size();
  }
  INFO(machine.name);
  CHECK(same >= programs.size() * 7 / 10);
  CHECK(our_size <= their_size + their_size / 100);
}

}  // namespace
}  // namespace gpuir::testing
