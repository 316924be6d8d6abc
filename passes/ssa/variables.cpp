#include "gpuir/passes/ssa/variables.hpp"

#include <map>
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
  ConstructId outermost_loop;
  accesses_.reserve(in.size() / 4);
  for (const Value value : in.values()) {
    const Instruction& instruction = in[value];
    if (instruction.op == Op::get || instruction.op == Op::set) {
      Value arm_end;
      if (current) arm_end = in[current].middle && value < in[current].middle ? in[current].middle : in[current].end;
      accesses_.push_back({value, current, arm_end, outermost_loop});
    } else if (has(instruction.op, trait::control)) {
      const Construct& construct = in[instruction.construct()];
      if (value == construct.begin) current = instruction.construct();
      if (value == construct.end) current = construct.parent;
      if (instruction.op == Op::loop && !outermost_loop) outermost_loop = current;
      if (outermost_loop && value == in[outermost_loop].end) outermost_loop = {};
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
  bool needs_private = false;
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
      placements_.push_back({Home::private_});
      needs_private = true;
    } else {
      placements_.push_back({Home::slots, static_cast<std::uint32_t>(slot_types_.size())});
      slot_types_.resize(slot_types_.size() + length, type);
    }
  }
  std::uint64_t private_bytes = out.interface.private_bytes;
  if (needs_private) private_bytes = lay_out_private(in, private_bytes);
  if (private_bytes > limits::memory_bytes || data.size() > limits::memory_bytes) {
    return Error{ErrorCode::limit, "arrays need more than 64 MiB of private or constant memory"};
  }
  out.interface.private_bytes = static_cast<std::uint32_t>(private_bytes);
  return {};
}

// An array lives from its first access to its last, and through the whole of any loop that holds one. Then its room
// goes to another, as to that of the next inlined call.
std::uint64_t VariablePlan::lay_out_private(const Function& in, std::uint64_t end) {
  struct Life {
    Value first, last;
  };
  std::vector<Life> lives(placements_.size());
  std::vector<std::uint32_t> by_birth;
  for (const Access& access : accesses_) {
    const std::uint32_t variable = in[access.position].index;
    if (placements_[variable].home != Home::private_) continue;
    const ConstructId loop = access.outermost_loop;
    Life& life = lives[variable];
    if (!life.first) {
      life.first = loop ? in[loop].begin : access.position;
      by_birth.push_back(variable);
    }
    life.last = loop ? in[loop].end : access.position;
  }

  struct Room {
    std::uint64_t start, size;
  };
  std::multimap<Value, Room> taken_until;
  std::multimap<std::uint64_t, Room> free_by_size;
  for (const std::uint32_t variable : by_birth) {
    for (; !taken_until.empty() && taken_until.begin()->first < lives[variable].first;
         taken_until.erase(taken_until.begin())) {
      free_by_size.emplace(taken_until.begin()->second.size, taken_until.begin()->second);
    }
    const auto [type, length] = in.variables[variable];
    const unsigned element = bytes(stored_type(type));
    Room room{align_up(end, std::max(element, 4U)), align_up(std::uint64_t{length} * element, 4)};
    if (const auto fit = free_by_size.lower_bound(room.size);
        fit != free_by_size.end() && fit->second.start % element == 0) {
      room = free_by_size.extract(fit).mapped();
    }
    end = std::max(end, room.start + room.size);
    placements_[variable].base = static_cast<std::uint32_t>(room.start);
    taken_until.emplace(lives[variable].last, room);
  }
  return end;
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
