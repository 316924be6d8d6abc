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

template <class Pass>
const Pass* find(std::span<const Pass> passes, std::string_view name) {
  const auto found = std::find_if(passes.begin(), passes.end(), [&](const Pass& pass) { return pass.name == name; });
  return found == passes.end() ? nullptr : &*found;
}

Error misplaced(const std::string& name, std::string_view level) {
  std::string legal;
  bool is_known = false;
  for (const PassDescription& pass : pass_descriptions()) {
    is_known = is_known || pass.name == name;
    legal += (legal.empty() ? "" : ", ") + std::string{pass.name};
  }
  return {ErrorCode::malformed, is_known ? "the pass `" + name + "` does not run on " + std::string{level}
                                         : "there is no pass `" + name + "`; there are " + legal};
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
  for (const ssa::Pass& pass : ssa::passes()) descriptions.push_back({pass.name, pass.summary});
  descriptions.push_back(select_pass);
  for (const amd::MachinePass& pass : amd::machine_passes()) descriptions.push_back({pass.name, pass.summary});
  return descriptions;
}

Result<std::string> run_passes(std::span<const std::uint8_t> content, const CompileOptions& options,
                               std::span<const std::string> names) {
  CompileOptions checked = options;
  checked.pipeline.verify = true;
  Result<detail::Unit> unit = detail::read_unit(content, checked);
  if (!unit) return unit.errors();
  for (const std::string& name : names) {
    auto* const program = std::get_if<amd::Program>(&*unit);
    const Status status =
        program != nullptr ? run_on_machine(*program, checked, name) : run_on_ssa(*unit, checked, name);
    if (!status) return status.errors();
  }
  return detail::print(*unit);
}

}  // namespace gpuir
