// Where the hardware approximates, as in `v_rcp_f32` or `v_sin_f32`, these give the nearest value instead.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "gpuir/sim/amd/vector/division.hpp"
#include "gpuir/sim/amd/vector/lane_kernel.hpp"

namespace gpuir::sim::amd::detail {
namespace {

using enum Opcode;
using enum Layout;
using enum Denormals;
using Controls = const LaneControls&;

/// The host's type for arithmetic on `T`.
template <class T>
using Real = std::conditional_t<std::is_same_v<T, Half>, double, T>;

// clang-format off
template <class T> T add(T a, T b) { return a + b; }
template <class T> T subtract(T a, T b) { return a - b; }
template <class T> T subtract_reversed(T a, T b) { return b - a; }
template <class T> T multiply(T a, T b) { return a * b; }
template <class T> T truncate(T a) { return std::trunc(Real<T>{a}); }
template <class T> T ceiling(T a) { return std::ceil(Real<T>{a}); }
template <class T> T floor(T a) { return std::floor(Real<T>{a}); }
template <class T> T nearest(T a) { return round_even(Real<T>{a}); }
template <class T, class I> T scale(T a, I b) { return std::ldexp(Real<T>{a}, b); }
template <class T> T reciprocal(T a) { return Real<T>{1} / a; }
template <class T> T root(T a) { return std::sqrt(Real<T>{a}); }
template <class T> T reciprocal_root(T a) { return static_cast<Real<T>>(1 / std::sqrt(double{a})); }
template <class T> T power(T a) { return static_cast<Real<T>>(std::exp2(double{a})); }
template <class T> T logarithm(T a) { return static_cast<Real<T>>(std::log2(double{a})); }
template <class T, T Function(T)> T kept_finite(T a) { return std::clamp(Function(a), -std::numeric_limits<T>::max(), std::numeric_limits<T>::max()); }
template <float Function(float)> float zero_for_infinity(float a) { const float r = Function(a); return std::isinf(r) ? std::copysign(0.0F, r) : r; }
// clang-format on

template <class T>
T fused(T a, T b, T c) {
  return std::fma(Real<T>{a}, Real<T>{b}, Real<T>{c});
}

// The commonest instruction of all would be a library call for each lane, since x86-64's baseline has no FMA.
#ifdef __x86_64__
[[gnu::target_clones("fma", "default")]]
#endif
void fuse_floats(const LaneInputs& in, LaneOutputs& __restrict out) {
  for (std::size_t first = 0; first < in.lanes; first += 32) {
    for (std::size_t i = 0; i < 32; ++i) {
      const auto source = [&](unsigned index) { return load_lane<float>(in.planes[index], first + i); };
      out.planes[0][first + i] = std::bit_cast<u32>(std::fma(source(0), source(1), source(2)));
    }
  }
  out.flags = 0;
}

constexpr LaneKernel float_fma{[](const LaneInputs& in, LaneOutputs& out) { fuse_floats(in, out); },
                               {LaneType::float32, LaneType::float32, LaneType::float32},
                               3,
                               LaneType::float32};

constexpr VectorRow fma_row(Opcode opcode, Layout layout = plain) { return {opcode, &float_fma, layout}; }

// `mad` rounds and flushes its product.
float unfused(float a, float b, float c) { return flush_denormal(a * b) + c; }
Half unfused_half(Controls controls, Half a, Half b, Half c) {
  const double product = from_half(to_half(a * b, controls.rounding, controls.saturate_half));
  return (std::abs(product) < 0x1p-14 ? std::copysign(0.0, product) : product) + c;
}

// In DirectX 9, zero times anything is zero.
float dx9_multiply(float a, float b) { return a == 0 || b == 0 ? 0 : a * b; }
float dx9_fused(float a, float b, float c) { return a == 0 || b == 0 ? c : fused(a, b, c); }
float dx9_unfused(float a, float b, float c) { return flush_denormal(dx9_multiply(a, b)) + c; }

float multiply_for_lighting(float a, float b, float c) {
  constexpr float lowest = std::numeric_limits<float>::lowest();
  return b > lowest && c > 0 ? dx9_multiply(a, b) : lowest;
}

template <float Function(float, float, float)>
Half narrowed(float a, float b, float c) {
  return double{Function(a, b, c)};
}

template <class T>
T fraction(T a) {
  const Real<T> below_one =
      1 - (std::is_same_v<T, Half> ? Real<T>{0x1p-11} : std::numeric_limits<Real<T>>::epsilon() / 2);
  return std::min(a - std::floor(Real<T>{a}), below_one);
}

template <class T>
T significand(T a) {
  int exponent = 0;
  return std::frexp(Real<T>{a}, &exponent);
}

template <class T, class I>
I exponent_of(T a) {
  int exponent = 0;
  if (std::isfinite(Real<T>{a})) std::frexp(Real<T>{a}, &exponent);
  return static_cast<I>(exponent);
}

/// The argument is in turns. Before GFX9, one beyond 256 turns counts as 0.
template <class T, bool Cosine>
T wave_of(Controls controls, T a) {
  const bool too_far = controls.generation < Generation::gfx9 && std::isfinite(double{a}) && std::abs(double{a}) > 256;
  double turns = too_far ? 0 : std::remainder(double{a}, 1);
  if (Cosine) turns = 0.25 - std::abs(turns);
  if (std::abs(turns) > 0.25) turns = std::copysign(0.5, turns) - turns;
  if (turns == 0 && a != 0) turns = 0;  // Only the sine of -0 is -0.
  return static_cast<Real<T>>(std::sin(2 * std::numbers::pi * turns));
}

enum class Pick : u8 { least, greatest };

/// -0 counts as less than +0.
template <Pick Which, class F>
F pick_number(F a, F b) {
  const bool less = a < b || (a == b && std::signbit(a));
  return less == (Which == Pick::least) ? a : b;
}

/// A number wins over NaN, except over a signalling one in IEEE mode.
template <class T, Pick Which>
T pick(Controls controls, T first, T second) {
  const Real<T> a = first;
  const Real<T> b = second;
  if (!std::isunordered(a, b)) return pick_number<Which>(a, b);
  if (controls.ieee && (is_signalling(a) || is_signalling(b))) return quieted(is_signalling(a) ? a : b);
  if (controls.generation >= Generation::gfx12 && std::isnan(a) && std::isnan(b)) return quieted(a);
  return std::isnan(b) ? a : b;
}

/// IEEE 754-2019's minimum and maximum, where NaN wins.
template <class T, Pick Which>
T pick_2019(Controls /*controls*/, T first, T second) {
  const Real<T> a = first;
  const Real<T> b = second;
  if (!std::isunordered(a, b)) return pick_number<Which>(a, b);
  return quieted(is_signalling(a) || (std::isnan(a) && !is_signalling(b)) ? a : b);
}

// clang-format off
template <class T> constexpr auto least = pick<T, Pick::least>;
template <class T> constexpr auto greatest = pick<T, Pick::greatest>;
template <class T> constexpr auto minimum = pick_2019<T, Pick::least>;
template <class T> constexpr auto maximum = pick_2019<T, Pick::greatest>;
template <class T, auto First, auto Then = First> T chain(Controls controls, T a, T b, T c) { return Then(controls, First(controls, a, b), c); }
// clang-format on

/// Without a NaN among the lanes, which is usual, the host can compare them all at once.
template <Pick Which>
void pick_floats(const LaneInputs& in, LaneOutputs& __restrict out) {
  u32 unordered = 0;
  for (std::size_t first = 0; first < in.lanes; first += 32) {
    for (std::size_t i = 0; i < 32; ++i) {
      const u32 a = in.planes[0][0][first + i];
      const u32 b = in.planes[1][0][first + i];
      const auto rank = [](u32 bits) {
        return static_cast<i32>(bits ^ (static_cast<u32>(static_cast<i32>(bits) >> 31) >> 1U));
      };
      const auto is_nan = [](u32 bits) { return static_cast<u32>(static_cast<i32>(bits & 0x7fffffffU) > 0x7f800000); };
      out.planes[0][first + i] = (Which == Pick::least ? rank(a) < rank(b) : rank(a) > rank(b)) ? a : b;
      unordered |= is_nan(a) | is_nan(b);
    }
  }
  out.flags = 0;
  if (unordered != 0) kernel_of<pick<float, Which>>(pick<float, Which>)->run(in, out);
}

template <Pick Which>
constexpr LaneKernel float_pick{pick_floats<Which>, {LaneType::float32, LaneType::float32}, 2, LaneType::float32};

template <Pick Which>
constexpr VectorRow pick_row(Opcode opcode, Layout layout = plain) {
  return {opcode, &float_pick<Which>, layout, by_input_mode};
}

template <class T>
T median(Controls controls, T a, T b, T c) {
  if (std::isunordered(Real<T>{a}, Real<T>{b}) || std::isnan(Real<T>{c})) return chain<T, least<T>>(controls, a, b, c);
  const Real<T> top = chain<T, greatest<T>>(controls, a, b, c);
  return greatest<T>(controls, top == a ? b : a, top == a || top == b ? c : b);
}

/// A direction's cube map face, its two coordinates there, and twice its major axis.
template <unsigned Which>
float cube(float x, float y, float z) {
  using Face = std::array<float, 4>;
  if (std::abs(z) >= std::abs(x) && std::abs(z) >= std::abs(y))
    return (z < 0 ? Face{5, -x, -y, 2 * z} : Face{4, x, -y, 2 * z})[Which];
  if (std::abs(y) >= std::abs(x)) return (y < 0 ? Face{3, x, -z, 2 * y} : Face{2, x, z, 2 * y})[Which];
  return (x < 0 ? Face{1, z, -y, 2 * x} : Face{0, -z, -y, 2 * x})[Which];
}

Half fix_up_half(Half quotient, Half denominator, Half numerator) {
  return fix_up_quotient<double>(quotient, denominator, numerator);
}

template <class Sum>
Sum dot2(Half a0, Half a1, Half b0, Half b1, Sum c) {
  return static_cast<Real<Sum>>(a0 * b0 + a1 * b1 + c);
}

float dot2_bfloat(u16 a0, u16 a1, u16 b0, u16 b1, float c) {
  const auto read = [](u16 bits) { return double{flush_denormal(from_bfloat(bits))}; };
  return flush_denormal(static_cast<float>(read(a0) * read(b0) + read(a1) * read(b1) + flush_denormal(c)));
}

template <const SmallFloat& A, const SmallFloat& B>
float dot4(u32 a, u32 b, float c) {
  double sum = c;
  for (unsigned i = 0; i < 32; i += 8) sum += A.decode(field(a, i, 8)) * B.decode(field(b, i, 8));
  return static_cast<float>(sum);
}

// clang-format off
constexpr auto float_table = std::to_array<VectorRow>({
    // Sums and products.
    row<add<Half>>(v_add_f16),              row<add<float>>(v_add_f32),              row<add<double>>(v_add_f64),
    row<add<Half>>(v_pk_add_f16, packed),   row<add<float>>(v_pk_add_f32, packed),
    row<add<Half>>(s_add_f16, scalar),      row<add<float>>(s_add_f32, scalar),
    row<subtract<Half>>(v_sub_f16),         row<subtract<float>>(v_sub_f32),
    row<subtract<Half>>(s_sub_f16, scalar), row<subtract<float>>(s_sub_f32, scalar),
    row<subtract_reversed<Half>>(v_subrev_f16), row<subtract_reversed<float>>(v_subrev_f32),
    row<multiply<Half>>(v_mul_f16),         row<multiply<float>>(v_mul_f32),         row<multiply<double>>(v_mul_f64),
    row<multiply<Half>>(v_pk_mul_f16, packed), row<multiply<float>>(v_pk_mul_f32, packed),
    row<multiply<Half>>(s_mul_f16, scalar), row<multiply<float>>(s_mul_f32, scalar),
    row<dx9_multiply>(v_mul_dx9_zero_f32),  row<multiply_for_lighting>(v_mullit_f32),

    // Multiply and add.
    row<fused<Half>>(v_fma_f16),            fma_row(v_fma_f32),                      row<fused<double>>(v_fma_f64),
    row<fused<Half>>(v_fmac_f16),           fma_row(v_fmac_f32),                     row<fused<double>>(v_fmac_f64),
    row<fused<Half>>(v_fmaak_f16),          fma_row(v_fmaak_f32),                    fma_row(s_fmaak_f32, scalar),
    row<fused<Half>>(v_fmamk_f16),          fma_row(v_fmamk_f32),                    fma_row(s_fmamk_f32, scalar),
    row<fused<Half>>(v_pk_fma_f16, packed), fma_row(v_pk_fma_f32, packed),           row<fused<Half>>(v_pk_fmac_f16, packed),
    row<fused<Half>>(s_fmac_f16, scalar),   fma_row(s_fmac_f32, scalar),             row<fused<Half>>(v_fma_legacy_f16),
    row<dx9_fused>(v_fma_dx9_zero_f32),     row<dx9_fused>(v_fmac_dx9_zero_f32),
    row<unfused_half>(v_mad_f16, flushed),   row<unfused>(v_mad_f32, flushed),       row<dx9_unfused>(v_mad_legacy_f32, flushed),
    row<unfused_half>(v_mac_f16, flushed),   row<unfused>(v_mac_f32, flushed),       row<dx9_unfused>(v_mac_legacy_f32, flushed),
    row<unfused_half>(v_madak_f16, flushed), row<unfused>(v_madak_f32, flushed),     row<unfused_half>(v_mad_legacy_f16, flushed),
    row<unfused_half>(v_madmk_f16, flushed), row<unfused>(v_madmk_f32, flushed),
    fma_row(v_fma_mix_f32, mix),                             row<unfused>(v_mad_mix_f32, mix, flushed),
    row<narrowed<fused<float>>>(v_fma_mixlo_f16, mix),       row<narrowed<unfused>>(v_mad_mixlo_f16, mix),
    row<narrowed<fused<float>>>(v_fma_mixhi_f16, mix_high),  row<narrowed<unfused>>(v_mad_mixhi_f16, mix_high),
    row<dot2<float>>(v_dot2_f32_f16, pairs), row<dot2<float>>(v_dot2acc_f32_f16, pairs), row<dot2<Half>>(v_dot2_f16_f16, pairs, kept),
    row<dot2_bfloat>(v_dot2_f32_bf16, pairs), row<dot2_bfloat>(v_dot2acc_f32_bf16, pairs), row<dot2_bfloat>(v_dot2c_f32_bf16, pairs),
    row<[](u16 a0, u16 a1, u16 b0, u16 b1, u16 c) { return to_bfloat(dot2_bfloat(a0, a1, b0, b1, from_bfloat(c))); }>(v_dot2_bf16_bf16, pairs),
    row<dot4<e4m3, e4m3>>(v_dot4_f32_fp8_fp8), row<dot4<e4m3, e5m2>>(v_dot4_f32_fp8_bf8),
    row<dot4<e5m2, e4m3>>(v_dot4_f32_bf8_fp8), row<dot4<e5m2, e5m2>>(v_dot4_f32_bf8_bf8),

    // Whole numbers and exponents.
    row<truncate<Half>>(v_trunc_f16),       row<truncate<float>>(v_trunc_f32),       row<truncate<double>>(v_trunc_f64),
    row<ceiling<Half>>(v_ceil_f16),         row<ceiling<float>>(v_ceil_f32),         row<ceiling<double>>(v_ceil_f64),
    row<floor<Half>>(v_floor_f16),          row<floor<float>>(v_floor_f32),          row<floor<double>>(v_floor_f64),
    row<nearest<Half>>(v_rndne_f16),        row<nearest<float>>(v_rndne_f32),        row<nearest<double>>(v_rndne_f64),
    row<truncate<Half>>(s_trunc_f16, scalar), row<truncate<float>>(s_trunc_f32, scalar),
    row<ceiling<Half>>(s_ceil_f16, scalar),   row<ceiling<float>>(s_ceil_f32, scalar),
    row<floor<Half>>(s_floor_f16, scalar),    row<floor<float>>(s_floor_f32, scalar),
    row<nearest<Half>>(s_rndne_f16, scalar),  row<nearest<float>>(s_rndne_f32, scalar),
    row<fraction<Half>>(v_fract_f16),       row<fraction<float>>(v_fract_f32),       row<fraction<double>>(v_fract_f64),
    row<scale<Half, i16>>(v_ldexp_f16),     row<scale<float, i32>>(v_ldexp_f32),     row<scale<double, i32>>(v_ldexp_f64),
    row<significand<Half>>(v_frexp_mant_f16),   row<exponent_of<Half, i16>>(v_frexp_exp_i16_f16),
    row<significand<float>>(v_frexp_mant_f32),  row<exponent_of<float, i32>>(v_frexp_exp_i32_f32),
    row<significand<double>>(v_frexp_mant_f64), row<exponent_of<double, i32>>(v_frexp_exp_i32_f64),

    // Transcendentals.
    row<reciprocal<Half>>(v_rcp_f16),       row<reciprocal<float>>(v_rcp_f32, flushed),      row<reciprocal<double>>(v_rcp_f64),
    row<root<Half>>(v_sqrt_f16),            row<root<float>>(v_sqrt_f32, flushed),           row<root<double>>(v_sqrt_f64),
    row<reciprocal_root<Half>>(v_rsq_f16),  row<reciprocal_root<float>>(v_rsq_f32, flushed), row<reciprocal_root<double>>(v_rsq_f64),
    row<power<Half>>(v_exp_f16),            row<power<float>>(v_exp_f32, flushed),           row<power<float>>(v_exp_legacy_f32, flushed),
    row<logarithm<Half>>(v_log_f16),        row<logarithm<float>>(v_log_f32, flushed),       row<logarithm<float>>(v_log_legacy_f32, flushed),
    row<wave_of<Half, false>>(v_sin_f16),   row<wave_of<float, false>>(v_sin_f32),
    row<wave_of<Half, true>>(v_cos_f16),    row<wave_of<float, true>>(v_cos_f32),
    row<reciprocal<float>>(v_rcp_iflag_f32, flushed),
    row<reciprocal<Half>>(v_s_rcp_f16, scalar),      row<reciprocal<float>>(v_s_rcp_f32, scalar, flushed),
    row<root<Half>>(v_s_sqrt_f16, scalar),           row<root<float>>(v_s_sqrt_f32, scalar, flushed),
    row<reciprocal_root<Half>>(v_s_rsq_f16, scalar), row<reciprocal_root<float>>(v_s_rsq_f32, scalar, flushed),
    row<power<Half>>(v_s_exp_f16, scalar),           row<power<float>>(v_s_exp_f32, scalar, flushed),
    row<logarithm<Half>>(v_s_log_f16, scalar),       row<logarithm<float>>(v_s_log_f32, scalar, flushed),
    row<kept_finite<float, reciprocal>>(v_rcp_clamp_f32, flushed),      row<kept_finite<double, reciprocal>>(v_rcp_clamp_f64),
    row<kept_finite<float, reciprocal_root>>(v_rsq_clamp_f32, flushed), row<kept_finite<double, reciprocal_root>>(v_rsq_clamp_f64),
    row<kept_finite<float, logarithm>>(v_log_clamp_f32, flushed),
    row<zero_for_infinity<reciprocal>>(v_rcp_legacy_f32, flushed),      row<zero_for_infinity<reciprocal_root>>(v_rsq_legacy_f32, flushed),

    // Division and range reduction.
    row<scale_for_division<float>>(v_div_scale_f32),          row<scale_for_division<double>>(v_div_scale_f64),
    row<finish_division<float>>(v_div_fmas_f32, inputs_kept), row<finish_division<double>>(v_div_fmas_f64, inputs_kept),
    row<fix_up_quotient<float>>(v_div_fixup_f32),             row<fix_up_quotient<double>>(v_div_fixup_f64),
    row<fix_up_half>(v_div_fixup_f16),                        row<fix_up_half>(v_div_fixup_legacy_f16),
    row<two_over_pi_segment>(v_trig_preop_f64),

    // Order.
    row<least<Half>>(v_min_f16, by_input_mode),              row<greatest<Half>>(v_max_f16, by_input_mode),
    pick_row<Pick::least>(v_min_f32),                        pick_row<Pick::greatest>(v_max_f32),
    row<least<double>>(v_min_f64, by_input_mode),            row<greatest<double>>(v_max_f64, by_input_mode),
    row<least<Half>>(v_pk_min_f16, packed, by_input_mode),   row<greatest<Half>>(v_pk_max_f16, packed, by_input_mode),
    row<least<Half>>(s_min_f16, scalar, by_input_mode),      row<greatest<Half>>(s_max_f16, scalar, by_input_mode),
    pick_row<Pick::least>(s_min_f32, scalar),                pick_row<Pick::greatest>(s_max_f32, scalar),
    row<chain<Half, least<Half>>>(v_min3_f16, by_input_mode),   row<chain<Half, greatest<Half>>>(v_max3_f16, by_input_mode),
    row<chain<float, least<float>>>(v_min3_f32, by_input_mode), row<chain<float, greatest<float>>>(v_max3_f32, by_input_mode),
    row<median<Half>>(v_med3_f16, by_input_mode),            row<median<float>>(v_med3_f32, by_input_mode),
    row<chain<Half, least<Half>, greatest<Half>>>(v_minmax_f16, by_input_mode),
    row<chain<Half, greatest<Half>, least<Half>>>(v_maxmin_f16, by_input_mode),
    row<chain<float, least<float>, greatest<float>>>(v_minmax_f32, by_input_mode),
    row<chain<float, greatest<float>, least<float>>>(v_maxmin_f32, by_input_mode),
    row<minimum<Half>>(v_minimum_f16, by_input_mode),            row<maximum<Half>>(v_maximum_f16, by_input_mode),
    row<minimum<float>>(v_minimum_f32, by_input_mode),           row<maximum<float>>(v_maximum_f32, by_input_mode),
    row<minimum<double>>(v_minimum_f64, by_input_mode),          row<maximum<double>>(v_maximum_f64, by_input_mode),
    row<minimum<Half>>(v_pk_minimum_f16, packed, by_input_mode), row<maximum<Half>>(v_pk_maximum_f16, packed, by_input_mode),
    row<minimum<Half>>(s_minimum_f16, scalar, by_input_mode),    row<maximum<Half>>(s_maximum_f16, scalar, by_input_mode),
    row<minimum<float>>(s_minimum_f32, scalar, by_input_mode),   row<maximum<float>>(s_maximum_f32, scalar, by_input_mode),
    row<chain<Half, minimum<Half>>>(v_minimum3_f16, by_input_mode),   row<chain<Half, maximum<Half>>>(v_maximum3_f16, by_input_mode),
    row<chain<float, minimum<float>>>(v_minimum3_f32, by_input_mode), row<chain<float, maximum<float>>>(v_maximum3_f32, by_input_mode),
    row<chain<Half, minimum<Half>>>(v_pk_minimum3_f16, packed, by_input_mode),
    row<chain<Half, maximum<Half>>>(v_pk_maximum3_f16, packed, by_input_mode),
    row<chain<Half, minimum<Half>, maximum<Half>>>(v_minimummaximum_f16, by_input_mode),
    row<chain<Half, maximum<Half>, minimum<Half>>>(v_maximumminimum_f16, by_input_mode),
    row<chain<float, minimum<float>, maximum<float>>>(v_minimummaximum_f32, by_input_mode),
    row<chain<float, maximum<float>, minimum<float>>>(v_maximumminimum_f32, by_input_mode),
    row<[](float a, float b) { return a < b ? a : b; }>(v_min_legacy_f32, kept),
    row<[](float a, float b) { return a >= b ? a : b; }>(v_max_legacy_f32, kept),

    row<cube<0>>(v_cubeid_f32), row<cube<1>>(v_cubesc_f32), row<cube<2>>(v_cubetc_f32), row<cube<3>>(v_cubema_f32),
});
// clang-format on

}  // namespace

std::span<const VectorRow> float_rows() { return float_table; }

}  // namespace gpuir::sim::amd::detail
