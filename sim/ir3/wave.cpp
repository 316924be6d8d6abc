#include "gpuir/sim/ir3/wave.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gpuir::sim::ir3::detail {
namespace {

constexpr unsigned first_control = reg::a0.index();
constexpr unsigned control_count = reg::null.index() - first_control;

bool is_shared_register(Register r) { return r.index() - reg::first_shared < reg::shared_count; }

Register advance(Operand operand, unsigned index) {
  const bool packed = is_half(operand) && operand.reg().index() < first_control;
  return {static_cast<u16>(operand.reg().address + index * (packed ? 2 : 4))};
}

Word half_of(Word word, Register r) {
  const unsigned shift = r.byte() * 8;
  return {word.bits >> shift & 0xffffU, word.undefined >> shift & 0xffffU};
}

void put_half(Word& word, Register r, Word half) {
  const unsigned shift = r.byte() * 8;
  const u32 mask = 0xffffU << shift;
  word = {(word.bits & ~mask) | (half.bits << shift & mask),
          (word.undefined & ~mask) | (half.undefined << shift & mask)};
}

std::string name_of(Register r, bool half) {
  if (r == reg::a0 || r == reg::a1) return r == reg::a0 ? "a0.x" : "a1.x";
  if (r.index() >= reg::first_predicate) return fmt::format("p0.{}", "xyzw"[r.index() % 4]);
  const unsigned number = number_of(r, half).value_or(r.index());
  return fmt::format("{}r{}.{}", half ? "h" : "", number / 4, "xyzw"[number % 4]);
}

std::string digits_of(Word word, unsigned count) {
  std::string text;
  for (unsigned i = count; i-- > 0;) {
    text += field(word.undefined, i * 4, 4) != 0 ? '?' : "0123456789abcdef"[field(word.bits, i * 4, 4)];
  }
  return text;
}

/// One value if all lanes agree, and otherwise a list.
std::string describe_write(const Touch& touch, Lanes lanes, const Row& row) {
  const unsigned digits = touch.reg.index() >= reg::first_predicate ? 1 : touch.half ? 4 : 8;
  const std::string first = digits_of(row[lowest_lane(lanes)], digits);
  std::string list;
  bool alike = true;
  for (unsigned lane = 0; lane < max_lanes && lanes >> lane != 0; ++lane) {
    const std::string text = has_lane(lanes, lane) ? digits_of(row[lane], digits) : "-";
    alike = alike && (text == first || is_shared_register(touch.reg));
    list += (lane == 0 ? "" : " ") + text;
  }
  return fmt::format(" {}={}", name_of(touch.reg, touch.half), alike ? first : "[" + list + "]");
}

}  // namespace

Wave::Wave(Machine& machine, std::string name, Lanes fibers, TrackedBytes& local_memory)
    : machine(machine),
      local_memory(local_memory),
      active(fibers),
      outputs(machine.kernel.outputs.size() * 4),
      name_(std::move(name)),
      width_(machine.kernel.wave_size),
      general_(std::size_t{machine.kernel.registers} * 4 * width_, undefined_word),
      controls_(std::size_t{control_count} * width_, undefined_word) {
  shared_.fill(undefined_word);
}

u64 Wave::run(u64 steps) {
  u64 done = 0;
  for (; done < steps && state == State::running; ++done) step();
  return done;
}

void Wave::step() {
  Op& op = machine.code.at(pc);
  if (op.refusal) return fail(op.refusal->message, 0, op.refusal->code);
  const Instruction& instruction = op.instruction;
  scoreboard.begin(op, pc);
  if (!parked.empty() && parked.back().pc == pc) {
    if (!instruction.fields.jp) return fail("fibers are parked here, and only (jp) wakes them", parked.back().lanes);
    active |= parked.back().lanes;
    parked.pop_back();
  }
  if (instruction.fields.jp && predication) sample_predicate(*this);
  if (instruction.opcode != Opcode::nop) require_flags(last_fence, "it may run before the end of");

  lanes = active & enabled;
  if (op.once && lanes != 0) lanes = lane_bit(lowest_lane(lanes));
  next_pc = pc + 1;
  op.execute(*this, instruction);
  scoreboard.finish();
  ++op.executed;
  if (machine.options.trace) trace();
  if (state == State::failed || state == State::ended) return;
  if (next_pc >= machine.code.size()) return fail("it leads out of the code");
  pc = next_pc;
}

