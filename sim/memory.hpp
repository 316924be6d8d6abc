#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace gpuir::sim {

/// A 64-bit address space made of the caller's bytes. Regions lie gigabytes apart, so that an index that runs off one
/// never lands in another.
class Memory {
 public:
  enum class Access : std::uint8_t { read_only, read_write };

  struct Region {
    std::string name;  ///< For messages.
    std::uint64_t address = 0;
    std::span<std::uint8_t> bytes;
    Access access = Access::read_write;
  };

  /// Makes `bytes`, which must outlive every run, addressable. Returns their address, a multiple of 4096.
  std::uint64_t map(std::string name, std::span<std::uint8_t> bytes, Access access = Access::read_write);

  /// Likewise for up to 16 MiB, read-only, at an address whose upper half is `high`: for pointers of 32 bits. Gives 0
  /// if there is no room there, as for any `high` from 1 to 65535.
  std::uint64_t map_with_high(std::uint32_t high, std::string name, std::span<std::uint8_t> bytes);

  /// What the next call of `map` will return.
  [[nodiscard]] std::uint64_t next_address() const;

  /// The region that `address` is in or close to, or null.
  [[nodiscard]] const Region* region_near(std::uint64_t address) const {
    const std::uint64_t slot = (address >> slot_bits) - first_slot;
    return slot < regions_.size() ? &regions_[slot] : placed_near(address);
  }

  /// The `size` bytes at `address`, or null unless one region holds them all and allows the access.
  [[nodiscard]] std::uint8_t* find(std::uint64_t address, std::uint64_t size, bool writing) const {
    const Region* region = region_near(address);
    if (region == nullptr || (writing && region->access == Access::read_only)) return nullptr;
    const std::uint64_t offset = address - region->address;
    if (offset > region->bytes.size() || size > region->bytes.size() - offset) return nullptr;
    return region->bytes.data() + offset;
  }

  /// Why `find` refused this access.
  [[nodiscard]] std::string explain(std::uint64_t address, std::uint64_t size, bool writing) const;

 private:
  static constexpr unsigned slot_bits = 36;
  static constexpr std::uint64_t first_slot = 1;
  static constexpr unsigned placed_bits = 24;

  [[nodiscard]] const Region* placed_near(std::uint64_t address) const;

  std::vector<Region> regions_;
  std::vector<Region> placed_;
};

}  // namespace gpuir::sim
