#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "gpuir/passes/machine/model.hpp"

namespace gpuir::machine::detail {

/// Which values would save a copy by sharing a register, or by being neighbours. All of it is only advice.
class Affinities {
 public:
  /// A value's place in a vector that is made from it.
  struct Membership {
    Value vector;
    std::uint8_t offset = 0;
  };

  explicit Affinities(std::size_t value_count) : nodes_(value_count) {}

  /// Puts two values in one web, such as a phi and its operand.
  void join(const Operand& a, const Operand& b) {
    if (!a.is_value() || !b.is_value() || a.register_class() != b.register_class()) return;
    const ValueId first = root(a.id());
    const ValueId second = root(b.id());
    if (first != second) nodes_[second.index].parent = first;
  }

  void add_vector(const Operand& vector, std::span<const Operand> parts) {
    if (!vector.is_value()) return;
    unsigned offset = 0;
    for (const Operand& part : parts) {
      if (part.is_value() && part.file() == vector.file() && part.ends_life()) {
        nodes_[part.id().index].membership = {vector.value(), static_cast<std::uint8_t>(offset)};
      }
      offset += part.dwords();
    }
  }

  const Membership& membership(ValueId id) const { return nodes_[id.index].membership; }

  /// The register that the value's web last had.
  std::optional<Register>& web_register(ValueId id) { return nodes_[root(id).index].reg; }

 private:
  struct Node {
    ValueId parent;
    Membership membership;
    std::optional<Register> reg;
  };

  ValueId root(ValueId id) {
    while (const ValueId parent = nodes_[id.index].parent) {
      if (const ValueId grandparent = nodes_[parent.index].parent) nodes_[id.index].parent = grandparent;
      id = parent;
    }
    return id;
  }

  std::vector<Node> nodes_;
};

}  // namespace gpuir::machine::detail
