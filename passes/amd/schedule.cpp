// Moves loads up, and together, so that they wait side by side. A load takes along its *cone*, the ALU instructions
// that its address depends on. Nothing moves if the registers that this keeps busy would cost a wave.
#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "gpuir/passes/amd/model.hpp"
#include "gpuir/passes/amd/occupancy.hpp"
#include "gpuir/passes/amd/passes.hpp"

namespace gpuir::amd {
namespace {

constexpr std::uint32_t lead_distance = 24;  // how far the first load of a batch moves
constexpr std::uint32_t window = 192;        // and the others
constexpr std::size_t largest_batch = 16;
constexpr std::size_t largest_cone = 16;
constexpr unsigned most_added_vgprs = 36;
constexpr int allocator_slack = 4;  // registers lost to alignment and gaps

struct Pressure {
  int sgprs = 0;
  int vgprs = 0;

  void add(Value value, int sign) {
    const int dwords = sign * static_cast<int>(value.register_class.dwords());
    if (value.register_class.file == file::scalar) sgprs += dwords;
    if (value.register_class.file == file::vector) vgprs += dwords;
  }
  Pressure operator+(Pressure other) const { return {sgprs + other.sgprs, vgprs + other.vgprs}; }
  Pressure max(Pressure other) const { return {std::max(sgprs, other.sgprs), std::max(vgprs, other.vgprs)}; }
};

enum class Kind : std::uint8_t { alu, fixed, load, store, barrier };

struct Node {
  Kind kind = Kind::fixed;
  bool is_lds = false;
  bool is_placed = false;
  Pressure before{};
  Pressure growth{};  ///< What it adds to everything that it has moved past.
};

bool is_phi(const Instruction& instruction) {
  return machine::detail::phi_flow<detail::Model>(instruction).has_value();
}

bool is_scc(const Operand& slot) { return slot.has_register() && slot.reg() == reg::scc; }

Kind kind_of(const Instruction& instruction) {
  const OpcodeInfo& row = info(instruction.opcode);
  bool is_fixed = row.has(flag::matrix);
  for (const Operand& definition : instruction.definitions()) {
    if (!definition.has_register() || (definition.is_value() && is_scc(definition))) continue;
    if (!definition.is_value() || definition.reg().index() / 2 == reg::exec.index() / 2) return Kind::barrier;
    is_fixed = true;
  }
  constexpr flag::Flags ordering =
      flag::side_effects | flag::branch | flag::ends_program | flag::to_lds | flag::relative;
  if (row.has(ordering) || row.format == Format::flat || is_phi(instruction)) return Kind::barrier;
  if (row.has(flag::store | flag::atomic)) return Kind::store;
  for (const Operand& operand : instruction.operands()) {
    is_fixed |= operand.has_register() && !operand.is_value();
  }
  if (row.has(flag::load)) return is_fixed ? Kind::store : Kind::load;
  const bool computes = is_valu(row.format) || is_salu(row.format) || row.format == Format::pseudo;
  return computes && !is_fixed ? Kind::alu : Kind::fixed;
}

class Scheduler {
 public:
  Scheduler(Program& program, const AllocationOptions& options) : program_(program), values_(program.value_count()) {
    order_.reserve(program.value_count());
    for (const Block& block : program.blocks) {
      starts_.push_back(static_cast<std::uint32_t>(order_.size()));
      order_.insert(order_.end(), block.instructions.begin(), block.instructions.end());
    }
    starts_.push_back(static_cast<std::uint32_t>(order_.size()));
    nodes_.resize(order_.size() + 1);
    find_lives();
    const Pressure peak = find_pressure();
    const detail::RegisterUse use{static_cast<unsigned>(peak.sgprs), static_cast<unsigned>(peak.vgprs)};
    // The estimate errs on the high side, and must not give up a wave that the kernel would have had.
    const detail::RegisterUse hoped{use.sgprs, use.vgprs - use.vgprs / 12};
    const unsigned waves =
        std::max({detail::waves_per_simd(program, hoped), detail::least_waves(program), options.waves});
    const unsigned vgprs =
        std::min({detail::vgprs_for_waves(program, waves), options.vgprs, use.vgprs + most_added_vgprs});
    limit_ = {static_cast<int>(std::min(detail::sgprs_for_waves(program, waves), options.sgprs)) - 2 * allocator_slack,
              static_cast<int>(vgprs) - allocator_slack};
  }

  void run() {
    for (BlockId block{0}; block.index < program_.blocks.size(); ++block.index) {
      auto& instructions = program_[block].instructions;
      end_ = starts_[block.index + 1];
      if (!classify(starts_[block.index])) continue;
      output_ = instructions.data();
      schedule_block(starts_[block.index]);
    }
  }

