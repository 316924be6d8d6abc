// The rules for images, stages and their inputs and outputs. Each function gives the broken rule, or nullptr.
#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include "gpuir/ssa/image.hpp"

namespace gpuir::ssa::detail {

constexpr std::uint16_t legal_parts(Op op) {
  using namespace image_part;
  switch (op) {
    case Op::image_sample: return projector | compare | bias | lod | min_lod | offsets | gradients | sparse;
    case Op::image_gather: return compare | lod | offsets | sparse;
    case Op::image_load: return lod | sample | sparse;
    case Op::image_store: return lod | sample;
    case Op::image_atomic:
    case Op::image_swap: return sample;
    case Op::image_size: return lod;
    default: return 0;
  }
}

inline const char* image_kind_fault(const Interface& interface, const Image& image, const Instruction& instruction) {
  const Op op = instruction.op;
  const bool has_levels = !image.multisampled && image.dimension != Dimension::buffer;
  if (uses_sampler(op)) {
    if (instruction.sampler() >= interface.samplers.size()) return "its sampler is not declared";
    if (image.storage || !has_levels) return "storage images, multisampled ones and texel buffers cannot be sampled";
  }
  if (has(op, trait::effect) && !image.storage) return "only a storage image can be written";
  if (op == Op::image_gather && image.dimension != Dimension::d2 && image.dimension != Dimension::cube) {
    return "it needs a 2D or cube image";
  }
  if (op == Op::image_samples && !image.multisampled) return "it needs a multisampled image";
  if (!has_levels && (op == Op::image_levels || (instruction.parts() & image_part::lod) != 0)) {
    return "multisampled images and texel buffers have no levels";
  }
  return nullptr;
}

inline const char* image_parts_fault(const Image& image, const Instruction& instruction) {
  using namespace image_part;
  const unsigned parts = instruction.parts();
  const unsigned legal = legal_parts(instruction.op);
  const bool is_cube = image.dimension == Dimension::cube;
  if ((parts & ~legal) != 0) return "it has an optional operand that does not apply to it";
  if (std::popcount(parts & (bias | lod | gradients)) > 1) return "it can have only one of bias, lod and gradients";
  if ((parts & lod) != 0 && (parts & min_lod) != 0) return "it cannot have both lod and min_lod";
  if ((parts & sample) != (image.multisampled ? legal & sample : 0)) {
    return "it takes a sample if, and only if, its image is multisampled";
  }
  if ((parts & projector) != 0 && (is_cube || image.layered)) return "cubes and layered images have no projection";
  if ((parts & offsets) != 0 && is_cube) return "cubes have no offsets";
  if ((parts & compare) != 0 && image.dimension == Dimension::d3) return "3D images have no depth to compare with";
  return nullptr;
}

inline const char* image_result_fault(const Image& image, const Instruction& instruction) {
  const Op op = instruction.op;
  const Combine how = instruction.combine();
  if (op == Op::image_atomic && (how == Combine::mul || how == Combine::fmul || how > Combine::exchange)) {
    return "an atomic can add, exchange, take a minimum or maximum, or do a bit operation";
  }
  if (!has_channels(op)) return nullptr;
  const bool is_single = (instruction.parts() & image_part::compare) != 0 || bits(instruction.type) == 64;
  const unsigned available = op == Op::image_size ? size_channels(image) : op == Op::image_lod ? 2 : is_single ? 1 : 4;
  if (instruction.channels() == 0 || instruction.channels() >> available != 0) return "it has no such channels";
  if (op == Op::image_gather && !std::has_single_bit(instruction.channels())) return "it gathers one channel";
  if (components(instruction.type) != result_components(instruction)) {
    return "its type needs a component for each channel or gathered texel, and one more if it is sparse";
  }
  const bool is_sparse = (instruction.parts() & image_part::sparse) != 0;
  return is_sparse && bits(instruction.type) == 16 ? "a sparse result cannot be of 16 bits" : nullptr;
}

inline const char* image_operand_fault(const Function& function, const Instruction& instruction) {
  const ImageOperands in = image_operands(function, instruction);
  // Whether all that are present have the same type: b32, or else `other`.
  const auto agree = [&](std::initializer_list<Value> values, Type other) {
    Type type = Type::none;
    for (const Value value : values) {
      if (value && type == Type::none) type = function.type(value);
      if (value && (function.type(value) != type || (type != Type::b32 && type != other))) return false;
    }
    return true;
  };
  if (!agree({in.element, in.sampler_element, in.compare, in.offsets[0], in.offsets[1], in.offsets[2]}, Type::b32)) {
    return "its elements, offsets and depth to compare with must be b32";
  }
  const auto [x, y, z] = in.coordinates;
  if (!agree({x, y, z, in.layer, in.projector, in.bias, in.lod, in.min_lod, in.sample}, Type::b16) ||
      !agree({in.ddx[0], in.ddx[1], in.ddx[2], in.ddy[0], in.ddy[1], in.ddy[2]}, Type::b16)) {
    return "its addresses must be all b32 or all b16, and so must its gradients";
  }
  const Interface& interface = function.interface;
  if (function.constant(in.element) >= interface.images[instruction.index].array_size ||
      (in.sampler_element &&
       function.constant(in.sampler_element) >= interface.samplers[instruction.sampler()].array_size)) {
    return "its array of images or samplers has no such element";
  }
  if (!in.data) return nullptr;
  const Type data = function.type(in.data);
  if (instruction.op == Op::image_store) {
    const bool fits = (bits(data) == 16 || bits(data) == 32) && components(data) <= 4;
    return fits || data == Type::b64 ? nullptr : "it stores up to four b16s or b32s, or a b64";
  }
  const bool matches = data == instruction.type && (!in.expected || function.type(in.expected) == data);
  return matches ? nullptr : "its data must have the type of its result";
}

inline const char* image_fault(const Function& function, const Instruction& instruction) {
  if (instruction.index >= function.interface.images.size()) return "its image is not declared";
  const Image& image = function.interface.images[instruction.index];
  if (const char* fault = image_kind_fault(function.interface, image, instruction)) return fault;
  if (const char* fault = image_parts_fault(image, instruction)) return fault;
  if (const char* fault = image_result_fault(image, instruction)) return fault;
  unsigned count = 0;
  ImageOperands unused;
  for_each_image_operand(image, instruction, unused, [&](Value&) { ++count; });
  if (instruction.operand_count != count) return "the number of its operands does not suit its image and options";
  return image_operand_fault(function, instruction);
}

constexpr const char* system_value_fault(Stage stage, const Instruction& instruction) {
  using enum SystemValue;
  if (instruction.index > static_cast<unsigned>(patch_id)) return "its value is unknown";
  const SystemValue value = instruction.system_value();
  if (instruction.type != (value == front_facing ? Type::b1 : Type::b32)) {
    return "its type must be b32, or b1 for `front_facing`";
  }
  const Stage owner = value >= tess_u ? Stage::driver : value >= frag_x ? Stage::fragment : Stage::vertex;
  return stage == owner || (value == view_index && stage == Stage::fragment) ? nullptr : "this stage has no such value";
}

inline const char* slot_fault(const Interface& interface, const Instruction& instruction, Type t) {
  const Op op = instruction.op;
  const std::vector<Varying>& declared = op == Op::output ? interface.outputs : interface.inputs;
  const Varying* varying = instruction.index < slot_count ? find_varying(declared, instruction.slot()) : nullptr;
  if (varying == nullptr || instruction.immediate >= 4 || (varying->components >> instruction.immediate & 1U) == 0) {
    return "its component is not declared";
  }
  if (varying->type != t) return "its slot has another type";
  if (op == Op::output) return nullptr;
  if (op == Op::input_at_vertex && instruction.variant >= 3) return "its vertex must be 0, 1 or 2";
  const Interpolation how = interface.stage == Stage::fragment ? varying->interpolation : Interpolation::flat;
  const Op reader = how == Interpolation::flat         ? Op::input
                    : how == Interpolation::per_vertex ? Op::input_at_vertex
                                                       : Op::interpolate;
  return op == reader ? nullptr : "its input is declared with another interpolation";
}

inline const char* hardware_fault(const Function& function, const Instruction& instruction) {
  const std::uint32_t index = instruction.index;
  switch (instruction.op) {
    case Op::masked_swizzle: return index < 0x8000 ? nullptr : "its pattern has 15 bits";
    case Op::input_sgpr:
    case Op::input_vgpr: return index < 64 ? nullptr : "its register must be below 64";
    case Op::export_:
      return index < 64 && instruction.channels() < 16 && instruction.immediate <= 1
                 ? nullptr
                 : "its target must be below 64, and it has four channels";
    case Op::ring_load:
    case Op::ring_store: {
      const Type data =
          instruction.op == Op::ring_load ? instruction.type : function.type(function.operands(instruction).back());
      return index <= 1 && components(data) <= 4 ? nullptr : "it moves up to four words, with or without an index";
    }
    default: return index < 4 ? nullptr : "its stream must be below 4";
  }
}

constexpr const char* stage_fault(Stage stage, const Instruction& instruction) {
  const Op op = instruction.op;
  if (op >= Op::input_sgpr && op <= Op::ring_store)
    return stage == Stage::driver ? nullptr : "it needs the stage `driver`";
  switch (op) {
    case Op::local_id:
    case Op::workgroup_id:
    case Op::workgroup_count:
    case Op::barrier:
      return stage == Stage::compute || stage == Stage::driver ? nullptr : "this stage has no workgroups";
    case Op::shuffle:
    case Op::masked_swizzle: return nullptr;
    case Op::sample_position:
    case Op::demote:
    case Op::is_helper: return stage == Stage::fragment ? nullptr : "it needs a fragment shader";
    default:
      return stage == Stage::fragment || !needs_helpers(instruction)
                 ? nullptr
                 : "only a fragment shader has derivatives, and so an implicit level of detail";
  }
}

template <class Resource>
bool have_distinct_bindings(const std::vector<Resource>& resources) {
  std::vector<std::uint64_t> keys;
  keys.reserve(resources.size());
  for (const Resource& resource : resources) keys.push_back(std::uint64_t{resource.set} << 32U | resource.binding);
  std::sort(keys.begin(), keys.end());
  return std::adjacent_find(keys.begin(), keys.end()) == keys.end();
}

template <class Resource>
const char* descriptor_fault(const std::vector<Resource>& resources) {
  std::uint64_t elements = 0;
  for (const Resource& resource : resources) {
    if (resource.array_size == 0) return "an array of images or samplers needs at least one element";
    elements += resource.array_size;
  }
  if (elements > limits::images) return "a shader may have at most 4096 images and 4096 samplers";
  return have_distinct_bindings(resources) ? nullptr : "two images, or two samplers, have the same set and binding";
}

constexpr bool stage_has_slot(Stage stage, bool is_output, Slot slot) {
  if (stage != Stage::vertex && stage != Stage::fragment) return false;
  if (stage == Stage::vertex) return is_output ? slot <= Slot::viewport : is_location(slot);
  if (is_output) return slot < location(8) || (slot >= Slot::second_color && slot <= Slot::sample_mask);
  return is_location(slot) || (slot >= Slot::clip_low && slot <= Slot::point_coord);
}

constexpr unsigned slot_components(Slot slot) {
  if (slot <= Slot::position || (slot >= Slot::clip_low && slot <= Slot::cull_high) || slot == Slot::second_color)
    return 4;
  return slot == Slot::point_coord ? 2 : 1;
}

inline const char* varyings_fault(Stage stage, bool is_output, const std::vector<Varying>& varyings) {
  for (std::size_t i = 0; i < varyings.size(); ++i) {
    const Varying& varying = varyings[i];
    if (!stage_has_slot(stage, is_output, varying.slot)) return "this stage has no such input or output";
    if (i != 0 && varyings[i - 1].slot >= varying.slot)
      return "inputs and outputs must stand in the order of their slots, each once";
    if (varying.components == 0 || varying.components >> slot_components(varying.slot) != 0) {
      return "an input or output has no components, or more than its slot";
    }
    const bool may_be_narrow = is_location(varying.slot) || varying.slot == Slot::second_color;
    if (varying.type != Type::b32 && (varying.type != Type::b16 || !may_be_narrow)) {
      return "an input or output is b32, or b16 if it is not built in";
    }
    if (stage == Stage::fragment && !is_output && varying.numbers != Numbers::float_ &&
        varying.interpolation < Interpolation::flat) {
      return "only floats can be interpolated";
    }
  }
  return nullptr;
}

inline const char* graphics_fault(const Interface& interface) {
  if (interface.stage > Stage::driver) return "the stage is unknown";
  const bool has_workgroups = interface.stage == Stage::compute || interface.stage == Stage::driver;
  if (!has_workgroups &&
      (interface.shared_bytes != 0 || interface.workgroup_size != std::array<std::uint32_t, 3>{1, 1, 1})) {
    return "vertex and fragment shaders have no workgroup, and no shared memory";
  }
  for (const Image& image : interface.images) {
    if (image.dimension > Dimension::buffer || (image.multisampled && image.dimension != Dimension::d2) ||
        (image.layered && (image.dimension == Dimension::d3 || image.dimension == Dimension::buffer))) {
      return "only 2D images can be multisampled, and only 1D, 2D and cube images layered";
    }
  }
  for (const char* fault : {descriptor_fault(interface.images), descriptor_fault(interface.samplers),
                            varyings_fault(interface.stage, false, interface.inputs),
                            varyings_fault(interface.stage, true, interface.outputs)}) {
    if (fault != nullptr) return fault;
  }
  return nullptr;
}

}  // namespace gpuir::ssa::detail
