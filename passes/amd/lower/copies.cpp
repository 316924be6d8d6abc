#include "gpuir/passes/amd/lower/copies.hpp"

#include <optional>

#include "gpuir/amd/constants.hpp"

namespace gpuir::amd::detail {
namespace {

using enum Opcode;

/// The source of one `s_mov_b64` that does both moves.
std::optional<Operand> pair_source(const machine::detail::Move& low, const machine::detail::Move& high,
                                   const Target& target) {
  if (low.swap || high.swap || high.from.bytes() != 4 || low.to >= reg::flat_scratch || low.to == reg::m0)
    return std::nullopt;
  if (low.to.index() % 2 != 0 || high.to != low.to + 1) return std::nullopt;
  if (low.from.is_constant() && high.from.is_constant()) {
    const auto constant = Operand::constant64(low.from.bits() | std::uint64_t{high.from.bits()} << 32);
    return constant && is_inline_constant(*constant, Type::b64, target) ? constant : std::nullopt;
  }
  const bool is_pair = low.from.has_register() && high.from.has_register() && low.from.reg() < reg::flat_scratch &&
                       low.from.reg() != reg::m0 && low.from.reg().index() % 2 == 0 &&
                       high.from.reg() == low.from.reg() + 1;
  return is_pair ? std::optional{physical(low.from.reg(), 2)} : std::nullopt;
}

void move_to_scalar(PhysicalEmitter& out, Register to, const Operand& from) {
  if (to == reg::scc) {
    out.emit(s_cmp_lg_u32, {}, {from, Operand::constant(0)});
  } else if (from.has_register() && from.reg() == reg::scc) {
    out.emit(s_cselect_b32, {physical(to)}, {Operand::constant(1), Operand::constant(0)});
  } else {
    out.emit(s_mov_b32, {physical(to)}, {from});
  }
}

bool move(PhysicalEmitter& out, Register to, const Operand& from) {
  const RegisterFile source = from.is_constant() ? file::scalar : from.file();
  if (file_of(to) == file::scalar) {
    if (source != file::scalar) return false;
    move_to_scalar(out, to, from);
  } else if (file_of(to) == file::vector) {
    out.emit(source == file::accumulator ? v_accvgpr_read_b32 : v_mov_b32, {physical(to)}, {from});
  } else if (source == file::accumulator && exists(v_accvgpr_mov_b32, out.target())) {
    out.emit(v_accvgpr_mov_b32, {physical(to)}, {from});
  } else if (source == file::vector || is_inline_constant(from, Type::b32, out.target())) {
    out.emit(v_accvgpr_write_b32, {physical(to)}, {from});
  } else {
    move(out, out.spare_vgpr(), from);
    move(out, to, physical(out.spare_vgpr()));
  }
  return true;
}

bool swap(PhysicalEmitter& out, Register first, Register second) {
  const Operand a = physical(first);
  const Operand b = physical(second);
  if ((a.file() == file::scalar) != (b.file() == file::scalar)) return false;
  if (a.file() == file::accumulator || b.file() == file::accumulator) {
    const Register saved = out.spare_vgpr(1);
    move(out, saved, a);
    move(out, first, b);
    move(out, second, physical(saved));
  } else if (a.file() == file::scalar) {
    move_to_scalar(out, out.spare_sgpr(), a);
    move_to_scalar(out, first, b);
    move_to_scalar(out, second, physical(out.spare_sgpr()));
  } else if (exists(v_swap_b32, out.target())) {
    out.emit(v_swap_b32, {a, b}, {b});
  } else {
    out.emit(v_xor_b32, {a}, {a, b});
    out.emit(v_xor_b32, {b}, {a, b});
    out.emit(v_xor_b32, {a}, {a, b});
  }
  return true;
}

}  // namespace

Status lower_moves(PhysicalEmitter& out, std::span<const machine::detail::Move> moves) {
  for (std::size_t i = 0; i < moves.size(); ++i) {
    const machine::detail::Move& step = moves[i];
    if (step.from.bytes() != 4) {
      if (file_of(step.to) != file::vector) {
        return Error{ErrorCode::unsupported, "the parts of a scalar vector must be whole registers"};
      }
      lower_part_move(out, step);
    } else if (const auto source =
                   i + 1 < moves.size() ? pair_source(step, moves[i + 1], out.target()) : std::nullopt) {
      out.emit(s_mov_b64, {physical(step.to, 2)}, {*source});
      ++i;
    } else if (!(step.swap ? swap(out, step.to, step.from.reg()) : move(out, step.to, step.from))) {
      return Error{ErrorCode::unsupported, "a copy cannot go from a vector register to a scalar one"};
    }
  }
  return {};
}

}  // namespace gpuir::amd::detail
