// MFMA and WMMA: D = A * B + C. The layouts follow "Matrix Arithmetic Instructions" in AMD's CDNA 3 manual and AMD's
// Matrix Instruction Calculator. AMD does not say how the sum is rounded; here it is formed in double and rounded once.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "gpuir/sim/amd/machine/step.hpp"

namespace gpuir::sim::amd::detail {
namespace {

enum class Number : u8 { integer, ieee, bfloat };

struct ElementType {
  std::string_view name;
  Number number = Number::integer;
  unsigned bits = 0;
};

constexpr auto element_types = std::to_array<ElementType>({{"f16", Number::ieee, 16},
                                                           {"bf16", Number::bfloat, 16},
                                                           {"f32", Number::ieee, 32},
                                                           {"f64", Number::ieee, 64},
                                                           {"i32", Number::integer, 32},
                                                           {"i8", Number::integer, 8},
                                                           {"iu8", Number::integer, 8},
                                                           {"iu4", Number::integer, 4}});

/// Matrices of `size` by `depth` and `depth` by `size`, as a mnemonic such as `v_mfma_f32_16x16x4_4b_f16` gives them.
struct Shape {
  unsigned size = 0;
  unsigned depth = 0;
  ElementType factor, sum;
};

std::optional<Shape> shape_of(std::string_view text) {
  if (!text.starts_with("v_mfma_") && !text.starts_with("v_wmma_")) return std::nullopt;
  text.remove_prefix(7);
  if (text.ends_with("_gfx12")) text.remove_suffix(6);
  const std::size_t first_x = text.find('x');
  if (first_x == std::string_view::npos) return std::nullopt;
  Shape shape;
  const char* end = text.data() + text.size();
  const char* depth = std::from_chars(text.data() + first_x + 1, end, shape.size).ptr + 1;
  std::string_view factor{std::from_chars(std::min(depth, end), end, shape.depth).ptr, end};
  factor.remove_prefix(factor.rfind('_') + 1);
  for (const ElementType& type : element_types) {
    if (text.substr(0, text.find('_')) == type.name) shape.sum = type;
    if (factor == type.name) shape.factor = type;
  }
  if (shape.sum.bits == 0 || shape.factor.bits == 0) return std::nullopt;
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
        operands_{instruction.operand(0), instruction.operand(1), instruction.operand(2)},
        lanes_(machine.lanes),
        items_(operands_[0].dwords() * 32 / shape.factor.bits),
        unit_(machine.target.generation >= Generation::gfx12   ? Unit::rdna4
              : machine.target.generation >= Generation::gfx11 ? Unit::rdna3
                                                               : Unit::cdna),
        blocks_(unit_ == Unit::cdna ? lanes_ * items_ / (shape.size * shape.depth) : 1) {
    if (shape.factor.bits == 64) {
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
    std::vector<VectorRegister> result(result_.dwords());
    for (unsigned block = 0; block < blocks_; ++block) {
      const std::vector<Element> a = read_factor(wave, 0, block);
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
          write(result, position, sum);
        }
      }
    }
    const bool takes_one_half = unit_ == Unit::rdna3 && shape_.sum.bits == 16;
    const u32 bits = !takes_one_half ? ~0U : bit(fields_.op_sel, 2) ? 0xffff0000U : 0xffffU;
    for (unsigned i = 0; i < result.size(); ++i) {
      wave.write_vector(result_.reg().index() + i, result[i].values, &result[i].undefined, wave.machine.all_lanes(),
                        bits);
    }
  }

 private:
  enum class Unit : u8 { cdna, rdna3, rdna4 };

  /// RDNA 4 lays out a wave64 by moving the second half of each wave32 lane's `items` 32 lanes up.
  [[nodiscard]] Position widen(Position position, unsigned items) const {
    return lanes_ == 32 ? position : Position{position.lane + position.item / items * 32, position.item % items};
  }

  /// Of A[i][k], or of B[k][i].
  [[nodiscard]] Position factor_position(unsigned block, unsigned i, unsigned k) const {
    if (unit_ == Unit::cdna) return {i + shape_.size * (block + blocks_ * (k / items_)), k % items_};
    if (unit_ == Unit::rdna3) return {i, k};
    const unsigned run = shape_.factor.bits == 16 ? 4 : shape_.depth / 2;
    return widen({k / run % 2 * 16 + i, k / (2 * run) * run + k % run}, items_);
  }

