#pragma once

// The text of each format after its mnemonic, as a list of pieces. The printer and the parser both walk it.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "gpuir/core/text.hpp"
#include "gpuir/ir3/formats.hpp"

namespace gpuir::ir3::detail::text {

using namespace gpuir::detail::lexical;

/// A name for each value of a field. An empty one is what no text means, and `?` is never written.
using Choices = std::span<const std::string_view>;

/// How a register is spelled.
enum class Style : std::uint8_t {
  sized,    ///< With `h` if it is half.
  unsized,  ///< Never with `h`: the instruction's type gives the width.
  raw,      ///< As that, and `r61` and `r62` rather than `a0` and `p0`.
};

struct Piece {
  enum class Kind : std::uint8_t {
    text,
    flag,    ///< Its text, if the field is set.
    choice,  ///< One of `choices`.
    number,
    offset,  ///< With its sign, unless it is zero.
    operand,
    tied,             ///< An operand that is written only in virtual code.
    mask,             ///< `xyw`
    base,             ///< `.base3`, if bindless.
    first_const,      ///< `12` or `a1.x+12`
    scaled_index,     ///< The index, shift and offset of `ldg.a` and `stg.a` on a6xx.
    texture_operands  ///< All after the destination.
  };

  constexpr Piece() = default;
  constexpr Piece(const char* literal) : text(literal) {}
  constexpr Piece(Kind kind, Field field = {}, const char* text = "", Choices choices = {})
      : kind(kind), field(field), text(text), choices(choices) {}
  constexpr Piece(Kind kind, std::uint8_t slot, Style style) : kind(kind), slot(slot), style(style) {}

