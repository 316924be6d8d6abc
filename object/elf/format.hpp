#pragma once

#include <elf.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "gpuir/object/code_object.hpp"

// What AMDHSA adds to ELF, and little-endian access to bytes.
namespace gpuir::object::detail {

static_assert(std::endian::native == std::endian::little, "structures are copied to and from files as they are");

inline constexpr std::uint16_t amdgpu_machine = 224;
inline constexpr std::uint8_t amdhsa_os_abi = 64;
inline constexpr std::uint32_t abi_version_bias = 2;  ///< EI_ABIVERSION is the code object version less this.
inline constexpr std::uint32_t oldest_version = 4;
inline constexpr std::uint32_t newest_version = 6;

/// e_flags holds the processor, then two bits for each Setting: 0 if the processor lacks it, else the value plus 1.
inline constexpr std::uint32_t processor_mask = 0xff;
inline constexpr std::uint32_t xnack_shift = 8;
inline constexpr std::uint32_t sramecc_shift = 10;

inline constexpr std::uint32_t metadata_note_type = 32;
inline constexpr std::string_view note_owner{"AMDGPU\0", 7};

inline constexpr std::uint32_t relative64 = 13;  ///< The dynamic relocation that adds the load address.
inline constexpr std::uint64_t page_size = 4096;
inline constexpr std::uint32_t max_alignment = 1U << 16U;

inline constexpr std::string_view descriptor_suffix = ".kd";
inline constexpr std::uint32_t descriptor_entry_field = 16;  ///< Holds the distance from descriptor to code.
inline constexpr std::uint32_t kernel_alignment = 256;
inline constexpr std::uint32_t max_workgroup_size = 1024;

/// `alignment` is a power of two.
constexpr std::uint64_t align_up(std::uint64_t value, std::uint64_t alignment) {
  return (value + alignment - 1) & ~(alignment - 1);
}

template <class T>
T load(const std::uint8_t* place) {
  T value;
  std::memcpy(&value, place, sizeof value);
  return value;
}

template <class T>
void store(std::uint8_t* place, const T& value) {
  std::memcpy(place, &value, sizeof value);
}

/// Stores the low `size` bytes.
inline void store_low(std::uint8_t* place, std::uint64_t value, std::size_t size) { std::memcpy(place, &value, size); }

/// The whole words of `bytes`.
inline std::vector<std::uint32_t> words_of(std::span<const std::uint8_t> bytes) {
  std::vector<std::uint32_t> words(bytes.size() / 4);
  if (!words.empty()) std::memcpy(words.data(), bytes.data(), 4 * words.size());
  return words;
}

/// What a relocation computes, from the address S of its symbol, its addend A and its own address P.
struct RelocationKind {
  enum class Base : std::uint8_t {
    absolute,  ///< S + A
    relative,  ///< S + A - P
    got,       ///< G + A - P, where G is the address of a pointer to S
    branch,    ///< (S + A - P - 4) / 4
  };

  RelocationType type;
  Base base;
  std::uint8_t size;
  std::uint8_t shift;
  std::string_view specifier;  ///< How assembly asks for it after a symbol's name.
};

inline constexpr auto relocation_kinds = [] {
  using enum RelocationKind::Base;
  return std::to_array<RelocationKind>({
      {RelocationType::abs32_lo, absolute, 4, 0, "@abs32@lo"},
      {RelocationType::abs32_hi, absolute, 4, 32, "@abs32@hi"},
      {RelocationType::abs64, absolute, 8, 0, ""},
      {RelocationType::abs32, absolute, 4, 0, ""},
      {RelocationType::rel32, relative, 4, 0, ""},
      {RelocationType::rel64, relative, 8, 0, "@rel64"},
      {RelocationType::rel32_lo, relative, 4, 0, "@rel32@lo"},
      {RelocationType::rel32_hi, relative, 4, 32, "@rel32@hi"},
      {RelocationType::gotpcrel, got, 4, 0, "@gotpcrel"},
      {RelocationType::gotpcrel32_lo, got, 4, 0, "@gotpcrel32@lo"},
      {RelocationType::gotpcrel32_hi, got, 4, 32, "@gotpcrel32@hi"},
      {RelocationType::rel16, branch, 2, 0, ""},
  });
}();

/// Null for an unknown number.
constexpr const RelocationKind* find_relocation_kind(std::uint32_t number) {
  for (const RelocationKind& kind : relocation_kinds) {
    if (static_cast<std::uint32_t>(kind.type) == number) return &kind;
  }
  return nullptr;
}

constexpr const RelocationKind& kind_of(RelocationType type) {
  return *find_relocation_kind(static_cast<std::uint32_t>(type));
}

/// Whether the loader, and other code objects, can see the symbol.
inline bool is_exported(const Symbol& symbol) {
  return symbol.binding != Binding::local &&
         (symbol.visibility == Visibility::normal || symbol.visibility == Visibility::protect);
}

inline bool is_in_section(const Symbol& symbol) { return symbol.section < Symbol::absolute; }

/// Whether a relocation that is left to the loader can name the symbol. It finds a defined one only if that has a type.
inline bool loader_can_find(const Symbol& symbol) {
  return is_exported(symbol) && (!is_in_section(symbol) || symbol.type != SymbolType::none);
}

inline constexpr std::string_view short_address_problem =
    "the loader can give a 32-bit address only for a global symbol with a .type; @rel32@lo and @rel32@hi work for any";

/// Whether `name` is `family`, or starts with it and a dot, as ".text.main" does with ".text".
constexpr bool is_section_of(std::string_view name, std::string_view family) {
  return name.starts_with(family) && (name.size() == family.size() || name[family.size()] == '.');
}

/// The index of the first pair with this key in a sorted list.
template <class Key>
std::optional<std::uint32_t> look_up(const std::vector<std::pair<Key, std::uint32_t>>& list, const Key& key) {
  const auto found = std::lower_bound(list.begin(), list.end(), std::pair{key, 0U});
  return found != list.end() && found->first == key ? std::optional{found->second} : std::nullopt;
}

constexpr std::uint64_t place_key(std::uint64_t section, std::uint64_t offset) { return section << 32U | offset; }

/// Checks what the code that takes a CodeObject relies on: indices, offsets and sizes are in range.
Status check_consistency(const CodeObject& object);

}  // namespace gpuir::object::detail