 private:
  /// A value is taken to live from its definition to `last` in the order of the code, which is close, and cheap.
  struct Facts {
    std::uint32_t definer = 0;
    std::uint32_t last = 0;
    std::uint32_t uses = 0;
    ValueId next_trip_of{};  ///< The loop's phi that it is the next value of.
  };

  struct Loop {
    std::uint32_t start, end;
  };

  void find_lives() {
    std::vector<Loop> loops;  // those around this block, outermost first
    for (std::uint32_t block = 0; block < program_.blocks.size(); ++block) {
      while (!loops.empty() && loops.back().end <= starts_[block]) loops.pop_back();
      for (const BlockId predecessor : program_.blocks[block].linear.predecessors) {
        if (predecessor.index >= block) loops.push_back({starts_[block], starts_[predecessor.index + 1]});
      }
      for (std::uint32_t i = starts_[block]; i < starts_[block + 1]; ++i) note_slots(i, program_.blocks[block], loops);
    }
  }

  void note_slots(std::uint32_t index, const Block& block, const std::vector<Loop>& loops) {
    const Instruction& instruction = *order_[index];
    for (const Operand& definition : instruction.definitions()) {
      if (definition.is_value()) values_[definition.id().index].definer = index;
    }
    for (std::size_t i = 0; i < instruction.operand_count; ++i) {
      if (!instruction.operand(i).is_value()) continue;
      Facts& facts = values_[instruction.operand(i).id().index];
      std::uint32_t last = index;
      if (is_phi(instruction)) {
        const auto& edges = instruction.opcode == Opcode::p_phi ? block.logical : block.linear;
        last = std::max(starts_[edges.predecessors[i].index + 1], 1U) - 1;
        if (last > index && instruction.definition(0).is_value()) facts.next_trip_of = instruction.definition(0).id();
      } else if (!loops.empty() && facts.definer < loops.back().start) {
        last = std::partition_point(loops.begin(), loops.end(), [&](Loop loop) { return loop.start <= facts.definer; })
                   ->end -
               1;
      }
      facts.last = std::max(facts.last, last);
      ++facts.uses;
    }
  }

  static bool is_within(const Facts& inner, const Facts& outer) {
    return inner.definer > outer.definer && inner.last < outer.last;
  }

  /// Gives the highest.
  Pressure find_pressure() {
    for (ValueId id{0}; id.index < values_.size(); ++id.index) {
      const Facts& facts = values_[id.index];
      if (facts.last <= facts.definer) continue;
      // A phi that is read after its loop seems to live through it, and so stands for its next value too.
      if (facts.next_trip_of && is_within(facts, values_[facts.next_trip_of.index])) continue;
      nodes_[facts.definer + 1].before.add(program_.value(id), 1);
      nodes_[facts.last + 1].before.add(program_.value(id), -1);
    }
    Pressure now, peak;
    for (Node& node : nodes_) {
      node.before = now = now + node.before;
      peak = peak.max(now);
    }
    return peak;
  }

  /// False if there is nothing to move.
  bool classify(std::uint32_t start) {
    const auto loads = [](const Instruction* instruction) { return info(instruction->opcode).has(flag::load); };
    if (std::none_of(order_.begin() + start, order_.begin() + end_, loads)) return false;
    for (std::uint32_t i = start; i < end_; ++i) {
      nodes_[i].kind = kind_of(*order_[i]);
      nodes_[i].is_lds = info(order_[i]->opcode).format == Format::ds;
    }
    return true;
  }

  void schedule_block(std::uint32_t start) {
    std::uint32_t next = start;  // the first load or barrier that is not placed
    std::uint32_t tried = 0;
    for (here_ = start; here_ < end_; ++here_) {
      if (nodes_[here_].is_placed) continue;
      next = std::max(next, here_);
      while (next < end_ &&
             (nodes_[next].is_placed || (nodes_[next].kind != Kind::load && nodes_[next].kind != Kind::barrier)))
        ++next;
      const bool is_due = next == here_ || (next != tried && next - here_ <= lead_distance);
      if (next < end_ && nodes_[next].kind == Kind::load && is_due && !scc_is_live()) {
        tried = next;
        place_batch();
      }
      if (!nodes_[here_].is_placed) place(here_);
    }
  }

