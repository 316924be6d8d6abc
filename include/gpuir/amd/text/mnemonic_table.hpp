#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "gpuir/amd/mnemonics.hpp"
#include "gpuir/amd/text/scan.hpp"

namespace gpuir::amd::detail::codec {

/// No mnemonic is longer, with its suffix.
inline constexpr std::size_t longest_mnemonic = 64;

/// Finds which of the words that it is shown is nearest to a misspelt one.
class NearestWord {
 public:
  explicit NearestWord(std::string_view misspelt)
      : misspelt_(misspelt), least_(std::min<std::size_t>(misspelt.size() / 3, 3) + 1) {}

  void consider(std::string_view word) {
    const std::size_t edits = word.empty() ? least_ : edit_distance(misspelt_, word, least_);
    if (edits < least_) std::tie(best_, least_) = std::pair{word, edits};
  }

  /// Empty if every word is more than a few edits away.
  std::string_view best() const { return best_; }
  /// For the end of a message.
  std::string suggestion() const { return best_.empty() ? "" : "; did you mean " + std::string{best_} + '?'; }

 private:
  /// Levenshtein's, or `limit` if it is at least that.
  static std::size_t edit_distance(std::string_view a, std::string_view b, std::size_t limit) {
    if (b.size() > longest_mnemonic || a.size() >= b.size() + limit || b.size() >= a.size() + limit) return limit;
    std::array<std::size_t, longest_mnemonic + 1> costs{};
    for (std::size_t j = 0; j <= b.size(); ++j) costs[j] = j;
    for (std::size_t i = 0; i < a.size(); ++i) {
      std::size_t diagonal = std::exchange(costs[0], i + 1);
      std::size_t row_least = costs[0];
      for (std::size_t j = 0; j < b.size(); ++j) {
        const std::size_t cost = std::min({diagonal + (a[i] == b[j] ? 0 : 1), costs[j] + 1, costs[j + 1] + 1});
        diagonal = std::exchange(costs[j + 1], cost);
        row_least = std::min(row_least, cost);
      }
      if (row_least >= limit) return limit;
    }
    return costs[b.size()];
  }

  std::string_view misspelt_;
  std::string_view best_;
  std::size_t least_;
};

/// The mnemonics and aliases of one target, hashed.
class MnemonicTable {
 public:
  explicit MnemonicTable(const Target& target) : buckets_(std::size_t{1} << bucket_bits) {
    entries_.reserve(opcode_count);
    entries_.emplace_back();
    for_each_spelling(target, [this](std::string_view text, Opcode opcode) {
      std::uint16_t& bucket = buckets_[probe(text)];
      if (bucket != 0) return;
      bucket = static_cast<std::uint16_t>(entries_.size());
      entries_.push_back({text, opcode});
    });
  }

  std::optional<Opcode> find(std::string_view text) const {
    const std::uint16_t entry = buckets_[probe(text)];
    return entry != 0 ? std::optional{entries_[entry].opcode} : std::nullopt;
  }

  NearestWord nearest(std::string_view text) const {
    NearestWord found{text};
    for (const Entry& entry : entries_) found.consider(entry.text);
    return found;
  }

 private:
  struct Entry {
    std::string_view text;
    Opcode opcode{};
  };
  static constexpr unsigned bucket_bits = 13;
  static_assert(opcode_count < std::size_t{1} << (bucket_bits - 1));

  /// The bucket that holds `text`, or the empty one where it belongs.
  std::size_t probe(std::string_view text) const {
    std::uint64_t hash = text.size();
    if (text.size() < 8) {
      for (const char c : text) hash = hash << 8U | static_cast<unsigned char>(c);
    } else {
      const auto piece = [&](std::size_t at) { return scan::load<std::uint64_t>(text.data() + at); };
      hash += piece(0) + std::rotl(piece((text.size() - 8) / 2), 21) + std::rotl(piece(text.size() - 8), 43);
    }
    std::size_t bucket = (hash ^ hash >> 32U) * 0x9e3779b97f4a7c15 >> (64 - bucket_bits);
    while (buckets_[bucket] != 0 && !scan::equal(entries_[buckets_[bucket]].text, text)) {
      bucket = (bucket + 1) % (std::size_t{1} << bucket_bits);
    }
    return bucket;
  }

  std::vector<Entry> entries_;  ///< The first is unused.
  std::vector<std::uint16_t> buckets_;
};

/// One target for each instruction set that has mnemonics of its own, with its name in a message.
inline constexpr std::array<std::pair<const Target*, std::string_view>, 14> instruction_sets{{
    {&gfx600, "GFX6"},
    {&gfx700, "GFX7"},
    {&gfx803, "GFX8"},
    {&gfx900, "GFX9"},
    {&gfx906, "gfx906"},
    {&gfx908, "gfx908"},
    {&gfx90a, "gfx90a"},
    {&gfx942, "gfx942"},
    {&gfx950, "gfx950"},
    {&gfx1010, "GFX10.1"},
    {&gfx1030, "GFX10.3"},
    {&gfx1100, "GFX11"},
    {&gfx1150, "GFX11.5"},
    {&gfx1200, "GFX12"},
}};

/// Whether any target might have the mnemonic. It spares most misspellings the search of each target.
inline bool is_spelled_anywhere(const std::string& text) {
  const auto is_text = [&](const char* known) { return std::strcmp(known, text.c_str()) == 0; };
  for (std::size_t i = 0; i < opcode_count; ++i) {
    if (is_text(info(static_cast<Opcode>(i)).name)) return true;
  }
  return std::ranges::any_of(spellings, is_text, &detail::Spelling::text);
}

/// Names the generations that have the mnemonic, and how `target` spells it; or else suggests the nearest.
[[gnu::noinline]] inline std::string explain_unknown_mnemonic(std::string_view text, const MnemonicTable& table,
                                                              const Target& target) {
  std::string owners;
  std::string_view spelling;
  const std::size_t searched = is_spelled_anywhere(std::string{text}) ? instruction_sets.size() : 0;
  for (const auto& [other, label] : std::span{instruction_sets}.first(searched)) {
    std::optional<Opcode> found;
    for_each_spelling(*other, [&](std::string_view known, Opcode opcode) {
      if (!found && known == text) found = opcode;
    });
    if (found) owners.append(owners.empty() ? "" : ", ").append(label);
    if (found && exists(*found, target)) spelling = mnemonic(*found, target);
  }
  if (!owners.empty()) {
    std::string message = std::string{text} + " does not exist on " + std::string{target.name} + ", only on " + owners;
    return spelling.empty() ? message : message.append("; here it is ").append(spelling);
  }
  NearestWord nearest = table.nearest(text);
  // Its last part may be a misspelt suffix.
  if (nearest.best().empty()) nearest = table.nearest(text.substr(0, text.rfind('_')));
  return "unknown instruction '" + std::string{text} + "'" + nearest.suggestion();
}

}  // namespace gpuir::amd::detail::codec
