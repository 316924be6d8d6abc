// The steps that `compile` and `run_passes` share.
#pragma once

#include <variant>

#include "gpuir/passes/compile.hpp"
#include "gpuir/passes/ssa/prepare.hpp"

namespace gpuir::detail {

/// A valid kernel at either level.
using Unit = std::variant<ssa::Function, amd::Program>;

Result<Unit> read_unit(std::span<const std::uint8_t> content, const CompileOptions& options);
std::string print(const Unit& unit);

bool is_skipped(const CompileOptions& options, std::string_view pass);

inline void observe(const CompileOptions& options, std::string_view pass, const ssa::Function& function) {
  if (options.observer) options.observer({.pass = pass, .function = &function});
}
inline void observe(const CompileOptions& options, std::string_view pass, const amd::Program& program) {
  if (options.observer) options.observer({.pass = pass, .program = &program});
}
inline void observe(const CompileOptions& options, std::string_view pass, const Unit& unit) {
  std::visit([&](const auto& kernel) { observe(options, pass, kernel); }, unit);
}

/// Without a target, what any back end can select.
spirv::Options spirv_options(const CompileOptions& options);
ssa::PrepareOptions prepare_options(const CompileOptions& options);

Status prepare(ssa::Function& function, const CompileOptions& options);

/// Prepares a verified function and selects its instructions.
Result<amd::Program> select(ssa::Function& function, const CompileOptions& options);

Status check_target(const amd::Program& program, const CompileOptions& options);

}  // namespace gpuir::detail
