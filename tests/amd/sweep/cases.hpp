#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpuir/amd/opcode.hpp"
#include "tests/amd/sweep/llvm_mc.hpp"

namespace gpuir::testing {

/// Words to disassemble and assemble again, or a line to assemble.
struct Case {
  std::string family;  ///< Such as `vop2` or `vop3_dpp8`.
  Words words;         ///< Empty for a line.
  std::string text;    ///< The line, or our text of the words; empty if we find no instruction in them.
  std::optional<amd::Opcode> opcode;
  bool is_legal = false;  ///< We hold that `text` assembles to `words`.
};

struct Plan {
  /// For each opcode number of each format: this many legal instructions, each also with one random change to its
  /// words and one to its text. With 0, each opcode in one of its forms, and few changes.
  unsigned rounds = 1;
  std::uint32_t seed = 1;
  std::vector<std::string> families;  ///< All, if empty.
};

std::vector<Case> make_cases(const amd::Target& target, amd::WaveSize wave, const Plan& plan);

}  // namespace gpuir::testing
