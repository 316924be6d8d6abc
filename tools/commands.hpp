#pragma once

#include <string>

#include "gpuir/tools/options.hpp"

/// Each command returns if it succeeds, and throws Failure if not.
namespace gpuir::tools {

void list_targets();
void assemble(const Options& options);
void disassemble(const Options& options);
void check(const Options& options);
void compile(const Options& options);
void opt(const Options& options);
void run(const Options& options);

/// The passes that `opt` takes, one a line.
std::string describe_passes();

}  // namespace gpuir::tools
