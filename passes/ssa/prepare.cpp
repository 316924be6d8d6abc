#include "gpuir/passes/ssa/prepare.hpp"

#include <array>

#include "gpuir/passes/ssa/compact.hpp"
#include "gpuir/passes/ssa/simplify.hpp"

namespace gpuir::ssa {
namespace {

/// Promotion can make an array's indices constant, and folding can make a loop's phis redundant. One more run takes
/// care of both.
Status simplify(Function& function, const PrepareOptions* lowering) {
  const Result<bool> again = detail::simplify(function, {.lowering = lowering, .may_keep_arrays = true});
  if (!again || !*again) return again.errors();
  return detail::simplify(function, {.lowering = lowering}).errors();
}

constexpr std::array all_passes{
    Pass{"simplify", "promote variables, fold and number values, follow constant branches, flatten small ifs",
         [](Function& function, const PrepareOptions&) { return simplify(function, nullptr); }},
    Pass{"expand", "simplify, and rewrite the operations that back ends do not select",
         [](Function& function, const PrepareOptions& options) { return simplify(function, &options); }},
    Pass{"dce", "remove the values and constructs that no effect needs",
         [](Function& function, const PrepareOptions&) { return detail::compact(function, {.close = false}); }},
    Pass{"close", "pass each value that leaves a construct through a phi",
         [](Function& function, const PrepareOptions&) { return detail::compact(function, {.remove_dead = false}); }},
    Pass{"prepare", "expand, dce and close: all that instruction selection needs", prepare},
};

}  // namespace

Status prepare(Function& function, const PrepareOptions& options) {
  if (Status status = simplify(function, &options); !status) return status;
  return detail::compact(function, {});
}

std::span<const Pass> passes() { return all_passes; }

}  // namespace gpuir::ssa