  [[nodiscard]] Position sum_position(unsigned block, unsigned i, unsigned j) const {
    if (unit_ == Unit::rdna4) return widen({i / 8 * 16 + j, i % 8}, 4);
    if (unit_ == Unit::rdna3) {
      const unsigned rows = lanes_ / 16;
      return {i % rows * 16 + j, shape_.sum.bits == 16 ? i / rows * 2 + (bit(fields_.op_sel, 2) ? 1 : 0) : i / rows};
    }
    if (shape_.sum.bits == 64) return {i % 4 * 16 + block * 4 + j, i / 4};
    // Groups of four rows fill the lanes first, and then further registers.
    const unsigned group = (block * shape_.size + i) / 4;
    const unsigned across = lanes_ / shape_.size;
    return {group % across * shape_.size + j, group / across * 4 + i % 4};
  }

  /// The lane that really supplies a factor, after `cbsz` and `abid` for A, and `blgp` for B.
  [[nodiscard]] unsigned broadcast(unsigned operand, unsigned lane) const {
    if (unit_ != Unit::cdna) return lane;
    const unsigned span = lanes_ >> fields_.cbsz;
    if (operand == 0) return lane % span + span * fields_.abid;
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

  Element read(Wave& wave, unsigned index, Position position) const {
    const Operand operand = operands_[index];
    const ElementType& type = index == 2 ? shape_.sum : shape_.factor;
    Bits64 bits{operand.is_constant() ? operand.bits64() : 0};
    if (!operand.is_constant()) {
      if (operand.reg() < reg::vgpr(0)) unmodelled("a matrix in scalar registers");
      const unsigned first = operand.reg().index() + position.item * type.bits / 32;
      const auto pick = [&](Plane VectorRegister::* plane) {
        const u64 dwords = join((wave.vector(first).*plane)[position.lane],
                                type.bits == 64 ? (wave.vector(first + 1).*plane)[position.lane] : 0);
        return field(dwords, position.item * type.bits % 32, type.bits);
      };
      bits = {pick(&VectorRegister::values), pick(&VectorRegister::undefined)};
      if (bits.undefined != 0) wave.blame(first);
    }
    if (type.number == Number::integer) {
      const bool is_signed = index == 2 || unit_ == Unit::cdna || operand.has(modifier::neg);
      return {static_cast<double>(is_signed ? field(static_cast<i64>(bits.value), 0, type.bits)
                                            : static_cast<i64>(bits.value)),
              bits.undefined != 0};
    }
    double value = decode(bits.value, type);
    if (index == 2 && operand.has(modifier::abs)) value = std::abs(value);
    const bool is_high_half = index < 2 && type.bits == 16 && position.item % 2 != 0;
    return {operand.has(is_high_half ? modifier::abs : modifier::neg) ? -value : value, bits.undefined != 0};
  }

  static double decode(u64 bits, const ElementType& type) {
    if (type.number == Number::bfloat) return from_bfloat(static_cast<u16>(bits));
    if (type.bits == 16) return from_half(static_cast<u16>(bits));
    return type.bits == 32 ? std::bit_cast<float>(static_cast<u32>(bits)) : std::bit_cast<double>(bits);
  }

  [[nodiscard]] u64 encode(double value) const {
    const ElementType& type = shape_.sum;
    if (type.number == Number::integer)
      return static_cast<u32>(fields_.clamp ? to_integer<i32>(value) : static_cast<i64>(value));
    if (type.number == Number::bfloat) return to_bfloat(static_cast<float>(value));
    if (type.bits == 16) return to_half(value);
    return type.bits == 32 ? std::bit_cast<u32>(static_cast<float>(value)) : std::bit_cast<u64>(value);
  }

  void write(std::vector<VectorRegister>& result, Position position, Element sum) const {
    const unsigned at = position.item * shape_.sum.bits;
    const u64 value = encode(sum.value) << (at % 32);
    const u64 undefined = sum.is_undefined ? low_bits(shape_.sum.bits) << (at % 32) : 0;
    for (unsigned i = 0; i * 32 < shape_.sum.bits; ++i) {
      result[at / 32 + i].values[position.lane] |= static_cast<u32>(value >> (32 * i));
      result[at / 32 + i].undefined[position.lane] |= static_cast<u32>(undefined >> (32 * i));
    }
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
  unsigned lanes_;
  unsigned items_;  // Of a factor, in each lane.
  Unit unit_;
  unsigned blocks_;
};

}  // namespace

Action prepare_matrix(const Instruction& instruction, const Machine& machine) {
  const std::optional<Shape> shape = shape_of(name(instruction.opcode));
  if (!shape) return {};
  return MatrixProduct{instruction, *shape, machine};
}

}  // namespace gpuir::sim::amd::detail
