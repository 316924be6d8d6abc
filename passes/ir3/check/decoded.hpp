#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gpuir/ir3/program.hpp"
#include "gpuir/object/ir3/shader.hpp"

namespace gpuir::ir3::detail {

/// A shader's code as a program, and the findings about it. A step is the index of a word, and the `origin` of its
/// instruction.
class DecodedShader {
 public:
  /// A word that is no instruction is a finding, and stands as a `nop`.
  DecodedShader(const object::Ir3Shader& shader, std::span<const Location> places);

  Program program;

  Location location(std::uint32_t step) const;
  /// "`add.u r0.x, r0.x, 1` at line 3", for a message about another instruction.
  std::string mention(std::uint32_t step) const;
  /// `problem` continues a sentence that starts with the instruction.
  void report(std::uint32_t step, std::string_view problem);

  bool has_findings() const { return !findings_.empty(); }
  Errors take_findings();

 private:
  void label_targets();
  std::string text(std::uint32_t step) const;

  std::span<const std::uint64_t> code_;
  std::span<const Location> places_;
  std::vector<Instruction*> instructions_;
  std::vector<std::pair<std::uint32_t, Error>> findings_;
};

class Steps;
struct Paths;

/// What no flag or slot can cure: each instruction by itself, and against the description.
void check_instructions(DecodedShader& shader, const Steps& steps);
void check_occupancy(DecodedShader& shader, const Steps& steps, const Paths& paths);
void check_hazards(DecodedShader& shader, const Steps& steps, const Paths& paths);

}  // namespace gpuir::ir3::detail
