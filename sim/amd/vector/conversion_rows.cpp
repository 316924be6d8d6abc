#include <algorithm>
#include <cmath>

#include "gpuir/sim/amd/vector/lane_kernel.hpp"

namespace gpuir::sim::amd::detail {
namespace {

using enum Opcode;
using enum Layout;

template <class To, class From>
To convert(From a) {
  constexpr bool from_float = is_float(lane_type<From>());
  if constexpr (std::is_integral_v<To> && from_float) {
    return to_integer<To>(a);
  } else if constexpr (from_float) {
    return static_cast<To>(std::isnan(double{a}) ? quieted(double{a}) : double{a});
  } else {
    return static_cast<To>(a);
  }
}

/// Maps 1.0 to the largest `To`.
template <class To, class From>
To normalised(From a) {
  constexpr double most = std::numeric_limits<To>::max();
  return to_integer<To>(std::max(round_even(a * most), -most));
}

template <class To, class From>
To saturated(From a) {
  return static_cast<To>(std::clamp<i64>(a, std::numeric_limits<To>::min(), std::numeric_limits<To>::max()));
}

u16 half_toward_zero(float a) { return to_half(a, Rounding::toward_zero); }
u16 half_nearest(float a) { return to_half(a); }

/// Converts two values into the halves of a dword.
template <class From, auto Convert>
u32 pair(From low, From high) {
  return static_cast<u16>(Convert(low)) | u32{static_cast<u16>(Convert(high))} << 16U;
}

template <unsigned Index>
float from_byte(u32 a) {
  return static_cast<float>(field(a, Index * 8, 8));
}

u32 insert_byte(float a, u32 index, u32 bytes) {
  const unsigned shift = index % 4 * 8;
  return (bytes & ~(0xffU << shift)) | u32{to_integer<u8>(round_even(a))} << shift;
}

template <class Byte>
u16 shift_into_bytes(i32 a, i32 b, u32 count) {
  return static_cast<u16>(static_cast<u8>(saturated<Byte>(a >> (count % 32))) |
                          static_cast<u8>(saturated<Byte>(b >> (count % 32))) << 8U);
}

// clang-format off
constexpr auto conversion_table = std::to_array<VectorRow>({
    // Between floats.
    row<convert<Half, float>>(v_cvt_f16_f32),    row<convert<Half, float>>(s_cvt_f16_f32, scalar),
    row<convert<float, Half>>(v_cvt_f32_f16),    row<convert<float, Half>>(s_cvt_f32_f16, scalar),
    row<convert<float, double>>(v_cvt_f32_f64),  row<convert<double, float>>(v_cvt_f64_f32),
    row<[](u32 a) { return convert<float>(Half{from_half(a >> 16U)}); }>(s_cvt_hi_f32_f16, scalar),
    row<from_bfloat>(v_cvt_f32_bf16),

    // Between floats and integers.
    row<convert<Half, i16>>(v_cvt_f16_i16),      row<convert<Half, u16>>(v_cvt_f16_u16),
    row<convert<float, i32>>(v_cvt_f32_i32),     row<convert<float, u32>>(v_cvt_f32_u32),
    row<convert<double, i32>>(v_cvt_f64_i32),    row<convert<double, u32>>(v_cvt_f64_u32),
    row<convert<i16, Half>>(v_cvt_i16_f16),      row<convert<u16, Half>>(v_cvt_u16_f16),
    row<convert<i32, float>>(v_cvt_i32_f32),     row<convert<u32, float>>(v_cvt_u32_f32),
    row<convert<i32, double>>(v_cvt_i32_f64),    row<convert<u32, double>>(v_cvt_u32_f64),
    row<convert<float, i32>>(s_cvt_f32_i32, scalar), row<convert<float, u32>>(s_cvt_f32_u32, scalar),
    row<convert<i32, float>>(s_cvt_i32_f32, scalar), row<convert<u32, float>>(s_cvt_u32_f32, scalar),
    row<normalised<i16, Half>>(v_cvt_norm_i16_f16),  row<normalised<u16, Half>>(v_cvt_norm_u16_f16),
    row<from_byte<0>>(v_cvt_f32_ubyte0),         row<from_byte<1>>(v_cvt_f32_ubyte1),
    row<from_byte<2>>(v_cvt_f32_ubyte2),         row<from_byte<3>>(v_cvt_f32_ubyte3),
    row<[](float a) { return to_integer<i32>(std::floor(a)); }>(v_cvt_floor_i32_f32),
    row<[](float a) { return to_integer<i32>(std::floor(a + 0.5)); }>(v_cvt_nearest_i32_f32),
    row<[](i32 a) { return static_cast<float>(field(a, 0, 4)) / 16; }>(v_cvt_off_f32_i4),

    // Between integers.
    row<convert<i32, i16>>(v_cvt_i32_i16),       row<convert<u32, u16>>(v_cvt_u32_u16),
    row<[](i32 a) { return shift_into_bytes<u8>(field(a, 0, 16), a >> 16, 0); }>(v_sat_pk_u8_i16),
    row<shift_into_bytes<i8>>(v_ashr_pk_i8_i32), row<shift_into_bytes<u8>>(v_ashr_pk_u8_i32),

    // Packing.
    row<[](Half a, Half b) { return to_half(a) | u32{to_half(b)} << 16U; }>(v_pack_b32_f16),
    row<pair<float, half_toward_zero>>(v_cvt_pk_rtz_f16_f32),      row<pair<float, half_toward_zero>>(s_cvt_pk_rtz_f16_f32, scalar),
    row<pair<float, half_nearest>>(v_cvt_pk_f16_f32),              row<pair<float, to_bfloat>>(v_cvt_pk_bf16_f32),
    row<pair<float, normalised<i16, float>>>(v_cvt_pk_norm_i16_f32), row<pair<float, normalised<u16, float>>>(v_cvt_pk_norm_u16_f32),
    row<pair<Half, normalised<i16, Half>>>(v_cvt_pk_norm_i16_f16), row<pair<Half, normalised<u16, Half>>>(v_cvt_pk_norm_u16_f16),
    row<pair<float, convert<i16, float>>>(v_cvt_pk_i16_f32),       row<pair<float, convert<u16, float>>>(v_cvt_pk_u16_f32),
    row<pair<i32, saturated<i16, i32>>>(v_cvt_pk_i16_i32),         row<pair<u32, saturated<u16, u32>>>(v_cvt_pk_u16_u32),
    row<insert_byte>(v_cvt_pk_u8_f32),                             row<insert_byte>(v_cvt_pkaccum_u8_f32),
});
// clang-format on

}  // namespace

std::span<const VectorRow> conversion_rows() { return conversion_table; }

}  // namespace gpuir::sim::amd::detail
