#include "gpuir/passes/amd/isel/inputs.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <string>
#include <utility>

#include "gpuir/passes/amd/abi.hpp"
#include "gpuir/passes/amd/isel/access.hpp"

namespace gpuir::amd::detail {

using ssa::Op;

namespace {

// Arguments are loaded at the start, in few wide loads, as far as they lie within reach and leave SGPRs for the rest.
constexpr std::uint32_t preload_reach = 256;
constexpr std::uint32_t widest_load = 16;

std::vector<std::size_t> in_binding_order(const auto& resources) {
  std::vector<std::size_t> order(resources.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair{resources[i].set, resources[i].binding}; });
  return order;
}

std::string place_name(const auto& resource, std::uint32_t element) {
  std::string place = std::to_string(resource.set) + '.' + std::to_string(resource.binding);
  if (resource.array_size > 1) place += '.' + std::to_string(element);
  return place;
}

/// Adds a pointer to each descriptor at `end`, and gives where those of each resource start.
std::vector<std::uint32_t> add_descriptor_pointers(std::vector<KernelArgument>& arguments, const auto& resources,
                                                   const char* prefix, std::uint32_t& end) {
  std::vector<std::uint32_t> offsets(resources.size());
  for (const std::size_t index : in_binding_order(resources)) {
    offsets[index] = end;
    for (std::uint32_t i = 0; i < resources[index].array_size; ++i, end += Inputs::pointer_size)
      arguments.push_back(
          {KernelArgument::Kind::buffer, prefix + place_name(resources[index], i), end, Inputs::pointer_size});
  }
  return offsets;
}

}  // namespace

Inputs::Inputs(Selection& selection, Launch* launch) : s_(selection), launch_(launch) {
  if (launch != nullptr) {
    start_shader();
    return;
  }
  lay_out_arguments();
  start();
  preload();
}

void Inputs::lay_out_arguments() {
  using Kind = KernelArgument::Kind;
  const ssa::Interface& interface = s_.function.interface;
  std::vector<KernelArgument>& arguments = s_.program.kernel.arguments;
  first_element_.resize(interface.buffers.size());
  std::uint32_t elements = 0;
  for (const std::size_t index : in_binding_order(interface.buffers)) {
    const ssa::Buffer& buffer = interface.buffers[index];
    first_element_[index] = elements;
    for (std::uint32_t i = 0; i < buffer.array_size; ++i, ++elements) {
      const std::string place = place_name(buffer, i);
      arguments.push_back({Kind::buffer, "buffer." + place, elements * buffer_stride, 8});
      arguments.push_back({Kind::value, "size." + place, elements * buffer_stride + size_offset, 4});
    }
  }
  descriptors_.resize(elements);

  std::uint32_t end = elements * buffer_stride;
  image_offsets_ = add_descriptor_pointers(arguments, interface.images, "image.", end);
  sampler_offsets_ = add_descriptor_pointers(arguments, interface.samplers, "sampler.", end);
  push_constant_offset_ = (end + buffer_stride - 1) / buffer_stride * buffer_stride;
  if (interface.push_constant_bytes != 0) {
    arguments.push_back({Kind::value, "push_constants", push_constant_offset_, interface.push_constant_bytes});
  }
  workgroup_count_offset_ = (push_constant_offset_ + interface.push_constant_bytes + 7) / 8 * 8;
  std::uint32_t offset = workgroup_count_offset_;
  for (const Kind kind : {Kind::workgroup_count_x, Kind::workgroup_count_y, Kind::workgroup_count_z}) {
    arguments.push_back({kind, "", std::exchange(offset, offset + 4), 4});
  }
}

void Inputs::start() {
  const KernelInputs inputs = kernel_inputs(s_.program);
  local_id_count_ = inputs.local_ids;
  std::vector<Operand> pinned;
  const auto input = [&](Register reg, unsigned dwords) {
    return pinned.emplace_back(s_.program.add_value(physical(reg, dwords).register_class()), reg).value();
  };
  arguments_ = input(inputs.arguments, 2);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (inputs.workgroup_id[axis]) workgroup_ids_[axis] = input(*inputs.workgroup_id[axis], 1);
  }
  for (unsigned axis = 0; axis < (s_.target().has(Feature::packed_thread_ids) ? 1 : inputs.local_ids); ++axis) {
    local_ids_[axis] = input(reg::vgpr(axis), 1);
  }
  std::copy(pinned.begin(), pinned.end(), s_.pseudo(Opcode::p_start, pinned.size(), 0).definitions().begin());
}

