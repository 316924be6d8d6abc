#pragma once

#include <bit>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "gpuir/amd/implicit.hpp"
#include "gpuir/amd/machine_text/immediates.hpp"
#include "gpuir/amd/machine_text/names.hpp"
#include "gpuir/amd/program.hpp"
#include "gpuir/amd/rules.hpp"
#include "gpuir/core/machine_text/parse.hpp"

namespace gpuir::amd::detail::text {

/// `s1`, `v4`, or `v2b` for a size in bytes.
inline RegisterClass parse_class(Line& line) {
  constexpr unsigned most_bytes = 128;
  const std::size_t start = line.position();
  const std::string_view word = line.word();
  const std::size_t file = word.size() < 2 ? std::string_view::npos : file_letters.find(word.front());
  if (file != std::string_view::npos) {
    const bool in_bytes = word.back() == 'b';
    const std::uint32_t bytes =
        decimal(word.substr(1, word.size() - (in_bytes ? 2 : 1))).value_or(0) * (in_bytes ? 1 : 4);
    if (bytes != 0 && bytes <= most_bytes) return {static_cast<RegisterFile>(file), static_cast<std::uint8_t>(bytes)};
  }
  line.fail_at(start, "expected a register class of up to 32 dwords, such as s1, v4 or v2b");
  return {};
}

class InstructionParser {
 public:
  InstructionParser(Program& program, const Symbols& symbols) : program_(program), symbols_(symbols) {
    opcodes_.reserve(opcode_count);
    for (std::size_t i = 0; i < opcode_count; ++i)
      opcodes_.emplace(name(static_cast<Opcode>(i)), static_cast<Opcode>(i));
  }

  /// Null after an error.
  Instruction* parse(Line& line) {
    slots_.clear();
    Instruction head{.origin = line.line_number()};
    if (line.rest().find('=') != std::string_view::npos) {
      slot_list(line, head);
      line.expect('=');
    }
    head.definition_count = static_cast<std::uint16_t>(slots_.size());
    const bool has_form = operation(line, head);
    // `scc` is a register before it is a field.
    if (!line.at_end() && find_field(line.peek_word()).value_or(Field::scc) == Field::scc) slot_list(line, head);
    while (!line.at_end() && !line.failed()) field(line, head);
    if (line.failed()) return nullptr;
    add_implicit_slots(head);
    head.operand_count = static_cast<std::uint16_t>(slots_.size() - head.definition_count);
    head.slot_data = slots_.data();
    Instruction* const instruction = program_.clone(head);
    if (!has_form) static_cast<void>(select_form(*instruction, program_.target(), program_.wave()));
    return instruction;
  }

 private:
  static constexpr std::size_t most_slots = 60'000;

  Opcode opcode(Line& line) const {
    const auto found = opcodes_.find(line.peek_word());
    if (found == opcodes_.end())
      line.fail("unknown opcode '", line.peek_word(), "'; machine IR uses the names of GFX11");
    line.word();
    return found == opcodes_.end() ? Opcode::p_use : found->second;
  }

  // Returns whether the text gives the form.
  bool operation(Line& line, Instruction& head) const {
    head.opcode = opcode(line);
    head.fields = default_fields(head.opcode);
    if (line.accept('.')) {
      head.form = static_cast<Form>(line.one_of(form_names));
    } else if (line.accept(':')) {
      line.expect(':');
      head.form = Form::vopd;
      head.fields = {.vopd = {opcode(line)}};
    } else {
      return false;
    }
    return true;
  }

  // Text may leave out the implicit slots at the end of either list.
  void add_implicit_slots(Instruction& head) {
    if (is_pseudo(head.opcode) || head.form == Form::vopd) return;
    const Signature& wanted = signature(head.opcode);
    const auto operand_for = [&](const Slot& slot) {
      head.slot_data = slots_.data();
      return implicit_operand(head, slot, program_.target(), program_.wave());
    };
    while (head.definition_count < wanted.definition_count &&
           wanted.definition(head.definition_count).fixed != Fixed::none) {
      const Operand definition = operand_for(wanted.definition(head.definition_count));
      slots_.insert(slots_.begin() + head.definition_count++, definition);
    }
    if (head.definition_count != wanted.definition_count) return;
    while (slots_.size() < wanted.slot_count()) {
      const Slot& slot = wanted.slot(slots_.size());
      if (!slot.is_implicit() || (slot.is_tied() && slots_.front().is_value())) return;
      slots_.push_back(operand_for(slot));
    }
  }

  static std::optional<Field> find_field(std::string_view word) {
    for (std::size_t i = 0; i < std::size(field_names); ++i) {
      if (word == field_names[i]) return static_cast<Field>(i);
    }
    return std::nullopt;
  }

  static void field(Line& line, Instruction& head) {
    const std::size_t start = line.position();
    const std::string_view word = line.word();
    for (std::size_t bit = 0; bit < promise_names.size(); ++bit) {
      if (word != promise_names[bit]) continue;
      head.promises |= static_cast<std::uint8_t>(1U << bit);
      return;
    }
    const std::optional<Field> which = find_field(word);
    std::int64_t value = 1;
    if (which && line.accept(':')) {
      if (const Names names = value_names(*which); !names.empty()) {
        value = line.one_of(names);
      } else {
        value = line.accept('-') ? -std::int64_t{line.number_up_to(UINT32_MAX)} : line.number_up_to(UINT32_MAX);
      }
    }
    if (word.empty()) return line.expect_end();
    const FieldWrite outcome = which ? set_field(head, *which, value) : FieldWrite::no_such_field;
    if (outcome == FieldWrite::no_such_field) line.fail_at(start, "this opcode has no field '", word, "'");
    if (outcome == FieldWrite::does_not_fit) line.fail_at(start, "the value does not fit the field '", word, "'");
  }

