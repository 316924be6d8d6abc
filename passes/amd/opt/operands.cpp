// Copies, constants, SGPRs and changes of sign move into the instructions that read them.
#include <bit>
#include <cmath>

#include "gpuir/amd/constants.hpp"
#include "gpuir/passes/amd/opcode_relatives.hpp"
#include "gpuir/passes/amd/opt/rewriter.hpp"

namespace gpuir::amd::detail::opt {
namespace {

using enum Opcode;

bool is_copy(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  if (opcode == p_parallel_copy) return instruction.definition_count == 1 && !instruction.operand(0).has_register();
  return (opcode == v_mov_b32 || opcode == s_mov_b32 || opcode == s_mov_b64) && is_plain(instruction) &&
         !instruction.operand(0).has_register();
}

/// The width of the floats of a multiply by 1 or -1, and its other operand with the sign that the result has.
struct Canonical {
  unsigned bits = 0;
  Operand source;
};

std::optional<Canonical> as_times_one(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  const unsigned bits = opcode == v_mul_f32 ? 32 : opcode == v_mul_f16 ? 16 : opcode == v_mul_f64 ? 64 : 0;
  if (bits == 0 || !is_plain(instruction) || has_result_modifiers(instruction)) return std::nullopt;
  for (unsigned i = 0; i < 2; ++i) {
    const double factor = float_value(instruction.operand(i), bits).value_or(0);
    const Operand& source = instruction.operand(1 - i);
    if (std::fabs(factor) == 1 && source.is_value())
      return Canonical{bits, through(factor < 0 ? modifier::neg : 0, source)};
  }
  return std::nullopt;
}

/// Whether it flushes its operands and its result, in a mode that asks for that. Min, max and moves may not.
bool flushes(const Instruction& instruction) {
  switch (instruction.opcode) {
    case v_add_f16:
    case v_add_f32:
    case v_add_f64:
    case v_sub_f16:
    case v_sub_f32:
    case v_subrev_f16:
    case v_subrev_f32:
    case v_mul_f16:
    case v_mul_f32:
    case v_mul_f64:
    case v_fma_f16:
    case v_fma_f32:
    case v_fma_f64:
    case v_mad_f32:
    case v_rcp_f32:
    case v_rsq_f32:
    case v_sqrt_f32:
    case v_exp_f32:
    case v_log_f32: return true;
    default: return false;
  }
}

/// Whether a multiply by one changes nothing that `user`, or with no user anyone, could see.
bool is_needless(const Rewriter& r, const Canonical& multiply, const Instruction* user) {
  const std::optional<Denormals> denormals = r.denormals(multiply.bits);
  if (!denormals || r.mode->ieee) return false;
  if (*denormals != Denormals::flush) return *denormals == Denormals::keep;
  const Instruction* const source = r.definer(multiply.source);
  const bool comes_flushed = source != nullptr && flushes(*source) && writes_low_bits(*source) &&
                             bits_of(signature(source->opcode).definition(0).type) == multiply.bits;
  return comes_flushed || (user != nullptr && flushes(*user));
}

/// What `producer` reads, if all that it does to floats of this width is a modifier's work.
std::optional<Operand> as_sign_change(const Rewriter& r, const Instruction& producer, unsigned bits) {
  if (const std::optional<Canonical> multiply = as_times_one(producer)) {
    return multiply->bits == bits && is_needless(r, *multiply, &r.current()) ? std::optional{multiply->source}
                                                                             : std::nullopt;
  }
  const Opcode opcode = producer.opcode;
  const bool clears = opcode == v_and_b32 || opcode == s_and_b32;
  const bool flips = opcode == v_xor_b32 || opcode == s_xor_b32;
  if ((!clears && !flips && opcode != v_or_b32 && opcode != s_or_b32) || bits == 64 || !is_plain(producer))
    return std::nullopt;
  const std::uint32_t sign = 1U << (bits - 1);
  for (unsigned i = 0; i < 2; ++i) {
    const Operand& mask = producer.operand(i);
    if (!mask.is_constant() || !producer.operand(1 - i).is_value()) continue;
    if ((mask.bits() & (sign | (sign - 1))) != (clears ? sign - 1 : sign)) continue;
    return producer.operand(1 - i).with_modifiers((clears ? 0 : modifier::neg) | (flips ? 0 : modifier::abs));
  }
  return std::nullopt;
}

/// The width of the float that an operand is read as from its low bits, or 0 if it takes no neg and abs as one.
unsigned float_width(const Instruction& instruction, unsigned index) {
  const OpcodeInfo& row = info(instruction.opcode);
  const Slot& slot = row.signature.operand(index);
  if (!slot.has(trait::neg_abs) || is_packed(slot.type) || row.has(flag::dot)) return 0;
  if (!is_dpp(instruction) && selected_half(instruction, index) != 0) return 0;
  if (is_dpp(instruction) && instruction.fields.valu.op_sel != 0) return 0;
  if (row.has(flag::mixed_precision)) return (instruction.fields.valu.op_sel_hi >> index & 1U) != 0 ? 16 : 32;
  const bool is_word =
      instruction.form != Form::sdwa || is_16_bit(slot.type) ||
      (index == 0 ? instruction.fields.valu.sdwa.src0_sel : instruction.fields.valu.sdwa.src1_sel) == Select::dword;
  if (!is_word) return 0;
  return instruction.opcode == v_cndmask_b32              ? 32
         : is_float(slot.type) && slot.type != Type::bf16 ? bits_of(slot.type)
                                                          : 0;
}

/// Finds an inline constant that gives both halves of a packed constant, through `op_sel` and neg.
bool make_packed_inline(Draft& draft, unsigned index, std::uint32_t constant, const Target& target) {
  const Type type = signature(draft.opcode).operand(index).type;
  ValuFields& fields = draft.fields.valu;
  Operand& operand = draft.operand(index);
  const std::array wanted{constant >> 16 * (fields.op_sel >> index & 1U) & 0xffffU,
                          constant >> 16 * (fields.op_sel_hi >> index & 1U) & 0xffffU};
  const std::uint32_t sign = type == Type::v2f16 ? 0x8000 : 0;
  for (const std::uint32_t half : {wanted[0], wanted[1], wanted[0] ^ sign, wanted[1] ^ sign}) {
    const Operand candidate = Operand::constant(half >= 0xfff0 ? half | 0xffff0000 : half);
    if (!is_inline_constant(candidate, type, target)) continue;
    std::array<unsigned, 2> from{};
    unsigned modifiers = operand.modifiers();
    bool gives_both = true;
    for (unsigned i = 0; i < 2; ++i) {
      from[i] = ((half ^ wanted[i]) & ~sign) == 0 ? 0 : 1;
      const std::uint32_t difference = (candidate.bits() >> 16 * from[i] & 0xffff) ^ wanted[i];
      gives_both = gives_both && (difference & ~sign) == 0;
      if (difference != 0) modifiers ^= i == 0 ? modifier::neg : modifier::abs;
    }
    if (!gives_both) continue;
    const auto with_bit = [&](unsigned field, unsigned bit) {
      return static_cast<std::uint8_t>((field & ~(1U << index)) | bit << index);
    };
    fields.op_sel = with_bit(fields.op_sel, from[0]);
    fields.op_sel_hi = with_bit(fields.op_sel_hi, from[1]);
    operand = candidate.with_modifiers(modifiers);
    return true;
  }
  return false;
}

bool takes_packed_halves(const Instruction& instruction, unsigned index) {
  const OpcodeInfo& row = info(instruction.opcode);
  const Type type = row.signature.operand(index).type;
  return row.format == Format::vop3p && !row.has(flag::dot) && (type == Type::v2f16 || type == Type::v2b16);
}

bool substitute_constant(Draft& draft, unsigned index, const Operand& constant, const Target& target) {
  const Slot& slot = signature(draft.opcode).operand(index);
  Operand& operand = draft.operand(index);
  if (takes_packed_halves(draft, index)) {
    if (!make_packed_inline(draft, index, constant.bits(), target))
      operand = constant.with_modifiers(operand.modifiers());
    return true;
  }
  // Elsewhere a constant's meaning would depend on how it is selected from.
  if (is_packed(slot.type) || slot.has(trait::true16_half) || info(draft.opcode).has(flag::mixed_precision))
    return false;
  if (draft.form == Form::sdwa
          ? (index == 0 ? draft.fields.valu.sdwa.src0_sel : draft.fields.valu.sdwa.src1_sel) != Select::dword
          : is_valu(info(draft.opcode).format) && (draft.fields.valu.op_sel >> index & 1U) != 0) {
    return false;
  }
  if (constant.bytes() != operand.bytes() && constant.bytes() == 8) return false;
  if (operand.bytes() == 8 && constant.bytes() != 8) return false;
  const Operand sized = is_16_bit(slot.type) ? Operand::constant(constant.bits() & 0xffff, 2) : constant;
  operand = sized.with_modifiers(operand.modifiers());
  return true;
}

bool propagate_copy(Rewriter& r, unsigned index, const Operand& source) {
  const Instruction& instruction = r.current();
  const Slot& slot = signature(instruction.opcode).operand(index);
  if ((slot.kind != SlotKind::source && slot.kind != SlotKind::scalar_source) || (is_dpp(instruction) && index < 2))
    return false;
  Draft draft{instruction};
  if (source.is_constant()) {
    if (!substitute_constant(draft, index, source, r.target)) return false;
  } else if (source.is_value() && source.file() != file::accumulator &&
             source.bytes() == draft.operand(index).bytes()) {
    draft.operand(index) = source.with_modifiers(draft.operand(index).modifiers());
  } else {
    return false;
  }
  // Only the first source of a short form may be scalar.
  if (index == 1 && is_plain(draft) && draft.operand(0).is_in(file::vector) && !source.is_in(file::vector) &&
      info(draft.opcode).format == Format::vop2) {
    swap_operands(draft);
  }
  return commit_multiply_add(r, draft);
}

bool propagate_one(Rewriter& r, unsigned index) {
  const Instruction& instruction = r.current();
  const Operand& operand = instruction.operand(index);
  const Instruction* const definer = r.definer(operand);
  if (definer == nullptr) {
    if (!operand.is_constant() || !takes_packed_halves(instruction, index)) return false;
    Draft draft{instruction};
    return needs_literal(operand, signature(draft.opcode).operand(index).type, r.target) &&
           make_packed_inline(draft, index, operand.bits(), r.target) && r.commit(draft);
  }
  if (is_copy(*definer)) return r.producer(operand) != nullptr && propagate_copy(r, index, definer->operand(0));
  if (definer->operand_count != 2 || (!definer->operand(0).is_constant() && !definer->operand(1).is_constant()))
    return false;
  const unsigned bits = float_width(instruction, index);
  const std::optional<Operand> source = bits != 0 ? as_sign_change(r, *definer, bits) : std::nullopt;
  if (!source || (is_dpp(instruction) ? r.near_producer(operand) : r.producer(operand)) == nullptr) return false;
  Draft draft{instruction};
  draft.operand(index) = through(operand.modifiers(), *source);
  draft.operand(index).clear_register();
  return r.commit(draft);
}

/// A vector that is put together again from all the parts of another, which nothing else reads.
bool forward_vector(Rewriter& r) {
  const Instruction& create = r.current();
  const Instruction* const split = create.operand_count != 0 ? r.splitter(create.operand(0)) : nullptr;
  if (split == nullptr || split->definition_count != create.operand_count) return false;
  for (std::size_t i = 0; i < create.operand_count; ++i) {
    if (create.operand(i) != split->definition(i) || r.uses(create.operand(i)) != 1) return false;
  }
  return r.forward(create.definition(0), split->operand(0));
}

}  // namespace

std::optional<double> float_value(const Operand& operand, unsigned bits) {
  if (!operand.is_constant()) return std::nullopt;
  double value = bits == 64 ? std::bit_cast<double>(operand.bits64()) : std::bit_cast<float>(operand.bits());
  if (bits == 16) {
    const std::uint32_t exponent = operand.bits() >> 10 & 31;
    const std::uint32_t fraction = operand.bits() & 1023;
    value = std::ldexp(fraction + (exponent != 0 ? 1024 : 0), std::max(static_cast<int>(exponent), 1) - 25);
    if (exponent == 31) value = fraction != 0 ? NAN : INFINITY;
    if ((operand.bits() & 0x8000) != 0) value = -value;
  }
  if (operand.has(modifier::abs)) value = std::fabs(value);
  return operand.has(modifier::neg) ? -value : value;
}

bool swap_operands(Draft& draft) {
  const std::optional<Opcode> mirror = commuted(draft.opcode);
  if (!mirror) return false;
  draft.opcode = *mirror;
  std::swap(draft.operand(0), draft.operand(1));
  return true;
}

bool forward_copies(Rewriter& r) {
  const Instruction& instruction = r.current();
  if (instruction.opcode == p_create_vector) return forward_vector(r);
  if (is_copy(instruction)) return r.forward(instruction.definition(0), instruction.operand(0));
  const std::optional<Canonical> multiply = as_times_one(instruction);
  return multiply && multiply->source.modifiers() == 0 && is_needless(r, *multiply, nullptr) &&
         r.forward(instruction.definition(0), multiply->source);
}

bool propagate_operands(Rewriter& r) {
  constexpr int most_steps = 8;
  int steps = 0;
  // A step may exchange the operands, so each starts from the first again.
  for (unsigned index = 0; index < r.current().operand_count && steps < most_steps;) {
    const bool changed = propagate_one(r, index);
    steps += changed ? 1 : 0;
    index = changed ? 0 : index + 1;
  }
  return steps != 0;
}

}  // namespace gpuir::amd::detail::opt
