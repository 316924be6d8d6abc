// Which value is in which register at one point of a program, and how that changes over one instruction.
//
// An instruction has two phases: `before` it, when its operands are read, and `after` it. A value that lives on needs
// its registers in both, a last use only before, and a definition only after. Whatever must move to make room does so
// in one parallel copy in front of the instruction.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "gpuir/passes/machine/allocation/affinities.hpp"
#include "gpuir/passes/machine/model.hpp"

namespace gpuir::machine::detail {

/// One pair of a parallel copy; both sides have their registers.
struct Copy {
  Operand to;
  Operand from;
};

class RegisterState {
 public:
  RegisterState(const PerFile<Bank>& banks, std::size_t value_count, Affinities& affinities);

  /// Keeps every value that is not pinned there out of registers that the program names itself.
  void reserve(Register first, unsigned dwords);

  /// Empties all registers, for the start of a block.
  void clear();
  void put(Value value, Register reg);
  /// Puts a value in a register if that is free and suits it.
  bool try_put(Value value, Register reg);
  Register location(ValueId id) const { return locations_[id.index]; }

  /// Gives every value among the slots a register and steps over the instruction. Slots that have one are pinned.
  /// Returns the file that has no room, if there is one.
  std::optional<RegisterFile> assign(Pseudo pseudo, std::span<Operand> definitions, std::span<Operand> operands,
                                     const Constraints& constraints);

  /// What must be copied in front of the instruction that was last assigned.
  std::span<const Copy> copies() const { return copies_; }
  const Bank& bank(RegisterFile file) const { return banks_[file]; }

 private:
  using Flags = std::uint8_t;
  static constexpr Flags before = 1;
  static constexpr Flags after = 2;
  static constexpr Flags throughout = before | after;
  static constexpr Flags settled = 4;  ///< The instruction at hand has decided on it: no eviction.
  static constexpr Flags planned = 8;  ///< Set aside for a vector that is being put together.

  /// Something that needs registers: a definition, or a value that had to leave its own.
  struct Request {
    Value value;
    Flags phases = 0;
    Operand* definition = nullptr;
    std::optional<Register> reg{};
  };

  struct Pin {
    Register reg;
    unsigned dwords = 0;
    Flags phases = 0;
  };

  // register_state.cpp: the steps of one instruction.
  bool can_reuse(const Operand& definition, const Operand& operand) const;
  void tie(Operand& definition, Operand& operand) const;
  void claim_pins();
  void claim(const Pin& pin, ValueId welcome);
  Flags phases_of(Value value) const;
  void evict(Value value);
  void place(Request& request, Register reg);
  void commit();
  void set_owner(Register reg, unsigned dwords, Value owner);
  void set(Register reg, unsigned dwords, Flags flags);
  void unset(Register reg, unsigned dwords, Flags phases);
  void reset_flags(Register reg, unsigned dwords);

  // register_choice.cpp: where a request goes.
  std::optional<Register> advice(const Request& request, std::optional<Register> preferred);
  std::optional<Register> without_copy(const Request& request) const;
  std::optional<Register> within_vector(const Request& request);
  std::optional<RegisterFile> settle_requests();
  bool settle(std::size_t index);
  std::optional<Register> find_free(RegisterClass register_class, Flags conflicts) const;
  std::optional<Register> cheapest_to_clear(const Request& request) const;
  bool repack(RegisterFile file);
  bool is_free(Register reg, unsigned dwords, Flags conflicts) const;
  bool suits(RegisterClass register_class, Register reg, Flags conflicts) const;

  PerFile<Bank> banks_;
  Affinities& affinities_;
  std::vector<Register> locations_;
  std::array<Flags, register_count> reserved_{};
  std::array<Flags, register_count> flags_{};
  /// Who lives in each register before the instruction at hand.
  std::array<Value, register_count> owners_{};

  // The instruction at hand.
  Pseudo pseudo_ = Pseudo::none;
  std::span<Operand> definitions_;
  std::span<Operand> operands_;
  std::vector<Pin> pins_;
  std::vector<Request> requests_;
  std::vector<Operand> departures_;  ///< The values that move, with the registers that they leave.
  std::vector<Copy> copies_;
};

}  // namespace gpuir::machine::detail
