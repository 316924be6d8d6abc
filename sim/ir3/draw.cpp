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
  Word vertex_output(u32 vertex, Port::Kind kind, u32 location, unsigned component) const {
    const std::vector<Port>& ports = vertex_.kernel.outputs;
    for (std::size_t i = 0; i < ports.size(); ++i) {
      if (ports[i].kind != kind || ports[i].location != location || !bit(ports[i].mask, component)) continue;
      return outputs_[(vertex * ports.size() + i) * 4 + component];
    }
    return undefined_word;
  }

  Status shade_triangle(const std::array<u32, 3>& vertices) {
    std::array<raster::Vertex, 3> corners{};
    for (unsigned corner = 0; corner < 3; ++corner) {
      for (unsigned i = 0; i < 4; ++i) {
        const Word word = vertex_output(vertices[corner], Port::Kind::position, 0, i);
        if (word.undefined != 0) {
          return Error{ErrorCode::fault, fmt::format("the position of vertex {} has undefined bits", vertices[corner])};
        }
        corners[corner].position[i] = std::bit_cast<float>(word.bits);
      }
    }
    const std::optional<raster::Triangle> triangle = raster::Triangle::set_up(corners, draw_);
    if (!triangle) return {};

    varyings_.clear();
    for (const Varying& varying : fragment_.kernel.varyings) {
      for_each_bit(varying.mask & 15U, [&](unsigned i) {
        const u64 packed = u64{varying.packed_location} + i;
        if (packed >= max_packed_varyings) return;
        if (packed >= varyings_.size()) varyings_.resize(packed + 1, {undefined_word, undefined_word, undefined_word});
        for (unsigned corner = 0; corner < 3; ++corner) {
          varyings_[packed][corner] =
              vertex_output(vertices[varying.flat ? 0 : corner], Port::Kind::varying, varying.location, i);
        }
      });
    }
    Status status;
    std::vector<raster::Quad> quads;
    const auto flush = [&] {
      if (status && !quads.empty()) status = shade_quads(*triangle, quads);
      quads.clear();
    };
    triangle->for_each_quad(draw_, [&](const raster::Quad& quad) {
      quads.push_back(quad);
      if (quads.size() * 4 == fragment_.kernel.wave_size) flush();
    });
    flush();
    return status;
  }

  /// A position's x and y count sixteenths of a pixel.
  static std::optional<image::Texel> fragment_input(Port::Kind kind, const raster::Triangle& triangle,
                                                    raster::Point at) {
    const raster::Weights weights = triangle.at(at);
    switch (kind) {
      case Port::Kind::barycentrics:
        return image::Texel{bits_of(weights.perspective[1]), bits_of(weights.perspective[2])};
      case Port::Kind::front_face: return image::Texel{triangle.faces_front() ? 0 : ~0U};
      case Port::Kind::frag_coord:
        return image::Texel{static_cast<u32>(at.x * 16), static_cast<u32>(at.y * 16), bits_of(weights.depth),
                            bits_of(weights.inverse_w)};
      default: return std::nullopt;
    }
  }

  Status shade_quads(const raster::Triangle& triangle, std::vector<raster::Quad>& quads) {
    const auto count = static_cast<unsigned>(quads.size() * 4);
    Wave wave{fragment_, fmt::format("the fragment wave from pixel {},{}", quads[0].x, quads[0].y), first_lanes(count),
              no_local_memory_};
    wave.varyings = varyings_;
    for (unsigned lane = 0; lane < count; ++lane) {
      const raster::Quad& quad = quads[lane / 4];
      if (quad.coverage[lane % 4] == 0) wave.helpers |= lane_bit(lane);
      for (const Port& port : fragment_.kernel.inputs) {
        const std::optional<image::Texel> value = fragment_input(port.kind, triangle, quad.centre(lane % 4));
        for (unsigned i = 0; value && i < 4; ++i) wave.set_input(port, i, lane, (*value)[i]);
      }
    }
    if (Status status = finish(wave); !status) return status;
    for_each_lane(first_lanes(count) & ~wave.helpers,
                  [&](unsigned lane) { write_pixel(wave, triangle, quads[lane / 4], lane); });
    return wave.has_failed() ? Status{wave.error} : Status{};
  }

  void write_pixel(Wave& wave, const raster::Triangle& triangle, raster::Quad& quad, unsigned lane) const {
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
    raster::test_depth(draw_, triangle, quad, lane % 4, depth);
    for (std::size_t i = 0; i < ports.size(); ++i) {
      const auto target = std::ranges::find(draw_.colors, ports[i].location, &ColorTarget::location);
      if (ports[i].kind != Port::Kind::color || target == draw_.colors.end()) continue;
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
  const Dispatch bound{.buffers = draw.buffers,
                       .push = draw.push,
                       .addresses = draw.addresses,
                       .images = draw.images,
                       .samplers = draw.samplers};
  Statistics statistics;
  for (const DrawCall& call : draw.calls) {
    detail::Machine first{vertex, {}, bound, options};
    detail::Machine second{fragment, {}, bound, options};
    for (detail::Machine* machine : {&first, &second}) {
      if (const Status status = machine->prepare({.first_instance = call.first_instance}); !status)
        return status.errors();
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
