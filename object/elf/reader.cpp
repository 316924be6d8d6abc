// Reads an ELF file into a CodeObject. No offset, size or index of the file is trusted, and the work is bounded by the
// file's size even if its tables overlap.

#include <fmt/format.h>

#include <algorithm>

#include "gpuir/object/code_object.hpp"
#include "gpuir/object/elf/format.hpp"
#include "gpuir/object/metadata/metadata.hpp"
#include "gpuir/object/target_id.hpp"

namespace gpuir::object {
namespace detail {
namespace {

using ByteSpan = std::span<const std::uint8_t>;

constexpr std::uint32_t none = UINT32_MAX;

class Reader {
 public:
  explicit Reader(ByteSpan file) : file_(file), budget_(16 * file.size()) {}

  Result<CodeObject> run() && {
    if (!read_header() || !read_sections() || !read_symbols() || !read_notes_and_relocations()) return error_;
    if (const Status status = check_consistency(object_); !status) return status.errors();
    Result<Bytes> metadata = merge_metadata(notes_);
    if (!metadata) return metadata.errors();
    object_.metadata = *std::move(metadata);
    return std::move(object_);
  }

 private:
  bool fail(std::uint64_t offset, std::string message, ErrorCode code = ErrorCode::malformed) {
    error_ = {code, std::move(message), Location::at_byte(static_cast<std::uint32_t>(offset))};
    return false;
  }

  bool in_file(std::uint64_t offset, std::uint64_t size) const {
    return offset <= file_.size() && size <= file_.size() - offset;
  }
  std::uint64_t place_of_header(std::size_t index) const { return header_.e_shoff + index * sizeof(Elf64_Shdr); }
  ByteSpan contents(const Elf64_Shdr& section) const { return file_.subspan(section.sh_offset, section.sh_size); }
  bool linked() const { return header_.e_type == ET_DYN; }

  /// Accounts for reading `size` bytes, which sections or names that overlap could ask for without end.
  bool spend(std::uint64_t place, std::uint64_t size) {
    if (size > budget_) return fail(place, "the file's sections or names overlap too much", ErrorCode::limit);
    budget_ -= size;
    return true;
  }

  bool read_header() {
    if (!is_elf(file_)) return fail(0, "not a code object: it does not start with the ELF magic number");
    if (file_.size() > max_object_size) return fail(0, "the file is larger than 256 MiB", ErrorCode::limit);
    if (!in_file(0, sizeof header_)) return fail(file_.size(), "the file ends within the ELF header");
    header_ = load<Elf64_Ehdr>(file_.data());
    const auto unsupported = [this](std::size_t offset, std::string message) {
      return fail(offset, std::move(message), ErrorCode::unsupported);
    };
    if (header_.e_ident[EI_CLASS] != ELFCLASS64 || header_.e_ident[EI_DATA] != ELFDATA2LSB) {
      return unsupported(EI_CLASS, "an AMD GPU code object is a 64-bit little-endian ELF file, and this is not");
    }
    if (header_.e_machine != amdgpu_machine) {
      return unsupported(offsetof(Elf64_Ehdr, e_machine),
                         fmt::format("this ELF file is for machine {}, not for an AMD GPU", header_.e_machine));
    }
    if (header_.e_type != ET_DYN && header_.e_type != ET_REL) {
      return unsupported(offsetof(Elf64_Ehdr, e_type), "expected a shared or a relocatable object");
    }
    // Objects for other systems (Mesa, PAL or none) have no version, and no kernel descriptors to go with one.
    if (header_.e_ident[EI_OSABI] == amdhsa_os_abi) object_.version = header_.e_ident[EI_ABIVERSION] + abi_version_bias;
    if (object_.version < oldest_version || object_.version > newest_version) {
      return unsupported(EI_ABIVERSION, fmt::format("code object version {} is not supported; versions {} to {} are",
                                                    object_.version, oldest_version, newest_version));
    }
    if (!set_target(object_, header_.e_flags, header_.e_ident[EI_OSABI] == amdhsa_os_abi)) {
      return unsupported(offsetof(Elf64_Ehdr, e_flags), fmt::format("processor number {:#x} is not a supported target",
                                                                    header_.e_flags & processor_mask));
    }
    return true;
  }

