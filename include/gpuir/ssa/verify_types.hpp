// The rules that concern one instruction, or the interface, and not the order of instructions.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <string>
#include <vector>

#include "gpuir/ssa/function.hpp"
#include "gpuir/ssa/names.hpp"
#include "gpuir/ssa/verify_graphics.hpp"

namespace gpuir::ssa::detail {

constexpr bool is_one_of(Type type, std::uint8_t widths) {
  return static_cast<unsigned>(type) < 8 && (widths >> static_cast<unsigned>(type) & 1U) != 0;
}

/// Checks a type against one letter of a signature. The first T or U that is met binds it.
struct SignatureMatch {
  const Instruction& instruction;
  Type t = Type::none;
  Type u = Type::none;

  constexpr bool accepts(char letter, Type type) {
    const OpInfo& row = info(instruction.op);
    switch (letter) {
      case 'T': return bind(t, type, row.t_widths);
      case 'w': return type == Type::b32;
      case 'b': return type == Type::b1;
      case 'U': return bind(u, type, row.u_widths);
      case 'V': return components(type) <= max_components && bind(t, scalar_of(type), row.t_widths);
      case 'W': return components(type) <= max_components && bind(u, scalar_of(type), row.u_widths);
      case 'R': return type == vector_of(Type::b32, 4);
      case 'q': return type == Type::b64;
      case 'a': return type == (instruction.space == Space::global ? Type::b64 : Type::b32);
      default: return type == Type::none;
    }
  }

  std::string expectation(char letter) const {
    if (letter == '-') return "absent";
    if (letter == 'b') return "b1";
    if (letter == 'R') return "b32x4";
    if (letter == 'q' || (letter == 'a' && instruction.space == Space::global)) return "b64";
    if (letter == 'w' || letter == 'a') return "b32";
    const bool is_of_u = letter == 'U' || letter == 'W';
    const Type bound = is_of_u ? u : t;
    const std::uint8_t widths = is_of_u ? info(instruction.op).u_widths : info(instruction.op).t_widths;
    std::string text;
    for (const Type type : {Type::b1, Type::b8, Type::b16, Type::b32, Type::b64}) {
      if (bound == Type::none ? is_one_of(type, widths) : type == bound) {
        text += (text.empty() ? "" : " or ") + type_name(type);
      }
    }
    return letter == 'V' || letter == 'W' ? text + ", or a vector of up to 16" : text;
  }

