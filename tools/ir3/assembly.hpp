#pragma once

#include "gpuir/object/ir3/shader.hpp"
#include "gpuir/tools/files.hpp"
#include "gpuir/tools/options.hpp"

/// `asm` and `disasm` for Adreno, and the kinds of input that the other commands share with them.
namespace gpuir::tools::adreno {

/// The target of `-t`, or null if that names no Adreno.
const ir3::Target* chosen_target(const Options& options);

/// Whether `-t` names an Adreno, the input is a shader file or, without `-t`, its text names an Adreno.
bool is_meant(const Input& input, const Options& options);

/// Reads a shader file or assembles text, for the chosen target and wave size if there are any.
object::Ir3Assembly read_shader(const Input& input, const Options& options);

void assemble(const Input& input, const Options& options);
void disassemble(const Input& input, const Options& options);

}  // namespace gpuir::tools::adreno