  bool read_name(std::uint64_t place, std::uint32_t table, std::uint32_t offset, std::string& name) {
    if (table >= headers_.size() || headers_[table].sh_type != SHT_STRTAB || offset >= headers_[table].sh_size) {
      return fail(place, "a name lies outside its string table");
    }
    const ByteSpan rest = contents(headers_[table]).subspan(offset);
    const auto end = std::find(rest.begin(), rest.end(), 0);
    if (end == rest.end()) return fail(place, "a name does not end within its string table");
    name.assign(rest.begin(), end);
    return spend(place, name.size());
  }

  bool read_sections() {
    if (header_.e_shentsize != sizeof(Elf64_Shdr) || header_.e_shnum == 0 ||
        !in_file(header_.e_shoff, header_.e_shnum * sizeof(Elf64_Shdr))) {
      return fail(offsetof(Elf64_Ehdr, e_shoff), "the section headers are missing or cut short");
    }
    for (std::size_t i = 0; i < header_.e_shnum; ++i) {
      const auto& header = headers_.emplace_back(load<Elf64_Shdr>(file_.data() + place_of_header(i)));
      if (header.sh_type == SHT_NOBITS) continue;
      if (!in_file(header.sh_offset, header.sh_size)) {
        return fail(place_of_header(i), fmt::format("section {} runs past the end of the file", i));
      }
      if (!spend(place_of_header(i), header.sh_size)) return false;
    }
    loaded_.assign(headers_.size(), none);
    for (std::size_t i = 1; i < headers_.size(); ++i) {
      const std::uint32_t type = headers_[i].sh_type;
      const bool is_program =
          type == SHT_PROGBITS || type == SHT_NOBITS || type == SHT_INIT_ARRAY || type == SHT_FINI_ARRAY;
      if (is_program && (headers_[i].sh_flags & SHF_ALLOC) != 0 && !read_section(i)) return false;
    }
    by_address_.resize(object_.sections.size());
    for (std::uint32_t i = 0; i < by_address_.size(); ++i)
      by_address_[i] = {object_.sections[i].address.value_or(0), i};
    std::sort(by_address_.begin(), by_address_.end());
    return true;
  }

  bool reserve_memory(std::uint64_t place, std::uint64_t size, std::uint64_t alignment) {
    if (alignment > max_alignment || !std::has_single_bit(alignment)) {
      return fail(place, fmt::format("alignment {} is not a power of two up to {}", alignment, max_alignment));
    }
    if (size > max_object_size - memory_)
      return fail(place, "the object needs more than 256 MiB of memory", ErrorCode::limit);
    memory_ += size;
    return true;
  }

  bool read_section(std::size_t index) {
    const Elf64_Shdr& header = headers_[index];
    const std::uint64_t place = place_of_header(index);
    Section section;
    if (!read_name(place, header_.e_shstrndx, header.sh_name, section.name)) return false;
    if (section.name == ".relro_padding") return true;
    const std::uint64_t alignment = std::max<std::uint64_t>(header.sh_addralign, 1);
    if (!reserve_memory(place, header.sh_size, alignment)) return false;
    section.alignment = static_cast<std::uint32_t>(alignment);
    if (linked()) {
      if (header.sh_addr > max_object_size) return fail(place, "a section lies beyond 256 MiB", ErrorCode::limit);
      section.address = static_cast<std::uint32_t>(header.sh_addr);
    }
    if (header.sh_type == SHT_NOBITS) {
      section.kind = SectionKind::zero;
      section.bytes.resize(header.sh_size);
    } else {
      section.kind = (header.sh_flags & SHF_WRITE) != 0 ? SectionKind::data : SectionKind::read_only;
      if ((header.sh_flags & SHF_EXECINSTR) != 0) section.kind = SectionKind::code;
      section.bytes.assign(contents(header).begin(), contents(header).end());
    }
    loaded_[index] = static_cast<std::uint32_t>(object_.sections.size());
    object_.sections.push_back(std::move(section));
    return true;
  }

  std::uint32_t add_symbol(Symbol symbol) {
    object_.symbols.push_back(std::move(symbol));
    return static_cast<std::uint32_t>(object_.symbols.size() - 1);
  }

  /// The nameless symbol at the start of a section.
  std::uint32_t section_symbol(std::uint32_t section) {
    section_symbols_.resize(object_.sections.size(), none);
    if (section_symbols_[section] == none) section_symbols_[section] = add_symbol({"", section});
    return section_symbols_[section];
  }

