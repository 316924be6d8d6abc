// The words of the text form, each list in the order of its enumeration.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "gpuir/ssa/function.hpp"

namespace gpuir::ssa::detail {

template <std::size_t size>
using Names = std::array<std::string_view, size>;

inline constexpr std::string_view text_magic = "gpuir ssa";
inline constexpr unsigned text_version = 1;

inline constexpr Names<6> scalar_names{"none", "b1", "b8", "b16", "b32", "b64"};
inline constexpr Names<6> space_names{"buffer", "push_constant", "shared", "private", "constant", "global"};
inline constexpr Names<14> combine_names{"add", "min_u", "min_s", "max_u", "max_s", "and",  "or",
                                         "xor", "fadd",  "fmin",  "fmax",  "mul",   "fmul", "exchange"};
inline constexpr Names<3> reach_names{"subgroup", "workgroup", "device"};
inline constexpr Names<3> axis_names{"x", "y", "z"};
inline constexpr Names<5> hint_names{"", "flatten", "dont_flatten", "unroll", "dont_unroll"};
inline constexpr Names<8> flag_names{"precise", "read_only", "coherent",      "volatile",
                                     "acquire", "release",   "orders_shared", "orders_global"};
inline constexpr Names<3> float_names{"float16", "float32", "float64"};
inline constexpr Names<3> denormal_names{"", "preserve_denormals", "flush_denormals"};
inline constexpr Names<3> rounding_names{"", "nearest_even", "toward_zero"};
inline constexpr Names<4> stage_names{"compute", "vertex", "fragment", "driver"};
inline constexpr Names<3> numbers_names{"float", "unsigned", "signed"};
inline constexpr Names<5> dimension_names{"1d", "2d", "3d", "cube", "buffer"};
inline constexpr Names<4> interpolation_names{"smooth", "linear", "flat", "per_vertex"};
inline constexpr Names<4> depth_bound_names{"", "depth_greater", "depth_less", "depth_unchanged"};
inline constexpr std::string_view channel_letters = "xyzw";
/// From `Slot::position` on.
inline constexpr Names<slot_count - max_locations> slot_names{
    "position", "point_size",   "shading_rate", "clip_low",     "clip_high", "cull_low", "cull_high",  "layer",
    "viewport", "primitive_id", "point_coord",  "second_color", "depth",     "stencil",  "sample_mask"};
inline constexpr Names<9> image_part_names{"projector", "compare", "bias",      "lod",   "min_lod",
                                           "sample",    "offsets", "gradients", "sparse"};
inline constexpr Names<29> system_value_names{"view_index",
                                              "base_vertex",
                                              "base_instance",
                                              "draw_index",
                                              "vertex_index",
                                              "instance_index",
                                              "frag_x",
                                              "frag_y",
                                              "frag_z",
                                              "frag_w",
                                              "front_facing",
                                              "sample_id",
                                              "sample_mask",
                                              "shading_rate",
                                              "smooth_center_i",
                                              "smooth_center_j",
                                              "smooth_centroid_i",
                                              "smooth_centroid_j",
                                              "smooth_sample_i",
                                              "smooth_sample_j",
                                              "linear_center_i",
                                              "linear_center_j",
                                              "linear_centroid_i",
                                              "linear_centroid_j",
                                              "linear_sample_i",
                                              "linear_sample_j",
                                              "tess_u",
                                              "tess_v",
                                              "patch_id"};

template <std::size_t size, class Enum>
constexpr std::string_view name_in(const Names<size>& names, Enum value) {
  const auto index = static_cast<std::size_t>(value);
  return index < size ? names[index] : "?";
}

inline std::string slot_name(Slot slot) {
  const auto number = static_cast<unsigned>(slot);
  return is_location(slot) ? "location=" + std::to_string(number)
                           : std::string{name_in(slot_names, number - max_locations)};
}

inline std::string type_name(Type type) {
  std::string text{name_in(scalar_names, scalar_of(type))};
  if (is_vector(type)) text += 'x' + std::to_string(components(type));
  return text;
}

}  // namespace gpuir::ssa::detail
