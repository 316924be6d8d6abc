#pragma once

// Where everything is in the 64-bit word. The encoder and the decoder both walk these rows, in order, so a row that
// decides the width of a slot comes before that slot. A bit that no row names is zero.

#include <cstddef>
#include <cstdint>

#include "gpuir/core/bits.hpp"
#include "gpuir/ir3/field_access.hpp"
#include "gpuir/ir3/instruction.hpp"

namespace gpuir::ir3::detail {

/// What some bits hold.
enum class Part : std::uint8_t {
  fixed,
  number,  ///< `OpcodeInfo::number`.
  field,
  signed_field,
  has_offset,       ///< Set if `offset` is not zero.
  mask_width,       ///< `width` / 32 - 1.
  cluster_width,    ///< log2(`width`) - 1.
  full_sources,     ///< Set unless the sources are half.
  converts,         ///< Set if the result has the other width than the sources.
  full_result,      ///< Set unless the result is half.
  idle,             ///< `(nopN)` without a repeat; with one, `(r)` of the first two sources.
  texture_indices,  ///< Bits 51, 47 and 31:19 of category 5.
  // The rest are of one slot.
  modifier,
  reg,
  texture_source,    ///< A register, if the instruction has this source.
  isam_source,       ///< As that, or else the `offset` that bit 53 announces.
  tied,              ///< No bits: it starts where the definition does.
  reg_or_immediate,  ///< An immediate if `Row::high` is set.
  reg_or_const,      ///< A const if `Row::high` is set.
  descriptor,        ///< An immediate or a register, by `mode`.
  predicate,         ///< Its component, over a bit for `!`.
  target,
  source16,            ///< Categories 2 and 4, without the modifiers.
  source13,            ///< Category 3: a register, a const or a relative operand.
  source13_immediate,  ///< As that, with an immediate in place of the const.
  move_result,         ///< Relative if `Row::high` is set.
  move_source,         ///< `Row::high` says which kind.
};

struct Row {
  Part part = Part::fixed;
  Bits bits{};
  Bits high{};             ///< More bits of the same number, unless the part says otherwise.
  std::uint8_t index = 0;  ///< A slot or a `Field`.
  std::int8_t value = 0;   ///< What is fixed, what is added to a field's bits, or a modifier.

