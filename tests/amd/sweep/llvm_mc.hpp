#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "gpuir/amd/target.hpp"

namespace gpuir::testing {

using Words = std::vector<std::uint32_t>;

/// What an assembler made of one line.
struct Assembled {
  Words words;          ///< Empty if it refused.
  std::string message;  ///< Why it refused; or for llvm-mc, the line as it prints it.
};

/// Runs llvm-mc on many instructions at once, and survives those that crash it.
struct LlvmMc {
  const amd::Target& target;
  amd::WaveSize wave;
  bool real_true16 = false;

  [[nodiscard]] std::vector<Assembled> assemble(const std::vector<std::string>& lines) const;
  /// The first instruction of each; empty where llvm-mc finds none.
  [[nodiscard]] std::vector<std::string> disassemble(const std::vector<Words>& instructions) const;
};

}  // namespace gpuir::testing
