#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <type_traits>

#include "gpuir/amd/builder/controls.hpp"
#include "gpuir/amd/builder/values.hpp"
#include "gpuir/amd/controls/hardware_registers.hpp"
#include "gpuir/amd/controls/messages.hpp"
#include "gpuir/amd/controls/waits.hpp"

// Arguments of `emit` without their types. `argument` erases a value at run time. `stand_in` gives, from the type
// alone, the most harmless argument that it could hold, so that what fails for a stand-in fails for every value.
namespace gpuir::amd {

/// A place in the code, from `label()` of a builder or an assembler.
struct Label {
  std::uint32_t index = UINT32_MAX;
  /// Whether a lane follows the edges to it that are made with this copy; see `linear_only`.
  bool is_logical = true;
};

namespace detail {

struct Argument {
  enum class Kind : std::uint8_t {
    operand,
    null,
    integer,
    large_integer,  // Unsigned, with its top bit set.
    real,
    immediate,  // Packed for the role in `tag`; negative if it could not be.
    // The rest fill no slot.
    field,
    some_field,  // A stand-in that leaves the field in `tag` as it is.
    form,
    pattern,
  };

  Kind kind = Kind::operand;
  std::uint8_t tag = 0;  // The marks of an operand, or a Field, Form or Role.
  Operand operand{};
  std::int64_t number = 0;

  constexpr bool fills_slot() const { return kind < Kind::field; }
  constexpr bool is_number() const { return kind >= Kind::integer && kind <= Kind::real; }
  constexpr bool is_destination() const { return kind <= Kind::null && (tag & mark::destination) != 0; }
};

/// A view of arguments that a braced list converts to.
class Arguments {
 public:
  constexpr Arguments(const Argument* first, std::size_t count) : first_(first), end_(first + count) {}
  constexpr Arguments(std::initializer_list<Argument> list) : Arguments(list.begin(), list.size()) {}

  constexpr const Argument* begin() const { return first_; }
  constexpr const Argument* end() const { return end_; }

