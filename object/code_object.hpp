#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gpuir/amd/target.hpp"
#include "gpuir/core/error.hpp"
#include "gpuir/object/kernel_descriptor.hpp"

namespace gpuir::object {

using Bytes = std::vector<std::uint8_t>;

/// The most bytes that an object, or the memory that it loads into, may have.
inline constexpr std::uint64_t max_object_size = 256U << 20U;

enum class SectionKind : std::uint8_t {
  read_only,
  code,
  data,
  zero,  ///< Writable and all zeros, so it takes no room in a file.
};

/// A run of bytes that is loaded into memory.
struct Section {
  std::string name;
  SectionKind kind = SectionKind::code;
  std::uint32_t alignment = 1;
  Bytes bytes{};
  /// Where a linker put it. Linked code has the distances between sections built in, so they are kept from then on.
  std::optional<std::uint32_t> address{};
};

enum class SymbolType : std::uint8_t { none, object, function };
enum class Binding : std::uint8_t { local, global, weak };
enum class Visibility : std::uint8_t { normal, internal, hidden, protect };

struct Symbol {
  static constexpr std::uint32_t undefined = UINT32_MAX;
  static constexpr std::uint32_t absolute = UINT32_MAX - 1;

  std::string name;
  std::uint32_t section = undefined;  ///< An index into CodeObject::sections, `undefined` or `absolute`.
  std::uint64_t value = 0;            ///< The offset in the section, or the absolute value.
  std::uint64_t size = 0;
  SymbolType type = SymbolType::none;
  Binding binding = Binding::local;
  Visibility visibility = Visibility::normal;
};

/// The R_AMDGPU_ relocations, with their numbers.
enum class RelocationType : std::uint8_t {
  abs32_lo = 1,
  abs32_hi = 2,
  abs64 = 3,
  rel32 = 4,
  rel64 = 5,
  abs32 = 6,
  gotpcrel = 7,
  gotpcrel32_lo = 8,
  gotpcrel32_hi = 9,
  rel32_lo = 10,
  rel32_hi = 11,
  rel16 = 14,
};

/// Bytes that are filled in once a symbol's address is known. A symbol with no name stands for a place in a section.
struct Relocation {
  std::uint32_t section = 0;
  std::uint32_t offset = 0;
  RelocationType type = RelocationType::abs64;
  std::uint32_t symbol = 0;  ///< An index into CodeObject::symbols.
  std::int64_t addend = 0;
};

/// An AMDHSA code object as plain data. A kernel is a descriptor under a symbol `NAME.kd`; see find_kernels().
struct CodeObject {
  const amd::Target* target = nullptr;
  Setting xnack = Setting::any;
  Setting sramecc = Setting::any;
  std::uint32_t version = 5;  ///< 4, 5 or 6.
  std::vector<Section> sections{};
  std::vector<Symbol> symbols{};
  std::vector<Relocation> relocations{};
  Bytes metadata{};  ///< MessagePack, or empty.
};

/// One entry of a kernel's `.args` metadata.
struct Argument {
  std::string name;        ///< May be empty.
  std::string value_kind;  ///< "global_buffer", "by_value", "dynamic_shared_pointer", "hidden_block_count_x", ...
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
  std::string address_space{};  ///< "global", "constant", "local", ...; "global" is written for a buffer with none.
  std::string type_name{};
  std::uint32_t pointee_align = 0;

  friend bool operator==(const Argument&, const Argument&) = default;
};

/// A kernel of a code object: its descriptor, where its code starts, and what the metadata says of it.
struct Kernel {
  std::string name;
  KernelDescriptor descriptor{};
  std::uint32_t descriptor_symbol = 0;  ///< The index of `NAME.kd`.
  std::uint32_t section = 0;            ///< The section of the first instruction,
  std::uint32_t offset = 0;             ///< and its offset there.
  std::uint32_t code_size = 0;          ///< The size of the function symbol there; 0 if it has none.
  bool has_metadata = false;
  std::vector<Argument> arguments{};
  std::array<std::uint32_t, 3> required_workgroup_size{};  ///< Zeros if any size will do.
  std::uint32_t max_workgroup_size = 0;
};

/// What a compiler knows of a kernel that it made.
struct KernelDefinition {
  std::string name;
  std::span<const std::uint32_t> code{};
  /// From default_descriptor(), with the inputs, float mode, LDS and scratch sizes, `next_free_vgpr`, `next_free_sgpr`
  /// and `reserve_vcc` set, and assign_user_sgprs() applied. Derived here: `kernarg_size`, `accum_offset`,
  /// `inst_pref_size`, `enable_private_segment`, and register counts large enough for the inputs.
  KernelDescriptor descriptor{};
  std::uint32_t agprs = 0;  ///< Accumulation registers, which `next_free_vgpr` does not count here.
  std::uint32_t sgpr_spills = 0;
  std::uint32_t vgpr_spills = 0;
  std::array<std::uint32_t, 3> workgroup_size{};  ///< Zeros if any size will do.
  std::vector<Argument> arguments{};
};

/// A version 5 object with each kernel's code, descriptor, symbols and metadata.
Result<CodeObject> make_code_object(const amd::Target& target, std::span<const KernelDefinition> kernels);

/// Links the object into an ELF shared object for the HSA and HIP loaders. Equal objects give equal bytes.
Result<Bytes> write_code_object(const CodeObject& object);

/// Whether the bytes start like an ELF file.
bool is_elf(std::span<const std::uint8_t> file);

/// Reads a shared or relocatable object of version 4 to 6. Sections that are not loaded are left out.
Result<CodeObject> read_code_object(std::span<const std::uint8_t> file);

/// The kernels, in the order of their descriptors.
Result<std::vector<Kernel>> find_kernels(const CodeObject& object);

/// A code object as it lies in memory, with every relocation applied.
struct Image {
  std::uint64_t base = 0;
  Bytes bytes{};                                   ///< From `base` on.
  std::vector<std::uint64_t> section_addresses{};  ///< For each of CodeObject::sections.

  std::uint64_t address(const Kernel& kernel) const { return section_addresses[kernel.section] + kernel.offset; }
  /// The symbol must lie in a section.
  std::uint64_t address(const Symbol& symbol) const { return section_addresses[symbol.section] + symbol.value; }
};

/// Loads the object at `base`, a multiple of 4096. A use of an undefined symbol that is not weak is an error.
Result<Image> load_image(const CodeObject& object, std::uint64_t base);

}  // namespace gpuir::object
