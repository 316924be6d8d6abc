#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "gpuir/sim/dispatch.hpp"

namespace gpuir::tools {

/// The value of a flag, with the form that it should have. What does not parse is a usage error.
class Argument {
 public:
  Argument(std::string_view flag, std::string_view form, std::string_view value)
      : flag_(flag), form_(form), value_(value), part_(value) {}

  /// The two sides of the first `separator`. Neither is empty.
  std::pair<Argument, Argument> split(char separator) const;

  std::string text() const { return std::string(part_); }
  /// Decimal, or hexadecimal after `0x`.
  std::uint32_t number() const;
  /// `X[,Y[,Z]]`; what is left out is 1.
  sim::Extent extent() const;
  /// `SET:BINDING` or `SET:BINDING[ELEMENT]`.
  sim::Binding binding() const;

 private:
  Argument with(std::string_view part) const;
  bool has(char c) const { return part_.find(c) != std::string_view::npos; }
  [[noreturn]] void refuse() const;

  std::string_view flag_;
  std::string_view form_;
  std::string_view value_;
  std::string_view part_;
};

}  // namespace gpuir::tools
