// One call from SPIR-V, SSA or machine IR to a code object. Calls share no state, and equal inputs give equal bytes.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpuir/amd/program.hpp"
#include "gpuir/core/error.hpp"
#include "gpuir/object/shader.hpp"
#include "gpuir/passes/amd/driver_abi.hpp"
#include "gpuir/passes/amd/passes.hpp"
#include "gpuir/passes/driver/steps.hpp"
#include "gpuir/passes/spirv/translate.hpp"
#include "gpuir/ssa/function.hpp"

namespace gpuir::amd {

/// The kernel as a pass has left it. One of the pointers is set.
struct Snapshot {
  std::string_view pass;  ///< One of `observed_passes()`.
  const ssa::Function* function = nullptr;
  const Program* program = nullptr;

  std::string text() const;
};

struct CompileOptions {
  /// Machine IR names its own target and wave size, which these must match if they are given.
  const Target* target = nullptr;
  std::optional<WaveSize> wave{};
  spirv::Options spirv{};
  /// Reach buffers through descriptors, so that a load out of bounds gives zero and a store does nothing.
  bool robust = false;
  AllocationOptions allocation{};
  /// Validate the program after every pass, and check the allocation. The final code is validated in any case.
  bool verify = false;
  /// Wait for every memory instruction right after it.
  bool force_waits = false;
  /// The optional passes to leave out. Any other name is an error.
  std::vector<std::string> skip{};
  /// Called after each pass, from reading the input to writing the object.
  std::function<void(const Snapshot&)> observer{};
  /// If given, even a compute shader is compiled for a driver; the other stages have a default.
  std::optional<DriverAbi> abi{};
};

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

Result<Compiled> compile(std::span<const std::uint32_t> spirv_words, const CompileOptions& options);
Result<Compiled> compile(ssa::Function function, const CompileOptions& options);
/// Goes on from the stage that the program is at.
Result<Compiled> compile(Program program, const CompileOptions& options = {});

/// Compiles the content of a file: SPIR-V, SSA text or machine IR text.
Result<Compiled> compile_file(std::span<const std::uint8_t> content, const CompileOptions& options);

/// Compiles the content of a file as far as `level`, and prints it.
Result<std::string> compile_to_text(std::span<const std::uint8_t> content, const CompileOptions& options, Level level);

/// The passes on SSA, then `select`, then those on machine IR.
std::vector<PassDescription> pass_descriptions();

/// What an observer can be called after, in order.
std::vector<std::string_view> observed_passes();

/// Whether `CompileOptions::skip` may hold these names. The error lists those that it may.
Status check_skipped(std::span<const std::string> names);

/// Runs the named passes on the content of a file, checking the result of each, and prints what is left.
Result<std::string> run_passes(std::span<const std::uint8_t> content, const CompileOptions& options,
                               std::span<const std::string> names);

}  // namespace gpuir::amd