void Inputs::start_shader() {
  const Shader& shader = launch_->shader;
  const std::uint32_t words = (s_.function.interface.push_constant_bytes + 3) / 4;
  for (const UserData& data : shader.user_data) {
    if (data.kind != UserData::Kind::push_constant || data.index >= words) continue;
    preloaded_.resize(std::max<std::size_t>(preloaded_.size(), data.index + 1));
    preloaded_[data.index] = launch_->sgpr(data.sgpr);
  }
  if (shader.stage != ShaderStage::compute) return;
  local_id_count_ = kernel_inputs(s_.program).local_ids;
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (!s_.target().has(Feature::architected_sgprs)) workgroup_ids_[axis] = launch_->own_sgpr(axis);
    if (axis < (s_.target().has(Feature::packed_thread_ids) ? 1 : local_id_count_))
      local_ids_[axis] = launch_->vgpr(axis);
  }
}

// An index out of range is undefined, but must not lead the compiler out of its tables.
std::optional<std::uint32_t> Inputs::buffer_slot(std::uint32_t buffer, ssa::Value element) const {
  const std::uint32_t last = s_.function.interface.buffers[buffer].array_size - 1;
  const std::optional<std::uint64_t> index = last == 0 ? 0 : s_.function.constant(element);
  if (!index) return std::nullopt;
  return first_element_[buffer] + static_cast<std::uint32_t>(std::min<std::uint64_t>(*index, last));
}

/// The offset in the arguments of a load of whole words, or of part of one, from a fixed place in the push constants.
std::optional<std::uint32_t> Inputs::push_constant_place(const ssa::Instruction& instruction) const {
  if (instruction.op != Op::load || instruction.space != ssa::Space::push_constant) return std::nullopt;
  const std::uint64_t size = ssa::bytes(instruction.type);
  const std::uint64_t start = s_.function.constant(instruction.args[0]).value_or(UINT32_MAX) + instruction.immediate;
  const bool is_plain = start % 4 == 0 || (!ssa::is_vector(instruction.type) && size < 4 && start % size == 0);
  if (!is_plain || start + size > s_.function.interface.push_constant_bytes) return std::nullopt;
  return push_constant_offset_ + static_cast<std::uint32_t>(start);
}

/// For each word of the arguments, the size of the value that starts there and is used, or 0.
std::vector<std::uint8_t> Inputs::find_needed_words() const {
  std::vector<std::uint8_t> sizes(std::min(workgroup_count_offset_ / 4 + 3, preload_reach));
  // Before GFX10, lane masks take two SGPRs each, and SGPRs cost waves.
  const unsigned most_preloaded = s_.target().generation >= Generation::gfx10 ? 48 : 28;
  unsigned total = 0;
  const auto need = [&](std::uint32_t offset, std::uint8_t dwords) {
    if (offset / 4 + dwords > sizes.size() || sizes[offset / 4] != 0 || total + dwords > most_preloaded) return;
    total += sizes[offset / 4] = dwords;
  };
  for (const ssa::Instruction& instruction : s_.function.instructions) {
    if (instruction.op == Op::workgroup_count) need(workgroup_count_offset_ + instruction.index * 4, 1);
    if (instruction.op < Op::load || instruction.op > Op::buffer_size) continue;
    if (const std::optional<std::uint32_t> place = push_constant_place(instruction)) {
      for (unsigned i = 0; i < word_count(instruction.type); ++i) need(*place + 4 * i, 1);
    }
    const bool asks_size = instruction.op == Op::buffer_size;
    if (instruction.space != ssa::Space::buffer) continue;
    const ssa::Value element = s_.function.operands(instruction)[asks_size ? 0 : 1];
    const std::optional<std::uint32_t> slot = buffer_slot(instruction.index, element);
    if (slot && !asks_size) need(*slot * buffer_stride, 2);
    if (slot && (asks_size || s_.options.robust)) need(*slot * buffer_stride + size_offset, 1);
  }
  return sizes;
}

void Inputs::preload() {
  const std::vector<std::uint8_t> sizes = find_needed_words();
  const auto count = static_cast<std::uint32_t>(sizes.size());
  preloaded_.resize(count);
  for (std::uint32_t first = 0; first < count; ++first) {
    if (sizes[first] == 0) continue;
    std::uint32_t end = first;
    for (std::uint32_t i = first; i < std::min(first + widest_load, count); ++i)
      end = sizes[i] != 0 ? i + sizes[i] : end;
    std::uint32_t dwords = std::bit_ceil(std::min(end - first, widest_load));
    // The load must not pass the end of the arguments, nor start where it would cut a pointer in two.
    std::uint32_t start = first;
    if (first + dwords > count && dwords <= count && first * 4 >= push_constant_offset_) start = count - dwords;
    while (start + dwords > count) dwords /= 2;
    const Operand whole = load_scalar(s_, {arguments_, {}, start * 4}, dwords);
    std::array<Operand, widest_load> parts;
    std::size_t part_count = 0;
    for (std::uint32_t i = start; i < start + dwords; i += parts[part_count++].dwords()) {
      const bool is_wanted = i >= first && sizes[i] != 0;
      parts[part_count] = s_.program.add_value(scalar_class(is_wanted ? sizes[i] : 1));
      if (is_wanted) preloaded_[i] = parts[part_count];
    }
    Instruction& split = s_.pseudo(Opcode::p_split_vector, part_count, 1);
    std::copy_n(parts.begin(), part_count, split.definitions().begin());
    split.operand(0) = whole;
    first = start + dwords - 1;
  }
}

