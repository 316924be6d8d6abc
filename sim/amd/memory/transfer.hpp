#pragma once

#include <optional>

#include "gpuir/sim/amd/machine/step.hpp"

namespace gpuir::sim::amd::detail {

/// The values of one lane's atomic, each extended to 64 bits as its type is signed or not.
struct AtomicInputs {
  u64 old = 0;
  u64 data = 0;
  u64 second = 0;
  char type = 'u';  ///< As in a mnemonic: `b`, `u`, `i` or `f`.
  unsigned bytes = 4;
  bool keeps_denormals = true;
};

/// What a memory opcode does at an address. Mnemonics are regular enough to say it, in every address space.
struct Transfer {
  enum class Kind : u8 { load, store, atomic };
  enum class Half : u8 { whole, low, high };

  Kind kind = Kind::load;
  char type = 'b';
  unsigned bytes = 4;
  Half half = Half::whole;
  bool adds_lane = false;    ///< The address is four times the lane's number.
  unsigned pair_stride = 0;  ///< For two addresses: the elements in each unit of their offsets.
  u64 (*update)(const AtomicInputs&) = nullptr;
  bool has_second = false;  ///< An atomic with two data values.
  bool replaces = false;    ///< An atomic that ignores the old value.
  bool is_sum = false;
  bool is_one_element = false;  ///< A buffer's range check takes it whole, rather than a dword at a time.

  [[nodiscard]] unsigned dwords() const { return (bytes + 3) / 4; }
  [[nodiscard]] u64 extend(u64 value) const {
    return type == 'i' ? static_cast<u64>(field(static_cast<i64>(value), 0, bytes * 8))
                       : value & low_bits(u64{bytes} * 8);
  }
};

/// Nothing if the opcode is no plain load, store or atomic.
std::optional<Transfer> transfer_of(Opcode opcode);

/// The halves of its data register that a load or store uses, as far as waits tell them apart.
u8 halves_in_use(Opcode opcode, const Target& target);

/// `Operand{}` if the instruction has none with that role.
inline Operand operand_in(const Instruction& instruction, Role role) {
  const Operand* operand = find_operand(instruction, role);
  return operand != nullptr ? *operand : Operand{};
}

}  // namespace gpuir::sim::amd::detail
