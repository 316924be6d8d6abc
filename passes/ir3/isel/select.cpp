#include "gpuir/passes/ir3/isel/select.hpp"

#include <string>
#include <utility>

#include "gpuir/passes/ir3/isel/selection.hpp"

namespace gpuir::ir3::detail {
namespace {

bool sees_subgroups(const ssa::Instruction& instruction) {
  using enum ssa::Op;
  return (instruction.op >= subgroup_size && instruction.op <= subgroup_lane) ||
         (instruction.op >= ballot && instruction.op <= scan_exclusive);
}

Status check_interface(const ssa::Interface& interface, const Target& target) {
  const std::string chip{target.name};
  if (interface.stage != ssa::Stage::compute) {
    return Error{ErrorCode::unsupported, "only compute shaders can be compiled for " + chip + ", no graphics stage"};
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
  if (Status status = check_size(interface.shared_bytes, Target::local_bytes, "shared memory"); !status) return status;
  return check_size(interface.push_constant_bytes, ConstSpace::capacity * 4, "push constants");
}

/// Each set has its own base, but for those beyond the bases that every chip has, which share the last.
std::vector<Binding> bindings_of(const ssa::Interface& interface) {
  std::array<std::uint32_t, 5> next_index{};
  std::vector<Binding> bindings;
  for (const ssa::Buffer& buffer : interface.buffers) {
    const std::uint32_t base = std::min<std::uint32_t>(buffer.set, next_index.size() - 1);
    bindings.push_back({buffer.uniform ? Binding::Kind::uniform_buffer : Binding::Kind::storage_buffer, buffer.set,
                        buffer.binding, buffer.array_size, base, next_index[base]});
    next_index[base] += buffer.array_size;
  }
  return bindings;
}

void start(Selection& s) {
  s.block = s.program.add_block();
  Instruction* const inputs = s.program[s.block].instructions.emplace_back(s.program.make(Opcode::p_start, 6, 0));
  for (unsigned axis = 0; axis < 3; ++axis) {
    s.local_id[axis] = s.fresh(full_class());
    s.workgroup_id[axis] = s.fresh(shared_class());
    inputs->definition(axis) = {s.local_id[axis].value(), reg::full(axis)};
    inputs->definition(3 + axis) = {s.workgroup_id[axis].value(), reg::shared(axis)};
  }
  s.program.kernel.inputs = {{.kind = Port::Kind::local_id, .number = 0, .mask = 7},
                             {.kind = Port::Kind::workgroup_id, .number = reg::first_shared, .mask = 7}};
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
  start(s);
  ControlFlow control_flow{s};
  for (const ssa::Value value : s.function.values()) {
    const ssa::Instruction& instruction = s.function[value];
    s.origin = instruction.place;
    s.promises = promises_of(s.function, instruction);
    if (instruction.op == ssa::Op::phi) continue;
    if (ssa::has(instruction.op, ssa::trait::control)) {
      control_flow.select(value);
    } else if (!select_leaf(s, value) && !select_bit_layout(s, value) && !select_float(s, value) &&
               !select_integer(s, value) && !select_memory(s, value) && !select_subgroup(s, value)) {
      s.refuse(value, ssa::name(instruction.op).starts_with("image") ? "images cannot be compiled for Adreno" : "");
    }
  }
  control_flow.finish();
}

}  // namespace

Result<unsigned> choose_wave_size(const ssa::Function& function, std::optional<unsigned> wanted) {
  constexpr unsigned wide = 2 * subgroup_size;
  if (wanted && *wanted != subgroup_size && *wanted != wide) {
    return Error{ErrorCode::unsupported, "an Adreno wave has 64 or 128 fibers, not " + std::to_string(*wanted)};
  }
  const auto witness = std::ranges::find_if(function.instructions, sees_subgroups);
  if (witness == function.instructions.end()) {
    const auto [x, y, z] = function.interface.workgroup_size;
    return wanted.value_or(x * y * z > subgroup_size ? wide : subgroup_size);
  }
  if (wanted != wide) return subgroup_size;
  return Error{ErrorCode::unsupported,
               "`" + std::string{ssa::name(witness->op)} + "` needs waves of 64 fibers, not 128",
               function.location(witness->place)};
}

ssa::PrepareOptions prepare_options(const Target& target, const ssa::Interface& interface, bool robust) {
  return {.subgroup_size = subgroup_size,
          .int16 = true,
          .float16 = true,
          .dot4 = target.has(Feature::dp2acc),
          .dot4_mixed = target.has(Feature::dp2acc),
          .robust = robust,
          .wide_alu = false,
          .shuffle = shuffle_area(interface)[1] <= Target::local_bytes,
          .any_reduction = false,
          .any_access = false};
}

Result<Program> select_instructions(const ssa::Function& function, const Target& target, unsigned wave_size) {
  const ssa::Interface& interface = function.interface;
  if (Status status = check_interface(interface, target); !status) return status.errors();
  Program program{target};
  program.properties.places = function.places;
  program.kernel = {.name = interface.name,
                    .workgroup_size = interface.workgroup_size,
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
