#include "tests/vulkan/settings.hpp"

#include <strings.h>

#include <algorithm>
#include <sstream>
#include <stdexcept>

namespace gpuir::testing {

Settings::Settings(std::string_view text) {
  while (!text.empty()) {
    const std::string_view pair = text.substr(0, text.starts_with("file=") ? text.size() : text.find(','));
    const std::size_t equals = pair.find('=');
    if (equals == std::string_view::npos) throw std::runtime_error("expected KEY=VALUE, not " + std::string{pair});
    values_[std::string{pair.substr(0, equals)}] = pair.substr(equals + 1);
    text.remove_prefix(std::min(pair.size() + 1, text.size()));
  }
}

std::string Settings::text(const std::string& key, const std::string& fallback) const {
  return has(key) ? values_.at(key) : fallback;
}

std::uint32_t Settings::number(const std::string& key, std::uint32_t fallback) const {
  return has(key) ? std::stoul(text(key)) : fallback;
}

float Settings::real(const std::string& key, float fallback) const {
  return has(key) ? std::stof(text(key)) : fallback;
}

Format Settings::format(const std::string& fallback) const {
#define ROW(name, bytes)               \
  {                                    \
    #name, { VK_FORMAT_##name, bytes } \
  }
#define WORD_ROWS(channels, bytes) \
  ROW(channels##_SFLOAT, bytes), ROW(channels##_UINT, bytes), ROW(channels##_SINT, bytes)
  const std::pair<const char*, Format> known[] = {
      ROW(R8_UNORM, 1),      ROW(R8G8B8A8_UNORM, 4), ROW(R8G8B8A8_SNORM, 4),   ROW(R8G8B8A8_SRGB, 4),
      ROW(R8G8B8A8_UINT, 4), ROW(R8G8B8A8_SINT, 4),  ROW(B8G8R8A8_UNORM, 4),   ROW(A2B10G10R10_UNORM_PACK32, 4),
      ROW(R16G16_SNORM, 4),  ROW(D32_SFLOAT, 4),     ROW(R64_UINT, 8),         WORD_ROWS(R16G16B16A16, 8),
      WORD_ROWS(R32, 4),     WORD_ROWS(R32G32, 8),   WORD_ROWS(R32G32B32, 12), WORD_ROWS(R32G32B32A32, 16)};
#undef WORD_ROWS
#undef ROW
  const std::string wanted = text("format", fallback);
  for (const auto& [name, format] : known) {
    if (strcasecmp(name, wanted.c_str()) == 0) return format;
  }
  throw std::runtime_error("the peer does not know the format " + wanted);
}

VkCompareOp Settings::compare(VkCompareOp fallback) const {
  return choice("compare",
                {"never", "less", "equal", "less_or_equal", "greater", "not_equal", "greater_or_equal", "always"},
                fallback);
}

int Settings::position(const std::string& name, std::initializer_list<std::string_view> names) {
  const auto* found = std::ranges::find(names, name);
  if (found == names.end()) throw std::runtime_error("the peer does not know the value " + name);
  return static_cast<int>(found - names.begin());
}

std::array<double, 4> read_numbers(const std::string& text, char separator, double fallback) {
  std::array numbers{fallback, fallback, fallback, fallback};
  std::istringstream fields{text};
  std::size_t count = 0;
  for (std::string field; std::getline(fields, field, separator);) numbers.at(count++) = std::stod(field);
  return numbers;
}

}  // namespace gpuir::testing
