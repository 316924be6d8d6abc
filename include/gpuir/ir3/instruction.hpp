#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "gpuir/core/instruction.hpp"
#include "gpuir/ir3/fields.hpp"
#include "gpuir/ir3/opcode.hpp"
#include "gpuir/ir3/properties.hpp"
#include "gpuir/ir3/registers.hpp"

namespace gpuir::ir3 {

struct Isa {
  using Opcode = ir3::Opcode;
  /// An opcode has one encoding.
  enum class Form : std::uint8_t {};
  using Fields = ir3::Fields;
  using Properties = ir3::Properties;

  static constexpr Fields fields_for(Opcode opcode) {
    Fields fields;
    if (opcode == Opcode::dsxpp_1 || opcode == Opcode::dsypp_1 || opcode == Opcode::alias) fields.type = Type::f32;
    return fields;
  }
  static constexpr bool is_linear(RegisterFile register_file) {
    return register_file == file::shared || register_file == file::shared_half;
  }
};

using Instruction = gpuir::Instruction<Isa>;
/// Holds any encoded instruction.
using InlineInstruction = gpuir::InlineInstruction<Isa, 5>;

/// Bits of `Instruction::promises`.
namespace promise {
inline constexpr std::uint8_t contract = 1;     ///< Float math may fuse with another instruction that says so too.
inline constexpr std::uint8_t no_specials = 2;  ///< The sign of a zero result and the fate of a NaN do not matter.
inline constexpr std::uint8_t no_wrap = 4;      ///< An unsigned sum fits 32 bits.
inline constexpr std::uint8_t read_only = 8;    ///< Nothing changes what a load reads while the shader runs.
inline constexpr std::uint8_t boolean = 16;     ///< The result is 0 or 1.
inline constexpr std::uint8_t uniform = 32;     ///< All active fibers take this branch the same way.
}  // namespace promise

/// An instruction with the empty slots of its opcode.
constexpr InlineInstruction make_instruction(Opcode opcode) {
  return {opcode, info(opcode).definition_count, info(opcode).operand_count};
}

/// The issue slots that it fills.
constexpr unsigned issue_slots(const Instruction& instruction) {
  return 1U + instruction.fields.repeat + instruction.fields.nop;
}

/// What one slot of an instruction holds: its size is `components` of two or four bytes.
struct Shape {
  bool half = false;
  unsigned components = 1;

  constexpr unsigned bytes() const { return components * (half ? 2 : 4); }
};

namespace detail {
constexpr unsigned texture_source_components(const Instruction& instruction, std::size_t source) {
  const Opcode opcode = instruction.opcode;
  const Fields& fields = instruction.fields;
  const unsigned axes = fields.three_d ? 3 : 2;
  if (!info(opcode).has(flag::sampler)) {
    return info(opcode).has(flag::cross_lane) && source == 0 ? static_cast<unsigned>(std::bit_width(fields.mask | 1U))
                                                             : 1;
  }
  if (source == 1) return (fields.offsets ? axes : 0) + (info(opcode).has(flag::two_sources) ? 1 : 0);
  if (fields.linear) return 1;
  unsigned count = axes;
  for (const bool more : {fields.shadow, fields.array, fields.projected, opcode == Opcode::isamm})
    count += more ? 1 : 0;
  const bool gradients = opcode == Opcode::samgq || (opcode >= Opcode::samgp0 && opcode <= Opcode::samgp3);
  return gradients ? (count < 4 ? 4 : count) + 2 * axes : count;
}

constexpr Shape texture_shape(const Instruction& instruction, std::size_t slot) {
  const Fields& fields = instruction.fields;
  const bool is_texture = info(instruction.opcode).format == Format::texture;
  if (slot == 0 || (slot == 2 && instruction.opcode == Opcode::brcst_active)) {
    return {is_half(fields.type), static_cast<unsigned>(std::bit_width(fields.mask | 1U))};
  }
  if (slot > 2) return fields.mode == Mode::imm ? Shape{} : Shape{!fields.bindless, 2};
  const unsigned components = is_texture ? texture_source_components(instruction, slot - 1) : 1;
  return {is_half(instruction.slots()[slot]), components};
}

constexpr Shape memory_shape(const Instruction& instruction, std::size_t slot) {
  const Fields& fields = instruction.fields;
  const bool half = is_half(fields.type);
  // Counts beyond these can be encoded, but are not legal.
  const Shape data{half, fields.count == 0 ? 1U : fields.count > 32 ? 32U : fields.count};
  const Shape pair{false, 2};
  const Shape coordinates{false, fields.dimensions};
  const unsigned values = fields.atomic == Atomic::cmpxchg ? 2 : 1;
  const auto pick = [slot](Shape first, Shape second = {}, Shape third = {}) {
    return slot == 0 ? first : slot == 1 ? second : slot == 2 ? third : Shape{};
  };
  switch (info(instruction.opcode).format) {
    case Format::ldg:
    case Format::ldg_a: return pick(data, pair);
    case Format::ldg_k: return pair;
    case Format::stg: return pick(pair, data);
    case Format::stg_a: return pick(pair, {}, data);
    case Format::local_store: return pick({}, data);
    case Format::atomic_l: return pick({half, 1}, {}, {half, values});
    case Format::atomic_g: return pick({half, 1}, pair, {half, values});
    case Format::ldib:
    case Format::stib: return pick(data, coordinates);
    case Format::atomic_b: return pick({half, 1}, {half, values + 1}, coordinates);
    case Format::resinfo:
    case Format::resinfo_b: return pick({false, 3});
    case Format::ldc_k: return {};
    default: return pick(data);
  }
}
}  // namespace detail

/// The shape of `instruction.slots()[slot]`, without repeats. The instruction must not be a pseudo instruction.
constexpr Shape shape_of(const Instruction& instruction, std::size_t slot) {
  const Fields& fields = instruction.fields;
  const Opcode opcode = instruction.opcode;
  const bool defines = slot < instruction.definition_count;
  switch (category(opcode)) {
    case Category::move: {
      if (opcode == Opcode::movmsk) return {false, fields.width < 32 ? 1U : fields.width / 32U};
      const Type type = defines ? fields.type : fields.source_type;
      return {is_half(type) || type == Type::u8_32, opcode == (defines ? Opcode::gat : Opcode::sct) ? 4U : 1U};
    }
    case Category::texture: return detail::texture_shape(instruction, slot);
    case Category::memory: return detail::memory_shape(instruction, slot);
    case Category::barrier: return {is_half(fields.type), 1};
    default:
      const Operand operand = instruction.slots()[slot];
      return {is_half(operand), opcode == Opcode::bary_f && slot == 2 && is_register(operand) ? 2U : 1U};
  }
}

}  // namespace gpuir::ir3
