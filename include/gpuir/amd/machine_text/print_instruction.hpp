#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "gpuir/amd/implicit.hpp"
#include "gpuir/amd/machine_text/names.hpp"
#include "gpuir/amd/program.hpp"
#include "gpuir/amd/rules.hpp"
#include "gpuir/core/text.hpp"
#include "gpuir/core/text_writer.hpp"

namespace gpuir::amd::detail::text {

inline void print_enumerator(TextWriter& out, Names names, std::int64_t value) {
  if (static_cast<std::size_t>(value) < names.size()) {
    out << names[static_cast<std::size_t>(value)];
  } else {
    out << value;
  }
}

/// Prints any instruction, legal or not, as a line of machine IR text.
class InstructionPrinter {
 public:
  /// What only the text of a whole program has.
  struct Context {
    /// By value. A use shows its class unless a definition does.
    std::vector<std::uint8_t> is_defined;
    std::string (*symbolic_text)(const Instruction&, std::size_t, const Target&);
  };

  InstructionPrinter(TextWriter& out, const Target& target, WaveSize wave, const Context* context = nullptr)
      : out_(out), target_(target), wave_(wave), context_(context) {}

  void print(const Instruction& instruction) {
    for (std::size_t i = 0; i < instruction.definition_count; ++i) {
      slot(instruction, i);
      out_ << (i + 1 < instruction.definition_count ? ", " : " = ");
    }
    out_ << name(instruction.opcode);
    if (instruction.form == Form::vopd) {
      out_ << "::" << name(instruction.fields.vopd.y);
    } else if (!is_form_implied(instruction)) {
      out_ << '.';
      print_enumerator(out_, form_names, static_cast<std::int64_t>(instruction.form));
    }
    for (std::size_t i = instruction.definition_count; i < instruction.slot_count() && !is_implied(instruction, i);
         ++i) {
      out_ << (i == instruction.definition_count ? " " : ", ");
      slot(instruction, i);
    }
    fields(instruction);
    for (std::size_t bit = 0; bit < promise_names.size(); ++bit) {
      if ((instruction.promises >> bit & 1U) != 0) out_ << ' ' << promise_names[bit];
    }
  }

 private:
  // An `m0` at the end that the instruction does not read.
  bool is_implied(const Instruction& instruction, std::size_t index) const {
    const Signature& own = signature(instruction.opcode);
    if (instruction.form == Form::vopd || instruction.definition_count != own.definition_count ||
        instruction.operand_count != own.operand_count || index + 1 != own.slot_count()) {
      return false;
    }
    const Slot& last = own.slot(index);
    return last.is_implicit() && last.is_optional() && instruction.slot_data[index].is_none() &&
           implicit_operand(instruction, last, target_, wave_).is_none();
  }

  // Without a suffix the parser takes the shortest legal form, or the most general if none is legal.
  bool is_form_implied(const Instruction& instruction) const {
    if (!is_valu(info(instruction.opcode).format) || instruction.slot_count() > InlineInstruction::capacity) {
      return instruction.form == Form::base;
    }
    InlineInstruction parsed{instruction};
    parsed.form = Form::base;
    static_cast<void>(select_form(parsed, target_, wave_));
    for (std::size_t i = 0; i < instruction.slot_count(); ++i) {
      if (parsed.slot_data[i] != instruction.slot_data[i]) return false;
    }
    return parsed.form == instruction.form;
  }

  void register_class(RegisterClass of) {
    const auto file = static_cast<std::size_t>(of.file);
    out_ << ':' << (file < file_letters.size() ? file_letters[file] : '?');
    if (of.bytes % 4 == 0) {
      out_ << of.dwords();
    } else {
      out_ << unsigned{of.bytes} << 'b';
    }
  }

  // Returns how many dwords the name stands for.
  unsigned register_name(unsigned index, unsigned dwords) {
    const NamedRegister* best = nullptr;
    for (const NamedRegister& named : named_registers) {
      if (named.first.index() == index && (best == nullptr || named.dwords == dwords)) best = &named;
    }
    if (best != nullptr) {
      out_ << best->name;
      return best->dwords;
    }
    for (const RegisterRange& range : register_ranges) {
      const unsigned number = index - range.first;
      if (number >= range.count) continue;
      out_ << range.prefix;
      if (dwords == 1) {
        out_ << number;
      } else {
        out_ << '[' << number << ':' << number + dwords - 1 << ']';
      }
      break;
    }
    return dwords;
  }

