#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tests/amd/sweep/cases.hpp"

namespace gpuir::testing {

struct ShortCutReport {
  std::size_t assembled = 0;  ///< How often it answered.
  std::size_t disassembled = 0;
  std::vector<std::string> mistakes;
};

/// Varies the numbers of every `stride`th legal case, and compares each answer of the assembler's and disassembler's
/// short cut (object/shapes/) with that of the parser, the rules, the encoder and the printer.
ShortCutReport check_short_cut(const std::vector<Case>& cases, const amd::Target& target, amd::WaveSize wave,
                               std::size_t stride, std::uint32_t seed);

}  // namespace gpuir::testing
