// How a shader starts and ends. Its inputs are in registers at the start, and its outputs are what registers hold at
// `end`. Attributes, varyings and outputs of 16 bits travel as 32.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "gpuir/passes/ir3/isel/selection.hpp"

namespace gpuir::ir3::detail {

class ShaderStage {
 public:
  /// Starts the first block, and describes the inputs that the function reads.
  explicit ShaderStage(Selection& s);

  /// False if the operation belongs to no stage.
  bool select(ssa::Value value);
  /// Describes the outputs, and ends the last block.
  void finish();

 private:
  struct Input {
    Operand whole;  ///< Barycentrics stay a vector, since `bary.f` takes one.
    Words words;
  };

  // stage.cpp
  void start_compute();
  void start_graphics();
  void want(Port::Kind kind, std::uint32_t mask = 1, std::uint32_t location = 0);
  void want_for(ssa::SystemValue which);
  void define_inputs();
  const Input& input(Port::Kind kind, std::uint32_t location = 0) const;
  Operand system_value(ssa::Value value);
  Operand narrowed(Operand word, const ssa::Instruction& read);
  void record_output(ssa::Value value);

  // fragment.cpp
  void describe_varyings();
  void refuse_bare_weights();
  Operand covered_samples();
  Operand read_view_index();
  Operand read_varying(const ssa::Instruction& read);
  Operand weights_of(const ssa::Instruction& interpolation);
  bool select_in_fragment(ssa::Value value);

  Selection& s_;
  std::vector<Input> inputs_;  // one for each of the description's
  std::array<std::uint32_t, ssa::slot_count> components_read_{};
  std::array<std::uint32_t, ssa::slot_count> packed_locations_{};
  std::array<Words, ssa::slot_count> outputs_{};
  bool has_view_varying_ = false;
};

/// What a slot is to the description, as a kind and a location. None if the chip does not have it.
std::optional<Port> port_of(ssa::Slot slot, Port::Kind numbered);
/// None if it is no weight.
std::optional<Port::Kind> barycentrics_of(ssa::SystemValue which);

}  // namespace gpuir::ir3::detail
