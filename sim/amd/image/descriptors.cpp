// The fields are those of "Image Resource", "Image Sampler" and "Data Formats" in AMD's manuals for Vega and RDNA 2 to
// 4. Where the layers are kept before GFX10 follows Mesa's ac_descriptors.c.
#include "gpuir/sim/amd/image/descriptors.hpp"

#include <algorithm>

#include "gpuir/amd/fields.hpp"

namespace gpuir::sim::amd::detail {
namespace {

/// Bits of a descriptor, which may lie in two words. One that a generation lacks has none.
struct DescriptorField {
  u8 high = 0;
  u8 low = 1;

  [[nodiscard]] u64 read(const Descriptor& words) const {
    const u64 both = join(words[low / 32], low < 224 ? words[low / 32 + 1] : 0);
    return field(both, low % 32, high + 1U - low);
  }
  [[nodiscard]] u32 read32(const Descriptor& words) const { return static_cast<u32>(read(words)); }
  void write(Descriptor& words, u64 value) const {
    for (unsigned i = low; i <= high; ++i) words[i / 32] |= (bit(value, i - low) ? 1U : 0U) << i % 32;
  }
};

struct ImageLayout {
  DescriptorField format, width, height, base_level, last_level, max_mip, depth, base_array, last_array, min_lod;
  DescriptorField resource_level{};
};

constexpr DescriptorField image_address{39, 0};
constexpr DescriptorField image_selects{107, 96};
constexpr DescriptorField image_type{127, 124};

const ImageLayout& image_layout(Generation generation) {
  // clang-format off
  static constexpr std::array<ImageLayout, 5> layouts{{
    // format   width     height    base level  last level  max mip     depth       base array  last array  min lod
    {{61, 52}, {77, 64}, {91, 78}, {111, 108}, {115, 112}, {},         {140, 128}, {172, 160}, {185, 173}, {51, 40}},
    {{61, 52}, {77, 64}, {91, 78}, {111, 108}, {115, 112}, {191, 188}, {140, 128}, {172, 160}, {140, 128}, {51, 40}},
    {{60, 52}, {77, 62}, {93, 78}, {111, 108}, {115, 112}, {167, 164}, {140, 128}, {156, 144}, {140, 128}, {51, 40}, {95, 95}},
    {{59, 52}, {75, 62}, {91, 78}, {111, 108}, {115, 112}, {51, 48},   {140, 128}, {156, 144}, {140, 128}, {198, 187}},
    {{56, 49}, {77, 62}, {93, 78}, {61, 57},   {115, 111}, {48, 44},   {141, 128}, {156, 144}, {141, 128}, {198, 186}}}};
  // clang-format on
  using enum Generation;
  return layouts[generation >= gfx12   ? 4
                 : generation >= gfx11 ? 3
                 : generation >= gfx10 ? 2
                 : generation >= gfx9  ? 1
                                       : 0];
}

/// The `type` field is 8 more than a `Dim`.
constexpr u32 first_image_type = 8;
constexpr std::array image_types{ImageType::d1,       ImageType::d2,       ImageType::d3, ImageType::cube_array,
                                 ImageType::d1_array, ImageType::d2_array, ImageType::d2, ImageType::d2_array};

namespace sampler_bits {
constexpr DescriptorField address(unsigned axis) { return {static_cast<u8>(3 * axis + 2), static_cast<u8>(3 * axis)}; }
constexpr DescriptorField min_lod(Generation generation) {
  return {generation >= Generation::gfx12 ? u8{44} : u8{43}, 32};
}
constexpr DescriptorField max_lod(Generation generation) {
  return generation >= Generation::gfx12 ? DescriptorField{57, 45} : DescriptorField{55, 44};
}
constexpr DescriptorField compare{14, 12};
constexpr DescriptorField unnormalized{15, 15};
constexpr DescriptorField no_cube_wrap_and_reduction{30, 28};
constexpr DescriptorField bias{77, 64};
constexpr DescriptorField mag{85, 84};
constexpr DescriptorField min{87, 86};
constexpr DescriptorField mipmap{91, 90};
constexpr DescriptorField border{127, 126};
/// By `AddressMode`.
constexpr std::array<u32, 5> address_modes{0, 1, 2, 6, 3};
/// Levels of detail have eight bits of fraction.
constexpr float lod_unit = 256;
}  // namespace sampler_bits

using Widths = std::array<u8, 4>;

/// The bits of each component, from the lowest; a data format's name starts with the highest. Those after 15 are only
/// for images.
// clang-format off
constexpr auto component_widths = std::to_array<Widths>({
    {}, {8}, {16}, {8, 8}, {32}, {16, 16}, {11, 11, 10}, {10, 11, 11}, {2, 10, 10, 10}, {10, 10, 10, 2}, {8, 8, 8, 8},
    {32, 32}, {16, 16, 16, 16}, {32, 32, 32}, {32, 32, 32, 32}, {}, {5, 6, 5}, {5, 5, 5, 1}, {1, 5, 5, 5}, {4, 4, 4, 4}});
// clang-format on
constexpr u32 buffer_data_formats = 15;

// Number formats, as before GFX10.
constexpr u32 number_unorm = 0;
constexpr u32 number_srgb = 9;

struct SplitFormat {
  u32 data;
  u32 number;
  friend bool operator==(SplitFormat, SplitFormat) = default;
};

/// From GFX10 on, the formats that only images have are numbered from 128, and from GFX11 on from 64.
struct ImageOnlyFormat {
  SplitFormat split;
  u32 gfx10;
  u32 gfx11;

