#pragma once

#include <memory>
#include <unordered_map>

#include "gpuir/object/amd_codec.hpp"
#include "gpuir/object/code_object.hpp"
#include "gpuir/sim/amd/machine/step.hpp"

namespace gpuir::sim::amd::detail {

/// The instructions of a loaded object. Only what runs is decoded, so code may hold data and compute its jumps.
class LoadedCode {
 public:
  LoadedCode(const object::CodeObject& object, const object::Image& image, const Machine& machine);

  /// The step at the wave's `pc`, which becomes the wave's `step` even if it turns out that it cannot run.
  Step& fetch(Wave& wave);

  /// Adds to what `statistics` holds.
  void count_into(Statistics& statistics) const;

 private:
  [[nodiscard]] std::string place_of(u64 address) const;
  [[nodiscard]] std::unique_ptr<Step> decode(u64 address) const;

  const object::CodeObject& object_;
  const object::Image& image_;
  const Machine& machine_;
  object::InstructionDecoder decoder_;
  std::vector<std::pair<u64, const std::string*>> functions_;  // By address.
  std::unordered_map<u64, std::unique_ptr<Step>> steps_;
};

}  // namespace gpuir::sim::amd::detail
