#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "gpuir/core/error.hpp"
#include "gpuir/ir3/encoder.hpp"
#include "gpuir/ir3/text/operands.hpp"

namespace gpuir::ir3 {
namespace detail::text {

struct Parsed {
  InlineInstruction instruction;
  std::array<std::size_t, InlineInstruction::capacity> columns{};  ///< Where each slot starts, from 0.
};

/// Reads what follows a mnemonic as one opcode.
class PieceParser {
 public:
  PieceParser(Line& line, Parsed& parsed, Generation generation, Resolver& resolver)
      : line_(line), parsed_(parsed), out_(parsed.instruction), generation_(generation), resolver_(resolver) {}

  void parse(const Syntax& syntax) {
    for (const Piece& each : syntax) {
      if (!line_.failed()) piece(each);
    }
    if (line_.failed()) return;
    if (samples_predicate(out_.opcode)) out_.operand(0) = physical(reg::first_predicate);
    for (std::size_t slot = 0; slot < out_.slot_count(); ++slot) give_size(slot);
  }

 private:
  void assign(Field field, std::int64_t value, std::size_t start) {
    if (!set(out_.fields, field, value)) line_.fail_at(start, messages_of(field).out_of_range);
  }
  void number(Field field) {
    const std::size_t start = line_.position();
    assign(field, read_integer(line_), start);
  }
  void offset(Field field) {
    const std::size_t start = line_.position();
    assign(field, read_offset(line_), start);
  }

  // The longest name wins, so that `u8_32` is not taken for `u8`.
  void choice(const Piece& each) {
    std::optional<std::size_t> best;
    for (std::size_t i = 0; i < each.choices.size(); ++i) {
      const std::string_view name = each.choices[i];
      if (name != "?" && comes_next(line_, name) && (!best || name.size() > each.choices[*best].size())) best = i;
    }
    if (!best) {
      std::string known;
      for (const std::string_view name : each.choices) {
        if (name != "?") known.append(known.empty() ? "" : ", ").append(name);
      }
      return line_.fail("expected one of ", known);
    }
    set(out_.fields, each.field, static_cast<std::int64_t>(*best));
    line_.advance(each.choices[*best].size());
  }

  void piece(const Piece& each) {
    Fields& fields = out_.fields;
    switch (each.kind) {
      case Piece::Kind::text: return expect_text(line_, each.text);
      case Piece::Kind::flag:
        // `.s2en` is not `.s`.
        if (!is_digit(line_.peek(std::string_view{each.text}.size())) && accept_token(line_, each.text)) {
          set(fields, each.field, 1);
        }
        return;
      case Piece::Kind::choice: return choice(each);
      case Piece::Kind::number: return number(each.field);
      case Piece::Kind::offset: return offset(each.field);
      case Piece::Kind::tied:
        out_.slot_data[each.slot] = out_.definition(0);
        if (!out_.definition(0).is_value()) return;
        expect_text(line_, ",");
        [[fallthrough]];
      case Piece::Kind::operand: return operand(each.slot, each.style);
      case Piece::Kind::mask:
        fields.mask = 0;
        for (unsigned i = 0; i < 4; ++i) {
          if (accept_text(line_, component_letters.substr(i, 1))) fields.mask |= static_cast<std::uint8_t>(1U << i);
        }
        return;
      case Piece::Kind::base:
        fields.bindless = accept_token(line_, ".base");
        return fields.bindless ? number(Field::base) : void();
      case Piece::Kind::first_const:
        fields.a1 = accept_token(line_, "a1.x");
        return fields.a1 ? offset(Field::first_const) : number(Field::first_const);
      case Piece::Kind::scaled_index: return scaled_index(each);
      case Piece::Kind::texture_operands: return texture_operands();
    }
  }

  void scaled_index(const Piece& each) {
    expect_text(line_, "+");
    const bool in_words = line_.accept('(');
    operand(each.slot, each.style);
    out_.fields.shift = 2;
    if (!in_words) {
      expect_text(line_, "<<");
      number(Field::shift);
    }
    offset(Field::offset);
    expect_text(line_, in_words ? ")<<2" : "<<2");
  }

