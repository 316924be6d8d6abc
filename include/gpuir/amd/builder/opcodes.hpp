#pragma once

#include "gpuir/amd/opcode.hpp"

namespace gpuir::amd {

/// An opcode in a type, so that `emit` can check an instruction while it is compiled.
template <Opcode O>
struct Op {};

template <Opcode O>
constexpr Opcode opcode_of(Op<O> /*op*/) {
  return O;
}

// One constant for each row of the tables: `v_add_f32`, `s_load_b64` and so on.
#define GPUIR_OP(name, ...) inline constexpr Op<Opcode::name> name;
#include "gpuir/amd/opcodes/all.inc"

/// `exp` under a name that does not clash with the function of `<cmath>`.
inline constexpr Op<Opcode::exp> export_data;

}  // namespace gpuir::amd
