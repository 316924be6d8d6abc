#include "tests/ssa/interpreter.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "gpuir/passes/ssa/evaluate.hpp"

namespace gpuir::testing {
namespace {

using namespace ssa;
using ssa::detail::evaluate;
using Bits = std::uint64_t;
using Lanes = std::vector<std::uint32_t>;  // sorted

constexpr Bits garbage = 0xdeadbeefdeadbeef;
constexpr std::uint64_t max_steps = 1U << 26U;

Bits combine(Combine how, Type type, Bits a, Bits b) {
  constexpr std::array ops{Op::add,  Op::min_u, Op::min_s, Op::max_u, Op::max_s, Op::and_, Op::or_,
                           Op::xor_, Op::fadd,  Op::fmin,  Op::fmax,  Op::mul,   Op::fmul};
  return how == Combine::exchange ? b : evaluate(ops[static_cast<std::size_t>(how)], type, type, a, b, 0);
}

Bits identity(Combine how, Type type) {
  switch (how) {
    case Combine::min_u:
    case Combine::and_: return all_ones(type);
    case Combine::min_s: return sign_bit(type) - 1;
    case Combine::max_s: return sign_bit(type);
    case Combine::mul: return 1;
    case Combine::fmul: return ssa::detail::from_real(1, type);
    case Combine::fmin: return ssa::detail::from_real(INFINITY, type);
    case Combine::fmax: return ssa::detail::from_real(-INFINITY, type);
    default: return 0;
  }
}

class Workgroup {
 public:
  Workgroup(const Function& function, SsaLaunch& launch, const Divergence* divergence, std::array<std::uint32_t, 3> id)
      : function_(function),
        launch_(launch),
        divergence_(divergence),
        id_(id),
        size_(function.interface.workgroup_size),
        lanes_(size_[0] * size_[1] * size_[2]),
        shared_(function.interface.shared_bytes, '\xcd'),
        constants_(function.interface.constant_data.begin(), function.interface.constant_data.end()),
        private_(lanes_, std::string(function.interface.private_bytes, '\xcd')) {
    for (const Instruction& instruction : function.instructions) {
      const Bits initial = instruction.op == Op::constant ? instruction.constant_bits() : garbage;
      values_.emplace_back(lanes_ * components(instruction.type), initial & all_ones(instruction.type));
    }
    for (const Variable& variable : function.variables) {
      variables_.emplace_back(lanes_ * variable.length, garbage & all_ones(variable.type));
    }
  }

  void run() {
    Lanes all(lanes_);
    std::iota(all.begin(), all.end(), 0U);
    run({0, function_.size()}, all);
  }

 private:
  struct Target {
    Lanes due, arrived;
  };

  [[noreturn]] void fail(Value value, const std::string& what) const {
    throw std::runtime_error(
        to_string({ErrorCode::fault, std::string{name(function_[value].op)} + ": " + what, function_.location(value)}));
  }

  Bits& at(Value value, std::uint32_t lane, std::uint32_t component = 0) {
    return values_[value.index][component * lanes_ + lane];
  }
  bool is_uniform(Value value) const { return divergence_ != nullptr && !(*divergence_)[value]; }
  bool together(std::uint32_t a, std::uint32_t b) const {
    return a / launch_.subgroup_size == b / launch_.subgroup_size;
  }

  void check_uniform(Value claim, Value value, const Lanes& active) {
    for (std::size_t i = 1; i < active.size() && is_uniform(claim); ++i) {
      if (together(active[i - 1], active[i]) && at(value, active[i - 1]) != at(value, active[i])) {
        fail(claim, "it is said to be uniform, but lanes differ");
      }
    }
  }

  void take_edge(Value marker, std::uint32_t operand, const Lanes& active) {
    const ValueRange phis = function_.phis(marker);
    std::vector<Bits> incoming;
    for (const std::uint32_t lane : active) {
      incoming.clear();
      for (const Value phi : phis) incoming.push_back(at(function_.operands(phi)[operand], lane));
      for (const Value phi : phis) at(phi, lane) = incoming[phi.index - phis.first];
    }
  }

