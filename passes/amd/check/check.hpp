#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpuir/core/error.hpp"
#include "gpuir/object/assembler.hpp"
#include "gpuir/object/code_object.hpp"

// Finds and cures missing waits and hazard padding in code from any source.
namespace gpuir::amd {

struct CheckOptions {
  /// For an object: the wave size of code that no kernel descriptor covers. By default the kernels', else the target's.
  std::optional<WaveSize> wave{};
  /// GFX7 and GFX8 reach global memory through `flat_` instructions, so there they are taken not to reach LDS. Set
  /// this if they may.
  bool generic_flat = false;
};

/// An instruction of the checked code.
struct Culprit {
  Location location;  ///< A line of text, or the byte offset in an object's code section.
  std::string place;  ///< The same for people: "line 12", or "main+0x1c".
  std::string text;
};

/// An instruction that may run too soon after another.
struct Finding {
  std::string name;  ///< Of the hazard or the kind of missing wait, as docs/waits-and-hazards.md lists it.
  Culprit second;
  std::optional<Culprit> first;  ///< Missing if it is a caller's, or if the fault takes only one instruction.
  std::string problem;           ///< What the second does wrong.
  std::string cure;              ///< The instructions to insert or change.
  std::string source;            ///< Where the hazard is documented; empty for a wait.
};

/// A finding as one message, located at its second instruction.
Error to_error(const Finding& finding);

/// The findings in the order of the code; none if it is safe. Code that cannot be decoded or followed is an error.
Result<std::vector<Finding>> check(const object::CodeObject& object, const CheckOptions& options = {});
Result<std::vector<Finding>> check(const object::Assembly& assembly, const CheckOptions& options = {});

/// Assembles text with the waits and hazard cures that it lacks. Those that it has are kept, or made stronger.
Result<object::Assembly> assemble_and_fix(std::string_view text, const object::AssembleOptions& assemble_options,
                                          const CheckOptions& options = {});

}  // namespace gpuir::amd
