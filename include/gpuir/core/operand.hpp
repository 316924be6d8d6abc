#pragma once

#include <compare>
#include <cstdint>
#include <optional>

#include "gpuir/core/id.hpp"

namespace gpuir {

using BlockId = Id<struct BlockTag>;
using ValueId = Id<struct ValueTag>;

/// A kind of register. Each instruction set names its own, at most eight.
enum class RegisterFile : std::uint8_t {};

/// Where a value can live, and its size: 1 to 128 bytes.
struct RegisterClass {
  RegisterFile file{};
  std::uint8_t bytes = 4;

  constexpr unsigned dwords() const { return (bytes + 3U) / 4U; }
  friend constexpr bool operator==(RegisterClass, RegisterClass) = default;
};

/// A byte address in one flat space of at most 1,023 32-bit registers, which holds all files of an instruction set.
struct Register {
  std::uint16_t address = 0;

  static constexpr Register at(unsigned index, unsigned byte = 0) {
    return {static_cast<std::uint16_t>(index * 4 + byte)};
  }
  constexpr unsigned index() const { return address / 4U; }
  constexpr unsigned byte() const { return address % 4U; }
  /// The register `count` dwords further on.
  constexpr Register operator+(unsigned count) const { return at(index() + count, byte()); }
  friend constexpr auto operator<=>(Register, Register) = default;
};

/// A virtual register, defined once.
struct Value {
  ValueId id;
  RegisterClass register_class;

  constexpr explicit operator bool() const { return static_cast<bool>(id); }
  friend constexpr bool operator==(Value, Value) = default;
};

/// One slot of an instruction, read or written, in eight bytes.
///
/// A value with a register is pinned to it before allocation, and lives in it afterwards. Code that looks only at
/// `has_register` and `reg` therefore treats allocated and hand-written instructions alike.
class Operand {
 public:
  enum class Kind : std::uint8_t {
    none,       ///< An optional slot that is not used, such as AMD's `off`.
    value,      ///< A virtual register, perhaps with a physical one.
    physical,   ///< A physical register that holds no tracked value.
    constant,   ///< Encoded in the shortest way that the slot allows.
    literal,    ///< A constant that must take a word of its own, as in decoded code that did so needlessly.
    label,      ///< A block.
    undefined,  ///< Any bits will do; only pseudo instructions take it.
    special,    ///< A place that the instruction set names by a number, such as Adreno's consts. It is not allocated.
  };

  constexpr Operand() = default;
  constexpr Operand(Value value) : Operand(Kind::value, value.id.index, value.register_class) {}
  constexpr Operand(Value value, Register pin) : Operand(value) { set_register(pin); }

  static constexpr Operand physical(Register reg, RegisterClass register_class) {
    Operand operand{Kind::physical, 0, register_class};
    operand.set_register(reg);
    return operand;
  }

  /// A constant of up to four bytes, or a 32-bit one zero-extended to eight. `bits` must fit `bytes`.
  static constexpr Operand constant(std::uint32_t bits, unsigned bytes = 4) {
    return {Kind::constant, bits, {RegisterFile{}, static_cast<std::uint8_t>(bytes)}};
  }

  /// A 64-bit constant, if one word can stand for it: zero- or sign-extended, as the high half, or as 1/(2 pi).
  static constexpr std::optional<Operand> constant64(std::uint64_t bits) {
    for (const Widening widening : {zero_extended, sign_extended, high_half, inverse_two_pi}) {
      Operand operand = constant(static_cast<std::uint32_t>(widening >= high_half ? bits >> 32 : bits), 8);
      operand.set(file_bits, widening);
      if (operand.bits64() == bits) return operand;
    }
    return std::nullopt;
  }

  static constexpr Operand label(BlockId block) { return {Kind::label, block.index, {}}; }
  static constexpr Operand undefined(RegisterClass register_class) { return {Kind::undefined, 0, register_class}; }
  static constexpr Operand special(std::uint32_t number, unsigned bytes) {
    return {Kind::special, number, {RegisterFile{}, static_cast<std::uint8_t>(bytes)}};
  }

  constexpr Kind kind() const { return static_cast<Kind>(get(kind_bits)); }
  constexpr bool is_none() const { return kind() == Kind::none; }
  constexpr bool is_value() const { return kind() == Kind::value; }
  constexpr bool is_physical() const { return kind() == Kind::physical; }
  constexpr bool is_constant() const { return kind() == Kind::constant || kind() == Kind::literal; }
  constexpr bool is_label() const { return kind() == Kind::label; }
  constexpr bool is_undefined() const { return kind() == Kind::undefined; }
  constexpr bool is_special() const { return kind() == Kind::special; }
  /// Whether this is a register, virtual or physical, of `file`.
  constexpr bool is_in(RegisterFile file) const {
    return is_register_with(file_bits, placed(file_bits, static_cast<unsigned>(file)));
  }
  /// Whether this is a register, virtual or physical, of `dwords` whole dwords of `file`, with no modifier.
  constexpr bool is_plain(RegisterFile file, unsigned dwords) const {
    return is_register_with(file_bits | last_byte_bits | modifier_bits,
                            placed(file_bits, static_cast<unsigned>(file)) + placed(last_byte_bits, dwords * 4 - 1));
  }

