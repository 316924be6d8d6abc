#pragma once

#include <fmt/format.h>

#include "gpuir/sim/ir3/wave.hpp"

namespace gpuir::sim::ir3::detail {

using BindingKind = gpuir::ir3::Binding::Kind;

/// Calls `visit` with each resource that the lanes at work name by a component of `operand`, and with those lanes.
/// `base` stands in for the instruction's own.
template <class Visit>
void for_each_descriptor(Wave& wave, const Fields& fields, Operand operand, unsigned component, const Visit& visit,
                         std::optional<u32> base = std::nullopt) {
  if (!base) base = fields.base;
  if (!fields.bindless) return wave.refuse("only bindless descriptors, with .base<N>, are modelled");
  Row indices;
  wave.read_defined(operand, component, indices, "the descriptor's index");
  for (Lanes left = wave.lanes; left != 0 && !wave.has_failed();) {
    const u32 index = indices[lowest_lane(left)].bits;
    Lanes alike = 0;
    for_each_lane(left, [&](unsigned lane) { alike |= indices[lane].bits == index ? lane_bit(lane) : 0; });
    left &= ~alike;
    if (left != 0 && fields.mode != Mode::nonuniform) {
      return wave.fail("the descriptor's index differs between fibers; it needs .nonuniform", left);
    }
    const std::optional<Resource> resource = wave.machine.resource(*base, index);
    if (!resource) return wave.fail(fmt::format("base {} has no descriptor {}", *base, index), alike);
    visit(*resource, alike);
  }
}

/// Null, and a fault, unless the resource is a given buffer of that kind.
inline const Buffer* find_buffer(Wave& wave, const Resource& resource, BindingKind kind, Lanes lanes) {
  const Buffer* buffer = wave.machine.buffer(resource.binding);
  if (resource.kind.value_or(kind) != kind) {
    wave.fail(fmt::format("{} is not a {} buffer", image::name_of("binding", resource.binding),
                          kind == BindingKind::uniform_buffer ? "uniform" : "storage"),
              lanes);
    return nullptr;
  }
  if (buffer == nullptr) wave.fail(image::name_of("buffer", resource.binding) + " is not given", lanes);
  return buffer;
}

/// Nothing, and a fault, if the image is not given.
std::optional<image::View> find_image(Wave& wave, const Resource& resource, Lanes lanes);
/// A sampler that is not given has the defaults.
Sampling find_sampling(Wave& wave, const Resource& resource);

}  // namespace gpuir::sim::ir3::detail
