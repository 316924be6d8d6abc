#include "gpuir/object/assembler/macros.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "gpuir/object/assembler/tokens.hpp"

namespace gpuir::object::detail {
namespace {

constexpr std::size_t max_parameters = 256;
/// What an expansion costs beside its text, so that empty ones reach the limit too.
constexpr std::uint64_t expansion_cost = 64;

constexpr auto repeat_openers = std::to_array<std::string_view>({".rept", ".rep", ".irp", ".irpc"});
constexpr auto repeat_closers = std::to_array<std::string_view>({".endr"});
constexpr auto macro_openers = std::to_array<std::string_view>({".macro"});
constexpr auto macro_closers = std::to_array<std::string_view>({".endm", ".endmacro"});

/// A condition on a number, by whether it holds when that is negative, zero and positive.
struct SignTest {
  std::string_view name;
  std::array<bool, 3> holds;
};
constexpr auto sign_tests = std::to_array<SignTest>({{".if", {true, false, true}},
                                                     {".elseif", {true, false, true}},
                                                     {".ifne", {true, false, true}},
                                                     {".ifeq", {false, true, false}},
                                                     {".ifgt", {false, false, true}},
                                                     {".ifge", {false, true, true}},
                                                     {".iflt", {true, false, false}},
                                                     {".ifle", {true, true, false}}});

constexpr bool is_operator(char c) { return std::string_view{"+-~/*.=|^&!<>"}.find(c) != std::string_view::npos; }

/// One argument of a macro. It ends at a comma, or at a blank with no operator beside it, outside any brackets.
std::string read_argument(TextCursor& text) {
  const std::string_view rest = text.rest();
  std::string argument;
  std::size_t next = 0;
  for (int depth = 0; next < rest.size() && (depth > 0 || rest[next] != ',');) {
    const char c = rest[next];
    if (c == '"') {
      const std::size_t length = string_length(rest.substr(next));
      argument += length != 0 ? rest.substr(next + 1, length - 2) : rest.substr(next);
      next = length != 0 ? next + length : rest.size();
    } else if (depth <= 0 && is_blank(c)) {
      next = std::min(rest.find_first_not_of(" \t", next), rest.size());
      const bool joins = next < rest.size() && is_operator(rest[next]) && rest[next] != '.';
      if (!joins && (argument.empty() || !is_operator(argument.back()))) break;
    } else {
      depth += (c == '(' || c == '[' ? 1 : 0) - (c == ')' || c == ']' ? 1 : 0);
      argument += c;
      ++next;
    }
  }
  text.advance(next);
  return argument;
}

}  // namespace

bool Macros::error(const TextCursor& text, std::string message) {
  return source_.error(source_.origin(text), std::move(message));
}

bool Macros::expect_end(const TextCursor& text) {
  return text.at_end() || error(text, "expected the end of the line, found " + describe_next(text));
}

std::optional<Statement> Macros::next() {
  while (!source_.stopped()) {
    if (!source_.has_line()) {
      const bool is_file = source_.depth() == 1;
      leave_text(false);
      if (is_file) break;
      continue;
    }
    const Statement statement = source_.statement();
    if (statement.text.empty()) continue;
    if (!is_skipping()) return statement;
    if (statement.text[0] == '.') {
      const std::string_view name = leading_name(statement.text);
      TextCursor text{statement.text.substr(name.size())};
      run_condition(lower_case(name), text);
    }
  }
  return std::nullopt;
}

void Macros::leave_text(bool early) {
  for (; !conditions_.empty() && conditions_.back().depth == source_.depth(); conditions_.pop_back()) {
    if (!early) source_.error(conditions_.back().origin, "this condition has no .endif");
  }
  if (source_.depth() > 1) source_.pop();
}

bool Macros::run_directive(std::string_view name, TextCursor& text) {
  if (name == ".rept" || name == ".rep") {
    repeat(text);
  } else if (name == ".irp" || name == ".irpc") {
    repeat_for_each(text, name == ".irpc");
  } else if (name == ".macro") {
    define(text);
  } else if (name == ".purgem") {
    if (macros_.erase(std::string{text.rest()}) == 0)
      error(text, "expected the name of a macro, found " + describe_next(text));
  } else if (name == ".exitm" && source_.depth() > 1) {
    leave_text(true);
  } else if (name == ".exitm" || name == ".endr" || name == ".endm" || name == ".endmacro") {
    source_.error(source_.origin(), fmt::format("{} is not within a macro or a repeat", name));
  } else {
    return run_condition(name, text);
  }
  return true;
}

bool Macros::run_condition(std::string_view name, TextCursor& text) {
  if (name.starts_with(".if")) {
    // After a bad condition neither branch is read, so that it causes no more errors.
    const std::optional<bool> holds = is_skipping() ? std::nullopt : test(name, text);
    conditions_.push_back({source_.origin(), source_.depth(), holds == true, holds != false});
    return true;
  }
  if (name != ".else" && name != ".elseif" && name != ".endif") return false;
  if (conditions_.empty() || conditions_.back().depth != source_.depth()) {
    source_.error(source_.origin(), fmt::format("{} has no .if", name));
  } else if (name == ".endif") {
    expect_end(text);
    conditions_.pop_back();
  } else {
    Condition& condition = conditions_.back();
    if (std::exchange(condition.in_else, name == ".else"))
      source_.error(source_.origin(), fmt::format("{} follows .else", name));
    std::optional<bool> holds;
    if (!condition.is_decided) holds = name == ".else" ? expect_end(text) : test(name, text);
    condition.is_active = holds == true;
    condition.is_decided = holds != false;
  }
  return true;
}

std::optional<bool> Macros::test(std::string_view name, TextCursor& text) {
  for (const SignTest& sign_test : sign_tests) {
    if (sign_test.name != name) continue;
    const std::optional<std::int64_t> number = context_.known_number(text);
    if (!number || !expect_end(text)) return std::nullopt;
    return sign_test.holds[*number < 0 ? 0 : *number == 0 ? 1 : 2];
  }
  const bool wanted = !name.starts_with(".ifn");
  if (name == ".ifb" || name == ".ifnb") return text.at_end() == wanted;
  if (name == ".ifdef" || name == ".ifndef" || name == ".ifnotdef") {
    const std::optional<std::string> symbol = read_name(text);
    if (symbol && expect_end(text)) return context_.is_defined(*symbol) == wanted;
    error(text, "expected a symbol's name, found " + describe_next(text));
  } else if (name == ".ifc" || name == ".ifnc" || name == ".ifeqs" || name == ".ifnes") {
    const std::string_view rest = text.rest();
    const std::size_t comma = rest.find(',', text.peek() == '"' ? string_length(rest) : 0);
    if (comma != std::string_view::npos)
      return (trimmed(rest.substr(0, comma)) == trimmed(rest.substr(comma + 1))) == wanted;
    error(text, "expected two texts with a comma between them");
  } else {
    source_.error(source_.origin(), fmt::format("unknown directive {:?}", name));
  }
  return std::nullopt;
}

void Macros::repeat(TextCursor& text) {
  const Origin origin = source_.origin(text);
  const std::optional<std::int64_t> count = context_.known_number(text);
  const bool is_good =
      count && expect_end(text) && (*count >= 0 || source_.error(origin, "the count must not be negative"));
  const std::optional<Body> body = source_.take_block(repeat_openers, repeat_closers);
  if (is_good && body && *count > 0) source_.repeat(*body, static_cast<std::uint64_t>(*count));
}

void Macros::repeat_for_each(TextCursor& text, bool characters) {
  const std::optional<std::string> name = read_name(text);
  if (!name) error(text, "expected a parameter's name, found " + describe_next(text));
  text.accept(',');
  std::vector<std::string> values;
  while (!text.at_end()) {
    const std::string argument = read_argument(text);
    text.accept(',');
    for (std::size_t i = 0; i < (characters ? argument.size() : 1); ++i) {
      if (!source_.afford(expansion_cost)) return;
      values.push_back(characters ? argument.substr(i, 1) : argument);
    }
  }
  const std::optional<Body> body = source_.take_block(repeat_openers, repeat_closers);
  if (!name || !body) return;
  std::string result;
  std::vector<Parameter> parameters{{*name}};
  for (std::size_t i = 0; i < values.size(); ++i) {
    parameters[0].value = values[i];
    if (!substitute(result, *body, parameters, i)) return;
  }
  source_.expand(std::move(result), *body, false);
}

bool Macros::read_parameter(TextCursor& text, std::vector<Parameter>& parameters) {
  if (parameters.size() == max_parameters)
    return error(text, fmt::format("a macro has at most {} parameters", max_parameters));
  if (!parameters.empty() && parameters.back().takes_rest) return error(text, "no parameter can follow a vararg one");
  const TextCursor start = text;
  const std::optional<std::string> name = read_name(text);
  if (!name) return error(text, "expected a parameter's name, found " + describe_next(text));
  if (std::any_of(parameters.begin(), parameters.end(), [&](const Parameter& other) { return other.name == *name; })) {
    return error(start, fmt::format("there are two parameters named {:?}", *name));
  }
  Parameter& parameter = parameters.emplace_back(Parameter{*name});
  if (text.accept(':')) {
    parameter.required = equals_ignoring_case(text.peek_word(), "req");
    parameter.takes_rest = equals_ignoring_case(text.peek_word(), "vararg");
    if (!parameter.required && !parameter.takes_rest)
      return error(text, "expected req or vararg, found " + describe_next(text));
    text.word();
  }
  if (text.accept('=')) parameter.value = read_argument(text);
  text.accept(',');
  return true;
}

void Macros::define(TextCursor& text) {
  const TextCursor start = text;
  const std::optional<std::string> name = read_name(text);
  if (!name) error(text, "expected a macro's name, found " + describe_next(text));
  if (name && macros_.contains(*name)) error(start, fmt::format("macro {:?} is already defined", *name));
  text.accept(',');
  Macro macro;
  for (bool is_good = true; is_good && !text.at_end();) is_good = read_parameter(text, macro.parameters);
  const std::optional<Body> body = source_.take_block(macro_openers, macro_closers);
  if (!name || !body) return;
  macro.body = body->text;
  macro.first_line = body->first_line;
  macro.end_line = body->end_line;
  macros_.emplace(*name, std::move(macro));
}

bool Macros::bind(std::string_view macro, TextCursor& text, std::vector<Parameter>& parameters) {
  for (auto next = parameters.begin(); !text.at_end(); ++next) {
    TextCursor after = text;
    if (const std::string_view key = after.word(); !key.empty() && after.accept('=') && after.peek() != '=') {
      next = std::find_if(parameters.begin(), parameters.end(), [&](const Parameter& p) { return p.name == key; });
      if (next == parameters.end()) return error(text, fmt::format("macro {:?} has no parameter {:?}", macro, key));
      text = after;
    }
    if (next == parameters.end())
      return error(text, fmt::format("macro {:?} takes {} arguments", macro, parameters.size()));
    if (next->takes_rest) {
      next->value = text.rest();
      break;
    }
    if (std::string argument = read_argument(text); !argument.empty()) next->value = std::move(argument);
    text.accept(',');
  }
  for (const Parameter& parameter : parameters) {
    if (parameter.required && parameter.value.empty()) {
      return source_.error(source_.origin(),
                           fmt::format("macro {:?} needs an argument for {:?}", macro, parameter.name));
    }
  }
  return true;
}

bool Macros::find_and_call(std::string_view name, std::string_view arguments) {
  const auto found = macros_.find(name);
  if (found == macros_.end()) return false;
  Macro& macro = found->second;
  std::vector<Parameter> parameters = macro.parameters;
  TextCursor text{arguments};
  std::string result;
  const Body body{macro.body, macro.first_line, macro.end_line};
  if (bind(name, text, parameters) && substitute(result, body, parameters, macro.calls++)) {
    source_.expand(std::move(result), body, true);
  }
  ++calls_;
  return true;
}

/// Replaces `\name` by an argument, `\@` by the count of all calls, `\+` by `count`, and `\()` by nothing.
bool Macros::substitute(std::string& result, Body source, const std::vector<Parameter>& parameters,
                        std::uint64_t count) {
  std::string_view body = source.text;
  std::uint64_t cost = expansion_cost + source.cost();
  for (const Parameter& parameter : parameters) cost += 8 + parameter.name.size() + parameter.value.size();
  if (!source_.afford(cost)) return false;
  for (std::size_t slash = 0; (slash = body.find('\\')) != std::string_view::npos;) {
    result += body.substr(0, slash);
    body.remove_prefix(slash + 1);
    const std::string_view name = leading_name(body);
    const auto found =
        std::find_if(parameters.begin(), parameters.end(), [&](const Parameter& p) { return p.name == name; });
    if (found != parameters.end()) {
      if (!source_.afford(found->value.size())) return false;
      result += found->value;
      body.remove_prefix(name.size());
    } else if (body.starts_with('@') || body.starts_with('+')) {
      result += fmt::to_string(body[0] == '@' ? calls_ : count);
      body.remove_prefix(1);
    } else if (body.starts_with("()")) {
      body.remove_prefix(2);
    } else {
      result += '\\';
    }
  }
  result += body;
  return true;
}

}  // namespace gpuir::object::detail
