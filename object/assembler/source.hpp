#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "gpuir/core/error.hpp"
#include "gpuir/core/text.hpp"

namespace gpuir::object::detail {

inline constexpr std::size_t max_text_size = 256U << 20U;
inline constexpr std::size_t max_expansion_size = 128U << 20U;  ///< All the text that macros and repeats produce.
inline constexpr std::size_t max_expansion_depth = 256;
inline constexpr std::size_t max_errors = 20000;

/// A line without its comments and outer blanks.
struct Statement {
  std::string_view text;

  const char* stray = nullptr;  ///< The first character, outside a string, that no assembly has.
};

/// A place in the text, with the line of a macro's body if the place is that macro's call.
struct Origin {
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::uint32_t macro_line = 0;
};

/// Lines that were set aside to be read later.
struct Body {
  std::string_view text;
  std::uint32_t first_line = 0;
  std::uint32_t end_line = 0;  ///< One past the last.

  /// What one copy counts toward `max_expansion_size`. Reading a line takes time, however short it is.
  std::uint64_t cost() const { return text.size() + std::uint64_t{32} * (end_line - first_line); }
};

/// Hands out statements from a stack of texts, the file and the expansions within it, and collects the errors.
class Source {
 public:
  explicit Source(std::string_view text);

  /// Whether the innermost text has a line left. A repeated text starts over as often as it was asked to.
  bool has_line() { return !stopped_ && (frames_.back().position < frames_.back().text.size() || start_over()); }
  /// There must be a line. The statement lives until the next call.
  Statement statement();
  /// There must be a line. It comes as it is, but for its line break.
  std::string_view raw_line();

  /// Takes the lines up to the directive that closes a block, which is dropped. Blocks nest.
  std::optional<Body> take_block(std::span<const std::string_view> openers, std::span<const std::string_view> closers);

  /// Reads part of the current text `count` times, which is at least 1.
  void repeat(Body body, std::uint64_t count);
  /// Reads `text` next, which is one or more filled-in copies of `body`. Errors in a macro are located at its call.
  void expand(std::string text, Body body, bool is_macro);
  /// Whether `size` more bytes of expansion are within the limit. If not, reading stops with an error.
  bool afford(std::uint64_t size);
  /// Leaves the innermost text.
  void pop() { frames_.pop_back(); }
  std::size_t depth() const { return frames_.size(); }

  /// `place` points into the last statement.
  Origin origin(const char* place) const {
    if (const std::optional<Origin>& call = frames_.back().call) return {call->line, call->column, line_};
    return {line_, static_cast<std::uint32_t>(place - line_start_ + 1)};
  }
  Origin origin() const { return origin(start_); }
  Origin origin(const TextCursor& text) const {
    return origin(text.rest().data());  // NOLINT(bugprone-suspicious-stringview-data-usage): a place, not a string.
  }
  /// Always returns false. Each line has one error at most, however often it is read.
  bool error(Origin origin, std::string message, ErrorCode code = ErrorCode::malformed);
  /// Reads no further.
  void stop() { stopped_ = true; }
  bool stopped() const { return stopped_; }
  bool has_errors() const { return !errors_.empty(); }
  /// In the order of the text.
  Errors take_errors();

 private:
  struct Frame {
    std::string_view text;
    std::uint32_t first_line = 1;
    std::uint32_t end_line = 0;  ///< Where the numbers start over.
    std::uint64_t repeats_left = 0;
    std::unique_ptr<std::string> storage{};
    bool is_macro = false;
    std::optional<Origin> call{};  ///< Of the outermost macro around it.
    std::size_t position = 0;
    std::uint32_t line = first_line;  ///< The one at `position`.
  };

  bool start_over();
  Statement statement_with_specials(std::size_t position);
  void push(Frame frame);
  void end_line(std::size_t position);
  std::size_t blank_out_comment(std::size_t copied, std::size_t position);

  std::vector<Frame> frames_;
  std::string scratch_;  ///< A line that has block comments, with blanks for them.
  const char* line_start_ = nullptr;
  const char* start_ = nullptr;
  std::uint32_t line_ = 1;
  std::uint64_t budget_ = max_expansion_size;
  bool stopped_ = false;
  Errors errors_;
  std::size_t error_count_ = 0;
  std::unordered_set<std::uint64_t> bad_lines_;
};

}  // namespace gpuir::object::detail
