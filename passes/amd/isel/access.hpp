// How each generation addresses each kind of memory.
#pragma once

#include <array>
#include <cstdint>

#include "gpuir/passes/amd/isel/emitter.hpp"

namespace gpuir::amd::detail {

/// The sum of its parts, which does not wrap.
struct Address {
  Operand base{};    ///< A 64-bit pointer or a buffer descriptor; nothing for LDS and scratch.
  Operand offset{};  ///< 32 bits, zero-extended, or nothing.
  std::uint32_t immediate = 0;

  friend bool operator==(const Address&, const Address&) = default;
};

/// One scalar load of 1, 2, 4, 8 or 16 dwords from a pointer or descriptor. The address must be scalar.
Operand load_scalar(Emitter& out, const Address& given, unsigned dwords);

/// A descriptor for a buffer at a scalar pointer, with bounds checked against a size in bytes.
Operand make_descriptor(Emitter& out, const Operand& pointer, const Operand& size);

/// The HSA runtime lets GLOBAL instructions move words at any address.
constexpr bool takes_unaligned_words(const Target& target) { return target.has(Feature::global); }

/// For a vector memory instruction with these flags of an SSA access, on memory that workgroups share.
CachePolicy cache_policy(const Target& target, Opcode opcode, std::uint8_t flags);

/// The instructions that reach one kind of memory.
enum class Path : std::uint8_t { global, flat, buffer, scratch, lds };
inline constexpr std::size_t path_count = 5;
using ByPath = std::array<Opcode, path_count>;

/// An address in the operands of a vector memory instruction.
class VectorAccess {
 public:
  /// `reach` is the most that will be added to the address, piece by piece.
  static VectorAccess to_pointer(Emitter& out, Address address, std::uint32_t reach);
  static VectorAccess to_descriptor(Emitter& out, Address address, std::uint32_t reach);
  /// An element of a buffer that has a stride. `index` may be nothing, and `start` is a scalar that moves the buffer.
  static VectorAccess to_element(Emitter& out, const Address& address, const Operand& index, const Operand& start = {});
  static VectorAccess to_scratch(Emitter& out, Address address, std::uint32_t reach);
  static VectorAccess to_lds(Emitter& out, Address address, std::uint32_t reach, const Operand& bound);

  Path path() const { return path_; }
  Opcode choose(const ByPath& opcodes) const { return opcodes[static_cast<std::size_t>(path_)]; }

  /// An access `distance` bytes further on. A load or a returning atomic defines `result_dwords`.
  Instruction& emit(Opcode opcode, std::uint32_t distance, unsigned result_dwords, const Operand& data = {},
                    const Operand& data1 = {}) const;

 private:
  VectorAccess(Emitter& out, Path path) : out_(&out), path_(path) {}
  void take_offset(Address address, std::uint32_t reach, std::uint32_t largest_immediate);

  Emitter* out_;
  Path path_;
  Operand address_;
  Operand base_;  ///< Or the descriptor, or `m0`.
  Operand start_;
  std::uint32_t immediate_ = 0;
  bool has_index_ = false;
  bool is_addr64_ = false;
};

inline constexpr std::uint32_t largest_lds_offset = 65535;
inline constexpr std::uint32_t largest_buffer_offset = 4095;

/// The largest offset that a GLOBAL or SCRATCH instruction holds.
std::uint32_t largest_flat_offset(const Target& target);

/// Where a kernel without SCRATCH instructions keeps the descriptor of its scratch.
inline constexpr Operand scratch_descriptor = physical(reg::sgpr(0), 4);

}  // namespace gpuir::amd::detail
