#include "gpuir/passes/amd/isel/select.hpp"

#include <string>
#include <utility>

#include "gpuir/passes/amd/isel/access.hpp"
#include "gpuir/passes/amd/isel/control_flow.hpp"
#include "gpuir/passes/amd/isel/inputs.hpp"
#include "gpuir/passes/amd/isel/memory.hpp"
#include "gpuir/passes/amd/isel/selection.hpp"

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

void select_all(detail::Selection& s) {
  s.block = s.program.add_block();
  detail::Inputs inputs{s};
  const BlockId body = s.program.add_block();
  s.program.add_edge(Flow::logical, s.block, body);
  s.program.add_edge(Flow::linear, s.block, body);
  s.block = body;

  detail::ControlFlow control_flow{s};
  for (const ssa::Value value : s.function.values()) {
    const ssa::Instruction& instruction = s.function[value];
    s.origin = instruction.place;
    s.promises = promises_of(s.function, instruction);
    if (instruction.op == ssa::Op::phi) continue;
    if (ssa::has(instruction.op, ssa::trait::control)) {
      control_flow.select(value);
    } else if (!select_bit_layout(s, value) && !select_halves(s, value) && !select_float(s, value) &&
               !select_boolean(s, value) && !select_memory(s, inputs, value) && !select_integer(s, value) &&
               !inputs.select(value) && !select_subgroup(s, value) && !select_synchronisation(s, value) &&
               !select_matrix(s, value)) {
      s.refuse(value);
    }
  }
  control_flow.finish();
}

}  // namespace

ssa::PrepareOptions prepare_options(const Target& target, WaveSize wave, const SelectOptions& options) {
  return {.subgroup_size = lane_count(wave),
          .int16 = target.has(Feature::packed_math),
          .float16 = target.has(Feature::alu16),
          .dot4 = exists(Opcode::v_dot4_u32_u8, target),
          .dot4_mixed = exists(Opcode::v_dot4_i32_iu8, target),
          // GFX6 lacks the instructions, but for a `fract` that can give 1.
          .round64 = exists(Opcode::v_floor_f64, target),
          .shared_fadd = exists(Opcode::ds_add_rtn_f32, target),
          .global_fadd = target.has(Feature::flat_atomic_add_f32),
          .unaligned = detail::takes_unaligned_words(target),
          .robust = options.robust};
}

Result<Program> select_instructions(const ssa::Function& function, const Target& target, WaveSize wave,
                                    const SelectOptions& options) {
  const ssa::Interface& interface = function.interface;
  if (interface.stage != ssa::Stage::compute) {
    return Error{ErrorCode::unsupported, "only compute shaders are supported for " + std::string{target.name}};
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
  detail::Selection selection{function, program, options};
  select_all(selection);
  if (!selection.errors.empty()) return std::move(selection.errors);
  return program;
}

}  // namespace gpuir::amd