  Kind kind = Kind::text;
  Field field{};
  std::uint8_t slot = 0;
  Style style = Style::sized;
  const char* text = "";
  Choices choices{};
};

using Syntax = List<Piece, 22>;

template <class... Words>
constexpr std::array<std::string_view, sizeof...(Words)> spellings(Words... each) {
  return {each...};
}

inline constexpr auto type_names = spellings("f16", "f32", "u16", "u32", "s16", "s32", "u8", "u8_32");
inline constexpr auto condition_names = spellings("lt", "le", "gt", "ge", "eq", "ne");
inline constexpr auto rounding_names = spellings("", "(even)", "(pos_infinity)", "(neg_infinity)");
inline constexpr auto modifier_names = spellings("", "(neg)", "(abs)", "(absneg)");
inline constexpr auto mode_names = spellings("imm", "uniform", "nonuniform");
inline constexpr auto texture_mode_names = spellings("", ".s2en.uniform", ".s2en.nonuniform");
inline constexpr auto atomic_names =
    spellings("add", "sub", "xchg", "inc", "dec", "cmpxchg", "min", "max", "and", "or", "xor");
inline constexpr auto scope_names = spellings("tex", "?", "?", "rt", "mem");
inline constexpr auto alias_type_names = spellings("b16", "b32");
inline constexpr auto typed_names = spellings("untyped", "typed");
inline constexpr auto linear_names = spellings(".1d", "");
inline constexpr auto mixed_names = spellings("unsigned", "mixed");
inline constexpr auto high_names = spellings("low", "high");
inline constexpr std::string_view component_letters = "xyzw";

/// Of virtual registers, by `RegisterFile`; the number of components follows, as in `%7:r2`.
inline constexpr auto class_names = spellings("r", "h", "s", "sh", "p", "a", "x", "xh");
inline constexpr auto promise_names =
    spellings("contract", "no_specials", "no_wrap", "read_only", "boolean", "uniform");

/// The prefixes, in the order in which they print. `rpt` and `nop` are followed by their count.
struct Prefix {
  std::string_view name;
  Field field;
};
inline constexpr std::array<Prefix, 8> prefixes{{{"sy", Field::sy},
                                                 {"ss", Field::ss},
                                                 {"eq", Field::eq},
                                                 {"jp", Field::jp},
                                                 {"sat", Field::sat},
                                                 {"rpt", Field::repeat},
                                                 {"nop", Field::nop},
                                                 {"ul", Field::ul}}};
constexpr bool is_counted(Field field) { return field == Field::repeat || field == Field::nop; }

namespace syntaxes {
using enum Field;
using Kind = Piece::Kind;

constexpr Piece flag(Field field, const char* text) { return {Kind::flag, field, text}; }
constexpr Piece choice(Field field, Choices choices) { return {Kind::choice, field, "", choices}; }
constexpr Piece number(Field field) { return {Kind::number, field}; }
constexpr Piece slot(std::uint8_t index) { return {Kind::operand, index, Style::sized}; }
constexpr Piece unsized(std::uint8_t index) { return {Kind::operand, index, Style::unsized}; }
constexpr Piece raw(std::uint8_t index) { return {Kind::operand, index, Style::raw}; }
inline constexpr Piece plus_offset{Kind::offset, offset};
inline constexpr Piece data_type = choice(type, type_names);
inline constexpr Piece amount = number(count);

inline constexpr Syntax none{};
inline constexpr Syntax one = none.with(" ", slot(0));
inline constexpr Syntax two = one.with(", ", slot(1));
inline constexpr Syntax three = two.with(", ", slot(2));
inline constexpr Syntax four = three.with(", ", slot(3));
inline constexpr Syntax brac = none.with(".", number(offset), " ", slot(0));

inline constexpr Piece rounding = choice(round, rounding_names);
inline constexpr Syntax mov =
    none.with(".", choice(source_type, type_names), data_type, " ", rounding, slot(0), ", ", slot(1));
inline constexpr Syntax mova = none.with(" ", rounding, unsized(0), ", ", slot(1));
inline constexpr Syntax swz = mov.with(", ", slot(2), ", ", slot(3));
inline constexpr Syntax gat = swz.with(", ", slot(4));
inline constexpr Syntax movmsk = none.with(".w", number(width), " ", slot(0));

inline constexpr Syntax alu1 = none.with(" ", flag(ei, "(ei)"), slot(0), ", ", slot(1));
inline constexpr Syntax alu2 = alu1.with(", ", slot(2));
inline constexpr Syntax compare =
    none.with(".", choice(condition, condition_names), " ", flag(ei, "(ei)"), slot(0), ", ", slot(1), ", ", slot(2));
inline constexpr Syntax dot = none.with(".", choice(mixed, mixed_names), ".", choice(high, high_names), " ", slot(0),
                                        ", ", slot(1), ", ", slot(2), ", ", slot(3));

inline constexpr Piece write_mask{Kind::mask};
inline constexpr Piece indices = choice(mode, texture_mode_names);
inline constexpr Piece rest{Kind::texture_operands};
inline constexpr Syntax geometry = none.with(flag(three_d, ".3d"), flag(array, ".a"), flag(offsets, ".o"));
inline constexpr Syntax sampling = geometry.with(flag(projected, ".p"), flag(shadow, ".s"), indices, Kind::base);
constexpr Syntax masked(Syntax suffixes) { return suffixes.with(" (", data_type, ")(", write_mask, ")", slot(0)); }
inline constexpr Syntax texture = masked(sampling).with(rest);
inline constexpr Syntax fine_derivative = sampling.with(" (", write_mask, ")", slot(0), rest);
inline constexpr Syntax isam =
    masked(geometry.with(flag(vector, ".v"), indices, Kind::base, choice(linear, linear_names))).with(rest);
inline constexpr Syntax broadcast = masked(none.with(".w", number(width))).with(", ", slot(1));
inline constexpr Syntax quad = masked(none).with(", ", slot(1));
inline constexpr Syntax quad_broadcast = quad.with(", ", slot(2));

inline constexpr Syntax of_type = none.with(".", data_type, " ");
inline constexpr Syntax global_load = of_type.with(slot(0), ", g[", raw(1));
inline constexpr Syntax ldg = global_load.with(plus_offset, "], ", amount);
inline constexpr Syntax ldg_a6 = global_load.with(Piece{Kind::scaled_index, 2, Style::unsized}, "], ", amount);
inline constexpr Syntax ldg_a7 = global_load.with("+", unsized(2), "+", number(offset), "], ", amount);
inline constexpr Syntax to_consts = of_type.with("c[", Kind::first_const, "], ");
inline constexpr Syntax ldg_k = to_consts.with("g[", raw(0), plus_offset, "], ", amount);
inline constexpr Syntax ldl = of_type.with(unsized(0), ", l[", unsized(1), plus_offset, "], ", amount);
inline constexpr Syntax ldp = of_type.with(unsized(0), ", p[", unsized(1), plus_offset, "], ", amount);
inline constexpr Syntax ldlv = of_type.with(unsized(0), ", l[", number(offset), "], ", amount);
inline constexpr Syntax global_store = of_type.with("g[", raw(0));
inline constexpr Syntax stg = global_store.with(plus_offset, "], ", slot(1), ", ", amount);
inline constexpr Syntax stg_a6 =
    global_store.with(Piece{Kind::scaled_index, 1, Style::unsized}, "], ", slot(2), ", ", amount);
inline constexpr Syntax stg_a7 = global_store.with("+", unsized(1), "+", number(offset), "], ", slot(2), ", ", amount);
inline constexpr Syntax stl = of_type.with("l[", unsized(0), plus_offset, "], ", unsized(1), ", ", amount);
inline constexpr Syntax stp = of_type.with("p[", unsized(0), plus_offset, "], ", unsized(1), ", ", amount);
inline constexpr Syntax stc = to_consts.with(unsized(0), ", ", amount);
inline constexpr Syntax stsc = to_consts.with(number(offset), ", ", amount);
inline constexpr Syntax resinfo =
    none.with(".", data_type, ".", number(dimensions), "d ", unsized(0), ", g[", raw(1), "]");

constexpr Syntax shaped(Syntax first) {
  return first.with(".", choice(typed, typed_names), ".", number(dimensions), "d.", data_type, ".", amount);
}
constexpr Syntax described(Syntax first) { return first.with(".", choice(mode, mode_names), Kind::base, " "); }
inline constexpr Syntax atomics = shaped(none.with(".", choice(atomic, atomic_names)));
inline constexpr Syntax atomic_l = atomics.with(".l ", unsized(0), ", l[", raw(1), "], ", raw(2));
inline constexpr Syntax atomic_g = atomics.with(".g ", unsized(0), ", ", raw(1), ", ", raw(2));
inline constexpr Syntax buffer = described(shaped(none)).with(slot(0), ", ", unsized(1), plus_offset, ", ", raw(2));
inline constexpr Syntax atomic_b =
    described(atomics).with(slot(0), Piece{Kind::tied, 1, Style::sized}, ", ", unsized(2), ", ", raw(3));
inline constexpr Syntax resinfo_b = described(shaped(none)).with(unsized(0), ", ", raw(1));
inline constexpr Syntax ldc =
    described(none.with(".offset", number(component), ".", amount)).with(unsized(0), ", ", raw(1), ", ", raw(2));
inline constexpr Syntax ldc_k = described(none.with(".", amount, ".k")).with("c[a1.x], ", raw(0), ", ", raw(1));
inline constexpr Syntax identity = of_type.with(unsized(0));

inline constexpr Syntax barrier =
    none.with(flag(global, ".g"), flag(local, ".l"), flag(reads, ".r"), flag(writes, ".w"));
inline constexpr Syntax alias = none.with(".", choice(scope, scope_names), ".", choice(type, alias_type_names), ".",
                                          amount, " ", unsized(0), ", ", slot(1));

// clang-format off
/// In the order of `Format`, for a6xx.
inline constexpr const Syntax* by_format[] = {  // NOLINT(modernize-avoid-c-arrays)
    &none, &two, &three, &brac, &one, &one, &one, &one,
    &mov, &swz, &gat, &gat, &movmsk,
    &alu1, &alu2, &compare, &alu2, &alu2,
    &four, &four, &dot, &four,
    &two,
    &texture, &none, &broadcast, &quad,
    &ldg, &ldg_a6, &ldg_k, &ldl, &ldlv, &stg, &stg_a6, &stl, &stc, &stsc, &resinfo, &atomic_l, &atomic_g,
    &buffer, &buffer, &atomic_b, &resinfo_b, &ldc, &ldc_k, &identity,
    &barrier, &none, &alias,
};
// clang-format on
static_assert(sizeof by_format / sizeof(void*) == static_cast<std::size_t>(Format::pseudo));
}  // namespace syntaxes

/// The opcode must not be a pseudo instruction.
constexpr const Syntax& syntax_of(Opcode opcode, Generation generation) {
  const bool is_a6xx = generation == Generation::a6xx;
  switch (opcode) {
    case Opcode::isam: return syntaxes::isam;
    case Opcode::dsxpp_1:
    case Opcode::dsypp_1: return syntaxes::fine_derivative;
    case Opcode::quad_shuffle_brcst: return syntaxes::quad_broadcast;
    case Opcode::ldg_a: return is_a6xx ? syntaxes::ldg_a6 : syntaxes::ldg_a7;
    case Opcode::stg_a: return is_a6xx ? syntaxes::stg_a6 : syntaxes::stg_a7;
    case Opcode::ldp: return syntaxes::ldp;
    case Opcode::stp: return syntaxes::stp;
    default: return *syntaxes::by_format[static_cast<std::size_t>(info(opcode).format)];
  }
}

/// What the text of an opcode starts with. The count of `ldc.k` stands inside its name.
constexpr std::string_view stem_of(Opcode opcode) { return opcode == Opcode::ldc_k ? "ldc" : info(opcode).name; }

}  // namespace gpuir::ir3::detail::text
