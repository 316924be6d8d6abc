// Most vector instructions read whole registers whose bits are all defined, and round to nearest. They are run here,
// with all that depends only on the instruction and the float mode worked out beforehand.
#include <algorithm>
#include <utility>

#include "gpuir/sim/amd/vector/plan.hpp"

namespace gpuir::sim::amd::detail {
namespace {

bool is_plain(const Part& part) {
  const LaneKernel& kernel = *part.row.kernel;
  const auto is_whole = [](const Source& source) { return source.width == 32 && source.shift == 0; };
  return part.row.layout != Layout::scalar && std::all_of(part.sources.begin(), part.sources.end(), is_whole) &&
         part.destination.width == 32 && part.omod == Omod::none && !(part.clamp && is_float(kernel.result));
}

/// Abs, neg and the flushing of denormals, on a value's last dword.
struct Adjustment {
  u32 kept = ~0U;
  u32 flipped = 0;
  u32 exponent = 0;
  u32 kept_of_denormal = ~0U;

  [[nodiscard]] bool is_needed() const { return (kept & kept_of_denormal) != ~0U || flipped != 0; }
  u32 operator()(u32 bits) const {
    return ((bits & kept) ^ flipped) & ((bits & exponent) != 0 ? ~0U : kept_of_denormal);
  }
};

void adjust(Adjustment adjustment, const Plane& from, Plane& __restrict to, unsigned lanes) {
  for_each_lane(lanes, [&](std::size_t i) { to[i] = adjustment(from[i]); });
}

class PlainPart {
 public:
  /// Returns whether the shortcut holds in this mode.
  bool specialise(const Part& part, Mode mode, const Machine& machine) {
    kernel_ = part.row.kernel;
    inputs_.lanes = machine.lanes;
    inputs_.controls = part.controls(mode, machine.target.generation);
    flushes_result_ = part.flushes_result(mode);
    vectors_.clear();
    scalars_.clear();
    for (unsigned i = 0; i < kernel_->source_count; ++i) {
      const Source& source = part.sources[i];
      const bool flushes = part.flushes_input(source.type, mode);
      if (flushes && source.type == LaneType::float64) return false;
      const u32 sign = sign_bit_of(source.type);
      const Adjustment adjustment{source.absolute ? ~sign : ~0U, source.negates ? sign : 0,
                                  exponent_bits_of(source.type), flushes ? sign : ~0U};
      for (unsigned dword = 0; dword < dwords_of(source.type); ++dword) {
        const Input input{i, dword, dword + 1 == dwords_of(source.type) ? adjustment : Adjustment{}};
        if (source.vector != 0) {
          vectors_.push_back({input, source.vector + dword, input.adjustment.is_needed()});
        } else {
          scalars_.push_back({input, source.scalar, source.type == LaneType::flag});
          scalars_.back().spread(0);
        }
      }
    }
    return inputs_.controls.rounding == Rounding::nearest_even;
  }

  /// Returns false, with nothing done, if an input has undefined bits.
  bool compute(Wave& wave, u64 active, LaneOutputs& outputs) {
    std::array<Plane, max_sources> adjusted;
    for (const VectorInput& input : vectors_) {
      const VectorRegister& source = wave.vector(input.index);
      if ((source.undefined_lanes & active) != 0) return false;
      if (input.is_adjusted) adjust(input.adjustment, source.values, adjusted[input.source], inputs_.lanes);
      inputs_.planes[input.source][input.dword] = (input.is_adjusted ? adjusted[input.source] : source.values).data();
    }
    for (ScalarInput& input : scalars_) {
      const Bits64 bits = wave.read(input.scalar);
      if (bits.undefined != 0) return false;
      if (bits.value != input.bits) input.spread(bits.value);
      inputs_.planes[input.source][input.dword] = input.plane.data();
    }
    kernel_->run(inputs_, outputs);
    if (flushes_result_) flush_denormals(outputs.planes, kernel_->result, inputs_.lanes);
    return true;
  }

  void commit(const Part& part, Wave& wave, u64 active, const LaneOutputs& outputs) const {
    for (const Scalar& destination : part.flag_destinations) wave.write(destination, {outputs.flags & active});
    if (kernel_->result == LaneType::none) return;
    wave.write_vector(part.destination.vector, outputs.planes[0], nullptr, active);
    if (dwords_of(kernel_->result) == 2)
      wave.write_vector(part.destination.vector + 1U, outputs.planes[1], nullptr, active);
  }

 private:
  struct Input {
    unsigned source;
    unsigned dword;
    Adjustment adjustment;
  };

  struct VectorInput : Input {
    unsigned index;
    bool is_adjusted;
  };

  /// A scalar seldom changes between two runs of an instruction, so its copies for the lanes are kept.
  struct ScalarInput : Input {
    Scalar scalar;
    bool is_mask;
    u64 bits = 0;
    Plane plane{};

    void spread(u64 value) {
      bits = value;
      if (is_mask) {
        plane = expand_mask(value);
      } else {
        plane.fill(adjustment(static_cast<u32>(value >> (32 * dword))));
      }
    }
  };

  const LaneKernel* kernel_ = nullptr;
  std::vector<VectorInput> vectors_;
  std::vector<ScalarInput> scalars_;
  LaneInputs inputs_{};
  bool flushes_result_ = false;
};

class PlainAction {
 public:
  explicit PlainAction(Plan plan) : plan_(std::move(plan)), has_second_(plan_.parts.size() > 1) {}

  void operator()(Wave& wave) {
    if (mode_ != wave.mode.bits) specialise(wave);
    const u64 active = wave.exec();
    std::array<LaneOutputs, 2> outputs;
    if (!holds_ || !first_.compute(wave, active, outputs[0]) ||
        (has_second_ && !second_.compute(wave, active, outputs[1]))) {
      return execute(plan_, wave);
    }
    if (has_second_) second_.commit(plan_.parts.back(), wave, active, outputs[1]);
    first_.commit(plan_.parts.front(), wave, active, outputs[0]);
  }

 private:
  void specialise(const Wave& wave) {
    mode_ = wave.mode.bits;
    holds_ = !bit(mode_, Mode::gpr_index_bit) && first_.specialise(plan_.parts.front(), wave.mode, wave.machine) &&
             (!has_second_ || second_.specialise(plan_.parts.back(), wave.mode, wave.machine));
  }

  Plan plan_;
  bool has_second_;
  u64 mode_ = ~u64{0};  // No mode at first.
  bool holds_ = false;
  PlainPart first_, second_;
};

}  // namespace

Action make_action(Plan plan) {
  const bool is_relative = plan.relative_source.width != 0 || plan.relative_destination.width != 0;
  if (!is_relative && !plan.shuffle && std::all_of(plan.parts.begin(), plan.parts.end(), is_plain)) {
    return PlainAction{std::move(plan)};
  }
  return [plan = std::move(plan)](Wave& wave) { execute(plan, wave); };
}

}  // namespace gpuir::sim::amd::detail
