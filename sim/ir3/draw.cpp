// A draw: the vertices of each instance go through the vertex shader, and then each triangle's quads through the
// fragment shader.

#include <fmt/format.h>

#include <algorithm>

#include "gpuir/sim/image/view.hpp"
#include "gpuir/sim/ir3/numbers.hpp"
#include "gpuir/sim/ir3/simulator.hpp"
#include "gpuir/sim/ir3/wave.hpp"
#include "gpuir/sim/raster/targets.hpp"

namespace gpuir::sim::ir3 {
namespace detail {
namespace {

constexpr u32 max_packed_varyings = 256;

u32 bits_of(double value) { return std::bit_cast<u32>(static_cast<float>(value)); }

/// A quad, for all its samples or for one.
struct PendingQuad {
  raster::Quad quad;
  std::optional<u32> sample;
  std::array<u8, 4> masks;  ///< The coverage that the shader reads.

  /// With the coverage that this run is for.
  raster::Quad own() const {
    raster::Quad result = quad;
    for (u8& coverage : result.coverage) coverage &= sample ? 1U << *sample : 0xffU;
    return result;
  }
};

/// One call of a draw.
class CallRunner {
 public:
  CallRunner(Machine& vertex, Machine& fragment, const Draw& draw, const DrawCall& call, Statistics& statistics)
      : vertex_(vertex), fragment_(fragment), draw_(draw), call_(call), statistics_(statistics) {}

  Status run() {
    for (u32 instance = 0; instance < call_.instances; ++instance) {
      outputs_.clear();
      for (u32 first = 0; first < call_.vertices; first += vertex_.kernel.wave_size) {
        if (Status status = shade_vertices(first, instance); !status) return status;
      }
      for (u32 triangle = 0; triangle < raster::triangle_count(call_); ++triangle) {
        if (Status status = shade_triangle(raster::vertices_of(call_, triangle)); !status) return status;
      }
    }
    return {};
  }

 private:
  Status finish(Wave& wave) {
    ++statistics_.waves;
    wave.run(wave.machine.options.step_limit);
    if (wave.state == Wave::State::at_barrier) wave.fail("only a compute shader has a workgroup to wait for");
    if (wave.state == Wave::State::running) wave.fail("the wave has reached the step limit, and is taken to hang");
    return wave.has_failed() ? Status{wave.error} : Status{};
  }

  /// Beyond its buffer, an attribute is read from zeros.
  Result<image::Texel> fetch_attribute(u32 location, u32 vertex, u32 instance) const {
    const auto attribute = std::ranges::find(draw_.attributes, location, &VertexAttribute::location);
    if (attribute == draw_.attributes.end()) {
      return Error{ErrorCode::malformed,
                   fmt::format("the vertex shader reads attribute {}, which is not given", location)};
    }
    const VertexBuffer& buffer = *raster::find_vertex_buffer(draw_, attribute->buffer);
    const u64 offset =
        u64{buffer.per_instance ? call_.first_instance + instance : vertex} * buffer.stride + attribute->offset;
    const bool inside = offset + attribute->format.bytes() <= buffer.bytes.size();
    return image::load(attribute->format, inside ? &buffer.bytes[offset] : nullptr);
  }

  Status shade_vertices(u32 first, u32 instance) {
    const u32 count = std::min(vertex_.kernel.wave_size, call_.vertices - first);
    Wave wave{vertex_, fmt::format("vertex wave {} of instance {}", first / vertex_.kernel.wave_size, instance),
              first_lanes(count), no_local_memory_};
    for (const Port& port : vertex_.kernel.inputs) {
      for (u32 lane = 0; lane < count; ++lane) {
        const u32 vertex = call_.first_vertex + first + lane;
        if (port.kind == Port::Kind::vertex_id) wave.set_input(port, 0, lane, vertex);
        if (port.kind == Port::Kind::instance_id) wave.set_input(port, 0, lane, instance);
        if (port.kind == Port::Kind::view_index) wave.set_input(port, 0, lane, 0);
        if (port.kind != Port::Kind::attribute) continue;
        const Result<image::Texel> texel = fetch_attribute(port.location, vertex, instance);
        if (!texel) return texel.errors();
        for (unsigned i = 0; i < 4; ++i) wave.set_input(port, i, lane, (*texel)[i]);
      }
    }
    if (Status status = finish(wave); !status) return status;
    for (u32 lane = 0; lane < count; ++lane) {
      for (const Row& row : wave.outputs) outputs_.push_back(row[lane]);
    }
    return {};
  }

  /// The vertex shader may have several ports for one location.
  Word vertex_output(u32 vertex, Port::Kind kind, u32 location, unsigned component,
                     Word absent = undefined_word) const {
    const std::vector<Port>& ports = vertex_.kernel.outputs;
    for (std::size_t i = 0; i < ports.size(); ++i) {
      if (ports[i].kind != kind || ports[i].location != location || !bit(ports[i].mask, component)) continue;
      return outputs_[(vertex * ports.size() + i) * 4 + component];
    }
    return absent;
  }

