#include "gpuir/tools/argument.hpp"

#include <fmt/format.h>

#include <charconv>

#include "gpuir/tools/failure.hpp"

namespace gpuir::tools {

std::pair<Argument, Argument> Argument::split(char separator) const {
  const std::size_t at = part_.find(separator);
  if (at == std::string_view::npos || at == 0 || at + 1 == part_.size()) refuse();
  return {with(part_.substr(0, at)), with(part_.substr(at + 1))};
}

std::uint32_t Argument::number() const {
  const bool hexadecimal = part_.starts_with("0x") || part_.starts_with("0X");
  const char* end = part_.data() + part_.size();
  std::uint32_t value = 0;
  const auto [stop, error] = std::from_chars(part_.data() + (hexadecimal ? 2 : 0), end, value, hexadecimal ? 16 : 10);
  if (error != std::errc{} || stop != end) refuse();
  return value;
}

sim::Extent Argument::extent() const {
  if (!has(',')) return {number(), 1, 1};
  const auto [x, rest] = split(',');
  if (!rest.has(',')) return {x.number(), rest.number(), 1};
  const auto [y, z] = rest.split(',');
  return {x.number(), y.number(), z.number()};
}

sim::Binding Argument::binding() const {
  const auto [set, rest] = split(':');
  if (!part_.ends_with(']')) return {set.number(), rest.number()};
  const auto [binding, element] = with(rest.part_.substr(0, rest.part_.size() - 1)).split('[');
  return {set.number(), binding.number(), element.number()};
}

Argument Argument::with(std::string_view part) const {
  Argument result = *this;
  result.part_ = part;
  return result;
}

void Argument::refuse() const {
  usage_error(fmt::format("{} takes {}, with numbers from 0 to {}, not '{}'", flag_, form_, UINT32_MAX, value_));
}

}  // namespace gpuir::tools
