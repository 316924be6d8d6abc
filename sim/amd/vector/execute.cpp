#include <algorithm>
#include <cstring>
#include <tuple>

#include "gpuir/sim/amd/vector/plan.hpp"

namespace gpuir::sim::amd::detail {
namespace {

bool are_alike(const Source& a, const Source& b) {
  const auto bits = [](const Source& source) {
    return std::tuple{source.vector, source.scalar.kind, source.scalar.index, source.shift,       source.width,
                      source.type,   source.absolute,    source.negates,      source.sign_extends};
  };
  return bits(a) == bits(b) && !is_float(a.type);
}

/// One part of an instruction, from its sources to its results.
class Evaluation {
 public:
  Evaluation(const Part& part, Wave& wave, unsigned lanes, u64 enabled, const Shuffle* shuffle)
      : part_(part), kernel_(*part.row.kernel), wave_(wave), shuffle_(shuffle), lanes_(lanes), enabled_(enabled) {}

  void compute() {
    inputs_.lanes = lanes_;
    inputs_.controls = part_.controls(wave_.mode, wave_.machine.target.generation);
    for (unsigned i = 0; i < kernel_.source_count; ++i) fetch(i);
    const RoundingScope rounding{inputs_.controls.rounding};
    kernel_.run(inputs_, outputs_);
    if (meets_undefined_) find_undefined();
    if (is_float(kernel_.result)) finish_floats();
  }

  void commit() {
    for (const Scalar& destination : part_.flag_destinations) {
      wave_.write(destination, {outputs_.flags & enabled_, meets_undefined_ ? undefined_.flags & enabled_ : 0});
    }
    if (kernel_.result == LaneType::none) return;
    const Destination& destination = part_.destination;
    if (destination.vector == 0) {
      wave_.write(destination.scalar, {outputs_.planes[0][0], meets_undefined_ ? undefined_.planes[0][0] : 0});
      return;
    }
    u32 bits = ~0U;
    if (destination.width != 32) {
      place(outputs_.planes[0]);
      if (meets_undefined_) place(undefined_.planes[0]);
      if (destination.keeps_rest) bits = static_cast<u32>(low_bits(destination.width) << destination.shift);
    }
    for (unsigned i = 0; i < dwords_of(kernel_.result); ++i) {
      wave_.write_vector(destination.vector + i, outputs_.planes[i], meets_undefined_ ? &undefined_.planes[i] : nullptr,
                         enabled_, bits);
    }
  }

 private:
  [[nodiscard]] bool is_shuffled(unsigned index) const {
    return shuffle_ != nullptr && index < (part_.row.layout == Layout::pairs ? 2U : 1U);
  }

  [[nodiscard]] bool misses_neighbour() const {
    if (shuffle_ == nullptr || !shuffle_->is_derivative) return false;
    bool misses = false;
    for_each_bit(enabled_, [&](unsigned lane) { misses = misses || shuffle_->from[lane] == no_lane; });
    return misses;
  }

  void fetch(unsigned index) {
    const Source& source = part_.sources[index];
    const bool shuffled = is_shuffled(index);
    const bool flushes = part_.flushes_input(source.type, wave_.mode);
    const bool as_stored =
        source.vector != 0 && source.width == 32 && !shuffled && !flushes && !source.absolute && !source.negates;
    Planes& planes = values_[index];
    if (as_stored) {
      for (unsigned i = 0; i < dwords_of(source.type); ++i) {
        const VectorRegister& vector = wave_.vector(source.vector + i);
        inputs_.planes[index][i] = vector.values.data();
        meets_undefined_ = meets_undefined_ || (vector.undefined_lanes & enabled_) != 0;
      }
      return;
    }
    inputs_.planes[index] = {planes[0].data(), planes[1].data()};
    meets_undefined_ = gather(index, false, planes) || meets_undefined_;
    if (source.widens_half) {
      if (!wave_.mode.keeps_denormal_inputs(false)) flush_denormals(planes, LaneType::float16, lanes_);
      for (unsigned i = 0; i < lanes_; ++i) {
        planes[0][i] = std::bit_cast<u32>(static_cast<float>(from_half(static_cast<u16>(planes[0][i]))));
      }
    }
    if (source.absolute || source.negates) {
      const u32 sign = sign_bit_of(source.type);
      const u32 kept = source.absolute ? ~sign : ~0U;
      const u32 flipped = source.negates ? sign : 0;
      Plane& top = planes[dwords_of(source.type) - 1];
      for_each_lane(lanes_, [&](std::size_t i) { top[i] = (top[i] & kept) ^ flipped; });
    }
    if (flushes) flush_denormals(planes, source.type, lanes_);
  }

