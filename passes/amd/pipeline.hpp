#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "gpuir/amd/program.hpp"
#include "gpuir/core/error.hpp"
#include "gpuir/object/shader.hpp"
#include "gpuir/passes/amd/passes.hpp"

namespace gpuir::amd {

struct PipelineOptions {
  AllocationOptions allocation{};
  /// Validate the program after every pass, and check the allocation. The final code is validated in any case.
  bool verify = false;
  /// Wait for every memory instruction right after it.
  bool force_waits = false;
  /// Called after each pass with its name.
  std::function<void(std::string_view pass, const Program& program)> observer{};
};

struct MachinePass {
  std::string_view name;
  std::string_view summary;
  Stage input;
  Status (*run)(Program&, const PipelineOptions&);
  bool is_optional = false;  ///< The code is right without it.
};

/// Every pass from SSA form to code that can be encoded, in order.
std::span<const MachinePass> machine_passes();

struct Statistics {
  std::uint32_t instructions = 0;
  std::uint32_t code_bytes = 0;
  std::uint32_t sgprs = 0;
  std::uint32_t vgprs = 0;
  std::uint32_t sgpr_spills = 0;
  std::uint32_t vgpr_spills = 0;
  std::uint32_t lds_bytes = 0;
  std::uint32_t scratch_bytes = 0;  ///< For each lane.
  std::uint32_t waves = 0;          ///< On one SIMD.
};

struct Compiled {
  std::vector<std::uint8_t> object;  ///< An AMDHSA code object.
  Statistics statistics;
  std::optional<object::CompiledShader> shader{};  ///< What the object holds, if it is for a driver.
};

/// The program must be valid, and at the stage that the pass takes.
Status run_pass(const MachinePass& pass, Program& program, const PipelineOptions& options = {});

/// Runs the passes on a valid program, from the stage that it is at.
Status run_pipeline(Program& program, const PipelineOptions& options = {});

/// Validates and encodes a program that has been through the pipeline, relaxing its branches if it must.
Result<Compiled> make_object(Program& program);

}  // namespace gpuir::amd
