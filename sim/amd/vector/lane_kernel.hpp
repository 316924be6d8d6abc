#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <span>
#include <type_traits>
#include <utility>

#include "gpuir/amd/opcode.hpp"
#include "gpuir/sim/amd/machine/common.hpp"

// A row of the vector ALU's tables is an opcode and a function of one lane's values. The function's parameter and
// result types say how its operands are read and written; modifiers, masks and float modes are applied around it.
namespace gpuir::sim::amd::detail {

/// A 16-bit float, held exactly. Arithmetic is done in double, and rounded once when the result is written.
struct Half {
  double value = 0;

  Half() = default;
  Half(double exact) : value(exact) {}
  operator double() const { return value; }
};

/// An exact integer result, which wraps to `T` or, with the clamp bit, saturates.
template <class T>
struct Saturating {
  i64 exact;
};

/// A result with one more bit for a lane mask, such as a carry.
template <class T>
struct Flagged {
  T value;
  bool flag;
};

/// A lane's bit of a lane mask, as all ones or all zeros. Unlike a `bool`, it lets the host use its vectors.
enum class LaneBit : u32 {};

/// As a function's last parameter, the lane's own number.
enum class LaneNumber : u32 {};

/// What a function may ask for, as its first parameter, beside its operands.
struct LaneControls {
  Rounding rounding = Rounding::nearest_even;
  bool ieee = false;
  bool clamp = false;
  bool saturate_half = false;
  Generation generation{};
  /// The condition of a compare, the truth table of `v_bitop3`, or for `Layout::signs` a bit for each signed source.
  u8 parameter = 0;
};

inline constexpr unsigned max_sources = 5;

struct LaneInputs {
  std::array<std::array<const u32*, 2>, max_sources> planes;  ///< The low and the high dword of each source.
  unsigned lanes;
  LaneControls controls;
};

struct LaneOutputs {
  std::array<Plane, 2> planes;
  u64 flags;
};

enum class LaneType : u8 { none, flag, int16, int32, int64, float16, float32, float64 };

constexpr bool is_float(LaneType type) { return type >= LaneType::float16; }
constexpr unsigned width_of(LaneType type) {
  constexpr std::array<u8, 8> widths{0, 1, 16, 32, 64, 16, 32, 64};
  return widths[static_cast<unsigned>(type)];
}

constexpr unsigned dwords_of(LaneType type) { return width_of(type) == 64 ? 2 : 1; }
/// These two are in the value's last dword.
constexpr u32 sign_bit_of(LaneType type) { return 1U << (width_of(type) - 1) % 32; }
constexpr u32 exponent_bits_of(LaneType type) {
  return type == LaneType::float16 ? 0x7c00U : type == LaneType::float32 ? 0x7f800000U : 0x7ff00000U;
}

/// One function, looped over the lanes.
struct LaneKernel {
  void (*run)(const LaneInputs&, LaneOutputs&) = nullptr;
  std::array<LaneType, max_sources> sources{};
  u8 source_count = 0;
  LaneType result = LaneType::none;  ///< `none` for a compare, which gives only flags.
  bool saturates = false;
};

/// How an instruction's operands map to the function's parameters.
enum class Layout : u8 {
  plain,
  packed,    ///< The function runs once for each half.
  pairs,     ///< The first two operands give two 16-bit parameters each.
  quad,      ///< The function runs once for each half of a result and a last operand of four dwords.
  signs,     ///< `neg` marks an operand's elements as signed.
  scalar,    ///< Scalars in, a scalar out, whatever `exec` holds.
  mix,       ///< Each float operand may be a half instead.
  mix_high,  ///< The same, and the result goes to the high half.
};

enum class Denormals : u8 { by_mode, flushed, kept, inputs_kept, by_input_mode };

struct VectorRow {
  Opcode opcode{};
  const LaneKernel* kernel = nullptr;
  Layout layout = Layout::plain;
  Denormals denormals = Denormals::by_mode;
  u8 parameter = 0;
};

std::span<const VectorRow> integer_rows();
std::span<const VectorRow> float_rows();
std::span<const VectorRow> conversion_rows();
/// Has no kernel unless `opcode` is a vector compare, or a scalar one of floats.
VectorRow compare_row(Opcode opcode);

template <class T>
constexpr LaneType lane_type(std::type_identity<T> /*type*/ = {}) {
  using enum LaneType;
  if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, LaneBit>) return flag;
  if constexpr (std::is_same_v<T, Half>) return float16;
  if constexpr (std::is_floating_point_v<T>) return sizeof(T) == 4 ? float32 : float64;
  return sizeof(T) == 2 ? int16 : sizeof(T) == 4 ? int32 : int64;
}
template <class T>
constexpr LaneType lane_type(std::type_identity<Saturating<T>> /*type*/) {
  return lane_type<T>();
}
template <class T>
constexpr LaneType lane_type(std::type_identity<Flagged<T>> /*type*/) {
  return lane_type(std::type_identity<T>{});
}

