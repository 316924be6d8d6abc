#pragma once

#include <cstdint>

namespace gpuir::ir3 {

/// A rule that an instruction breaks, or why it has no encoding. It converts to false if there is none.
struct Violation {
  static constexpr std::uint8_t no_slot = UINT8_MAX;

  const char* message = nullptr;  ///< What would be legal.
  std::uint8_t slot = no_slot;    ///< An index into `Instruction::slots`.

  constexpr explicit operator bool() const { return message != nullptr; }
};

}  // namespace gpuir::ir3
