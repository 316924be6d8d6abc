#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "gpuir/passes/ssa/prepare.hpp"
#include "gpuir/passes/ssa/ranges.hpp"
#include "gpuir/ssa/writer.hpp"

namespace gpuir::ssa::detail {

inline constexpr Type b32 = Type::b32;
inline constexpr Type b64 = Type::b64;

/// Builds a function, and folds, lowers and numbers each value on the way. A request may therefore give an older value.
class Emitter : private Writer {
 public:
  /// A front end needs only constants and conditions folded: the rest is done again once variables are promoted.
  enum class Effort : std::uint8_t { conditions, all };

  /// With `lowering`, only what `prepare` promises a back end is emitted.
  Emitter(std::size_t expected_size, const PrepareOptions* lowering, Effort effort = Effort::all);

  using Writer::append;
  using Writer::break_to;
  using Writer::current;
  using Writer::depth;
  using Writer::function;
  using Writer::place;
  using Writer::reachable;
  using Writer::retract_break;

  std::uint8_t float_flags = 0;  ///< Given to each new float operation.

  const Instruction& operator[](Value value) const { return function[value]; }
  Type type(Value value) const { return function.type(value); }
  const PrepareOptions* lowering() const { return lowering_; }
  Range range(Value value) { return ranges_(function, value); }
  /// Whether the host's arithmetic is what the kernel asks for.
  bool may_fold_float(Type result, Type source) const;

  Value constant(Type type, std::uint64_t value) {
    const bool is_small = type == Type::b32 && value < small_words_.size();
    return is_small && small_words_[value] ? small_words_[value] : find_constant(type, value);
  }
  Value word(std::uint32_t value) { return constant(Type::b32, value); }
  Value boolean(bool value) { return constant(Type::b1, value ? 1 : 0); }
  Value real(Type type, double value);
  Value undef(Type type) {
    Value& value = undefs_[static_cast<std::size_t>(type)];
    return value ? value : value = append({.op = Op::undef, .type = type});
  }

  Value get(std::uint32_t variable, Value element) {
    const Type type = function.variables[variable].type;
    return append({.op = Op::get, .type = type, .operand_count = 1, .args = {defined(element)}, .index = variable});
  }
  Value set(std::uint32_t variable, Value element, Value value) {
    return append({.op = Op::set, .operand_count = 2, .args = {defined(element), value}, .index = variable});
  }

  /// An operation with `trait::foldable`.
  Value op(Op op, Type type, Value a, Value b = {}, Value c = {});
  /// The same for one that `op` has given before on like operands, so that no fold is tried.
  Value op_as_given(Op op, Type type, Value a, Value b, Value c);
  /// The same, where the operands decide the type.
  Value op(Op op, Value a, Value b = {}, Value c = {});
  /// The same, with an integer as the second operand.
  Value op(Op op, Value a, std::uint64_t b) {
    return this->op(op, a, constant(info(op).operands()[1] == 'w' ? Type::b32 : type(a), b));
  }
  /// Any other operation but a phi, a marker, a break, `get` or `set`.
  Value emit(const Instruction& instruction, std::span<const Value> operands = {});
  Value emit(const Instruction& instruction, std::initializer_list<Value> operands) {
    return emit(instruction, std::span{operands.begin(), operands.size()});
  }

  /// The same, without folding or lowering.
  Value emit_as_given(const Instruction& instruction, std::span<const Value> operands);

  Value select(Value condition, Value a, Value b) { return op(Op::select, type(a), condition, a, b); }
  Value negate(Value value) { return op(Op::sub, constant(type(value), 0), value); }
  Value absolute(Value value) { return op(Op::max_s, value, negate(value)); }
  /// Extends or truncates an integer. A b1 becomes 0 or 1.
  Value resize(Value value, Type to, bool is_signed = false);
  Value resize_float(Value value, Type to) { return type(value) == to ? value : op(Op::f_to_f, to, value); }

  /// Keeps a constant element inside its buffer array: such an access is undefined only if it runs.
  Value buffer_element(const Instruction& access, Value element) {
    if (access.space != Space::buffer || function[element].op != Op::constant) return element;
    return word(std::min(function[element].index, function.interface.buffers[access.index].array_size - 1));
  }

  ConstructId begin(Op kind, Hint hint = Hint::none, Value condition = {});
  void begin_else();
  void end();
  /// Closes an if that holds no other construct and no break by erasing its markers, so that both arms always run.
  void dissolve_if();

 private:
  /// A value may be reused while the arm or body that defines it is open.
  struct Entry {
    std::uint32_t value = Value::none;
    std::uint32_t arm = 0;
  };

  Value add(const Instruction& instruction);
  Value number(const Instruction& instruction);
  Value number_long(const Instruction& instruction, std::span<const Value> operands);
  Value find_constant(Type type, std::uint64_t value);
  Value repeat_if_far(Value condition);
  void grow_table();
  void open_arm();
  void close_arm();
  Value defined(Value value) { return function[value].op == Op::undef ? constant(type(value), 0) : value; }

  const PrepareOptions* lowering_;
  Effort effort_;
  Ranges ranges_;
  std::vector<Entry> table_;
  std::size_t entries_ = 0;
  std::vector<Entry> long_entries_;  // those with pooled operands, in order
  std::vector<std::uint8_t> arm_open_{1};
  std::vector<std::uint32_t> arms_{0};
  std::array<Value, 65> small_words_{};
  std::array<Value, 6> undefs_{};
};

/// Component `index` of a vector, or a scalar itself.
inline Value component_of(Emitter& out, Value vector, std::uint32_t index) {
  return out.emit({.op = Op::extract, .type = scalar_of(out.type(vector)), .index = index}, {vector});
}

// Each of these gives a value to use in place of the operation, or none.

/// Gives something simpler that is the same (fold.cpp).
Value fold(Emitter& out, Op op, Type type, Value a, Value b, Value c);
// Parts of `fold`.
Value apply_identity(Emitter& out, Op op, Type type, Value a, Value b, Value c);
Value fold_bits(Emitter& out, Op op, Type type, Value a, Value b, Value c);
/// Rewrites what back ends do not select (lower.cpp).
Value lower(Emitter& out, Op op, Type type, Value a, Value b, Value c);
Value lower(Emitter& out, const Instruction& instruction, std::span<const Value> operands);

// Parts of `lower`.
Value lower_division(Emitter& out, Op op, Value a, Value b);
Value lower_float_function(Emitter& out, Op op, Value a, Value b);
Value lower_double(Emitter& out, Op op, Value a, Value b);
Value lower_access(Emitter& out, const Instruction& access, std::span<const Value> operands);
Value lower_image(Emitter& out, Instruction instruction, std::span<const Value> operands);
/// Does a float atomic with `swap(wanted, expected)`, which is to load if it is given no values.
Value update_in_loop(Emitter& out, const Instruction& atomic, Value data,
                     const std::function<Value(Value, Value)>& swap);
Value lower_for_narrow_alu(Emitter& out, Op op, Value a, Value b);
Value lower_to_plain_access(Emitter& out, const Instruction& access, std::span<const Value> operands);
Value lower_lane_operation(Emitter& out, const Instruction& instruction, std::span<const Value> operands);
Value lower_conversion(Emitter& out, Op op, Type type, Value a);

}  // namespace gpuir::ssa::detail
