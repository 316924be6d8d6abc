// Compares the assembler and the disassembler with llvm-mc, on every opcode number of every format.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <exception>
#include <map>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "gpuir/amd/opcode.hpp"
#include "tests/amd/sweep/compare.hpp"
#include "tests/amd/sweep/known_differences.hpp"
#include "tests/amd/sweep/short_cut.hpp"

namespace gpuir::testing {
namespace {

using Kind = Outcome::Kind;

/// Against known kinds that grow. It lies below the usual 99.90% by far more than seeds differ.
constexpr double least_agreement = 99.85;

constexpr std::string_view usage =
    "usage: sweep [--quick] [--targets gfx900,gfx1100:64] [--families vop2,vop3_dpp8,ds] [--rounds N] [--seed N] "
    "[--examples N]";
constexpr std::string_view all_targets =
    "gfx600,gfx700,gfx803,gfx900,gfx906,gfx908,gfx90a,gfx942,gfx950,gfx1010,gfx1010:64,gfx1030,gfx1030:64,gfx1100,"
    "gfx1100:64,gfx1150,gfx1150:64,gfx1200,gfx1200:64";
/// Between them they have every opcode.
constexpr std::string_view quick_targets =
    "gfx700,gfx803,gfx900,gfx908,gfx90a,gfx942,gfx950,gfx1010:64,gfx1030,gfx1100,gfx1200";
constexpr std::array<std::string_view, 10> kind_names{"",
                                                      "",
                                                      "",
                                                      "llvm-mc's text loses bits",
                                                      "only gpuir accepts",
                                                      "only llvm-mc accepts",
                                                      "other words",
                                                      "other text",
                                                      "missing opcode",
                                                      "our own round trip fails"};

std::vector<std::string> split(std::string_view list) {
  std::vector<std::string> items;
  std::istringstream stream{std::string{list}};
  for (std::string item; std::getline(stream, item, ',');) items.push_back(item);
  return items;
}

template <class Names>
std::string first_few(const Names& names) {
  std::string text;
  std::size_t shown = 0;
  for (const auto& name : names) text += ++shown <= 12 ? fmt::format(" {}", name) : shown == 13 ? " ..." : "";
  return text;
}

struct Options {
  Plan plan;
  std::vector<std::string> targets = split(all_targets);
  std::size_t examples = 1;
};

Options parse_options(const std::vector<std::string>& arguments) {
  Options options;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& flag = arguments[i];
    if (flag == "--quick") {
      options.plan.rounds = 0;
      options.targets = split(quick_targets);
      continue;
    }
    if (++i == arguments.size()) throw std::runtime_error{std::string{usage}};
    if (flag == "--targets") {
      options.targets = split(arguments[i]);
    } else if (flag == "--families") {
      options.plan.families = split(arguments[i]);
    } else if (flag == "--rounds") {
      options.plan.rounds = static_cast<unsigned>(std::stoul(arguments[i]));
    } else if (flag == "--seed") {
      options.plan.seed = static_cast<std::uint32_t>(std::stoul(arguments[i]));
    } else if (flag == "--examples") {
      options.examples = std::stoul(arguments[i]);
    } else {
      throw std::runtime_error{std::string{usage}};
    }
  }
  return options;
}

class Report {
 public:
  explicit Report(const Options& options) : options_(options) {}

  void sweep(const std::string& label) {
    const amd::Target* const target = amd::find_target(label.substr(0, label.find(':')));
    if (target == nullptr) throw std::runtime_error{"no target is called " + label};
    const amd::WaveSize wave = label.ends_with(":64") ? amd::wave64 : target->default_wave();
    const std::vector<Case> cases = make_cases(*target, wave, options_.plan);
    const std::vector<Outcome> outcomes = compare(cases, *target, wave);

    Counts counts{};
    std::vector<bool> is_confirmed(amd::opcode_count);
    for (std::size_t i = 0; i < cases.size(); ++i) {
      const Kind kind = outcomes[i].kind;
      ++counts[static_cast<std::size_t>(kind)];
      ++total_[static_cast<std::size_t>(kind)];
      const bool has_same_words = kind == Kind::both_accept || kind == Kind::exact_text || kind == Kind::other_text;
      if (has_same_words && cases[i].opcode) is_confirmed[static_cast<std::size_t>(*cases[i].opcode)] = true;
      if (kind >= Kind::exact_text) add(label, cases[i], outcomes[i]);
    }
    for (std::size_t i = 0; i < amd::opcode_count && options_.plan.families.empty(); ++i) {
      const auto opcode = static_cast<amd::Opcode>(i);
      // llvm-mc 22 has no text for GFX11's buffer loads into LDS.
      const bool has_text = !info(opcode).has(amd::flag::to_lds) || target->generation < amd::Generation::gfx11;
      if (exists(opcode, *target) && has_text && !is_confirmed[i]) unconfirmed_[label].push_back(name(opcode));
    }
    summarise(label, counts);

    const std::size_t stride = std::max(options_.plan.rounds, 4U);
    const ShortCutReport short_cut = check_short_cut(cases, *target, wave, stride, options_.plan.seed);
    for (const std::string& mistake : short_cut.mistakes) short_cut_.mistakes.push_back(label + ": it " + mistake);
    short_cut_.assembled += short_cut.assembled;
    short_cut_.disassembled += short_cut.disassembled;
  }

