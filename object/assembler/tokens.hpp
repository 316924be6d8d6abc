#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "gpuir/amd/text/scan.hpp"
#include "gpuir/core/text.hpp"

// The names and strings of assembly text.
namespace gpuir::object::detail {

using namespace gpuir::detail::lexical;

constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }
constexpr bool is_name_character(char c) { return is_word_character(c) || c == '.' || c == '$'; }

/// The name characters that `text` starts with.
inline std::string_view leading_name(std::string_view text) {
  namespace scan = amd::detail::scan;
  std::size_t length = 0;
  if (text.size() >= sizeof(scan::Block)) {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size has been checked.
    const auto block = scan::load<scan::Block>(text.data());
    length = scan::first_match(~(scan::word_characters(block) | (block == '.') | (block == '$')));
    if (length != sizeof(scan::Block)) return text.substr(0, length);
  }
  while (length < text.size() && is_name_character(text[length])) ++length;
  return text.substr(0, length);
}

constexpr std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

constexpr bool equals_ignoring_case(std::string_view text, std::string_view lower) {
  return std::equal(text.begin(), text.end(), lower.begin(), lower.end(),
                    [](char a, char b) { return to_lower(a) == b; });
}

inline std::string lower_case(std::string_view text) {
  std::string lower{text};
  for (char& c : lower) c = to_lower(c);
  return lower;
}

/// The length of the double-quoted string that `text` starts with, or 0 if it does not end on this line.
constexpr std::size_t string_length(std::string_view text) {
  for (std::size_t i = 1; i < text.size() && text[i] != '\n' && text[i] != '\r'; ++i) {
    if (text[i] == '"') return i + 1;
    if (text[i] == '\\' && i + 1 < text.size() && (text[i + 1] == '"' || text[i + 1] == '\\')) ++i;
  }
  return 0;
}

/// Reads a double-quoted string with C's escapes. Does not move if there is none, or if it has a bad escape.
std::optional<std::string> read_string(TextCursor& text);

/// Reads a symbol's name, which may be quoted. Does not move if there is none.
std::optional<std::string> read_name(TextCursor& text);

/// The text in double quotes, as read_string() reads it back.
std::string quoted(std::string_view text);

/// A symbol's name, in quotes if it needs them.
std::string spelled(std::string_view name);

/// For a message: the start of what comes next, or "the end of the line".
std::string describe_next(const TextCursor& text);

}  // namespace gpuir::object::detail
