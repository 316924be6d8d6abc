#pragma once

// Turns the arguments of `emit` into an instruction. It runs on stand-ins at compile time, and then on the real ones.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>

#include "gpuir/core/error.hpp"
#include "gpuir/core/why.hpp"
#include "gpuir/ir3/builder/controls.hpp"
#include "gpuir/ir3/floats.hpp"
#include "gpuir/ir3/rules.hpp"

namespace gpuir::ir3 {
namespace detail {

using Arguments = std::initializer_list<Argument>;

/// Whether the results are the first arguments, or `emit` makes them.
enum class Results : std::uint8_t { given, created };

class Binder {
 public:
  constexpr Binder(InlineInstruction& instruction, Arguments arguments, Generation generation, Results results)
      : out_(instruction),
        info_(info(out_.opcode)),
        arguments_(arguments),
        generation_(generation),
        results_(results) {}

  /// A result that is to be created is a value with no id of its own yet.
  constexpr Violation bind() {
    if (is_pseudo(out_.opcode)) return {Rule::opcode_must_exist_on_target, "emit takes no pseudo instruction"};
    apply_controls();
    place_operands();
    if (fault_) return fault_;
    if (info_.category == Category::move) infer_move_types();
    for (std::size_t slot = out_.definition_count; slot < out_.slot_count(); ++slot) {
      if (placed_[slot] != nullptr && placed_[slot]->role != Argument::Role::operand) number(slot, *placed_[slot]);
    }
    for (std::size_t slot = 0; results_ == Results::created && slot < out_.definition_count; ++slot) {
      out_.definition(slot) = into_ != nullptr ? into_->operand : default_result(slot);
    }
    return fault_;
  }

 private:
  constexpr void fail(Rule rule, const char* message, std::size_t slot = Violation::no_slot) {
    if (!fault_) fault_ = {rule, message, slot};
  }

  constexpr void apply_controls() {
    for (const Argument& each : arguments_) {
      if (each.role == Argument::Role::into) into_ = &each;
      if (each.role != Argument::Role::control) continue;
      const std::uint64_t bit = std::uint64_t{1} << static_cast<unsigned>(each.field);
      if ((stated_ & bit) != 0) fail(Rule::field_not_allowed, "two controls set the same field");
      stated_ |= bit;
      if (!set(out_.fields, each.field, each.integer)) fail(Rule::field_must_fit, messages_of(each.field).out_of_range);
    }
    out_.fields.bindless = states(Field::base);
    if (info_.has(flag::compare) != states(Field::condition)) {
      fail(Rule::field_not_allowed, "a compare takes a condition, such as lt, and nothing else does");
    }
    if (into_ != nullptr && (results_ == Results::given || out_.definition_count == 0)) {
      fail(Rule::operand_count_must_match, "into names a result that emit makes");
    }
  }
  constexpr bool states(Field field) const { return (stated_ >> static_cast<unsigned>(field) & 1) != 0; }

  /// A texture instruction takes only the operands that its text has.
  constexpr bool is_passed(std::size_t slot) const {
    if (slot < out_.definition_count) return results_ == Results::given;
    if (info_.format != Format::texture) return true;
    if (slot <= 2) return has_texture_source(out_, slot);
    if (out_.fields.mode != Mode::imm) return slot == 4;
    const IndexBits bits = index_bits(out_, generation_);
    return (slot == 3 ? bits.sampler : bits.texture).width() != 0;
  }

  constexpr void place_operands() {
    const char* const miscount = "the opcode takes another number of operands";
    std::size_t slot = 0;
    const auto skip_absent = [&] {
      while (slot < out_.slot_count() && !is_passed(slot)) ++slot;
    };
    for (const Argument& each : arguments_) {
      if (each.role == Argument::Role::control || each.role == Argument::Role::into) continue;
      skip_absent();
      if (slot == InlineInstruction::capacity) return fail(Rule::operand_count_must_match, miscount);
      if (slot == out_.slot_count()) ++out_.operand_count;
      const bool inverts = info_.has(flag::bitwise) || info_.category == Category::flow;
      if (inverts ? each.negation == Argument::Negation::minus : each.negation == Argument::Negation::inversion) {
        fail(Rule::modifier_not_allowed, "a bit operation takes ~, a branch takes !, and any other takes -", slot);
      }
      placed_[slot] = &each;
      out_.slot_data[slot++] = each.operand;
    }
    skip_absent();
    if (slot < out_.slot_count() || check_slot_counts(out_)) fail(Rule::operand_count_must_match, miscount);
  }

  /// A move that names no type copies bits, and one that names one does not convert.
  constexpr void infer_move_types() {
    Fields& fields = out_.fields;
    if (states(Field::source_type) || states(Field::type)) {
      if (!states(Field::source_type)) fields.source_type = fields.type;
      if (!states(Field::type)) fields.type = fields.source_type;
      return;
    }
    bool half = into_ != nullptr && is_half(into_->operand);
    for (const Operand& slot : out_.slots()) half = half || is_half(slot);
    const bool is_real = placed_[1] != nullptr && placed_[1]->role == Argument::Role::real;
    fields.type = fields.source_type = is_real ? (half ? Type::f16 : Type::f32) : half ? Type::u16 : Type::u32;
    const Operand result = into_ != nullptr ? into_->operand : out_.definition(0);
    if (result.has_register() && result.reg() == reg::a0) fields.type = fields.source_type = Type::s16;
  }

