#include "gpuir/passes/ir3/lower/copies.hpp"

namespace gpuir::ir3::detail {
namespace {

Operand one_register(Register reg, bool half) {
  return Operand::physical(reg, {file_of(reg, half), static_cast<std::uint8_t>(half ? 2 : 4)});
}

}  // namespace

bool CopyLowering::lower(const Instruction& copy, std::vector<Instruction*>& output) {
  output_ = &output;
  origin_ = copy.origin;
  is_possible_ = true;
  from_consts_.clear();
  const auto further = [](Register reg, unsigned bytes) {
    return Register{static_cast<std::uint16_t>(reg.address + bytes)};
  };
  unsigned offset = 0;
  if (copy.opcode == Opcode::p_create_vector) {
    const Operand& whole = copy.definition(0);
    for (const Operand& part : copy.operands()) {
      add(whole, further(whole.reg(), std::exchange(offset, offset + part.bytes())), part, part.bytes());
    }
  } else if (copy.opcode == Opcode::p_split_vector) {
    const Operand& whole = copy.operand(0);
    if (!is_register(whole)) return whole.is_undefined();
    for (const Operand& part : copy.definitions()) {
      const Register from = further(whole.reg(), std::exchange(offset, offset + part.bytes()));
      if (!part.ends_life()) add(part, part.reg(), Operand::physical(from, whole.register_class()), part.bytes());
    }
  } else {
    for (std::size_t i = 0; i < copy.definition_count; ++i) {
      const Operand& result = copy.definition(i);
      add(result, result.reg(), copy.operand(i), result.bytes());
    }
  }
  for (const machine::detail::Move& move : sequencer_.sequence()) emit(move);
  for (const auto& [to, from] : from_consts_) output.push_back(make(program_, Opcode::mov, {to}, {from}, origin_));
  return is_possible_;
}

// To the sequencer, a half register is two bytes of a full one.
void CopyLowering::add(const Operand& result, Register to, Operand from, unsigned bytes) {
  const auto can_move = [&](const Operand& slot) {
    return is_general(slot) || (slot.is_in(file::shared) && bytes % 4 == 0);
  };
  if (!can_move(result) || (is_register(from) ? !can_move(from) : is_relative(from))) {
    is_possible_ = false;
  } else if (is_const(from)) {
    from_consts_.emplace_back(one_register(to, is_half(from)), from);
  } else {
    if (from.is_in(file::half)) from = Operand::physical(from.reg(), {file::full, static_cast<std::uint8_t>(bytes)});
    sequencer_.add(to, from, bytes);
  }
}

void CopyLowering::emit(const machine::detail::Move& move) {
  const bool half = move.from.bytes() == 2;
  const bool has_register = move.from.has_register();
  if (half && (!number_of(move.to, true) || (has_register && !number_of(move.from.reg(), true))))
    return emit_halves(move);
  const Operand to = one_register(move.to, half);
  const Operand from = has_register ? one_register(move.from.reg(), half) : move.from;
  if (move.swap && to.file() != from.file()) is_possible_ = false;
  output_->push_back(move.swap ? make(program_, Opcode::swz, {to, from}, {from, to}, origin_)
                               : make(program_, Opcode::mov, {to}, {from}, origin_));
}

// The halves of the upper registers have no names. So such a register changes places with a low one for the while.
void CopyLowering::emit_halves(machine::detail::Move move) {
  const bool has_register = move.from.has_register();
  const unsigned to = move.to.index();
  const unsigned from = has_register ? move.from.reg().index() : to;
  const unsigned high = number_of(move.to, true) ? from : to;
  unsigned low = 0;
  while (low == to || low == from) ++low;
  const machine::detail::Move exchange{Register::at(low), one_register(Register::at(high), false), true};
  if (to == high) move.to = Register::at(low, move.to.byte());
  if (has_register && from == high) move.from.set_register(Register::at(low, move.from.reg().byte()));
  emit(exchange);
  emit(move);
  emit(exchange);
}

}  // namespace gpuir::ir3::detail
