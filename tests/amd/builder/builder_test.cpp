#include "gpuir/amd/builder.hpp"

#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <string>
#include <type_traits>
#include <vector>

#include "gpuir/object/amd_codec.hpp"
#include "gpuir/object/amd_machine_text.hpp"

namespace gpuir::amd {
namespace {

using Catch::Matchers::ContainsSubstring;

/// The text of a legal program from its first block on.
std::string code_of(const Program& program) {
  const Status legal = object::validate_program(program, Stage::ssa);
  const std::string text = object::to_string(program);
  CAPTURE(text, to_string(legal.errors()));
  CHECK(legal);
  return text.substr(text.find("\nbb0"));
}

TEST_CASE("results convert, destructure and reach their fields") {
  Program program{gfx1100};
  Builder<gfx1100, wave32> b{program};
  auto [x, y] = b.inputs<V32, V32>();
  const V32 sum = b.emit(v_add_f32, x, -abs(y));
  auto fma = b.emit(v_fma_f32, sum, y, 0.5F);
  fma->clamp = true;
  auto [low, carry] = b.emit(v_add_co_u32, x, y);
  STATIC_CHECK(std::is_same_v<decltype(carry), LaneMask<wave32>>);
  auto product = b.emit(v_mul_f32, fma, low);
  CHECK(product.instruction().form == Form::base);
  product->omod = Omod::mul2;
  CHECK(product.instruction().form == Form::vop3);
  b.emit(v_cndmask_b32, into(v<7>), -product, pin(x, v<3>), carry);
  auto [first, second] = b.emit(dual(v_mov_b32, x), dual(v_cndmask_b32, 1, y, carry));
  auto [old, any] = b.emit(decltype(b)::for_wave(s_and_saveexec_b32, s_and_saveexec_b64), carry);
  STATIC_CHECK(std::is_same_v<decltype(any), Scc>);
  b.emit(s_cselect_b32, into(exec_lo), old, 0, any);
  b.use(first, second);
  CHECK(code_of(program) == R"(
bb0:
  %0:v1@v0, %1:v1@v1 = p_start
  %2:v1 = v_add_f32 %0, -|%1|
  %3:v1 = v_fma_f32 %2, %1, 0.5 clamp
  %4:v1, %5:s1 = v_add_co_u32 %0, %1
  %6:v1 = v_mul_f32 %3, %4 omod:mul2
  %7:v1@v7 = v_cndmask_b32 -%6, %0@v3, %5
  %8:v1, %9:v1 = v_mov_b32::v_cndmask_b32 %0, 1, %1, %5@vcc_lo
  %10:s1, %11:s1@scc, exec_lo = s_and_saveexec_b32 %5, exec_lo
  exec_lo = s_cselect_b32 %10, 0, %11@scc
  p_use %8, %9
)");
  (*b.emit(v_sqrt_f32, x)).clamp = true;
  CHECK(b.finish());
}

TEST_CASE("helpers and forms follow the generation") {
  Program program{gfx803};
  Builder<gfx803> b{program};
  auto [n, base, x] = b.inputs<S32, S64, V32>();
  b.subtract(b.add(x, b.add(n, 1)), 100);
  b.emit(v_cmp_lt_f32, 1.0F, x);
  b.emit(v_cmp_lt_f32, 1.25F, x);
  b.emit(v_cmp_lt_f32, x, x, src0_sel(Select::word1));
  const auto halves = b.split(b.emit(ds_load_b64, x, n));
  b.combine(halves[1], base);
  b.copy<V64>(1.0);
  CHECK(code_of(program) == R"(
bb0:
  %0:s1@s0, %1:s2@s[2:3], %2:v1@v0 = p_start
  %3:s1, %4:s1@scc = s_add_u32 %0, 1
  %5:v1, %6:s2 = v_add_co_u32 %3, %2
  %7:v1, %8:s2@vcc = v_subrev_co_u32 0x64, %5
  %9:s2 = v_cmp_lt_f32 1.0, %2
  %10:s2@vcc = v_cmp_lt_f32 0x3fa00000, %2
  %11:s2@vcc = v_cmp_lt_f32.sdwa %2, %2 src0_sel:word1
  %12:v2 = ds_load_b64 %2, %0@m0
  %13:v1, %14:v1 = p_split_vector %12
  %15:v3 = p_create_vector %14, %1
  %16:v2 = p_parallel_copy 0x3ff0000000000000:b64
)");
}

TEST_CASE("the fields decide the class of a memory or matrix result") {
  Program program{gfx90a};
  Builder<gfx90a> b{program};
  auto [x, address, image] = b.inputs<V32, V64, S256>();
  const V96 texel = b.emit(image_load, image, x, dmask<0b1011>);
  const A128 zero_based = b.emit(v_mfma_f32_4x4x1f32, x, x, 0);
  const V128 in_vgprs = b.emit(v_mfma_f32_4x4x1f32, into(V128{}), x, x, 0);
  const V128 summed = b.emit(v_mfma_f32_4x4x1f32, x, x, in_vgprs);
  const V32 before = b.emit(global_atomic_add_u32, address, x);
  CHECK(b.emit(global_atomic_add_u32, into(off), address, x).instruction().definition(0).is_none());
  b.use(texel, zero_based, summed, before);
  CHECK(b.finish());
}

TEST_CASE("labels make blocks and edges, and phis follow them") {
  Program program{gfx1100};
  Builder<gfx1100> b{program};
  auto [x] = b.inputs(v<0>);
  const Label loop = b.label();
  const Label skip = b.label();
  const BlockId entry = b.block();
  b.bind(loop);
  const auto count = b.phi<S32>();
  const auto value = b.phi<V32>();
  b.emit(s_cbranch_execz, linear_only(skip));
  const V32 doubled = b.add(value, value);
  b.bind(skip);
  const S32 next = b.add(count, 1);
  b.emit(s_cbranch_scc1, loop, b.emit(s_cmp_lt_u32, next, 10));
  b.incoming(count, b.block(), next);
  b.incoming(count, entry, 0);
  b.incoming(value, entry, x);
  b.incoming(value, b.block(), doubled);
  b.emit(s_endpgm);
  CHECK(code_of(program) == R"(
bb0:
  %0:v1@v0 = p_start
bb1: from(bb0, bb3)
  %1:s1 = p_linear_phi 0, %4
  %2:v1 = p_phi %0@v0, %3
  s_cbranch_execz bb3, exec_lo
bb2: from(bb1)
  %3:v1 = v_add_nc_u32 %2, %2
bb3: logical_from(bb2) linear_from(bb2, bb1)
  %4:s1, %5:s1@scc = s_add_u32 %1, 1
  %6:s1@scc = s_cmp_lt_u32 %4, 10
  s_cbranch_scc1 bb1, %6@scc
bb4: from(bb3)
  s_endpgm
)");
}

TEST_CASE("an opcode chosen at run time gives an instruction or a typed error") {
  Program program{gfx900};
  Builder<gfx900> b{program};
  auto [x, n, m] = b.inputs<V32, S32, S32>();
  CHECK(b.emit(Opcode::v_fmac_f32, x, x, x).error().code == ErrorCode::unsupported);
  CHECK(b.emit(static_cast<Opcode>(60000)).error().code == ErrorCode::unsupported);
  CHECK(b.emit(Opcode::s_add_u32, x, n).error().message ==
        "s_add_u32 on gfx900: operand 0: must be a scalar register or a constant");
  CHECK_THAT(b.emit(Opcode::v_add_f32, n, m).error().message, ContainsSubstring("only one scalar register"));
  CHECK_THAT(b.emit(Opcode::v_add_f32, std::vector<Operand>(40, x)).error().message, ContainsSubstring("too many"));
  CHECK(program.blocks[0].instructions.size() == 1);

  const std::array<Operand, 2> operands{n, n};
  const Result<Instruction*> sum = b.emit(Opcode::v_add_f32, operands);
  REQUIRE(sum);
  CHECK((*sum)->form == Form::vop3);
  CHECK(b.emit(Opcode::v_sqrt_f32, (*sum)->definition(0), clamp));
  CHECK(b.finish());
}

TEST_CASE("what only values show is reported by finish, and the validator refuses the program too") {
  Program program{gfx1100};
  Builder<gfx1100> b{program};
  auto [x] = b.inputs<V32>();
  std::string expected;
  SECTION("a number") {
    b.emit(v_add_f32, 0.1, x)->clamp = true;
    expected = "v_add_f32 on gfx1100: operand 0: its format cannot hold this number exactly";
  }
  SECTION("a field") {
    b.emit(ds_load_b32, x)->offset = -1;
    expected = "bb0, instruction 1 (%1:v1 = ds_load_b32 %0:v1 offset:-1)";
  }
  SECTION("two literals") {
    b.emit(v_fma_f32, x, 1.25F, 3.0F);
    expected = "room for one literal";
  }
  SECTION("a label") {
    b.emit(s_branch, b.label());
    expected = "a label is used but never bound";
  }
  SECTION("a block in the place of a label") {
    b.bind(b.label());
    CHECK(b.emit(Opcode::s_branch, Operand::label({0})));
    expected = "a branch must go to a label() of this builder";
  }
  SECTION("a phi") {
    b.bind(b.label());
    b.phi<V32>();
    expected = "one operand for each logical predecessor";
  }
  CHECK_THAT(to_string(b.finish().errors()), ContainsSubstring(expected));
  CHECK(!object::validate_program(program, Stage::ssa));
}

TEST_CASE("a program is validated before it is encoded, unless the caller opts out") {
  Program program{gfx900};
  Builder<gfx900> b{program};
  b.emit(v_add_f32, into(v<0>), sgpr(0), sgpr(1));
  CHECK_THAT(object::encode(program).error().message, ContainsSubstring("only one scalar register"));
  CHECK(object::encode(program, Validation::off)->words.size() == 2);
}

TEST_CASE("a builder must match its program") {
  Program program{gfx1100, wave64};
  CHECK_THAT(Builder<gfx1100>{program}.finish().error().message, ContainsSubstring("differ"));
}

}  // namespace
}  // namespace gpuir::amd
