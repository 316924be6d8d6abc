#include "tests/amd/sweep/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "gpuir/amd/controls/op_sel.hpp"
#include "gpuir/object/amd_codec.hpp"

namespace gpuir::testing {
namespace {

using Kind = Outcome::Kind;

std::string hex(const Words& words) {
  std::string text;
  for (const std::uint32_t word : words) text += fmt::format("{}{:08x}", text.empty() ? "" : " ", word);
  return text;
}

class Comparison {
 public:
  Comparison(const std::vector<Case>& cases, const amd::Target& target, amd::WaveSize wave)
      : cases_(cases), target_(target), parser_(target, wave), disassembled_(cases.size()) {
    for (const bool with_halves : {false, true}) {
      const LlvmMc llvm{target, wave, with_halves};
      if (can_disassemble()) disassemble(llvm);
      assemble(llvm);
      if (!can_disassemble()) assemble_echoes(llvm);
    }
  }

  [[nodiscard]] Outcome outcome(std::size_t index) const {
    const Case& tested = cases_[index];
    const std::string& theirs = disassembled_[index];
    if (tested.family == "mnemonic") return compare_mnemonic(tested.text);
    if (tested.text.empty() && theirs.empty()) return {Kind::no_instruction};
    const bool needs_halves = this->needs_halves(tested);
    Outcome assembly = compare_assembly(tested.text.empty() ? theirs : tested.text, needs_halves);
    if (tested.words.empty()) return assembly;
    if (tested.is_legal && assemble(tested.text).words != tested.words) {
      return {Kind::own_round_trip, tested.text, hex(assemble(tested.text).words) + assemble(tested.text).message,
              hex(tested.words)};
    }
    const bool llvm_holds_legal = !theirs.empty() && starts(tested.words, assembled(theirs, needs_halves).words);
    if (tested.text.empty() && llvm_holds_legal)
      return {Kind::missing_opcode, theirs, "no instruction", hex(tested.words)};
    if (assembly.differs() || (!tested.is_legal && !llvm_holds_legal)) return assembly;

    const std::string& reference = can_disassemble() ? theirs : assembled(tested.text, needs_halves).message;
    if (reference == tested.text) return assembly;
    const bool loses_bits =
        can_disassemble() ? !llvm_holds_legal : !starts(tested.words, assembled(reference, needs_halves).words);
    if (loses_bits) return {Kind::exact_text, tested.text, tested.text, reference};
    return {Kind::other_text, hex(tested.words), tested.text, reference};
  }

 private:
  [[nodiscard]] bool can_disassemble() const { return target_.generation >= amd::Generation::gfx8; }

  /// On GFX12, llvm-mc knows `.l` and `.h` only on request.
  [[nodiscard]] bool needs_halves(const Case& tested) const {
    if (target_.generation < amd::Generation::gfx12) return false;
    const auto has = [&](const char* part) { return tested.text.find(part) != std::string::npos; };
    if (tested.opcode == amd::Opcode::v_mov_b16 || tested.opcode == amd::Opcode::v_swap_b16) return true;
    return has(".h") || has(".l") ||
           (has("op_sel") && amd::detail::op_sel_use(*tested.opcode, target_, amd::wave32).needs_true16);
  }

  static bool starts(const Words& words, const Words& prefix) {
    return !prefix.empty() && prefix.size() <= words.size() && std::equal(prefix.begin(), prefix.end(), words.begin());
  }

  void disassemble(const LlvmMc& llvm) {
    std::vector<std::size_t> indices;
    std::vector<Words> instructions;
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      if (cases_[i].words.empty() || needs_halves(cases_[i]) != llvm.real_true16) continue;
      indices.push_back(i);
      instructions.push_back(cases_[i].words);
    }
    std::vector<std::string> texts = llvm.disassemble(instructions);
    for (std::size_t i = 0; i < indices.size(); ++i) {
      // A comment marks an operand that it could not decode.
      if (texts[i].find("/*") == std::string::npos) disassembled_[indices[i]] = texts[i].substr(0, texts[i].find(" ;"));
      std::string& text = disassembled_[indices[i]];
      text.erase(text.find_last_not_of(' ') + 1);
    }
  }

  void assemble(const LlvmMc& llvm) {
    auto& known = assembled_[llvm.real_true16 ? 1 : 0];
    std::vector<std::string> lines;
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      if (needs_halves(cases_[i]) != llvm.real_true16) continue;
      for (const std::string& text : {cases_[i].text, disassembled_[i]}) {
        if (!text.empty() && known.try_emplace(text).second) lines.push_back(text);
      }
    }
    std::vector<Assembled> results = llvm.assemble(lines);
    for (std::size_t i = 0; i < lines.size(); ++i) known[lines[i]] = std::move(results[i]);
  }

  /// Also the lines that llvm-mc printed for those that it assembled, which stand for its disassembly.
  void assemble_echoes(const LlvmMc& llvm) {
    auto& known = assembled_[llvm.real_true16 ? 1 : 0];
    std::vector<std::string> lines;
    for (const auto& [text, result] : known) {
      if (!result.words.empty() && !known.contains(result.message)) lines.push_back(result.message);
    }
    std::vector<Assembled> results = llvm.assemble(lines);
    for (std::size_t i = 0; i < lines.size(); ++i) known[lines[i]] = std::move(results[i]);
  }

  [[nodiscard]] const Assembled& assembled(const std::string& text, bool with_halves) const {
    return assembled_[with_halves ? 1 : 0].at(text);
  }

  [[nodiscard]] Assembled assemble(const std::string& text) const {
    amd::Parsed parsed;
    if (const Status status = parser_.parse(text, parsed); !status) return {{}, status.error().message};
    const amd::Encoded encoded = object::encode(parsed.instruction, target_);
    if (!encoded) return {{}, "the rules pass it, but not the encoder: " + to_string(encoded.fault)};
    return {{encoded.words().begin(), encoded.words().end()}, {}};
  }

  [[nodiscard]] Outcome compare_assembly(const std::string& text, bool with_halves) const {
    const Assembled ours = assemble(text);
    const Assembled& theirs = assembled(text, with_halves);
    if (ours.words == theirs.words) return {ours.words.empty() ? Kind::both_refuse : Kind::both_accept};
    if (ours.words.empty()) return {Kind::only_llvm_accepts, text, ours.message, hex(theirs.words)};
    if (theirs.words.empty()) return {Kind::only_we_accept, text, hex(ours.words), theirs.message};
    return {Kind::other_words, text, hex(ours.words), hex(theirs.words)};
  }

  [[nodiscard]] Outcome compare_mnemonic(const std::string& text) const {
    const std::string& theirs = assembled(text, false).message;
    if (theirs.starts_with("instruction not supported") || theirs.starts_with("invalid instruction"))
      return {Kind::no_instruction};
    return {Kind::missing_opcode, text, "no instruction", theirs};
  }

  const std::vector<Case>& cases_;
  const amd::Target& target_;
  object::InstructionParser parser_;
  std::vector<std::string> disassembled_;
  std::array<std::unordered_map<std::string, Assembled>, 2> assembled_;
};

}  // namespace

std::vector<Outcome> compare(const std::vector<Case>& cases, const amd::Target& target, amd::WaveSize wave) {
  const Comparison comparison{cases, target, wave};
  std::vector<Outcome> outcomes;
  outcomes.reserve(cases.size());
  for (std::size_t i = 0; i < cases.size(); ++i) outcomes.push_back(comparison.outcome(i));
  return outcomes;
}

}  // namespace gpuir::testing