  /// Collects each lane's bits of a source, or their shadow. Returns whether any may be undefined.
  bool gather(unsigned index, bool shadow, Planes& planes) {
    const Source& source = part_.sources[index];
    bool undefined = false;
    if (source.vector != 0) {
      const bool shuffled = is_shuffled(index);
      for (unsigned i = 0; i < dwords_of(source.type); ++i) {
        const VectorRegister& vector = wave_.vector(source.vector + i);
        const Plane& from = shadow ? vector.undefined : vector.values;
        if (shuffled) {
          const u32 missing = shadow && shuffle_->is_derivative ? ~0U : 0;
          for (unsigned lane = 0; lane < lanes_; ++lane) {
            planes[i][lane] = shuffle_->from[lane] == no_lane ? missing : from[shuffle_->from[lane]];
          }
          undefined = undefined || misses_neighbour();
        } else {
          planes[i] = from;
        }
        undefined = undefined || (vector.undefined_lanes & (shuffled ? ~u64{0} : enabled_)) != 0;
      }
    } else {
      const Bits64 scalar = wave_.read(source.scalar);
      const u64 bits = (shadow ? scalar.undefined : scalar.value) >> (source.shift / 32 * 32);
      if (source.type == LaneType::flag) {
        planes[0] = expand_mask(bits);
        return (scalar.undefined & enabled_) != 0;
      }
      for (unsigned i = 0; i < dwords_of(source.type); ++i) planes[i].fill(static_cast<u32>(bits >> (32 * i)));
      undefined = scalar.undefined != 0;
    }
    if (source.width != 32) {
      const unsigned up = 32U - source.width - source.shift;
      const unsigned down = 32U - source.width;
      const u32 kept = source.sign_extends ? ~0U : ~0U >> down;
      Plane& plane = planes[0];
      for_each_lane(
          lanes_, [&](std::size_t i) { plane[i] = static_cast<u32>(static_cast<i32>(plane[i] << up) >> down) & kept; });
    }
    return undefined;
  }

  void find_undefined() {
    std::array<Planes, max_sources> shadows;
    u64 lanes = 0;
    for (unsigned index = kernel_.source_count; index-- > 0;) lanes |= gather_shadow(index, shadows[index]);
    undefined_ = {};
    meets_undefined_ = lanes != 0;
    if (!meets_undefined_) return;
    if (misses_neighbour()) wave_.blame_inactive_lane();
    // Probes would rarely hit the one value that makes a compare true.
    if (kernel_.result == LaneType::none && first_like(1) != 0) {
      undefined_.flags = lanes;
      return;
    }
    for (unsigned probe = 0; probe < probe_count; ++probe) run_probe(probe, shadows);
  }

  /// The first source that is the same bits as this one. They get one pattern, so that `x ^ x` is defined.
  [[nodiscard]] unsigned first_like(unsigned index) const {
    const Source& source = part_.sources[index];
    for (unsigned i = 0; i < index; ++i) {
      if (are_alike(part_.sources[i], source) && !is_shuffled(i)) return i;
    }
    return index;
  }

  /// Returns the enabled lanes in which the source has undefined bits.
  u64 gather_shadow(unsigned index, Planes& shadow) {
    const Source& source = part_.sources[index];
    gather(index, true, shadow);
    const u32 used = width_of(source.type) == 16 ? 0xffffU : ~0U;
    u64 lanes = 0;
    for (unsigned i = 0; i < dwords_of(source.type); ++i) {
      u64 found = 0;
      for (unsigned lane = 0; lane < lanes_; ++lane) {
        u32& bits = shadow[i][lane];
        bits = source.widens_half && bits != 0 ? ~0U : bits & used;
        found |= u64{bits != 0} << lane;
      }
      if ((found & enabled_) != 0 && source.vector != 0) wave_.blame(source.vector + i);
      lanes |= found & enabled_;
    }
    return lanes;
  }

