#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "gpuir/amd/formats/catalog.hpp"
#include "gpuir/amd/rules.hpp"
#include "gpuir/amd/text/all.hpp"
#include "gpuir/amd/text/dual.hpp"
#include "gpuir/amd/text/mnemonic_table.hpp"

namespace gpuir::amd {
namespace detail::codec {

/// What the suffix of a mnemonic asks for.
struct Suffix {
  enum Length : std::uint8_t { any, narrow, wide };

  std::string_view text;
  Length length = any;
  /// `dpp16` stands for either kind, until a pattern says which.
  Form extension = Form::base;
};

/// Cuts the suffix off `mnemonic`.
inline Suffix take_suffix(std::string_view& mnemonic) {
  Suffix found;
  const auto take = [&](const Suffix& suffix) {
    const std::size_t size = suffix.text.size();
    if (mnemonic.size() < size || !scan::equal(suffix.text, {mnemonic.data() + mnemonic.size() - size, size})) {
      return false;
    }
    mnemonic.remove_suffix(size);
    found = suffix;
    return true;
  };
  take({"_e32", Suffix::narrow}) || take({"_e64", Suffix::wide}) || take({"_e64_dpp", Suffix::wide, Form::dpp16}) ||
      take({"_dpp", Suffix::narrow, Form::dpp16}) || take({"_sdwa", Suffix::narrow, Form::sdwa});
  return found;
}

/// Offers the modifier to the layouts that the instruction could still take. One of SDWA or DPP settles `extension`.
inline void offer_modifier(const Folds<Parsing>& folds, Parsing& p, Form& extension) {
  const auto offer = [&](Format format, Form form) {
    const std::size_t layout = p.is_taken ? Catalog::none : folds.catalog.find(p.instruction.opcode, format, form);
    if (layout == Catalog::none) return;
    folds.run[layout](p);
    if (p.is_taken && form != Form::base) extension = form;
  };

  const bool is_short = p.format() >= Format::vop1 && p.format() <= Format::vopc;
  offer(is_short || can_promote(p) ? Format::vop3 : p.format(), Form::base);
  if (!is_valu(p.format())) return;
  if (extension == Form::base || extension == Form::sdwa) offer(p.format(), Form::sdwa);
  if (extension == Form::base || extension == Form::dpp16) offer(p.format(), Form::dpp16);
  if (extension == Form::dpp8 || (extension != Form::sdwa && !p.has_dpp_pattern)) offer(p.format(), Form::dpp8);
}

[[gnu::cold, gnu::noinline]] inline bool refuse_modifier(Parsing& p) {
  p.text.rewind(p.modifier_start);
  if (!is_letter(p.text.peek()) || is_at_trailing_register(p.text))
    return p.fail("too many operands, or a stray character");
  return p.fail("'" + std::string{p.modifier}, "' is no modifier of this instruction on ", p.target.name);
}

[[gnu::noinline, gnu::flatten]] inline bool parse_modifiers(const Folds<Parsing>& folds, Parsing& p, Form& extension) {
  struct Name {
    const char* data;
    std::size_t size;
  };
  std::array<Name, 16> seen;
  for (auto* end = seen.begin(); !p.text.at_end(); ++end) {
    p.modifier_start = p.text.position();
    p.modifier = p.word();
    const auto is_same = [&](Name name) { return scan::equal({name.data, name.size}, p.modifier); };
    if (end == seen.end() || std::ranges::any_of(seen.begin(), end, is_same)) {
      return p.fail_at(p.modifier_start, p.modifier, " is given twice");
    }
    *end = {p.modifier.data(), p.modifier.size()};
    p.is_taken = false;
    offer_modifier(folds, p, extension);
    if (!p.is_taken) return refuse_modifier(p);
    if (p.error) return false;
    p.has_dst_unused = p.has_dst_unused || scan::equal("dst_unused", p.modifier);
    p.text.accept(',');
  }
  return true;
}

/// Joins `.l` and `.h` with `op_sel:`.
inline bool settle_halves(Parsing& p) {
  if (p.has_op_sel && p.has_whole_half && op_sel_use_of(p).needs_true16) {
    return p.fail_at(0, "this instruction selects halves with .l and .h");
  }
  if ((p.low_halves | p.high_halves) == 0) return true;
  if (p.has_whole_half) return p.fail_at(0, "either all 16-bit VGPRs of an instruction have .l or .h, or none has");
  std::uint8_t& op_sel =
      p.info().has(flag::interpolation) ? p.result.fields.interp.op_sel : p.result.fields.valu.op_sel;
  if (p.has_op_sel && (op_sel & (p.low_halves | p.high_halves)) != p.high_halves) {
    return p.fail_at(0, "op_sel contradicts an operand's .l or .h");
  }
  op_sel |= p.high_halves;
  return true;
}

/// The short forms have no bits for neg and abs, but a float constant can have them worked in.
[[gnu::noinline]] inline bool fold_modifiers_into_constant(Parsing& p) {
  if (!p.has(Place::src0) || p.keeps_modifiers || p.parsed.deferred != Parsed::Deferred::nothing || !can_promote(p))
    return false;
  Operand& source = p.result.slot_data[p.index(Place::src0)];
  const Slot& slot = p.slot(p.index(Place::src0));
  if (source.kind() != Operand::Kind::constant || !source.has(modifier::neg | modifier::abs) ||
      !slot.has(trait::neg_abs) || is_packed(slot.type)) {
    return false;
  }
  const std::uint64_t sign = std::uint64_t{1} << (source.bytes() * 8 - 1);
  const std::uint64_t bits =
      (source.bits64() & ~(source.has(modifier::abs) ? sign : 0)) ^ (source.has(modifier::neg) ? sign : 0);
  const std::optional<Operand> folded = source.bytes() == 8
                                            ? Operand::constant64(bits)
                                            : Operand::constant(static_cast<std::uint32_t>(bits), source.bytes());
  if (folded) source = *folded;
  return folded.has_value();
}

/// Gives a vector instruction the form that its suffix and modifiers ask for, or else its shortest legal one.
inline Violation settle_form(Parsing& p, Suffix suffix) {
  const bool is_long = p.format() == Format::vop3 || p.format() == Format::vop3p || p.format() == Format::vinterp;
  p.result.form = suffix.extension;
  if (suffix.length == Suffix::wide || is_long) {
    if (suffix.extension == Form::dpp16) p.result.form = Form::vop3_dpp16;
    if (suffix.extension == Form::dpp8) p.result.form = Form::vop3_dpp8;
    if (suffix.extension == Form::base && !is_long) p.result.form = Form::vop3;
    return check_rules(p.result, p.target, p.wave);
  }
  const Operand source = p.operand(Place::src0);
  if (suffix.extension == Form::base && source.modifiers() != 0 && fold_modifiers_into_constant(p)) {
    if (!check_rules(p.result, p.target, p.wave)) return {};
    p.result.slot_data[p.index(Place::src0)] = source;
  }
  return suffix.length == Suffix::narrow ? check_rules(p.result, p.target, p.wave)
                                         : select_form(p.result, p.target, p.wave);
}

/// What the modifiers of a vector instruction imply together.
inline bool settle_extension(Parsing& p, Suffix& suffix) {
  if (p.has_sext && suffix.extension == Form::base) suffix.extension = Form::sdwa;
  const bool is_dpp = suffix.extension == Form::dpp16 || suffix.extension == Form::dpp8;
  if (is_dpp && !p.has_dpp_pattern) return p.fail("DPP needs a pattern, such as row_shl:1 or quad_perm:[0,1,2,3]");
  const bool is_long = p.format() == Format::vop3 || p.format() == Format::vop3p;
  if ((scan::equal("_e32", suffix.text) && (suffix.extension != Form::base || is_long || p.has_op_sel)) ||
      (scan::equal("_e64", suffix.text) && suffix.extension != Form::base)) {
    return p.fail_at(0, "the instruction has no ", suffix.text, " form like this");
  }
  if (suffix.extension == Form::sdwa && !p.has_dst_unused && selects_result(p) && !p.info().has(flag::interpolation)) {
    p.result.fields.valu.sdwa.dst_unused = Unused::preserve;
  }
  if (p.has_op_sel && suffix.length == Suffix::any) suffix.length = Suffix::wide;
  return settle_halves(p);
}

}  // namespace detail::codec

/// Reads instructions in LLVM's syntax. It holds a target's table of mnemonics, so make one for many lines.
class Parser {
 public:
  template <const Target& T>
  static Parser of(WaveSize wave = T.default_wave()) {
    return {detail::codec::folds_in<detail::codec::Parsing, T.generation>, T, wave};
  }

