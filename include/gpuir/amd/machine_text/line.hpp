#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "gpuir/amd/machine_text/names.hpp"
#include "gpuir/core/error.hpp"
#include "gpuir/core/text.hpp"

namespace gpuir::amd::detail::text {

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

}  // namespace gpuir::amd::detail::text