  void run_probe(unsigned probe, const std::array<Planes, max_sources>& shadows) {
    std::array<Planes, max_sources> changed;
    LaneInputs inputs = inputs_;
    for (unsigned index = 0; index < kernel_.source_count; ++index) {
      const LaneType type = part_.sources[index].type;
      for (unsigned i = 0; i < dwords_of(type); ++i) {
        const auto noise = static_cast<u32>(probe_pattern(probe, first_like(index)) >> (32 - 32 * i));
        const u32 pattern = type == LaneType::flag ? -(noise & 1U) : noise;
        Plane& plane = changed[index][i];
        const Plane& shadow = shadows[index][i];
        std::memcpy(plane.data(), inputs_.planes[index][i], sizeof plane);
        for_each_lane(lanes_, [&](std::size_t lane) { plane[lane] ^= (plane[lane] ^ pattern) & shadow[lane]; });
        inputs.planes[index][i] = plane.data();
      }
    }
    LaneOutputs outputs;
    kernel_.run(inputs, outputs);
    undefined_.flags |= outputs.flags ^ outputs_.flags;
    for (unsigned i = 0; i < dwords_of(kernel_.result); ++i) {
      for_each_lane(lanes_, [&](std::size_t lane) {
        undefined_.planes[i][lane] |= outputs.planes[i][lane] ^ outputs_.planes[i][lane];
      });
    }
  }

  void finish_floats() {
    const bool flushes = part_.flushes_result(wave_.mode);
    const bool single = kernel_.result == LaneType::float32;
    const bool heeds_omod = wave_.machine.target.generation >= Generation::gfx12 ||
                            (!inputs_.controls.ieee && (flushes || !wave_.mode.keeps_denormal_results(single)));
    const bool scales = part_.omod != Omod::none && heeds_omod;
    if (flushes) flush_denormals(outputs_.planes, kernel_.result, lanes_);
    if (scales) {
      const double factor = part_.omod == Omod::mul2 ? 2 : part_.omod == Omod::mul4 ? 4 : 0.5;
      change_results([&](double value) { return value * factor; });
      flush_denormals(outputs_.planes, kernel_.result, lanes_);
      change_results([](double value) { return value == 0 ? 0.0 : value; });
    }
    if (part_.clamp) {
      const bool nan_to_zero = bit(wave_.mode.bits, Mode::dx10_clamp_bit);
      change_results([&](double value) {
        return std::isnan(value) && !nan_to_zero ? value : value > 0 ? std::min(value, 1.0) : 0.0;
      });
    }
  }

  void change_results(const std::function<double(double)>& change) {
    const std::array<const u32*, 2> planes{outputs_.planes[0].data(), outputs_.planes[1].data()};
    const LaneControls& controls = inputs_.controls;
    for_each_bit(enabled_, [&](unsigned lane) {
      switch (kernel_.result) {
        case LaneType::float16:
          return store_lane(Half{change(load_lane<Half>(planes, lane))}, controls, outputs_, lane);
        case LaneType::float32:
          return store_lane(static_cast<float>(change(load_lane<float>(planes, lane))), controls, outputs_, lane);
        default: return store_lane(change(load_lane<double>(planes, lane)), controls, outputs_, lane);
      }
    });
  }

  /// Moves a result to its bits of the dword.
  void place(Plane& plane) const {
    const Destination& destination = part_.destination;
    const unsigned spare = 32U - destination.width;
    const unsigned shift = destination.shift;
    const u32 kept = destination.sign_extends ? ~0U : ~0U >> spare;
    for_each_lane(lanes_, [&](std::size_t i) {
      plane[i] = (static_cast<u32>(static_cast<i32>(plane[i] << spare) >> spare) & kept) << shift;
    });
  }

