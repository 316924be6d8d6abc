#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gpuir/amd/machine_text/parse_instruction.hpp"
#include "gpuir/amd/machine_text/properties.hpp"
#include "gpuir/amd/machine_text/shader.hpp"
#include "gpuir/core/error.hpp"

namespace gpuir::amd {
namespace detail::text {

/// The lines that hold more than blanks and a comment, one by one.
class Lines {
 public:
  explicit Lines(std::string_view text) : rest_(text) {
    if (constexpr std::string_view byte_order_mark = "\xef\xbb\xbf"; rest_.starts_with(byte_order_mark)) {
      rest_.remove_prefix(byte_order_mark.size());
    }
  }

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

inline bool accept_signature(Line& line) { return line.accept_word("gpuir") && line.accept_word("machine"); }

inline Result<Properties> parse_header(const std::optional<Line>& first) {
  Line line = first.value_or(Line{"", 1});
  if (!accept_signature(line)) line.fail("machine IR text is UTF-8, and starts like 'gpuir machine 1 gfx1100 wave32'");
  if (const std::size_t start = line.position(); line.number_up_to(UINT32_MAX) != version) {
    line.fail_at(start, "this release reads version 1 of machine IR text");
  }
  const Target* const target = find_target(line.peek_word());
  if (target == nullptr) line.fail("unknown target '", line.peek_word(), "'");
  if (line.failed()) return *line.error();
  line.word();
  Properties properties{*target};
  if (!line.at_end()) {
    const std::size_t start = line.position();
    properties.wave = line.one_of(words("wave32", "wave64")) == 0 ? wave32 : wave64;
    if (!target->supports(properties.wave)) line.fail_at(start, target->name, " has only wave64");
  }
  line.expect_end();
  if (line.failed()) return *line.error();
  return properties;
}

class ProgramParser {
 public:
  ProgramParser(Program& program, Errors& errors) : program_(program), errors_(errors) {}

  void parse(const Lines& body) {
    for_each(body, [&](Line& line) { declare(line); });
    if (!errors_.empty()) return;
    create_values();
    InstructionParser instructions{program_, symbols_};
    for_each(body, [&](Line& line) {
      if (line.accept('.')) {
        property(line);
      } else if (is_block_header(line)) {
        block_header(line);
      } else if (!current_) {
        line.fail("an instruction must be in a block; start one with 'bb0:'");
      } else if (Instruction* const instruction = instructions.parse(line)) {
        program_[current_].instructions.push_back(instruction);
      }
      line.expect_end();
    });
    if (errors_.empty()) add_successors();
  }

 private:
  static constexpr std::uint32_t most_values = 1U << 24;
  static constexpr std::size_t most_errors = 100;

  // The successors of a block, where the text gives their order.
  struct Order {
    BlockId block;
    Flow flow;
    BlockList successors;
    Location location;
  };

  template <class Visit>
  void for_each(Lines lines, Visit visit) {
    while (std::optional<Line> line = lines.next()) {
      visit(*line);
      if (line->failed()) errors_.push_back(*line->error());
      if (errors_.size() == most_errors)
        return errors_.push_back({ErrorCode::limit, "too many errors", errors_.back().location});
    }
  }

  static bool is_block_header(TextCursor line) { return line.word().starts_with("bb") && line.peek() == ':'; }

  // Notes a block, and each value that is written with its class.
  void declare(Line& line) {
    if (line.peek() == '.') return;
    if (is_block_header(line)) {
      if (!symbols_.blocks.emplace(line.peek_word(), program_.add_block()).second) {
        line.fail("there is already a block '", line.peek_word(), "'");
      }
      return;
    }
    for (std::size_t at = line.rest().find('%'); at != std::string_view::npos && !line.failed();
         at = line.rest().find('%')) {
      line.advance(at + 1);
      const std::size_t start = line.position();
      const std::string_view word = line.word();
      const std::optional<std::uint32_t> number = decimal(word);
      if (word.empty() || (is_digit(word.front()) &&
                           (number.value_or(most_values) >= most_values || (word.front() == '0' && word.size() > 1)))) {
        line.fail_at(start, "a value has a name, or a decimal number below 16777216 without leading zeros");
      }
      if (!line.accept(':')) continue;
      const Value value{{number.value_or(ValueId::none)}, parse_class(line)};
      const auto [entry, is_new] = symbols_.values.emplace(word, value);
      if (is_new) declared_.push_back(&entry->second);
      if (entry->second != value) line.fail_at(start, "%", word, " already has another register class");
    }
  }

  // Numbered values keep their numbers, and named ones come after them.
  void create_values() {
    std::vector<RegisterClass> classes;
    for (const Value* value : declared_) {
      if (!*value) continue;
      if (value->id.index >= classes.size()) classes.resize(value->id.index + 1);
      classes[value->id.index] = value->register_class;
    }
    for (const RegisterClass register_class : classes) program_.add_value(register_class);
    for (Value* value : declared_) {
      if (!*value) *value = program_.add_value(value->register_class);
    }
  }

