#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace gpuir {

enum class ErrorCode : std::uint8_t {
  malformed,    ///< The input breaks the syntax or the rules of its format.
  unsupported,  ///< The input is valid, but gpuir or the target cannot do it.
  illegal,      ///< An instruction or program breaks a rule of the machine.
  limit,        ///< A documented limit of size or nesting, or a register budget, is exceeded.
  fault,        ///< A simulated program did something undefined.
  internal,     ///< gpuir caught itself about to produce wrong code.
};

/// A place in an input: a line and column for text, a byte offset for binaries, or nowhere.
struct Location {
  static constexpr std::uint32_t no_offset = UINT32_MAX;

  std::uint32_t line = 0;  ///< From 1; 0 if the input is not text.
  std::uint32_t column = 0;
  std::uint32_t offset = no_offset;

  static constexpr Location in_text(std::uint32_t line, std::uint32_t column) { return {line, column, no_offset}; }
  static constexpr Location at_byte(std::uint32_t offset) { return {0, 0, offset}; }
  friend constexpr bool operator==(Location, Location) = default;
};

/// What a number that an instruction keeps of its source counts.
enum class Places : std::uint8_t { none, lines, bytes };

/// A `place` of 0 is nowhere.
constexpr Location locate(Places places, std::uint32_t place) {
  if (places == Places::none || place == 0) return {};
  return places == Places::lines ? Location::in_text(place, 1) : Location::at_byte(place);
}

struct Error {
  ErrorCode code = ErrorCode::malformed;
  std::string message;  ///< What is wrong, and what would be legal.
  Location location{};
};

using Errors = std::vector<Error>;

/// `file:line:column: error: message`, or `file:byte N: error: message` for a binary.
inline std::string to_string(const Error& error, std::string_view file = "<input>") {
  std::string text{file};
  if (error.location.line != 0) {
    text += ':' + std::to_string(error.location.line) + ':' + std::to_string(error.location.column);
  } else if (error.location.offset != Location::no_offset) {
    text += ":byte " + std::to_string(error.location.offset);
  }
  return text + ": error: " + error.message;
}

/// One line for each error.
inline std::string to_string(const Errors& errors, std::string_view file = "<input>") {
  std::string text;
  for (const Error& error : errors) text += to_string(error, file) + '\n';
  return text;
}

/// Success, or every error that was found.
class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(Error error) { errors_.push_back(std::move(error)); }
  Status(Errors errors) : errors_(std::move(errors)) {}

  explicit operator bool() const { return errors_.empty(); }
  const Errors& errors() const { return errors_; }
  /// The first error. There must be one.
  const Error& error() const { return errors_.front(); }

 private:
  Errors errors_;
};

/// A value, or the errors (at least one) that prevented it.
template <class T>
class [[nodiscard]] Result : public Status {
 public:
  Result(T value) : value_(std::move(value)) {}
  Result(Error error) : Status(std::move(error)) {}
  Result(Errors errors) : Status(std::move(errors)) {}

  explicit operator bool() const { return value_.has_value(); }
  T& operator*() & { return *value_; }
  const T& operator*() const& { return *value_; }
  T&& operator*() && { return *std::move(value_); }
  T* operator->() { return &*value_; }
  const T* operator->() const { return &*value_; }

 private:
  std::optional<T> value_;
};

}  // namespace gpuir
