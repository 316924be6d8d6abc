#include <algorithm>

#include "gpuir/amd/controls/hardware_registers.hpp"
#include "gpuir/passes/amd/hazards/hazard.hpp"

namespace gpuir::amd::detail::flow {
namespace {

using enum Generation;
namespace r = registers;

bool gcn(const Machine& m) { return m.target.generation <= gfx9; }
bool gcn_if_cautious(const Machine& m) { return gcn(m) && m.cautious; }
bool only_gfx6(const Machine& m) { return m.target.generation == gfx6; }
bool from_gfx7(const Machine& m) { return gcn(m) && m.target.generation >= gfx7; }
bool from_gfx8(const Machine& m) { return gcn(m) && m.target.generation >= gfx8; }
bool from_gfx8_or_cautious(const Machine& m) { return from_gfx8(m) || gcn_if_cautious(m); }
bool gfx9_or_cautious(const Machine& m) { return m.target.generation == gfx9 || gcn_if_cautious(m); }
bool cdna3(const Machine& m) { return m.target.has(Feature::cdna3); }
bool cdna4(const Machine& m) { return m.target.has(Feature::cdna4); }
bool replays(const Machine& m) { return m.xnack; }
bool gcn_replays(const Machine& m) { return m.xnack && gcn(m); }

unsigned hardware_register(const Step& step) { return unpack_hardware_register(step.immediate()).id; }

void open_with_hardware_register(Window proposed, const Use& first, Pipeline& pipeline) {
  proposed.detail = static_cast<std::uint16_t>(hardware_register(first.step));
  pipeline.windows.add(proposed);
}

unsigned setreg_distance(const Window& window, const Use& second) {
  if (window.detail != hardware_register(second.step)) return 0;
  return second.step.is(is::setreg) && second.machine.target.generation <= gfx7 ? 1 : 2;
}

bool is_wide_store_data(const Use& use) {
  if (!use.has_role(Role::data) || !use.step.is(is::store) || use.span().end - use.span().begin <= 4) return false;
  if (use.step.is(is::image)) return use.machine.cautious;
  const Operand* const soffset = find_operand(*use.step.instruction, Role::soffset);
  return soffset == nullptr || !soffset->has_register();
}

/// Whether the result is moved within its register after it is computed.
bool shifts_result(const Use& use) {
  const Step& step = use.step;
  if (step.instruction->form == Form::sdwa) return step.fields().valu.sdwa.dst_sel != Select::dword;
  if (fields_kind(step.opcode()) != FieldsKind::valu) return false;
  if (info(step.opcode()).format == Format::vop3p) {
    return step.opcode() == Opcode::v_fma_mixhi_f16 &&
           (use.machine.cautious || (step.fields().valu.op_sel_hi & 1U) != 0);
  }
  if ((step.fields().valu.op_sel & 8U) != 0) return true;
  // These conversions write one byte, which bit 2 helps to select.
  const std::string_view name = step.name();
  if (!name.starts_with("v_cvt_s")) return false;
  const auto makes = [&](std::string_view type) { return name.find(type) != std::string_view::npos; };
  return makes("pk_fp4_") || ((makes("sr_fp8_") || makes("sr_bf8_")) && (step.fields().valu.op_sel & 4U) != 0);
}

bool reads_m0_early(const Use& use) {
  return use.step.is(is::vintrp | is::add_tid | is::to_lds) ||
         (use.step.is(is::relative) && use.step.name().starts_with("s_movrel")) ||
         use.step.reads(Span::of(reg::lds_direct));
}

/// The implicit `flat_scratch` of a FLAT or SCRATCH instruction is no slot.
bool reads_flat_scratch(const Use& use) { return !use.machine.target.has(Feature::architected_flat_scratch); }

// A run of memory instructions of one kind, a soft clause, is replayed as a whole after a page fault. So once it has a
// result and a second member, no member may overwrite a source of any member. A store ends it too, since it might
// change what an earlier load reads again. A window is a source or a result of the run, or with no registers a sign
// that the run overwrites its own sources.
constexpr std::uint16_t clause_source = 0;
constexpr std::uint16_t clause_result = 1;

bool overwrites_own_source(const Step& step) {
  const Span result = step.result();
  return !result.empty() && step.reads(result);
}

void open_clause(Window proposed, const Use& first, Pipeline& pipeline) {
  const bool is_result = first.step.is_definition(first.slot);
  proposed.detail = is_result ? clause_result : clause_source;
  pipeline.windows.add(proposed);
  if (!is_result) return;
  Window sign{.hazard = proposed.hazard, .age = UINT8_MAX, .detail = clause_result, .step = proposed.step};
  if (overwrites_own_source(first.step)) sign.age = 0;
  for (const Window& window : pipeline.windows) {
    if (window.hazard == proposed.hazard && window.detail == clause_source &&
        window.registers.overlaps(proposed.registers)) {
      sign.age = std::min(sign.age, window.age);
    }
  }
  if (sign.age != UINT8_MAX) pipeline.windows.add(sign);
}

/// LLVM looks back over five instructions.
bool is_out_of_sight(const Window& window, const Use& use) { return window.age >= 4 && !use.machine.cautious; }

unsigned clause_distance(const Window& window, const Use& second) {
  const Step& step = second.step;
  if (window.detail == clause_result) {
    const bool breaks = window.registers.empty() || step.is(is::store) || overwrites_own_source(step);
    return breaks || step.reads(window.registers) ? window.age + 1U : 0;
  }
  const auto is_result = [&](const Window& other) {
    return other.hazard == window.hazard && other.detail == clause_result;
  };
  const AgedSet<Window>& windows = second.pipeline.windows;
  return step.writes(window.registers) && std::any_of(windows.begin(), windows.end(), is_result) ? window.age + 1U : 0;
}

constexpr Hazard soft_clause(std::string_view name, bool (*affects)(const Machine&), Kinds kinds) {
  return {.name = name,
          .problem = "joins a run of memory instructions that could not be replayed after a page fault",
          .source = "LLVM checkSoftClauseHazards",
          .affects = affects,
          .first = {kinds, touches},
          .second = {kinds},
          .distance = 64,  // The counters hold no more.
          .ended_by = is::anything & ~kinds,
          .needs = clause_distance,
          .ends = is_out_of_sight,
          .open = open_clause};
}

// clang-format off
constexpr Hazard gcn_rows[] = {  // NOLINT(modernize-avoid-c-arrays): the rows give the length.
    soft_clause("SMEMSoftClause", replays, is::smem),
    soft_clause("VMEMSoftClause", gcn_replays, is::vmem),

    {.name = "SMRDReadVALUDef", .problem = "reads a scalar register too soon after a VALU write",
     .source = "LLVM checkSMRDHazards", .affects = only_gfx6,
     .first = {is::valu, writes, r::scalar}, .second = {is::smem, reads}, .distance = 4},

    {.name = "SMRDReadSALUDescriptor", .problem = "reads a scalar register too soon after a SALU write",
     .source = "LLVM checkSMRDHazards", .affects = only_gfx6,
     .first = {is::salu, writes, r::scalar},
     .second = {is::smem, reads, r::all, [](const Use& use) { return use.step.name().starts_with("s_buffer_"); }},
     .distance = 4},

    {.name = "VMEMReadSGPRVALUDef", .problem = "reads a scalar register too soon after a VALU write",
     .source = "LLVM checkVMEMHazards", .affects = from_gfx8_or_cautious,
     .first = {is::valu, writes, r::scalar}, .second = {is::vmem, reads_with_exec, r::scalar}, .distance = 5},

    {.name = "VMEMReadSGPRVALUDef", .problem = "reads flat_scratch too soon after a VALU write",
     .source = "LLVM checkVMEMHazards", .affects = from_gfx8_or_cautious,
     .first = {is::valu, writes, Span::of(reg::flat_scratch, 2)},
     .second = {is::flat | is::scratch, no_slot, r::all, reads_flat_scratch}, .distance = 5},

    {.name = "DPPReadVGPR", .problem = "takes a VGPR through DPP too soon after it was written",
     .source = "LLVM checkDPPHazards", .affects = gcn,
     .first = {is::masked_by_exec, writes, r::vgprs}, .second = {is::dpp, touches, r::vgprs}, .distance = 2},

    {.name = "DPPReadExec", .problem = "uses DPP too soon after a VALU write to exec",
     .source = "LLVM checkDPPHazards", .affects = gcn,
     .first = {is::valu, writes, r::exec}, .second = {is::dpp}, .distance = 5},

    {.name = "DivFMasReadVCC", .problem = "reads vcc too soon after a VALU write",
     .source = "LLVM checkDivFMasHazards", .affects = gcn,
     .first = {is::valu, writes, r::vcc}, .second = {is::div_fmas}, .distance = 4},

    {.name = "RWLaneSelect", .problem = "selects a lane by a register too soon after a VALU write",
     .source = "LLVM checkRWLaneHazards", .affects = gcn,
     .first = {is::valu, writes, r::scalar},
     .second = {is::lane_access, reads, r::scalar, [](const Use& use) { return use.is_operand(1); }}, .distance = 4},

    {.name = "SetRegGetReg", .problem = "reads or writes a hardware register too soon after s_setreg",
     .source = "LLVM checkGetRegHazards and checkSetRegHazards", .affects = gcn,
     .first = {is::setreg}, .second = {is::setreg | is::getreg}, .distance = 2,
     .needs = setreg_distance, .open = open_with_hardware_register},

    {.name = "SetRegRFE", .problem = "returns from a trap too soon after a write to TRAPSTS",
     .source = "LLVM checkRFEHazards", .affects = from_gfx8_or_cautious,
     .first = {is::setreg, no_slot, r::all, [](const Use& use) { return hardware_register(use.step) == hwreg::trap_status; }},
     .second = {is::trap_return}},

    {.name = "12DWordStore", .problem = "overwrites the data of a store of more than 64 bits before it is read",
     .source = "LLVM checkVALUHazards", .affects = from_gfx7,
     .first = {is::vmem, reads, r::vector, is_wide_store_data}, .second = {is::valu, writes}, .distance = 2,
     .needs = [](const Window&, const Use& second) { return cdna3(second.machine) ? 2U : 1U; }},

    {.name = "ReadM0SendMsg", .problem = "reads m0 too soon after a SALU write",
     .source = "LLVM checkReadM0Hazards", .affects = from_gfx8_or_cautious,
     .first = {is::salu, writes, r::m0}, .second = {is::message | is::gds}},

    {.name = "ReadM0MovRelInterp", .problem = "reads m0 too soon after a SALU write",
     .source = "LLVM checkReadM0Hazards", .affects = gfx9_or_cautious,
     .first = {is::salu, writes, r::m0},
     .second = {is::vintrp | is::reads_status | is::relative | is::add_tid | is::to_lds, no_slot, r::all, reads_m0_early}},

    {.name = "TransForwarding", .problem = "reads a transcendental result too soon",
     .source = "LLVM checkVALUHazards", .affects = cdna3,
     .first = {is::transcendental, writes, r::vector},
     .second = {is::valu, reads, r::vector, [](const Use& use) { return !use.step.is(is::transcendental); }}},

    {.name = "DstSelForwarding", .problem = "uses a register too soon after a write to part of it",
     .source = "LLVM checkVALUHazards", .affects = cdna3,
     .first = {is::valu, writes, r::vector, shifts_result}, .second = {is::valu, touches}},

    {.name = "VDecCoExecSGPR", .problem = "reads a scalar register too soon after a VALU write",
     .source = "LLVM checkVALUHazards", .affects = cdna3,
     .first = {is::valu, writes, r::scalar}, .second = {is::valu, reads, r::scalar}, .distance = 2},

    {.name = "VDecCoExecReadLane", .problem = "reads a lane of a VGPR too soon after a VALU write",
     .source = "LLVM checkVALUHazards", .affects = cdna3,
     .first = {is::valu, writes, r::vgprs},
     .second = {is::lane_access, reads, r::vgprs, [](const Use& use) { return use.is_operand(0); }}},

    {.name = "VDecCoExecExec", .problem = "reads or writes a lane too soon after a VALU write to exec",
     .source = "LLVM checkVALUHazards", .affects = cdna3,
     .first = {is::valu, writes, r::exec}, .second = {is::lane_access}, .distance = 4},

    {.name = "PermlaneForwardingVGPR", .problem = "permutes a VGPR too soon after a VALU write",
     .source = "LLVM checkPermlaneHazards", .affects = cdna4,
     .first = {is::valu, writes, r::vgprs}, .second = {is::permlane, touches}, .distance = 2},

    {.name = "PermlaneForwardingExec", .problem = "permutes lanes too soon after v_cmpx",
     .source = "LLVM checkPermlaneHazards", .affects = cdna4,
     .first = {is::cmpx}, .second = {is::permlane}, .distance = 4},

    // LLVM never writes these sequences, so it does not look for them.
    {.name = "VALUReadVCCZ", .problem = "reads vccz too soon after a VALU write to vcc",
     .source = "Vega ISA, section 4.5", .affects = gcn,
     .first = {is::valu, writes, r::vcc},
     .second = {is::reads_status, no_slot, r::all, [](const Use& use) { return use.step.reads(Span::of(reg::vccz)); }},
     .distance = 5},

    {.name = "VALUReadExecZ", .problem = "reads execz too soon after a VALU write to exec",
     .source = "Vega ISA, section 4.5", .affects = gcn,
     .first = {is::valu, writes, r::exec},
     .second = {is::reads_status, no_slot, r::all, [](const Use& use) { return use.step.reads(Span::of(reg::execz)); }},
     .distance = 5},
};
// clang-format on

}  // namespace

std::span<const Hazard> gcn_hazards() { return gcn_rows; }

}  // namespace gpuir::amd::detail::flow
