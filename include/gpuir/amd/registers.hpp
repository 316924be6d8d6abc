#pragma once

#include <cstdint>

#include "gpuir/core/operand.hpp"

namespace gpuir::amd {

namespace file {
inline constexpr RegisterFile scalar{0};  ///< SGPRs and every special register, `scc` included.
inline constexpr RegisterFile vector{1};
inline constexpr RegisterFile accumulator{2};
}  // namespace file

constexpr RegisterClass scalar_class(unsigned dwords) { return {file::scalar, static_cast<std::uint8_t>(dwords * 4)}; }
constexpr RegisterClass vector_class(unsigned dwords) { return {file::vector, static_cast<std::uint8_t>(dwords * 4)}; }

/// Register numbers of the IR. They are the same on every generation; the encoder maps those that moved.
namespace reg {
constexpr Register sgpr(unsigned n) { return Register::at(n); }
constexpr Register ttmp(unsigned n) { return Register::at(108 + n); }
constexpr Register vgpr(unsigned n) { return Register::at(256 + n); }
constexpr Register agpr(unsigned n) { return Register::at(512 + n); }

inline constexpr Register vcc = Register::at(106);
inline constexpr Register vcc_hi = Register::at(107);
inline constexpr Register m0 = Register::at(124);
inline constexpr Register null = Register::at(125);
inline constexpr Register exec = Register::at(126);
inline constexpr Register exec_hi = Register::at(127);
inline constexpr Register flat_scratch = Register::at(128);
inline constexpr Register xnack_mask = Register::at(130);
inline constexpr Register tba = Register::at(132);
inline constexpr Register tma = Register::at(134);
inline constexpr Register shared_base = Register::at(235);
inline constexpr Register shared_limit = Register::at(236);
inline constexpr Register private_base = Register::at(237);
inline constexpr Register private_limit = Register::at(238);
inline constexpr Register pops_exiting_wave_id = Register::at(239);
inline constexpr Register vccz = Register::at(251);
inline constexpr Register execz = Register::at(252);
inline constexpr Register scc = Register::at(253);
inline constexpr Register lds_direct = Register::at(254);

inline constexpr unsigned count = 768;
}  // namespace reg

constexpr RegisterFile file_of(Register r) {
  if (r < reg::vgpr(0)) return file::scalar;
  return r < reg::agpr(0) ? file::vector : file::accumulator;
}

/// `dwords` physical registers from `first` on.
constexpr Operand physical(Register first, unsigned dwords = 1) {
  return Operand::physical(first, {file_of(first), static_cast<std::uint8_t>(dwords * 4)});
}

namespace detail {
constexpr bool overlap(const Operand& a, const Operand& b) {
  return a.has_register() && b.has_register() && a.reg().index() < b.reg().index() + b.dwords() &&
         b.reg().index() < a.reg().index() + a.dwords();
}
}  // namespace detail

/// Bits of `Operand::modifiers`.
namespace modifier {
inline constexpr unsigned neg = 1;  ///< `neg_lo` in packed math.
inline constexpr unsigned abs = 2;  ///< `neg_hi` in packed math, as in the encoding.
inline constexpr unsigned sext = 4;
}  // namespace modifier

}  // namespace gpuir::amd
