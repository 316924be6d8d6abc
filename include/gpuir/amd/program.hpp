#pragma once

#include "gpuir/amd/instruction.hpp"
#include "gpuir/amd/kernel.hpp"
#include "gpuir/core/program.hpp"

namespace gpuir::amd {

using Block = gpuir::Block<Isa>;

/// Machine code for one target and wave size.
class Program : public gpuir::Program<Isa> {
 public:
  explicit Program(const Properties& properties) : gpuir::Program<Isa>(properties) {}
  Program(const Target& target, WaveSize wave) : Program(Properties{target, wave}) {}

  Kernel kernel;

  const Target& target() const { return *properties.target; }
  WaveSize wave() const { return properties.wave; }
};

}  // namespace gpuir::amd
