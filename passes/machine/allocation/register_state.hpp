// Which value is in which register at one point of a program, and how that changes over one instruction.
//
// An instruction has two phases: `before` it, when its operands are read, and `after` it. A value that lives on needs
// its registers in both, a last use only before, and a definition only after. Whatever must move to make room does so
// in one parallel copy in front of the instruction. Most instructions move nothing, and are done without phases.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "gpuir/passes/machine/allocation/affinities.hpp"
#include "gpuir/passes/machine/allocation/unit_set.hpp"
#include "gpuir/passes/machine/model.hpp"

namespace gpuir::machine::detail {

/// One pair of a parallel copy; both sides have their registers.
struct Copy {
  Operand to;
  Operand from;
};

class RegisterState {
 public:
  struct alignas(4) Home {
    Register reg;
    bool is_admitted = false;  ///< By its bank.
  };

  /// `divisible` is the file that has parts, if the program has any.
  RegisterState(const PerFile<Bank>& banks, std::optional<RegisterFile> divisible, std::size_t value_count,
                Affinities& affinities);

  /// Keeps every value that is not pinned there out of registers that the program names itself.
  void reserve(Register first, unsigned dwords) { reserved_.add({first.index() * per_dword_, dwords * per_dword_}); }

  /// Empties all registers, for the start of a block.
  void clear();
  void restore(std::span<const Value> values, std::span<const Home> homes);
  /// Puts a value in a register if that is free and suits it.
  bool try_put(Value value, Register reg);
  Home home(ValueId id) const { return homes_[id.index]; }
  Register location(ValueId id) const { return homes_[id.index].reg; }

  /// Gives every value among the slots a register and steps over the instruction. Slots that have one are pinned.
  /// It fails if pins clash, or if there is a `full_bank`.
  bool assign(Pseudo pseudo, std::span<Operand> definitions, std::span<Operand> operands,
              const Constraints& constraints, Reach reach);

  /// What must be copied in front of the instruction that was last assigned.
  std::span<const Copy> copies() const { return copies_; }
  const Bank* full_bank() const { return full_bank_; }

 private:
  /// Which sets of units something must keep out of, beside the reserved ones.
  using Flags = std::uint8_t;
  static constexpr Flags before = 1;
  static constexpr Flags after = 2;
  static constexpr Flags throughout = before | after;
  static constexpr Flags resident = 4;  ///< In place of the phases, where nothing moves.
  static constexpr Flags planned = 8;

  /// What a value needs of a file, in units.
  struct Shape {
    RegisterFile file{};
    std::uint8_t size = 0;
    std::uint8_t alignment = 0;
    bool is_confined = false;  ///< To the start of another file.

    /// Only a lighter one gives way to it. A confined part outweighs one whole register, which can go anywhere.
    unsigned weight() const { return (is_confined ? 9 : size * 2U) + (alignment > size ? 1 : 0); }
  };

  /// Something that needs registers: a definition, or a value that had to leave its own.
  struct Request {
    Value value;
    Shape shape;
    Flags phases = 0;
    Operand* definition = nullptr;
    std::optional<Register> reg{};
  };

  struct Pin {
    Units units;
    Flags phases = 0;
  };

  // register_state.cpp: the steps of one instruction.
  bool assign_in_place(const Constraints& constraints);
  bool take_free_registers(const Constraints& constraints);
  bool assign_with_moves(const Constraints& constraints);
  std::optional<Register> preference(const Operand& definition, const Constraints& constraints) const;
  bool pins_clash(std::span<const Operand> slots) const;
  bool can_reuse(const Operand& definition, const Operand& operand) const;
  void tie(Operand& definition, Operand& operand) const;
  void claim_pins();
  void claim(const Pin& pin, ValueId welcome);
  Flags phases_of(Value value) const;
  Shape shape_here(Value value) const;
  void evict(Value value);
  void place(Request& request, Register reg);
  void commit();
  void put(Value value, Register reg);
  void put(Value value, Home home);
  void define(const Operand& definition);
  void set(Units units, Flags phases);
  void unset(Units units, Flags phases);

