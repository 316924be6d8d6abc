// Operations across the fibers of a wave. Those that branch are pseudo instructions until after allocation.
#include "gpuir/passes/ir3/isel/selection.hpp"
#include "gpuir/passes/ssa/lower_lanes.hpp"

namespace gpuir::ir3::detail {
namespace {

/// Waves are filled in this order.
Operand local_index(Selection& s) {
  const auto& size = s.function.interface.workgroup_size;
  Operand index = s.local_id[0];
  for (unsigned axis = 1, stride = size[0]; axis < 3; stride *= size[axis++]) {
    if (size[axis] == 1) continue;
    index = s.reused(Opcode::add_u, s.reused(Opcode::mul_u24, s.local_id[axis], immediate(stride)), index);
  }
  return index;
}

bool is_one_wave(const Selection& s) {
  const auto [x, y, z] = s.function.interface.workgroup_size;
  return x * y * z <= subgroup_size;
}

Operand within_wave(Emitter& out, Operand lane) {
  if (lane.is_constant()) return immediate(lane.bits() % subgroup_size);
  return out.reused(Opcode::and_b, lane, immediate(subgroup_size - 1));
}

Operand own_lane(Selection& s) {
  if (!s.is_compute()) return s.emit(Opcode::getfiberid, {s.fresh(full_class())}, {}).definition(0);
  return is_one_wave(s) ? local_index(s) : within_wave(s, local_index(s));
}

Operand lane_named(Selection& s, ssa::Value lane) {
  return s.range(lane).max < subgroup_size ? s.word(lane) : within_wave(s, s.word(lane));
}

Words ballot_of(Selection& s, ssa::Value condition) {
  const Words words{s.fresh(full_class()), s.fresh(full_class())};
  if (s.function.constant(condition) == 1) {
    s.emit(Opcode::p_ballot, {words[0], words[1]}, {});
  } else {
    const Truth truth = s.truth(condition);
    s.emit(Opcode::p_ballot, {words[0], words[1]}, {negated(s.predicate(truth.boolean), truth.is_inverted)});
  }
  return words;
}

Operand read_one_lane(Selection& s, Operand source, ssa::Value lane) {
  const Operand own = own_lane(s);
  const Operand is_it = s.predicate(s.compare(Opcode::cmps_s, Condition::eq, own, lane_named(s, lane)));
  return s.emit(Opcode::p_read_lane, {s.fresh(shared_class())}, {source, is_it}).definition(0);
}

/// The instruction that reads `lane`, if that is a fixed neighbour in each quad.
std::optional<Opcode> quad_shuffle_for(const ssa::Function& function, ssa::Value lane) {
  const ssa::Instruction& flip = function[lane];
  if (flip.op != ssa::Op::xor_ || function[flip.args[0]].op != ssa::Op::subgroup_lane) return std::nullopt;
  switch (function.constant(flip.args[1]).value_or(0)) {
    case 1: return Opcode::quad_shuffle_horiz;
    case 2: return Opcode::quad_shuffle_vert;
    case 3: return Opcode::quad_shuffle_diag;
    default: return std::nullopt;
  }
}

/// The fiber of its own quad that `lane` names, if that is the same in all quads.
std::optional<std::uint32_t> quad_member(const ssa::Function& function, ssa::Value lane) {
  const bool has_member = function[lane].op == ssa::Op::or_;
  const std::uint64_t member = has_member ? function.constant(function[lane].args[1]).value_or(4) : 0;
  const ssa::Instruction& first = function[has_member ? function[lane].args[0] : lane];
  if (member > 3 || first.op != ssa::Op::and_ || function[first.args[0]].op != ssa::Op::subgroup_lane) {
    return std::nullopt;
  }
  const bool clears_member = function.constant(first.args[1]).value_or(0) % subgroup_size == subgroup_size - 4;
  return clears_member ? std::optional{static_cast<std::uint32_t>(member)} : std::nullopt;
}

bool is_within_quad(const ssa::Function& function, ssa::Value lane) {
  return quad_shuffle_for(function, lane) || quad_member(function, lane);
}

/// Why a vertex or fragment shader cannot have the operation, or null.
const char* lack_outside_compute(const Selection& s, const ssa::Instruction& instruction) {
  const bool is_shuffle = instruction.op == ssa::Op::shuffle;
  if (!is_shuffle && instruction.op != ssa::Op::subgroup_lane && instruction.op != ssa::Op::read_lane) return nullptr;
  if (!s.has(Feature::subgroups)) return "before a660, only the fibers of a compute shader know their lanes";
  const bool is_general_shuffle =
      is_shuffle && s.divergent[instruction.args[1]] && !is_within_quad(s.function, instruction.args[1]);
  return is_general_shuffle ? "it leaves its quad, and this stage has no local memory" : nullptr;
}

// There is no general shuffle, so each fiber has a word of local memory.
Operand shuffled(Selection& s, Operand source, ssa::Value lane) {
  if (!s.divergent[lane]) return read_one_lane(s, source, lane);
  if (const auto opcode = s.has(Feature::subgroups) ? quad_shuffle_for(s.function, lane) : std::nullopt) {
    return s.alu(*opcode, {source});
  }
  if (const auto member = s.has(Feature::subgroups) ? quad_member(s.function, lane) : std::nullopt) {
    return s.alu(Opcode::quad_shuffle_brcst, {source, immediate(*member)});
  }
  const auto [first, end] = shuffle_area(s.function.interface);
  s.program.kernel.local_bytes = end;
  Operand other = lane_named(s, lane);
  if (!is_one_wave(s)) {
    other = s.reused(Opcode::or_b, s.reused(Opcode::and_b, local_index(s), immediate(-subgroup_size)), other);
  }
  store_local(s, s.reused(Opcode::shl_b, local_index(s), immediate(2)), first, source);
  fence_local(s);
  return load_local(s, s.reused(Opcode::shl_b, other, immediate(2)), first);
}

// Where the chip can, groups of fibers are scanned in a few steps first, and the loop takes a group in each trip.
Operand scanned(Selection& s, const ssa::Instruction& instruction) {
  const ssa::Combine combine = instruction.combine();
  const std::size_t row = combine == ssa::Combine::fmul ? scan_opcodes.size() - 1 : static_cast<std::size_t>(combine);
  const Opcode opcode = scan_opcodes[row];
  const Operand identity = immediate(static_cast<std::uint32_t>(ssa::detail::reduction_identity(instruction)));
  const unsigned group = s.has(Feature::subgroups) ? scan_group : 1;
  Operand inclusive = s.in_register(s.word(instruction.args[0]));
  Operand exclusive;
  for (unsigned width = 2; width <= group; width *= 2) {
    Instruction& step = s.emit(Opcode::brcst_active, {s.fresh(full_class())}, {inclusive, s.in_own_register(identity)});
    step.fields.width = static_cast<std::uint8_t>(width);
    const Operand below = step.definition(0);
    inclusive = s.alu(opcode, {inclusive, below});
    exclusive = exclusive.is_none() ? below : s.alu(opcode, {exclusive, below});
  }
  const Operand total = s.fresh(shared_class());
  const Operand so_far = s.fresh(full_class());
  const Operand before = s.fresh(full_class());
  s.emit(Opcode::p_scan, {total, so_far, before},
         {inclusive, identity, immediate(static_cast<std::uint32_t>(row)), immediate(group)});
  if (instruction.op != ssa::Op::scan_exclusive) return instruction.op == ssa::Op::reduce ? total : so_far;
  return exclusive.is_none() ? before : s.alu(opcode, {exclusive, before});
}

}  // namespace

bool only_shuffles_in_quads(const ssa::Function& function) {
  bool shuffles = false;
  for (const ssa::Instruction& instruction : function.instructions) {
    // A reduction over clusters would become shuffles.
    if (instruction.op == ssa::Op::reduce && instruction.immediate != 0) return false;
    if (instruction.op != ssa::Op::shuffle) continue;
    if (!is_within_quad(function, instruction.args[1])) return false;
    shuffles = true;
  }
  return shuffles;
}

bool select_subgroup(Selection& s, ssa::Value value) {
  const ssa::Instruction& instruction = s.function[value];
  if (const char* const lack = s.is_compute() ? nullptr : lack_outside_compute(s, instruction)) {
    s.refuse(value, lack);
    return true;
  }
  switch (instruction.op) {
    case ssa::Op::subgroup_lane: s.define(value, own_lane(s)); break;
    case ssa::Op::subgroup_id:
      s.define(value, s.is_compute()
                          ? s.alu(Opcode::shr_b, {local_index(s), immediate(std::countr_zero(subgroup_size))})
                          : immediate(0));
      break;
    case ssa::Op::ballot: s.define(value, ballot_of(s, instruction.args[0])); break;
    case ssa::Op::read_first:
    case ssa::Op::read_lane:
    case ssa::Op::shuffle: {
      Operand word = s.word(instruction.args[0]);
      if (is_general(word) && instruction.op == ssa::Op::read_first) {
        word = s.emit(Opcode::mov, {s.fresh(shared_class())}, {word}).definition(0);
      } else if (is_general(word)) {
        word = (instruction.op == ssa::Op::shuffle ? shuffled : read_one_lane)(s, word, instruction.args[1]);
      }
      s.define(value, word);
      break;
    }
    case ssa::Op::reduce:
    case ssa::Op::scan_inclusive:
    case ssa::Op::scan_exclusive: s.define(value, scanned(s, instruction)); break;
    default: return false;
  }
  return true;
}

}  // namespace gpuir::ir3::detail
