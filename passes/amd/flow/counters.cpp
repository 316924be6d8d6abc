#include "gpuir/passes/amd/flow/counters.hpp"

#include "gpuir/amd/controls/waits.hpp"

namespace gpuir::amd::detail::flow {

unsigned capacity(Counter counter, const Target& target) {
  switch (counter) {
    case Counter::load: return max_wait_counts(target.generation).vm;
    case Counter::ds: return max_wait_counts(target.generation).lgkm;
    case Counter::exp:
    case Counter::bvh: return 7;
    case Counter::km: return 31;
    default: return 63;
  }
}

Counts awaited_counts(const Step& step, const Target& target) {
  Counts counts;
  const auto limit = [&](Counter counter, unsigned count) {
    if (count < capacity(counter, target)) counts.limit(counter, count);
  };
  if (step.is(is::vinterp)) limit(Counter::exp, step.fields().interp.wait_exp);
  // A count that a register adds to is not known here.
  if (!step.is(is::counter_wait) || step.reads(registers::all)) return counts;

  const std::uint32_t immediate = step.immediate();
  using enum Opcode;
  if (step.opcode() == s_wait_idle || (step.opcode() == s_waitcnt && target.has(Feature::split_counters))) {
    for (const Counter counter : all_counters) counts.limit(counter, 0);  // GFX12 runs s_waitcnt as s_wait_idle.
    return counts;
  }
  switch (step.opcode()) {
    case s_waitcnt: {
      const WaitCounts packed = unpack_wait_counts(immediate, target.generation);
      limit(Counter::load, packed.vm);
      limit(Counter::exp, packed.exp);
      limit(Counter::ds, packed.lgkm);
      break;
    }
    case s_wait_loadcnt_dscnt:
    case s_wait_storecnt_dscnt: {
      const PairedCounts paired = unpack_paired_counts(immediate);
      limit(step.opcode() == s_wait_loadcnt_dscnt ? Counter::load : Counter::store, paired.memory);
      limit(Counter::ds, paired.ds);
      break;
    }
    case s_waitcnt_vmcnt:
    case s_wait_loadcnt: limit(Counter::load, immediate); break;
    case s_waitcnt_expcnt:
    case s_wait_expcnt: limit(Counter::exp, immediate); break;
    case s_waitcnt_lgkmcnt:
    case s_wait_dscnt: limit(Counter::ds, immediate); break;
    case s_waitcnt_vscnt:
    case s_wait_storecnt: limit(Counter::store, immediate); break;
    case s_wait_samplecnt: limit(Counter::sample, immediate); break;
    case s_wait_bvhcnt: limit(Counter::bvh, immediate); break;
    case s_wait_kmcnt: limit(Counter::km, immediate); break;
    default: break;
  }
  return counts;
}

}  // namespace gpuir::amd::detail::flow
