// Barriers, and the waits and cache operations of fences.
#include <algorithm>

#include "gpuir/amd/controls/waits.hpp"
#include "gpuir/passes/amd/isel/selection.hpp"

namespace gpuir::amd::detail {
namespace {

using enum Opcode;

Operand immediate(std::uint16_t bits) { return Operand::constant(bits, 2); }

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

bool is_one_wave(const Program& program) {
  const auto [x, y, z] = program.kernel.workgroup_size;
  return x * y * z <= lane_count(program.wave());
}

/// The kinds of memory that the fences just before `value` have waited for.
std::uint8_t already_ordered(const ssa::Function& function, ssa::Value value) {
  std::uint8_t flags = 0;
  for (std::uint32_t back = 1; back <= std::min(value.index, 3U); ++back) {
    const ssa::Instruction& before = function[ssa::Value{value.index - back}];
    if (before.op != ssa::Op::fence && before.op != ssa::Op::barrier) break;
    if (before.reach() != ssa::Reach::subgroup) flags |= before.flags;
  }
  return flags;
}

void fence(Selection& out, ssa::Value value) {
  const ssa::Instruction& instruction = out.function[value];
  const auto has = [&](std::uint8_t flag) { return (instruction.flags & flag) != 0; };
  const bool crosses_units = has(ssa::flag::orders_global) && instruction.reach() == ssa::Reach::device;
  std::uint8_t done = already_ordered(out.function, value);
  // These chips have several second-level caches, which do not write through.
  if (crosses_units && has(ssa::flag::release) && out.target().has(Feature::scope_bits)) {
    out.emit(buffer_wbl2, {}).fields.buffer.cache.scc = true;
    done &= static_cast<std::uint8_t>(~ssa::flag::orders_global);
  }
  // LDS serves each wave in order.
  if (is_one_wave(out.program) || instruction.reach() == ssa::Reach::subgroup) done |= ssa::flag::orders_shared;
  wait_for_accesses(out, has(ssa::flag::orders_shared & ~done), has(ssa::flag::orders_global & ~done));
  if (crosses_units && has(ssa::flag::acquire)) invalidate_caches(out);
}

void barrier(Selection& s) {
  if (is_one_wave(s.program)) return;
  if (!s.has(s_barrier_signal)) {
    s.emit(s_barrier, {});
    return;
  }
  s.emit(s_barrier_signal, {Operand::constant(UINT32_MAX)});
  s.emit(s_barrier_wait, {immediate(UINT16_MAX)});
}

}  // namespace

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

// A fence within the workgroup only waits, which is enough for memory only while the waves share a first-level cache.
// GFX10.1 also misreads LDS that is not naturally aligned when they do not.
bool may_span_two_units(const Selection& s) {
  const auto needs_one_cache = [](const ssa::Instruction& instruction) {
    return instruction.op == ssa::Op::fence && (instruction.flags & ssa::flag::orders_global) != 0 &&
           instruction.reach() == ssa::Reach::workgroup;
  };
  return s.target().generation >= Generation::gfx10_3 && !s.program.kernel.shader &&
         (is_one_wave(s.program) || std::ranges::none_of(s.function.instructions, needs_one_cache));
}

bool select_synchronisation(Selection& s, ssa::Value value) {
  switch (s.function[value].op) {
    case ssa::Op::fence: fence(s, value); break;
    case ssa::Op::barrier: barrier(s); break;
    default: return false;
  }
  // Even where no instruction is needed, later passes must not move accesses across.
  s.pseudo(p_use, 0, 0);
  return true;
}

}  // namespace gpuir::amd::detail
