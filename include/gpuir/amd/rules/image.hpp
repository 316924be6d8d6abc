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
  if (gathers && !std::has_single_bit(fields.dmask)) return wrong("a gather's dmask has exactly one bit");
  return {};
}

/// A tuple may be longer than needed: 8 registers for 5 to 7, and 16 for more than 12.
constexpr bool holds_address(unsigned dwords, unsigned least, unsigned most) {
  return (dwords >= least && dwords <= most && dwords <= 12) || (dwords == 8 && most >= 5 && least <= 8) ||
         (dwords == 16 && most > 12);
}

constexpr Violation image_address(const Subject& subject) {
  const Instruction& instruction = subject.instruction;
  const int first = slot_with(subject, Role::address);
  const auto count = static_cast<unsigned>(subject.slot_count() - first);
  const auto wrong = [](int index, const char* message) {
    return Violation{Rule::address_must_match_fields, index, message};
  };
  if (!subject.has(Feature::nsa)) {
    const bool samples = slot_with(subject, Role::sampler) >= 0;
    const unsigned position = subject.row.has(flag::gradients) ? 9 : 3;
    const unsigned most =
        !samples ? 4 : leading_image_arguments(subject.row) + position + (subject.row.has(flag::lod) ? 1 : 0);
    if (count == 1 && holds_address(subject[first].dwords(), shortest_image_address(subject.row), most)) return {};
    return wrong(first, "must be one tuple, of a size that this opcode can read");
  }
  const ScatteredAddress address = scattered_address(instruction, subject.target);
  if (address.total > 4 && slot_with(subject, Role::sampler) < 0 && !subject.row.has(flag::ray)) {
    return wrong(first, "without a sampler an address has at most four parts");
  }
  if (count == 1 && subject.target.generation < Generation::gfx12) {
    const bool is_ray = subject.row.has(flag::ray);
    const unsigned dwords = subject[first].dwords();
    if (is_ray ? dwords == address.total : holds_address(dwords, address.total, address.total)) return {};
    return wrong(first, "must be as many registers as the opcode, dim and a16 ask for");
  }
  if (count != address.count)
    return wrong(first, "a scattered address must have as many parts as the opcode, dim and a16 ask for");
  for (unsigned i = 0; i < count; ++i) {
    const int index = first + static_cast<int>(i);
    if (subject[index].dwords() != address.dwords(i)) {
      return wrong(index, "is one register, or a vector of a ray, or as the last part all that is left");
    }
  }
  return {};
}

constexpr Violation ray_fields(const Subject& subject, const ImageFields& fields) {
  const bool takes_a16 = subject.slot(0).size == 4;
  const bool takes_policy = subject.has(Feature::temporal_hints);
  const ImageFields legal{.cache = takes_policy ? fields.cache : CachePolicy{}, .a16 = takes_a16 && fields.a16};
  return fields == legal ? Violation{} : no_field("a ray intersection takes only a16, and on GFX12 th and scope");
}

constexpr Violation image(const Subject& subject) {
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
