#include "gpuir/sim/amd/vector/plan.hpp"

#include <fmt/format.h>

#include <utility>

#include "gpuir/amd/constants.hpp"
#include "gpuir/sim/amd/machine/stage.hpp"

namespace gpuir::sim::amd::detail {
namespace {

using enum Opcode;

constexpr unsigned destination_select = 3;  // The bit of op_sel.

VectorRow find_row(Opcode opcode) {
  for (const auto rows : {integer_rows(), float_rows(), conversion_rows()}) {
    for (const VectorRow& row : rows) {
      if (row.opcode == opcode) return row;
    }
  }
  return compare_row(opcode);
}

Place place_of(Operand operand) {
  if (operand.has_register() && operand.reg() >= reg::vgpr(0)) return {static_cast<u16>(operand.reg().index())};
  return {0, Scalar::of(operand)};
}

/// Narrows a place to one of its two elements of `width` bits.
void pick_element(Place& place, unsigned width, bool high) {
  if (width == 16) place.width = 16;
  if (!high) return;
  if (width == 32 && place.vector != 0) {
    ++place.vector;
  } else {
    place.shift = static_cast<u8>(width);
  }
}

void apply_select(Place& place, Select select, bool sign_extends) {
  if (select == Select::dword) return;
  const bool is_word = select >= Select::word0;
  place.width = is_word ? 16 : 8;
  place.shift = static_cast<u8>((static_cast<unsigned>(select) - (is_word ? 4 : 0)) * place.width);
  place.sign_extends = sign_extends;
}

/// Whether a 16-bit result leaves the other half of its register alone, rather than clearing it.
bool keeps_other_half(Opcode opcode, const Target& target) {
  if (target.generation != Generation::gfx9) return target.generation > Generation::gfx9;
  const bool has_op_sel = format(opcode, target) == Format::vop3 && info(opcode).has(flag::op_sel);
  return has_op_sel || opcode == v_mac_f16 || opcode == v_madak_f16 || opcode == v_madmk_f16;
}

/// The lane that DPP16 reads, or a negative number.
int dpp_source(unsigned control, int lane, int lanes) {
  const int row = lane & ~15;
  const int column = lane & 15;
  const auto n = static_cast<int>(control & 15U);
  if (control < 0x100) return (lane & ~3) | static_cast<int>(field(control, 2 * static_cast<unsigned>(lane & 3), 2));
  switch (control & ~15U) {
    case 0x100: return column + n < 16 ? lane + n : -1;  // row_shl
    case 0x110: return column >= n ? lane - n : -1;      // row_shr
    case 0x120: return row | ((column - n) & 15);        // row_ror
    case 0x150: return row | n;                          // row_share, row_newbcast
    case 0x160: return lane ^ n;                         // row_xmask
    default: break;
  }
  switch (control) {
    case 0x130: return lane + 1 < lanes ? lane + 1 : -1;  // wave_shl
    case 0x134: return (lane + 1) % lanes;                // wave_rol
    case 0x138: return lane - 1;                          // wave_shr
    case 0x13c: return (lane + lanes - 1) % lanes;        // wave_ror
    case 0x140: return lane ^ 15;                         // row_mirror
    case 0x141: return lane ^ 7;                          // row_half_mirror
    case 0x142: return row - 1;                           // row_bcast:15
    case 0x143: return lane >= 32 ? 31 : -1;              // row_bcast:31
    default: unmodelled(fmt::format("DPP pattern {:#x}", control));
  }
}

Shuffle shuffle_of(const DppFields& dpp, bool by_eights, unsigned lanes) {
  Shuffle shuffle{.zero_if_invalid = by_eights || dpp.bound_ctrl, .fetch_inactive = dpp.fetch_inactive};
  for (unsigned lane = 0; lane < lanes; ++lane) {
    const int from = by_eights ? static_cast<int>((lane & ~7U) | field(dpp.control, lane % 8 * 3, 3))
                               : dpp_source(dpp.control, static_cast<int>(lane), static_cast<int>(lanes));
    shuffle.from[lane] = static_cast<u8>(from < 0 ? no_lane : from);
    if (!by_eights && !(bit(dpp.row_mask, lane / 16) && bit(dpp.bank_mask, lane / 4 % 4)))
      shuffle.enabled &= ~(u64{1} << lane);
  }
  return shuffle;
}

/// Plans one operation: a whole instruction, or half of a VOPD pair.
class Planner {
 public:
  Planner(const VectorRow& row, std::span<const Operand> definitions, std::span<const Operand> operands,
          const ValuFields& fields, bool sdwa, const Target& target)
      : row_(row),
        kernel_(*row.kernel),
        definitions_(definitions),
        operands_(operands),
        fields_(fields),
        sdwa_(sdwa),
        target_(target) {
    if (row_.denormals == Denormals::by_input_mode && target.generation < Generation::gfx9)
      row_.denormals = Denormals::kept;
    if (row_.opcode == v_bitop3_b16 || row_.opcode == v_bitop3_b32) row_.parameter = fields.bitop3;
    const bool only_signals = is_float(kernel_.sources[0]) || kernel_.result == LaneType::none;
    if (fields.clamp && !is_float(kernel_.result) && !kernel_.saturates && !only_signals)
      unmodelled("clamp on this instruction");
  }

