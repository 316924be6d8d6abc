#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "gpuir/amd/builder/argument.hpp"
#include "gpuir/amd/implicit.hpp"
#include "gpuir/amd/numbers.hpp"
#include "gpuir/amd/rules.hpp"
#include "gpuir/core/error.hpp"
#include "gpuir/core/why.hpp"

// The one untyped routine under every `emit`: it turns arguments into the slots and fields of an instruction. It runs
// on stand-ins at compile time, and on the real arguments at run time.
namespace gpuir::amd::detail {

/// Where the results of an instruction go.
enum class Results : std::uint8_t {
  created,  ///< A builder makes values for them. They come out of `bind` without an id.
  given,    ///< In an assembler they are the first arguments.
};

struct Machine {
  const Target& target;
  WaveSize wave;
  Results results;
};

/// Whether `target` leaves this optional slot out of every instruction.
constexpr bool never_uses(const Target& target, const OpcodeInfo& row, const Slot& slot) {
  if (!slot.is_optional()) return false;
  if (slot.kind == SlotKind::lane_mask) return target.has(Feature::cmpx_exec_only);
  return slot.role == Role::base && row.format == Format::flat;
}

constexpr std::optional<Operand> number_constant(const Argument& number, Type type) {
  if (number.kind == Argument::Kind::real) return float_constant(static_cast<std::uint64_t>(number.number), type);
  if (number.kind == Argument::Kind::large_integer && !is_64_bit(type)) return std::nullopt;
  return integer_constant(number.number, constant_bytes(type));
}

class Binder {
 public:
  /// `instruction` is new, and has room for `InlineInstruction::capacity` slots.
  constexpr Binder(Instruction& instruction, const Machine& machine)
      : instruction_(instruction), row_(info(instruction.opcode)), machine_(machine) {}

  constexpr Violation bind(Arguments arguments) {
    instruction_.definition_count = row_.signature.definition_count;
    instruction_.operand_count = row_.signature.operand_count;

    for (const Argument& argument : arguments) {
      if (argument.fills_slot()) continue;
      if (const Violation found = control(argument)) return found;
    }
    end_ = arguments.end();
    next_ = arguments.begin();
    if (const Violation found = definitions()) return found;
    if (machine_.results == Results::created) next_ = arguments.begin();
    if (const Violation found = operands()) return found;
    if (machine_.results == Results::created) {
      create_results();
    } else if (instruction_.definition_count > 1 && row_.signature.slot_data[1].has(trait::write_back)) {
      instruction_.definition(1) = instruction_.operand(0);
    }
    return {};
  }

 private:
  static constexpr Violation too_few{Rule::operand_count_must_match, Violation::no_slot, "too few operands"};
  static constexpr Violation too_many{Rule::operand_count_must_match, Violation::no_slot, "too many operands"};

  constexpr const Argument* take(bool destination) {
    while (next_ != end_ &&
           (!next_->fills_slot() || (machine_.results == Results::created && next_->is_destination() != destination))) {
      ++next_;
    }
    return next_ == end_ ? nullptr : next_++;
  }

  constexpr Violation definitions() {
    for (int i = 0; i < instruction_.definition_count; ++i) {
      const Slot& slot = row_.signature.slot_data[i];
      Operand& definition = instruction_.slot_data[i];
      definition = {};
      if (never_uses(machine_.target, row_, slot)) continue;
      if (const Argument* argument = slot.is_implicit() ? nullptr : take(true)) {
        if (const Violation found = fill(i, slot, *argument)) return found;
        if (machine_.results == Results::created) adopt(definition);
      } else if (machine_.results == Results::created) {
        to_create_ |= 1U << i;
      } else if (slot.is_implicit()) {
        definition = implicit_operand(instruction_, slot, machine_.target, machine_.wave);
      } else {
        return too_few;
      }
    }
    return machine_.results == Results::created && take(true) != nullptr ? too_many : Violation{};
  }

  // What `into` named becomes a new value in that register, unless no value can live there.
  static constexpr void adopt(Operand& definition) {
    if (definition.is_none() || holds_no_value(definition)) return;
    const Value value{{}, definition.register_class()};
    definition = definition.has_register() ? Operand{value, definition.reg()} : Operand{value};
  }

  static constexpr bool holds_no_value(const Operand& operand) {
    return operand.has_register() && operand.reg() >= reg::null && operand.reg() < reg::vgpr(0) &&
           operand.reg() != reg::scc;
  }

