// The instructions that move data within LDS, or into it from memory, without passing it through registers.
#include <algorithm>

#include "gpuir/sim/amd/memory/lanes.hpp"

namespace gpuir::sim::amd::detail {
namespace {

/// `ds_append` and `ds_consume` count the active lanes into one dword.
Action count_lanes(const Instruction& instruction, const Target& target) {
  const Transfer transfer =
      *transfer_of(instruction.opcode == Opcode::ds_append ? Opcode::ds_add_u32 : Opcode::ds_sub_u32);
  return [=, offset = static_cast<u32>(instruction.fields.ds.offset), result = range_of(instruction.definition(0)),
          adds_m0 = target.generation < Generation::gfx12](Wave& wave) {
    const u64 lanes = wave.exec();
    Plane values{};
    Plane undefined{};
    if (lanes != 0) {
      const u64 base = adds_m0 ? wave.defined(Scalar::at(reg::m0), "the address") & 0xffffU : 0;
      const Payload old =
          update(wave, static_cast<unsigned>(std::countr_zero(lanes)), linear(Space::lds, base + offset), transfer,
                 {{static_cast<u32>(std::popcount(lanes))}});
      values.fill(old.values[0]);
      undefined.fill(old.undefined[0]);
    }
    count_access(wave, Format::ds, result);
    wave.write_vector(result.first, values, &undefined, lanes);
  };
}

/// A `src2` atomic finds its data in LDS, at a distance that the offset gives or, if its top bit is set, the address.
Action combine_two(const Instruction& instruction, const Transfer& transfer) {
  return [=, offset = instruction.fields.ds.offset,
          address = range_of(operand_in(instruction, Role::address))](Wave& wave) {
    const u64 lanes = wave.exec();
    const Plane& addresses = wave.defined_vector(address.first, lanes, "the address");
    for_each_bit(lanes, [&](unsigned lane) {
      const bool is_per_lane = bit(static_cast<u32>(offset), 15);
      const u32 first = is_per_lane ? field(addresses[lane], 0, 17) : addresses[lane];
      const i32 distance = is_per_lane ? static_cast<i32>(addresses[lane]) >> 17 : field(offset, 0, 15);
      Payload data;
      move(wave, lane, linear(Space::lds, first + static_cast<u32>(4 * distance)), transfer.bytes, Purpose::load, data);
      update(wave, lane, linear(Space::lds, first), transfer, data);
    });
    count_access(wave, Format::ds, {});
  };
}

/// Each lane gets a dword of LDS, or four if it loads more than one.
Action load_into_lds(const Instruction& instruction, const Transfer& transfer, const Target& target) {
  const Format format = info(instruction.opcode).format;
  const i64 offset = is_buffer(format) ? instruction.fields.buffer.offset : instruction.fields.flat.offset;
  const u64 m0_bits = target.has(Feature::cdna4) ? 0x3ffff : 0xffff;
  return [=, addressing = Addressing{instruction, transfer}](Wave& wave) {
    const u64 lanes = wave.exec();
    const u64 base = (wave.defined(Scalar::at(reg::m0), "the LDS address") & m0_bits) + static_cast<u64>(offset);
    Addresses addresses;
    addressing.resolve(wave, lanes, false, addresses);
    for_each_bit(lanes, [&](unsigned lane) {
      Payload payload;
      move(wave, lane, addresses[lane], transfer.bytes, Purpose::load, payload);
      payload.values[0] = static_cast<u32>(transfer.extend(payload.values[0]));
      const Address place = linear(Space::lds, base + u64{lane} * (transfer.bytes > 4 ? 16 : 4));
      move(wave, lane, place, std::max(transfer.bytes, 4U), Purpose::fill_from_memory, payload);
    });
    count_access(wave, format, {});
  };
}

}  // namespace

Action prepare_lds_operation(const Instruction& instruction, const Machine& machine) {
  const Opcode opcode = instruction.opcode;
  if (info(opcode).format == Format::ds && instruction.fields.ds.gds) unmodelled("GDS");
  if (opcode == Opcode::ds_append || opcode == Opcode::ds_consume) return count_lanes(instruction, machine.target);
  const bool loads_into_lds = info(opcode).has(flag::to_lds) && info(opcode).has(flag::load);
  if (!loads_into_lds && info(opcode).feature != Feature::lds_src2) return {};
  const std::optional<Transfer> transfer = transfer_of(opcode);
  if (!transfer) return {};
  return loads_into_lds ? load_into_lds(instruction, *transfer, machine.target) : combine_two(instruction, *transfer);
}

}  // namespace gpuir::sim::amd::detail
