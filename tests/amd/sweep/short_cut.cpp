#include "tests/amd/sweep/short_cut.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <random>
#include <span>

#include "gpuir/object/amd_codec.hpp"
#include "gpuir/object/shapes/outline.hpp"
#include "gpuir/object/shapes/shapes.hpp"

namespace gpuir::testing {
namespace {

using object::detail::Outline;
using object::detail::Shapes;

constexpr std::size_t variations = 64;
/// Fewer than a `Shapes` can hold.
constexpr std::size_t cases_for_one_table = 1000;

constexpr auto edge_registers =
    std::to_array<std::uint32_t>({0, 1, 2, 100, 101, 102, 104, 105, 106, 127, 128, 252, 255});
constexpr auto edge_constants = std::to_array<std::uint32_t>(
    {0,       1,        64,         65,         255,        256,        0x7ff,      0x800,      0xfff,     0x1000,
     0x3118,  0x3800,   0x3c00,     0x3f80,     0x7fff,     0x8000,     0xffef,     0xfff0,     0xffff,    0x10000,
     0xfffff, 0x7fffff, 0x3e22f983, 0x3f800000, 0x3ff00000, 0x7fffffff, 0xffff8001, 0xffffffef, 0xffffffff});

class Check {
 public:
  Check(const amd::Target& target, amd::WaveSize wave, std::uint32_t seed)
      : target_(target), wave_(wave), parser_(target, wave), decoder_(target, wave), random_(seed) {}

  /// A random walk from a legal line, which steps back from each illegal one.
  void vary(const std::string& legal) {
    if (lines_++ % cases_for_one_table == 0) {
      to_words_.emplace(target_, wave_);
      to_text_.emplace(target_, wave_);
    }
    Outline outline;
    if (!outline.read(legal)) return;
    std::vector<std::uint32_t> numbers{outline.numbers().begin(), outline.numbers().end()};
    for (std::size_t round = 0; round < variations; ++round) {
      std::vector<std::uint32_t> next = numbers;
      for (std::size_t i = 0; i < next.size(); ++i) {
        if (round >= 8 && below(2) == 0) next[i] = other_number(outline.gaps()[i].kind, numbers[i], next);
      }
      std::string line;
      Outline::print(line, outline.key(), outline.gaps(), next.data());
      if (assemble(line)) numbers = next;
    }
  }

  ShortCutReport report;

 private:
  std::uint32_t below(std::size_t limit) { return static_cast<std::uint32_t>(random_() % limit); }

  std::uint32_t other_number(Outline::Kind kind, std::uint32_t own, const std::vector<std::uint32_t>& others) {
    const bool is_register = kind <= Outline::Kind::range;
    switch (below(6)) {
      case 0: return others[below(others.size())];
      case 1:
        return is_register ? edge_registers[below(edge_registers.size())]
                           : edge_constants[below(edge_constants.size())];
      case 2: return own ^ 1U << below(is_register ? 8 : 16);
      case 3: return is_register ? below(256) : static_cast<std::uint32_t>(random_()) >> below(32);
      default: return 4 * below(is_register ? 25 : 16);
    }
  }

  bool assemble(const std::string& line) {
    amd::Parsed parsed;
    const bool is_legal = static_cast<bool>(parser_.parse(line, parsed));
    const amd::Encoded encoded = is_legal ? object::encode(parsed.instruction, target_) : amd::Encoded{};
    if (const std::span<const std::uint32_t> words = to_words_->assemble(line); !words.empty()) {
      ++report.assembled;
      if (!std::ranges::equal(words, encoded.words())) report.mistakes.push_back("assembles " + line);
    } else if (encoded.size != 0) {
      to_words_->learn(parsed.instruction, encoded.words());
    }
    if (encoded.size == 0) return false;
    std::array words = encoded.data;
    disassemble(words);
    const std::uint32_t bit = below(std::size_t{32} * encoded.size);
    words[bit / 32] ^= 1U << bit % 32;
    disassemble(words);
    return true;
  }

  void disassemble(std::span<const std::uint32_t> words) {
    const amd::Decoded decoded = decoder_.decode(words);
    const bool is_exact = decoded && object::text_gives_words(decoded.instruction, words, target_, wave_);
    const std::string expected = is_exact ? object::to_string(decoded.instruction, target_) : "";
    std::string text;
    if (const std::size_t size = to_text_->disassemble(words, text); size != 0) {
      ++report.disassembled;
      if (text != expected || size != decoded.size) report.mistakes.push_back("prints " + text + " for " + expected);
    } else if (is_exact) {
      to_text_->learn(decoded.instruction, words.first(decoded.size), expected);
    }
  }

  const amd::Target& target_;
  amd::WaveSize wave_;
  object::InstructionParser parser_;
  object::InstructionDecoder decoder_;
  std::mt19937 random_;
  std::optional<Shapes> to_words_;
  std::optional<Shapes> to_text_;
  std::size_t lines_ = 0;
};

}  // namespace

ShortCutReport check_short_cut(const std::vector<Case>& cases, const amd::Target& target, amd::WaveSize wave,
                               std::size_t stride, std::uint32_t seed) {
  Check check{target, wave, seed};
  std::size_t legal = seed;
  for (const Case& each : cases) {
    if (!each.is_legal || legal++ % stride != 0) continue;
    // Without its suffix, a line also has its form chosen.
    std::string line = each.text;
    if (const std::size_t suffix = line.find("_e64 "); suffix != std::string::npos && legal / stride % 2 == 0) {
      line.erase(suffix, 4);
    }
    check.vary(line);
  }
  return check.report;
}

}  // namespace gpuir::testing
