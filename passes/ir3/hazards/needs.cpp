// A forward data flow of the work that is still under way. Per-fiber registers follow the paths of a fiber; shared
// registers also those of the wave.

#include "gpuir/passes/ir3/hazards/needs.hpp"

#include <algorithm>
#include <queue>

namespace gpuir::ir3::detail {
namespace {

/// An ALU result that is not yet ready for every reader.
struct RecentWrite {
  UnitRange units;
  bool half;
  int slot;  // Counted from the start of the stretch.
  std::uint32_t step;
};

struct UnderWay {
  Units ss_results;
  Units sy_results;
  Units unread_sources;
  Units scalar_sources;
  std::array<Units, 2> scalar_results;  // Full, then half.
  std::vector<RecentWrite> recent;

  void wait_for_ss() { ss_results = unread_sources = scalar_sources = scalar_results[0] = scalar_results[1] = {}; }

  /// Returns whether anything was new.
  bool merge(const UnderWay& other, bool only_shared) {
    bool grew = false;
    for (const auto set :
         {&UnderWay::ss_results, &UnderWay::sy_results, &UnderWay::unread_sources, &UnderWay::scalar_sources}) {
      grew |= (this->*set).merge(other.*set, only_shared);
    }
    for (const bool half : {false, true}) grew |= scalar_results[half].merge(other.scalar_results[half], only_shared);
    if (only_shared) return grew;
    for (const RecentWrite& write : other.recent) grew |= add_recent(write);
    return grew;
  }

  bool add_recent(const RecentWrite& write) {
    for (RecentWrite& known : recent) {
      if (known.units != write.units || known.half != write.half) continue;
      if (known.slot >= write.slot) return false;
      known = write;
      return true;
    }
    recent.push_back(write);
    return true;
  }
};

constexpr UnitRange one_unit(unsigned number) { return {static_cast<std::uint16_t>(number), 1}; }

class NeedFinder {
 public:
  NeedFinder(const Steps& steps, const Paths& paths)
      : steps_(steps),
        stretches_(paths.stretches),
        needs_(steps.size()),
        entering_(stretches_.size()),
        progress_(stretches_.size()) {}

  /// What enters a stretch only grows, so each is visited a bounded number of times.
  std::vector<Need> find() && {
    if (!stretches_.empty()) reach(0, false);
    while (!queue_.empty()) {
      const std::uint32_t index = queue_.top();
      queue_.pop();
      progress_[index] = Progress::visited;
      const Paths::Stretch& stretch = stretches_[index];
      work_ = entering_[index];
      now_ = 0;
      for (std::uint32_t step = stretch.begin; step < stretch.end; ++step) follow(step, step == stretch.begin);
      for (RecentWrite& write : work_.recent) write.slot -= now_;
      for (const std::uint32_t next : stretch.next) {
        if (next != no_step) reach(next, false);
      }
      for (const std::uint32_t next : stretch.wave_next) reach(next, true);
    }
    return std::move(needs_);
  }

 private:
  enum class Progress : std::uint8_t { unseen, queued, visited };

  void reach(std::uint32_t index, bool only_shared) {
    const bool grew = entering_[index].merge(work_, only_shared);
    if (progress_[index] == Progress::queued || (progress_[index] == Progress::visited && !grew)) return;
    progress_[index] = Progress::queued;
    queue_.push(index);
  }

  void follow(std::uint32_t step, bool starts_stretch) {
    const Instruction& instruction = steps_.instruction(step);
    const bool scalar = runs_on_scalar_alu(instruction, steps_.target());
    Need& need = needs_[step] = {};
    if (instruction.fields.ss) work_.wait_for_ss();
    if (instruction.fields.sy) work_.sy_results = {};
    find_flags(step, scalar, need);
    if (need.ss) work_.wait_for_ss();
    if (need.sy) work_.sy_results = {};
    need.ss_needs_nop = need.ss && !can_carry_ss(instruction.opcode) && (starts_stretch || !can_wait_instead(step - 1));

    find_delay(step, need);
    now_ += std::max<int>(need.slots, need.ss_needs_nop ? 1 : 0);
    start_work(step, scalar, need);
    now_ += static_cast<int>(counted_slots(instruction, steps_.target()));
    std::erase_if(work_.recent, [&](const RecentWrite& write) { return now_ - write.slot > int{longest_delay}; });
  }

  /// Whether an `(ss)` on it covers all that one on the next instruction would.
  bool can_wait_instead(std::uint32_t step) const {
    const Instruction& instruction = steps_.instruction(step);
    if (instruction.opcode == Opcode::nop) return true;
    return is_alu(instruction.opcode) && !writes_shared(instruction) && !sets_early_a1(step);
  }

  /// In an early preamble of a7xx, `a1.x` takes `(ss)` instead of delay slots.
  bool sets_early_a1(std::uint32_t step) const {
    const Instruction& instruction = steps_.instruction(step);
    return steps_[step].in_preamble && steps_.kernel().early_preamble &&
           steps_.target().generation == Generation::a7xx && instruction.opcode == Opcode::mov &&
           is_register(instruction.definition(0)) && instruction.definition(0).reg() == reg::a1;
  }

