#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "gpuir/core/cfg.hpp"
#include "gpuir/core/error.hpp"
#include "gpuir/core/fold_case.hpp"
#include "gpuir/core/machine_text/line.hpp"

// What the machine IR texts of all instruction sets share: the first line, values, blocks and edges.
namespace gpuir::detail::machine_text {

inline bool accept_signature(Line& line) { return line.accept_word("gpuir") && line.accept_word("machine"); }

/// What follows the signature on the first line, in lower case; nothing if the text is not machine IR.
inline std::optional<std::string> after_signature(std::string_view text) {
  const std::optional<Line> first = Lines{text}.next();
  const std::string folded = fold_case(first ? first->rest() : "");
  Line line{folded, 1};
  return accept_signature(line) ? std::optional<std::string>{line.rest()} : std::nullopt;
}

/// The first line, up to its target. `example` is what might follow.
inline void expect_signature(Line& line, std::string_view example) {
  if (!accept_signature(line)) line.fail("machine IR text is UTF-8, and starts like 'gpuir machine 1 ", example, "'");
  if (const std::size_t start = line.position(); line.number_up_to(UINT32_MAX) != version) {
    line.fail_at(start, "this release reads version 1 of machine IR text");
  }
}

/// What a first pass over the text has found, so that a name can be used before its definition.
struct Symbols {
  std::unordered_map<std::string_view, BlockId> blocks;
  std::unordered_map<std::string_view, Value> values;

  BlockId block(Line& line) const {
    const auto found = blocks.find(line.peek_word());
    if (found == blocks.end()) line.fail("there is no block '", line.peek_word(), "'");
    line.word();
    return found == blocks.end() ? BlockId{0} : found->second;
  }
};

/// `Dialect` is made from the program and its `Symbols`. It reads a `register_class`, a `property` after its dot, and
/// an `instruction`, which is null after an error.
template <class Program, class Dialect>
class ProgramParser {
 public:
  ProgramParser(Program& program, Errors& errors) : program_(program), errors_(errors) {}

  void parse(const Lines& body) {
    for_each(body, [&](Line& line) { declare(line); });
    if (!errors_.empty()) return;
    create_values();
    Dialect dialect{program_, symbols_};
    for_each(body, [&](Line& line) {
      if (line.accept('.')) {
        dialect.property(line);
      } else if (is_block_header(line)) {
        block_header(line);
      } else if (!current_) {
        line.fail("an instruction must be in a block; start one with 'bb0:'");
      } else if (auto* const instruction = dialect.instruction(line)) {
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
      const Value value{{number.value_or(ValueId::none)}, Dialect::register_class(line)};
      const auto [entry, is_new] = symbols_.values.emplace(word, value);
      if (is_new) declared_.push_back(&entry->second);
      if (entry->second != value) line.fail_at(start, "%", word, " already has another register class");
    }
  }

  // Numbered values keep their numbers, and named ones come after them. Passes have tables by number, so one that is
  // out of all proportion to the text counts as a name.
  void create_values() {
    const std::size_t bound = 65536 + 64 * declared_.size();
    std::vector<RegisterClass> classes;
    for (Value* value : declared_) {
      if (value->id.index >= bound) value->id = {};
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
    auto& block = program_[current_];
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

  Program& program_;
  Errors& errors_;
  Symbols symbols_;
  std::vector<Value*> declared_;
  std::vector<Order> orders_;
  BlockId current_;
};

}  // namespace gpuir::detail::machine_text
