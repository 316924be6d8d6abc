#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "gpuir/object/assembler/expressions.hpp"
#include "gpuir/object/assembler/macros.hpp"
#include "gpuir/object/assembler/source.hpp"
#include "gpuir/object/code_object.hpp"

namespace gpuir::object::detail {

/// Bytes that wait for the value of an expression.
struct Fixup {
  enum class Kind : std::uint8_t {
    data,     ///< A bare address is absolute.
    literal,  ///< A bare address is relative to the literal, as in LLVM.
  };

  Term term;
  Origin origin;
  std::uint32_t section = 0;
  std::uint32_t offset = 0;
  Kind kind = Kind::data;
  std::uint8_t size = 4;
  std::int64_t least = INT64_MIN;  ///< The numbers that fit.
  std::int64_t most = INT64_MAX;
  std::int32_t shift = 0;  ///< How far edits moved a literal from the `s_getpc_b64` before it.
};

/// The object that one pass over a text builds, with what its instructions and directives share. The functions that
/// return `bool` or an optional have reported an error when they fail.
class Unit final : public Macros::Context {
 public:
  Unit(std::string_view text, const amd::Target* target);

  Source source;
  CodeObject object;
  Expressions expressions{object};
  std::vector<Fixup> fixups;
  std::uint32_t section = 0;  ///< The current one, or `discarded_section`.
  bool has_ended = false;     ///< `.end` was read.

  bool error(const TextCursor& text, std::string message, ErrorCode code = ErrorCode::malformed);
  bool expected(const TextCursor& text, std::string_view what);
  bool expect(TextCursor& text, char punctuation);
  /// Stops the pass if neither the caller nor the text has named a target.
  bool has_target();
  void define_target_symbols();

  std::optional<Term> expression(TextCursor& text);
  std::optional<std::int64_t> known_number(TextCursor& text) override;
  std::optional<std::int64_t> known_number(TextCursor& text, std::int64_t least, std::int64_t most);
  /// After the last line, the value of a term that must be a number.
  std::optional<std::int64_t> final_number(const Term& term, Origin origin);
  bool is_defined(std::string_view name) const override { return expressions.is_defined(name); }

  /// Reads a symbol's name, and gives its index.
  std::optional<std::uint32_t> name(TextCursor& text);
  bool define(std::uint32_t name, const Term& term, bool is_variable, Origin origin);
  bool define_label(std::uint32_t name, Origin origin);

  /// Finds or adds a section, without making it the current one.
  std::optional<std::uint32_t> find_section(std::string_view name, SectionKind kind, bool kind_is_explicit);
  bool has_section(const std::string& name) const { return section_indices_.contains(name); }
  bool is_discarding() const { return section == discarded_section; }
  Section& current() { return object.sections[section]; }
  Value here() const;
  /// Counts `size` more bytes toward the limit of all sections.
  bool make_room(std::uint64_t size) {
    if (size > max_object_size - size_) return refuse_growth();
    size_ += size;
    return true;
  }
  /// Adds `size` zeros to the current section, and returns them; null if there is no room.
  std::uint8_t* append(std::uint64_t size);
  /// Whether the current section holds more than zeros.
  bool can_hold_bytes();

  /// After the last line: fills in the fix-ups, and makes the symbols and relocations.
  void resolve();
  /// Leaves a fix-up's bytes to the linker.
  void relocate(const Fixup& fixup, const Value& value, RelocationType type);

 private:
  bool refuse_growth();
  void export_name(std::uint32_t index);
  void resolve(const Fixup& fixup);
  std::uint32_t symbol_for(const Value& value);

  std::unordered_map<std::string, std::uint32_t> section_indices_;
  std::vector<std::uint32_t> symbol_indices_;  ///< For each name, its index in the object.
  std::uint64_t size_ = 0;
};

}  // namespace gpuir::object::detail
