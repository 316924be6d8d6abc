// The initial state of a wave, after "Initial Kernel Execution State" in LLVM's AMDGPUUsage.
#include "gpuir/sim/amd/machine/start.hpp"

#include <algorithm>
#include <cstring>
#include <optional>

namespace gpuir::sim::amd::detail {
namespace {

void start_scalars(Wave& wave, const StartValues& values, unsigned waves) {
  const Machine& machine = wave.machine;
  const object::KernelDescriptor& descriptor = machine.descriptor;
  const object::InputSgprs inputs = object::input_sgprs(descriptor, machine.target);
  const auto set = [&](std::optional<u8> first, u64 value, bool wide = false, unsigned skip = 0) {
    if (first) wave.write(Scalar::at(reg::sgpr(*first + skip), wide), {value});
  };
  const bool has_scratch_address = machine.target.generation >= Generation::gfx9;
  for (const unsigned half : {0U, 1U})
    set(inputs.private_segment_buffer, scratch_descriptor(machine)[half], true, 2 * half);
  set(inputs.dispatch_ptr, values.packet, true);
  set(inputs.queue_ptr, values.queue, true);
  set(inputs.kernarg_segment_ptr, values.arguments, true);
  set(inputs.dispatch_id, 0, true);
  set(inputs.flat_scratch_init, has_scratch_address ? scratch_window : join(0, machine.scratch_bytes), true);
  set(inputs.private_segment_size, machine.scratch_bytes);
  for (unsigned i = 0; i < descriptor.user_sgpr_kernarg_preload_length; ++i) {
    const u64 address = values.arguments + u64{descriptor.user_sgpr_kernarg_preload_offset + i} * 4;
    if (const u8* bytes = machine.memory.find(address, 4, false)) {
      u32 dword = 0;
      std::memcpy(&dword, bytes, 4);
      set(inputs.kernarg_preload, dword, false, i);
    }
  }
  const Extent& id = wave.group.id;
  for (unsigned axis = 0; axis < 3; ++axis) set(inputs.workgroup_id[axis], id[axis]);
  const bool has_wave_index = machine.target.generation >= Generation::gfx10;
  set(inputs.workgroup_info, (wave.index == 0 ? 1U << 31U : 0) | (has_wave_index ? wave.index << 20U : 0) | waves);
  set(inputs.private_segment_wavefront_offset, wave.scratch_offset());

  if (machine.target.has(Feature::architected_sgprs)) {
    const bool has_yz = descriptor.system_sgpr_workgroup_id_y != 0 || descriptor.system_sgpr_workgroup_id_z != 0;
    const u32 z = descriptor.system_sgpr_workgroup_id_z != 0 ? id[2] : 0;
    if (has_yz) wave.write(Scalar::at(reg::ttmp(7)), {z << 16U | (id[1] & 0xffffU)});
    wave.write(Scalar::at(reg::ttmp(8)), {(has_yz ? 1U << 30U : 0) | wave.index << 25U});
    wave.write(Scalar::at(reg::ttmp(9)), {id[0]});
  }
}

void start_vectors(Wave& wave, Extent size, u64 active) {
  const Machine& machine = wave.machine;
  const bool packed = machine.target.has(Feature::packed_thread_ids);
  const unsigned axes = std::min(machine.descriptor.system_vgpr_workitem_id, 2U) + 1;
  std::array<Plane, 3> planes{};
  for_each_bit(active, [&](unsigned lane) {
    const u32 item = wave.index * machine.lanes + lane;
    const Extent id{item % size[0], item / size[0] % size[1], item / size[0] / size[1]};
    for (unsigned axis = 0; axis < axes; ++axis)
      planes[packed ? 0 : axis][lane] |= id[axis] << (packed ? 10 * axis : 0);
  });
  for (unsigned i = 0; i < (packed ? 1 : axes); ++i)
    wave.write_vector(reg::vgpr(i).index(), planes[i], nullptr, active);
}

Mode start_mode(const Machine& machine) {
  const object::KernelDescriptor& descriptor = machine.descriptor;
  Mode mode;
  mode.set(0, 2, descriptor.float_round_mode_32);
  mode.set(2, 2, descriptor.float_round_mode_16_64);
  mode.set(4, 2, descriptor.float_denorm_mode_32);
  mode.set(6, 2, descriptor.float_denorm_mode_16_64);
  // GFX12 has no such switch, and always clamps NaN to zero.
  mode.set(Mode::dx10_clamp_bit, 1, machine.target.generation >= Generation::gfx12 ? 1 : descriptor.dx10_clamp);
  mode.set(Mode::ieee_bit, 1, descriptor.ieee_mode);
  mode.set(Mode::fp16_overflow_bit, 1, descriptor.fp16_overflow);
  return mode;
}

}  // namespace

std::array<u64, 2> scratch_descriptor(const Machine& machine) {
  // It interleaves the lanes' dwords, with no bounds.
  const Generation generation = machine.target.generation;
  const u64 swizzled = u64{1} << 63U;
  const u32 add_lane_to_index = 1U << 23U;
  const u32 index_stride = (machine.lanes == 64 ? 3U : 2U) << 21U;
  const u32 dword_elements = generation <= Generation::gfx8 ? 1U << 19U : 0;
  const u32 unchecked = generation >= Generation::gfx10 ? 2U << 28U : 0;
  return {scratch_window | swizzled, join(~0U, add_lane_to_index | index_stride | dword_elements | unchecked)};
}

void reset_wave(Wave& wave, const StartValues& values) {
  wave.reset();
  wave.pc = values.entry;
  wave.step = nullptr;
  wave.mode = start_mode(wave.machine);
  for (const auto& [sgpr, value] : values.user_sgprs) wave.write(Scalar::at(reg::sgpr(sgpr)), {value});
  if (wave.machine.target.has(Feature::architected_flat_scratch)) {
    wave.write(Scalar::at(reg::flat_scratch, true), {scratch_window + wave.scratch_offset()});
  }
}

void start_wave(Wave& wave, const StartValues& values, Extent size) {
  const unsigned lanes = wave.machine.lanes;
  const u32 items = size[0] * size[1] * size[2];
  if (wave.index * lanes >= items) {
    wave.state = Wave::State::ended;
    return;
  }
  const u64 active = low_bits(std::min(items - wave.index * lanes, lanes));
  reset_wave(wave, values);
  wave.write(Scalar::at(reg::exec, true), {active});
  start_scalars(wave, values, (items + lanes - 1) / lanes);
  start_vectors(wave, size, active);
}

}  // namespace gpuir::sim::amd::detail
