#pragma once

#include <vector>

#include "gpuir/passes/amd/graphics/stage.hpp"

namespace gpuir::amd::detail {

/// From GFX11 on the two sources of a blend are exchanged between neighbouring lanes, which must all be active.
bool exports_need_whole_quads(const Selection& s);

/// Converts the outputs of a fragment, and describes them in `shader`. There is at least one export.
std::vector<Export> make_fragment_exports(Selection& s, const Outputs& outputs, Shader& shader);

/// A last export of nothing, which only tells which pixels survive.
Export make_null_export(const Target& target, Shader& shader);

}  // namespace gpuir::amd::detail
