#include "gpuir/passes/ir3/isel/stage.hpp"

#include <bit>

namespace gpuir::ir3::detail {

std::optional<Port> port_of(ssa::Slot slot, Port::Kind numbered) {
  using enum Port::Kind;
  if (ssa::is_location(slot)) return Port{.kind = numbered, .location = static_cast<std::uint32_t>(slot)};
  switch (slot) {
    case ssa::Slot::position: return Port{position};
    case ssa::Slot::point_size: return Port{point_size};
    case ssa::Slot::clip_low: return Port{clip_distance};
    case ssa::Slot::clip_high: return Port{.kind = clip_distance, .location = 1};
    case ssa::Slot::cull_low: return Port{cull_distance};
    case ssa::Slot::cull_high: return Port{.kind = cull_distance, .location = 1};
    case ssa::Slot::layer: return Port{layer};
    case ssa::Slot::viewport: return Port{viewport};
    case ssa::Slot::primitive_id: return Port{primitive_id};
    case ssa::Slot::point_coord: return Port{point_coord};
    case ssa::Slot::second_color: return Port{second_color};
    case ssa::Slot::depth: return Port{depth};
    case ssa::Slot::stencil: return Port{stencil};
    case ssa::Slot::sample_mask: return Port{sample_mask};
    default: return std::nullopt;
  }
}

std::optional<Port::Kind> barycentrics_of(ssa::SystemValue which) {
  using enum Port::Kind;
  constexpr std::array kinds{barycentrics,        centroid_barycentrics,        sample_barycentrics,
                             linear_barycentrics, linear_centroid_barycentrics, linear_sample_barycentrics};
  const unsigned pair = (static_cast<unsigned>(which) - static_cast<unsigned>(ssa::SystemValue::smooth_center_i)) / 2;
  return pair < kinds.size() ? std::optional{kinds[pair]} : std::nullopt;
}

ShaderStage::ShaderStage(Selection& s) : s_(s) {
  s_.block = s_.program.add_block();
  s_.is_compute() ? start_compute() : start_graphics();
}

void ShaderStage::start_compute() {
  Instruction* const inputs = s_.program[s_.block].instructions.emplace_back(s_.program.make(Opcode::p_start, 6, 0));
  for (unsigned axis = 0; axis < 3; ++axis) {
    s_.local_id[axis] = s_.fresh(full_class());
    s_.workgroup_id[axis] = s_.fresh(shared_class());
    inputs->definition(axis) = {s_.local_id[axis].value(), reg::full(axis)};
    inputs->definition(3 + axis) = {s_.workgroup_id[axis].value(), reg::shared(axis)};
  }
  s_.program.kernel.workgroup_size = s_.function.interface.workgroup_size;
  s_.program.kernel.inputs = {{.kind = Port::Kind::local_id, .number = 0, .mask = 7},
                              {.kind = Port::Kind::workgroup_id, .number = reg::first_shared, .mask = 7}};
}

void ShaderStage::start_graphics() {
  Kernel& kernel = s_.program.kernel;
  const ssa::Interface& interface = s_.function.interface;
  const bool is_fragment = interface.stage == ssa::Stage::fragment;
  kernel.kind = is_fragment ? ShaderKind::fragment : ShaderKind::vertex;
  kernel.early_tests = is_fragment && interface.fragment.early_tests;
  kernel.post_depth_coverage = is_fragment && interface.fragment.post_depth_coverage;
  kernel.per_sample = is_fragment && interface.fragment.per_sample;

  bool asks_for_helpers = false;
  for (const ssa::Instruction& instruction : s_.function.instructions) {
    const ssa::Op op = instruction.op;
    if (op == ssa::Op::input || op == ssa::Op::interpolate)
      components_read_[instruction.index] |= 1U << instruction.immediate;
    if (op == ssa::Op::system_value) want_for(instruction.system_value());
    // A shuffle may have become a loop of these.
    if (is_fragment && (op == ssa::Op::read_lane || op == ssa::Op::shuffle)) kernel.whole_quads = true;
    s_.demotes = s_.demotes || op == ssa::Op::demote;
    asks_for_helpers = asks_for_helpers || op == ssa::Op::is_helper;
  }
  if (asks_for_helpers) want(Port::Kind::sample_mask);
  if (kernel.per_sample && std::ranges::count(kernel.inputs, Port::Kind::sample_mask, &Port::kind) != 0) {
    want(Port::Kind::sample_id);
  }
  for (std::uint32_t location = 0; !is_fragment && location < ssa::max_locations; ++location) {
    // A fetch fills its registers from x on.
    const std::uint32_t read = components_read_[location];
    if (read != 0) want(Port::Kind::attribute, (1U << std::bit_width(read)) - 1, location);
  }
  define_inputs();
  if (is_fragment) {
    describe_varyings();
    refuse_bare_weights();
  }
  if (asks_for_helpers) s_.is_helper = s_.compare(Opcode::cmps_s, Condition::eq, covered_samples(), immediate(0));
}

void ShaderStage::want(Port::Kind kind, std::uint32_t mask, std::uint32_t location) {
  const bool half = kind == Port::Kind::front_face || kind == Port::Kind::sample_id;
  const Port port{.kind = kind, .half = half, .mask = mask, .location = location};
  std::vector<Port>& ports = s_.program.kernel.inputs;
  if (std::ranges::count(ports, port) == 0) ports.push_back(port);
  if (kind == Port::Kind::sample_id || kind == Port::Kind::sample_barycentrics ||
      kind == Port::Kind::linear_sample_barycentrics) {
    s_.program.kernel.per_sample = true;
  }
}

void ShaderStage::want_for(ssa::SystemValue which) {
  using enum ssa::SystemValue;
  if (const std::optional<Port::Kind> kind = barycentrics_of(which)) return want(*kind, 0b11);
  if (which >= frag_x && which <= frag_w) return want(Port::Kind::frag_coord, 0b1111);
  switch (which) {
    case view_index:
      if (s_.program.kernel.kind == ShaderKind::vertex) return want(Port::Kind::view_index);
      has_view_varying_ = true;
      return;
    case vertex_index: return want(Port::Kind::vertex_id);
    case instance_index: return want(Port::Kind::instance_id);
    case front_facing: return want(Port::Kind::front_face);
    case sample_id: return want(Port::Kind::sample_id);
    case sample_mask: return want(Port::Kind::sample_mask);
    default: return;
  }
}

void ShaderStage::define_inputs() {
  std::vector<Operand> definitions;
  std::uint32_t next = 0;
  for (Port& port : s_.program.kernel.inputs) {
    const auto count = static_cast<unsigned>(std::bit_width(port.mask));
    const auto pin = [&](RegisterClass register_class, unsigned number) {
      const Operand value = s_.fresh(register_class);
      definitions.emplace_back(value.value(), reg::full(number));
      return value;
    };
    Input& input = inputs_.emplace_back();
    if (count == 2 && port.kind != Port::Kind::attribute) {
      input.whole = pin(full_class(2), next);
    } else {
      for (unsigned i = 0; i < count; ++i) input.words[i] = pin(port.half ? half_class() : full_class(), next + i);
    }
    port.number = port.half ? next * 2 : next;
    next += count;
  }
  Instruction* const start = s_.program.make(Opcode::p_start, definitions.size(), 0);
  std::ranges::copy(definitions, s_.program[s_.block].instructions.emplace_back(start)->definitions().begin());
}

const ShaderStage::Input& ShaderStage::input(Port::Kind kind, std::uint32_t location) const {
  const std::vector<Port>& ports = s_.program.kernel.inputs;
  const auto found =
      std::ranges::find_if(ports, [&](const Port& port) { return port.kind == kind && port.location == location; });
  return inputs_[static_cast<std::size_t>(found - ports.begin())];
}

/// None if the chip lacks it.
Operand ShaderStage::system_value(ssa::Value value) {
  using enum ssa::SystemValue;
  const ssa::SystemValue which = s_.function[value].system_value();
  const auto after = [&](ssa::SystemValue first) {
    return static_cast<unsigned>(which) - static_cast<unsigned>(first);
  };
  const auto from_driver = [&](ConstRange::Kind kind) { return const_operand(s_.driver_consts(kind, 1)); };
  const auto first_word = [&](Port::Kind kind) { return input(kind).words[0]; };
  if (const std::optional<Port::Kind> kind = barycentrics_of(which)) {
    return s_.split(input(*kind).whole)[after(smooth_center_i) % 2];
  }
  switch (which) {
    case view_index: return has_view_varying_ ? read_view_index() : first_word(Port::Kind::view_index);
    case base_vertex: return from_driver(ConstRange::Kind::base_vertex);
    case base_instance: return from_driver(ConstRange::Kind::base_instance);
    case draw_index: return from_driver(ConstRange::Kind::draw_index);
    case vertex_index: return first_word(Port::Kind::vertex_id);
    case instance_index:
      return s_.alu(Opcode::add_u, {first_word(Port::Kind::instance_id), from_driver(ConstRange::Kind::base_instance)});
    case frag_x:
    case frag_y: {
      const Operand sixteenths = s_.convert(input(Port::Kind::frag_coord).words[after(frag_x)], Type::u32, Type::f32);
      return s_.alu(Opcode::mul_f, {sixteenths, immediate(std::bit_cast<std::uint32_t>(1.0F / 16))});
    }
    case frag_z:
    case frag_w: return input(Port::Kind::frag_coord).words[after(frag_x)];
    case front_facing:
      return s_.compare(Opcode::cmps_s, Condition::eq, first_word(Port::Kind::front_face), immediate(0, true));
    case sample_id: return s_.convert(first_word(Port::Kind::sample_id), Type::u16, Type::u32);
    case sample_mask: return covered_samples();
    default: return {};
  }
}

Operand ShaderStage::narrowed(Operand word, const ssa::Instruction& read) {
  if (read.type != ssa::Type::b16) return word;
  const bool is_float = ssa::find_varying(s_.function.interface.inputs, read.slot())->numbers == ssa::Numbers::float_;
  return is_float ? s_.convert(word, Type::f32, Type::f16, Rounding::even) : s_.convert(word, Type::u32, Type::u16);
}

void ShaderStage::record_output(ssa::Value value) {
  const ssa::Instruction& write = s_.function[value];
  if (!port_of(write.slot(), Port::Kind::varying)) return s_.refuse(value, "shading rates cannot be written");
  Operand word = s_.word(write.args[0]);
  if (word.is_undefined()) return;
  if (is_half(word)) {
    switch (ssa::find_varying(s_.function.interface.outputs, write.slot())->numbers) {
      case ssa::Numbers::float_: word = s_.convert(word, Type::f16, Type::f32); break;
      case ssa::Numbers::signed_: word = s_.convert(word, Type::s16, Type::s32); break;
      case ssa::Numbers::unsigned_: word = s_.convert(word, Type::u16, Type::u32); break;
    }
  }
  outputs_[write.index][write.immediate] = word;
}

bool ShaderStage::select(ssa::Value value) {
  const ssa::Instruction& instruction = s_.function[value];
  if (instruction.op == ssa::Op::output) {
    record_output(value);
  } else if (instruction.op == ssa::Op::system_value) {
    const Operand word = system_value(value);
    word.is_none() ? s_.refuse(value, "shading rates cannot be read") : s_.define(value, word);
  } else if (s_.program.kernel.kind == ShaderKind::fragment) {
    return select_in_fragment(value);
  } else if (instruction.op == ssa::Op::input) {
    s_.define(value,
              narrowed(input(Port::Kind::attribute, instruction.index).words[instruction.immediate], instruction));
  } else {
    return false;
  }
  return true;
}

void ShaderStage::finish() {
  if (s_.is_compute() && s_.has(Feature::lock)) {
    s_.emit(Opcode::lock, {}, {});
    s_.emit(Opcode::unlock, {}, {});
  }
  Kernel& kernel = s_.program.kernel;
  const Port::Kind numbered = kernel.kind == ShaderKind::vertex ? Port::Kind::varying : Port::Kind::color;
  std::vector<Operand> vectors;
  for (const ssa::Varying& output : s_.function.interface.outputs) {
    Words& words = outputs_[static_cast<std::size_t>(output.slot)];
    std::uint32_t mask = 0;
    for (unsigned i = 0; i < words.size(); ++i) {
      // The rasteriser takes a whole position.
      if (words[i].is_none() && output.slot == ssa::Slot::position) words[i] = immediate(0);
      mask |= words[i].is_none() ? 0 : 1U << i;
      if (words[i].is_none()) words[i] = Operand::undefined(full_class());
    }
    if (mask == 0) continue;
    kernel.outputs.emplace_back(*port_of(output.slot, numbered)).mask = mask;
    vectors.push_back(s_.vector(std::span{words}.first(static_cast<std::size_t>(std::bit_width(mask)))));
  }
  Instruction* const end = s_.program.make(Opcode::end, 0, vectors.size());
  end->origin = s_.origin;
  std::ranges::copy(vectors, s_.program[s_.block].instructions.emplace_back(end)->operands().begin());
}

}  // namespace gpuir::ir3::detail
