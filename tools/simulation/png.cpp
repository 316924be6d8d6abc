#include "gpuir/tools/simulation/png.hpp"

#include <fmt/format.h>
#include <png.h>

#include <algorithm>
#include <cctype>

#include "gpuir/tools/failure.hpp"

namespace gpuir::tools {
namespace {

constexpr std::uint64_t max_picture_bytes = 256U << 20U;

png_image blank_png() {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  return image;
}

}  // namespace

bool names_png(const std::string& path) {
  constexpr std::string_view ending = ".png";
  return path.size() >= ending.size() && std::ranges::equal(path.substr(path.size() - ending.size()), ending, {},
                                                            [](unsigned char c) { return std::tolower(c); });
}

Picture decode_png(const Input& file) {
  png_image image = blank_png();
  const auto check = [&](int succeeded) {
    if (succeeded == 0) input_error(file.name, fmt::format("this is no PNG image: {}", &image.message[0]));
  };
  check(png_image_begin_read_from_memory(&image, file.bytes.data(), file.bytes.size()));
  const std::uint64_t size = std::uint64_t{image.width} * image.height * 4;
  if (size > max_picture_bytes) {
    png_image_free(&image);
    input_error(file.name, "the image would have more than 256 MiB");
  }
  image.format = PNG_FORMAT_RGBA;
  image.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
  Picture picture{image.width, image.height, std::vector<std::uint8_t>(size)};
  check(png_image_finish_read(&image, nullptr, picture.bytes.data(), 0, nullptr));
  return picture;
}

std::string encode_png(const sim::ImageShape& shape, std::span<const std::uint8_t> bytes, const std::string& path) {
  sim::TexelFormat format = shape.format;
  if (format.numeric == sim::Numeric::srgb) format.numeric = sim::Numeric::unorm;
  const sim::TexelFormat stored{.numeric = format.is_integer() ? sim::Numeric::uint : sim::Numeric::unorm};
  const std::size_t count = std::size_t{shape.size[0]} * shape.size[1];
  std::vector<std::uint8_t> pixels(count * 4);
  for (std::size_t i = 0; i < count; ++i) {
    std::array<double, 4> color = sim::read_texel(format, bytes.subspan(i * shape.samples * format.bytes()));
    if (format.bits[3] == 0) color[3] = UINT8_MAX;
    sim::fill_texels(stored, color, std::span{pixels}.subspan(4 * i, 4));
  }

  png_image image = blank_png();
  image.width = shape.size[0];
  image.height = shape.size[1];
  image.format = PNG_FORMAT_RGBA;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string file(size, '\0');
  if (png_image_write_to_memory(&image, file.data(), &size, 0, pixels.data(), 0, nullptr) == 0)
    input_error(path, fmt::format("cannot make a PNG image: {}", &image.message[0]));
  file.resize(size);
  return file;
}

}  // namespace gpuir::tools
