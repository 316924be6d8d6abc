#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "gpuir/core/error.hpp"
#include "gpuir/object/elf/format.hpp"

// Where the sections of a shared object go, in memory and in the file. The order and the padding are those of ld.lld,
// so pc-relative code gets the bytes that it gets there.
namespace gpuir::object::detail {

/// Sections are laid out in this order.
enum class Rank : std::uint8_t { tables, read_only, code, relocated_constants, dynamic, got, data, zero };

struct OutputSection {
  std::string_view name;
  Rank rank = Rank::tables;
  Elf64_Shdr header{};
  std::optional<std::uint64_t> pinned{};  ///< Its address in an earlier link.
};

struct Layout {
  std::vector<std::uint32_t> order;  ///< Indices of the sections, by rising address.
  std::vector<Elf64_Phdr> segments;
  std::uint64_t file_end = 0;
  std::uint64_t memory_end = 0;
};

/// Gives each section an address and a file offset. Pinned sections keep their distances from each other.
Result<Layout> lay_out(std::vector<OutputSection>& sections);

}  // namespace gpuir::object::detail
