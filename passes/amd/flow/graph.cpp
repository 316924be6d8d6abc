#include "gpuir/passes/amd/flow/graph.hpp"

#include <functional>

namespace gpuir::amd::detail::flow {
namespace {

/// Hands `emit` the edits of step `index` and, unless one replaces it, the step's own instruction.
template <class Emit>
void emit_edited(Instruction* instruction, std::uint32_t index, std::span<const Edit>& edits, Emit emit) {
  bool replaced = false;
  for (; !edits.empty() && edits.front().step == index; edits = edits.subspan(1)) {
    edits.front().instruction->origin = instruction->origin;
    emit(edits.front().instruction);
    replaced |= edits.front().replaces;
  }
  if (!replaced) emit(instruction);
}

BlockId label_of(const Step& step) {
  for (const Operand operand : step.instruction->operands()) {
    if (operand.is_label()) return operand.block();
  }
  return {};
}

/// Joins every indirect jump to every block, and to every return address, through one empty node.
void link_indirect_jumps(Graph& graph, std::span<const std::uint32_t> block_nodes) {
  const auto hub = static_cast<std::uint32_t>(graph.nodes.size());
  for (std::uint32_t i = 0; i < hub; ++i) {
    const Node& node = graph.nodes[i];
    if (node.begin == node.end) continue;
    const Step& last = graph.steps[node.end - 1];
    if (last.is(is::calls_out | is::returns_out)) graph.edges.push_back({i, hub});
    if (last.is(is::call) && i + 1 < hub) graph.edges.push_back({hub, i + 1});
  }
  for (const std::uint32_t node : block_nodes) graph.edges.push_back({hub, node});
  const auto end = static_cast<std::uint32_t>(graph.steps.size());
  graph.nodes.push_back({end, end});
}

}  // namespace

Instruction* Graph::make(Opcode opcode, std::initializer_list<Operand> slots) const {
  const Signature& shape = signature(opcode);
  Instruction* const instruction = program->make(opcode, shape.definition_count, shape.operand_count);
  std::copy(slots.begin(), slots.end(), instruction->slot_data);
  return instruction;
}

void Graph::apply(std::span<const Edit> edits) {
  if (edits.empty()) return;
  const std::vector<Step> old = std::exchange(steps, {});
  steps.reserve(old.size() + edits.size());
  for (Node& node : nodes) {
    const auto begin = static_cast<std::uint32_t>(steps.size());
    for (std::uint32_t i = node.begin; i < node.end; ++i) {
      emit_edited(old[i].instruction, i, edits, [&](Instruction* instruction) {
        add_step(*instruction).kinds |= instruction == old[i].instruction ? old[i].kinds : 0;
      });
    }
    node.begin = begin;
    node.end = static_cast<std::uint32_t>(steps.size());
  }
}

Graph make_graph(Program& program) {
  Graph graph{program};
  std::size_t size = 0;
  for (const Block& block : program.blocks) size += block.instructions.size();
  graph.steps.reserve(size);
  graph.nodes.reserve(program.blocks.size() + 1);
  graph.edges.reserve(2 * program.blocks.size());

  std::vector<std::uint32_t> block_nodes;
  block_nodes.reserve(program.blocks.size());
  std::vector<Edge> jumps;  // To blocks, whose nodes may not exist yet.
  bool falls_through = false;
  bool has_indirect_jump = false;
  const auto start_node = [&] {
    const auto index = static_cast<std::uint32_t>(graph.nodes.size());
    const auto here = static_cast<std::uint32_t>(graph.steps.size());
    if (falls_through) graph.edges.push_back({index - 1, index});
    graph.nodes.push_back({here, here, index == 0 ? Entry::program : Entry::none});
    falls_through = true;
  };
  for (const Block& block : program.blocks) {
    block_nodes.push_back(static_cast<std::uint32_t>(graph.nodes.size()));
    start_node();
    bool node_ended = false;
    for (Instruction* instruction : block.instructions) {
      if (node_ended) start_node();
      Step& step = graph.add_step(*instruction);
      ++graph.nodes.back().end;
      node_ended = step.is(is::branch | is::ends_program);
      if (!node_ended) continue;
      falls_through = step.is(is::call) || info(step.opcode()).has(flag::conditional);
      if (const BlockId label = label_of(step); label.index < program.blocks.size()) {
        jumps.push_back({static_cast<std::uint32_t>(graph.nodes.size() - 1), label.index});
      } else if (!step.is(is::ends_program)) {
        step.kinds |= step.is(is::call) ? is::calls_out : is::returns_out;
        has_indirect_jump = true;
      }
    }
  }
  for (const Edge jump : jumps) graph.edges.push_back({jump.from, block_nodes[jump.to]});
  if (has_indirect_jump) link_indirect_jumps(graph, block_nodes);
  return graph;
}

void edit_program(Program& program, std::span<const Edit> edits) {
  std::uint32_t index = 0;
  std::vector<Instruction*> edited;
  for (Block& block : program.blocks) {
    if (edits.empty()) return;
    const auto end = static_cast<std::uint32_t>(index + block.instructions.size());
    if (edits.front().step < end) {
      edited.clear();
      edited.reserve(block.instructions.size() + std::min(edits.size(), block.instructions.size()));
      for (Instruction* instruction : block.instructions) {
        emit_edited(instruction, index++, edits, [&](Instruction* next) { edited.push_back(next); });
      }
      block.instructions.swap(edited);
    }
    index = end;
  }
}

void shorten_clauses(const Graph& graph, std::vector<Edit>& edits) {
  const auto by_step = [](const Edit& a, const Edit& b) { return a.step < b.step; };
  const auto planned = static_cast<std::ptrdiff_t>(edits.size());
  for (std::uint32_t clause = 0; clause < graph.steps.size(); ++clause) {
    if (!graph.steps[clause].is(is::clause)) continue;
    const auto next = std::upper_bound(edits.begin(), edits.begin() + planned, Edit{clause}, by_step);
    if (next == edits.begin() + planned || next->step >= clause_end(graph, clause)) continue;
    const std::uint32_t members = next->step - clause - 1;
    const auto shorter = static_cast<std::uint16_t>((graph.steps[clause].immediate() & ~63U) | (members - 1));
    edits.push_back({clause, members < 2 ? graph.make(Opcode::s_nop, 0) : graph.make(Opcode::s_clause, shorter), true});
  }
  std::inplace_merge(edits.begin(), edits.begin() + planned, edits.end(), by_step);
}

Worklist::Worklist(const Graph& graph) : links_(graph.nodes.size() + 1), successors_(graph.edges.size()) {
  for (const Edge edge : graph.edges) {
    ++links_[edge.from].first_successor;
    ++links_[edge.to].predecessor_count;
  }
  for (std::size_t i = 1; i < links_.size(); ++i) links_[i].first_successor += links_[i - 1].first_successor;
  for (const Edge edge : graph.edges) successors_[--links_[edge.from].first_successor] = edge.to;
  rank_nodes();
  for (const Edge edge : graph.edges) {
    Links& to = links_[edge.to];
    to.continues = to.predecessor_count == 1 && links_[edge.from].rank < to.rank;
  }
}

void Worklist::rank_nodes() {
  struct Frame {
    std::uint32_t node;
    std::uint32_t next_successor;
  };
  const auto count = static_cast<std::uint32_t>(links_.size() - 1);
  order_.resize(count);
  std::vector<Frame> stack;
  stack.reserve(count);
  std::uint32_t rank = count;
  // Until a node is finished, any rank but zero marks it as seen; only the very last one gets rank zero.
  const auto discover = [&](std::uint32_t node) {
    if (std::exchange(links_[node].rank, std::max(links_[node].rank, 1U)) == 0) stack.push_back({node, 0});
  };
  for (std::uint32_t root = 0; root < count && rank != 0; ++root) {
    for (discover(root); !stack.empty();) {
      Frame& frame = stack.back();
      if (const auto next = successors(frame.node); frame.next_successor < next.size()) {
        discover(next[frame.next_successor++]);
      } else {
        links_[frame.node].rank = --rank;
        order_[rank] = frame.node;
        stack.pop_back();
      }
    }
  }
}

bool Worklist::pop(std::uint32_t& node) {
  if (first_sweep_ < order_.size()) {
    now_ = first_sweep_++;
  } else if (later_.empty()) {
    return false;
  } else {
    std::pop_heap(later_.begin(), later_.end(), std::greater{});
    now_ = later_.back();
    later_.pop_back();
  }
  node = order_[static_cast<std::uint32_t>(now_)];
  links_[node].queued = false;
  return true;
}

void Worklist::push(std::uint32_t node) {
  if (std::exchange(links_[node].queued, true)) return;
  const std::uint32_t rank = links_[node].rank;
  const std::uint64_t sweep = (now_ >> 32U) + (rank <= static_cast<std::uint32_t>(now_) ? 1 : 0);
  later_.push_back(sweep << 32U | rank);
  std::push_heap(later_.begin(), later_.end(), std::greater{});
}

}  // namespace gpuir::amd::detail::flow
