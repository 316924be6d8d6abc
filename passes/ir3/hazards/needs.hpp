#pragma once

#include <cstdint>
#include <vector>

#include "gpuir/passes/ir3/hazards/paths.hpp"

namespace gpuir::ir3::detail {

/// Why one instruction lacks a flag or slots.
struct Cause {
  enum class Kind : std::uint8_t {
    none,
    result,       ///< `access` meets a result that is still to come.
    source,       ///< `access` overwrites what an earlier instruction has yet to read.
    after_fence,  ///< It follows `bar`, `fence` or `ccinv`.
    memory,       ///< It is `bar`, and accesses to memory are under way.
    consts,       ///< It reads or copies consts while `stsc` is under way.
    always,       ///< Its opcode needs the flag.
  };

  Kind kind = Kind::none;
  Access access{};  ///< Narrowed to the unit at fault.

  explicit operator bool() const { return kind != Kind::none; }
};

/// What one instruction lacks, if all before it get what they lack.
struct Need {
  Cause ss{};
  Cause sy{};
  Cause delay{};
  std::uint32_t writer = no_step;  ///< Whose result needs the slots.
  std::uint8_t slots = 0;
  bool feeds_itself = false;  ///< A repeat reads the result of an earlier one too soon, which nothing can cure.
  bool ss_needs_nop = false;  ///< Neither it nor the instruction before can take the `(ss)`.
};

/// One for each step. `paths` must have no faults.
std::vector<Need> find_needs(const Steps& steps, const Paths& paths);

}  // namespace gpuir::ir3::detail
