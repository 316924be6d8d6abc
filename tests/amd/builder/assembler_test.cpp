#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "gpuir/amd/assemble.hpp"
#include "gpuir/amd/controls/buffer_formats.hpp"
#include "gpuir/amd/controls/swizzle.hpp"
#include "gpuir/amd/controls/temporal_hints.hpp"
#include "tests/support/support.hpp"

namespace gpuir::amd {
namespace {

using Catch::Matchers::ContainsSubstring;
using Words = std::vector<std::uint32_t>;

/// The words of the text section that llvm-mc makes of `text`.
Words llvm_words(const std::string& text, const Target& target, WaveSize wave) {
  const testing::TempDir folder;
  const std::string features = std::string{"-mattr=+wavefrontsize"} + (wave == wave32 ? "32" : "64") +
                               (target.has(Feature::true16) ? ",+real-true16" : "");
  testing::output_of({testing::tool("llvm-mc"), "-triple=amdgcn", "-mcpu=" + std::string{target.name}, features,
                      "-filetype=obj", "-o", folder.path("code.o")},
                     text);
  testing::output_of(
      {testing::tool("llvm-objcopy"), "-Obinary", "--only-section=.text", folder.path("code.o"), folder.path("code")});
  return testing::read_words(folder.path("code"));
}

/// Collects instructions beside their text, and compares them with llvm-mc's words in `check`.
template <const Target& T, WaveSize Wave = T.default_wave()>
class Comparison {
 public:
  template <class... Arguments>
  void operator()(const char* text, const Arguments&... arguments) {
    Assembler<T, Wave> assembler;
    assembler.emit(arguments...);
    add(text, assembler.finish());
  }

  void check() const {
    std::string text;
    for (const std::string& line : texts_) text += line + '\n';
    const Words expected = llvm_words(text, T, Wave);
    auto next = expected.begin();
    for (std::size_t i = 0; i < texts_.size(); ++i) {
      CAPTURE(texts_[i]);
      REQUIRE(static_cast<std::size_t>(expected.end() - next) >= words_[i].size());
      const auto end = next + static_cast<std::ptrdiff_t>(words_[i].size());
      CHECK(words_[i] == Words(next, end));
      next = end;
    }
    CHECK(next == expected.end());
  }

 private:
  void add(const char* text, const Result<Words>& words) {
    CAPTURE(text, to_string(words.errors()));
    REQUIRE(words);
    texts_.emplace_back(text);
    words_.push_back(*words);
  }

