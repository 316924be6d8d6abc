#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "gpuir/core/text.hpp"
#include "gpuir/object/assembler/source.hpp"
#include "gpuir/object/code_object.hpp"
#include "gpuir/object/elf/format.hpp"

// Symbols and expressions. An expression is computed as it is read; only the part that waits for a symbol defined
// further down is kept as a tree.
namespace gpuir::object::detail {

inline constexpr std::uint32_t no_index = UINT32_MAX;
/// Stands for every section that is not loaded, such as debug information.
inline constexpr std::uint32_t discarded_section = Symbol::absolute - 1;
inline constexpr unsigned max_expression_depth = 256;
inline constexpr std::size_t max_open_terms = 2U << 20U;

/// A number, or an address: `number` bytes past the start of `section`, or past an undefined `symbol`.
struct Value {
  std::int64_t number = 0;
  std::uint32_t section = Symbol::absolute;
  std::uint32_t symbol = no_index;            ///< The one that an address was written with, if any.
  std::uint32_t minus_section = no_index;     ///< Another section, whose start is subtracted.
  const RelocationKind* specifier = nullptr;  ///< Such as `@rel32@lo`.
  bool from_labels = false;                   ///< A number that depends on where things lie.

  bool is_number() const { return section == Symbol::absolute && minus_section == no_index; }
};

/// A value, or the tree that will give one.
struct Term {
  Value value;
  std::uint32_t tree = no_index;

  bool is_known() const { return tree == no_index; }
};

/// What the text has said of a name.
struct Name {
  Symbol symbol;                 ///< Its attributes. The section and value are filled in at the end.
  std::optional<Term> first{};   ///< What uses above the definition mean.
  std::optional<Term> latest{};  ///< What uses from here on mean.
  std::optional<Term> size{};
  Origin origin{};  ///< Of its definition.
  Origin size_origin{};
  bool is_variable = false;  ///< `.set` may define it again.
  bool is_external = false;  ///< Another object may define it.
  bool is_local = false;     ///< `.local` named it.
  bool is_private = false;   ///< It stays out of the symbol table.
};

class Expressions {
 public:
  /// The functions `extrasgprs` and `totalnumvgprs` depend on the object's target, once it has one.
  explicit Expressions(const CodeObject& object) : object_(object) {}

  /// The index of a name, which is added if it is new.
  std::uint32_t intern(std::string_view name);
  bool is_defined(std::string_view name) const;
  Name& operator[](std::uint32_t index) { return names_[index]; }
  std::uint32_t name_count() const { return static_cast<std::uint32_t>(names_.size()); }

  /// The name behind the next definition of a numeric label, which `1f` meant until now and `1b` means from now on.
  std::uint32_t next_numeric_label(std::uint64_t number);

  /// Reads an expression, in which `.` is `here`. With `primary` it stops before a binary operator. After a failure
  /// the cursor is at its cause.
  std::optional<Term> parse(TextCursor& text, const Value& here, bool primary = false);

  /// From now on, a name without a definition is an undefined symbol.
  void finish();
  /// After finish(), the value of any term.
  std::optional<Value> evaluate(const Term& term);

  /// Why the last call failed.
  const std::string& problem() const { return problem_; }
  /// For a message: the name of an address's symbol, or of a symbol that a term waits for.
  std::string culprit(const Term& term) const;

  enum class Operator : std::uint8_t;

 private:
  struct Tree {
    Operator op;
    Term left;  ///< Of a name: its specifier, and its index unless `right` is what it means.
    Term right{};
    std::optional<Value> result{};
    std::uint32_t problem = no_index;
  };

  std::nullopt_t fail(std::string problem);
  std::optional<Term> parse_binary(TextCursor& text, unsigned precedence, unsigned depth);
  std::optional<Term> parse_primary(TextCursor& text, unsigned depth);
  std::optional<Term> parse_number(TextCursor& text);
  std::optional<Term> parse_character(TextCursor& text);
  std::optional<Term> parse_call(TextCursor& text, std::string_view name, unsigned depth);
  std::optional<Term> parse_reference(TextCursor& text, std::uint32_t index);
  std::uint32_t numeric_label(std::uint64_t number, std::uint32_t instance);

  std::optional<Term> add_tree(const Tree& tree);
  std::optional<Term> combine(Operator op, const Term& left, const Term& right);
  std::optional<Value> compute(Operator op, const Value& left, const Value& right);
  std::optional<Value> compute_address(Operator op, Value left, const Value& right);
  std::optional<Value> with_specifier(Value value, const RelocationKind* specifier);
  std::optional<Value> evaluate(const Term& term, unsigned depth);
  std::optional<Value> evaluate_tree(const Tree& tree, unsigned depth);

  const CodeObject& object_;
  std::deque<Name> names_;
  std::unordered_map<std::string_view, std::uint32_t> indices_;
  std::unordered_map<std::uint64_t, std::uint32_t> numeric_label_counts_;
  std::vector<Tree> trees_;
  std::vector<std::string> problems_;
  std::string problem_;
  Value here_;
  std::uint32_t awaited_ = no_index;  ///< The undefined name that was met last.
  bool finished_ = false;
};

}  // namespace gpuir::object::detail
