#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "gpuir/amd/program.hpp"
#include "gpuir/passes/amd/flow/step.hpp"

// Waits and hazards are forward analyses over one graph, whether it comes from a Program or from decoded bytes. Each
// yields a plan: the edits that make the code safe and the faults that they cure. Checking reports the faults; fixing
// and compiling apply the edits.
namespace gpuir::amd::detail::flow {

inline constexpr std::uint32_t no_step = UINT32_MAX;

/// How code that the graph does not hold may enter a node.
enum class Entry : std::uint8_t {
  none,
  program,   ///< A wave starts here.
  function,  ///< An unknown caller may have left anything outstanding.
};

/// A run of steps that only its last may leave.
struct Node {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  Entry entry = Entry::none;
};

struct Edge {
  std::uint32_t from = 0;
  std::uint32_t to = 0;
};

/// An instruction to put before a step, or in its place.
struct Edit {
  std::uint32_t step = 0;
  Instruction* instruction = nullptr;
  bool replaces = false;
};

/// Why a step must not run as soon as it does.
struct Fault {
  std::uint32_t first = no_step;  ///< The step that it comes too close to; none if that lies outside the graph.
  std::uint32_t second = 0;
  /// The step whose edits cure it, together with a replacement of the one before; none if no edit can.
  std::uint32_t cured_at = 0;
  std::string_view name;
  std::string_view problem;  ///< What the second does wrong, as a predicate of a sentence about it.
  std::string_view source;
  Span registers{};
  std::string_view advice{};  ///< What to do, if the edits do not say it.
};

/// Both lists follow the order of the steps.
struct Plan {
  std::vector<Edit> edits;
  std::vector<Fault> faults;
};

struct Graph {
  /// The program gives the target, and holds the instructions that analyses make.
  explicit Graph(Program& program) : program(&program) {}

  Program* program;
  std::vector<Step> steps;
  std::vector<Node> nodes;  ///< In the order of the steps, which they cover.
  std::vector<Edge> edges;
  Kinds kinds = 0;  ///< Of all steps.

  const Target& target() const { return program->target(); }

  /// A new instruction with its definitions and then its operands.
  Instruction* make(Opcode opcode, std::initializer_list<Operand> slots) const;
  Instruction* make(Opcode opcode, std::uint16_t immediate) const {
    return make(opcode, {Operand::constant(immediate, 2)});
  }

  /// Whether some step has any of `mask`.
  bool has(Kinds mask) const { return (kinds & mask) != 0; }
  void add_step(Instruction& instruction) { kinds |= steps.emplace_back(make_step(instruction, target())).kinds; }
  void mark(Step& step, Kinds more) {
    step.kinds |= more;
    kinds |= more;
  }

  /// Carries out edits. A new instruction takes the origin of its step.
  void apply(std::span<const Edit> edits);
};

/// The graph of a physical program. Its edges come from the branches and the order of the blocks.
Graph make_graph(Program& program);

/// Carries out on a program the edits that were planned on its graph.
void edit_program(Program& program, std::span<const Edit> edits);

/// The step after the last member of the `s_clause` at step `clause`.
inline std::uint32_t clause_end(const Graph& graph, std::uint32_t clause) {
  return clause + 2 + (graph.steps[clause].immediate() & 63U);
}

/// Adds edits that end each `s_clause` before the first new instruction in it, which might not be allowed there.
void shorten_clauses(const Graph& graph, std::vector<Edit>& edits);

/// Visits each node once, and again whenever it is told to. It sweeps forwards and backwards by turns, so that what
/// travels along a chain of back edges does so in one sweep.
class Worklist {
 public:
  explicit Worklist(const Graph& graph);

  /// False when nothing is left.
  bool pop(std::uint32_t& node) {
    if (first_sweep_ < links_.size() - 1) {
      now_ = first_sweep_++;
    } else if (later_.empty()) {
      return false;
    } else {
      take_next();
    }
    const auto rank = static_cast<std::uint32_t>(goes_backwards() ? ~now_ : now_);
    node = order_.empty() ? rank : order_[rank];
    links_[node].queued = false;
    return true;
  }
  void push(std::uint32_t node) {
    if (!std::exchange(links_[node].queued, true)) schedule(links_[node].rank);
  }

  std::span<const std::uint32_t> successors(std::uint32_t node) const {
    return {successors_.data() + links_[node].first_successor, successors_.data() + links_[node + 1].first_successor};
  }
  /// Whether the only way into a node is from one that comes earlier.
  bool continues(std::uint32_t node) const {
    return links_[node].predecessor_count == 1 && links_[node].follows_predecessor;
  }

 private:
  struct Links {
    std::uint32_t first_successor = 0;
    std::uint32_t predecessor_count = 0;
    std::uint32_t rank = 0;
    bool follows_predecessor = false;
    bool queued = true;
  };

  void rank_in_reverse_postorder();
  bool goes_backwards() const { return (now_ >> 32U) % 2 != 0; }
  void take_next();
  void schedule(std::uint32_t rank);

  std::vector<Links> links_;
  std::vector<std::uint32_t> successors_;
  std::vector<std::uint32_t> order_;  // Empty if the nodes are in order.
  std::uint32_t first_sweep_ = 0;     // The next rank to visit for the first time.
  std::uint64_t now_ = 0;             // The sweep of the latest visit, and its place in that sweep.
  std::vector<std::uint64_t> later_;  // A heap of the same.
};

/// Runs `visit(node, state, plan)` over the graph until no state changes, and returns what the last visit of each node
/// planned. Each visit plans afresh, so a cure that a later, better informed one makes needless is dropped.
///
/// `State` starts empty and has `==`, and `merge`, which returns whether it changed.
template <class State, class Visit>
Plan solve(const Graph& graph, Visit& visit) {
  struct Result {
    State entry;
    std::size_t edits_begin, edits_end, faults_begin, faults_end;
  };
  std::vector<Result> results(graph.nodes.size());
  Worklist worklist{graph};
  Plan log;
  log.edits.reserve(graph.steps.size() / 8);
  State state;
  for (std::uint32_t node = 0; worklist.pop(node);) {
    Result& result = results[node];
    state = result.entry;
    result.edits_begin = log.edits.size();
    result.faults_begin = log.faults.size();
    visit(graph.nodes[node], state, log);
    result.edits_end = log.edits.size();
    result.faults_end = log.faults.size();
    for (const std::uint32_t next : worklist.successors(node)) {
      State& entry = results[next].entry;
      if (!worklist.continues(next)) {
        if (entry.merge(state)) worklist.push(next);
      } else if (!(entry == state)) {
        entry = state;
        worklist.push(next);
      }
    }
  }
  Plan plan;
  plan.edits.reserve(log.edits.size());
  for (const Result& result : results) {
    for (std::size_t i = result.edits_begin; i < result.edits_end; ++i) plan.edits.push_back(log.edits[i]);
    for (std::size_t i = result.faults_begin; i < result.faults_end; ++i) plan.faults.push_back(log.faults[i]);
  }
  if (graph.has(is::clause)) shorten_clauses(graph, plan.edits);
  return plan;
}

}  // namespace gpuir::amd::detail::flow