  void slot_list(Line& line, const Instruction& head) {
    do {
      if (slots_.size() == most_slots) line.fail("an instruction has at most 60,000 definitions and operands");
      const Slot* const wanted = operand_slot(head, slots_.size());
      const bool is_spelt = wanted != nullptr && is_symbolic(wanted->role) &&
                            line.peek(line.peek_word().size()) == '(' && line.peek_word() != "lit";
      slots_.push_back(is_spelt ? parse_symbolic(line, head.opcode, wanted->role, program_.target())
                                : slot(line, constant_type(head, slots_.size())));
    } while (!line.failed() && line.accept(','));
  }

  Operand slot(Line& line, Type type) const {
    const bool neg_call = line.accept_call("neg");
    const bool negates = neg_call || (!is_digit(line.peek(1)) && line.accept('-'));
    const bool absolute = line.accept('|');
    const bool extends = line.accept_call("sext");
    const Operand operand = bare_slot(line, type);
    if (extends) line.expect(')');
    if (absolute) line.expect('|');
    if (neg_call) line.expect(')');
    return operand.with_modifiers((negates ? modifier::neg : 0) | (absolute ? modifier::abs : 0) |
                                  (extends ? modifier::sext : 0));
  }

  Operand bare_slot(Line& line, Type type) const {
    if (line.accept('%')) return value(line);
    if (line.peek() == '-' || is_digit(line.peek())) return constant(line, type);
    if (line.accept_call("lit")) {
      const Operand forced = constant(line, type).as_literal();
      line.expect(')');
      return forced;
    }
    if (line.accept_word("off")) return {};
    if (line.accept_word("undef")) {
      line.expect(':');
      return Operand::undefined(parse_class(line));
    }
    if (line.peek_word().starts_with("bb")) return Operand::label(symbols_.block(line));
    const Operand named = physical_register(line);
    return line.accept(':') ? Operand::physical(named.reg(), parse_class(line)) : named;
  }

  Operand value(Line& line) const {
    const std::size_t start = line.position();
    const std::string_view word = line.word();
    const auto found = symbols_.values.find(word);
    if (found == symbols_.values.end()) {
      line.fail_at(start, "%", word, " has no register class anywhere; define it as in %x:v1");
      return {};
    }
    Operand operand = Value{found->second.id, line.accept(':') ? parse_class(line) : found->second.register_class};
    if (line.accept('@')) {
      const std::size_t register_start = line.position();
      const bool is_range = line.peek(line.peek_word().size()) == '[';
      const Operand where = physical_register(line);
      if (is_range && where.dwords() != operand.dwords()) {
        line.fail_at(register_start, "the register and the value differ in size");
      }
      operand.set_register(where.reg());
    }
    return operand;
  }

  static Operand physical_register(Line& line) {
    Operand operand = whole_register(line);
    if (line.accept('.')) operand.set_register(Register::at(operand.reg().index(), line.number_up_to(3)));
    return operand;
  }

  static Operand whole_register(Line& line) {
    const std::size_t start = line.position();
    const std::string_view word = line.word();
    for (const NamedRegister& named : named_registers) {
      if (word == named.name) return physical(named.first, named.dwords);
    }
    for (const RegisterRange& range : register_ranges) {
      if (!word.starts_with(range.prefix)) continue;
      if (const auto number = decimal(word.substr(range.prefix.size())); number && *number < range.count) {
        return physical(Register::at(range.first + *number));
      }
      if (word != range.prefix || !line.accept('[')) continue;
      const unsigned first = line.number_up_to(range.count - 1);
      line.expect(':');
      const unsigned last = line.number_up_to(first + 31);
      line.expect(']');
      if (last >= first) return physical(Register::at(range.first + first), last - first + 1);
    }
    line.fail_at(start, "expected a value, a register, a number or a block, found '", word.empty() ? line.rest() : word,
                 "'");
    return physical(reg::null);
  }

  static Operand constant(Line& line, Type type) {
    const std::size_t start = line.position();
    const bool is_negative = line.accept('-');
    std::optional<Operand> constant;
    if (line.peek(line.peek_word().size()) == '.') {
      const std::string_view rest = line.rest();
      double number = 0;
      const auto [end, problem] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
      line.advance(static_cast<std::size_t>(end - rest.data()));
      if (problem == std::errc{})
        constant = float_constant(std::bit_cast<std::uint64_t>(is_negative ? -number : number), type);
    } else if (const std::optional<std::uint64_t> magnitude = line.number()) {
      const unsigned bytes = line.accept(':') ? 1U << line.one_of(constant_size_names) : constant_bytes(type);
      if (*magnitude <= INT64_MAX || (bytes == 8 && !is_negative)) {
        constant = integer_constant(static_cast<std::int64_t>(is_negative ? 0 - *magnitude : *magnitude), bytes);
      }
    }
    if (!constant)
      line.fail_at(start, "expected a number that this operand holds exactly; write its bits in hexadecimal");
    return constant.value_or(Operand::constant(0));
  }

  Program& program_;
  const Symbols& symbols_;
  std::unordered_map<std::string_view, Opcode> opcodes_;
  std::vector<Operand> slots_;
};

}  // namespace gpuir::amd::detail::text