  void add_to(Plan& plan) const {
    if (row_.opcode == v_swap_b16 || row_.opcode == v_swap_b32 || row_.opcode == v_swaprel_b32) {
      add_swap(plan);
    } else if (row_.layout == Layout::packed) {
      for (const bool high : {false, true}) plan.parts.push_back(packed_part(high));
    } else if (row_.layout == Layout::quad) {
      plan.parts.assign(2, single_part());
      Part& upper = plan.parts.back();
      upper.row.parameter = 2;
      upper.sources[2].vector += 2;
      upper.destination.vector += 2;
    } else {
      plan.parts.push_back(single_part());
    }
  }

 private:
  [[nodiscard]] Part start_part() const {
    Part part{.row = row_, .clamp = fields_.clamp, .omod = fields_.omod};
    const bool has_result = kernel_.result != LaneType::none;
    if (has_result) part.destination = {place_of(definitions_[0])};
    for (std::size_t i = has_result ? 1 : 0, flags = 0; i < definitions_.size(); ++i) {
      if (!definitions_[i].is_in(file::vector)) part.flag_destinations[flags++] = Scalar::of(definitions_[i]);
    }
    return part;
  }

  [[nodiscard]] bool is_tied(unsigned index) const { return signature(row_.opcode).operand(index).is_tied(); }

  [[nodiscard]] Source source_of(unsigned index, LaneType type) const {
    if (index >= operands_.size()) return {};
    const Operand operand = operands_[index];
    Source source{place_of(operand), type};
    source.negates = operand.has(modifier::neg);
    source.absolute = operand.has(modifier::abs);
    source.index_bit = static_cast<u8>(is_tied(index) ? 15 : 12 + index);
    return source;
  }

  /// The element of a packed operand that makes the low or the high result.
  [[nodiscard]] Source element_of(unsigned index, LaneType type, bool high) const {
    Source source = source_of(index, type);
    source.negates = high ? source.absolute : source.negates;
    source.absolute = false;
    // Where there is no op_sel to say otherwise, an inline constant stands for both halves.
    const bool has_selects = info(row_.opcode).format == Format::vop3p;
    const bool repeats = !has_selects && operands_[index].kind() == Operand::Kind::constant &&
                         is_inline_constant(operands_[index], signature(row_.opcode).operand(index).type, target_) &&
                         target_.generation >= Generation::gfx11;
    pick_element(source, width_of(type),
                 has_selects ? bit(high ? fields_.op_sel_hi : fields_.op_sel, index) : high && !repeats);
    return source;
  }

  [[nodiscard]] Part packed_part(bool high) const {
    Part part = start_part();
    for (unsigned i = 0; i < kernel_.source_count; ++i) part.sources[i] = element_of(i, kernel_.sources[i], high);
    if (row_.opcode == v_pk_mov_b32 && high) {
      part.sources[0] = source_of(1, LaneType::int32);
      pick_element(part.sources[0], 32, bit(fields_.op_sel, 1));
    }
    pick_element(part.destination, width_of(kernel_.result), high);
    part.destination.keeps_rest = true;
    return part;
  }

  [[nodiscard]] Source mixed_source(unsigned index) const {
    Source source = source_of(index, LaneType::float32);
    source.widens_half = bit(fields_.op_sel_hi, index);
    if (source.widens_half) {
      pick_element(source, 16, bit(fields_.op_sel, index));
    } else if (const auto code = inline_code(operands_[index], Type::f16, target_)) {
      source.scalar = Scalar::of(*inline_constant(*code, Type::f32, target_));
    }
    return source;
  }

  [[nodiscard]] Source plain_source(unsigned index, LaneType type) const {
    Source source = source_of(index, type);
    if (index >= operands_.size()) return source;
    if (sdwa_ && index < 2) {
      apply_select(source, index == 0 ? fields_.sdwa.src0_sel : fields_.sdwa.src1_sel,
                   operands_[index].has(modifier::sext));
    } else if (width_of(type) == 16 && bit(fields_.op_sel, is_tied(index) ? destination_select : index)) {
      pick_element(source, 16, true);
    }
    return source;
  }

