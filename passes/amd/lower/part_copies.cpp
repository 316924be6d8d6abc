// Moves and swaps of the bytes and halves of VGPRs.
#include "gpuir/passes/amd/lower/copies.hpp"
#include "gpuir/passes/amd/parts.hpp"

namespace gpuir::amd::detail {
namespace {

using enum Opcode;

struct Part {
  Operand whole;  ///< Its register.
  unsigned byte = 0;
  unsigned bytes = 0;

  Part(Register reg, unsigned bytes) : whole(physical(Register::at(reg.index()))), byte(reg.byte()), bytes(bytes) {}

  Select select() const { return select_of(byte, bytes); }
  std::uint32_t mask() const { return ((1U << 8 * bytes) - 1) << 8 * byte; }
};

/// `to = opcode(from)` or `to = opcode(from, to)`, on the parts alone.
void emit_sdwa(PhysicalEmitter& out, Opcode opcode, const Part& to, const Part& from) {
  const bool is_move = opcode == v_mov_b32;
  Instruction& instruction =
      is_move ? out.emit(opcode, {to.whole}, {from.whole}) : out.emit(opcode, {to.whole}, {from.whole, to.whole});
  instruction.form = Form::sdwa;
  instruction.fields.valu.sdwa = {to.select(), Unused::preserve, from.select(), is_move ? Select::dword : to.select()};
}

/// Turns a register so that byte `from` comes to byte `to`.
void rotate(PhysicalEmitter& out, const Operand& result, const Operand& source, unsigned from, unsigned to) {
  out.emit(v_alignbyte_b32, {result}, {source, source, Operand::constant((from - to) % 4)});
}

/// The selector of `v_perm_b32` that keeps each byte of the second source.
constexpr std::uint32_t same_bytes = 0x03020100;

/// Makes `selector` fill `part` from the bytes that are numbered from `first` on.
std::uint32_t pick(std::uint32_t selector, const Part& part, unsigned first) {
  return (selector & ~part.mask()) | ((first * 0x101 + 0x100) << 8 * part.byte & part.mask());
}

void insert_constant(PhysicalEmitter& out, const Part& to, std::uint32_t bits) {
  const std::uint32_t placed = bits << 8 * to.byte;
  if (placed != to.mask()) out.emit(v_and_b32, {to.whole}, {Operand::constant(~to.mask()), to.whole});
  if (placed != 0) out.emit(v_or_b32, {to.whole}, {Operand::constant(placed), to.whole});
}

void move(PhysicalEmitter& out, const Part& to, const Part& from) {
  const Target& target = out.target();
  const bool is_vector = from.whole.is_in(file::vector);
  if (target.has(Feature::sdwa) && (is_vector || target.has(Feature::sdwa_scalar))) {
    return emit_sdwa(out, v_mov_b32, to, from);
  }
  if (target.has(Feature::vop3_literal)) {
    out.emit(v_perm_b32, {to.whole}, {from.whole, to.whole, Operand::constant(pick(same_bytes, to, 4 + from.byte))});
    return;
  }
  Operand source = from.whole;
  if (!is_vector || from.byte != to.byte) {
    source = physical(out.spare_vgpr());
    rotate(out, source, from.whole, from.byte, to.byte);
  }
  const Operand mask = physical(out.spare_sgpr_holding(to.mask()));
  out.emit(v_bfi_b32, {to.whole}, {mask, source, to.whole});
}

void swap(PhysicalEmitter& out, const Part& a, const Part& b) {
  const Target& target = out.target();
  if (a.whole == b.whole && a.bytes == 2) return rotate(out, a.whole, a.whole, 2, 0);
  if (a.whole == b.whole && target.has(Feature::vop3_literal)) {
    out.emit(v_perm_b32, {a.whole},
             {a.whole, a.whole, Operand::constant(pick(pick(same_bytes, a, b.byte), b, a.byte))});
  } else if (target.has(Feature::sdwa)) {
    emit_sdwa(out, v_xor_b32, a, b);
    emit_sdwa(out, v_xor_b32, b, a);
    emit_sdwa(out, v_xor_b32, a, b);
  } else if (target.has(Feature::vop3_literal)) {
    const Part saved{out.spare_vgpr(), a.bytes};
    rotate(out, saved.whole, a.whole, a.byte, 0);
    move(out, a, b);
    move(out, b, saved);
  } else {
    // Each part is xored with the bits in which the two differ.
    const Operand difference = physical(out.spare_vgpr());
    rotate(out, difference, b.whole, b.byte, a.byte);
    out.emit(v_xor_b32, {difference}, {difference, a.whole});
    out.emit(v_and_b32, {difference}, {Operand::constant(a.mask()), difference});
    out.emit(v_xor_b32, {a.whole}, {difference, a.whole});
    if (a.byte != b.byte) rotate(out, difference, difference, a.byte, b.byte);
    out.emit(v_xor_b32, {b.whole}, {difference, b.whole});
  }
}

}  // namespace

void lower_part_move(PhysicalEmitter& out, const machine::detail::Move& step) {
  const Part to{step.to, step.from.bytes()};
  if (step.from.is_constant()) return insert_constant(out, to, step.from.bits());
  const Part from{step.from.reg(), to.bytes};
  return step.swap ? swap(out, to, from) : move(out, to, from);
}

}  // namespace gpuir::amd::detail
