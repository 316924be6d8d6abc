#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpuir/core/text.hpp"
#include "gpuir/object/assembler/source.hpp"

namespace gpuir::object::detail {

/// The directives that decide which lines are read, and how often: conditions, repeats and macros.
class Macros {
 public:
  /// What those directives need to know of the symbols.
  class Context {
   public:
    /// Reads an expression whose value is known by now, or reports why it cannot.
    virtual std::optional<std::int64_t> known_number(TextCursor& text) = 0;
    virtual bool is_defined(std::string_view name) const = 0;

   protected:
    ~Context() = default;
  };

  Macros(Source& source, Context& context) : source_(source), context_(context) {}

  /// The next statement that is neither empty nor in a branch that is not taken; nothing at the end.
  std::optional<Statement> next();

  /// Returns false if `name`, in lower case, is not one of these directives. `text` holds its operands.
  bool run_directive(std::string_view name, TextCursor& text);

  /// Returns false if there is no such macro.
  bool call(std::string_view name, std::string_view arguments) {
    return !macros_.empty() && find_and_call(name, arguments);
  }

 private:
  struct Parameter {
    std::string name;
    std::string value{};  ///< Its default, or in a call its argument.
    bool required = false;
    bool takes_rest = false;
  };

  struct Macro {
    std::vector<Parameter> parameters;
    std::string body;
    std::uint32_t first_line = 0;
    std::uint32_t end_line = 0;
    std::uint64_t calls = 0;
  };

  struct Condition {
    Origin origin;
    std::size_t depth = 0;  ///< Of the text that opened it.
    bool is_active = false;
    bool is_decided = false;  ///< No later branch can be taken.
    bool in_else = false;
  };

  bool is_skipping() const { return !conditions_.empty() && !conditions_.back().is_active; }
  bool error(const TextCursor& text, std::string message);
  bool expect_end(const TextCursor& text);
  bool run_condition(std::string_view name, TextCursor& text);
  std::optional<bool> test(std::string_view name, TextCursor& text);
  void leave_text(bool early);

  void repeat(TextCursor& text);
  void repeat_for_each(TextCursor& text, bool characters);
  void define(TextCursor& text);
  bool read_parameter(TextCursor& text, std::vector<Parameter>& parameters);
  bool find_and_call(std::string_view name, std::string_view arguments);
  bool bind(std::string_view macro, TextCursor& text, std::vector<Parameter>& parameters);
  bool substitute(std::string& result, Body source, const std::vector<Parameter>& parameters, std::uint64_t count);

  Source& source_;
  Context& context_;
  std::vector<Condition> conditions_;
  std::map<std::string, Macro, std::less<>> macros_;
  std::uint64_t calls_ = 0;
};

}  // namespace gpuir::object::detail
