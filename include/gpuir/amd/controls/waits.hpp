#pragma once

#include <cstdint>
#include <optional>

#include "gpuir/amd/target.hpp"
#include "gpuir/core/bits.hpp"

// The immediates of the instructions that wait. `pack` gives nothing if a count does not fit.
namespace gpuir::amd {

/// For `s_waitcnt`: how many operations of each kind may still be outstanding.
struct WaitCounts {
  static constexpr unsigned no_wait = ~0U;

  unsigned vm = no_wait;
  unsigned exp = no_wait;
  unsigned lgkm = no_wait;

  friend constexpr bool operator==(WaitCounts, WaitCounts) = default;
};

namespace detail {
struct WaitCountBits {
  Bits vm, vm_high, exp, lgkm;
};

constexpr WaitCountBits wait_count_bits(Generation generation) {
  if (generation >= Generation::gfx11) return {{15, 10}, {}, {2, 0}, {9, 4}};
  if (generation >= Generation::gfx10) return {{3, 0}, {15, 14}, {6, 4}, {13, 8}};
  if (generation >= Generation::gfx9) return {{3, 0}, {15, 14}, {6, 4}, {11, 8}};
  return {{3, 0}, {}, {6, 4}, {11, 8}};
}

constexpr std::optional<std::uint16_t> immediate_if(bool fits, std::uint32_t word) {
  return fits ? std::optional{static_cast<std::uint16_t>(word)} : std::nullopt;
}
}  // namespace detail

/// The largest count of each counter. Waiting for it is no wait at all.
constexpr WaitCounts max_wait_counts(Generation generation) {
  const auto bits = detail::wait_count_bits(generation);
  return {bits.vm.max() | bits.vm_high.max() << bits.vm.width(), bits.exp.max(), bits.lgkm.max()};
}

constexpr std::optional<std::uint16_t> pack(WaitCounts counts, Generation generation) {
  const auto bits = detail::wait_count_bits(generation);
  const WaitCounts max = max_wait_counts(generation);
  const auto or_max = [](unsigned count, unsigned most) { return count == WaitCounts::no_wait ? most : count; };
  const unsigned vm = or_max(counts.vm, max.vm);
  std::uint32_t word = 0;
  const bool fits = bits.vm.write(word, vm & bits.vm.max()) && bits.vm_high.write(word, vm >> bits.vm.width()) &&
                    bits.exp.write(word, or_max(counts.exp, max.exp)) &&
                    bits.lgkm.write(word, or_max(counts.lgkm, max.lgkm));
  return detail::immediate_if(fits, word);
}

/// A counter at its largest comes back as `no_wait`.
constexpr WaitCounts unpack_wait_counts(std::uint32_t immediate, Generation generation) {
  const auto bits = detail::wait_count_bits(generation);
  const WaitCounts max = max_wait_counts(generation);
  const auto count = [](unsigned value, unsigned most) { return value == most ? WaitCounts::no_wait : value; };
  return {count(bits.vm.read(immediate) | bits.vm_high.read(immediate) << bits.vm.width(), max.vm),
          count(bits.exp.read(immediate), max.exp), count(bits.lgkm.read(immediate), max.lgkm)};
}

/// For GFX12's `s_wait_loadcnt_dscnt` and `s_wait_storecnt_dscnt`.
struct PairedCounts {
  unsigned memory = 63;
  unsigned ds = 63;
};

constexpr std::optional<std::uint16_t> pack(PairedCounts counts) {
  std::uint32_t word = 0;
  const bool fits = Bits{13, 8}.write(word, counts.memory) && Bits{5, 0}.write(word, counts.ds);
  return detail::immediate_if(fits, word);
}

constexpr PairedCounts unpack_paired_counts(std::uint32_t immediate) {
  return {Bits{13, 8}.read(immediate), Bits{5, 0}.read(immediate)};
}

/// For `s_waitcnt_depctr`, which is GFX12's `s_wait_alu`. The defaults wait for nothing.
struct DependencyCounts {
  unsigned hold_cnt = 1;  ///< From GFX10.3 on.
  unsigned sa_sdst = 1;
  unsigned va_vdst = 15;
  unsigned va_sdst = 7;
  unsigned va_ssrc = 1;
  unsigned va_vcc = 1;
  unsigned vm_vsrc = 7;

  friend constexpr bool operator==(DependencyCounts, DependencyCounts) = default;
};

namespace detail {
struct DependencyCounter {
  const char* name;
  unsigned DependencyCounts::* count;
  Bits bits;
  Generation since = Generation::gfx10;
};

inline constexpr DependencyCounter dependency_counters[] = {
    {"depctr_hold_cnt", &DependencyCounts::hold_cnt, {7}, Generation::gfx10_3},
    {"depctr_sa_sdst", &DependencyCounts::sa_sdst, {0}},
    {"depctr_va_vdst", &DependencyCounts::va_vdst, {15, 12}},
    {"depctr_va_sdst", &DependencyCounts::va_sdst, {11, 9}},
    {"depctr_va_ssrc", &DependencyCounts::va_ssrc, {8}},
    {"depctr_va_vcc", &DependencyCounts::va_vcc, {1}},
    {"depctr_vm_vsrc", &DependencyCounts::vm_vsrc, {4, 2}},
};
}  // namespace detail

constexpr std::optional<std::uint16_t> pack(DependencyCounts counts, Generation generation) {
  std::uint32_t word = 0;
  bool fits = true;
  for (const auto& counter : detail::dependency_counters) {
    const unsigned count = counts.*counter.count;
    fits = fits && (generation >= counter.since ? counter.bits.write(word, count) : count == counter.bits.max());
  }
  return detail::immediate_if(fits, word);
}

constexpr DependencyCounts unpack_dependency_counts(std::uint32_t immediate, Generation generation) {
  DependencyCounts counts;
  for (const auto& counter : detail::dependency_counters) {
    if (generation >= counter.since) counts.*counter.count = counter.bits.read(immediate);
  }
  return counts;
}

/// What an instruction after `s_delay_alu` depends on: the nth latest VALU or transcendental result, or SALU cycles.
enum class AluDependency : std::uint8_t {
  none,
  valu_1,
  valu_2,
  valu_3,
  valu_4,
  trans_1,
  trans_2,
  trans_3,
  fma_accumulator,
  salu_1,
  salu_2,
  salu_3,
};

/// For `s_delay_alu`.
struct AluDelay {
  AluDependency first = AluDependency::none;  ///< Of the next instruction.
  unsigned distance = 0;                      ///< From that one to the one that has `second`: 0 to 5.
  AluDependency second = AluDependency::none;
};

constexpr std::optional<std::uint16_t> pack(AluDelay delay) {
  return detail::immediate_if(
      delay.distance <= 5 && delay.first <= AluDependency::salu_3 && delay.second <= AluDependency::salu_3,
      static_cast<unsigned>(delay.first) | delay.distance << 4 | static_cast<unsigned>(delay.second) << 7);
}

constexpr AluDelay unpack_alu_delay(std::uint32_t immediate) {
  return {static_cast<AluDependency>(Bits{3, 0}.read(immediate)), Bits{6, 4}.read(immediate),
          static_cast<AluDependency>(Bits{10, 7}.read(immediate))};
}

}  // namespace gpuir::amd
