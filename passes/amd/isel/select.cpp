#include "gpuir/passes/amd/isel/select.hpp"

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "gpuir/passes/amd/graphics/stage.hpp"
#include "gpuir/passes/amd/isel/access.hpp"
#include "gpuir/passes/amd/isel/control_flow.hpp"
#include "gpuir/passes/amd/isel/inputs.hpp"
#include "gpuir/passes/amd/isel/memory.hpp"
#include "gpuir/passes/amd/isel/regions.hpp"
#include "gpuir/passes/amd/isel/selection.hpp"
#include "gpuir/passes/amd/occupancy.hpp"

namespace gpuir::amd {
namespace {

/// Halves and doubles share one mode. Unless told otherwise, only single-precision denormals are flushed.
Result<FloatMode> float_mode(const ssa::Interface& interface) {
  const auto [half, single, wide] = interface.float_controls;
  const auto conflict = [](auto a, auto b) { return a != b && a != decltype(a)::any && b != decltype(b)::any; };
  if (conflict(half.denormals, wide.denormals) || conflict(half.rounding, wide.rounding)) {
    return Error{ErrorCode::unsupported, "16- and 64-bit floats must have the same denormal and rounding modes"};
  }
  FloatMode mode;
  if (single.denormals == ssa::Denormals::preserve) mode.denormals32 = Denormals::keep;
  if (single.rounding == ssa::Rounding::toward_zero) mode.round32 = Rounding::toward_zero;
  for (const ssa::FloatControls& controls : {half, wide}) {
    if (controls.denormals == ssa::Denormals::flush) mode.denormals16_64 = Denormals::flush;
    if (controls.rounding == ssa::Rounding::toward_zero) mode.round16_64 = Rounding::toward_zero;
  }
  return mode;
}

std::uint8_t promises_of(const ssa::Function& function, const ssa::Instruction& instruction) {
  if (!ssa::has(instruction.op, ssa::trait::floating) || (instruction.flags & ssa::flag::precise) != 0) return 0;
  const auto preserves = [&](ssa::Type type) {
    return type >= ssa::Type::b16 && function.interface.controls_for(ssa::bits(type)).preserve_specials;
  };
  const bool keeps_specials = preserves(instruction.type) || preserves(function.type(instruction.args[0]));
  return promise::contract | (keeps_specials ? 0 : promise::no_specials);
}

class Selector {
 public:
  explicit Selector(detail::Selection& s)
      : s_(s),
        launch_(s.is_shader() ? std::optional<detail::Launch>{std::in_place, s} : std::nullopt),
        inputs_(s, launch_ ? &*launch_ : nullptr),
        control_flow_(s),
        images_(s, inputs_) {}

  void run() {
    const BlockId entry = std::exchange(s_.block, s_.program.add_block());
    s_.program.add_edge(Flow::logical, entry, s_.block);
    s_.program.add_edge(Flow::linear, entry, s_.block);
    const std::unique_ptr<detail::GraphicsStage> stage = launch_ ? start_shader() : nullptr;
    for (const ssa::Value value : s_.function.values()) {
      const ssa::Instruction& instruction = s_.function[value];
      s_.position = value.index;
      s_.origin = instruction.place;
      s_.promises = promises_of(s_.function, instruction);
      if (instruction.op == ssa::Op::phi || (stage && stage->select(value))) continue;
      if (ssa::has(instruction.op, ssa::trait::control)) {
        control_flow_.select(value);
      } else if (stage && detail::writes_memory(instruction) && !stage->writing_lanes().is_none()) {
        select_write(value, stage->writing_lanes());
      } else {
        select(value);
      }
    }
    if (stage && control_flow_.is_reachable()) stage->finish();
    control_flow_.finish();
    if (stage && control_flow_.begin_exit()) {
      stage->finish_early();
      control_flow_.finish();
    }
    if (launch_) launch_->finish();
  }

 private:
  std::unique_ptr<detail::GraphicsStage> start_shader() {
    launch_->shader.writes_memory = std::ranges::any_of(s_.function.instructions, detail::writes_memory);
    const detail::StageContext context{s_, *launch_, inputs_, control_flow_, images_};
    switch (s_.function.interface.stage) {
      case ssa::Stage::vertex: return make_vertex_stage(context);
      case ssa::Stage::fragment: return make_fragment_stage(context);
      case ssa::Stage::driver: return make_driver_stage(context);
      default: return nullptr;
    }
  }

