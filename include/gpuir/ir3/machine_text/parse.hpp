#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpuir/core/error.hpp"
#include "gpuir/core/machine_text/parse.hpp"
#include "gpuir/ir3/parser.hpp"
#include "gpuir/ir3/program.hpp"
#include "gpuir/ir3/text/directives.hpp"

namespace gpuir::ir3 {
namespace detail::text {

class Dialect final : Resolver {
 public:
  Dialect(Program& program, const gpuir::detail::machine_text::Symbols& symbols)
      : program_(program), symbols_(symbols) {}

  static RegisterClass register_class(Line& line) { return read_class(line); }

  void property(Line& line) {
    if (line.accept_word("stage")) {
      program_.properties.stage = static_cast<Stage>(line.one_of(gpuir::detail::machine_text::stage_names));
    } else if (line.accept_word("spills")) {
      program_.properties.spills = line.number_up_to(UINT32_MAX);
    } else {
      read_directive(line, program_.kernel);
    }
  }

  Instruction* instruction(Line& line) {
    slots_.clear();
    Instruction head = line.rest().starts_with("p_") ? pseudo(line) : encodable(line);
    while (!line.at_end() && !line.failed())
      head.promises |= static_cast<std::uint8_t>(1U << line.one_of(promise_names));
    if (slots_.size() > most_slots) line.fail("an instruction has at most 60000 slots");
    if (line.failed()) return nullptr;
    head.origin = line.line_number();
    head.operand_count = static_cast<std::uint16_t>(slots_.size() - head.definition_count);
    head.slot_data = slots_.data();
    return program_.clone(head);
  }

 private:
  static constexpr std::size_t most_slots = 60000;

  Operand label(Line& line) override { return Operand::label(symbols_.block(line)); }

  Value value(Line& line) override {
    const auto found = symbols_.values.find(line.peek_word());
    if (found == symbols_.values.end()) {
      line.fail("%", line.peek_word(), " has no register class; write it once, as in %x:r1");
      return {};
    }
    line.word();
    return found->second;
  }

  static bool ends_list(const Line& line) {
    for (const std::string_view name : promise_names) {
      if (line.peek_word() == name) return true;
    }
    return line.at_end();
  }

  Instruction encodable(Line& line) {
    const Parsed parsed = read_instruction(line, program_.target().generation, *this);
    const Instruction& read = parsed.instruction;
    slots_.assign(read.slots().begin(), read.slots().end());
    const bool lists = read.opcode == Opcode::end || samples_predicate(read.opcode);
    if (lists ? !ends_list(line) : read.opcode == Opcode::brcst_active && line.accept(',')) {
      if (lists) slots_.clear();
      list(line);
    }
    return read;
  }

  Instruction pseudo(Line& line) {
    Instruction head{.opcode = Opcode::p_start};
    while (line.peek_word() != info(head.opcode).name) {
      head.opcode = static_cast<Opcode>(static_cast<unsigned>(head.opcode) + 1);
      if (static_cast<std::size_t>(head.opcode) < opcode_count) continue;
      line.fail("unknown instruction '", line.peek_word(), "'");
      return {};
    }
    line.word();
    if (!ends_list(line)) list(line);
    if (line.accept('=')) {
      head.definition_count = static_cast<std::uint16_t>(slots_.size());
      if (!ends_list(line)) list(line);
    }
    return head;
  }

  void list(Line& line) {
    do {
      const unsigned modifiers = read_modifiers(line);
      slots_.push_back(listed_operand(line).with_modifiers(modifiers));
    } while (!line.failed() && line.accept(','));
  }

  Operand listed_operand(Line& line) {
    if (line.accept('%')) return read_value(line, *this);
    if (line.accept('#')) return label(line);
    if (line.accept_word("off")) return {};
    if (line.accept_word("undef")) {
      line.expect(':');
      return Operand::undefined(read_class(line));
    }
    const std::optional<Operand> place = read_place(line);
    if (!place) return read_immediate(line, false).operand;
    return place->has_register() && line.accept(':') ? Operand::physical(place->reg(), read_class(line)) : *place;
  }

  Program& program_;
  const gpuir::detail::machine_text::Symbols& symbols_;
  std::vector<Operand> slots_;
};

}  // namespace detail::text

/// Whether `text` starts as machine IR text for an Adreno target does, in whatever version.
inline bool is_machine_text(std::string_view text) {
  const std::string rest = gpuir::detail::machine_text::after_signature(text).value_or("");
  TextCursor line{rest};
  return line.number() && find_target(line.word()) != nullptr;
}

/// Reads what `to_machine_text` writes; see docs/ir3.md. It checks only the syntax: the program may be illegal. Each
/// instruction's `origin` is its line.
inline Result<Program> parse_machine_text(std::string_view text) {
  namespace core = gpuir::detail::machine_text;
  const std::string folded = gpuir::detail::fold_case(text);
  core::Lines lines{folded};
  core::Line header = lines.next().value_or(core::Line{"", 1});
  core::expect_signature(header, "a740");
  const Target* const target = find_target(header.peek_word());
  if (target == nullptr) header.fail("unknown Adreno target '", header.peek_word(), "'");
  header.word();
  header.expect_end();
  if (header.failed()) return *header.error();
  Program program{*target};
  program.properties.places = Places::lines;
  Errors errors;
  core::ProgramParser<Program, detail::text::Dialect>{program, errors}.parse(lines);
  if (!errors.empty()) return errors;
  return program;
}

}  // namespace gpuir::ir3