  Result<raster::Vertex> place_vertex(u32 vertex) const {
    u32 undefined = 0;
    const auto number = [&](Port::Kind kind, unsigned index, Word absent) {
      const Word word = vertex_output(vertex, kind, index / 4, index % 4, absent);
      undefined |= word.undefined;
      return std::bit_cast<float>(word.bits);
    };
    raster::Vertex placed;
    for (unsigned i = 0; i < 4; ++i) placed.position[i] = number(Port::Kind::position, i, undefined_word);
    const char* const culprit = undefined != 0 ? "the position" : "a clip or cull distance";
    for (unsigned i = 0; i < raster::max_distances; ++i) {
      placed.clip[i] = number(Port::Kind::clip_distance, i, {0, 0});
      placed.cull[i] = number(Port::Kind::cull_distance, i, {0, 0});
    }
    if (undefined == 0) return placed;
    return Error{ErrorCode::fault, fmt::format("{} of vertex {} has undefined bits", culprit, vertex)};
  }

  Status gather_varyings(const std::array<u32, 3>& vertices) {
    varyings_.clear();
    for (const Varying& varying : fragment_.kernel.varyings) {
      if (varying.source == Port::Kind::primitive_id) {
        return Error{ErrorCode::unsupported, "the fragment shader reads a primitive id, which is not modelled"};
      }
      // A driver has these read as 0 if no vertex gives them. There is one view.
      const bool has_default = varying.source == Port::Kind::layer || varying.source == Port::Kind::viewport ||
                               varying.source == Port::Kind::view_index;
      for_each_bit(varying.mask & 15U, [&](unsigned i) {
        const u64 packed = u64{varying.packed_location} + i;
        if (packed >= max_packed_varyings) return;
        if (packed >= varyings_.size()) varyings_.resize(packed + 1, {undefined_word, undefined_word, undefined_word});
        for (unsigned corner = 0; corner < 3; ++corner) {
          varyings_[packed][corner] = vertex_output(vertices[varying.flat ? 0 : corner], varying.source,
                                                    varying.location, i, has_default ? Word{0, 0} : undefined_word);
        }
      });
    }
    return {};
  }

  Status shade_triangle(const std::array<u32, 3>& vertices) {
    std::array<raster::Vertex, 3> corners{};
    for (unsigned corner = 0; corner < 3; ++corner) {
      const Result<raster::Vertex> placed = place_vertex(vertices[corner]);
      if (!placed) return placed.errors();
      corners[corner] = *placed;
    }
    const std::optional<raster::Triangle> triangle = raster::Triangle::set_up(corners, draw_);
    if (!triangle) return {};

    Status status = gather_varyings(vertices);
    const Kernel& kernel = fragment_.kernel;
    std::vector<PendingQuad> quads;
    const auto flush = [&] {
      if (status && !quads.empty()) status = shade_quads(*triangle, quads);
      quads.clear();
    };
    triangle->for_each_quad(draw_, [&](raster::Quad quad) {
      const raster::Quad before_tests = quad;
      for (unsigned pixel = 0; pixel < 4 && kernel.early_tests; ++pixel)
        raster::test_depth(draw_, *triangle, quad, pixel);
      for (u32 sample = 0; sample < (kernel.per_sample ? draw_.samples : 1); ++sample) {
        const PendingQuad pending{quad, kernel.per_sample ? std::optional{sample} : std::nullopt,
                                  (kernel.post_depth_coverage ? quad : before_tests).coverage};
        if (pending.own().coverage != std::array<u8, 4>{}) quads.push_back(pending);
        if (quads.size() * 4 == kernel.wave_size) flush();
      }
    });
    flush();
    return status;
  }

  /// A position's x and y count sixteenths of a pixel.
  std::optional<image::Texel> fragment_input(Port::Kind kind, const raster::Triangle& triangle,
                                             const PendingQuad& pending, unsigned pixel) const {
    using enum Port::Kind;
    const raster::Quad& quad = pending.quad;
    const raster::Point own =
        pending.sample ? quad.at_sample(pixel, draw_.samples, *pending.sample) : quad.centre(pixel);
    const auto weights_at = [&](raster::Point point) {
      const raster::Weights weights = triangle.at(point);
      const std::array<double, 3>& chosen = kind >= linear_barycentrics ? weights.linear : weights.perspective;
      return image::Texel{bits_of(chosen[1]), bits_of(chosen[2])};
    };
    switch (kind) {
      case barycentrics:
      case linear_barycentrics: return weights_at(quad.centre(pixel));
      case centroid_barycentrics:
      case linear_centroid_barycentrics: return weights_at(quad.centroid(pixel, draw_.samples));
      case sample_barycentrics:
      case linear_sample_barycentrics: return weights_at(own);
      case front_face: return image::Texel{triangle.faces_front() ? 0 : ~0U};
      case frag_coord:
        return image::Texel{static_cast<u32>(own.x * 16), static_cast<u32>(own.y * 16), bits_of(triangle.at(own).depth),
                            bits_of(triangle.at(own).inverse_w)};
      case sample_id: return image::Texel{pending.sample.value_or(0)};
      case sample_mask: return image::Texel{pending.own().coverage[pixel] != 0 ? pending.masks[pixel] : 0U};
      default: return std::nullopt;
    }
  }

