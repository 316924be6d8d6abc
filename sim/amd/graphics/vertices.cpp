// The launch state is that of "SGPR Initialization" and "VGPR Initialization" in AMD's manuals.
#include "gpuir/sim/amd/graphics/vertices.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "gpuir/amd/controls/exports.hpp"

namespace gpuir::sim::amd::detail {
namespace {

constexpr unsigned max_parameters = 32;
/// The attribute ring interleaves so many vertices.
constexpr unsigned ring_group = 32;

/// The lanes of a wave that hold the first `count` items of its group.
u64 lanes_holding(const Wave& wave, std::size_t count) {
  const unsigned first = wave.index * wave.machine.lanes;
  return count > first ? low_bits(std::min<u64>(count - first, wave.machine.lanes)) : 0;
}

unsigned item_of(const Wave& wave, unsigned lane) { return wave.index * wave.machine.lanes + lane; }

/// The distance between the vertex indices of a packed primitive, each of which ends with an edge flag.
unsigned index_stride(const Target& target) { return target.generation >= Generation::gfx12 ? 9 : 10; }

}  // namespace

unsigned VertexStage::expected_positions() const {
  const Shader& launch = shader.launch;
  const bool has_misc = launch.writes_point_size || launch.writes_layer || launch.writes_viewport_index;
  return 1 + (has_misc ? 1 : 0) + (launch.clip_distances + launch.cull_distances + 3) / 4;
}

Status VertexStage::load() {
  const Shader& launch = shader.launch;
  const Generation generation = shader.target.generation;
  const auto refuse = [](std::string_view why) {
    return Error{ErrorCode::malformed, fmt::format("the vertex shader {}", why)};
  };
  if (is_primitive_shader() ? generation < Generation::gfx10 : generation >= Generation::gfx11)
    return refuse(fmt::format("is for a stage that {} lacks", shader.target.name));
  if (launch.parameters.size() > max_parameters ||
      u64{launch.clip_distances} + launch.cull_distances > raster::max_distances)
    return refuse(
        fmt::format("may have at most {} parameters and {} distances", max_parameters, raster::max_distances));
  if (launch.position_exports != expected_positions())
    return refuse(fmt::format("states {} position exports, but its outputs take {}", launch.position_exports,
                              expected_positions()));
  return shader.load(capacity() / shader.lanes, launch.input_vgprs);
}

Status VertexStage::shade(const DrawCall& call, const VertexBatch& batch) {
  const std::size_t parameters = shader.launch.parameters.size();
  const auto waves = static_cast<unsigned>((std::max(batch.ids.size(), batch.triangles.size()) - 1) / shader.lanes + 1);
  batch_ = &batch;
  has_allocated_ = false;
  progress_.assign(waves, {});
  vertices.assign(batch.ids.size(), {{}, std::vector<Bits64>(4 * parameters, {0, ~0U})});
  triangles.assign(batch.triangles.begin(), batch.triangles.end());

  Group& group = shader.fresh_group();
  const bool has_ring = shader.target.generation >= Generation::gfx11;
  group.attributes.resize(0);
  if (has_ring) group.attributes.resize(attribute_ring_offset + std::size_t{waves} * shader.lanes * 16 * parameters);
  for (Wave& wave : group.waves) {
    wave.state = Wave::State::ended;
    if (wave.index < waves) start(wave, call, waves);
  }
  if (Status status = shader.run_group(); !status) return status;
  if (has_ring) read_attribute_ring(group.attributes);
  return {};
}

void VertexStage::start(Wave& wave, const DrawCall& call, unsigned waves) const {
  shader.start(wave, call);
  const Generation generation = shader.target.generation;
  const u64 lanes = lanes_holding(wave, batch_->ids.size());
  std::array<unsigned, 2> id_registers{0, generation >= Generation::gfx10 ? 3U : 1U};
  if (is_primitive_shader()) {
    id_registers = generation >= Generation::gfx12 ? std::array{3U, 4U} : std::array{5U, 8U};
    start_primitives(wave, waves);
  } else {
    wave.write(Scalar::at(reg::exec, true), {lanes});
    if (shader.takes_scratch_offset()) set_sgpr(wave, shader.own_sgpr(), wave.scratch_offset());
  }
  std::array<Plane, 2> ids{};
  for_each_bit(lanes, [&](unsigned lane) {
    ids[0][lane] = batch_->ids[item_of(wave, lane)].vertex;
    ids[1][lane] = batch_->ids[item_of(wave, lane)].instance;
  });
  for (unsigned i = 0; i < 2; ++i) {
    if (id_registers[i] < shader.launch.input_vgprs)
      wave.write_vector(reg::vgpr(id_registers[i]).index(), ids[i], nullptr, lanes);
  }
}

/// `exec` stays undefined: the code makes it from the counts.
void VertexStage::start_primitives(Wave& wave, unsigned waves) const {
  const Generation generation = shader.target.generation;
  const u64 lanes = lanes_holding(wave, batch_->triangles.size());
  const auto own_vertices = static_cast<u64>(std::popcount(lanes_holding(wave, batch_->ids.size())));
  set_sgpr(wave, 2, batch_->triangles.size() << 22U | batch_->ids.size() << 12U);
  set_sgpr(wave, 3, waves << 28U | wave.index << 24U | static_cast<u64>(std::popcount(lanes)) << 8U | own_vertices);
  if (generation >= Generation::gfx11) set_sgpr(wave, 5, attribute_ring_offset / 512);
  if (shader.takes_scratch_offset()) set_sgpr(wave, 5, wave.scratch_offset());

  Plane packed{};
  Plane ids{};
  for_each_bit(lanes, [&](unsigned lane) {
    for (unsigned i = 0; i < 3; ++i)
      packed[lane] |= batch_->triangles[item_of(wave, lane)][i] << (i * index_stride(shader.target));
    ids[lane] = batch_->primitive_ids[item_of(wave, lane)];
  });
  const unsigned id_register = generation >= Generation::gfx12 ? 1 : 2;
  if (shader.launch.input_vgprs > 0) wave.write_vector(reg::vgpr(0).index(), packed, nullptr, lanes);
  if (shader.launch.input_vgprs > id_register) wave.write_vector(reg::vgpr(id_register).index(), ids, nullptr, lanes);
}

std::string VertexStage::describe_wave(const Wave& wave) const { return fmt::format("vertex wave {}", wave.index); }

std::string VertexStage::describe_lane(const Wave& wave, unsigned lane) const {
  if (item_of(wave, lane) >= batch_->ids.size()) return {};
  const auto [vertex, instance] = batch_->ids[item_of(wave, lane)];
  return fmt::format(" (vertex {} of instance {})", vertex, instance);
}

void VertexStage::allocate(Wave& wave, u32 m0) {
  if (!is_primitive_shader()) GraphicsStage::allocate(wave, m0);
  if (wave.index != 0 || has_allocated_) stop("only the first wave of a group allocates, and only once");
  const u32 vertex_count = field(m0, 0, 10);
  const u32 primitive_count = field(m0, 12, 11);
  if (vertex_count != batch_->ids.size() || primitive_count != batch_->triangles.size()) {
    unmodelled(fmt::format("a primitive shader that makes {} vertices and {} primitives out of {} and {}", vertex_count,
                           primitive_count, batch_->ids.size(), batch_->triangles.size()));
  }
  has_allocated_ = true;
}

void VertexStage::accept(Wave& wave, const Export& exported) {
  const unsigned target = exported.fields.target;
  const bool is_primitive = target == export_target::prim && is_primitive_shader();
  const bool is_position = target - export_target::pos(0) < shader.launch.position_exports;
  if (!is_primitive && !is_position && target - export_target::param(0) >= shader.launch.parameters.size())
    stop("the shader's description has no such export");
  if (exported.fields.compressed) unmodelled("compressed exports of vertices");
  if (is_primitive_shader() && wave.index == 0 && !has_allocated_) stop("the export comes before GS_ALLOC_REQ");
  if (bit(progress_[wave.index].targets, target)) stop("the wave has already exported to this target");
  progress_[wave.index].targets |= u64{1} << target;

  const u64 lanes = lanes_holding(wave, is_primitive ? batch_->triangles.size() : batch_->ids.size());
  const char* item = is_primitive ? "primitive" : "vertex";
  if (const u64 extra = exported.lanes & ~lanes; extra != 0)
    stop(fmt::format("the lane has no {} to export", item), std::countr_zero(extra));
  if (const u64 missing = lanes & ~exported.lanes; missing != 0 && (is_primitive || is_position))
    stop(fmt::format("the lane is inactive, so its {} is never exported", item), std::countr_zero(missing));
  if (is_primitive) {
    accept_primitive(wave, exported, lanes);
  } else if (is_position) {
    accept_position(wave, exported, lanes);
  } else {
    accept_parameter(wave, exported, exported.lanes);
  }
}

void VertexStage::accept_position(Wave& wave, const Export& exported, u64 lanes) {
  const Shader& launch = shader.launch;
  Progress& progress = progress_[wave.index];
  const auto exports = static_cast<unsigned>(std::popcount(field(progress.targets, export_target::pos(0), 5)));
  if (exported.fields.done != (exports == launch.position_exports))
    stop(fmt::format("the last of the {} position exports must have `done`, and no other", launch.position_exports));
  progress.positions_done = exported.fields.done;

  const unsigned index = exported.fields.target - export_target::pos(0);
  const unsigned distances = launch.clip_distances + launch.cull_distances;
  const unsigned first_of_distances = launch.position_exports - (distances + 3) / 4;
  // A triangle has no use for a point size, and there is one layer and one viewport.
  if (index != 0 && index < first_of_distances) return;
  for (unsigned channel = 0; channel < 4; ++channel) {
    const unsigned distance = 4 * (index - first_of_distances) + channel;
    if (index != 0 && distance >= distances) break;
    const char* what = index == 0 ? "the position" : "the distance";
    if (exported.registers[channel] == 0) stop(fmt::format("channel {} of {} is off", channel, what));
    const Plane& values = wave.defined_vector(exported.registers[channel], lanes, what);
    for_each_bit(lanes, [&](unsigned lane) {
      raster::Vertex& vertex = vertices[item_of(wave, lane)].placed;
      float& place = index == 0                         ? vertex.position[channel]
                     : distance < launch.clip_distances ? vertex.clip[distance]
                                                        : vertex.cull[distance - launch.clip_distances];
      place = std::bit_cast<float>(values[lane]);
    });
  }
}

void VertexStage::accept_parameter(const Wave& wave, const Export& exported, u64 lanes) {
  const unsigned first = 4 * (exported.fields.target - export_target::param(0));
  for (unsigned channel = 0; channel < 4; ++channel) {
    if (exported.registers[channel] == 0) continue;
    const VectorRegister& source = wave.vector(exported.registers[channel]);
    for_each_bit(lanes, [&](unsigned lane) {
      vertices[item_of(wave, lane)].parameters[first + channel] = {source.values[lane], source.undefined[lane]};
    });
  }
}

void VertexStage::accept_primitive(Wave& wave, const Export& exported, u64 lanes) {
  constexpr unsigned null_bit = 31;
  if (!exported.fields.done || exported.registers[0] == 0)
    stop("a primitive export needs its first channel, and `done`");
  const Plane& packed = wave.defined_vector(exported.registers[0], lanes, "the primitive");
  const unsigned stride = index_stride(shader.target);
  for_each_bit(lanes, [&](unsigned lane) {
    auto& triangle = triangles[item_of(wave, lane)];
    if (bit(packed[lane], null_bit)) return triangle.reset();
    const auto index = [&](unsigned i) {
      const u32 vertex = field(packed[lane], i * stride, stride - 1);
      if (vertex >= vertices.size())
        stop(fmt::format("the primitive names vertex {}, but the group has {}", vertex, vertices.size()), lane);
      return vertex;
    };
    triangle = {index(0), index(1), index(2)};
  });
}

void VertexStage::finish(Wave& wave) {
  const Progress& progress = progress_[wave.index];
  if (lanes_holding(wave, batch_->ids.size()) != 0 && !progress.positions_done)
    stop("the wave ends without a position export that has `done`");
  if (is_primitive_shader() && lanes_holding(wave, batch_->triangles.size()) != 0 &&
      !bit(progress.targets, export_target::prim))
    stop("the wave ends without exporting its primitives");
}

void VertexStage::read_attribute_ring(const ShadowedBytes& ring) {
  const std::size_t parameters = shader.launch.parameters.size();
  for (std::size_t vertex = 0; vertex < vertices.size(); ++vertex) {
    for (std::size_t word = 0; word < 4 * parameters; ++word) {
      const std::size_t element = (vertex / ring_group * parameters + word / 4) * ring_group + vertex % ring_group;
      const std::size_t at = attribute_ring_offset + 16 * element + word % 4 * 4;
      Bits64& bits = vertices[vertex].parameters[word];
      std::memcpy(&bits.value, &ring.values[at], 4);
      std::memcpy(&bits.undefined, &ring.undefined[at], 4);
    }
  }
}

}  // namespace gpuir::sim::amd::detail
