#include "gpuir/passes/ir3/isel/select.hpp"

#include <bit>
#include <string>
#include <utility>

#include "gpuir/passes/ir3/isel/stage.hpp"

namespace gpuir::ir3::detail {
namespace {

bool sees_subgroups(const ssa::Instruction& instruction) {
  using enum ssa::Op;
  return (instruction.op >= subgroup_size && instruction.op <= subgroup_lane) ||
         (instruction.op >= ballot && instruction.op <= scan_exclusive);
}

/// The clip and cull distances that a vertex writes, each counted up to the last.
unsigned distances_of(const ssa::Interface& interface) {
  const auto up_to_last = [&](ssa::Slot low, ssa::Slot high) {
    const auto components = [&](ssa::Slot slot) -> unsigned {
      const ssa::Varying* const varying = ssa::find_varying(interface.outputs, slot);
      return varying != nullptr ? varying->components : 0;
    };
    return static_cast<unsigned>(std::bit_width(components(low) | components(high) << 4U));
  };
  return up_to_last(ssa::Slot::clip_low, ssa::Slot::clip_high) + up_to_last(ssa::Slot::cull_low, ssa::Slot::cull_high);
}

Status check_interface(const ssa::Interface& interface, const Target& target) {
  const std::string chip{target.name};
  if (interface.stage == ssa::Stage::driver) {
    return Error{ErrorCode::unsupported, "a driver's own stage is made of AMD's operations, which " + chip + " lacks"};
  }
  for (const unsigned bits : {16, 32}) {
    const ssa::FloatControls& controls = interface.controls_for(bits);
    const std::string floats = " " + std::to_string(bits) + "-bit floats";
    if (controls.denormals == ssa::Denormals::preserve) {
      return Error{ErrorCode::unsupported, chip + " cannot preserve the denormals of" + floats};
    }
    if (controls.rounding == ssa::Rounding::toward_zero) {
      return Error{ErrorCode::unsupported, chip + " cannot round" + floats + " toward zero"};
    }
  }
  if (const unsigned distances = distances_of(interface); distances > 8) {
    return Error{ErrorCode::limit,
                 "the shader writes " + std::to_string(distances) + " clip and cull distances, and an Adreno has 8"};
  }
  if (Status status = check_size(interface.shared_bytes, Target::local_bytes, "shared memory"); !status) return status;
  return check_size(interface.push_constant_bytes, ConstSpace::capacity * 4, "push constants");
}

bool select_leaf(Selection& s, ssa::Value value) {
  const ssa::Instruction& instruction = s.function[value];
  switch (instruction.op) {
    case ssa::Op::constant:
      s.define(value,
               Words{immediate(instruction.index, is_narrow(instruction.type)), immediate(instruction.immediate)});
      break;
    case ssa::Op::undef: {
      const Operand anything = Operand::undefined(word_class(instruction.type));
      s.define(value, Words{anything, anything});
      break;
    }
    case ssa::Op::local_id: s.define(value, s.local_id[instruction.index]); break;
    case ssa::Op::workgroup_id: s.define(value, s.workgroup_id[instruction.index]); break;
    case ssa::Op::workgroup_count:
      s.define(value, const_operand(s.driver_consts(ConstRange::Kind::group_count, 3) + instruction.index));
      break;
    default: return false;
  }
  return true;
}

std::uint8_t promises_of(const ssa::Function& function, const ssa::Instruction& instruction) {
  if (instruction.type == ssa::Type::b1) return promise::boolean;
  if (!ssa::has(instruction.op, ssa::trait::floating) || (instruction.flags & ssa::flag::precise) != 0) return 0;
  return function.interface.controls_for(ssa::bits(instruction.type)).preserve_specials ? 0 : promise::no_specials;
}

void select_all(Selection& s) {
  ShaderStage stage{s};
  ControlFlow control_flow{s};
  for (const ssa::Value value : s.function.values()) {
    const ssa::Instruction& instruction = s.function[value];
    s.origin = instruction.place;
    s.promises = promises_of(s.function, instruction);
    if (instruction.op == ssa::Op::phi) continue;
    if (ssa::has(instruction.op, ssa::trait::control)) {
      control_flow.select(value);
    } else if (!select_leaf(s, value) && !select_bit_layout(s, value) && !select_float(s, value) &&
               !select_integer(s, value) && !select_memory(s, value) && !select_subgroup(s, value) &&
               !select_image(s, value) && !stage.select(value)) {
      s.refuse(value);
    }
  }
  control_flow.finish();
  stage.finish();
}

}  // namespace

Result<unsigned> choose_wave_size(const ssa::Function& function, std::optional<unsigned> wanted) {
  constexpr unsigned wide = 2 * subgroup_size;
  if (wanted && *wanted != subgroup_size && *wanted != wide) {
    return Error{ErrorCode::unsupported, "an Adreno wave has 64 or 128 fibers, not " + std::to_string(*wanted)};
  }
  const ssa::Stage stage = function.interface.stage;
  if (stage == ssa::Stage::vertex && wanted == wide) {
    return Error{ErrorCode::unsupported, "a vertex shader has waves of 64 fibers, not 128"};
  }
  const auto witness = std::ranges::find_if(function.instructions, sees_subgroups);
  if (witness == function.instructions.end()) {
    const auto [x, y, z] = function.interface.workgroup_size;
    return wanted.value_or(stage == ssa::Stage::fragment || x * y * z > subgroup_size ? wide : subgroup_size);
  }
  if (wanted != wide) return subgroup_size;
  return Error{ErrorCode::unsupported,
               "`" + std::string{ssa::name(witness->op)} + "` needs waves of 64 fibers, not 128",
               function.location(witness->place)};
}

ssa::PrepareOptions prepare_options(const Target& target, const ssa::Function& function, bool robust) {
  // Only a compute shader has local memory to shuffle through.
  const bool shuffles = function.interface.stage == ssa::Stage::compute
                            ? shuffle_area(function.interface)[1] <= Target::local_bytes
                            : only_shuffles_in_quads(function);
  return {.subgroup_size = subgroup_size,
          .int16 = true,
          .float16 = true,
          .dot4 = target.has(Feature::dp2acc),
          .dot4_mixed = target.has(Feature::dp2acc),
          .robust = robust,
          .wide_alu = false,
          .shuffle = shuffles,
          .any_reduction = false,
          .any_access = false};
}

Result<Program> select_instructions(const ssa::Function& function, const Target& target, unsigned wave_size) {
  const ssa::Interface& interface = function.interface;
  if (Status status = check_interface(interface, target); !status) return status.errors();
  Program program{target};
  program.properties.places = function.places;
  program.kernel = {.name = interface.name,
                    .wave_size = wave_size,
                    .local_bytes = interface.shared_bytes,
                    .private_bytes = (interface.private_bytes + 3) / 4 * 4,
                    .push_constant_bytes = interface.push_constant_bytes,
                    .bindings = bindings_of(interface),
                    .constant_data = interface.constant_data};
  Selection selection{function, program};
  select_all(selection);
  if (!selection.errors.empty()) return std::move(selection.errors);
  return program;
}

}  // namespace gpuir::ir3::detail
