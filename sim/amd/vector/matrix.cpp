// MFMA, WMMA and their sparse forms: D = A * B + C. The layouts follow "Matrix Arithmetic Instructions" in AMD's CDNA 3
// manual and AMD's Matrix Instruction Calculator. AMD does not say how the sum is rounded; here it is formed in double
// and rounded once.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "gpuir/sim/amd/vector/elements.hpp"

namespace gpuir::sim::amd::detail {
namespace {

using Number = ElementType::Number;

/// Matrices of `size` by `depth` and `depth` by `size`, as a mnemonic such as `v_mfma_f32_16x16x4_4b_f16` gives them.
struct Shape {
  unsigned size = 0;
  unsigned depth = 0;
  std::array<ElementType, 3> types{};  ///< Of A, B and the sums.
  bool is_sparse = false;              ///< A holds two of each four elements of a row, and an index says which.
};

std::optional<Shape> shape_of(Opcode opcode, const Target& target) {
  std::string_view text = name(opcode);
  const std::size_t first_x = text.find('x');
  if (!info(opcode).has(flag::matrix) || first_x == std::string_view::npos) return std::nullopt;
  Shape shape{.is_sparse = text[2] == 's'};
  if (text.ends_with("_gfx12")) text.remove_suffix(6);
  const auto word_at = [&](std::size_t start) {
    return ElementType::named(text.substr(start, text.find('_', start) - start), target);
  };
  const auto sum = word_at(text.find('_', 2) + 1);
  const char* end = text.data() + text.size();
  const char* depth = std::from_chars(text.data() + first_x + 1, end, shape.size).ptr + 1;
  text = {std::from_chars(std::min(depth, end), end, shape.depth).ptr, end};
  const auto b = word_at(text.rfind('_') + 1);
  const auto a = b && b->number == Number::small ? word_at(1) : b;
  if (!sum || !a || !b) return std::nullopt;
  // Sparse matrices of these kinds have layouts of their own.
  if (shape.is_sparse && (a->bits < 8 || info(opcode).feature == Feature::cdna4)) return std::nullopt;
  shape.types = {*a, *b, *sum};
  return shape;
}

/// An element's lane, and its index among that lane's elements of the operand.
struct Position {
  unsigned lane = 0;
  unsigned item = 0;
};

struct Element {
  double value = 0;  // Exact for every type, sums of integers included.
  bool is_undefined = false;
};

class MatrixProduct {
 public:
  MatrixProduct(const Instruction& instruction, const Shape& shape, const Machine& machine)
      : shape_(shape),
        fields_(instruction.fields.valu),
        result_(instruction.definition(0)),
        operands_{instruction.operand(0), instruction.operand(1), instruction.operand(shape.is_sparse ? 3 : 2)},
        indices_(instruction.operand(2)),
        lanes_(machine.lanes),
        items_(operands_[1].dwords() * 32 / shape.types[0].bits),
        unit_(machine.target.generation >= Generation::gfx12   ? Unit::rdna4
              : machine.target.generation >= Generation::gfx11 ? Unit::rdna3
                                                               : Unit::cdna),
        blocks_(unit_ == Unit::cdna ? lanes_ * items_ / (shape.size * shape.depth) : 1) {
    if (shape.is_sparse) {
      // An index register may hold the indices of several instructions.
      const unsigned set = unit_ == Unit::rdna4 ? fields_.op_sel : fields_.cbsz == 0 ? fields_.abid : 0;
      first_index_bit_ = set * items_ % 32;
      fields_.cbsz = fields_.abid = 0;
    } else if (shape.types[0].bits == 64) {
      // These have no broadcasts. CDNA 3 reuses the field to negate.
      for (unsigned i = 0; i < 3 && machine.target.has(Feature::cdna3); ++i) {
        if (bit(fields_.blgp, i)) operands_[i] = operands_[i].with_modifiers(modifier::neg);
      }
      fields_.cbsz = fields_.abid = fields_.blgp = 0;
    }
    if (1U << fields_.cbsz > blocks_ || fields_.abid >> fields_.cbsz != 0)
      stop("cbsz or abid names a block that does not exist");
  }

