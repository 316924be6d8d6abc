#pragma once

#include "gpuir/core/program.hpp"
#include "gpuir/ir3/instruction.hpp"
#include "gpuir/ir3/kernel.hpp"

namespace gpuir::ir3 {

using Block = gpuir::Block<Isa>;

/// Machine code for one target.
class Program : public gpuir::Program<Isa> {
 public:
  explicit Program(const Properties& properties) : gpuir::Program<Isa>(properties) {}

  Kernel kernel;

  const Target& target() const { return *properties.target; }
};

}  // namespace gpuir::ir3
