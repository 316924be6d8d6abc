#include "gpuir/object/shapes/outline.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>

#include "gpuir/amd/constants.hpp"
#include "gpuir/amd/text/scan.hpp"
#include "gpuir/core/text.hpp"
#include "gpuir/core/text_writer.hpp"

namespace gpuir::object::detail {
namespace {

using namespace gpuir::detail::lexical;

namespace scan = amd::detail::scan;

/// It also takes blocks.
constexpr auto is_register_letter(auto c) { return (c == 'v') | (c == 's') | (c == 'a'); }

/// A decimal or hexadecimal number of up to 32 bits that is a whole operand or argument. Null if there is none.
const char* read_constant(const char* at, bool is_hex, std::uint32_t& number) {
  if (!is_hex && at[0] == '0' && is_digit(at[1])) return nullptr;
  const unsigned base = is_hex ? 16 : 10;
  const char* const first = at + (is_hex ? 2 : 0);
  std::uint64_t value = 0;
  at = first;
  for (unsigned digit = 0; (digit = digit_values[static_cast<unsigned char>(*at)]) < base; ++at) {
    value = value * base + digit;
  }
  number = static_cast<std::uint32_t>(value);
  return at != first && at - first <= 10 && value == number && (*at == ',' || *at == ' ' || *at == '\0') ? at : nullptr;
}

/// Copies whole blocks, so up to one more is read and overwritten.
char* copy_piece(char* to, const char* from, std::size_t size) {
  for (std::size_t done = 0; done == 0 || done < size; done += sizeof(scan::Block)) {
    std::memcpy(to + done, from + done, sizeof(scan::Block));
  }
  return to + size;
}

}  // namespace

bool Outline::could_be_inline(std::uint32_t number) {
  const amd::detail::InlineFloat& odd = amd::detail::inline_floats.back();
  const bool is_round_float = number % 128 == 0 && number >= odd.f16;
  const bool is_small_negative = (number & 0xfff0U) == 0xfff0;
  return is_round_float || is_small_negative || number == odd.f16 || number == odd.bf16 || number == odd.f32 ||
         number == odd.f64 >> 32U;
}

/// Gives the text after the number, or null if it stays in the key.
inline const char* Outline::take_number(const char* at) {
  Kind kind = Kind::single;
  std::uint32_t number = 0;
  std::uint32_t more = 0;
  if (at[-1] == ' ' || at[-1] == ':') {
    // Of the modifiers, only `offset`, `offset0` and `offset1` vary much.
    if (at[-1] == ':' && at[-2] != 't' && at[-3] != 't') return nullptr;
    const bool is_hex = at[0] == '0' && at[1] == 'x';
    at = read_constant(at, is_hex, number);
    if (at == nullptr || (number > 64 && could_be_inline(number))) return nullptr;
    kind = number <= 64 ? (is_hex ? Kind::small_hex : Kind::small) : is_hex ? Kind::large_hex : Kind::large;
  } else {
    const scan::SmallNumber first = scan::small_number(at);
    const bool is_range = at[-1] == '[';
    if (first.length == 0 || (is_range && is_register_letter(at[-2]) == 0)) return nullptr;
    number = first.value;
    at += first.length;
    if (is_range) {
      const scan::SmallNumber last = scan::small_number(at + 1);
      more = last.value - first.value;
      if (*at != ':' || last.length == 0 || more >= 32) return nullptr;
      at += 1 + last.length;
      kind = Kind::range;
    }
    if (is_word_character(*at)) return nullptr;
  }
  gaps_[count_] = {static_cast<std::uint8_t>(key_size_), kind};
  numbers_[count_++] = number;
  key_[key_size_] = static_cast<char>(kind);
  key_[key_size_ + 1] = static_cast<char>(more);
  key_size_ += kind == Kind::range ? 2 : 1;
  return at;
}

[[gnu::flatten]] bool Outline::read(std::string_view line) {
  if (line.size() > max_length) return false;
  // With zeros on both sides.
  std::array<char, sizeof(scan::Block) + max_length + padding> padded;
  char* const first = padded.data() + sizeof(scan::Block);
  std::memset(padded.data(), 0, sizeof(scan::Block));
  std::copy(line.begin(), line.end(), first);
  std::memset(first + line.size(), 0, padding);

  key_size_ = count_ = 0;
  const char* at = first;
  while (true) {
    const auto block = scan::load<scan::Block>(at);
    const auto before = scan::load<scan::Block>(at - 1);
    const auto may_open = is_register_letter(before) | (before == ' ') | (before == '[') | (before == ':');
    const std::size_t plain = scan::first_match(((block - '0' < 10) & may_open) | (block < '\t'));
    std::memcpy(&key_[key_size_], &block, sizeof block);
    key_size_ += plain;
    at += plain;
    if (plain == sizeof block) continue;
    if (!is_digit(*at) || count_ == max_numbers) break;
    if (const char* const after = take_number(at)) {
      at = after;
    } else {
      key_[key_size_++] = *at++;
    }
  }
  std::memset(&key_[key_size_], 0, 8);  // For `hash`.
  return at == first + line.size();
}

std::uint64_t Outline::hash() const {
  std::uint64_t hash = 0;
  for (std::size_t at = 0; at < key_size_; at += 8) {
    hash = (std::rotl(hash, 23) ^ scan::load<std::uint64_t>(&key_[at])) * 0x9e3779b97f4a7c15;
  }
  return hash;
}

[[gnu::flatten]] void Outline::print(std::string& text, std::string_view key, std::span<const Gap> gaps,
                                     const std::uint32_t* numbers) {
  constexpr std::size_t longest_gap = 2 * TextWriter::longest_unsigned + 1;
  std::array<char, max_length + max_numbers * longest_gap + padding> line;
  char* at = line.data();
  std::size_t copied = 0;
  for (const Gap& gap : gaps) {
    const std::uint32_t number = *numbers++;
    at = copy_piece(at, key.data() + copied, gap.position - copied);
    copied = gap.position + 1U;
    if (gap.kind == Kind::small_hex || gap.kind == Kind::large_hex) {
      at = std::copy_n("0x", 2, at);
      at = std::to_chars(at, at + 8, number, 16).ptr;
    } else {
      at = TextWriter::write_decimal(at, number);
    }
    if (gap.kind == Kind::range) {
      *at = ':';
      at = TextWriter::write_decimal(at + 1, number + static_cast<std::uint8_t>(key[copied++]));
    }
  }
  at = copy_piece(at, key.data() + copied, key.size() - copied);
  text.append(line.data(), static_cast<std::size_t>(at - line.data()));
}

}  // namespace gpuir::object::detail
