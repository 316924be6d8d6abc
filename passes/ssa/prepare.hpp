#pragma once

#include <span>
#include <string_view>

#include "gpuir/core/error.hpp"
#include "gpuir/ssa/function.hpp"

namespace gpuir::ssa {

/// What a back end can select. The defaults ask least of it.
struct PrepareOptions {
  unsigned subgroup_size = 0;  ///< If not 0, `subgroup_size` becomes this constant.
  bool int16 = false;          ///< Keep 16-bit add, sub, mul, min and max.
  bool float16 = false;        ///< Keep 16-bit float arithmetic and compares.
  bool dot4 = false;           ///< Keep `dot4_u` and `dot4_s`.
  bool dot4_mixed = false;     ///< Keep `dot4_su`.
  bool round64 = false;        ///< Keep the rounding of 64-bit floats to whole numbers, and their `fract`.
  bool shared_fadd = false;    ///< Keep atomic sums of 32-bit floats in shared memory,
  bool global_fadd = false;    ///< and in buffers and global memory. Other float atomics become loops.
  bool unaligned = false;      ///< Buffers and global memory take words at any address.
  /// Buffer accesses are checked one by one through a descriptor, which all lanes must share.
  bool robust = false;

  // The optimisations that can be left out.
  bool unroll = true;
  bool merge = true;
  bool hoist = true;

  // Images.
  bool projection = false;  ///< Keep the projector.
  bool address16 = false;   ///< Keep 16-bit addresses, with gradients of the same width.
  bool gradient16 = false;  ///< Keep 16-bit gradients beside 32-bit addresses, and the reverse.
  bool texel16 = false;     ///< Keep 16-bit texels.

  // A simple machine can do without these too.
  bool wide_alu = true;       ///< Keep 64-bit integer arithmetic, `mul_high_u`, `mul_high_s`, `ldexp` and `frexp`.
  bool shuffle = true;        ///< Keep `shuffle`. This and the next need a `subgroup_size` to be false.
  bool any_reduction = true;  ///< Keep the reductions and scans that have clusters, 64 bits or an integer product.
  /// If false, a load or store is of one to four aligned words, an aligned half or a byte, and only of words in push
  /// constants. With `robust` it stands in an if that checks its bounds.
  bool any_access = true;
};

/// Makes a verified function ready for instruction selection. Afterwards:
/// - It has no variables, no operation with `trait::lowered`, and no dead code.
/// - It is closed: what is defined in a construct is used after it only through a phi at its end. A phi's operand is
///   used where its edge starts. Vectors never pass through phis.
/// - Every scope has a break, and every loop's body reaches its end.
/// - Constants come first. Only phis use `undef`. A commutative operation has a constant second, not first.
/// - Integer arithmetic and compares are 32-bit, but for what `int16` keeps. At 64 bits there remain add, sub, and,
///   or, xor, not, shifts and compares. Any width may be loaded, stored, selected, resized, packed or in a phi.
/// - Conversions between integer and float have a 32-bit integer and a 32- or 64-bit float; `f_to_f` is to or from 32
///   bits. `read_first`, `read_lane` and `shuffle` are 32-bit, and reductions 32- or 64-bit.
/// - An image operation gives only the channels that are used, a float layer is a whole number, and no image atomic is
///   on floats. Cubes and texel buffers have 32-bit addresses.
Status prepare(Function& function, const PrepareOptions& options = {});

/// A step that can be run alone on a verified function.
struct Pass {
  std::string_view name;
  std::string_view summary;
  Status (*run)(Function&, const PrepareOptions&);
};

std::span<const Pass> passes();

}  // namespace gpuir::ssa
