// List scheduling from the top. A *region* is a run of instructions that ends with one that nothing may pass. Within
// it, the next instruction is the one that would wait least, and of those the one with the longest way to the region's
// end. The waits are estimates that follow the order of the code; `resolve_hazards` alone makes the result correct.

#include <algorithm>
#include <array>
#include <tuple>
#include <vector>

#include "gpuir/passes/ir3/hazards/steps.hpp"
#include "gpuir/passes/ir3/late/late.hpp"

namespace gpuir::ir3::detail {
namespace {

constexpr std::uint32_t no_node = UINT32_MAX;
/// Bounds the cost of choosing, which grows with the square of a region's length.
constexpr std::uint32_t longest_region = 256;

bool ends_region(const Instruction& instruction) {
  const Fields& fields = instruction.fields;
  const OpcodeInfo& row = info(instruction.opcode);
  return row.category == Category::flow || row.has(flag::side_effects | flag::writes_consts) || fields.jp ||
         fields.ss || fields.sy || fields.ul;
}

/// Accesses to one kind of memory stay in their order, since a load may be volatile.
enum class Space : std::uint8_t { none, device, local, scratch, varyings };

Space space_of(const Instruction& instruction) {
  const OpcodeInfo& row = info(instruction.opcode);
  if (row.has(flag::varying)) return Space::varyings;
  if (!row.has(flag::load | flag::store | flag::atomic)) return Space::none;
  if (row.has(flag::load) && (instruction.promises & promise::read_only) != 0) return Space::none;
  if (instruction.opcode == Opcode::ldp || instruction.opcode == Opcode::stp) return Space::scratch;
  const bool is_local =
      row.format == Format::local_load || row.format == Format::local_store || row.format == Format::atomic_l;
  return is_local ? Space::local : Space::device;
}

/// What an instruction waits for. It is settled once all that it depends on has been issued.
struct Wait {
  std::uint32_t slot = 0;  ///< The first counted slot in which it can issue.
  /// The latest batch of each class that it needs. A flag ends a batch, and waits for all of it.
  std::uint32_t ss_batch = 0;
  std::uint32_t sy_batch = 0;
};

/// The chip's pipelines, as the instructions so far have left them.
class Timeline {
 public:
  explicit Timeline(const Steps& steps) : steps_(steps) {}

  Wait wait_of(std::uint32_t step) const {
    const bool is_scalar = runs_on_scalar_alu(steps_.instruction(step), steps_.target());
    Wait wait;
    for (const Access& access : steps_.accesses(step)) {
      for (unsigned i = access.units.first; i < access.units.end(); ++i) {
        const State& unit = units_[i];
        if (!is_scalar || !unit.scalar) {
          wait.ss_batch = std::max({wait.ss_batch, unit.ss_batch, access.writes ? unit.read_batch : 0});
        }
        wait.sy_batch = std::max(wait.sy_batch, unit.sy_batch);
        if (access.writes || unit.written == 0) continue;
        const unsigned delay = unit.half == access.half ? access.delay : access.other_width_delay;
        wait.slot = std::max(wait.slot, unit.written + delay - access.slot);
      }
    }
    return wait;
  }

  /// The slots that would be lost, to nops and to waiting.
  std::uint32_t stall(const Wait& wait) const {
    const std::uint32_t until =
        std::max({now_, wait.ss_batch == ss_.number ? ss_.done : 0, wait.sy_batch == sy_.number ? sy_.done : 0});
    return until - now_ + nops(wait);
  }

  /// A wait for `(ss)` alone is short, and other waves fill it. Work that hid it would be missing from a delay slot.
  std::uint32_t cost(const Wait& wait) const {
    return wait.sy_batch == sy_.number && sy_.done > now_ ? stall(wait) : nops(wait);
  }

