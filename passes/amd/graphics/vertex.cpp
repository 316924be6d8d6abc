// A vertex shader, in the legacy stage or as a primitive shader that passes its primitives through.
#include <algorithm>
#include <bit>
#include <vector>

#include "gpuir/amd/controls/exports.hpp"
#include "gpuir/passes/amd/graphics/attributes.hpp"
#include "gpuir/passes/amd/graphics/stage.hpp"
#include "gpuir/passes/amd/isel/lanes.hpp"
#include "gpuir/passes/amd/isel/regions.hpp"

namespace gpuir::amd::detail {
namespace {

using enum Opcode;
using ssa::Op;
using ssa::Slot;

class VertexStage final : public GraphicsStage {
 public:
  explicit VertexStage(const StageContext& context)
      : context_(context), s_(context.s), launch_(context.launch), shader_(launch_.shader), outputs_(s_) {
    if (is_ngg()) pass_primitives_through();
    fetch_attributes();
  }

  bool select(ssa::Value value) override {
    const ssa::Instruction& instruction = s_.function[value];
    switch (instruction.op) {
      case Op::input: s_.define(value, attribute(instruction)); return true;
      case Op::output: outputs_.record(value); return true;
      case Op::system_value: s_.define(value, system_value(instruction.system_value())); return true;
      case Op::subgroup_id: s_.define(value, Operand::constant(0)); return true;
      default: return false;
    }
  }

  void finish() override {
    const std::vector<Channels> parameters = collect_parameters();
    const bool has_ring = !export_target::exists(export_target::param(0), s_.target());
    std::vector<Export> exports = position_exports();
    if (has_ring) store_parameters(parameters);
    for (unsigned i = 0; !has_ring && i < parameters.size(); ++i)
      exports.push_back(make_export(s_, {.target = export_target::param(i)}, parameters[i]));
    // Fragments may start at the last position export. GFX11 does not hold them back for the stores to the ring.
    const bool races_ring = has_ring && !parameters.empty() && s_.target().generation < Generation::gfx12;
    if (races_ring || (shader_.writes_memory && s_.target().has(Feature::store_counter))) wait_for_stores();
    for (const Export& made : exports) emit_export(s_, made);
  }

 private:
  bool is_ngg() const { return shader_.stage == ShaderStage::ngg; }

  void pass_primitives_through() {
    s_.at_entry([&] { s_.set_exec(mask::move, {s_.all_lanes()}); });
    // On GFX10.1, all waves must have started before the allocation.
    if (s_.target().generation == Generation::gfx10) s_.emit(s_barrier, {});
    const Operand wave_info = launch_.sgpr(wave_info_sgpr);
    constexpr std::uint32_t wave_id_bits = 0x0f000000;
    Detour first_wave = Detour::unless(s_, result(s_.salu(s_and_b32, {wave_info, Operand::constant(wave_id_bits)}), 1));
    const Operand group_info = launch_.sgpr(group_info_sgpr);
    const Operand vertices = bit_field(s_, group_info, 12, 9, false);
    allocate_outputs(s_, vertices, bit_field(s_, group_info, 22, 9, false));
    first_wave.close();

    Detour primitives =
        Detour::in_lanes(s_, lanes_below(s_, binary(s_, Op::shr_u, wave_info, Operand::constant(8)), true));
    emit_export(s_, {{.target = export_target::prim, .done = true}, {launch_.vgpr(0)}});
    primitives.close();
    s_.set_exec(mask::move, {lanes_below(s_, wave_info, true)});
    context_.control_flow.exit_if(s_cbranch_execz);
  }

  Operand vertex_id() { return launch_.vgpr(is_ngg() ? first_merged_vertex_vgpr(s_.target()) : 0); }

  Operand instance_id() {
    const Generation generation = s_.target().generation;
    const unsigned distance = generation >= Generation::gfx10 && generation < Generation::gfx12 ? 3 : 1;
    return launch_.vgpr((is_ngg() ? first_merged_vertex_vgpr(s_.target()) : 0) + distance);
  }

  Operand system_value(ssa::SystemValue which) {
    using enum ssa::SystemValue;
    switch (which) {
      case view_index: return launch_.user_word(UserData::Kind::view_index);
      case base_vertex: return launch_.user_word(UserData::Kind::base_vertex);
      case base_instance: return launch_.user_word(UserData::Kind::base_instance);
      case draw_index: return launch_.user_word(UserData::Kind::draw_index);
      case vertex_index: return binary(s_, Op::add, vertex_id(), launch_.user_word(UserData::Kind::base_vertex));
      default: return instance_element(1);
    }
  }

