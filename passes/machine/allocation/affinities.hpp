#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "gpuir/passes/machine/model.hpp"

namespace gpuir::machine::detail {

/// Which values would save a copy by sharing a register, or by being neighbours. All of it is only advice.
///
/// A *web* is a set of phis with their operands. A value's *membership* is its place in a vector made from it.
class Affinities {
 public:
  struct Membership {
    ValueId vector;
    RegisterClass vector_class;
    std::uint8_t offset = 0;  ///< In bytes.
  };

  /// Where the values of a web, or the members of a vector, are to go.
  struct Plan {
    Register reg;
    enum : std::uint8_t {
      none,
      tentative,  ///< It follows from where one member happens to be.
      made,
      anchored,  ///< The phi of a loop is there, and its operands must come back to it.
    } state = none;
  };

  explicit Affinities(std::size_t value_count) : nodes_(value_count) {}

  /// Puts a phi and its operand in one web.
  void join(const Operand& phi, const Operand& operand, bool is_back_edge) {
    if (!is_alike(phi, operand)) return;
    const ValueId first = root(phi.id());
    const ValueId second = root(operand.id());
    nodes_[first.index].parent = nodes_[second.index].parent = first;
    node(phi).has_advice = node(operand).has_advice = true;
    node(phi).heads_loop |= is_back_edge;
    node(operand).goes_round |= is_back_edge;
  }

  /// What a loop's next value is made from had better be in that value's register, which then nothing else takes.
  void follow_loop(const Operand& result, std::span<const Operand> operands) {
    if (!node(result).goes_round) return;
    for (const Operand& operand : operands) {
      if (!operand.ends_life() || !is_alike(result, operand)) continue;
      if (node(operand).parent) continue;
      node(operand).parent = result.id();
      node(operand).has_advice = node(operand).goes_round = node(operand).only_follows = true;
    }
  }

  void add_vector(const Operand& vector, std::span<const Operand> parts) {
    node(vector).has_advice = true;
    unsigned offset = 0;
    for (const Operand& part : parts) {
      if (part.ends_life() && part.file() == vector.file()) {
        node(part).membership = {vector.id(), vector.register_class(), static_cast<std::uint8_t>(offset)};
        node(part).has_advice = true;
      }
      offset += part.bytes();
    }
  }

  /// A vector that is split only to become a stretch of another belongs where that stretch is.
  void add_split(const Operand& whole, std::span<const Operand> parts) {
    const Membership first = node(parts[0]).membership;
    if (!first.vector || !whole.ends_life() || whole.file() != first.vector_class.file) return;
    unsigned offset = first.offset;
    for (const Operand& part : parts) {
      if (!part.is_value() || node(part).membership.vector != first.vector || node(part).membership.offset != offset)
        return;
      offset += part.bytes();
    }
    node(whole).membership = first;
    node(whole).has_advice = true;
  }

  /// Gives a result and the operands whose register it takes over the membership that one of them has.
  void share_membership(const Operand& result, std::span<const Operand> operands) {
    Membership& shared = node(result).membership;
    for (const Operand& operand : operands) {
      if (!shared.vector && is_alike(result, operand)) shared = node(operand).membership;
    }
    for (const Operand& operand : operands) {
      if (!shared.vector || !is_alike(result, operand) || node(operand).membership.vector) continue;
      node(operand).membership = shared;
      node(operand).has_advice = true;
    }
  }

  bool has_advice(ValueId id) const { return nodes_[id.index].has_advice; }
  const Membership& membership(ValueId id) const { return nodes_[id.index].membership; }
  Plan& plan(ValueId id) { return nodes_[root(id).index].plan; }

  /// Records where a value with advice went.
  void place(ValueId id, Register reg) {
    const Node& placed = nodes_[id.index];
    if (Plan& web = plan(id); !placed.only_follows && web.state != Plan::anchored) web = {reg, Plan::made};
    if (!placed.membership.vector || reg.address < placed.membership.offset) return;
    if (Plan& vector = plan(placed.membership.vector); vector.state == Plan::none) {
      vector = {{static_cast<std::uint16_t>(reg.address - placed.membership.offset)}, Plan::tentative};
    }
  }

  void place_phi(ValueId id, Register reg) {
    if (nodes_[id.index].heads_loop) plan(id) = {reg, Plan::anchored};
  }

 private:
  struct Node {
    ValueId parent;  ///< None outside a web, and itself at the root of one.
    Membership membership;
    Plan plan;
    bool has_advice = false;
    bool heads_loop = false;
    bool goes_round = false;
    bool only_follows = false;  ///< It takes the advice of its web, and gives none.
  };

  static bool is_alike(const Operand& a, const Operand& b) {
    return b.is_value() && a.register_class() == b.register_class();
  }
  Node& node(const Operand& slot) { return nodes_[slot.id().index]; }

  ValueId root(ValueId id) {
    for (ValueId parent; (parent = nodes_[id.index].parent) && parent != id;) {
      id = nodes_[id.index].parent = nodes_[parent.index].parent;
    }
    return id;
  }

  std::vector<Node> nodes_;
};

}  // namespace gpuir::machine::detail
