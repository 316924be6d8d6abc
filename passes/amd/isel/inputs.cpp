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

Inputs::Inputs(Selection& selection) : s_(selection) {
  lay_out_arguments();
  start();
}

void Inputs::lay_out_arguments() {
  using Kind = KernelArgument::Kind;
  const ssa::Interface& interface = s_.function.interface;
  std::vector<std::size_t> order(interface.buffers.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return std::pair{interface.buffers[a].set, interface.buffers[a].binding} <
           std::pair{interface.buffers[b].set, interface.buffers[b].binding};
  });

  std::vector<KernelArgument>& arguments = s_.program.kernel.arguments;
  first_element_.resize(order.size());
  std::uint32_t elements = 0;
  for (const std::size_t index : order) {
    const ssa::Buffer& buffer = interface.buffers[index];
    first_element_[index] = elements;
    for (std::uint32_t i = 0; i < buffer.array_size; ++i, ++elements) {
      std::string place = std::to_string(buffer.set) + '.' + std::to_string(buffer.binding);
      if (buffer.array_size > 1) place += '.' + std::to_string(i);
      arguments.push_back({Kind::buffer, "buffer." + place, elements * buffer_stride, 8});
      arguments.push_back({Kind::value, "size." + place, elements * buffer_stride + size_offset, 4});
    }
  }
  pointers_.resize(elements);
  descriptors_.resize(elements);

  push_constant_offset_ = elements * buffer_stride;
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

Operand Inputs::once(Operand& cached, auto&& make) {
  if (cached.is_none()) {
    const BlockId current = std::exchange(s_.block, BlockId{0});
    cached = make();
    s_.block = current;
  }
  return cached;
}

Operand Inputs::buffer_pointer(std::uint32_t buffer, std::uint32_t element) {
  const std::uint32_t index = first_element_[buffer] + element;
  return once(pointers_[index], [&] { return load_scalar(s_, {arguments_, {}, index * buffer_stride}, 2); });
}

Operand Inputs::buffer_descriptor(std::uint32_t buffer, std::uint32_t element) {
  const std::uint32_t index = first_element_[buffer] + element;
  return once(descriptors_[index], [&] { return load_descriptor(s_, {arguments_, {}, index * buffer_stride}); });
}

Operand Inputs::constant_address() {
  return once(constant_address_, [&] {
    Instruction& instruction = s_.pseudo(Opcode::p_constant_address, 2, 0);
    instruction.definition(0) = s_.program.add_value(scalar_class(2));
    instruction.definition(1) = {s_.program.add_value(scalar_class(1)), reg::scc};
    return result(instruction);
  });
}

Operand Inputs::lds_bound() {
  if (!s_.target().has(Feature::lds_needs_m0)) return {};
  return once(lds_bound_, [&] {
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
  return once(workgroup_ids_[axis], [&] {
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
      s_.define(value, load_scalar(s_, {arguments_, {}, workgroup_count_offset_ + axis * 4}, 1));
      break;
    case Op::subgroup_size: s_.define(value, Operand::constant(lane_count(s_.program.wave()))); break;
    case Op::subgroup_id: s_.define(value, subgroup_id()); break;
    default: return false;
  }
  return true;
}

}  // namespace gpuir::amd::detail
