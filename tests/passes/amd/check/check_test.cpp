// What check and fix do beyond pairs of instructions: messages, control flow, calls, objects and bad input.
#include <catch2/matchers/catch_matchers_string.hpp>

#include "gpuir/object/amd_codec.hpp"
#include "tests/passes/amd/check/helpers.hpp"
#include "tests/support/support.hpp"

namespace gpuir::testing {
namespace {

using Catch::Matchers::ContainsSubstring;

const Checker vega{amd::gfx900};
const Checker rdna3{amd::gfx1100};
const Checker rdna4{amd::gfx1200};

/// Takes a text whose lines with + are what the fix must add, and whose lines with - are what it must drop.
void expect_fix(const Checker& checker, const std::string& marked) {
  std::string faulty;
  std::string cured;
  for (const std::string& line : split(marked, '\n')) {
    const bool is_marked = line.starts_with('+') || line.starts_with('-');
    const std::string plain = line.substr(is_marked ? 1 : 0) + '\n';
    if (!line.starts_with('+')) faulty += plain;
    if (!line.starts_with('-')) cured += plain;
  }
  CHECK(checker.check(faulty).empty() == (faulty == cured));
  CHECK(checker.report(cured) == no_text);
  CHECK(checker.fix(faulty) == checker.listing(cured));
}

std::string repeat(const std::string& line, unsigned count) {
  std::string text;
  for (unsigned i = 0; i < count; ++i) text += line;
  return text;
}

TEST_CASE("a finding names both instructions, their lines and the cure") {
  CHECK(vega.report("global_load_dword v0, v[2:3], off\n"
                    "v_readfirstlane_b32 s0, v1\n"
                    "  global_store_dword v1, v0, s[0:1]\n") ==
        "in:3:3: error: `global_store_dword v1, v0, s[0:1]` reads a register that may not have been loaded yet: "
        "`global_load_dword v0, v[2:3], off` at line 1; insert `s_waitcnt vmcnt(0)` before it [ReadBeforeWait]\n"
        "in:3:3: error: `global_store_dword v1, v0, s[0:1]` reads a scalar register too soon after a VALU write: "
        "`v_readfirstlane_b32 s0, v1` at line 2; insert `s_nop 3` before it [VMEMReadSGPRVALUDef]\n");
  CHECK_THAT(vega.report("ds_read_b32 v0, v1\ns_waitcnt vmcnt(0)\nv_mov_b32 v1, v0\n"),
             ContainsSubstring("change the wait at line 2 to `s_waitcnt vmcnt(0) lgkmcnt(0)`"));
}

TEST_CASE("a finding in an object has a byte offset and a symbol") {
  const auto assembly =
      vega.assemble(".type f,@function\nf:\ns_nop 0\nds_read_b32 v0, v1\nv_mov_b32 v1, v0\ns_endpgm\n");
  const auto findings =
      value_of(amd::check(value_of(object::read_code_object(value_of(object::write_code_object(assembly.object))))));
  REQUIRE(findings.size() == 1);
  CHECK(findings[0].second.location == Location::at_byte(12));
  CHECK(findings[0].second.place == "f+0xc");
  CHECK(findings[0].first.value().place == "f+0x4");
}

TEST_CASE("a wait that is too weak is strengthened") {
  expect_fix(vega, R"(global_load_dword v0, v[2:3], off
                      ds_read_b32 v1, v4
                      - s_waitcnt vmcnt(1) expcnt(0)
                      + s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
                      v_add_f32 v0, v0, v1)");
  expect_fix(rdna4, R"(global_load_b32 v0, v[2:3], off
                       ds_load_b32 v1, v4
                       s_load_b32 s0, s[2:3], 0
                       - s_wait_dscnt 0
                       + s_wait_loadcnt_dscnt 0
                       + s_wait_kmcnt 0
                       v_fma_f32 v0, v0, v1, s0)");
}

TEST_CASE("counts hold on every path, and around loops") {
  expect_fix(vega, R"(global_load_dword v0, v[4:5], off
                      global_load_dword v1, v[4:5], off
                      s_cbranch_scc1 skip
                      global_load_dword v2, v[4:5], off
                      skip:
                      + s_waitcnt vmcnt(1)
                      v_mov_b32 v3, v0)");
  expect_fix(vega, R"(loop:
                      + s_waitcnt vmcnt(1)
                      v_add_f32 v2, v2, v0
                      global_load_dword v0, v[4:5], off
                      + s_waitcnt vmcnt(1)
                      v_add_f32 v2, v2, v1
                      global_load_dword v1, v[4:5], off
                      s_cbranch_scc1 loop
                      s_endpgm)");
  expect_fix(vega, R"(loop:
                      + s_nop 2
                      v_div_fmas_f32 v0, v1, v2, v3
                      v_cmp_eq_u32 vcc, v0, v1
                      s_cbranch_scc1 loop
                      s_endpgm)");
}

TEST_CASE("a wait that the back edge calls for makes a later one needless") {
  expect_fix(vega, R"(global_load_dword v0, v[4:5], off
                      loop:
                      + s_waitcnt vmcnt(0)
                      v_mov_b32 v2, v1
                      s_cbranch_scc0 done
                      v_mov_b32 v2, v0
                      global_load_dword v1, v[4:5], off
                      s_branch loop
                      done:
                      s_endpgm)");
}

TEST_CASE("a count never reaches the value that means no wait") {
  const std::string store = "buffer_store_dword v1, off, s[0:3], 0\n";
  const std::string load = "buffer_load_dword v0, off, s[0:3], 0\n";
  expect_fix({amd::gfx803}, load + repeat(store, 20) + "+ s_waitcnt vmcnt(14)\nv_mov_b32 v2, v0");
  expect_fix(vega, load + "v_nop\n" + repeat(store, 70) + "+ s_waitcnt vmcnt(62)\nv_mov_b32 v2, v0");
  const std::string later = "exp mrt0 v1, v1, v1, v1\n";
  expect_fix(vega, "exp mrt0 v0, v0, v0, v0\n" + repeat(later, 6) + "+ s_waitcnt expcnt(6)\nv_mov_b32 v0, 0");
  expect_fix(vega, "exp mrt0 v0, v0, v0, v0\n" + repeat(later, 7) + "v_mov_b32 v0, 0");
}

TEST_CASE("both halves of a dual instruction, and the halves of a register, are seen") {
  expect_fix(rdna3, R"(ds_load_b32 v3, v4
                       + s_waitcnt lgkmcnt(0)
                       v_dual_mov_b32 v0, v2 :: v_dual_mov_b32 v1, v3)");
  expect_fix(rdna3, R"(ds_load_u16_d16 v0, v4
                       + s_waitcnt lgkmcnt(0)
                       ds_load_u16_d16_hi v0, v5
                       global_store_b16 v[2:3], v0, off
                       + s_waitcnt lgkmcnt(0)
                       global_load_d16_b16 v0, v[2:3], off)");
}

TEST_CASE("a write from before a change of exec is no hazard once both its halves are replaced") {
  const Checker wide{amd::gfx1100, amd::wave64};
  const std::string start = "v_mov_b32 v3, 0\ns_mov_b64 exec, s[0:1]\nv_and_b16 v3.l, 1, v6.l\n";
  expect_fix(wide, start + "+ s_waitcnt_depctr depctr_va_vdst(0)\nv_or_b16 v4.l, v3.h, v3.l");
  expect_fix(wide, start + "v_and_b16 v3.h, 1, v6.l\nv_or_b16 v4.l, v3.h, v3.l");
}

TEST_CASE("no wait goes inside a clause") {
  expect_fix(rdna3, R"(s_load_b64 s[2:3], s[0:1], 0
                       + s_waitcnt lgkmcnt(0)
                       s_clause 1
                       global_load_b32 v0, v4, s[0:1]
                       global_load_b32 v1, v4, s[2:3])");
  expect_fix(rdna3, R"(- s_clause 2
                       + s_clause 1
                       global_load_b32 v0, v4, s[0:1]
                       global_load_b32 v1, v4, s[0:1]
                       + s_waitcnt vmcnt(1)
                       global_load_b32 v2, v0, s[0:1])");
}

TEST_CASE("before GFX9, flat is taken for global unless a new wait is needed") {
  const Checker lenient{amd::gfx803, amd::wave64, {}};
  const std::string loads = "flat_load_dword v0, v[4:5]\nflat_load_dword v1, v[4:5]\n";
  CHECK(lenient.report(loads + "s_waitcnt vmcnt(1)\nv_mov_b32 v2, v0") == no_text);
  CHECK(Checker{amd::gfx803}.check(loads + "s_waitcnt vmcnt(1)\nv_mov_b32 v2, v0").size() == 1);
  expect_fix(lenient, loads + "+ s_waitcnt vmcnt(0) lgkmcnt(0)\nv_mov_b32 v2, v0");
}

TEST_CASE("a local subroutine shares what is outstanding with its callers") {
  expect_fix(vega, R"(ds_read_b32 v0, v4
                      s_call_b64 s[8:9], helper
                      + s_waitcnt vmcnt(0)
                      v_mov_b32 v2, v1
                      s_endpgm
                      helper:
                      + s_waitcnt lgkmcnt(0)
                      global_load_dword v1, v0, s[0:1]
                      s_setpc_b64 s[8:9])");
  expect_fix(vega, R"(v_cmp_eq_u32 vcc, v0, v1
                      s_swappc_b64 s[8:9], s[2:3]
                      s_endpgm
                      + s_nop 2
                      v_div_fmas_f32 v0, v1, v2, v3
                      s_setpc_b64 s[8:9])");
}

TEST_CASE("a function returns only to its own callers, and to those of a function that jumps to it") {
  expect_fix(vega, R"(s_call_b64 s[8:9], idle
                      v_mov_b32 v2, v1
                      s_call_b64 s[8:9], forward
                      + s_waitcnt vmcnt(0)
                      v_mov_b32 v2, v1
                      s_endpgm
                      .type idle,@function
                      idle: s_setpc_b64 s[8:9]
                      .type forward,@function
                      forward: s_branch load
                      .type load,@function
                      load: global_load_dword v1, v0, s[0:1]
                      s_setpc_b64 s[8:9])");
}

TEST_CASE("a long branch is followed") {
  expect_fix(vega, R"(ds_read_b32 v0, v4
                      s_getpc_b64 s[0:1]
                      here:
                      s_add_u32 s0, s0, (far - here) & 0xffffffff
                      s_addc_u32 s1, s1, (far - here) >> 32
                      s_setpc_b64 s[0:1]
                      v_mov_b32 v2, v0
                      s_endpgm
                      far:
                      + s_waitcnt lgkmcnt(0)
                      v_mov_b32 v1, v0
                      s_endpgm)");
}

TEST_CASE("an exported function keeps the calling convention") {
  const std::string head = ".globl f\n.type f,@function\nf:\n";
  expect_fix(vega, head + R"(+ s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
                             global_load_dword v0, v[0:1], off
                             + s_waitcnt vmcnt(0)
                             s_setpc_b64 s[30:31])");
  expect_fix({amd::gfx942}, head + "s_waitcnt 0\nbuffer_wbl2 sc1\ns_setpc_b64 s[30:31]");
  expect_fix(rdna4, head + R"(+ s_wait_loadcnt_dscnt 0
                              + s_wait_expcnt 0
                              + s_wait_samplecnt 0
                              + s_wait_bvhcnt 0
                              + s_wait_kmcnt 0
                              s_mov_b32 s0, 0
                              + s_wait_alu depctr_sa_sdst(0)
                              s_setpc_b64 s[30:31])");
}

TEST_CASE("the VGPRs are not given up under a scratch store") {
  expect_fix(rdna3, R"(scratch_store_b32 v0, v1, off
                       s_nop 0
                       + s_waitcnt_vscnt null, 0
                       + s_nop 0
                       s_sendmsg sendmsg(MSG_DEALLOC_VGPRS))");
}

TEST_CASE("a cure waits for all that an indexed move may reach") {
  expect_fix(rdna3, R"(ds_load_b32 v0, v8
                       ds_load_b32 v1, v8
                       + s_waitcnt lgkmcnt(0)
                       v_movrels_b32 v4, v0)");
}

TEST_CASE("Shift64HighReg and RequiredExportPriority, which llc also works around") {
  const auto llc_changes = [](const Machine& machine, const Lines& program) {
    const Checker checker{machine.target, machine.wave};
    const std::string theirs = checker.listing(join(Vocabulary{machine}.cure_with_llc({program}).at(0)));
    CHECK(checker.report(theirs) == no_text);
    return theirs != checker.listing(join(program));
  };
  CHECK(llc_changes({"90a", amd::gfx90a, amd::wave64},
                    {"s_cbranch_scc1 L1", "v_nop", "L1:", "v_lshlrev_b64 v[0:1], v7, v[2:3]", "s_endpgm"}));
  expect_fix({amd::gfx90a}, R"(- v_lshlrev_b64 v[0:1], v7, v[2:3]
                               + s_waitcnt 0
                               + v_swap_b32 v5, v7
                               + v_lshlrev_b64 v[0:1], v5, v[2:3]
                               + v_swap_b32 v5, v7)");
  expect_fix({amd::gfx90a}, R"(- v_lshlrev_b64 v[6:7], v7, v[6:7]
                               + s_waitcnt 0
                               + v_swap_b32 v0, v6
                               + v_swap_b32 v1, v7
                               + v_lshlrev_b64 v[0:1], v1, v[0:1]
                               + v_swap_b32 v0, v6
                               + v_swap_b32 v1, v7)");
  expect_fix({amd::gfx90a}, "v_lshlrev_b64 v[8:9], v7, v[2:3]");

  const Machine strix{"1150", amd::gfx1150, amd::wave32};
  const Lines exports{
      "exp mrt0 v0, v0, v0, v0", "s_cbranch_scc1 L1", "v_nop", "L1:", "exp mrt0 v1, v1, v1, v1", "s_endpgm"};
  CHECK(llc_changes(strix, exports));
  const Checker checker{strix.target};
  CHECK(checker.fix(join(exports)) == checker.listing(join(Vocabulary{strix}.cure_with_llc({exports}).at(0))));
}

/// An MFMA instruction whose result starts at a0. Where it has a choice its factors are fp4, as llvm-mca assumes.
std::string mfma_text(amd::Opcode opcode, const amd::Target& target) {
  amd::InlineInstruction instruction = amd::make_instruction(opcode);
  const bool has_formats = amd::name(opcode).ends_with("f8f6f4");
  if (has_formats) instruction.fields.valu.cbsz = instruction.fields.valu.blgp = 4;
  for (std::size_t i = 0; i < instruction.slot_count(); ++i) {
    const amd::Slot& slot = amd::slot_of(instruction, i);
    const unsigned size = has_formats && (i == 1 || i == 2) ? 4 : slot.size;
    instruction.slots()[i] =
        amd::physical(slot.kind == amd::SlotKind::matrix_sum ? amd::reg::agpr(0) : amd::reg::vgpr(0), size);
  }
  return object::to_string(instruction, target);
}

TEST_CASE("every MFMA takes the passes that LLVM's scheduling model gives it") {
  for (const amd::Target* target : {&amd::gfx908, &amd::gfx90a, &amd::gfx942, &amd::gfx950}) {
    Lines instructions;
    for (std::size_t i = 0; i < amd::opcode_count; ++i) {
      const auto opcode = static_cast<amd::Opcode>(i);
      if (!amd::exists(opcode, *target) || !amd::info(opcode).has(amd::flag::matrix)) continue;
      instructions.push_back(mfma_text(opcode, *target));
    }
    const std::string model = output_of({tool("llvm-mca"), "-mtriple=amdgcn", "-mcpu=" + std::string{target->name},
                                         "-all-views=false", "-instruction-info", "-iterations=1"},
                                        join(instructions));
    std::size_t seen = 0;
    for (const std::string& row : split(model, '\n')) {
      if (row.find("mfma") == std::string::npos) continue;
      const std::string& instruction = instructions.at(seen++);
      const int passes = std::stoi(row.substr(row.rfind(' ', row.find('.'))));  // The reciprocal throughput.
      const bool is_f64 = instruction.starts_with("v_mfma_f64");
      const bool is_sgemm = target->has(amd::Feature::cdna3) && split(instruction, ' ').front().ends_with("_f32");
      const bool is_late = target->has(amd::Feature::cdna4) && passes != 2 && !is_f64;
      const int extra = target == &amd::gfx908 || is_sgemm || (is_f64 && passes == 4) ? 2 : is_late ? 4 : 3;
      const auto is_safe_after = [&](int wait_states) {
        return Checker{*target}
            .check(instruction + '\n' + repeat("s_nop 0\n", static_cast<unsigned>(wait_states)) +
                   "v_accvgpr_read_b32 v20, a0")
            .empty();
      };
      INFO(instruction << " on " << target->name << " takes " << passes);
      CHECK(is_safe_after(passes + extra));
      CHECK_FALSE(is_safe_after(passes + extra - 1));
    }
    CHECK(seen == instructions.size());
    CHECK(seen >= 20);
  }
}

TEST_CASE("code that cannot be followed or edited is an error, but data among the code is not") {
  const auto error_of = [](const std::string& text) {
    return to_string(amd::assemble_and_fix(text, {&amd::gfx900}).errors(), "in");
  };
  CHECK_THAT(error_of("s_nop 0\n.long 0xffffffff\ns_endpgm"),
             ContainsSubstring("in:1:1: error: the code runs into a word that is no instruction"));
  CHECK_THAT(error_of("s_nop 0\ns_branch 1\nv_mov_b32 v0, 1234\ns_endpgm"),
             ContainsSubstring("in:2:1: error: the target of s_branch is not"));
  CHECK_THAT(error_of("s_cbranch_join s0\ns_endpgm"),
             ContainsSubstring("cannot follow the control flow of s_cbranch_join"));
  CHECK_THAT(error_of("ds_read_b32 v0, v1\n.long 0x7e020300"), ContainsSubstring("which is written as data"));
  CHECK(error_of("s_branch over\n.long 0xffffffff\nover: s_endpgm") == no_text);
  CHECK(error_of("") == no_text);
}

TEST_CASE("any words at all give findings or an error") {
  std::mt19937 random{1};
  for (const Machine& machine : machines()) {
    const object::InstructionDecoder decoder{machine.target, machine.wave};
    object::CodeObject code{.target = &machine.target, .sections = {{.name = ".text"}}};
    for (unsigned count = 0; count < 300;) {
      std::array<std::uint32_t, amd::max_instruction_words> words{};
      for (std::uint32_t& word : words)
        word = static_cast<std::uint32_t>(random() & (count % 2 == 0 ? random() | 0xff000000 : ~0U));
      const amd::Decoded decoded = decoder.decode(words);
      if (!decoded || amd::find_operand(decoded.instruction, amd::Role::target) != nullptr) continue;
      const auto* const bytes = reinterpret_cast<const std::uint8_t*>(words.data());
      code.sections[0].bytes.insert(code.sections[0].bytes.end(), bytes, bytes + std::size_t{4} * decoded.size);
      ++count;
    }
    const auto findings = amd::check(code, {.wave = machine.wave});
    CHECK((findings ? !findings->empty() : findings.error().code == ErrorCode::unsupported));
  }
}

}  // namespace
}  // namespace gpuir::testing