  // register_choice.cpp: where a request goes.
  std::optional<Register> advice(const Request& request, std::optional<Register> preferred);
  std::optional<Register> without_copy(const Request& request) const;
  std::optional<Register> within_vector(const Request& request);
  bool can_gather(const Affinities::Membership& membership, Register base, Flags conflicts) const;
  bool settle_requests();
  bool settle(std::size_t index);
  std::optional<Register> find_unplanned(Shape shape, Flags conflicts) const;
  std::optional<Register> find_free(Shape shape, Flags conflicts) const;
  std::optional<Register> cheapest_to_clear(const Request& request) const;
  bool repack(RegisterFile file);
  bool suits(Shape shape, Register reg, Flags conflicts) const;

  unsigned unit(Register reg) const { return reg.address >> shift_; }
  Register register_at(unsigned unit) const { return {static_cast<std::uint16_t>(unit << shift_)}; }
  bool is_part(RegisterClass register_class) const {
    return register_class.bytes <= 2 && register_class.file == divisible_;
  }
  Units units(Register reg, RegisterClass register_class) const {
    return {unit(reg), is_part(register_class) ? register_class.bytes : register_class.dwords() * per_dword_};
  }
  Units units(const Operand& slot) const { return units(slot.reg(), slot.register_class()); }
  RegisterFile host_of(RegisterFile file) const { return banks_[file].within.value_or(file); }
  /// The units of a bank that are within its target.
  Units target_units(RegisterFile file) const {
    return {banks_[file].first * per_dword_, banks_[file].target * per_dword_};
  }

  /// A part is padded to `least_bytes`.
  Shape shape_of(RegisterClass register_class, std::uint8_t least_bytes = 1) const {
    const RegisterFile file = register_class.file;
    if (is_part(register_class)) {
      const std::uint8_t bytes = std::max(register_class.bytes, least_bytes);
      return {file, bytes, bytes, banks_[file].within.has_value()};
    }
    const unsigned dwords = register_class.dwords();
    return {file, static_cast<std::uint8_t>(dwords * per_dword_),
            static_cast<std::uint8_t>(banks_[file].alignment(dwords) * per_dword_)};
  }
  Shape written_shape(const Operand& definition) const {
    return shape_of(definition.register_class(), reach_.definitions);
  }

  std::uint64_t taken(unsigned word, Flags conflicts) const {
    const auto bits = [&](Flags flag, const UnitSet& set) { return (conflicts & flag) != 0 ? set.words[word] : 0; };
    const std::uint64_t always = reserved_.words[word] | bits(planned, planned_);
    return always | ((conflicts & resident) != 0 ? occupied_.words[word] : bits(before, before_) | bits(after, after_));
  }
  bool is_free(Units units, Flags conflicts) const {
    std::uint64_t found = 0;
    units.for_each_word([&](unsigned word, std::uint64_t bits) { found |= taken(word, conflicts) & bits; });
    return found == 0;
  }

  PerFile<Bank> banks_;
  std::optional<RegisterFile> divisible_;
  unsigned shift_;      ///< From a byte's address to its unit.
  unsigned per_dword_;  ///< Units.
  Affinities& affinities_;
  std::vector<Home> homes_;
  UnitSet reserved_;
  UnitSet planned_;  ///< Set aside for a vector that is being put together.
  UnitSet occupied_;
  std::vector<Value> owners_;  ///< Of the occupied units, before the instruction at hand.
  const Bank* full_bank_ = nullptr;

  // The instruction at hand.
  Pseudo pseudo_ = Pseudo::none;
  std::span<Operand> definitions_;
  std::span<Operand> operands_;
  Reach reach_;
  std::vector<Copy> copies_;

  // The same, if values may have to move.
  UnitSet before_;
  UnitSet after_;
  UnitSet settled_;  ///< The instruction has decided on them: no eviction.
  std::vector<Pin> pins_;
  std::vector<Request> requests_;
  std::vector<Operand> departures_;  ///< The values that move, with the registers that they leave.
};

}  // namespace gpuir::machine::detail
