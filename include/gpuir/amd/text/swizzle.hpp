#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

#include "gpuir/amd/controls/swizzle.hpp"
#include "gpuir/amd/formats/ds.hpp"
#include "gpuir/amd/text/controls.hpp"

// `offset:swizzle(MODE,...)`.
namespace gpuir::amd::detail::codec {

inline bool has_rotating_swizzles(const Subject& subject) { return subject.target.generation >= Generation::gfx9; }

inline void print_bitmask_swizzle(TextWriter& out, unsigned keep, unsigned set, unsigned flip) {
  const unsigned group = 32 - keep;
  if (keep == 31 && set == 0 && std::has_single_bit(flip)) {
    out << "SWAP," << flip;
  } else if (keep == 31 && set == 0 && flip != 0 && std::has_single_bit(flip + 1)) {
    out << "REVERSE," << flip + 1;
  } else if (group > 1 && std::has_single_bit(group) && set < group && flip == 0) {
    out << "BROADCAST," << group << ',' << set;
  } else {
    // Each bit of the lane number becomes 0 or 1, is preserved, or is inverted.
    out << "BITMASK_PERM,\"";
    for (unsigned bit = 5; bit-- > 0;)
      out << "0pi1"[((set ^ flip) >> bit & 1) * 2 + (((keep | set) ^ flip) >> bit & 1)];
    out << '"';
  }
}

[[gnu::noinline]] inline void apply(const SwizzleOffset& /*field*/, Bits /*bits*/, Printing& p) {
  const auto value = static_cast<unsigned>(p.instruction.fields.ds.offset);
  if (value == 0) return;
  p.out << " offset:";
  if (value > 0xffff || (value >= 0x8100 && (value < 0xc000 || !has_rotating_swizzles(p)))) {
    p.out << value;
    return;
  }
  p.out << "swizzle(";
  if (value >= 0xe000) {
    p.out << "FFT," << value % 32;
  } else if (value >= 0xc000) {
    p.out << "ROTATE," << (value >> 10) % 2 << ',' << (value >> 5) % 32;
  } else if (value >= 0x8000) {
    p.out << "QUAD_PERM";
    for (unsigned lane = 0; lane < 4; ++lane) p.out << ',' << (value >> 2 * lane) % 4;
  } else {
    print_bitmask_swizzle(p.out, value % 32, (value >> 5) % 32, value >> 10);
  }
  p.out << ')';
}

/// Whether the text of the offset gives the same bits again. Several of them can stand for one pattern.
inline bool has_exact_swizzle(unsigned value, const Target& target) {
  if (value >= 0xc000)
    return target.generation < Generation::gfx9 || (value & (value >= 0xe000 ? 0x1fe0 : 0x181f)) == 0;
  const unsigned keep = value % 32;
  const unsigned set = (value >> 5) % 32;
  return value >= 0x8000 || ((keep & set) == 0 && (~keep & value >> 10) == 0);
}

inline std::int32_t parse_bitmask_swizzle(Parsing& p) {
  if (!p.expect(',') || p.text.peek() != '"' || p.text.peek(6) != '"') return swizzle::invalid;
  unsigned keep = 0;
  unsigned set = 0;
  unsigned flip = 0;
  for (const char c : p.text.rest().substr(1, 5)) {
    if (c != '0' && c != '1' && c != 'p' && c != 'i') return swizzle::invalid;
    keep = keep * 2 + (c == 'p' || c == 'i' ? 1 : 0);
    set = set * 2 + (c == '1' ? 1 : 0);
    flip = flip * 2 + (c == 'i' ? 1 : 0);
  }
  p.text.advance(7);
  return swizzle::bitmask(keep, set, flip);
}

/// After `swizzle(`.
inline std::optional<std::int64_t> parse_swizzle(Parsing& p) {
  enum Mode : std::uint8_t { quad_perm, bitmask_perm, swap, reverse, broadcast, rotate, fft };
  static constexpr std::array<std::string_view, 7> names{"QUAD_PERM", "BITMASK_PERM", "SWAP", "REVERSE",
                                                         "BROADCAST", "ROTATE",       "FFT"};
  static constexpr std::array<unsigned, 7> counts{4, 0, 1, 1, 2, 2, 1};
  static constexpr std::array<std::string_view, 7> needs{"four lanes, each 0 to 3",
                                                         "five of 0, 1, p and i, in quotes",
                                                         "a group of 1, 2, 4, 8 or 16",
                                                         "a group of 2, 4, 8, 16 or 32",
                                                         "a group of 2, 4, 8, 16 or 32, and a lane of it",
                                                         "a direction, 0 or 1, and 0 to 31 lanes",
                                                         "a mask, 0 to 31"};
  const std::size_t start = p.text.position();
  const std::optional<unsigned> mode =
      p.one_of(std::span{names}.first(has_rotating_swizzles(p) ? names.size() : std::size_t{rotate}));
  if (!mode) return std::nullopt;
  std::array<unsigned, 4> n{};
  for (unsigned i = 0; i < counts[*mode]; ++i) {
    const std::optional<std::int64_t> value = p.expect(',') ? p.integer("a swizzle's argument", 0, 32) : std::nullopt;
    if (!value) return std::nullopt;
    n[i] = static_cast<unsigned>(*value);
  }
  const std::array<std::int32_t, 7> patterns{swizzle::quad_perm(n[0], n[1], n[2], n[3]),
                                             *mode == bitmask_perm ? parse_bitmask_swizzle(p) : 0,
                                             swizzle::swap(n[0]),
                                             swizzle::reverse(n[0]),
                                             swizzle::broadcast(n[0], n[1]),
                                             swizzle::rotate(n[0], n[1]),
                                             swizzle::fft(n[0])};
  if (patterns[*mode] == swizzle::invalid) p.fail_at(start, names[*mode], " takes ", needs[*mode]);
  return !p.error && p.expect(')') ? std::optional{patterns[*mode]} : std::nullopt;
}

[[gnu::noinline]] inline void apply(const SwizzleOffset& field, Bits bits, Parsing& p) {
  if (!p.takes(field.name) || !p.expect(':')) return;
  std::optional<std::int64_t> value;
  if (!p.text.accept_word("swizzle")) {
    value = p.integer(field.name, 0, bits.max());
  } else if (p.expect('(')) {
    value = parse_swizzle(p);
  }
  if (value) field.set(p.result.fields, *value);
}

}  // namespace gpuir::amd::detail::codec
