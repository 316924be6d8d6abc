#include "gpuir/object/assembler/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "gpuir/amd/text/scan.hpp"
#include "gpuir/core/text.hpp"
#include "gpuir/object/assembler/tokens.hpp"

namespace gpuir::object::detail {
namespace {

namespace scan = amd::detail::scan;

/// Whether a character could end a statement, start a comment or a string, or be no assembly. It also takes blocks.
/// The quotes and `#` are one range, whose `$`, `%` and `&` do no harm.
constexpr auto is_special(auto c) {
  return ((static_cast<decltype(c)>(c - ' ') > '~' - ' ') & (c != '\t')) |
         (static_cast<decltype(c)>(c - '"') <= '\'' - '"') | (c == ';') | (c == '/');
}

/// The first special character from `position` on, or the end.
[[gnu::always_inline]] inline std::size_t next_special(std::string_view text, std::size_t position) {
  for (; position + sizeof(scan::Block) <= text.size(); position += sizeof(scan::Block)) {
    const auto specials = is_special(scan::load<scan::Block>(text.data() + position));
    if (scan::any_match(specials)) return position + scan::first_match(specials);
  }
  while (position < text.size() && is_special(static_cast<std::uint8_t>(text[position])) == 0) ++position;
  return position;
}

constexpr bool is_line_break(char c) { return c == '\n' || c == '\r'; }

/// The length of a character constant such as `';'`, or 1 if the quote starts none.
constexpr std::size_t character_length(std::string_view text) {
  const std::size_t last = text.size() > 1 && text[1] == '\\' ? 3 : 2;
  return last < text.size() && text[last] == '\'' && !is_line_break(text[last - 1]) ? last + 1 : 1;
}

}  // namespace

Source::Source(std::string_view text) {
  text = gpuir::detail::lexical::without_byte_order_mark(text);
  frames_.push_back({text});
  const auto refuse = [this](std::string message, ErrorCode code) {
    error({1, 1}, std::move(message), code);
    stop();
  };
  if (text.size() > max_text_size) refuse("the text is larger than 256 MiB", ErrorCode::limit);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    refuse("the text is UTF-16; save it as UTF-8", ErrorCode::malformed);
  if (text.substr(0, 256).find('\0') != std::string_view::npos) {
    refuse("this is a binary or UTF-16 file, not assembly text in UTF-8", ErrorCode::malformed);
  }
}

bool Source::start_over() {
  Frame& frame = frames_.back();
  if (frame.repeats_left == 0) return false;
  --frame.repeats_left;
  frame.position = 0;
  return !frame.text.empty();
}

/// Moves to the line after the one that holds `position`.
void Source::end_line(std::size_t position) {
  Frame& frame = frames_.back();
  const std::string_view text = frame.text;
  while ((position = next_special(text, position)) < text.size() && !is_line_break(text[position])) ++position;
  if (position + 1 < text.size() && text[position] == '\r' && text[position + 1] == '\n') ++position;
  frame.position = std::min(position + 1, text.size());
  if (++frame.line == frame.end_line) frame.line = frame.first_line;
}

/// Copies the line from `copied` up to the block comment at `position`, and returns where the comment ends.
std::size_t Source::blank_out_comment(std::size_t copied, std::size_t position) {
  Frame& frame = frames_.back();
  scratch_.append(frame.text.substr(copied, position - copied));
  const std::size_t close = frame.text.find("*/", position + 2);
  if (close == std::string_view::npos) {
    error(frame.call.value_or(Origin{frame.line, static_cast<std::uint32_t>(scratch_.size() + 1)}),
          "this comment has no closing */");
    return frame.text.size();
  }
  const std::string_view comment = frame.text.substr(position, close + 2 - position);
  const auto breaks = static_cast<std::uint32_t>(std::count(comment.begin(), comment.end(), '\n'));
  frame.line += breaks;
  const bool starts_here = breaks != 0 && scratch_.find_last_not_of(" \t") == std::string::npos;
  if (starts_here) {
    line_ = frame.line;
    scratch_.clear();
  }
  scratch_.append(comment.size() - (starts_here ? comment.rfind('\n') + 1 : 0), ' ');
  return close + 2;
}

Statement Source::statement() {
  Frame& frame = frames_.back();
  const std::size_t end = next_special(frame.text, frame.position);
  line_ = frame.line;
  if (end == frame.text.size() || frame.text[end] != '\n') return statement_with_specials(end);
  line_start_ = &frame.text[frame.position];
  const std::string_view line = trimmed({line_start_, end - frame.position});
  start_ = line.data();
  frame.position = end + 1;
  if (++frame.line == frame.end_line) frame.line = frame.first_line;
  return {line};
}

/// The first special character is at `position`.
Statement Source::statement_with_specials(std::size_t position) {
  const Frame& frame = frames_.back();
  const std::string_view text = frame.text;
  scratch_.clear();
  std::size_t copied = frame.position;  // What lies before it is in `scratch_`.
  std::size_t stray = std::string_view::npos;

  bool has_hash = false;
  for (; position < text.size(); position = next_special(text, position)) {
    const char c = text[position];
    const std::string_view rest = text.substr(position);
    if (is_line_break(c) || c == ';' || rest.starts_with("//")) break;
    if (c == '#' && !std::exchange(has_hash, true) &&
        trimmed(text.substr(frame.position, position - frame.position)).empty())
      break;
    if (rest.starts_with("/*")) {
      copied = position = blank_out_comment(copied, position);
    } else if (const std::size_t length = c == '"' ? string_length(rest) : 1; length == 0) {
      position = std::min(text.find_first_of("\r\n", position), text.size());
    } else {
      if (c < ' ' || c > '~') stray = std::min(stray, scratch_.size() + position - copied);
      position += c == '\'' ? character_length(rest) : length;
    }
  }
  std::string_view line = text.substr(copied, position - copied);
  if (!scratch_.empty()) line = scratch_.append(line);
  end_line(position);
  line_start_ = line.data();
  const Statement result{trimmed(line), stray < line.size() ? line.data() + stray : nullptr};
  start_ = result.text.data();
  return result;
}

std::string_view Source::raw_line() {
  const Frame& frame = frames_.back();
  const std::string_view rest = frame.text.substr(frame.position);
  const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
  line_ = frame.line;
  line_start_ = start_ = line.data();
  end_line(frame.position + line.size());
  return line;
}

std::optional<Body> Source::take_block(std::span<const std::string_view> openers,
                                       std::span<const std::string_view> closers) {
  const Origin opening = origin();
  const Frame& frame = frames_.back();
  const std::size_t start = frame.position;
  const std::uint32_t first_line = frame.line;
  for (std::size_t depth = 1; frame.position < frame.text.size();) {
    const std::size_t end = frame.position;
    const std::uint32_t end_line = frame.line;
    const std::string_view name = leading_name(statement().text);
    const auto is_name = [name](std::string_view directive) { return equals_ignoring_case(name, directive); };
    if (std::any_of(openers.begin(), openers.end(), is_name)) ++depth;
    if (std::any_of(closers.begin(), closers.end(), is_name) && --depth == 0) {
      return Body{frame.text.substr(start, end - start), first_line, end_line};
    }
  }
  error(opening, fmt::format("this block has no {}", closers[0]));
  return std::nullopt;
}

bool Source::afford(std::uint64_t size) {
  if (size > budget_) {
    error(origin(), "macros and repeats expand to more than 128 MiB of text, or 4 million lines", ErrorCode::limit);
    stop();
  }
  budget_ -= std::min(size, budget_);
  return !stopped_;
}

void Source::push(Frame frame) {
  if (frames_.size() > max_expansion_depth) {
    error(origin(), fmt::format("macros and repeats nest more than {} deep", max_expansion_depth), ErrorCode::limit);
    stop();
  }
  if (stopped_) return;
  if (frame.is_macro || frames_.back().call) frame.call = origin();
  frames_.push_back(std::move(frame));
}

void Source::repeat(Body body, std::uint64_t count) {
  if (!body.text.empty() && afford(std::min(count, max_expansion_size + 1) * body.cost()))
    push({body.text, body.first_line, body.end_line, count - 1});
}

void Source::expand(std::string text, Body body, bool is_macro) {
  auto storage = std::make_unique<std::string>(std::move(text));
  const std::string_view view = *storage;
  push({view, body.first_line, body.end_line, 0, std::move(storage), is_macro});
}

bool Source::error(Origin origin, std::string message, ErrorCode code) {
  if (stopped_) return false;
  if (bad_lines_.insert(std::uint64_t{origin.line} << 32U | origin.macro_line).second || code == ErrorCode::limit) {
    if (origin.macro_line != 0) message += fmt::format(" (in a macro, on line {})", origin.macro_line);
    errors_.push_back({code, std::move(message), Location::in_text(origin.line, origin.column)});
  }
  if (++error_count_ == max_errors) {
    errors_.push_back(
        {ErrorCode::limit, "too many errors; stopped here", Location::in_text(origin.line, origin.column)});
    stop();
  }
  return false;
}

Errors Source::take_errors() {
  std::vector<std::pair<std::uint32_t, std::uint32_t>> order;
  order.reserve(errors_.size());
  for (std::uint32_t i = 0; i < errors_.size(); ++i) order.emplace_back(errors_[i].location.line, i);
  std::sort(order.begin(), order.end());
  Errors sorted;
  for (const auto& [line, index] : order) sorted.push_back(std::move(errors_[index]));
  return sorted;
}

}  // namespace gpuir::object::detail
