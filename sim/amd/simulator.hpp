#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "gpuir/amd/shader.hpp"
#include "gpuir/core/error.hpp"
#include "gpuir/sim/dispatch.hpp"
#include "gpuir/sim/draw.hpp"
#include "gpuir/sim/memory.hpp"

/// Runs the encoded bytes of an AMDHSA code object, and stops with `ErrorCode::fault` at anything whose outcome the
/// hardware does not define. See docs/simulator.md.
namespace gpuir::sim::amd {

/// Runs a kernel of `object`, an ELF file, with arguments laid out by its metadata.
///
/// gpuir's own kernels name the buffer of each argument. In another compiler's, pointer argument N (counting only
/// pointers to buffers) is buffer 0:N, and `push` holds the other arguments, one after another with no padding; for a
/// pointer to LDS it holds a 32-bit size. The object may also hold a compute shader that was compiled for a driver.
Result<Statistics> run(std::span<const std::uint8_t> object, const Dispatch& dispatch, const Options& options = {});

/// A dispatch as an HSA queue sees it.
struct Launch {
  std::string kernel{};  ///< May be empty if the object has one kernel.
  Extent grid{1, 1, 1};  ///< In work-items; the last group of each dimension may be partial.
  Extent local{1, 1, 1};
  std::vector<std::uint8_t> arguments{};  ///< The whole kernarg segment, hidden arguments included.
  std::uint32_t dynamic_lds_bytes = 0;    ///< Placed after the kernel's fixed LDS.
};

/// Runs a kernel of `object` on the caller's own argument bytes, whose pointers lead into `memory`.
Result<Statistics> launch(std::span<const std::uint8_t> object, const Launch& launch, const Memory& memory,
                          const Options& options = {});

/// Draws with a vertex and a fragment shader, each an object as `gpuir compile` or `object::make_shader_object` makes
/// it. See docs/drawing.md.
Result<Statistics> draw(std::span<const std::uint8_t> vertex, std::span<const std::uint8_t> fragment, const Draw& draw,
                        const Options& options = {});

/// The draw's vertex layout, as the compiler takes it in `DriverAbi::attributes`. Each location has its own binding.
std::vector<gpuir::amd::VertexAttribute> vertex_layout(const Draw& draw);

}  // namespace gpuir::sim::amd
