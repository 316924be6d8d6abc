#include "gpuir/object/assembler/tokens.hpp"

#include <fmt/format.h>

#include <charconv>

namespace gpuir::object::detail {

std::optional<std::string> read_string(TextCursor& text) {
  const std::size_t length = text.peek() == '"' ? string_length(text.rest()) : 0;
  if (length == 0) return std::nullopt;
  std::string value;
  const char* const end = text.rest().data() + length - 1;
  for (const char* next = text.rest().data() + 1; next != end;) {
    const char c = *next++;
    if (c != '\\') {
      value += c;
    } else if (const std::size_t simple = std::string_view{"bfnrt\"\\"}.find(*next); simple != std::string_view::npos) {
      value += "\b\f\n\r\t\"\\"[simple];
      ++next;
    } else {
      std::uint8_t byte = 0;
      const auto [stop, error] = to_lower(*next) == 'x'
                                     ? std::from_chars(next + 1, end, byte, 16)
                                     : std::from_chars(next, next + std::min<std::ptrdiff_t>(3, end - next), byte, 8);
      if (error != std::errc{}) return std::nullopt;
      value += static_cast<char>(byte);
      next = stop;
    }
  }
  text.advance(length);
  return value;
}

std::optional<std::string> read_name(TextCursor& text) {
  if (text.peek() == '"') {
    TextCursor after = text;
    std::optional<std::string> name = read_string(after);
    if (!name || name->empty() || name->find('\0') != std::string::npos) return std::nullopt;
    text = after;
    return name;
  }
  const std::string_view name = leading_name(text.rest());
  if (name.empty() || is_digit(name[0]) || name == ".") return std::nullopt;
  text.advance(name.size());
  return std::string{name};
}

std::string quoted(std::string_view text) {
  std::string result{'"'};
  for (const char c : text) {
    const auto byte = static_cast<std::uint8_t>(c);
    if (c == '"' || c == '\\') result += '\\';
    if (byte < ' ' || byte == 0x7f) {
      result += fmt::format("\\{:03o}", byte);
    } else {
      result += c;
    }
  }
  return result + '"';
}

std::string spelled(std::string_view name) {
  const bool starts_well =
      is_letter(name[0]) || name[0] == '_' || (name[0] == '.' && name.size() > 1 && is_letter(name[1]));
  return starts_well && leading_name(name).size() == name.size() ? std::string{name} : quoted(name);
}

std::string describe_next(const TextCursor& text) {
  return text.at_end() ? "the end of the line" : fmt::format("{:?}", text.rest().substr(0, 24));
}

}  // namespace gpuir::object::detail
