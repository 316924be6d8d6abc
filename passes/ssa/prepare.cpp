#include "gpuir/passes/ssa/prepare.hpp"

#include <array>

#include "gpuir/passes/ssa/compact.hpp"
#include "gpuir/passes/ssa/simplify.hpp"
#include "gpuir/passes/ssa/unrolling.hpp"

namespace gpuir::ssa {
namespace {

// A first run shows what the loops count and where the accesses go. It leaves the arrays that have computed indices to
// the last, by which time promotion and unrolling may have made those constant.
Status promote(Function& function) { return detail::simplify(function, {.may_keep_arrays = true}); }

Status unroll_loops(Function& function) {
  if (!detail::UnrollPolicy{function}.finds_work()) return {};
  if (Status status = detail::compact(function, {}); !status) return status;
  return detail::simplify(function, {.unroll = true, .is_folded = true, .may_keep_arrays = true});
}

Status simplify(Function& function, bool unrolls, detail::SimplifyOptions last_run) {
  if (Status status = promote(function); !status) return status;
  if (Status status = unrolls ? unroll_loops(function) : Status{}; !status) return status;
  // Only live code shows which channels of a texel are used.
  if (last_run.lowering != nullptr && !function.interface.images.empty()) {
    if (Status status = detail::compact(function, {.close = false}); !status) return status;
  }
  last_run.is_folded = true;
  return detail::simplify(function, last_run);
}

using Options = const PrepareOptions&;

constexpr std::array all_passes{
    Pass{"simplify", "promote variables, fold and number values, follow constant branches, flatten small ifs",
         [](Function& function, Options) { return simplify(function, false, {}); }},
    Pass{"unroll", "simplify, and unroll the loops that ask for it or are small",
         [](Function& function, Options) { return simplify(function, true, {}); }},
    Pass{"merge", "simplify, and join neighbouring loads and stores",
         [](Function& function, Options options) { return simplify(function, false, {.merging = &options}); }},
    Pass{"expand", "simplify, and rewrite the operations that back ends do not select",
         [](Function& function, Options options) { return simplify(function, false, {.lowering = &options}); }},
    Pass{"dce", "remove the values and constructs that no effect needs",
         [](Function& function, Options) { return detail::compact(function, {.close = false}); }},
    Pass{"hoist", "dce, and move invariant values out of loops",
         [](Function& function, Options) { return detail::compact(function, {.close = false, .hoist = true}); }},
    Pass{"close", "pass each value that leaves a construct through a phi",
         [](Function& function, Options) { return detail::compact(function, {.remove_dead = false}); }},
    Pass{"prepare", "all of the above, in few walks: what instruction selection needs", prepare},
};

}  // namespace

Status prepare(Function& function, const PrepareOptions& options) {
  const detail::SimplifyOptions last_run{.lowering = &options, .merging = options.merge ? &options : nullptr};
  if (Status status = simplify(function, options.unroll, last_run); !status) return status;
  return detail::compact(function, {.hoist = options.hoist});
}

std::span<const Pass> passes() { return all_passes; }

}  // namespace gpuir::ssa