  constexpr Field field() const { return static_cast<Field>(index); }
};

using Layout = List<Row, 22>;

constexpr std::uint32_t read(std::uint64_t word, Bits bits) {
  return static_cast<std::uint32_t>(word >> bits.low()) & bits.max();
}
constexpr std::uint64_t placed(Bits bits, std::uint32_t value) {
  return std::uint64_t{value & bits.max()} << bits.low();
}
/// A number that is split over a row's two runs of bits.
constexpr std::uint64_t placed(const Row& row, std::uint64_t value) {
  return placed(row.bits, static_cast<std::uint32_t>(value)) |
         placed(row.high, static_cast<std::uint32_t>(value >> row.bits.width()));
}

inline constexpr Bits category_bits{63, 61};

/// The kinds of `Part::source16` and `Part::source13`, in the bits over the low eleven.
namespace source_kind {
inline constexpr unsigned reg = 0, relative = 1, constant = 2, integer = 4, table = 5;
}
/// The kinds of `Part::move_source`.
namespace move_kind {
inline constexpr unsigned reg = 0, constant = 1, immediate = 2;
}
/// In a source: `(last)` of a register, const rather than register if it is relative, half of a table float.
inline constexpr unsigned bit10 = 1U << 10;

/// The modes of a texture instruction with bit 51 set, by number.
struct TextureMode {
  Mode mode;
  bool bindless;
  bool a1;
};
inline constexpr TextureMode texture_modes[] = {  // NOLINT(modernize-avoid-c-arrays)
    {Mode::uniform, false, false},  {Mode::uniform, true, true},      {Mode::nonuniform, true, false},
    {Mode::nonuniform, true, true}, {Mode::nonuniform, false, false}, {Mode::uniform, true, false},
    {Mode::imm, true, false},       {Mode::imm, true, true}};

/// Where a texture instruction has its immediate sampler and texture. It lacks one that has no bits.
struct IndexBits {
  Bits sampler, texture;
};
constexpr IndexBits index_bits(const Instruction& instruction, Generation generation) {
  const Fields& fields = instruction.fields;
  IndexBits bits{{24, 21}, fields.bindless ? Bits{28, 25} : Bits{31, 25}};
  if (fields.a1) bits = generation == Generation::a6xx ? IndexBits{{28, 21}, {}} : IndexBits{{}, {28, 21}};
  if (!info(instruction.opcode).has(flag::sampler)) bits.sampler = {};
  if (!info(instruction.opcode).has(flag::texture)) bits.texture = {};
  return bits;
}

constexpr bool has_texture_source(const Instruction& instruction, std::size_t slot) {
  const OpcodeInfo& row = info(instruction.opcode);
  return slot == 1 ? !row.has(flag::no_source) : row.has(flag::two_sources) || instruction.fields.offsets;
}

namespace layouts {
using enum Field;

constexpr Row fixed(Bits bits, int value) { return {Part::fixed, bits, {}, 0, static_cast<std::int8_t>(value)}; }
constexpr Row number(Bits bits, Bits high = {}) { return {Part::number, bits, high}; }
constexpr Row field(Field which, Bits bits, int bias = 0) {
  return {Part::field, bits, {}, static_cast<std::uint8_t>(which), static_cast<std::int8_t>(bias)};
}
constexpr Row split(Field which, Bits high, Bits low) {
  return {Part::field, low, high, static_cast<std::uint8_t>(which)};
}
constexpr Row signed_offset(Bits high, Bits low) {
  return {Part::signed_field, low, high, static_cast<std::uint8_t>(offset)};
}
constexpr Row slot(std::uint8_t index, Part part, Bits bits, Bits high = {}) { return {part, bits, high, index}; }
constexpr Row reg(std::uint8_t index, Bits bits) { return slot(index, Part::reg, bits); }
constexpr Row mark(std::uint8_t index, unsigned which, Bits bit) {
  return {Part::modifier, bit, {}, index, static_cast<std::int8_t>(which)};
}
constexpr Row neg(std::uint8_t index, Bits bit) { return mark(index, modifier::neg, bit); }
constexpr Row absolute(std::uint8_t index, Bits bit) { return mark(index, modifier::abs, bit); }
constexpr Row steps(std::uint8_t index, Bits bit) { return mark(index, modifier::increment, bit); }

inline constexpr Layout any = Layout{}.with(field(sy, 60), field(jp, 59));
inline constexpr Layout syncs = any.with(field(ss, 44));
inline constexpr Row result = reg(0, {39, 32});

// Category 0.
inline constexpr Row flow_number = number({58, 55}, 49);
inline constexpr Layout flow = syncs.with(flow_number, field(eq, 48), field(repeat, {42, 40}));
inline constexpr Layout branch = syncs.with(fixed({58, 55}, 1), number({39, 37}), field(eq, 48));
inline constexpr Row predicate = slot(0, Part::predicate, {54, 52});
constexpr Row target(std::uint8_t index) { return slot(index, Part::target, {31, 0}); }
inline constexpr Layout branch1 = branch.with(predicate, target(1));
inline constexpr Layout branch2 = branch.with(predicate, slot(1, Part::predicate, {47, 45}), target(2));
inline constexpr Layout brax = branch.with(target(0));
inline constexpr Layout brac = brax.with(field(offset, {36, 32}));
inline constexpr Layout jump = syncs.with(flow_number, target(0));
inline constexpr Layout kill = syncs.with(flow_number, field(eq, 48), predicate);
inline constexpr Layout getlast = jump.with(fixed({54, 52}, 2));

// Category 1.
inline constexpr Layout alu = syncs.with(field(ul, 45));
inline constexpr Layout moves = alu.with(field(source_type, {52, 50}), field(type, {48, 46}), field(round, {56, 55}));
inline constexpr Row move_result = slot(0, Part::move_result, {39, 32}, 49);
inline constexpr Layout mov = moves.with(fixed({58, 57}, 0), field(repeat, {41, 40}), move_result,
                                         slot(1, Part::move_source, {31, 0}, {54, 53}), steps(1, 43));
inline constexpr Layout multi = moves.with(fixed({58, 57}, 2), number({41, 40}), result);
inline constexpr Layout swz = multi.with(reg(1, {23, 16}), reg(2, {7, 0}), reg(3, {15, 8}));
inline constexpr Layout gat = multi.with(reg(1, {7, 0}), reg(2, {15, 8}), reg(3, {23, 16}), reg(4, {31, 24}));
inline constexpr Layout sct = multi.with(reg(1, {15, 8}), reg(2, {23, 16}), reg(3, {31, 24}), reg(4, {7, 0}));
inline constexpr Layout movmsk =
    alu.with(fixed({58, 57}, 3), fixed({52, 50}, 3), fixed({48, 46}, 3), Row{Part::mask_width, {41, 40}}, move_result);

// Categories 2 and 4.
inline constexpr Layout one_source =
    alu.with(number({58, 53}), field(sat, 42), field(repeat, {41, 40}), Row{Part::full_sources, 52},
             Row{Part::converts, 46}, result, slot(1, Part::source16, {13, 0}), neg(1, 14), absolute(1, 15));
inline constexpr Layout two_sources =
    one_source.with(field(ei, 47), slot(2, Part::source16, {29, 16}), neg(2, 30), absolute(2, 31));
inline constexpr Layout alu1 = one_source.with(field(ei, 47), Row{Part::idle, 43, 51});
inline constexpr Layout alu2 = two_sources.with(Row{Part::idle, 43, 51});
inline constexpr Layout compare = alu2.with(field(condition, {50, 48}));
inline constexpr Layout bary = two_sources.with(steps(1, 43), steps(2, 51));
inline constexpr Layout flat = bary.with(fixed(50, 1));
inline constexpr Layout special = one_source.with(steps(1, 43));

// Category 3.
constexpr Layout three_sources(Layout first, Part a, Part c) {
  return first.with(result, slot(1, a, {12, 0}), reg(2, {54, 47}), slot(3, c, {28, 16}), steps(3, 29),
                    Row{Part::idle, 43, 15});
}
inline constexpr Layout repeats = alu.with(field(repeat, {41, 40}));
inline constexpr Layout alu3 =
    three_sources(repeats.with(fixed(13, 0), number({58, 55}), field(sat, 42), Row{Part::converts, 46}), Part::source13,
                  Part::source13)
        .with(neg(1, 14), neg(2, 30), neg(3, 31));
inline constexpr Layout shift3 =
    three_sources(repeats.with(fixed(13, 1), number({58, 55}), Row{Part::full_sources, 42}, Row{Part::converts, 46}),
                  Part::source13_immediate, Part::source13_immediate)
        .with(neg(1, 14), neg(2, 30), neg(3, 31));
inline constexpr Layout dot = three_sources(alu.with(fixed(13, 1), fixed({58, 55}, 13), number(46), field(sat, 42),
                                                     field(mixed, 14), field(high, 30)),
                                            Part::source13_immediate, Part::source13_immediate)
                                  .with(neg(3, 31));
inline constexpr Layout wmm = three_sources(repeats.with(fixed(13, 1), fixed({58, 55}, 14), number(42),
                                                         Row{Part::full_sources, 31}, Row{Part::full_result, 46}),
                                            Part::source13_immediate, Part::source13_immediate)
                                  .with(neg(1, 14), neg(2, 30));

// Category 5.
inline constexpr Row source1 = slot(1, Part::texture_source, {8, 1});
inline constexpr Row source2 = slot(2, Part::texture_source, {16, 9});
inline constexpr Layout masked = any.with(field(mask, {43, 40}), Row{Part::full_sources, 0});
inline constexpr Layout lanes = masked.with(fixed({58, 54}, 31), field(type, {46, 44}), result, source1);
inline constexpr Layout sampling =
    masked.with(number({58, 54}), field(three_d, 48), field(array, 49), field(offsets, 52), Row{Part::texture_indices});
inline constexpr Layout texture =
    sampling.with(field(type, {46, 44}), field(projected, 53), field(shadow, 50), result, source1, source2);
inline constexpr Layout fine_derivative =
    sampling.with(fixed({46, 44}, 1), field(projected, 53), field(shadow, 50), result, source1, source2);
inline constexpr Layout isam = sampling.with(field(type, {46, 44}), field(vector, 50), field(linear, 18), result,
                                             source1, slot(2, Part::isam_source, {16, 9}), Row{Part::has_offset, 53});
inline constexpr Layout tcinv = any.with(number({58, 54}));
inline constexpr Layout broadcast = lanes.with(fixed(53, 0), Row{Part::cluster_width, {20, 19}});
inline constexpr Layout quad = lanes.with(fixed(53, 1), number({20, 19}));
inline constexpr Layout quad_broadcast = quad.with(source2);

// Category 6.
inline constexpr Layout memory = any.with(field(type, {51, 49}));
inline constexpr Layout direct = memory.with(number({58, 54}));
inline constexpr Layout load = direct.with(fixed(23, 1), fixed(0, 1));
inline constexpr Layout store = direct.with(fixed(40, 1), fixed(23, 1));
inline constexpr Row load_offset = signed_offset({}, {13, 1});
inline constexpr Row store_offset = signed_offset({13, 9}, {39, 32});
inline constexpr Row count3 = field(count, {26, 24});
inline constexpr Row count8 = field(count, {31, 24});
inline constexpr Layout ldg = load.with(count3, result, reg(1, {21, 14}), load_offset);
inline constexpr Layout indexed_load = load.with(fixed(22, 1), count3, result, reg(2, {8, 1}));
inline constexpr Layout ldg_a6 = indexed_load.with(reg(1, {21, 14}), field(shift, {13, 12}, 2), field(offset, {10, 9}));
inline constexpr Layout ldg_a7 = indexed_load.with(slot(1, Part::reg_or_const, {21, 14}, 13), field(offset, {48, 41}));
inline constexpr Layout to_consts = direct.with(field(a1, 40), field(first_const, {39, 32}));
inline constexpr Layout ldg_k =
    to_consts.with(fixed(52, 1), fixed(0, 1), field(count, {26, 23}), reg(0, {21, 14}), load_offset);
inline constexpr Layout local_load = load.with(count8, result, reg(1, {21, 14}), load_offset);
inline constexpr Layout ldlv = direct.with(fixed({23, 22}, 3), count8, result, field(offset, {13, 1}));
inline constexpr Layout stg = store.with(count3, reg(0, {48, 41}), reg(1, {8, 1}), store_offset);
inline constexpr Layout indexed_store = store.with(fixed(52, 1), count3, reg(1, {39, 32}), reg(2, {8, 1}));
inline constexpr Layout stg_a6 =
    indexed_store.with(reg(0, {48, 41}), field(shift, {13, 12}, 2), field(offset, {10, 9}));
inline constexpr Layout stg_a7 = indexed_store.with(slot(0, Part::reg_or_const, {48, 41}, 13), field(offset, {21, 14}));
inline constexpr Layout local_store = store.with(count8, reg(0, {48, 41}), reg(1, {8, 1}), store_offset);
inline constexpr Layout stc = to_consts.with(fixed(23, 1), count3, reg(0, {8, 1}));
inline constexpr Layout stsc =
    direct.with(fixed({23, 22}, 3), count8, split(first_const, {13, 9}, {39, 32}), field(offset, {8, 1}));
inline constexpr Row dimensionality = field(dimensions, {10, 9}, 1);
inline constexpr Row count2 = field(count, {13, 12}, 1);
inline constexpr Layout resinfo = direct.with(dimensionality, result, slot(1, Part::reg_or_immediate, {48, 41}, 53));
inline constexpr Layout shaped = memory.with(field(typed, 11), dimensionality, count2);
inline constexpr Layout atomic_l =
    shaped.with(fixed(0, 1), field(atomic, {58, 54}, -16), result, slot(1, Part::reg_or_immediate, {21, 14}, 22),
                slot(2, Part::reg_or_immediate, {31, 24}, 23));
inline constexpr Layout atomic_g = atomic_l.with(fixed(52, 1));

constexpr Layout described(Layout first, int bits53_52, int bits22_20, std::uint8_t descriptor) {
  return first.with(fixed({53, 52}, bits53_52), fixed({22, 20}, bits22_20), field(mode, {7, 6}), field(bindless, 8),
                    field(base, {3, 1}), slot(descriptor, Part::descriptor, {48, 41}));
}
inline constexpr Layout buffer =
    described(shaped, 2, 6, 2)
        .with(number({19, 14}), result, reg(1, {31, 24}), split(offset, {5, 4}, {58, 54}), Row{Part::has_offset, 23});
inline constexpr Layout atomic_b =
    described(shaped, 3, 6, 3).with(field(atomic, {19, 14}, -16), result, slot(1, Part::tied, {}), reg(2, {31, 24}));
inline constexpr Layout resinfo_b = described(shaped, 2, 6, 1).with(number({19, 14}), result);
inline constexpr Layout uniforms = any.with(fixed({19, 14}, 30), fixed({51, 49}, 3));
inline constexpr Layout ldc =
    described(uniforms, 2, 4, 2)
        .with(number(11), field(component, {10, 9}), count2, result, slot(1, Part::reg_or_immediate, {31, 24}, 23));
inline constexpr Layout ldc_k =
    described(uniforms, 3, 4, 1).with(field(count, {39, 32}, 1), slot(0, Part::reg_or_immediate, {31, 24}, 23));
inline constexpr Layout identity = memory.with(fixed({53, 52}, 2), number({19, 14}), fixed(22, 1), result);
inline constexpr Layout getfiberid = identity.with(fixed(23, 1));

// Category 7.
inline constexpr Layout barrier = syncs.with(number({58, 55}), fixed(49, 1), field(global, 54), field(local, 53),
                                             field(reads, 52), field(writes, 51));
inline constexpr Layout cache = syncs.with(number({58, 49}));
inline constexpr Layout alias =
    syncs.with(number({58, 55}), fixed(54, 1), field(scope, {49, 47}), field(type, 50), field(count, {43, 40}), result,
               slot(1, Part::move_source, {31, 0}, {52, 51}));

// clang-format off
/// In the order of `Format`, for a6xx.
inline constexpr const Layout* by_format[] = {  // NOLINT(modernize-avoid-c-arrays)
    &flow, &branch1, &branch2, &brac, &brax, &jump, &kill, &getlast,
    &mov, &swz, &gat, &sct, &movmsk,
    &alu1, &alu2, &compare, &bary, &flat,
    &alu3, &shift3, &dot, &wmm,
    &special,
    &texture, &tcinv, &broadcast, &quad,
    &ldg, &ldg_a6, &ldg_k, &local_load, &ldlv, &stg, &stg_a6, &local_store, &stc, &stsc, &resinfo, &atomic_l, &atomic_g,
    &buffer, &buffer, &atomic_b, &resinfo_b, &ldc, &ldc_k, &identity,
    &barrier, &cache, &alias,
};
// clang-format on
static_assert(sizeof by_format / sizeof(void*) == static_cast<std::size_t>(Format::pseudo));
}  // namespace layouts

/// The opcode must not be a pseudo instruction.
constexpr const Layout& layout_of(Opcode opcode, Generation generation) {
  const bool is_a6xx = generation == Generation::a6xx;
  switch (opcode) {
    case Opcode::isam: return layouts::isam;
    case Opcode::dsxpp_1:
    case Opcode::dsypp_1: return layouts::fine_derivative;
    case Opcode::quad_shuffle_brcst: return layouts::quad_broadcast;
    case Opcode::ldg_a: return is_a6xx ? layouts::ldg_a6 : layouts::ldg_a7;
    case Opcode::stg_a: return is_a6xx ? layouts::stg_a6 : layouts::stg_a7;
    case Opcode::getfiberid: return layouts::getfiberid;
    default: return *layouts::by_format[static_cast<std::size_t>(info(opcode).format)];
  }
}

/// Whether a generation has bits for an opcode, even if some of its chips cannot run it.
constexpr bool is_encodable(Opcode opcode, Generation generation) {
  return !is_pseudo(opcode) && (generation == Generation::a7xx || exists(opcode, a660));
}

/// Whether a slot has the one width that bits of the word give to all sources.
constexpr bool is_sized_source(const Instruction& instruction, std::size_t slot) {
  const Category kind = category(instruction.opcode);
  if (slot == 0 || kind < Category::alu2 || kind > Category::texture) return false;
  return kind != Category::texture || slot == 1 || (slot == 2 && instruction.opcode != Opcode::brcst_active);
}

constexpr bool samples_predicate(Opcode opcode) { return opcode == Opcode::predt || opcode == Opcode::predf; }

}  // namespace gpuir::ir3::detail