  Operand instance_element(std::uint32_t divisor) {
    const Operand base = launch_.user_word(UserData::Kind::base_instance);
    return divisor == 0 ? base : binary(s_, Op::add, divide_by_constant(s_, instance_id(), divisor), base);
  }

  void fetch_attributes() {
    std::array<unsigned, ssa::max_locations> wanted{};
    for (const ssa::Instruction& instruction : s_.function.instructions) {
      if (instruction.op == Op::input) wanted[instruction.index] |= 1U << instruction.immediate;
    }
    const std::vector<VertexAttribute>& stated = s_.abi().attributes;
    for (std::uint32_t location = 0; location < ssa::max_locations; ++location) {
      if (wanted[location] == 0) continue;
      const auto found = std::ranges::find(stated, location, &VertexAttribute::location);
      const VertexAttribute& attribute =
          shader_.attributes.emplace_back(found != stated.end() ? *found : VertexAttribute{location, location});
      const Operand index =
          attribute.per_instance ? instance_element(attribute.divisor) : system_value(ssa::SystemValue::vertex_index);
      attributes_[location] = fetch_attribute(context_, attribute, wanted[location], index);
    }
  }

  Operand attribute(const ssa::Instruction& instruction) {
    const Operand word = attributes_[instruction.index][instruction.immediate];
    const ssa::Varying& varying = *ssa::find_varying(s_.function.interface.inputs, instruction.slot());
    const bool is_half = varying.type == ssa::Type::b16 && varying.numbers == ssa::Numbers::float_;
    return is_half ? result(s_.valu(v_cvt_f16_f32, {word})) : word;
  }

  // Two pixels or more become two, in the fields that the generation has for each axis.
  Operand shading_rate(const Operand& rate) {
    const bool x_is_high = s_.target().generation >= Generation::gfx11;
    const auto field = [&](std::uint32_t bits, unsigned shift) {
      const Operand coarse =
          binary(s_, Op::min_u, binary(s_, Op::and_, rate, Operand::constant(bits)), Operand::constant(1));
      return binary(s_, Op::shl, coarse, Operand::constant(shift));
    };
    const Operand x = field(0b1100, x_is_high ? 4 : 2);
    return binary(s_, Op::or_, x, field(0b0011, x_is_high ? 2 : 4));
  }

  Channels miscellaneous() {
    Channels channels{outputs_[Slot::point_size][0], outputs_[Slot::shading_rate][0], outputs_[Slot::layer][0],
                      outputs_[Slot::viewport][0]};
    auto& [size, rate, layer, viewport] = channels;
    shader_.writes_point_size = !size.is_none();
    shader_.writes_shading_rate = !rate.is_none();
    shader_.writes_layer = !layer.is_none();
    shader_.writes_viewport_index = !viewport.is_none();
    if (!rate.is_none() && !s_.target().has(Feature::rdna2)) s_.fail("a shading rate needs GFX10.3 or later");
    if (!rate.is_none()) rate = shading_rate(rate);
    if (!viewport.is_none() && s_.target().generation >= Generation::gfx9) {
      const Operand high = binary(s_, Op::shl, std::exchange(viewport, {}), Operand::constant(16));
      layer = layer.is_none() ? high : binary(s_, Op::or_, high, layer);
    }
    return channels;
  }

  /// Appends the distances of a pair of slots, and gives their count.
  std::uint32_t add_distances(std::vector<Operand>& distances, Slot low, Slot high) {
    const auto components = [&](Slot slot) {
      return outputs_.declared(slot) != nullptr ? outputs_.declared(slot)->components : 0U;
    };
    const auto count = static_cast<std::uint32_t>(std::bit_width(components(low) | components(high) << 4));
    for (std::uint32_t i = 0; i < count; ++i) {
      const Operand& distance = outputs_[i < 4 ? low : high][i % 4];
      distances.push_back(distance.is_none() ? Operand::constant(0) : distance);
    }
    return count;
  }

