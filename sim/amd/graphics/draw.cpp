// A draw: batches of vertices go through the vertex stage, and their triangles through the fragment stage.
#include <fmt/format.h>

#include <algorithm>

#include "gpuir/sim/amd/graphics/fragments.hpp"
#include "gpuir/sim/amd/simulator.hpp"

namespace gpuir::sim::amd {
namespace detail {
namespace {

Result<ShaderFile> read_shader(std::span<const u8> file, bool is_fragment) {
  const char* kind = is_fragment ? "fragment" : "vertex";
  Result<object::CodeObject> object = object::read_code_object(file);
  auto shader = object ? object::find_shader(*object) : object.errors();
  if (!shader) {
    Error error = shader.error();
    error.message = fmt::format("in the {} shader, {}", kind, error.message);
    return error;
  }
  const ShaderStage stage = *shader ? (*shader)->launch.stage : ShaderStage::compute;
  if (is_fragment ? stage != ShaderStage::fragment : stage != ShaderStage::vertex && stage != ShaderStage::ngg)
    return Error{ErrorCode::malformed, fmt::format("the {} of a draw's two shaders must be a {} shader",
                                                   is_fragment ? "second" : "first", kind)};
  if (!object->target->has(Feature::graphics))
    return Error{ErrorCode::unsupported, fmt::format("{} cannot draw", object->target->name)};
  return ShaderFile{*std::move(object), **std::move(shader)};
}

class Pipeline {
 public:
  Pipeline(const ShaderFile& vertex, const ShaderFile& fragment, const DrawContext& context)
      : vertex_(vertex, context), fragment_(fragment, context) {}

  Status run(std::span<const DrawCall> calls) {
    if (Status status = vertex_.load(); !status) return status;
    if (Status status = fragment_.load(vertex_.shader.launch); !status) return status;
    for (const DrawCall& call : calls) {
      if (Status status = run(call); !status) return status;
    }
    vertex_.shader.count_instructions();
    fragment_.shader.count_instructions();
    return {};
  }

 private:
  Status run(const DrawCall& call) {
    for (u32 instance = 0; instance < call.instances; ++instance) {
      for (u32 triangle = 0; triangle < raster::triangle_count(call); ++triangle) {
        if (batch_.ids.size() + 3 > vertex_.capacity() || batch_.triangles.size() == vertex_.capacity()) {
          if (Status status = shade_batch(call); !status) return status;
        }
        add(raster::vertices_of(call, triangle), instance);
        batch_.primitive_ids.push_back(triangle);
      }
    }
    if (Status status = shade_batch(call); !status) return status;
    return fragment_.flush();
  }

  void add(std::array<u32, 3> triangle, u32 instance) {
    for (u32& vertex : triangle) {
      const VertexBatch::Id id{vertex, instance};
      vertex = static_cast<u32>(std::ranges::find(batch_.ids, id) - batch_.ids.begin());
      if (vertex == batch_.ids.size()) batch_.ids.push_back(id);
    }
    batch_.triangles.push_back(triangle);
  }

  Status shade_batch(const DrawCall& call) {
    if (batch_.ids.empty()) return {};
    if (Status status = vertex_.shade(call, batch_); !status) return status;
    for (const auto& triangle : vertex_.triangles) {
      if (!triangle) continue;
      const auto vertex = [&](unsigned i) { return &vertex_.vertices[(*triangle)[i]]; };
      if (Status status = fragment_.shade(call, {vertex(0), vertex(1), vertex(2)}); !status) return status;
    }
    batch_ = {};
    return {};
  }

  VertexStage vertex_;
  FragmentStage fragment_;
  VertexBatch batch_;
};

}  // namespace
}  // namespace detail

Result<Statistics> draw(std::span<const std::uint8_t> vertex, std::span<const std::uint8_t> fragment, const Draw& draw,
                        const Options& options) {
  const auto first = detail::read_shader(vertex, false);
  if (!first) return first.errors();
  const auto second = detail::read_shader(fragment, true);
  if (!second) return second.errors();
  const gpuir::amd::Target& target = *first->object.target;
  if (&target != second->object.target) {
    return Error{ErrorCode::malformed, fmt::format("the vertex shader is for {}, but the fragment shader for {}",
                                                   target.name, second->object.target->name)};
  }
  if (const Status status = sim::detail::raster::check_draw(draw); !status) return status.errors();

  const Dispatch bound = sim::detail::raster::resources_of(draw);
  Memory memory;
  detail::Resources resources{target, bound, memory};
  if (const Status status = resources.map(); !status) return status.errors();
  Statistics statistics;
  const detail::DrawContext context{draw, options, memory, resources, statistics};
  if (const Status status = detail::Pipeline{*first, *second, context}.run(draw.calls); !status) return status.errors();
  return statistics;
}

std::vector<gpuir::amd::VertexAttribute> vertex_layout(const Draw& draw) {
  std::vector<gpuir::amd::VertexAttribute> layout;
  for (const VertexAttribute& attribute : draw.attributes) {
    const VertexBuffer* buffer = sim::detail::raster::find_vertex_buffer(draw, attribute.buffer);
    const auto format = detail::buffer_format_of(attribute.format);
    // `draw` says what is wrong with it.
    if (buffer == nullptr || !format) continue;
    layout.push_back({.location = attribute.location,
                      .binding = attribute.location,
                      .offset = attribute.offset,
                      .data_format = format->data,
                      .number_format = format->number,
                      .bgra = attribute.format.channels[0] == Pick::z,
                      .per_instance = buffer->per_instance});
  }
  return layout;
}

}  // namespace gpuir::sim::amd