  Status shade_quads(const raster::Triangle& triangle, const std::vector<PendingQuad>& quads) {
    const Lanes all = first_lanes(static_cast<unsigned>(quads.size() * 4));
    Lanes helpers = 0;
    for_each_lane(all, [&](unsigned lane) {
      if (quads[lane / 4].own().coverage[lane % 4] == 0) helpers |= lane_bit(lane);
    });
    Wave wave{fragment_, fmt::format("the fragment wave from pixel {},{}", quads[0].quad.x, quads[0].quad.y),
              fragment_.kernel.whole_quads ? all : all & ~helpers, no_local_memory_};
    wave.varyings = varyings_;
    wave.helpers = helpers;
    for_each_lane(wave.active, [&](unsigned lane) {
      for (const Port& port : fragment_.kernel.inputs) {
        const std::optional<image::Texel> value = fragment_input(port.kind, triangle, quads[lane / 4], lane % 4);
        for (unsigned i = 0; value && i < 4; ++i) wave.set_input(port, i, lane, (*value)[i]);
      }
    });
    if (Status status = finish(wave); !status) return status;
    for_each_lane(all & ~wave.helpers,
                  [&](unsigned lane) { write_pixel(wave, triangle, quads[lane / 4].own(), lane); });
    return wave.has_failed() ? Status{wave.error} : Status{};
  }

  void write_pixel(Wave& wave, const raster::Triangle& triangle, raster::Quad quad, unsigned lane) const {
    const std::vector<Port>& ports = fragment_.kernel.outputs;
    const auto output = [&](std::size_t port, unsigned component) {
      const Word word = wave.outputs[port * 4 + component][lane];
      if (word.undefined != 0) wave.fail_undefined(fmt::format("component {} of output {}", component, port), lane);
      return word.bits;
    };
    std::optional<float> depth;
    for (std::size_t i = 0; i < ports.size(); ++i) {
      if (ports[i].kind == Port::Kind::depth) depth = std::bit_cast<float>(output(i, 0));
      if (ports[i].kind == Port::Kind::sample_mask) quad.coverage[lane % 4] &= output(i, 0);
    }
    if (!fragment_.kernel.early_tests) raster::test_depth(draw_, triangle, quad, lane % 4, depth);
    for (std::size_t i = 0; i < ports.size(); ++i) {
      const bool is_second = ports[i].kind == Port::Kind::second_color;
      const auto target = std::ranges::find(draw_.colors, is_second ? 1 : ports[i].location, &ColorTarget::location);
      if ((ports[i].kind != Port::Kind::color && !is_second) || target == draw_.colors.end()) continue;
      const unsigned channels = ports[i].mask & image::stored_channels(target->format);
      image::Texel color{};
      for_each_bit(channels, [&](unsigned channel) {
        color[channel] = from_register(output(i, channel), ports[i].half, target->format);
      });
      raster::write_color(draw_, *target, quad, lane % 4, color, channels);
    }
  }

  Machine& vertex_;
  Machine& fragment_;
  const Draw& draw_;
  const DrawCall& call_;
  Statistics& statistics_;
  TrackedBytes no_local_memory_;
  std::vector<Word> outputs_;  // Four for each port of each vertex.
  std::vector<std::array<Word, 3>> varyings_;
};

}  // namespace
}  // namespace detail

Result<Statistics> draw(const object::Ir3Shader& vertex, const object::Ir3Shader& fragment, const Draw& draw,
                        const Options& options) {
  using gpuir::ir3::ShaderKind;
  if (vertex.kernel.kind != ShaderKind::vertex || fragment.kernel.kind != ShaderKind::fragment) {
    return Error{ErrorCode::malformed, "a draw takes a vertex shader, and then a fragment shader"};
  }
  if (vertex.target != fragment.target) {
    return Error{ErrorCode::malformed, fmt::format("the vertex shader is for {}, but the fragment shader for {}",
                                                   vertex.target->name, fragment.target->name)};
  }
  if (const Status status = sim::detail::raster::check_draw(draw); !status) return status.errors();
  const Dispatch bound = sim::detail::raster::resources_of(draw);
  Statistics statistics;
  for (const DrawCall& call : draw.calls) {
    const detail::Parameters parameters{.first_vertex = call.first_vertex, .first_instance = call.first_instance};
    detail::Machine first{vertex, {}, bound, options};
    detail::Machine second{fragment, {}, bound, options};
    second.samples = draw.samples;
    for (detail::Machine* machine : {&first, &second}) {
      if (const Status status = machine->prepare(parameters); !status) return status.errors();
    }
    if (const Status status = detail::CallRunner{first, second, draw, call, statistics}.run(); !status) {
      return status.errors();
    }
    first.code.add_counts(statistics);
    second.code.add_counts(statistics);
  }
  return statistics;
}

}  // namespace gpuir::sim::ir3
