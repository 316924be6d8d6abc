#pragma once

#include <array>
#include <optional>
#include <vector>

#include "gpuir/sim/amd/machine/step.hpp"
#include "gpuir/sim/amd/vector/lane_kernel.hpp"

// Every encoding of a vector ALU instruction comes down to one or two parts, each a lane kernel with places to read and
// to write. All parts read before any writes, which gives VOPD, packed math and swaps their meaning.
namespace gpuir::sim::amd::detail {

/// Some bits of a register, or of a constant.
struct Place {
  u16 vector = 0;  ///< The `Register::index` of a vector register, or 0 if `scalar` is meant.
  Scalar scalar{};
  u8 shift = 0;
  u8 width = 32;  ///< Within one dword.
  bool sign_extends = false;
};

struct Source : Place {
  LaneType type = LaneType::int32;
  bool widens_half = false;
  bool absolute = false;
  bool negates = false;
  u8 index_bit = 0;  ///< The bit of `m0` that enables GPR indexing for it.
};

struct Destination : Place {
  bool keeps_rest = false;  ///< Of the dword. Otherwise it becomes zeros, or the sign.
};

struct Part {
  VectorRow row;
  std::array<Source, max_sources> sources{};
  Destination destination{};
  std::array<Scalar, 2> flag_destinations{};
  bool clamp = false;
  Omod omod = Omod::none;

  [[nodiscard]] bool flushes_input(LaneType type, Mode mode) const {
    if (!is_float(type) || row.denormals == Denormals::kept || row.denormals == Denormals::inputs_kept) return false;
    return row.denormals == Denormals::flushed || !mode.keeps_denormal_inputs(type == LaneType::float32);
  }

  [[nodiscard]] bool flushes_result(Mode mode) const {
    const LaneType type = row.kernel->result;
    if (!is_float(type) || row.denormals == Denormals::kept || row.denormals == Denormals::by_input_mode) return false;
    return row.denormals == Denormals::flushed || !mode.keeps_denormal_results(type == LaneType::float32);
  }

  [[nodiscard]] LaneControls controls(Mode mode, Generation generation) const {
    const LaneType type = row.kernel->result;
    return {is_float(type) ? mode.rounding(type == LaneType::float32) : Rounding::nearest_even,
            bit(mode.bits, Mode::ieee_bit),
            clamp,
            bit(mode.bits, Mode::fp16_overflow_bit),
            generation,
            row.parameter};
  }
};

/// DPP: where each lane finds its first source.
struct Shuffle {
  std::array<u8, max_lanes> from{};  ///< `no_lane` if out of range.
  u64 enabled = ~u64{0};
  bool zero_if_invalid = false;  ///< Otherwise such a lane is disabled.
  bool fetch_inactive = false;
  bool is_derivative = false;  ///< Within the quads of a fragment wave, where an inactive lane's value is undefined.
};

/// A field of `m0` that is added to a register number.
struct Relative {
  u8 offset = 0;
  u8 width = 0;
};

struct Plan {
  std::vector<Part> parts;
  std::optional<Shuffle> shuffle;
  Relative relative_source, relative_destination;
};

using Planes = std::array<Plane, 2>;

void flush_denormals(Planes& planes, LaneType type, unsigned lanes);

/// Handles every case.
void execute(const Plan& plan, Wave& wave);

/// Takes a shortcut where it can, and otherwise calls `execute`.
Action make_action(Plan plan);

}  // namespace gpuir::sim::amd::detail
