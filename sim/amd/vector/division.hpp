#pragma once

#include "gpuir/sim/amd/vector/lane_kernel.hpp"

// The helpers of correctly rounded division, for float and double, and of range reduction.
namespace gpuir::sim::amd::detail {

/// Scales `value`, which is the numerator or the denominator, so that refining the quotient meets no denormal.
/// The flag says that the quotient must be scaled back.
template <class F>
Flagged<F> scale_for_division(F value, F denominator, F numerator);

/// The last step, which scales back.
template <class F>
F finish_division(F a, F b, F quotient, bool scaled);

/// Gives the special cases and the sign.
template <class F>
F fix_up_quotient(F quotient, F denominator, F numerator);

/// The 53 bits of 2/pi that `segment` picks among those that matter for an argument as large as `x`.
double two_over_pi_segment(double x, u32 segment);

}  // namespace gpuir::sim::amd::detail
