// The launch state is that of "SGPR Initialization" and "Pixel Shader VGPR Input Control" in AMD's manuals.
#include "gpuir/sim/amd/graphics/fragments.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gpuir::sim::amd::detail {
namespace {

constexpr unsigned fragment_input_count = 16;
/// Where a wave's parameters are said to lie in LDS, beyond its own data. It is not 0, so that code must pass it on.
constexpr u32 parameter_offset = 0x8000;

/// `b - a`, of floats or of two pairs of halves.
Bits64 difference_of(Bits64 a, Bits64 b, bool halves) {
  const u64 undefined = a.undefined | b.undefined;
  if (!halves) {
    const auto value = [](Bits64 bits) { return std::bit_cast<float>(static_cast<u32>(bits.value)); };
    return {std::bit_cast<u32>(value(b) - value(a)), undefined != 0 ? ~0U : 0};
  }
  Bits64 result;
  for (const unsigned shift : {0U, 16U}) {
    const auto value = [&](Bits64 bits) { return from_half(static_cast<u16>(bits.value >> shift)); };
    result.value |= u64{to_half(value(b) - value(a))} << shift;
    if (field(undefined, shift, 16) != 0) result.undefined |= 0xffffU << shift;
  }
  return result;
}

}  // namespace

raster::Quad FragmentStage::PendingQuad::own() const {
  raster::Quad result = quad;
  for (u8& coverage : result.coverage) coverage &= sample ? 1U << *sample : 0xffU;
  return result;
}

Status FragmentStage::load(const Shader& vertex_shader) {
  using enum FragmentInput;
  const u32 inputs = shader.launch.fragment_inputs;
  const u32 perspective = mask_of(linear_sample) - 1;
  if ((inputs & ((inputs & mask_of(w)) != 0 ? perspective : mask_of(line_stipple) - 1)) == 0) {
    return Error{
        ErrorCode::malformed,
        "the hardware hangs unless a fragment shader enables barycentrics, and perspective ones if it takes w"};
  }
  if (shader.launch.parameters.size() > raster::max_attributes)
    return Error{ErrorCode::malformed,
                 fmt::format("a fragment shader has at most {} attributes", raster::max_attributes)};
  for (const Parameter& wanted : shader.launch.parameters) {
    const auto found = std::ranges::find_if(vertex_shader.parameters, [&](const Parameter& given) {
      return given.kind == wanted.kind && given.index == wanted.index;
    });
    sources_.emplace_back();
    if (found != vertex_shader.parameters.end()) {
      sources_.back() = found - vertex_shader.parameters.begin();
    } else if (wanted.kind == Parameter::Kind::primitive_id) {
      return Error{ErrorCode::unsupported,
                   "the fragment shader reads a primitive id that the vertex shader does not export"};
    }
  }
  return shader.load(1, first_vgpr(static_cast<FragmentInput>(fragment_input_count), inputs));
}

/// An attribute that the vertex shader lacks is zeros, as drivers program it.
std::vector<Varying> FragmentStage::varyings_of(const std::array<const ShadedVertex*, 3>& vertices) const {
  std::vector<Varying> varyings(4 * sources_.size());
  for (std::size_t word = 0; word < varyings.size(); ++word) {
    const std::optional<std::size_t> source = sources_[word / 4];
    const Parameter& parameter = shader.launch.parameters[word / 4];
    for (unsigned i = 0; source && i < (parameter.flat && !parameter.per_vertex ? 1U : 3U); ++i) {
      const auto at = [&](unsigned vertex) { return vertices[vertex]->parameters[4 * *source + word % 4]; };
      const Bits64 bits = i == 0 || parameter.per_vertex ? at(i) : difference_of(at(0), at(i), parameter.half);
      varyings[word].values[i] = static_cast<u32>(bits.value);
      varyings[word].undefined[i] = static_cast<u32>(bits.undefined);
    }
  }
  return varyings;
}

Status FragmentStage::shade(const DrawCall& call, const std::array<const ShadedVertex*, 3>& vertices) {
  const auto triangle =
      raster::Triangle::set_up({vertices[0]->placed, vertices[1]->placed, vertices[2]->placed}, draw_);
  if (!triangle) return {};
  call_ = &call;
  while (!primitives_.empty() && (quads_.empty() || quads_.front().primitive != &primitives_.front()))
    primitives_.pop_front();
  const Primitive& primitive = primitives_.emplace_back(Primitive{*triangle, varyings_of(vertices)});
  Status status;
  triangle->for_each_quad(draw_, [&](raster::Quad quad) {
    for (unsigned pixel = 0; pixel < 4 && shader.launch.early_tests; ++pixel)
      raster::test_depth(draw_, *triangle, quad, pixel);
    if (!shader.launch.per_sample && status) status = add({&primitive, quad, std::nullopt});
    for (u32 sample = 0; sample < draw_.samples && shader.launch.per_sample && status; ++sample)
      status = add({&primitive, quad, sample});
  });
  if (quads_.empty() || quads_.back().primitive != &primitive) primitives_.pop_back();
  return status;
}

