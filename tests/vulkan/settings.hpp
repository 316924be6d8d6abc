#pragma once

#include <vulkan/vulkan.h>

#include <array>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>

namespace gpuir::testing {

struct Format {
  VkFormat value;
  std::uint32_t bytes;
};

/// The value of a flag such as `--image`: KEY=VALUE pairs split by commas, of which `file` takes the rest.
class Settings {
 public:
  Settings() = default;
  explicit Settings(std::string_view text);

  bool has(const std::string& key) const { return values_.contains(key); }
  std::string text(const std::string& key, const std::string& fallback = {}) const;
  std::uint32_t number(const std::string& key, std::uint32_t fallback) const;
  float real(const std::string& key, float fallback) const;
  Format format(const std::string& fallback = {}) const;
  VkCompareOp compare(VkCompareOp fallback) const;

  /// The position of the value among `names`, which are in the order of Vulkan's enumerators.
  template <class Enum>
  Enum choice(const std::string& key, std::initializer_list<std::string_view> names, Enum fallback = {}) const {
    return has(key) ? static_cast<Enum>(position(text(key), names)) : fallback;
  }

  friend auto operator<=>(const Settings&, const Settings&) = default;

 private:
  static int position(const std::string& name, std::initializer_list<std::string_view> names);

  std::map<std::string, std::string> values_;
};

/// Up to four numbers with any one character between them. Those that are missing are `fallback`.
std::array<double, 4> read_numbers(const std::string& text, char separator, double fallback);

}  // namespace gpuir::testing
