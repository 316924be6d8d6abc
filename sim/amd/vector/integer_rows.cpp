#include <bit>

#include "gpuir/sim/amd/machine/bitwise.hpp"
#include "gpuir/sim/amd/vector/lane_kernel.hpp"

namespace gpuir::sim::amd::detail {
namespace {

using enum Opcode;
using enum Layout;

/// The low 24 bits, extended as `T` is signed or not.
template <class T>
i64 low24(T a) {
  return field(a, 0, 24);
}

u32 carry(LaneBit bit) { return static_cast<u32>(bit) & 1U; }
Flagged<Saturating<u32>> with_carry(i64 exact) { return {{exact}, exact >> 32 != 0}; }

// clang-format off
template <class T> T select(T a, T b, LaneBit mask) { return a ^ ((a ^ b) & static_cast<u32>(mask)); }
template <class T> Saturating<T> sum(T a, T b) { return {i64{a} + b}; }
template <class T> Saturating<T> difference(T a, T b) { return {i64{a} - b}; }
template <class T> Saturating<T> reverse_difference(T a, T b) { return {i64{b} - a}; }
template <class T> T product(T a, T b) { return static_cast<T>(u32{a} * b); }
template <class T, class Sum> Saturating<Sum> multiply_add(T a, T b, Sum c) { return {i64{a} * b + c}; }
template <class T> Saturating<T> multiply24(T a, T b) { return {low24(a) * low24(b)}; }
template <class T> T high_product24(T a, T b) { return static_cast<T>(low24(a) * low24(b) >> 32); }
template <class T> Saturating<T> multiply_add24(T a, T b, T c) { return {low24(a) * low24(b) + c}; }
template <class T> T lesser(T a, T b) { return a < b ? a : b; }
template <class T> T larger(T a, T b) { return a > b ? a : b; }
template <class T> T least3(T a, T b, T c) { return lesser(lesser(a, b), c); }
template <class T> T greatest3(T a, T b, T c) { return larger(larger(a, b), c); }
template <class T> T middle(T a, T b, T c) { return larger(lesser(a, b), lesser(larger(a, b), c)); }
template <class T> T max_min(T a, T b, T c) { return lesser(larger(a, b), c); }
template <class T> T min_max(T a, T b, T c) { return larger(lesser(a, b), c); }
template <class T, class Count = T> T left_by(Count a, T b) { return shift_left(b, a); }
template <class T, class Count = T> T right_by(Count a, T b) { return shift_right(b, a); }
template <class T> T extract(T a, u32 offset, u32 width) { return field(a, offset % 32, width % 32); }
// clang-format on

template <class T>
T truth_table(const LaneControls& controls, T a, T b, T c) {
  u32 result = 0;
  for_each_bit(controls.parameter,
               [&](unsigned i) { result |= (bit(i, 2) ? a : ~a) & (bit(i, 1) ? b : ~b) & (bit(i, 0) ? c : ~c); });
  return static_cast<T>(result);
}

template <unsigned FirstLane>
u32 count_lanes_below(u32 mask, u32 sum, LaneNumber lane) {
  return sum + static_cast<u32>(std::popcount(u64{mask} << FirstLane & low_bits(static_cast<u64>(lane))));
}

u32 permute_bytes(u32 high, u32 low, u32 selectors) {
  const u64 bytes = join(low, high);
  u32 result = 0;
  for (unsigned i = 0; i < 32; i += 8) {
    const u32 selector = field(selectors, i, 8);
    const bool ones = selector < 12 ? bit(bytes, selector % 4 * 16 + 15) : selector > 12;
    result |= (selector < 8 ? static_cast<u32>(field(bytes, selector * 8, 8)) : ones ? 0xffU : 0) << i;
  }
  return result;
}

u32 average_bytes(u32 a, u32 b, u32 c) {
  u32 result = 0;
  for (unsigned i = 0; i < 32; i += 8) result |= (field(a, i, 8) + field(b, i, 8) + field(c, i, 1)) / 2 << i;
  return result;
}

/// The sum of absolute differences. `Masked` leaves out the elements where `b` is 0.
template <unsigned Width, bool Masked = false, unsigned Shift = 0>
Saturating<u32> differences(u32 a, u32 b, u32 c) {
  i64 sum = 0;
  for (unsigned i = 0; i < 32; i += Width) {
    if (!Masked || field(b, i, Width) != 0) sum += std::abs(i64{field(a, i, Width)} - field(b, i, Width));
  }
  return {(sum << Shift) + c};
}

template <bool Masked>
u64 sliding_differences(u64 a, u32 b, u64 c) {
  u64 result = 0;
  for (unsigned i = 0; i < 4; ++i) {
    const auto sum = differences<8, Masked>(static_cast<u32>(a >> (8 * i)), b, static_cast<u32>(field(c, 16 * i, 16)));
    result |= (static_cast<u64>(sum.exact) & 0xffffU) << (16 * i);
  }
  return result;
}

/// Two of the four sums of `v_mqsad_u32_u8`, from the byte that the parameter names.
u64 two_masked_differences(const LaneControls& controls, u64 a, u32 b, u64 c) {
  const auto sum = [&](unsigned i) {
    const auto window = static_cast<u32>(a >> (8 * (controls.parameter + i)));
    return static_cast<u32>(differences<8, true>(window, b, static_cast<u32>(c >> (32 * i))).exact);
  };
  return join(sum(0), sum(1));
}

template <unsigned Width>
i64 dot_product(u32 a, bool a_signed, u32 b, bool b_signed) {
  const auto element = [](u32 bits, unsigned at, bool is_signed) -> i64 {
    return is_signed ? i64{field(static_cast<i32>(bits), at, Width)} : i64{field(bits, at, Width)};
  };
  i64 sum = 0;
  for (unsigned i = 0; i < 32; i += Width) sum += element(a, i, a_signed) * element(b, i, b_signed);
  return sum;
}

// clang-format off
template <unsigned Width, class T> Saturating<T> dot(u32 a, u32 b, T c) { return {dot_product<Width>(a, std::is_signed_v<T>, b, std::is_signed_v<T>) + c}; }
template <class T, class Sum> Saturating<Sum> dot2(T a0, T a1, T b0, T b1, Sum c) { return {i64{a0} * b0 + i64{a1} * b1 + c}; }
// clang-format on

template <unsigned Width>
Saturating<i32> dot_by_signs(const LaneControls& controls, u32 a, u32 b, i32 c) {
  return {dot_product<Width>(a, bit(controls.parameter, 0), b, bit(controls.parameter, 1)) + c};
}

Flagged<u64> wide_multiply_add(u32 a, u32 b, u64 c) {
  const u64 sum = u64{a} * b + c;
  return {sum, sum < c};
}

/// The flag is bit 64 of the exact result, which is its sign.
Flagged<u64> wide_multiply_add_signed(i32 a, i32 b, i64 c) {
  const i64 product = i64{a} * b;
  const u64 sum = static_cast<u64>(product) + static_cast<u64>(c);
  return {sum, (product < 0) == (c < 0) ? c < 0 : bit(sum, 63)};
}

// clang-format off
constexpr auto integer_table = std::to_array<VectorRow>({
    // Moves and selects. The planner adds what swaps and relative moves do beside moving.
    row<copy<u16>>(v_mov_b16),                   row<copy<u32>>(v_mov_b32),                 row<copy<u64>>(v_mov_b64),
    row<copy<u32>>(v_accvgpr_mov_b32),           row<copy<u32>>(v_accvgpr_read_b32),        row<copy<u32>>(v_accvgpr_write_b32),
    row<copy<u32>>(v_movreld_b32),               row<copy<u32>>(v_movrels_b32),
    row<copy<u32>>(v_movrelsd_b32),              row<copy<u32>>(v_movrelsd_2_b32),          row<copy<u32>>(v_swaprel_b32),
    row<copy<u16>>(v_swap_b16),                  row<copy<u32>>(v_swap_b32),                row<copy<u32>>(v_pk_mov_b32, packed),
    row<select<u16>>(v_cndmask_b16),             row<select<u32>>(v_cndmask_b32),

    // Sums.
    row<sum<u16>>(v_add_nc_u16),                 row<sum<u16>>(v_pk_add_u16, packed),       row<sum<u32>>(v_add_nc_u32),
    row<sum<i16>>(v_add_nc_i16),                 row<sum<i16>>(v_pk_add_i16, packed),       row<sum<i32>>(v_add_nc_i32),
    row<difference<u16>>(v_sub_nc_u16),            row<difference<u16>>(v_pk_sub_u16, packed),  row<difference<u32>>(v_sub_nc_u32),
    row<difference<i16>>(v_sub_nc_i16),            row<difference<i16>>(v_pk_sub_i16, packed),  row<difference<i32>>(v_sub_nc_i32),
    row<reverse_difference<u16>>(v_subrev_u16),   row<reverse_difference<u32>>(v_subrev_nc_u32),
    row<[](u32 a, u32 b) { return with_carry(i64{a} + b); }>(v_add_co_u32),
    row<[](u32 a, u32 b) { return with_carry(i64{a} - b); }>(v_sub_co_u32),
    row<[](u32 a, u32 b) { return with_carry(i64{b} - a); }>(v_subrev_co_u32),
    row<[](u32 a, u32 b, LaneBit c) { return with_carry(i64{a} + b + carry(c)); }>(v_add_co_ci_u32),
    row<[](u32 a, u32 b, LaneBit c) { return with_carry(i64{a} - b - carry(c)); }>(v_sub_co_ci_u32),
    row<[](u32 a, u32 b, LaneBit c) { return with_carry(i64{b} - a - carry(c)); }>(v_subrev_co_ci_u32),
    row<[](u32 a, u32 b, u32 c) { return a + b + c; }>(v_add3_u32),
    row<[](u32 a, u32 b, u32 c) { return (a ^ b) + c; }>(v_xad_u32),
    row<[](u32 a, u32 b, u32 c) { return shift_left(a, b) + c; }>(v_lshl_add_u32),
    row<[](u64 a, u32 b, u64 c) { return shift_left(a, b % 8) + c; }>(v_lshl_add_u64),
    row<[](u32 a, u32 b, u32 c) { return shift_left(a + b, c); }>(v_add_lshl_u32),

    // Products.
    row<product<u16>>(v_mul_lo_u16),            row<product<u16>>(v_pk_mul_lo_u16, packed),
    row<product<u32>>(v_mul_lo_u32),            row<product<u32>>(v_mul_lo_i32),
    row<high_product<u32>>(v_mul_hi_u32),        row<high_product<i32>>(v_mul_hi_i32),
    row<multiply24<u32>>(v_mul_u32_u24),         row<multiply24<i32>>(v_mul_i32_i24),
    row<high_product24<u32>>(v_mul_hi_u32_u24),  row<high_product24<i32>>(v_mul_hi_i32_i24),
    row<multiply_add24<u32>>(v_mad_u32_u24),     row<multiply_add24<i32>>(v_mad_i32_i24),
    row<multiply_add<u16, u16>>(v_mad_u16),      row<multiply_add<i16, i16>>(v_mad_i16),
    row<multiply_add<u16, u16>>(v_mad_legacy_u16),     row<multiply_add<i16, i16>>(v_mad_legacy_i16),
    row<multiply_add<u16, u16>>(v_pk_mad_u16, packed), row<multiply_add<i16, i16>>(v_pk_mad_i16, packed),
    row<multiply_add<u16, u32>>(v_mad_u32_u16),  row<multiply_add<i16, i32>>(v_mad_i32_i16),
    row<wide_multiply_add>(v_mad_u64_u32),       row<wide_multiply_add_signed>(v_mad_i64_i32),
    row<dot2<u16, u32>>(v_dot2_u32_u16, pairs),  row<dot2<i16, i32>>(v_dot2_i32_i16, pairs), row<dot2<i16, i32>>(v_dot2c_i32_i16, pairs),
    row<dot<8, u32>>(v_dot4_u32_u8),             row<dot<8, i32>>(v_dot4_i32_i8),           row<dot<8, i32>>(v_dot4c_i32_i8),
    row<dot<4, u32>>(v_dot8_u32_u4),             row<dot<4, i32>>(v_dot8_i32_i4),           row<dot<4, i32>>(v_dot8c_i32_i4),
    row<dot_by_signs<8>>(v_dot4_i32_iu8, signs), row<dot_by_signs<4>>(v_dot8_i32_iu4, signs),

    // Order.
    row<lesser<u16>>(v_min_u16),                  row<lesser<u16>>(v_pk_min_u16, packed),     row<lesser<u32>>(v_min_u32),
    row<lesser<i16>>(v_min_i16),                  row<lesser<i16>>(v_pk_min_i16, packed),     row<lesser<i32>>(v_min_i32),
    row<larger<u16>>(v_max_u16),               row<larger<u16>>(v_pk_max_u16, packed),  row<larger<u32>>(v_max_u32),
    row<larger<i16>>(v_max_i16),               row<larger<i16>>(v_pk_max_i16, packed),  row<larger<i32>>(v_max_i32),
    row<least3<u16>>(v_min3_u16),                row<greatest3<u16>>(v_max3_u16),           row<middle<u16>>(v_med3_u16),
    row<least3<i16>>(v_min3_i16),                row<greatest3<i16>>(v_max3_i16),           row<middle<i16>>(v_med3_i16),
    row<least3<u32>>(v_min3_u32),                row<greatest3<u32>>(v_max3_u32),           row<middle<u32>>(v_med3_u32),
    row<least3<i32>>(v_min3_i32),                row<greatest3<i32>>(v_max3_i32),           row<middle<i32>>(v_med3_i32),
    row<max_min<u32>>(v_maxmin_u32),             row<max_min<i32>>(v_maxmin_i32),
    row<min_max<u32>>(v_minmax_u32),             row<min_max<i32>>(v_minmax_i32),

    // Bits.
    row<invert<u16>>(v_not_b16),                 row<invert<u32>>(v_not_b32),
    row<both<u16>>(v_and_b16),                   row<both<u32>>(v_and_b32),
    row<either<u16>>(v_or_b16),                  row<either<u32>>(v_or_b32),
    row<differ<u16>>(v_xor_b16),                 row<differ<u32>>(v_xor_b32),               row<agree<u32>>(v_xnor_b32),
    row<truth_table<u16>>(v_bitop3_b16),         row<truth_table<u32>>(v_bitop3_b32),
    row<[](u32 a, u32 b, u32 c) { return a | b | c; }>(v_or3_b32),
    row<[](u32 a, u32 b, u32 c) { return a ^ b ^ c; }>(v_xor3_b32),
    row<[](u32 a, u32 b, u32 c) { return (a & b) | c; }>(v_and_or_b32),
    row<[](u32 a, u32 b, u32 c) { return (a & b) | (~a & c); }>(v_bfi_b32),
    row<[](u32 a, u32 b, u32 c) { return shift_left(a, b) | c; }>(v_lshl_or_b32),
    row<left_by<u16>>(v_lshlrev_b16),            row<left_by<u16>>(v_pk_lshlrev_b16, packed),
    row<right_by<u16>>(v_lshrrev_b16),           row<right_by<u16>>(v_pk_lshrrev_b16, packed),
    row<right_by<i16>>(v_ashrrev_i16),           row<right_by<i16>>(v_pk_ashrrev_i16, packed),
    row<left_by<u32>>(v_lshlrev_b32),            row<right_by<u32>>(v_lshrrev_b32),         row<right_by<i32>>(v_ashrrev_i32),
    row<left_by<u64, u32>>(v_lshlrev_b64),       row<right_by<u64, u32>>(v_lshrrev_b64),    row<right_by<i64, u32>>(v_ashrrev_i64),
    row<shift_left<u32>>(v_lshl_b32),            row<shift_right<u32>>(v_lshr_b32),         row<shift_right<i32>>(v_ashr_i32),
    row<shift_left<u64>>(v_lshl_b64),            row<shift_right<u64>>(v_lshr_b64),         row<shift_right<i64>>(v_ashr_i64),
    row<extract<u32>>(v_bfe_u32),                row<extract<i32>>(v_bfe_i32),              row<make_mask<u32>>(v_bfm_b32),
    row<leading_zeros<u32>>(v_clz_i32_u32),      row<trailing_zeros<u32>>(v_ctz_i32_b32),   row<leading_signs<u32>>(v_cls_i32),
    row<reverse_bits<u32>>(v_bfrev_b32),
    row<[](u32 a) { return a << 1U ^ (bit(a, 31) ? 197U : 0U); }>(v_prng_b32),
    row<[](u32 a, u32 b) { return static_cast<u32>(std::popcount(a)) + b; }>(v_bcnt_u32_b32),
    row<count_lanes_below<0>>(v_mbcnt_lo_u32_b32), row<count_lanes_below<32>>(v_mbcnt_hi_u32_b32),
    row<[](u32 a, u32 b, u16 c) { return static_cast<u32>(join(b, a) >> (c % 32)); }>(v_alignbit_b32),
    row<[](u32 a, u32 b, u16 c) { return static_cast<u32>(join(b, a) >> (c % 4 * 8)); }>(v_alignbyte_b32),

    // Bytes.
    row<permute_bytes>(v_perm_b32),              row<average_bytes>(v_lerp_u8),
    row<differences<8>>(v_sad_u8),               row<differences<16>>(v_sad_u16),           row<differences<32>>(v_sad_u32),
    row<differences<8, false, 16>>(v_sad_hi_u8), row<differences<8, true>>(v_msad_u8),
    row<sliding_differences<false>>(v_qsad_pk_u16_u8), row<sliding_differences<true>>(v_mqsad_pk_u16_u8),
    row<two_masked_differences>(v_mqsad_u32_u8, quad),
});
// clang-format on

}  // namespace

std::span<const VectorRow> integer_rows() { return integer_table; }

}  // namespace gpuir::sim::amd::detail