Status FragmentStage::add(const PendingQuad& quad) {
  if (quad.own().coverage == std::array<u8, 4>{}) return {};
  quads_.push_back(quad);
  return quads_.size() == shader.lanes / 4 ? flush() : Status{};
}

Status FragmentStage::flush() {
  if (quads_.empty()) return {};
  covered_ = 0;
  varyings_ = {};
  primitive_mask_ = parameter_offset;
  for (unsigned i = 0; i < quads_.size(); ++i) {
    varyings_[i] = quads_[i].primitive->varyings.data();
    if (i != 0 && quads_[i].primitive != quads_[i - 1].primitive) primitive_mask_ |= 1U << (15 + i);
    const raster::Quad quad = quads_[i].own();
    for (unsigned pixel = 0; pixel < 4; ++pixel) covered_ |= u64{quad.coverage[pixel] != 0} << (4 * i + pixel);
  }
  Wave& wave = shader.fresh_group().waves.front();
  shader.start(wave, *call_);
  wave.helper_lanes = ~covered_;
  wave.write(Scalar::at(reg::exec, true), {covered_});
  set_sgpr(wave, shader.own_sgpr(), primitive_mask_);
  if (shader.takes_scratch_offset()) set_sgpr(wave, shader.own_sgpr() + 1, wave.scratch_offset());
  start_inputs(wave);
  exports_.reset();
  if (Status status = shader.run_group(); !status) return status;
  write_fragments();
  quads_.clear();
  ++waves_;
  return {};
}

void FragmentStage::start_inputs(Wave& wave) const {
  const u64 lanes = low_bits(4 * quads_.size());
  unsigned next = reg::vgpr(0).index();
  for_each_bit(field(shader.launch.fragment_inputs, 0, fragment_input_count), [&](unsigned index) {
    const auto which = static_cast<FragmentInput>(index);
    std::array<Plane, 3> planes{};
    for (unsigned lane = 0; lane < 4 * quads_.size(); ++lane) {
      const std::array<u32, 3> words = input(which, quads_[lane / 4], lane % 4);
      for (unsigned i = 0; i < 3; ++i) planes[i][lane] = words[i];
    }
    for (unsigned i = 0; i < vgprs_of(which); ++i) wave.write_vector(next++, planes[i], nullptr, lanes);
  });
}

std::array<u32, 3> FragmentStage::input(FragmentInput which, const PendingQuad& pending, unsigned pixel) const {
  using enum FragmentInput;
  const raster::Quad& quad = pending.quad;
  const raster::Triangle& triangle = pending.primitive->triangle;
  const auto bits = [](double value) { return image::float_bits(value); };
  const bool at_centre = which == perspective_center || which == linear_center || which == pull_model;
  const raster::Point point = which == perspective_centroid || which == linear_centroid
                                  ? quad.centroid(pixel, draw_.samples)
                              : pending.sample && !at_centre ? quad.at_sample(pixel, draw_.samples, *pending.sample)
                                                             : quad.centre(pixel);
  if (which < line_stipple) {
    const raster::Weights weights = triangle.at(point);
    const std::array<double, 3>& own = which >= linear_sample ? weights.linear : weights.perspective;
    const double scale = which == pull_model ? weights.inverse_w : 1;
    return {bits(own[1] * scale), bits(own[2] * scale), bits(scale)};
  }
  constexpr u32 triangles = 2;
  switch (which) {
    case x: return {bits(point.x)};
    case y: return {bits(point.y)};
    case z: return {bits(triangle.at(point).depth)};
    case w: return {bits(1 / triangle.at(point).inverse_w)};
    case front_face: return {bits(triangle.faces_front() ? 1 : -1)};
    case ancillary: return {pending.sample.value_or(0) << 8U | triangles};
    case sample_coverage: return {quad.coverage[pixel]};
    case fixed_position: return {(quad.y + pixel / 2) << 16U | (quad.x + pixel % 2)};
    default: return {};
  }
}

void FragmentStage::write_fragments() const {
  for (unsigned i = 0; i < quads_.size(); ++i) {
    raster::Quad quad = quads_[i].own();
    for (unsigned pixel = 0; pixel < 4; ++pixel) exports_.write(4 * i + pixel, quads_[i].primitive->triangle, quad);
  }
}

const QuadVaryings& FragmentStage::varyings(u32 m0, unsigned attribute) {
  if (m0 != primitive_mask_)
    stop(fmt::format("m0 is {:#x}, but the wave's primitive mask is {:#x}", m0, primitive_mask_));
  if (attribute >= sources_.size())
    stop(fmt::format("the shader's description has only {} attributes", sources_.size()));
  return varyings_;
}

std::string FragmentStage::describe_wave(const Wave& /*wave*/) const { return fmt::format("fragment wave {}", waves_); }

std::string FragmentStage::describe_lane(const Wave& /*wave*/, unsigned lane) const {
  if (lane / 4 >= quads_.size()) return {};
  const raster::Quad& quad = quads_[lane / 4].quad;
  return fmt::format(" (pixel {},{})", quad.x + lane % 2, quad.y + lane / 2 % 2);
}

}  // namespace gpuir::sim::amd::detail
