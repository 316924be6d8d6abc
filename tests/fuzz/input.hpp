#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "gpuir/amd/target.hpp"
#include "gpuir/ir3/target.hpp"

namespace gpuir::fuzz {

/// A line of words, then what the reader gets:
///
///     READER TARGET [wide] [robust] [tight] [=> EXPECTATION]
struct Input {
  std::string_view reader{};
  const amd::Target* amd = nullptr;  ///< One of the targets is set.
  const ir3::Target* adreno = nullptr;
  bool wide = false;  ///< The larger wave size, instead of the default.
  bool robust = false;
  bool tight = false;              ///< Few registers, so that the compiler spills.
  std::string_view expectation{};  ///< Of a kept finding: `ok`, or part of the errors.
  std::string_view text;

  std::span<const std::uint8_t> bytes() const {
    return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
  }
};

std::optional<Input> parse_input(std::string_view file);

}  // namespace gpuir::fuzz