  void issue(std::uint32_t step, const Wait& wait) {
    const Instruction& instruction = steps_.instruction(step);
    now_ += stall(wait);
    slot_ += nops(wait);
    if (wait.ss_batch == ss_.number || is_fence(instruction.opcode)) ss_ = {ss_.number + 1};
    if (wait.sy_batch == sy_.number || is_fence(instruction.opcode)) sy_ = {sy_.number + 1};

    const Sync sync = result_sync(instruction);
    const bool late = reads_late(instruction);
    const bool is_scalar = runs_on_scalar_alu(instruction, steps_.target());
    for (const Access& access : steps_.accesses(step)) {
      if (!access.writes && !late) continue;
      for (unsigned i = access.units.first; i < access.units.end(); ++i) {
        State& unit = units_[i];
        unit.scalar = is_scalar;
        if (!access.writes) {
          unit.read_batch = ss_.number;
          continue;
        }
        unit.written = sync ? 0 : slot_ + access.slot + 1;
        unit.half = access.half;
        unit.ss_batch = sync.ss ? ss_.number : 0;
        unit.sy_batch = sync.sy ? sy_.number : 0;
      }
    }
    now_ += issue_slots(instruction);
    slot_ += counted_slots(instruction, steps_.target());
    if (late) ss_.done = std::max(ss_.done, now_ + (sync.ss && !sync.sy ? typical_latency(instruction) : alu_delay));
    if (sync.sy && instruction.definition_count != 0)
      sy_.done = std::max(sy_.done, now_ + typical_latency(instruction));
  }

 private:
  struct State {
    std::uint32_t written = 0;  ///< The counted slot after an ALU instruction wrote it, or 0.
    std::uint32_t ss_batch = 0;
    std::uint32_t sy_batch = 0;
    std::uint32_t read_batch = 0;  ///< The `(ss)` batch that may still read it.
    bool half = false;
    bool scalar = false;  ///< What is pending is the scalar ALU's.
  };
  struct Batch {
    std::uint32_t number = 1;
    std::uint32_t done = 0;
  };

  std::uint32_t nops(const Wait& wait) const { return std::max(wait.slot, slot_) - slot_; }

  const Steps& steps_;
  std::array<State, unit::count> units_{};
  std::uint32_t slot_ = longest_delay;  ///< Counts the slots that fill delays.
  std::uint32_t now_ = 0;               ///< Counts all slots, and the time spent waiting.
  Batch ss_;
  Batch sy_;
};

class LateScheduler {
 public:
  explicit LateScheduler(Program& program)
      : program_(program), steps_(program, RelativeReach::every_register), timeline_(steps_) {}

  void run() {
    for (Block& block : program_.blocks) {
      for (std::span rest{block.instructions}; !rest.empty();) {
        std::size_t length = 1;
        while (length < std::min<std::size_t>(rest.size(), longest_region) && !ends_region(*rest[length - 1])) ++length;
        schedule(rest.first(length));
        rest = rest.subspan(length);
        first_step_ += static_cast<std::uint32_t>(length);
      }
    }
  }

 private:
  struct Node {
    Instruction* instruction = nullptr;
    std::uint32_t first_edge = no_node;  ///< To the nodes that depend on it; the latest comes first.
    std::uint32_t unissued = 0;          ///< Of the nodes that it depends on.
    std::uint32_t height = 0;            ///< The slots from its issue to the end of the region, at least.
    Wait wait{};
  };
  struct Edge {
    std::uint32_t to;
    std::uint32_t latency;
    std::uint32_t next;
  };
  struct Reader {
    std::uint32_t node;
    std::uint32_t next;
  };
  /// Who touched a unit last, if that was in the region that starts at `region`.
  struct Owners {
    std::uint32_t region = no_node;
    std::uint32_t writer = no_node;
    std::uint32_t first_reader = no_node;
  };

  void depend(std::uint32_t from, std::uint32_t to, std::uint32_t latency) {
    if (from == no_node || from == to) return;
    std::uint32_t& first = nodes_[from].first_edge;
    if (first != no_node && edges_[first].to == to) {
      edges_[first].latency = std::max(edges_[first].latency, latency);
      return;
    }
    edges_.push_back({to, latency, first});
    first = static_cast<std::uint32_t>(edges_.size() - 1);
    ++nodes_[to].unissued;
  }

