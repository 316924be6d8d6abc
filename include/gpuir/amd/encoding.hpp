#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpuir/amd/instruction.hpp"

// What the encoder and the decoder return.
namespace gpuir::amd {

/// Why an instruction has no words, or words are no instruction.
struct CodecFault {
  std::string_view problem;  ///< Empty if all is well.
  std::string_view field;    ///< The field of the format that it concerns, if any.

  constexpr explicit operator bool() const { return !problem.empty(); }
};

inline std::string to_string(const CodecFault& fault) {
  return fault.field.empty() ? std::string{fault.problem}
                             : std::string{fault.field} + ": " + std::string{fault.problem};
}

inline constexpr std::size_t max_instruction_words = 5;

/// The words of one instruction. A literal is the last of them; a branch's distance is the low half of the first.
struct Encoded {
  std::array<std::uint32_t, max_instruction_words> data{};
  std::uint8_t size = 0;
  bool has_literal = false;
  CodecFault fault;

  constexpr explicit operator bool() const { return !fault; }
  constexpr std::span<const std::uint32_t> words() const { return {data.data(), size}; }
};

/// One instruction with every slot of its signature, implicit registers included.
struct Decoded {
  InlineInstruction instruction;
  std::uint8_t size = 0;  ///< In words. After a fault it is 1, or 0 if there was no word.
  CodecFault fault;

  constexpr explicit operator bool() const { return !fault; }
};

/// Whether a program is validated before it is encoded. Without that, only what the words cannot hold is a fault.
enum class Validation : std::uint8_t { on, off };

/// The words of a program.
struct Code {
  std::vector<std::uint32_t> words;
  std::vector<std::uint32_t> block_starts;  ///< The index of each block's first word.
};

}  // namespace gpuir::amd
