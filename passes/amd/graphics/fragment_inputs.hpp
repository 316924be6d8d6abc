#pragma once

#include <array>
#include <vector>

#include "gpuir/passes/amd/graphics/stage.hpp"

namespace gpuir::amd::detail {

/// The varyings and system values of a fragment.
///
/// For each component of a parameter, LDS holds the first vertex's value and the differences of the other two from it.
/// Before GFX11 an interpolation reads them there. From then on they are loaded into three lanes of each quad first,
/// which needs all four to be active.
class FragmentInputs {
 public:
  explicit FragmentInputs(const StageContext& context);

  static constexpr bool reads_varying(ssa::Op op) {
    return op == ssa::Op::input || op == ssa::Op::input_at_vertex || op == ssa::Op::interpolate;
  }
  bool needs_whole_quads() const { return s_.has(Opcode::lds_param_load); }

  bool select(ssa::Value value);
  /// Gives each lane the three values of a later `interpolate`, which can then do without whole quads.
  void load_early(ssa::Value value);

 private:
  const ssa::Varying& varying_of(const ssa::Instruction& instruction) const;
  InterpFields place_of(const ssa::Instruction& instruction) const;
  Operand primitive_mask();
  Operand load_quad(const InterpFields& place);
  Operand corner(const InterpFields& place, unsigned vertex);
  Operand interpolate_in_lds(const InterpFields& place, const Operand& i, const Operand& j, bool is_half);
  Operand interpolate_in_quad(const InterpFields& place, const Operand& i, const Operand& j, bool is_half);
  Operand interpolate(ssa::Value value);
  Operand system_value(ssa::SystemValue which);
  Operand sample_position(const ssa::Instruction& instruction);

  Selection& s_;
  Launch& launch_;
  Operand primitive_mask_;
  std::uint32_t system_values_ = 0;  ///< A bit for each that the shader reads.
  std::array<std::uint8_t, ssa::slot_count> parameters_{};
  std::vector<std::pair<ssa::Value, std::array<Operand, 3>>> early_;
};

}  // namespace gpuir::amd::detail
