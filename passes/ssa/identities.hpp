// Algebraic identities, as a table. Both sides of a row are in prefix notation over the operations of the IR:
// `a`, `b` and `c` stand for any value, `j` and `k` for constants, and numbers for themselves at the width in hand.
//
// A commutative operation has its constant second. The operands of the outermost one match in either order.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace gpuir::ssa::detail {

enum class Guard : std::uint8_t {
  always,
  power_of_two,  ///< `k` is one.
  shift_mask,    ///< `k` has every bit that counts in a shift.
  narrow,        ///< At most 32 bits: lowering does the reverse to wider ones.
  unflushed,     ///< Denormals need not be flushed.
  loose,         ///< As `unflushed`, and nothing is precise or must preserve signed zeros, infinities and NaNs.
};

struct Identity {
  std::string_view from;
  std::string_view to;
  Guard guard = Guard::always;
};

// clang-format off
inline constexpr auto identities = std::to_array<Identity>({
    // Sums
    {"add a 0",                 "a"},
    {"add add a j k",           "add a add j k"},
    {"add sub j a k",           "sub add j k a"},
    {"add sub a b b",           "a"},
    {"add a sub 0 b",           "sub a b"},
    {"add dot4_u a b 0 c",      "dot4_u a b c"},
    {"add dot4_s a b 0 c",      "dot4_s a b c"},
    {"add dot4_su a b 0 c",     "dot4_su a b c"},
    {"sub a k",                 "add a sub 0 k"},
    {"sub a a",                 "0"},
    {"sub add a b b",           "a"},
    {"sub add a b a",           "b"},
    {"sub a sub a b",           "b"},
    {"sub a sub 0 b",           "add a b"},
    {"sub k add a j",           "sub sub k j a"},
    // Products and quotients
    {"mul a 0",                 "0"},
    {"mul a -1",                "sub 0 a"},
    {"mul a k",                 "shl a find_lsb k",    Guard::power_of_two},
    {"mul mul a j k",           "mul a mul j k"},
    {"mul shl a j k",           "mul a shl k j"},
    {"div_u a k",               "shr_u a find_lsb k",  Guard::power_of_two},
    {"rem_u a k",               "and a add k -1",      Guard::power_of_two},
    // Shifts
    {"shl 0 a",                 "0"},
    {"shl mul a j k",           "mul a shl j k"},
    {"shl shr_u a k k",         "and a shl -1 k"},
    {"shl a and b k",           "shl a b",             Guard::shift_mask},
    {"shr_u 0 a",               "0"},
    {"shr_u shl a k k",         "and a shr_u -1 k"},
    {"shr_u a and b k",         "shr_u a b",           Guard::shift_mask},
    {"shr_s a and b k",         "shr_s a b",           Guard::shift_mask},
    // Logic
    {"and a 0",                 "0"},
    {"and a -1",                "a"},
    {"and a a",                 "a"},
    {"and and a j k",           "and a and j k"},
    {"and a not a",             "0"},
    {"or a 0",                  "a"},
    {"or a -1",                 "-1"},
    {"or a a",                  "a"},
    {"or or a j k",             "or a or j k"},
    {"or a not a",              "-1"},
    {"xor a 0",                 "a"},
    {"xor a -1",                "not a"},
    {"xor a a",                 "0"},
    {"xor xor a j k",           "xor a xor j k"},
    // Negated compares
    {"not not a",               "a"},
    {"not eq a b",              "ne a b"},
    {"not ne a b",              "eq a b"},
    {"not lt_u a b",            "le_u b a"},
    {"not le_u a b",            "lt_u b a"},
    {"not lt_s a b",            "le_s b a"},
    {"not le_s a b",            "lt_s b a"},
    {"not feq a b",             "fne_u a b"},
    {"not fne a b",             "feq_u a b"},
    {"not flt a b",             "fle_u b a"},
    {"not fle a b",             "flt_u b a"},
    {"not feq_u a b",           "fne a b"},
    {"not fne_u a b",           "feq a b"},
    {"not flt_u a b",           "fle b a"},
    {"not fle_u a b",           "flt b a"},
    // Order
    {"eq a a",                  "1"},
    {"eq add a j k",            "eq a sub k j"},
    {"ne a a",                  "0"},
    {"ne add a j k",            "ne a sub k j"},
    {"lt_u a a",                "0"},
    {"lt_s a a",                "0"},
    {"le_u a a",                "1"},
    {"le_u 0 a",                "1"},
    {"le_s a a",                "1"},
    {"min_u a a",               "a"},
    {"min_u min_u a j k",       "min_u a min_u j k"},
    {"min_s a a",               "a"},
    {"max_u a a",               "a"},
    {"max_u a 0",               "a"},
    {"max_s a a",               "a"},
    {"select a b b",            "b"},
    {"select not a b c",        "select a c b"},
    {"select le_u k a b c",     "select lt_u a k c b"},
    {"select lt_u a b a b",     "min_u a b",           Guard::narrow},
    {"select lt_u a b b a",     "max_u a b",           Guard::narrow},
    {"select lt_s a b a b",     "min_s a b",           Guard::narrow},
    {"select lt_s a b b a",     "max_s a b",           Guard::narrow},
    // Signs of floats
    {"fneg fneg a",             "a"},
    {"fabs fneg a",             "fabs a"},
    {"fabs fabs a",             "fabs a"},
    {"fmul a 1.0",              "a",                   Guard::unflushed},
    {"fmul a -1.0",             "fneg a",              Guard::unflushed},
    // A whole number stays as it is
    {"round_even round_even a", "round_even a"},
    {"ftrunc round_even a",     "round_even a"},
    {"ftrunc floor a",          "floor a"},
    {"ftrunc ceil a",           "ceil a"},
    {"floor floor a",           "floor a"},
    // Float arithmetic
    {"fma a 1.0 b",             "fadd a b"},
    {"fma a b 0",               "fmul a b",            Guard::loose},
    {"fadd a 0",                "a",                   Guard::loose},
    {"fsub a 0",                "a",                   Guard::loose},
    {"fmul fmul a j k",         "fmul a fmul j k",     Guard::loose},
});
// clang-format on

}  // namespace gpuir::ssa::detail
