// List scheduling of each block, from the top. The candidates are the first instructions of the given order that are
// still to be placed, so the cost is linear. The first of them always fits the registers, since that order does;
// another goes ahead only if the pressure on those that it passes stays within the limit.
#include <algorithm>
#include <cstdint>
#include <optional>
#include <ranges>
#include <vector>

#include "gpuir/core/structure.hpp"
#include "gpuir/passes/ir3/budget.hpp"
#include "gpuir/passes/ir3/hazards/model.hpp"
#include "gpuir/passes/ir3/model.hpp"
#include "gpuir/passes/ir3/passes.hpp"
#include "gpuir/passes/machine/liveness.hpp"

namespace gpuir::ir3::detail {
namespace {

/// Sets of the things that order instructions, beside their values.
struct Touches {
  static constexpr std::uint8_t global = 1;
  static constexpr std::uint8_t local = 2;
  static constexpr std::uint8_t private_memory = 4;
  static constexpr std::uint8_t consts = 8;
  static constexpr std::uint8_t order = 16;  ///< Everything reads it, and what nothing may pass writes it.

  std::uint8_t reads = order;
  std::uint8_t writes = 0;

  /// The block writes no const below `first_written`.
  Touches(const Instruction& instruction, unsigned first_written) {
    const OpcodeInfo& row = info(instruction.opcode);
    const Opcode opcode = instruction.opcode;
    const bool is_local =
        row.format == Format::local_load || row.format == Format::local_store || opcode == Opcode::atomic_l;
    const std::uint8_t space = opcode == Opcode::ldp || opcode == Opcode::stp ? private_memory
                               : is_local                                     ? local
                                                                              : global;
    if (row.has(flag::load) && (instruction.promises & promise::read_only) == 0) reads |= space;
    if (row.has(flag::store | flag::atomic)) writes |= space;
    if (row.has(flag::writes_consts)) writes |= consts;
    if (row.has(flag::side_effects)) {
      const bool orders_only_memory = is_fence(opcode) || opcode == Opcode::p_use;
      writes |= orders_only_memory ? global | local : order;
    }
    for (const Operand& slot : instruction.slots()) {
      if (is_const(slot) && const_number(slot) >= first_written) reads |= consts;
      if (is_relative(slot) || (slot.has_register() && !slot.is_value())) writes |= order;
    }
  }
  Touches() : reads(0) {}

  bool conflicts_with(Touches other) const {
    return ((writes & (other.reads | other.writes)) | (reads & other.writes)) != 0;
  }
  void add(Touches other) {
    reads |= other.reads;
    writes |= other.writes;
  }
};

/// It leaves no instruction if allocation goes well.
bool only_renames(const Instruction& instruction) { return machine::detail::is_copy(Model::pseudo(instruction)); }

class BlockScheduler {
 public:
  BlockScheduler(const Program& program, int limit)
      : target_(program.target()), limit_(limit), values_(program.value_count()) {}

  /// `pressures` has the registers that are live before each instruction.
  void run(Block& block, const std::uint16_t* pressures) {
    std::vector<Instruction*>& instructions = block.instructions;
    std::size_t first = 0;
    while (first < instructions.size() &&
           (gpuir::detail::flow_of_phi(*instructions[first]) || instructions[first]->opcode == Opcode::p_start)) {
      ++first;
    }
    const std::size_t end = machine::detail::exit_position<Model>(block, Flow::linear);
    if (end <= first + 1) return;
    unsigned first_written = const_count;
    for (const Instruction* const writer : instructions) {
      if (!info(writer->opcode).has(flag::writes_consts)) continue;
      first_written = writer->opcode == Opcode::stc && !writer->fields.a1
                          ? std::min<unsigned>(first_written, writer->fields.first_const)
                          : 0;
    }
    nodes_.clear();
    for (std::size_t i = first; i < instructions.size(); ++i) {
      nodes_.push_back({instructions[i], Touches{*instructions[i], first_written}, pressures[i]});
    }
    survey();
    nodes_.resize(end - first);
    for (std::size_t front = 0; front < nodes_.size(); ++front) {
      bring_forward(front, choose(front));
      issue(*nodes_[front].instruction);
      instructions[first + front] = nodes_[front].instruction;
    }
  }