  void operator()(Wave& wave) const {
    if (unit_ != Unit::cdna && wave.exec() != wave.machine.all_lanes()) stop("WMMA needs all lanes to be active");
    if (unit_ == Unit::rdna3) require_copies(wave);
    ElementWriter result{result_};
    for (unsigned block = 0; block < blocks_; ++block) {
      const std::vector<Element> a = shape_.is_sparse ? read_sparse_factor(wave) : read_factor(wave, 0, block);
      const std::vector<Element> b = read_factor(wave, 1, block);
      for (unsigned i = 0; i < shape_.size; ++i) {
        for (unsigned j = 0; j < shape_.size; ++j) {
          const Position position = sum_position(block, i, j);
          Element sum = read(wave, 2, position);
          for (unsigned k = 0; k < shape_.depth; ++k) {
            const Element& x = a[i * shape_.depth + k];
            const Element& y = b[j * shape_.depth + k];
            sum = {std::fma(x.value, y.value, sum.value), sum.is_undefined || x.is_undefined || y.is_undefined};
          }
          result.put(position.lane, position.item * sum_type().bits, sum_type().bits, encode(sum.value),
                     sum.is_undefined);
        }
      }
    }
    const bool takes_one_half = unit_ == Unit::rdna3 && sum_type().bits == 16;
    const u32 bits = !takes_one_half ? ~0U : bit(fields_.op_sel, 2) ? 0xffff0000U : 0xffffU;
    result.commit(wave, wave.machine.all_lanes(), bits);
  }

 private:
  enum class Unit : u8 { cdna, rdna3, rdna4 };

  [[nodiscard]] const ElementType& sum_type() const { return shape_.types[2]; }

  /// RDNA 4 lays out a wave64 by moving the second half of each wave32 lane's `items` 32 lanes up.
  [[nodiscard]] Position widen(Position position, unsigned items) const {
    return lanes_ == 32 ? position : Position{position.lane + position.item / items * 32, position.item % items};
  }

  /// Of A[i][k], or of B[k][i].
  [[nodiscard]] Position factor_position(unsigned block, unsigned i, unsigned k) const {
    if (unit_ == Unit::cdna) return {i + shape_.size * (block + blocks_ * (k / items_)), k % items_};
    if (unit_ == Unit::rdna3) return {i, k};
    const unsigned run = shape_.types[0].bits == 16 ? shape_.depth / 4 : shape_.depth / 2;
    return widen({k / run % 2 * 16 + i, k / (2 * run) * run + k % run}, items_);
  }

  [[nodiscard]] Position sum_position(unsigned block, unsigned i, unsigned j) const {
    if (unit_ == Unit::rdna4) return widen({i / 8 * 16 + j, i % 8}, 4);
    if (unit_ == Unit::rdna3) {
      const unsigned rows = lanes_ / 16;
      return {i % rows * 16 + j, sum_type().bits == 16 ? i / rows * 2 + (bit(fields_.op_sel, 2) ? 1 : 0) : i / rows};
    }
    if (sum_type().bits == 64) return {i % 4 * 16 + block * 4 + j, i / 4};
    // Groups of four rows fill the lanes first, and then further registers.
    const unsigned group = (block * shape_.size + i) / 4;
    const unsigned across = lanes_ / shape_.size;
    return {group % across * shape_.size + j, group / across * 4 + i % 4};
  }

  /// The lane that really supplies a factor, after `cbsz` and `abid` for A, and `blgp` for B.
  [[nodiscard]] unsigned broadcast(unsigned operand, unsigned lane) const {
    if (unit_ != Unit::cdna) return lane;
    // Each 2^cbsz neighbouring blocks share the one of them that abid names.
    const unsigned span = shape_.size << fields_.cbsz;
    if (operand == 0) return lane / span * span + fields_.abid * shape_.size + lane % shape_.size;
    if (fields_.blgp == 0 || fields_.blgp == 3) return fields_.blgp == 0 ? lane : (lane + 16) % 64;
    return fields_.blgp < 3 ? lane % 32 + 32 * (fields_.blgp - 1U) : lane % 16 + 16 * (fields_.blgp - 4U);
  }

