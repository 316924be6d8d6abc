#include "gpuir/passes/amd/flow/graph.hpp"

#include <algorithm>
#include <functional>

namespace gpuir::amd::detail::flow {
namespace {

BlockId label_of(const Step& step) {
  for (const Operand operand : step.instruction->operands()) {
    if (operand.is_label()) return operand.block();
  }
  return {};
}

/// Works from the end, so that each instruction moves once. `first` is the step of the block's first instruction.
void edit_block(std::vector<Instruction*>& instructions, std::uint32_t first, std::span<const Edit> edits) {
  const auto old_size = static_cast<std::ptrdiff_t>(instructions.size());
  instructions.resize(instructions.size() +
                      std::count_if(edits.begin(), edits.end(), [](auto& e) { return !e.replaces; }));
  auto unmoved_end = instructions.begin() + old_size;
  auto filled = instructions.end();
  for (auto edit = edits.rbegin(); edit != edits.rend();) {
    const std::uint32_t step = edit->step;
    const auto place = instructions.begin() + (step - first);
    const std::uint32_t origin = (*place)->origin;
    const auto last = std::find_if(edit, edits.rend(), [&](const Edit& e) { return e.step != step; });
    const bool replaced = std::any_of(edit, last, [](const Edit& e) { return e.replaces; });
    filled = std::copy_backward(place + (replaced ? 1 : 0), unmoved_end, filled);
    unmoved_end = place;
    for (; edit != last; ++edit) {
      edit->instruction->origin = origin;
      *--filled = edit->instruction;
    }
  }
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
  auto edit = edits.begin();
  for (Node& node : nodes) {
    const auto begin = static_cast<std::uint32_t>(steps.size());
    for (std::uint32_t i = node.begin; i < node.end; ++i) {
      bool replaced = false;
      for (; edit != edits.end() && edit->step == i; ++edit) {
        edit->instruction->origin = old[i].instruction->origin;
        add_step(*edit->instruction);
        replaced |= edit->replaces;
      }
      if (!replaced) steps.push_back(old[i]);
    }
    node.begin = begin;
    node.end = static_cast<std::uint32_t>(steps.size());
  }
}

Graph make_graph(Program& program) {
  Graph graph{program};
  std::size_t size = 0;
  for (const Block& block : program.blocks) size += block.instructions.size();
  graph.steps.resize(size);
  graph.nodes.reserve(2 * program.blocks.size());
  graph.edges.reserve(2 * program.blocks.size());

  std::vector<std::uint32_t> block_nodes;
  block_nodes.reserve(program.blocks.size());
  std::vector<Edge> jumps;  // To blocks, whose nodes may not exist yet.
  jumps.reserve(program.blocks.size());
  const Target& target = program.target();
  std::uint32_t index = 0;
  Kinds kinds = 0;
  bool falls_through = false;
  for (const Block& block : program.blocks) {
    block_nodes.push_back(static_cast<std::uint32_t>(graph.nodes.size()));
    auto next = block.instructions.begin();
    const auto end = block.instructions.end();
    do {
      const auto node = static_cast<std::uint32_t>(graph.nodes.size());
      if (falls_through) graph.edges.push_back({node - 1, node});
      const std::uint32_t begin = index;
      Step step;
      while (next != end && !step.is(is::branch | is::ends_program)) {
        graph.steps[index++] = step = make_step(**next++, target);
        kinds |= step.kinds;
      }
      graph.nodes.push_back({begin, index, node == 0 ? Entry::program : Entry::none});
      falls_through = !step.is(is::ends_program);
      if (!step.is(is::branch)) continue;
      falls_through = step.is(is::call) || info(step.opcode()).has(flag::conditional);
      if (const BlockId label = label_of(step); label.index < program.blocks.size()) {
        jumps.push_back({node, label.index});
      } else {
        graph.mark(graph.steps[index - 1], step.is(is::call) ? is::calls_out : is::returns_out);
      }
    } while (next != end);
  }
  graph.kinds |= kinds;
  for (const Edge jump : jumps) graph.edges.push_back({jump.from, block_nodes[jump.to]});
  if (graph.has(is::calls_out | is::returns_out)) link_indirect_jumps(graph, block_nodes);
  return graph;
}

void edit_program(Program& program, std::span<const Edit> edits) {
  std::uint32_t begin = 0;
  for (auto block = program.blocks.begin(); !edits.empty(); ++block) {
    const auto end = static_cast<std::uint32_t>(begin + block->instructions.size());
    std::size_t count = 0;
    while (count < edits.size() && edits[count].step < end) ++count;
    if (count != 0) edit_block(block->instructions, begin, edits.first(count));
    edits = edits.subspan(count);
    begin = end;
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
  for (const Edge edge : graph.edges) links_[edge.to].follows_predecessor |= edge.from < edge.to;
  const auto is_in_order = [](const Links& node) { return node.follows_predecessor || node.predecessor_count == 0; };
  if (std::all_of(links_.begin(), links_.end(), is_in_order)) {
    for (std::uint32_t i = 0; i < links_.size(); ++i) links_[i].rank = i;
    return;
  }
  rank_in_reverse_postorder();
  for (const Edge edge : graph.edges) {
    links_[edge.to].follows_predecessor = links_[edge.from].rank < links_[edge.to].rank;
  }
}

void Worklist::rank_in_reverse_postorder() {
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

void Worklist::take_next() {
  std::pop_heap(later_.begin(), later_.end(), std::greater{});
  now_ = later_.back();
  later_.pop_back();
}

void Worklist::schedule(std::uint32_t rank) {
  const std::uint32_t place = goes_backwards() ? ~rank : rank;
  const std::uint64_t sweep = now_ >> 32U;
  later_.push_back(place > static_cast<std::uint32_t>(now_) ? sweep << 32U | place : (sweep + 1) << 32U | ~place);
  std::push_heap(later_.begin(), later_.end(), std::greater{});
}

}  // namespace gpuir::amd::detail::flow
