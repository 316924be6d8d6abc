#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tests/amd/sweep/cases.hpp"

namespace gpuir::testing {

struct Outcome {
  enum class Kind : std::uint8_t {
    both_accept,
    both_refuse,
    no_instruction,  ///< Words that neither decodes. They count neither way.
    /// llvm-mc's own text does not assemble to the words. Ours does, in llvm-mc too.
    exact_text,

    only_we_accept,
    only_llvm_accepts,
    other_words,
    other_text,
    missing_opcode,
    own_round_trip,
  };

  Kind kind{};
  std::string text{};  ///< The line that shows the difference.
  std::string ours{};
  std::string theirs{};

  [[nodiscard]] bool differs() const { return kind >= Kind::only_we_accept; }
};

/// One outcome for each case.
std::vector<Outcome> compare(const std::vector<Case>& cases, const amd::Target& target, amd::WaveSize wave);

}  // namespace gpuir::testing
