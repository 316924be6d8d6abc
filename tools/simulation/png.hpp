#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "gpuir/sim/image.hpp"
#include "gpuir/tools/files.hpp"

namespace gpuir::tools {

bool names_png(const std::string& path);

/// Rows of red, green, blue and alpha, a byte each.
struct Picture {
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  std::vector<std::uint8_t> bytes;
};

Picture decode_png(const Input& file);

/// The first sample of the first layer of the first level. sRGB stays encoded, and integers are clamped to a byte.
std::string encode_png(const sim::ImageShape& shape, std::span<const std::uint8_t> bytes, const std::string& path);

}  // namespace gpuir::tools