  /// Gives the lanes that reach the end of the range.
  Lanes run(ValueRange range, Lanes active) {
    for (Value value{range.first}; value.index < range.last && !active.empty(); ++value.index) {
      const Instruction& instruction = function_[value];
      if (++steps_ > max_steps) fail(value, "the kernel does not end");
      if (instruction.is_placeless()) continue;
      if (instruction.op == Op::break_) {
        leave(value, active);
        return {};
      }
      if (has(instruction.op, trait::control)) {
        active = run(function_[instruction.construct()], active);
        value = function_[instruction.construct()].end;
      } else if (instruction.op == Op::phi) {
        check_uniform(value, value, active);
      } else {
        if (instruction.op == Op::barrier && active.size() != lanes_) fail(value, "only some invocations reach it");
        for (const std::uint32_t lane : active) at(value, lane) = execute(value, lane, active);
        if (instruction.type != Type::none) check_uniform(value, value, active);
      }
    }
    return active;
  }

  Lanes run(const Construct& construct, Lanes active) {
    targets_.push_back({active, {}});
    const auto arrive = [&](const Lanes& lanes, std::uint32_t operand) {
      take_edge(construct.end, operand, lanes);
      targets_.back().arrived.insert(targets_.back().arrived.end(), lanes.begin(), lanes.end());
    };
    const ValueRange body{construct.begin.index + 1, construct.end.index};
    if (construct.kind == Op::if_) {
      const Value condition = function_[construct.begin].args[0];
      check_uniform(construct.begin, condition, active);
      std::array<Lanes, 2> sides;
      for (const std::uint32_t lane : active) sides[at(condition, lane)].push_back(lane);
      arrive(run({body.first, construct.middle.index}, sides[1]), 0);
      arrive(run({construct.middle.index + 1, body.last}, sides[0]), 1);
    } else if (construct.kind == Op::scope) {
      arrive(run(body, active), construct.breaks);
    } else {
      for (std::uint32_t edge = 0; !active.empty(); edge = 1) {
        if (++steps_ > max_steps) fail(construct.begin, "it does not end");
        take_edge(construct.begin, edge, active);
        active = run(body, active);
      }
    }
    active = targets_.back().arrived;
    targets_.pop_back();
    std::sort(active.begin(), active.end());
    return active;
  }

  void leave(Value jump, const Lanes& active) {
    const Construct& construct = function_[function_[jump].construct()];
    Target& target = targets_[construct.depth];
    const auto is_active = [&](std::uint32_t lane) { return std::binary_search(active.begin(), active.end(), lane); };
    for (const std::uint32_t lane : target.due) {
      if (is_uniform(jump) && !is_active(lane) && !neighbours(lane, active).empty()) {
        fail(jump, "it is said to be uniform, but a lane that is due at its target does not take it");
      }
    }
    take_edge(construct.end, function_[jump].immediate, active);
    target.arrived.insert(target.arrived.end(), active.begin(), active.end());
    for (std::size_t depth = construct.depth + 1; depth < targets_.size(); ++depth)
      std::erase_if(targets_[depth].due, is_active);
  }

  Lanes neighbours(std::uint32_t lane, const Lanes& active) const {
    const std::uint32_t first = lane - lane % launch_.subgroup_size;
    return {std::lower_bound(active.begin(), active.end(), first),
            std::lower_bound(active.begin(), active.end(), first + launch_.subgroup_size)};
  }

  std::string& buffer(const Instruction& instruction, Bits element) {
    return launch_.buffers.at(function_.interface.buffers[instruction.index].binding +
                              static_cast<std::uint32_t>(element));
  }

  char* locate(Value value, std::uint32_t lane, Type type) {
    const Instruction& access = function_[value];
    Bits address = at(function_.operands(value)[0], lane) + access.immediate;
    std::string* memory = &constants_;
    if (access.space == Space::buffer) memory = &buffer(access, at(function_.operands(value)[1], lane));
    if (access.space == Space::push_constant) memory = &launch_.push_constants;
    if (access.space == Space::shared) memory = &shared_;
    if (access.space == Space::private_) memory = &private_[lane];
    if (access.space == Space::global) {
      memory = &launch_.buffers.at(static_cast<std::uint32_t>((address >> 32U) - 1));
      address &= UINT32_MAX;
    }
    if (address + bytes(type) > memory->size()) fail(value, "byte " + std::to_string(address) + " is out of bounds");
    if (address % access.alignment != 0) fail(value, "the address is less aligned than it claims");
    return memory->data() + address;
  }

