// Links a CodeObject into a shared object, and loads that as the ROCm loader does. The loader takes the file's size
// from the section headers, so they come last; it copies each PT_LOAD, finds `NAME.kd` in .symtab (or .dynsym), and
// applies only the RELATIVE64 and absolute relocations of .rela.dyn.

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "gpuir/object/code_object.hpp"
#include "gpuir/object/elf/format.hpp"
#include "gpuir/object/elf/layout.hpp"
#include "gpuir/object/target_id.hpp"

namespace gpuir::object {
namespace detail {
namespace {

using Base = RelocationKind::Base;

constexpr std::uint32_t no_output = UINT32_MAX;
constexpr std::uint32_t bloom_shift = 26;
constexpr std::size_t max_output_sections = 1024;

std::uint32_t sysv_hash(std::string_view name) {
  std::uint32_t hash = 0;
  for (const char c : name) {
    hash = (hash << 4U) + static_cast<std::uint8_t>(c);
    hash ^= (hash >> 24U) & 0xf0U;
  }
  return hash & 0x0fffffffU;
}

std::uint32_t gnu_hash(std::string_view name) {
  std::uint32_t hash = 5381;
  for (const char c : name) hash = hash * 33 + static_cast<std::uint8_t>(c);
  return hash;
}

class StringTable {
 public:
  std::uint32_t add(std::string_view text) {
    const auto offset = static_cast<std::uint32_t>(bytes_.size());
    bytes_.append(text).push_back('\0');
    return offset;
  }
  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_ = std::string(1, '\0');
};

/// The output section that an input joins: ".text.main" joins ".text".
std::string_view output_name(std::string_view name) {
  for (const std::string_view family : {".text", ".rodata", ".data.rel.ro", ".data", ".bss"}) {
    if (is_section_of(name, family)) return family;
  }
  return name;
}

Rank rank_of(const Section& section) {
  switch (section.kind) {
    case SectionKind::read_only: return Rank::read_only;
    case SectionKind::code: return Rank::code;
    case SectionKind::zero: return Rank::zero;
    case SectionKind::data: break;
  }
  if (section.name == ".got") return Rank::got;
  return is_section_of(section.name, ".data.rel.ro") ? Rank::relocated_constants : Rank::data;
}

/// A place within an output section.
struct Place {
  std::uint32_t output = no_output;
  std::uint64_t offset = 0;
};

/// A relocation that is left to the loader.
struct LoadTimeRelocation {
  Place place;
  RelocationType type;
  std::uint32_t symbol;
  std::int64_t addend;
  bool by_name;  ///< Otherwise it becomes RELATIVE64.
};

class Linker {
 public:
  explicit Linker(const CodeObject& object) : object_(object) {}

  Status link() {
    if (Status status = check_consistency(object_); !status) return status;
    outputs_.reserve(8 + object_.sections.size());
    gather_sections();
    if (errors_.empty()) scan_relocations();
    if (!errors_.empty()) return errors_;
    choose_dynamic_symbols();
    add_tables();
    Result<Layout> layout = lay_out(outputs_);
    if (!layout) return layout.error();
    layout_ = *std::move(layout);
    write_file();
    return errors_;
  }

  Bytes take_file() { return std::move(file_); }

  Result<Image> load(std::uint64_t base) const {
    Image image{base, Bytes(layout_.memory_end)};
    for (const Elf64_Phdr& segment : layout_.segments) {
      if (segment.p_type == PT_LOAD) {
        std::copy_n(file_.data() + segment.p_offset, segment.p_filesz, image.bytes.data() + segment.p_vaddr);
      }
    }
    for (const Place& place : places_)
      image.section_addresses.push_back(base + (place.output == no_output ? 0 : address(place)));
    for (const LoadTimeRelocation& relocation : load_time_) {
      const Symbol& symbol = object_.symbols[relocation.symbol];
      if (symbol.section == Symbol::undefined && symbol.binding != Binding::weak) return undefined(symbol);
      const RelocationKind& kind = kind_of(relocation.type);
      const std::uint64_t value = (is_in_section(symbol) ? base : 0) + address(symbol) + relocation.addend;
      store_low(image.bytes.data() + address(relocation.place), value >> kind.shift, kind.size);
    }
    return image;
  }

