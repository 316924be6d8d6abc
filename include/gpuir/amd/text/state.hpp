#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "gpuir/amd/formats/places.hpp"
#include "gpuir/amd/syntax.hpp"
#include "gpuir/amd/text/scan.hpp"
#include "gpuir/core/text_writer.hpp"

// What the printer and the parser carry through an instruction's operands, and then through the rows of its layout.
namespace gpuir::amd::detail::codec {

using namespace gpuir::detail::lexical;

using Hex = TextWriter::Hex;

class Printing : public Subject {
 public:
  Printing(std::string& text, const Instruction& instruction, const Target& target, Namer* namer)
      : Subject(instruction, target), out(text), namer(namer) {}

  TextWriter out;
  Namer* namer;
  /// Whether 16-bit VGPRs are written with `.l` or `.h`.
  bool shows_halves = false;

  /// Starts an operand.
  TextWriter& next() {
    if (std::exchange(has_operand, true)) out << ',';
    return out << ' ';
  }
  bool has_operand = false;
};

/// A copy of a line with zeros after it, so that scan.hpp can read past its end.
class PaddedLine {
 public:
  explicit PaddedLine(std::string_view line) {
    if (line.size() > sizeof short_ - padding) long_ = std::make_unique<char[]>(line.size() + padding);
    char* const copy = long_ ? long_.get() : short_;
    if (!line.empty()) std::memcpy(copy, line.data(), line.size());
    std::memset(copy + line.size(), 0, padding);
    text_ = {copy, line.size()};
  }
  PaddedLine(const PaddedLine&) = delete;
  PaddedLine& operator=(const PaddedLine&) = delete;

  std::string_view text() const { return text_; }

 private:
  static constexpr std::size_t padding = 2 * sizeof(scan::Block);
  // NOLINTBEGIN(modernize-avoid-c-arrays): left uninitialised.
  char short_[256];
  std::unique_ptr<char[]> long_;
  // NOLINTEND(modernize-avoid-c-arrays)
  std::string_view text_;
};

/// Its functions return false, or nothing, once they have recorded an error.
class Parsing : public Subject {
 public:
  Parsing(std::string_view source, Parsed& parsed, const Target& target, WaveSize wave, Resolver* resolver)
      : Subject(parsed.instruction, target),
        parsed(parsed),
        result(parsed.instruction),
        wave(wave),
        line(source),
        text(line.text()),
        resolver(resolver) {}

  Parsed& parsed;
  InlineInstruction& result;
  WaveSize wave;
  PaddedLine line;
  TextCursor text;
  Resolver* resolver;
  std::optional<Error> error;
  /// Where each slot's text starts, for the messages of the rules.
  std::array<std::uint32_t, InlineInstruction::capacity> starts{};

  /// The modifier that is offered to the rows. The cursor is past its name.
  std::string_view modifier;
  std::size_t modifier_start = 0;
  bool is_taken = false;

  // What the text has said, where the fields cannot show it.
  std::uint8_t low_halves = 0;   ///< `.l`, as bits of `op_sel`.
  std::uint8_t high_halves = 0;  ///< `.h`.
  bool has_whole_half = false;   ///< A 16-bit VGPR with neither.
  bool has_op_sel = false;
  bool has_sext = false;
  bool keeps_modifiers = false;  ///< neg or abs is on an integer in a double's slot, where it is not worked in.
  bool has_dpp_pattern = false;
  bool has_dst_unused = false;
  bool returns = false;  ///< An atomic has `glc`, or a hint that returns.

  /// The text at the cursor, which goes on with zeros past the end of the line.
  const char* here() const { return line.text().data() + text.position(); }
  /// Moves on to `at`, and past any blanks.
  void move_to(const char* at) { text.advance(static_cast<std::size_t>(at - here())); }
  /// As the cursor's own, but quicker.
  std::string_view peek_word() const { return {here(), scan::word_length(here())}; }
  std::string_view word() {
    const std::string_view found = peek_word();
    text.advance(found.size());
    return found;
  }

  /// Claims the offered modifier if it is called `name`.
  [[gnu::always_inline]] bool takes(std::string_view name) {
    if (!scan::equal(name, modifier) || is_taken) return false;
    return is_taken = true;
  }

  /// Only the first error counts.
  [[gnu::cold, gnu::noinline]] bool fail_at(std::size_t position, std::string_view a, std::string_view b = {},
                                            std::string_view c = {}) {
    if (!error) {
      error = Error{ErrorCode::malformed, std::string{a}.append(b).append(c),
                    Location::in_text(1, static_cast<std::uint32_t>(position + 1))};
    }
    return false;
  }
  bool fail(std::string_view a, std::string_view b = {}, std::string_view c = {}) {
    return fail_at(text.position(), a, b, c);
  }

