#include "gpuir/sim/image/texel.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace gpuir::sim::detail::image {
namespace {

bool is_signed(Numeric numeric) {
  return numeric == Numeric::snorm || numeric == Numeric::sscaled || numeric == Numeric::sint;
}

bool is_normalised(Numeric numeric) {
  return numeric == Numeric::unorm || numeric == Numeric::snorm || numeric == Numeric::srgb;
}

double largest_code(const Component& component) {
  return static_cast<double>(low_bits(component.width - (is_signed(component.numeric) ? 1 : 0)));
}

/// Floats of 10 and 11 bits have no sign.
SmallFloat short_float(unsigned width) { return {5, width == 16 ? 10 : width - 5, 15, SmallFloat::Specials::ieee}; }

double float_value(u32 bits, bool half) {
  return half ? from_half(static_cast<u16>(bits)) : std::bit_cast<float>(bits);
}

double from_srgb(double value) { return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4); }
double to_srgb(double value) { return value <= 0.0031308 ? value * 12.92 : 1.055 * std::pow(value, 1 / 2.4) - 0.055; }

std::array<u32, 4> words_at(const TexelFormat& format, const u8* bytes) {
  std::array<u32, 4> words{};
  if (bytes != nullptr) std::memcpy(words.data(), bytes, format.bytes());
  return words;
}

/// The first channel that shows a stored component, or 4.
unsigned channel_of(const TexelFormat& format, unsigned component) {
  return static_cast<unsigned>(std::ranges::find(format.channels, static_cast<Pick>(component)) -
                               format.channels.begin());
}

}  // namespace

u32 float_bits(double value, bool half) {
  return half ? to_half(value) : std::bit_cast<u32>(static_cast<float>(value));
}

double Component::decode(u32 bits) const {
  if (numeric == Numeric::floating) return width == 32 ? float_value(bits, false) : short_float(width).decode(bits);
  const double whole = is_signed(numeric) ? field(static_cast<i32>(bits), 0, width) : static_cast<double>(bits);
  if (!is_normalised(numeric)) return whole;
  const double value = std::max(whole / largest_code(*this), -1.0);
  return numeric == Numeric::srgb ? from_srgb(value) : value;
}

u32 Component::encode(double value) const {
  if (numeric == Numeric::floating) {
    if (width == 32) return float_bits(value);
    return field(short_float(width).encode(width != 16 && value <= 0 ? 0 : value), 0, width);
  }
  if (std::isnan(value)) return 0;
  const double most = largest_code(*this);
  if (numeric == Numeric::srgb) value = to_srgb(value);
  const double whole = is_normalised(numeric) ? std::clamp(value, is_signed(numeric) ? -1.0 : 0.0, 1.0) * most
                                              : std::clamp(value, is_signed(numeric) ? -most - 1 : 0, most);
  return field(static_cast<u32>(static_cast<i64>(round_even(whole))), 0, width);
}

u32 Component::load(u32 bits, bool half) const {
  if (is_integer()) return static_cast<u32>(static_cast<i64>(decode(bits)));
  if (numeric != Numeric::floating || width != 32) return float_bits(decode(bits), half);
  return half ? to_half(decode(bits), Rounding::toward_zero) : bits;
}

u32 Component::store(u32 bits, bool half) const {
  if (is_integer()) return encode(Component{0, half ? 16U : 32U, numeric}.decode(bits));
  return numeric == Numeric::floating && width == 32 && !half ? bits : encode(float_value(bits, half));
}

Component component_of(const TexelFormat& format, unsigned index) {
  const bool is_linear_alpha = format.numeric == Numeric::srgb && index == 3;
  return {std::accumulate(format.bits.begin(), format.bits.begin() + index, 0U), format.bits[index],
          is_linear_alpha ? Numeric::unorm : format.numeric};
}

unsigned component_count(const TexelFormat& format) {
  return static_cast<unsigned>(4 - std::ranges::count(format.bits, 0));
}

TexelFormat swizzled(TexelFormat format, const Picks& swizzle) {
  const Picks own = format.channels;
  for (unsigned i = 0; i < 4; ++i)
    format.channels[i] = swizzle[i] <= Pick::w ? own[static_cast<unsigned>(swizzle[i])] : swizzle[i];
  return format;
}

std::array<double, 4> pick_channels(const TexelFormat& format, const std::array<double, 4>& components) {
  std::array<double, 4> channels{};
  for (unsigned i = 0; i < 4; ++i) {
    const Pick pick = format.channels[i];
    channels[i] = pick <= Pick::w ? components[static_cast<unsigned>(pick)] : pick == Pick::one ? 1 : 0;
  }
  return channels;
}

Texel to_texel(const TexelFormat& format, const std::array<double, 4>& channels) {
  Texel texel{};
  for (unsigned i = 0; i < 4; ++i)
    texel[i] = format.is_integer() ? static_cast<u32>(static_cast<i64>(channels[i])) : float_bits(channels[i]);
  return texel;
}

std::array<double, 4> decode_components(const TexelFormat& format, const u8* bytes) {
  const std::array<u32, 4> words = words_at(format, bytes);
  std::array<double, 4> components{};
  for (unsigned i = 0; i < 4 && format.bits[i] != 0; ++i) {
    const Component component = component_of(format, i);
    components[i] = component.decode(component.bits_in(words));
  }
  return components;
}

Texel load(const TexelFormat& format, const u8* bytes) {
  const std::array<u32, 4> words = words_at(format, bytes);
  Texel texel{};
  for (unsigned i = 0; i < 4; ++i) {
    const auto pick = static_cast<unsigned>(format.channels[i]);
    if (pick < 4 && format.bits[pick] != 0) {
      const Component component = component_of(format, pick);
      texel[i] = component.load(component.bits_in(words));
    } else if (format.channels[i] == Pick::one) {
      texel[i] = format.is_integer() ? 1 : float_bits(1);
    }
  }
  return texel;
}

void store(const TexelFormat& format, const Texel& texel, u8* bytes, unsigned mask) {
  std::array<u32, 4> words = words_at(format, bytes);
  for (unsigned i = 0; i < 4 && format.bits[i] != 0; ++i) {
    const unsigned channel = channel_of(format, i);
    if (!bit(mask, channel)) continue;
    const Component component = component_of(format, i);
    words[component.offset / 32] ^= (component.bits_in(words) ^ component.store(texel[channel]))
                                    << component.offset % 32;
  }
  std::memcpy(bytes, words.data(), format.bytes());
}

unsigned stored_channels(const TexelFormat& format) {
  unsigned mask = 0;
  for (unsigned i = 0; i < component_count(format); ++i) mask |= 1U << channel_of(format, i);
  return mask & 15U;
}

}  // namespace gpuir::sim::detail::image