void Wave::trace() {
  machine.options.trace(fmt::format("{}: {}: {}{}{}", name_, machine.code.place(pc), machine.code.text(pc),
                                    changes_.empty() ? "" : "  ;", changes_));
  changes_.clear();
}

void Wave::fail(std::string_view message, Lanes at, ErrorCode code) {
  if (has_failed()) return;
  state = State::failed;
  const std::string lane = at != 0 ? fmt::format(", lane {}", lowest_lane(at)) : "";
  error = {code, fmt::format("`{}`, {}{}: {}", machine.code.text(pc), name_, lane, message), machine.code.location(pc)};
}

void Wave::fail_undefined(std::string_view what, unsigned lane) {
  if (has_failed()) return;
  const std::string origin = undefined_at_ ? fmt::format("; the result of {} was not defined for its operand",
                                                         machine.code.mention(*undefined_at_))
                                           : "";
  fail(fmt::format("{} has undefined bits{}", what, origin), lane_bit(lane));
}

void Wave::require_flags(const Scoreboard::Barrier& since, std::string_view problem) {
  const bool ss = scoreboard.lacks_ss(since);
  const bool sy = scoreboard.lacks_sy(since);
  if (!ss && !sy) return;
  fail(
      fmt::format("{} {}; it needs {}{}", problem, machine.code.mention(since.pc), sy ? "(sy)" : "", ss ? "(ss)" : ""));
}

void Wave::report(const Hazard& hazard, const Touch& touch, bool writing) {
  if (has_failed()) return;
  const std::string access = fmt::format("{} {}", writing ? "overwrites" : "reads", name_of(touch.reg, touch.half));
  const std::string other = machine.code.mention(hazard.pc);
  const Lanes at = is_shared_register(touch.reg) ? 0 : hazard.lanes;
  if (hazard.kind == Hazard::Kind::delay) {
    return fail(fmt::format("{} too soon after {}; it needs {} more delay slot{}", access, other, hazard.slots,
                            hazard.slots == 1 ? "" : "s"),
                at);
  }
  fail(fmt::format("{} before {} has {} it; it needs {}", access, other,
                   hazard.kind == Hazard::Kind::unread_source ? "read" : "written",
                   hazard.kind == Hazard::Kind::sy_result ? "(sy)" : "(ss)"),
       at);
}

Word* Wave::cells(Register r) {
  const unsigned index = r.index();
  if (index < machine.kernel.registers * 4) return &general_[std::size_t{index} * width_];
  if (is_shared_register(r)) return &shared_[index - reg::first_shared];
  if (index - first_control < control_count) return &controls_[std::size_t{index - first_control} * width_];
  fail(fmt::format("r{}.{} is not among the {} vec4 registers of the description", index / 4, "xyzw"[index % 4],
                   machine.kernel.registers));
  return nullptr;
}

void Wave::set_input(const Port& port, unsigned component, unsigned lane, u32 bits) {
  if (!bit(port.mask, component)) return;
  const Register r = physical(port.number + component, port.half).reg();
  Word& word = cells(r)[is_shared_register(r) ? 0 : lane];
  port.half ? put_half(word, r, {bits, 0}) : void(word = {bits, 0});
}

void Wave::read_register(const Touch& touch, Row& row) {
  const Word* words = cells(touch.reg);
  if (words == nullptr) return for_each_lane(touch.lanes, [&](unsigned lane) { row[lane] = undefined_word; });
  const unsigned stride = is_shared_register(touch.reg) ? 0 : 1;
  Touch seen = touch;
  if (stride == 0) seen.lanes = all_lanes;
  if (const std::optional<Hazard> hazard = scoreboard.read(seen)) report(*hazard, seen, false);
  Word* const out = row.data();
  if (touch.half) {
    for_each_lane(touch.lanes, [&](unsigned lane) { out[lane] = half_of(words[lane * stride], touch.reg); });
  } else {
    for_each_lane(touch.lanes, [&](unsigned lane) { out[lane] = words[lane * stride]; });
  }
}