Operand Inputs::argument(std::uint32_t offset, unsigned dwords) {
  if (offset / 4 < preloaded_.size() && !preloaded_[offset / 4].is_none()) return preloaded_[offset / 4];
  return load_scalar(s_, {arguments_, {}, offset}, dwords);
}

bool Inputs::select_push_constant(ssa::Value value) {
  const std::optional<std::uint32_t> place = push_constant_place(s_.function[value]);
  if (!place) return false;
  Words words;
  for (std::uint32_t i = *place / 4; words.size() < word_count(s_.function.type(value)); ++i) {
    if (i >= preloaded_.size() || preloaded_[i].is_none()) return false;
    words.push_back(preloaded_[i]);
  }
  if (*place % 4 == 0) {
    s_.define(value, words);
  } else {
    s_.define(value, Part{words[0], *place % 4});
  }
  return true;
}

Operand Inputs::buffer_descriptor(std::uint32_t slot) {
  const auto make = [&] {
    const Operand pointer = buffer_pointer(slot);
    return make_descriptor(s_, pointer, s_.options.robust ? buffer_size(slot) : Operand::constant(UINT32_MAX));
  };
  constexpr std::uint32_t most_kept = 8;
  return slot < most_kept ? s_.once(descriptors_[slot], make) : make();
}

Operand Inputs::constant_address() {
  return s_.once(constant_address_, [&] {
    Instruction& instruction = s_.pseudo(Opcode::p_constant_address, 2, 0);
    instruction.definition(0) = s_.program.add_value(scalar_class(2));
    instruction.definition(1) = {s_.program.add_value(scalar_class(1)), reg::scc};
    return result(instruction);
  });
}

Operand Inputs::lds_bound() {
  if (!s_.target().has(Feature::lds_needs_m0)) return {};
  return s_.once(lds_bound_, [&] {
    const Operand bound = s_.copy(Operand::constant(UINT32_MAX), file::scalar);
    s_.program[s_.block].instructions.back()->definition(0).set_register(reg::m0);
    return bound;
  });
}

Operand Inputs::local_id(unsigned axis) {
  if (s_.program.kernel.workgroup_size[axis] == 1) return Operand::constant(0);
  if (!s_.target().has(Feature::packed_thread_ids) || local_id_count_ == 1) return local_ids_[axis];
  constexpr unsigned id_bits = 10;
  return bit_field(s_, local_ids_[0], axis * id_bits, id_bits, false);
}

Operand Inputs::workgroup_id(unsigned axis) {
  return s_.once(workgroup_ids_[axis], [&] {
    if (axis == 0) return result(s_.salu(Opcode::s_mov_b32, {physical(reg::ttmp(9))}));
    return bit_field(s_, physical(reg::ttmp(7)), (axis - 1) * 16, 16, false);
  });
}

// Waves take the invocations of a workgroup in the order of their flat index.
Operand Inputs::subgroup_id() {
  const auto& size = s_.program.kernel.workgroup_size;
  Operand index = Operand::constant(0);
  for (unsigned axis = 3; axis-- > 0;) {
    const Operand id = s_.as_scalar(local_id(axis));
    index = is_zero(index) ? id : binary(s_, Op::add, binary(s_, Op::mul, index, Operand::constant(size[axis])), id);
  }
  const auto shift = static_cast<std::uint32_t>(std::countr_zero(lane_count(s_.program.wave())));
  return binary(s_, Op::shr_u, index, Operand::constant(shift));
}

bool Inputs::select(ssa::Value value) {
  const unsigned axis = s_.function[value].index;
  switch (s_.function[value].op) {
    case Op::local_id: s_.define(value, local_id(axis)); break;
    case Op::workgroup_id: s_.define(value, workgroup_id(axis)); break;
    case Op::workgroup_count:
      s_.define(value, launch_ != nullptr ? launch_->user_word(UserData::Kind::workgroup_count, axis)
                                          : argument(workgroup_count_offset_ + axis * 4, 1));
      break;
    case Op::subgroup_size: s_.define(value, Operand::constant(lane_count(s_.program.wave()))); break;
    case Op::subgroup_id: s_.define(value, subgroup_id()); break;
    default: return false;
  }
  return true;
}

}  // namespace gpuir::amd::detail
