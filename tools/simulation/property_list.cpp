#include "gpuir/tools/simulation/property_list.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "gpuir/tools/failure.hpp"

namespace gpuir::tools {

PropertyList::PropertyList(std::string_view flag, std::string_view text, Names keys) : flag_(flag) {
  while (!text.empty()) {
    const std::string_view item = text.starts_with("file=") ? text : text.substr(0, text.find(','));
    text.remove_prefix(std::min(item.size() + 1, text.size()));
    const std::string_view key = item.substr(0, item.find('='));
    if (std::ranges::find(keys, key) == keys.end() || key.size() + 1 >= item.size())
      refuse(fmt::format("'{}' is not KEY=VALUE with one of the keys {}", item,
                         fmt::join(keys.begin(), keys.end(), ", ")));
    if (this->text(key)) refuse(fmt::format("{} is given twice", key));
    values_.emplace_back(key, item.substr(key.size() + 1));
  }
}

std::optional<std::string> PropertyList::text(std::string_view key) const {
  for (const auto& [name, value] : values_) {
    if (name == key) return value;
  }
  return std::nullopt;
}

std::string PropertyList::required(std::string_view key) const {
  const std::optional<std::string> value = text(key);
  if (!value) refuse(fmt::format("it needs {}=", key));
  return *value;
}

std::uint32_t PropertyList::number(std::string_view key, std::optional<std::uint32_t> fallback) const {
  if (fallback && !text(key)) return *fallback;
  return Argument{flag_, fmt::format("{}=N", key), required(key)}.number();
}

std::vector<double> PropertyList::reals(std::string_view key, std::size_t count) const {
  const std::optional<std::string> value = text(key);
  if (!value) return {};
  const auto numbers = parse_reals(*value, ':', count);
  if (!numbers)
    refuse(fmt::format("{} takes {}, not '{}'", key,
                       count == 1 ? "a number" : fmt::format("{} numbers split by colons", count), *value));
  return *numbers;
}

float PropertyList::real(std::string_view key, float fallback) const {
  const std::vector<double> numbers = reals(key, 1);
  return numbers.empty() ? fallback : static_cast<float>(numbers.front());
}

sim::TexelFormat PropertyList::format(std::string_view name) const {
  const std::optional<sim::TexelFormat> found = sim::find_texel_format(name);
  if (!found) refuse(fmt::format("the simulator has no format '{}'; names are Vulkan's, such as r8g8b8a8_unorm", name));
  return *found;
}

std::optional<std::size_t> PropertyList::index(std::string_view key, Names names) const {
  const std::optional<std::string> value = text(key);
  if (!value) return std::nullopt;
  const auto* found = std::ranges::find(names, *value);
  if (found == names.end())
    refuse(fmt::format("{} is one of {}, not '{}'", key, fmt::join(names.begin(), names.end(), ", "), *value));
  return found - names.begin();
}

void PropertyList::refuse(std::string_view why) const { usage_error(fmt::format("{}: {}", flag_, why)); }

std::vector<std::string> split_at(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (const char c : text) {
    if (c == separator) {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  return parts;
}

std::optional<std::vector<double>> parse_reals(std::string_view text, char separator, std::size_t count) {
  std::vector<double> numbers;
  for (const std::string& part : split_at(text, separator)) {
    const char* end = part.data() + part.size();
    const auto [stop, error] = std::from_chars(part.data(), end, numbers.emplace_back());
    if (error != std::errc{} || stop != end || !std::isfinite(numbers.back())) return std::nullopt;
  }
  return numbers.size() == count ? std::optional{numbers} : std::nullopt;
}

sim::Extent parse_size(std::string_view flag, std::string_view text) {
  const std::vector<std::string> sides = split_at(text, 'x');
  sim::Extent size{1, 1, 1};
  if (sides.size() > size.size())
    usage_error(fmt::format("{}: a size has at most three sides, unlike '{}'", flag, text));
  for (std::size_t i = 0; i < sides.size(); ++i) size[i] = Argument{flag, "a size such as 64x32", sides[i]}.number();
  return size;
}

}  // namespace gpuir::tools
