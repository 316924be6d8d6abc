#include "gpuir/passes/amd/lower/scratch.hpp"

#include "gpuir/amd/controls/hardware_registers.hpp"
#include "gpuir/passes/amd/abi.hpp"
#include "gpuir/passes/amd/driver_abi.hpp"
#include "gpuir/passes/amd/isel/access.hpp"

namespace gpuir::amd::detail {

using enum Opcode;

namespace {

struct ScratchInputs {
  Register base;
  Register wave_offset;
};

std::optional<ScratchInputs> scratch_inputs(const Program& program) {
  const Target& target = program.target();
  if (program.kernel.shader) {
    const UserData* const data = find_user_data(*program.kernel.shader, UserData::Kind::scratch);
    if (data == nullptr || data->sgpr != 0 || data->index >= target.sgpr_count) return std::nullopt;
    return ScratchInputs{reg::sgpr(0), reg::sgpr(data->index)};
  }
  const object::InputSgprs inputs = object::input_sgprs(launch_descriptor(program), target);
  return ScratchInputs{
      reg::sgpr(target.has(Feature::global) ? *inputs.flat_scratch_init : *inputs.private_segment_buffer),
      reg::sgpr(*inputs.private_segment_wavefront_offset)};
}

}  // namespace

void emit_scratch_prologue(PhysicalEmitter& out) {
  const Target& target = out.target();
  if (target.has(Feature::architected_flat_scratch)) return;
  const std::optional<ScratchInputs> inputs = scratch_inputs(out.program);
  if (!inputs) {
    out.shortage = "this shader needs scratch memory, and the driver's ABI lacks the user data `scratch`";
    return;
  }
  const auto [base, wave_offset] = *inputs;
  const bool has_register = target.has(Feature::global) && target.has(Feature::flat_scratch_register);
  const Register sum = has_register ? reg::flat_scratch : base;
  out.emit(s_add_u32, {physical(sum)}, {physical(base), physical(wave_offset)});
  out.emit(s_addc_u32, {physical(sum + 1)}, {physical(base + 1), Operand::constant(0)});
  if (!target.has(Feature::global) || has_register) return;
  for (unsigned half = 0; half < 2; ++half) {
    const HardwareRegisterField id{half == 0 ? hwreg::flat_scratch_lo : hwreg::flat_scratch_hi};
    out.emit(s_setreg_b32, {}, {Operand::constant(*pack(id), 2), physical(sum + half)});
  }
}

void emit_scratch_access(PhysicalEmitter& out, Direction direction, Register vgpr, std::uint32_t offset) {
  const Target& target = out.target();
  const bool is_flat = target.has(Feature::global);
  const std::uint32_t near = offset & (is_flat ? largest_flat_offset(target) : largest_buffer_offset);
  // A buffer's `soffset` counts the bytes of all lanes. Before GFX10.3, SCRATCH needs a register even for zero.
  const std::uint32_t far = (offset - near) * (is_flat ? 1 : lane_count(out.program.wave()));
  Operand base = is_flat ? Operand{} : Operand::constant(0);
  if (far != 0 || (is_flat && target.generation < Generation::gfx10_3)) {
    base = physical(out.spare_sgpr_holding(far));
  }

  const Operand data = physical(vgpr);
  if (is_flat) {
    Instruction& access = direction == Direction::load ? out.emit(scratch_load_b32, {data}, {Operand{}, base})
                                                       : out.emit(scratch_store_b32, {}, {Operand{}, data, base});
    access.fields.flat.offset = static_cast<std::int32_t>(near);
  } else {
    Instruction& access = direction == Direction::load
                              ? out.emit(buffer_load_b32, {data}, {Operand{}, scratch_descriptor, base})
                              : out.emit(buffer_store_b32, {}, {data, Operand{}, scratch_descriptor, base});
    access.fields.buffer.offset = static_cast<std::int32_t>(near);
  }
}

}  // namespace gpuir::amd::detail
