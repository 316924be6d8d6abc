#include "gpuir/sim/amd/machine/scheduler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "gpuir/sim/amd/machine/stage.hpp"

namespace gpuir::sim::amd::detail {
namespace {

/// A wave gives way after this many instructions, so that one may spin until another writes.
constexpr u64 turn_length = 4096;

std::string dword_text(u32 value, u32 undefined) {
  std::string text = fmt::format("{:08x}", value);
  for (unsigned digit = 0; digit < 8; ++digit) {
    if (field(undefined, 28 - 4 * digit, 4) != 0) text[digit] = '?';
  }
  return text;
}

/// One dword if all lanes agree; else each lane's, with `-` for one that is inactive.
std::string register_text(Wave& wave, unsigned index, u64 active) {
  if (index < reg::vgpr(0).index()) {
    const Bits64 bits = wave.read(Scalar::at(Register::at(index)));
    return dword_text(static_cast<u32>(bits.value), static_cast<u32>(bits.undefined));
  }
  const VectorRegister& vector = wave.vector(index);
  const auto lane_text = [&](unsigned lane) {
    return bit(active, lane) ? dword_text(vector.values[lane], vector.undefined[lane]) : "-";
  };
  const std::string first = lane_text(0);
  std::string all = first;
  bool uniform = active == wave.machine.all_lanes();
  for (unsigned lane = 1; lane < static_cast<unsigned>(std::bit_width(active)); ++lane) {
    const std::string text = lane_text(lane);
    uniform = uniform && text == first;
    all += ' ' + text;
  }
  return uniform ? first : '[' + all + ']';
}

}  // namespace

Scheduler::Scheduler(const Machine& machine, LoadedCode& code, const Options& options, unsigned waves)
    : code_(code), options_(options) {
  group_.waves.reserve(waves);
  for (unsigned i = 0; i < waves; ++i) group_.waves.emplace_back(machine, group_, i);
}

Group& Scheduler::fresh_group() {
  group_.at_barrier = 0;
  group_.lds.resize(0);
  group_.lds.resize(group_.waves.front().machine.lds_bytes);
  group_.lds_writes.start_group(group_.waves.size(), group_.waves.front().machine.lds_bytes);
  return group_;
}

Result<unsigned> Scheduler::run_group() {
  const auto started = static_cast<unsigned>(std::ranges::count(group_.waves, Wave::State::running, &Wave::state));
  try {
    run_waves();
  } catch (const Stop& stop) {
    return error_of(stop);
  }
  return started;
}

void Scheduler::run_waves() {
  u64 steps_left = options_.step_limit;
  while (find(Wave::State::running) != nullptr) {
    for (Wave& wave : group_.waves) {
      if (wave.state != Wave::State::running) continue;
      current_ = &wave;
      if (steps_left == 0) stop_at_limit();
      steps_left -= take_turn(wave, std::min(steps_left, turn_length));
    }
  }
  if (Wave* waiting = find(Wave::State::at_barrier)) {
    current_ = waiting;
    stop("the barrier is deadlocked: every wave that has not ended waits, but not all have signalled it");
  }
}

Error Scheduler::error_of(const Stop& stop) const {
  const Wave& wave = *current_;
  const Step* step = wave.step;
  const Format format = step != nullptr ? info(step->instruction.opcode).format : Format::sopp;
  const u64 active = wave.unchecked_exec();
  const unsigned number = stop.lane != no_lane ? stop.lane : std::countr_zero(active);
  std::string lane = fmt::format("lane {}", number);
  if (wave.machine.stage != nullptr && number != no_lane) lane += wave.machine.stage->describe_lane(wave, number);
  if (stop.lane == no_lane && (is_salu(format) || format == Format::smem || active == 0)) lane = "all lanes";
  return {stop.code,
          fmt::format("{}, {}, {}: {}", step != nullptr ? describe(*step, wave.machine.target) : "at the start",
                      wave_name(wave), lane, stop.reason)};
}

std::string Scheduler::wave_name(const Wave& wave) const {
  if (wave.machine.stage != nullptr) return wave.machine.stage->describe_wave(wave);
  return fmt::format("group {},{},{}, wave {}", group_.id[0], group_.id[1], group_.id[2], wave.index);
}

Wave* Scheduler::find(Wave::State state) {
  for (Wave& wave : group_.waves) {
    if (wave.state == state) return &wave;
  }
  return nullptr;
}

void Scheduler::stop_at_limit() {
  std::string reason = fmt::format("the group has reached the step limit of {} instructions", options_.step_limit);
  if (const Wave* waiting = find(Wave::State::at_barrier)) {
    reason += fmt::format(", with wave {} deadlocked at the barrier {}", waiting->index,
                          describe(*waiting->step, waiting->machine.target));
  }
  stop(reason);
}

u64 Scheduler::take_turn(Wave& wave, u64 most) {
  const bool tracing = static_cast<bool>(options_.trace);
  Step* step = &code_.fetch(wave);
  for (u64 count = 1;; ++count) {
    wave.step = step;
    wave.pc = step->end;
    ++wave.clock;
    ++step->executed;
    if (!wave.counters.idle()) {
      for (const RegisterRange range : step->reads) wave.require_free(range, false);
      for (const RegisterRange range : step->writes) wave.require_free(range, true);
    }
    if (tracing) {
      execute_traced(wave, *step);
    } else {
      step->action(wave);
    }
    if (count == most || wave.state != Wave::State::running) return count;
    if (step->successor == nullptr || step->successor->address != wave.pc) step->successor = &code_.fetch(wave);
    step = step->successor;
  }
}

void Scheduler::execute_traced(Wave& wave, const Step& step) {
  const Instruction& instruction = step.instruction;
  const u64 active = instruction.opcode == Opcode::v_writelane_b32 ? wave.machine.all_lanes() : wave.unchecked_exec();
  std::string changes;
  const Mode mode = wave.mode;
  wave.trace = &changes;
  wave.result_displacement = 0;
  step.action(wave);
  wave.trace = nullptr;
  for (const Operand definition : instruction.definitions()) {
    RegisterRange range = range_of(definition);
    range.first += std::exchange(wave.result_displacement, 0);
    for (unsigned i = range.first; range.contains(i); ++i) {
      changes += fmt::format(" {}={}", register_name(i), register_text(wave, i, active));
    }
  }
  if (wave.mode.bits != mode.bits) changes += fmt::format(" mode={:08x}", wave.mode.bits);
  options_.trace(fmt::format("{}: {}: {}{}{}", wave_name(wave), step.place,
                             object::to_string(instruction, wave.machine.target), changes.empty() ? "" : "  ;",
                             changes));
}

Result<Extent> grid_of(Extent groups, Extent local) {
  Extent grid{};
  for (unsigned axis = 0; axis < 3; ++axis) {
    const u64 items = u64{groups[axis]} * local[axis];
    if (items > ~0U)
      return Error{ErrorCode::limit, fmt::format("a grid is at most {} work-items wide, not {}", ~0U, items)};
    grid[axis] = static_cast<u32>(items);
  }
  return grid;
}

Result<Statistics> run_grid(const Machine& machine, LoadedCode& code, const StartValues& values, Extent grid,
                            Extent local, const Options& options) {
  Statistics statistics;
  if (std::find(grid.begin(), grid.end(), 0) != grid.end()) return statistics;
  Scheduler scheduler{machine, code, options, (local[0] * local[1] * local[2] + machine.lanes - 1) / machine.lanes};
  const auto left = [&](unsigned axis, u32 id) { return i64{grid[axis]} - i64{id} * local[axis]; };
  const auto size = [&](unsigned axis, u32 id) { return static_cast<u32>(std::min<i64>(left(axis, id), local[axis])); };
  for (u32 z = 0; left(2, z) > 0; ++z) {
    for (u32 y = 0; left(1, y) > 0; ++y) {
      for (u32 x = 0; left(0, x) > 0; ++x) {
        Group& group = scheduler.fresh_group();
        group.id = {x, y, z};
        for (Wave& wave : group.waves) start_wave(wave, values, {size(0, x), size(1, y), size(2, z)});
        const Result<unsigned> waves = scheduler.run_group();
        if (!waves) return waves.errors();
        statistics.waves += *waves;
      }
    }
  }
  code.count_into(statistics);
  return statistics;
}

}  // namespace gpuir::sim::amd::detail