  std::vector<std::string> texts_;
  std::vector<Words> words_;
};

// clang-format off
TEST_CASE("GFX11 ALU instructions equal llvm-mc's") {
  Comparison<gfx1100> same;
  same("s_mov_b64 s[2:3], -5", s_mov_b64, s<2, 3>, -5);
  same("s_add_u32 s0, ttmp3, 0x12345", s_add_u32, s<0>, ttmp<3>, 0x12345);
  same("s_movk_i32 m0, -2", s_movk_i32, m0, -2);
  same("s_cmp_lt_i32 vcc_hi, null", s_cmp_lt_i32, vcc_hi, null);
  same("s_cselect_b32 s9, 1, 2.0", s_cselect_b32, sgpr(9), 1, 2.0F);
  same("s_and_saveexec_b32 s4, vcc_lo", s_and_saveexec_b32, s<4>, vcc_lo);
  same("s_getreg_b32 s1, hwreg(1, 4, 2)", s_getreg_b32, s<1>, HardwareRegisterField{1, 4, 2});
  same("s_waitcnt vmcnt(3) lgkmcnt(0)", s_waitcnt, WaitCounts{.vm = 3, .lgkm = 0});
  same("s_waitcnt_depctr depctr_va_vdst(0)", s_waitcnt_depctr, DependencyCounts{.va_vdst = 0});
  same("s_delay_alu instid0(VALU_DEP_2)", s_delay_alu, AluDelay{AluDependency::valu_2});
  same("s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)", s_sendmsg, Message{3});
  same("v_mov_b32 v255, 0.15915494", v_mov_b32, v<255>, 0.15915494F);
  same("v_add_f32 v0, 1.25, v1", v_add_f32, v<0>, 1.25F, v<1>);
  same("v_add_f32 v0, v1, s2", v_add_f32, v<0>, v<1>, s<2>);
  same("v_add_f32_e64 v0, v1, v2", v_add_f32, v<0>, v<1>, v<2>, e64);
  same("v_add_f32 v0, v1, v2", v_add_f32, v<0>, -(-v<1>), v<2>);
  same("v_fma_f32 v0, -v1, |v2|, -|s3| clamp div:2", v_fma_f32, v<0>, -v<1>, abs(-v<2>), -abs(s<3>), clamp, div2);
  same("v_fmac_f32 v4, s1, v2", v_fmac_f32, v<4>, s<1>, v<2>);
  same("v_fmamk_f32 v0, v1, 1.0, v2", v_fmamk_f32, v<0>, v<1>, 1.0F, v<2>);
  same("v_add_f64 v[7:8], 3.5, -v[2:3]", v_add_f64, vgpr<2>(7), 3.5, -v<2, 3>);
  same("v_cmp_lt_f32 vcc_lo, v0, v1", v_cmp_lt_f32, vcc_lo, v<0>, v<1>);
  same("v_cmp_lt_f32 s5, v0, v1", v_cmp_lt_f32, sgpr(5), v<0>, v<1>);
  same("v_cmpx_eq_u32 7, v1", v_cmpx_eq_u32, 7, v<1>);
  same("v_add_co_u32 v0, null, v1, v2", v_add_co_u32, v<0>, null, v<1>, v<2>);
  same("v_add_co_ci_u32 v0, vcc_lo, v1, v2, vcc_lo", v_add_co_ci_u32, v<0>, vcc_lo, v<1>, v<2>, vcc_lo);
  same("v_swap_b32 v1, v2", v_swap_b32, v<1>, v<2>);
  same("v_add_f16 v0.h, v1.l, v2.h", v_add_f16, hi(v<0>), lo(v<1>), hi(v<2>));
  same("v_add_f16 v200.h, 1.5, v2.l", v_add_f16, hi(vgpr(200)), 1.5F, v<2>);
  same("v_pk_fma_f16 v0, v1, v2, v3 op_sel:[1,0,0] op_sel_hi:[1,0,1] neg_lo:[0,0,1] neg_hi:[0,0,1]", v_pk_fma_f16, v<0>, hi(v<1>), lo(v<2>), -v<3>);
  same("v_pk_add_f16 v0, v1, v2 neg_lo:[1,0] neg_hi:[0,1]", v_pk_add_f16, v<0>, neg_lo(v<1>), neg_hi(v<2>));
  same("v_fma_mix_f32 v0, v1, -v2, v3 op_sel:[0,1,0] op_sel_hi:[1,1,0]", v_fma_mix_f32, v<0>, lo(v<1>), -hi(v<2>), v<3>);
  same("v_add_f32 v0, -v1, v2 row_shr:2 row_mask:0xa bank_mask:0x3 bound_ctrl:1 fi:1", v_add_f32, v<0>, -v<1>, v<2>, dpp16(dpp::row_shr(2)), row_mask(0xa), bank_mask(3), bound_ctrl, fetch_inactive);
  same("v_mov_b32 v0, v1 dpp8:[7,6,5,4,3,2,1,0]", v_mov_b32, v<0>, v<1>, dpp8(dpp::permute8({7, 6, 5, 4, 3, 2, 1, 0})));
  same("v_fma_f32 v0, v1, v2, s3 quad_perm:[1,0,3,2]", v_fma_f32, v<0>, v<1>, v<2>, s<3>, dpp16(dpp::quad_perm(1, 0, 3, 2)));
  same("v_mul_f32_e64_dpp v0, -v1, v2 dpp8:[0,0,0,0,0,0,0,0]", v_mul_f32, v<0>, -v<1>, v<2>, dpp8(0));
  same("v_dual_fmac_f32 v0, v1, v2 :: v_dual_cndmask_b32 v3, 9, v5", dual(v_fmac_f32, v<0>, v<1>, v<2>), dual(v_cndmask_b32, v<3>, 9, v<5>, vcc_lo));
  same("v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]", v_wmma_f32_16x16x16_f16, v<0, 7>, v<8, 15>, v<16, 23>, v<0, 7>);
  same("v_interp_p10_f32 v7, -v1, v2, v3 wait_exp:2", v_interp_p10_f32, v<7>, -v<1>, v<2>, v<3>, wait_exp(2));
  same("v_interp_p10_f32 v7, v1, -v2, -v3 clamp", v_interp_p10_f32, v<7>, v<1>, -v<2>, -v<3>, clamp);
  same("v_interp_p10_f16_f32 v7, v1.h, v2, v3.l", v_interp_p10_f16_f32, v<7>, hi(v<1>), v<2>, v<3>);
  same.check();
}

TEST_CASE("GFX11 memory instructions equal llvm-mc's") {
  Comparison<gfx1100> same;
  constexpr auto buffer = s<8, 11>;
  constexpr auto image = s<16, 23>;
  const int two_floats = *pack_buffer_format({DataFormat::b32_32, NumberFormat::floating}, gfx1100);
  same("s_load_b64 s[0:1], s[2:3], 0x40", s_load_dwordx2, s<0, 1>, s<2, 3>, offset(64));
  same("s_buffer_load_b32 s1, s[8:11], s2 glc", s_buffer_load_b32, s<1>, buffer, s<2>, glc);
  same("s_buffer_load_b32 s1, s[8:11], s2 dlc", s_buffer_load_b32, s<1>, buffer, s<2>, dlc);
  same("buffer_load_b32 v7, v1, s[8:11], s3 idxen", buffer_load_b32, v<7>, v<1>, buffer, s<3>, idxen);
  same("buffer_load_b32 v7, v[1:2], s[8:11], s3 idxen offen", buffer_load_b32, v<7>, v<1, 2>, buffer, s<3>, idxen, offen);
  same("buffer_load_b32 v7, off, s[8:11], 0 offset:12 glc slc dlc", buffer_load_b32, v<7>, off, buffer, 0, offset(12), glc, slc, dlc);
  same("buffer_load_b32 v[7:8], off, s[8:11], 0 tfe", buffer_load_b32, v<7, 8>, off, buffer, 0, tfe);
  same("buffer_store_b32 v7, off, s[8:11], s3", buffer_store_b32, v<7>, off, buffer, s<3>);
  same("buffer_atomic_add_u32 v7, off, s[8:11], 0", buffer_atomic_add_u32, off, v<7>, off, buffer, 0);
  same("buffer_atomic_add_u32 v7, off, s[8:11], 0 glc", buffer_atomic_add_u32, v<7>, v<7>, off, buffer, 0);
  same("tbuffer_load_format_x v7, v[1:2], s[8:11], s3 format:[BUF_FMT_32_32_FLOAT] idxen offen", tbuffer_load_format_x, v<7>, v<1, 2>, buffer, s<3>, buffer_format(two_floats), idxen, offen);
  same("tbuffer_load_format_x v7, off, s[8:11], 0 format:[BUF_FMT_32_32_FLOAT] offset:20 glc slc dlc", tbuffer_load_format_x, v<7>, off, buffer, 0, buffer_format(two_floats), offset(20), glc, slc, dlc);
  same("tbuffer_store_format_x v7, off, s[8:11], s3 format:[BUF_FMT_32_32_FLOAT]", tbuffer_store_format_x, v<7>, off, buffer, s<3>, buffer_format(two_floats));
  same("image_sample v[4:7], v[1:2], s[16:23], s[8:11] dmask:0xf dim:2D", image_sample, v<4, 7>, image, buffer, v<1, 2>, dmask<0xf>, dim<Dim::d2>);
  same("image_sample v[4:7], [v1, v9], s[16:23], s[8:11] dmask:0xf dim:2D", image_sample, v<4, 7>, image, buffer, v<1>, v<9>, dmask<0xf>, dim<Dim::d2>);
  same("image_sample v4, v1, s[16:23], s[8:11] dmask:0x1 dim:1D unorm glc slc dlc", image_sample, v<4>, image, buffer, v<1>, dmask<1>, unorm, glc, slc, dlc);
  same("image_sample v[4:8], v1, s[16:23], s[8:11] dmask:0xf dim:1D tfe", image_sample, v<4, 8>, image, buffer, v<1>, dmask<0xf>, tfe);
  same("image_sample v[4:7], v1, s[16:23], s[8:11] dmask:0xf dim:1D lwe", image_sample, v<4, 7>, image, buffer, v<1>, dmask<0xf>, lwe);
  same("image_sample v[4:7], v1, s[16:23], s[8:11] dmask:0xf dim:1D r128", image_sample, v<4, 7>, image, buffer, v<1>, dmask<0xf>, r128);
  same("image_sample v[4:5], v1, s[16:23], s[8:11] dmask:0xf dim:2D a16 d16", image_sample, v<4, 5>, image, buffer, v<1>, dmask<0xf>, dim<Dim::d2>, a16, d16);
  same("image_store v[4:7], v1, s[16:23] dmask:0xf dim:1D", image_store, v<4, 7>, image, v<1>, dmask<0xf>);
  same("image_atomic_add v4, v[1:2], s[16:23] dmask:0x1 dim:2D", image_atomic_add, off, v<4>, image, v<1, 2>, dmask<1>, dim<Dim::d2>);
  same("image_bvh_intersect_ray v[4:7], v[9:19], s[8:11]", image_bvh_intersect_ray, v<4, 7>, buffer, v<9, 19>);
  same("flat_load_b32 v7, v[1:2] glc slc dlc", flat_load_b32, v<7>, v<1, 2>, glc, slc, dlc);
  same("flat_store_b32 v[1:2], v7", flat_store_b32, v<1, 2>, v<7>);
  same("global_load_b128 v[4:7], v1, s[2:3] offset:-16", global_load_b128, v<4, 7>, v<1>, s<2, 3>, offset(-16));
  same("global_load_d16_hi_b16 v4, v[0:1], off", global_load_d16_hi_b16, v<4>, v<0, 1>);
  same("global_atomic_add_u32 v4, v[0:1], v2, off glc", global_atomic_add_u32, v<4>, v<0, 1>, v<2>, off);
  same("scratch_store_b32 off, v2, s3 offset:4", scratch_store_b32, off, v<2>, s<3>, offset(4));
  same("ds_load_2addr_b32 v[4:5], v1 offset0:2 offset1:9", ds_load_2addr_b32, v<4, 5>, v<1>, offset(2), offset1(9));
  same("ds_add_u32 v1, v2 offset:8 gds", ds_add_u32, v<1>, v<2>, offset(8), gds);
  same("ds_swizzle_b32 v1, v2 offset:swizzle(SWAP,4)", ds_swizzle_b32, v<1>, v<2>, offset(swizzle::swap(4)));
  same("exp mrt2 v4, off, v6, v7 done row_en", export_data, v<4>, off, v<6>, v<7>, export_to(export_target::mrt(2)), done, row_en);
  same("lds_direct_load v7 wait_vdst:6", lds_direct_load, v<7>, wait_vdst(6));
  same("lds_param_load v7, attr12.z wait_vdst:8", lds_param_load, v<7>, attribute(12), channel(2), wait_vdst(8));
  same.check();
}

TEST_CASE("GFX9 and CDNA instructions equal llvm-mc's") {
  Comparison<gfx900> same;
  same("v_add_co_u32 v0, vcc, v1, v2", v_add_co_u32, v<0>, vcc, v<1>, v<2>);
  same("v_cmpx_lt_f32 s[2:3], v1, v2", v_cmpx_lt_f32, s<2, 3>, v<1>, v<2>);
  same("v_or_b32_sdwa v0, sext(v1), s2 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_2", v_or_b32, v<0>, sext(v<1>), s<2>, dst_sel(Select::word1), dst_unused(Unused::preserve), src0_sel(Select::byte2));
  same("v_cmp_eq_u32_sdwa s[4:5], v1, 3 src1_sel:WORD_0", v_cmp_eq_u32, s<4, 5>, v<1>, 3, src1_sel(Select::word0));
  same("v_mov_b32 v0, v1 row_bcast:31", v_mov_b32, v<0>, v<1>, dpp16(dpp::row_bcast31));
  same("v_mad_f16 v0, v1, v2, v3 op_sel:[0,1,0,1]", v_mad_f16, hi(v<0>), v<1>, hi(v<2>), v<3>);
  same("v_interp_p1_f32 v0, v1, attr3.y", v_interp_p1_f32, v<0>, v<1>, attribute(3), channel(1));
  same("image_load v[0:2], v[4:6], s[8:15] dmask:0xb unorm da", image_load, v<0, 2>, s<8, 15>, v<4, 6>, dmask<0xb>, unorm, da);
  same("exp pos0 v1, v1, v2, v2 compr vm", export_data, v<1>, v<1>, v<2>, v<2>, export_to(export_target::pos(0)), compressed, valid_mask);
  same.check();

  Comparison<gfx942> cdna;
  cdna("v_mfma_f32_4x4x1_16b_f32 a[0:3], v0, a9, a[4:7] cbsz:1 abid:2 blgp:3", v_mfma_f32_4x4x1_16b_f32, acc<0, 3>, v<0>, acc<9>, acc<4, 7>, cbsz(1), abid(2), blgp(3));
  cdna("v_accvgpr_write_b32 a5, v1", v_accvgpr_write_b32, agpr(5), v<1>);
  cdna("global_load_dword a1, v[2:3], off sc0 sc1 nt", global_load_dword, acc<1>, v<2, 3>, sc0, sc1, nt);
  cdna.check();
}

TEST_CASE("GFX7 and GFX12 instructions equal llvm-mc's") {
  Comparison<gfx700> old;
  old("buffer_load_dword v0, v[2:3], s[4:7], 0 addr64", buffer_load_dword, v<0>, v<2, 3>, s<4, 7>, 0, addr64);
  old("ds_read_b32 v0, v1", ds_read_b32, v<0>, v<1>);
  old("v_readlane_b32 s0, v1, s2", v_readlane_b32, s<0>, v<1>, s<2>);
  old.check();

  Comparison<gfx1200, wave64> same;
  same("s_add_f32 s0, s1, 0.5", s_add_f32, s<0>, s<1>, 0.5F);
  same("s_wait_loadcnt_dscnt 0x102", s_wait_loadcnt_dscnt, PairedCounts{1, 2});
  same("v_cndmask_b32 v0, s1, v2, vcc", v_cndmask_b32, v<0>, s<1>, v<2>, vcc);
  same("global_load_b32 v0, v[2:3], off offset:100000 th:TH_LOAD_NT scope:SCOPE_DEV", global_load_b32, v<0>, v<2, 3>, offset(100000), th(temporal_hint::nt), scope(Scope::device));
  same("buffer_store_b32 v0, v1, s[4:7], null offen", buffer_store_b32, v<0>, v<1>, s<4, 7>, null, offen);
  same("image_load v0, [v4, v2], s[8:15] dmask:0x1 dim:2D", image_load, v<0>, s<8, 15>, v<4>, v<2>, dmask<1>, dim<Dim::d2>);
  same("ds_direct_load v7 wait_va_vdst:2 wait_vm_vsrc:1", lds_direct_load, v<7>, wait_vdst(2), wait_vsrc(1));
  same.check();
}
// clang-format on

// Over 256 words take a second pass, but more steps than clang allows a constant evaluation by default.
#ifdef __clang__
constexpr unsigned sums = 60;
#else
constexpr unsigned sums = 200;
#endif

constexpr auto write_loop = [](auto& a) {
  const Label top = a.label();
  const Label end = a.label();
  a.bind(top);
  a.emit(s_cbranch_execz, end);
  for (unsigned i = 0; i < sums; ++i) a.emit(v_add_f32, vgpr(i), 1.25F, v<1>);
  a.emit(v_mul_f32, v<0>, v<1>, v<2>)->clamp = true;
  a.emit(s_branch, top);
  a.bind(end);
  a.emit(s_endpgm);
};

TEST_CASE("labels and changed fields give llvm-mc's words, at compile time and at run time") {
  std::string text = "top: s_cbranch_execz end\n";
  for (unsigned i = 0; i < sums; ++i) text += "v_add_f32 v" + std::to_string(i) + ", 1.25, v1\n";
  text += "v_mul_f32 v0, v1, v2 clamp\ns_branch top\nend: s_endpgm\n";
  const Words expected = llvm_words(text, gfx1100, wave32);

  constexpr auto code = assemble<gfx1100>(write_loop);
  CHECK(Words(code.begin(), code.end()) == expected);
  Assembler<gfx1100> a;
  write_loop(a);
  CHECK(*a.finish() == expected);
  STATIC_CHECK(assemble<gfx1100>([](auto&) {}).empty());
}

TEST_CASE("an assembler reports every fault of its values, and truncates none") {
  Assembler<gfx1100> a;
  a.emit(v_mov_b32, v<0>, std::int64_t{1} << 32);
  a.emit(v_mov_b32, vgpr(256), 0);
  a.emit(s_mov_b32, sgpr(106), 0);
  a.emit(v_mov_b32, v<0>, v<1>, dpp16(0), row_mask(256));
  a.emit(s_mov_b64, s<0, 1>, 0x1'0000'0001);
  a.emit(v_mov_b32, V32{}, 0);
  const Result<Words> words = a.finish();
  REQUIRE(words.errors().size() == 6);
  const std::string text = to_string(words.errors());
  CHECK_THAT(text, ContainsSubstring("instruction 0: v_mov_b32 on gfx1100: operand 0: it cannot hold this number"));
  CHECK_THAT(text, ContainsSubstring("instruction 2: s_mov_b32 on gfx1100: result 0: there is no such register"));
}

TEST_CASE("a branch reaches 32767 words ahead and no further") {
  for (const int distance : {32767, 32768}) {
    Assembler<gfx1100> a;
    const Label end = a.label();
    a.emit(s_branch, end);
    for (int i = 0; i < distance; ++i) a.emit(s_nop, 0);
    a.bind(end);
    const Result<Words> words = a.finish();
    CHECK(
        (distance == 32767 ? words && words->front() == 0xbfa07fff : !words && words.error().code == ErrorCode::limit));
  }
}

TEST_CASE("an opcode chosen at run time is checked at once") {
  Assembler<gfx1100> a;
  CHECK(a.emit(Opcode::v_mac_f32, v<0>, v<1>, v<2>).error().code == ErrorCode::unsupported);
  CHECK(a.emit(Opcode::v_add_f32, v<0>, -v<1>, v<2>, glc).error().code == ErrorCode::illegal);
  CHECK(a.emit(Opcode::v_add_f32, physical(reg::vgpr(0)), v<1>, v<2>));
  CHECK(*a.finish() == llvm_words("v_add_f32 v0, v1, v2", gfx1100, wave32));
}

TEST_CASE("only the unchecked form builds what llvm-mc refuses") {
  Assembler<gfx1100> a;
  CHECK(!a.emit(Opcode::buffer_load_b32, v<7>, off, s<8, 11>, 0, tfe));
  a.emit_unchecked(buffer_load_b32, v<7>, off, s<8, 11>, 0, tfe);
  CHECK(*a.finish() == llvm_words("buffer_load_b32 v[7:8], off, s[8:11], 0 tfe", gfx1100, wave32));

  Assembler<gfx1100> b;
  b.emit_unchecked(v_interp_p10_f32, v<7>, v<1>, v<2>, s<3>);
  b.emit_unchecked(buffer_load_lds_b32, off, s<8, 11>, 0);
  b.emit_unchecked(lds_param_load, v<7>, attribute(40));
  b.emit_unchecked(image_atomic_add, off, v<4>, s<16, 23>, v<1>, dmask<0xf>, dim<Dim::d2>);
  b.emit_unchecked(tbuffer_load_format_x, v<7>, off, s<8, 11>, 0, tfe);
  const Result<Words> words = b.finish();
  CAPTURE(to_string(words.errors()));
  CHECK(*words == Words{0xcd000007, 0x000e0501, 0xe0c40000, 0x80020000, 0xce00a007, 0xf0300f04, 0x00040401, 0xe8080000,
                        0x80220700});
}

}  // namespace
}  // namespace gpuir::amd
