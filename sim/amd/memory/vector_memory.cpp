// Loads, stores and atomics with an address for each lane: DS, buffer, FLAT, GLOBAL and SCRATCH.
#include <algorithm>
#include <cstring>

#include "gpuir/sim/amd/memory/lanes.hpp"

namespace gpuir::sim::amd::detail {
namespace {

/// The `Unit` at `bytes`, or 0 if that is null.
template <class Unit>
u32 unit_at(const u8* bytes, unsigned index) {
  Unit unit = 0;
  if (bytes != nullptr) std::memcpy(&unit, bytes + index * sizeof unit, sizeof unit);
  return unit;
}

template <class Unit>
void set_unit(u8* bytes, unsigned index, u32 value) {
  const auto unit = static_cast<Unit>(value);
  if (bytes != nullptr) std::memcpy(bytes + index * sizeof unit, &unit, sizeof unit);
}

/// What the lanes of a load or an atomic get. Clearing all of it would cost more than most accesses.
struct Results {
  std::array<Plane, 4> values;
  std::array<Plane, 4> undefined;
  u32 any_undefined = 0;

  void set(unsigned index, unsigned lane, u32 value, u32 undefined_bits) {
    values[index][lane] = value;
    undefined[index][lane] = undefined_bits;
    any_undefined |= undefined_bits;
  }
};

class Access {
 public:
  Access(const Instruction& instruction, const Transfer& transfer, const Target& target)
      : format_(info(instruction.opcode).format),
        transfer_(transfer),
        addressing_(instruction, transfer),
        result_(range_of(instruction.definition_count != 0 ? instruction.definition(0) : Operand{})),
        data_(range_of(operand_in(instruction, Role::data))),
        // Only DS has an operand of its own for the second value.
        second_data_(format_ == Format::ds ? range_of(operand_in(instruction, Role::data1)).first
                                           : data_.first + transfer.dwords()) {
    result_.halves = halves_in_use(instruction.opcode, target);
  }

  void operator()(Wave& wave) const {
    const u64 lanes = wave.exec();
    const unsigned parts = transfer_.pair_stride != 0 ? 2 : 1;
    const unsigned result_count = std::min<unsigned>(result_.count, parts * transfer_.dwords());
    Addresses addresses;
    Results results;
    for (unsigned i = 0; i < result_count && lanes != ~u64{0}; ++i) results.values[i] = results.undefined[i] = {};
    for (unsigned part = 0; part < parts; ++part) {
      addressing_.resolve(wave, lanes, part != 0, addresses);
      const Part now{wave, addresses, part != 0 ? second_data_ : data_.first, results, part * transfer_.dwords()};
      const u64 rest = transfer_.bytes == 1   ? move_plain_lanes<u8>(now, lanes)
                       : transfer_.bytes == 2 ? move_plain_lanes<u16>(now, lanes)
                                              : move_plain_lanes<u32>(now, lanes);
      for_each_bit(rest, [&](unsigned lane) { perform(now, lane); });
    }
    bool in_lds = false;
    if (format_ == Format::flat)
      for_each_bit(lanes, [&](unsigned lane) { in_lds = in_lds || addresses[lane].space == Space::lds; });
    count_access(wave, format_, result_, data_, in_lds);
    for (unsigned i = 0; i < result_count; ++i) {
      const Plane* undefined = results.any_undefined != 0 ? &results.undefined[i] : nullptr;
      if (transfer_.half == Transfer::Half::whole) {
        wave.write_vector(result_.first + i, results.values[i], undefined, lanes);
      } else {
        write_half(wave, result_.first, results.values[i], undefined, lanes, 0xffffU << half_shift());
      }
    }
  }

 private:
  /// The work for one address of each lane.
  struct Part {
    Wave& wave;
    const Addresses& addresses;
    unsigned data;
    Results& results;
    unsigned first_result;
  };

  [[nodiscard]] unsigned half_shift() const { return transfer_.half == Transfer::Half::high ? 16 : 0; }
  [[nodiscard]] u32 widen(u32 bits) const { return static_cast<u32>(transfer_.extend(bits)) << half_shift(); }

