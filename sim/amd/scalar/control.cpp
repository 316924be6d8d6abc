// Branches, calls, waits, barriers, and the wave's hardware registers.
#include <fmt/format.h>

#include "gpuir/amd/controls/hardware_registers.hpp"
#include "gpuir/amd/controls/messages.hpp"
#include "gpuir/amd/controls/waits.hpp"
#include "gpuir/sim/amd/machine/stage.hpp"
#include "gpuir/sim/amd/machine/step.hpp"

namespace gpuir::sim::amd::detail {
namespace {

using enum Opcode;

void do_nothing(Wave& /*wave*/) {}

u64 distance_of(const Instruction& instruction) {
  return static_cast<u64>(i64{static_cast<i16>(find_operand(instruction, Role::target)->bits())} * 4);
}

Action branch_if(const Instruction& instruction, Scalar condition, u64 value) {
  return [=, distance = distance_of(instruction)](Wave& wave) {
    if (wave.defined(condition, "the branch condition") == value) wave.pc += distance;
  };
}

Action prepare_branch(const Instruction& instruction) {
  const auto link = [&] {
    return instruction.definition_count != 0 ? Scalar::of(instruction.definition(0)) : Scalar{};
  };
  switch (instruction.opcode) {
    case s_branch: return branch_if(instruction, {}, 0);
    case s_cbranch_scc0: return branch_if(instruction, Scalar::at(reg::scc), 0);
    case s_cbranch_scc1: return branch_if(instruction, Scalar::at(reg::scc), 1);
    case s_cbranch_vccz: return branch_if(instruction, {Scalar::Kind::vccz}, 1);
    case s_cbranch_vccnz: return branch_if(instruction, {Scalar::Kind::vccz}, 0);
    case s_cbranch_execz: return branch_if(instruction, {Scalar::Kind::execz}, 1);
    case s_cbranch_execnz: return branch_if(instruction, {Scalar::Kind::execz}, 0);
    // No debugger is attached.
    case s_cbranch_cdbgsys:
    case s_cbranch_cdbguser:
    case s_cbranch_cdbgsys_or_user:
    case s_cbranch_cdbgsys_and_user: return do_nothing;
    case s_getpc_b64: return [link = link()](Wave& wave) { wave.write(link, {wave.pc}); };
    case s_call_b64:
      return [link = link(), distance = distance_of(instruction)](Wave& wave) {
        wave.write(link, {wave.pc});
        wave.pc += distance;
      };
    case s_setpc_b64:
    case s_swappc_b64:
      return [link = link(), source = Scalar::of(instruction.operand(0))](Wave& wave) {
        const u64 destination = wave.defined(source, "the branch target");
        wave.write(link, {wave.pc});
        wave.pc = destination;
      };
    default: return {};
  }
}

Action wait_for(unsigned vector, unsigned lds, unsigned scalar, unsigned exports,
                unsigned samples = WaitCounts::no_wait) {
  return [counts = std::array{vector, lds, scalar, exports, samples}](Wave& wave) {
    for (unsigned i = 0; i < counter_count; ++i) {
      if (counts[i] != WaitCounts::no_wait) wave.counters.wait(static_cast<Counter>(i), counts[i]);
    }
  };
}

Action prepare_wait(const Instruction& instruction, const Target& target) {
  constexpr unsigned any = WaitCounts::no_wait;
  const auto count = [&] {
    // GFX10's single waits add a register to the count. It is all but always `null`.
    if (instruction.operand_count == 2 && range_of(instruction.operand(0)).count != 0)
      unmodelled("a count in a register");
    return instruction.operands().back().bits() & 0xffffU;
  };
  switch (instruction.opcode) {
    case s_waitcnt: {
      // What is left of it on GFX12 waits for everything.
      if (target.has(Feature::split_counters)) return wait_for(0, 0, 0, 0, 0);
      const WaitCounts counts = unpack_wait_counts(count(), target.generation);
      return wait_for(counts.vm, counts.lgkm, counts.lgkm, counts.exp);
    }
    case s_wait_idle: return wait_for(0, 0, 0, 0, 0);
    case s_waitcnt_vmcnt:
    case s_wait_loadcnt: return wait_for(count(), any, any, any);
    case s_waitcnt_lgkmcnt: return wait_for(any, count(), count(), any);
    case s_waitcnt_expcnt:
    case s_wait_expcnt: return wait_for(any, any, any, count());
    case s_wait_dscnt: return wait_for(any, count(), any, any);
    case s_wait_kmcnt: return wait_for(any, any, count(), any);
    case s_wait_loadcnt_dscnt:
      return wait_for(unpack_paired_counts(count()).memory, unpack_paired_counts(count()).ds, any, any);
    case s_wait_storecnt_dscnt: return wait_for(any, unpack_paired_counts(count()).ds, any, any);
    case s_wait_samplecnt: return wait_for(any, any, any, any, count());
    case s_waitcnt_vscnt:
    case s_wait_storecnt:
    case s_wait_event:
    case s_wait_bvhcnt: return do_nothing;
    default: return {};
  }
}

void signal_barrier(Wave& wave) {
  wave.group.lds_writes.note_signal(wave);
  ++wave.group.at_barrier;
  wave.group.update_barrier();
}

void await_barrier(Wave& wave) {
  if (!wave.barrier_complete) wave.state = Wave::State::at_barrier;
  wave.barrier_complete = false;
}

Action prepare_barrier(const Instruction& instruction) {
  const auto require_workgroup_barrier = [&] {
    const Operand id = instruction.operand(0);
    if (!id.is_constant() || static_cast<i16>(id.bits()) != -1) unmodelled("barriers other than the workgroup's, -1");
  };
  switch (instruction.opcode) {
    case s_endpgm:
    case s_endpgm_saved:
    case s_endpgm_ordered_ps_done:
      return [](Wave& wave) {
        if (wave.machine.stage != nullptr) wave.machine.stage->finish(wave);
        wave.state = Wave::State::ended;
        wave.group.update_barrier();
      };
    case s_barrier:
      return [](Wave& wave) {
        signal_barrier(wave);
        await_barrier(wave);
      };
    case s_barrier_signal: require_workgroup_barrier(); return signal_barrier;
    case s_barrier_signal_isfirst:
      require_workgroup_barrier();
      return [](Wave& wave) {
        wave.write(Scalar::at(reg::scc), {wave.group.at_barrier == 0 ? 1U : 0U});
        signal_barrier(wave);
      };
    case s_barrier_wait: require_workgroup_barrier(); return await_barrier;
    default: return {};
  }
}

bool is_flat_scratch(unsigned id, const Target& target) {
  return target.generation >= Generation::gfx10 && (id == hwreg::flat_scratch_lo || id == hwreg::flat_scratch_hi);
}

Scalar flat_scratch_half(unsigned id) { return Scalar::at(reg::flat_scratch + (id - hwreg::flat_scratch_lo)); }

u32 read_hardware_register(Wave& wave, unsigned id) {
  const Target& target = wave.machine.target;
  if (id == hwreg::mode) return wave.mode.bits;
  if (is_flat_scratch(id, target)) return static_cast<u32>(wave.defined(flat_scratch_half(id), "the scratch base"));
  if (id == hwreg::memory_bases && target.generation >= Generation::gfx9)
    return shared_aperture | private_aperture >> 16U;
  if (id == hwreg::shader_cycles && target.generation >= Generation::gfx10_3) return static_cast<u32>(wave.clock);
  unmodelled(fmt::format("hardware register {}", id));
}

void write_hardware_register(Wave& wave, HardwareRegisterField bits, u64 value) {
  const Target& target = wave.machine.target;
  if (bits.id == hwreg::mode) {
    constexpr unsigned vskip_bit = 28;
    wave.mode.set(bits.offset, bits.size, value);
    if (target.generation >= Generation::gfx10) wave.mode.set(Mode::gpr_index_bit, 2, 0);
    if (target.generation >= Generation::gfx12) wave.mode.set(Mode::dx10_clamp_bit, 2, 1);
    if (bit(wave.mode.bits, vskip_bit)) unmodelled("VSKIP");
  } else if (is_flat_scratch(bits.id, target) && bits.size == 32) {
    wave.write(flat_scratch_half(bits.id), {value});
  } else {
    unmodelled(fmt::format("writes to hardware register {}", bits.id));
  }
}

void set_m0(Wave& wave, unsigned offset, unsigned width, u64 value) {
  const Bits64 m0 = wave.read(Scalar::at(reg::m0));
  const u64 mask = low_bits(width) << offset;
  wave.write(Scalar::at(reg::m0), {(m0.value & ~mask) | (value << offset & mask), m0.undefined & ~mask});
}

Action prepare_state(const Instruction& instruction) {
  const auto source = [&](unsigned i) { return Scalar::of(instruction.operand(i)); };
  const auto immediate = [&](unsigned i) { return instruction.operand(i).bits(); };
  switch (instruction.opcode) {
    case s_round_mode: return [value = immediate(0)](Wave& wave) { wave.mode.set(0, 4, value); };
    case s_denorm_mode: return [value = immediate(0)](Wave& wave) { wave.mode.set(4, 4, value); };
    case s_getreg_b32:
      return
          [result = Scalar::of(instruction.definition(0)), bits = unpack_hardware_register(immediate(0))](Wave& wave) {
            wave.write(result, {field(read_hardware_register(wave, bits.id), bits.offset, bits.size)});
          };
    case s_setreg_b32:
    case s_setreg_imm32_b32:
      return [bits = unpack_hardware_register(immediate(0)), value = source(1)](Wave& wave) {
        write_hardware_register(wave, bits, wave.defined(value, "the hardware register's value"));
      };
    case s_set_gpr_idx_on:
      return [index = source(0), which = immediate(1)](Wave& wave) {
        set_m0(wave, 0, 8, wave.defined(index, "the register index"));
        set_m0(wave, 12, 4, which);
        wave.mode.set(Mode::gpr_index_bit, 1, 1);
      };
    case s_set_gpr_idx_idx:
      return [index = source(0)](Wave& wave) { set_m0(wave, 0, 8, wave.defined(index, "the register index")); };
    case s_set_gpr_idx_mode: return [which = immediate(0)](Wave& wave) { set_m0(wave, 12, 4, which); };
    case s_set_gpr_idx_off: return [](Wave& wave) { wave.mode.set(Mode::gpr_index_bit, 1, 0); };
    default: return {};
  }
}

void give_up_vgprs(Wave& wave) {
  const Plane all = expand_mask(~u64{0});
  for (unsigned i = reg::vgpr(0).index(); i < reg::vgpr(wave.machine.vgprs).index(); ++i) {
    wave.blame(i);
    wave.write_vector(i, all, &all, wave.machine.all_lanes());
  }
}

Action prepare_other(const Instruction& instruction, const Target& target) {
  switch (instruction.opcode) {
    case s_trap:
      return
          [id = instruction.operand(0).bits()](Wave& /*wave*/) { stop(fmt::format("the program raises trap {}", id)); };
    case s_code_end: return [](Wave& /*wave*/) { stop("the program runs off the end of its code"); };
    case v_illegal: return [](Wave& /*wave*/) { stop("the instruction is illegal; the wave may have run into zeros"); };
    case s_sendmsg:
      if (target.generation >= Generation::gfx10 && instruction.operand(0).bits() == message::gs_allocation_request)
        return [](Wave& wave) {
          stage_of(wave).allocate(wave, static_cast<u32>(wave.defined(Scalar::at(reg::m0), "the message")));
        };
      if (target.generation < Generation::gfx11 || instruction.operand(0).bits() != message::deallocate_vgprs)
        unmodelled("this message");
      return give_up_vgprs;
    // These change only when things happen.
    case v_nop:
    case v_pipeflush:
    case v_clrexcp:
    case s_nop:
    case s_sleep:
    case s_sleep_var:
    case s_wakeup:
    case s_setprio:
    case s_clause:
    case s_delay_alu:
    case s_waitcnt_depctr:
    case s_set_inst_prefetch_distance:
    case s_icache_inv:
    case s_incperflevel:
    case s_decperflevel:
    case s_ttracedata:
    case s_ttracedata_imm:
    case s_version: return do_nothing;
    default: return {};
  }
}

}  // namespace

Action prepare_control(const Instruction& instruction, const Machine& machine) {
  if (Action action = prepare_branch(instruction)) return action;
  if (Action action = prepare_wait(instruction, machine.target)) return action;
  if (Action action = prepare_barrier(instruction)) return action;
  if (Action action = prepare_state(instruction)) return action;
  return prepare_other(instruction, machine.target);
}

}  // namespace gpuir::sim::amd::detail
