// Runs passes by name.
#include <algorithm>
#include <array>
#include <utility>

#include "gpuir/passes/compile.hpp"
#include "gpuir/passes/unit.hpp"
#include "gpuir/ssa/verify.hpp"

namespace gpuir {
namespace {

constexpr PassDescription select_pass{"select", "prepare SSA and turn it into machine IR"};
constexpr std::array<std::string_view, 3> optional_ssa_passes{"unroll", "merge", "hoist"};

template <class Pass>
const Pass* find(std::span<const Pass> passes, std::string_view name) {
  const auto found = std::find_if(passes.begin(), passes.end(), [&](const Pass& pass) { return pass.name == name; });
  return found == passes.end() ? nullptr : &*found;
}

std::string list(std::span<const PassDescription> passes) {
  std::string names;
  for (const PassDescription& pass : passes) names += (names.empty() ? "" : ", ") + std::string{pass.name};
  return names;
}

Error misplaced(const std::string& name, std::string_view level) {
  const std::vector<PassDescription> known = pass_descriptions();
  if (find<PassDescription>(known, name) == nullptr) {
    return {ErrorCode::malformed, "there is no pass `" + name + "`; there are " + list(known)};
  }
  return {ErrorCode::malformed, "the pass `" + name + "` does not run on " + std::string{level}};
}

Status run_on_ssa(detail::Unit& unit, const CompileOptions& options, const std::string& name) {
  ssa::Function& function = *std::get_if<ssa::Function>(&unit);
  if (name == select_pass.name) {
    Result<amd::Program> program = detail::select(function, options);
    if (!program) return program.errors();
    unit = *std::move(program);
    return {};
  }
  const ssa::Pass* const pass = find(ssa::passes(), name);
  if (pass == nullptr) return misplaced(name, "SSA");
  const Status status = pass->run(function, detail::prepare_options(options));
  return status ? ssa::verify(function) : status;
}

Status run_on_machine(amd::Program& program, const CompileOptions& options, const std::string& name) {
  const amd::MachinePass* const pass = find(amd::machine_passes(), name);
  if (pass == nullptr) return misplaced(name, "machine IR");
  if (pass->input == program.properties.stage) return amd::run_pass(*pass, program, options.pipeline);
  constexpr std::array stages{"machine IR in SSA form", "allocated machine IR", "lowered machine IR"};
  return misplaced(name, stages[static_cast<std::size_t>(program.properties.stage)]);
}

}  // namespace

std::vector<PassDescription> pass_descriptions() {
  std::vector<PassDescription> descriptions;
  for (const ssa::Pass& pass : ssa::passes()) {
    descriptions.push_back({pass.name, pass.summary, std::ranges::count(optional_ssa_passes, pass.name) != 0});
  }
  descriptions.push_back(select_pass);
  for (const amd::MachinePass& pass : amd::machine_passes()) {
    descriptions.push_back({pass.name, pass.summary, pass.is_optional});
  }
  return descriptions;
}

std::vector<std::string_view> observed_passes() {
  std::vector<std::string_view> names{"read", "prepare", select_pass.name};
  for (const amd::MachinePass& pass : amd::machine_passes()) names.push_back(pass.name);
  names.emplace_back("encode");
  return names;
}

Status check_skipped(std::span<const std::string> names) {
  if (names.empty()) return {};
  std::vector<PassDescription> optional = pass_descriptions();
  std::erase_if(optional, [](const PassDescription& pass) { return !pass.is_optional; });
  for (const std::string& name : names) {
    if (find<PassDescription>(optional, name) != nullptr) continue;
    return Error{ErrorCode::malformed, "`" + name + "` is not an optional pass; those are " + list(optional)};
  }
  return {};
}

Result<std::string> run_passes(std::span<const std::uint8_t> content, const CompileOptions& options,
                               std::span<const std::string> names) {
  CompileOptions checked = options;
  checked.pipeline.verify = true;
  Result<detail::Unit> unit = detail::read_unit(content, checked);
  if (!unit) return unit.errors();
  for (const std::string& name : names) {
    if (detail::is_skipped(options, name)) continue;
    auto* const program = std::get_if<amd::Program>(&*unit);
    const Status status =
        program != nullptr ? run_on_machine(*program, checked, name) : run_on_ssa(*unit, checked, name);
    if (!status) return status.errors();
    if (name != select_pass.name) detail::observe(options, name, *unit);
  }
  return detail::print(*unit);
}

}  // namespace gpuir