  void select(ssa::Value value) {
    detail::Selection& s = s_;
    if (!select_bit_layout(s, value) && !select_halves(s, value) && !select_float(s, value) &&
        !select_boolean(s, value) && !select_memory(s, inputs_, value) && !select_integer(s, value) &&
        !inputs_.select(value) && !select_subgroup(s, value) && !select_synchronisation(s, value) &&
        !select_matrix(s, value) && !images_.select(value) && !select_hardware_operation(s, value)) {
      s.refuse(value);
    }
  }

  // For the lanes that may not write, a compare-and-swap seems to succeed, so that a loop around it ends.
  void select_write(ssa::Value value, const Operand& lanes) {
    const ssa::Instruction& instruction = s_.function[value];
    const bool compares = instruction.op == ssa::Op::compare_swap || instruction.op == ssa::Op::image_swap;
    detail::Words otherwise;
    for (unsigned i = 0; s_.is_read(value) && i < detail::word_count(instruction.type); ++i) {
      otherwise.push_back(compares ? s_.in_vgpr(s_.word(s_.function.operands(value).back(), i)) : Operand::constant(0));
    }
    detail::Detour writers = detail::Detour::in_lanes(s_, lanes);
    select(value);
    detail::Words words = s_.is_read(value) ? s_.words(value) : detail::Words{};
    writers.close(words, otherwise);
    s_.define(value, words);
  }

  detail::Selection& s_;
  std::optional<detail::Launch> launch_;
  detail::Inputs inputs_;
  detail::ControlFlow control_flow_;
  detail::Images images_;
};

/// That of a vertex or fragment shader only bounds its registers.
std::array<std::uint32_t, 3> hardware_workgroup(const ssa::Interface& interface, const Shader& shader, WaveSize wave) {
  constexpr std::uint32_t largest_primitive_group = 256;
  if (interface.stage == ssa::Stage::compute || interface.stage == ssa::Stage::driver) return interface.workgroup_size;
  return {shader.stage == ShaderStage::ngg ? largest_primitive_group : lane_count(wave), 1, 1};
}

}  // namespace

ssa::PrepareOptions prepare_options(const Target& target, WaveSize wave, const SelectOptions& options) {
  return {.subgroup_size = lane_count(wave),
          .int16 = target.has(Feature::packed_math),
          .float16 = target.has(Feature::alu16),
          .dot4 = exists(Opcode::v_dot4_u32_u8, target) || target.has(Feature::sdwa),
          .dot4_mixed = exists(Opcode::v_dot4_i32_iu8, target) || target.has(Feature::sdwa),
          // GFX6 lacks the instructions, but for a `fract` that can give 1.
          .round64 = exists(Opcode::v_floor_f64, target),
          .shared_fadd = exists(Opcode::ds_add_rtn_f32, target),
          .global_fadd = target.has(Feature::flat_atomic_add_f32),
          .unaligned = detail::takes_unaligned_words(target),
          .robust = options.robust,
          .address16 = target.has(Feature::packed_math),
          .gradient16 = exists(Opcode::image_sample_d_g16, target),
          .texel16 = target.has(Feature::packed_math)};
}

Result<Program> select_instructions(const ssa::Function& function, const Target& target, WaveSize wave,
                                    const SelectOptions& options) {
  const ssa::Interface& interface = function.interface;
  if (interface.stage != ssa::Stage::compute && options.abi == nullptr) {
    const DriverAbi usual;
    return select_instructions(function, target, wave, {options.robust, &usual});
  }
  const Result<FloatMode> mode = float_mode(interface);
  if (!mode) return mode.errors();

  Program program{target, wave};
  program.properties.float_mode = *mode;
  program.properties.places = function.places;
  program.kernel = {.name = interface.name,
                    .workgroup_size = interface.workgroup_size,
                    .lds_bytes = interface.shared_bytes,
                    .scratch_bytes = (interface.private_bytes + 3) / 4 * 4,
                    .constant_data = interface.constant_data};
  if (options.abi != nullptr) {
    Result<Shader> shader = detail::plan_shader(interface, target, *options.abi);
    if (!shader) return shader.errors();
    program.kernel.workgroup_size = hardware_workgroup(interface, *shader, wave);
    program.kernel.shader = *std::move(shader);
  }
  detail::Selection selection{function, program, options};
  selection.block = program.add_block();
  Selector{selection}.run();
  program.kernel.workgroup_processor_mode = detail::gains_from_two_units(program) && may_span_two_units(selection);
  if (!selection.errors.empty()) return std::move(selection.errors);
  return program;
}

}  // namespace gpuir::amd
