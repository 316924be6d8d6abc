#include "gpuir/passes/amd/isel/launch.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "gpuir/amd/shader_fields.hpp"

namespace gpuir::amd::detail {

Operand Launch::input(Register first, unsigned dwords) {
  for (const Operand& known : pinned_) {
    if (known.reg() == first) return known.value();
  }
  return pinned_.emplace_back(s_.program.add_value(physical(first, dwords).register_class()), first).value();
}

Operand Launch::fragment_input(FragmentInput which, unsigned part) {
  Operand& value = fragment_inputs_[static_cast<std::size_t>(which)][part];
  if (value.is_none()) value = s_.program.add_value(vector_class(1));
  shader.fragment_inputs |= mask_of(which);
  return value;
}

const UserData* Launch::require(UserData::Kind kind, std::uint32_t index) {
  const UserData* const data = find_user_data(shader, kind, index);
  if (data != nullptr || std::ranges::count(missing_, std::pair{kind, index}) != 0) return data;
  missing_.emplace_back(kind, index);
  const std::string name{shader_fields::user_data_kinds[static_cast<std::size_t>(kind)]};
  s_.fail("the driver's ABI lacks the user data `" + name + "` of index " + std::to_string(index));
  return nullptr;
}

Operand Launch::user_word(UserData::Kind kind, std::uint32_t index) {
  const UserData* const data = require(kind, index);
  return data != nullptr ? sgpr(data->sgpr) : Operand::constant(0);
}

Operand Launch::user_pointer(UserData::Kind kind, std::uint32_t index) {
  const UserData* const data = require(kind, index);
  if (data == nullptr) return s_.program.add_value(scalar_class(2));
  // A driver's own stage may ask for each half too.
  if (data->dwords == 2 && data->sgpr % 2 == 0 && s_.function.interface.stage != ssa::Stage::driver)
    return input(reg::sgpr(data->sgpr), 2);
  pointers_.resize(shader.user_data.size());
  return s_.once(pointers_[data - shader.user_data.data()], [&] {
    const Operand high = data->dwords == 2 ? sgpr(data->sgpr + 1) : Operand::constant(shader.address_high);
    return s_.join(std::array{sgpr(data->sgpr), high});
  });
}

// The hardware hangs without any weights, and makes w only beside those with perspective.
void Launch::place_fragment_inputs() {
  std::uint32_t& enabled = shader.fragment_inputs;
  const bool has_w = (enabled & mask_of(FragmentInput::w)) != 0;
  const std::uint32_t weights = mask_of(has_w ? FragmentInput::linear_sample : FragmentInput::line_stipple) - 1;
  if ((enabled & weights) == 0) enabled |= mask_of(FragmentInput::perspective_center);
  for (std::size_t i = 0; i < fragment_input_count; ++i) {
    for (unsigned part = 0; part < fragment_inputs_[i].size(); ++part) {
      const Operand& value = fragment_inputs_[i][part];
      if (value.is_none()) continue;
      pinned_.emplace_back(value.value(), reg::vgpr(first_vgpr(static_cast<FragmentInput>(i), enabled) + part));
    }
  }
  shader.input_vgprs = first_vgpr(static_cast<FragmentInput>(fragment_input_count), enabled);
}

void Launch::finish() {
  if (shader.stage == ShaderStage::fragment) place_fragment_inputs();
  std::ranges::sort(pinned_, {}, [](const Operand& pinned) { return pinned.reg().index(); });
  if (!pinned_.empty() && pinned_.back().is_in(file::vector))
    shader.input_vgprs = std::max(shader.input_vgprs, pinned_.back().reg().index() - reg::vgpr(0).index() + 1U);
  const auto start = [&](std::span<const Operand> inputs) {
    Instruction* const instruction = s_.program.make(Opcode::p_start, inputs.size(), 0);
    std::ranges::copy(inputs, instruction->definitions().begin());
    return instruction;
  };
  // A VGPR may be spilled where it is defined, so they come after the entry block has turned on the lanes.
  const auto vgprs = std::ranges::find_if(pinned_, [](const Operand& pinned) { return pinned.is_in(file::vector); });
  auto& entry = s_.program.blocks[0].instructions;
  if (vgprs != pinned_.begin()) entry.insert(entry.begin(), start({pinned_.begin(), vgprs}));
  if (vgprs != pinned_.end()) entry.push_back(start({vgprs, pinned_.end()}));
}

}  // namespace gpuir::amd::detail