  void texture_operands() {
    const bool has_indices = out_.fields.mode == Mode::imm;
    const auto next = [&](std::size_t slot, std::string_view lead) {
      expect_text(line_, lead);
      operand(slot, Style::sized);
    };
    if (has_texture_source(out_, 1)) {
      next(1, ",");
      offset(Field::offset);
    }
    if (has_texture_source(out_, 2)) next(2, ",");
    // Whether a1.x follows decides which indices there are.
    const std::string_view rest = line_.rest();
    out_.fields.a1 = std::search(rest.begin(), rest.end(), a1_name.begin(), a1_name.end(),
                                 [](char a, char b) { return to_lower(a) == b; }) != rest.end();
    const IndexBits bits = index_bits(out_, generation_);
    if (has_indices && bits.sampler.width() != 0) next(3, ", s#");
    if (!has_indices || bits.texture.width() != 0) next(4, has_indices ? ", t#" : ",");
    if (out_.fields.a1) expect_text(line_, ", a1.x");
  }

  void operand(std::size_t slot, Style style) {
    if (line_.failed()) return;
    parsed_.columns[slot] = line_.position();
    styles_[slot] = style;
    const unsigned modifiers = read_modifiers(line_);
    out_.slot_data[slot] = bare_operand(slot).with_modifiers(modifiers);
  }

  Operand bare_operand(std::size_t slot) {
    const OpcodeInfo& row = info(out_.opcode);
    if (row.has(flag::branch) && slot + 1 == out_.slot_count()) {
      expect_text(line_, "#");
      if (!is_digit(line_.peek()) && line_.peek() != '-') return resolver_.label(line_);
      const std::size_t start = line_.position();
      const std::int64_t distance = read_integer(line_);
      if (distance < INT32_MIN || distance > INT32_MAX) line_.fail_at(start, "the distance must fit 32 signed bits");
      return immediate(static_cast<std::uint32_t>(distance));
    }
    if (line_.accept('%')) return read_value(line_, resolver_);
    if (const std::optional<Operand> place = read_place(line_)) return *place;
    const bool is_typed = row.category == Category::move || row.category == Category::barrier;
    const Number number = read_immediate(line_, is_typed && shape_of(out_, slot).half);
    if (row.category != Category::alu2 && row.category != Category::special) return number.operand;
    return number.is_float == row.has(flag::floating) ? number.operand : number.operand.as_literal();
  }

  /// The text names only the first register of a vector, and not always its width.
  void give_size(std::size_t slot) {
    Operand& operand = out_.slot_data[slot];
    const OpcodeInfo& row = info(out_.opcode);
    if (operand.is_physical()) {
      const Shape shape = shape_of(out_, slot);
      const bool half = is_half(operand) || (styles_[slot] != Style::sized && shape.half);
      const unsigned number = number_of(operand.reg(), is_half(operand)).value_or(0);
      operand = physical(number, half, shape.components).with_modifiers(operand.modifiers());
    } else if (operand.kind() == Operand::Kind::constant && !is_half(operand) && !row.has(flag::floating) &&
               out_.operand_count > 1 && (row.category == Category::alu2 || row.category == Category::alu3)) {
      const std::int32_t value = signed_value(operand);
      const bool half = is_half(out_.slot_data[slot == 2 ? 1 : 2]) && value >= INT16_MIN && value <= UINT16_MAX;
      operand = immediate(operand.bits(), half).with_modifiers(operand.modifiers());
    }
  }

  static constexpr std::string_view a1_name = "a1.x";

