// A stage that a driver has lowered to the hardware's own operations.
#include "gpuir/amd/controls/exports.hpp"
#include "gpuir/amd/controls/messages.hpp"
#include "gpuir/passes/amd/graphics/stage.hpp"
#include "gpuir/passes/amd/isel/lanes.hpp"
#include "gpuir/passes/amd/isel/memory_opcodes.hpp"

namespace gpuir::amd::detail {
namespace {

using enum Opcode;
using ssa::Op;

class DriverStage final : public GraphicsStage {
 public:
  explicit DriverStage(const StageContext& context)
      : s_(context.s),
        launch_(context.launch),
        stage_(launch_.shader.stage),
        is_merged_(is_merged(stage_, s_.target())) {
    if (is_merged_) s_.at_entry([&] { s_.set_exec(mask::move, {s_.all_lanes()}); });
  }

  bool select(ssa::Value value) override {
    const ssa::Instruction& instruction = s_.function[value];
    switch (instruction.op) {
      case Op::input_sgpr: input_sgpr(value); break;
      case Op::input_vgpr: s_.define(value, launch_.vgpr(instruction.index)); break;
      case Op::system_value: tessellation_input(value); break;
      case Op::subgroup_id:
      case Op::local_id: place_in_group(value); break;
      case Op::workgroup_id: s_.refuse(value, "a graphics stage does not number its workgroups"); break;
      case Op::lanes_below: s_.define_mask(value, lanes_below(s_, scalar(value, 0))); break;
      case Op::allocate_outputs: allocate(value); break;
      case Op::export_: export_channels(value); break;
      case Op::emit_vertex: send(value, {message::gs, message::gs_emit, instruction.index}); break;
      case Op::end_primitive: send(value, {message::gs, message::gs_cut, instruction.index}); break;
      case Op::geometry_done: send(value, {message::gs_done, message::gs_nop}); break;
      case Op::gds_add: add_in_gds(value); break;
      case Op::ring_load:
      case Op::ring_store: access_ring(value); break;
      default: return false;
    }
    return true;
  }

 private:
  Operand word(ssa::Value value, unsigned operand) { return s_.word(s_.function.operands(value)[operand]); }
  Operand scalar(ssa::Value value, unsigned operand) { return s_.as_scalar(word(value, operand)); }

  void input_sgpr(ssa::Value value) {
    const std::uint32_t number = s_.function[value].index;
    const UserData* const scratch = find_user_data(launch_.shader, UserData::Kind::scratch);
    if (scratch != nullptr && number < scratch->dwords)
      return s_.refuse(value, "the ABI has given this SGPR to scratch");
    s_.define(value, launch_.sgpr(number));
  }

  // An evaluation shader gets u, v, the patch's number in its group, and its id. A hull shader gets the id first.
  void tessellation_input(ssa::Value value) {
    const ssa::SystemValue which = s_.function[value].system_value();
    if (stage_ == ShaderStage::hull && which == ssa::SystemValue::patch_id) return s_.define(value, launch_.vgpr(0));
    const bool evaluates =
        stage_ == ShaderStage::vertex || stage_ == ShaderStage::export_ || (is_merged_ && stage_ != ShaderStage::hull);
    if (!evaluates) return s_.refuse(value, "this hardware stage does not follow the tessellator");
    const unsigned place = which == ssa::SystemValue::tess_u ? 0 : which == ssa::SystemValue::tess_v ? 1 : 3;
    s_.define(value, launch_.vgpr((is_merged_ ? first_merged_vertex_vgpr(s_.target()) : 0) + place));
  }

  void place_in_group(ssa::Value value) {
    constexpr unsigned hull_wave_sgpr = 5;
    const auto [x, y, z] = s_.program.kernel.workgroup_size;
    const unsigned lanes = lane_count(s_.program.wave());
    if (y * z != 1) return s_.refuse(value, "the workgroup of a graphics stage has one axis");
    Operand wave = Operand::constant(0);
    if (x > lanes && is_merged_ && stage_ != ShaderStage::hull) {
      wave = wave_in_group(s_, launch_);
    } else if (x > lanes && stage_ == ShaderStage::hull && s_.target().generation >= Generation::gfx11) {
      wave = bit_field(s_, launch_.sgpr(hull_wave_sgpr), 0, 3, false);
    } else if (x > lanes) {
      return s_.refuse(value, "this hardware stage does not number its waves");
    }
    if (s_.function[value].op == Op::subgroup_id) return s_.define(value, wave);
    if (s_.function[value].index != 0) return s_.define(value, Operand::constant(0));
    s_.define(value, lane_index(s_, is_zero(wave) ? wave : binary(s_, Op::mul, wave, Operand::constant(lanes))));
  }