  /// Prefer `of`.
  Parser(const detail::codec::Folds<detail::codec::Parsing>& folds, const Target& target, WaveSize wave)
      : folds_(&folds), target_(&target), wave_(wave), mnemonics_(target) {}

  /// Parses one instruction, given without label or comment, into its shortest legal form, and checks every rule.
  /// An error is located on line 1, at its column in `text`.
  [[gnu::noinline, gnu::flatten]] Status parse(std::string_view text, Parsed& parsed,
                                               Resolver* resolver = nullptr) const {
    parsed.deferred = Parsed::Deferred::nothing;
    detail::codec::Parsing p{text, parsed, *target_, wave_, resolver};
    Violation violation;
    if (read(p, violation) && !violation) return {};
    return refusal(p, violation);
  }

 private:
  [[gnu::cold, gnu::noinline]] static Error refusal(detail::codec::Parsing& p, const Violation& violation) {
    if (!violation) return std::move(*p.error);
    const std::uint32_t start =
        violation.slot == Violation::no_slot ? 0 : p.starts[static_cast<std::size_t>(violation.slot)];
    return {ErrorCode::illegal, describe(violation, p.instruction), Location::in_text(1, start + 1)};
  }

  /// Whether the text is well formed. `violation` is then what the rules say of the instruction.
  bool read(detail::codec::Parsing& p, Violation& violation) const {
    using namespace detail::codec;
    std::string_view word = p.peek_word();
    const std::size_t length = word.size();
    Suffix suffix = take_suffix(word);
    std::optional<Opcode> opcode = mnemonics_.find(word);
    if (!opcode && !word.starts_with(dual_prefix)) opcode = find_in_any_case(p, suffix);
    if (!opcode) return !p.error && read_dual(p, violation);

    p.text.advance(length);
    detail::codec::reset(p.result, *opcode);
    p.find_places();
    const bool is_vector = is_valu(p.format());
    if (!is_vector && !suffix.text.empty() && suffix.text != "_e32")
      return p.fail_at(0, "only vector ALU instructions take ", suffix.text);
    if (!parse_operands(p) || (!p.text.at_end() && !parse_modifiers(*folds_, p, suffix.extension)) ||
        !(is_vector ? settle_extension(p, suffix) : finish_operands(p))) {
      return false;
    }
    fill_implicit_slots(p.result, p, wave_);
    violation = is_vector ? settle_form(p, suffix) : check_rules(p.result, *target_, wave_);
    return true;
  }

  /// Gives nothing, and no error, for the first half of a dual instruction.
  [[gnu::noinline]] std::optional<Opcode> find_in_any_case(detail::codec::Parsing& p,
                                                           detail::codec::Suffix& suffix) const {
    using namespace detail::codec;
    std::string lower{p.peek_word().substr(0, longest_mnemonic)};
    for (char& c : lower) c = to_lower(c);
    std::string_view word = lower;
    if (word.starts_with(dual_prefix)) return std::nullopt;
    suffix = take_suffix(word);
    const std::optional<Opcode> opcode = mnemonics_.find(word);
    if (!opcode)
      p.fail(word.empty() ? "expected an instruction" : explain_unknown_mnemonic(word, mnemonics_, *target_));
    return opcode;
  }

  [[gnu::noinline]] bool read_dual(detail::codec::Parsing& p, Violation& violation) const {
    if (!parse_dual(p)) return false;
    fill_implicit_slots(p.result, p, wave_);
    violation = check_rules(p.result, *target_, wave_);
    return true;
  }

  const detail::codec::Folds<detail::codec::Parsing>* folds_;
  const Target* target_;
  WaveSize wave_;
  detail::codec::MnemonicTable mnemonics_;
};

}  // namespace gpuir::amd
