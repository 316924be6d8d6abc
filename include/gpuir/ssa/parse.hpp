#pragma once

#include <bit>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "gpuir/core/error.hpp"
#include "gpuir/core/fold_case.hpp"
#include "gpuir/ssa/lexer.hpp"
#include "gpuir/ssa/verify.hpp"
#include "gpuir/ssa/writer.hpp"

namespace gpuir::ssa {
namespace detail {

/// Operands are resolved at the end: a loop's phi names a later value, and no constant may stand among phis.
class Parser {
 public:
  explicit Parser(std::string_view text) : lexer_(text) { out_.function.places = Places::lines; }

  Result<Function> run() && {
    if (!header()) return std::move(errors_);
    bool in_code = false;
    while (errors_.size() < max_errors && lexer_.next_line()) {
      const bool starts_code = !in_code && lexer_.accept("code");
      if (starts_code || (in_code ? instruction() : declaration())) end_of_line();
      in_code |= starts_code;
    }
    if (errors_.empty() && !in_code) fail("the line `code` is missing");
    if (errors_.empty() && out_.current()) {
      errors_.push_back({ErrorCode::malformed, "this construct is never closed",
                         out_.function.location(out_.function[out_.current()].begin)});
    }
    if (errors_.empty()) resolve_operands();
    if (errors_.empty()) errors_ = verify(out_.function).errors();
    if (!errors_.empty()) return std::move(errors_);
    return std::move(out_.function);
  }

 private:
  static constexpr std::size_t max_errors = 100;

  struct Operand {
    std::string_view name;  // empty for a literal
    Instruction literal;
    Location location;
  };

  bool fail(std::string message, ErrorCode code = ErrorCode::malformed) {
    errors_.push_back({code, std::move(message), lexer_.location()});
    return false;
  }

  bool expected(std::string_view what, std::string_view found) {
    constexpr std::size_t longest = 40;
    std::string shown{found.substr(0, longest)};
    for (char& c : shown) c = c >= ' ' && c <= '~' ? c : '?';
    return fail("expected " + std::string{what} + ", not " +
                (found.empty() ? "the end of the line" : '`' + shown + '`'));
  }

  bool end_of_line() {
    const std::string_view token = lexer_.take();
    return token.empty() || expected("the end of the line", token);
  }

  bool header() {
    if (!lexer_.next_line() || !lexer_.accept("gpuir") || !lexer_.accept("ssa")) {
      return fail("SSA text is UTF-8, and starts with the line `gpuir ssa 1`");
    }
    std::uint32_t version = 0;
    if (!number(version)) return false;
    if (version != text_version) return fail("this release reads only version 1 of SSA text", ErrorCode::unsupported);
    return end_of_line();
  }

  bool number(std::uint32_t& result) {
    const std::string_view token = lexer_.take();
    const auto value = token.starts_with('-') ? std::nullopt : read_integer(token, Type::b32);
    result = static_cast<std::uint32_t>(value.value_or(0));
    return value || expected("a number from 0 to 4294967295", token);
  }

  bool assigned(std::uint32_t& result) { return lexer_.accept("=") ? number(result) : expected("`=`", lexer_.take()); }

  bool keyed(std::string_view key, std::uint32_t& result) {
    return lexer_.accept(key) ? assigned(result) : expected('`' + std::string{key} + "=`", lexer_.take());
  }

  bool optional_keyed(std::string_view key, std::uint32_t& result) { return !lexer_.accept(key) || assigned(result); }

  bool type(Type& result) {
    const std::string_view token = lexer_.take();
    result = read_type(token);
    return result != Type::none || expected("a type such as b32 or b16x4", token);
  }

  bool string(std::string& result) {
    const std::string_view token = lexer_.take();
    const auto text = read_string(token);
    result = text.value_or("");
    return text || expected("a string in double quotes", token);
  }

  template <std::size_t size, class Field>
  bool accept_name(const Names<size>& names, Field& result) {
    const auto index = find_name(names, lexer_.peek());
    if (!index) return false;
    lexer_.take();
    result = static_cast<Field>(*index);
    return true;
  }

  template <std::size_t size, class Field>
  bool one_of(const Names<size>& names, Field& result) {
    if (accept_name(names, result)) return true;
    std::string list = "one of";
    for (const std::string_view name : names) list += " `" + std::string{name} + '`';
    return expected(list, lexer_.take());
  }

