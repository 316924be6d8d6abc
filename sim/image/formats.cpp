// The formats and shapes that images may have.
#include <fmt/format.h>

#include <algorithm>

#include "gpuir/sim/image/view.hpp"

namespace gpuir::sim {
namespace {

/// A format's name is its layout's, a numeric suffix, and what says that it is packed.
struct TexelLayout {
  std::string_view name;
  std::array<std::uint8_t, 4> bits;
  unsigned numerics;  ///< A bit for each `Numeric`.
  std::string_view packing{};
  bool starts_with_blue = false;
};

constexpr unsigned numeric_bit(Numeric numeric) { return 1U << static_cast<unsigned>(numeric); }

constexpr unsigned unorm_only = numeric_bit(Numeric::unorm);
constexpr unsigned floats = numeric_bit(Numeric::floating);
constexpr unsigned fixed_point = floats - 1;
constexpr unsigned of_bytes = fixed_point | numeric_bit(Numeric::srgb);
constexpr unsigned of_words = numeric_bit(Numeric::uint) | numeric_bit(Numeric::sint) | floats;

// clang-format off
constexpr auto texel_layouts = std::to_array<TexelLayout>({
    {"r8",           {8},              of_bytes},
    {"r8g8",         {8, 8},           of_bytes},
    {"r8g8b8a8",     {8, 8, 8, 8},     of_bytes},
    {"b8g8r8a8",     {8, 8, 8, 8},     of_bytes,    "", true},
    {"a8b8g8r8",     {8, 8, 8, 8},     of_bytes,    "_pack32"},
    {"r16",          {16},             fixed_point | floats},
    {"r16g16",       {16, 16},         fixed_point | floats},
    {"r16g16b16a16", {16, 16, 16, 16}, fixed_point | floats},
    {"r32",          {32},             of_words},
    {"r32g32",       {32, 32},         of_words},
    {"r32g32b32",    {32, 32, 32},     of_words},
    {"r32g32b32a32", {32, 32, 32, 32}, of_words},
    {"r64",          {32, 32},         of_words},
    {"r64g64",       {32, 32, 32, 32}, of_words},
    {"a2b10g10r10",  {10, 10, 10, 2},  fixed_point, "_pack32"},
    {"a2r10g10b10",  {10, 10, 10, 2},  fixed_point, "_pack32", true},
    {"b10g11r11",    {11, 11, 10},     floats,      "_pack32"},
    {"b5g6r5",       {5, 6, 5},        unorm_only,  "_pack16"},
    {"r5g6b5",       {5, 6, 5},        unorm_only,  "_pack16", true},
    {"a1r5g5b5",     {5, 5, 5, 1},     unorm_only,  "_pack16", true},
    {"a4b4g4r4",     {4, 4, 4, 4},     unorm_only,  "_pack16"},
    {"a4r4g4b4",     {4, 4, 4, 4},     unorm_only,  "_pack16", true},
    {"d16",          {16},             unorm_only},
    {"d32",          {32},             floats},
});
// clang-format on

TexelFormat format_with(const TexelLayout& layout, Numeric numeric) {
  const bool is_wide = layout.name.starts_with("r64");
  TexelFormat format{layout.bits, is_wide ? Numeric::uint : numeric, identity_picks, is_wide};
  for (unsigned i = 0; i < 4; ++i) {
    if (layout.bits[i] == 0) format.channels[i] = i == 3 && !is_wide ? Pick::one : Pick::zero;
  }
  if (layout.starts_with_blue) std::swap(format.channels[0], format.channels[2]);
  return format;
}

bool has_known_layout(const TexelFormat& format) {
  return std::ranges::any_of(texel_layouts, [&](const TexelLayout& layout) {
    return layout.bits == format.bits && (layout.numerics & numeric_bit(format.numeric)) != 0;
  });
}

/// Empty if there is nothing wrong.
std::string fault_of(const ImageShape& shape) {
  using enum ImageType;
  constexpr std::uint32_t most_layers = 2048;
  const ImageType type = shape.type;
  const auto [width, height, depth] = shape.size;
  const std::uint32_t longest = std::max({width, height, depth});
  const std::uint32_t most_texels = type == buffer ? 1U << 27U : type == d3 ? most_layers : 16384;
  const unsigned axes = detail::image::axes_of(type);
  const bool is_cube = type == cube || type == cube_array;
  if (!has_known_layout(shape.format)) return "its format does not exist";
  if (std::min({width, height, depth}) == 0 || longest > most_texels)
    return fmt::format("each side has 1 to {} texels", most_texels);
  if ((axes < 2 && height != 1) || (axes < 3 && depth != 1))
    return fmt::format("its type has {} {}", axes, axes == 1 ? "dimension" : "dimensions");
  if (is_cube && (width != height || shape.layers % 6 != 0)) return "a cube has 6 square layers";
  if (shape.layers == 0 || shape.layers > most_layers) return fmt::format("it has 1 to {} layers", most_layers);
  if (type != d1_array && type != d2_array && type != cube_array && shape.layers != (is_cube ? 6 : 1))
    return fmt::format("only an array type can have {} layers", shape.layers);
  if (!std::has_single_bit(shape.samples) || shape.samples > 8) return "it has 1, 2, 4 or 8 samples";
  if (shape.samples != 1 && type != d2 && type != d2_array) return "only a 2D image has several samples";
  const auto most_levels = static_cast<unsigned>(type == buffer || shape.samples != 1 ? 1 : std::bit_width(longest));
  if (shape.levels == 0 || shape.levels > most_levels) return fmt::format("it has 1 to {} levels", most_levels);
  return {};
}

}  // namespace

std::optional<TexelFormat> find_texel_format(std::string_view name) {
  constexpr std::array suffixes{"unorm", "snorm", "uscaled", "sscaled", "uint", "sint", "sfloat", "srgb"};
  for (const TexelLayout& layout : texel_layouts) {
    for (unsigned i = 0; i < suffixes.size() && name.starts_with(layout.name); ++i) {
      const char* suffix = layout.bits[0] == 11 ? "ufloat" : suffixes[i];
      if (detail::bit(layout.numerics, i) && name == fmt::format("{}_{}{}", layout.name, suffix, layout.packing))
        return format_with(layout, static_cast<Numeric>(i));
    }
  }
  return std::nullopt;
}

std::array<double, 4> read_texel(const TexelFormat& format, std::span<const std::uint8_t> bytes) {
  const std::uint8_t* first = bytes.size() >= format.bytes() ? bytes.data() : nullptr;
  return detail::image::pick_channels(format, detail::image::decode_components(format, first));
}

void fill_texels(const TexelFormat& format, const std::array<double, 4>& color, std::span<std::uint8_t> bytes) {
  const std::size_t size = format.bytes();
  if (size == 0 || bytes.size() < size) return;
  detail::image::Texel texel{};
  const detail::image::Component as_register{0, 32, format.is_integer() ? format.numeric : Numeric::floating};
  for (unsigned i = 0; i < 4; ++i) texel[i] = as_register.encode(color[i]);
  detail::image::store(format, texel, bytes.data());
  for (std::size_t done = size; done < bytes.size(); done *= 2)
    std::copy_n(bytes.data(), std::min(done, bytes.size() - done), bytes.data() + done);
}

Result<std::uint64_t> image_bytes(const ImageShape& shape) {
  if (const std::string fault = fault_of(shape); !fault.empty())
    return Error{ErrorCode::malformed, "there is no such image: " + fault};
  return detail::image::level_offset(shape, shape.levels);
}

}  // namespace gpuir::sim
