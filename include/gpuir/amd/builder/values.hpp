#pragma once

#include <concepts>
#include <cstdint>

#include "gpuir/amd/target.hpp"

// Typed operands: values, physical registers, their modifiers, and constants that are known at compile time.
namespace gpuir::amd {

namespace detail {
/// In the place of a register's index: the type does not say.
inline constexpr unsigned anywhere = 1023;
/// An index that no target has, for a number past the end of its file.
inline constexpr unsigned nowhere = 1000;

constexpr unsigned register_index(Register zero, unsigned number, unsigned dwords, unsigned count) {
  return number < count && dwords <= count - number ? zero.index() + number : nowhere;
}
constexpr unsigned sgpr_index(unsigned n, unsigned dwords) { return register_index(reg::sgpr(0), n, dwords, 106); }
constexpr unsigned ttmp_index(unsigned n, unsigned dwords) { return register_index(reg::ttmp(0), n, dwords, 16); }
constexpr unsigned vgpr_index(unsigned n, unsigned dwords) { return register_index(reg::vgpr(0), n, dwords, 256); }
constexpr unsigned agpr_index(unsigned n, unsigned dwords) { return register_index(reg::agpr(0), n, dwords, 256); }
}  // namespace detail

/// `Dwords` registers of one file: a value, a value pinned to a register, or a physical register. `Index` is the first
/// register where the type knows it. Made by default, it holds nothing, and no instruction accepts it.
template <RegisterFile File, unsigned Dwords, unsigned Index = detail::anywhere>
struct Reg {
  static_assert(Dwords >= 1 && Dwords <= 32, "a tuple has 1 to 32 registers, and its last is not before its first");
  static constexpr RegisterClass register_class{File, static_cast<std::uint8_t>(Dwords * 4)};

  constexpr Reg() = default;
  /// Takes an untyped operand on trust; the validator checks its class.
  constexpr explicit Reg(Operand untyped) : operand(untyped) {}
  template <unsigned Known>
    requires(Index == detail::anywhere)
  constexpr Reg(const Reg<File, Dwords, Known>& other) : operand(other.operand) {}

  constexpr operator Operand() const { return operand; }

