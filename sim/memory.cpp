#include "gpuir/sim/memory.hpp"

#include <fmt/format.h>

#include <utility>

namespace gpuir::sim {

std::uint64_t Memory::map(std::string name, std::span<std::uint8_t> bytes, Access access) {
  regions_.push_back({std::move(name), next_address(), bytes, access});
  return regions_.back().address;
}

std::uint64_t Memory::map_with_high(std::uint32_t high, std::string name, std::span<std::uint8_t> bytes) {
  const std::uint64_t low = (placed_.size() + 1) << placed_bits;
  if (low > UINT32_MAX || bytes.size() > std::uint64_t{1} << placed_bits || (high != 0 && high <= UINT16_MAX)) return 0;
  placed_.push_back({std::move(name), std::uint64_t{high} << 32U | low, bytes, Access::read_only});
  return placed_.back().address;
}

const Memory::Region* Memory::placed_near(std::uint64_t address) const {
  for (const Region& region : placed_) {
    if (region.address >> placed_bits == address >> placed_bits) return &region;
  }
  return nullptr;
}

std::uint64_t Memory::next_address() const {
  // Starting just below a multiple of 4 GiB exposes code that drops the carry of an address, in any larger buffer.
  constexpr std::uint64_t start = (std::uint64_t{1} << (slot_bits - 1)) - 0x1000;
  return ((first_slot + regions_.size()) << slot_bits) + start;
}

std::string Memory::explain(std::uint64_t address, std::uint64_t size, bool writing) const {
  const char* verb = writing ? "writes" : "reads";
  const Region* region = region_near(address);
  if (region == nullptr)
    return fmt::format("{} {} bytes at address {:#x}, which is out of bounds of every buffer", verb, size, address);
  const auto offset = static_cast<std::int64_t>(address - region->address);
  if (find(address, size, false) != nullptr) {
    return fmt::format("{} {} bytes at offset {} of {}, which is read-only", verb, size, offset, region->name);
  }
  return fmt::format("{} {} bytes at offset {}, out of bounds of {}, which has {} bytes", verb, size, offset,
                     region->name, region->bytes.size());
}

}  // namespace gpuir::sim
