#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpuir/core/error.hpp"
#include "gpuir/core/text.hpp"

namespace gpuir::detail::machine_text {

using namespace gpuir::detail::lexical;

using Names = std::span<const std::string_view>;

template <class... Words>
constexpr std::array<std::string_view, sizeof...(Words)> words(Words... each) {
  return {each...};
}

inline constexpr std::string_view signature_words = "gpuir machine";
inline constexpr unsigned version = 1;

inline constexpr auto stage_names = words("ssa", "allocated", "lowered");

/// A cursor on one line of machine IR text, which keeps the line's first error. After one, what it returns is harmless
/// but means nothing, so a caller need only ask `failed` before it loops or commits.
class Line : public TextCursor {
 public:
  Line(std::string_view text, std::uint32_t number) : TextCursor(text), number_(number) {}

  std::uint32_t line_number() const { return number_; }
  bool failed() const { return error_.has_value(); }
  const std::optional<Error>& error() const { return error_; }

  [[gnu::cold, gnu::noinline]] void fail_at(std::size_t at, std::string_view a, std::string_view b = {},
                                            std::string_view c = {}) {
    constexpr std::size_t longest_quote = 80;
    if (failed()) return;
    error_ = Error{ErrorCode::malformed, std::string{a}.append(b.substr(0, longest_quote)).append(c),
                   Location::in_text(number_, static_cast<std::uint32_t>(at + 1))};
  }
  void fail(std::string_view a, std::string_view b = {}, std::string_view c = {}) { fail_at(position(), a, b, c); }

  void expect(char c) {
    if (!accept(c)) fail("expected '", {&c, 1}, "'");
  }
  void expect_end() {
    if (!at_end()) fail("unexpected '", rest(), "'");
  }

  /// A word and its opening parenthesis.
  bool accept_call(std::string_view function) {
    return peek(function.size()) == '(' && accept_word(function) && accept('(');
  }

  [[gnu::noinline]] std::uint32_t number_up_to(std::uint32_t most) {
    const std::size_t start = position();
    const std::optional<std::uint64_t> value = number();
    if (value && *value <= most) return static_cast<std::uint32_t>(*value);
    fail_at(start, "expected a number from 0 to ", std::to_string(most));
    return 0;
  }

  /// The position of the next word in `names`.
  [[gnu::noinline]] unsigned one_of(Names names) {
    std::string known;
    for (unsigned i = 0; i < names.size(); ++i) {
      if (accept_word(names[i])) return i;
      known.append(i == 0 ? "" : ", ").append(names[i]);
    }
    fail("expected one of ", known);
    return 0;
  }

 private:
  std::uint32_t number_;
  std::optional<Error> error_;
};

/// The lines that hold more than blanks and a comment, one by one.
class Lines {
 public:
  explicit Lines(std::string_view text) : rest_(lexical::without_byte_order_mark(text)) {}

  std::optional<Line> next() {
    while (!rest_.empty()) {
      std::size_t length = 0;
      while (length < rest_.size() && rest_[length] != '\n' && rest_[length] != '\r') ++length;
      const std::string_view whole = rest_.substr(0, length);
      rest_.remove_prefix(length);
      if (!rest_.empty()) rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
      Line line{whole.substr(0, whole.find(';')), ++number_};
      if (!line.at_end()) return line;
    }
    return std::nullopt;
  }

 private:
  std::string_view rest_;
  std::uint32_t number_ = 0;
};

/// A number of at most nine decimal digits that is all of `digits`.
constexpr std::optional<std::uint32_t> decimal(std::string_view digits) {
  if (digits.empty() || digits.size() > 9) return std::nullopt;
  std::uint32_t value = 0;
  for (const char c : digits) {
    if (!is_digit(c)) return std::nullopt;
    value = value * 10 + static_cast<std::uint32_t>(c - '0');
  }
  return value;
}

inline std::uint8_t hex_byte(Line& line, std::size_t ahead) {
  constexpr std::string_view digits = "0123456789abcdef";
  const std::size_t high = digits.find(to_lower(line.peek(ahead)));
  const std::size_t low = digits.find(to_lower(line.peek(ahead + 1)));
  if (high == std::string_view::npos || low == std::string_view::npos) {
    line.fail_at(line.position() + ahead, "expected two hexadecimal digits");
  }
  return static_cast<std::uint8_t>(high * 16 + low);
}

inline std::string quoted(Line& line) {
  std::string text;
  if (line.peek() != '"') line.fail("expected a name in double quotes");
  std::size_t at = 1;
  for (; !line.failed() && line.peek(at) != '"'; ++at) {
    if (at >= line.rest().size()) line.fail("the name has no closing quote; write a semicolon in it as \\3b");
    const bool is_escape = line.peek(at) == '\\';
    text += is_escape ? static_cast<char>(hex_byte(line, at + 1)) : line.peek(at);
    at += is_escape ? 2 : 0;
  }
  if (!line.failed()) line.advance(at + 1);
  return text;
}

/// Appends the rest of a line.
inline void hex_bytes(Line& line, std::vector<std::uint8_t>& bytes) {
  while (!line.at_end() && !line.failed()) {
    bytes.push_back(hex_byte(line, 0));
    if (!line.failed()) line.advance(2);
  }
}

}  // namespace gpuir::detail::machine_text
