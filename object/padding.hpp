#pragma once

#include <cstdint>

#include "gpuir/amd/target.hpp"

namespace gpuir::object::detail {

/// `s_nop 0` on every generation. It fills the gaps that alignment leaves in code.
inline constexpr std::uint32_t nop_word = 0xbf800000;
inline constexpr std::uint32_t code_end_word = 0xbf9f0000;

/// What must follow the last instruction, so that the prefetcher stays within the object.
struct CodePadding {
  std::uint32_t word;
  std::uint32_t alignment;  ///< A line of the instruction cache.
  std::uint32_t size;
};

constexpr CodePadding code_padding(const amd::Target& target) {
  if (target.has(amd::Feature::cdna2)) return {nop_word, 64, 16 * 64};
  if (target.generation >= amd::Generation::gfx11) return {code_end_word, 128, 3 * 128};
  if (target.generation >= amd::Generation::gfx10) return {code_end_word, 64, 3 * 64};
  return {nop_word, 4, 0};
}

/// GFX10.1 can go wrong on a branch over exactly 63 words, so LLVM lengthens such a branch with an `s_nop` after it.
constexpr bool is_faulty_branch_distance(const amd::Target& target, std::int64_t words) {
  return target.generation == amd::Generation::gfx10 && words == 0x3f;
}

}  // namespace gpuir::object::detail
