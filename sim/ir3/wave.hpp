#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpuir/sim/ir3/machine.hpp"
#include "gpuir/sim/ir3/scoreboard.hpp"

namespace gpuir::sim::ir3::detail {

/// Which register of an operand is meant, and how it is used.
struct Element {
  unsigned index = 0;     ///< Counted from the operand's first.
  unsigned slot = 0;      ///< In which of the instruction's slots it is read or written.
  bool as_float = false;  ///< A half const is narrowed as a float.
  bool addend = false;
};

/// One wave. After a fault, reads give undefined words, so an instruction may run to its end before anyone looks.
class Wave {
 public:
  enum class State : u8 { running, at_barrier, ended, failed };

  struct Parked {
    u32 pc;
    Lanes lanes;
  };

  /// `name` says which it is, for messages.
  Wave(Machine& machine, std::string name, Lanes fibers, TrackedBytes& local_memory);

  /// Executes instructions until it stops running, but at most `steps`. Returns how many.
  u64 run(u64 steps);

  /// Gives one component of an input to a lane before the start.
  void set_input(const Port& port, unsigned component, unsigned lane, u32 bits);

  /// Reads any operand for the lanes at work, without its modifiers.
  void read(Operand operand, Element element, Row& row);
  /// The same, where an undefined bit is a fault. `role` is "an address", for example.
  void read_defined(Operand operand, unsigned index, Row& row, std::string_view role);
  void write(Operand operand, Element element, const Row& row);
  /// Changes a register in only some of the lanes at work. It is under way in all of them.
  void write_some(Operand operand, Lanes changed, const Row& row);

  /// Only the first counts.
  void fail(std::string_view message, Lanes at = 0, ErrorCode code = ErrorCode::fault);
  void refuse(std::string_view message) { fail(message, 0, ErrorCode::unsupported); }
  void fail_undefined(std::string_view what, unsigned lane);
  /// Remembers, for a later fault, that the running instruction gave a result that the hardware does not define.
  void note_undefined_result() { undefined_at_ = pc; }
  [[nodiscard]] bool has_failed() const { return state == State::failed; }
  /// Fails unless the flags have waited for what is marked.
  void require_flags(const Scoreboard::Barrier& since, std::string_view problem);

  Machine& machine;
  TrackedBytes& local_memory;
  TrackedBytes private_memory;
  Scoreboard scoreboard;
  State state = State::running;
  Error error;

  u32 pc = 0;
  u32 next_pc = 0;
  Lanes active = 0;                 ///< The fibers at `pc`.
  Lanes lanes = 0;                  ///< Those that the running instruction works for.
  std::vector<Parked> parked;       ///< The lowest address last.
  std::optional<bool> predication;  ///< The value of `p0.x` in the fibers that have an effect.
  Lanes enabled = all_lanes;

  Lanes helpers = 0;                              ///< They compute, but never write memory.
  std::span<const std::array<Word, 3>> varyings;  ///< At each vertex, by packed location.
  std::vector<Row> outputs;                       ///< Four for each port, as `end` finds them.
  bool has_freed_varyings = false;

  bool in_preamble = false;
  std::vector<std::pair<u32, Word>> staged_consts;  ///< They arrive at `shpe`.
  Scoreboard::Barrier last_fence, last_memory_access, last_stsc;

 private:
  void step();
  void trace();
  /// Null, and a fault, if there is no such register. Has a word for each lane unless it is shared.
  Word* cells(Register r);
  void read_register(const Touch& touch, Row& row);
  void write_register(const Touch& touch, Lanes changed, const Row& row);
  void read_const(u32 number, bool half, bool as_float, Lanes which, Row& row);
  template <class Visit>
  void for_each_relative(Operand operand, unsigned index, const Visit& visit);
  void report(const Hazard& hazard, const Touch& touch, bool writing);

  std::string name_;
  unsigned width_;
  std::vector<Word> general_;
  std::vector<Word> controls_;  // a0.x, a1.x, two numbers with no use, and the predicates.
  std::array<Word, reg::shared_count> shared_{};
  std::optional<u32> undefined_at_;
  std::string changes_;
};

/// Samples `p0.x`, as `predt` and `predf` do.
void sample_predicate(Wave& wave);

/// Rounds toward zero, and flushes denormals.
Word narrow_float(Word word);

}  // namespace gpuir::sim::ir3::detail
