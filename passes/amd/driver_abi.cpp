#include "gpuir/passes/amd/driver_abi.hpp"

#include <algorithm>
#include <string>
#include <tuple>

#include "gpuir/amd/shader_fields.hpp"

namespace gpuir::amd::detail {
namespace driver_abi {
namespace {

using Kind = UserData::Kind;

constexpr unsigned merged_system_sgprs = 8;

Error bad_abi(const std::string& what) { return {ErrorCode::malformed, "the driver's ABI " + what}; }

ShaderStage default_stage(ssa::Stage stage, const Target& target) {
  if (stage == ssa::Stage::compute) return ShaderStage::compute;
  if (stage == ssa::Stage::fragment) return ShaderStage::fragment;
  if (target.generation >= Generation::gfx10) return ShaderStage::ngg;
  return stage == ssa::Stage::vertex ? ShaderStage::vertex : ShaderStage::geometry;
}

bool has_stage(const Target& target, ShaderStage stage) {
  if (stage == ShaderStage::compute) return true;
  if (!target.has(Feature::graphics)) return false;
  switch (stage) {
    case ShaderStage::vertex:
    case ShaderStage::geometry: return target.generation < Generation::gfx11;
    case ShaderStage::ngg: return target.generation >= Generation::gfx10;
    case ShaderStage::local:
    case ShaderStage::export_: return target.generation < Generation::gfx9;
    default: return true;
  }
}

bool can_run(ShaderStage hardware, ssa::Stage stage) {
  switch (stage) {
    case ssa::Stage::compute: return hardware == ShaderStage::compute;
    case ssa::Stage::vertex: return hardware == ShaderStage::vertex || hardware == ShaderStage::ngg;
    case ssa::Stage::fragment: return hardware == ShaderStage::fragment;
    default: return hardware != ShaderStage::compute && hardware != ShaderStage::fragment;
  }
}

Status check_stage(ShaderStage hardware, ssa::Stage stage, const Target& target) {
  if (hardware > ShaderStage::geometry) return bad_abi("names an unknown stage");
  const std::string name{shader_fields::stages[static_cast<std::size_t>(hardware)]};
  if (!has_stage(target, hardware))
    return Error{ErrorCode::unsupported, std::string{target.name} + " has no " + name + " stage"};
  if (!can_run(hardware, stage))
    return Error{ErrorCode::unsupported, "this shader cannot run in the " + name + " stage"};
  return {};
}

unsigned scratch_dwords(const Target& target) {
  return target.has(Feature::architected_flat_scratch) ? 0 : target.has(Feature::global) ? 2 : 4;
}

unsigned first_user_sgpr(ShaderStage stage, const Target& target) {
  return is_merged(stage, target) ? merged_system_sgprs : 0;
}

constexpr bool is_pointer(Kind kind) { return kind <= Kind::sample_positions; }

std::vector<UserData> default_user_data(ShaderStage hardware, ssa::Stage stage, const Target& target) {
  std::vector<UserData> all;
  if (scratch_dwords(target) != 0) all.push_back({Kind::scratch, 0, 0, scratch_dwords(target)});
  std::uint32_t next = std::max(first_user_sgpr(hardware, target), scratch_dwords(target));
  const auto add = [&](Kind kind, std::uint32_t index = 0) {
    next += all.emplace_back(UserData{kind, index, next, is_pointer(kind) ? 2U : 1U}).dwords;
  };
  add(Kind::descriptors);
  add(Kind::push_constants);
  if (stage == ssa::Stage::compute) {
    for (std::uint32_t axis = 0; axis < 3; ++axis) add(Kind::workgroup_count, axis);
  } else if (stage == ssa::Stage::fragment) {
    add(Kind::sample_positions);
    add(Kind::view_index);
  } else if (stage == ssa::Stage::vertex) {
    add(Kind::vertex_buffers);
    if (target.generation >= Generation::gfx11) add(Kind::attribute_ring);
    for (const Kind kind : {Kind::base_vertex, Kind::base_instance, Kind::draw_index, Kind::view_index}) add(kind);
  }
  return all;
}

/// Gives the count of user SGPRs.
Result<std::uint32_t> check_user_data(const Shader& shader, const Target& target) {
  const unsigned first = first_user_sgpr(shader.stage, target);
  const unsigned most = target.generation >= Generation::gfx9 && shader.stage != ShaderStage::compute ? 32 : 16;
  std::uint64_t taken = 0;
  std::uint32_t end = first;
  for (const UserData& data : shader.user_data) {
    if (data.kind > Kind::scratch) return bad_abi("has user data of an unknown kind");
    const std::string name =
        "`" + std::string{shader_fields::user_data_kinds[static_cast<std::size_t>(data.kind)]} + "`";
    if (data.kind == Kind::scratch) {
      if (data.sgpr != 0 || data.dwords != scratch_dwords(target) || data.dwords == 0 || data.index >= first + most + 8)
        return bad_abi("must have `scratch` in s[0:3] before GFX9, in s[0:1] up to GFX10.3, and not at all later");
    } else if (data.dwords != 1 && (data.dwords != 2 || !is_pointer(data.kind))) {
      return bad_abi("must give " + name + (is_pointer(data.kind) ? " one SGPR or two" : " one SGPR"));
    } else if (data.sgpr < first || data.sgpr > first + most - data.dwords) {
      return bad_abi("must put " + name + " within s" + std::to_string(first) + " to s" +
                     std::to_string(first + most - 1));
    }
    const std::uint64_t sgprs = ((std::uint64_t{1} << data.dwords) - 1) << data.sgpr;
    if ((taken & sgprs) != 0) return bad_abi("puts " + name + " in an SGPR that is taken");
    taken |= sgprs;
    end = std::max(end, data.sgpr + data.dwords);
  }
  return end - first;
}

/// Where the hardware puts the wave's scratch offset: after the stage's own SGPRs, without streamout.
unsigned scratch_offset_sgpr(const Shader& shader, const Target& target) {
  constexpr unsigned in_merged_stage = 5;
  if (is_merged(shader.stage, target)) return in_merged_stage;
  const unsigned end = end_of_user_sgprs(shader, target);
  switch (shader.stage) {
    case ShaderStage::compute: return end + 3;
    case ShaderStage::hull:
    case ShaderStage::geometry: return end + 2;
    case ShaderStage::fragment:
    case ShaderStage::export_: return end + 1;
    default: return end;
  }
}

auto key_of(const DescriptorPlace& place) { return std::tuple{place.set, place.binding, place.kind}; }

std::vector<DescriptorPlace> declared_descriptors(const ssa::Interface& interface) {
  std::vector<DescriptorPlace> places;
  const auto add = [&](DescriptorPlace::Kind kind, const auto& resource) {
    places.push_back({kind, resource.set, resource.binding, resource.array_size});
  };
  for (const ssa::Buffer& buffer : interface.buffers) add(DescriptorPlace::Kind::buffer, buffer);
  for (const ssa::Image& image : interface.images) add(descriptor_kind(image), image);
  for (const ssa::Sampler& sampler : interface.samplers) add(DescriptorPlace::Kind::sampler, sampler);
  return places;
}

void pack_descriptors(std::vector<DescriptorPlace>& places) {
  std::uint32_t end = 0;
  for (DescriptorPlace& place : places) {
    place.stride = descriptor_dwords(place.kind) * 4;
    place.offset = end;
    end += place.stride * place.count;
  }
}

Status check_descriptors(const std::vector<DescriptorPlace>& places) {
  for (std::size_t i = 0; i < places.size(); ++i) {
    const DescriptorPlace& place = places[i];
    const char* fault = nullptr;
    if (place.kind > DescriptorPlace::Kind::sampler) fault = " an unknown kind";
    if (i != 0 && key_of(places[i - 1]) == key_of(place)) fault = " twice";
    if (place.offset % 4 != 0 || place.stride % 4 != 0) fault = " an offset or stride that is no multiple of 4";
    if (place.count == 0 || place.offset + std::uint64_t{place.stride} * place.count > INT32_MAX)
      fault = " no element, or one beyond 2 GiB";
    if (fault != nullptr)
      return bad_abi("gives binding " + std::to_string(place.set) + ':' + std::to_string(place.binding) + fault);
  }
  return {};
}

Status check_formats(const DriverAbi& abi, const Target& target) {
  constexpr std::uint32_t largest_offset = 4095 - 16;
  constexpr std::uint32_t most_bindings = 1024;
  std::uint32_t locations = 0;
  for (const VertexAttribute& attribute : abi.attributes) {
    const std::string name = "attribute " + std::to_string(attribute.location);
    if (attribute.location >= ssa::max_locations || (locations >> attribute.location & 1) != 0)
      return bad_abi("has " + name + "; each location below 32 may stand once");
    locations |= 1U << attribute.location;
    if (attribute.offset > largest_offset || attribute.binding >= most_bindings)
      return bad_abi("must give " + name + " an offset up to 4079, and a binding below 1024");
    // GFX10 has each format that means anything, and GFX11 dropped a few.
    const BufferFormat format{attribute.data_format, attribute.number_format};
    if (format.data != DataFormat::invalid &&
        (format.number > NumberFormat::floating || !pack_buffer_format(format, gfx1030) ||
         !pack_buffer_format(format, target)))
      return bad_abi("gives " + name + " a format that " + std::string{target.name} + " lacks");
  }
  const auto is_unknown = [](ExportFormat format) { return format > ExportFormat::abgr32; };
  if (abi.color_formats.size() > 8 || std::ranges::any_of(abi.color_formats, is_unknown))
    return bad_abi("may give a known format to each of 8 colour targets");
  return {};
}

}  // namespace
}  // namespace driver_abi

Result<Shader> plan_shader(const ssa::Interface& interface, const Target& target, const DriverAbi& abi) {
  using namespace driver_abi;
  Shader shader{.stage = default_stage(interface.stage, target), .address_high = abi.address_high};
  if (abi.stage && interface.stage != ssa::Stage::fragment) shader.stage = *abi.stage;
  if (Status status = check_stage(shader.stage, interface.stage, target); !status) return status.errors();
  if (Status status = check_formats(abi, target); !status) return status.errors();

  shader.user_data = abi.user_data.empty() ? default_user_data(shader.stage, interface.stage, target) : abi.user_data;
  const Result<std::uint32_t> count = check_user_data(shader, target);
  if (!count) return count.errors();
  shader.user_sgprs = *count;
  for (UserData& data : shader.user_data) {
    if (data.kind != UserData::Kind::scratch) continue;
    const unsigned usual = scratch_offset_sgpr(shader, target);
    if (data.index == 0) data.index = usual;
    if (is_merged(shader.stage, target) ? data.index != usual : data.index < end_of_user_sgprs(shader, target))
      return bad_abi("names an SGPR for the scratch offset that the hardware cannot put it in");
  }

  shader.descriptors = abi.descriptors.empty() ? declared_descriptors(interface) : abi.descriptors;
  std::ranges::sort(shader.descriptors, {}, key_of);
  if (abi.descriptors.empty()) pack_descriptors(shader.descriptors);
  if (Status status = check_descriptors(shader.descriptors); !status) return status.errors();
  return shader;
}

const UserData* find_user_data(const Shader& shader, UserData::Kind kind, std::uint32_t index) {
  for (const UserData& data : shader.user_data) {
    if (data.kind == kind && (data.index == index || kind == UserData::Kind::scratch)) return &data;
  }
  return nullptr;
}

const DescriptorPlace* find_descriptor(const Shader& shader, DescriptorPlace::Kind kind, std::uint32_t set,
                                       std::uint32_t binding) {
  const std::tuple key{set, binding, kind};
  const auto found = std::ranges::lower_bound(shader.descriptors, key, {}, driver_abi::key_of);
  return found != shader.descriptors.end() && driver_abi::key_of(*found) == key ? &*found : nullptr;
}

unsigned end_of_user_sgprs(const Shader& shader, const Target& target) {
  return driver_abi::first_user_sgpr(shader.stage, target) + shader.user_sgprs;
}

}  // namespace gpuir::amd::detail