  constexpr void create_results() {
    for (int i = 0; i < instruction_.definition_count; ++i) {
      if ((to_create_ >> i & 1) == 0) continue;
      const Slot& slot = row_.signature.slot_data[i];
      unsigned dwords = slot.dwords(machine_.wave);
      if (dwords == 0 || slot.has(trait::varies)) dwords = result_dwords(instruction_, machine_.target);
      Operand definition = Value{{}, {result_file(slot), static_cast<std::uint8_t>(dwords == 0 ? 4 : dwords * 4)}};
      if (slot.fixed != Fixed::none) definition = physical(slot.fixed_register(), dwords);
      adopt(definition);
      instruction_.slot_data[i] = definition;
    }
  }

  // A result that may be in either vector file follows the sum of an MFMA, or the data of an atomic.
  constexpr RegisterFile result_file(const Slot& slot) const {
    if (slot.kind <= SlotKind::lane_mask) return file::scalar;
    if (slot.kind < SlotKind::agpr) return file::vector;
    for (int i = instruction_.definition_count; i < static_cast<int>(row_.signature.slot_count()); ++i) {
      const Operand& operand = instruction_.slot_data[i];
      if (row_.signature.slot_data[i].kind == slot.kind && rules::is_any_register(operand)) return operand.file();
    }
    return slot.kind == SlotKind::vgpr_or_agpr ? file::vector : file::accumulator;
  }

  constexpr Violation operands() {
    int index = instruction_.definition_count;
    for (const int count = static_cast<int>(row_.signature.slot_count()); index < count; ++index) {
      const Slot& slot = row_.signature.slot_data[index];
      Operand& operand = instruction_.slot_data[index];
      operand = {};
      if (never_uses(machine_.target, row_, slot)) continue;
      if (slot.is_implicit()) {
        operand = implicit_operand(instruction_, slot, machine_.target, machine_.wave);
        // An assembler knows the register of every implicit operand; a builder must be given all values but exec.
        const bool is_unused = slot.is_optional() && operand.is_none();
        if (machine_.results == Results::given || slot.fixed == Fixed::exec || is_unused) continue;
      }
      if (const Argument* argument = take(false)) {
        if (const Violation found = fill(index, slot, *argument)) return found;
      } else if (slot.is_implicit()) {
        return {Rule::operand_count_must_match, index, "too few operands; scc, vcc, m0 and a result's old value count"};
      } else if (!slot.is_optional()) {
        return too_few;
      }
    }
    while (const Argument* argument = take(false)) {
      if (!row_.signature.is_variadic() || index == InlineInstruction::capacity) return too_many;
      ++instruction_.operand_count;
      if (const Violation found = fill(index, row_.signature.slot(static_cast<std::size_t>(index)), *argument))
        return found;
      ++index;
    }
    return {};
  }

  constexpr Violation fill(int index, const Slot& slot, const Argument& argument) {
    Operand& operand = instruction_.slot_data[index];
    if (argument.kind == Argument::Kind::operand) {
      operand = argument.operand;
      if (slot.fixed != Fixed::none && operand.is_value() && !operand.has_register()) {
        operand.set_register(slot.fixed_register());
      }
      return (argument.tag & ~mark::destination) == 0 ? Violation{} : apply_marks(index, slot, argument.tag);
    }
    if (argument.kind != Argument::Kind::null) return constant(index, slot, argument);
    const unsigned dwords = slot.dwords(machine_.wave);
    operand = physical(reg::null, dwords == 0 ? 1 : dwords);
    return {};
  }

  constexpr Violation constant(int index, const Slot& slot, const Argument& argument) {
    const auto refuse = [index](const char* message) { return Violation{Rule::constant_must_fit, index, message}; };
    const bool is_count = slot.kind == SlotKind::immediate && slot.role != Role::literal;
    const bool is_real = argument.kind == Argument::Kind::real;
    if (is_real && (is_count || slot.kind == SlotKind::label)) return refuse("must be an integer");
    if (argument.kind == Argument::Kind::immediate) {
      if (slot.role != static_cast<Role>(argument.tag)) {
        return {Rule::operand_must_be_constant, index, "this opcode takes another kind of operand"};
      }
      if (argument.number < 0) return refuse("a count or a field is out of range for the target");
    }
    const std::optional<Operand> constant = number_constant(argument, slot.type);
    if (!constant)
      return refuse(is_real ? "its format cannot hold this number exactly; round it first"
                            : "it cannot hold this number");
    instruction_.slot_data[index] = *constant;
    return {};
  }

