// Moves that only pick bytes, words or lanes become part of the instruction beside them: by SDWA, op_sel or DPP.
#include "gpuir/passes/amd/opcode_relatives.hpp"
#include "gpuir/passes/amd/opt/rewriter.hpp"

namespace gpuir::amd::detail::opt {
namespace {

using enum Opcode;

/// Some whole bytes of a register, moved down and extended.
struct Extract {
  Operand source;
  unsigned offset = 0;
  unsigned bits = 0;
  bool is_signed = false;
};

std::optional<Extract> as_extract(const Instruction& instruction) {
  const auto constant = [&](unsigned i) {
    return instruction.operand(i).is_constant() ? instruction.operand(i).bits() : 0;
  };
  const auto masked = [&](unsigned i) {
    return Extract{instruction.operand(1 - i), 0, constant(i) == 0xff ? 8U : constant(i) == 0xffff ? 16U : 0};
  };
  Extract extract;
  switch (instruction.opcode) {
    case v_bfe_u32:
    case v_bfe_i32:
      if (!instruction.operand(1).is_constant()) return std::nullopt;
      extract = {instruction.operand(0), constant(1), constant(2), instruction.opcode == v_bfe_i32};
      break;
    case v_lshrrev_b32:
    case v_ashrrev_i32:
      extract = {instruction.operand(1), constant(0), 32 - constant(0), instruction.opcode == v_ashrrev_i32};
      break;
    case s_lshr_b32: extract = {instruction.operand(0), constant(1), 32 - constant(1)}; break;
    case v_and_b32:
    case s_and_b32: extract = masked(instruction.operand(0).is_constant() ? 0 : 1); break;
    default: return std::nullopt;
  }
  const bool is_bytes =
      extract.bits % 8 == 0 && extract.offset % 8 == 0 && extract.bits - 8 < 24 && extract.offset <= 32 - extract.bits;
  return is_bytes && extract.source.is_value() && is_plain(instruction) ? std::optional{extract} : std::nullopt;
}

/// The extract that gives an operand, cut to the `read` bits that count. It may not end up a byte or an aligned word.
std::optional<Extract> extract_of(const Rewriter& r, const Operand& operand, unsigned read) {
  // With more users, some would likely keep the extract, and then two registers are live.
  constexpr unsigned most_users = 16;
  const Instruction* const definer = r.definer(operand);
  std::optional<Extract> extract = definer != nullptr ? as_extract(*definer) : std::nullopt;
  if (!extract || r.uses(operand) > most_users) return std::nullopt;
  if (extract->bits >= read) *extract = {extract->source, extract->offset, read};
  if (extract->bits > 16 || extract->offset % extract->bits != 0 || r.producer(operand) == nullptr) return std::nullopt;
  return extract;
}

Select& source_select(Draft& draft, unsigned index) {
  return index == 0 ? draft.fields.valu.sdwa.src0_sel : draft.fields.valu.sdwa.src1_sel;
}

Select select_for(unsigned offset, unsigned bits) {
  return static_cast<Select>(bits == 8 ? offset / 8 : static_cast<unsigned>(Select::word0) + offset / 16);
}

/// SDWA would pin a lane mask to `vcc`, but for the result of a compare from GFX9 on.
bool suits_sdwa(const Rewriter& r, const Instruction& instruction) {
  const OpcodeInfo& row = info(instruction.opcode);
  return r.target.has(Feature::sdwa) && (is_plain(instruction) || instruction.form == Form::sdwa) &&
         row.format <= Format::vopc && instruction.definition_count == 1 && instruction.operand_count <= 2 &&
         (row.format != Format::vopc || r.target.has(Feature::sdwa_scalar));
}

bool fold_into_conversion(Rewriter& r) {
  const Instruction& conversion = r.current();
  constexpr std::array from_byte{v_cvt_f32_ubyte0, v_cvt_f32_ubyte1, v_cvt_f32_ubyte2, v_cvt_f32_ubyte3};
  const auto extract = extract_of(r, conversion.operand(0), conversion.opcode == v_cvt_f32_ubyte0 ? 8 : 32);
  if (!extract || extract->bits != 8 || extract->is_signed || !is_plain(conversion)) return false;
  Draft draft{conversion};
  draft.opcode = from_byte[extract->offset / 8];
  draft.operand(0) = extract->source;
  return r.commit(draft);
}

bool fold_extract(Rewriter& r, unsigned index) {
  const Instruction& user = r.current();
  const OpcodeInfo& row = info(user.opcode);
  const Slot& slot = row.signature.operand(index);
  const bool is_mix = row.has(flag::mixed_precision);
  const bool is_half = is_mix ? (user.fields.valu.op_sel_hi >> index & 1U) != 0 : is_16_bit(slot.type);
  if (slot.kind != SlotKind::source || (!is_half && (is_mix || slot.type != Type::b32 || !r.target.has(Feature::sdwa))))
    return false;
  const std::optional<Extract> extract = extract_of(r, user.operand(index), is_half ? 16 : 32);
  if (!extract || is_dpp(user) || selected_half(user, index) != 0 || row.signature.find_operand(Role::literal) >= 0)
    return false;
  Draft draft{user};
  draft.operand(index) = extract->source.with_modifiers(user.operand(index).modifiers());
  // For GFX12, LLVM's tools by default neither read nor show the halves of what has a short form.
  const bool is_legible = extract->offset == 0 || row.format > Format::vopc || r.target.generation < Generation::gfx12;
  if (is_half && extract->bits == 16 && draft.form != Form::sdwa && is_legible) {
    Draft by_half{draft};
    by_half.fields.valu.op_sel |= static_cast<std::uint8_t>(extract->offset / 16 << index);
    if (r.commit(by_half)) return true;
  }
  if (!suits_sdwa(r, user) || source_select(draft, index) != Select::dword ||
      (is_float(slot.type) && extract->bits == 8))
    return false;
  draft.form = Form::sdwa;
  source_select(draft, index) = select_for(extract->offset, extract->bits);
  draft.operand(index) = draft.operand(index).with_modifiers((draft.operand(index).modifiers() & ~modifier::sext) |
                                                             (extract->is_signed ? modifier::sext : 0));
  return r.commit(draft);
}

/// A mask or a shift that keeps one byte or word of a result.
bool fold_insert(Rewriter& r) {
  const Instruction& insert = r.current();
  if (!insert.operand(0).is_constant() || !is_plain(insert)) return false;
  const std::uint32_t constant = insert.operand(0).bits();
  const bool shifts = insert.opcode == v_lshlrev_b32;
  const unsigned bits = constant == (shifts ? 16 : 0xffff) ? 16 : constant == (shifts ? 24 : 0xff) ? 8 : 0;
  const Instruction* const source = bits != 0 ? r.sole_producer(insert.operand(1)) : nullptr;
  if (source == nullptr || !is_valu(info(source->opcode).format) || !insert.operand(1).is_in(file::vector) ||
      info(source->opcode).has(flag::interpolation | flag::cross_lane) || !suits_sdwa(r, *source) ||
      !writes_low_bits(*source) || has_result_modifiers(*source)) {
    return false;
  }
  const Type type = signature(source->opcode).definition(0).type;
  if (type != Type::b32 && type != Type::b16 && (type != Type::f16 || bits != 16)) return false;
  Draft draft{*source};
  draft.definition(0) = insert.definition(0);
  draft.form = Form::sdwa;
  draft.fields.valu.sdwa.dst_sel = select_for(shifts ? constant : 0, bits);
  draft.fields.valu.sdwa.dst_unused = Unused::pad;
  return r.commit(draft);
}

/// Every lane has the same, unless a pattern fills those that it cannot read with zeros.
bool drop_lane_pattern(Rewriter& r) {
  const Instruction& user = r.current();
  const Instruction* const copy = r.near_producer(user.operand(0));
  if (copy == nullptr || (copy->opcode != p_parallel_copy && copy->opcode != v_mov_b32) || !is_plain(*copy))
    return false;
  const Operand& source = copy->operand(0);
  const bool may_read_zero = user.fields.valu.dpp.bound_ctrl || is_dpp8(user.form);
  if ((!source.is_constant() && !source.is_in(file::scalar)) || (may_read_zero && !is_constant(source, 0)) ||
      signature(user.opcode).tied_operand() >= 0) {
    return false;
  }
  Draft draft{user};
  draft.form = Form::base;
  draft.fields.valu.dpp = {};
  return r.commit(draft);
}

}  // namespace

std::optional<unsigned> selected_half(const Instruction& instruction, unsigned operand) {
  if (is_dpp(instruction)) return std::nullopt;
  if (instruction.form != Form::sdwa) return instruction.fields.valu.op_sel >> operand & 1U;
  const Select select = operand == 0 ? instruction.fields.valu.sdwa.src0_sel : instruction.fields.valu.sdwa.src1_sel;
  return select < Select::word0 ? std::nullopt : std::optional{select == Select::word1 ? 1U : 0U};
}

bool writes_low_bits(const Instruction& instruction) {
  constexpr unsigned high_result = 8;
  return !is_dpp(instruction) && (instruction.fields.valu.op_sel & high_result) == 0 &&
         instruction.fields.valu.sdwa.dst_sel == Select::dword;
}

bool fold_selects(Rewriter& r) {
  const Opcode opcode = r.current().opcode;
  if (opcode == v_cvt_f32_u32 || opcode == v_cvt_f32_i32 || opcode == v_cvt_f32_ubyte0) {
    if (fold_into_conversion(r)) return true;
  }
  if ((opcode == v_and_b32 || opcode == v_lshlrev_b32) && r.target.has(Feature::sdwa) && fold_insert(r)) return true;
  bool changed = false;
  for (unsigned index = 0; index < std::min<unsigned>(r.current().operand_count, 3); ++index) {
    changed |= fold_extract(r, index);
  }
  return changed;
}

bool fold_stored_extract(Rewriter& r) {
  struct Store {
    Opcode low, high;
    unsigned bits;
  };
  // clang-format off
  static constexpr auto stores = std::to_array<Store>({
      {global_store_b8,  global_store_d16_hi_b8,  8}, {global_store_b16,  global_store_d16_hi_b16,  16},
      {flat_store_b8,    flat_store_d16_hi_b8,    8}, {flat_store_b16,    flat_store_d16_hi_b16,    16},
      {scratch_store_b8, scratch_store_d16_hi_b8, 8}, {scratch_store_b16, scratch_store_d16_hi_b16, 16},
      {buffer_store_b8,  buffer_store_d16_hi_b8,  8}, {buffer_store_b16,  buffer_store_d16_hi_b16,  16},
      {ds_store_b8,      ds_store_b8_d16_hi,      8}, {ds_store_b16,      ds_store_b16_d16_hi,      16},
  });
  // clang-format on
  for (const Store& store : stores) {
    if (store.low != r.current().opcode) continue;
    Draft draft{r.current()};
    Operand& data = *find_operand(draft, Role::data);
    const std::optional<Extract> extract = extract_of(r, data, store.bits);
    if (!extract || extract->bits != store.bits || extract->offset % 16 != 0) return false;
    data = extract->source;
    if (extract->offset != 0) draft.opcode = store.high;
    return r.commit(draft);
  }
  return false;
}

bool fold_lane_patterns(Rewriter& r) {
  const Instruction& user = r.current();
  if (is_dpp(user)) return user.operand_count != 0 && drop_lane_pattern(r) && propagate_operands(r);
  for (unsigned side = 0; side < std::min<unsigned>(user.operand_count, 2); ++side) {
    const Instruction* const move = r.definer(user.operand(side));
    if (move == nullptr || move->opcode != v_mov_b32 || !is_dpp(*move) || !is_plain(user) ||
        r.sole_producer(user.operand(side)) == nullptr) {
      continue;
    }
    // The lanes that a pattern leaves out are unspecified in the move, and so they may be in its user.
    const DppFields& pattern = move->fields.valu.dpp;
    Draft draft{user};
    if ((side == 1 && !swap_operands(draft)) || (draft.operand_count > 1 && !draft.operand(1).is_in(file::vector)))
      continue;
    if (!takes_lane_pattern(draft.opcode)) continue;
    draft.form = move->form == Form::dpp8 || move->form == Form::vop3_dpp8 ? Form::dpp8 : Form::dpp16;
    draft.fields.valu.dpp = pattern;
    draft.operand(0) = move->operand(0).with_modifiers(draft.operand(0).modifiers());
    if (r.commit(draft)) return true;
  }
  return false;
}

}  // namespace gpuir::amd::detail::opt