  /// Whether the sweep passed.
  [[nodiscard]] bool finish() const {
    for (const auto& [title, group] : groups_) {
      fmt::print("\n{} x {}\n  on", group.count, title);
      for (const std::string& label : group.targets) fmt::print(" {}", label);
      fmt::print("\n  in{}\n{}", first_few(group.mnemonics), group.examples);
    }
    for (const auto& [label, names] : unconfirmed_)
      fmt::print("\nno case confirms {} opcodes on {}:{}\n", names.size(), label, first_few(names));
    fmt::print("\n");
    const double share = summarise("all", total_);
    fmt::print("{} differences are of no known kind\n", unknown_);
    fmt::print("the short cut for repeated shapes gave {} encodings and {} texts; {} are wrong\n", short_cut_.assembled,
               short_cut_.disassembled, short_cut_.mistakes.size());
    for (std::size_t i = 0; i < short_cut_.mistakes.size() && i < 20; ++i) fmt::print("  {}\n", short_cut_.mistakes[i]);

    // A part of the sweep can have more than its share of the differences.
    const bool is_whole = options_.plan.families.empty();
    const bool agrees = share >= least_agreement || !is_whole || options_.targets != split(all_targets);
    if (!agrees) fmt::print("less than {}% agree\n", least_agreement);
    const bool short_cut_works =
        short_cut_.mistakes.empty() && (!is_whole || (short_cut_.assembled != 0 && short_cut_.disassembled != 0));
    return unknown_ == 0 && unconfirmed_.empty() && agrees && short_cut_works;
  }

 private:
  using Counts = std::array<std::size_t, kind_names.size()>;

  struct Group {
    std::size_t count = 0;
    std::set<std::string> targets;
    std::set<std::string> mnemonics;
    std::size_t example_count = 0;
    std::string examples;
  };

  static std::size_t count(const Counts& counts, Kind kind) { return counts[static_cast<std::size_t>(kind)]; }

  /// Returns the percentage that agree.
  static double summarise(const std::string& label, const Counts& counts) {
    std::size_t differ = 0;
    for (auto i = static_cast<std::size_t>(Kind::only_we_accept); i < counts.size(); ++i) differ += counts[i];
    const std::size_t agree =
        count(counts, Kind::both_accept) + count(counts, Kind::both_refuse) + count(counts, Kind::exact_text);
    const double share = agree == 0 ? 0 : 100.0 * static_cast<double>(agree) / static_cast<double>(agree + differ);
    fmt::print(
        "{:<11}{:>7} cases: {:.3f}% agree ({} accepted, {} refused, {} accepted where llvm-mc's text loses bits), {} "
        "differ; {} more are no instruction\n",
        label, agree + differ, share, count(counts, Kind::both_accept), count(counts, Kind::both_refuse),
        count(counts, Kind::exact_text), differ, count(counts, Kind::no_instruction));
    static_cast<void>(std::fflush(stdout));
    return share;
  }

  void add(const std::string& label, const Case& tested, const Outcome& outcome) {
    std::string title{kind_names[static_cast<std::size_t>(outcome.kind)]};
    if (const std::string_view reason = outcome.differs() ? reason_for(outcome) : ""; !reason.empty()) {
      title.append(": ").append(reason);
    } else if (outcome.differs()) {
      const std::string& refusal = outcome.kind == Kind::only_we_accept      ? outcome.theirs
                                   : outcome.kind == Kind::only_llvm_accepts ? outcome.ours
                                                                             : tested.family;
      title = fmt::format("UNKNOWN {} ({})", title, refusal.substr(0, 80));
      ++unknown_;
    } else {
      title += ", in " + tested.family;
    }
    Group& group = groups_[title];
    ++group.count;
    group.targets.insert(label);
    const std::string& line = tested.text.empty() ? outcome.text : tested.text;
    if (!group.mnemonics.insert(line.substr(0, line.find(' '))).second || group.example_count++ >= options_.examples)
      return;
    group.examples += fmt::format("  {}: {}\n", label, outcome.text);
    if (outcome.kind == Kind::only_we_accept || outcome.kind == Kind::only_llvm_accepts) return;
    if (outcome.ours != outcome.text) group.examples += fmt::format("    gpuir:   {}\n", outcome.ours);
    group.examples += fmt::format("    llvm-mc: {}\n", outcome.theirs);
  }

  const Options& options_;
  Counts total_{};
  std::size_t unknown_ = 0;
  ShortCutReport short_cut_;
  std::map<std::string, Group> groups_;
  std::map<std::string, std::vector<std::string_view>> unconfirmed_;
};

}  // namespace
}  // namespace gpuir::testing

int main(int argc, char** argv) try {
  const gpuir::testing::Options options = gpuir::testing::parse_options({argv + 1, argv + argc});
  gpuir::testing::Report report{options};
  for (const std::string& label : options.targets) report.sweep(label);
  return report.finish() ? 0 : 1;
} catch (const std::exception& error) {
  static_cast<void>(std::fprintf(stderr, "%s\n", error.what()));
  return 2;
}
