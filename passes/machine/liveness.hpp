// Liveness of SSA values, each along the graph of its register file.
//
// A value is live into exactly the blocks met on the way up from its uses to its definition, so the cost is the
// total size of the answer and no fixed point is needed. A phi reads each operand at the end of its predecessor.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "gpuir/passes/machine/exits.hpp"
#include "gpuir/passes/machine/groups.hpp"
#include "gpuir/passes/machine/model.hpp"

namespace gpuir::machine::detail {

/// The most registers of one file that are needed at once, and where.
struct Peak {
  std::uint32_t registers = 0;
  BlockId block{0};
  std::uint32_t origin = 0;
};

template <Model M>
class Liveness {
  using Isa = typename M::Isa;

 public:
  explicit Liveness(const Program<Isa>& program) : exits_(program) {
    Groups<Value>::Entries entries;
    entries.reserve(program.blocks.size() * 32);
    walk(program, [&](std::uint32_t key, Value value) {
      entries.emplace_back(key, value);
      return true;
    });
    live_ins_ = {program.blocks.size() * 2, entries};
  }

  /// The values that are live into at least `blocks` blocks. Each costs no more than that to find.
  static std::vector<Value> far_reaching(const Program<Isa>& program, std::uint32_t blocks) {
    std::vector<Value> found;
    Value current;
    std::uint32_t count = 0;
    walk(program, [&](std::uint32_t /*key*/, Value value) {
      count = std::exchange(current, value) == value ? count + 1 : 1;
      if (count == blocks) found.push_back(value);
      return count < blocks;
    });
    return found;
  }

  /// The values of the files that follow `flow`, without the block's own phis.
  std::span<const Value> live_in(BlockId block, Flow flow) const { return live_ins_[block_key(block, flow)]; }
  std::span<const Exit> exits(BlockId block, Flow flow) const { return exits_.of(block, flow); }
  const Exits& exits() const { return exits_; }

  /// Calls `visit` with each value that is live at the end of a block, perhaps more than once.
  void for_each_live_out(const Program<Isa>& program, BlockId block, auto&& visit) const {
    for (const Flow flow : both_flows) {
      for (const Exit& exit : exits(block, flow)) {
        for (const Value value : live_in(exit.successor, flow)) visit(value);
        for_each_phi<M>(program[exit.successor], flow, [&](const Instruction<Isa>& phi) {
          if (phi.operand(exit.position).is_value()) visit(phi.operand(exit.position).value());
        });
      }
    }
  }

  /// Sets `ends_life` on last uses and unread definitions.
  PerFile<Peak> mark_last_uses(Program<Isa>& program) const {
    return mark_last_uses(program, [](BlockId, std::size_t, const PerFile<std::uint32_t>&) {});
  }

  /// Also calls `report(block, index, dwords_live_before)` for each instruction but the phis, last to first in a block.
  PerFile<Peak> mark_last_uses(Program<Isa>& program, auto&& report) const {
    PerFile<Peak> peaks;  // In bytes, until the end.
    std::vector<BlockId> live_in_block(program.value_count());
    for (BlockId block{0}; block.index < program.blocks.size(); ++block.index) {
      const auto& instructions = program[block].instructions;
      PerFile<std::uint32_t> now;
      const auto make_live = [&](Value value, std::uint32_t origin) {
        if (std::exchange(live_in_block[value.id.index], block) == block) return;
        for_each_pressed(value.register_class.file, [&](RegisterFile file) {
          now[file] += footprint<M>(value.register_class);
          if (now[file] > peaks[file].registers) peaks[file] = {now[file], block, origin};
        });
      };
      // All slots are judged before any becomes live, so that a value read twice ends in both.
      const auto mark = [&](std::span<Operand> slots, std::uint32_t origin) {
        bool any_ends = false;
        for (Operand& slot : slots) {
          const bool ends = slot.is_value() && live_in_block[slot.id().index] != block;
          slot.set_ends_life(ends);
          any_ends |= ends;
        }
        if (!any_ends) return;
        for (const Operand& slot : slots) {
          if (slot.ends_life()) make_live(slot.value(), origin);
        }
      };

      const std::uint32_t last_origin = instructions.empty() ? 0 : instructions.back()->origin;
      for_each_live_out(program, block, [&](Value value) {
        if (std::exchange(live_in_block[value.id.index], block) == block) return;
        const unsigned bytes = footprint<M>(value.register_class);
        for_each_pressed(value.register_class.file, [&](RegisterFile file) { now[file] += bytes; });
      });
      for (std::size_t file = 0; file < file_count; ++file) {
        if (now.items[file] > peaks.items[file].registers) peaks.items[file] = {now.items[file], block, last_origin};
      }
      for (std::size_t i = instructions.size(); i-- > 0;) {
        Instruction<Isa>& instruction = *instructions[i];
        mark(instruction.definitions(), instruction.origin);
        if (phi_flow<M>(instruction)) continue;
        for (const Operand& definition : instruction.definitions()) {
          if (!definition.is_value()) continue;
          live_in_block[definition.id().index] = {};
          const unsigned bytes = footprint<M>(definition.register_class());
          for_each_pressed(definition.file(), [&](RegisterFile file) { now[file] -= bytes; });
        }
        mark(instruction.operands(), instruction.origin);
        PerFile<std::uint32_t> dwords;
        for (std::size_t file = 0; file < file_count; ++file) dwords.items[file] = (now.items[file] + 3) / 4;
        report(block, i, std::as_const(dwords));
      }
    }
    for (Peak& peak : peaks.items) peak.registers = (peak.registers + 3) / 4;
    return peaks;
  }

