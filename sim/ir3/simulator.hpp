#pragma once

#include <span>

#include "gpuir/core/error.hpp"
#include "gpuir/object/ir3/shader.hpp"
#include "gpuir/sim/draw.hpp"

/// Runs the encoded words of an Adreno shader, and stops with `ErrorCode::fault` at anything whose outcome the hardware
/// does not define, or with `ErrorCode::unsupported` at anything whose outcome is not known. See docs/ir3-simulator.md.
namespace gpuir::sim::ir3 {

/// Runs a compute shader, filling its inputs, consts and descriptors as its description tells a driver to. `places`
/// locates each word for messages; by default that is its byte offset in the code.
Result<Statistics> run(const object::Ir3Shader& shader, const Dispatch& dispatch, const Options& options = {},
                       std::span<const Location> places = {});

/// Runs a vertex and a fragment shader over the triangles of a draw.
Result<Statistics> draw(const object::Ir3Shader& vertex, const object::Ir3Shader& fragment, const Draw& draw,
                        const Options& options = {});

}  // namespace gpuir::sim::ir3