 private:
  const Argument* first_;
  const Argument* end_;
};

constexpr Argument tagged(Argument::Kind kind, auto tag, std::int64_t number) {
  return {kind, static_cast<std::uint8_t>(tag), {}, number};
}

constexpr Argument packed(Role role, std::optional<std::uint16_t> bits) {
  return tagged(Argument::Kind::immediate, role, bits ? *bits : -1);
}

constexpr Argument argument(Operand operand, Generation /*generation*/) { return {.operand = operand}; }
template <RegisterFile File, unsigned Dwords, unsigned Index>
constexpr Argument argument(const Reg<File, Dwords, Index>& reg, Generation /*generation*/) {
  return {.operand = reg.operand};
}
template <class R, unsigned Marks>
constexpr Argument argument(Marked<R, Marks> reg, Generation /*generation*/) {
  return {std::is_same_v<R, Null> ? Argument::Kind::null : Argument::Kind::operand, Marks, reg.operand};
}
constexpr Argument argument(Null /*null*/, Generation /*generation*/) { return {Argument::Kind::null}; }
constexpr Argument argument(Off /*off*/, Generation /*generation*/) { return {}; }
// Until it is resolved, the operand of a label holds this bit, its index, and whether it is linear only.
inline constexpr std::uint32_t unresolved = 1U << 31;

/// A label of no builder if the operand names a block.
constexpr Label label_of(Operand operand) {
  const std::uint32_t bits = operand.block().index;
  return (bits & unresolved) == 0 ? Label{} : Label{(bits - unresolved) >> 1, bits % 2 == 0};
}
constexpr Argument argument(Label label, Generation /*generation*/) {
  return {.operand = Operand::label({unresolved | label.index << 1 | (label.is_logical ? 0U : 1U)})};
}
template <std::integral Integer>
  requires(sizeof(Integer) <= 8)
constexpr Argument argument(Integer value, Generation /*generation*/) {
  const auto number = static_cast<std::int64_t>(value);
  return tagged(std::is_unsigned_v<Integer> && number < 0 ? Argument::Kind::large_integer : Argument::Kind::integer, 0,
                number);
}
template <std::floating_point Real>
  requires(sizeof(Real) <= 8)
constexpr Argument argument(Real value, Generation /*generation*/) {
  return tagged(Argument::Kind::real, 0, std::bit_cast<std::int64_t>(double{value}));
}
constexpr Argument argument(WaitCounts counts, Generation generation) {
  return packed(Role::wait_counts, pack(counts, generation));
}
constexpr Argument argument(PairedCounts counts, Generation /*generation*/) {
  return packed(Role::number, pack(counts));
}
constexpr Argument argument(DependencyCounts counts, Generation generation) {
  return packed(Role::dependency_counts, pack(counts, generation));
}
constexpr Argument argument(AluDelay delay, Generation /*generation*/) { return packed(Role::alu_delay, pack(delay)); }
constexpr Argument argument(Message message, Generation generation) {
  return packed(Role::message, pack(message, generation));
}
constexpr Argument argument(HardwareRegisterField field, Generation /*generation*/) {
  return packed(Role::hardware_register, pack(field));
}
constexpr Argument argument(Form form, Generation /*generation*/) { return tagged(Argument::Kind::form, form, 0); }
template <Field Which>
constexpr Argument argument(Set<Which> control, Generation /*generation*/) {
  return tagged(Argument::Kind::field, Which, control.value);
}
template <Form Which>
constexpr Argument argument(SetPattern<Which> pattern, Generation /*generation*/) {
  return tagged(Argument::Kind::pattern, Which, pattern.control);
}
template <auto Value>
constexpr Argument argument(Imm<Value> /*constant*/, Generation generation) {
  return argument(Value, generation);
}

template <class T>
concept Erasable = requires(const T& value) { detail::argument(value, Generation{}); };

// Two values of one class may be the same value, and then share the constant bus. So all stand-ins are value 0.
constexpr Argument register_stand_in(RegisterClass register_class, unsigned index, unsigned marks) {
  const Value value{{0}, register_class};
  return {Argument::Kind::operand, static_cast<std::uint8_t>(marks),
          index == anywhere ? Operand{value} : Operand{value, Register::at(index)}};
}

template <RegisterFile File, unsigned Dwords, unsigned Index>
constexpr Argument stand_in(const Reg<File, Dwords, Index>* /*type*/, Generation /*generation*/) {
  return register_stand_in(Reg<File, Dwords, Index>::register_class, Index, 0);
}
template <RegisterFile File, unsigned Dwords, unsigned Index, unsigned Marks>
constexpr Argument stand_in(const Marked<Reg<File, Dwords, Index>, Marks>* /*type*/, Generation /*generation*/) {
  return register_stand_in(Reg<File, Dwords, Index>::register_class, Index, Marks);
}
template <Field Which>
constexpr Argument stand_in(const Set<Which>* /*type*/, Generation /*generation*/) {
  return tagged(Argument::Kind::some_field, Which, 0);
}
template <class T>
  requires(!RegisterLike<T> || std::is_same_v<T, Marked<Null, mark::destination>> ||
           std::is_same_v<T, Marked<Off, mark::destination>>)
constexpr Argument stand_in(const T* /*type*/, Generation generation) {
  static_assert(!std::is_convertible_v<T, Operand>,
                "an untyped operand needs a type, as in V32{operand}, or the emit that takes an Opcode");
  static_assert(!std::is_same_v<T, Form>, "a form must be a constant: e64, sdwa or imm<Form::...>");
  return argument(T{}, generation);
}

template <class T, Generation G>
inline constexpr Argument stand_in_for = stand_in(static_cast<const T*>(nullptr), G);

}  // namespace detail

/// A branch to this copy of `label`, or falling into it at `bind`, is an edge of the wave that no lane follows.
constexpr Label linear_only(Label label) { return {label.index, false}; }

}  // namespace gpuir::amd
