#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "gpuir/object/assembler/unit.hpp"
#include "gpuir/object/descriptor_fields.hpp"

// In each `run`, `name` is in lower case and `text` holds the operands. It returns false if it has no such directive.
namespace gpuir::object::detail {

/// The directives of any ELF assembler: sections, symbols, data and alignment.
class ElfDirectives {
 public:
  explicit ElfDirectives(Unit& unit) : unit_(unit) {}

  bool run(std::string_view name, TextCursor& text);
  /// `name = expression`, from the expression on.
  bool assign(std::uint32_t name, TextCursor& text, bool is_variable);

 private:
  struct Row;
  static const Row* find(std::string_view name);

  // Each takes the number in its row, and returns false after an error.
  bool named_section(TextCursor& text, int push);
  bool standard_section(TextCursor& text, int kind);
  bool previous_section(TextCursor& text, int pop);
  bool set(TextCursor& text, int is_variable);
  bool binding(TextCursor& text, int value);
  bool visibility(TextCursor& text, int value);
  bool external(TextCursor& text, int unused);
  bool type(TextCursor& text, int unused);
  bool size(TextCursor& text, int unused);
  bool common(TextCursor& text, int binding);
  bool integers(TextCursor& text, int size);
  bool floats(TextCursor& text, int size);
  bool strings(TextCursor& text, int terminator_size);
  bool space(TextCursor& text, int is_offset);
  bool fill(TextCursor& text, int unused);
  bool align_to_power(TextCursor& text, int fill_size);
  bool align_to_bytes(TextCursor& text, int fill_size);
  bool user_error(TextCursor& text, int unused);
  bool end(TextCursor& text, int unused);

  template <class Change>
  bool for_each_name(TextCursor& text, Change change);
  bool enter(std::optional<std::uint32_t> section);
  bool align(TextCursor& text, std::uint32_t alignment, int fill_size);
  bool repeat_bytes(std::uint64_t count, std::uint64_t size, std::uint64_t pattern);
  std::optional<std::int64_t> optional_number(TextCursor& text, std::int64_t otherwise, int size);

  Unit& unit_;
  std::uint32_t previous_ = 0;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> stack_;  ///< The current and previous sections.
};

/// The directives of AMDHSA: the target, kernel descriptors and metadata.
class KernelDirectives {
 public:
  explicit KernelDirectives(Unit& unit) : unit_(unit) {}

  bool run(std::string_view name, TextCursor& text);
  /// Whether the text is between `.amdhsa_kernel` and its end.
  bool is_open() const { return is_open_; }
  void close() { is_open_ = false; }

  /// After the last line: the wave size that the first descriptor states, if it does.
  std::optional<amd::WaveSize> stated_wave();
  /// Before Unit::resolve(): stores the descriptors.
  void finish(amd::WaveSize wave);

 private:
  struct Entry {
    const DescriptorField* field;
    Term term;
    Origin origin;
  };

  struct Block {
    Origin origin;
    std::uint32_t code = no_index;  ///< The names of the kernel and of its descriptor.
    std::uint32_t descriptor = no_index;
    std::vector<Entry> entries{};
  };

  bool set_target(TextCursor& text);
  bool open_block(TextCursor& text);
  bool add_entry(std::string_view name, TextCursor& text);
  void read_metadata();
  void store_descriptor(const Block& block, amd::WaveSize wave);
  void link_to_code(const Block& block);

  Unit& unit_;
  std::vector<Block> blocks_;
  bool is_open_ = false;
  bool has_metadata_ = false;
};

}  // namespace gpuir::object::detail
