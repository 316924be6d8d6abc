// Barriers, and the waits and cache operations of fences.
#include "gpuir/amd/controls/waits.hpp"
#include "gpuir/passes/amd/isel/selection.hpp"

namespace gpuir::amd::detail {
namespace {

using enum Opcode;

Operand immediate(std::uint16_t bits) { return Operand::constant(bits, 2); }

void wait_for_accesses(Emitter& out, bool lds, bool global) {
  const Target& target = out.target();
  if (target.has(Feature::split_counters)) {
    if (global) out.emit(s_wait_loadcnt, {immediate(0)});
    if (global) out.emit(s_wait_storecnt, {immediate(0)});
    if (lds) out.emit(s_wait_dscnt, {immediate(0)});
    return;
  }
  WaitCounts counts;
  if (global) counts.vm = 0;
  if (lds) counts.lgkm = 0;
  if (lds || global) out.emit(s_waitcnt, {immediate(*pack(counts, target.generation))});
  if (global && target.has(Feature::store_counter)) out.emit(s_waitcnt_vscnt, {physical(reg::null), immediate(0)});
}

/// Drops what the compute unit's caches hold, so that later loads see the stores of other workgroups.
void invalidate_caches(Emitter& out) {
  const Target& target = out.target();
  if (target.has(Feature::temporal_hints)) {
    out.emit(global_inv, {}).fields.flat.cache.scope = Scope::device;
  } else if (target.has(Feature::scope_bits)) {
    out.emit(buffer_inv, {}).fields.buffer.cache.scc = true;
  } else if (out.has(buffer_gl0_inv)) {
    out.emit(buffer_gl1_inv, {});
    out.emit(buffer_gl0_inv, {});
  } else {
    out.emit(buffer_wbinvl1, {});
  }
}

void fence(Emitter& out, const ssa::Instruction& instruction) {
  const auto has = [&](std::uint8_t flag) { return (instruction.flags & flag) != 0; };
  const bool crosses_units = has(ssa::flag::orders_global) && instruction.reach() == ssa::Reach::device;
  // These chips have several second-level caches, which do not write through.
  if (crosses_units && has(ssa::flag::release) && out.target().has(Feature::scope_bits)) {
    out.emit(buffer_wbl2, {}).fields.buffer.cache.scc = true;
  }
  wait_for_accesses(out, has(ssa::flag::orders_shared), has(ssa::flag::orders_global));
  if (crosses_units && has(ssa::flag::acquire)) invalidate_caches(out);
}

void barrier(Selection& s) {
  const auto& size = s.program.kernel.workgroup_size;
  if (size[0] * size[1] * size[2] <= lane_count(s.program.wave())) return;
  if (!s.has(s_barrier_signal)) {
    s.emit(s_barrier, {});
    return;
  }
  s.emit(s_barrier_signal, {Operand::constant(UINT32_MAX)});
  s.emit(s_barrier_wait, {immediate(UINT16_MAX)});
}

}  // namespace

bool select_synchronisation(Selection& s, ssa::Value value) {
  switch (s.function[value].op) {
    case ssa::Op::fence: fence(s, s.function[value]); return true;
    case ssa::Op::barrier: barrier(s); return true;
    default: return false;
  }
}

}  // namespace gpuir::amd::detail
