// Words for the delay slots and flags that code lacks.

#include <fmt/format.h>

#include <algorithm>

#include "gpuir/passes/ir3/check/decoded.hpp"
#include "gpuir/passes/ir3/hazards/needs.hpp"

namespace gpuir::ir3::detail {
namespace {

/// How many steps the search for the other instruction of a hazard may visit.
constexpr unsigned search_budget = 400;

std::string register_name(const Access& access) {
  const Register r{static_cast<std::uint16_t>(access.units.first * 2)};
  if (r == reg::a0 || r == reg::a1) return r == reg::a0 ? "a0.x" : "a1.x";
  if (r.index() >= reg::first_predicate) return fmt::format("p0.{}", "xyzw"[r.index() % 4]);
  const unsigned number = access.half ? number_of(r, true).value_or(0) : r.index();
  return fmt::format("{}r{}.{}", access.half ? "h" : "", number / 4, "xyzw"[number % 4]);
}

class HazardReporter {
 public:
  HazardReporter(DecodedShader& shader, const Steps& steps, const Paths& paths)
      : shader_(shader), steps_(steps), paths_(paths) {}

  void report(std::uint32_t step, const Need& need) {
    const bool same_cause = need.ss.kind == need.sy.kind && need.ss.access.units == need.sy.access.units;
    if (need.ss) report_flag(step, need.ss, {.ss = true, .sy = same_cause});
    if (need.sy && !same_cause) report_flag(step, need.sy, {.sy = true});
    if (need.feeds_itself) {
      shader_.report(step, fmt::format("reads {} too soon after its own earlier repeat writes it; split it",
                                       register_name(need.delay.access)));
    } else if (need.delay) {
      shader_.report(step, fmt::format("reads {} too soon after {}; it needs {} more delay slot{}",
                                       register_name(need.delay.access), shader_.mention(need.writer), need.slots,
                                       need.slots == 1 ? "" : "s"));
    }
  }

 private:
  void report_flag(std::uint32_t step, const Cause& cause, Sync flags) {
    const std::uint32_t first = cause.kind == Cause::Kind::always ? no_step : find_first(step, cause, flags);
    const std::string other = first == no_step ? "an earlier instruction" : shader_.mention(first);
    std::string problem;
    switch (cause.kind) {
      case Cause::Kind::result:
        problem = fmt::format("{} {} before {} has written it", cause.access.writes ? "overwrites" : "reads",
                              register_name(cause.access), other);
        break;
      case Cause::Kind::source:
        problem = fmt::format("overwrites {} before {} has read it", register_name(cause.access), other);
        break;
      case Cause::Kind::after_fence: problem = fmt::format("may run before {} has finished", other); break;
      case Cause::Kind::memory: problem = fmt::format("may pass the access to memory of {}", other); break;
      case Cause::Kind::consts: problem = fmt::format("uses consts before {} has written them", other); break;
      default: problem = "must wait for all earlier work"; break;
    }
    const bool in_front = flags.ss && !can_carry_ss(steps_.instruction(step).opcode);
    const char* cure = !in_front ? "" : flags.sy ? ", and `(ss)nop` in front" : "`(ss)nop` in front";
    shader_.report(step, fmt::format("{}; it needs {}{}{}", problem, flags.sy ? "(sy)" : "",
                                     flags.ss && !in_front ? "(ss)" : "", cure));
  }

  bool starts(std::uint32_t step, const Cause& cause, Sync flags) const {
    const Instruction& instruction = steps_.instruction(step);
    switch (cause.kind) {
      case Cause::Kind::after_fence: return is_fence(instruction.opcode);
      case Cause::Kind::memory: return info(instruction.opcode).has(flag::load | flag::store | flag::atomic);
      case Cause::Kind::consts: return instruction.opcode == Opcode::stsc;
      default: break;
    }
    const bool is_result = cause.kind == Cause::Kind::result;
    const Sync sync = result_sync(instruction);
    if (!(!is_result ? reads_late(instruction) : flags.ss ? sync.ss : sync.sy)) return false;
    return std::ranges::any_of(steps_.accesses(step), [&](const Access& access) {
      return access.writes == is_result && access.units.overlaps(cause.access.units);
    });
  }

  void link_backward() {
    previous_.resize(paths_.stretches.size());
    for (std::uint32_t i = 0; i < paths_.stretches.size(); ++i) {
      if (!paths_.stretches[i].reachable) continue;
      for (const std::uint32_t next : paths_.stretches[i].next) {
        if (next != no_step) previous_[next].push_back({i, false});
      }
      for (const std::uint32_t next : paths_.stretches[i].wave_next) previous_[next].push_back({i, true});
    }
  }

  /// A near instruction that starts the work, with no flag between it and `step`.
  std::uint32_t find_first(std::uint32_t step, const Cause& cause, Sync flags) {
    if (previous_.empty()) link_backward();
    const auto own = std::ranges::upper_bound(paths_.stretches, step, {}, &Paths::Stretch::end);
    std::vector<std::uint32_t> queue{static_cast<std::uint32_t>(own - paths_.stretches.begin())};
    unsigned spent = 0;
    for (std::size_t i = 0; i < queue.size(); ++i) {
      const Paths::Stretch& stretch = paths_.stretches[queue[i]];
      bool waited = false;
      for (std::uint32_t earlier = i == 0 ? step : stretch.end; !waited && earlier-- > stretch.begin;) {
        if (starts(earlier, cause, flags)) return earlier;
        if (++spent > search_budget) return no_step;
        waited = flags.ss ? steps_.instruction(earlier).fields.ss : steps_.instruction(earlier).fields.sy;
      }
      if (waited) continue;
      for (const auto [before, only_shared] : previous_[queue[i]]) {
        if (++spent > search_budget) break;
        const bool is_new = std::find(queue.begin() + 1, queue.end(), before) == queue.end();
        if (is_new && (!only_shared || cause.access.units.is_shared())) queue.push_back(before);
      }
    }
    return no_step;
  }

  struct Edge {
    std::uint32_t stretch;
    bool only_shared;
  };

  DecodedShader& shader_;
  const Steps& steps_;
  const Paths& paths_;
  std::vector<std::vector<Edge>> previous_;
};

}  // namespace

void check_hazards(DecodedShader& shader, const Steps& steps, const Paths& paths) {
  for (const Paths::Parking& parking : paths.parkings) {
    if (steps.instruction(parking.step).fields.jp) continue;
    shader.report(parking.step,
                  fmt::format("needs (jp) to wake the fibers that {} may park here", shader.mention(parking.branch)));
  }
  const std::vector<Need> needs = find_needs(steps, paths);
  HazardReporter reporter{shader, steps, paths};
  for (std::uint32_t step = 0; step < steps.size(); ++step) {
    reporter.report(step, needs[step]);
    const Instruction& instruction = steps.instruction(step);
    if (instruction.opcode == Opcode::lock && !instruction.fields.jp) shader.report(step, "always needs (jp)");
  }
}

}  // namespace gpuir::ir3::detail