  /// A linked object has its exported symbols in both tables, so they are taken from .dynsym alone.
  bool read_symbols() {
    const auto find = [this](std::uint32_t type) {
      const auto found =
          std::find_if(headers_.begin(), headers_.end(), [&](const auto& h) { return h.sh_type == type; });
      return found == headers_.end() ? none : static_cast<std::uint32_t>(found - headers_.begin());
    };
    const std::uint32_t symtab = find(SHT_SYMTAB);
    const std::uint32_t dynsym = linked() ? find(SHT_DYNSYM) : none;
    if (dynsym != none && !read_symbol_table(symtab, true)) return false;
    relocation_table_ = dynsym != none ? dynsym : symtab;
    return read_symbol_table(relocation_table_, false);
  }

  bool read_symbol_table(std::uint32_t table, bool only_locals) {
    if (table == none) return true;
    const Elf64_Shdr& header = headers_[table];
    symbol_indices_.assign(header.sh_size / sizeof(Elf64_Sym), none);
    for (std::size_t i = 1; i < symbol_indices_.size(); ++i) {
      const std::uint64_t place = header.sh_offset + i * sizeof(Elf64_Sym);
      const auto entry = load<Elf64_Sym>(file_.data() + place);
      if (only_locals && ELF64_ST_BIND(entry.st_info) != STB_LOCAL) continue;
      if (!read_symbol(place, entry, header.sh_link, symbol_indices_[i])) return false;
    }
    return true;
  }

  /// Leaves `index` alone for a symbol that is not part of the loaded program.
  bool read_symbol(std::uint64_t place, const Elf64_Sym& entry, std::uint32_t names, std::uint32_t& index) {
    const unsigned type = ELF64_ST_TYPE(entry.st_info);
    const unsigned binding = ELF64_ST_BIND(entry.st_info);
    Symbol symbol{.name = {},
                  .value = entry.st_value,
                  .size = entry.st_size,
                  .type = type <= STT_FUNC ? static_cast<SymbolType>(type) : SymbolType::none,
                  .binding = binding <= STB_WEAK ? static_cast<Binding>(binding) : Binding::global,
                  .visibility = static_cast<Visibility>(ELF64_ST_VISIBILITY(entry.st_other))};
    if (type == STT_FILE) return true;
    if (!read_name(place, names, entry.st_name, symbol.name)) return false;
    if (entry.st_shndx == SHN_ABS) {
      symbol.section = Symbol::absolute;
    } else if (entry.st_shndx == SHN_COMMON) {
      if (!reserve_memory(place, entry.st_size, entry.st_value)) return false;
      symbol.section = static_cast<std::uint32_t>(object_.sections.size());
      object_.sections.push_back({".bss", SectionKind::zero, static_cast<std::uint32_t>(std::exchange(symbol.value, 0)),
                                  Bytes(entry.st_size)});
    } else if (entry.st_shndx >= headers_.size()) {
      return fail(place,
                  fmt::format("symbol {:?} is in section {}, which is not supported", symbol.name, entry.st_shndx),
                  ErrorCode::unsupported);
    } else if (entry.st_shndx != SHN_UNDEF) {
      symbol.section = loaded_[entry.st_shndx];
      if (symbol.section == none) return true;
      const Section& section = object_.sections[symbol.section];
      symbol.value -= section.address.value_or(0);
      if (symbol.value > section.bytes.size()) {
        return fail(place, fmt::format("symbol {:?} lies outside its section", symbol.name));
      }
    }
    index =
        type == STT_SECTION && is_in_section(symbol) ? section_symbol(symbol.section) : add_symbol(std::move(symbol));
    return true;
  }

  bool read_notes_and_relocations() {
    for (std::size_t i = 1; i < headers_.size(); ++i) {
      const Elf64_Shdr& header = headers_[i];
      if (header.sh_type == SHT_NOTE && !read_notes(header)) return false;
      if (header.sh_type != SHT_RELA && header.sh_type != SHT_REL) continue;
      // A linked object may keep relocations that have been applied; those are not loaded.
      const bool applies = linked() ? (header.sh_flags & SHF_ALLOC) != 0
                                    : header.sh_info < loaded_.size() && loaded_[header.sh_info] != none;
      if (!applies) continue;
      if (header.sh_type == SHT_REL) {
        return fail(place_of_header(i), "relocations without addends are not supported", ErrorCode::unsupported);
      }
      if (header.sh_link != relocation_table_)
        return fail(place_of_header(i), "relocations name the wrong symbol table");
      for (std::uint64_t offset = 0; offset + sizeof(Elf64_Rela) <= header.sh_size; offset += sizeof(Elf64_Rela)) {
        if (!read_relocation(header, header.sh_offset + offset)) return false;
      }
    }
    return true;
  }

