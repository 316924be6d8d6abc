#pragma once

#include <array>
#include <bit>
#include <charconv>
#include <string>
#include <vector>

#include "gpuir/ssa/function.hpp"
#include "gpuir/ssa/image.hpp"
#include "gpuir/ssa/names.hpp"

namespace gpuir::ssa {
namespace detail {

class Printer {
 public:
  explicit Printer(const Function& function) : function_(function) {
    std::uint32_t next = 0;
    for (const Instruction& instruction : function.instructions) {
      numbers_.push_back(instruction.is_placeless() || instruction.type == Type::none ? 0 : next++);
    }
    next = 0;
    for (const Construct& construct : function.constructs) labels_.push_back(construct.kind == Op::if_ ? 0 : next++);
  }

  template <class Note>
  std::string run(Note note) && {
    declarations();
    put("code\n");
    for (const Value value : function_.values()) {
      if (function_[value].is_placeless()) continue;
      instruction(value);
      if (const std::string_view text = note(value); !text.empty()) put("  ; ", text);
      put("\n");
    }
    return std::move(text_);
  }

 private:
  static constexpr std::size_t data_bytes_per_line = 32;

  void put_one(std::string_view text) { text_ += text; }
  void put_one(std::uint64_t number) { text_ += std::to_string(number); }
  template <class... Parts>
  void put(const Parts&... parts) {
    (put_one(parts), ...);
  }
  void word(std::string_view text) {
    if (!text.empty()) put(" ", text);
  }
  void hex_byte(std::uint8_t byte) {
    constexpr std::string_view digits = "0123456789abcdef";
    put(digits.substr(byte >> 4U, 1), digits.substr(byte & 15U, 1));
  }

  void quoted(std::string_view text) {
    put(" \"");
    for (const char c : text) {
      if (c >= ' ' && c <= '~' && c != '"' && c != '\\') {
        text_ += c;
      } else {
        put("\\");
        hex_byte(static_cast<std::uint8_t>(c));
      }
    }
    put("\"");
  }

  void declarations() {
    const Interface& interface = function_.interface;
    put(text_magic, " ", text_version, "\nkernel");
    quoted(interface.name);
    const auto [x, y, z] = interface.workgroup_size;
    if (interface.stage != Stage::compute) stage(interface);
    if (interface.stage == Stage::compute || x * y * z != 1) put("\nworkgroup ", x, " ", y, " ", z);
    put("\n");
    for (const Buffer& buffer : interface.buffers) {
      binding("buffer", buffer);
      put(buffer.uniform ? " uniform" : "", buffer.read_only ? " read_only" : "");
      end_with_name(buffer.name);
    }
    graphics_declarations(interface);
    if (interface.push_constant_bytes != 0) put("push_constants ", interface.push_constant_bytes, "\n");
    if (interface.shared_bytes != 0) put("shared ", interface.shared_bytes, "\n");
    if (interface.private_bytes != 0) put("private ", interface.private_bytes, "\n");
    for (std::size_t i = 0; i < interface.constant_data.size(); ++i) {
      if (i % data_bytes_per_line == 0) put("data ");
      hex_byte(interface.constant_data[i]);
      if ((i + 1) % data_bytes_per_line == 0 || i + 1 == interface.constant_data.size()) put("\n");
    }
    for (std::size_t i = 0; i < interface.float_controls.size(); ++i) float_controls(i, interface.float_controls[i]);
    for (const Variable& variable : function_.variables) {
      put("variable ", type_name(variable.type), " ", variable.length, "\n");
    }
  }

  template <class Resource>
  void binding(std::string_view kind, const Resource& resource) {
    put(kind, " set=", resource.set, " binding=", resource.binding);
    if (resource.array_size != 1) put(" elements=", resource.array_size);
  }

  void end_with_name(std::string_view name) {
    if (!name.empty()) quoted(name);
    put("\n");
  }

  void stage(const Interface& interface) {
    const FragmentControls& controls = interface.fragment;
    put("\nstage ", name_in(stage_names, interface.stage), controls.early_tests ? " early_tests" : "",
        controls.post_depth_coverage ? " post_depth_coverage" : "", controls.per_sample ? " per_sample" : "");
    word(name_in(depth_bound_names, controls.depth));
  }

  void graphics_declarations(const Interface& interface) {
    for (const Image& image : interface.images) {
      binding("image", image);
      word(name_in(dimension_names, image.dimension));
      word(name_in(numbers_names, image.numbers));
      put(image.layered ? " layered" : "", image.multisampled ? " multisampled" : "", image.storage ? " storage" : "");
      end_with_name(image.name);
    }
    for (const Sampler& sampler : interface.samplers) {
      binding("sampler", sampler);
      end_with_name(sampler.name);
    }
    for (const Varying& input : interface.inputs) varying("input ", input);
    for (const Varying& output : interface.outputs) varying("output ", output);
  }

  void varying(std::string_view kind, const Varying& varying) {
    put(kind, slot_name(varying.slot), " ", type_name(varying.type), " ", name_in(numbers_names, varying.numbers));
    channels(varying.components);
    if (varying.interpolation != Interpolation::smooth) word(name_in(interpolation_names, varying.interpolation));
    put("\n");
  }

  void channels(unsigned mask) {
    put(" ");
    for (std::size_t i = 0; i < channel_letters.size(); ++i) {
      if ((mask >> i & 1U) != 0) put(channel_letters.substr(i, 1));
    }
    if (mask == 0) put("none");
  }

  template <std::size_t size>
  void bit_names(const Names<size>& names, unsigned mask) {
    for (std::size_t bit = 0; bit < size; ++bit) {
      if ((mask >> bit & 1U) != 0) word(names[bit]);
    }
  }

