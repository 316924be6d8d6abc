#include "gpuir/sim/amd/machine/lds_writes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpuir/sim/amd/machine/step.hpp"

namespace gpuir::sim::amd::detail {
namespace {

Counter counter_of(LdsWrites::Kind kind) {
  return kind == LdsWrites::Kind::from_memory ? Counter::vector : Counter::lds;
}

/// Calls `visit` with the index of each dword that the bytes touch, and a bit for each of its bytes that they cover.
template <class Visit>
void for_each_dword(u64 at, unsigned size, Visit visit) {
  u64 bytes = low_bits(size) << (at % 4);
  for (u64 dword = at / 4; bytes != 0; bytes >>= 4U) visit(dword++, static_cast<u8>(bytes & 15U));
}

}  // namespace

void LdsWrites::start_group(std::size_t waves, u32 lds_bytes) {
  writes_.resize((lds_bytes + 3) / 4);
  at_signal_.assign(waves, {});
  at_last_barrier_.assign(waves, {});
  is_any_in_doubt_ = false;
}

void LdsWrites::note(const Wave& wave, Kind kind, u64 at, unsigned size) {
  const u64 ticket = wave.counters.issued(counter_of(kind)) + 1;
  is_any_in_doubt_ = is_any_in_doubt_ || kind == Kind::from_memory;
  for_each_dword(at, size, [&](u64 dword, u8 bytes) {
    Write& write = writes_[dword];
    const bool is_same_access = write.ticket == ticket && write.wave == wave.index && write.kind == kind;
    write = {wave.step, ticket, static_cast<u8>(wave.index), kind,
             static_cast<u8>(bytes | (is_same_access ? write.bytes : 0))};
  });
}

void LdsWrites::note_signal(const Wave& wave) {
  for (const Counter counter : {Counter::vector, Counter::lds}) {
    at_signal_[wave.index][static_cast<unsigned>(counter)] = {wave.counters.done(counter),
                                                              wave.counters.issued(counter)};
  }
}

void LdsWrites::note_barrier_complete(const Group& group) {
  for (const Wave& wave : group.waves) {
    at_last_barrier_[wave.index] = wave.state == Wave::State::ended ? ByCounter{} : at_signal_[wave.index];
    const Unfinished stores = at_last_barrier_[wave.index][static_cast<unsigned>(Counter::lds)];
    is_any_in_doubt_ = is_any_in_doubt_ || stores.after != stores.last;
  }
}

void LdsWrites::check(Wave& wave, unsigned lane, u64 at, unsigned size, bool is_atomic) const {
  for_each_dword(at, size, [&](u64 dword, u8 bytes) {
    const Write& write = writes_[dword];
    if ((write.bytes & bytes) == 0 || (is_atomic && write.kind == Kind::atomic)) return;
    const Counter counter = counter_of(write.kind);
    const Target& target = wave.machine.target;
    if (write.wave != wave.index) {
      const Unfinished unfinished = at_last_barrier_[write.wave][static_cast<unsigned>(counter)];
      if (write.ticket <= unfinished.after || write.ticket > unfinished.last) return;
      stop(fmt::format("reads LDS address {} before the wait for {}; wave {} needs {} before its barrier", at,
                       describe(*write.step, target), write.wave,
                       wait_text(counter, unfinished.last - write.ticket, target)),
           lane);
    }
    if (write.kind != Kind::from_memory || write.ticket <= wave.counters.done(counter)) return;
    wave.counters.wait_for_room();
    if (write.ticket <= wave.counters.done(counter)) return;
    stop(fmt::format("reads LDS address {} before the wait for {}; it needs {}", at, describe(*write.step, target),
                     wait_text(counter, wave.counters.issued(counter) - write.ticket, target)),
         lane);
  });
}

}  // namespace gpuir::sim::amd::detail
