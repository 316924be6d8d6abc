#pragma once

#include <bit>

#include "gpuir/amd/rules/memory_common.hpp"

namespace gpuir::amd::detail::rules {

constexpr Violation image_flags(const Subject& subject, const ImageFields& fields) {
  const Generation generation = subject.target.generation;
  if (generation >= Generation::gfx10 ? fields.da : fields.dim != Dim::d1)
    return no_field("GFX10 replaced da with dim");
  if (fields.dim > Dim::d2_msaa_array) return {Rule::field_must_be_in_range, Violation::no_slot, "dim is 0 to 7"};
  if (fields.a16 && generation < Generation::gfx9) return no_field("a16 needs GFX9 or later");
  if (fields.r128 && generation == Generation::gfx9) return no_field("GFX9 has no r128");
  if (fields.tfe && subject.has(Feature::unified_accumulators)) return no_field("this target has no tfe");
  if (fields.d16 && generation < Generation::gfx8) return no_field("d16 needs GFX8 or later");
  if (fields.d16 && !subject.row.has(flag::d16)) return no_field("this opcode takes no d16");
  if ((fields.unorm || fields.lwe) && generation >= Generation::gfx12 &&
      !goes_through_sampler(subject.instruction.opcode)) {
    return no_field("on GFX12 only sampling takes unorm and lwe");
  }
  return {};
}

constexpr Violation image_channels(const Subject& subject, const ImageFields& fields) {
  const Opcode opcode = subject.instruction.opcode;
  const auto wrong = [](const char* message) {
    return Violation{Rule::field_must_be_in_range, Violation::no_slot, message};
  };
  if (fields.dmask > 15) return wrong("dmask is 0 to 15");
  if (subject.row.has(flag::atomic)) {
    if (opcode == Opcode::image_atomic_cmpswap || opcode == Opcode::image_atomic_fcmpswap) {
      if (fields.dmask != 0x3 && fields.dmask != 0xf) return wrong("a compare-and-swap's dmask is 0x3 or 0xf");
    } else if (fields.dmask != 0x1 && fields.dmask != 0x3) {
      return wrong("an atomic's dmask is 0x1 or 0x3");
    }
  }
  if (opcode == Opcode::image_msaa_load && fields.dim < Dim::d2_msaa) return wrong("dim must be an MSAA one");
  const bool gathers = opcode == Opcode::image_msaa_load ? subject.target.generation >= Generation::gfx11
                                                         : subject.row.has(flag::gather);
  if (gathers && fields.d16 && fields.tfe && !subject.has(Feature::unpacked_d16) && opcode != Opcode::image_msaa_load) {
    return no_field("a gather takes d16 or tfe, not both");
  }
  if (gathers && !std::has_single_bit(fields.dmask)) return wrong("a gather's dmask has exactly one bit");
  return {};
}

/// The most address dwords that the opcode reads. It leaves no room to sample an MSAA array, or to give one a mip
/// level.
constexpr unsigned longest_address(const Subject& subject) {
  const OpcodeInfo& row = subject.row;
  if (slot_with(subject, Role::sampler) < 0) return row.has(flag::ray) ? 12 : 4;
  const unsigned gradients = !row.has(flag::gradients) ? 0 : row.has(flag::g16) ? 4 : 6;
  return leading_image_arguments(row) + gradients + 3 + (row.has(flag::lod) ? 1 : 0);
}

constexpr Violation wrong_address(int index, const char* message) {
  return {Rule::address_must_match_fields, index, message};
}

/// One tuple, which may be longer than needed: 4 registers for 3, or 8 for 5 to 7.
constexpr Violation tuple_address(const Subject& subject, int index) {
  const unsigned dwords = subject[index].dwords();
  const unsigned most = longest_address(subject);
  if (dwords < shortest_image_address(subject.row) || (dwords > most && dwords != std::bit_ceil(most)) || dwords > 12) {
    return wrong_address(index, "must be a tuple of a size that this opcode can read");
  }
  if (!subject.has(Feature::nsa)) return {};
  const unsigned needed = image_address_dwords(subject.instruction);
  if (dwords == needed || (dwords == 8 && needed > 4 && needed < 8)) return {};
  return wrong_address(index, "must be as many registers as the opcode, dim and a16 ask for");
}

constexpr Violation image_address(const Subject& subject) {
  const int first = slot_with(subject, Role::address);
  const auto count = static_cast<unsigned>(subject.slot_count() - first);
  if (count == 1 && subject.target.generation < Generation::gfx12) return tuple_address(subject, first);
  if (!subject.has(Feature::nsa)) return wrong_address(first, "before GFX10 an address is one tuple");
  const ScatteredAddress address = scattered_address(subject.instruction, subject.target);
  if (address.total > longest_address(subject)) {
    return wrong_address(first, "this dim has more coordinates than the opcode can read");
  }
  if (count != address.count) {
    return wrong_address(first, "a scattered address must have as many parts as the opcode, dim and a16 ask for");
  }
  for (unsigned i = 0; i < count; ++i) {
    const int index = first + static_cast<int>(i);
    if (subject[index].dwords() != address.dwords(i)) {
      return wrong_address(index, "is one register, or a vector of a ray, or as the last part all that is left");
    }
  }
  return {};
}

constexpr Violation ray_fields(const Subject& subject, const ImageFields& fields) {
  const bool takes_a16 = subject.slot(0).size == 4;
  const ImageFields legal{.a16 = takes_a16 && fields.a16};
  return fields == legal ? Violation{} : no_field("a ray intersection takes no modifier but a16");
}

[[gnu::noinline]] constexpr Violation image(const Subject& subject) {
  const ImageFields& fields = subject.instruction.fields.image;
  if (const Violation found = subject.row.has(flag::ray) ? ray_fields(subject, fields) : image_flags(subject, fields)) {
    return found;
  }
  if (const Violation found = image_channels(subject, fields)) return found;
  if (const Violation found = cache_policy(subject, fields.cache)) return found;
  if (const Violation found = descriptors(subject)) return found;
  if (const Violation found =
          data_size(subject, image_data_dwords(subject.instruction, subject.target),
                    "must be a register for each channel of dmask, half that with d16, and one more with tfe")) {
    return found;
  }
  return image_address(subject);
}

}  // namespace gpuir::amd::detail::rules
