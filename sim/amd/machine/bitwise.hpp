#pragma once

#include "gpuir/sim/amd/machine/common.hpp"

// Operations that the scalar and the vector tables share.
namespace gpuir::sim::amd::detail {

// clang-format off
template <class T> T copy(T a) { return a; }
template <class T> T invert(T a) { return ~a; }
template <class T> T both(T a, T b) { return a & b; }
template <class T> T either(T a, T b) { return a | b; }
template <class T> T differ(T a, T b) { return a ^ b; }
template <class T> T agree(T a, T b) { return ~(a ^ b); }
template <class T> T shift_left(T a, u32 b) { return a << (b % bits_in<T>); }
template <class T> T shift_right(T a, u32 b) { return a >> (b % bits_in<T>); }
template <class T> T make_mask(u32 a, u32 b) { return static_cast<T>(low_bits(a % bits_in<T>) << (b % bits_in<T>)); }
template <class T> T high_product(T a, T b) { return static_cast<T>(static_cast<u64>(a) * static_cast<u64>(b) >> 32U); }
// clang-format on

}  // namespace gpuir::sim::amd::detail