  void block_header(Line& line) {
    current_ = symbols_.block(line);
    line.expect(':');
    Block& block = program_[current_];
    while (!line.at_end() && !line.failed()) {
      const Location location = Location::in_text(line.line_number(), static_cast<std::uint32_t>(line.position() + 1));
      enum : std::uint8_t { from, logical_from, linear_from, logical_to, linear_to };
      const unsigned list = line.one_of(words("from", "logical_from", "linear_from", "logical_to", "linear_to"));
      if (list >= logical_to)
        orders_.push_back({current_, list == logical_to ? Flow::logical : Flow::linear, {}, location});
      line.expect('(');
      do {
        const BlockId other = symbols_.block(line);
        if (list == from || list == logical_from) block.logical.predecessors.push_back(other);
        if (list == from || list == linear_from) block.linear.predecessors.push_back(other);
        if (list >= logical_to) orders_.back().successors.push_back(other);
      } while (!line.failed() && line.accept(','));
      line.expect(')');
    }
  }

  void add_successors() {
    for (BlockId block{0}; block.index < program_.blocks.size(); ++block.index) {
      for (const Flow flow : {Flow::logical, Flow::linear}) {
        for (const BlockId predecessor : program_[block].edges(flow).predecessors) {
          program_[predecessor].edges(flow).successors.push_back(block);
        }
      }
    }
    for (Order& order : orders_) {
      BlockList& implied = program_[order.block].edges(order.flow).successors;
      std::vector<BlockId> sorted{order.successors.begin(), order.successors.end()};
      std::sort(sorted.begin(), sorted.end());
      if (std::equal(sorted.begin(), sorted.end(), implied.begin(), implied.end())) {
        implied = std::move(order.successors);
      } else {
        errors_.push_back(
            {ErrorCode::malformed, "the successors must be the blocks that come from this one", order.location});
      }
    }
  }

  static std::uint8_t hex_byte(Line& line, std::size_t ahead) {
    constexpr std::string_view digits = "0123456789abcdef";
    const std::size_t high = digits.find(to_lower(line.peek(ahead)));
    const std::size_t low = digits.find(to_lower(line.peek(ahead + 1)));
    if (high == std::string_view::npos || low == std::string_view::npos) {
      line.fail_at(line.position() + ahead, "expected two hexadecimal digits");
    }
    return static_cast<std::uint8_t>(high * 16 + low);
  }

  static std::string quoted(Line& line) {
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

  void property(Line& line) {
    Kernel& kernel = program_.kernel;
    if (line.accept_word("name")) {
      kernel.name = quoted(line);
    } else if (line.accept_word("workgroup_size")) {
      for (std::uint32_t& size : kernel.workgroup_size) size = line.number_up_to(UINT32_MAX);
    } else if (line.accept_word("argument")) {
      kernel.arguments.push_back({static_cast<KernelArgument::Kind>(line.one_of(argument_kind_names)), quoted(line),
                                  line.number_up_to(UINT32_MAX), line.number_up_to(UINT32_MAX)});
    } else if (line.accept_word("constant_data")) {
      while (!line.at_end() && !line.failed()) {
        kernel.constant_data.push_back(hex_byte(line, 0));
        if (!line.failed()) line.advance(2);
      }
    } else if (!parse_shader_line(line, kernel.shader)) {
      bool is_known = false;
      for_each_setting(program_, [&]<class Member>(std::string_view setting, Member& member, Names names) {
        if (is_known || !line.accept_word(setting)) return;
        is_known = true;
        member = static_cast<Member>(names.empty() ? line.number_up_to(UINT32_MAX) : line.one_of(names));
      });
      if (!is_known) line.fail("unknown property '.", line.peek_word(), "'");
    }
  }

  Program& program_;
  Errors& errors_;
  Symbols symbols_;
  std::vector<Value*> declared_;
  std::vector<Order> orders_;
  BlockId current_;
};

}  // namespace detail::text

/// Whether `text` starts as machine IR text does, in whatever version.
inline bool is_machine_text(std::string_view text) {
  std::optional<detail::text::Line> first = detail::text::Lines{text}.next();
  return first && detail::text::accept_signature(*first);
}

/// Reads what `to_machine_text` writes; see docs/machine-ir.md. It checks only the syntax: the program may be illegal.
/// Each instruction's `origin` is its line.
inline Result<Program> parse_machine_text(std::string_view text) {
  detail::text::Lines lines{text};
  const Result<Properties> properties = detail::text::parse_header(lines.next());
  if (!properties) return properties.errors();
  Program program{*properties};
  Errors errors;
  detail::text::ProgramParser{program, errors}.parse(lines);
  if (!errors.empty()) return errors;
  return program;
}

}  // namespace gpuir::amd
