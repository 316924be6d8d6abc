#include "gpuir/sim/raster/targets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "gpuir/sim/image/view.hpp"

namespace gpuir::sim::detail::raster {
namespace {

constexpr u32 max_stride = 2048;
constexpr u64 max_vertices = 1U << 24U;

Error bad_draw(std::string message) { return {ErrorCode::malformed, std::move(message)}; }

u64 sample_index(const Draw& draw, const Quad& quad, unsigned pixel, unsigned sample) {
  return (u64{quad.y + pixel / 2} * draw.width + quad.x + pixel % 2) * draw.samples + sample;
}

Status check_target(const Draw& draw, const std::string& name, const TexelFormat& format, std::size_t bytes) {
  const Result<u64> size =
      image_bytes({.format = format, .size = {draw.width, draw.height, 1}, .samples = draw.samples});
  if (!size) return bad_draw(fmt::format("{}: {}", name, size.error().message));
  if (*size != bytes) return bad_draw(fmt::format("{} needs {} bytes, but has {}", name, *size, bytes));
  return {};
}

Status check_targets(const Draw& draw) {
  const Result<u64> size = image_bytes({.size = {draw.width, draw.height, 1}, .samples = draw.samples});
  if (!size) return bad_draw("the targets: " + size.error().message);
  for (const ColorTarget& color : draw.colors) {
    const std::string name = fmt::format("colour target {}", color.location);
    if (color.location >= max_colors) return bad_draw(fmt::format("{}: the last is {}", name, max_colors - 1));
    if (std::ranges::count(draw.colors, color.location, &ColorTarget::location) != 1)
      return bad_draw(name + " is given twice");
    if (Status status = check_target(draw, name, color.format, color.bytes.size()); !status) return status;
  }
  return draw.depth ? check_target(draw, "the depth target", {{32}, Numeric::floating}, draw.depth->bytes.size())
                    : Status{};
}

Status check_vertices(const Draw& draw) {
  for (const VertexBuffer& buffer : draw.vertex_buffers) {
    if (find_vertex_buffer(draw, buffer.binding) != &buffer)
      return bad_draw(fmt::format("vertex buffer {} is given twice", buffer.binding));
    if (buffer.stride > max_stride)
      return bad_draw(fmt::format("vertex buffer {}: a stride is at most {} bytes", buffer.binding, max_stride));
  }
  for (const VertexAttribute& attribute : draw.attributes) {
    const std::string name = fmt::format("attribute {}", attribute.location);
    if (attribute.location >= max_attributes)
      return bad_draw(fmt::format("{}: the last is {}", name, max_attributes - 1));
    if (std::ranges::count(draw.attributes, attribute.location, &VertexAttribute::location) != 1)
      return bad_draw(name + " is given twice");
    if (find_vertex_buffer(draw, attribute.buffer) == nullptr)
      return bad_draw(fmt::format("{} is in vertex buffer {}, which is not given", name, attribute.buffer));
    if (attribute.offset >= max_stride) return bad_draw(fmt::format("{}: an offset is below {}", name, max_stride));
    if (!image_bytes({.format = attribute.format})) return bad_draw(name + ": its format does not exist");
  }
  for (const DrawCall& call : draw.calls) {
    if (u64{std::max(call.vertices, 1U)} * call.instances > max_vertices) {
      return Error{ErrorCode::limit, fmt::format("a draw has at most {} vertices in all its instances", max_vertices)};
    }
  }
  return {};
}

}  // namespace

Status check_draw(const Draw& draw) {
  if (Status status = check_targets(draw); !status) return status;
  if (Status status = check_vertices(draw); !status) return status;
  return image::check_images(draw.images, draw.samplers);
}

Dispatch resources_of(const Draw& draw) {
  return {.buffers = draw.buffers,
          .push = draw.push,
          .addresses = draw.addresses,
          .images = draw.images,
          .samplers = draw.samplers};
}

const VertexBuffer* find_vertex_buffer(const Draw& draw, u32 binding) {
  const auto found = std::ranges::find(draw.vertex_buffers, binding, &VertexBuffer::binding);
  return found != draw.vertex_buffers.end() ? &*found : nullptr;
}

void test_depth(const Draw& draw, const Triangle& triangle, Quad& quad, unsigned pixel, std::optional<float> depth) {
  if (!draw.depth) return;
  for_each_bit(quad.coverage[pixel], [&](unsigned sample) {
    const double exact = depth ? *depth : triangle.at(quad.at_sample(pixel, draw.samples, sample)).depth;
    const auto value = static_cast<float>(std::clamp(exact, 0.0, 1.0));
    u8* bytes = &draw.depth->bytes[sample_index(draw, quad, pixel, sample) * sizeof value];
    float stored = 0;
    std::memcpy(&stored, bytes, sizeof stored);
    if (!image::passes(draw.depth->compare, value, stored)) {
      quad.coverage[pixel] &= ~(1U << sample);
    } else if (draw.depth->write) {
      std::memcpy(bytes, &value, sizeof value);
    }
  });
}

void write_color(const Draw& draw, const ColorTarget& target, const Quad& quad, unsigned pixel,
                 const image::Texel& color, unsigned channels) {
  for_each_bit(quad.coverage[pixel], [&](unsigned sample) {
    u8* bytes = &target.bytes[sample_index(draw, quad, pixel, sample) * target.format.bytes()];
    image::store(target.format, color, bytes, channels);
  });
}

}  // namespace gpuir::sim::detail::raster
