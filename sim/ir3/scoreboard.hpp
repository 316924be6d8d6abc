#pragma once

#include <optional>
#include <vector>

#include "gpuir/sim/ir3/code.hpp"

namespace gpuir::sim::ir3::detail {

/// One register of some lanes, as the running instruction reads or writes it.
struct Touch {
  Register reg{};
  bool half = false;
  Lanes lanes = 0;
  unsigned slot = 0;    ///< In which of the instruction's slots.
  bool addend = false;  ///< The third source of a multiply-add.
};

/// An access that comes too soon after the instruction at `pc`.
struct Hazard {
  enum class Kind : u8 { ss_result, sy_result, unread_source, delay };

  Kind kind;
  u32 pc;
  Lanes lanes;
  unsigned slots = 0;
};

/// The work of one wave that is still under way, on the path that it really takes, and for each fiber apart.
class Scoreboard {
 public:
  /// Applies the flags of the instruction that runs next.
  void begin(const Op& op, u32 pc);
  std::optional<Hazard> read(const Touch& touch);
  /// `by_ss` replaces the instruction's own delay slots.
  std::optional<Hazard> write(const Touch& touch, bool by_ss = false);
  void finish();

  /// Work that is not in a register, and that both flags must wait for.
  struct Barrier {
    u32 pc = 0;
    u64 ss_era = 0;
    u64 sy_era = 0;
  };
  [[nodiscard]] Barrier mark() const { return {pc_, ss_era_, sy_era_}; }
  [[nodiscard]] bool lacks_ss(const Barrier& since) const { return since.ss_era == ss_era_; }
  [[nodiscard]] bool lacks_sy(const Barrier& since) const { return since.sy_era == sy_era_; }

 private:
  /// Work that a flag ends, by starting a new era.
  struct Pending {
    Lanes lanes = 0;
    u64 era = 0;
    u32 pc = 0;
    bool scalar = false;
    bool half = false;
  };

  /// Of 16 bits of a register.
  struct Unit {
    Pending ss, sy, source, scalar_source;
  };

  struct AluWrite {
    Touch touch;
    u64 slot;
    u32 pc;
  };

  [[nodiscard]] std::optional<Hazard> find_pending(const Touch& touch, bool writing) const;
  void add(Pending& pending, u64 era, const Touch& touch) const;

  std::vector<Unit> units_{reg::count * 2};
  std::vector<AluWrite> recent_;
  std::vector<Touch> late_reads_;
  const Op* op_ = nullptr;
  u32 pc_ = 0;
  u64 now_ = 0;
  u64 ss_era_ = 1;
  u64 sy_era_ = 1;
};

}  // namespace gpuir::sim::ir3::detail