  bool declaration() {
    Interface& interface = out_.function.interface;
    const std::string_view keyword = lexer_.take();
    auto& size = interface.workgroup_size;
    if (keyword == "kernel") return string(interface.name);
    if (keyword == "workgroup") return number(size[0]) && number(size[1]) && number(size[2]);
    if (keyword == "push_constants") return number(interface.push_constant_bytes);
    if (keyword == "shared") return number(interface.shared_bytes);
    if (keyword == "private") return number(interface.private_bytes);
    if (keyword == "buffer") return buffer(interface.buffers.emplace_back());
    if (keyword == "stage") return stage(interface);
    if (keyword == "image") return image(interface.images.emplace_back());
    if (keyword == "sampler")
      return binding(interface.samplers.emplace_back()) && optional_name(interface.samplers.back().name);
    if (keyword == "input") return varying(interface.inputs.emplace_back());
    if (keyword == "output") return varying(interface.outputs.emplace_back());
    if (keyword == "data") return data(interface.constant_data);
    if (keyword == "variable") {
      Variable& variable = out_.function.variables.emplace_back();
      return type(variable.type) && number(variable.length);
    }
    const auto width = find_name(float_names, keyword);
    if (!width) return expected("a declaration, or the line `code`", keyword);
    FloatControls& controls = interface.float_controls[*width];
    accept_name(denormal_names, controls.denormals);
    accept_name(rounding_names, controls.rounding);
    controls.preserve_specials = lexer_.accept("preserve_specials");
    return true;
  }

  template <class Resource>
  bool binding(Resource& result) {
    return keyed("set", result.set) && keyed("binding", result.binding) &&
           optional_keyed("elements", result.array_size);
  }

  bool optional_name(std::string& result) { return !lexer_.peek().starts_with('"') || string(result); }

  bool buffer(Buffer& result) {
    if (!binding(result)) return false;
    result.uniform = lexer_.accept("uniform");
    result.read_only = lexer_.accept("read_only");
    return optional_name(result.name);
  }

  bool stage(Interface& interface) {
    if (!one_of(stage_names, interface.stage)) return false;
    interface.fragment.early_tests = lexer_.accept("early_tests");
    interface.fragment.post_depth_coverage = lexer_.accept("post_depth_coverage");
    interface.fragment.per_sample = lexer_.accept("per_sample");
    accept_name(depth_bound_names, interface.fragment.depth);
    return true;
  }

  bool image(Image& result) {
    if (!binding(result) || !one_of(dimension_names, result.dimension) || !one_of(numbers_names, result.numbers)) {
      return false;
    }
    result.layered = lexer_.accept("layered");
    result.multisampled = lexer_.accept("multisampled");
    result.storage = lexer_.accept("storage");
    return optional_name(result.name);
  }

  bool varying(Varying& result) {
    std::uint32_t number = 0;
    if (!slot(number) || !type(result.type) || !one_of(numbers_names, result.numbers)) return false;
    result.slot = static_cast<Slot>(number);
    if (!channels(result.components)) return false;
    accept_name(interpolation_names, result.interpolation);
    return true;
  }

  bool below(std::uint32_t limit, std::string_view key, std::uint32_t& result) {
    if (!keyed(key, result)) return false;
    return result < limit || fail('`' + std::string{key} + "` must be below " + std::to_string(limit));
  }

  bool slot(std::uint32_t& result) {
    if (lexer_.peek() == "location") return below(max_locations, "location", result);
    if (!one_of(slot_names, result)) return false;
    result += max_locations;
    return true;
  }

  bool channels(std::uint8_t& result) {
    result = 0;
    if (lexer_.accept("none")) return true;
    const std::string_view token = lexer_.take();
    std::string_view rest = token;
    for (std::size_t i = 0; i < channel_letters.size(); ++i) {
      if (!rest.starts_with(channel_letters[i])) continue;
      result |= static_cast<std::uint8_t>(1U << i);
      rest.remove_prefix(1);
    }
    return (result != 0 && rest.empty()) || expected("some of the letters `xyzw`, in that order", token);
  }

  bool data(std::vector<std::uint8_t>& result) {
    const std::string_view token = lexer_.take();
    for (std::size_t i = 0; i < token.size(); i += 2) {
      const auto byte = read_hex_byte(token.substr(i));
      if (!byte) return expected("pairs of hex digits", token);
      result.push_back(*byte);
    }
    return true;
  }

