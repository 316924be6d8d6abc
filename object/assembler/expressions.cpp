#include "gpuir/object/assembler/expressions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "gpuir/object/assembler/tokens.hpp"
#include "gpuir/object/descriptor_fields.hpp"

namespace gpuir::object::detail {

enum class Expressions::Operator : std::uint8_t {
  name,
  logical_or,
  logical_and,
  equal,
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
  add,
  subtract,
  bit_or,
  bit_or_not,
  bit_xor,
  bit_and,
  multiply,
  divide,
  remainder,
  shift_left,
  shift_right,
  max,
  align_to,
  total_vgprs,
  pair_flags,  ///< Two truth values in two bits, since a tree has two operands and `extrasgprs` three.
  extra_sgprs,
};

namespace {

using Operator = Expressions::Operator;
using enum Operator;

struct Infix {
  std::string_view spelling;
  unsigned precedence;
  Operator op;
};

// The GNU assembler's precedences, in which `|` binds tighter than `+`. Longer spellings come first.
constexpr auto infixes = std::to_array<Infix>({
    {"||", 1, logical_or},  {"&&", 2, logical_and}, {"==", 3, equal},         {"!=", 3, not_equal},
    {"<>", 3, not_equal},   {"<=", 3, less_equal},  {">=", 3, greater_equal}, {"<<", 6, shift_left},
    {">>", 6, shift_right}, {"<", 3, less},         {">", 3, greater},        {"+", 4, add},
    {"-", 4, subtract},     {"|", 5, bit_or},       {"!", 5, bit_or_not},     {"^", 5, bit_xor},
    {"&", 5, bit_and},      {"*", 6, multiply},     {"/", 6, divide},         {"%", 6, remainder},
});

/// A function folds its arguments from the left, with `last` for the final one.
struct Function {
  std::string_view name;
  Operator op;
  Operator last;
  unsigned arguments;  ///< 0 for one or more.
};

constexpr auto functions = std::to_array<Function>({{"max", max, max, 0},
                                                    {"or", bit_or, bit_or, 0},
                                                    {"alignto", align_to, align_to, 2},
                                                    {"totalnumvgprs", total_vgprs, total_vgprs, 2},
                                                    {"extrasgprs", pair_flags, Operator::extra_sgprs, 3}});

constexpr Term number_term(std::int64_t number) { return {{number}}; }
constexpr std::int64_t wrapped(std::uint64_t bits) { return static_cast<std::int64_t>(bits); }
constexpr std::int64_t comparison(bool holds) { return holds ? -1 : 0; }

/// Nothing if it divides by zero or shifts too far. Sums and products wrap around.
std::optional<std::int64_t> arithmetic(Operator op, std::int64_t a, std::int64_t b, const amd::Target* target) {
  const auto x = static_cast<std::uint64_t>(a);
  const auto y = static_cast<std::uint64_t>(b);
  if ((op == divide || op == Operator::remainder || op == align_to) && b == 0) return std::nullopt;
  if ((op == shift_left || op == shift_right) && y > 63) return std::nullopt;
  switch (op) {
    case logical_or: return a != 0 || b != 0;
    case logical_and: return a != 0 && b != 0;
    case equal: return comparison(a == b);
    case not_equal: return comparison(a != b);
    case less: return comparison(a < b);
    case less_equal: return comparison(a <= b);
    case greater: return comparison(a > b);
    case greater_equal: return comparison(a >= b);
    case add: return wrapped(x + y);
    case subtract: return wrapped(x - y);
    case bit_or: return wrapped(x | y);
    case bit_or_not: return wrapped(x | ~y);
    case bit_xor: return wrapped(x ^ y);
    case bit_and: return wrapped(x & y);
    case multiply: return wrapped(x * y);
    case divide: return b == -1 ? wrapped(0 - x) : a / b;
    case Operator::remainder: return b == -1 ? 0 : a % b;
    case shift_left: return wrapped(x << y);
    case shift_right: return wrapped(x >> y);
    case max: return std::max(a, b);
    case align_to: return wrapped((x + y - 1) / y * y);
    case total_vgprs:
      return wrapped(target->has(amd::Feature::unified_accumulators) && x != 0 ? align_up(y, 4) + x : std::max(x, y));
    case pair_flags: return (a != 0 ? 1 : 0) + (b != 0 ? 2 : 0);
    case Operator::extra_sgprs: return detail::extra_sgprs(*target, (x & 1U) != 0, (x & 2U) != 0, b != 0);
    case name: break;
  }
  return std::nullopt;
}

}  // namespace

std::uint32_t Expressions::intern(std::string_view name) {
  const std::string lower = name.starts_with(".AMDGCN.") ? lower_case(name) : "";
  if (!lower.empty()) name = lower;
  if (const auto found = indices_.find(name); found != indices_.end()) return found->second;
  Name& added = names_.emplace_back(Name{{std::string{name}}});
  added.is_private = name.starts_with(".L") || name.starts_with(".amdgcn.");
  return indices_[added.symbol.name] = name_count() - 1;
}

bool Expressions::is_defined(std::string_view name) const {
  const auto found = indices_.find(name);
  return found != indices_.end() && names_[found->second].latest;
}

/// No name in the text has a zero byte.
std::uint32_t Expressions::numeric_label(std::uint64_t number, std::uint32_t instance) {
  const std::uint32_t index = intern(fmt::format("{}f{}{}", number, '\0', instance));
  names_[index].is_private = true;
  return index;
}

std::uint32_t Expressions::next_numeric_label(std::uint64_t number) {
  return numeric_label(number, numeric_label_counts_[number]++);
}

std::string Expressions::culprit(const Term& term) const {
  const std::uint32_t index = term.is_known() ? term.value.symbol : awaited_;
  if (index == no_index) return "'.'";
  const std::string_view name = names_[index].symbol.name;
  return fmt::format("{:?}", name.substr(0, name.find('\0')));
}

std::nullopt_t Expressions::fail(std::string problem) {
  problem_ = std::move(problem);
  return std::nullopt;
}

std::optional<Term> Expressions::parse(TextCursor& text, const Value& here, bool primary) {
  here_ = here;
  return primary ? parse_primary(text, 0) : parse_binary(text, 1, 0);
}

std::optional<Term> Expressions::parse_binary(TextCursor& text, unsigned precedence, unsigned depth) {
  std::optional<Term> left = parse_primary(text, depth);
  while (left && !text.at_end() && text.peek() != ',') {
    const auto* infix = std::find_if(infixes.begin(), infixes.end(), [&](const Infix& candidate) {
      return text.peek() == candidate.spelling[0] && text.rest().starts_with(candidate.spelling);
    });
    if (infix == infixes.end() || infix->precedence < precedence) break;
    const std::size_t place = text.position();
    text.advance(infix->spelling.size());
    const std::optional<Term> right = parse_binary(text, infix->precedence + 1, depth + 1);
    if (!right) return std::nullopt;
    left = combine(infix->op, *left, *right);
    if (!left) text.rewind(place);
  }
  return left;
}

std::optional<Term> Expressions::parse_primary(TextCursor& text, unsigned depth) {
  if (depth > max_expression_depth)
    return fail(fmt::format("the expression nests more than {} deep", max_expression_depth));
  const char first = text.peek();
  if (is_digit(first)) return parse_number(text);
  if (first == '\'') return parse_character(text);
  if (text.accept('(')) {
    const std::optional<Term> inner = parse_binary(text, 1, depth + 1);
    return !inner || text.accept(')') ? inner : fail("expected ')', found " + describe_next(text));
  }
  if (first == '-' || first == '+' || first == '~' || first == '!') {
    text.advance(1);
    std::optional<Term> operand = parse_primary(text, depth + 1);
    if (!operand || first == '+') return operand;
    if (first == '~') return combine(bit_xor, *operand, number_term(-1));
    if (first == '!') operand = combine(equal, *operand, number_term(0));
    return operand ? combine(subtract, number_term(0), *operand) : operand;
  }
  if (const std::string_view word = leading_name(text.rest()); !word.empty()) {
    text.advance(word.size());
    if (word == ".") return Term{here_};
    return text.peek() == '(' ? parse_call(text, word, depth) : parse_reference(text, intern(word));
  }
  const std::optional<std::string> quoted_name = read_name(text);
  return quoted_name ? parse_reference(text, intern(*quoted_name))
                     : fail("expected an expression, found " + describe_next(text));
}

std::optional<Term> Expressions::parse_number(TextCursor& text) {
  const std::string_view word = leading_name(text.rest());
  if (word.find('.') == std::string_view::npos) {
    if (const std::optional<std::uint64_t> number = text.number()) return number_term(wrapped(*number));
  }
  // A header shared with C may leave its suffixes, which mean nothing here.
  for (const std::string_view suffix : {"ull", "ul", "ll", "u", "l"}) {
    if (word.size() <= suffix.size() || !equals_ignoring_case(word.substr(word.size() - suffix.size()), suffix))
      continue;
    TextCursor digits{word.substr(0, word.size() - suffix.size())};
    const std::optional<std::uint64_t> number = digits.number();
    if (!number || !digits.at_end()) break;
    text.advance(word.size());
    return number_term(wrapped(*number));
  }
  const char direction = to_lower(word.back());
  TextCursor digits{word.substr(0, word.size() - 1)};
  const std::optional<std::uint64_t> label = digits.number();
  if (!label || !digits.at_end() || (direction != 'b' && direction != 'f')) {
    return fail(fmt::format("{:?} is not an integer of at most 64 bits", word.substr(0, 32)));
  }
  const std::uint32_t count = numeric_label_counts_[*label];
  if (direction == 'b' && count == 0) return fail(fmt::format("there is no label {} above", *label));
  text.advance(word.size());
  return parse_reference(text, numeric_label(*label, direction == 'b' ? count - 1 : count));
}

std::optional<Term> Expressions::parse_character(TextCursor& text) {
  const bool escaped = text.peek(1) == '\\';
  const std::size_t last = escaped ? 3 : 2;
  if (text.peek(last) != '\'') return fail("expected one character between single quotes");
  const std::size_t control = escaped ? std::string_view{"bfnrt"}.find(text.peek(2)) : std::string_view::npos;
  const char value = control == std::string_view::npos ? text.peek(last - 1) : "\b\f\n\r\t"[control];
  text.advance(last + 1);
  return number_term(static_cast<std::uint8_t>(value));
}

std::optional<Term> Expressions::parse_call(TextCursor& text, std::string_view name, unsigned depth) {
  const auto* function = std::find_if(functions.begin(), functions.end(), [&](const Function& candidate) {
    return equals_ignoring_case(name, candidate.name);
  });
  if (function == functions.end()) {
    return fail(fmt::format("{:?} is not a function; there are max, or, alignto, totalnumvgprs and extrasgprs", name));
  }
  if (object_.target == nullptr && function->last >= total_vgprs) return fail(fmt::format("{} needs a target", name));
  text.advance(1);
  std::optional<Term> result = parse_binary(text, 1, depth + 1);
  unsigned count = 1;
  while (result && text.accept(',')) {
    const std::optional<Term> next = parse_binary(text, 1, depth + 1);
    result = next ? combine(++count == function->arguments ? function->last : function->op, *result, *next) : next;
  }
  if (!result) return result;
  if (function->arguments != 0 && count != function->arguments)
    return fail(fmt::format("{} takes {} arguments", name, function->arguments));
  return text.accept(')') ? result : fail("expected ',' or ')', found " + describe_next(text));
}

std::optional<Term> Expressions::parse_reference(TextCursor& text, std::uint32_t index) {
  const RelocationKind* specifier = nullptr;
  if (text.peek() == '@') {
    std::size_t length = 0;
    while (text.peek(length) == '@' || is_word_character(text.peek(length))) ++length;
    const std::string_view word = text.rest().substr(0, length);
    specifier = std::find_if(relocation_kinds.begin(), relocation_kinds.end(),
                             [&](const RelocationKind& kind) { return equals_ignoring_case(word, kind.specifier); });
    if (specifier == relocation_kinds.end()) {
      return fail(fmt::format("{:?} is not a relocation, as are @rel32@lo, @gotpcrel32@hi and @abs32@lo", word));
    }
    text.advance(length);
  }
  Name& entry = names_[index];
  if (!entry.latest) {
    awaited_ = index;
    return add_tree({name, {{.symbol = index, .specifier = specifier}}});
  }
  if (const std::optional<Value> value = evaluate(*entry.latest, 0)) {
    const std::optional<Value> result = with_specifier(*value, specifier);
    return result ? std::optional<Term>{{*result}} : std::nullopt;
  }
  return specifier == nullptr ? entry.latest : add_tree({name, {{.specifier = specifier}}, *entry.latest});
}

std::optional<Term> Expressions::add_tree(const Tree& tree) {
  if (trees_.size() == max_open_terms) return fail("more than 2 million terms wait for symbols that are defined later");
  trees_.push_back(tree);
  return Term{{}, static_cast<std::uint32_t>(trees_.size() - 1)};
}

std::optional<Term> Expressions::combine(Operator op, const Term& left, const Term& right) {
  if (!left.is_known() || !right.is_known()) return add_tree({op, left, right});
  const std::optional<Value> value = compute(op, left.value, right.value);
  return value ? std::optional<Term>{{*value}} : std::nullopt;
}

std::optional<Value> Expressions::compute(Operator op, const Value& left, const Value& right) {
  if (!left.is_number() || !right.is_number()) return compute_address(op, left, right);
  const std::optional<std::int64_t> number = arithmetic(op, left.number, right.number, object_.target);
  if (!number)
    return fail(op == shift_left || op == shift_right ? "a shift must be by 0 to 63 bits" : "division by zero");
  return Value{.number = *number, .from_labels = left.from_labels || right.from_labels};
}

std::optional<Value> Expressions::compute_address(Operator op, Value left, const Value& right) {
  if (op == add && left.is_number()) return compute_address(op, right, left);
  const bool is_place =
      right.section < Symbol::absolute && right.minus_section == no_index && right.specifier == nullptr;
  const bool can_subtract = is_place && left.minus_section == no_index && !left.is_number();
  const bool same_section = can_subtract && left.section == right.section && left.specifier == nullptr;
  if (same_section && (op == subtract || (op >= equal && op <= greater_equal))) {
    return Value{.number = *arithmetic(op, left.number, right.number, nullptr), .from_labels = true};
  }
  if (right.is_number() ? op == add || op == subtract : can_subtract && op == subtract) {
    left.number = *arithmetic(op, left.number, right.number, nullptr);
    if (!right.is_number()) left.minus_section = right.section;
    return left;
  }
  const Value& address = right.section == Symbol::undefined || left.is_number() ? right : left;
  if (address.section == Symbol::undefined) return fail(fmt::format("symbol {} is not defined", culprit({address})));
  return fail(fmt::format("{} is an address, so it can only have a number added, or a number or an address subtracted",
                          culprit({address})));
}

std::optional<Value> Expressions::with_specifier(Value value, const RelocationKind* specifier) {
  if (specifier == nullptr) return value;
  if (value.is_number() && specifier->base == RelocationKind::Base::absolute) {
    return Value{.number = static_cast<std::uint32_t>(static_cast<std::uint64_t>(value.number) >> specifier->shift),
                 .from_labels = true};
  }
  if (value.is_number() || value.specifier != nullptr)
    return fail(fmt::format("{} must follow a label", specifier->specifier));
  value.specifier = specifier;
  return value;
}

void Expressions::finish() {
  finished_ = true;
  // Operands come before their trees, so in this order only a chain of forward references recurses.
  for (std::uint32_t tree = 0; tree < trees_.size(); ++tree) evaluate({{}, tree}, 0);
}

std::optional<Value> Expressions::evaluate(const Term& term) { return evaluate(term, 0); }

/// Stops at the first failure and remembers each success, so no tree is computed twice.
std::optional<Value> Expressions::evaluate(const Term& term, unsigned depth) {
  if (term.is_known()) return term.value;
  Tree& tree = trees_[term.tree];
  if (tree.result) return tree.result;
  if (tree.problem != no_index) return fail(problems_[tree.problem]);
  if (depth > max_expression_depth) {
    return fail(
        fmt::format("a symbol is defined by itself, or by a chain of more than {} later ones", max_expression_depth));
  }
  tree.result = evaluate_tree(tree, depth + 1);
  if (!tree.result && finished_) {
    if (problems_.empty() || problems_.back() != problem_) problems_.push_back(problem_);
    tree.problem = static_cast<std::uint32_t>(problems_.size() - 1);
  }
  return tree.result;
}

std::optional<Value> Expressions::evaluate_tree(const Tree& tree, unsigned depth) {
  if (tree.op != name) {
    const std::optional<Value> left = evaluate(tree.left, depth);
    const std::optional<Value> right = left ? evaluate(tree.right, depth) : left;
    return right ? compute(tree.op, *left, *right) : right;
  }
  const Value& reference = tree.left.value;
  const std::optional<Term> meaning = reference.symbol == no_index ? tree.right : names_[reference.symbol].first;
  if (!meaning) {
    awaited_ = reference.symbol;
    if (!finished_) return std::nullopt;
    return Value{.section = Symbol::undefined, .symbol = reference.symbol, .specifier = reference.specifier};
  }
  const std::optional<Value> value = evaluate(*meaning, depth);
  return value ? with_specifier(*value, reference.specifier) : value;
}

}  // namespace gpuir::object::detail
