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

template <std::size_t size, class Enum>
constexpr std::string_view name_in(const Names<size>& names, Enum value) {
  const auto index = static_cast<std::size_t>(value);
  return index < size ? names[index] : "?";
}

inline std::string type_name(Type type) {
  std::string text{name_in(scalar_names, scalar_of(type))};
  if (is_vector(type)) text += 'x' + std::to_string(components(type));
  return text;
}

}  // namespace gpuir::ssa::detail
