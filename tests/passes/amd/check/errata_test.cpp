// The faults that LLVM avoids outside its hazard recogniser, each confirmed by the tool that does so.
#include <catch2/matchers/catch_matchers_string.hpp>

#include "tests/passes/amd/check/helpers.hpp"
#include "tests/support/support.hpp"

namespace gpuir::testing {
namespace {

using Catch::Matchers::ContainsSubstring;

/// The instructions that llc selects for a function of LLVM IR.
std::string llc_code(const amd::Target& target, const std::string& function) {
  std::string code;
  const std::string text = output_of({tool("llc"), "-mtriple=amdgcn", "-mcpu=" + std::string{target.name}}, function);
  for (const std::string& line : split(text, '\n')) {
    if (line.starts_with("v_") || line.starts_with("s_") || line.starts_with("global_") || line.starts_with("ds_"))
      code += line + '\n';
  }
  return code;
}

TEST_CASE("Offset3fBug: a branch over 63 words, which llvm-mc lengthens on GFX10.1") {
  const auto over = [](const std::string& target, unsigned words) {
    return "s_cbranch_scc1 " + target + "\n.rept " + std::to_string(words) + "\nv_nop\n.endr\nend: s_endpgm\n";
  };
  const auto by_llvm = [](const std::string& cpu, const std::string& text) {
    const std::string file =
        output_of({tool("llvm-mc"), "-triple=amdgcn-amd-amdhsa", "-mcpu=" + cpu, "-filetype=obj"}, text);
    return value_of(object::read_code_object(object::Bytes{file.begin(), file.end()}));
  };
  CHECK(value_of(amd::check(by_llvm("gfx1010", over("end", 63)))).empty());
  CHECK(value_of(amd::check(by_llvm("gfx1030", over("63", 63)))).empty());
  const auto findings = value_of(amd::check(by_llvm("gfx1010", over("63", 63))));
  REQUIRE(findings.size() == 1);
  CHECK(findings[0].name == "Offset3fBug");

  const Checker navi{amd::gfx1010};
  CHECK(navi.fix(over("63", 63)) == navi.listing(over("end", 63)));
  CHECK(navi.report(over("62", 62)) + navi.report(over("64", 64)) == no_text);
}

TEST_CASE("MADIntraFwdBug: llc keeps the result from the sources on GFX11.0 alone") {
  const std::string function = R"(
    define amdgpu_ps void @f(i32 %a, i32 %b, i64 %c, ptr addrspace(1) %out) {
      %x = zext i32 %a to i64
      %y = zext i32 %b to i64
      %product = mul i64 %x, %y
      %sum = add i64 %product, %c
      store i64 %sum, ptr addrspace(1) %out
      ret void
    })";
  const Checker affected{amd::gfx1100};
  const std::string careless = llc_code(amd::gfx1150, function);
  CHECK(affected.report(llc_code(amd::gfx1100, function)) == no_text);
  CHECK(Checker{amd::gfx1150}.report(careless) == no_text);
  CHECK_THAT(affected.report("s_cbranch_scc1 on\ns_endpgm\non:\n" + careless), ContainsSubstring("[MADIntraFwdBug]"));
  CHECK_THAT(to_string(amd::assemble_and_fix(careless, {&amd::gfx1100}).errors()),
             ContainsSubstring("no wait or nop can fix this") && ContainsSubstring("registers of its own"));
  CHECK(affected.check("v_mad_u64_u32 v[2:3], null, v0, v1, v[2:3]").size() == 1);
  CHECK(affected.check("v_mad_u64_u32 v[3:4], null, v0, v1, v[2:3]").empty());
}

TEST_CASE("NopBeforeDeallocVGPRs: llc puts the nop before its own message") {
  for (const amd::Target* target : {&amd::gfx1100, &amd::gfx1150, &amd::gfx1200}) {
    const std::string code = llc_code(*target, R"(
      define amdgpu_ps void @f(ptr addrspace(1) %out) {
        %x = call i32 asm "v_mov_b32 $0, 0", "={v200}"()
        store i32 %x, ptr addrspace(1) %out
        ret void
      })");
    const std::size_t nop = code.find("s_nop 0\ns_sendmsg");
    REQUIRE(nop != std::string::npos);
    const Checker checker{*target};
    CHECK(checker.report(code) == no_text);
    CHECK(checker.fix(std::string{code}.erase(nop, 8)) == checker.listing(code));
  }
}

TEST_CASE("LDSBeforeBarrier: llc waits there for the fence of a barrier") {
  for (const amd::Target* target : {&amd::gfx90a, &amd::gfx1030, &amd::gfx1200}) {
    const std::string code = llc_code(*target, R"(
      define amdgpu_cs void @f(ptr addrspace(3) %shared, i32 %x) {
        store i32 %x, ptr addrspace(3) %shared
        fence syncscope("workgroup") release
        call void @llvm.amdgcn.s.barrier()
        ret void
      })");
    const std::size_t wait = code.find("s_wait");
    REQUIRE(wait < code.find("s_barrier"));
    const Checker checker{*target};
    CHECK(checker.report(code) == no_text);
    CHECK(checker.fix(code.substr(0, wait) + code.substr(code.find("s_barrier"))) == checker.listing(code));
  }
}

}  // namespace
}  // namespace gpuir::testing
