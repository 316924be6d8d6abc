#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "gpuir/amd/opcode.hpp"

namespace gpuir::amd {
namespace detail {

/// A text for an opcode, beside its name, in a range of generations.
struct Spelling {
  Opcode opcode;
  bool is_alias;  // Accepted, but never printed.
  Generation first;
  Generation last;
  Feature feature;
  const char* text;

  constexpr bool holds_on(const Target& target) const {
    return target.generation >= first && target.generation <= last && target.has(feature);
  }
};

// Each stands below its opcode's row, so they are sorted by opcode.
// NOLINTNEXTLINE(modernize-avoid-c-arrays): the rows give the length.
inline constexpr Spelling spellings[] = {
#define GPUIR_SPELLING(name, text, is_alias, first, last, feature) \
  {Opcode::name, is_alias, Generation::first, Generation::last, Feature::feature, #text},
#include "gpuir/amd/opcodes/all.inc"
};
inline constexpr std::size_t spelling_count = sizeof(spellings) / sizeof(Spelling);

/// For each opcode, where its spellings start in `spellings`.
struct SpellingIndex {
  std::uint16_t first[opcode_count + 1]{};  // NOLINT(modernize-avoid-c-arrays): std::array slows constant evaluation.

  constexpr SpellingIndex() {
    std::uint16_t next = 0;
    for (std::size_t i = 0; i <= opcode_count; ++i) {
      while (next < spelling_count && static_cast<std::size_t>(spellings[next].opcode) < i) ++next;
      first[i] = next;
    }
  }
};
inline constexpr SpellingIndex spelling_index;

}  // namespace detail

/// How LLVM spells the opcode on `target`, without a suffix such as `_e32`.
constexpr std::string_view mnemonic(Opcode opcode, const Target& target) {
  const auto index = static_cast<std::size_t>(opcode);
  for (unsigned i = detail::spelling_index.first[index]; i < detail::spelling_index.first[index + 1]; ++i) {
    const detail::Spelling& spelling = detail::spellings[i];
    if (!spelling.is_alias && spelling.holds_on(target)) return spelling.text;
  }
  return name(opcode);
}

/// Calls `visit(std::string_view, Opcode)` for each mnemonic of `target`, and then for each alias that it accepts.
/// Where a text comes twice, the first wins: a load comes before its twin with the `lds` modifier.
template <class Visitor>
constexpr void for_each_spelling(const Target& target, Visitor visit) {
  for (std::size_t i = 0; i < opcode_count; ++i) {
    const auto opcode = static_cast<Opcode>(i);
    if (exists(opcode, target)) visit(mnemonic(opcode, target), opcode);
  }
  for (const detail::Spelling& spelling : detail::spellings) {
    if (spelling.is_alias && spelling.holds_on(target) && exists(spelling.opcode, target)) {
      visit(std::string_view{spelling.text}, spelling.opcode);
    }
  }
}

}  // namespace gpuir::amd
