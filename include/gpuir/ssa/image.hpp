// Where each operand of an image operation stands.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "gpuir/ssa/function.hpp"

namespace gpuir::ssa {

constexpr bool uses_sampler(Op op) { return op == Op::image_sample || op == Op::image_gather || op == Op::image_lod; }
constexpr bool has_channels(Op op) { return uses_sampler(op) || op == Op::image_load || op == Op::image_size; }

/// The coordinates of a point, without its layer. A cube's are a direction; or, without a sampler, x, y and the face
/// plus six times the layer.
constexpr unsigned axes(Dimension dimension) {
  if (dimension == Dimension::d1 || dimension == Dimension::buffer) return 1;
  return dimension == Dimension::d2 ? 2 : 3;
}

/// How many channels `image_size` has.
inline unsigned size_channels(const Image& image) {
  return (image.dimension == Dimension::cube ? 2 : axes(image.dimension)) + (image.layered ? 1 : 0);
}

/// The operands of an image operation, in their order. What is absent is an empty `Value`.
///
/// With a sampler the addresses are floats, and else integers. The addresses are all b32 or all b16, and so are the
/// gradients.
struct ImageOperands {
  Value element{};          ///< Of the array of images, or 0. Lanes may differ in it.
  Value sampler_element{};  ///< Likewise.
  std::array<Value, 3> coordinates{};
  Value layer{};      ///< An address. A float is rounded to the nearest layer.
  Value projector{};  ///< An address. It divides the coordinates and `compare`.
  Value compare{};    ///< A b32.
  Value bias{};       ///< An address, as are the next three.
  Value lod{};        ///< A load, a gather and a size are of level 0 without it.
  Value min_lod{};
  Value sample{};
  std::array<Value, 3> offsets{};  ///< Signed b32s, in texels.
  std::array<Value, 3> ddx{};
  std::array<Value, 3> ddy{};
  Value data{};      ///< For a store, a vector of the first channels, or just the first.
  Value expected{};  ///< What `image_swap` compares the texel with.
};

namespace detail {

/// Calls `visit` with each field of `operands` that the instruction has, in order.
template <class Visit>
void for_each_image_operand(const Image& image, const Instruction& instruction, ImageOperands& operands, Visit visit) {
  const Op op = instruction.op;
  const auto has_part = [&](std::uint16_t part) { return (instruction.parts() & part) != 0; };
  const auto each_axis = [&](std::array<Value, 3>& vector) {
    for (unsigned i = 0; i < axes(image.dimension); ++i) visit(vector[i]);
  };
  visit(operands.element);
  if (uses_sampler(op)) visit(operands.sampler_element);
  if (op != Op::image_size && op != Op::image_levels && op != Op::image_samples) {
    each_axis(operands.coordinates);
    const bool takes_layer = uses_sampler(op) ? op != Op::image_lod : image.dimension != Dimension::cube;
    if (image.layered && takes_layer) visit(operands.layer);
  }
  if (has_part(image_part::projector)) visit(operands.projector);
  if (has_part(image_part::compare)) visit(operands.compare);
  if (has_part(image_part::bias)) visit(operands.bias);
  if (has_part(image_part::lod)) visit(operands.lod);
  if (has_part(image_part::min_lod)) visit(operands.min_lod);
  if (has_part(image_part::sample)) visit(operands.sample);
  if (has_part(image_part::offsets)) each_axis(operands.offsets);
  if (has_part(image_part::gradients)) {
    each_axis(operands.ddx);
    each_axis(operands.ddy);
  }
  if (has(op, trait::effect)) visit(operands.data);
  if (op == Op::image_swap) visit(operands.expected);
}

/// The bits of `image_part` for the optional operands that are present.
inline std::uint32_t parts_of(const ImageOperands& in) {
  const std::array optional{in.projector, in.compare, in.bias, in.lod, in.min_lod, in.sample, in.offsets[0], in.ddx[0]};
  std::uint32_t parts = 0;
  for (std::size_t i = 0; i < optional.size(); ++i) parts |= optional[i] ? 1U << i : 0;
  return parts;
}

inline ImageOperands name_image_operands(const Image& image, const Instruction& instruction,
                                         std::span<const Value> list) {
  ImageOperands operands;
  std::size_t next = 0;
  for_each_image_operand(image, instruction, operands, [&](Value& field) { field = list[next++]; });
  return operands;
}

}  // namespace detail

/// The operands of a verified image operation.
inline ImageOperands image_operands(const Function& function, const Instruction& instruction) {
  return detail::name_image_operands(function.interface.images[instruction.index], instruction,
                                     function.operands(instruction));
}

/// How many components the result of an operation with channels has.
constexpr unsigned result_components(const Instruction& instruction) {
  const auto texels =
      static_cast<unsigned>(instruction.op == Op::image_gather ? 4 : std::popcount(instruction.channels()));
  return texels + ((instruction.parts() & image_part::sparse) != 0 ? 1 : 0);
}

}  // namespace gpuir::ssa