  void image_attributes(const Instruction& instruction) {
    put(" image=", instruction.index);
    if (uses_sampler(instruction.op)) put(" sampler=", instruction.sampler());
    if (has_channels(instruction.op)) channels(instruction.channels());
    if (instruction.op == Op::image_atomic) word(name_in(combine_names, instruction.variant));
    bit_names(image_part_names, instruction.parts());
  }

  void float_controls(std::size_t width, const FloatControls& controls) {
    if (controls.denormals == Denormals::any && controls.rounding == Rounding::any && !controls.preserve_specials) {
      return;
    }
    put(float_names[width]);
    word(name_in(denormal_names, controls.denormals));
    word(name_in(rounding_names, controls.rounding));
    put(controls.preserve_specials ? " preserve_specials\n" : "\n");
  }

  void literal(const Instruction& constant, bool as_float) {
    constexpr std::uint32_t infinity = 0x7f800000;
    constexpr std::uint64_t largest_decimal = 0xffff;
    const std::uint64_t value = constant.constant_bits();
    const std::uint64_t negated = -value & all_ones(constant.type);
    std::array<char, 32> buffer{};
    char* const first = buffer.data();
    char* const last = first + buffer.size();
    if (constant.op == Op::undef) {
      put("undef");
    } else if (constant.type == Type::b1) {
      return put(value != 0 ? "true" : "false");
    } else if (as_float && constant.type == Type::b32 && (value & infinity) != infinity) {
      const std::string_view digits{first, std::to_chars(first, last, std::bit_cast<float>(constant.index)).ptr};
      put(digits, digits.find_first_of(".e") == std::string_view::npos ? ".0" : "");
    } else if (value <= largest_decimal && !as_float) {
      put(value);
    } else if (negated <= largest_decimal && !as_float) {
      put("-", negated);
    } else {
      put("0x", std::string_view{first, std::to_chars(first, last, value, 16).ptr});
    }
    if (constant.type != Type::b32) put(":", type_name(constant.type));
  }

  void instruction(Value value) {
    const Instruction& instruction = function_[value];
    const Op op = instruction.op;
    if (op == Op::else_ || op == Op::end_if || op == Op::end_scope || op == Op::end_loop) --depth_;
    text_.append(2 * depth_, ' ');
    if (instruction.type != Type::none) put("%", numbers_[value.index], " = ");
    put(name(op));
    if (instruction.type != Type::none) word(type_name(instruction.type));
    const bool takes_floats = has(op, trait::floating) && op != Op::u_to_f && op != Op::s_to_f;
    const auto operands = function_.operands(instruction);
    for (std::size_t i = 0; i < operands.size(); ++i) {
      put(i == 0 ? " " : ", ");
      if (function_[operands[i]].is_placeless()) {
        literal(function_[operands[i]], takes_floats && info(op).operands()[i] != 'w');
      } else {
        put("%", numbers_[operands[i].index]);
      }
    }
    if (op == Op::scope || op == Op::loop || op == Op::break_) put(" @", labels_[instruction.index]);
    if (op == Op::if_ || op == Op::loop) word(name_in(hint_names, function_[instruction.construct()].hint));
    attributes(instruction);
    bit_names(flag_names, instruction.flags);
    if (op == Op::if_ || op == Op::else_ || op == Op::scope || op == Op::loop) ++depth_;
  }

  void attributes(const Instruction& instruction) {
    switch (info(instruction.op).attributes) {
      case Attributes::none: return;
      case Attributes::variable: return put(" variable=", instruction.index);
      case Attributes::axis: return word(name_in(axis_names, instruction.index));
      case Attributes::buffer: return put(" buffer=", instruction.index);
      case Attributes::component: return put(" component=", instruction.index);
      case Attributes::atomic: word(name_in(combine_names, instruction.variant)); [[fallthrough]];
      case Attributes::memory:
        word(name_in(space_names, instruction.space));
        if (instruction.space == Space::buffer) put("=", instruction.index);
        if (instruction.immediate != 0) put(" offset=", instruction.immediate);
        return put(" align=", instruction.alignment);
      case Attributes::reach:
      case Attributes::fence: return word(name_in(reach_names, instruction.variant));
      case Attributes::reduction:
        word(name_in(combine_names, instruction.variant));
        if (instruction.immediate != 0) put(" cluster=", instruction.immediate);
        return;
      case Attributes::image: return image_attributes(instruction);
      case Attributes::system: return word(name_in(system_value_names, instruction.index));
      case Attributes::vertex_slot: put(" vertex=", instruction.variant); [[fallthrough]];
      case Attributes::slot: return put(" ", slot_name(instruction.slot()), " component=", instruction.immediate);
      case Attributes::number: return put(" number=", instruction.index);
      case Attributes::export_:
        put(" target=", instruction.index);
        channels(instruction.channels());
        return put(instruction.immediate != 0 ? " done" : "");
      case Attributes::ring: return put(instruction.index != 0 ? " indexed" : "", " offset=", instruction.immediate);
    }
  }

  const Function& function_;
  std::vector<std::uint32_t> numbers_;
  std::vector<std::uint32_t> labels_;
  std::size_t depth_ = 0;
  std::string text_;
};

}  // namespace detail

/// The text of a verified function. `note(value)` gives a comment for the line of each instruction, or "".
template <class Note>
std::string print(const Function& function, Note note) {
  return detail::Printer{function}.run(note);
}

inline std::string print(const Function& function) {
  return print(function, [](Value) { return std::string_view{}; });
}

}  // namespace gpuir::ssa