 private:
  [[gnu::always_inline]] static void for_each_pressed(RegisterFile file, auto&& visit) {
    visit(file);
    if (host_of<M>(file) != file) visit(host_of<M>(file));
  }

  /// For one value after another, calls `visit` with the key of each block that it is live into, until that says no.
  static void walk(const Program<Isa>& program, auto&& visit) {
    std::vector<BlockId> home(program.value_count());
    const Groups<BlockId> users = find_distant_uses(program, home);

    // Most blocks have one predecessor, so the walk follows the first at once and leaves only the others for later.
    struct Stop {
      ValueId last_visitor;
      BlockId first_predecessor;
      std::span<const BlockId> other_predecessors;
    };
    std::vector<Stop> stops(program.blocks.size() * 2);
    for (BlockId block{0}; block.index < program.blocks.size(); ++block.index) {
      for (const Flow flow : both_flows) {
        const BlockList& before = program[block].edges(flow).predecessors;
        if (!before.empty()) stops[block_key(block, flow)] = {{}, before[0], {before.begin() + 1, before.end()}};
      }
    }

    std::vector<BlockId> worklist;
    for (ValueId id{0}; id.index < program.value_count(); ++id.index) {
      if (users[id.index].empty()) continue;
      const Value value = program.value(id);
      const Flow flow = flow_of<Isa>(value.register_class.file);
      const BlockId definer = home[id.index];
      worklist.assign(users[id.index].begin(), users[id.index].end());
      while (!worklist.empty()) {
        BlockId block = worklist.back();
        worklist.pop_back();
        while (block && block != definer) {
          Stop& stop = stops[block_key(block, flow)];
          if (std::exchange(stop.last_visitor, id) == id) break;
          if (!visit(block_key(block, flow), value)) {
            worklist.clear();
            break;
          }
          for (const BlockId other : stop.other_predecessors) worklist.push_back(other);
          block = stop.first_predecessor;
        }
      }
    }
  }

  /// For each value, the blocks that read it, leaving out most repeats and most reads where it is defined.
  static Groups<BlockId> find_distant_uses(const Program<Isa>& program, std::vector<BlockId>& home) {
    Groups<BlockId>::Entries uses;
    uses.reserve(program.value_count());
    std::vector<BlockId> latest_block(program.value_count());
    for (BlockId block{0}; block.index < program.blocks.size(); ++block.index) {
      for (const Instruction<Isa>* const instruction : program[block].instructions) {
        const std::optional<Flow> flow = phi_flow<M>(*instruction);
        for (std::size_t i = 0; i < instruction->operand_count; ++i) {
          const Operand& operand = instruction->operand(i);
          if (!operand.is_value()) continue;
          const BlockId user = flow ? program[block].edges(*flow).predecessors[i] : block;
          BlockId& latest = latest_block[operand.id().index];
          if (std::exchange(latest, user) != user) uses.emplace_back(operand.id().index, user);
        }
        for (const Operand& definition : instruction->definitions()) {
          if (definition.is_value()) home[definition.id().index] = latest_block[definition.id().index] = block;
        }
      }
    }
    return {program.value_count(), uses};
  }

  Exits exits_;
  Groups<Value> live_ins_;
};

}  // namespace gpuir::machine::detail