  const Part& part_;
  const LaneKernel& kernel_;
  Wave& wave_;
  const Shuffle* shuffle_;
  unsigned lanes_;
  u64 enabled_;
  bool meets_undefined_ = false;
  // Left uninitialised: clearing them would cost more than most instructions.
  std::array<Planes, max_sources> values_;
  LaneInputs inputs_;
  LaneOutputs outputs_;
  LaneOutputs undefined_;
};

/// Marks the lanes whose source is inactive as invalid, and takes those that may not write out of `enabled`.
Shuffle resolve(Shuffle shuffle, u64& enabled) {
  const u64 active = enabled;
  for (unsigned lane = 0; lane < max_lanes; ++lane) {
    u8& from = shuffle.from[lane];
    if (from != no_lane && !shuffle.fetch_inactive && !bit(active, from)) from = no_lane;
    if (from == no_lane && !shuffle.zero_if_invalid && !shuffle.is_derivative) enabled &= ~(u64{1} << lane);
  }
  enabled &= shuffle.enabled;
  return shuffle;
}

void execute_in_place(const Plan& plan, Wave& wave) {
  const bool is_uniform = plan.parts.front().row.layout == Layout::scalar;
  const unsigned lanes = is_uniform ? 32 : wave.machine.lanes;
  u64 enabled = is_uniform ? 1 : wave.exec();
  std::optional<Shuffle> resolved;
  if (plan.shuffle) resolved = resolve(*plan.shuffle, enabled);
  const Shuffle* shuffle = resolved ? &*resolved : nullptr;

  Evaluation first{plan.parts.front(), wave, lanes, enabled, shuffle};
  first.compute();
  if (plan.parts.size() > 1) {
    Evaluation second{plan.parts.back(), wave, lanes, enabled, shuffle};
    second.compute();
    second.commit();
  }
  first.commit();
}

/// The plan with `m0` added to its register numbers, by the opcode itself or by the GPR index mode.
Plan indexed(Plan plan, Wave& wave) {
  const bool by_mode = bit(wave.mode.bits, Mode::gpr_index_bit);
  const Bits64 index = wave.read(Scalar::at(reg::m0));
  if ((index.undefined & (by_mode ? 0xf0ffU : ~0U)) != 0) wave.stop_at_undefined("the register index");
  const auto m0 = static_cast<u32>(index.value);
  const auto move = [&](Place& place, LaneType type, unsigned index_bit, Relative relative, bool writing) {
    if (place.vector == 0) return;
    const u32 distance = by_mode && bit(m0, index_bit) ? m0 & 0xffU : field(m0, relative.offset, relative.width);
    if (place.vector % 256U + u64{distance} >= 256) stop("the register index in m0 leads beyond the register file");
    place.vector = static_cast<u16>(place.vector + distance);
    if (writing) wave.result_displacement = distance;
    const RegisterRange range{place.vector, static_cast<u16>(dwords_of(type))};
    wave.machine.require_allocated(range);
    wave.require_free(range, writing);
  };
  // The second part of an indexed instruction is the way back of a swap.
  for (auto part = plan.parts.rbegin(); part != plan.parts.rend(); ++part) {
    const bool is_back = &*part != &plan.parts.front();
    const Relative from = is_back ? plan.relative_destination : plan.relative_source;
    const Relative to = is_back ? plan.relative_source : plan.relative_destination;
    for (Source& source : part->sources) move(source, source.type, source.index_bit, from, false);
    move(part->destination, part->row.kernel->result, 15, to, true);
  }
  return plan;
}

}  // namespace

void flush_denormals(Planes& planes, LaneType type, unsigned lanes) {
  if (type == LaneType::float64) {
    for_each_lane(lanes, [&](std::size_t i) { planes[0][i] = (planes[1][i] & 0x7ff00000U) != 0 ? planes[0][i] : 0; });
  }
  const u32 exponent = exponent_bits_of(type);
  const u32 sign = sign_bit_of(type);
  Plane& top = planes[dwords_of(type) - 1];
  for_each_lane(lanes, [&](std::size_t i) { top[i] &= (top[i] & exponent) != 0 ? ~0U : sign; });
}

void execute(const Plan& plan, Wave& wave) {
  const bool is_relative = plan.relative_source.width != 0 || plan.relative_destination.width != 0;
  if (is_relative || bit(wave.mode.bits, Mode::gpr_index_bit)) {
    execute_in_place(indexed(plan, wave), wave);
  } else {
    execute_in_place(plan, wave);
  }
}

}  // namespace gpuir::sim::amd::detail