  constexpr Violation apply_marks(int index, const Slot& slot, unsigned marks) {
    using namespace modifier;
    unsigned modifiers = marks & (neg | modifier::abs | modifier::sext);
    const bool is_packed_math = row_.format == Format::vop3p && !row_.has(flag::mixed_precision);
    if (is_packed_math) {
      if ((marks & modifier::abs) != 0) return {Rule::modifier_not_allowed, index, "packed math has no abs"};
      if ((marks & neg) != 0 && slot.type != Type::f32) modifiers |= modifier::abs;
      modifiers ^= ((marks & mark::neg_low) != 0 ? neg : 0) | ((marks & mark::neg_high) != 0 ? modifier::abs : 0);
    } else if ((marks & (mark::neg_low | mark::neg_high)) != 0) {
      return {Rule::modifier_not_allowed, index, "only packed math takes neg_lo and neg_hi"};
    }
    instruction_.slot_data[index] = instruction_.slot_data[index].with_modifiers(modifiers);
    if ((marks & modifier::sext) != 0 && is_valu(row_.format)) instruction_.form = Form::sdwa;
    return (marks & (mark::low | mark::high)) == 0 ? Violation{} : select_half(index, slot, (marks & mark::high) != 0);
  }

  constexpr Violation select_half(int index, const Slot& slot, bool is_high) {
    const bool is_result = index < instruction_.definition_count;
    const bool has_both_selects = row_.format == Format::vop3p && !is_result;
    if (!is_valu(row_.format) ||
        !(rules::is_half(slot) || (has_both_selects && (is_packed(slot.type) || row_.has(flag::mixed_precision))))) {
      return {Rule::op_sel_not_allowed, index, "only 16-bit operands of vector ALU instructions have halves"};
    }
    const unsigned bit = rules::op_sel_bit(row_.signature, index);
    std::uint8_t& selects =
        row_.has(flag::interpolation) ? instruction_.fields.interp.op_sel : instruction_.fields.valu.op_sel;
    if (is_high) selects = static_cast<std::uint8_t>(selects | bit);
    if (has_both_selects) {
      std::uint8_t& second = instruction_.fields.valu.op_sel_hi;
      second = static_cast<std::uint8_t>(is_high || row_.has(flag::mixed_precision) ? second | bit : second & ~bit);
    }
    return {};
  }

  constexpr Violation control(const Argument& argument) {
    if (argument.kind == Argument::Kind::form) return ask_for(static_cast<Form>(argument.tag));
    Field field = Field::dpp;
    if (argument.kind == Argument::Kind::pattern) {
      if (const Violation found = ask_for(static_cast<Form>(argument.tag))) return found;
    } else {
      field = static_cast<Field>(argument.tag);
    }
    const std::int64_t value = argument.kind == Argument::Kind::some_field
                                   ? get_field(instruction_.fields, fields_kind(instruction_.opcode), field)
                                   : argument.number;
    switch (set_field(instruction_, field, value)) {
      case FieldWrite::no_such_field:
        return {Rule::field_not_allowed, Violation::no_slot, "the opcode's format does not have one of these controls"};
      case FieldWrite::does_not_fit:
        return {Rule::field_must_be_in_range, Violation::no_slot, "the value of a control is out of range"};
      default: return field >= Field::dst_sel && field <= Field::src1_sel ? ask_for(Form::sdwa) : Violation{};
    }
  }

  // VOP3 combines with either DPP, and nothing else does.
  constexpr Violation ask_for(Form form) {
    Form& own = instruction_.form;
    const Form other = form == Form::vop3 ? own : form;
    if (form == Form::vopd) return rules::missing_form("VOPD is built from two halves; see dual()");
    if (own == Form::base || own == form) {
      own = form;
    } else if ((own == Form::vop3 || form == Form::vop3) && other != Form::sdwa) {
      own = is_dpp16(other) ? Form::vop3_dpp16 : is_dpp8(other) ? Form::vop3_dpp8 : Form::vop3;
    } else {
      return rules::missing_form("these controls ask for different forms");
    }
    return {};
  }