  void allocate(ssa::Value value) {
    if (stage_ != ShaderStage::ngg) return s_.refuse(value, "it needs the ngg stage");
    const Operand vertices = scalar(value, 0);
    allocate_outputs(s_, vertices, scalar(value, 1));
  }

  void export_channels(ssa::Value value) {
    const ssa::Instruction& instruction = s_.function[value];
    if (!export_target::exists(instruction.index, s_.target())) return s_.refuse(value, "it has no such export target");
    Channels channels;
    for (unsigned i = 0; i < 4; ++i) {
      if ((instruction.channels() >> i & 1) != 0) channels[i] = word(value, i);
    }
    const auto target = static_cast<std::uint8_t>(instruction.index);
    const ExportFields fields{
        .target = target,
        .done = instruction.immediate != 0,
        .valid_mask = target == export_target::pos(0) && s_.target().generation == Generation::gfx10};
    emit_export(s_, make_export(s_, fields, channels));
  }

  // The next stage may read the ring once the wave says that it is done.
  void send(ssa::Value value, const Message& message) {
    if (stage_ != ShaderStage::geometry) return s_.refuse(value, "it needs the geometry stage");
    if (message.id == message::gs_done) wait_for_accesses(s_, false, true);
    s_.emit(s_sendmsg, {Operand::constant(*pack(message, s_.target().generation), 2), scalar(value, 0)});
  }

  void add_in_gds(ssa::Value value) {
    if (!s_.target().has(Feature::gds)) return s_.refuse(value, "it has no global data share");
    Instruction& add =
        s_.emit(ds_add_rtn_u32, {s_.in_vgpr(word(value, 0)), s_.in_vgpr(word(value, 1)), scalar(value, 2)});
    add.fields.ds.gds = true;
    s_.define(value, result(add));
  }

  void access_ring(ssa::Value value) {
    const ssa::Instruction& instruction = s_.function[value];
    const bool loads = instruction.op == Op::ring_load;
    const Operand descriptor =
        s_.join(std::array{scalar(value, 0), scalar(value, 1), scalar(value, 2), scalar(value, 3)});
    const Operand offset = word(value, 5);
    const VectorAccess access =
        VectorAccess::to_element(s_, {descriptor, is_zero(offset) ? Operand{} : offset, instruction.immediate},
                                 instruction.index != 0 ? word(value, 4) : Operand{}, scalar(value, 6));
    Words words = loads ? Words{} : s_.words(s_.function.operands(value)[7]);
    const auto total = static_cast<unsigned>(loads ? word_count(instruction.type) : words.size());
    const bool is_volatile = (instruction.flags & ssa::flag::volatile_) != 0;
    for (unsigned first = 0, count = 0; first < total; first += count) {
      count = total - first;
      while (!moves_at_once(s_.target(), access, count * 4)) --count;
      const Opcode opcode = access.choose(loads ? load_opcodes(count * 4) : store_opcodes(count * 4));
      const Operand data =
          loads ? Operand{} : s_.join(std::span<const Operand>{words}.subspan(first, count), file::vector);
      if (is_volatile) s_.pseudo(p_use, 0, 0);
      Instruction& made = access.emit(opcode, first * 4, loads ? count : 0, data);
      made.fields.buffer.cache = cache_policy(s_.target(), opcode, instruction.flags);
      if (is_volatile) s_.pseudo(p_use, 0, 1).operand(0) = loads ? result(made) : data;
      if (!loads) continue;
      if ((instruction.flags & ssa::flag::read_only) != 0) made.promises = promise::read_only;
      const Words loaded = s_.words_of(result(made));
      for (unsigned i = 0; i < count; ++i) words.push_back(loaded[i]);
    }
    if (loads) s_.define(value, words);
  }

  Selection& s_;
  Launch& launch_;
  ShaderStage stage_;
  bool is_merged_;
};

}  // namespace

std::unique_ptr<GraphicsStage> make_driver_stage(const StageContext& context) {
  return std::make_unique<DriverStage>(context);
}

}  // namespace gpuir::amd::detail
