#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "gpuir/core/error.hpp"
#include "gpuir/ssa/function.hpp"

namespace gpuir::ssa::detail {

/// Decides where each variable goes, and which promoted elements ("slots") each construct may have to merge.
class VariablePlan {
 public:
  enum class Home : std::uint8_t {
    slots,     ///< SSA values. A computed index picks among them with selects.
    kept,      ///< Still a variable, since its indices may yet become constant.
    table,     ///< Constant data: each element is only ever given one constant.
    private_,  ///< Private memory.
  };

  struct Placement {
    Home home = Home::slots;
    std::uint32_t base = 0;  ///< The first slot, the new variable, or a byte offset.
  };

  /// Declares what it needs in `out`. With `may_keep`, variables that have a computed index stay variables.
  Status build(const Function& in, Function& out, bool may_keep);

  const Placement& operator[](std::uint32_t variable) const { return placements_[variable]; }
  std::span<const Type> slot_types() const { return slot_types_; }

  /// The slots that are written inside a construct and may be read outside the arm that writes them.
  std::span<const std::uint32_t> merged(ConstructId id) const {
    if (merged_.empty()) return {};
    return {merged_.data() + first_merged_[id.index], merged_.data() + first_merged_[id.index + 1]};
  }

  /// How an element is kept in memory.
  static constexpr Type stored_type(Type type) { return type == Type::b1 ? Type::b8 : type; }

 private:
  struct Access {
    Value position;
    ConstructId construct;
    Value arm_end;
    ConstructId outermost_loop;
  };

  void find_accesses(const Function& in);
  Status place(const Function& in, Function& out, bool may_keep);
  /// Gives the end of private memory.
  std::uint64_t lay_out_private(const Function& in, std::uint64_t end);
  Status find_merges(const Function& in);

  std::vector<Access> accesses_;
  std::vector<Placement> placements_;
  std::vector<Type> slot_types_;
  std::vector<std::uint32_t> merged_;
  std::vector<std::uint32_t> first_merged_;
};

}  // namespace gpuir::ssa::detail