 private:
  static constexpr std::size_t window = 48;
  static constexpr int most_predicates = 3;
  static constexpr int long_ago = -1000;

  struct Node {
    Instruction* instruction = nullptr;
    Touches touches;
    int pressure = 0;
    int height = 0;  ///< The latency of the longest chain that starts here.
  };

  struct Timing {
    std::uint32_t block = 0;  ///< The one that the rest is about, counted from 1.
    bool is_pending = false;  ///< Its definition is still to be placed.
    bool dies = false;
    bool is_scalar = false;
    int uses = 0;  ///< That are still to be placed.
    int height = 0;
    int written = long_ago;  ///< The slot after its ALU instruction.
    int arrives = long_ago;  ///< The time at which it is likely to be there, if it needs a flag.
  };

  Timing& timing(const Operand& slot) {
    Timing& entry = values_[slot.id().index];
    if (entry.block != block_) entry = {.block = block_};
    return entry;
  }

  void survey() {
    ++block_;
    slot_ = time_ = predicates_ = 0;
    for (Node& node : std::views::reverse(nodes_)) {
      const Instruction& instruction = *node.instruction;
      for (const Operand& result : instruction.definitions()) {
        if (!result.is_value()) continue;
        timing(result).is_pending = true;
        node.height = std::max(node.height, timing(result).height);
      }
      if (!is_pseudo(instruction.opcode) && result_sync(instruction) && instruction.definition_count != 0) {
        node.height += static_cast<int>(typical_latency(instruction));
      }
      for (std::size_t i = 0; i < instruction.operand_count; ++i) {
        const Operand& operand = instruction.operand(i);
        if (!operand.is_value()) continue;
        Timing& source = timing(operand);
        const int delay = only_renames(instruction) ? 0 : 1 + static_cast<int>(delay_slots(instruction, i));
        source.height = std::max(source.height, node.height + delay);
        source.dies |= operand.ends_life();
        ++source.uses;
      }
    }
  }

  /// The slots that the wave would idle before it; none if it must wait for an instruction that is not placed yet.
  std::optional<int> stall(const Instruction& instruction) {
    int slots = 0;
    for (std::size_t i = 0; i < instruction.operand_count; ++i) {
      if (!instruction.operand(i).is_value()) continue;
      const Timing& source = timing(instruction.operand(i));
      if (source.is_pending) return std::nullopt;
      if (source.is_scalar && writes_shared(instruction)) continue;
      slots = std::max(
          {slots, source.written + static_cast<int>(delay_slots(instruction, i)) - slot_, source.arrives - time_});
    }
    return only_renames(instruction) ? 0 : slots;
  }

  /// By how many registers it raises the pressure on the instructions that it passes.
  int growth(const Instruction& instruction) {
    int registers = 0;
    for (const Operand& result : instruction.definitions()) {
      if (is_general(result)) registers += static_cast<int>(result.dwords());
    }
    for (const Operand& operand : instruction.operands()) {
      const bool frees =
          operand.is_value() && operand.is_in(file::full) && timing(operand).dies && timing(operand).uses == 1;
      if (frees) registers -= static_cast<int>(operand.dwords());
    }
    return registers;
  }

  static bool sets_predicate(const Instruction& instruction) {
    return instruction.definition_count != 0 && instruction.definition(0).is_in(file::predicate);
  }