  constexpr ValueId id() const { return {payload_}; }
  constexpr Value value() const { return {id(), register_class()}; }
  /// The same slot, with its pin and modifiers, for another value of the same class.
  constexpr Operand with_value(Value value) const {
    Operand operand = *this;
    operand.payload_ = value.id.index;
    return operand;
  }
  constexpr BlockId block() const { return {payload_}; }
  constexpr std::uint32_t special_number() const { return payload_; }

  /// Meaningless for a constant.
  constexpr RegisterFile file() const { return static_cast<RegisterFile>(get(file_bits)); }
  constexpr unsigned bytes() const { return get(last_byte_bits) + 1U; }
  constexpr unsigned dwords() const { return get(last_byte_bits) / 4U + 1U; }
  constexpr RegisterClass register_class() const { return {file(), static_cast<std::uint8_t>(bytes())}; }

  constexpr bool has_register() const { return get(address_bits) != no_address; }
  constexpr Register reg() const { return {static_cast<std::uint16_t>(get(address_bits))}; }
  constexpr void set_register(Register reg) { set(address_bits, reg.address); }
  constexpr void clear_register() { set(address_bits, no_address); }

  /// The low 32 bits of a constant.
  constexpr std::uint32_t bits() const { return static_cast<std::uint32_t>(bits64()); }
  constexpr std::uint64_t bits64() const {
    switch (get(file_bits)) {
      case sign_extended: return static_cast<std::uint64_t>(std::int64_t{static_cast<std::int32_t>(payload_)});
      case high_half: return std::uint64_t{payload_} << 32;
      case inverse_two_pi: return 0x3fc45f306dc9c882;
      default: return payload_;
    }
  }
  /// The same constant, forced into a word of its own.
  constexpr Operand as_literal() const {
    Operand operand = *this;
    operand.set(kind_bits, static_cast<unsigned>(Kind::literal));
    return operand;
  }

  /// Five bits whose meaning the instruction set gives, such as negation.
  constexpr unsigned modifiers() const { return get(modifier_bits); }
  constexpr bool has(unsigned modifier) const { return (modifiers() & modifier) != 0; }
  constexpr Operand with_modifiers(unsigned modifiers) const {
    Operand operand = *this;
    operand.set(modifier_bits, modifiers);
    return operand;
  }

  /// Set by liveness analysis: nothing reads the value after this instruction.
  constexpr bool ends_life() const { return get(ends_life_bit) != 0; }
  constexpr void set_ends_life(bool ends) { set(ends_life_bit, ends ? 1 : 0); }

  friend constexpr bool operator==(Operand a, Operand b) {
    return a.payload_ == b.payload_ && ((a.packed_ ^ b.packed_) & ~ends_life_bit) == 0;
  }

 private:
  // A constant has no register file, so those bits say how its word widens to 64 bits.
  enum Widening : std::uint8_t { zero_extended, sign_extended, high_half, inverse_two_pi };
  static constexpr unsigned no_address = 0xfff;

  // The parts of `packed_`, each as its mask. Compilers make far slower code of bit-fields.
  enum Part : std::uint32_t {
    kind_bits = 0x7,
    file_bits = 0x38,
    ends_life_bit = 0x40,
    last_byte_bits = 0x7f80,
    modifier_bits = 0xf8000,
    address_bits = 0xfff00000,
  };
  [[gnu::always_inline]] static constexpr std::uint32_t placed(Part part, unsigned value) {
    return value << __builtin_ctz(part) & part;
  }
  [[gnu::always_inline]] constexpr unsigned get(Part part) const { return (packed_ & part) >> __builtin_ctz(part); }
  [[gnu::always_inline]] constexpr void set(Part part, unsigned value) {
    packed_ = (packed_ & ~part) | placed(part, value);
  }
  /// The two kinds of register are neighbours, so one comparison also tests the parts in `parts`.
  constexpr bool is_register_with(std::uint32_t parts, std::uint32_t wanted) const {
    return (packed_ & (parts | kind_bits)) - wanted - static_cast<unsigned>(Kind::value) < 2;
  }

  constexpr Operand(Kind kind, std::uint32_t payload, RegisterClass register_class)
      : payload_(payload),
        packed_(static_cast<unsigned>(kind) | placed(file_bits, static_cast<unsigned>(register_class.file)) |
                placed(last_byte_bits, register_class.bytes - 1U) | address_bits) {}

  std::uint32_t payload_ = 0;
  std::uint32_t packed_ = placed(last_byte_bits, 3) | address_bits;
};
static_assert(sizeof(Operand) == 8);

}  // namespace gpuir
