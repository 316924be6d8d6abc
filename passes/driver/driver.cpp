#include "gpuir/passes/driver/driver.hpp"

#include "gpuir/core/machine_text/parse.hpp"
#include "gpuir/ssa/parse.hpp"
#include "gpuir/ssa/print.hpp"
#include "gpuir/ssa/verify.hpp"

namespace gpuir::detail {
namespace {

bool names_one_of(std::span<const PassDescription> passes, std::string_view name) {
  return std::ranges::count(passes, name, &PassDescription::name) != 0;
}

std::string list(std::span<const PassDescription> passes) {
  std::string names;
  for (const PassDescription& pass : passes) names += (names.empty() ? "" : ", ") + std::string{pass.name};
  return names;
}

}  // namespace

bool is_ssa_text(std::span<const std::uint8_t> content) { return ssa::is_ssa_text(as_text(content)); }

Result<ssa::Function> read_function(std::span<const std::uint8_t> content, const spirv::Options& options) {
  if (!is_ssa_text(content)) return spirv::translate(std::as_bytes(content), options);
  Result<ssa::Function> function = ssa::parse(as_text(content));
  if (!function || options.entry.empty() || options.entry == function->interface.name) return function;
  return Error{ErrorCode::malformed,
               "there is no entry point `" + std::string{options.entry} + "`, only `" + function->interface.name + "`"};
}

Status check_maker(std::span<const std::uint8_t> content, std::string_view target) {
  const std::string header = machine_text::after_signature(as_text(content)).value_or("");
  TextCursor line{header};
  const std::string_view named = line.number() ? line.word() : "";
  if (named.empty() || named.starts_with("gfx") == target.starts_with("gfx")) return {};
  return Error{ErrorCode::malformed, "this machine IR is for " + std::string{named} + ", and cannot be retargeted"};
}

std::string print_function(const ssa::Function& function) { return ssa::print(function); }

Status verify_function(const ssa::Function& function, bool is_prepared) {
  return is_prepared ? ssa::verify(function, ssa::Form::closed) : ssa::verify(function);
}

std::vector<PassDescription> describe_ssa_passes() {
  constexpr std::array<std::string_view, 3> optional{"unroll", "merge", "hoist"};
  std::vector<PassDescription> descriptions;
  for (const ssa::Pass& pass : ssa::passes()) {
    descriptions.push_back({pass.name, pass.summary, std::ranges::count(optional, pass.name) != 0});
  }
  descriptions.push_back({select_name, "prepare SSA and turn it into machine IR"});
  return descriptions;
}

Status check_skipped(std::span<const std::string> names, std::vector<PassDescription> known) {
  std::erase_if(known, [](const PassDescription& pass) { return !pass.is_optional; });
  for (const std::string& name : names) {
    if (names_one_of(known, name)) continue;
    return Error{ErrorCode::malformed, "`" + name + "` is not an optional pass; those are " + list(known)};
  }
  return {};
}

Status blame(std::string_view step, const Status& faults) {
  Errors errors = faults.errors();
  for (Error& error : errors) error = {ErrorCode::internal, "after " + std::string{step} + ": " + error.message};
  return errors;
}

Error cannot_retarget(std::string_view target, unsigned wave_size) {
  return {ErrorCode::malformed, "this machine IR is for " + std::string{target} + " in wave" +
                                    std::to_string(wave_size) + ", and cannot be retargeted"};
}

Error misplaced_pass(const std::string& name, std::string_view level, std::span<const PassDescription> known) {
  if (!names_one_of(known, name))
    return {ErrorCode::malformed, "there is no pass `" + name + "`; there are " + list(known)};
  return {ErrorCode::malformed, "the pass `" + name + "` does not run on " + std::string{level}};
}

}  // namespace gpuir::detail

bool gpuir::is_ir_text(std::span<const std::uint8_t> content) {
  return detail::is_ssa_text(content) || detail::machine_text::after_signature(detail::as_text(content));
}