  std::size_t choose(std::size_t front) {
    std::size_t best = front;
    int least_stall = *stall(*nodes_[front].instruction);
    Touches passed = nodes_[front].touches;
    int pressure = nodes_[front].pressure;
    for (std::size_t i = front + 1; i < std::min(front + window, nodes_.size()); ++i) {
      const Node& node = nodes_[i];
      const bool is_blocked = node.touches.conflicts_with(passed);
      passed.add(node.touches);
      pressure = std::max(pressure, node.pressure);
      const bool is_higher = node.height > nodes_[best].height;
      if (is_blocked || (least_stall == 0 && !is_higher)) continue;
      const std::optional<int> slots = stall(*node.instruction);
      if (!slots || *slots > least_stall || (*slots == least_stall && !is_higher)) continue;
      if (sets_predicate(*node.instruction) && predicates_ >= most_predicates) continue;
      if (const int more = growth(*node.instruction); more > 0 && pressure + more > limit_) continue;
      best = i;
      least_stall = *slots;
    }
    return best;
  }

  void bring_forward(std::size_t front, std::size_t chosen) {
    const Node node = nodes_[chosen];
    const int more = chosen == front ? 0 : growth(*node.instruction);
    for (std::size_t i = chosen; i > front; --i) {
      nodes_[i] = nodes_[i - 1];
      nodes_[i].pressure += more;
    }
    nodes_[front] = node;
  }

  void issue(const Instruction& instruction) {
    Timing result{.block = block_};
    const bool renames = only_renames(instruction);
    const int idle = *stall(instruction);
    int nops = 0;
    for (std::size_t i = 0; i < instruction.operand_count; ++i) {
      const Operand& operand = instruction.operand(i);
      if (!operand.is_value()) continue;
      Timing& source = timing(operand);
      if (--source.uses == 0 && operand.is_in(file::predicate)) --predicates_;
      if (renames) {
        result.written = std::max(result.written, source.written);
        result.arrives = std::max(result.arrives, source.arrives);
      } else {
        nops = std::max(nops, source.written + static_cast<int>(delay_slots(instruction, i)) - slot_);
      }
    }
    if (!renames) {
      slot_ += nops + static_cast<int>(counted_slots(instruction, target_));
      time_ += idle + 1;
      if (result_sync(instruction)) {
        result.arrives = time_ + static_cast<int>(typical_latency(instruction));
      } else {
        result.written = slot_;
      }
    }
    predicates_ += sets_predicate(instruction) ? 1 : 0;
    for (const Operand& definition : instruction.definitions()) {
      if (!definition.is_value()) continue;
      Timing& own = timing(definition);
      own.is_pending = false;
      own.is_scalar = runs_on_scalar_alu(instruction, target_);
      own.written = result.written;
      own.arrives = result.arrives;
    }
  }

  const Target& target_;
  int limit_;
  std::vector<Timing> values_;
  std::vector<Node> nodes_;
  std::uint32_t block_ = 0;
  int slot_ = 0;  // Counts what fills delay slots,
  int time_ = 0;  // and this the waits for flags too.
  int predicates_ = 0;
};

}  // namespace

void schedule(Program& program, const AllocationOptions& options) {
  if (is_crowded(program)) return;
  std::vector<std::size_t> starts{0};
  for (const Block& block : program.blocks) starts.push_back(starts.back() + block.instructions.size());
  std::vector<std::uint16_t> pressures(starts.back());
  const auto note = [&](BlockId block, std::size_t index, const machine::detail::PerFile<std::uint32_t>& live) {
    pressures[starts[block.index] + index] =
        static_cast<std::uint16_t>(std::min<std::uint32_t>(live[file::full], UINT16_MAX));
  };
  const unsigned peak = machine::detail::Liveness<Model>{program}.mark_last_uses(program, note)[file::full].registers;

  // Room for the allocator to place vectors.
  constexpr int margin = 4;
  const unsigned same_waves = registers_for(program, waves_with(program, peak + margin));
  BlockScheduler scheduler{program, static_cast<int>(std::min(same_waves, register_budget(program, options))) - margin};
  for (std::size_t i = 0; i < program.blocks.size(); ++i)
    scheduler.run(program.blocks[i], pressures.data() + starts[i]);
}

}  // namespace gpuir::ir3::detail
