#pragma once

#include "gpuir/amd/formats/cache.hpp"
#include "gpuir/amd/memory.hpp"

// The fields that the vector memory formats share.
namespace gpuir::amd::detail::codec {

/// The bit that sends a load's data to LDS, which makes it another opcode. It must be the first row that decodes.
struct LdsBit : Field {};
/// The modifier `lds`, which stands for that bit.
struct LdsModifier : Field {};

constexpr void apply(const LdsBit& /*field*/, Bits bits, Encoding& e) {
  if ((e.number & lds) != 0) e.write(bits, 1, "lds");
  e.number &= ~unsigned{lds};
}

constexpr void apply(const LdsBit& /*field*/, Bits bits, Decoding& d) {
  if (d.read(bits) == 0) return;
  const Opcode twin = lds_twin(d.result.opcode, d.target);
  if (twin == d.result.opcode) return d.fail("this opcode cannot load into LDS", "lds");
  d.result.opcode = twin;
  d.result.definition_count = signature(twin).definition_count;
  d.result.operand_count = signature(twin).operand_count;
  d.find_places();
}

constexpr bool has_operands(const Subject& subject) { return subject.instruction.operand_count != 0; }
constexpr bool has_tfe_bit(const Subject& subject) { return !subject.target.has(Feature::unified_accumulators); }

/// The row of a format's `acc` bit.
constexpr auto accumulates(Bits bit, Places places) {
  return row(bit, only_if(target_has<Feature::unified_accumulators>, acc(places)));
}

/// The cache policy of GFX9, whose bits gfx90a added to and gfx942 renamed.
template <auto... Path>
constexpr auto gfx9_cache(Bits glc, Bits slc, Bits scc) {
  using Cache = CacheFields<Path...>;
  constexpr auto has_scc = [](const Subject& s) {
    return s.target.has(Feature::cdna2) && !s.target.has(Feature::scope_bits);
  };
  // clang-format off
  return table(row(glc, only_if(target_has<Feature::before_cdna3>, Cache::glc)),
               row(slc, only_if(target_has<Feature::before_cdna3>, Cache::slc)),
               row(scc, only_if(has_scc,                           Control<Path..., &CachePolicy::scc>{"scc"})),
               row(glc, only_if(target_has<Feature::scope_bits>,   ReturnControl<Path..., &CachePolicy::glc>{"sc0"})),
               row(slc, only_if(target_has<Feature::scope_bits>,   Control<Path..., &CachePolicy::slc>{"nt"})),
               row(scc, only_if(target_has<Feature::scope_bits>,   Control<Path..., &CachePolicy::scc>{"sc1"})));
  // clang-format on
}

}  // namespace gpuir::amd::detail::codec
