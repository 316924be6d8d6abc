#include "gpuir/passes/machine/parallel_copy.hpp"

namespace gpuir::machine::detail {

void CopySequencer::add(Register to, const Operand& from, unsigned dwords) {
  if (from.is_undefined() || (from.has_register() && from.reg() == to)) return;
  for (unsigned i = 0; i < dwords; ++i) {
    pending_.push_back(
        {to + i, from.is_constant()
                     ? Operand::constant(i < 2 ? static_cast<std::uint32_t>(from.bits64() >> (32 * i)) : 0)
                     : Operand::physical(from.reg() + i, {from.file(), 4})});
  }
}

void CopySequencer::add(Pseudo pseudo, std::span<const Operand> definitions, std::span<const Operand> operands) {
  unsigned offset = 0;
  if (pseudo == Pseudo::create_vector) {
    for (const Operand& part : operands) {
      add(definitions[0].reg() + offset, part, part.dwords());
      offset += part.dwords();
    }
  } else if (pseudo == Pseudo::split_vector) {
    const Operand& whole = operands[0];
    for (const Operand& part : definitions) {
      if (whole.has_register()) {
        add(part.reg(), Operand::physical(whole.reg() + offset, whole.register_class()),
            part.ends_life() ? 0 : part.dwords());
      } else {
        add(part.reg(), offset == 0 || whole.is_undefined() ? whole : Operand::constant(whole.bits64() >> 32),
            part.dwords());
      }
      offset += part.dwords();
    }
  } else {
    for (std::size_t i = 0; i < definitions.size(); ++i)
      add(definitions[i].reg(), operands[i], definitions[i].dwords());
  }
}

std::span<const Move> CopySequencer::sequence() {
  steps_.clear();
  for (std::size_t i = 0; i < pending_.size(); ++i) {
    writer_[pending_[i].to.index()] = static_cast<std::uint16_t>(i + 1);
    if (pending_[i].from.has_register()) ++readers_[pending_[i].from.reg().index()];
  }
  const auto is_pending = [&](std::size_t i) { return writer_[pending_[i].to.index()] != no_move; };
  for (std::size_t i = 0; i < pending_.size(); ++i) {
    if (is_pending(i)) emit_chain(i);
  }
  // Each register that is left is written once and read once, so the rest are disjoint cycles.
  for (std::size_t i = 0; i < pending_.size(); ++i) {
    if (is_pending(i)) emit_cycle(i);
  }
  pending_.clear();
  return steps_;
}

// A move can go once nothing reads its destination, and may in turn release the move that writes its source.
void CopySequencer::emit_chain(std::size_t first) {
  for (std::size_t next = first + 1; next != no_move;) {
    const Move& move = pending_[next - 1];
    if (readers_[move.to.index()] != 0) return;
    steps_.push_back(move);
    writer_[move.to.index()] = no_move;
    if (!move.from.has_register()) return;
    --readers_[move.from.reg().index()];
    next = writer_[move.from.reg().index()];
  }
}

// Each swap settles one register and carries the first one's old content on to the next. The highest register goes
// first: a condition flag lies above the others of its file, and cannot carry a whole word.
void CopySequencer::emit_cycle(std::size_t member) {
  const auto next = [&](std::size_t move) -> std::size_t { return writer_[pending_[move].from.reg().index()] - 1; };
  std::size_t first = member;
  for (std::size_t move = next(member); move != member; move = next(move)) {
    if (pending_[move].to > pending_[first].to) first = move;
  }
  const Register start = pending_[first].to;
  for (const Move* move = &pending_[first];; move = &pending_[writer_[move->from.reg().index()] - 1]) {
    writer_[move->to.index()] = no_move;
    readers_[move->to.index()] = 0;
    if (move->from.reg() == start) return;
    steps_.push_back({move->to, move->from, true});
  }
}

}  // namespace gpuir::machine::detail
