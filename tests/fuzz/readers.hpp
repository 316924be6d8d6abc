// Gives an input to one of gpuir's readers, takes the result through what would follow, and holds each step to what it
// promises.
#pragma once

#include <string>

#include "tests/fuzz/input.hpp"

namespace gpuir::fuzz {

struct Outcome {
  std::string result{};  ///< What the input was made into,
  std::string errors{};  ///< or why it was refused.
  std::string fault{};   ///< A promise that gpuir broke.

  friend bool operator==(const Outcome&, const Outcome&) = default;
};

Outcome read(const Input& input);

}  // namespace gpuir::fuzz
