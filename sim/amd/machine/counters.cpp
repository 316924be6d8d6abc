#include "gpuir/sim/amd/machine/counters.hpp"

#include "gpuir/amd/controls/waits.hpp"

namespace gpuir::sim::amd::detail {

Counters::Counters(const Target& target) {
  const WaitCounts most = max_wait_counts(target.generation);
  capacities_ = {most.vm, most.lgkm, most.lgkm, most.exp, most.vm};
}

void Counters::clear() {
  for (const Claim& claim : claims_) mark(claim, -1);
  claims_.clear();
  done_ = issued_;
}

u64 Counters::issue_export(Path path) {
  // This one may overtake those of other paths, so it must not count as coming after them.
  for (Claim& claim : claims_) {
    u64& ticket = claim.tickets[static_cast<unsigned>(Counter::exports)];
    if (ticket != not_needed && claim.path != path) ++ticket;
  }
  return issue(Counter::exports);
}

void Counters::claim(const Claim& claim) {
  if (claims_.size() >= 64) wait_for_room();  // Bounds the list.
  claims_.push_back(claim);
  mark(claim, 1);
}

void Counters::wait(Counter counter, unsigned count) {
  if (issued(counter) - done(counter) > count) done_[static_cast<unsigned>(counter)] = issued(counter) - count;
  std::size_t kept = 0;
  for (Claim& claim : claims_) {
    if (count <= count_needed(claim, counter)) claim.tickets[static_cast<unsigned>(counter)] = not_needed;
    if (claim.tickets == Tickets{}) {
      mark(claim, -1);
    } else {
      claims_[kept++] = claim;
    }
  }
  claims_.resize(kept);
}

void Counters::wait_for_room() {
  for (unsigned i = 0; i < counter_count; ++i) wait(static_cast<Counter>(i), capacities_[i]);
}

u64 Counters::count_needed(const Claim& claim, Counter counter) const {
  const u64 ticket = claim.tickets[static_cast<unsigned>(counter)];
  return ticket == unordered ? 0 : issued_[static_cast<unsigned>(counter)] - ticket;
}

void Counters::mark(const Claim& claim, int change) {
  for (unsigned i = 0; i < claim.registers.count; ++i) claimed_[claim.registers.first + i] += change;
}

}  // namespace gpuir::sim::amd::detail
