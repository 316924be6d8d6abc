// Loads, stores and atomics with an address for each lane: DS, buffer, FLAT, GLOBAL and SCRATCH.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "gpuir/sim/amd/memory/addressing.hpp"

namespace gpuir::sim::amd::detail {
namespace {

/// One lane's bytes, on their way between registers and memory.
struct Payload {
  std::array<u32, 4> values{};
  std::array<u32, 4> undefined{};

  [[nodiscard]] u64 value64() const { return join(values[0], values[1]); }
  [[nodiscard]] bool is_defined() const { return (undefined[0] | undefined[1] | undefined[2] | undefined[3]) == 0; }
};

struct Bytes {
  u8* values;
  u8* undefined;  ///< Null in global memory, which is always defined.
};

Bytes locate(Wave& wave, unsigned lane, Space space, u64 at, unsigned size, bool writing) {
  if (space == Space::global) {
    u8* bytes = wave.machine.memory.find(at, size, writing);
    if (bytes == nullptr) stop(wave.machine.memory.explain(at, size, writing), lane);
    return {bytes, nullptr};
  }
  const bool is_lds = space == Space::lds;
  const u64 limit = is_lds ? wave.machine.lds_bytes : wave.scratch_size();
  if (at > limit || size > limit - at) {
    stop(fmt::format("{} {} bytes at offset {}, out of bounds of {}, which has {} bytes", writing ? "writes" : "reads",
                     size, static_cast<i64>(at), is_lds ? "the group's LDS" : "the wave's scratch", limit),
         lane);
  }
  ShadowedBytes& memory = is_lds ? wave.group.lds : wave.scratch;
  if (memory.values.size() < at + size) memory.resize(std::min(limit, 2 * (at + size)));
  return {&memory.values[at], &memory.undefined[at]};
}

void trace_store(std::string& trace, const Address& address, unsigned size, const Payload& payload) {
  constexpr std::array spaces{"global", "lds", "scratch"};
  trace += fmt::format(" {}[{:#x}]", spaces[static_cast<unsigned>(address.space)], address.at);
  for (unsigned i = 0; i * 4 < size; ++i)
    trace += fmt::format("{}{:0{}x}", i == 0 ? '=' : ',', payload.values[i], 2 * std::min(size, 4U));
}

/// Copies a payload to memory, or from it.
void move(Wave& wave, unsigned lane, const Address& address, unsigned size, bool writing, Payload& payload) {
  size = std::min<unsigned>(size, address.in_range);
  u64 at = address.at;
  unsigned room = address.run != 0 ? address.run - address.phase : size;
  for (unsigned done = 0; done < size; room = address.run) {
    const unsigned count = std::min(room, size - done);
    const Bytes bytes = locate(wave, lane, address.space, at, count, writing);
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

class Access {
 public:
  Access(const Instruction& instruction, const Transfer& transfer)
      : format_(info(instruction.opcode).format),
        transfer_(transfer),
        addressing_(instruction, transfer),
        result_(range_of(instruction.definition_count != 0 ? instruction.definition(0) : Operand{})),
        data_(range_of(operand_in(instruction, Role::data))),
        // Only DS has an operand of its own for the second value.
        second_data_(format_ == Format::ds ? range_of(operand_in(instruction, Role::data1)).first
                                           : data_.first + transfer.dwords()) {}

  void operator()(Wave& wave) const {
    const u64 lanes = wave.exec();
    const unsigned parts = transfer_.pair_stride != 0 ? 2 : 1;
    std::array<Addresses, 2> addresses;
    std::array<Plane, 4> values{};
    std::array<Plane, 4> undefined{};
    bool is_defined = true;
    for (unsigned part = 0; part < parts; ++part) {
      addressing_.resolve(wave, lanes, part != 0, addresses[part]);
      for_each_bit(lanes, [&](unsigned lane) {
        const Payload result = perform(wave, lane, addresses[part][lane], part != 0 ? second_data_ : data_.first);
        is_defined = is_defined && result.is_defined();
        for (unsigned i = 0; i < transfer_.dwords(); ++i) {
          values[part * transfer_.dwords() + i][lane] = result.values[i];
          undefined[part * transfer_.dwords() + i][lane] = result.undefined[i];
        }
      });
    }
    count(wave, lanes, addresses[0]);
    const u32 bits = transfer_.half == Transfer::Half::whole ? ~0U : 0xffffU << half_shift();
    for (unsigned i = 0; i < std::min<unsigned>(result_.count, parts * transfer_.dwords()); ++i) {
      wave.write_vector(result_.first + i, values[i], is_defined ? nullptr : &undefined[i], lanes, bits);
    }
  }

 private:
  [[nodiscard]] unsigned half_shift() const { return transfer_.half == Transfer::Half::high ? 16 : 0; }

  Payload perform(Wave& wave, unsigned lane, const Address& address, unsigned data) const {
    if (transfer_.kind == Transfer::Kind::atomic) return update(wave, lane, address, data);
    Payload payload;
    if (transfer_.kind == Transfer::Kind::store) {
      payload = read_data(wave, lane, address, data);
      move(wave, lane, address, transfer_.bytes, true, payload);
      return {};
    }
    move(wave, lane, address, transfer_.bytes, false, payload);
    if (transfer_.bytes < 4) {
      for (u32* dword : {payload.values.data(), payload.undefined.data()})
        *dword = static_cast<u32>(transfer_.extend(*dword)) << half_shift();
    }
    return payload;
  }

  Payload read_data(Wave& wave, unsigned lane, const Address& address, unsigned first) const {
    const auto used = static_cast<u32>(low_bits(u64{transfer_.bytes} * 8));
    const bool may_be_undefined = address.space == Space::scratch && transfer_.kind == Transfer::Kind::store;
    Payload payload;
    for (unsigned i = 0; i < transfer_.dwords(); ++i) {
      const VectorRegister& source = wave.vector(first + i);
      payload.values[i] = source.values[lane] >> half_shift() & used;
      payload.undefined[i] = source.undefined[lane] >> half_shift() & used;
      if (payload.undefined[i] != 0 && !may_be_undefined && i * 4 < address.in_range) {
        wave.defined_vector(first + i, u64{1} << lane, "the stored value");
      }
    }
    return payload;
  }

  Payload update(Wave& wave, unsigned lane, const Address& address, unsigned data) const {
    if (address.in_range != 0 && address.at % transfer_.bytes != 0) {
      stop(fmt::format("the address of an atomic, {:#x}, is not aligned to {} bytes", address.at, transfer_.bytes),
           lane);
    }
    Payload old;
    move(wave, lane, address, transfer_.bytes, false, old);
    const u64 updated = transfer_.update(
        {transfer_.extend(old.value64()), transfer_.extend(read_data(wave, lane, address, data).value64()),
         transfer_.has_second ? read_data(wave, lane, address, second_data_).value64() : 0, transfer_.type,
         transfer_.bytes, keeps_denormals(wave, address.space)});
    const u32 undefined = old.is_defined() || transfer_.replaces ? 0 : ~0U;
    Payload stored{{static_cast<u32>(updated), static_cast<u32>(updated >> 32U)}, {undefined, undefined}};
    move(wave, lane, address, transfer_.bytes, true, stored);
    return old;
  }

  [[nodiscard]] bool keeps_denormals(const Wave& wave, Space space) const {
    const bool single = transfer_.bytes == 4;
    if (space == Space::lds || !transfer_.is_sum) return wave.mode.keeps_denormal_inputs(single);
    // The cache's adder ignores the mode.
    const Target& target = wave.machine.target;
    return !single || target.has(Feature::cdna3) || target.generation >= Generation::gfx12;
  }

  /// Enters the access in the wave's counters.
  void count(Wave& wave, u64 lanes, const Addresses& addresses) const {
    const Target& target = wave.machine.target;
    Counters::Tickets tickets{};
    u64& vector = tickets[static_cast<unsigned>(Counter::vector)];
    u64& lds = tickets[static_cast<unsigned>(Counter::lds)];
    u64 in_lds = 0;
    if (format_ == Format::flat) {
      for_each_bit(lanes, [&](unsigned lane) { in_lds |= u64{addresses[lane].space == Space::lds} << lane; });
    }
    if (format_ == Format::ds) {
      lds = wave.counters.issue(Counter::lds);
    } else if (in_lds != 0 && target.generation < Generation::gfx10) {
      vector = lds = Counters::unordered;
    } else {
      if (result_.count != 0 || !target.has(Feature::store_counter)) vector = wave.counters.issue(Counter::vector);
      if (format_ == Format::flat && target.generation >= Generation::gfx10) lds = wave.counters.issue(Counter::lds);
      if (in_lds == 0) lds = Counters::not_needed;
    }
    wave.claim_result(result_, tickets);

    // GFX6 reads the data of a store late.
    if (target.generation == Generation::gfx6 && format_ != Format::ds && data_.count != 0 && result_.count == 0) {
      Counters::Claim lock{data_, {}, wave.step, true};
      lock.tickets[static_cast<unsigned>(Counter::exports)] = wave.counters.issue(Counter::exports);
      wave.counters.claim(lock);
    }
  }

  Format format_;
  Transfer transfer_;
  Addressing addressing_;
  RegisterRange result_, data_;
  unsigned second_data_;
};

/// The simulator has no caches, so flushing or invalidating one does nothing.
bool controls_cache(std::string_view name) {
  const std::string_view operation = name.substr(name.find('_') + 1);
  return operation.starts_with("wb") || operation.starts_with("inv") || operation.ends_with("_inv");
}

}  // namespace

Action prepare_vector_memory(const Instruction& instruction, const Machine& /*machine*/) {
  const Opcode opcode = instruction.opcode;
  const Format format = info(opcode).format;
  if (format != Format::ds && format != Format::mubuf && !is_flat_like(format)) return {};
  if (opcode == Opcode::global_inv) return [](Wave& wave) { wave.counters.issue(Counter::vector); };
  if (opcode == Opcode::ds_nop || controls_cache(name(opcode))) return [](Wave& /*wave*/) {};
  const std::optional<Transfer> transfer = transfer_of(opcode);
  if (!transfer) return {};
  return Access{instruction, *transfer};
}

}  // namespace gpuir::sim::amd::detail