  bool expect(char c) { return text.accept(c) || lacks(c); }

  /// Any expression. With `primary` it stops before a binary operator.
  [[gnu::noinline, gnu::flatten]] std::optional<Expression> expression(bool primary = false) {
    const std::size_t start = text.position();
    const bool negative = text.accept('-');
    if (const std::optional<std::uint64_t> number = text.number(); number && (primary || !is_operator(text.peek()))) {
      return Expression{static_cast<std::int64_t>(negative ? 0 - *number : *number)};
    }
    text.rewind(start);
    return resolved_expression(primary);
  }

  /// An expression whose value is known, from `least` to `most`.
  [[gnu::noinline, gnu::flatten]] std::optional<std::int64_t> integer(std::string_view what, std::int64_t least,
                                                                      std::int64_t most) {
    if (const auto [value, length] = scan::small_number(here());
        length != 0 && value >= least && value <= most && ends_number(here() + length)) {
      text.advance(length);
      return value;
    }
    const std::size_t start = text.position();
    const std::optional<Expression> found = expression();
    if (!found) return std::nullopt;
    if (!found->deferred && found->value >= least && found->value <= most) return found->value;
    out_of_range(start, what, found->deferred, least, most);
    return std::nullopt;
  }

  /// Whether what follows some digits shows at a glance that they are a whole expression.
  static bool ends_number(const char* after) {
    const char c = after[0];
    return c == ',' || c == '\0' || c == ')' || c == ']' || (c == ' ' && (is_letter(after[1]) || after[1] == ':'));
  }

  /// The `:N` of the modifier.
  [[gnu::noinline, gnu::flatten]] std::optional<std::int64_t> argument(std::int64_t least, std::int64_t most) {
    return expect(':') ? integer(modifier, least, most) : std::nullopt;
  }

  /// The modifier's `:[a,b,...]`, of `fewest` to `most` numbers of `width` bits, packed from bit 0 on.
  [[gnu::noinline, gnu::flatten]] std::optional<std::uint32_t> list_argument(unsigned fewest, unsigned most,
                                                                             unsigned width = 1) {
    if (!expect(':') || !expect('[')) return std::nullopt;
    std::uint32_t packed = 0;
    unsigned count = 0;
    do {
      const std::optional<std::int64_t> element = integer(modifier, 0, (1 << width) - 1);
      if (!element) return std::nullopt;
      packed |= static_cast<std::uint32_t>(*element) << width * count++;
    } while (count < most && text.accept(','));
    if (count < fewest ? !expect(',') : !expect(']')) return std::nullopt;
    return packed;
  }

  /// The index of the next word among `names`.
  [[gnu::noinline, gnu::flatten]] std::optional<unsigned> one_of(std::span<const std::string_view> names) {
    const std::string_view found = peek_word();
    for (unsigned i = 0; i < names.size(); ++i) {
      if (!scan::equal(names[i], found) || found.empty()) continue;
      text.advance(found.size());
      return i;
    }
    none_of(names);
    return std::nullopt;
  }

 private:
  [[gnu::cold, gnu::noinline]] bool lacks(char c) { return fail("expected '", {&c, 1}, "'"); }

  [[gnu::cold, gnu::noinline]] void none_of(std::span<const std::string_view> names) {
    std::string known;
    for (const std::string_view name : names) known.append(known.empty() || name.empty() ? "" : ", ").append(name);
    fail("expected one of ", known);
  }

  static bool is_operator(char c) {
    switch (c) {
      case '+':
      case '-':
      case '*':
      case '/':
      case '%':
      case '<':
      case '>':
      case '&':
      case '|':
      case '^':
      case '=':
      case '!':
      case '.': return true;
      default: return false;
    }
  }

  [[gnu::noinline]] std::optional<Expression> resolved_expression(bool primary) {
    struct NoSymbols final : Resolver {
    } no_symbols;
    const std::size_t start = text.position();
    const Result<Expression> found = (resolver != nullptr ? *resolver : no_symbols).expression(text, primary);
    if (found) return *found;
    fail_at(start, found.error().message);
    return std::nullopt;
  }

  [[gnu::cold, gnu::noinline]] void out_of_range(std::size_t start, std::string_view what, bool deferred,
                                                 std::int64_t least, std::int64_t most) {
    fail_at(start, what,
            deferred ? " must be a number that is known here"
                     : " must be " + std::to_string(least) + " to " + std::to_string(most));
  }
};

}  // namespace gpuir::amd::detail::codec