  std::vector<Element> read_factor(Wave& wave, unsigned operand, unsigned block) const {
    std::vector<Element> elements;
    elements.reserve(std::size_t{shape_.size} * shape_.depth);
    for (unsigned i = 0; i < shape_.size; ++i) {
      for (unsigned k = 0; k < shape_.depth; ++k) {
        const Position position = factor_position(block, i, k);
        elements.push_back(read(wave, operand, {broadcast(operand, position.lane), position.item}));
      }
    }
    return elements;
  }

  /// A lane holds half as many items of A as of B, for the same values of k.
  std::vector<Element> read_sparse_factor(Wave& wave) const {
    std::vector<Element> elements(std::size_t{shape_.size} * shape_.depth);
    for (unsigned i = 0; i < shape_.size; ++i) {
      for (unsigned k = 0; k < shape_.depth; k += 2) {
        const auto [lane, dense_item] = factor_position(0, i, k);
        const Bits64 index = read_bits(wave, indices_, lane, first_index_bit_ + dense_item, 2);
        const Element stored = read(wave, 0, {lane, dense_item / 2});
        Element& element = elements[i * shape_.depth + k / 4 * 4 + index.value];
        element = {element.value + stored.value, element.is_undefined || stored.is_undefined || index.undefined != 0};
      }
    }
    return elements;
  }

  Element read(Wave& wave, unsigned index, Position position) const {
    const Operand operand = operands_[index];
    const ElementType& type = shape_.types[index];
    const Bits64 bits = operand.is_constant()
                            ? Bits64{operand.bits64()}
                            : read_bits(wave, operand, position.lane, position.item * type.bits, type.bits);
    if (type.number == Number::integer) {
      const bool is_signed = index == 2 || unit_ == Unit::cdna || operand.has(modifier::neg);
      return {static_cast<double>(is_signed ? field(static_cast<i64>(bits.value), 0, type.bits)
                                            : static_cast<i64>(bits.value)),
              bits.undefined != 0};
    }
    double value = type.decode(bits.value);
    if (index == 2 && operand.has(modifier::abs)) value = std::abs(value);
    const bool is_high_half = index < 2 && type.bits == 16 && position.item % 2 != 0;
    return {operand.has(is_high_half ? modifier::abs : modifier::neg) ? -value : value, bits.undefined != 0};
  }

  [[nodiscard]] u64 encode(double value) const {
    if (sum_type().number != Number::integer) return sum_type().encode(value);
    return static_cast<u32>(fields_.clamp ? to_integer<i32>(value) : static_cast<i64>(value));
  }

  /// RDNA 3 reads the factors from every row of 16 lanes, and requires them to agree.
  void require_copies(Wave& wave) const {
    for (const Operand factor : {operands_[0], operands_[1]}) {
      const RegisterRange range = range_of(factor);
      for (unsigned index = range.first; range.contains(index) && index >= reg::vgpr(0).index(); ++index) {
        const VectorRegister& vector = wave.vector(index);
        for (unsigned lane = 16; lane < lanes_; ++lane) {
          const u32 differing = (vector.values[lane] ^ vector.values[lane % 16]) | vector.undefined[lane];
          if ((differing & ~vector.undefined[lane % 16]) == 0) continue;
          stop(fmt::format("WMMA needs {} to repeat lane {} here", register_name(index), lane % 16), lane);
        }
      }
    }
  }

  Shape shape_;
  ValuFields fields_;
  Operand result_;
  std::array<Operand, 3> operands_;
  Operand indices_;
  unsigned first_index_bit_ = 0;
  unsigned lanes_;
  unsigned items_;  // Of B, in each lane.
  Unit unit_;
  unsigned blocks_;
};

}  // namespace

Action prepare_matrix(const Instruction& instruction, const Machine& machine) {
  const std::optional<Shape> shape = shape_of(instruction.opcode, machine.target);
  if (!shape) return {};
  return MatrixProduct{instruction, *shape, machine};
}

}  // namespace gpuir::sim::amd::detail