  RegisterClass physical_register(const Operand& operand) {
    const unsigned dwords = register_name(operand.reg().index(), operand.dwords());
    if (operand.reg().byte() != 0) out_ << '.' << operand.reg().byte();
    return physical(operand.reg(), dwords).register_class();
  }

  void constant(const Operand& operand, Type type) {
    const bool is_forced = operand.kind() == Operand::Kind::literal;
    if (is_forced) out_ << "lit(";
    const unsigned unused_bits = 64 - 8 * (operand.bytes() < 8 ? operand.bytes() : 8);
    const auto as_signed = static_cast<std::int64_t>(operand.bits64() << unused_bits) >> unused_bits;
    const bool fits = operand.bits64() << unused_bits >> unused_bits == operand.bits64();
    const bool has_own_size = operand.bytes() != constant_bytes(type);
    const InlineFloat* as_float = nullptr;
    for (std::size_t i = 0; i + 1 < inline_floats.size() && is_float(type) && !has_own_size; ++i) {
      if (inline_floats[i].bits(type) == operand.bits64()) as_float = &inline_floats[i];
    }
    if (as_float != nullptr) {
      out_ << as_float->text;
    } else if (fits && as_signed >= -16 && as_signed <= 64) {
      out_ << as_signed;
    } else {
      out_ << TextWriter::Hex{operand.bits64()};
    }
    if (has_own_size) out_ << ":b" << operand.bytes() * 8;
    if (is_forced) out_ << ')';
  }

  bool is_defined(ValueId id) const {
    return context_ != nullptr && id.index < context_->is_defined.size() && context_->is_defined[id.index] != 0;
  }

  void bare_slot(const Instruction& instruction, std::size_t index) {
    const Operand& operand = instruction.slot_data[index];
    switch (operand.kind()) {
      case Operand::Kind::none: out_ << "off"; break;
      case Operand::Kind::value:
        out_ << '%' << operand.id().index;
        if (index < instruction.definition_count || !is_defined(operand.id())) register_class(operand.register_class());
        if (!operand.has_register()) break;
        out_ << '@';
        physical_register(operand);
        break;
      case Operand::Kind::physical:
        if (physical_register(operand) != operand.register_class()) register_class(operand.register_class());
        break;
      case Operand::Kind::label: out_ << "bb" << operand.block().index; break;
      case Operand::Kind::undefined:
        out_ << "undef";
        register_class(operand.register_class());
        break;
      default: {
        const std::string symbolic = context_ == nullptr ? "" : context_->symbolic_text(instruction, index, target_);
        if (symbolic.empty()) constant(operand, constant_type(instruction, index));
        out_ << symbolic;
      }
    }
  }

  void slot(const Instruction& instruction, std::size_t index) {
    const Operand& operand = instruction.slot_data[index];
    const bool negates = operand.has(modifier::neg);
    if (negates) out_ << (operand.is_constant() ? "neg(" : "-");
    if (operand.has(modifier::abs)) out_ << '|';
    if (operand.has(modifier::sext)) out_ << "sext(";
    bare_slot(instruction, index);
    if (operand.has(modifier::sext)) out_ << ')';
    if (operand.has(modifier::abs)) out_ << '|';
    if (negates && operand.is_constant()) out_ << ')';
  }

  void field(Field which, std::int64_t value, bool is_flag) {
    out_ << ' ' << field_name(which);
    if (is_flag && value == 1) return;
    out_ << ':';
    if (which == Field::dpp || which == Field::dmask || which == Field::row_mask || which == Field::bank_mask) {
      out_ << TextWriter::Hex{static_cast<std::uint64_t>(value)};
    } else {
      print_enumerator(out_, value_names(which), value);
    }
  }

  void fields(const Instruction& instruction) {
    const FieldsKind kind = fields_kind(instruction.opcode, instruction.form);
    const Fields defaults = default_fields(instruction.opcode);
    any_field(instruction.fields, kind, [&]<class Member>(Field which, Member member) {
      const auto value = static_cast<std::int64_t>(member);
      if (value != get_field(defaults, kind, which)) field(which, value, std::is_same_v<Member, bool>);
      return false;
    });
  }

  TextWriter& out_;
  const Target& target_;
  WaveSize wave_;
  const Context* context_;
};

inline std::string instruction_text(const Instruction& instruction, const Target& target, WaveSize wave) {
  std::string text;
  TextWriter out{text};
  InstructionPrinter{out, target, wave}.print(instruction);
  return out.flush();
}

}  // namespace gpuir::amd::detail::text
