#include "gpuir/object/elf/layout.hpp"

#include <algorithm>
#include <numeric>

namespace gpuir::object::detail {
namespace {

std::uint32_t permissions(const OutputSection& section) {
  const std::uint64_t flags = section.header.sh_flags;
  return PF_R | ((flags & SHF_WRITE) != 0 ? PF_W : 0) | ((flags & SHF_EXECINSTR) != 0 ? PF_X : 0);
}

bool is_constant_once_loaded(const OutputSection& section) {
  return section.rank >= Rank::relocated_constants && section.rank <= Rank::got;
}

bool starts_segment(const OutputSection& previous, const OutputSection& section) {
  return permissions(previous) != permissions(section) ||
         is_constant_once_loaded(previous) != is_constant_once_loaded(section) ||
         (previous.header.sh_type == SHT_NOBITS && section.header.sh_type != SHT_NOBITS);
}

Elf64_Phdr segment_over(std::uint32_t type, const OutputSection& section) {
  const Elf64_Shdr& header = section.header;
  return {type,           permissions(section), header.sh_offset, header.sh_addr,
          header.sh_addr, header.sh_size,       header.sh_size,   header.sh_addralign};
}

class Placer {
 public:
  Placer(std::vector<OutputSection>& sections, bool keep_pins) : sections_(sections), keep_pins_(keep_pins) {
    layout_.order.resize(sections.size());
    std::iota(layout_.order.begin(), layout_.order.end(), 0U);
    std::sort(layout_.order.begin(), layout_.order.end(),
              [this](std::uint32_t a, std::uint32_t b) { return std::pair{key(a), a} < std::pair{key(b), b}; });
  }

  Result<Layout> run() && {
    const std::uint64_t table_size = segment_count() * sizeof(Elf64_Phdr);
    address_ = offset_ = sizeof(Elf64_Ehdr) + table_size;
    layout_.segments = {
        {PT_PHDR, PF_R, sizeof(Elf64_Ehdr), sizeof(Elf64_Ehdr), sizeof(Elf64_Ehdr), table_size, table_size, 8},
        {PT_LOAD, PF_R, 0, 0, 0, 0, 0, page_size}};
    const OutputSection* previous = nullptr;
    for (const std::uint32_t index : layout_.order) {
      OutputSection& section = sections_[index];
      if (Status placed = place(section, previous != nullptr && starts_segment(*previous, section)); !placed) {
        return placed.error();
      }
      previous = &section;
    }
    add_descriptive_segments();
    layout_.file_end = offset_;
    layout_.memory_end = address_;
    return std::move(layout_);
  }

 private:
  /// The tables come first, then the pinned sections by address, then the rest by rank.
  std::uint64_t key(std::uint32_t index) const {
    const OutputSection& section = sections_[index];
    if (section.rank == Rank::tables) return 0;
    if (keep_pins_ && section.pinned) return 1 + *section.pinned;
    return (std::uint64_t{1} << 40U) + static_cast<std::uint64_t>(section.rank);
  }

  std::uint64_t segment_count() const {
    std::uint64_t count = 5;  // PHDR, the first LOAD, DYNAMIC, GNU_RELRO and GNU_STACK.
    const OutputSection* previous = nullptr;
    for (const std::uint32_t index : layout_.order) {
      const OutputSection& section = sections_[index];
      if (previous != nullptr && starts_segment(*previous, section)) ++count;
      if (section.header.sh_type == SHT_NOTE) ++count;
      previous = &section;
    }
    return count;
  }

  Status place(OutputSection& section, bool new_segment) {
    Elf64_Shdr& header = section.header;
    if (keep_pins_ && section.pinned) {
      if (!shift_) shift_ = address_ > *section.pinned ? align_up(address_ - *section.pinned, max_alignment) : 0;
      header.sh_addr = *section.pinned + *shift_;
      if (header.sh_addr < address_) {
        return Error{ErrorCode::malformed, "linked section '" + std::string{section.name} +
                                               "' overlaps the one before it; to resize linked code, disassemble it"};
      }
    } else {
      // Moving on by a page gives a new segment its own pages, with no padding in the file.
      const std::uint64_t start = new_segment ? align_up(address_, page_size) + address_ % page_size : address_;
      header.sh_addr = align_up(start, header.sh_addralign);
    }
    if (new_segment) {
      const std::uint64_t offset = offset_ + ((header.sh_addr - offset_) & (page_size - 1));
      layout_.segments.push_back(
          {PT_LOAD, permissions(section), offset, header.sh_addr, header.sh_addr, 0, 0, page_size});
      offset_ = offset;
    }
    Elf64_Phdr& segment = layout_.segments.back();
    address_ = header.sh_addr + header.sh_size;
    if (address_ > max_object_size) return Error{ErrorCode::limit, "the object needs more than 256 MiB of memory"};
    segment.p_memsz = address_ - segment.p_vaddr;
    if (header.sh_type == SHT_NOBITS) {
      header.sh_offset = offset_;
    } else {
      header.sh_offset = segment.p_offset + (header.sh_addr - segment.p_vaddr);
      segment.p_filesz = segment.p_memsz;
      offset_ = header.sh_offset + header.sh_size;
    }
    if (header.sh_type == SHT_DYNAMIC) dynamic_load_ = layout_.segments.size() - 1;
    return {};
  }

  void add_descriptive_segments() {
    for (const OutputSection& section : sections_) {
      if (section.header.sh_type == SHT_DYNAMIC) layout_.segments.push_back(segment_over(PT_DYNAMIC, section));
    }
    Elf64_Phdr constants = layout_.segments[dynamic_load_];
    constants.p_type = PT_GNU_RELRO;
    constants.p_flags = PF_R;
    constants.p_align = 1;
    layout_.segments.push_back(constants);
    layout_.segments.push_back({PT_GNU_STACK, PF_R | PF_W, 0, 0, 0, 0, 0, 0});
    for (const OutputSection& section : sections_) {
      if (section.header.sh_type == SHT_NOTE) layout_.segments.push_back(segment_over(PT_NOTE, section));
    }
  }

  std::vector<OutputSection>& sections_;
  bool keep_pins_;
  Layout layout_;
  std::uint64_t address_ = 0;
  std::uint64_t offset_ = 0;
  std::optional<std::uint64_t> shift_;  ///< How far the pinned sections move, all together.
  std::size_t dynamic_load_ = 0;
};

}  // namespace

Result<Layout> lay_out(std::vector<OutputSection>& sections) {
  Result<Layout> layout = Placer{sections, false}.run();
  const auto has_moved = [](const OutputSection& section) {
    return section.pinned && *section.pinned != section.header.sh_addr;
  };
  if (layout && std::none_of(sections.begin(), sections.end(), has_moved)) return layout;
  return Placer{sections, true}.run();
}

}  // namespace gpuir::object::detail
