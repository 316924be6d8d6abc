#pragma once

#include <cstdint>

namespace gpuir::ssa {

/// A width, and nothing more: operations decide whether bits are signed, unsigned or float, so bit casts do not exist.
/// `vector_of` makes the short vectors that memory operations take and give.
enum class Type : std::uint8_t { none, b1, b8, b16, b32, b64 };

inline constexpr unsigned max_components = 16;

constexpr Type scalar_of(Type type) { return static_cast<Type>(static_cast<unsigned>(type) & 7U); }
constexpr unsigned components(Type type) { return (static_cast<unsigned>(type) >> 3U) + 1; }
constexpr bool is_vector(Type type) { return components(type) > 1; }
constexpr Type vector_of(Type scalar, unsigned count) {
  return static_cast<Type>(static_cast<unsigned>(scalar) | (count - 1) << 3U);
}

/// The width of one component.
constexpr unsigned bits(Type type) {
  const auto code = static_cast<unsigned>(scalar_of(type));
  return code < 2 ? code : 2U << code;
}

/// The size of all components in memory.
constexpr unsigned bytes(Type type) { return bits(type) / 8 * components(type); }

/// The scalar of this width, or `Type::none`.
constexpr Type type_with_bits(unsigned width) {
  switch (width) {
    case 1: return Type::b1;
    case 8: return Type::b8;
    case 16: return Type::b16;
    case 32: return Type::b32;
    case 64: return Type::b64;
    default: return Type::none;
  }
}

constexpr std::uint64_t all_ones(Type type) { return bits(type) >= 64 ? ~0ULL : (1ULL << bits(type)) - 1; }
constexpr std::uint64_t sign_bit(Type type) { return all_ones(type) ^ all_ones(type) >> 1U; }
constexpr std::int64_t sign_extend(std::uint64_t value, Type type) {
  return static_cast<std::int64_t>(((value & all_ones(type)) ^ sign_bit(type)) - sign_bit(type));
}

}  // namespace gpuir::ssa
