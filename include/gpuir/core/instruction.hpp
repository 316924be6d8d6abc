#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>

#include "gpuir/core/operand.hpp"

namespace gpuir {

/// What the machine IR needs to know of an instruction set.
template <class Isa>
concept InstructionSet = requires(typename Isa::Opcode opcode, RegisterFile file) {
  // Which of its encodings an instruction takes.
  typename Isa::Form;
  // What a program is compiled for, and what its passes record about it.
  typename Isa::Properties;
  // The default controls of an instruction: everything that is neither its opcode nor an operand.
  { Isa::fields_for(opcode) } -> std::same_as<typename Isa::Fields>;
  // Whether a write is seen by the whole wave, so that values of this file follow the linear CFG.
  { Isa::is_linear(file) } -> std::same_as<bool>;
};

/// A machine instruction. It does not own its slots: they are in a program's arena, or in an `InlineInstruction`.
template <InstructionSet Isa>
struct Instruction {
  typename Isa::Opcode opcode{};
  typename Isa::Form form{};
  /// What the optimiser may assume of it, in bits that the instruction set names. None is always safe.
  std::uint8_t promises = 0;
  std::uint16_t definition_count = 0;
  std::uint16_t operand_count = 0;
  /// Where the instruction came from, for messages: a line of text or a byte offset, as its producer documents.
  std::uint32_t origin = 0;
  typename Isa::Fields fields{};
  Operand* slot_data = nullptr;

  /// The definitions, then the operands.
  constexpr std::span<Operand> slots() { return {slot_data, slot_count()}; }
  constexpr std::span<const Operand> slots() const { return {slot_data, slot_count()}; }
  constexpr std::span<Operand> definitions() { return {slot_data, definition_count}; }
  constexpr std::span<const Operand> definitions() const { return {slot_data, definition_count}; }
  constexpr std::span<Operand> operands() { return {slot_data + definition_count, operand_count}; }
  constexpr std::span<const Operand> operands() const { return {slot_data + definition_count, operand_count}; }

  constexpr Operand& definition(std::size_t i) { return slot_data[i]; }
  constexpr const Operand& definition(std::size_t i) const { return slot_data[i]; }
  constexpr Operand& operand(std::size_t i) { return slot_data[definition_count + i]; }
  constexpr const Operand& operand(std::size_t i) const { return slot_data[definition_count + i]; }

  constexpr std::size_t slot_count() const { return std::size_t{definition_count} + operand_count; }
};

/// An instruction that carries up to `Capacity` slots with it, for use outside a program.
template <InstructionSet Isa, std::size_t Capacity>
class InlineInstruction : public Instruction<Isa> {
 public:
  static constexpr std::size_t capacity = Capacity;

  constexpr InlineInstruction() { this->slot_data = storage_.data(); }
  /// The counts must add up to at most `Capacity`.
  constexpr InlineInstruction(typename Isa::Opcode opcode, unsigned definitions, unsigned operands)
      : Instruction<Isa>{opcode,
                         {},
                         0,
                         static_cast<std::uint16_t>(definitions),
                         static_cast<std::uint16_t>(operands),
                         0,
                         Isa::fields_for(opcode)} {
    this->slot_data = storage_.data();
  }
  constexpr explicit InlineInstruction(const Instruction<Isa>& other) { assign(other); }
  constexpr InlineInstruction(const InlineInstruction& other) : Instruction<Isa>() { assign(other); }
  constexpr InlineInstruction& operator=(const InlineInstruction& other) {
    if (this != &other) assign(other);
    return *this;
  }

 private:
  constexpr void assign(const Instruction<Isa>& other) {
    Instruction<Isa>::operator=(other);
    for (std::size_t i = 0; i < other.slot_count(); ++i) storage_[i] = other.slot_data[i];
    this->slot_data = storage_.data();
  }

  std::array<Operand, Capacity> storage_{};
};

}  // namespace gpuir
