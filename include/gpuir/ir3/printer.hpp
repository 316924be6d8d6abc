#pragma once

#include <array>
#include <bit>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "gpuir/core/text_writer.hpp"
#include "gpuir/core/why.hpp"
#include "gpuir/ir3/encoder.hpp"
#include "gpuir/ir3/floats.hpp"
#include "gpuir/ir3/text/syntax.hpp"

namespace gpuir::ir3 {
namespace detail::text {

/// `r1.x`, `c3.w` and the like, without an `h`.
inline void print_number(TextWriter& out, char letter, unsigned number) {
  out << letter << number / 4 << '.' << component_letters[number % 4];
}

class Printer {
 public:
  /// A label prints as `label_prefix` and its number.
  Printer(TextWriter& out, const Instruction& instruction, Generation generation, std::string_view label_prefix = "bb")
      : out_(out), in_(instruction), info_(info(instruction.opcode)), generation_(generation), label_(label_prefix) {}

  void print() {
    for (const Prefix& prefix : prefixes) {
      const int value = get(in_.fields, prefix.field);
      if (value == 0) continue;
      out_ << '(' << prefix.name;
      if (is_counted(prefix.field)) out_ << value;
      out_ << (prefix.field == Field::nop ? ") " : ")");
    }
    if (is_plain_list_) {
      plain_list();
    } else {
      for (const Piece& each : mnemonic()) piece(each);
      unencoded_operands();
    }
    for (unsigned i = 0; i < promise_names.size(); ++i) {
      if ((in_.promises >> i & 1) != 0) out_ << ' ' << promise_names[i];
    }
  }

 private:
  bool moves_to(Register address, Type type) const {
    return in_.opcode == Opcode::mov && in_.definition(0).has_register() && in_.definition(0).reg() == address &&
           in_.fields.type == type && in_.fields.source_type == type;
  }

  const Syntax& mnemonic() {
    is_mova_ = moves_to(reg::a0, Type::s16) || moves_to(reg::a1, Type::u16);
    if (is_mova_) {
      out_ << (in_.fields.type == Type::s16 ? "mova" : "mova1");
      return syntaxes::mova;
    }
    const bool converts = in_.opcode == Opcode::mov && in_.fields.type != in_.fields.source_type;
    out_ << (converts ? "cov" : stem_of(in_.opcode));
    return syntax_of(in_.opcode, generation_);
  }

  void plain_list() {
    out_ << info_.name;
    for (std::size_t i = 0; i < in_.slot_count(); ++i) {
      out_ << (i == 0 ? " " : i == in_.definition_count ? " = " : ", ");
      operand(i, Style::sized);
    }
    if (in_.definition_count != 0 && in_.operand_count == 0) out_ << " =";
  }

  void unencoded_operands() {
    std::size_t first = std::size_t{info_.definition_count} + info_.operand_count;
    if (samples_predicate(in_.opcode) && in_.operand(0) != physical(reg::first_predicate)) first = 0;
    for (std::size_t i = first; i < in_.slot_count(); ++i) {
      out_ << (i == 0 ? " " : ", ");
      is_plain_list_ = true;
      operand(i, Style::sized);
    }
  }

  void offset(int value) {
    if (value > 0) out_ << '+';
    if (value != 0) out_ << value;
  }

  void piece(const Piece& each) {
    const Fields& fields = in_.fields;
    const int value = get(fields, each.field);
    switch (each.kind) {
      case Piece::Kind::text: out_ << each.text; break;
      case Piece::Kind::flag: out_ << (value != 0 ? each.text : ""); break;
      case Piece::Kind::choice:
        out_ << (static_cast<std::size_t>(value) < each.choices.size() ? each.choices[static_cast<std::size_t>(value)]
                                                                       : "?");
        break;
      case Piece::Kind::number: out_ << value; break;
      case Piece::Kind::offset: offset(value); break;
      case Piece::Kind::tied:
        if (!in_.definition(0).is_value()) break;
        out_ << ", ";
        [[fallthrough]];
      case Piece::Kind::operand: operand(each.slot, each.style); break;
      case Piece::Kind::mask:
        for (unsigned i = 0; i < 4; ++i) out_ << component_letters.substr(i, fields.mask >> i & 1U);
        break;
      case Piece::Kind::base:
        if (fields.bindless) out_ << ".base" << unsigned{fields.base};
        break;
      case Piece::Kind::first_const:
        if (fields.a1) out_ << "a1.x";
        if (fields.a1 && fields.first_const != 0) out_ << '+';
        if (!fields.a1 || fields.first_const != 0) out_ << unsigned{fields.first_const};
        break;
      case Piece::Kind::scaled_index:
        out_ << (fields.shift == 2 ? "+(" : "+");
        operand(each.slot, each.style);
        if (fields.shift != 2) out_ << "<<" << unsigned{fields.shift};
        offset(fields.offset);
        out_ << (fields.shift == 2 ? ")<<2" : "<<2");
        break;
      case Piece::Kind::texture_operands: texture_operands(); break;
    }
  }

  void texture_operands() {
    for (std::size_t slot = 1; slot <= 4; ++slot) {
      if (in_.slot_data[slot].is_none()) continue;
      out_ << ", ";
      if (slot >= 3 && in_.slot_data[slot].is_constant()) out_ << (slot == 3 ? "s#" : "t#");
      operand(slot, Style::sized);
      if (slot == 1) offset(in_.fields.offset);
    }
    if (in_.fields.a1) out_ << ", a1.x";
  }