  Operand operand = Operand::undefined(register_class);
};

template <unsigned Dwords>
using Sgprs = Reg<file::scalar, Dwords>;
template <unsigned Dwords>
using Vgprs = Reg<file::vector, Dwords>;
template <unsigned Dwords>
using Agprs = Reg<file::accumulator, Dwords>;

using S32 = Sgprs<1>;
using S64 = Sgprs<2>;
using S96 = Sgprs<3>;
using S128 = Sgprs<4>;
using S256 = Sgprs<8>;
using S512 = Sgprs<16>;
using V32 = Vgprs<1>;
using V64 = Vgprs<2>;
using V96 = Vgprs<3>;
using V128 = Vgprs<4>;
using V256 = Vgprs<8>;
using V512 = Vgprs<16>;
using A32 = Agprs<1>;
using A128 = Agprs<4>;
using A512 = Agprs<16>;
using A1024 = Agprs<32>;

template <WaveSize Wave>
using LaneMask = Sgprs<lane_count(Wave) / 32>;
/// A value in `scc`, as scalar compares and carries give it.
using Scc = Reg<file::scalar, 1, reg::scc.index()>;

namespace detail {
template <RegisterFile File, unsigned Dwords, unsigned Index = anywhere>
constexpr Reg<File, Dwords, Index> physical_reg(unsigned index = Index) {
  return Reg<File, Dwords, Index>{Operand::physical(Register::at(index), Reg<File, Dwords>::register_class)};
}
template <Register First, unsigned Dwords>
inline constexpr auto special = physical_reg<file::scalar, Dwords, First.index()>();
}  // namespace detail

// Physical registers: `v<3>` is v3, and `s<4, 7>` is s[4:7].
template <unsigned First, unsigned Last = First>
inline constexpr auto s =
    detail::physical_reg<file::scalar, Last - First + 1, detail::sgpr_index(First, Last - First + 1)>();
template <unsigned First, unsigned Last = First>
inline constexpr auto ttmp =
    detail::physical_reg<file::scalar, Last - First + 1, detail::ttmp_index(First, Last - First + 1)>();
template <unsigned First, unsigned Last = First>
inline constexpr auto v =
    detail::physical_reg<file::vector, Last - First + 1, detail::vgpr_index(First, Last - First + 1)>();
template <unsigned First, unsigned Last = First>
inline constexpr auto acc =
    detail::physical_reg<file::accumulator, Last - First + 1, detail::agpr_index(First, Last - First + 1)>();

// Physical registers whose number is known only at run time: `vgpr<4>(n)` is v[n:n+3].
template <unsigned Dwords = 1>
constexpr Sgprs<Dwords> sgpr(unsigned first) {
  return detail::physical_reg<file::scalar, Dwords>(detail::sgpr_index(first, Dwords));
}
template <unsigned Dwords = 1>
constexpr Vgprs<Dwords> vgpr(unsigned first) {
  return detail::physical_reg<file::vector, Dwords>(detail::vgpr_index(first, Dwords));
}
template <unsigned Dwords = 1>
constexpr Agprs<Dwords> agpr(unsigned first) {
  return detail::physical_reg<file::accumulator, Dwords>(detail::agpr_index(first, Dwords));
}

inline constexpr auto vcc = detail::special<reg::vcc, 2>;
inline constexpr auto vcc_lo = detail::special<reg::vcc, 1>;
inline constexpr auto vcc_hi = detail::special<reg::vcc_hi, 1>;
inline constexpr auto exec = detail::special<reg::exec, 2>;
inline constexpr auto exec_lo = detail::special<reg::exec, 1>;
inline constexpr auto exec_hi = detail::special<reg::exec_hi, 1>;
inline constexpr auto scc = detail::special<reg::scc, 1>;
inline constexpr auto m0 = detail::special<reg::m0, 1>;
inline constexpr auto flat_scratch = detail::special<reg::flat_scratch, 2>;
/// Any other special register of `reg`: `special<reg::shared_base, 2>`.
template <Register First, unsigned Dwords = 1>
inline constexpr auto special = detail::special<First, Dwords>;

/// `null`, which reads as zero and ignores writes, in whatever size its slot has.
inline constexpr struct Null {
} null;
/// An optional operand that is not used.
inline constexpr struct Off {
} off;

/// A value that must be in `where` when this instruction reads it.
template <RegisterFile File, unsigned Dwords, unsigned Old, unsigned Index>
constexpr Reg<File, Dwords, Index> pin(Reg<File, Dwords, Old> value, Reg<File, Dwords, Index> where) {
  value.operand.set_register(where.operand.reg());
  return Reg<File, Dwords, Index>{value.operand};
}

namespace detail {
/// What is done to a register beside `modifier::neg`, `abs` and `sext`, which keep their bits.
namespace mark {
inline constexpr unsigned low = 8;
inline constexpr unsigned high = 16;
inline constexpr unsigned neg_low = 32;
inline constexpr unsigned neg_high = 64;
inline constexpr unsigned destination = 128;
}  // namespace mark

template <class R, unsigned Marks>
struct Marked {
  Operand operand;
};

template <RegisterFile File, unsigned Dwords, unsigned Index>
constexpr Marked<Reg<File, Dwords, Index>, 0> marked(const Reg<File, Dwords, Index>& reg) {
  return {reg.operand};
}
template <class R, unsigned Marks>
constexpr Marked<R, Marks> marked(Marked<R, Marks> reg) {
  return reg;
}

template <class T>
concept RegisterLike = requires(T reg) { detail::marked(reg); };

template <unsigned Set, unsigned Clear = 0, unsigned Flip = 0, class R, unsigned Marks>
constexpr Marked<R, ((Marks & ~Clear) | Set) ^ Flip> remark(Marked<R, Marks> reg) {
  return {reg.operand};
}

template <class R, unsigned Marks>
constexpr auto operator-(Marked<R, Marks> source) {
  return remark<0, 0, modifier::neg>(source);
}
}  // namespace detail

/// In packed math it negates both halves.
template <RegisterFile File, unsigned Dwords, unsigned Index>
constexpr auto operator-(const Reg<File, Dwords, Index>& source) {
  return -detail::marked(source);
}
constexpr auto abs(const detail::RegisterLike auto& source) {
  return detail::remark<modifier::abs, modifier::neg>(detail::marked(source));
}
/// Sign-extends the byte or word that SDWA selects.
constexpr auto sext(const detail::RegisterLike auto& source) {
  return detail::remark<modifier::sext>(detail::marked(source));
}
/// The low 16 bits. In packed math both results read them.
constexpr auto lo(const detail::RegisterLike auto& reg) {
  return detail::remark<detail::mark::low, detail::mark::high>(detail::marked(reg));
}
constexpr auto hi(const detail::RegisterLike auto& reg) {
  return detail::remark<detail::mark::high, detail::mark::low>(detail::marked(reg));
}
/// Packed math: negates what the low result reads.
constexpr auto neg_lo(const detail::RegisterLike auto& source) {
  return detail::remark<0, 0, detail::mark::neg_low>(detail::marked(source));
}
constexpr auto neg_hi(const detail::RegisterLike auto& source) {
  return detail::remark<0, 0, detail::mark::neg_high>(detail::marked(source));
}
/// For `Builder::emit`: pins the next result to a register, or with `into(A128{})` only chooses its class.
constexpr auto into(const detail::RegisterLike auto& reg) {
  return detail::remark<detail::mark::destination>(detail::marked(reg));
}
/// For `Builder::emit`: discards the next result.
constexpr detail::Marked<Null, detail::mark::destination> into(Null /*null*/) { return {}; }
/// For `Builder::emit`: leaves out an optional result, such as that of an atomic.
constexpr detail::Marked<Off, detail::mark::destination> into(Off /*off*/) { return {}; }

template <auto Value>
struct Imm {};

/// A number or a control whose value is part of its type, so that the rules about it are checked at compile time:
/// `imm<1.5f>`, `imm<offset(4096)>`.
template <auto Value>
inline constexpr Imm<Value> imm;

}  // namespace gpuir::amd
