// One call from SPIR-V, SSA or machine IR to an Adreno shader. Calls share no state, and equal inputs give equal code.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpuir/core/error.hpp"
#include "gpuir/ir3/program.hpp"
#include "gpuir/object/ir3/shader.hpp"
#include "gpuir/passes/driver/steps.hpp"
#include "gpuir/passes/ir3/options.hpp"
#include "gpuir/passes/spirv/translate.hpp"
#include "gpuir/ssa/function.hpp"

namespace gpuir::ir3 {

/// The shader as a pass has left it. One of the pointers is set.
struct Snapshot {
  std::string_view pass;  ///< One of `observed_passes()`.
  const ssa::Function* function = nullptr;
  const Program* program = nullptr;

  std::string text() const;
};

struct CompileOptions {
  /// Machine IR names its own target and wave size, which these must match if they are given.
  const Target* target = nullptr;
  std::optional<unsigned> wave{};  ///< 64 or 128.
  spirv::Options spirv{};
  /// Check each buffer access, so that a load out of bounds gives zero and a store does nothing.
  bool robust = false;
  AllocationOptions allocation{};
  /// Validate the program after every pass, and check the allocation. The final code is validated in any case.
  bool verify = false;
  /// The optional passes to leave out. Any other name is an error.
  std::vector<std::string> skip{};
  /// Called after each pass, from reading the input to encoding.
  std::function<void(const Snapshot&)> observer{};
};

struct Statistics {
  std::uint32_t slots = 0;           ///< Issue slots, with repeats and nops, of the code after the preamble.
  std::uint32_t nop_slots = 0;       ///< Those of them that are idle.
  std::uint32_t preamble_slots = 0;  ///< With `shps`.
  std::uint32_t spills = 0;          ///< Values that live in private memory.
  std::uint32_t waves = 0;           ///< On one core.
};

struct Compiled {
  object::Ir3Shader shader;  ///< `object::write_ir3_shader` makes a file of it.
  Statistics statistics;
};

Result<Compiled> compile(std::span<const std::uint32_t> spirv_words, const CompileOptions& options);
Result<Compiled> compile(ssa::Function function, const CompileOptions& options);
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

}  // namespace gpuir::ir3