  Line& line_;
  Parsed& parsed_;
  Instruction& out_;
  Generation generation_;
  Resolver& resolver_;
  std::array<Style, InlineInstruction::capacity> styles_{};
};

inline void read_prefixes(Line& line, Fields& fields) {
  while (!line.failed() && line.accept('(')) {
    const std::size_t start = line.position();
    const auto* const prefix = std::find_if(prefixes.begin(), prefixes.end(),
                                            [&](const Prefix& each) { return accept_token(line, each.name); });
    if (prefix == prefixes.end()) return line.fail("expected a prefix: sy, ss, eq, jp, sat, rptN, nopN or ul");
    if (get(fields, prefix->field) != 0) line.fail_at(start, "the instruction already has this prefix");
    if (!set(fields, prefix->field, is_counted(prefix->field) ? read_integer(line) : 1)) {
      line.fail_at(start, messages_of(prefix->field).out_of_range);
    }
    expect_text(line, ")");
  }
}

inline bool starts_with_stem(const Line& line, std::string_view stem) {
  return comes_next(line, stem) && !is_word_character(line.peek(stem.size()));
}

/// Reads an instruction that is no pseudo instruction, up to the end of its syntax. It may have no encoding.
inline Parsed read_instruction(Line& line, Generation generation, Resolver& resolver) {
  Fields marks;
  read_prefixes(line, marks);
  if (line.failed()) return {};
  // One mnemonic may be the start of another, so each is tried. The error of the one that got furthest is kept.
  std::optional<Line> furthest;
  Parsed parsed;
  const auto attempt = [&](std::string_view stem, Opcode opcode, const Syntax& syntax, std::optional<Type> type = {}) {
    if (!starts_with_stem(line, stem)) return false;
    Line rest = line;
    rest.advance(stem.size());
    parsed.instruction = make_instruction(opcode);
    Fields& fields = parsed.instruction.fields;
    for (const Prefix& prefix : prefixes) set(fields, prefix.field, get(marks, prefix.field));
    if (type) fields.type = fields.source_type = *type;
    PieceParser{rest, parsed, generation, resolver}.parse(syntax);
    if (rest.peek() == '.') rest.fail("unknown suffix '", rest.rest().substr(0, rest.rest().find_first_of(" \t")), "'");
    if (!rest.failed() || !furthest || rest.error()->location.column > furthest->error()->location.column) {
      furthest = rest;
    }
    return !rest.failed();
  };
  bool found = attempt("cov", Opcode::mov, syntaxes::mov) || attempt("mova", Opcode::mov, syntaxes::mova, Type::s16) ||
               attempt("mova1", Opcode::mov, syntaxes::mova, Type::u16);
  const char first = to_lower(line.peek());
  for (std::size_t i = 0; i < opcode_count && !found; ++i) {
    const auto opcode = static_cast<Opcode>(i);
    if (info(opcode).name[0] != first || is_pseudo(opcode)) continue;
    found = attempt(stem_of(opcode), opcode, syntax_of(opcode, generation));
  }
  if (furthest) {
    line = *furthest;
  } else {
    line.fail("unknown instruction '", line.rest().substr(0, line.rest().find_first_of(" \t")), "'");
  }
  return parsed;
}

/// Reads the rest of a line as one physical instruction, and encodes it.
inline std::uint64_t read_and_encode(Line& line, Parsed& parsed, Generation generation, Resolver& resolver) {
  const std::size_t start = line.position();
  parsed = read_instruction(line, generation, resolver);
  line.expect_end();
  if (line.failed()) return 0;
  const Encoded encoded = encode(parsed.instruction, generation);
  if (encoded.fault.slot != Violation::no_slot) {
    line.fail_at(parsed.columns[encoded.fault.slot], "this operand: ", {}, encoded.fault.message);
  } else if (encoded.fault) {
    line.fail_at(start, encoded.fault.message);
  }
  return encoded.word;
}

}  // namespace detail::text

/// Parses one physical instruction in Mesa's syntax, given without label or comment. It has an encoding, but may not be
/// legal to execute. An error is on line 1, at its column in `text`.
inline Result<InlineInstruction> parse(std::string_view text, Generation generation) {
  detail::text::Line line{text, 1};
  detail::text::Resolver no_names;
  detail::text::Parsed parsed;
  detail::text::read_and_encode(line, parsed, generation, no_names);
  if (line.failed()) return *line.error();
  return parsed.instruction;
}

}  // namespace gpuir::ir3
