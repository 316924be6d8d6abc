#pragma once

// The members of a `Kernel`, each once, with its name and its limit. The directives of assembly text and of machine IR
// text, and the shader file, all walk these lists. The file stores members in this order, so changing it, or adding
// one, makes a new version of the file. An added member says which.

#include <bit>
#include <concepts>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "gpuir/core/machine_text/line.hpp"
#include "gpuir/ir3/kernel.hpp"
#include "gpuir/ir3/registers.hpp"
#include "gpuir/ir3/target.hpp"

namespace gpuir::ir3::detail::description {

using gpuir::detail::machine_text::Names;
using gpuir::detail::machine_text::words;

/// A member that is a number from 0 to `most`, or one of `names`.
struct Member {
  constexpr Member(std::string_view name, std::uint32_t most) : name(name), most(most) {}
  constexpr Member(std::string_view name, Names names)
      : name(name), most(static_cast<std::uint32_t>(names.size() - 1)), names(names) {}

  constexpr Member since(std::uint32_t version) const {
    Member later = *this;
    later.first_version = version;
    return later;
  }

  std::string_view name;
  std::uint32_t most;
  Names names{};
  std::uint32_t first_version = 1;  ///< Of the file.
};

inline constexpr auto flag_names = words("off", "on");
inline constexpr auto shader_kind_names = words("compute", "vertex", "fragment");
inline constexpr auto port_names =
    words("unknown", "local_id", "workgroup_id", "attribute", "vertex_id", "instance_id", "barycentrics", "frag_coord",
          "front_face", "position", "point_size", "varying", "color", "depth", "sample_mask", "centroid_barycentrics",
          "sample_barycentrics", "linear_barycentrics", "linear_centroid_barycentrics", "linear_sample_barycentrics",
          "sample_id", "view_index", "clip_distance", "cull_distance", "layer", "viewport", "primitive_id",
          "point_coord", "second_color", "stencil");
inline constexpr auto const_names =
    words("push_constants", "group_count", "base_group", "local_size", "wave_size", "wave_size_log2",
          "constant_data_address", "buffer_address", "buffer_size", "base_instance", "base_vertex", "draw_index");
inline constexpr auto binding_names =
    words("storage_buffer", "uniform_buffer", "storage_image", "sampled_image", "sampler");

inline constexpr std::uint32_t most_fibers = 2048;  ///< In a workgroup.
inline constexpr std::uint32_t most_private_bytes = 1U << 20;
inline constexpr std::uint32_t most_descriptors = 1U << 20;
inline constexpr std::uint32_t most_records = 1U << 16;  ///< In each list.

template <class T, class Plain>
concept Is = std::same_as<std::remove_const_t<T>, Plain>;

/// Each of these calls `visit(member, Member)` for the members that are one number.
void for_each_member(Is<Kernel> auto& kernel, auto&& visit) {
  visit(kernel.kind, {"kind", shader_kind_names});
  visit(kernel.wave_size, {"wave_size", 128});
  visit(kernel.registers, {"registers", reg::general_count / 4});
  visit(kernel.const_length, {"const_length", const_count / 4});
  visit(kernel.branch_stack, {"branch_stack", Target::max_branch_stack});
  visit(kernel.local_bytes, {"local_bytes", Target::local_bytes});
  visit(kernel.private_bytes, {"private_bytes", most_private_bytes});
  visit(kernel.push_constant_bytes, {"push_constant_bytes", const_count * 4});
  visit(kernel.early_preamble, {"early_preamble", flag_names});
  visit(kernel.early_tests, Member{"early_tests", flag_names}.since(2));
  visit(kernel.post_depth_coverage, Member{"post_depth_coverage", flag_names}.since(2));
  visit(kernel.per_sample, Member{"per_sample", flag_names}.since(2));
  visit(kernel.whole_quads, Member{"whole_quads", flag_names}.since(2));
  visit(kernel.kills, Member{"kills", flag_names}.since(2));
  visit(kernel.writes_memory, Member{"writes_memory", flag_names}.since(2));
}

void for_each_member(Is<Port> auto& port, auto&& visit) {
  visit(port.kind, {"kind", port_names});
  visit(port.number, {"register", reg::first_shared + reg::shared_count - 1});
  visit(port.half, {"half", flag_names});
  visit(port.mask, {"mask", 15});
  visit(port.location, {"location", 255});
}

void for_each_member(Is<Varying> auto& varying, auto&& visit) {
  visit(varying.location, {"location", 255});
  visit(varying.packed_location, {"packed_location", 1023});
  visit(varying.mask, {"mask", 15});
  visit(varying.flat, {"flat", flag_names});
  visit(varying.source, Member{"source", port_names}.since(2));
}

void for_each_member(Is<ConstRange> auto& range, auto&& visit) {
  visit(range.kind, {"kind", const_names});
  visit(range.first, {"first", const_count - 1});
  visit(range.words, {"words", const_count});
  visit(range.skipped, {"skipped", most_descriptors});
  visit(range.binding, {"binding", most_records});
}

void for_each_member(Is<Literal> auto& literal, auto&& visit) {
  visit(literal.number, {"const", const_count - 1});
  visit(literal.value, {"value", UINT32_MAX});
}

void for_each_member(Is<Binding> auto& binding, auto&& visit) {
  visit(binding.kind, {"kind", binding_names});
  visit(binding.set, {"set", UINT32_MAX});
  visit(binding.binding, {"binding", UINT32_MAX});
  visit(binding.array_size, {"array_size", most_descriptors});
  visit(binding.base, {"base", 7});
  visit(binding.index, {"index", most_descriptors});
}

/// Calls `visit(list, the name of one of its records)`.
void for_each_list(Is<Kernel> auto& kernel, auto&& visit) {
  visit(kernel.inputs, "input");
  visit(kernel.outputs, "output");
  visit(kernel.varyings, "varying");
  visit(kernel.consts, "consts");
  visit(kernel.literals, "literal");
  visit(kernel.bindings, "binding");
}

// What is wrong beyond the limit of one member; empty if nothing is.
constexpr std::string_view fault_of(const auto& /*record*/) { return ""; }

constexpr std::string_view fault_of(const Port& port) {
  const unsigned end = port.number < reg::first_shared ? reg::general_count : reg::first_shared + reg::shared_count;
  const auto last = port.number + static_cast<unsigned>(std::bit_width(port.mask));
  return last > end ? "the components run past the last register of their file" : "";
}

constexpr std::string_view fault_of(const ConstRange& range) {
  return range.first + range.words > const_count ? "the consts run past c511.w" : "";
}

constexpr std::string_view fault_of_sizes(const Kernel& kernel) {
  if (kernel.wave_size != 64 && kernel.wave_size != 128) return "a wave has 64 or 128 fibers";
  const auto [x, y, z] = kernel.workgroup_size;
  if (x > most_fibers || y > most_fibers || z > most_fibers || std::uint64_t{x} * y * z > most_fibers) {
    return "a workgroup has at most 2048 fibers";
  }
  return x * y * z == 0 && x + y + z != 0 ? "the sizes of a workgroup are all zero, or none is" : "";
}

inline std::string_view fault_of_references(const Kernel& kernel) {
  for (const ConstRange& range : kernel.consts) {
    using enum ConstRange::Kind;
    if ((range.kind == buffer_address || range.kind == buffer_size) && range.binding >= kernel.bindings.size()) {
      return "a range of consts names a binding that is not in the list";
    }
  }
  return "";
}

}  // namespace gpuir::ir3::detail::description