 private:
  static Error undefined(const Symbol& symbol) {
    return {ErrorCode::malformed, fmt::format("symbol {:?} is used but not defined", symbol.name)};
  }

  std::uint32_t add_output(std::string_view name, Rank rank, std::uint32_t type, std::uint64_t alignment,
                           std::uint64_t size, std::uint64_t entry_size = 0) {
    const std::uint64_t flags =
        SHF_ALLOC | (rank == Rank::code ? SHF_EXECINSTR : 0) | (rank > Rank::code ? SHF_WRITE : 0);
    outputs_.push_back({name, rank, {0, type, flags, 0, 0, size, 0, 0, alignment, entry_size}});
    return static_cast<std::uint32_t>(outputs_.size() - 1);
  }

  /// Makes room at the end of the output section of this name and rank. A pinned section has one to itself.
  Place allocate(std::string_view name, Rank rank, std::uint64_t alignment, std::uint64_t size,
                 std::optional<std::uint64_t> pinned = {}) {
    const auto found = std::find_if(outputs_.begin(), outputs_.end(), [&](const OutputSection& output) {
      return !pinned && !output.pinned && output.rank == rank && output.name == name;
    });
    const auto index = static_cast<std::uint32_t>(found - outputs_.begin());
    if (found == outputs_.end()) add_output(name, rank, rank == Rank::zero ? SHT_NOBITS : SHT_PROGBITS, 1, 0);
    outputs_[index].pinned = pinned;
    Elf64_Shdr& header = outputs_[index].header;
    const std::uint64_t offset = align_up(header.sh_size, alignment);
    header.sh_addralign = std::max(header.sh_addralign, alignment);
    header.sh_size = offset + size;
    return {index, offset};
  }

  void gather_sections() {
    std::vector<bool> has_symbol(object_.sections.size());
    for (const Symbol& symbol : object_.symbols) {
      if (is_in_section(symbol)) has_symbol[symbol.section] = true;
    }
    places_.resize(object_.sections.size());
    for (std::size_t i = 0; i < object_.sections.size(); ++i) {
      const Section& section = object_.sections[i];
      if (section.bytes.empty() && !has_symbol[i]) continue;
      places_[i] = allocate(section.address ? section.name : output_name(section.name), rank_of(section),
                            section.alignment, section.bytes.size(), section.address);
      if (outputs_.size() > max_output_sections) {
        errors_.push_back(
            {ErrorCode::limit, fmt::format("more than {} differently named sections", max_output_sections)});
        return;
      }
    }
  }

  Place place_of(const Relocation& relocation) const {
    const Place& section = places_[relocation.section];
    return {section.output, section.offset + relocation.offset};
  }

  /// Finds the relocations that need a pointer in the GOT, or the loader's help.
  void scan_relocations() {
    for (const Relocation& relocation : object_.relocations) {
      const Symbol& symbol = object_.symbols[relocation.symbol];
      const Base base = kind_of(relocation.type).base;
      if (base == Base::got) {
        got_slots_.resize(object_.symbols.size());
        Place& slot = got_slots_[relocation.symbol];
        if (slot.output != no_output) continue;
        slot = allocate(".got", Rank::got, 8, 8);
        leave_to_loader(slot, RelocationType::abs64, relocation.symbol, 0);
      } else if (base == Base::absolute) {
        leave_to_loader(place_of(relocation), relocation.type, relocation.symbol, relocation.addend);
      } else if (!is_in_section(symbol)) {
        errors_.push_back(undefined(symbol));
      }
    }
    std::stable_partition(load_time_.begin(), load_time_.end(), [](const auto& entry) { return !entry.by_name; });
  }