 private:
  static constexpr bool bind(Type& variable, Type type, std::uint8_t widths) {
    if (variable == Type::none && is_one_of(type, widths)) variable = type;
    return variable == type && type != Type::none;
  }
};

/// For each foldable operation that takes only operands of one type T and gives a T or a b1, how many; else 0.
inline constexpr auto plain_arity = [] {
  std::array<std::uint8_t, op_count> arity{};
  for (std::size_t op = 0; op < op_count; ++op) {
    const OpInfo& row = op_table[op];
    const bool is_plain = row.attributes == Attributes::none && (row.traits & trait::foldable) != 0 &&
                          (row.result() == 'T' || row.result() == 'b') &&
                          row.operands().find_first_not_of('T') == std::string_view::npos;
    arity[op] = static_cast<std::uint8_t>(is_plain ? row.operands().size() : 0);
  }
  return arity;
}();

/// A quick test that passes most instructions that are right, and none that is wrong.
inline bool is_plainly_right(const Function& function, const Instruction& instruction) {
  const Op op = instruction.op;
  const auto type = [&](std::size_t i) {
    return instruction.args[i].index < function.size() ? function.type(instruction.args[i]) : Type::none;
  };
  if (instruction.flags != 0) return false;
  if (op == Op::constant)
    return instruction.type == Type::b32 && instruction.immediate == 0 && instruction.operand_count == 0;
  if (op == Op::set || op == Op::get) {
    const bool sets = op == Op::set;
    return instruction.operand_count == (sets ? 2 : 1) && instruction.index < function.variables.size() &&
           type(0) == Type::b32 && (!sets || instruction.type == Type::none) &&
           (sets ? type(1) : instruction.type) == function.variables[instruction.index].type;
  }
  const unsigned arity = plain_arity[static_cast<std::size_t>(op)];
  if (arity == 0 || instruction.operand_count != arity) return false;
  const Type t = type(0);
  return is_one_of(t, info(op).t_widths) && instruction.type == (info(op).result() == 'T' ? t : Type::b1) &&
         type(arity - 1) == t && (arity < 3 || type(1) == t);
}

constexpr std::uint8_t legal_flags(Op op) {
  switch (info(op).attributes) {
    case Attributes::memory:
    case Attributes::atomic:
    case Attributes::image:
    case Attributes::ring:
      if (has(op, trait::stable)) return 0;
      return (has(op, trait::effect) ? 0 : flag::read_only) | flag::coherent | flag::volatile_;
    case Attributes::fence: return flag::acquire | flag::release | flag::orders_shared | flag::orders_global;
    default: return has(op, trait::floating) ? flag::precise : 0;
  }
}

constexpr bool is_float(Combine combine) {
  return combine == Combine::fadd || combine == Combine::fmin || combine == Combine::fmax || combine == Combine::fmul;
}

// Each of these gives the broken rule, or nullptr. The instruction already matches its signature.

inline const char* memory_fault(const Function& function, const Instruction& access) {
  const Interface& interface = function.interface;
  const bool in_buffer = access.space == Space::buffer;
  if (access.space > Space::global) return "its address space is unknown";
  if (!std::has_single_bit(access.alignment)) return "its alignment must be a power of two";
  if (in_buffer && access.index >= interface.buffers.size()) return "its buffer is not declared";
  const auto element = function.constant(function.operands(access)[1]);
  const std::uint32_t elements = in_buffer ? interface.buffers[access.index].array_size : 1;
  if (element ? *element >= elements : !in_buffer) return "its second operand must be an element of the buffer, or 0";
  if (access.op != Op::load) {
    if (access.space == Space::push_constant || access.space == Space::constant ||
        (in_buffer && (interface.buffers[access.index].read_only || interface.buffers[access.index].uniform))) {
      return "it writes read-only memory";
    }
    if (access.op != Op::store && access.space == Space::private_) return "private memory has no atomics";
  }
  if ((access.space == Space::push_constant && interface.push_constant_bytes == 0) ||
      (access.space == Space::shared && interface.shared_bytes == 0) ||
      (access.space == Space::private_ && interface.private_bytes == 0) ||
      (access.space == Space::constant && interface.constant_data.empty())) {
    return "the interface declares no memory in its address space";
  }
  if (access.op == Op::atomic &&
      (access.combine() == Combine::mul || access.combine() == Combine::fmul || access.combine() > Combine::exchange)) {
    return "an atomic can add, exchange, take a minimum or maximum, or do a bit operation";
  }
  return nullptr;
}

inline const char* attribute_fault(const Function& function, const Instruction& instruction, Type t) {
  const std::uint32_t index = instruction.index;
  switch (info(instruction.op).attributes) {
    case Attributes::none: return nullptr;
    case Attributes::variable:
      if (index >= function.variables.size()) return "its variable is not declared";
      return function.variables[index].type == t ? nullptr : "its variable has another type";
    case Attributes::axis:
      if (instruction.op == Op::sample_position && index >= 2) return "its axis must be x or y";
      return index < 3 ? nullptr : "its axis must be x, y or z";
    case Attributes::buffer: return index < function.interface.buffers.size() ? nullptr : "its buffer is not declared";
    case Attributes::component:
      return index < components(function.type(instruction.args[0])) ? nullptr : "the vector has no such component";
    case Attributes::memory:
    case Attributes::atomic: return memory_fault(function, instruction);
    case Attributes::reach:
    case Attributes::fence: return instruction.reach() <= Reach::device ? nullptr : "its reach is unknown";
    case Attributes::reduction:
      if (instruction.combine() >= Combine::exchange) return "a reduction cannot exchange";
      if (is_float(instruction.combine()) && t == Type::b8) return "there are no 8-bit floats";
      if (instruction.immediate == 0) return nullptr;
      return instruction.op == Op::reduce && std::has_single_bit(instruction.immediate)
                 ? nullptr
                 : "only `reduce` has clusters, and their size is a power of two";
    case Attributes::image: return image_fault(function, instruction);
    case Attributes::system: return system_value_fault(function.interface.stage, instruction);
    case Attributes::slot:
    case Attributes::vertex_slot: return slot_fault(function.interface, instruction, t);
    case Attributes::number:
    case Attributes::export_:
    case Attributes::ring: return hardware_fault(function, instruction);
  }
  return nullptr;
}

constexpr const char* width_fault(const Instruction& instruction, Type t, Type u) {
  switch (instruction.op) {
    case Op::zext:
    case Op::sext: return t > u ? nullptr : "its result must be wider than its operand";
    case Op::trunc: return t < u ? nullptr : "its result must be narrower than its operand";
    case Op::pack: return bits(t) == 2 * bits(u) ? nullptr : "its result must be twice as wide as an operand";
    case Op::high: return 2 * bits(t) == bits(u) ? nullptr : "its result must be half as wide as its operand";
    case Op::f_to_f: return t != u ? nullptr : "its result and its operand must differ in width";
    case Op::construct:
      return is_vector(instruction.type) && instruction.operand_count == components(instruction.type)
                 ? nullptr
                 : "it needs a vector type, and an operand for each component";
    case Op::constant: return instruction.constant_bits() <= all_ones(t) ? nullptr : "its bits do not fit its type";
    default: return nullptr;
  }
}

inline const char* buffer_fault(const std::vector<Buffer>& buffers) {
  std::uint64_t elements = 0;
  for (const Buffer& buffer : buffers) {
    if (buffer.array_size == 0) return "an array of buffers needs at least one element";
    elements += buffer.array_size;
  }
  if (elements > limits::buffers) return "a kernel may have at most 4096 buffers";
  return have_distinct_bindings(buffers) ? nullptr : "two buffers have the same set and binding";
}

constexpr bool is_workgroup_size(std::array<std::uint32_t, 3> size) {
  const auto [x, y, z] = size;
  return std::max({x, y, z}) <= limits::workgroup_size && x * y * z != 0 && x * y * z <= limits::workgroup_size;
}

inline const char* declaration_fault(const Function& function) {
  const Interface& interface = function.interface;
  if (interface.name.empty()) return "the kernel needs a name";
  if (!is_workgroup_size(interface.workgroup_size)) return "a workgroup must have from 1 to 1024 invocations";
  if (std::max<std::size_t>({interface.push_constant_bytes, interface.shared_bytes, interface.private_bytes,
                             interface.constant_data.size()}) > limits::memory_bytes) {
    return "push constants, and shared, private and constant memory, are limited to 64 MiB each";
  }
  std::uint64_t elements = 0;
  for (const Variable& variable : function.variables) {
    if (variable.length == 0 || !is_one_of(variable.type, info(Op::get).t_widths)) {
      return "a variable needs a scalar type and at least one element";
    }
    elements += variable.length;
  }
  if (elements > limits::variable_elements) return "variables may have at most 4194304 elements in all";
  const char* fault = buffer_fault(interface.buffers);
  return fault != nullptr ? fault : graphics_fault(interface);
}

}  // namespace gpuir::ssa::detail
