#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "gpuir/amd/formats/extensions.hpp"
#include "gpuir/amd/formats/interpolation.hpp"
#include "gpuir/amd/formats/vop3p.hpp"
#include "gpuir/amd/text/controls.hpp"
#include "gpuir/amd/text/operands.hpp"

// The vector ALU's modifiers that have a syntax of their own.
namespace gpuir::amd::detail::codec {

template <auto... Path>
void apply(const OmodField<Path...>& field, Bits /*bits*/, Printing& p) {
  const auto value = static_cast<Omod>(field.get(p.instruction.fields));
  if (value != Omod::none) p.out << (value == Omod::mul2 ? " mul:2" : value == Omod::mul4 ? " mul:4" : " div:2");
}

[[gnu::noinline]] inline std::optional<Omod> parse_omod(Parsing& p) {
  const bool divides = p.takes("div");
  const std::optional<std::int64_t> factor = divides || p.takes("mul") ? p.argument(1, divides ? 2 : 4) : std::nullopt;
  if (!factor) return std::nullopt;
  if (*factor == 3) p.fail_at(p.modifier_start, "mul must be 1, 2 or 4");
  return *factor == 1 ? Omod::none : divides ? Omod::div2 : *factor == 2 ? Omod::mul2 : Omod::mul4;
}

template <auto... Path>
void apply(const OmodField<Path...>& field, Bits /*bits*/, Parsing& p) {
  if (!scan::equal("mul", p.modifier) && !scan::equal("div", p.modifier)) return;
  if (const std::optional<Omod> value = parse_omod(p)) field.set(p.result.fields, static_cast<std::int64_t>(*value));
}

/// Text never depends on the wave size for this.
inline OpSelUse op_sel_use_of(const Subject& subject) {
  return op_sel_use(subject.instruction.opcode, subject.target, wave64);
}

/// How many entries of VOP3's `op_sel:[...]` come before the result's. The sum of `v_fmac_f16` has one, unused.
inline unsigned op_sel_sources(const Subject& subject, OpSelUse use) {
  const bool accumulates = subject.info().format == Format::vop2 && subject.info().signature.tied_operand() >= 0;
  return (use.bits & 4) != 0 || accumulates ? 3 : std::min(subject.source_count(), 3U);
}

[[gnu::noinline]] inline void print_op_sel(Printing& p, unsigned op_sel) {
  if (op_sel == 0 || p.is_short_valu()) return;
  const OpSelUse use = op_sel_use_of(p);
  if ((op_sel & ~use.bits) != 0) return print_list(p, "op_sel", op_sel, 4);
  switch (use.meaning) {
    case OpSelUse::named_halves: return;
    case OpSelUse::lane_controls: return print_list(p, "op_sel", op_sel, 2);
    case OpSelUse::swap_controls:
      p.out << ((op_sel & 2) != 0 ? " bound_ctrl:1" : "") << ((op_sel & 1) != 0 ? " fi:1" : "");
      return;
    case OpSelUse::source_byte: p.out << " byte_sel:" << unsigned{source_byte(op_sel)}; return;
    case OpSelUse::result_byte: p.out << " byte_sel:" << op_sel / 4; return;
    default: break;
  }
  const unsigned sources = op_sel_sources(p, use);
  // LLVM wants the entry of the sum of `v_fmac_f16` to repeat the result's.
  if (sources > p.source_count() && p.info().format == Format::vop2 && op_sel >= 8) op_sel |= 4;
  // LLVM lists a compare's result, but not with DPP.
  const bool lists_result = !is_compare(p) || (is_written(p, 0) && p.instruction.form == Form::vop3);
  print_list(p, "op_sel", (op_sel & 7) | (op_sel >> 3) << sources, sources + (lists_result ? 1 : 0));
}

[[gnu::noinline]] inline void parse_op_sel_bits(Parsing& p, std::uint8_t& op_sel) {
  const OpSelUse use = op_sel_use_of(p);
  if (use.meaning == OpSelUse::swap_controls) {
    if ((p.takes("fi") || p.takes("bound_ctrl")) && p.argument(0, 1) == 1)
      op_sel |= permlane_controls(p.modifier == "fi", p.modifier != "fi");
  } else if (use.meaning == OpSelUse::source_byte || use.meaning == OpSelUse::result_byte) {
    const auto byte = static_cast<unsigned>(p.takes("byte_sel") ? p.argument(0, 3).value_or(0) : 0);
    op_sel |= use.meaning == OpSelUse::source_byte ? source_byte(byte) : result_byte(byte);
  } else if (use.meaning != OpSelUse::nothing && use.meaning != OpSelUse::named_halves && p.takes("op_sel")) {
    const std::uint32_t list = p.list_argument(1, 4).value_or(0);
    const unsigned sources = op_sel_sources(p, use);
    if (list >> (sources + 1) != 0) p.fail_at(p.modifier_start, "op_sel selects an operand that the instruction lacks");
    op_sel = static_cast<std::uint8_t>((list & ((1U << sources) - 1)) | (list >> sources) << 3);

    if (sources > p.source_count() && p.info().format == Format::vop2) op_sel &= 0b1011;
    p.has_op_sel = true;
  }
}

inline void parse_op_sel(Parsing& p, std::uint8_t& op_sel) {
  const auto is = [&](std::string_view name) { return scan::equal(name, p.modifier); };
  if (is("op_sel") || is("byte_sel") || is("fi") || is("bound_ctrl")) parse_op_sel_bits(p, op_sel);
}

inline void apply(const OpSel& /*field*/, Bits /*bits*/, Printing& p) {
  if (const unsigned op_sel = p.instruction.fields.valu.op_sel; op_sel != 0) print_op_sel(p, op_sel);
}
inline void apply(const OpSel& /*field*/, Bits /*bits*/, Parsing& p) { parse_op_sel(p, p.result.fields.valu.op_sel); }

inline void apply(const InterpOpSel& /*field*/, Bits /*bits*/, Printing& p) {
  print_op_sel(p, p.instruction.fields.interp.op_sel);
}
inline void apply(const InterpOpSel& /*field*/, Bits /*bits*/, Parsing& p) {
  parse_op_sel(p, p.result.fields.interp.op_sel);
}

[[gnu::noinline]] inline void apply(const TruthTable& /*field*/, Bits /*bits*/, Printing& p) {
  const unsigned table = p.instruction.fields.valu.bitop3;
  if (table > 10) p.out << " bitop3:" << Hex{table};
  if (table != 0 && table <= 10) p.out << " bitop3:" << table;
}

inline void apply(const TruthTable& /*field*/, Bits /*bits*/, Parsing& p) {
  if (p.takes("bitop3")) p.result.fields.valu.bitop3 = static_cast<std::uint8_t>(p.argument(0, 255).value_or(0));
}

/// Bit i says whether source i has `modifier`.
inline unsigned sources_with(const Subject& subject, unsigned modifier) {
  unsigned sources = 0;
  for (unsigned i = 0; i < 3; ++i) sources |= subject.operand(Place::src0 + i).has(modifier) ? 1U << i : 0;
  return sources;
}

[[gnu::noinline]] inline void apply(const PackedLists& /*field*/, Bits /*bits*/, Printing& p) {
  const ValuFields& fields = p.instruction.fields.valu;
  const bool has_key = op_sel_use_of(p).meaning == OpSelUse::index_key;
  const auto print = [&](std::string_view name, unsigned value, unsigned usual) {
    const unsigned count = (value ^ usual) >> p.source_count() != 0 ? 3 : std::min(p.source_count(), 3U);
    if (value != usual) print_list(p, name, value, count);
  };
  if (has_key && fields.op_sel != 0) p.out << " index_key:" << unsigned{fields.op_sel};
  if (!has_key) print("op_sel", fields.op_sel, 0);
  print("op_sel_hi", fields.op_sel_hi, has_packed_modifiers(p) ? 7 : 0);
  if (!has_packed_modifiers(p)) return;
  print("neg_lo", sources_with(p, modifier::neg), 0);
  print("neg_hi", sources_with(p, modifier::abs), 0);
}

[[gnu::noinline]] inline void parse_negation_list(Parsing& p, unsigned modifier) {
  const std::uint32_t list = p.list_argument(1, 4).value_or(0);
  for (unsigned i = 0; i < p.source_count(); ++i) {
    Operand& source = p.result.slot_data[p.index(Place::src0 + i)];
    if ((list >> i & 1) != 0) source = source.with_modifiers(source.modifiers() | modifier);
  }
}

[[gnu::noinline]] inline void apply(const PackedLists& /*field*/, Bits /*bits*/, Parsing& p) {
  if (has_packed_modifiers(p) && p.takes("neg_lo")) return parse_negation_list(p, modifier::neg);
  if (has_packed_modifiers(p) && p.takes("neg_hi")) return parse_negation_list(p, modifier::abs);
  const OpSelUse use = op_sel_use(p.instruction.opcode, p.target, p.wave);
  ValuFields& fields = p.result.fields.valu;
  if (use.meaning == OpSelUse::index_key && p.takes("index_key"))
    fields.op_sel = static_cast<std::uint8_t>(p.argument(0, use.bits).value_or(0));
  if (use.meaning != OpSelUse::packed || !(p.takes("op_sel") || p.takes("op_sel_hi"))) return;
  // Entries past the last source mean nothing.
  std::uint8_t& selects = p.modifier == "op_sel" ? fields.op_sel : fields.op_sel_hi;
  selects = static_cast<std::uint8_t>((p.list_argument(1, 4).value_or(0) & use.bits) | (selects & ~use.bits));
}

[[gnu::noinline]] inline void apply(const Dpp16Pattern& /*field*/, Bits /*bits*/, Printing& p) {
  const std::uint32_t control = p.instruction.fields.valu.dpp.control;
  if (control <= 0xff) return print_list(p, "quad_perm", control, 4, 2);
  const dpp::detail::Pattern* const pattern = dpp::detail::find_pattern(control, p.target);
  if (pattern == nullptr) {
    p.out << " dpp_ctrl:" << Hex{control};
    return;
  }
  p.out << ' ' << pattern->name;
  if (pattern->last != 0) p.out << ':' << control - pattern->control + pattern->first;
}

[[gnu::noinline]] inline std::optional<std::uint32_t> parse_dpp16_pattern(Parsing& p) {
  if (p.takes("quad_perm")) return p.list_argument(4, 4, 2);
  std::optional<std::int64_t> argument;
  for (const dpp::detail::Pattern& pattern : dpp::detail::patterns) {
    if (p.takes(pattern.name)) {
      if (!p.target.has(pattern.feature)) p.fail_at(p.modifier_start, p.target.name, " has no ", pattern.name);
      argument = pattern.last == 0 ? 0 : p.argument(0, INT32_MAX);
    }
    const bool is_named = argument && scan::equal(pattern.name, p.modifier);
    if (is_named && pattern.with(static_cast<unsigned>(*argument)) != dpp::invalid)
      return pattern.with(static_cast<unsigned>(*argument));
  }
  if (argument) p.fail_at(p.modifier_start, p.modifier, " does not take this number");
  return std::nullopt;
}

[[gnu::noinline]] inline void set_dpp_pattern(Parsing& p, std::optional<std::uint32_t> control) {
  if (!control) return;
  if (std::exchange(p.has_dpp_pattern, true)) p.fail_at(p.modifier_start, "an instruction takes one DPP pattern");
  p.result.fields.valu.dpp.control = *control;
}

inline void apply(const Dpp16Pattern& /*field*/, Bits /*bits*/, Parsing& p) {
  set_dpp_pattern(p, parse_dpp16_pattern(p));
}

inline void apply(const Dpp8Pattern& /*field*/, Bits /*bits*/, Printing& p) {
  print_list(p, "dpp8", p.instruction.fields.valu.dpp.control, 8, 3);
}

inline void apply(const Dpp8Pattern& /*field*/, Bits /*bits*/, Parsing& p) {
  if (p.takes("dpp8")) set_dpp_pattern(p, p.list_argument(8, 8, 3));
}

inline void apply(const BoundControl& field, Bits /*bits*/, Parsing& p) {
  if (p.takes(field.name) && p.argument(0, 1)) p.result.fields.valu.dpp.bound_ctrl = true;
}

inline void apply(const Dpp8FetchInactive& field, Bits /*bits*/, Parsing& p) {
  if (p.takes(field.name)) p.result.fields.valu.dpp.fetch_inactive = p.argument(0, 1) == 1;
}

inline constexpr std::string_view channel_names = "xyzw";

/// `attr3.y`, as an operand.
[[gnu::noinline]] inline void print_attribute(Printing& p) {
  const InterpFields& fields = p.instruction.fields.interp;
  p.next() << "attr" << unsigned{fields.attribute} << '.' << (fields.channel < 4 ? channel_names[fields.channel] : '?');
}

[[gnu::noinline]] inline bool parse_attribute(Parsing& p) {
  const std::size_t start = p.text.position();
  const std::string_view word = p.text.word();
  const std::uint64_t number = TextCursor{word.starts_with("attr") ? word.substr(4) : ""}.number().value_or(UINT64_MAX);
  const std::string_view letter = p.text.accept('.') ? p.text.word() : "";
  if (number > 63 || letter.size() != 1 || channel_names.find(letter[0]) == std::string_view::npos) {
    return p.fail_at(start, "expected an attribute from attr0.x to attr63.w");
  }
  p.result.fields.interp.attribute = static_cast<std::uint8_t>(number);
  p.result.fields.interp.channel = static_cast<std::uint8_t>(channel_names.find(letter[0]));
  p.text.accept(',');
  return true;
}

/// VINTRP's attribute stands after the first source.
inline bool has_attribute(const Subject& subject) {
  return subject.info().has(flag::interpolation) && subject.format() != Format::vinterp;
}

inline void print_valu_operands(Printing& p) {
  const std::size_t split = has_attribute(p) ? p.index(Place::src0) + 1 : p.instruction.slot_count();
  print_slots(p, 0, split);
  if (has_attribute(p)) print_attribute(p);
  print_slots(p, split, p.instruction.slot_count());
}

inline Operand vcc_of(WaveSize wave) { return Operand::physical(reg::vcc, lane_mask_class(wave)); }

/// Those outside brackets in the rest of a `PaddedLine`, up to `most`.
inline unsigned count_commas(const char* at, unsigned most) {
  unsigned commas = 0;
  for (int depth = 0; commas < most;) {
    const auto block = scan::load<scan::Block>(at);
    const std::size_t plain = scan::first_match(((block < '0') & (block != ' ')) | (block == '[') | (block == ']'));
    at += plain;
    if (plain == sizeof block) continue;
    const char c = *at++;
    if (c == '\0') break;
    depth += c == '[' || c == '(' ? 1 : c == ']' || c == ')' ? -1 : 0;
    commas += c == ',' && depth == 0 ? 1 : 0;
  }
  return commas;
}

/// The text may leave out the `vcc` that a compare writes, the one that `v_cndmask_b32` reads, and those of a carry.
inline bool parse_valu_operands(Parsing& p) {
  const std::size_t count = p.instruction.slot_count();
  if (has_attribute(p)) {
    const std::size_t split = p.index(Place::src0) + 1;
    return parse_slots(p, 0, split) && parse_attribute(p) && parse_slots(p, split, count);
  }
  if (p.format() == Format::vop2 && p.has(Place::src2) && !p.has(Place::carry_out)) {
    if (!parse_slots(p, 0, p.index(Place::src2))) return false;
    if (p.text.rest().starts_with("vcc") || is_at_register(p.text) || p.text.peek() == '%')
      return parse_slots(p, p.index(Place::src2), count);
    p.result.slot_data[p.index(Place::src2)] = vcc_of(p.wave);
    return true;
  }
  if (p.format() == Format::vop2 && p.has(Place::carry_out) && count_commas(p.here(), 3) == 2) {
    for (const Place place : {Place::carry_out, Place::src2}) {
      if (p.has(place)) p.result.slot_data[p.index(place)] = vcc_of(p.wave);
    }
    return parse_slot(p, 0) && parse_slots(p, p.index(Place::src0), p.index(Place::src1) + 1);
  }
  if (p.format() != Format::vopc || !is_written(p, 0)) return parse_slots(p, 0, count);

  const bool omits_result = count_commas(p.here(), 2) == 1;
  if (omits_result) p.result.slot_data[0] = vcc_of(p.wave);
  return parse_slots(p, omits_result ? 1 : 0, count);
}

}  // namespace gpuir::amd::detail::codec
