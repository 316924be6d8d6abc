#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "gpuir/amd/target.hpp"

namespace gpuir::amd {

/// What a slot takes in the most general form of its opcode. A form, such as VOP2 or DPP, may take less.
enum class SlotKind : std::uint8_t {
  sgpr,           ///< A scalar register, special ones included.
  scalar_source,  ///< A scalar register or a constant.
  lane_mask,      ///< A scalar register of the wave's size; `vcc` in the short forms.
  vgpr,
  source,          ///< A VGPR, a scalar register or a constant.
  vgpr_or_inline,  ///< A VGPR or an inline constant.
  agpr,
  vgpr_or_agpr,  ///< Matrix factors, and the data of memory instructions. AGPRs only where the target allows.
  matrix_sum,    ///< C and D of an MFMA: AGPRs, or from gfx90a on VGPRs. C may be an inline constant.
  immediate,     ///< A constant in a field of the instruction (`b16`), or in the word after it (`Role::literal`).
  label,         ///< A block, or the 16-bit offset as a constant.
};

namespace detail {
/// Whether a slot takes VGPRs on every target.
constexpr bool takes_vgprs(SlotKind kind) {
  return kind >= SlotKind::vgpr && kind <= SlotKind::vgpr_or_agpr && kind != SlotKind::agpr;
}
}  // namespace detail

/// How a slot's bits are read, which decides its inline constants and how a literal widens.
enum class Type : std::uint8_t { b16, f16, bf16, b32, f32, b64, i64, f64, v2b16, v2f16, v2bf16, v2b32, v2f32 };

constexpr bool is_packed(Type type) { return type >= Type::v2b16; }
constexpr bool is_16_bit(Type type) { return type <= Type::bf16; }
constexpr bool is_64_bit(Type type) { return type >= Type::b64 && type <= Type::f64; }
constexpr bool is_float(Type type) {
  using enum Type;
  return type == f16 || type == bf16 || type == f32 || type == f64 || type == v2f16 || type == v2bf16 || type == v2f32;
}

/// What a slot is for. The role of an immediate also decides its syntax.
enum class Role : std::uint8_t {
  result,
  source,
  carry,     ///< A lane mask beside the main result, or the carry or selector that is read.
  state,     ///< `scc`, `vcc`, `m0` or `exec`, where the opcode itself names it.
  previous,  ///< What the destination held before.
  address,   ///< Per lane.
  base,      ///< The scalar address of SMEM, GLOBAL and SCRATCH.
  soffset,
  resource,  ///< A buffer or image descriptor.
  sampler,
  data,     ///< What is stored or exported.
  data1,    ///< The second data operand of DS.
  target,   ///< Of a branch.
  literal,  ///< The K of `v_fmaak_f32`, or the value of `s_setreg_imm32_b32`.
  number,   ///< A plain unsigned immediate.
  signed_number,
  wait_counts,
  dependency_counts,
  alu_delay,
  message,
  hardware_register,
  index_mode,  ///< `gpr_idx(...)`.
  version,
  parameter,  ///< `p10`, `p20` or `p0`.
};

/// The register that a slot must be.
enum class Fixed : std::uint8_t { none, scc, vcc, m0, exec };

/// Bits of `Slot::traits`.
namespace trait {
using Traits = std::uint16_t;
inline constexpr Traits implicit = 1;       ///< Neither written in assembly text nor encoded.
inline constexpr Traits optional = 2;       ///< May be `Operand{}`; the fields or the target say when.
inline constexpr Traits tied = 4;           ///< In the same register as definition 0, if that is used.
inline constexpr Traits neg_abs = 8;        ///< Takes neg and abs, or in packed math neg_lo and neg_hi.
inline constexpr Traits per_wave = 16;      ///< Half as many registers in wave64, rounded up.
inline constexpr Traits repeated = 32;      ///< The last slot, which stands for one operand or more.
inline constexpr Traits write_back = 64;    ///< An implicit definition in the same register as operand 0.
inline constexpr Traits varies = 128;       ///< `size` is the usual one; `tfe` and unpacked D16 change it.
inline constexpr Traits true16_half = 256;  ///< Only its low bits matter, and true16 syntax writes it as a half.
}  // namespace trait

/// One definition or operand of an opcode.
struct Slot {
  SlotKind kind{};
  Type type = Type::b32;
  /// In dwords, so 1 for a 16-bit value. 0 if the wave size or the instruction's fields decide.
  std::uint8_t size = 1;
  Role role = Role::source;
  trait::Traits traits = 0;
  Fixed fixed = Fixed::none;

  constexpr bool has(trait::Traits mask) const { return (traits & mask) != 0; }
  constexpr bool is_implicit() const { return has(trait::implicit); }
  constexpr bool is_optional() const { return has(trait::optional); }
  constexpr bool is_tied() const { return has(trait::tied); }

  /// 0 if the instruction's fields decide.
  constexpr unsigned dwords(WaveSize wave) const {
    if (kind == SlotKind::lane_mask) return lane_count(wave) / 32;
    return has(trait::per_wave) && wave == wave64 ? (size + 1U) / 2 : size;
  }

  /// The slot must be fixed.
  constexpr Register fixed_register() const {
    switch (fixed) {
      case Fixed::scc: return reg::scc;
      case Fixed::vcc: return reg::vcc;
      case Fixed::m0: return reg::m0;
      default: return reg::exec;
    }
  }
};

/// The slots of an opcode. Definitions and operands each list the explicit ones in assembly order, then the implicit
/// ones. The `exec` that masks every vector instruction is not a slot.
struct Signature {
  static constexpr std::size_t capacity = 8;

  std::uint8_t definition_count = 0;
  std::uint8_t operand_count = 0;
  /// The definitions, then the operands.
  Slot slot_data[capacity]{};  // NOLINT(modernize-avoid-c-arrays): std::array slows constant evaluation.

  constexpr std::size_t slot_count() const { return std::size_t{definition_count} + operand_count; }
  constexpr std::span<const Slot> slots() const { return {slot_data, slot_count()}; }
  constexpr std::span<const Slot> definitions() const { return {slot_data, definition_count}; }
  constexpr std::span<const Slot> operands() const { return {slot_data + definition_count, operand_count}; }

  /// Whether an instruction may have more operands than `operand_count`: the addresses of an image.
  constexpr bool is_variadic() const { return operand_count != 0 && slot_data[slot_count() - 1].has(trait::repeated); }
  /// An index past the end gives the repeated slot.
  constexpr const Slot& slot(std::size_t i) const { return slot_data[i < slot_count() ? i : slot_count() - 1]; }
  constexpr const Slot& definition(std::size_t i) const { return slot_data[i]; }
  constexpr const Slot& operand(std::size_t i) const { return slot(definition_count + i); }

  /// The index of the first operand with `role`, or -1.
  constexpr int find_operand(Role role) const {
    for (int i = 0; i < operand_count; ++i) {
      if (slot_data[definition_count + i].role == role) return i;
    }
    return -1;
  }
  /// The index of the operand that shares definition 0's register, or -1.
  constexpr int tied_operand() const {
    for (int i = 0; i < operand_count; ++i) {
      if (slot_data[definition_count + i].is_tied()) return i;
    }
    return -1;
  }
};

}  // namespace gpuir::amd