  void place_batch() {
    std::array<bool, 2> is_blocked{};  // global memory and LDS
    Pressure peak;
    cone_.clear();
    loads_.clear();
    for (std::uint32_t i = here_; i < std::min(end_, here_ + window) && loads_.size() < largest_batch; ++i) {
      Node& node = nodes_[i];
      if (node.is_placed) continue;
      if (node.kind == Kind::barrier) break;
      peak = peak.max(node.before);
      if (node.kind == Kind::store) is_blocked[node.is_lds] = true;
      if (node.kind != Kind::load) continue;
      const bool keeps_order = (order_[i]->promises & promise::read_only) == 0;
      const std::size_t cone_size = cone_.size();
      const bool can_move = !(keeps_order && is_blocked[node.is_lds]) && add_cone(i, cone_size + largest_cone);
      const Pressure growth = can_move ? growth_of(i, cone_size) : Pressure{};
      const bool fits = i == here_ || ((growth.sgprs == 0 || peak.sgprs + growth.sgprs <= limit_.sgprs) &&
                                       (growth.vgprs == 0 || peak.vgprs + growth.vgprs <= limit_.vgprs));
      if (can_move && fits) {
        node.growth = growth;
        peak = peak + growth;
        loads_.push_back(i);
        continue;
      }
      for (; cone_.size() > cone_size; cone_.pop_back()) nodes_[cone_.back()].is_placed = false;
      if (!fits || loads_.empty()) break;
      is_blocked[node.is_lds] |= keeps_order;
    }
    if (!loads_.empty()) commit();
  }

  /// Marks what must come before an instruction as placed. False if that cannot be, or would wait for a load.
  bool add_cone(std::uint32_t index, std::size_t most) {
    for (const Operand& operand : order_[index]->operands()) {
      if (!operand.is_value()) continue;
      const std::uint32_t definer = values_[operand.id().index].definer;
      Node& node = nodes_[definer];
      if (node.kind == Kind::load && index != here_ && definer >= recent_loads_from()) return false;
      if (definer < here_ || node.is_placed) continue;
      if (node.kind != Kind::alu || shares_scc(definer) || cone_.size() >= most) return false;
      node.is_placed = true;
      cone_.push_back(definer);
      if (!add_cone(definer, most)) return false;
    }
    return true;
  }

  bool scc_is_live() const { return scc_lives_to_ >= here_ && scc_lives_to_ != 0 && !nodes_[scc_lives_to_].is_placed; }
  bool shares_scc(std::uint32_t index) const {
    const auto operands = order_[index]->operands();
    return std::any_of(operands.begin(), operands.end(),
                       [this](const Operand& slot) { return is_scc(slot) && uses(slot) > 1; });
  }
  std::uint32_t uses(const Operand& slot) const { return slot.is_value() ? values_[slot.id().index].uses : 0; }
  std::uint32_t recent_loads_from() const { return here_ - std::min(here_, 2U); }

  Pressure growth_of(std::uint32_t load, std::size_t cone_start) const {
    Pressure growth;
    const auto count = [&](std::uint32_t index) {
      for (const Operand& slot : order_[index]->definitions()) {
        if (uses(slot) != 0) growth.add(slot.value(), 1);
      }
      for (const Operand& slot : order_[index]->operands()) {
        if (uses(slot) == 1 && values_[slot.id().index].last == index) growth.add(slot.value(), -1);
      }
    };
    for (std::size_t i = cone_start; i < cone_.size(); ++i) count(cone_[i]);
    const Pressure address = growth;
    count(load);
    return growth.max(address).max({});
  }

  void commit() {
    Pressure moved;
    for (std::uint32_t i = loads_.back(); i > here_; --i) {
      moved = moved + std::exchange(nodes_[i].growth, {});
      nodes_[i - 1].before = nodes_[i - 1].before + moved;
    }
    std::sort(cone_.begin(), cone_.end());
    for (const std::uint32_t index : cone_) place(index);
    // The slow ones start first, and those of a kind can form a clause.
    for (const bool is_lds : {false, true}) {
      for (const std::uint32_t index : loads_) {
        if (nodes_[index].is_lds == is_lds) place(index);
      }
    }
  }

  void place(std::uint32_t index) {
    nodes_[index].is_placed = true;
    *output_++ = order_[index];
    for (const Operand& slot : order_[index]->definitions()) {
      if (is_scc(slot) && uses(slot) != 0) scc_lives_to_ = values_[slot.id().index].last;
    }
  }

  Program& program_;
  std::vector<Facts> values_;
  std::vector<std::uint32_t> starts_;  // of the blocks in `order_`
  std::vector<Instruction*> order_;    // as it was
  std::vector<Node> nodes_;
  Pressure limit_;
  std::uint32_t here_ = 0;
  std::uint32_t end_ = 0;
  Instruction** output_ = nullptr;
  std::uint32_t scc_lives_to_ = 0;
  std::vector<std::uint32_t> cone_, loads_;
};

}  // namespace

void schedule(Program& program, const AllocationOptions& options) { Scheduler{program, options}.run(); }

}  // namespace gpuir::amd
