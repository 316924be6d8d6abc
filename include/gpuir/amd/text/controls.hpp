#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "gpuir/amd/formats/rows.hpp"
#include "gpuir/amd/text/state.hpp"

// The modifiers after the operands, as far as a row's `Spelling` describes them. They are printed in the order of the
// rows, and parsed in any order: each row is offered the name of the next modifier.
namespace gpuir::amd::detail::codec {

/// ` name:[1,0,0]`, for `count` numbers of `width` bits.
[[gnu::noinline]] inline void print_list(Printing& p, std::string_view name, std::uint32_t packed, unsigned count,
                                         unsigned width = 1) {
  p.out << ' ' << name << ':';
  for (unsigned i = 0; i < count; ++i) p.out << (i == 0 ? '[' : ',') << (packed >> i * width & ((1U << width) - 1));
  p.out << ']';
}

[[gnu::noinline]] inline void print_control(const Spelling& field, Bits bits, std::int64_t value, Printing& p) {
  if (field.style == Spelling::hidden) return;
  if (field.style == Spelling::bit_list)
    return print_list(p, field.name, static_cast<std::uint32_t>(value), bits.width());
  p.out << ' ' << field.name;
  if (field.style == Spelling::flag) return;
  p.out << ':';
  if (field.style == Spelling::hex) {
    if (value < 0) p.out << '-';
    p.out << Hex{static_cast<std::uint64_t>(value < 0 ? -value : value)};
  } else if (field.style == Spelling::named && value < std::ssize(field.names)) {
    p.out << field.names[static_cast<std::size_t>(value)];
  } else {
    p.out << value;
  }
}

/// The value of a control whose name has been taken.
[[gnu::noinline]] inline std::optional<std::int64_t> parse_argument(const Spelling& field, Bits bits, Parsing& p) {
  switch (field.style) {
    case Spelling::named: return p.expect(':') ? p.one_of(field.names) : std::nullopt;
    case Spelling::bit_list: return p.list_argument(1, bits.width());
    default: {
      const std::int64_t least = field.has(Spelling::is_signed) ? -(std::int64_t{bits.max()} + 1) / 2 : 0;
      return p.argument(least, least + bits.max());
    }
  }
}

/// The value of the offered modifier, if it is this control.
inline std::optional<std::int64_t> parse_control(const Spelling& field, Bits bits, Parsing& p) {
  if (field.style == Spelling::hidden) return std::nullopt;
  if (p.takes(field.name)) return field.style == Spelling::flag ? 1 : parse_argument(field, bits, p);
  const bool is_denied = field.style == Spelling::flag && p.modifier.size() == field.name.size() + 2 &&
                         p.modifier[0] == 'n' && p.modifier[1] == 'o' &&
                         scan::equal(field.name, {p.modifier.data() + 2, field.name.size()});
  if (!is_denied || std::exchange(p.is_taken, true)) return std::nullopt;
  return 0;
}

template <auto... Path>
void apply(const Control<Path...>& field, Bits bits, Printing& p) {
  const std::int64_t value = field.get(p.instruction.fields);
  if (value != 0 || field.has(Spelling::always)) print_control(field, bits, value, p);
}

template <auto... Path>
void apply(const Control<Path...>& field, Bits bits, Parsing& p) {
  if (const std::optional<std::int64_t> value = parse_control(field, bits, p)) field.set(p.result.fields, *value);
}

}  // namespace gpuir::amd::detail::codec