  /// A quick way for the lanes that move adjacent bytes within range, and store only defined ones. Returns the others.
  template <class Unit>
  u64 move_plain_lanes(const Part& part, u64 lanes) const {
    Wave& wave = part.wave;
    if (transfer_.kind == Transfer::Kind::atomic || wave.trace != nullptr) return lanes;
    const bool stores = transfer_.kind == Transfer::Kind::store;
    // Copies, since for all the host's compiler knows, each store could change the members.
    const unsigned size = transfer_.bytes;
    const unsigned units = transfer_.dwords();
    const unsigned shift = half_shift();
    const Address* const addresses = part.addresses.data();
    const VectorRegister* const data = stores ? &wave.vector(part.data) : nullptr;
    Plane* const values = &part.results.values[part.first_result];
    Plane* const undefined = &part.results.undefined[part.first_result];
    for (unsigned i = 0; stores && i < units; ++i) {
      if ((data[i].undefined_lanes & lanes) != 0) return lanes;
    }
    for (; lanes != 0; lanes &= lanes - 1) {
      const auto lane = static_cast<unsigned>(std::countr_zero(lanes));
      const Address& address = addresses[lane];
      if (address.in_range < size || (address.run != 0 && address.phase + size > address.run)) break;
      const Bytes bytes = locate(wave, lane, address.space, address.at, size, stores ? Purpose::store : Purpose::load);
      for (unsigned i = 0; i < units; ++i) {
        if (stores) {
          set_unit<Unit>(bytes.values, i, data[i].values[lane] >> shift);
          set_unit<Unit>(bytes.undefined, i, 0);
        } else if (unit_at<Unit>(bytes.undefined, i) == 0) {
          values[i][lane] = sizeof(Unit) < 4 ? widen(unit_at<Unit>(bytes.values, i)) : unit_at<Unit>(bytes.values, i);
          undefined[i][lane] = 0;
        } else {
          return lanes;
        }
      }
    }
    return lanes;
  }

  void perform(const Part& part, unsigned lane) const {
    Wave& wave = part.wave;
    const Address& address = part.addresses[lane];
    Payload payload;
    if (transfer_.kind == Transfer::Kind::load) {
      move(wave, lane, address, transfer_.bytes, Purpose::load, payload);
      if (transfer_.bytes < 4) payload = {{widen(payload.values[0])}, {widen(payload.undefined[0])}};
    } else {
      payload = read_data(wave, lane, address, part.data);
      if (transfer_.kind == Transfer::Kind::store)
        return move(wave, lane, address, transfer_.bytes, Purpose::store, payload);
      const u64 second = transfer_.has_second ? read_data(wave, lane, address, second_data_).value64() : 0;
      payload = update(wave, lane, address, transfer_, payload, second);
    }
    for (unsigned i = 0; i < transfer_.dwords(); ++i) {
      part.results.set(part.first_result + i, lane, payload.values[i], payload.undefined[i]);
    }
  }

  Payload read_data(Wave& wave, unsigned lane, const Address& address, unsigned first) const {
    const auto used = static_cast<u32>(low_bits(u64{transfer_.bytes} * 8));
    const bool may_be_undefined = (address.space == Space::scratch || address.space == Space::attributes) &&
                                  transfer_.kind == Transfer::Kind::store;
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

Action prepare_vector_memory(const Instruction& instruction, const Machine& machine) {
  const Opcode opcode = instruction.opcode;
  const Format format = info(opcode).format;
  if (format != Format::ds && format != Format::mubuf && !is_flat_like(format)) return {};
  if (opcode == Opcode::global_inv) return [](Wave& wave) { wave.counters.issue(Counter::vector); };
  if (opcode == Opcode::ds_nop || controls_cache(name(opcode))) return [](Wave& /*wave*/) {};
  const std::optional<Transfer> transfer = transfer_of(opcode);
  if (!transfer || info(opcode).has(flag::to_lds)) return {};
  return Access{instruction, *transfer, machine.target};
}

}  // namespace gpuir::sim::amd::detail
