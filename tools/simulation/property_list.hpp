#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpuir/sim/image.hpp"
#include "gpuir/tools/argument.hpp"

namespace gpuir::tools {

/// A flag's `KEY=VALUE,...`, in which `file=` takes all the rest. What does not parse is a usage error.
class PropertyList {
 public:
  using Names = std::initializer_list<std::string_view>;

  PropertyList(std::string_view flag, std::string_view text, Names keys);

  [[nodiscard]] std::optional<std::string> text(std::string_view key) const;
  [[nodiscard]] std::string required(std::string_view key) const;
  /// With no fallback, the key is required.
  [[nodiscard]] std::uint32_t number(std::string_view key, std::optional<std::uint32_t> fallback = {}) const;
  /// Exactly `count` numbers, split by colons; empty if the key is absent.
  [[nodiscard]] std::vector<double> reals(std::string_view key, std::size_t count) const;
  [[nodiscard]] float real(std::string_view key, float fallback) const;
  [[nodiscard]] sim::TexelFormat format(std::string_view name) const;

  /// `names` are those of the enumerators, in order.
  template <class Enum>
  [[nodiscard]] Enum choice(std::string_view key, Names names, Enum fallback) const {
    return static_cast<Enum>(index(key, names).value_or(static_cast<std::size_t>(fallback)));
  }

  [[noreturn]] void refuse(std::string_view why) const;

 private:
  [[nodiscard]] std::optional<std::size_t> index(std::string_view key, Names names) const;

  std::string flag_;
  std::vector<std::pair<std::string, std::string>> values_;
};

/// Splits at each `separator`.
std::vector<std::string> split_at(std::string_view text, char separator);

/// Exactly `count` finite numbers, or else nothing.
std::optional<std::vector<double>> parse_reals(std::string_view text, char separator, std::size_t count);

/// `W[xH[xD]]`; what is left out is 1.
sim::Extent parse_size(std::string_view flag, std::string_view text);

}  // namespace gpuir::tools
