// Constants move from addresses into offsets, and LDS accesses pair up.
#include <algorithm>

#include "gpuir/passes/amd/opt/rewriter.hpp"

namespace gpuir::amd::detail::opt {
namespace {

using enum Opcode;

/// The offset that a 32-bit address operand is added to; null if the instruction does more with its address.
std::int32_t* offset_beside(Draft& draft) {
  const OpcodeInfo& row = info(draft.opcode);
  if (row.format == Format::smem) return &draft.fields.smem.offset;
  if (row.format == Format::ds)
    return row.has(flag::two_offsets) || draft.fields.ds.gds ? nullptr : &draft.fields.ds.offset;
  if (is_buffer(row.format))
    return draft.fields.buffer.offen && !draft.fields.buffer.idxen ? &draft.fields.buffer.offset : nullptr;
  return is_flat_like(row.format) ? &draft.fields.flat.offset : nullptr;
}

struct PairRow {
  Opcode single, near, far;
  std::uint32_t bytes;
};

// clang-format off
constexpr auto pair_rows = std::to_array<PairRow>({
    {ds_load_b32,  ds_load_2addr_b32,  ds_load_2addr_stride64_b32,  4},
    {ds_load_b64,  ds_load_2addr_b64,  ds_load_2addr_stride64_b64,  8},
    {ds_store_b32, ds_store_2addr_b32, ds_store_2addr_stride64_b32, 4},
    {ds_store_b64, ds_store_2addr_b64, ds_store_2addr_stride64_b64, 8},
});
// clang-format on

constexpr std::uint32_t largest_pair_offset = 255;
constexpr std::uint32_t far_stride = 64;
/// How far an access moves to meet its partner, in instructions.
constexpr std::size_t farthest_partner = 48;
constexpr std::size_t most_open = 8;

const PairRow* pair_row(const Instruction& access) {
  const auto found =
      std::find_if(pair_rows.begin(), pair_rows.end(), [&](const PairRow& row) { return row.single == access.opcode; });
  const auto slots = access.slots();
  const auto is_fixed = [](const Operand& slot) {
    return slot.has_register() && (!slot.is_value() || slot.reg() != reg::m0);
  };
  const bool is_free =
      found != pair_rows.end() && !access.fields.ds.gds && std::none_of(slots.begin(), slots.end(), is_fixed) &&
      std::none_of(slots.begin(), slots.end(), [](const Operand& slot) { return slot.is_in(file::accumulator); });
  return is_free && static_cast<std::uint32_t>(access.fields.ds.offset) % found->bytes == 0 ? &*found : nullptr;
}

/// Whether a store could write what an earlier one did.
bool may_overlap(const Instruction& a, const Instruction& b) {
  const auto end = [](const Instruction& store) {
    return store.fields.ds.offset + static_cast<int>(store.operand(1).bytes());
  };
  return a.operand(0) != b.operand(0) || (a.fields.ds.offset < end(b) && b.fields.ds.offset < end(a));
}

}  // namespace

bool fold_address(Rewriter& r) {
  const Instruction& access = r.current();
  const Format format = info(access.opcode).format;
  const Role role = format == Format::smem ? Role::soffset : Role::address;
  const Operand* const address = find_operand(access, role);
  const Instruction* const sum = address != nullptr && address->dwords() == 1 ? r.definer(*address) : nullptr;
  if (sum == nullptr || (sum->opcode != v_add_nc_u32 && sum->opcode != v_add_co_u32 && sum->opcode != s_add_u32))
    return false;
  // From GFX7 on, the sum that LDS forms wraps too.
  const bool wraps_alike = format == Format::ds && r.target.generation >= Generation::gfx7;
  const unsigned side = sum->operand(0).is_constant() ? 0 : 1;
  constexpr std::uint32_t largest_addend = 1U << 24;
  if ((!wraps_alike && !promises(*sum, promise::no_wrap)) || !is_plain(*sum) || has_result_modifiers(*sum) ||
      !sum->operand(side).is_constant() || sum->operand(side).bits() > largest_addend ||
      r.producer(*address) == nullptr) {
    return false;
  }
  Draft draft{access};
  std::int32_t* const offset = offset_beside(draft);
  // Scalar loads drop the low bits of each part.
  if (offset == nullptr || (format == Format::smem && sum->operand(side).bits() % 4 != 0)) return false;
  *offset += static_cast<std::int32_t>(sum->operand(side).bits());
  *find_operand(draft, role) = sum->operand(1 - side);
  return r.commit(draft);
}

void LdsPairs::forget() {
  open_.clear();
  bases_.clear();
}

bool LdsPairs::visit(Rewriter& r) {
  const Instruction& access = r.current();
  const OpcodeInfo& row = info(access.opcode);
  if (row.format != Format::ds) {
    if (open_.empty() && bases_.empty()) return false;
    const auto definitions = access.definitions();
    const bool may_reach_lds = row.format == Format::flat || row.has(flag::side_effects | flag::branch | flag::to_lds);
    const auto is_pinned = [](const Operand& slot) {
      return slot.has_register() && slot.reg() != reg::scc && slot.reg() != reg::vcc;
    };
    if (may_reach_lds || std::any_of(definitions.begin(), definitions.end(), is_pinned)) forget();
    return false;
  }
  const bool can_pair = pair_row(access) != nullptr;
  const bool loads = row.has(flag::load) && !has_side_effects(access.opcode);
  // A load moves up past other loads, and a store down past stores to other places.
  std::erase_if(open_, [&](const Instruction* earlier) {
    if (earlier->definition_count != 0) return !loads;
    return !can_pair || loads || may_overlap(*earlier, access);
  });
  if (!can_pair) return false;
  for (auto earlier = open_.rbegin(); earlier != open_.rend(); ++earlier) {
    const Instruction& first = **earlier;
    const bool is_alike = first.opcode == access.opcode && first.operand(0) == access.operand(0) &&
                          first.operands().back() == access.operands().back();
    if (!is_alike || !join(r, first)) continue;
    open_.erase(std::next(earlier).base());
    return true;
  }
  if (open_.size() == most_open) open_.erase(open_.begin());
  open_.push_back(&access);
  return false;
}

/// An address from which both offsets are within reach, made before `position` in the output.
const LdsPairs::Base* LdsPairs::rebase(Rewriter& r, std::size_t& position, std::uint32_t low, std::uint32_t high,
                                       std::uint32_t reach) {
  const Operand address = r.current().operand(0);
  const auto later = std::span{r.output}.subspan(position);
  for (const Base& base : bases_) {
    const bool fits = base.address == address && base.offset <= low && high - base.offset <= reach;
    if (fits && std::find(later.begin(), later.end(), base.sum) == later.end()) return &base;
  }
  if (high - low > reach || !r.has(v_add_nc_u32)) return nullptr;
  constexpr std::uint32_t granule = 256;
  const std::uint32_t offset = high - low / granule * granule <= reach ? low / granule * granule : low / 8 * 8;
  if (high - offset > reach) return nullptr;
  Instruction* const sum = r.program.make(v_add_nc_u32, 1, 2);
  sum->definition(0) = r.add_value(vector_class(1));
  sum->operand(0) = Operand::constant(offset);
  sum->operand(1) = address;
  r.insert(position++, sum);
  if (bases_.size() == most_open) bases_.erase(bases_.begin());
  return &bases_.emplace_back(Base{address, offset, sum});
}

bool LdsPairs::join(Rewriter& r, const Instruction& first) {
  const Instruction& second = r.current();
  const PairRow& row = *pair_row(second);
  const bool loads = second.definition_count != 0;
  const auto window = r.output.end() - static_cast<std::ptrdiff_t>(std::min(r.output.size(), farthest_partner));
  const auto found = std::find(window, r.output.end(), &first);
  if (found == r.output.end() || (loads && r.uses(first.definition(0)) == 0)) return false;
  const auto first_position = static_cast<std::size_t>(found - r.output.begin());
  std::size_t position = loads ? first_position + 1 : r.output.size();
  std::array offsets{static_cast<std::uint32_t>(first.fields.ds.offset),
                     static_cast<std::uint32_t>(second.fields.ds.offset)};
  const std::uint32_t low = std::min(offsets[0], offsets[1]);
  const std::uint32_t high = std::max(offsets[0], offsets[1]);
  const std::uint32_t reach = largest_pair_offset * row.bytes;
  const bool is_far = high > reach && (low | high) % (far_stride * row.bytes) == 0;
  Operand address = second.operand(0);
  if (high > reach && !is_far) {
    const Base* const base = rebase(r, position, low, high, reach);
    if (base == nullptr) return false;
    address = base->sum->definition(0);
    for (std::uint32_t& offset : offsets) offset -= base->offset;
  }
  Instruction* const pair =
      r.program.make(is_far ? row.far : row.near, loads ? 1 : 0, second.operand_count + (loads ? 0 : 1));
  const std::uint32_t unit = row.bytes * (is_far ? far_stride : 1);
  pair->fields.ds = {static_cast<std::int32_t>(offsets[0] / unit), static_cast<std::int32_t>(offsets[1] / unit)};
  pair->operand(0) = address;
  pair->operands().back() = second.operands().back();
  if (loads) {
    Instruction* const split = r.program.make(p_split_vector, 2, 1);
    split->definition(0) = first.definition(0);
    split->definition(1) = second.definition(0);
    split->operand(0) = pair->definition(0) = r.add_value(vector_class(row.bytes / 2));
    r.insert(position, pair);
    r.insert(position + 1, split);
  } else {
    pair->operand(1) = first.operand(1);
    pair->operand(2) = second.operand(1);
    r.insert(position, pair);
  }
  r.erase(first_position);
  r.drop_current();
  return true;
}

}  // namespace gpuir::amd::detail::opt
