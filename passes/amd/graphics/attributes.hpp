#pragma once

#include "gpuir/passes/amd/graphics/stage.hpp"

namespace gpuir::amd::detail {

/// Loads the components `wanted` of a vertex attribute as 32-bit numbers, from the element `index` of its buffer.
Channels fetch_attribute(const StageContext& context, const VertexAttribute& attribute, unsigned wanted,
                         const Operand& index);

}  // namespace gpuir::amd::detail
