#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "gpuir/sim/dispatch.hpp"
#include "gpuir/sim/image.hpp"

/// What a simulator is asked to draw with a vertex and a fragment shader, whatever the GPU. See docs/drawing.md.
namespace gpuir::sim {

struct VertexBuffer {
  std::uint32_t binding = 0;
  std::uint32_t stride = 0;
  std::span<std::uint8_t> bytes;
  bool per_instance = false;
};

struct VertexAttribute {
  std::uint32_t location = 0;
  std::uint32_t buffer = 0;  ///< A `VertexBuffer::binding`.
  TexelFormat format{};
  std::uint32_t offset = 0;
};

enum class Topology : std::uint8_t { triangle_list, triangle_strip, triangle_fan };

struct DrawCall {
  std::uint32_t vertices = 3;
  Topology topology = Topology::triangle_list;
  std::uint32_t first_vertex = 0;
  std::uint32_t instances = 1;
  std::uint32_t first_instance = 0;
};

/// A target's bytes are those of a 2D image with the draw's size and samples, and are changed in place.
struct ColorTarget {
  std::uint32_t location = 0;
  TexelFormat format{};
  std::span<std::uint8_t> bytes;
};

/// Of 32-bit floats.
struct DepthTarget {
  std::span<std::uint8_t> bytes;
  CompareOp compare = CompareOp::less;
  bool write = true;
};

struct Scissor {
  std::uint32_t x = 0;
  std::uint32_t y = 0;
  std::uint32_t width = UINT32_MAX;
  std::uint32_t height = UINT32_MAX;
};

/// The viewport is the whole target, with depths from 0 to 1. Counter-clockwise triangles face the front, none is
/// culled, and the first vertex provokes. Nothing is blended.
struct Draw {
  std::uint32_t width = 1;
  std::uint32_t height = 1;
  std::uint32_t samples = 1;
  Scissor scissor{};
  std::vector<ColorTarget> colors{};
  std::optional<DepthTarget> depth{};

  std::vector<VertexBuffer> vertex_buffers{};
  std::vector<VertexAttribute> attributes{};
  std::vector<DrawCall> calls{};

  // Both stages see these, as a `Dispatch` has them.
  std::vector<Buffer> buffers{};
  std::vector<BoundImage> images{};
  std::vector<BoundSampler> samplers{};
  std::vector<std::uint8_t> push{};
  std::vector<BufferAddress> addresses{};
};

}  // namespace gpuir::sim
