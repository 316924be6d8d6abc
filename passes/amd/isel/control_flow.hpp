// Turns structured control flow into blocks, both graphs over them, and changes of `exec`.
//
// A construct is *masked* if its lanes may part: an if with a divergent condition, or the target of divergent breaks.
// The wave always comes to the end of a masked construct, where the lanes that are due there resume. Lanes that have
// *escaped*, by a divergent break to a construct further out, do not. Whenever no lane is left the wave skips to the
// nearest place where some may resume, so per-lane code never runs with an empty `exec`.
//
// Scalar phis and the masks of parked lanes must follow the wave rather than a lane. They are *variables* here: each
// linear edge carries their current values, and phis are made where edges that disagree meet.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "gpuir/passes/amd/isel/selection.hpp"

namespace gpuir::amd::detail {

class ControlFlow {
 public:
  explicit ControlFlow(Selection& selection);

  /// Takes a marker or a break, with the phis after it.
  void select(ssa::Value marker);
  bool is_reachable() const { return is_reachable_; }
  /// Ends the program, if the wave can come here.
  void finish();

  /// Makes the wave leave the function by a conditional branch.
  void exit_if(Opcode branch_opcode, const Operand& condition = {});
  /// After `finish`, starts the block where such waves go. False if none does.
  bool begin_exit();

  /// Outside all constructs, starts a lane mask that follows the wave. Only if it `changes` may it be assigned to.
  void follow_live_lanes(const Operand& lanes, bool changes);
  Operand& live_lanes() { return variables_.front().value; }

 private:
  /// Where the result of an SSA phi lives.
  enum class Home : std::uint8_t { vector, scalar, mask };

  /// A linear edge whose end is not yet known.
  struct Jump {
    BlockId from;
    Operand* label = nullptr;  ///< Null if it falls through.
    std::size_t snapshot = 0;  ///< Where its variables start in `snapshots_`.
  };

  struct Variable {
    Operand value;
    RegisterClass register_class;
  };

  /// An open construct.
  struct Frame {
    const ssa::Construct* construct = nullptr;
    bool is_masked = false;
    bool has_escapes = false;
    Frame* outer_masked = nullptr;
    std::size_t first_variable = 0;      ///< Its parked lanes, if it collects them.
    std::size_t first_phi_variable = 0;  ///< The words of its scalar and mask phis.
    std::size_t variable_end = 0;
    std::vector<Jump> jumps{};
    std::vector<BlockId> arrivals{};         ///< The logical predecessors of its end.
    std::vector<Operand> vector_operands{};  ///< For each arrival, one for each word of its vector phis.
    Operand entry_lanes{};
    BlockId header{};  ///< The block that ends in an if's branch, or that starts a loop.

    // Of an if.
    Operand else_lanes{};
    Operand then_survivors{};
    bool in_else = false;
    bool lost_lanes = false;  ///< `exec` may have shrunk within the arm.
    std::vector<Jump> to_end{};

    // Of a loop: the phis of its header, with the variable that each carries if it is not for an SSA phi.
    std::vector<Instruction*> value_phis{};
    std::vector<std::pair<Instruction*, std::size_t>> variable_phis{};
  };

  // control_flow.cpp: blocks and exec.
  Frame& open(ssa::Value marker);
  void begin_if(ssa::Value marker);
  void begin_else(Frame& frame);
  void end_if(Frame& frame);
  void begin_loop(ssa::Value marker);
  void end_loop(Frame& frame);
  void end_scope(Frame& frame);
  void select_break(ssa::Value marker);
  void close(Frame& frame);
  void follow(ssa::Value marker);
  void skip_if_no_lanes(Frame& frame);
  void leave_without_lanes(Frame& frame);
  void branch(std::vector<Jump>& jumps, Opcode opcode, const Operand& condition = {});
  void fall(std::vector<Jump>& jumps);
  void continue_from(BlockId logical_predecessor);
  void end_logical();

  // phis.cpp: values that cross edges.
  Home choose_home(ssa::Value phi) const;
  unsigned words_of(ssa::Value phi) const;
  void declare_variables(Frame& frame);
  Operand phi_operand(ssa::Value phi, unsigned position, unsigned word);
  void arrive(Frame& frame, unsigned position);
  Operand merge_lanes(const Operand& others, const Operand& active);
  Jump departure(Operand* label);
  void meet(std::vector<Jump>& jumps, const Frame& frame);
  void make_phis(Frame& frame);
  void define_phi(ssa::Value phi, std::span<const Operand, 2> words);
  Instruction& add_phi(RegisterClass register_class, std::size_t operands);
  void begin_loop_phis(Frame& frame);
  void end_loop_phis(Frame& frame);
  RegisterClass class_of(Home home) const;

  Selection& s_;
  std::vector<std::uint32_t>
      outermost_target_;  ///< For each construct, the least depth that a divergent break in it seeks.
  std::vector<Home> homes_;
  std::vector<Frame> frames_;  ///< Never grows past its first capacity, so pointers into it hold.
  std::vector<Variable> variables_;
  std::vector<Operand> snapshots_;
  std::vector<Jump> exits_;
  bool live_lanes_change_ = false;
  bool is_reachable_ = true;
  bool fills_waves_ = false;  ///< The workgroup is a whole number of waves.
};

}  // namespace gpuir::amd::detail
