#include "gpuir/sim/ir3/scoreboard.hpp"

namespace gpuir::sim::ir3::detail {
namespace {

constexpr unsigned alu_pipeline = 3;
constexpr unsigned whole_pipeline = 6;
constexpr unsigned addend_lag = 2;

unsigned first_unit(const Touch& touch) { return touch.reg.address / 2U; }
unsigned end_unit(const Touch& touch) { return first_unit(touch) + (touch.half ? 1 : 2); }

}  // namespace

void Scoreboard::begin(const Op& op, u32 pc) {
  op_ = &op;
  pc_ = pc;
  if (op.instruction.fields.ss) ++ss_era_;
  if (op.instruction.fields.sy) ++sy_era_;
}

std::optional<Hazard> Scoreboard::find_pending(const Touch& touch, bool writing) const {
  for (unsigned u = first_unit(touch); u < end_unit(touch); ++u) {
    const auto& [ss, sy, source, scalar_source] = units_[u];
    const bool in_order = op_->scalar && ss.scalar && ss.half == touch.half;
    if (ss.era == ss_era_ && (ss.lanes & touch.lanes) != 0 && !in_order) {
      return Hazard{Hazard::Kind::ss_result, ss.pc, ss.lanes & touch.lanes};
    }
    if (sy.era == sy_era_ && (sy.lanes & touch.lanes) != 0) {
      return Hazard{Hazard::Kind::sy_result, sy.pc, sy.lanes & touch.lanes};
    }
    if (!writing) continue;
    for (const Pending* read : {&source, &scalar_source}) {
      if (read->era == ss_era_ && (read->lanes & touch.lanes) != 0 && !(op_->scalar && read->scalar)) {
        return Hazard{Hazard::Kind::unread_source, read->pc, read->lanes & touch.lanes};
      }
    }
  }
  return std::nullopt;
}

std::optional<Hazard> Scoreboard::read(const Touch& touch) {
  if (op_->late_read) late_reads_.push_back(touch);
  if (const std::optional<Hazard> hazard = find_pending(touch, false)) return hazard;
  if (op_->instruction.opcode == Opcode::end) return std::nullopt;
  const bool forwarded = op_->alu && touch.reg.index() < reg::general_count;
  for (const AluWrite& write : recent_) {
    const Lanes lanes = write.touch.lanes & touch.lanes;
    if (first_unit(write.touch) >= end_unit(touch) || first_unit(touch) >= end_unit(write.touch) || lanes == 0)
      continue;
    const unsigned needed =
        (forwarded && write.touch.half == touch.half ? alu_pipeline : whole_pipeline) - (touch.addend ? addend_lag : 0);
    const u64 ready = write.slot + 1 + needed;
    if (now_ + touch.slot < ready) {
      return Hazard{Hazard::Kind::delay, write.pc, lanes, static_cast<unsigned>(ready - now_ - touch.slot)};
    }
  }
  return std::nullopt;
}

void Scoreboard::add(Pending& pending, u64 era, const Touch& touch) const {
  pending = {touch.lanes | (pending.era == era ? pending.lanes : 0), era, pc_, op_->scalar, touch.half};
}

std::optional<Hazard> Scoreboard::write(const Touch& touch, bool by_ss) {
  const std::optional<Hazard> hazard = find_pending(touch, true);
  by_ss = by_ss || op_->ss_result;
  if (!by_ss && !op_->sy_result) recent_.push_back({touch, now_ + touch.slot, pc_});
  for (unsigned u = first_unit(touch); u < end_unit(touch); ++u) {
    if (by_ss) add(units_[u].ss, ss_era_, touch);
    if (op_->sy_result) add(units_[u].sy, sy_era_, touch);
  }
  return hazard;
}

void Scoreboard::finish() {
  for (const Touch& touch : late_reads_) {
    for (unsigned u = first_unit(touch); u < end_unit(touch); ++u) {
      add(op_->scalar ? units_[u].scalar_source : units_[u].source, ss_era_, touch);
    }
  }
  late_reads_.clear();
  now_ += op_->slots;
  std::erase_if(recent_, [&](const AluWrite& write) { return now_ > write.slot + whole_pipeline; });
}

}  // namespace gpuir::sim::ir3::detail
