// A compare's row follows from its mnemonic: one function for each type, and the condition as its parameter.
#include <cmath>

#include "gpuir/sim/amd/vector/lane_kernel.hpp"

namespace gpuir::sim::amd::detail {
namespace {

/// A condition is the set of relations for which it holds.
enum Relation : u8 { less = 1, equal = 2, greater = 4, unordered = 8 };

struct Condition {
  std::string_view name;
  u8 relations;
};

// clang-format off
constexpr auto conditions = std::to_array<Condition>({
    {"f", 0},                        {"t", less | equal | greater | unordered},
    {"lt", less},                    {"nlt", equal | greater | unordered},
    {"eq", equal},                   {"neq", less | greater | unordered},
    {"le", less | equal},            {"nle", greater | unordered},
    {"gt", greater},                 {"ngt", less | equal | unordered},
    {"lg", less | greater},          {"nlg", equal | unordered},
    {"ge", greater | equal},         {"nge", less | unordered},
    {"o", less | equal | greater},   {"u", unordered},
    {"ne", less | greater},
});
// clang-format on

template <class T>
bool holds(const LaneControls& controls, T a, T b) {
  const u32 ordered = (-u32{a < b} & less) | (-u32{a == b} & equal) | (-u32{a > b} & greater);
  if constexpr (std::is_integral_v<T>) return (ordered & controls.parameter) != 0;
  return ((ordered | (-u32{ordered == 0} & unordered)) & controls.parameter) != 0;
}

/// The mask has bits for the two kinds of NaN, and then for each class from -infinity to +infinity.
template <class Bits, unsigned FractionBits, class Mask>
bool is_in_class(Bits a, Mask mask) {
  constexpr unsigned exponent_bits = bits_in<Bits> - 1 - FractionBits;
  const u64 exponent = field(a, FractionBits, exponent_bits);
  const bool has_fraction = field(a, 0, FractionBits) != 0;
  const bool is_special = exponent == low_bits(exponent_bits);
  if (is_special && has_fraction) return bit(mask, bit(a, FractionBits - 1) ? 1 : 0);
  const unsigned from_zero = is_special ? 3 : exponent != 0 ? 2 : has_fraction ? 1 : 0;
  return bit(mask, bit(a, bits_in<Bits> - 1) ? 5 - from_zero : 6 + from_zero);
}

template <auto Function>
constexpr const LaneKernel* kernel = kernel_of<Function>(Function);

struct ComparedType {
  std::string_view name;
  const LaneKernel* compare;
  const LaneKernel* classify = nullptr;
};

// clang-format off
constexpr auto types = std::to_array<ComparedType>({
    {"f16", kernel<holds<Half>>,   kernel<is_in_class<u16, 10, u16>>}, {"i16", kernel<holds<i16>>}, {"u16", kernel<holds<u16>>},
    {"f32", kernel<holds<float>>,  kernel<is_in_class<u32, 23, u32>>}, {"i32", kernel<holds<i32>>}, {"u32", kernel<holds<u32>>},
    {"f64", kernel<holds<double>>, kernel<is_in_class<u64, 52, u32>>}, {"i64", kernel<holds<i64>>}, {"u64", kernel<holds<u64>>},
});
// clang-format on

}  // namespace

VectorRow compare_row(Opcode opcode) {
  const std::string_view text = name(opcode);
  const bool is_scalar = text.starts_with("s_cmp_") && text[text.size() - 3] == 'f';
  if (info(opcode).format != Format::vopc && !is_scalar) return {};
  const std::string_view stem = text.substr(0, text.rfind('_'));
  const std::string_view wanted = stem.substr(stem.rfind('_') + 1);
  for (const ComparedType& type : types) {
    if (!text.ends_with(type.name)) continue;
    if (wanted == "class") return {opcode, type.classify};
    for (const auto& [condition, relations] : conditions) {
      if (condition == wanted)
        return {opcode, type.compare, is_scalar ? Layout::scalar : Layout::plain, Denormals::by_mode, relations};
    }
  }
  return {};
}

}  // namespace gpuir::sim::amd::detail