  void leave_to_loader(Place place, RelocationType type, std::uint32_t index, std::int64_t addend) {
    const Symbol& symbol = object_.symbols[index];
    if (symbol.section == Symbol::absolute) return;
    const bool nameable = loader_can_find(symbol);
    const bool can_be_relative = is_in_section(symbol) && type == RelocationType::abs64;
    if (nameable || can_be_relative) {
      const bool by_name = nameable && (!can_be_relative || symbol.visibility == Visibility::normal);
      load_time_.push_back({place, type, index, addend, by_name});
    } else if (!is_in_section(symbol)) {
      errors_.push_back(undefined(symbol));
    } else {
      errors_.push_back({ErrorCode::unsupported, fmt::format("symbol {:?}: {}", symbol.name, short_address_problem)});
    }
  }

  /// Undefined symbols come first, then the rest by the bucket of their GNU hash.
  void choose_dynamic_symbols() {
    for (std::uint32_t i = 0; i < object_.symbols.size(); ++i) {
      const Symbol& symbol = object_.symbols[i];
      if (!is_exported(symbol)) continue;
      dynamic_symbols_.push_back({i, gnu_hash(symbol.name), dynamic_names_.add(symbol.name)});
      if (symbol.section != Symbol::undefined) ++hashed_count_;
    }
    const auto key = [this](const DynamicSymbol& entry) {
      const bool defined = object_.symbols[entry.index].section != Symbol::undefined;
      return std::pair{defined ? 1 + entry.hash % bucket_count() : 0, entry.index};
    };
    std::sort(dynamic_symbols_.begin(), dynamic_symbols_.end(),
              [&](const DynamicSymbol& a, const DynamicSymbol& b) { return key(a) < key(b); });
  }

  std::uint32_t bucket_count() const { return std::max(hashed_count_ / 4, 1U); }
  std::uint32_t bloom_words() const { return std::bit_ceil(hashed_count_ * 12 / 64 + 1); }
  std::uint32_t dynamic_count() const { return static_cast<std::uint32_t>(dynamic_symbols_.size()) + 1; }

  void add_tables() {
    const auto table = [this](std::string_view name, std::uint32_t type, std::uint64_t alignment, std::uint64_t size,
                              std::uint64_t entry_size = 0) {
      return add_output(name, Rank::tables, type, alignment, size, entry_size);
    };
    const std::uint64_t count = dynamic_count();
    if (!object_.metadata.empty()) {
      note_ = table(".note", SHT_NOTE, 4,
                    sizeof(Elf64_Nhdr) + align_up(note_owner.size(), 4) + align_up(object_.metadata.size(), 4));
    }
    dynsym_ = table(".dynsym", SHT_DYNSYM, 8, count * sizeof(Elf64_Sym), sizeof(Elf64_Sym));
    gnu_hash_ = table(".gnu.hash", SHT_GNU_HASH, 8,
                      4 * (std::uint64_t{4} + 2 * bloom_words() + bucket_count() + hashed_count_));
    hash_ = table(".hash", SHT_HASH, 4, 4 * (2 + 2 * count), 4);
    dynstr_ = table(".dynstr", SHT_STRTAB, 1, dynamic_names_.bytes().size());
    if (!load_time_.empty()) {
      rela_ = table(".rela.dyn", SHT_RELA, 8, load_time_.size() * sizeof(Elf64_Rela), sizeof(Elf64_Rela));
    }
    dynamic_ = add_output(".dynamic", Rank::dynamic, SHT_DYNAMIC, 8, dynamic_entries().size() * sizeof(Elf64_Dyn),
                          sizeof(Elf64_Dyn));
  }