  std::uint32_t latency(std::uint32_t writer, const Access& access, const Instruction& user) const {
    const Instruction& producer = *nodes_[writer].instruction;
    if (!result_sync(producer)) return access.writes ? 1 : access.delay + 1U;
    const bool in_order = runs_on_scalar_alu(producer, steps_.target()) && runs_on_scalar_alu(user, steps_.target());
    return in_order ? 1 : typical_latency(producer);
  }

  void add_dependences(std::uint32_t node) {
    const Instruction& instruction = *nodes_[node].instruction;
    for (const Access& access : steps_.accesses(first_step_ + node)) {
      for (unsigned i = access.units.first; i < access.units.end(); ++i) {
        Owners& owners = owners_[i];
        if (owners.region != first_step_) owners = {first_step_};
        if (owners.writer != no_node) depend(owners.writer, node, latency(owners.writer, access, instruction));
        if (!access.writes) {
          readers_.push_back({node, owners.first_reader});
          owners.first_reader = static_cast<std::uint32_t>(readers_.size() - 1);
          continue;
        }
        for (std::uint32_t each = owners.first_reader; each != no_node; each = readers_[each].next) {
          depend(readers_[each].node, node, 1);
        }
        owners = {first_step_, node};
      }
    }
  }

  void build(std::span<Instruction*> region) {
    nodes_.clear();
    edges_.clear();
    readers_.clear();
    std::array<std::uint32_t, 5> last_access{};
    last_access.fill(no_node);
    for (std::uint32_t node = 0; node < region.size(); ++node) {
      nodes_.push_back({region[node]});
      add_dependences(node);
      if (const Space space = space_of(*region[node]); space != Space::none) {
        depend(std::exchange(last_access[static_cast<std::size_t>(space)], node), node, 1);
      }
      for (std::uint32_t earlier = 0; ends_region(*region[node]) && earlier < node; ++earlier) {
        if (nodes_[earlier].first_edge == no_node) depend(earlier, node, 0);
      }
    }
    for (std::size_t node = nodes_.size(); node-- > 0;) {
      Node& each = nodes_[node];
      // A later region will wait for what is loaded here.
      const bool has_result = each.instruction->definition_count != 0;
      each.height = has_result ? typical_latency(*each.instruction) : 0;
      for (std::uint32_t edge = each.first_edge; edge != no_node; edge = edges_[edge].next) {
        each.height = std::max(each.height, edges_[edge].latency + nodes_[edges_[edge].to].height);
      }
    }
  }

  void make_ready(std::uint32_t node) {
    nodes_[node].wait = timeline_.wait_of(first_step_ + node);
    ready_.push_back(node);
  }

  std::uint32_t take_best() {
    const auto best = std::ranges::min_element(ready_, {}, [&](std::uint32_t node) {
      return std::tuple{timeline_.cost(nodes_[node].wait), ~nodes_[node].height, node};
    });
    const std::uint32_t node = std::exchange(*best, ready_.back());
    ready_.pop_back();
    return node;
  }

  void schedule(std::span<Instruction*> region) {
    build(region);
    for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
      if (nodes_[node].unissued == 0) make_ready(node);
    }
    for (Instruction*& place : region) {
      const std::uint32_t node = take_best();
      place = nodes_[node].instruction;
      timeline_.issue(first_step_ + node, nodes_[node].wait);
      for (std::uint32_t edge = nodes_[node].first_edge; edge != no_node; edge = edges_[edge].next) {
        if (--nodes_[edges_[edge].to].unissued == 0) make_ready(edges_[edge].to);
      }
    }
  }

  Program& program_;
  const Steps steps_;  ///< In the order before scheduling.
  Timeline timeline_;
  std::uint32_t first_step_ = 0;  ///< Of the region.
  std::array<Owners, unit::count> owners_{};
  std::vector<Node> nodes_;
  std::vector<Edge> edges_;
  std::vector<Reader> readers_;
  std::vector<std::uint32_t> ready_;
};

}  // namespace

void schedule_late(Program& program) { LateScheduler{program}.run(); }

}  // namespace gpuir::ir3::detail
