// What a graphics stage adds to instruction selection.
#pragma once

#include <array>
#include <memory>

#include "gpuir/passes/amd/image/images.hpp"
#include "gpuir/passes/amd/isel/control_flow.hpp"
#include "gpuir/passes/amd/isel/inputs.hpp"
#include "gpuir/passes/amd/isel/launch.hpp"

namespace gpuir::amd::detail {

struct StageContext {
  Selection& s;
  Launch& launch;
  Inputs& inputs;
  ControlFlow& control_flow;
  Images& images;
};

/// Its constructor emits the start of the shader.
class GraphicsStage {
 public:
  GraphicsStage() = default;
  GraphicsStage(const GraphicsStage&) = delete;
  GraphicsStage& operator=(const GraphicsStage&) = delete;
  virtual ~GraphicsStage() = default;

  /// Sees each instruction but the phis first. False if it is still to be selected.
  virtual bool select(ssa::Value value) = 0;
  /// The mask of the lanes that may write memory here; nothing if all active ones may.
  virtual Operand writing_lanes() { return {}; }
  /// Emits what comes before the end of the program,
  virtual void finish() {}
  /// and before that of a wave that left through `ControlFlow::exit_if`.
  virtual void finish_early() {}
};

std::unique_ptr<GraphicsStage> make_vertex_stage(const StageContext& context);
std::unique_ptr<GraphicsStage> make_fragment_stage(const StageContext& context);
std::unique_ptr<GraphicsStage> make_driver_stage(const StageContext& context);

/// The lane operations and the ray intersection, which any stage may use.
bool select_hardware_operation(Selection& s, ssa::Value value);

/// Whether others can see what it writes.
bool writes_memory(const ssa::Instruction& instruction);

/// An export's operands. A channel that is off is empty.
using Channels = std::array<Operand, 4>;

/// What `output` has been given for each slot.
class Outputs {
 public:
  explicit Outputs(Selection& s) : s_(s) {}

  void record(ssa::Value output);
  /// A 16-bit number is in the low half of its word.
  const Channels& operator[](ssa::Slot slot) const { return words_[static_cast<std::size_t>(slot)]; }
  const ssa::Varying* declared(ssa::Slot slot) const { return ssa::find_varying(s_.function.interface.outputs, slot); }

 private:
  Selection& s_;
  std::array<Channels, ssa::slot_count> words_;
};

struct Export {
  ExportFields fields;
  Channels channels{};
};

/// Makes an export whose channels are in VGPRs, so that several can be emitted with nothing between them.
Export make_export(Emitter& out, const ExportFields& fields, const Channels& channels);
void emit_export(Emitter& out, const Export& made);

/// The parameter that carries a slot from the vertex to the fragment; nothing if none does.
std::optional<Parameter> parameter_of(ssa::Slot slot);

/// Before GFX8, 16-bit floats pass between the stages as 32-bit ones.
inline bool travels_wide(const ssa::Varying& varying, const Target& target) {
  return varying.type == ssa::Type::b16 && varying.numbers == ssa::Numbers::float_ && !target.has(Feature::alu16);
}

// Merged stages.
inline constexpr unsigned group_info_sgpr = 2;
inline constexpr unsigned wave_info_sgpr = 3;
/// Where the inputs of a vertex start, after those of a primitive.
constexpr unsigned first_merged_vertex_vgpr(const Target& target) {
  return target.generation >= Generation::gfx12 ? 3 : 5;
}
/// The lanes below the low 7 bits of a scalar.
Operand lanes_below(Selection& s, const Operand& count, bool fits_wave = false);
/// NGG: asks for room for the workgroup's vertices and primitives.
void allocate_outputs(Selection& s, const Operand& vertices, const Operand& primitives);
/// Of a merged geometry stage.
Operand wave_in_group(Selection& s, Launch& launch);

}  // namespace gpuir::amd::detail