  [[nodiscard]] Part single_part() const {
    Part part = start_part();
    const bool mixes = row_.layout == Layout::mix || row_.layout == Layout::mix_high;
    for (unsigned i = 0; i < kernel_.source_count; ++i) {
      Source& source = part.sources[i];
      const LaneType type = kernel_.sources[i];
      if (row_.layout == Layout::pairs) {
        source = i < 4 ? pair_source(i / 2, type, i % 2 != 0) : plain_source(2, type);
      } else {
        source = mixes ? mixed_source(i) : plain_source(i, type);
      }
      if (row_.layout == Layout::signs) part.row.parameter |= (std::exchange(source.negates, false) ? 1U : 0U) << i;
    }

    Destination& destination = part.destination;
    if (sdwa_) {
      apply_select(destination, fields_.sdwa.dst_sel, fields_.sdwa.dst_unused == Unused::sext);
      destination.keeps_rest = fields_.sdwa.dst_unused == Unused::preserve;
    } else if (width_of(kernel_.result) == 16) {
      const bool high = mixes ? row_.layout == Layout::mix_high : bit(fields_.op_sel, destination_select);
      pick_element(destination, 16, high);
      destination.keeps_rest = high || mixes || keeps_other_half(row_.opcode, target_);
    }
    return part;
  }

  [[nodiscard]] Source pair_source(unsigned index, LaneType type, bool high) const {
    Source source = element_of(index, type, high);
    // Outside VOP3P, neg and abs have their usual meaning, for both halves.
    if (info(row_.opcode).format != Format::vop3p) {
      source.negates = operands_[index].has(modifier::neg);
      source.absolute = operands_[index].has(modifier::abs);
    }
    return source;
  }

  void add_swap(Plan& plan) const {
    Part forth = single_part();
    Part back = forth;
    static_cast<Place&>(back.sources[0]) = forth.destination;
    static_cast<Place&>(back.destination) = forth.sources[0];
    back.destination.width = forth.destination.width;
    plan.parts = {forth, back};
  }

  VectorRow row_;
  const LaneKernel& kernel_;
  std::span<const Operand> definitions_, operands_;
  ValuFields fields_;
  bool sdwa_;
  const Target& target_;
};

/// The hardware swaps the sources of these before DPP, and so permutes the second, which the manuals do not say.
bool permutes_second_source(const VectorRow& row, const Target& target) {
  const std::string_view text = name(row.opcode);
  if (text.starts_with("v_subrev_")) return !is_float(row.kernel->result);
  const bool shifts =
      text.starts_with("v_lshlrev_") || text.starts_with("v_lshrrev_") || text.starts_with("v_ashrrev_");
  return shifts && target.generation < Generation::gfx11;
}

void add_relative_addressing(Opcode opcode, Plan& plan) {
  if (opcode == v_movrels_b32 || opcode == v_movrelsd_b32) plan.relative_source = {0, 32};
  if (opcode == v_movreld_b32 || opcode == v_movrelsd_b32) plan.relative_destination = {0, 32};
  if (opcode == v_movrelsd_2_b32 || opcode == v_swaprel_b32) {
    plan.relative_source = {0, 10};
    plan.relative_destination = {16, 10};
  }
}

}  // namespace

Action prepare_vector_alu(const Instruction& instruction, const Machine& machine) {
  const VectorRow row = find_row(instruction.opcode);
  if (row.kernel == nullptr) return {};
  const auto definitions = instruction.definitions();
  const auto operands = instruction.operands();
  const Form form = instruction.form;
  Plan plan;
  if (form == Form::vopd) {
    if (machine.lanes != 32) stop("a dual instruction is illegal in a wave64");
    const VectorRow other = find_row(instruction.fields.vopd.y);
    if (other.kernel == nullptr) return {};
    const std::size_t count = signature(row.opcode).operand_count;
    Planner{row, definitions.first(1), operands.first(count), {}, false, machine.target}.add_to(plan);
    Planner{other, definitions.subspan(1), operands.subspan(count), {}, false, machine.target}.add_to(plan);
  } else {
    const ValuFields fields = fields_kind(row.opcode) == FieldsKind::valu ? instruction.fields.valu : ValuFields{};
    Planner{row, definitions, operands, fields, form == Form::sdwa, machine.target}.add_to(plan);
    const bool by_eights = form == Form::dpp8 || form == Form::vop3_dpp8;
    if (by_eights || form == Form::dpp16 || form == Form::vop3_dpp16)
      plan.shuffle = shuffle_of(fields.dpp, by_eights, machine.lanes);
    if (plan.shuffle && !by_eights) plan.shuffle->is_derivative = fields.dpp.control < 0x100 && has_quads(machine);
    if (plan.shuffle && permutes_second_source(row, machine.target)) unmodelled("DPP on a reversed integer operation");
    add_relative_addressing(row.opcode, plan);
  }
  return make_action(std::move(plan));
}

}  // namespace gpuir::sim::amd::detail
