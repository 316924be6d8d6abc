#pragma once

#include "gpuir/amd/memory.hpp"
#include "gpuir/amd/rules/slots.hpp"

// The rules that several memory formats share.
namespace gpuir::amd::detail::rules {

/// The index among all slots of the first operand with `role`, or `no_slot`.
constexpr int slot_with(const Subject& subject, Role role) {
  const int index = subject.row.signature.find_operand(role);
  return index < 0 ? Violation::no_slot : subject.first_operand() + index;
}

constexpr bool is_used(const Subject& subject, int index) { return index >= 0 && !subject[index].is_none(); }
constexpr bool has_result(const Subject& subject) { return subject.first_operand() != 0 && !subject[0].is_none(); }

constexpr Violation no_field(const char* message) { return {Rule::field_not_allowed, Violation::no_slot, message}; }

constexpr const char* legal_offsets(OffsetRange range) {
  const bool is_signed = range.min < 0;
  switch (range.max) {
    case 0: return "it takes no offset on this target";
    case 0xff: return "offset0 and offset1 are 0 to 255";
    case 0x3fc: return "the offset is 0 to 255 dwords";
    case 0x7ff: return is_signed ? "the offset is -2048 to 2047" : "the offset is 0 to 2047";
    case 0xfff: return is_signed ? "the offset is -4096 to 4095" : "the offset is 0 to 4095";
    case 0xffff: return "the offset is 0 to 65535";
    case 0xfffff: return is_signed ? "the offset is -0x100000 to 0xfffff" : "the offset is 0 to 0xfffff";
    case 0x7fffff: return is_signed ? "the offset is -0x800000 to 0x7fffff" : "the offset is 0 to 0x7fffff";
    default: return "the offset is a whole number of dwords, below 2 GiB";
  }
}

[[gnu::noinline]] constexpr Violation offset(const Subject& subject, std::int32_t value) {
  if (value == 0) return {};
  const OffsetRange range = offset_range(subject.instruction.opcode, subject.target);
  if (range.holds(value)) return {};
  return {Rule::offset_must_be_in_range, Violation::no_slot, legal_offsets(range)};
}

constexpr Violation no_policy(const char* message) {
  return {Rule::cache_policy_not_allowed, Violation::no_slot, message};
}

[[gnu::noinline]] constexpr Violation cache_policy(const Subject& subject, const CachePolicy& cache) {
  if (same(cache, {})) return {};
  if (subject.has(Feature::temporal_hints)) {
    if (cache.glc || cache.slc || cache.dlc || cache.scc) return no_policy("this target has th and scope, not flags");
    if (cache.th > 7 || cache.scope > Scope::system) {
      return {Rule::field_must_be_in_range, Violation::no_slot, "th is 0 to 7, and scope is 0 to 3"};
    }
    if (subject.row.has(flag::atomic) ? cache.th >= 4 && has_result(subject)
                                      : cache.th == 7 && !subject.row.has(flag::store)) {
      return no_policy("this hint is reserved: 7 on a load, or a cascading atomic that returns");
    }
    if (subject.row.has(flag::atomic) && cache.th / 2 == 1 && cache.scope == Scope::system && has_result(subject)) {
      return no_policy("LLVM takes TH_ATOMIC_NT_RETURN only below system scope");
    }
  } else if (cache.th != 0 || cache.scope != Scope::cu) {
    return no_policy("th and scope need GFX12");
  }
  if (cache.dlc && !subject.has(Feature::dlc)) return no_policy("dlc needs GFX10 or GFX11");
  if (cache.scc && !subject.has(Feature::cdna2)) return no_policy("scc, or sc1, needs gfx90a or later CDNA");
  if (subject.row.has(flag::atomic) && !has_result(subject) && (cache.glc || cache.th % 2 != 0)) {
    return no_policy("an atomic that is asked to return a value needs a result");
  }
  return {};
}

/// One bit of the instruction puts all its data in AGPRs.
constexpr Violation one_data_file(const Subject& subject) {
  if (!subject.has(Feature::unified_accumulators)) return {};
  const Operand* first = nullptr;
  for (int i = 0; i < subject.slot_count(); ++i) {
    if (subject.slot(i).kind != SlotKind::vgpr_or_agpr || subject[i].is_none()) continue;
    if (first != nullptr && first->file() != subject[i].file()) {
      return {Rule::register_must_suit_operand, i, "the result and the data must be all VGPRs or all AGPRs"};
    }
    first = &subject[i];
  }
  return {};
}

/// Checks the result, the data and the old result against a size that the fields decide.
constexpr Violation data_size(const Subject& subject, unsigned dwords, const char* message) {
  for (int i = 0; i < subject.slot_count(); ++i) {
    const Role role = subject.slot(i).role;
    const bool is_data = role == Role::result || role == Role::data || role == Role::previous;
    if (is_data && !subject[i].is_none() && subject[i].dwords() != dwords)
      return {Rule::data_must_match_fields, i, message};
  }
  return {};
}

constexpr Violation descriptors(const Subject& subject) {
  for (const int i : subject.scalars) {
    const Role role = subject.slot(i).role;
    if ((role == Role::resource || role == Role::sampler) && is_register(subject[i], reg::null)) {
      return {Rule::register_must_suit_operand, i, "a descriptor cannot be null"};
    }
  }
  return {};
}

/// A field of seven bits holds no aperture or condition flag.
constexpr Violation stored_register(const Subject& subject, int index) {
  if (!is_used(subject, index) || !is_read_only(subject[index])) return {};
  return {Rule::register_must_suit_operand, index, "must be a register that could also be written"};
}

constexpr Violation optional_m0(const Subject& subject, const char* message) {
  const int index = slot_with(subject, Role::state);
  if (index < 0 || is_used(subject, index) || !reads_optional_m0(subject.instruction, subject.target)) return {};
  return {Rule::operand_must_be_present, index, message};
}

}  // namespace gpuir::amd::detail::rules