  Bits access_memory(Value value, std::uint32_t lane) {
    const Instruction& access = function_[value];
    const auto operands = function_.operands(value);
    const Type type = access.op == Op::store ? function_.type(operands[2]) : access.type;
    const unsigned size = bytes(scalar_of(type));
    char* place = locate(value, lane, type);
    for (std::uint32_t i = 0; i < components(type); ++i, place += size) {
      Bits old = 0;
      std::memcpy(&old, place, size);
      if (access.op != Op::store) at(value, lane, i) = old;
      if (access.op == Op::load) continue;
      Bits data = at(operands[2], lane, i);
      if (access.op == Op::atomic) data = combine(access.combine(), type, old, data);
      if (access.op != Op::compare_swap || old == at(operands[3], lane)) std::memcpy(place, &data, size);
    }
    return at(value, lane);
  }

  Bits gather(const Instruction& instruction, std::uint32_t lane, const Lanes& active) {
    Bits result = instruction.op == Op::ballot ? 0 : identity(instruction.combine(), instruction.type);
    for (const std::uint32_t other : neighbours(lane, active)) {
      const Bits theirs = at(instruction.args[0], other);
      if (instruction.op == Op::read_first) return theirs;
      if ((instruction.op == Op::scan_inclusive && other > lane) ||
          (instruction.op == Op::scan_exclusive && other >= lane) ||
          (instruction.immediate != 0 && other / instruction.immediate != lane / instruction.immediate)) {
        continue;
      }
      result = instruction.op == Op::ballot ? result | theirs << other % launch_.subgroup_size
                                            : combine(instruction.combine(), instruction.type, result, theirs);
    }
    return result;
  }

  Bits execute(Value value, std::uint32_t lane, const Lanes& active) {
    const Instruction& instruction = function_[value];
    const auto operands = function_.operands(value);
    const auto operand = [&](std::size_t i) { return i < operands.size() ? at(operands[i], lane) : 0; };
    if (has(instruction.op, trait::foldable)) {
      return evaluate(instruction.op, instruction.type, function_.type(operands[0]), operand(0), operand(1),
                      operand(2));
    }
    const unsigned width = launch_.subgroup_size;
    switch (instruction.op) {
      case Op::get:
      case Op::set: {
        if (operand(0) >= function_.variables[instruction.index].length) fail(value, "the index is out of bounds");
        Bits& element = variables_[instruction.index][operand(0) * lanes_ + lane];
        return instruction.op == Op::get ? element : element = operand(1);
      }
      case Op::local_id:
        return std::array{lane % size_[0], lane / size_[0] % size_[1], lane / size_[0] / size_[1]}[instruction.index];
      case Op::workgroup_id: return id_[instruction.index];
      case Op::workgroup_count: return launch_.groups[instruction.index];
      case Op::subgroup_size: return width;
      case Op::subgroup_id: return lane / width;
      case Op::subgroup_lane: return lane % width;
      case Op::clock: return steps_;
      case Op::buffer_size: return buffer(instruction, operand(0)).size();
      case Op::matrix_fma: throw std::runtime_error{"the interpreter has no matrices"};
      case Op::fence:
      case Op::barrier: return 0;
      case Op::construct:
        for (std::uint32_t i = 0; i < operands.size(); ++i) at(value, lane, i) = operand(i);
        return operand(0);
      case Op::extract: return at(operands[0], lane, instruction.index);
      case Op::read_lane:
      case Op::shuffle: return at(operands[0], (lane - lane % width + operand(1) % width) % lanes_);
      case Op::load:
      case Op::store:
      case Op::atomic:
      case Op::compare_swap: return access_memory(value, lane);
      default: return gather(instruction, lane, active);
    }
  }

  const Function& function_;
  SsaLaunch& launch_;
  const Divergence* divergence_;
  std::array<std::uint32_t, 3> id_, size_;
  std::uint32_t lanes_;
  std::string shared_, constants_;
  std::vector<std::string> private_;
  std::vector<std::vector<Bits>> values_, variables_;
  std::vector<Target> targets_;  // by depth
  std::uint64_t steps_ = 0;
};

}  // namespace

void interpret(const Function& function, SsaLaunch& launch, const Divergence* divergence) {
  const auto [x, y, z] = launch.groups;
  for (std::uint32_t i = 0; i < x * y * z; ++i)
    Workgroup{function, launch, divergence, {i % x, i / x % y, i / x / y}}.run();
}

}  // namespace gpuir::testing