  std::vector<Elf64_Dyn> dynamic_entries() const {
    std::vector<Elf64_Dyn> entries;
    entries.reserve(16);
    const auto add = [&](std::int64_t tag, std::uint64_t value) { entries.push_back({tag, {value}}); };
    const auto is_read_only = [this](const auto& entry) { return outputs_[entry.place.output].rank <= Rank::code; };
    if (std::any_of(load_time_.begin(), load_time_.end(), is_read_only)) add(DT_TEXTREL, 0);
    if (rela_ != no_output) {
      add(DT_RELA, address({rela_}));
      add(DT_RELASZ, outputs_[rela_].header.sh_size);
      add(DT_RELAENT, sizeof(Elf64_Rela));
      const auto relative =
          std::count_if(load_time_.begin(), load_time_.end(), [](const auto& e) { return !e.by_name; });
      if (relative != 0) add(DT_RELACOUNT, relative);
    }
    add(DT_SYMTAB, address({dynsym_}));
    add(DT_SYMENT, sizeof(Elf64_Sym));
    add(DT_STRTAB, address({dynstr_}));
    add(DT_STRSZ, dynamic_names_.bytes().size());
    add(DT_GNU_HASH, address({gnu_hash_}));
    add(DT_HASH, address({hash_}));
    add(DT_NULL, 0);
    return entries;
  }

  std::uint64_t address(Place place) const { return outputs_[place.output].header.sh_addr + place.offset; }
  std::uint64_t address(const Symbol& symbol) const {
    if (symbol.section == Symbol::undefined) return 0;
    return (is_in_section(symbol) ? address(places_[symbol.section]) : 0) + symbol.value;
  }
  std::uint8_t* in_file(Place place) { return file_.data() + outputs_[place.output].header.sh_offset + place.offset; }

  template <class Range>
  static void copy(std::uint8_t* place, const Range& range) {
    if (!range.empty()) std::memcpy(place, range.data(), std::span{range}.size_bytes());
  }

  Elf64_Sym entry_of(const Symbol& symbol, std::uint32_t name) const {
    const auto binding = static_cast<std::uint8_t>(is_exported(symbol) ? symbol.binding : Binding::local);
    std::uint16_t section = symbol.section == Symbol::absolute ? SHN_ABS : SHN_UNDEF;
    if (is_in_section(symbol)) section = numbers_[places_[symbol.section].output];
    return {name,
            static_cast<std::uint8_t>(ELF64_ST_INFO(binding, static_cast<std::uint8_t>(symbol.type))),
            static_cast<std::uint8_t>(symbol.visibility),
            section,
            address(symbol),
            symbol.size};
  }

  void write_file() {
    numbers_.resize(outputs_.size());
    for (std::size_t i = 0; i < layout_.order.size(); ++i)
      numbers_[layout_.order[i]] = static_cast<std::uint16_t>(i + 1);
    write_headers_and_symbols();
    for (std::size_t i = 0; i < object_.sections.size(); ++i) {
      const Section& section = object_.sections[i];
      if (section.kind != SectionKind::zero && places_[i].output != no_output) copy(in_file(places_[i]), section.bytes);
    }
    for (const Relocation& relocation : object_.relocations) apply(relocation);
    if (note_ != no_output) write_note();
    write_dynamic_symbols();
    write_gnu_hash();
    if (rela_ != no_output) write_load_time_relocations();
    copy(in_file({dynamic_}), dynamic_entries());
  }