  bool read_notes(const Elf64_Shdr& header) {
    const std::uint64_t end = header.sh_offset + header.sh_size;
    for (std::uint64_t place = header.sh_offset; place + sizeof(Elf64_Nhdr) <= end;) {
      const auto note = load<Elf64_Nhdr>(file_.data() + place);
      const std::uint64_t owner = place + sizeof note;
      const std::uint64_t description = owner + align_up(note.n_namesz, 4);
      if (description + note.n_descsz > end) return fail(place, "a note runs past the end of its section");
      const ByteSpan name = file_.subspan(owner, note.n_namesz);
      if (note.n_type == metadata_note_type &&
          std::equal(name.begin(), name.end(), note_owner.begin(), note_owner.end())) {
        notes_.push_back(file_.subspan(description, note.n_descsz));
      }
      place = description + align_up(note.n_descsz, 4);
    }
    return true;
  }

  /// The last section that starts at or before an address, else the first.
  std::uint32_t section_at(std::uint64_t address) const {
    const auto after = std::partition_point(by_address_.begin(), by_address_.end(),
                                            [&](const auto& entry) { return entry.first <= address; });
    return (after == by_address_.begin() ? after : after - 1)->second;
  }

  bool read_relocation(const Elf64_Shdr& table, std::uint64_t place) {
    const auto entry = load<Elf64_Rela>(file_.data() + place);
    const auto number = static_cast<std::uint32_t>(ELF64_R_TYPE(entry.r_info));
    if (number == 0) return true;
    const bool is_relative = linked() && number == relative64;
    const RelocationKind* kind = is_relative ? &kind_of(RelocationType::abs64) : find_relocation_kind(number);
    if (kind == nullptr)
      return fail(place, fmt::format("relocation type {} is not supported", number), ErrorCode::unsupported);
    if (by_address_.empty()) return fail(place, "a relocation lies outside every section");

    Relocation relocation{linked() ? section_at(entry.r_offset) : loaded_[table.sh_info], 0, kind->type, none,
                          entry.r_addend};
    const Section& section = object_.sections[relocation.section];
    const std::uint64_t offset = entry.r_offset - section.address.value_or(0);
    if (offset >= section.bytes.size()) return fail(place, "a relocation lies outside its section");
    relocation.offset = static_cast<std::uint32_t>(offset);
    if (is_relative) {
      const auto address = static_cast<std::uint64_t>(entry.r_addend);
      const std::uint32_t target = section_at(address);
      relocation.symbol = section_symbol(target);
      relocation.addend = static_cast<std::int64_t>(address - object_.sections[target].address.value_or(0));
    } else if (ELF64_R_SYM(entry.r_info) < symbol_indices_.size()) {
      relocation.symbol = symbol_indices_[ELF64_R_SYM(entry.r_info)];
    }
    if (relocation.symbol == none) return fail(place, "a relocation names no symbol of the loaded program");
    object_.relocations.push_back(relocation);
    return true;
  }

  ByteSpan file_;
  std::uint64_t budget_;
  std::uint64_t memory_ = 0;
  Elf64_Ehdr header_{};
  std::vector<Elf64_Shdr> headers_;
  std::vector<std::uint32_t> loaded_;  ///< For each ELF section, its index in the object.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> by_address_;
  std::vector<std::uint32_t> section_symbols_;
  std::uint32_t relocation_table_ = none;      ///< The symbol table that relocations use,
  std::vector<std::uint32_t> symbol_indices_;  ///< and for each of its entries, the index in the object.
  std::vector<ByteSpan> notes_;
  CodeObject object_;
  Error error_;
};

}  // namespace
}  // namespace detail

bool is_elf(std::span<const std::uint8_t> file) {
  return file.size() >= SELFMAG && std::memcmp(file.data(), ELFMAG, SELFMAG) == 0;
}

Result<CodeObject> read_code_object(std::span<const std::uint8_t> file) { return detail::Reader{file}.run(); }

}  // namespace gpuir::object
