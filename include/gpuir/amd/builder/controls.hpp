#pragma once

#include <cstdint>

#include "gpuir/amd/builder/values.hpp"
#include "gpuir/amd/field_access.hpp"

// What `emit` takes after the operands. Each sets one member of `Fields`; one that the format lacks does not compile.
namespace gpuir::amd {

namespace detail {
template <Field Which>
struct Set {
  std::int64_t value;
};

template <Form Which>
struct SetPattern {
  std::uint32_t control;
};

template <Field Which, auto Value = 1>
inline constexpr Imm<Set<Which>{static_cast<std::int64_t>(Value)}> set;
}  // namespace detail

// Forms. Without one, `emit` takes the shortest that is legal.
inline constexpr Imm<Form::vop3> e64;
inline constexpr Imm<Form::sdwa> sdwa;

// Vector ALU.
inline constexpr auto clamp = detail::set<detail::Field::clamp>;
inline constexpr auto mul2 = detail::set<detail::Field::omod, Omod::mul2>;
inline constexpr auto mul4 = detail::set<detail::Field::omod, Omod::mul4>;
inline constexpr auto div2 = detail::set<detail::Field::omod, Omod::div2>;
/// Bit i is for source i, and bit 3 for the result. `lo` and `hi` on the operands say the same.
constexpr detail::Set<detail::Field::op_sel> op_sel(std::int64_t bits) { return {bits}; }
constexpr detail::Set<detail::Field::op_sel_hi> op_sel_hi(std::int64_t bits) { return {bits}; }
constexpr detail::Set<detail::Field::bitop3> bitop3(std::int64_t table) { return {table}; }

// SDWA. Any of them chooses that form.
constexpr detail::Set<detail::Field::dst_sel> dst_sel(Select part) { return {static_cast<int>(part)}; }
constexpr detail::Set<detail::Field::dst_unused> dst_unused(Unused rest) { return {static_cast<int>(rest)}; }
constexpr detail::Set<detail::Field::src0_sel> src0_sel(Select part) { return {static_cast<int>(part)}; }
constexpr detail::Set<detail::Field::src1_sel> src1_sel(Select part) { return {static_cast<int>(part)}; }

// DPP, with the patterns of controls/dpp.hpp: `dpp16(dpp::row_shr(1))`, `dpp8(dpp::permute8({...}))`.
constexpr detail::SetPattern<Form::dpp16> dpp16(std::uint32_t pattern) { return {pattern}; }
constexpr detail::SetPattern<Form::dpp8> dpp8(std::uint32_t lanes) { return {lanes}; }
constexpr detail::Set<detail::Field::row_mask> row_mask(std::int64_t rows) { return {rows}; }
constexpr detail::Set<detail::Field::bank_mask> bank_mask(std::int64_t banks) { return {banks}; }
inline constexpr auto bound_ctrl = detail::set<detail::Field::bound_ctrl>;
inline constexpr auto fetch_inactive = detail::set<detail::Field::fi>;

// MFMA.
constexpr detail::Set<detail::Field::cbsz> cbsz(std::int64_t size) { return {size}; }
constexpr detail::Set<detail::Field::abid> abid(std::int64_t block) { return {block}; }
constexpr detail::Set<detail::Field::blgp> blgp(std::int64_t pattern) { return {pattern}; }

// Interpolation.
constexpr detail::Set<detail::Field::attribute> attribute(std::int64_t number) { return {number}; }
constexpr detail::Set<detail::Field::channel> channel(std::int64_t number) { return {number}; }
inline constexpr auto attribute_high = detail::set<detail::Field::high>;
constexpr detail::Set<detail::Field::wait_exp> wait_exp(std::int64_t count) { return {count}; }
constexpr detail::Set<detail::Field::wait_vdst> wait_vdst(std::int64_t count) { return {count}; }
constexpr detail::Set<detail::Field::wait_vsrc> wait_vsrc(std::int64_t count) { return {count}; }

// Memory.
/// In bytes; for DS with two addresses, the first offset in elements.
constexpr detail::Set<detail::Field::offset> offset(std::int64_t bytes) { return {bytes}; }
constexpr detail::Set<detail::Field::offset1> offset1(std::int64_t elements) { return {elements}; }
inline constexpr auto glc = detail::set<detail::Field::glc>;
inline constexpr auto slc = detail::set<detail::Field::slc>;
inline constexpr auto dlc = detail::set<detail::Field::dlc>;
inline constexpr auto sc0 = glc;
inline constexpr auto sc1 = detail::set<detail::Field::scc>;
inline constexpr auto nt = slc;
/// One of `temporal_hint`.
constexpr detail::Set<detail::Field::th> th(std::int64_t hint) { return {hint}; }
constexpr detail::Set<detail::Field::scope> scope(Scope level) { return {static_cast<int>(level)}; }
inline constexpr auto gds = detail::set<detail::Field::gds>;
inline constexpr auto offen = detail::set<detail::Field::offen>;
inline constexpr auto idxen = detail::set<detail::Field::idxen>;
inline constexpr auto addr64 = detail::set<detail::Field::addr64>;
inline constexpr auto tfe = detail::set<detail::Field::tfe>;
constexpr detail::Set<detail::Field::format> buffer_format(std::int64_t number) { return {number}; }

// Images. The sizes of their operands follow from `dmask` and `dim`, so those are constants.
template <unsigned Channels>
inline constexpr auto dmask = detail::set<detail::Field::dmask, Channels>;
template <Dim Shape>
inline constexpr auto dim = detail::set<detail::Field::dim, Shape>;
inline constexpr auto da = detail::set<detail::Field::da>;
inline constexpr auto unorm = detail::set<detail::Field::unorm>;
inline constexpr auto r128 = detail::set<detail::Field::r128>;
inline constexpr auto a16 = detail::set<detail::Field::a16>;
inline constexpr auto d16 = detail::set<detail::Field::d16>;
inline constexpr auto lwe = detail::set<detail::Field::lwe>;

// Exports.
constexpr detail::Set<detail::Field::target> export_to(std::int64_t target) { return {target}; }
inline constexpr auto done = detail::set<detail::Field::done>;
inline constexpr auto compressed = detail::set<detail::Field::compr>;
inline constexpr auto valid_mask = detail::set<detail::Field::vm>;
inline constexpr auto row_en = detail::set<detail::Field::row_en>;

}  // namespace gpuir::amd
