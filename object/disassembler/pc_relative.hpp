#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "gpuir/object/amd_codec.hpp"

namespace gpuir::object::detail {

/// The slot that a decoded instruction takes from its last word, if it has one.
std::optional<std::size_t> literal_slot(const amd::Instruction& instruction, const amd::Target& target);

/// A constant that is added to the program counter: `s_getpc_b64`, then `s_add_u32` and `s_addc_u32` on its result.
struct PcRelative {
  std::int64_t distance = 0;
  std::size_t low_word = 0;                ///< The literal with its low half,
  std::optional<std::size_t> high_word{};  ///< and the one with its high half, unless that is an inline constant.
};

/// Looks for such a sum in `words`, which follow an `s_getpc_b64` that wrote the pair at `pc`.
std::optional<PcRelative> find_pc_relative(std::span<const std::uint32_t> words, Register pc,
                                           const InstructionDecoder& decoder, const amd::Target& target);

}  // namespace gpuir::object::detail