  static void look(Cause& cause, const Units& pending, Access access, Cause::Kind kind) {
    if (cause) return;
    if (const std::optional<unsigned> found = pending.find(access.units)) {
      access.units = one_unit(*found);
      cause = {kind, access};
    }
  }

  void look_for_both(Need& need, const Access& access, Cause::Kind kind) const {
    look(need.ss, work_.ss_results, access, kind);
    look(need.sy, work_.sy_results, access, kind);
  }

  void find_flags(std::uint32_t step, bool scalar, Need& need) const {
    using enum Cause::Kind;
    const Instruction& instruction = steps_.instruction(step);
    if (instruction.opcode == Opcode::nop) return;
    for (const Access& access : steps_.accesses(step)) {
      look_for_both(need, access, result);
      if (access.units.is_shared()) {
        look(need.ss, work_.scalar_results[!access.half], access, result);
        if (!scalar) look(need.ss, work_.scalar_results[access.half], access, result);
      }
      if (!access.writes) continue;
      look(need.ss, work_.unread_sources, access, source);
      if (!scalar) look(need.ss, work_.scalar_sources, access, source);
    }
    look_for_both(need, {one_unit(unit::fence)}, after_fence);
    if (instruction.opcode == Opcode::bar) look_for_both(need, {one_unit(unit::memory)}, memory);
    if (instruction.opcode == Opcode::stsc || std::ranges::any_of(instruction.operands(), is_const))
      look_for_both(need, {one_unit(unit::consts)}, consts);
    if (instruction.opcode == Opcode::shpe || instruction.opcode == Opcode::lock) {
      if (!instruction.fields.ss) need.ss = {always};
      if (!instruction.fields.sy) need.sy = {always};
    }
  }

  /// The slots that a read still lacks after a write.
  int shortfall(const Access& read, const RecentWrite& write) const {
    if (read.writes || !read.units.overlaps(write.units)) return 0;
    return (read.half == write.half ? read.delay : read.other_width_delay) - (now_ + read.slot - write.slot - 1);
  }

  static void note_delay(Need& need, Access read, const RecentWrite& write) {
    read.units = one_unit(std::max(read.units.first, write.units.first));
    need.delay = {Cause::Kind::result, read};
    need.writer = write.step;
  }

  void find_delay(std::uint32_t step, Need& need) const {
    for (const Access& access : steps_.accesses(step)) {
      for (const RecentWrite& write : work_.recent) {
        if (const int slots = shortfall(access, write); slots > need.slots) {
          need.slots = static_cast<std::uint8_t>(slots);
          note_delay(need, access, write);
        }
      }
    }
  }

  /// No slots fit between the runs of one instruction.
  void find_own_delay(std::uint32_t step, const Access& written, Need& need) const {
    if (steps_.instruction(step).fields.repeat == 0 || written.relative) return;
    const RecentWrite write{written.units, written.half, now_ + written.slot, step};
    for (const Access& access : steps_.accesses(step)) {
      if (access.slot <= written.slot || access.relative || shortfall(access, write) <= 0) continue;
      note_delay(need, access, write);
      need.feeds_itself = true;
    }
  }

  void start_work(std::uint32_t step, bool scalar, Need& need) {
    const Instruction& instruction = steps_.instruction(step);
    const Sync sync = sets_early_a1(step) ? Sync{.ss = true} : result_sync(instruction);
    for (const Access& access : steps_.accesses(step)) {
      if (!access.writes) {
        if (reads_late(instruction)) (scalar ? work_.scalar_sources : work_.unread_sources).add(access.units);
        continue;
      }
      if (sync.ss) (scalar ? work_.scalar_results[access.half] : work_.ss_results).add(access.units);
      if (sync.sy) work_.sy_results.add(access.units);
      if (!sync) work_.add_recent({access.units, access.half, now_ + access.slot, step});
      if (!scalar) find_own_delay(step, access, need);
    }
    if (instruction.opcode == Opcode::stsc) work_.ss_results.add(one_unit(unit::consts));
    const bool touches_memory = info(instruction.opcode).has(flag::load | flag::store | flag::atomic);
    if (!touches_memory && !is_fence(instruction.opcode)) return;
    for (Units* results : {&work_.ss_results, &work_.sy_results}) {
      results->add(one_unit(touches_memory ? unit::memory : unit::fence));
    }
  }

  const Steps& steps_;
  const std::vector<Paths::Stretch>& stretches_;
  std::vector<Need> needs_;
  std::vector<UnderWay> entering_;
  std::vector<Progress> progress_;
  std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, std::greater<>> queue_;
  UnderWay work_;
  int now_ = 0;
};

}  // namespace

std::vector<Need> find_needs(const Steps& steps, const Paths& paths) { return NeedFinder{steps, paths}.find(); }

}  // namespace gpuir::ir3::detail