  static std::optional<Instruction> read_literal(std::string_view token) {
    if (token == "true" || token == "false") return Writer::make_constant(Type::b1, token == "true" ? 1 : 0);
    const std::size_t colon = token.find(':');
    const Type type = colon == std::string_view::npos ? Type::b32 : read_type(token.substr(colon + 1));
    const std::string_view digits = token.substr(0, colon);
    if (type == Type::none || is_vector(type)) return std::nullopt;
    if (digits == "undef") return Instruction{.op = Op::undef, .type = type};
    if (const auto integer = read_integer(digits, type)) return Writer::make_constant(type, *integer);
    if (digits.find_first_of(".e") == std::string_view::npos) return std::nullopt;
    if (const auto real = read_number<float>(digits); real && type == Type::b32) {
      return Writer::make_constant(type, std::bit_cast<std::uint32_t>(*real));
    }
    if (const auto real = read_number<double>(digits); real && type == Type::b64) {
      return Writer::make_constant(type, std::bit_cast<std::uint64_t>(*real));
    }
    return std::nullopt;
  }

  /// Until `resolve_operands`, an operand is a position in `operands_`.
  bool operand_list(std::vector<Value>& list) {
    do {
      const std::string_view token = lexer_.take();
      const auto literal = read_literal(token);
      if (!literal && !token.starts_with('%')) return expected("a %value, or a constant that fits its type", token);
      if (list.size() > limits::breaks) return fail("more than 65001 operands", ErrorCode::limit);
      list.push_back({static_cast<std::uint32_t>(operands_.size())});
      operands_.push_back({literal ? "" : token, literal.value_or(Instruction{}), lexer_.location()});
    } while (lexer_.accept(","));
    return true;
  }

  static std::optional<Op> find_op(std::string_view word) {
    for (auto i = static_cast<std::size_t>(Op::phi); i < op_count; ++i) {
      if (op_table[i].name == word) return static_cast<Op>(i);
    }
    return std::nullopt;
  }

  bool instruction() {
    out_.place = lexer_.line();
    if (out_.function.size() >= limits::instructions) return fail("more than 4194304 instructions", ErrorCode::limit);
    std::string_view result;
    if (lexer_.peek().starts_with('%')) {
      result = lexer_.take();
      if (!values_.emplace(result, Value{out_.function.size()}).second) return expected("a new name", result);
      if (!lexer_.accept("=")) return expected("`=`", lexer_.take());
    }
    const std::string_view word = lexer_.take();
    const auto op = find_op(word);
    if (!op) return expected("an operation", word);
    const OpInfo& row = info(*op);
    if ((row.result() == '-') != result.empty()) {
      return fail(result.empty() ? "this operation needs `%name =` before it" : "this operation has no result");
    }
    Instruction instruction{.op = *op};
    std::vector<Value> operands;
    if (!result.empty() && !type(instruction.type)) return false;
    const bool operands_read = row.operands().empty() || operand_list(operands);
    if (has(*op, trait::control)) return control(*op, operands) && operands_read;
    if (!operands_read || !attributes(instruction)) return false;
    for (unsigned bit = 0; accept_name(flag_names, bit);) instruction.flags |= static_cast<std::uint8_t>(1U << bit);
    out_.append(instruction, operands);
    return true;
  }

  bool attributes(Instruction& instruction) {
    switch (info(instruction.op).attributes) {
      case Attributes::none: return true;
      case Attributes::variable: return keyed("variable", instruction.index);
      case Attributes::axis: return one_of(axis_names, instruction.index);
      case Attributes::buffer: return keyed("buffer", instruction.index);
      case Attributes::component: return keyed("component", instruction.index);
      case Attributes::atomic: return one_of(combine_names, instruction.variant) && access(instruction);
      case Attributes::memory: return access(instruction);
      case Attributes::reach:
      case Attributes::fence: return one_of(reach_names, instruction.variant);
      case Attributes::reduction:
        return one_of(combine_names, instruction.variant) && optional_keyed("cluster", instruction.immediate);
      case Attributes::image: return image_attributes(instruction);
      case Attributes::system: return one_of(system_value_names, instruction.index);
      case Attributes::vertex_slot:
        if (!below(3, "vertex", instruction.immediate)) return false;
        instruction.variant = static_cast<std::uint8_t>(instruction.immediate);
        [[fallthrough]];
      case Attributes::slot: return slot(instruction.index) && keyed("component", instruction.immediate);
      case Attributes::number: return keyed("number", instruction.index);
      case Attributes::export_:
        if (!keyed("target", instruction.index) || !channels(instruction.variant)) return false;
        instruction.immediate = lexer_.accept("done") ? 1 : 0;
        return true;
      case Attributes::ring:
        instruction.index = lexer_.accept("indexed") ? 1 : 0;
        return optional_keyed("offset", instruction.immediate);
    }
    return true;
  }

