// Two walks. The first folds modifiers and joins instructions, while every source is still a register; the second puts
// immediates, consts and shared registers wherever the rules allow them.
#include <bit>
#include <unordered_map>
#include <utility>

#include "gpuir/object/ir3/codec.hpp"
#include "gpuir/passes/ir3/code.hpp"
#include "gpuir/passes/ir3/consts.hpp"
#include "gpuir/passes/ir3/passes.hpp"
#include "gpuir/passes/ssa/evaluate.hpp"

namespace gpuir::ir3::detail {
namespace {

/// `source` as it is seen through a slot with these modifiers.
Operand under_modifiers(Operand source, unsigned outer) {
  return source.with_modifiers((outer & modifier::abs) != 0 ? outer : source.modifiers() ^ outer);
}

/// Whether a result of the other width is what `cov` would make of the plain one.
bool converts_alike(const Instruction& producer, const Fields& conversion) {
  const bool resizes = (conversion.source_type == Type::u32 && conversion.type == Type::u16) ||
                       (conversion.source_type == Type::u16 && conversion.type == Type::u32);
  if (info(producer.opcode).has(flag::compare)) return resizes;
  if (producer.fields.sat || is_half(producer.definition(0)) != is_half(producer.operand(0))) return false;
  switch (producer.opcode) {
    case Opcode::add_f:
    case Opcode::mul_f:
    case Opcode::mad_f16: return conversion.source_type == Type::f16 && conversion.type == Type::f32;
    case Opcode::add_u:
    case Opcode::sub_u:
    case Opcode::min_u:
    case Opcode::max_u:
    case Opcode::and_b:
    case Opcode::or_b:
    case Opcode::xor_b:
    case Opcode::shl_b:
    case Opcode::shr_b:
    case Opcode::ashr_b: return resizes;
    default: return false;
  }
}

class Folder {
 public:
  explicit Folder(Program& program) : program_(program), definitions_(program), consts_(program) {
    for (const Literal& literal : program.kernel.literals) literals_.emplace(literal.value, literal.number);
  }

  void run() {
    for (block_.index = 0; block_.index < program_.blocks.size(); ++block_.index) {
      for (Instruction* const instruction : program_[block_].instructions) {
        if (!is_pure_arithmetic(*instruction)) continue;
        for (std::size_t i = 0; i < instruction->operand_count; ++i) fold_modifier(*instruction, i);
        join(*instruction);
      }
    }
    // What is dead must not get literals.
    remove_dead_code(program_);
    for (block_.index = 0; block_.index < program_.blocks.size(); ++block_.index) {
      for (Instruction* const instruction : program_[block_].instructions) {
        if (is_alu(instruction->opcode) || is_pure_arithmetic(*instruction)) fold_sources(*instruction);
      }
    }
  }

 private:
  bool is_legal(const Instruction& instruction) const {
    return !object::find_violation(instruction, program_.target());
  }

  bool try_operand(Instruction& user, std::size_t index, Operand operand) const {
    const Operand old = std::exchange(user.operand(index), operand);
    if (is_legal(user)) return true;
    // Category 3 takes only a register in the middle.
    if (index == 1 && user.operand_count == 3 && info(user.opcode).has(flag::commutative)) {
      std::swap(user.operand(0), user.operand(1));
      if (is_legal(user)) return true;
      std::swap(user.operand(0), user.operand(1));
    }
    user.operand(index) = old;
    return false;
  }

  /// A producer that can be computed again at its user: same width in and out, and for each fiber.
  static bool is_plain(const Instruction* producer, Opcode opcode) {
    return producer != nullptr && producer->opcode == opcode && is_pure_arithmetic(*producer) &&
           !producer->fields.sat && !producer->fields.ei && is_general(producer->definition(0)) &&
           is_half(producer->definition(0)) == is_half(producer->operand(0));
  }

  void fold_modifier(Instruction& user, std::size_t index) {
    const Operand slot = user.operand(index);
    const Instruction* const producer = definitions_.of(slot);
    const bool takes_not = user.opcode == Opcode::and_b || user.opcode == Opcode::or_b || user.opcode == Opcode::xor_b;
    if (!(info(user.opcode).has(flag::floating) && is_plain(producer, Opcode::absneg_f)) &&
        !(takes_not && is_plain(producer, Opcode::not_b))) {
      return;
    }
    const Operand source = negated(producer->operand(0), producer->opcode == Opcode::not_b);
    if (is_shared(source)) return;
    if (!try_operand(user, index, under_modifiers(source, slot.modifiers()))) return;
    definitions_.add_use(source);
    definitions_.add_use(slot, -1);
  }

  /// Makes `user` this instruction instead, if that is legal.
  bool become(Instruction& user, Opcode opcode, std::span<const Operand> operands, const Fields& fields) {
    Instruction* const joined = program_.make(opcode, 1, operands.size());
    joined->definition(0) = user.definition(0);
    std::ranges::copy(operands, joined->operands().begin());
    joined->fields = fields;
    joined->origin = user.origin;
    joined->promises = user.promises;
    if (!is_legal(*joined)) return false;
    user = *joined;
    return true;
  }

  const Operand* moved_into(const Operand& slot) const { return definitions_.copy_source(slot, block_); }

  bool is_float_constant(const Operand& slot, unsigned table_index) const {
    const Operand* const source = moved_into(slot);
    return source != nullptr && source->is_constant() && slot.modifiers() == 0 && float_index(*source) == table_index;
  }

  void join(Instruction& user) {
    if (!is_general(user.definition(0)) || user.fields.sat || user.fields.ei) return;
    if (user.opcode == Opcode::mov) return join_conversion(user);
    if (user.operand_count != 2 || is_half(user.definition(0)) != is_half(user.operand(0))) return;
    if (user.opcode == Opcode::min_f) return join_clamp(user);
    for (std::size_t side = 0; side < 2; ++side) {
      if (join_into_three(user, user.operand(side), user.operand(1 - side))) return;
    }
  }

