#include "gpuir/sim/amd/memory/lanes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace gpuir::sim::amd::detail {
namespace {

void trace_store(std::string& trace, const Address& address, unsigned size, const Payload& payload) {
  constexpr std::array spaces{"global", "lds", "scratch", "attributes"};
  trace += fmt::format(" {}[{:#x}]", spaces[static_cast<unsigned>(address.space)], address.at);
  for (unsigned i = 0; i * 4 < size; ++i)
    trace += fmt::format("{}{:0{}x}", i == 0 ? '=' : ',', payload.values[i], 2 * std::min(size, 4U));
}

bool keeps_denormals(const Wave& wave, Space space, const Transfer& transfer) {
  const bool single = transfer.bytes == 4;
  if (space == Space::lds || !transfer.is_sum) return wave.mode.keeps_denormal_inputs(single);
  // The cache's adder ignores the mode.
  const Target& target = wave.machine.target;
  return !single || target.has(Feature::cdna3) || target.generation >= Generation::gfx12;
}

}  // namespace

Bytes locate_local(Wave& wave, unsigned lane, Space space, u64 at, unsigned size, Purpose purpose) {
  const bool is_lds = space == Space::lds;
  const bool is_ring = space == Space::attributes;
  ShadowedBytes& memory = is_lds ? wave.group.lds : is_ring ? wave.group.attributes : wave.scratch;
  const u64 limit = space == Space::scratch ? wave.scratch_size() : memory.values.size();
  if (at > limit || size > limit - at) {
    stop(fmt::format("{} {} bytes at offset {}, out of bounds of {}, which has {} bytes",
                     writes(purpose) ? "writes" : "reads", size, static_cast<i64>(at),
                     is_lds    ? "the group's LDS"
                     : is_ring ? "the attribute ring"
                               : "the wave's scratch",
                     limit),
         lane);
  }
  if (!is_lds) {
    if (memory.values.size() < at + size) memory.resize(std::min(limit, 2 * (at + size)));
  } else if (writes(purpose)) {
    using enum LdsWrites::Kind;
    const auto kind = purpose == Purpose::store ? store : purpose == Purpose::atomic_store ? atomic : from_memory;
    wave.group.lds_writes.note(wave, kind, at, size);
  } else {
    wave.group.lds_writes.require_written(wave, lane, at, size, purpose == Purpose::atomic_load);
  }
  return {&memory.values[at], &memory.undefined[at]};
}

void stop_at_helper(unsigned lane) { stop("a helper lane writes to memory", lane); }

void move(Wave& wave, unsigned lane, const Address& address, unsigned size, Purpose purpose, Payload& payload) {
  const bool writing = writes(purpose);
  size = std::min<unsigned>(size, address.in_range);
  u64 at = address.at;
  unsigned room = address.run != 0 ? address.run - address.phase : size;
  for (unsigned done = 0; done < size; room = address.run) {
    const unsigned count = std::min(room, size - done);
    const Bytes bytes = locate(wave, lane, address.space, at, count, purpose);
    const auto copy = [&](u8* memory, std::array<u32, 4>& dwords) {
      u8* held = reinterpret_cast<u8*>(dwords.data()) + done;
      std::memcpy(writing ? memory : held, writing ? held : memory, count);
    };
    copy(bytes.values, payload.values);
    if (bytes.undefined != nullptr) copy(bytes.undefined, payload.undefined);
    done += count;
    at += count + address.stride - address.run;
  }
  if (!writing && !payload.is_defined()) wave.blame(address.space == Space::lds ? Wave::from_lds : Wave::from_scratch);
  if (writing && wave.trace != nullptr && size != 0) trace_store(*wave.trace, address, size, payload);
}

Payload update(Wave& wave, unsigned lane, const Address& address, const Transfer& transfer, const Payload& data,
               u64 second) {
  if (address.in_range != 0 && address.at % transfer.bytes != 0) {
    stop(fmt::format("the address of an atomic, {:#x}, is not aligned to {} bytes", address.at, transfer.bytes), lane);
  }
  Payload old;
  move(wave, lane, address, transfer.bytes, Purpose::atomic_load, old);
  const u64 updated = transfer.update({transfer.extend(old.value64()), transfer.extend(data.value64()), second,
                                       transfer.type, transfer.bytes, keeps_denormals(wave, address.space, transfer)});
  const u32 undefined = data.is_defined() && (old.is_defined() || transfer.replaces) ? 0 : ~0U;
  Payload stored{{static_cast<u32>(updated), static_cast<u32>(updated >> 32U)}, {undefined, undefined}};
  move(wave, lane, address, transfer.bytes, Purpose::atomic_store, stored);
  return old;
}

void count_access(Wave& wave, Format format, RegisterRange result, RegisterRange data, bool in_lds) {
  const Target& target = wave.machine.target;
  Counters::Tickets tickets{};
  u64& vector = tickets[static_cast<unsigned>(Counter::vector)];
  u64& lds = tickets[static_cast<unsigned>(Counter::lds)];
  if (format == Format::ds) {
    lds = wave.counters.issue(Counter::lds);
  } else if (in_lds && target.generation < Generation::gfx10) {
    vector = lds = Counters::unordered;
  } else {
    const bool only_stores = result.count == 0 && data.count != 0;
    if (!only_stores || !target.has(Feature::store_counter)) vector = wave.counters.issue(Counter::vector);
    if (format == Format::flat && target.generation >= Generation::gfx10) lds = wave.counters.issue(Counter::lds);
    if (!in_lds) lds = Counters::not_needed;
  }
  wave.claim_result(result, tickets);

  // GFX6 reads the data of a store late. An atomic that returns counts too, and its result guards its data.
  if (target.generation == Generation::gfx6 && format != Format::ds && data.count != 0) {
    Counters::Claim lock{data, {}, wave.step, true};
    lock.tickets[static_cast<unsigned>(Counter::exports)] = wave.counters.issue(Counter::exports);
    if (result.count == 0) wave.counters.claim(lock);
  }
}

void count_sample(Wave& wave, RegisterRange result) {
  const Counter counter = wave.machine.target.has(Feature::split_counters) ? Counter::samples : Counter::vector;
  Counters::Tickets tickets{};
  tickets[static_cast<unsigned>(counter)] = wave.counters.issue(counter);
  wave.claim_result(result, tickets, Path::sampler);
}

void write_half(Wave& wave, unsigned index, const Plane& values, const Plane* undefined, u64 lanes, u32 bits) {
  if (wave.machine.ecc != false) {
    const Plane all = expand_mask(~u64{0});
    if (undefined == nullptr) wave.blame(Wave::from_other_half);
    wave.write_vector(index, {}, wave.machine.ecc.has_value() ? nullptr : &all, lanes, ~bits);
  }
  wave.write_vector(index, values, undefined, lanes, bits);
}

}  // namespace gpuir::sim::amd::detail