  bool image_attributes(Instruction& instruction) {
    std::uint32_t sampler = 0;
    if (!keyed("image", instruction.index)) return false;
    if (uses_sampler(instruction.op) && !below(limits::images, "sampler", sampler)) return false;
    if (has_channels(instruction.op) && !channels(instruction.variant)) return false;
    if (instruction.op == Op::image_atomic && !one_of(combine_names, instruction.variant)) return false;
    std::uint32_t parts = 0;
    for (unsigned bit = 0; accept_name(image_part_names, bit);) parts |= 1U << bit;
    instruction.set_image_use(sampler, parts);
    return true;
  }

  bool access(Instruction& instruction) {
    std::uint32_t alignment = 0;
    if (!one_of(space_names, instruction.space)) return false;
    if (instruction.space == Space::buffer && !assigned(instruction.index)) return false;
    if (!optional_keyed("offset", instruction.immediate) || !keyed("align", alignment)) return false;
    instruction.alignment = static_cast<std::uint8_t>(alignment);
    return instruction.alignment == alignment || fail("an alignment is at most 128");
  }

  bool control(Op op, const std::vector<Value>& operands) {
    if (op == Op::if_ || op == Op::scope || op == Op::loop) return begin(op, operands);
    if (op == Op::break_) {
      const std::string_view label = lexer_.take();
      const auto target = labels_.find(label);
      if (target == labels_.end() || out_.function[target->second].end) {
        return expected("the @label of an enclosing scope or loop", label);
      }
      out_.break_to(target->second);
      return true;
    }
    if (!out_.current()) return fail("no construct is open here");
    const Construct& open = out_.function[out_.current()];
    if (op == Op::else_ && open.kind == Op::if_ && !open.middle) {
      out_.begin_else();
    } else if (op == Writer::end_marker(open.kind)) {
      out_.end();
    } else {
      return expected('`' + std::string{name(Writer::end_marker(open.kind))} + '`', name(op));
    }
    return true;
  }

  bool begin(Op op, const std::vector<Value>& operands) {
    const ConstructId id = out_.begin(op, Hint::none, operands.empty() ? Value{} : operands[0]);
    if (operands.size() > 1) return fail("`if` takes one operand");
    if (op != Op::if_) {
      const std::string_view label = lexer_.take();
      if (!label.starts_with('@') || !labels_.emplace(label, id).second) return expected("a new @label", label);
    }
    accept_name(hint_names, out_.function[id].hint);
    return true;
  }

  void resolve_operands() {
    std::vector<Value> resolved;
    const ValueRange code = out_.function.values();
    for (const Operand& operand : operands_) {
      if (operand.name.empty()) {
        out_.place = operand.location.line;
        resolved.push_back(out_.append(operand.literal));
      } else if (const auto found = values_.find(operand.name); found != values_.end()) {
        resolved.push_back(found->second);
      } else if (errors_.size() < max_errors) {
        expected("a value that is defined", operand.name);
        errors_.back().location = operand.location;
      }
    }
    if (!errors_.empty()) return;
    for (const Value value : code) {
      for (Value& operand : out_.function.operands(out_.function[value])) operand = resolved[operand.index];
    }
  }

  Lexer lexer_;
  Writer out_;
  Errors errors_;
  std::vector<Operand> operands_;
  std::unordered_map<std::string_view, Value> values_;
  std::unordered_map<std::string_view, ConstructId> labels_;
};

}  // namespace detail

/// Whether `text` starts as SSA text of any version does.
inline bool is_ssa_text(std::string_view text) {
  detail::Lexer lexer{text};
  using gpuir::detail::fold_case;
  return lexer.next_line() && fold_case(lexer.take()) == "gpuir" && fold_case(lexer.take()) == "ssa";
}

/// Reads what `print` writes, and verifies it.
inline Result<Function> parse(std::string_view text) { return detail::Parser{gpuir::detail::fold_case(text)}.run(); }

}  // namespace gpuir::ssa
