#pragma once

#include "gpuir/amd/opcode.hpp"

namespace gpuir::amd {

namespace detail {
template <Opcode O>
struct Named;
}  // namespace detail

/// An opcode in a type, so that `emit` can check an instruction while it is compiled. It is a null pointer to a class
/// that is never defined, since two thousand classes would cost each user a third of a second to instantiate.
template <Opcode O>
using Op = const detail::Named<O>*;

// One constant for each row of the tables: `v_add_f32`, `s_load_b64` and so on.
#define GPUIR_OP(name, ...) inline constexpr Op<Opcode::name> name = nullptr;
// And for its other spellings, such as `s_load_dwordx2`, unless one means different opcodes in different generations.
#define GPUIR_RENAMED(name, text) inline constexpr Op<Opcode::name> text = nullptr;
#include "gpuir/amd/opcodes/all.inc"

/// `exp` under a name that does not clash with the function of `<cmath>`.
inline constexpr Op<Opcode::exp> export_data = nullptr;

}  // namespace gpuir::amd
