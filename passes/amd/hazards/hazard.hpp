#pragma once

#include <bitset>
#include <cstdint>
#include <span>
#include <string_view>

#include "gpuir/passes/amd/flow/aged_set.hpp"
#include "gpuir/passes/amd/flow/graph.hpp"

// A hazard is a pair of instructions that must not come too close. The first opens a window on some of its registers;
// the window ages with the instructions that follow and closes when it is old enough or something ends it; the second
// is at fault if it meets an open window. Each hazard is one `Hazard` row that says these things.
namespace gpuir::amd::detail::flow {

/// The machine that the code is for.
struct Machine {
  const Target& target;
  WaveSize wave;
  /// Whether an access may be replayed after a page fault.
  bool xnack;
  /// Whether to heed hazards that AMD's manuals list, or that are plausible, but that LLVM's code does not avoid.
  bool cautious;
};

struct Window {
  Span registers{};
  std::uint8_t hazard = 0;  ///< An index into the hazards in force.
  std::uint8_t age = 0;
  std::uint16_t detail = 0;  ///< What else the hazard's functions need to know of the first instruction.
  std::uint32_t step = no_step;

  std::uint64_t key() const { return std::uint64_t{hazard} << 48U | std::uint64_t{registers.key()} << 16U | detail; }
};

/// The state of the hazard analysis.
struct Pipeline {
  AgedSet<Window> windows;
  /// Scalar registers that a VALU instruction has read in a way that makes a later write to them hazardous.
  std::bitset<128> watched;

  bool merge(const Pipeline& other) {
    const bool watches_more = (other.watched & ~watched).any();
    watched |= other.watched;
    return windows.merge(other.windows) || watches_more;
  }
  friend bool operator==(const Pipeline&, const Pipeline&) = default;
};

/// A step as a hazard's functions see it. `slot` is the one in question; past the last, it stands for `exec`.
struct Use {
  const Machine& machine;
  const Pipeline& pipeline;
  const Step& step;
  unsigned slot = 0;

  bool is_operand(unsigned index) const { return slot == step.instruction->definition_count + index; }
  bool has_role(Role role) const { return slot < step.slot_count() && step.role(slot) == role; }
  Span span() const { return slot < step.slot_count() ? step.span(slot) : registers::exec; }
};

/// Which slots of an instruction take part.
enum Access : std::uint8_t {
  no_slot = 0,  ///< None: the instruction takes part as a whole.
  reads = 1,
  writes = 2,
  touches = reads | writes,
  reads_with_exec = reads | 4,  ///< The `exec` that masks a vector instruction counts as read.
};

/// One instruction of the pair.
struct Side {
  Kinds kinds = 0;
  Access access = no_slot;
  Span within = registers::all;
  bool (*only_if)(const Use&) = nullptr;
};

/// What makes a window older.
enum class Clock : std::uint8_t {
  wait_states,  ///< Each instruction by one, and `s_nop N` by N + 1.
  valus,
  stopped,
};

/// What goes before the second instruction. The dependency waits also end their windows wherever they stand.
enum class Cure : std::uint8_t {
  va_vdst,
  va_sdst,
  va_vcc,
  sa_sdst,
  vm_vsrc,
  v_nop,
  v_mov_to_itself,
  s_mov_to_null,
  wait_for_stores,
  nops,
};

struct Hazard {
  std::string_view name;
  std::string_view problem;  ///< What the second instruction does wrong, as a predicate of a sentence about it.
  std::string_view source;
  bool (*affects)(const Machine&) = nullptr;
  Side first;
  Side second;
  /// The age at which the window closes.
  std::uint8_t distance = 1;
  Clock clock = Clock::wait_states;
  Cure cure = Cure::nops;
  Kinds ended_by = 0;

  /// The age that this pair needs, if that can be less than `distance`.
  unsigned (*needs)(const Window&, const Use& second) = nullptr;
  /// Whether a step, besides those of `ended_by`, ends a window.
  bool (*ends)(const Window&, const Use&) = nullptr;
  /// Adds what the first instruction opens, if that is not just the proposed window.
  void (*open)(Window proposed, const Use& first, Pipeline&) = nullptr;
  /// Sees each step of the kinds `observes` once it has opened its windows, to keep further state.
  void (*observe)(const Use&, std::uint8_t hazard, std::uint32_t step, Pipeline&) = nullptr;
  Kinds observes = 0;
};

/// GFX6 to GFX9 and CDNA leave many dependencies to the programmer.
std::span<const Hazard> gcn_hazards();
/// Those of CDNA's matrix and dot-product units.
std::span<const Hazard> matrix_hazards();
/// GFX10 to GFX12 check dependencies in hardware, and these slip through.
std::span<const Hazard> rdna_hazards();

/// Opens the proposed window with the opcode of the first instruction as its detail.
inline void open_with_opcode(Window proposed, const Use& first, Pipeline& pipeline) {
  proposed.detail = static_cast<std::uint16_t>(first.step.opcode());
  pipeline.windows.add(proposed);
}

}  // namespace gpuir::amd::detail::flow
