#include "gpuir/passes/amd/flow/step.hpp"

#include <array>
#include <initializer_list>

#include "gpuir/amd/controls/messages.hpp"

namespace gpuir::amd::detail::flow {
namespace {

constexpr Kinds kinds_of(Format format) {
  switch (format) {
    case Format::pseudo: return 0;
    case Format::sopp: return is::salu | is::sopp;
    case Format::vintrp: return is::valu | is::vintrp;
    case Format::vinterp: return is::valu | is::vinterp;
    case Format::smem: return is::smem;
    case Format::ldsdir: return is::ldsdir;
    case Format::ds: return is::ds;
    case Format::mubuf:
    case Format::mtbuf: return is::buffer;
    case Format::mimg: return is::image;
    case Format::flat: return is::flat;
    case Format::global: return is::global;
    case Format::scratch: return is::scratch;
    case Format::exp: return is::exp;
    default: return is_salu(format) ? is::salu : is::valu;
  }
}

/// The half of its data register that a load or store of at most 16 bits uses.
constexpr Kinds memory_half(std::string_view name, bool stores) {
  if (name.ends_with("_b32") || name.find("format") != std::string_view::npos) return 0;
  if (name.find("d16_hi") != std::string_view::npos) return is::high_half;
  const bool narrow =
      stores ? name.ends_with("_b8") || name.ends_with("_b16") : name.find("d16") != std::string_view::npos;
  return narrow ? is::low_half : 0;
}

constexpr Kinds kinds_of(const OpcodeInfo& row) {
  Kinds kinds = kinds_of(row.format);
  if (row.flags == flag::plain && !is_valu(row.format)) return kinds;
  const auto add = [&](flag::Flags flags, Kinds more) { kinds |= (row.flags & flags) != 0 ? more : 0; };
  add(flag::branch, is::branch);
  add(flag::ends_program, is::ends_program);
  add(flag::store | flag::atomic, is::store);
  add(flag::atomic, is::atomic);
  add(flag::transcendental, is::transcendental);
  add(flag::relative, is::relative);
  add(flag::dot, is::dot);
  add(flag::to_lds, is::to_lds);
  add(flag::gds_only, is::gds);
  add(flag::matrix, row.name[2] == 'w' || row.name[3] == 'w' ? is::wmma : is::mfma);  // v_wmma and v_swmmac.
  if (row.format == Format::vopc && row.name[5] == 'x') kinds |= is::cmpx;
  if (row.has(flag::load | flag::store) && (kinds & (is::smem | is::image)) == 0) {
    kinds |= memory_half(row.name, row.has(flag::store));
  }
  return kinds;
}

constexpr auto kinds_table() {
  std::array<Kinds, opcode_count> table{};
  for (std::size_t i = 0; i < opcode_count; ++i) table[i] = kinds_of(info(static_cast<Opcode>(i)));
  const auto mark = [&](Kinds kinds, std::initializer_list<Opcode> opcodes) {
    for (const Opcode opcode : opcodes) table[static_cast<std::size_t>(opcode)] |= kinds;
  };
  using enum Opcode;
  mark(is::nop, {s_nop});
  mark(is::counter_wait, {s_waitcnt, s_waitcnt_vmcnt, s_waitcnt_expcnt, s_waitcnt_lgkmcnt, s_waitcnt_vscnt, s_wait_idle,
                          s_wait_loadcnt, s_wait_storecnt, s_wait_samplecnt, s_wait_bvhcnt, s_wait_expcnt, s_wait_dscnt,
                          s_wait_kmcnt, s_wait_loadcnt_dscnt, s_wait_storecnt_dscnt});
  mark(is::dependency_wait, {s_waitcnt_depctr});
  mark(is::call | is::branch, {s_swappc_b64, s_call_b64});
  mark(is::vcc_branch, {s_cbranch_vccz, s_cbranch_vccnz});
  mark(is::setreg, {s_setreg_b32, s_setreg_imm32_b32});
  mark(is::getreg, {s_getreg_b32});
  mark(is::message, {s_sendmsg, s_sendmsghalt, s_ttracedata});
  mark(is::barrier, {s_barrier, s_barrier_signal, s_barrier_signal_isfirst, s_barrier_wait});
  mark(is::clause, {s_clause});
  mark(is::trap_return, {s_rfe_b64, s_rfe_restore_b64});
  mark(is::denorm_mode, {s_denorm_mode});
  mark(is::relative, {s_set_gpr_idx_on});
  mark(is::late_scalar, {s_sendmsg_rtn_b32, s_sendmsg_rtn_b64, s_get_barrier_state, s_barrier_signal_isfirst});
  mark(is::accumulator_read, {v_accvgpr_read_b32});
  mark(is::accumulator_write, {v_accvgpr_write_b32});
  mark(is::permlane, {v_permlane16_b32, v_permlanex16_b32, v_permlane64_b32, v_permlane16_var_b32,
                      v_permlanex16_var_b32, v_permlane16_swap_b32, v_permlane32_swap_b32});
  mark(is::lane_access, {v_readlane_b32, v_readfirstlane_b32, v_writelane_b32});
  mark(is::div_fmas | is::mask_reader, {v_div_fmas_f32, v_div_fmas_f64});
  mark(is::mask_reader, {v_cndmask_b32, v_cndmask_b16, v_add_co_ci_u32, v_sub_co_ci_u32, v_subrev_co_ci_u32});
  mark(is::fma64, {v_fma_f64, v_fmac_f64});
  mark(is::shift64, {v_lshlrev_b64, v_lshrrev_b64, v_ashrrev_i64});
  mark(is::invalidation, {buffer_wbinvl1, buffer_wbinvl1_sc, buffer_wbinvl1_vol, buffer_gl0_inv, buffer_gl1_inv,
                          buffer_invl2, buffer_inv});
  mark(is::add_tid, {ds_load_addtid_b32, ds_store_addtid_b32});
  mark(is::mad64, {v_mad_u64_u32, v_mad_i64_i32});
  return table;
}

constexpr Span half(Span span, bool high) {
  const auto begin = static_cast<std::uint16_t>(span.begin + (high ? 1 : 0));
  return {begin, static_cast<std::uint16_t>(begin + 1)};
}

}  // namespace

constinit const std::array<Kinds, opcode_count> opcode_kinds = kinds_table();

std::uint32_t Step::immediate() const {
  for (const Operand operand : instruction->operands()) {
    if (operand.is_constant()) return operand.bits() & 0xffffU;
  }
  return 0;
}

Span Step::half_in_use(unsigned slot) const {
  const Span whole = span(slot);
  if (!whole.overlaps(registers::vgprs) || whole.end - whole.begin != 2) return whole;
  const Slot& description = slot_of(*instruction, slot);
  if (!is(is::valu)) return description.role == Role::address ? whole : half(whole, is(is::high_half));
  if (!is_16_bit(description.type) || fields_kind(opcode(), instruction->form) != FieldsKind::valu ||
      info(opcode()).format == Format::vop3p) {
    return whole;
  }
  const unsigned bit = is_definition(slot) || description.is_tied() ? 3 : slot - instruction->definition_count;
  return half(whole, (fields().valu.op_sel >> bit & 1U) != 0);
}

Kinds particular_kinds(const Step& step, const Target& target) {
  if (step.is(is::ds)) return step.fields().ds.gds ? is::gds : 0;
  if (step.is(is::message)) {
    const bool deallocates = step.opcode() == Opcode::s_sendmsg && target.generation >= Generation::gfx11 &&
                             step.immediate() == message::deallocate_vgprs;
    return deallocates ? is::deallocation : 0;
  }
  return step.instruction->form == Form::vopd ? opcode_kinds[static_cast<std::size_t>(step.fields().vopd.y)] : is::dpp;
}

}  // namespace gpuir::amd::detail::flow