  Instruction& instruction_;
  const OpcodeInfo& row_;
  const Machine& machine_;
  const Argument* next_ = nullptr;
  const Argument* end_ = nullptr;
  unsigned to_create_ = 0;
};

/// Fills `instruction`, whose `slot_data` has room for `InlineInstruction::capacity` slots.
constexpr Violation bind(Instruction& instruction, Opcode opcode, Arguments arguments, const Machine& machine) {
  instruction.opcode = opcode;
  instruction.fields = default_fields(opcode);
  const Violation found = Binder{instruction, machine}.bind(arguments);
  return exists(opcode, machine.target) ? found : rules::missing_opcode;
}

/// Likewise for the two halves of a VOPD instruction.
constexpr Violation bind_dual(Instruction& instruction, Opcode x, Arguments x_arguments, Opcode y,
                              Arguments y_arguments, const Machine& machine) {
  InlineInstruction first = make_instruction(x);
  InlineInstruction second = make_instruction(y);
  instruction.opcode = x;
  if (find_dual(x) == nullptr || find_dual(y) == nullptr) {
    return {Rule::vopd_opcode_must_pair, Violation::no_slot, "one of the opcodes cannot be half of VOPD"};
  }
  if (const Violation found = Binder{first, machine}.bind(x_arguments)) return found;
  if (const Violation found = Binder{second, machine}.bind(y_arguments)) return found;
  for (const Instruction* half : {&first, &second}) {
    if (half->form != Form::base || half->fields.valu != ValuFields{}) {
      return {Rule::field_not_allowed, Violation::no_slot, "VOPD takes no controls"};
    }
  }
  instruction.form = Form::vopd;
  instruction.fields = {.vopd = {y}};
  instruction.definition_count = 2;
  instruction.operand_count = static_cast<std::uint16_t>(first.operand_count + second.operand_count);
  Operand* slot = instruction.slot_data;
  *slot++ = first.definition(0);
  *slot++ = second.definition(0);
  for (const Instruction* half : {&first, &second}) {
    for (std::size_t i = 0; i < half->operand_count; ++i) {
      *slot = half->operand(i);
      if (slot_of(*half, i + 1).kind == SlotKind::lane_mask && !slot->has_register()) slot->set_register(reg::vcc);
      ++slot;
    }
  }
  return {};
}

/// Keeps a VOP3 form that was asked for, and otherwise takes the shortest that holds the operands and fields.
constexpr Violation settle_form(Instruction& instruction, const Target& target, WaveSize wave) {
  const Form form = instruction.form;
  if (form == Form::vop3 || form == Form::vop3_dpp16 || form == Form::vop3_dpp8) {
    if (!check_rules(instruction, target, wave)) return {};
  }
  if (form <= Form::vop3 && fields_kind(instruction.opcode) == FieldsKind::valu &&
      instruction.fields.valu.sdwa != SdwaFields{}) {
    instruction.form = Form::sdwa;
  }
  return select_form(instruction, target, wave);
}

using gpuir::detail::Why;

constexpr Why explain(const Violation& violation, int definitions) {
  return gpuir::detail::why(violation, definitions, violation.message);
}

inline Error refusal(Opcode opcode, int definitions, const Violation& violation, const Target& target) {
  const ErrorCode code = violation.rule == Rule::opcode_must_exist_on_target ? ErrorCode::unsupported
                         : violation.rule == Rule::branch_must_be_in_range   ? ErrorCode::limit
                                                                             : ErrorCode::illegal;
  Error error{code, {}};
  if (opcode != Opcode::p_refused) error.message.append(name(opcode)).append(" on ").append(target.name).append(": ");
  error.message.append(explain(violation, definitions).text);
  return error;
}

/// `bind` and every rule, for an opcode that was chosen at run time.
constexpr Violation bind_checked(Instruction& instruction, Opcode opcode, Arguments arguments, const Machine& machine) {
  if (static_cast<std::size_t>(opcode) >= opcode_count) {
    instruction.opcode = Opcode::p_refused;
    return {Rule::opcode_must_exist_on_target, Violation::no_slot, "the number is not that of an opcode"};
  }
  if (const Violation found = bind(instruction, opcode, arguments, machine)) return found;
  return settle_form(instruction, machine.target, machine.wave);
}

}  // namespace gpuir::amd::detail
