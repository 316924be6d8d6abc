// One call from SPIR-V, SSA or machine IR to a code object. Calls share no state, and equal inputs give equal bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpuir/amd/program.hpp"
#include "gpuir/core/error.hpp"
#include "gpuir/passes/amd/pipeline.hpp"
#include "gpuir/passes/spirv/translate.hpp"
#include "gpuir/ssa/function.hpp"

namespace gpuir {

struct CompileOptions {
  /// Machine IR names its own target and wave size, which these must match if they are given.
  const amd::Target* target = nullptr;
  std::optional<amd::WaveSize> wave{};
  spirv::Options spirv{};
  /// Reach buffers through descriptors, so that a load out of bounds gives zero and a store does nothing.
  bool robust = false;
  amd::PipelineOptions pipeline{};
};

using amd::Compiled;

Result<Compiled> compile(std::span<const std::uint32_t> spirv_words, const CompileOptions& options);
Result<Compiled> compile(ssa::Function function, const CompileOptions& options);
Result<Compiled> compile(amd::Program program, const CompileOptions& options = {});

/// Compiles the content of a file: SPIR-V, SSA text or machine IR text.
Result<Compiled> compile_file(std::span<const std::uint8_t> content, const CompileOptions& options);

/// Whether a file starts like SSA text or machine IR text.
bool is_ir_text(std::span<const std::uint8_t> content);

enum class Level : std::uint8_t {
  ssa,      ///< Ready for instruction selection.
  machine,  ///< Selected, on virtual registers.
};

/// Compiles the content of a file as far as `level`, and prints it.
Result<std::string> compile_to_text(std::span<const std::uint8_t> content, const CompileOptions& options, Level level);

struct PassDescription {
  std::string_view name;
  std::string_view summary;
};

/// The passes on SSA, then `select`, then those on machine IR.
std::vector<PassDescription> pass_descriptions();

/// Runs the named passes on the content of a file, checking the result of each, and prints what is left.
Result<std::string> run_passes(std::span<const std::uint8_t> content, const CompileOptions& options,
                               std::span<const std::string> names);

}  // namespace gpuir