  // `mad` rounds its product, so it is exactly a product and a sum.
  bool join_into_three(Instruction& user, Operand inner, Operand other) {
    const Instruction* const producer = definitions_.only_for(inner, block_);
    if (producer == nullptr || producer->operand_count != 2) return false;
    const Operand a = producer->operand(0);
    const Operand b = producer->operand(1);
    if (user.opcode == Opcode::add_f && is_plain(producer, Opcode::mul_f) && !inner.has(modifier::abs)) {
      const std::array sources{negated(a, inner.has(modifier::neg)), b, other};
      return become(user, is_half(a) ? Opcode::mad_f16 : Opcode::mad_f32, sources, {});
    }
    if (user.opcode == Opcode::add_u && is_plain(producer, Opcode::mul_u24) && !is_half(a)) {
      return become(user, Opcode::mad_u24, std::array{a, b, other}, {});
    }
    // These take no const, and only a register in the middle.
    const bool suits = inner.modifiers() == 0 && moved_into(a) == nullptr && moved_into(other) == nullptr;
    if (user.opcode != Opcode::or_b || !suits) return false;
    if (is_plain(producer, Opcode::shl_b)) return become(user, Opcode::shlg, std::array{b, a, other}, {});
    return is_plain(producer, Opcode::shr_b) && become(user, Opcode::shrg, std::array{b, a, other}, {});
  }

  // min(max(x, 0), 1)
  void join_clamp(Instruction& user) {
    constexpr unsigned zero = 0;
    constexpr unsigned one = 2;
    const Instruction* const lower = definitions_.only_for(user.operand(0), block_);
    if (!is_plain(lower, Opcode::max_f) || (user.promises & lower->promises & promise::no_specials) == 0 ||
        user.operand(0).modifiers() != 0 || !is_float_constant(user.operand(1), one) ||
        !is_float_constant(lower->operand(1), zero)) {
      return;
    }
    const Operand x = lower->operand(0);
    const Instruction* const producer = x.modifiers() == 0 ? definitions_.only_for(x, block_) : nullptr;
    for (const Opcode opcode : {Opcode::add_f, Opcode::mul_f, Opcode::mad_f16, Opcode::mad_f32}) {
      if (is_plain(producer, opcode) && become(user, opcode, producer->operands(), {.sat = true})) return;
    }
    become(user, Opcode::absneg_f, {&x, 1}, {.sat = true});
  }

  void join_conversion(Instruction& user) {
    const Instruction* const producer = definitions_.only_for(user.operand(0), block_);
    if (producer == nullptr || !is_pure_arithmetic(*producer) || !is_general(producer->definition(0))) return;
    if (converts_alike(*producer, user.fields)) become(user, producer->opcode, producer->operands(), producer->fields);
  }

  // Immediates go first, since they leave room for one const or shared register.
  void fold_sources(Instruction& user) {
    for (const bool immediates : {true, false}) {
      for (std::size_t i = 0; i < user.operand_count; ++i) {
        const Operand slot = user.operand(i);
        const Operand* const source = slot.has_register() ? nullptr : moved_into(slot);
        if (source == nullptr || (is_const(*source) && is_half(*source))) continue;
        if (!source->is_constant()) {
          if (!immediates) try_operand(user, i, source->with_modifiers(slot.modifiers()));
        } else if (immediates) {
          fold_immediate(user, i, *source);
        } else {
          fold_literal(user, i, *source);
        }
      }
    }
  }

  void fold_immediate(Instruction& user, std::size_t index, Operand constant) const {
    constexpr int largest_known_to_work = 511;
    const OpcodeInfo& row = info(user.opcode);
    const unsigned modifiers = user.operand(index).modifiers();
    if (row.has(flag::floating)) {
      const std::uint32_t sign = is_half(constant) ? 0x8000 : 0x80000000;
      const Operand magnitude = immediate(constant.bits() & ~sign, is_half(constant));
      constant = negated(magnitude, (constant.bits() & sign) != 0);
      if (!float_index(magnitude)) return;
    } else if (row.category == Category::alu2 &&
               std::abs(std::int64_t{signed_value(constant)}) > largest_known_to_work) {
      return;
    }
    try_operand(user, index, under_modifiers(constant, modifiers));
  }

  // A half const is a whole one, narrowed: as a float in a float operation.
  void fold_literal(Instruction& user, std::size_t index, Operand constant) {
    const bool half = is_half(constant);
    std::uint32_t bits = constant.bits();
    if (half && info(user.opcode).has(flag::floating)) {
      bits = std::bit_cast<std::uint32_t>(static_cast<float>(ssa::detail::to_real(bits, ssa::Type::b16)));
    }
    const auto known = literals_.find(bits);
    if (known == literals_.end() && consts_.left() == 0) return;
    const std::uint32_t number = known != literals_.end() ? known->second : ConstSpace::capacity - consts_.left();
    const Operand literal = const_operand(number, half).with_modifiers(user.operand(index).modifiers());
    if (!try_operand(user, index, literal) || known != literals_.end()) return;
    literals_.emplace(bits, *consts_.take(1));
    program_.kernel.literals.push_back({number, bits});
  }

  Program& program_;
  Definitions definitions_;
  ConstSpace consts_;
  std::unordered_map<std::uint32_t, std::uint32_t> literals_;  // from the bits to the number of their const
  BlockId block_{0};
};

}  // namespace

void fold_operands(Program& program) { Folder{program}.run(); }

}  // namespace gpuir::ir3::detail