  void marks(Operand operand) {
    const bool is_alu3 = info_.category == Category::alu3;
    const bool steps = operand.has(modifier::increment);
    if (operand.is_in(file::predicate) && info_.category == Category::flow && operand.modifiers() == modifier::neg) {
      out_ << '!';
      return;
    }
    if (is_mova_ && steps && !operand.is_constant()) out_ << "(r)";
    if (operand.has(modifier::last) && !is_alu3) out_ << "(last)";
    out_ << modifier_names[operand.modifiers() & (modifier::neg | modifier::abs)];
    if (steps) out_ << "(r)";
    if (operand.has(modifier::last) && is_alu3) out_ << "(last)";
  }

  void register_class(Operand operand) {
    out_ << ':' << class_names[static_cast<std::size_t>(operand.file())] << components(operand);
  }

  void physical_register(Operand operand, Style style) {
    const std::optional<unsigned> number = number_of(operand.reg(), is_half(operand));
    if (style == Style::sized && is_half(operand)) out_ << 'h';
    if (!number) {
      out_ << "r?" << unsigned{operand.reg().address};
    } else if (is_mova_ && operand.reg() == reg::a1 && style == Style::unsized) {
      out_ << "a1.x";
    } else if (style != Style::raw && (*number / 4 == 61 || *number / 4 == 62)) {
      print_number(out_, *number / 4 == 61 ? 'a' : 'p', *number % 4);
    } else {
      print_number(out_, 'r', *number);
    }
  }

  void operand(std::size_t slot, Style style) {
    const Operand operand = in_.slot_data[slot];
    marks(operand);
    switch (operand.kind()) {
      case Operand::Kind::value:
        out_ << '%' << operand.id().index;
        if (slot < in_.definition_count) register_class(operand);
        if (!operand.has_register()) break;
        out_ << '@';
        physical_register(operand, Style::sized);
        break;
      case Operand::Kind::physical:
        physical_register(operand, style);
        if (is_plain_list_ && components(operand) != 1) register_class(operand);
        break;
      case Operand::Kind::special: special(operand); break;
      case Operand::Kind::label: out_ << '#' << label_ << operand.block().index; break;
      case Operand::Kind::undefined:
        out_ << "undef";
        register_class(operand);
        break;
      case Operand::Kind::none: out_ << "off"; break;
      default: immediate(operand);
    }
  }

  void special(Operand operand) {
    if (is_half(operand)) out_ << 'h';
    if (!is_relative(operand)) return print_number(out_, 'c', const_number(operand));
    out_ << (is_const(operand) ? "c<a0.x" : "r<a0.x");
    if (relative_offset(operand) != 0 || info_.category == Category::alu3) out_ << " + " << relative_offset(operand);
    out_ << '>';
  }

  void immediate(Operand operand) {
    const bool half = is_half(operand);
    const Category category = is_plain_list_ ? Category::pseudo : info_.category;
    if (category == Category::flow) {
      out_ << '#' << signed_value(operand);
    } else if (category == Category::move || category == Category::barrier) {
      typed_immediate(operand.bits(), category == Category::move ? in_.fields.source_type : in_.fields.type);
    } else if (category == Category::alu3 || category == Category::texture || category == Category::memory) {
      out_ << operand.bits();
    } else if (const std::optional<unsigned> index = float_index(operand);
               index && category != Category::pseudo &&
               info_.has(flag::floating) != (operand.kind() == Operand::Kind::literal)) {
      out_ << (half ? "h(" : "(") << float_table[*index].text << ')';
    } else {
      const std::int32_t value = signed_value(operand);
      out_ << (half ? "h(" : "");
      if (value >= -4096 && value <= 4096) {
        out_ << value;
      } else {
        out_ << TextWriter::Hex{operand.bits()};
      }
      out_ << (half ? ")" : "");
    }
  }

  void typed_immediate(std::uint32_t bits, Type type) {
    if (type == Type::s32) {
      out_ << static_cast<std::int32_t>(bits);
    } else if (type == Type::s16 && bits <= UINT16_MAX) {
      out_ << int{static_cast<std::int16_t>(bits)};
    } else if (is_float(type) ? !decimal_float(bits, type == Type::f16) : type == Type::u32 && bits > 4096) {
      out_ << TextWriter::Hex{bits};
    } else if (!is_float(type)) {
      out_ << bits;
    }
  }

  /// Six decimals, as Mesa prints, but only if they read back as the same bits.
  bool decimal_float(std::uint32_t bits, bool half) {
    std::array<char, 64> digits{};
    const float value = half ? from_half(bits) : std::bit_cast<float>(bits);
    const char* const end = std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed, 6).ptr;
    float again = 0;
    std::from_chars(digits.data(), end, again);
    if ((half ? to_half(again) : std::bit_cast<std::uint32_t>(again)) != bits) return false;
    out_ << (half ? "h(" : "(") << std::string_view{digits.data(), end} << ')';
    return true;
  }

  TextWriter& out_;
  const Instruction& in_;
  const OpcodeInfo& info_;
  Generation generation_;
  std::string_view label_;
  /// Pseudo instructions, and those with the wrong number of slots, print as `opcode results = operands`.
  bool is_plain_list_ = is_pseudo(in_.opcode) || check_slot_counts(in_);
  bool is_mova_ = false;
};

}  // namespace detail::text

/// Any instruction, virtual or physical, in Mesa's syntax. Where that would lose bits, it is exact instead.
inline std::string to_text(const Instruction& instruction, Generation generation) {
  std::string text;
  detail::text::TextWriter out{text};
  detail::text::Printer{out, instruction, generation}.print();
  return out.flush();
}

/// The message with its slot, such as `operand 1: must be a register`. Definitions and operands each count from 0.
inline std::string describe(const Violation& violation, const Instruction& instruction) {
  return std::string{gpuir::detail::why(violation, instruction.definition_count, "").text} + violation.message;
}

}  // namespace gpuir::ir3