template <class T>
inline constexpr bool is_saturating = false;
template <class T>
inline constexpr bool is_saturating<Saturating<T>> = true;
template <class T>
inline constexpr bool is_saturating<Flagged<T>> = is_saturating<T>;

template <class T>
T load_lane(const std::array<const u32*, 2>& planes, std::size_t lane) {
  if constexpr (std::is_same_v<T, LaneNumber>) {
    return static_cast<LaneNumber>(lane);
  } else if constexpr (std::is_same_v<T, Half>) {
    return from_half(static_cast<u16>(planes[0][lane]));
  } else if constexpr (sizeof(T) == 8) {
    return std::bit_cast<T>(join(planes[0][lane], planes[1][lane]));
  } else if constexpr (sizeof(T) == 4) {
    return std::bit_cast<T>(planes[0][lane]);
  } else {
    return static_cast<T>(planes[0][lane]);
  }
}

/// Writes a lane's result, and returns its flag.
template <class T>
bool store_lane(T value, const LaneControls& controls, LaneOutputs& out, std::size_t lane) {
  if constexpr (std::is_same_v<T, bool>) {
    return value;
  } else if constexpr (std::is_same_v<T, Half>) {
    out.planes[0][lane] = to_half(value, controls.rounding, controls.saturate_half);
  } else if constexpr (sizeof(T) == 8) {
    out.planes[0][lane] = static_cast<u32>(std::bit_cast<u64>(value));
    out.planes[1][lane] = static_cast<u32>(std::bit_cast<u64>(value) >> 32U);
  } else if constexpr (sizeof(T) == 4) {
    out.planes[0][lane] = std::bit_cast<u32>(value);
  } else {
    out.planes[0][lane] = static_cast<u16>(value);
  }
  return false;
}
template <class T>
bool store_lane(Saturating<T> value, const LaneControls& controls, LaneOutputs& out, std::size_t lane) {
  using Limits = std::numeric_limits<T>;
  const i64 kept = controls.clamp ? std::clamp<i64>(value.exact, Limits::min(), Limits::max()) : value.exact;
  return store_lane(static_cast<T>(kept), controls, out, lane);
}
template <class T>
bool store_lane(Flagged<T> result, const LaneControls& controls, LaneOutputs& out, std::size_t lane) {
  store_lane(result.value, controls, out, lane);
  return result.flag;
}

template <auto Function, bool TakesControls, class Result, class... Sources>
struct LaneLoop {
  template <std::size_t... I>
  static Result call(const LaneInputs& in, std::size_t lane, std::index_sequence<I...> /*sources*/) {
    if constexpr (TakesControls) {
      return Function(in.controls, load_lane<Sources>(in.planes[I], lane)...);
    } else {
      return Function(load_lane<Sources>(in.planes[I], lane)...);
    }
  }

  // A fixed inner count, `__restrict` and a constant `Clamp` let the host's compiler use its own vectors.
  template <bool Clamp>
  static void run_with(const LaneInputs& in, LaneOutputs& __restrict out) {
    LaneControls controls = in.controls;
    controls.clamp = Clamp;
    out.flags = 0;
    for (std::size_t first = 0; first < in.lanes; first += 32) {
      u32 flags = 0;
      for (std::size_t i = 0; i < 32; ++i) {
        const bool flag =
            store_lane(call(in, first + i, std::index_sequence_for<Sources...>{}), controls, out, first + i);
        flags |= lane_bits[i] & -u32{flag};
      }
      out.flags |= u64{flags} << first;
    }
  }

  static void run(const LaneInputs& in, LaneOutputs& out) {
    if constexpr (is_saturating<Result>) {
      if (in.controls.clamp) return run_with<true>(in, out);
    }
    run_with<false>(in, out);
  }

  static constexpr LaneKernel kernel{
      run,
      {lane_type<Sources>()...},
      sizeof...(Sources),
      std::is_same_v<Result, bool> ? LaneType::none : lane_type(std::type_identity<Result>{}),
      is_saturating<Result>};
};

template <auto Function, class Result, class... Sources>
constexpr const LaneKernel* kernel_of(Result (* /*signature*/)(Sources...)) {
  return &LaneLoop<Function, false, Result, Sources...>::kernel;
}
template <auto Function, class Result, class... Sources>
constexpr const LaneKernel* kernel_of(Result (* /*signature*/)(const LaneControls&, Sources...)) {
  return &LaneLoop<Function, true, Result, Sources...>::kernel;
}

template <auto Function>
constexpr VectorRow row(Opcode opcode, Layout layout = Layout::plain, Denormals denormals = Denormals::by_mode) {
  return {opcode, kernel_of<Function>(+Function), layout, denormals};
}
template <auto Function>
constexpr VectorRow row(Opcode opcode, Denormals denormals) {
  return row<Function>(opcode, Layout::plain, denormals);
}

}  // namespace gpuir::sim::amd::detail
