#include "gpuir/passes/ssa/variables.hpp"

#include <numeric>
#include <utility>

namespace gpuir::ssa::detail {
namespace {

/// Past this length, memory is cheaper than a select for each element.
constexpr std::uint32_t longest_selected = 16;

/// What the accesses to one variable have in common.
struct Usage {
  bool computed_read = false;
  bool computed_write = false;
  bool only_constants = true;
  std::uint32_t first_element = 0;
};

struct Slot {
  Value first{};
  Value last{};
  std::uint32_t last_write = 0;
  /// If the first access is a write, the end of its arm: up to there, no older contents can be read.
  Value fresh_until{0};

  bool is_local_to(const Construct& construct) const { return last < fresh_until && first > construct.begin; }
};

constexpr std::uint64_t align_up(std::uint64_t size, std::uint64_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

}  // namespace

Status VariablePlan::build(const Function& in, Function& out, bool may_keep) {
  if (in.variables.empty()) return {};
  find_accesses(in);
  if (Status status = place(in, out, may_keep); !status) return status;
  return find_merges(in);
}

void VariablePlan::find_accesses(const Function& in) {
  ConstructId current;
  accesses_.reserve(in.size() / 4);
  for (const Value value : in.values()) {
    const Instruction& instruction = in[value];
    if (instruction.op == Op::get || instruction.op == Op::set) {
      Value arm_end;
      if (current) arm_end = in[current].middle && value < in[current].middle ? in[current].middle : in[current].end;
      accesses_.push_back({value, current, arm_end});
    } else if (has(instruction.op, trait::control)) {
      const Construct& construct = in[instruction.construct()];
      if (value == construct.begin) current = instruction.construct();
      if (value == construct.end) current = construct.parent;
    }
  }
}

Status VariablePlan::place(const Function& in, Function& out, bool may_keep) {
  std::vector<Usage> usages(in.variables.size());
  for (const Access& access : accesses_) {
    const Instruction& instruction = in[access.position];
    if (in[instruction.args[0]].op == Op::constant) continue;
    (instruction.op == Op::get ? usages[instruction.index].computed_read : usages[instruction.index].computed_write) =
        true;
  }
  // The one constant that each element of a possible table is given.
  std::vector<Value> contents;
  for (std::size_t i = 0; i < usages.size(); ++i) {
    usages[i].only_constants = usages[i].computed_read && !usages[i].computed_write;
    usages[i].first_element = static_cast<std::uint32_t>(contents.size());
    if (usages[i].only_constants) contents.resize(contents.size() + in.variables[i].length);
  }
  for (const Access& access : accesses_) {
    const Instruction& set = in[access.position];
    Usage& usage = usages[set.index];
    if (set.op != Op::set || !usage.only_constants || in[set.args[1]].op == Op::undef) continue;
    const std::uint64_t element = in[set.args[0]].constant_bits();
    if (element >= in.variables[set.index].length) continue;
    Value& content = contents[usage.first_element + element];
    usage.only_constants =
        in[set.args[1]].op == Op::constant && (!content || in.constant(content) == in.constant(set.args[1]));
    content = set.args[1];
  }

  std::vector<std::uint8_t>& data = out.interface.constant_data;
  std::uint64_t private_bytes = out.interface.private_bytes;
  placements_.reserve(usages.size());
  for (std::size_t i = 0; i < usages.size(); ++i) {
    const auto [type, length] = in.variables[i];
    const Usage& usage = usages[i];
    const bool computed = usage.computed_read || usage.computed_write;
    const unsigned size = bytes(stored_type(type));
    if (usage.only_constants && length > 4) {
      data.resize(align_up(data.size(), 8));
      placements_.push_back({Home::table, static_cast<std::uint32_t>(data.size())});
      for (const Value content : std::span{contents}.subspan(usage.first_element, length)) {
        const std::uint64_t value = content ? in[content].constant_bits() : 0;
        for (unsigned byte = 0; byte < size; ++byte) data.push_back(static_cast<std::uint8_t>(value >> 8 * byte));
      }
    } else if (computed && may_keep) {
      placements_.push_back({Home::kept, static_cast<std::uint32_t>(out.variables.size())});
      out.variables.push_back(in.variables[i]);
    } else if (computed && length > longest_selected) {
      private_bytes = align_up(private_bytes, std::max(size, 4U));
      placements_.push_back({Home::private_, static_cast<std::uint32_t>(private_bytes)});
      private_bytes += align_up(std::uint64_t{length} * size, 4);
    } else {
      placements_.push_back({Home::slots, static_cast<std::uint32_t>(slot_types_.size())});
      slot_types_.resize(slot_types_.size() + length, type);
    }
  }
  if (private_bytes > limits::memory_bytes || data.size() > limits::memory_bytes) {
    return Error{ErrorCode::limit, "arrays need more than 64 MiB of private or constant memory"};
  }
  out.interface.private_bytes = static_cast<std::uint32_t>(private_bytes);
  return {};
}

Status VariablePlan::find_merges(const Function& in) {
  std::vector<Slot> slots(slot_types_.size());
  const auto touched = [&](const Instruction& instruction) -> std::span<Slot> {
    const Placement placement = placements_[instruction.index];
    const std::uint32_t length = in.variables[instruction.index].length;
    const auto element = in.constant(instruction.args[0]);
    if (placement.home != Home::slots || element >= length) return {};
    return {slots.data() + placement.base + element.value_or(0), element ? 1 : length};
  };
  for (const Access& access : accesses_) {
    const Instruction& instruction = in[access.position];
    const bool overwrites = instruction.op == Op::set && in[instruction.args[0]].op == Op::constant;
    for (Slot& slot : touched(instruction)) {
      if (!slot.first && overwrites) slot.fresh_until = access.arm_end;
      if (!slot.first) slot.first = access.position;
      slot.last = access.position;
    }
  }

  std::vector<std::pair<ConstructId, std::uint32_t>> pairs;
  first_merged_.assign(in.constructs.size() + 2, 0);
  for (const Access& access : accesses_) {
    if (in[access.position].op != Op::set) continue;
    for (Slot& slot : touched(in[access.position])) {
      // An earlier write inside a construct has already listed the slot there, and further out.
      for (ConstructId id = access.construct; id && slot.last_write <= in[id].begin.index && !slot.is_local_to(in[id]);
           id = in[id].parent) {
        pairs.emplace_back(id, static_cast<std::uint32_t>(&slot - slots.data()));
        ++first_merged_[id.index + 2];
      }
      slot.last_write = access.position.index;
    }
    if (pairs.size() > limits::instructions) {
      return Error{ErrorCode::limit, "variables need more than 4194304 phis", in.location(access.position)};
    }
  }
  std::partial_sum(first_merged_.begin(), first_merged_.end(), first_merged_.begin());
  merged_.resize(pairs.size());
  for (const auto& [id, slot] : pairs) merged_[first_merged_[id.index + 1]++] = slot;
  return {};
}

}  // namespace gpuir::ssa::detail
