#include <algorithm>

#include "gpuir/amd/controls/waits.hpp"
#include "gpuir/passes/amd/flow/counters.hpp"
#include "gpuir/passes/amd/hazards/hazard.hpp"

namespace gpuir::amd::detail::flow {
namespace {

using enum Generation;
namespace r = registers;

bool only_gfx10_1(const Machine& m) { return m.target.generation == gfx10; }
bool any_gfx10(const Machine& m) { return m.target.generation == gfx10 || m.target.generation == gfx10_3; }
bool only_gfx11_0(const Machine& m) { return m.target.generation == gfx11; }
bool from_gfx11(const Machine& m) { return m.target.generation >= gfx11; }
bool only_gfx12(const Machine& m) { return m.target.generation == gfx12; }
bool gfx11_wave64(const Machine& m) { return from_gfx11(m) && !only_gfx12(m) && m.wave == wave64; }
bool all_but_gfx10_3(const Machine& m) { return only_gfx10_1(m) || from_gfx11(m); }

/// These wait by themselves for every earlier VALU result.
constexpr Kinds drains_valu = is::vmem | is::ds | is::exp;

/// Adds a copy of each of a hazard's windows that `change` changes, and drops the original.
template <class Change>
void rewrite_windows(std::uint8_t hazard, Pipeline& pipeline, Change change) {
  for (auto window = pipeline.windows.begin(); window != pipeline.windows.end();) {
    Window changed = *window;
    if (changed.hazard != hazard || !change(changed)) {
      ++window;
      continue;
    }
    pipeline.windows.update([key = window->key()](const Window& other) { return other.key() != key; });
    pipeline.windows.add(changed);
    window = pipeline.windows.begin();
  }
}

// GFX10.1.

bool waits_for_all_counters(const Window&, const Use& use) {
  if (!use.step.is(is::counter_wait)) return false;
  const Counts counts = awaited_counts(use.step, use.machine.target);
  return counts[Counter::load] == 0 && counts[Counter::exp] == 0 && counts[Counter::ds] == 0;
}

bool is_named_or_cautious(const Use& use) {
  return use.machine.cautious || !slot_of(*use.step.instruction, use.slot).is_implicit();
}

bool settles_scalar_loads(const Window&, const Use& use) {
  const Step& step = use.step;
  if (step.is(is::counter_wait)) return awaited_counts(step, use.machine.target)[Counter::ds] == 0;
  return step.is(is::salu) && !step.is(is::sopp) && step.opcode() != Opcode::s_version;
}

bool is_valu_with_scalar_result(const Window&, const Use& use) {
  const Step& step = use.step;
  if (!step.is(is::valu) || step.is(is::lane_access)) return false;
  const auto definitions = step.instruction->definitions();
  return std::any_of(definitions.begin(), definitions.end(), [](Operand result) { return result.is_in(file::scalar); });
}

// The window of LdsBranchVmemWAR is the latest memory instruction, and whether a branch has followed it.
constexpr std::uint16_t was_lds = 1;
constexpr std::uint16_t has_branched = 2;

std::uint16_t memory_side(const Step& step) { return step.is(is::ds | is::to_lds) ? was_lds : 0; }

bool waits_for_stores(const Window&, const Use& use) {
  return use.step.is(is::counter_wait) && awaited_counts(use.step, use.machine.target)[Counter::store] == 0;
}

/// Whether an image instruction takes at least two words of scattered addresses.
bool has_long_address(const Use& use) {
  const Instruction& instruction = *use.step.instruction;
  return instruction.operand_count - signature(instruction.opcode).find_operand(Role::address) > 5;
}

bool is_float_atomic(const Use& use) {
  const std::string_view name = use.step.name();
  return use.step.is(is::vmem) && (name.ends_with("_f32") || name.ends_with("_f64") ||
                                   name.find("_atomic_f") != std::string_view::npos || name.ends_with("_flt"));
}

// GFX11.

/// A window of LdsDirectVALU with this detail has seen a transcendental, which finishes out of order.
constexpr std::uint16_t out_of_order = 1;

unsigned parameter_load_distance(const Window& window, const Use& second) {
  // The instruction waits until at most `wait_vdst` VALU results are outstanding.
  const unsigned allowed = second.step.fields().interp.wait_vdst;
  return window.detail == out_of_order && allowed != 0 ? 15 : allowed;
}

bool waits_for_vector_sources(const Window& window, const Use& use) {
  return waits_for_all_counters(window, use) ||
         (use.step.is(is::ldsdir) && only_gfx12(use.machine) && use.step.fields().interp.wait_vsrc == 0);
}

Span exact_span(const Use& use) { return use.step.exact_span(use.slot, use.machine.target); }

void open_exactly(Window proposed, const Use& first, Pipeline& pipeline) {
  proposed.registers = exact_span(first);
  pipeline.windows.add(proposed);
}

/// One more transcendental may come between the two; the detail counts it.
void count_transcendental(const Use&, std::uint8_t hazard, std::uint32_t, Pipeline& pipeline) {
  rewrite_windows(hazard, pipeline, [](Window& window) { return window.age != 0 && window.detail++ == 0; });
}

// VALUPartialForwarding has three stages, with at most two other VALU instructions between the first and the third and
// four between the third and the reader: a VGPR is written; a SALU instruction writes exec; another VGPR is written.
// In the third stage, the detail is that other register and its size.
constexpr std::uint16_t before_exec = 0;
constexpr std::uint16_t after_exec = 1;

Span second_register(const Window& window) {
  const auto begin = static_cast<std::uint16_t>(window.detail & 0x3ffU);
  return {begin, static_cast<std::uint16_t>(begin + (window.detail >> 10U))};
}

void open_partial_forwarding(Window proposed, const Use& first, Pipeline& pipeline) {
  const Span written = exact_span(first);
  const auto is_waiting = [&](const Window& window) {
    return window.hazard == proposed.hazard && window.detail == after_exec;
  };
  if (std::any_of(pipeline.windows.begin(), pipeline.windows.end(), is_waiting)) {
    const AgedSet<Window> windows = pipeline.windows;
    for (Window window : windows) {
      if (!is_waiting(window)) continue;
      window.age = 0;
      window.detail = static_cast<std::uint16_t>(std::min(written.end - written.begin, 63) << 10 | written.begin);
      pipeline.windows.add(window);
    }
  }
  open_exactly(proposed, first, pipeline);
}

bool ends_partial_forwarding(const Window& window, const Use& use) {
  if (!use.step.is(is::valu)) return false;
  if (window.detail <= after_exec && window.age >= 3) return true;
  for (unsigned slot = 0; use.step.is_definition(slot); ++slot) {
    const Span whole = use.step.span(slot);
    const auto replaces = [&](Span old) {
      if (!whole.overlaps(old)) return false;
      const Span written = use.step.exact_span(slot, use.machine.target);
      return written.begin <= old.begin && old.end <= written.end;
    };
    if (replaces(window.registers) || (window.detail > after_exec && replaces(second_register(window)))) return true;
  }
  return false;
}

unsigned partial_forwarding_distance(const Window& window, const Use& second) {
  if (window.detail <= after_exec) return 0;
  const Span early = exact_span(second);
  const Span late = second_register(window);
  if (!early.overlaps(window.registers) || early.overlaps(late)) return 0;
  for (unsigned slot = second.step.instruction->definition_count; slot < second.step.slot_count(); ++slot) {
    if (second.step.exact_span(slot, second.machine.target).overlaps(late)) return 5;
  }
  return 0;
}

void note_exec_write(const Use& use, std::uint8_t hazard, std::uint32_t, Pipeline& pipeline) {
  if (!use.step.writes(r::exec)) return;
  const auto is_early = [&](const Window& window) { return window.hazard == hazard && window.detail == before_exec; };
  if (std::none_of(pipeline.windows.begin(), pipeline.windows.end(), is_early)) return;
  const AgedSet<Window> windows = pipeline.windows;
  pipeline.windows.update([&](const Window& window) { return !is_early(window); });
  for (const Window& window : windows) {
    if (!is_early(window)) continue;
    // From here on each half of a register has its own window, since later writes may replace just one.
    for (std::uint16_t half = window.registers.begin; half < window.registers.end; ++half) {
      pipeline.windows.add({{half, static_cast<std::uint16_t>(half + 1)}, hazard, window.age, after_exec, window.step});
    }
  }
}

bool is_matrix_factor(const Use& use) {
  return use.is_operand(0) || use.is_operand(1) || (use.is_operand(2) && use.step.name().starts_with("v_swmmac"));
}

// Scalar registers that the VALU has read: as a mask on GFX11, and in any way on GFX12.

bool is_watched(const Pipeline& pipeline, Span span) {
  for (unsigned i = span.first_register(); i < std::min(span.end_register(), r::sgprs.end_register()); ++i) {
    if (pipeline.watched[i]) return true;
  }
  return false;
}

void watch(Pipeline& pipeline, Span span, bool watched) {
  for (unsigned i = span.first_register(); i < std::min(span.end_register(), r::sgprs.end_register()); ++i) {
    pipeline.watched[i] = watched;
  }
}

bool was_mask(const Use& use) { return is_watched(use.pipeline, use.span()); }

void watch_masks(const Use& use, std::uint8_t, std::uint32_t, Pipeline& pipeline) {
  const Step& step = use.step;
  if (pipeline.watched.any()) {
    for (unsigned slot = 0; step.is_definition(slot); ++slot) watch(pipeline, step.span(slot), false);
  }
  // LLVM does not follow a mask through a call or a return.
  if (step.is(is::branch) && !step.is(is::sopp) && !use.machine.cautious) pipeline.watched.reset();
  if (step.is(is::mask_reader)) watch(pipeline, Span::of(step.instruction->operands().back()), true);
}

/// GFX12 keeps what the VALU reads by aligned pairs.
Span pairs(Span span) {
  return {static_cast<std::uint16_t>(span.begin & ~3U), static_cast<std::uint16_t>((span.end + 3U) & ~3U)};
}

bool was_read(const Use& use) {
  return is_watched(use.pipeline, use.span()) || (use.step.is(is::valu) && use.step.reads(pairs(use.span())));
}

/// The halves of `vcc` are tracked as one.
void open_scalar_write(Window proposed, const Use& first, Pipeline& pipeline) {
  if (first.step.is(is::call)) return;
  if (proposed.registers.overlaps(r::vcc)) proposed.registers = r::vcc;
  pipeline.windows.add(proposed);
}

void watch_reads(const Use& use, std::uint8_t, std::uint32_t, Pipeline& pipeline) {
  if (use.step.is(is::call)) {
    pipeline.watched.set();
    return;
  }
  for (const Operand operand : use.step.instruction->operands()) {
    if (operand.reg() < reg::m0) watch(pipeline, pairs(Span::of(operand)), true);
  }
}

/// A SALU read of a register that the VALU may have written waits for all such writes.
bool salu_reads_watched(const Window& window, const Use& use) {
  const Step& step = use.step;
  if (!step.is(is::salu)) return false;
  if (window.registers == r::vcc) return step.reads(r::vcc) || step.writes(r::vcc);
  const auto operands = step.instruction->operands();
  return std::any_of(operands.begin(), operands.end(), [&](Operand operand) {
    return !Span::of(operand).overlaps(r::vcc) && is_watched(use.pipeline, Span::of(operand));
  });
}

bool valu_replaces_vcc(const Window& window, const Use& use) {
  return window.registers == r::vcc && use.step.is(is::valu) && use.step.writes(r::vcc);
}

constexpr Kinds leaves = is::calls_out | is::returns_out;

/// Code that we cannot see may read anything.
template <Kinds Readers>
unsigned one_if_read(const Window& window, const Use& second) {
  return second.step.is(leaves) || (second.step.is(Readers) && second.step.reads(window.registers)) ? 1 : 0;
}

constexpr Hazard mask_write(Kinds writer, Span within, Cure cure, bool (*only_if)(const Use&) = was_mask) {
  return {.name = "VALUMaskWrite",
          .problem = "reads a scalar register that was written while the VALU may still have been reading it as a mask",
          .source = "LLVM fixVALUMaskWriteHazard",
          .affects = gfx11_wave64,
          .first = {writer, writes, within, only_if},
          .second = {is::anything},
          .clock = Clock::stopped,
          .cure = cure,
          .needs = one_if_read<is::anything>,
          .observe = watch_masks,
          .observes = writer == is::salu ? is::salu | is::valu | is::smem : 0};
}

constexpr Hazard read_sgpr(Kinds writer, Span within, Cure cure, bool (*only_if)(const Use&) = was_read) {
  const bool by_salu = writer == is::salu;
  return {.name = "VALUReadSGPR",
          .problem = "may read the old value of a scalar register that the VALU had read before it was written",
          .source = "LLVM AMDGPUWaitSGPRHazards",
          .affects = only_gfx12,
          .first = {writer, writes, within, only_if},
          .second = {is::salu | is::valu},
          .clock = Clock::stopped,
          .cure = cure,
          .ended_by = is::smem | is::buffer | is::image,
          .needs = by_salu ? one_if_read<is::salu | is::valu> : one_if_read<is::valu>,
          .ends = by_salu ? valu_replaces_vcc : salu_reads_watched,
          .open = open_scalar_write,
          .observe = watch_reads,
          .observes = by_salu ? is::valu | is::call : 0};
}

bool outside_vcc(const Use& use) { return !use.span().overlaps(r::vcc); }

// clang-format off
constexpr Hazard rdna_rows[] = {  // NOLINT(modernize-avoid-c-arrays): the rows give the length.
    {.name = "VcmpxPermlane", .problem = "permutes lanes with no VALU instruction since v_cmpx",
     .source = "LLVM fixVcmpxPermlaneHazards", .affects = all_but_gfx10_3,
     .first = {is::cmpx}, .second = {is::permlane}, .clock = Clock::stopped, .cure = Cure::v_mov_to_itself,
     .ends = [](const Window&, const Use& use) { return use.step.is(is::valu) && use.step.opcode() != Opcode::v_nop; }},

    {.name = "VMEMtoScalarWrite", .problem = "overwrites a scalar register that a memory instruction has yet to read",
     .source = "LLVM fixVMEMtoScalarWriteHazards", .affects = only_gfx10_1,
     .first = {is::vmem | is::ds, reads_with_exec, r::scalar},
     .second = {is::salu | is::smem, writes, r::scalar, is_named_or_cautious},
     .clock = Clock::stopped, .cure = Cure::vm_vsrc, .ended_by = is::valu, .ends = waits_for_all_counters},

    {.name = "SMEMtoVectorWrite", .problem = "overwrites a scalar register that a scalar load has yet to read",
     .source = "LLVM fixSMEMtoVectorWriteHazards", .affects = only_gfx10_1,
     .first = {is::smem, reads, r::scalar}, .second = {is::valu, writes, r::scalar},
     .clock = Clock::stopped, .cure = Cure::s_mov_to_null, .ends = settles_scalar_loads},

    {.name = "VcmpxExecWAR", .problem = "overwrites exec while another unit may have yet to read it",
     .source = "LLVM fixVcmpxExecWARHazard", .affects = only_gfx10_1,
     .first = {is::anything & ~is::valu, reads_with_exec, r::exec}, .second = {is::valu_to_exec, writes, r::exec},
     .clock = Clock::stopped, .cure = Cure::sa_sdst, .ends = is_valu_with_scalar_result},

    {.name = "LdsBranchVmemWAR", .problem = "may overtake an access of the other kind, LDS or memory, across a branch",
     .source = "LLVM fixLdsBranchVmemWARHazard", .affects = only_gfx10_1,
     .first = {is::vmem | is::ds}, .second = {is::vmem | is::ds},
     .clock = Clock::stopped, .cure = Cure::wait_for_stores, .ended_by = is::vmem | is::ds,
     .needs = [](const Window& window, const Use& second) {
       return window.detail == (has_branched | (memory_side(second.step) ^ was_lds)) ? 1U : 0U;
     },
     .ends = waits_for_stores,
     .open = [](Window proposed, const Use& first, Pipeline& pipeline) {
       proposed.detail = memory_side(first.step);
       pipeline.windows.add(proposed);
     },
     .observe = [](const Use& use, std::uint8_t hazard, std::uint32_t, Pipeline& pipeline) {
       if (!use.step.is(is::sopp) && !use.machine.cautious) return;  // LLVM counts no call or return.
       rewrite_windows(hazard, pipeline, [](Window& window) {
         return std::exchange(window.detail, window.detail | has_branched) < has_branched;
       });
     },
     .observes = is::branch},

    {.name = "NSAtoVMEM", .problem = "has bit 1 or 2 of its offset set right after an image instruction of four words",
     .source = "LLVM checkNSAtoVMEMHazard", .affects = only_gfx10_1,
     .first = {is::image, no_slot, r::all, has_long_address},
     .second = {is::buffer, no_slot, r::all, [](const Use& use) { return (use.step.fields().buffer.offset & 6) != 0; }}},

    {.name = "FPAtomicToDenormMode", .problem = "changes the denormal mode too soon after a float atomic",
     .source = "LLVM checkFPAtomicToDenormModeHazard", .affects = any_gfx10,
     .first = {is::atomic, no_slot, r::all, is_float_atomic}, .second = {is::denorm_mode}, .distance = 3,
     .ended_by = is::valu | is::counter_wait},

    {.name = "LdsDirectVALU", .problem = "overwrites a VGPR that a VALU instruction may still be using",
     .source = "LLVM fixLdsDirectVALUHazard", .affects = from_gfx11,
     .first = {is::valu, touches, r::vgprs}, .second = {is::ldsdir, writes},
     .distance = 15, .clock = Clock::valus, .cure = Cure::va_vdst, .ended_by = drains_valu,
     .needs = parameter_load_distance,
     .observe = [](const Use&, std::uint8_t hazard, std::uint32_t, Pipeline& pipeline) {
       rewrite_windows(hazard, pipeline, [](Window& window) { return window.detail++ != out_of_order; });
     },
     .observes = is::transcendental},

    {.name = "LdsDirectVMEM", .problem = "overwrites a VGPR that a memory instruction may still be using",
     .source = "LLVM fixLdsDirectVMEMHazard", .affects = from_gfx11,
     .first = {is::vmem | is::ds, touches, r::vgprs},
     .second = {is::ldsdir, writes, r::all, [](const Use& use) { return !waits_for_vector_sources({}, use); }},
     .clock = Clock::stopped, .cure = Cure::vm_vsrc, .ended_by = is::valu | is::exp, .ends = waits_for_vector_sources},

    {.name = "VALUTransUse", .problem = "reads a transcendental result too soon",
     .source = "LLVM fixVALUTransUseHazard", .affects = only_gfx11_0,
     .first = {is::transcendental, writes, r::vgprs}, .second = {is::valu, reads, r::vgprs},
     .distance = 6, .clock = Clock::valus, .cure = Cure::va_vdst, .ended_by = drains_valu,
     .needs = [](const Window& window, const Use& second) { return exact_span(second).overlaps(window.registers) ? 6U : 0U; },
     .ends = [](const Window& window, const Use& use) { return window.detail != 0 && use.step.is(is::transcendental); },
     .open = open_exactly, .observe = count_transcendental, .observes = is::transcendental},

    {.name = "VALUPartialForwarding", .problem = "reads two fresh VGPRs that were written before and after a change of exec",
     .source = "LLVM fixVALUPartialForwardingHazard", .affects = gfx11_wave64,
     .first = {is::valu, writes, r::vgprs}, .second = {is::valu, reads, r::vgprs},
     .distance = 5, .clock = Clock::valus, .cure = Cure::va_vdst, .ended_by = drains_valu,
     .needs = partial_forwarding_distance, .ends = ends_partial_forwarding, .open = open_partial_forwarding,
     .observe = note_exec_write, .observes = is::salu},

    {.name = "WMMAReadResult", .problem = "takes the result of the WMMA right before it as a factor or an index",
     .source = "LLVM fixWMMAHazards", .affects = from_gfx11,
     .first = {is::wmma, writes}, .second = {is::wmma, reads, r::all, is_matrix_factor},
     .clock = Clock::valus, .cure = Cure::v_nop},

    {.name = "NopBeforeDeallocVGPRs", .problem = "gives up the VGPRs with no s_nop right before it",
     .source = "LLVM SIInsertWaitcnts", .affects = from_gfx11,
     .first = {is::anything, no_slot, r::all, [](const Use& use) { return !use.step.is(is::nop); }},
     .second = {is::deallocation}},

    mask_write(is::salu, r::sgprs, Cure::sa_sdst),
    mask_write(is::valu, r::sgprs, Cure::va_sdst, [](const Use& use) { return outside_vcc(use) && was_mask(use); }),
    mask_write(is::valu, r::vcc, Cure::va_vcc),

    read_sgpr(is::salu, r::sgprs, Cure::sa_sdst),
    read_sgpr(is::valu, r::sgprs, Cure::va_sdst, [](const Use& use) { return outside_vcc(use) && was_read(use); }),
    read_sgpr(is::valu, r::vcc, Cure::va_vcc),
};
// clang-format on

}  // namespace

std::span<const Hazard> rdna_hazards() { return rdna_rows; }

}  // namespace gpuir::amd::detail::flow
