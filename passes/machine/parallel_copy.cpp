#include "gpuir/passes/machine/parallel_copy.hpp"

#include <algorithm>
#include <utility>

namespace gpuir::machine::detail {
namespace {

Register after(Register reg, unsigned bytes) { return {static_cast<std::uint16_t>(reg.address + bytes)}; }

/// Up to four bytes of a register range or a constant.
Operand piece_of(const Operand& whole, unsigned offset, unsigned bytes) {
  if (!whole.is_constant()) {
    return Operand::physical(after(whole.reg(), offset), {whole.file(), static_cast<std::uint8_t>(bytes)});
  }
  const auto bits = static_cast<std::uint32_t>(offset < 8 ? whole.bits64() >> (8 * offset) : 0);
  return Operand::constant(bits & UINT32_MAX >> (32 - 8 * bytes), bytes);
}

}  // namespace

void CopySequencer::add(Register to, const Operand& from, unsigned bytes) { add_part(to, from, 0, bytes); }

// Each piece is as large as the alignment of both sides allows.
void CopySequencer::add_part(Register to, const Operand& from, unsigned offset, unsigned bytes) {
  const unsigned source = from.is_constant() ? to.address : from.reg().address + offset;
  if (from.is_undefined() || (from.has_register() && source == to.address)) return;
  for (unsigned done = 0; done < bytes;) {
    unsigned size = 4;
    while (size > bytes - done || ((to.address + done) | (source + done)) % size != 0) size /= 2;
    pending_.push_back({after(to, done), piece_of(from, offset + done, size)});
    has_parts_ |= size != 4;
    done += size;
  }
}

void CopySequencer::add(Pseudo pseudo, std::span<const Operand> definitions, std::span<const Operand> operands) {
  const auto room = [&](const Operand& result) {
    return result.bytes() <= 2 && result.file() == divisible_ ? result.bytes() : result.dwords() * 4;
  };
  unsigned offset = 0;
  if (pseudo == Pseudo::create_vector) {
    for (const Operand& part : operands) {
      add(after(definitions[0].reg(), offset), part, part.bytes());
      offset += part.bytes();
    }
  } else if (pseudo == Pseudo::split_vector) {
    for (const Operand& part : definitions) {
      if (!part.ends_life()) add_part(part.reg(), operands[0], offset, offset % 4 == 0 ? room(part) : part.bytes());
      offset += part.bytes();
    }
  } else {
    for (std::size_t i = 0; i < definitions.size(); ++i) add(definitions[i].reg(), operands[i], room(definitions[i]));
  }
}

std::span<const Move> CopySequencer::sequence() {
  steps_.clear();
  if (std::exchange(has_parts_, false)) {
    constants_.clear();
    std::erase_if(pending_, [&](const Move& move) {
      if (move.from.is_constant()) constants_.push_back(move);
      return move.from.is_constant();
    });
    emit_unread();
    cut_to_one_size();
    emit_unread();
    emit_uniform();
    steps_.insert(steps_.end(), constants_.begin(), constants_.end());
  } else if (pending_.size() <= 1) {
    steps_.swap(pending_);
  } else {
    emit_uniform();
  }
  return steps_;
}

// Emits whole the moves of any size that nothing waits for.
void CopySequencer::emit_unread() {
  const auto count_readers = [&](const Move& move, int change) {
    for (unsigned i = 0; i < move.from.bytes(); ++i) {
      std::uint16_t& readers = readers_[move.from.reg().address + i];
      readers = static_cast<std::uint16_t>(readers + change);
    }
  };
  for (const Move& move : pending_) count_readers(move, 1);
  const auto emit_if_unread = [&](const Move& move) {
    const auto written = std::span{readers_}.subspan(move.to.address, move.from.bytes());
    if (std::any_of(written.begin(), written.end(), [](unsigned readers) { return readers != 0; })) return false;
    steps_.push_back(move);
    count_readers(move, -1);
    return true;
  };
  while (std::erase_if(pending_, emit_if_unread) != 0) std::reverse(pending_.begin(), pending_.end());
  for (const Move& move : pending_) count_readers(move, -1);
}

// Moves that overlap in part can wait for each other without being a cycle.
void CopySequencer::cut_to_one_size() {
  unsigned smallest = 4;
  for (const Move& move : pending_) {
    if (move.from.file() == divisible_) smallest = std::min(smallest, move.from.bytes());
  }
  for (const Move& move : std::exchange(pending_, {})) {
    const unsigned size = move.from.file() == divisible_ ? smallest : move.from.bytes();
    for (unsigned i = 0; i < move.from.bytes(); i += size) {
      pending_.push_back({after(move.to, i), piece_of(move.from, i, size)});
    }
  }
}

// The moves of each file have one size here, so two of them meet entirely or not at all.
void CopySequencer::emit_uniform() {
  for (std::size_t i = 0; i < pending_.size(); ++i) {
    writer_[pending_[i].to.address] = static_cast<std::uint16_t>(i + 1);
    if (pending_[i].from.has_register()) ++readers_[pending_[i].from.reg().address];
  }
  const auto is_pending = [&](std::size_t i) { return writer_[pending_[i].to.address] != no_move; };
  for (std::size_t i = 0; i < pending_.size(); ++i) {
    if (is_pending(i)) emit_chain(i);
  }
  // Each register that is left is written once and read once, so the rest are disjoint cycles.
  for (std::size_t i = 0; i < pending_.size(); ++i) {
    if (is_pending(i)) emit_cycle(i);
  }
  pending_.clear();
}

// A move can go once nothing reads its destination, and may in turn release the move that writes its source.
void CopySequencer::emit_chain(std::size_t first) {
  for (std::size_t next = first + 1; next != no_move;) {
    const Move& move = pending_[next - 1];
    if (readers_[move.to.address] != 0) return;
    steps_.push_back(move);
    writer_[move.to.address] = no_move;
    if (!move.from.has_register()) return;
    --readers_[move.from.reg().address];
    next = writer_[move.from.reg().address];
  }
}

// Each swap settles one register and carries the first one's old content on to the next. The highest register goes
// first: a condition flag lies above the others of its file, and cannot carry a whole word.
void CopySequencer::emit_cycle(std::size_t member) {
  const auto next = [&](std::size_t move) -> std::size_t { return writer_[pending_[move].from.reg().address] - 1; };
  std::size_t first = member;
  for (std::size_t move = next(member); move != member; move = next(move)) {
    if (pending_[move].to > pending_[first].to) first = move;
  }
  const Register start = pending_[first].to;
  for (const Move* move = &pending_[first];; move = &pending_[writer_[move->from.reg().address] - 1]) {
    writer_[move->to.address] = no_move;
    readers_[move->to.address] = 0;
    if (move->from.reg() == start) return;
    steps_.push_back({move->to, move->from, true});
  }
}

}  // namespace gpuir::machine::detail
