#pragma once

// What the code of a fragment shader must keep to, and what it asks of the description.

#include <algorithm>

#include "gpuir/ir3/instruction.hpp"
#include "gpuir/ir3/kernel.hpp"

namespace gpuir::ir3::detail {

/// What a driver must know that a fragment shader does, gathered from its instructions.
struct FragmentEffects {
  bool whole_quads = false;
  bool kills = false;
  bool writes_memory = false;

  constexpr void add(Opcode opcode) {
    const OpcodeInfo& row = info(opcode);
    whole_quads =
        whole_quads || (row.has(flag::cross_lane) && (row.format == Format::texture || row.format == Format::quad));
    kills = kills || opcode == Opcode::kill;
    writes_memory = writes_memory || (row.has(flag::store | flag::atomic) && opcode != Opcode::stp);
  }

  /// Adds them to the description, if that is of a fragment shader.
  void describe(Kernel& kernel) const {
    if (kernel.kind != ShaderKind::fragment) return;
    kernel.whole_quads = kernel.whole_quads || whole_quads;
    kernel.kills = kernel.kills || kills;
    kernel.writes_memory = kernel.writes_memory || writes_memory;
  }
};

/// These come in pairs: the instruction, and at once the same with `.p` and no flags.
constexpr bool is_fine_derivative(Opcode opcode) { return opcode == Opcode::dsxpp_1 || opcode == Opcode::dsypp_1; }

/// The fields of the second of such a pair.
constexpr Fields second_half(Fields first) {
  first.sy = first.jp = false;
  first.projected = true;
  return first;
}

constexpr bool completes_derivative(const Instruction& first, const Instruction& second) {
  return first.opcode == second.opcode && !first.fields.projected && second.fields == second_half(first.fields) &&
         std::ranges::equal(first.slots(), second.slots());
}

}  // namespace gpuir::ir3::detail
