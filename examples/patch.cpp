// Retunes a finished code object from any compiler: it decodes each instruction, changes a literal, and encodes it
// again.

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <span>
#include <vector>

#include "gpuir/object/amd_codec.hpp"
#include "gpuir/object/assembler.hpp"
#include "gpuir/object/code_object.hpp"
#include "gpuir/sim/amd/simulator.hpp"

using namespace gpuir;

namespace {

// Multiplies one number by 1,000.
constexpr const char* source = R"(
  .amdgcn_target "amdgcn-amd-amdhsa--gfx900"
  .text
  .p2align 8
  .globl scale
  .type scale, @function
scale:
  s_load_dwordx2 s[0:1], s[0:1], 0
  v_mov_b32 v0, 0
  s_waitcnt lgkmcnt(0)
  global_load_dword v1, v0, s[0:1]
  s_waitcnt vmcnt(0)
  v_mul_u32_u24 v1, 1000, v1
  global_store_dword v0, v1, s[0:1]
  s_endpgm
  .size scale, . - scale

  .rodata
  .p2align 6
  .amdhsa_kernel scale
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 8
    .amdhsa_next_free_vgpr 2
    .amdhsa_next_free_sgpr 2
  .end_amdhsa_kernel
)";

struct Change {
  std::uint32_t from;
  std::uint32_t to;
};

Status patch_code(std::span<std::uint32_t> words, const amd::Target& target, amd::WaveSize wave, Change change) {
  const object::InstructionDecoder decoder{target, wave};
  while (!words.empty()) {
    amd::Decoded decoded = decoder.decode(words);
    if (!decoded) return Error{ErrorCode::malformed, to_string(decoded.fault)};
    for (Operand& operand : decoded.instruction.operands()) {
      if (!operand.is_constant() || operand != Operand::constant(change.from)) continue;
      // A small number would otherwise lose its word, and branches over it would go astray.
      operand = Operand::constant(change.to).as_literal();
      const amd::Encoded encoded = object::encode(decoded.instruction, target);
      if (!encoded) return Error{ErrorCode::illegal, to_string(encoded.fault)};
      if (encoded.size != decoded.size) return Error{ErrorCode::limit, "the instruction would change its size"};
      std::memcpy(words.data(), encoded.data.data(), encoded.words().size_bytes());
      std::puts(object::to_string(decoded.instruction, target).c_str());
    }
    words = words.subspan(decoded.size);
  }
  return {};
}

Result<object::Bytes> patch(std::span<const std::uint8_t> file, Change change) {
  Result<object::CodeObject> code_object = object::read_code_object(file);
  if (!code_object) return code_object.errors();
  const Result<std::vector<object::Kernel>> kernels = object::find_kernels(*code_object);
  if (!kernels) return kernels.errors();
  for (const object::Kernel& kernel : *kernels) {
    std::uint8_t* const bytes = code_object->sections[kernel.section].bytes.data() + kernel.offset;
    std::vector<std::uint32_t> words(kernel.code_size / 4);
    if (words.empty()) return Error{ErrorCode::unsupported, kernel.name + " has no symbol that gives its size"};
    std::memcpy(words.data(), bytes, words.size() * 4);
    const amd::WaveSize wave = kernel.descriptor.wave();
    if (const Status status = patch_code(words, *code_object->target, wave, change); !status) return status.errors();
    std::memcpy(bytes, words.data(), words.size() * 4);
  }
  return object::write_code_object(*code_object);
}

Status patch_and_run(std::uint32_t& number) {
  const Result<object::Assembly> assembly = object::assemble(source, {});
  if (!assembly) return assembly.errors();
  const Result<object::Bytes> file = object::write_code_object(assembly->object);
  if (!file) return file.errors();
  const Result<object::Bytes> patched = patch(*file, {.from = 1000, .to = 6});
  if (!patched) return patched.errors();
  return sim::amd::run(*patched, {.buffers = {{{0, 0}, {reinterpret_cast<std::uint8_t*>(&number), 4}}}}).errors();
}

}  // namespace

int main() {
  std::uint32_t number = 7;
  const Status status = patch_and_run(number);
  std::fputs(to_string(status.errors()).c_str(), stderr);
  return status && number == 42 ? 0 : 1;
}
