// Reads the table of identities at compile time, and applies it.
#include "gpuir/passes/ssa/identities.hpp"

#include <bit>
#include <cmath>

#include "gpuir/passes/ssa/emitter.hpp"
#include "gpuir/passes/ssa/evaluate.hpp"

namespace gpuir::ssa::detail {
namespace {

constexpr std::string_view variables = "abcjk";
constexpr std::size_t j_index = 3;
constexpr std::size_t k_index = 4;

struct Node {
  enum class Kind : std::uint8_t { operation, variable, constant, integer, real };

  Kind kind = Kind::operation;
  Op op = Op::undef;
  std::int8_t number = 0;  ///< The count of operands, which variable, or the literal.
};
using Kind = Node::Kind;
using Term = std::array<Node, 8>;

constexpr Node read_word(std::string_view word) {
  if (const std::size_t index = variables.find(word); word.size() == 1 && index != std::string_view::npos) {
    return {index < j_index ? Kind::variable : Kind::constant, Op::undef, static_cast<std::int8_t>(index)};
  }
  if (word[0] <= '9') {
    const auto number = static_cast<std::int8_t>(word[0] == '-' ? '0' - word[1] : word[0] - '0');
    return {word.ends_with(".0") ? Kind::real : Kind::integer, Op::undef, number};
  }
  std::size_t op = 0;
  while (op_table.at(op).name != word) ++op;
  return {Kind::operation, static_cast<Op>(op), static_cast<std::int8_t>(op_table[op].operands().size())};
}

constexpr Term read_term(std::string_view text) {
  Term term;
  for (std::size_t i = 0; !text.empty(); ++i) {
    const std::size_t size = std::min(text.find(' '), text.size());
    term.at(i) = read_word(text.substr(0, size));
    text.remove_prefix(std::min(size + 1, text.size()));
  }
  return term;
}

struct Row {
  Term from;
  Term to;
  Guard guard = Guard::always;
};

/// What a row needs the first two operands to be; `undef` if anything will do. Most rows fail on that.
struct Shape {
  Op first = Op::undef;
  Op second = Op::undef;

  constexpr bool fits(Op a, Op b) const {
    return (first == Op::undef || first == a) && (second == Op::undef || second == b);
  }
};

constexpr Shape shape_of(const Term& term) {
  const auto needed = [](Node node) { return node.kind <= Kind::variable ? node.op : Op::constant; };
  std::size_t second = 1;
  for (int open = 1; open > 0; ++second) open += term[second].kind == Kind::operation ? term[second].number - 1 : -1;
  return {needed(term[1]), term[0].number > 1 ? needed(term[second]) : Op::undef};
}

/// The rows by their outermost operation, each group in the order of the table.
struct Index {
  std::array<Row, identities.size()> rows{};
  std::array<Shape, identities.size()> shapes{};
  std::array<std::uint8_t, op_count + 2> starts{};

  constexpr Index() {
    std::array<Row, identities.size()> read;
    for (std::size_t i = 0; i < read.size(); ++i) {
      read[i] = {read_term(identities[i].from), read_term(identities[i].to), identities[i].guard};
      ++starts[static_cast<std::size_t>(read[i].from[0].op) + 2];
    }
    for (std::size_t op = 2; op < starts.size(); ++op) starts[op] += starts[op - 1];
    for (const Row& row : read) rows[starts[static_cast<std::size_t>(row.from[0].op) + 1]++] = row;
    for (std::size_t i = 0; i < rows.size(); ++i) shapes[i] = shape_of(rows[i].from);
  }
};
constexpr Index index;

class Match {
 public:
  explicit Match(Emitter& out) : out_(out) {}

  bool operands(const Row& row, Value a, Value b, Value c) {
    bound_ = {};
    flags_ = out_.float_flags;
    next_ = &row.from[1];
    return match(a) && (!b || match(b)) && (!c || match(c));
  }

