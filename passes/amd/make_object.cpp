// From a finished program to the bytes of a code object.
#include <algorithm>
#include <array>
#include <cstring>
#include <string>

#include "gpuir/object/amd_codec.hpp"
#include "gpuir/object/amd_machine_text.hpp"
#include "gpuir/object/code_object.hpp"
#include "gpuir/object/padding.hpp"
#include "gpuir/passes/amd/abi.hpp"
#include "gpuir/passes/amd/driver_abi.hpp"
#include "gpuir/passes/amd/hazards/insert_hazard_cures.hpp"
#include "gpuir/passes/amd/lower/linear_edges.hpp"
#include "gpuir/passes/amd/lower/scratch.hpp"
#include "gpuir/passes/amd/occupancy.hpp"
#include "gpuir/passes/amd/passes.hpp"
#include "gpuir/passes/amd/pipeline.hpp"

namespace gpuir::amd {
namespace {

Result<Code> encode_within_reach(Program& program) {
  Result<Code> code = object::encode(program, Validation::off);
  if (code || code.error().code != ErrorCode::limit) return code;
  relax_branches(program);
  if (Status status = insert_hazard_cures(program); !status) return status.errors();
  return object::encode(program, Validation::off);
}

// GFX10.1 mistakes one distance of a branch. A nop in the block after the branch lengthens it.
bool pad_faulty_branches(Program& program, const Code& code) {
  bool padded = false;
  for (std::size_t next = 1; next < program.blocks.size(); ++next) {
    const auto& before = program.blocks[next - 1].instructions;
    std::uint32_t end = code.block_starts[next];
    for (auto branch = before.rbegin(); branch != before.rend() && detail::label_of(**branch) != nullptr; ++branch) {
      if (!object::detail::is_faulty_branch_distance(program.target(), static_cast<std::int16_t>(code.words[--end])))
        continue;
      Instruction* const nop = program.make(Opcode::s_nop, 0, 1);
      nop->operand(0) = Operand::constant(0, 2);
      program.blocks[next].instructions.insert(program.blocks[next].instructions.begin(), nop);
      padded = true;
    }
  }
  return padded;
}

Status check_resources(const Program& program, const detail::RegisterUse& use) {
  const Target& target = program.target();
  if (program.kernel.lds_bytes > target.lds_bytes()) {
    return Error{ErrorCode::limit, "the kernel needs " + std::to_string(program.kernel.lds_bytes) +
                                       " bytes of LDS, and " + std::string{target.name} + " has " +
                                       std::to_string(target.lds_bytes())};
  }
  if (program.kernel.scratch_bytes > detail::most_scratch_bytes) {
    return Error{ErrorCode::limit, "each invocation needs " + std::to_string(program.kernel.scratch_bytes) +
                                       " bytes of scratch; the most is " + std::to_string(detail::most_scratch_bytes)};
  }
  if (detail::waves_by_vgprs(program, use) < detail::least_waves(program)) {
    return Error{ErrorCode::limit, "with " + std::to_string(use.vgprs) + " VGPRs and " + std::to_string(use.agprs) +
                                       " AGPRs, a workgroup of this size does not fit on a compute unit"};
  }
  return {};
}

std::vector<object::Argument> describe_arguments(const Kernel& kernel) {
  constexpr std::array value_kinds{"global_buffer", "by_value", "hidden_block_count_x", "hidden_block_count_y",
                                   "hidden_block_count_z"};
  std::vector<object::Argument> arguments;
  arguments.reserve(kernel.arguments.size());
  for (const KernelArgument& argument : kernel.arguments) {
    arguments.push_back(
        {argument.name, value_kinds[static_cast<std::size_t>(argument.kind)], argument.offset, argument.size});
  }
  return arguments;
}

// The two literals of zero after an `s_getpc_b64` become the halves of the distance from there to the data.
// This visits the offset of each literal, and that of the place that it counts from.
void for_each_data_literal(const Program& program, auto visit) {
  std::uint32_t end = 0;
  std::uint32_t anchor = 0;
  for (const Block& block : program.blocks) {
    for (const Instruction* const instruction : block.instructions) {
      end += object::encode(*instruction, program.target()).size * 4U;
      if (instruction->opcode == Opcode::s_getpc_b64) anchor = end;
      const bool is_low = instruction->opcode == Opcode::s_add_u32;
      if (anchor == 0 || (!is_low && instruction->opcode != Opcode::s_addc_u32)) continue;
      if (instruction->operand(1) == Operand::constant(0).as_literal()) visit(end - 4, anchor, is_low);
    }
  }
}

void attach_constant_data(const Program& program, object::CodeObject& result) {
  const auto is_code = [](const object::Section& section) { return section.kind == object::SectionKind::code; };
  const auto text = static_cast<std::uint32_t>(std::find_if(result.sections.begin(), result.sections.end(), is_code) -
                                               result.sections.begin());
  const auto symbol = static_cast<std::uint32_t>(result.symbols.size());
  result.symbols.push_back({.name = program.kernel.name + ".constants",
                            .section = static_cast<std::uint32_t>(result.sections.size()),
                            .size = program.kernel.constant_data.size(),
                            .type = object::SymbolType::object});
  result.sections.push_back({".rodata.constants", object::SectionKind::read_only, 16, program.kernel.constant_data});

  for_each_data_literal(program, [&](std::uint32_t place, std::uint32_t anchor, bool is_low) {
    const auto type = is_low ? object::RelocationType::rel32_lo : object::RelocationType::rel32_hi;
    result.relocations.push_back({text, place, type, symbol, place - anchor});
  });
}

Result<object::CodeObject> kernel_object(const Program& program, const Code& code, const detail::RegisterUse& use) {
  object::KernelDefinition kernel{.name = program.kernel.name,
                                  .code = code.words,
                                  .descriptor = detail::launch_descriptor(program),
                                  .agprs = use.agprs,
                                  .sgpr_spills = program.properties.sgpr_spills,
                                  .vgpr_spills = program.properties.vgpr_spills,
                                  .workgroup_size = program.kernel.workgroup_size,
                                  .arguments = describe_arguments(program.kernel)};
  kernel.descriptor.next_free_sgpr = use.sgprs;
  kernel.descriptor.next_free_vgpr = use.vgprs;
  Result<object::CodeObject> result = object::make_code_object(program.target(), {&kernel, 1});
  if (result && !program.kernel.constant_data.empty()) attach_constant_data(program, *result);
  return result;
}

// The hardware fills a shader's input registers whether the code reads them or not.
detail::RegisterUse with_inputs(detail::RegisterUse use, const Shader& shader, const Target& target) {
  constexpr unsigned most_own_sgprs = 4;
  const unsigned own = is_merged(shader.stage, target) ? 0 : most_own_sgprs;
  use.sgprs = std::max(use.sgprs, detail::end_of_user_sgprs(shader, target) + own);
  if (const UserData* const scratch = detail::find_user_data(shader, UserData::Kind::scratch))
    use.sgprs = std::max(use.sgprs, scratch->index + 1);
  use.vgprs = std::max({use.vgprs, shader.input_vgprs, 1U});
  return use;
}

Result<object::CompiledShader> compiled_shader(const Program& program, const Code& code,
                                               const detail::RegisterUse& use) {
  const Kernel& kernel = program.kernel;
  if (use.agprs != 0) return Error{ErrorCode::unsupported, "only a kernel can use AGPRs, and not a driver's shader"};
  if (use.sgprs > program.target().sgpr_count || use.vgprs > Target::vgpr_count)
    return Error{ErrorCode::limit, "the shader's inputs take more registers than there are"};
  object::CompiledShader shader{.target = &program.target(),
                                .wave = program.wave(),
                                .name = kernel.name,
                                .code = code.words,
                                .instruction_words = static_cast<std::uint32_t>(code.words.size()),
                                .sgprs = use.sgprs,
                                .vgprs = use.vgprs,
                                .lds_bytes = kernel.lds_bytes,
                                .scratch_bytes = kernel.scratch_bytes,
                                .float_mode = program.properties.float_mode,
                                .workgroup_size = kernel.workgroup_size,
                                .launch = *kernel.shader};
  constexpr std::size_t data_alignment = 16;
  const object::detail::CodePadding padding = object::detail::code_padding(program.target());
  const std::size_t alignment =
      std::max<std::size_t>(padding.alignment, kernel.constant_data.empty() ? 4 : data_alignment);
  const std::size_t data_start = (code.words.size() * 4 + alignment - 1) / alignment * alignment + padding.size;
  shader.code.resize(data_start / 4, padding.word);
  if (kernel.constant_data.empty()) return shader;
  shader.code.resize((data_start + kernel.constant_data.size() + 3) / 4);
  std::memcpy(&shader.code[data_start / 4], kernel.constant_data.data(), kernel.constant_data.size());
  for_each_data_literal(program, [&](std::uint32_t place, std::uint32_t anchor, bool is_low) {
    if (is_low) shader.code[place / 4] = static_cast<std::uint32_t>(data_start - anchor);
  });
  return shader;
}

}  // namespace

Result<Compiled> detail::make_object(Program& program) {
  if (program.properties.stage != Stage::lowered)
    return Error{ErrorCode::illegal, "only a lowered program has an object"};
  detail::RegisterUse use = detail::register_use(program);
  if (program.kernel.shader) use = with_inputs(use, *program.kernel.shader, program.target());
  if (Status status = check_resources(program, use); !status) return status.errors();
  if (Status status = object::validate_program(program, Stage::lowered); !status) return status.errors();
  Result<Code> code = encode_within_reach(program);
  while (code && pad_faulty_branches(program, *code)) code = encode_within_reach(program);
  if (!code) return code.errors();

  std::optional<object::CompiledShader> shader;
  if (program.kernel.shader) {
    Result<object::CompiledShader> made = compiled_shader(program, *code, use);
    if (!made) return made.errors();
    shader = *std::move(made);
  }
  const Result<object::CodeObject> result =
      shader ? object::make_shader_object(*shader) : kernel_object(program, *code, use);
  if (!result) return result.errors();
  Result<object::Bytes> bytes = object::write_code_object(*result);
  if (!bytes) return bytes.errors();

  Statistics statistics{.code_bytes = static_cast<std::uint32_t>(code->words.size() * 4),
                        .sgprs = use.sgprs,
                        .vgprs = use.vgprs,
                        .sgpr_spills = program.properties.sgpr_spills,
                        .vgpr_spills = program.properties.vgpr_spills,
                        .lds_bytes = program.kernel.lds_bytes,
                        .scratch_bytes = program.kernel.scratch_bytes,
                        .waves = detail::waves_per_simd(program, use)};
  for (const Block& block : program.blocks)
    statistics.instructions += static_cast<std::uint32_t>(block.instructions.size());
  return Compiled{*std::move(bytes), statistics, std::move(shader)};
}

}  // namespace gpuir::amd
