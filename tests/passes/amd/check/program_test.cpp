// The passes on a Program, as the compiler runs them.
#include "gpuir/object/amd_codec.hpp"
#include "gpuir/object/amd_machine_text.hpp"
#include "gpuir/passes/amd/hazards/insert_hazard_cures.hpp"
#include "gpuir/passes/amd/waits/insert_waits.hpp"
#include "tests/passes/amd/check/helpers.hpp"

namespace gpuir::testing {
namespace {

std::string cured(const std::string& machine, const std::string& body, const amd::WaitOptions& waits = {},
                  const amd::HazardOptions& hazards = {}) {
  amd::Program program = value_of(object::parse_program("gpuir machine 1 " + machine + "\n.stage lowered\n" + body));
  const auto run = [&] {
    amd::insert_waits(program, waits);
    REQUIRE(amd::insert_hazard_cures(program, hazards));
    std::string text;
    for (const amd::Block& block : program.blocks) {
      for (const amd::Instruction* instruction : block.instructions) {
        const std::string whole = object::to_string(*instruction, program.target());
        text +=
            (whole.starts_with("s_wait") || whole.starts_with("s_nop") ? whole
                                                                       : std::string{amd::name(instruction->opcode)}) +
            "; ";
      }
      text += "| ";
    }
    return text;
  };
  const std::string once = run();
  CHECK(run() == once);
  return once;
}

TEST_CASE("a branch in the middle of a block is taken with the state at the branch") {
  CHECK(cured("gfx900 wave64", R"(
bb0:
  v0 = global_load_b32 v[2:3], off
  vcc = v_cmp_eq_u32 v4, v5
  s_cbranch_scc1 bb2
  s_branch bb1
bb1: from(bb0)
  s_endpgm
bb2: from(bb0)
  v1 = v_div_fmas_f32 v0, v0, v0
  s_endpgm
)") == "global_load_b32; v_cmp_eq_u32; s_cbranch_scc1; s_branch; | s_endpgm; | s_waitcnt vmcnt(0); s_nop 1; "
       "v_div_fmas_f32; s_endpgm; | ");
}

TEST_CASE("the options force every wait, trust flat addresses, and rule out replay") {
  const std::string store = "bb0:\n  global_store_b32 v[2:3], v0, off\n  ds_store_b32 v0, v1\n  s_endpgm\n";
  CHECK(cured("gfx1100 wave32", store) == "global_store_b32; ds_store_b32; s_endpgm; | ");
  CHECK(cured("gfx1100 wave32", store, {.force = true}) ==
        "global_store_b32; s_waitcnt_vscnt null, 0x0; ds_store_b32; s_waitcnt lgkmcnt(0); s_endpgm; | ");

  const std::string loads =
      "bb0:\n  v0 = flat_load_b32 v[2:3], off\n  v2 = flat_load_b32 v[4:5], off\n  v1 = v_mov_b32 v0\n  s_endpgm\n";
  CHECK(cured("gfx803 wave64", loads, {.flat_is_global = true}) ==
        "flat_load_b32; flat_load_b32; s_waitcnt vmcnt(1); v_mov_b32; s_endpgm; | ");
  CHECK(cured("gfx900 wave64", loads) ==
        "flat_load_b32; s_nop 0; flat_load_b32; s_waitcnt vmcnt(0) lgkmcnt(0); v_mov_b32; s_endpgm; | ");
  CHECK(cured("gfx900 wave64", loads, {}, {.xnack = false}) ==
        "flat_load_b32; flat_load_b32; s_waitcnt vmcnt(0) lgkmcnt(0); v_mov_b32; s_endpgm; | ");
}

TEST_CASE("a hazard that only other registers could cure is an error") {
  amd::Program program = value_of(object::parse_program(
      "gpuir machine 1 gfx1100 wave32\n.stage lowered\nbb0:\n  v[0:1], s0 = v_mad_u64_u32 v0, v2, 0\n  s_endpgm\n"));
  const Status status = amd::insert_hazard_cures(program);
  REQUIRE(!status);
  CHECK(status.error().message.starts_with("v_mad_u64_u32 overwrites a source"));
}

TEST_CASE("compiled code also avoids on GFX7 what LLVM avoids only later") {
  CHECK(cured("gfx700 wave64", "bb0:\n  m0 = s_mov_b32 s0\n  s1 = s_movrels_b32 s2\n  s_endpgm\n") ==
        "s_mov_b32; s_nop 0; s_movrels_b32; s_endpgm; | ");
}

}  // namespace
}  // namespace gpuir::testing
