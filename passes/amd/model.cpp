#include "gpuir/passes/amd/model.hpp"

#include <array>

namespace gpuir::amd::detail {
namespace {

using enum Opcode;
using machine::detail::Constraints;

/// What the constraints of an instruction follow from, as far as its opcode decides.
struct Habits {
  Constraints constraints;
  bool may_write_early = false;
};

constexpr bool is_wide_mad(Opcode opcode) { return opcode == v_mad_u64_u32 || opcode == v_mad_i64_i32; }

constexpr Habits habits_of(Opcode opcode) {
  const OpcodeInfo& row = info(opcode);
  const Signature& slots = row.signature;
  if (row.format == Format::pseudo || slots.definition_count == 0) return {};
  // A buffer atomic returns the old value in its data registers.
  const bool returns_in_data = row.has(flag::atomic) && (is_buffer(row.format) || row.format == Format::mimg);
  const int tied = returns_in_data ? slots.find_operand(Role::data) : slots.tied_operand();
  const bool is_product = opcode == v_fma_f32 || opcode == v_mad_f32 || opcode == v_fma_f16 ||
                          opcode == v_dot4_i32_i8 || opcode == v_dot2_f32_f16;
  const bool slides = opcode == v_qsad_pk_u16_u8 || opcode == v_mqsad_pk_u16_u8 || opcode == v_mqsad_u32_u8;
  Habits habits;
  if (slots.definition(slots.definition_count - 1U).kind == SlotKind::lane_mask)
    habits.constraints.preferred = reg::vcc;
  if (tied >= 0) {
    habits.constraints.tied_operand = static_cast<std::uint8_t>(tied);
    return habits;
  }
  // In the register of its addend, a product can take a short form and a matrix stays put.
  if (is_product || (row.has(flag::matrix) && slots.operand_count > 2)) habits.constraints.reused_operand = 2;
  habits.may_write_early = slides || row.has(flag::matrix) || row.format == Format::smem || is_wide_mad(opcode) ||
                           row.format == Format::mimg || row.format == Format::mubuf || opcode == v_interp_p1_f32;
  return habits;
}

constexpr auto all_habits = [] {
  std::array<Habits, opcode_count> table{};
  for (std::size_t i = 0; i < opcode_count; ++i) table[i] = habits_of(static_cast<Opcode>(i));
  return table;
}();

bool writes_early(const Instruction& instruction, const Target& target) {
  // A load that is replayed after a page fault reads its address again, when part of its result may have come.
  if (info(instruction.opcode).format == Format::smem) {
    return target.has(Feature::xnack) && instruction.definition(0).dwords() > 1;
  }
  if (is_vmem(info(instruction.opcode).format)) return reports_residency(instruction);
  // Where LDS has 16 banks, as on some chips before GFX9, it writes in two passes.
  if (instruction.opcode == v_interp_p1_f32) return target.generation < Generation::gfx9;
  // MADIntraFwdBug: GFX11 forwards the low half of the result to its own second pass.
  return !is_wide_mad(instruction.opcode) || target.generation == Generation::gfx11;
}

bool reads_plain_scalar(const Instruction& instruction) {
  const Signature& slots = signature(instruction.opcode);
  for (std::size_t i = 0; i < instruction.operand_count; ++i) {
    if (instruction.operand(i).is_in(file::scalar) && slots.operand(i).kind != SlotKind::lane_mask) return true;
  }
  return false;
}

}  // namespace

Constraints Model::constraints(const Instruction& instruction) const {
  const Habits& habits = all_habits[static_cast<std::size_t>(instruction.opcode)];
  if (instruction.definition_count == 0 || instruction.definition(0).is_none()) return {};
  // RDNA runs a wave64 in two passes, and the second reads its scalars after the first has written half of a lane mask.
  const bool rereads_scalar = habits.constraints.preferred && wave_ == wave64 && target_.has(Feature::wave32) &&
                              reads_plain_scalar(instruction);
  if (!rereads_scalar && !(habits.may_write_early && writes_early(instruction, target_))) return habits.constraints;
  Constraints constraints = habits.constraints;
  constraints.early_clobber = true;
  return constraints;
}

}  // namespace gpuir::amd::detail
