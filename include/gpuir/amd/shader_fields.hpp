// The names of a shader's properties, which machine IR text and shader files share.
#pragma once

#include <array>
#include <concepts>
#include <span>
#include <string_view>
#include <type_traits>

#include "gpuir/amd/shader.hpp"

namespace gpuir::amd::detail::shader_fields {

using Names = std::span<const std::string_view>;

inline constexpr auto stages =
    std::to_array<std::string_view>({"compute", "vertex", "ngg", "fragment", "local", "hull", "export", "geometry"});
inline constexpr auto user_data_kinds = std::to_array<std::string_view>(
    {"descriptors", "push_constants", "vertex_buffers", "attribute_ring", "sample_positions", "base_vertex",
     "base_instance", "draw_index", "view_index", "push_constant", "workgroup_count", "scratch"});
inline constexpr auto descriptor_kinds =
    std::to_array<std::string_view>({"buffer", "texel_buffer", "image", "sampler"});
inline constexpr auto parameter_kinds = std::to_array<std::string_view>(
    {"location", "clip_distances", "layer", "viewport_index", "primitive_id", "point_coord"});
inline constexpr auto data_formats = std::to_array<std::string_view>(
    {"invalid", "b8", "b16", "b8_8", "b32", "b16_16", "b10_11_11", "b11_11_10", "b10_10_10_2", "b2_10_10_10",
     "b8_8_8_8", "b32_32", "b16_16_16_16", "b32_32_32", "b32_32_32_32"});
inline constexpr auto number_formats =
    std::to_array<std::string_view>({"unorm", "snorm", "uscaled", "sscaled", "uint", "sint", "snorm_ogl", "float"});
inline constexpr auto export_formats = std::to_array<std::string_view>(
    {"zero", "r32", "gr32", "ar32", "fp16", "unorm16", "snorm16", "uint16", "sint16", "abgr32"});

template <class Given, class Record>
concept Is = std::same_as<std::remove_const_t<Given>, Record>;

// Each calls `visit(name, member, names of its values)` for the members that are one number, flag or enumerator.

void for_each_field(Is<UserData> auto& data, auto visit) {
  visit("kind", data.kind, user_data_kinds);
  visit("index", data.index, Names{});
  visit("sgpr", data.sgpr, Names{});
  visit("dwords", data.dwords, Names{});
}

void for_each_field(Is<DescriptorPlace> auto& place, auto visit) {
  visit("kind", place.kind, descriptor_kinds);
  visit("set", place.set, Names{});
  visit("binding", place.binding, Names{});
  visit("count", place.count, Names{});
  visit("table", place.table, Names{});
  visit("offset", place.offset, Names{});
  visit("stride", place.stride, Names{});
}

void for_each_field(Is<VertexAttribute> auto& attribute, auto visit) {
  visit("location", attribute.location, Names{});
  visit("binding", attribute.binding, Names{});
  visit("offset", attribute.offset, Names{});
  visit("data_format", attribute.data_format, data_formats);
  visit("number_format", attribute.number_format, number_formats);
  visit("bgra", attribute.bgra, Names{});
  visit("per_instance", attribute.per_instance, Names{});
  visit("divisor", attribute.divisor, Names{});
}

void for_each_field(Is<Parameter> auto& parameter, auto visit) {
  visit("kind", parameter.kind, parameter_kinds);
  visit("index", parameter.index, Names{});
  visit("flat", parameter.flat, Names{});
  visit("per_vertex", parameter.per_vertex, Names{});
  visit("half", parameter.half, Names{});
}

void for_each_field(Is<Shader> auto& shader, auto visit) {
  visit("stage", shader.stage, stages);
  visit("user_sgprs", shader.user_sgprs, Names{});
  visit("address_high", shader.address_high, Names{});
  visit("input_vgprs", shader.input_vgprs, Names{});
  visit("position_exports", shader.position_exports, Names{});
  visit("writes_point_size", shader.writes_point_size, Names{});
  visit("writes_shading_rate", shader.writes_shading_rate, Names{});
  visit("writes_layer", shader.writes_layer, Names{});
  visit("writes_viewport_index", shader.writes_viewport_index, Names{});
  visit("clip_distances", shader.clip_distances, Names{});
  visit("cull_distances", shader.cull_distances, Names{});
  visit("fragment_inputs", shader.fragment_inputs, Names{});
  visit("color_formats", shader.color_formats, Names{});
  visit("color_masks", shader.color_masks, Names{});
  visit("depth_format", shader.depth_format, export_formats);
  visit("dual_source", shader.dual_source, Names{});
  visit("writes_depth", shader.writes_depth, Names{});
  visit("conservative_depth", shader.conservative_depth, Names{});
  visit("writes_stencil", shader.writes_stencil, Names{});
  visit("writes_sample_mask", shader.writes_sample_mask, Names{});
  visit("kills", shader.kills, Names{});
  visit("writes_memory", shader.writes_memory, Names{});
  visit("early_tests", shader.early_tests, Names{});
  visit("post_depth_coverage", shader.post_depth_coverage, Names{});
  visit("per_sample", shader.per_sample, Names{});
}

/// Calls `visit(name, vector)` for each list of records.
void for_each_list(Is<Shader> auto& shader, auto visit) {
  visit("user_data", shader.user_data);
  visit("descriptor", shader.descriptors);
  visit("parameter", shader.parameters);
  visit("attribute", shader.attributes);
}

}  // namespace gpuir::amd::detail::shader_fields
