#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "gpuir/amd/text/state.hpp"

namespace gpuir::amd::detail::codec {

struct RegisterName {
  std::string_view name;
  Register first;
  unsigned dwords;  ///< 0 if it reads as any size.
};

/// The first name of a register is the one that is printed.
// clang-format off
inline constexpr std::array<RegisterName, 38> register_names{{
    {"vcc",          reg::vcc,          2}, {"vcc_lo",          reg::vcc,          1}, {"vcc_hi",          reg::vcc_hi,           1},
    {"exec",         reg::exec,         2}, {"exec_lo",         reg::exec,         1}, {"exec_hi",         reg::exec_hi,          1},
    {"m0",           reg::m0,           1}, {"null",            reg::null,         0},
    {"flat_scratch", reg::flat_scratch, 2}, {"flat_scratch_lo", reg::flat_scratch, 1}, {"flat_scratch_hi", reg::flat_scratch + 1, 1},
    {"xnack_mask",   reg::xnack_mask,   2}, {"xnack_mask_lo",   reg::xnack_mask,   1}, {"xnack_mask_hi",   reg::xnack_mask + 1,   1},
    {"tba",          reg::tba,          2}, {"tba_lo",          reg::tba,          1}, {"tba_hi",          reg::tba + 1,          1},
    {"tma",          reg::tma,          2}, {"tma_lo",          reg::tma,          1}, {"tma_hi",          reg::tma + 1,          1},

    {"src_shared_base",          reg::shared_base,          0}, {"shared_base",          reg::shared_base,          0},
    {"src_shared_limit",         reg::shared_limit,         0}, {"shared_limit",         reg::shared_limit,         0},
    {"src_private_base",         reg::private_base,         0}, {"private_base",         reg::private_base,         0},
    {"src_private_limit",        reg::private_limit,        0}, {"private_limit",        reg::private_limit,        0},
    {"src_pops_exiting_wave_id", reg::pops_exiting_wave_id, 0}, {"pops_exiting_wave_id", reg::pops_exiting_wave_id, 0},
    {"src_vccz",                 reg::vccz,                 0}, {"vccz",                 reg::vccz,                 0},
    {"src_execz",                reg::execz,                0}, {"execz",                reg::execz,                0},
    {"src_scc",                  reg::scc,                  0}, {"scc",                  reg::scc,                  0},
    {"src_lds_direct",           reg::lds_direct,           1}, {"lds_direct",           reg::lds_direct,           1},
}};
// clang-format on

/// Registers that are written with a number.
struct RegisterBank {
  std::string_view prefix;
  Register first;
  unsigned count;
};

inline constexpr std::array<RegisterBank, 5> register_banks{{
    {"v", reg::vgpr(0), 256},
    {"s", reg::sgpr(0), 106},
    {"a", reg::agpr(0), 256},
    {"ttmp", reg::ttmp(0), 16},
    {"acc", reg::agpr(0), 256},
}};

/// The most that `write_numbers` overwrites.
inline constexpr std::size_t longest_numbers = 3 + 2 * TextWriter::longest_unsigned;

/// `7` or `[4:7]`.
inline char* write_numbers(char* at, unsigned number, unsigned dwords) {
  if (dwords == 1) return TextWriter::write_decimal(at, number);
  *at = '[';
  at = TextWriter::write_decimal(at + 1, number);
  *at = ':';
  at = TextWriter::write_decimal(at + 1, number + dwords - 1);
  *at = ']';
  return at + 1;
}

inline void print_numbers(TextWriter& out, unsigned number, unsigned dwords) {
  out.write(longest_numbers, [&](char* at) { return write_numbers(at, number, dwords); });
}

[[gnu::noinline]] inline void print_register(TextWriter& out, Register first, unsigned dwords) {
  for (const RegisterBank& bank : register_banks) {
    const unsigned number = first.index() - bank.first.index();
    if (number < bank.count) return print_numbers(out << bank.prefix, number, dwords);
  }
  for (const RegisterName& special : register_names) {
    if (special.first.index() == first.index() && (special.dwords == dwords || special.dwords == 0)) {
      out << special.name;
      return;
    }
  }
  // No target has it; the rules say so.
  print_numbers(out << 's', first.index(), dwords);
}

/// The bank of `v7` or `v[4:7]`; null for any other text.
inline const RegisterBank* bank_at(const TextCursor& text) {
  if (!is_letter(text.peek())) return nullptr;
  for (const RegisterBank& bank : register_banks) {
    if (text.peek() != bank.prefix[0] || (bank.prefix.size() > 1 && !text.rest().starts_with(bank.prefix))) continue;
    std::size_t end = bank.prefix.size();
    if (text.peek(end) == '[' || (text.peek(end) == ' ' && text.peek(end + 1) == '[')) return &bank;
    while (is_digit(text.peek(end))) ++end;
    if (end != bank.prefix.size() && !is_word_character(text.peek(end))) return &bank;
  }
  return nullptr;
}

inline const RegisterName* special_register_at(const TextCursor& text) {
  if (!is_letter(text.peek())) return nullptr;
  const std::string_view word = text.peek_word();
  for (const RegisterName& special : register_names) {
    if (special.name[0] == word[0] && special.name == word) return &special;
  }
  return nullptr;
}

[[gnu::noinline]] inline bool is_at_register(const TextCursor& text) {
  return bank_at(text) != nullptr || special_register_at(text) != nullptr || text.peek() == '[';
}

inline std::optional<Operand> parse_numbered_register(Parsing& p, const RegisterBank& bank) {
  const std::size_t start = p.text.position();
  p.text.advance(bank.prefix.size());
  unsigned first = 0;
  unsigned dwords = 1;
  if (p.text.accept('[')) {
    const auto low = p.integer("the register's number", 0, bank.count - 1);
    if (!low) return std::nullopt;
    const auto high = p.text.accept(':') ? p.integer("the last register's number", *low, *low + 31) : low;
    if (!high || !p.expect(']')) return std::nullopt;
    first = static_cast<unsigned>(*low);
    dwords = static_cast<unsigned>(*high - *low + 1);
  } else {
    std::size_t length = 0;
    for (; is_digit(p.text.peek(length)) && first < bank.count; ++length) {
      first = first * 10 + static_cast<unsigned>(p.text.peek(length) - '0');
    }
    p.text.advance(length);
  }
  if (first + dwords <= bank.count) return physical(bank.first + first, dwords);
  p.fail_at(start, "these registers end at ", bank.prefix, std::to_string(bank.count - 1));
  return std::nullopt;
}

/// `v7` or `s[4:5]` with plain numbers, or one of the first special registers. Moves `at` past it, but does not look at
/// what follows. Anything else gives `Operand{}`.
inline Operand scan_common_register(const char*& at) {
  const bool is_vector = at[0] == 'v';
  const bool is_range = at[1] == '[';
  const scan::SmallNumber first = scan::small_number(at + (is_range ? 2 : 1));
  if ((is_vector || at[0] == 's') && first.length != 0) {
    scan::SmallNumber last = first;
    at += 1 + first.length;
    if (is_range) {
      last = scan::small_number(at + 2);
      if (at[1] != ':' || last.length == 0 || at[2 + last.length] != ']' || last.value - first.value >= 32) return {};
      at += 3 + last.length;
    }
    if (last.value >= (is_vector ? register_banks[0].count : register_banks[1].count)) return {};
    const unsigned dwords = last.value - first.value + 1;
    return Operand::physical(is_vector ? reg::vgpr(first.value) : reg::sgpr(first.value),
                             is_vector ? vector_class(dwords) : scalar_class(dwords));
  }
  if (!is_vector && at[0] != 'e' && at[0] != 'm') return {};
  const std::string_view word{at, scan::word_length(at)};
  for (const RegisterName& special : std::span{register_names}.first<7>()) {
    if (!scan::equal(special.name, word)) continue;
    at += word.size();
    return physical(special.first, special.dwords);
  }
  return {};
}

/// `natural_dwords` is the size of `null` and the like. Gives nothing and no error if the text is no register.
inline std::optional<Operand> parse_plain_register(Parsing& p, unsigned natural_dwords) {
  if (const RegisterBank* const bank = bank_at(p.text)) return parse_numbered_register(p, *bank);
  const RegisterName* const special = special_register_at(p.text);
  if (special == nullptr) return std::nullopt;
  p.text.advance(special->name.size());
  return physical(special->first, special->dwords != 0 ? special->dwords : natural_dwords != 0 ? natural_dwords : 1);
}

/// `[s4, s5]`, after its bracket.
inline std::optional<Operand> parse_register_list(Parsing& p) {
  Operand tuple;
  do {
    const std::size_t start = p.text.position();
    const std::optional<Operand> next = parse_plain_register(p, 1);
    const unsigned count = tuple.is_none() ? 0 : tuple.dwords();
    const auto follows = [&] {
      // The numbers of the IR run on from one bank into the next.
      const Register reg = next->reg();
      return reg == tuple.reg() + count && next->file() == tuple.file() && reg != reg::vcc && reg != reg::ttmp(0) &&
             reg != reg::m0;
    };
    if (!next || next->dwords() != 1 || count == 32 || (count != 0 && !follows())) {
      p.fail_at(start, "a list takes at most 32 single registers, each the one after the last");
      return std::nullopt;
    }
    tuple = physical(count == 0 ? next->reg() : tuple.reg(), count + 1);
  } while (p.text.accept(','));
  return p.expect(']') ? std::optional{tuple} : std::nullopt;
}

[[gnu::noinline]] inline std::optional<Operand> parse_register(Parsing& p, unsigned natural_dwords) {
  return p.text.accept('[') ? parse_register_list(p) : parse_plain_register(p, natural_dwords);
}

/// After the operands, `scc` and `a16` are modifiers.
inline bool is_at_trailing_register(const TextCursor& text) {
  return is_at_register(text) && text.peek_word() != "scc" && text.peek_word() != "a16";
}

}  // namespace gpuir::amd::detail::codec
