#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "gpuir/passes/machine/model.hpp"

namespace gpuir::machine::detail {

/// One register, or a byte or a half of one, gets another's content or a constant. `from` gives the size.
struct Move {
  Register to;
  Operand from;
  bool swap = false;  ///< `from` also gets what `to` held.
};

/// Turns copies that happen at once into moves and swaps that happen in order. It can be reused, to save allocations.
class CopySequencer {
 public:
  /// Only the registers of `divisible` can be written in part. Copies with parts must form no cycle over two files.
  explicit CopySequencer(RegisterFile divisible) : divisible_(divisible) {}

  /// Adds the moves that give `to` the content of `from`, a register range or a constant. Undefined sources need none.
  void add(Register to, const Operand& from, unsigned bytes = 4);

  /// Adds the copies of an allocated parallel copy, vector creation or vector split.
  void add(Pseudo pseudo, std::span<const Operand> definitions, std::span<const Operand> operands);

  /// The steps for all that was added since the last call. Moves that need no other order keep theirs.
  std::span<const Move> sequence();

 private:
  void add_part(Register to, const Operand& from, unsigned offset, unsigned bytes);
  void emit_unread();
  void cut_to_one_size();
  void emit_uniform();
  void emit_chain(std::size_t first);
  void emit_cycle(std::size_t member);

  static constexpr std::uint16_t no_move = 0;

  RegisterFile divisible_;
  std::vector<Move> pending_;
  std::vector<Move> steps_;
  std::vector<Move> constants_;
  bool has_parts_ = false;
  // By the address of a byte.
  std::array<std::uint16_t, register_count * 4> readers_{};
  /// One more than the index of the pending move that writes there.
  std::array<std::uint16_t, register_count * 4> writer_{};
};

}  // namespace gpuir::machine::detail