  std::vector<Export> position_exports() {
    std::vector<Export> exports;
    const auto add = [&](const Channels& channels) {
      if (std::ranges::all_of(channels, &Operand::is_none)) return;
      exports.push_back(
          make_export(s_, {.target = export_target::pos(static_cast<unsigned>(exports.size()))}, channels));
    };
    Channels position = outputs_[Slot::position];
    for (unsigned i = 0; i < 4; ++i) {
      if (position[i].is_none()) position[i] = float_constant(i == 3 ? 1 : 0);
    }
    add(position);
    add(miscellaneous());

    constexpr std::size_t most_distances = 8;
    std::vector<Operand> distances;
    shader_.clip_distances = add_distances(distances, Slot::clip_low, Slot::clip_high);
    shader_.cull_distances = add_distances(distances, Slot::cull_low, Slot::cull_high);
    if (distances.size() > most_distances) s_.fail("a vertex may have 8 clip and cull distances together");
    distances.resize(most_distances);
    for (std::size_t i = 0; i < most_distances; i += 4)
      add({distances[i], distances[i + 1], distances[i + 2], distances[i + 3]});

    // GFX10.1 would skip a first export that has no lanes and is not the last, and then hang.
    exports.front().fields.valid_mask = s_.target().generation == Generation::gfx10;
    exports.back().fields.done = true;
    shader_.position_exports = static_cast<std::uint32_t>(exports.size());
    return exports;
  }

  Channels parameter(const Parameter& wanted) {
    if (wanted.kind == Parameter::Kind::primitive_id) {
      if (is_ngg()) s_.fail("a vertex shader can export the primitive id only from the legacy stage");
      constexpr unsigned primitive_id_vgpr = 2;
      return {launch_.vgpr(primitive_id_vgpr)};
    }
    for (const ssa::Varying& varying : s_.function.interface.outputs) {
      if (parameter_of(varying.slot) != Parameter{wanted.kind, wanted.index}) continue;
      Channels channels = outputs_[varying.slot];
      for (Operand& word : channels) {
        if (!word.is_none() && travels_wide(varying, s_.target())) word = widen(s_, {word}, varying.numbers);
      }
      return channels;
    }
    return {};
  }

  std::vector<Channels> collect_parameters() {
    constexpr std::size_t most_parameters = 32;
    if (s_.abi().parameters) {
      shader_.parameters = *s_.abi().parameters;
    } else {
      for (const ssa::Varying& varying : s_.function.interface.outputs) {
        if (const std::optional<Parameter> carrier = parameter_of(varying.slot)) shader_.parameters.push_back(*carrier);
      }
    }
    if (shader_.parameters.size() > most_parameters) {
      s_.fail("a vertex may have 32 parameters, with its layer, its viewport and each four distances as one");
      return {};
    }
    std::vector<Channels> all;
    all.reserve(shader_.parameters.size());
    for (const Parameter& wanted : shader_.parameters) all.push_back(parameter(wanted));
    return all;
  }

  // The ring's descriptor interleaves the vertices of the workgroup. It is fastest with whole parameters.
  void store_parameters(const std::vector<Channels>& parameters) {
    if (parameters.empty()) return;
    constexpr unsigned ring_offset_sgpr = 5;
    const Operand ring = context_.inputs.load_fixed({launch_.user_pointer(UserData::Kind::attribute_ring)}, 4);
    const Operand start =
        binary(s_, Op::shl, bit_field(s_, launch_.sgpr(ring_offset_sgpr), 0, 15, false), Operand::constant(9));
    const Operand first_lane =
        binary(s_, Op::mul, wave_in_group(s_, launch_), Operand::constant(lane_count(s_.program.wave())));
    const VectorAccess access = VectorAccess::to_element(s_, {ring}, lane_index(s_, first_lane), start);
    for (std::uint32_t i = 0; i < parameters.size(); ++i) {
      Channels words = parameters[i];
      if (std::ranges::all_of(words, &Operand::is_none)) continue;
      std::ranges::replace(words, Operand{}, Operand::undefined(vector_class(1)));
      CachePolicy& cache = access.emit(buffer_store_b128, i * 16, 0, s_.join(words, file::vector)).fields.buffer.cache;
      cache = s_.target().has(Feature::temporal_hints) ? CachePolicy{.scope = Scope::device} : CachePolicy{.glc = true};
    }
  }

  void wait_for_stores() {
    if (s_.has(s_wait_storecnt)) {
      s_.emit(s_wait_storecnt, {Operand::constant(0, 2)});
    } else {
      s_.emit(s_waitcnt_vscnt, {physical(reg::null), Operand::constant(0, 2)});
    }
  }

  StageContext context_;
  Selection& s_;
  Launch& launch_;
  Shader& shader_;
  Outputs outputs_;
  std::array<Channels, ssa::max_locations> attributes_;
};

}  // namespace

std::unique_ptr<GraphicsStage> make_vertex_stage(const StageContext& context) {
  return std::make_unique<VertexStage>(context);
}

}  // namespace gpuir::amd::detail
