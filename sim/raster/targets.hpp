#pragma once

#include "gpuir/sim/image/texel.hpp"
#include "gpuir/sim/raster/triangle.hpp"

// The depth test, and the writing of fragments.
namespace gpuir::sim::detail::raster {

inline constexpr unsigned max_colors = 8;
inline constexpr unsigned max_attributes = 32;

/// Checks the sizes of everything, and that each attribute has its buffer. The other functions rely on it.
Status check_draw(const Draw& draw);

/// What both stages see.
Dispatch resources_of(const Draw& draw);

/// Null if there is none.
const VertexBuffer* find_vertex_buffer(const Draw& draw, u32 binding);

/// Takes the samples that fail the depth test out of a pixel's coverage, and writes the depths of the others. `depth`
/// is the shader's, if it gave one.
void test_depth(const Draw& draw, const Triangle& triangle, Quad& quad, unsigned pixel,
                std::optional<float> depth = std::nullopt);

/// Writes the `channels` of a colour to the covered samples of a pixel.
void write_color(const Draw& draw, const ColorTarget& target, const Quad& quad, unsigned pixel,
                 const image::Texel& color, unsigned channels = 15);

}  // namespace gpuir::sim::detail::raster