  /// The width of the sources in categories 2 to 4, while the numbers among them have none yet.
  constexpr bool sources_are_half() const {
    if (info_.format == Format::alu3) return info_.has(flag::half_sources);
    for (const Operand& source : out_.operands()) {
      if (!source.is_none()) return is_half(source);
    }
    return is_half(into_ != nullptr ? into_->operand : out_.definition(0));
  }

  constexpr void number(std::size_t slot, const Argument& given) {
    const bool is_move = info_.category == Category::move;
    const bool half = is_move ? shape_of(out_, slot).half : rules::is_arithmetic(out_.opcode) && sources_are_half();
    const bool wants_float = is_move ? is_float(out_.fields.source_type) : info_.has(flag::floating);
    Operand& operand = out_.slot_data[slot];
    if (wants_float != (given.role == Argument::Role::real)) {
      return fail(Rule::immediate_not_allowed, wants_float ? "must be a float" : "must be an integer", slot);
    }
    if (!wants_float) {
      const std::int64_t span = std::int64_t{1} << (half ? 16 : 32);
      if (given.integer < -span / 2 || given.integer >= span) fail(Rule::immediate_must_fit, "is too wide", slot);
      operand = immediate(static_cast<std::uint32_t>(given.integer), half);
      return;
    }
    const auto single = static_cast<float>(given.real);
    const float held = half ? from_half(to_half(single)) : single;
    if (held != given.real && held == held) fail(Rule::immediate_must_fit, "would be rounded at this width", slot);
    const std::uint32_t bits = half ? to_half(single) : std::bit_cast<std::uint32_t>(single);
    // The float table has no negative numbers.
    const std::uint32_t sign = is_move ? 0 : bits & (half ? 0x8000U : 0x80000000U);
    operand = immediate(bits ^ sign, half).with_modifiers(sign != 0 ? modifier::neg : 0);
  }

  constexpr Operand default_result(std::size_t slot) const {
    // The result of atomic.b is tied to its data.
    Shape shape = shape_of(out_, out_.opcode == Opcode::atomic_b ? 1 : slot);
    if (rules::is_arithmetic(out_.opcode)) shape.half = sources_are_half();
    const bool shared = out_.opcode == Opcode::movmsk || out_.opcode == Opcode::ldc_u;
    return example_of(Place::reg, shared ? file::shared : shape.half ? file::half : file::full, shape.components);
  }

  InlineInstruction& out_;
  const OpcodeInfo& info_;
  Arguments arguments_;
  Generation generation_;
  Results results_;
  const Argument* into_ = nullptr;
  const Argument* placed_[InlineInstruction::capacity]{};  // NOLINT(modernize-avoid-c-arrays)
  std::uint64_t stated_ = 0;                               ///< A bit for each `Field`.
  Violation fault_;
};

/// Binds and checks an instruction, and gives its word if it is physical.
constexpr Encoded bind_checked(InlineInstruction& instruction, Arguments arguments, const Target& target,
                               Results results, bool takes_virtual) {
  if (const Violation violation = Binder{instruction, arguments, target.generation, results}.bind())
    return {0, violation};
  return rules::check_and_pack(instruction, target, takes_virtual);
}

/// What the types of the arguments say of an instruction.
struct Plan {
  Violation violation;
  Operand result;
};

constexpr Plan make_plan(Opcode opcode, Arguments stand_ins, const Target& target, Results results) {
  InlineInstruction instruction = make_instruction(opcode);
  const Violation violation = bind_checked(instruction, stand_ins, target, results, true).fault;
  return {violation, instruction.definition_count != 0 ? instruction.definition(0) : Operand{}};
}

/// A variable, since clang would evaluate a local constant again at each call in constant evaluation. The lambda
/// keeps the list out of static storage, where g++ 12 cannot compare its addresses.
template <Opcode O, const Target& T, Results How, class... Values>
inline constexpr Plan plan_of = [] { return make_plan(O, {stand_in<Values>()...}, T, How); }();

using gpuir::detail::Why;

constexpr Why explain(const Violation& violation, Opcode opcode) {
  return gpuir::detail::why(violation, info(opcode).definition_count, violation.message);
}

inline Error refusal(Opcode opcode, const Violation& violation, const Target& target) {
  const bool is_missing = violation.rule == Rule::opcode_must_exist_on_target;
  return {is_missing ? ErrorCode::unsupported : ErrorCode::illegal,
          std::string{info(opcode).name} + " on " + std::string{target.name} + ": " + explain(violation, opcode).text};
}

}  // namespace detail

/// Never defined. The compiler's complaint about it names the broken rule, the opcode, the target and the reason.
template <Rule Broken, Opcode Of, const Target& On, detail::Why Because>
struct illegal_instruction;  // NOLINT(readability-identifier-naming): it reads as a message.

}  // namespace gpuir::ir3
