#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "gpuir/amd/controls/buffer_formats.hpp"
#include "gpuir/amd/formats/buffer.hpp"
#include "gpuir/amd/text/controls.hpp"

// MTBUF's `format:[BUF_FMT_32_FLOAT]`, or before GFX10 `format:[BUF_DATA_FORMAT_32,BUF_NUM_FORMAT_FLOAT]`.
namespace gpuir::amd::detail::codec {

inline constexpr std::string_view unified_format_prefix = "BUF_FMT_";
inline constexpr std::string_view data_format_prefix = "BUF_DATA_FORMAT_";
inline constexpr std::string_view number_format_prefix = "BUF_NUM_FORMAT_";

inline constexpr std::array<std::string_view, 16> data_format_names{
    "INVALID",    "8",          "16",      "8_8",   "32",          "16_16",    "10_11_11",    "11_11_10",
    "10_10_10_2", "2_10_10_10", "8_8_8_8", "32_32", "16_16_16_16", "32_32_32", "32_32_32_32", "RESERVED_15"};

inline std::array<std::string_view, 8> number_format_names(const Target& target) {
  return {"UNORM",
          "SNORM",
          "USCALED",
          "SSCALED",
          "UINT",
          "SINT",
          target.generation < Generation::gfx8 ? "SNORM_OGL" : "RESERVED_6",
          "FLOAT"};
}

[[gnu::noinline]] inline void apply(const BufferFormatField& /*field*/, Bits /*bits*/, Printing& p) {
  const unsigned value = p.instruction.fields.buffer.format;
  if (value == BufferFields{}.format) return;
  const std::optional<BufferFormat> format = unpack_buffer_format(value, p.target);
  p.out << " format:";
  if (!format) {
    p.out << value;
    return;
  }
  const std::string_view data = data_format_names[static_cast<std::size_t>(format->data)];
  const std::string_view number = number_format_names(p.target)[static_cast<std::size_t>(format->number)];
  p.out << '[';
  if (p.target.generation >= Generation::gfx10) {
    p.out << unified_format_prefix << data;
    if (format->data != DataFormat::invalid) p.out << '_' << number;
  } else {
    const bool shows_data = format->data != BufferFormat{}.data;
    if (shows_data) p.out << data_format_prefix << data;
    if (format->number != BufferFormat{}.number) p.out << (shows_data ? "," : "") << number_format_prefix << number;
  }
  p.out << ']';
}

/// Sets `member` to the index of `name` among `names`, if it is one.
template <class Enum>
bool find_format_name(std::span<const std::string_view> names, std::string_view name, Enum& member) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i] != name) continue;
    member = static_cast<Enum>(i);
    return true;
  }
  return false;
}

/// Adds one name of the list to `format`. `given` has a bit for the data format and one for the number format.
inline bool add_format_name(std::string_view name, const Target& target, BufferFormat& format, unsigned& given) {
  const auto numbers = number_format_names(target);
  const auto starts = [&](std::string_view prefix, unsigned bits) {
    if (!name.starts_with(prefix) || (given & bits) != 0) return false;
    name.remove_prefix(prefix.size());
    given |= bits;
    return true;
  };
  if (starts(data_format_prefix, 1)) return find_format_name(data_format_names, name, format.data);
  if (starts(number_format_prefix, 2)) return find_format_name(numbers, name, format.number);
  if (target.generation < Generation::gfx10 || !starts(unified_format_prefix, 3)) return false;
  const std::size_t split = name.rfind('_');
  if (!find_format_name(data_format_names, name.substr(0, split), format.data)) return false;
  if (format.data == DataFormat::invalid) return split == std::string_view::npos;
  return split != std::string_view::npos && find_format_name(numbers, name.substr(split + 1), format.number);
}

/// After `format:`.
[[gnu::noinline]] inline bool parse_buffer_format(Parsing& p) {
  const std::size_t start = p.text.position();
  std::optional<std::int64_t> value;
  if (p.text.accept('[')) {
    BufferFormat format;
    unsigned given = 0;
    bool is_known = true;
    do {
      is_known = add_format_name(p.text.word(), p.target, format, given);
    } while (is_known && p.text.accept(','));
    if (is_known) value = pack_buffer_format(format, p.target);
    if (!value) return p.fail_at(start, "there is no such format on ", p.target.name);
    if (!p.expect(']')) return false;
  } else {
    value = p.integer("format", 0, 127);
  }
  if (value) p.result.fields.buffer.format = static_cast<std::uint8_t>(*value);
  return value.has_value();
}

inline void apply(const BufferFormatField& field, Bits /*bits*/, Parsing& p) {
  if (p.takes(field.name) && p.expect(':')) parse_buffer_format(p);
}

/// The older syntax, which stands before `soffset`: `dfmt:4, nfmt:7,`, or from GFX10 on `format:22,`.
[[gnu::noinline]] inline bool parse_leading_format(Parsing& p) {
  std::uint8_t& format = p.result.fields.buffer.format;
  const bool is_unified = p.target.generation >= Generation::gfx10;
  for (unsigned i = 0; i < (is_unified ? 1 : 2); ++i) {
    TextCursor ahead = p.text;
    p.modifier = ahead.word();
    const bool is_data = p.modifier == "dfmt";
    if (ahead.peek() != ':' || (is_unified ? p.modifier != "format" : !is_data && p.modifier != "nfmt")) break;
    p.text = ahead;
    const std::optional<std::int64_t> value = p.argument(0, is_unified ? 127 : is_data ? 15 : 7);
    if (!value) return false;
    format = static_cast<std::uint8_t>(is_unified ? *value
                                       : is_data  ? (format & 0x70) | *value
                                                  : (format & 0x0f) | *value << 4);
    p.text.accept(',');
  }
  return true;
}

}  // namespace gpuir::amd::detail::codec
