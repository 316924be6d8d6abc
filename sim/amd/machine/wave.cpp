#include "gpuir/sim/amd/machine/wave.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "gpuir/sim/amd/machine/step.hpp"

namespace gpuir::sim::amd::detail {
namespace {

constexpr unsigned first_vgpr = reg::vgpr(0).index();
constexpr unsigned first_agpr = reg::agpr(0).index();

/// Whether a new result is sure to arrive after that of `earlier`, or beside it from the same queue.
bool can_follow(RegisterRange registers, const Counters::Tickets& tickets, const Counters::Claim& earlier,
                const Target& target) {
  const auto is_ordered = [](u64 ticket) { return ticket != Counters::not_needed && ticket != Counters::unordered; };
  // GFX12 counts vector loads in order, but may write their registers in any.
  const bool overlaps = (registers.halves & earlier.registers.halves) != 0;
  if (target.has(Feature::split_counters) && overlaps &&
      (earlier.tickets[static_cast<unsigned>(Counter::vector)] != 0 || earlier.path == Path::sampler))
    return false;
  for (unsigned i = 0; i < counter_count; ++i) {
    if (earlier.tickets[i] == Counters::not_needed) continue;
    if (!is_ordered(earlier.tickets[i]) || !is_ordered(tickets[i])) return false;
  }
  return true;
}

}  // namespace

void stop(std::string reason, unsigned lane) { throw Stop{ErrorCode::fault, std::move(reason), lane}; }

void unmodelled(std::string_view what) {
  throw Stop{ErrorCode::unsupported, fmt::format("the simulator does not model {}", what), no_lane};
}

std::string wait_text(Counter counter, u64 count, const Target& target) {
  constexpr std::array split{"loadcnt", "dscnt", "kmcnt", "expcnt", "samplecnt"};
  constexpr std::array joined{"vmcnt", "lgkmcnt", "lgkmcnt", "expcnt", "vmcnt"};
  const auto i = static_cast<unsigned>(counter);
  if (target.has(Feature::split_counters)) return fmt::format("`s_wait_{} {}`", split[i], count);
  return fmt::format("`s_waitcnt {}({})`", joined[i], count);
}

std::string register_name(unsigned index) {
  constexpr std::array<std::pair<Register, std::string_view>, 8> special{{{reg::vcc, "vcc_lo"},
                                                                          {reg::vcc_hi, "vcc_hi"},
                                                                          {reg::m0, "m0"},
                                                                          {reg::exec, "exec_lo"},
                                                                          {reg::exec_hi, "exec_hi"},
                                                                          {reg::flat_scratch, "flat_scratch_lo"},
                                                                          {reg::flat_scratch + 1, "flat_scratch_hi"},
                                                                          {reg::scc, "scc"}}};
  for (const auto& [known, text] : special) {
    if (known.index() == index) return std::string{text};
  }
  if (index >= first_agpr) return fmt::format("a{}", index - first_agpr);
  if (index >= first_vgpr) return fmt::format("v{}", index - first_vgpr);
  if (index > reg::exec_hi.index()) return fmt::format("special register {}", index);
  return index >= reg::ttmp(0).index() ? fmt::format("ttmp{}", index - reg::ttmp(0).index())
                                       : fmt::format("s{}", index);
}

Plane expand_mask(u64 mask) {
  Plane plane;
  for (unsigned i = 0; i < 32; ++i) {
    plane[i] = (static_cast<u32>(mask) & lane_bits[i]) != 0 ? ~0U : 0;
    plane[i + 32] = (static_cast<u32>(mask >> 32U) & lane_bits[i]) != 0 ? ~0U : 0;
  }
  return plane;
}

void Machine::require_allocated(RegisterRange range) const {
  const auto require = [&](unsigned first, unsigned count, std::string_view kind) {
    if (range.first + range.count <= first + count) return;
    stop(fmt::format("{} is beyond the {} {} that the {} allocates",
                     register_name(std::max<unsigned>(range.first, first + count)), count, kind,
                     stage != nullptr ? "shader" : "kernel descriptor"));
  };
  if (range.first >= first_agpr) {
    require(first_agpr, agprs, "AGPRs");
  } else if (range.first >= first_vgpr) {
    require(first_vgpr, vgprs, "VGPRs");
  } else if (range.first < reg::vcc.index()) {
    require(0, sgprs, "SGPRs");
  }
}

Scalar Scalar::of(Operand operand) {
  const auto constant = [](u64 bits) { return Scalar{Kind::constant, false, 0, bits}; };
  if (operand.is_constant()) return constant(operand.bits64());
  if (!operand.has_register() || operand.reg() == reg::null) return {};
  const Register first = operand.reg();
  const bool wide = operand.dwords() > 1;
  if (first == reg::vccz || first == reg::execz) return {first == reg::vccz ? Kind::vccz : Kind::execz, false, 0, 0};
  if (first >= reg::shared_base && first <= reg::private_limit) {
    const bool limit = first == reg::shared_limit || first == reg::private_limit;
    const u64 address = join(limit ? ~0U : 0, first <= reg::shared_limit ? shared_aperture : private_aperture);
    return constant(wide ? address : static_cast<u32>(address));
  }
  if (first == reg::lds_direct || first == reg::pops_exiting_wave_id) unmodelled("this special source");
  return at(first, wide && first != reg::scc);
}

void Group::update_barrier() {
  const auto live =
      std::count_if(waves.begin(), waves.end(), [](const Wave& wave) { return wave.state != Wave::State::ended; });
  if (at_barrier == 0 || at_barrier < live) return;
  at_barrier = 0;
  lds_writes.note_barrier_complete(*this);
  for (Wave& wave : waves) {
    if (wave.state == Wave::State::at_barrier) {
      wave.state = Wave::State::running;
    } else {
      wave.barrier_complete = true;
    }
  }
}

Wave::Wave(const Machine& machine, Group& group, unsigned index)
    : machine(machine),
      group(group),
      index(index),
      counters(machine.target),
      vectors_(machine.agprs != 0 ? first_agpr - first_vgpr + machine.agprs : machine.vgprs) {}

void Wave::reset() {
  state = State::running;
  clock = 0;
  barrier_complete = false;
  counters.clear();
  scratch.resize(0);
  undefined_.fill(~0U);
  undefined_[reg::scc.index()] = 1;
  for (VectorRegister& vector : vectors_) {
    vector.undefined.fill(~0U);
    vector.undefined_lanes = machine.all_lanes();
  }
  std::iota(origins_.begin(), origins_.end(), u16{0});
}

u64 Wave::unchecked_exec() const {
  return join(scalars_[reg::exec.index()], scalars_[reg::exec_hi.index()]) & machine.all_lanes();
}

Bits64 Wave::is_zero(const Scalar& source) {
  const Bits64 mask = read(Scalar::at(source.kind == Scalar::Kind::vccz ? reg::vcc : reg::exec, machine.lanes == 64));
  const bool surely_not = (mask.value & ~mask.undefined) != 0;
  return {surely_not ? 0U : 1U, !surely_not && mask.undefined != 0 ? 1U : 0U};
}

const Plane& Wave::defined_vector(unsigned index, u64 lanes, std::string_view use, u32 bits) {
  const VectorRegister& source = vector(index);
  for_each_bit(source.undefined_lanes & lanes, [&](unsigned lane) {
    if ((source.undefined[lane] & bits) == 0) return;
    blame(index);
    stop_at_undefined(fmt::format("{} in {}", use, register_name(index)), lane);
  });
  return source.values;
}

void Wave::write_vector(unsigned index, const Plane& values, const Plane* undefined, u64 lanes, u32 bits) {
  VectorRegister& destination = vectors_[index - first_vgpr];
  const bool stays_defined = undefined == nullptr && (destination.undefined_lanes & lanes) == 0;
  if (undefined == nullptr && lanes == machine.all_lanes() && bits == ~0U) {
    destination.values = values;
    if (!stays_defined) destination.undefined.fill(0);
    destination.undefined_lanes = 0;
    return;
  }
  const Plane mask = expand_mask(lanes);
  const auto merge = [&](Plane& into, Plane from) {
    for_each_lane(machine.lanes, [&](std::size_t i) { into[i] ^= (into[i] ^ from[i]) & mask[i] & bits; });
  };
  merge(destination.values, values);
  if (stays_defined) return;
  merge(destination.undefined, undefined != nullptr ? *undefined : Plane{});
  u64 remaining = 0;
  for_each_lane(machine.lanes, [&](std::size_t i) { remaining |= u64{destination.undefined[i] != 0} << i; });
  destination.undefined_lanes = remaining;
  if (undefined != nullptr && (remaining & lanes) != 0) origins_[index] = blamed_;
}

void Wave::stop_at_undefined(std::string_view use, unsigned lane) const {
  constexpr std::array memories{"unwritten LDS",
                                "unwritten scratch",
                                "a scalar load out of bounds",
                                "the other half of a D16 load's register, which ECC clears",
                                "a parameter that a vertex left undefined",
                                "an inactive lane of the quad, read by "};
  std::string origin =
      blamed_ < reg::count ? "unwritten bits of " + register_name(blamed_) : memories[blamed_ - reg::count];
  if (blamed_ == from_inactive_lane) origin += describe(*quad_reader_, machine.target);
  stop(fmt::format("{} is undefined: it depends on {}", use, origin), lane);
}

void Wave::require_free(RegisterRange registers, bool writing) {
  for (unsigned i = registers.first; registers.contains(i); ++i) {
    if (!counters.is_claimed(i)) continue;
    counters.wait_for_room();
    for (const Counters::Claim& claim : counters.claims()) {
      const bool overlaps = claim.registers.contains(i) && (claim.registers.halves & registers.halves) != 0;
      if (overlaps && (writing || !claim.only_reads)) stop_at_claim(claim, i, writing);
    }
  }
}

void Wave::claim_result(RegisterRange registers, const Counters::Tickets& tickets, Path path) {
  for (unsigned i = registers.first; registers.contains(i); ++i) {
    if (!counters.is_claimed(i)) continue;
    counters.wait_for_room();
    for (const Counters::Claim& claim : counters.claims()) {
      if (claim.registers.contains(i) && (claim.path != path || !can_follow(registers, tickets, claim, machine.target)))
        stop_at_claim(claim, i, true);
    }
  }
  if (registers.count != 0) counters.claim({registers, tickets, step, false, path});
}

void Wave::stop_at_claim(const Counters::Claim& claim, unsigned index, bool writing) const {
  std::string waits;
  for (unsigned i = 0; i < counter_count; ++i) {
    if (claim.tickets[i] == Counters::not_needed) continue;
    const auto counter = static_cast<Counter>(i);
    waits += (waits.empty() ? "" : " and ") + wait_text(counter, counters.count_needed(claim, counter), machine.target);
  }
  stop(fmt::format("{} {} before the wait for {}; it needs {}", writing ? "overwrites" : "reads", register_name(index),
                   describe(*claim.owner, machine.target), waits));
}

}  // namespace gpuir::sim::amd::detail
