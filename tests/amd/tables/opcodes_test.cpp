#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "gpuir/amd/memory.hpp"
#include "gpuir/amd/mnemonics.hpp"
#include "tests/amd/tables/reference.hpp"

namespace gpuir::amd {
namespace {

using testing::split;

std::vector<Opcode> all_opcodes() {
  std::vector<Opcode> opcodes(opcode_count);
  for (std::size_t i = 0; i < opcode_count; ++i) opcodes[i] = static_cast<Opcode>(i);
  return opcodes;
}

static_assert(number(Opcode::v_cmp_nlt_f32, gfx900) == 0x4e && !exists(Opcode::v_cmp_t_f32, gfx1200));
static_assert(format(Opcode::v_add_co_u32, gfx900) == Format::vop2 &&
              format(Opcode::v_add_co_u32, gfx1010) == Format::vop3);
static_assert(format(Opcode::v_mul_dx9_zero_f32, gfx908) == Format::vop2 &&
              format(Opcode::v_mul_dx9_zero_f32, gfx90a) == Format::vop3);
static_assert(mnemonic(Opcode::v_add_co_u32, gfx600) == "v_add_i32" &&
              mnemonic(Opcode::v_add_co_u32, gfx803) == "v_add_u32");
static_assert(find_target("gfx90a") == &gfx90a && find_target("gfx1250") == nullptr);

TEST_CASE("on a target, no two opcodes share a number or a mnemonic") {
  for (const Target* target : targets) {
    std::set<std::pair<Format, unsigned>> numbers;
    std::set<std::string_view> mnemonics;
    std::vector<std::string_view> repeated;
    for (const Opcode opcode : all_opcodes()) {
      if (!exists(opcode, *target)) continue;
      const bool has_own_text =
          detail::has_lds_bit(opcode, *target) || mnemonics.insert(mnemonic(opcode, *target)).second;
      if (!numbers.emplace(format(opcode, *target), number(opcode, *target)).second || !has_own_text)
        repeated.push_back(name(opcode));
    }
    CAPTURE(target->name, repeated);
    CHECK(repeated.empty());
  }
}

TEST_CASE("spellings stand below their rows") {
  CHECK(std::ranges::is_sorted(detail::spellings, {}, &detail::Spelling::opcode));
}

TEST_CASE("every load with the LDS bit is the twin of a plain one") {
  for (const Target* target : {&gfx600, &gfx900, &gfx950, &gfx1030}) {
    std::set<Opcode> twins;
    std::set<Opcode> expected;
    for (const Opcode opcode : all_opcodes()) {
      if (!exists(opcode, *target) || !is_vmem(info(opcode).format)) continue;
      if (detail::has_lds_bit(opcode, *target)) expected.insert(opcode);
      if (const Opcode twin = detail::lds_twin(opcode, *target); twin != opcode) twins.insert(twin);
    }
    CHECK(expected.size() >= 6);
    CHECK(twins == expected);
  }
}

TEST_CASE("signatures keep their order, and their ties agree in size") {
  const auto is_explicit = [](const Slot& slot) { return !slot.is_implicit(); };
  std::vector<std::string_view> broken;
  for (const Opcode opcode : all_opcodes()) {
    const Signature& slots = signature(opcode);
    const int tied = slots.tied_operand();
    const bool ties_match =
        tied < 0 ||
        (slots.definition_count != 0 && slots.operand(static_cast<std::size_t>(tied)).size == slots.definition(0).size);
    if (!std::ranges::is_partitioned(slots.definitions(), is_explicit) ||
        !std::ranges::is_partitioned(slots.operands(), is_explicit) || !ties_match) {
      broken.push_back(name(opcode));
    }
  }
  CAPTURE(broken);
  CHECK(broken.empty());
}

TEST_CASE("each processor has the optional opcodes that llvm-mc gives it") {
  for (const Target* target : targets) {
    // A few opcodes stand for each feature and format, among those that the generation numbers.
    std::vector<Opcode> asked;
    std::set<std::pair<Feature, Format>> seen;
    std::string lines;
    for (const Opcode opcode : all_opcodes()) {
      const OpcodeInfo& row = info(opcode);
      const bool is_numbered = (row.cells[detail::column(target->generation)] & detail::no) == 0;
      if (!is_numbered || row.has(flag::to_lds) || !seen.emplace(row.feature, row.format).second) continue;
      asked.push_back(opcode);
      lines.append(mnemonic(opcode, *target)) += '\n';
    }
    const std::string errors = testing::run(testing::llvm_mc(*target, "-show-encoding"), lines).err;
    for (std::size_t i = 0; i < asked.size(); ++i) {
      const bool lacks =
          errors.find(fmt::format("<stdin>:{}:1: error: instruction not supported", i + 1)) != std::string::npos;
      CAPTURE(target->name, name(asked[i]));
      CHECK(exists(asked[i], *target) == !lacks);
    }
  }
}

/// The numbers that follow each `label` in `text`.
std::vector<unsigned> numbers_after(std::string_view text, std::string_view label) {
  const std::vector<std::string_view> pieces = split(text, label);
  std::vector<unsigned> numbers;
  for (std::size_t i = 1; i < pieces.size(); ++i)
    numbers.push_back(static_cast<unsigned>(std::stoul(std::string{pieces[i].substr(0, 8)})));
  return numbers;
}

TEST_CASE("each processor has llvm-mc's machine number") {
  constexpr std::size_t e_flags = 48;
  for (const Target* target : targets) {
    CAPTURE(target->name);
    CHECK(static_cast<std::uint8_t>(testing::output_of(testing::llvm_mc(*target, "-filetype=obj")).at(e_flags)) ==
          target->elf_mach);
  }
}

TEST_CASE("register files and granules give llc's occupancy") {
  constexpr std::array counts{8U, 49U, 65U, 73U, 97U, 121U, 250U};
  std::string module;
  for (const unsigned count : counts) {
    module += fmt::format(
        "define amdgpu_kernel void @k{}() \"amdgpu-flat-work-group-size\"=\"256,256\" \"amdgpu-agpr-alloc\"=\"0\" {{\n"
        "  call void asm \"\", \"~{{v{}}}\"()\n  ret void\n}}\n",
        count, count - 1);
  }
  for (const Target* target : targets) {
    // The fixed number of SGPRs limits these to 8 waves.
    if (target->has(Feature::sgpr_init_bug)) continue;
    const WaveSize wave = target->default_wave();
    std::vector<unsigned> expected;
    for (const unsigned count : counts) {
      const unsigned granule = target->vgpr_granule(wave);
      expected.push_back(std::min<unsigned>(target->waves_per_simd,
                                            target->vgpr_file(wave) / ((count + granule - 1) / granule * granule)));
    }
    const std::string text = testing::output_of(
        {testing::tool("llc"), "-O0", "-mtriple=amdgcn", "-mcpu=" + std::string{target->name}}, module);
    CAPTURE(target->name);
    CHECK(numbers_after(text, "; Occupancy: ") == expected);
  }
}

TEST_CASE("the size of LDS and the speed of v_fma_f32 are those that llc assumes") {
  // With denormals kept there is no v_mad_f32, so llc fuses only where that is fast.
  constexpr std::string_view module = R"(
    @too_large = addrspace(3) global [1048576 x i8] poison
    define amdgpu_kernel void @k(ptr addrspace(1) %out, float %a, float %b, float %c) "denormal-fp-math"="ieee,ieee" {
      store volatile i8 0, ptr addrspace(3) @too_large
      %sum = call float @llvm.fmuladd.f32(float %a, float %b, float %c)
      store float %sum, ptr addrspace(1) %out
      ret void
    })";
  for (const Target* target : targets) {
    const testing::ProcessResult result = testing::run(
        {testing::tool("llc"), "-mtriple=amdgcn", "-mcpu=" + std::string{target->name}}, std::string{module});
    CAPTURE(target->name);
    CHECK(numbers_after(result.err, "exceeds limit (") == std::vector{target->lds_bytes()});
    CHECK((result.out.find("_fma") != std::string::npos) == target->has(Feature::fast_fma));
  }
}

}  // namespace
}  // namespace gpuir::amd
