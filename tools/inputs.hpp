#pragma once

#include <optional>

#include "gpuir/amd/target.hpp"
#include "gpuir/object/assembler.hpp"
#include "gpuir/object/code_object.hpp"
#include "gpuir/passes/amd/compile.hpp"
#include "gpuir/tools/files.hpp"
#include "gpuir/tools/options.hpp"

/// The flags and kinds of input that several commands share, as the libraries' types.
namespace gpuir::tools {

/// What `-t` and `--wave` say.
struct Machine {
  const amd::Target* target = nullptr;
  std::optional<amd::WaveSize> wave;
};

Machine chosen_machine(const Options& options);

/// A usage error for a `-t` that is wrong whatever the input.
void check_target(const Options& options);

/// An error for GLSL, SPIR-V or IR text, where assembly is expected.
void refuse_compiler_input(const Input& input);

/// Reads a code object, which must be for the chosen target if there is one.
object::CodeObject read_object(const Input& input, const Machine& machine);

/// Assembles text, and with `--fix` repairs it.
object::Assembly read_assembly(const Input& input, const Machine& machine, const Options& options);

spirv::Options spirv_options(const Options& options);
amd::CompileOptions compile_options(const Options& options);

/// A flag that was given and means nothing to code that is already compiled.
std::optional<std::string_view> compiler_only_flag(const Options& options);

}  // namespace gpuir::tools
