// Joins the loads, or the stores, whose addresses differ only by a constant, within each run of straight code.
//
// Those that touch become one wider access. The others at least share the address of the lowest. That relies on both
// being in bounds, and on no buffer coming within `farthest_neighbour` of 4 GiB: the distance between them cannot wrap.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "gpuir/passes/ssa/emitter.hpp"

namespace gpuir::ssa::detail {

class AccessMerger {
 public:
  /// The addresses of `in` must be as `normalize_address` leaves them.
  void plan(const Function& in, const PrepareOptions& options);
  bool takes(Value access) const { return !member_of_.empty() && member_of_[access.index] != no_member; }
  /// Stands in for emitting the access. `map` has what its operands and all earlier values became in `out`.
  Value emit(const Function& in, Value access, std::span<const Value> map, Emitter& out);

 private:
  static constexpr std::uint32_t no_member = UINT32_MAX;

  /// What accesses must share to be neighbours.
  struct Key {
    Value base;
    Value element;
    std::uint32_t buffer = 0;
    Space space = Space::buffer;
    Op op = Op::load;
    std::uint8_t flags = 0;

    friend auto operator<=>(const Key&, const Key&) = default;
  };

  struct Member {
    Key key;
    std::uint32_t epoch = 0;  ///< Within one, nothing that may conflict comes between neighbours.
    std::int32_t addend = 0;  ///< The address is `key.base + addend`.
    std::int64_t offset = 0;  ///< From the base, with the immediate.
    Value access;
    Type type = Type::none;
    std::uint32_t chunk = 0;

    std::int64_t end() const { return offset + bytes(type); }
  };

  /// The members that one access serves, lowest first.
  struct Chunk {
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    std::uint32_t anchor = 0;  ///< The member whose address it builds on.
    unsigned size = 0;
    Value place;   ///< The first load, or the last store.
    Value loaded;  ///< In the output.
  };

  void plan_run(const Function& in, std::uint32_t first);
  void plan_neighbours(const Function& in, std::uint32_t first, std::uint32_t end);
  Chunk widest_chunk(const Function& in, std::uint32_t first, std::uint32_t end) const;
  Value stored_data(const Function& in, const Chunk& chunk, std::span<const Value> map, Emitter& out) const;

  bool unaligned_ = false;
  std::vector<Member> members_;
  std::vector<Chunk> chunks_;
  std::vector<std::uint32_t> member_of_;  // by value
};

}  // namespace gpuir::ssa::detail