  bool allows(Guard guard, Type type) const {
    const FloatControls& controls = out_.function.interface.controls_for(bits(type));
    switch (guard) {
      case Guard::always: return true;
      case Guard::power_of_two: return std::has_single_bit(k());
      case Guard::shift_mask: return (k() & (bits(type) - 1)) == bits(type) - 1;
      case Guard::narrow: return type <= Type::b32;
      case Guard::unflushed: return controls.denormals != Denormals::flush;
      case Guard::loose:
        return controls.denormals != Denormals::flush && controls.rounding != Rounding::toward_zero &&
               !controls.preserve_specials && (flags_ & flag::precise) == 0 && stays_normal(type);
    }
    return false;
  }

  Value build(const Row& row, Type type) {
    next_ = row.to.data();
    return build(type);
  }

 private:
  std::uint64_t k() const { return out_[bound_[k_index]].constant_bits(); }

  /// Two factors may be joined only if their product is far from overflow and underflow at every width.
  bool stays_normal(Type type) const {
    if (!bound_[j_index]) return true;
    const double product = std::fabs(to_real(out_[bound_[j_index]].constant_bits(), type) * to_real(k(), type));
    return product > 0x1p-12 && product < 0x1p12;
  }

  bool match(Value value) {
    const Node node = *next_++;
    const Instruction& instruction = out_[value];
    if (node.kind == Kind::operation) return instruction.op == node.op && match_operands(instruction);
    if (node.kind != Kind::variable && instruction.op != Op::constant) return false;
    if (node.kind >= Kind::integer) return instruction.constant_bits() == literal(node, instruction.type);
    Value& bound = bound_[static_cast<std::uint8_t>(node.number)];
    if (!bound) bound = value;
    return bound == value;
  }

  bool match_operands(const Instruction& instruction) {
    flags_ |= instruction.flags;
    for (unsigned i = 0; i < instruction.operand_count; ++i) {
      if (!match(instruction.args[i])) return false;
    }
    return true;
  }

  static std::uint64_t literal(Node node, Type type) {
    if (node.kind == Kind::real) return from_real(node.number, type);
    return static_cast<std::uint64_t>(std::int64_t{node.number}) & all_ones(type);
  }

  /// Every literal in the table has the width of the result.
  Value build(Type type) {
    const Node node = *next_++;
    if (node.kind >= Kind::integer) return out_.constant(type, literal(node, type));
    if (node.kind != Kind::operation) return bound_[static_cast<std::uint8_t>(node.number)];
    std::array<Value, 3> operands;
    for (int i = 0; i < node.number; ++i) operands[static_cast<std::size_t>(i)] = build(type);
    return out_.op(node.op, operands[0], operands[1], operands[2]);
  }

  Emitter& out_;
  const Node* next_ = nullptr;
  std::array<Value, variables.size()> bound_;
  std::uint8_t flags_ = 0;
};

[[gnu::noinline]] Value apply_row(Emitter& out, const Row& row, Type type, Value a, Value b, Value c) {
  Match match{out};
  return match.operands(row, a, b, c) && match.allows(row.guard, type) ? match.build(row, type) : Value{};
}

}  // namespace

Value apply_identity(Emitter& out, Op op, Type type, Value a, Value b, Value c) {
  const auto number = static_cast<std::size_t>(op);
  const Op first = out[a].op;
  const Op second = b ? out[b].op : Op::undef;
  const bool may_swap = has(op, trait::commutative) && second != Op::constant;
  for (std::size_t i = index.starts[number]; i < index.starts[number + 1]; ++i) {
    const Shape shape = index.shapes[i];
    Value same = shape.fits(first, second) ? apply_row(out, index.rows[i], type, a, b, c) : Value{};
    if (!same && may_swap && shape.fits(second, first)) same = apply_row(out, index.rows[i], type, b, a, c);
    if (same) return same;
  }
  return {};
}

}  // namespace gpuir::ssa::detail