void Wave::write_register(const Touch& touch, Lanes changed, const Row& row) {
  Word* words = cells(touch.reg);
  if (words == nullptr) return;
  const unsigned stride = is_shared_register(touch.reg) ? 0 : 1;
  Touch seen = touch;
  if (stride == 0) seen.lanes = all_lanes;
  const bool by_ss = touch.reg == reg::a1 && in_preamble && machine.kernel.early_preamble &&
                     machine.target.generation == Generation::a7xx;
  if (const std::optional<Hazard> hazard = scoreboard.write(seen, by_ss)) report(*hazard, seen, true);
  const Word* const in = row.data();
  if (changed == 0) {
    // Whether a shared register is written when predication enables no fiber is not known.
    if (stride == 0) touch.half ? put_half(*words, touch.reg, undefined_word) : void(*words = undefined_word);
    return;
  }
  if (touch.half) {
    for_each_lane(changed, [&](unsigned lane) { put_half(words[lane * stride], touch.reg, in[lane]); });
  } else {
    for_each_lane(changed, [&](unsigned lane) { words[lane * stride] = in[lane]; });
  }
  if (machine.options.trace) changes_ += describe_write(touch, changed, row);
}

void Wave::read_const(u32 number, bool half, bool as_float, Lanes which, Row& row) {
  if (scoreboard.lacks_ss(last_stsc)) {
    fail(fmt::format("reads a const before {} has written it; it needs (ss)", machine.code.mention(last_stsc.pc)));
  }
  Word word = number < const_count ? machine.consts[number] : undefined_word;
  if (half) word = as_float ? narrow_float(word) : Word{word.bits & 0xffffU, word.undefined & 0xffffU};
  Word* const out = row.data();
  for_each_lane(which, [&](unsigned lane) { out[lane] = word; });
}

/// Calls `visit` with each number that the operand has in some lanes, and those lanes.
template <class Visit>
void Wave::for_each_relative(Operand operand, unsigned index, const Visit& visit) {
  Row offsets;
  read_defined(Operand::physical(reg::a0, address_class), 0, offsets, "the index");
  for (Lanes left = lanes; left != 0;) {
    const u32 offset = offsets[lowest_lane(left)].bits;
    Lanes alike = 0;
    for_each_lane(left, [&](unsigned lane) { alike |= offsets[lane].bits == offset ? lane_bit(lane) : 0; });
    left &= ~alike;
    const int number = static_cast<i16>(offset) + relative_offset(operand) + static_cast<int>(index);
    const bool exists = static_cast<unsigned>(number) < (is_const(operand) ? const_count : reg::general_count);
    if (!exists) fail(fmt::format("a0.x leads to component {}, which does not exist", number), alike);
    visit(exists ? static_cast<unsigned>(number) : 0, alike);
  }
}

void Wave::read(Operand operand, Element element, Row& row) {
  const bool half = is_half(operand);
  if (is_register(operand)) {
    read_register({advance(operand, element.index), half, lanes, element.slot, element.addend}, row);
  } else if (operand.is_constant()) {
    const Word word{operand.bits(), 0};
    Word* const out = row.data();
    for_each_lane(lanes, [&](unsigned lane) { out[lane] = word; });
  } else if (!is_relative(operand)) {
    read_const(const_number(operand) + element.index, half, element.as_float, lanes, row);
  } else {
    for_each_relative(operand, element.index, [&](unsigned number, Lanes which) {
      if (is_const(operand)) return read_const(number, half, element.as_float, which, row);
      read_register({physical(number, half).reg(), half, which, element.slot, element.addend}, row);
    });
  }
}

void Wave::read_defined(Operand operand, unsigned index, Row& row, std::string_view role) {
  read(operand, {index}, row);
  for_each_lane(lanes, [&](unsigned lane) {
    if (row[lane].undefined == 0) return;
    const std::string name = is_register(operand) ? " in " + name_of(advance(operand, index), is_half(operand)) : "";
    fail_undefined(std::string{role} + name, lane);
  });
}

void Wave::write(Operand operand, Element element, const Row& row) {
  const bool half = is_half(operand);
  if (is_relative(operand)) {
    for_each_relative(operand, element.index, [&](unsigned number, Lanes which) {
      write_register({physical(number, half).reg(), half, which, element.slot}, which, row);
    });
  } else if (operand.reg() != reg::null) {
    write_register({advance(operand, element.index), half, lanes, element.slot}, lanes, row);
  }
}

void Wave::write_some(Operand operand, Lanes changed, const Row& row) {
  if (operand.reg() != reg::null) write_register({operand.reg(), is_half(operand), lanes}, changed, row);
}

}  // namespace gpuir::sim::ir3::detail
