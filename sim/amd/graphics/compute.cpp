// A compute shader that was compiled for a driver, and so has user data in place of a kernel's arguments.
#include <fmt/format.h>

#include <algorithm>

#include "gpuir/sim/amd/graphics/loaded_shader.hpp"

namespace gpuir::sim::amd::detail {
namespace {

Status check_compute_shader(const object::CompiledShader& shader, const Dispatch& dispatch) {
  if (shader.launch.stage != ShaderStage::compute)
    return Error{ErrorCode::malformed, "this is no compute shader; a draw needs a vertex and a fragment shader"};
  const auto [x, y, z] = shader.workgroup_size;
  if (std::min({x, y, z}) == 0 || std::max({x, y, z}) > max_group_size || x * y * z > max_group_size)
    return Error{ErrorCode::limit,
                 fmt::format("a group has 1 to {} work-items, not {},{},{}", max_group_size, x, y, z)};
  if (dispatch.local.value_or(shader.workgroup_size) != shader.workgroup_size)
    return Error{ErrorCode::malformed, fmt::format("the shader requires groups of {},{},{}", x, y, z)};
  return {};
}

}  // namespace

Result<Statistics> run_compute_shader(const ShaderFile& file, const Dispatch& dispatch, const Options& options) {
  if (const Status status = check_compute_shader(file.shader, dispatch); !status) return status.errors();
  Memory memory;
  Resources resources{*file.shader.target, dispatch, memory};
  if (const Status status = resources.map(); !status) return status.errors();
  Statistics statistics;
  const Draw no_draw;
  const DrawContext context{no_draw, options, memory, resources, statistics, dispatch.groups};
  LoadedShader shader{file, context, nullptr};
  if (const Status status = shader.load(1, std::max(shader.launch.input_vgprs, 1U)); !status) return status.errors();
  const Result<Extent> grid = grid_of(dispatch.groups, file.shader.workgroup_size);
  return grid ? shader.dispatch(*grid) : grid.errors();
}

}  // namespace gpuir::sim::amd::detail
