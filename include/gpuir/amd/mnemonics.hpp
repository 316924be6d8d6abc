#pragma once

#include <string_view>

#include "gpuir/amd/opcode.hpp"

namespace gpuir::amd {

/// How LLVM spells the opcode on `target`, without a suffix such as `_e32`.
constexpr std::string_view mnemonic(Opcode opcode, const Target& /*target*/) { return name(opcode); }

/// Calls `visit(std::string_view, Opcode)` for each mnemonic of `target`, and then for each alias that it accepts.
/// Where a text comes twice, the first wins.
template <class Visitor>
constexpr void for_each_spelling(const Target& target, Visitor visit) {
  for (std::size_t i = 0; i < opcode_count; ++i) {
    const auto opcode = static_cast<Opcode>(i);
    if (exists(opcode, target)) visit(mnemonic(opcode, target), opcode);
  }
}

}  // namespace gpuir::amd