  /// Sizes the file, and writes all that is not loaded.
  void write_headers_and_symbols() {
    StringTable names;
    std::vector<Elf64_Sym> symbols(1);
    symbols.reserve(1 + object_.symbols.size());
    for (const Symbol& symbol : object_.symbols) {
      if (is_exported(symbol) || symbol.name.empty() || symbol.section == Symbol::undefined) continue;
      symbols.push_back(entry_of(symbol, names.add(symbol.name)));
    }
    const auto local_count = static_cast<std::uint32_t>(symbols.size());
    for (const Symbol& symbol : object_.symbols) {
      if (is_exported(symbol)) symbols.push_back(entry_of(symbol, names.add(symbol.name)));
    }

    for (const std::uint32_t output : {dynsym_, dynamic_}) outputs_[output].header.sh_link = numbers_[dynstr_];
    for (const std::uint32_t output : {gnu_hash_, hash_, rela_}) {
      if (output != no_output) outputs_[output].header.sh_link = numbers_[dynsym_];
    }
    outputs_[dynsym_].header.sh_info = 1;
    StringTable section_names;
    std::vector<Elf64_Shdr> headers(1);
    headers.reserve(outputs_.size() + 4);
    for (const std::uint32_t output : layout_.order) {
      headers.push_back(outputs_[output].header);
      headers.back().sh_name = section_names.add(outputs_[output].name);
    }
    const auto symtab = static_cast<std::uint32_t>(headers.size());
    headers.push_back(
        {section_names.add(".symtab"), SHT_SYMTAB, 0, 0, 0, 0, symtab + 2, local_count, 8, sizeof(Elf64_Sym)});
    headers.push_back({section_names.add(".shstrtab"), SHT_STRTAB, 0, 0, 0, 0, 0, 0, 1, 0});
    headers.push_back({section_names.add(".strtab"), SHT_STRTAB, 0, 0, 0, 0, 0, 0, 1, 0});
    const std::array contents{std::as_bytes(std::span{symbols}), std::as_bytes(std::span{section_names.bytes()}),
                              std::as_bytes(std::span{names.bytes()})};
    std::uint64_t end = layout_.file_end;
    for (std::size_t i = 0; i < contents.size(); ++i) {
      Elf64_Shdr& header = headers[symtab + i];
      header.sh_offset = align_up(end, header.sh_addralign);
      header.sh_size = contents[i].size();
      end = header.sh_offset + header.sh_size;
    }
    end = align_up(end, 8);

    file_.resize(end + headers.size() * sizeof(Elf64_Shdr));
    for (std::size_t i = 0; i < contents.size(); ++i) copy(file_.data() + headers[symtab + i].sh_offset, contents[i]);
    copy(file_.data() + end, headers);
    copy(file_.data() + sizeof(Elf64_Ehdr), layout_.segments);
    store(file_.data(), file_header(end, static_cast<std::uint16_t>(headers.size())));
  }

  Elf64_Ehdr file_header(std::uint64_t section_headers, std::uint16_t section_count) const {
    const auto abi_version = static_cast<std::uint8_t>(object_.version - abi_version_bias);
    return {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT, amdhsa_os_abi,
                        abi_version},
            .e_type = ET_DYN,
            .e_machine = amdgpu_machine,
            .e_version = EV_CURRENT,
            .e_entry = 0,
            .e_phoff = sizeof(Elf64_Ehdr),
            .e_shoff = section_headers,
            .e_flags = elf_flags(object_),
            .e_ehsize = sizeof(Elf64_Ehdr),
            .e_phentsize = sizeof(Elf64_Phdr),
            .e_phnum = static_cast<std::uint16_t>(layout_.segments.size()),
            .e_shentsize = sizeof(Elf64_Shdr),
            .e_shnum = section_count,
            .e_shstrndx = static_cast<std::uint16_t>(section_count - 2)};
  }

  void apply(const Relocation& relocation) {
    const Symbol& symbol = object_.symbols[relocation.symbol];
    const RelocationKind& kind = kind_of(relocation.type);
    const Place place = place_of(relocation);
    std::uint64_t value = address(symbol);
    if (kind.base == Base::absolute && symbol.section != Symbol::absolute) return;
    if (kind.base == Base::got) {
      if (symbol.section == Symbol::absolute) store(in_file(got_slots_[relocation.symbol]), value);
      value = address(got_slots_[relocation.symbol]);
    }
    value += static_cast<std::uint64_t>(relocation.addend);
    if (kind.base != Base::absolute) value -= address(place);
    if (kind.base == Base::branch) {
      const auto distance = static_cast<std::int64_t>(value - 4);
      if (distance % 4 != 0 || !std::in_range<std::int16_t>(distance / 4)) {
        errors_.push_back({ErrorCode::limit, fmt::format("a branch to {:?} is out of range", symbol.name)});
      }
      value = static_cast<std::uint64_t>(distance / 4);
    }
    store_low(in_file(place), value >> kind.shift, kind.size);
  }

  void write_note() {
    std::uint8_t* note = in_file({note_});
    store(note, Elf64_Nhdr{note_owner.size(), static_cast<std::uint32_t>(object_.metadata.size()), metadata_note_type});
    copy(note + sizeof(Elf64_Nhdr), note_owner);
    copy(note + sizeof(Elf64_Nhdr) + align_up(note_owner.size(), 4), object_.metadata);
  }

