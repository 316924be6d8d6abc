// Instructions that move dwords between lanes, or between a lane and a scalar. DPP is in plan.cpp.
#include <algorithm>

#include "gpuir/sim/amd/machine/stage.hpp"
#include "gpuir/sim/amd/machine/step.hpp"

namespace gpuir::sim::amd::detail {
namespace {

using enum Opcode;

/// A register's new contents, collected from other lanes. It starts as zeros.
struct Gathered {
  Plane values{};
  Plane undefined{};
  bool is_defined = true;

  void take(Wave& wave, unsigned lane, unsigned source, unsigned from) {
    values[lane] = wave.vector(source).values[from];
    undefined[lane] = wave.vector(source).undefined[from];
    if (undefined[lane] == 0) return;
    is_defined = false;
    wave.blame(source);
  }

  void write(Wave& wave, unsigned destination, u64 lanes) const {
    wave.write_vector(destination, values, is_defined ? nullptr : &undefined, lanes);
  }
};

unsigned index_of(Operand operand) {
  if (!operand.has_register() || operand.reg() < reg::vgpr(0)) unmodelled("a source that is no vector register here");
  return operand.reg().index();
}

unsigned selected_lane(Wave& wave, const Scalar& selector) {
  const Bits64 bits = wave.read(selector);
  if (bits.undefined % wave.machine.lanes != 0) wave.stop_at_undefined("the lane number");
  return static_cast<unsigned>(bits.value % wave.machine.lanes);
}

Action read_lane(const Instruction& instruction) {
  const bool first = instruction.opcode == v_readfirstlane_b32;
  const Scalar selector = first ? Scalar{} : Scalar::of(instruction.operand(1));
  return [=, result = Scalar::of(instruction.definition(0)), source = index_of(instruction.operand(0))](Wave& wave) {
    const unsigned lane =
        first ? static_cast<unsigned>(std::countr_zero(wave.exec())) % max_lanes : selected_lane(wave, selector);
    const VectorRegister& vector = wave.vector(source);
    wave.blame(source);
    wave.write(result, {vector.values[lane], vector.undefined[lane]});
  };
}

Action write_lane(const Instruction& instruction) {
  return [result = index_of(instruction.definition(0)), source = Scalar::of(instruction.operand(0)),
          selector = Scalar::of(instruction.operand(1))](Wave& wave) {
    const unsigned lane = selected_lane(wave, selector);
    const Bits64 bits = wave.read(source);
    Gathered gathered{.is_defined = bits.undefined == 0};
    gathered.values[lane] = static_cast<u32>(bits.value);
    gathered.undefined[lane] = static_cast<u32>(bits.undefined);
    gathered.write(wave, result, u64{1} << lane);
  };
}

/// Each lane picks one of a row: its own, or with `other_row` the one beside it.
Action permute_rows(const Instruction& instruction, bool other_row, bool per_lane) {
  const u8 controls = instruction.fields.valu.op_sel;
  const Operand low = instruction.operand(1);
  const Operand high = instruction.operand(per_lane ? 1 : 2);
  return [=, result = index_of(instruction.definition(0)), source = index_of(instruction.operand(0))](Wave& wave) {
    const u64 active = wave.exec();
    const auto selectors = [&](Operand operand) {
      return static_cast<u32>(wave.defined(Scalar::of(operand), "the lane number"));
    };
    const Plane* own = per_lane ? &wave.defined_vector(index_of(low), active, "the lane number", 15) : nullptr;
    const u64 shared = per_lane ? 0 : join(selectors(low), selectors(high));
    Gathered gathered;
    u64 written = bit(controls, 1) ? active : 0;
    for_each_bit(active, [&](unsigned lane) {
      const auto column = static_cast<unsigned>(per_lane ? (*own)[lane] % 16 : field(shared, lane % 16 * 4, 4));
      const unsigned from = ((lane & ~15U) ^ (other_row ? 16 : 0)) | column;
      if (!bit(controls, 0) && !bit(active, from)) return;
      gathered.take(wave, lane, source, from);
      written |= u64{1} << lane;
    });
    gathered.write(wave, result, written);
  };
}

Action swap_halves(const Instruction& instruction) {
  return [result = index_of(instruction.definition(0)), source = index_of(instruction.operand(0))](Wave& wave) {
    if (wave.machine.lanes == 32) return;
    Gathered gathered;
    for_each_bit(wave.exec(), [&](unsigned lane) { gathered.take(wave, lane, source, lane ^ 32U); });
    gathered.write(wave, result, wave.exec());
  };
}

/// Exchanges the upper `width` lanes of each 2 * `width` of the result with the lower ones of the source.
Action swap_rows(const Instruction& instruction, unsigned width) {
  return [=, result = index_of(instruction.definition(0)), source = index_of(instruction.operand(0))](Wave& wave) {
    if (wave.exec() != wave.machine.all_lanes()) unmodelled("a lane swap with inactive lanes");
    Gathered down;
    Gathered up;
    u64 lower = 0;
    for (unsigned lane = 0; lane < wave.machine.lanes; ++lane) {
      if ((lane & width) != 0) continue;
      lower |= u64{1} << lane;
      down.take(wave, lane, result, lane + width);
      up.take(wave, lane + width, source, lane);
    }
    down.write(wave, source, lower);
    up.write(wave, result, ~lower);
  };
}

/// The lane that `ds_swizzle_b32` reads, within each 32.
unsigned swizzle_source(unsigned pattern, unsigned lane, Generation generation) {
  const unsigned mask = pattern & 31U;
  const unsigned second = field(pattern, 5, 5);
  if (generation >= Generation::gfx9 && pattern >= 0xe000) {  // FFT.
    return reverse_bits(lane) >> 27U >> static_cast<unsigned>(std::popcount(mask)) | (lane & mask);
  }
  if (generation >= Generation::gfx9 && pattern >= 0xc000) {  // Rotate.
    return (lane & mask) | ((bit(pattern, 10) ? lane - second : lane + second) & ~mask & 31U);
  }
  if (bit(pattern, 15)) return (lane & ~3U) | field(pattern, lane % 4 * 2, 2);
  return ((lane & mask) | second) ^ field(pattern, 10, 5);
}

/// These pass through the LDS hardware, so their results need a wait, but they touch no memory.
Action permute_through_lds(const Instruction& instruction, const Machine& machine) {
  const Opcode opcode = instruction.opcode;
  const Generation generation = machine.target.generation;
  const auto offset = static_cast<unsigned>(instruction.fields.ds.offset);
  const unsigned address = index_of(instruction.operand(0));
  const unsigned source = opcode == ds_swizzle_b32 ? address : index_of(instruction.operand(1));
  // GFX10 and GFX11 treat a wave64 as two waves.
  const bool in_halves =
      opcode == ds_swizzle_b32 || (generation >= Generation::gfx10 && generation < Generation::gfx12);
  const unsigned reach = in_halves ? 32 : machine.lanes;
  const bool is_derivative = opcode == ds_swizzle_b32 && offset >> 14U == 2 && has_quads(machine);
  return [=, result = range_of(instruction.definition(0))](Wave& wave) {
    const u64 active = wave.exec();
    const Plane* addresses =
        opcode == ds_swizzle_b32 ? nullptr : &wave.defined_vector(address, active, "the lane number", 0xff);
    Gathered gathered;
    for_each_bit(active, [&](unsigned lane) {
      const unsigned picked =
          addresses != nullptr ? ((*addresses)[lane] + offset) / 4 : swizzle_source(offset, lane % 32, generation);
      const unsigned other = lane / reach * reach + picked % reach;
      if (opcode == ds_permute_b32) {
        gathered.take(wave, other, source, lane);
      } else if (opcode == ds_bpermute_fi_b32 || bit(active, other)) {
        gathered.take(wave, lane, source, other);
      } else if (is_derivative) {
        gathered.undefined[lane] = ~0U;
        gathered.is_defined = false;
        wave.blame_inactive_lane();
      }
    });
    Counters::Tickets tickets{};
    tickets[static_cast<unsigned>(Counter::lds)] = wave.counters.issue(Counter::lds);
    wave.claim_result(result, tickets);
    gathered.write(wave, result.first, active);
  };
}

}  // namespace

Action prepare_cross_lane(const Instruction& instruction, const Machine& machine) {
  switch (instruction.opcode) {
    case v_readlane_b32:
    case v_readfirstlane_b32: return read_lane(instruction);
    case v_writelane_b32: return write_lane(instruction);
    case v_permlane16_b32: return permute_rows(instruction, false, false);
    case v_permlanex16_b32: return permute_rows(instruction, true, false);
    case v_permlane16_var_b32: return permute_rows(instruction, false, true);
    case v_permlanex16_var_b32: return permute_rows(instruction, true, true);
    case v_permlane64_b32: return swap_halves(instruction);
    case v_permlane16_swap_b32: return swap_rows(instruction, 16);
    case v_permlane32_swap_b32: return swap_rows(instruction, 32);
    case ds_swizzle_b32:
    case ds_permute_b32:
    case ds_bpermute_b32:
    case ds_bpermute_fi_b32: return permute_through_lds(instruction, machine);
    default: return {};
  }
}

}  // namespace gpuir::sim::amd::detail