  [[nodiscard]] u32 code(const Target& target) const { return target.generation >= Generation::gfx11 ? gfx11 : gfx10; }
};

constexpr auto image_only_formats = std::to_array<ImageOnlyFormat>({{{1, number_srgb}, 128, 64},
                                                                    {{3, number_srgb}, 129, 65},
                                                                    {{10, number_srgb}, 130, 66},
                                                                    {{16, number_unorm}, 133, 68},
                                                                    {{17, number_unorm}, 134, 69},
                                                                    {{19, number_unorm}, 136, 71}});

SplitFormat split_of(const TexelFormat& format) {
  const auto data = static_cast<u32>(std::ranges::find(component_widths, format.bits) - component_widths.begin());
  return {data, format.numeric == Numeric::srgb       ? number_srgb
                : format.numeric == Numeric::floating ? static_cast<u32>(NumberFormat::floating)
                                                      : static_cast<u32>(format.numeric)};
}

TexelFormat texel_format_of(SplitFormat split) {
  const bool is_float = split.number == static_cast<u32>(NumberFormat::floating);
  if (split.data >= component_widths.size() ||
      (split.number > static_cast<u32>(NumberFormat::sint) && !is_float && split.number != number_srgb)) {
    unmodelled("this format");
  }
  return {component_widths[split.data], split.number == number_srgb ? Numeric::srgb
                                        : is_float                  ? Numeric::floating
                                                                    : static_cast<Numeric>(split.number)};
}

std::optional<u32> pack_element_format(const TexelFormat& format, const Target& target) {
  const std::optional<BufferFormat> own = buffer_format_of(format);
  if (!own) return std::nullopt;
  return pack_buffer_format(*own, target);
}

std::optional<u32> pack_image_format(const TexelFormat& format, const Target& target) {
  const SplitFormat split = split_of(format);
  if (target.generation < Generation::gfx10) return split.data | split.number << 6U;
  const auto* own = std::ranges::find(image_only_formats, split, &ImageOnlyFormat::split);
  return own != image_only_formats.end() ? own->code(target) : pack_element_format(format, target);
}

TexelFormat unpack_image_format(u32 code, const Target& target) {
  if (target.generation < Generation::gfx10) return texel_format_of({code % 64, code / 64});
  for (const ImageOnlyFormat& format : image_only_formats) {
    if (format.code(target) == code) return texel_format_of(format.split);
  }
  if (!unpack_buffer_format(code, target)) unmodelled("this format");
  return unpack_element_format(code, target);
}

u32 pack_selects(const Picks& picks) {
  u32 selects = 0;
  for (unsigned i = 0; i < 4; ++i) selects |= (static_cast<u32>(picks[i]) ^ 4U) << (3 * i);
  return selects;
}

Descriptor describe_buffer(const Target& target, u64 address, u32 stride, u32 records, u32 format, const Picks& picks,
                           u32 range_mode) {
  const Generation generation = target.generation;
  u32 controls = pack_selects(picks);
  if (generation < Generation::gfx10) {
    controls |= format / 16 << 12U | format % 16 << 15U;
  } else {
    const u32 resource_level = generation < Generation::gfx11 ? 1U << 24U : 0;
    controls |= format << 12U | resource_level | range_mode << 28U;
  }
  return {static_cast<u32>(address), static_cast<u32>(address >> 32U) | stride << 16U, records, controls};
}

Descriptor read_words(Wave& wave, RegisterRange registers, std::string_view use) {
  Descriptor words{};
  for (unsigned i = 0; i < std::min<unsigned>(registers.count, words.size()); ++i)
    words[i] = static_cast<u32>(wave.defined(Scalar::at(Register::at(registers.first + i)), use));
  return words;
}

}  // namespace

Descriptor describe_bytes(const Target& target, u64 address, u32 size) {
  constexpr u32 raw = 3;
  return describe_buffer(target, address, 0, size, *pack_element_format({{32}, Numeric::floating}, target),
                         identity_picks, raw);
}

std::optional<Descriptor> describe_elements(const Target& target, u64 address, const TexelFormat& format, u32 stride,
                                            u32 count) {
  constexpr u32 structured = 1;
  const std::optional<u32> code = pack_element_format(format, target);
  if (!code) return std::nullopt;
  const u64 records = target.generation == Generation::gfx8 ? u64{count} * std::max(stride, 1U) : count;
  return describe_buffer(target, address, stride, static_cast<u32>(std::min<u64>(records, ~0U)), *code, format.channels,
                         structured);
}

std::optional<Descriptor> describe_image(const Target& target, u64 address, const ImageShape& shape) {
  const std::optional<u32> format = pack_image_format(shape.format, target);
  if (!format) return std::nullopt;
  ImageType type = shape.type == ImageType::cube ? ImageType::cube_array : shape.type;
  // GFX9 lays 1D images out as 2D ones, and drivers describe them so.
  if (target.generation == Generation::gfx9 && image::axes_of(type) == 1)
    type = type == ImageType::d1 ? ImageType::d2 : ImageType::d2_array;
  const auto* first = image_types.begin() + (shape.samples > 1 ? static_cast<unsigned>(Dim::d2_msaa) : 0);
  const auto last_level = shape.samples > 1 ? static_cast<u32>(std::countr_zero(shape.samples)) : shape.levels - 1;

  const ImageLayout& layout = image_layout(target.generation);
  Descriptor words{};
  image_address.write(words, address >> 8U);
  image_selects.write(words, pack_selects(shape.format.channels));
  image_type.write(words, first_image_type + (std::find(first, image_types.end(), type) - image_types.begin()));
  layout.format.write(words, *format);
  layout.width.write(words, shape.size[0] - 1);
  layout.height.write(words, shape.size[1] - 1);
  layout.depth.write(words, std::max(shape.size[2], shape.layers) - 1);
  layout.last_array.write(words, shape.layers - 1);
  layout.last_level.write(words, last_level);
  layout.max_mip.write(words, last_level);
  layout.resource_level.write(words, 1);
  return words;
}

Descriptor describe_sampling(const Target& target, const Sampling& sampling) {
  namespace bits = sampler_bits;
  const auto fixed = [](float value, float least, float most) {
    return static_cast<u64>(std::lround(std::clamp(value, least, most) * bits::lod_unit));
  };
  Descriptor words{};
  for (unsigned axis = 0; axis < 3; ++axis)
    bits::address(axis).write(words, bits::address_modes[static_cast<unsigned>(sampling.address[axis])]);
  bits::compare.write(words, static_cast<u64>(sampling.compare));
  bits::unnormalized.write(words, sampling.unnormalized ? 1 : 0);
  bits::min_lod(target.generation).write(words, fixed(sampling.min_lod, 0, 15));
  bits::max_lod(target.generation).write(words, fixed(sampling.max_lod, 0, 15));
  bits::bias.write(words, fixed(sampling.bias, -16, 16));
  bits::mag.write(words, static_cast<u64>(sampling.mag));
  bits::min.write(words, static_cast<u64>(sampling.min));
  bits::mipmap.write(words, static_cast<u64>(sampling.mipmap) + 1);
  bits::border.write(words, static_cast<u64>(sampling.border));
  return words;
}

std::optional<BufferFormat> buffer_format_of(const TexelFormat& format) {
  const auto [data, number] = split_of(format);
  if (data >= buffer_data_formats || number == number_srgb) return std::nullopt;
  return BufferFormat{static_cast<DataFormat>(data), static_cast<NumberFormat>(number)};
}

TexelFormat unpack_element_format(unsigned code, const Target& target) {
  const std::optional<BufferFormat> format = unpack_buffer_format(code, target);
  if (!format || static_cast<u32>(format->data) >= buffer_data_formats) stop("the buffer's format does not exist");
  if (format->number == NumberFormat::snorm_ogl) unmodelled("this number format");
  const TexelFormat element = texel_format_of({static_cast<u32>(format->data), static_cast<u32>(format->number)});
  const auto has_no_floats = [](unsigned width) { return width == 2 || width == 8; };
  if (element.numeric == Numeric::floating && std::ranges::any_of(element.bits, has_no_floats))
    stop("the buffer's format does not exist");
  return element;
}

Picks unpack_selects(u32 selects) {
  Picks picks{};
  for (unsigned i = 0; i < 4; ++i) {
    picks[i] = static_cast<Pick>(field(selects, 3 * i, 3) ^ 4U);
    if (picks[i] > Pick::one) stop("the descriptor selects a component that does not exist");
  }
  return picks;
}

std::optional<ImageResource> read_image(Wave& wave, RegisterRange registers, bool writing) {
  const Target& target = wave.machine.target;
  const ImageLayout& layout = image_layout(target.generation);
  const Descriptor words = read_words(wave, registers, "the image descriptor");
  if (words == Descriptor{}) return std::nullopt;
  if (image_type.read(words) < first_image_type) stop("the descriptor is not that of an image");
  const u32 dim = image_type.read32(words) - first_image_type;

  ImageResource resource{{}, image_address.read(words) << 8U, dim >= static_cast<u32>(Dim::d2_msaa)};
  image::View& view = resource.view;
  ImageShape& shape = view.shape;
  shape.type = image_types[dim];
  shape.format = unpack_image_format(layout.format.read32(words), target);
  shape.format.channels = unpack_selects(image_selects.read32(words));
  shape.size = {layout.width.read32(words) + 1, layout.height.read32(words) + 1,
                shape.type == ImageType::d3 ? layout.depth.read32(words) + 1 : 1};
  if (shape.type >= ImageType::d1_array) {
    shape.layers = layout.last_array.read32(words) + 1;
    view.first_layer = layout.base_array.read32(words);
  }
  if (resource.is_multisampled) {
    shape.samples = 1U << layout.last_level.read32(words);
  } else {
    shape.levels = layout.last_level.read32(words) + 1;
    view.first_level = layout.base_level.read32(words);
  }
  resource.min_lod = layout.min_lod.read32(words) / double{sampler_bits::lod_unit} - view.first_level;

  const Result<u64> size = image_bytes(shape);
  if (!size) stop("the descriptor is wrong: " + size.error().message);
  if (view.first_level >= shape.levels || view.first_layer >= shape.layers ||
      (image::is_cube(shape.type) && view.first_layer % 6 != 0)) {
    stop("the descriptor's first level or layer does not suit its last");
  }
  view.bytes = wave.machine.memory.find(resource.address, *size, writing);
  if (view.bytes == nullptr) stop(wave.machine.memory.explain(resource.address, *size, writing));
  return resource;
}

Sampling read_sampling(Wave& wave, RegisterRange registers) {
  namespace bits = sampler_bits;
  const Generation generation = wave.machine.target.generation;
  const Descriptor words = read_words(wave, registers, "the sampler descriptor");
  if (bits::mag.read(words) > 1 || bits::min.read(words) > 1) unmodelled("anisotropic filters");
  if (bits::no_cube_wrap_and_reduction.read(words) != 0) unmodelled("cubes with seams, or minimum and maximum filters");
  if (bits::border.read(words) == 3) unmodelled("custom border colours");
  const auto lod = [&](DescriptorField place) { return static_cast<float>(place.read(words)) / bits::lod_unit; };
  Sampling sampling{.mag = static_cast<Filter>(bits::mag.read(words)),
                    .min = static_cast<Filter>(bits::min.read(words)),
                    .mipmap = bits::mipmap.read(words) == 2 ? Filter::linear : Filter::nearest,
                    .border = static_cast<Border>(bits::border.read(words)),
                    .bias = static_cast<float>(field(static_cast<i32>(bits::bias.read(words)), 0, 14)) / bits::lod_unit,
                    .min_lod = lod(bits::min_lod(generation)),
                    .max_lod = lod(bits::max_lod(generation)),
                    .compare = static_cast<CompareOp>(bits::compare.read(words)),
                    .unnormalized = bits::unnormalized.read(words) != 0};
  // With no mip filter only the first level is read, but the level of detail still chooses the filter.
  if (bits::mipmap.read(words) == 0) sampling.max_lod = std::min(sampling.max_lod, 0.25F);
  for (unsigned axis = 0; axis < 3; ++axis) {
    const auto* mode = std::ranges::find(bits::address_modes, bits::address(axis).read32(words));
    if (mode == bits::address_modes.end()) unmodelled("address modes with half a border, or that mirror once to one");
    sampling.address[axis] = static_cast<AddressMode>(mode - bits::address_modes.begin());
  }
  return sampling;
}

}  // namespace gpuir::sim::amd::detail