  void write_dynamic_symbols() {
    const std::uint32_t count = dynamic_count();
    std::vector<std::uint32_t> table(2 + std::size_t{2} * count);  // The two counts, the buckets, then the chains.
    table[0] = table[1] = count;
    for (std::uint32_t number = 1; number < count; ++number) {
      const DynamicSymbol& entry = dynamic_symbols_[number - 1];
      const Symbol& symbol = object_.symbols[entry.index];
      store(in_file({dynsym_, number * sizeof(Elf64_Sym)}), entry_of(symbol, entry.name));
      table[2 + count + number] = std::exchange(table[2 + sysv_hash(symbol.name) % count], number);
    }
    copy(in_file({hash_}), table);
    copy(in_file({dynstr_}), dynamic_names_.bytes());
  }

  void write_gnu_hash() {
    const std::uint32_t first = dynamic_count() - hashed_count_;
    const std::uint32_t buckets = 4 + 2 * bloom_words();
    const std::uint32_t chains = buckets + bucket_count();
    std::vector<std::uint32_t> table{bucket_count(), first, bloom_words(), bloom_shift};
    table.resize(chains + hashed_count_);
    for (std::uint32_t i = hashed_count_; i-- > 0;) {
      const std::uint32_t hash = dynamic_symbols_[first - 1 + i].hash;
      for (const std::uint32_t bit : {hash % 64, (hash >> bloom_shift) % 64}) {
        table[4 + 2 * (hash / 64 % bloom_words()) + bit / 32] |= 1U << (bit % 32);
      }
      const bool ends_chain = std::exchange(table[buckets + hash % bucket_count()], first + i) == 0;
      table[chains + i] = (hash & ~1U) | (ends_chain ? 1U : 0U);
    }
    copy(in_file({gnu_hash_}), table);
  }

  void write_load_time_relocations() {
    std::vector<std::uint64_t> numbers(object_.symbols.size());
    for (std::size_t i = 0; i < dynamic_symbols_.size(); ++i) numbers[dynamic_symbols_[i].index] = i + 1;
    std::uint8_t* next = in_file({rela_});
    for (const LoadTimeRelocation& relocation : load_time_) {
      Elf64_Rela entry{address(relocation.place), relative64, relocation.addend};
      if (relocation.by_name) {
        entry.r_info = ELF64_R_INFO(numbers[relocation.symbol], static_cast<std::uint32_t>(relocation.type));
      } else {
        entry.r_addend = static_cast<std::int64_t>(address(object_.symbols[relocation.symbol]) + relocation.addend);
      }
      store(std::exchange(next, next + sizeof entry), entry);
    }
  }

  struct DynamicSymbol {
    std::uint32_t index;
    std::uint32_t hash;
    std::uint32_t name;
  };

  const CodeObject& object_;
  Errors errors_;
  std::vector<OutputSection> outputs_;
  std::vector<std::uint16_t> numbers_;  ///< The ELF index of each output section.
  std::vector<Place> places_;           ///< Of each input section.
  std::vector<Place> got_slots_;        ///< By symbol.
  std::vector<LoadTimeRelocation> load_time_;
  std::vector<DynamicSymbol> dynamic_symbols_;
  std::uint32_t hashed_count_ = 0;
  StringTable dynamic_names_;
  std::uint32_t note_ = no_output, dynsym_ = no_output, gnu_hash_ = no_output, hash_ = no_output, dynstr_ = no_output,
                rela_ = no_output;
  std::uint32_t dynamic_ = no_output;
  Layout layout_;
  Bytes file_;
};

}  // namespace
}  // namespace detail

Result<Bytes> write_code_object(const CodeObject& object) {
  detail::Linker linker{object};
  if (const Status status = linker.link(); !status) return status.errors();
  return linker.take_file();
}

Result<Image> load_image(const CodeObject& object, std::uint64_t base) {
  detail::Linker linker{object};
  if (const Status status = linker.link(); !status) return status.errors();
  return linker.load(base);
}

}  // namespace gpuir::object
