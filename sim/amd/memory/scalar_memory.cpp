#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "gpuir/amd/controls/messages.hpp"
#include "gpuir/sim/amd/memory/addressing.hpp"

namespace gpuir::sim::amd::detail {
namespace {

using Dwords = std::array<u32, 16>;

void claim_unordered(Wave& wave, RegisterRange registers) {
  Counters::Tickets tickets{};
  tickets[static_cast<unsigned>(Counter::scalar)] = Counters::unordered;
  wave.claim_result(registers, tickets);
}

class ScalarAccess {
 public:
  ScalarAccess(const Instruction& instruction, const Transfer& transfer)
      : transfer_(transfer),
        offset_(instruction.fields.smem.offset),
        is_buffer_(name(instruction.opcode).starts_with("s_buffer")),
        base_(Scalar::of(operand_in(
            instruction, find_operand(instruction, Role::resource) != nullptr ? Role::resource : Role::base))),
        soffset_(Scalar::of(operand_in(instruction, Role::soffset))),
        data_(range_of(operand_in(instruction, Role::data))),
        result_(range_of(instruction.definition_count != 0 ? instruction.definition(0) : Operand{})) {}

  void operator()(Wave& wave) const {
    // The low bits of each part of the address are ignored.
    const unsigned unit = std::min(transfer_.bytes, 4U);
    const u64 aligned = ~u64{unit - 1};
    const u64 offset = (static_cast<u64>(offset_) & aligned) + (wave.defined(soffset_, "the address") & aligned);
    u64 address = 0;
    u64 size = transfer_.bytes;
    if (is_buffer_) {
      const BufferDescriptor buffer = read_descriptor(wave, base_);
      const u64 limit = u64{std::max(buffer.stride, 1U)} * buffer.records;
      address = (buffer.base & aligned) + offset;
      size = offset < limit ? std::min(size, (limit - offset + unit - 1) & aligned) : 0;
    } else {
      address = (wave.defined(base_, "the address") & aligned) + offset;
    }

    Dwords dwords{};
    Dwords undefined{};
    if (size != 0 && transfer_.kind == Transfer::Kind::load) load(wave, address, size, dwords, undefined);
    if (size != 0 && transfer_.kind != Transfer::Kind::load) store(wave, address, size, dwords);
    dwords[0] = static_cast<u32>(transfer_.extend(dwords[0]));
    claim_unordered(wave, result_);
    for (unsigned i = 0; i < std::min<unsigned>(result_.count, transfer_.dwords()); ++i) {
      wave.write(Scalar::at(Register::at(result_.first + i)), {dwords[i], undefined[i]});
    }
  }

 private:
  /// Compilers widen a load to its alignment. That cannot cross a page, so only using the extra bytes is a fault.
  static void load(Wave& wave, u64 address, u64 size, Dwords& dwords, Dwords& undefined) {
    const Memory& memory = wave.machine.memory;
    u64 present = size;
    const u8* bytes = memory.find(address, size, false);
    if (bytes == nullptr && address % std::bit_ceil(size) == 0) {
      while (bytes == nullptr && --present != 0) bytes = memory.find(address, present, false);
    }
    if (bytes == nullptr) stop(memory.explain(address, size, false));
    std::memcpy(dwords.data(), bytes, present);
    std::memset(reinterpret_cast<u8*>(undefined.data()) + present, 0xff, size - present);
    if (present != size) wave.blame(Wave::from_beyond_buffer);
  }

  void store(Wave& wave, u64 address, u64 size, Dwords& old) const {
    u8* bytes = wave.machine.memory.find(address, size, true);
    if (bytes == nullptr) stop(wave.machine.memory.explain(address, size, true));
    Dwords data{};
    for (unsigned i = 0; i < data_.count; ++i) {
      data[i] = static_cast<u32>(wave.defined(Scalar::at(Register::at(data_.first + i)), "the stored value"));
    }
    if (transfer_.kind == Transfer::Kind::atomic) {
      std::memcpy(old.data(), bytes, size);
      const auto value = [&](const Dwords& from, unsigned i) { return transfer_.extend(join(from[i], from[i + 1])); };
      const u64 updated = transfer_.update(
          {value(old, 0), value(data, 0), value(data, transfer_.dwords()), transfer_.type, transfer_.bytes});
      std::memcpy(data.data(), &updated, sizeof updated);
    }
    std::memcpy(bytes, data.data(), size);
    for (u64 i = 0; wave.trace != nullptr && i < size / 4; ++i)
      *wave.trace += fmt::format(" global[{:#x}]={:08x}", address + 4 * i, data[i]);
  }

  Transfer transfer_;
  i64 offset_;
  bool is_buffer_;
  Scalar base_, soffset_;
  RegisterRange data_, result_;
};

}  // namespace

Action prepare_scalar_memory(const Instruction& instruction, const Machine& /*machine*/) {
  const Opcode opcode = instruction.opcode;
  const bool is_message = opcode == Opcode::s_sendmsg_rtn_b32 || opcode == Opcode::s_sendmsg_rtn_b64;
  if (is_message && instruction.operand(0).bits() != message::get_realtime) unmodelled("this message");
  if (is_message || opcode == Opcode::s_memtime || opcode == Opcode::s_memrealtime) {
    return [result = instruction.definition(0)](Wave& wave) {
      claim_unordered(wave, range_of(result));
      wave.write(Scalar::of(result), {wave.clock});
    };
  }
  if (opcode == Opcode::s_get_waveid_in_workgroup) {
    return [result = instruction.definition(0)](Wave& wave) {
      claim_unordered(wave, range_of(result));
      wave.write(Scalar::of(result), {wave.index});
    };
  }
  if (info(opcode).format != Format::smem) return {};
  for (const std::string_view hint : {"s_dcache_", "s_gl1_", "s_prefetch_", "s_buffer_prefetch_", "s_atc_probe"}) {
    if (name(opcode).starts_with(hint)) return [](Wave& /*wave*/) {};
  }
  const std::optional<Transfer> transfer = transfer_of(opcode);
  if (!transfer) return {};
  return ScalarAccess{instruction, *transfer};
}

}  // namespace gpuir::sim::amd::detail
