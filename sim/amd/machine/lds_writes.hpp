#pragma once

#include <vector>

#include "gpuir/sim/amd/machine/counters.hpp"

namespace gpuir::sim::amd::detail {

class Wave;
struct Group;

/// Who last wrote each dword of a group's LDS, to catch a read that comes before the wait for that write.
///
/// A wave's own LDS instructions keep their order, but a load from memory into LDS takes its time. And a barrier waits
/// for no counter, so a wave must wait for its writes before the barrier after which another wave reads them.
class LdsWrites {
 public:
  enum class Kind : u8 { store, atomic, from_memory };

  /// Tickets never start over, so the notes of an earlier group need not be cleared.
  void start_group(std::size_t waves, u32 lds_bytes);

  /// The wave's instruction, which has yet to take its ticket, writes these bytes.
  void note(const Wave& wave, Kind kind, u64 at, unsigned size);
  /// Stops if the bytes may not have been written yet. Atomics need no order among themselves.
  void require_written(Wave& wave, unsigned lane, u64 at, unsigned size, bool is_atomic) const {
    if (is_any_in_doubt_) check(wave, lane, at, size, is_atomic);
  }

  void note_signal(const Wave& wave);
  void note_barrier_complete(const Group& group);

 private:
  struct Write {
    const Step* step = nullptr;
    u64 ticket = 0;
    u8 wave = 0;
    Kind kind = Kind::store;
    u8 bytes = 0;  ///< A bit for each.
  };

  /// The tickets of one counter that a wave had taken but not waited for.
  struct Unfinished {
    u64 after = 0;
    u64 last = 0;
  };
  using ByCounter = std::array<Unfinished, 2>;

  void check(Wave& wave, unsigned lane, u64 at, unsigned size, bool is_atomic) const;

  std::vector<Write> writes_;
  std::vector<ByCounter> at_signal_, at_last_barrier_;
  bool is_any_in_doubt_ = false;
};

}  // namespace gpuir::sim::amd::detail
