#include <catch2/catch_test_macros.hpp>
#include <string_view>
#include <vector>

#include "gpuir/amd/assemble.hpp"
#include "gpuir/amd/controls/buffer_formats.hpp"
#include "gpuir/amd/controls/exports.hpp"
#include "gpuir/amd/controls/swizzle.hpp"
#include "gpuir/object/amd_codec.hpp"
#include "tests/amd/tables/reference.hpp"

namespace gpuir::amd {
namespace {

using Words = std::vector<std::uint32_t>;

template <const Target& T>
Words finish(Assembler<T>& assembler) {
  const Result<Words> words = assembler.finish();
  REQUIRE((words ? "" : words.error().message).empty());
  return *words;
}

/// Emits each instruction beside its text, and compares the words with those that llvm-mc makes of the texts.
class Pairs {
 public:
  template <Opcode O, class... Values>
  void operator()(std::string_view text, Op<O> op, const Values&... values) {
    Assembler<gfx1100> assembler;
    assembler.emit(op, values...);
    words_.push_back(finish(assembler));
    source_.append(text) += '\n';
  }

  void check() const {
    const std::vector<testing::Reference> references = testing::assemble_with_llvm(gfx1100, source_);
    REQUIRE(references.size() == words_.size());
    for (std::size_t i = 0; i < words_.size(); ++i) {
      CAPTURE(references[i].text);
      CHECK(words_[i] == references[i].words);
    }
  }

 private:
  std::string source_;
  std::vector<Words> words_;
};

constexpr auto descriptor = s<8, 11>;
constexpr auto texture = s<16, 23>;
constexpr auto filter = s<24, 27>;
constexpr auto two_floats = buffer_format(*pack_buffer_format({DataFormat::b32_32, NumberFormat::floating}, gfx1100));

// clang-format off
TEST_CASE("typed scalar, buffer, flat and LDS instructions") {
  Pairs pair;
  pair("s_buffer_load_b32 s1, s[8:11], s2 glc", s_buffer_load_b32, s<1>, descriptor, s<2>, glc);
  pair("s_buffer_load_b32 s1, s[8:11], s2 dlc", s_buffer_load_b32, s<1>, descriptor, s<2>, dlc);

  pair("buffer_load_b32 v1, v2, s[8:11], s3 idxen",           buffer_load_b32, v<1>, v<2>, descriptor, s<3>, idxen);
  pair("buffer_load_b32 v1, v[2:3], s[8:11], s3 idxen offen", buffer_load_b32, v<1>, v<2, 3>, descriptor, s<3>, idxen, offen);
  pair("buffer_load_b32 v1, off, s[8:11], s3 offset:4095",    buffer_load_b32, v<1>, off, descriptor, s<3>, offset(4095));
  pair("buffer_load_b32 v1, off, s[8:11], 0 glc",             buffer_load_b32, v<1>, off, descriptor, 0, glc);
  pair("buffer_load_b32 v1, off, s[8:11], 0 dlc",             buffer_load_b32, v<1>, off, descriptor, 0, dlc);
  pair("buffer_load_b32 v1, off, s[8:11], 0 slc",             buffer_load_b32, v<1>, off, descriptor, 0, slc);
  pair("buffer_load_b32 v[1:2], off, s[8:11], 0 tfe",         buffer_load_b32, v<1, 2>, off, descriptor, 0, tfe);
  pair("buffer_store_b32 v1, off, s[8:11], s3",               buffer_store_b32, v<1>, off, descriptor, s<3>);
  pair("buffer_atomic_add_u32 v1, off, s[8:11], s3 glc",      buffer_atomic_add_u32, v<1>, v<1>, off, descriptor, s<3>);

  pair("tbuffer_load_format_x v1, v2, s[8:11], s3 format:[BUF_FMT_32_32_FLOAT] idxen",
       tbuffer_load_format_x, v<1>, v<2>, descriptor, s<3>, two_floats, idxen);
  pair("tbuffer_load_format_x v1, v[2:3], s[8:11], s3 format:[BUF_FMT_32_32_FLOAT] idxen offen",
       tbuffer_load_format_x, v<1>, v<2, 3>, descriptor, s<3>, two_floats, idxen, offen);
  pair("tbuffer_load_format_x v1, off, s[8:11], s3 offset:12", tbuffer_load_format_x, v<1>, off, descriptor, s<3>, offset(12));
  pair("tbuffer_load_format_x v1, off, s[8:11], 0 glc",        tbuffer_load_format_x, v<1>, off, descriptor, 0, glc);
  pair("tbuffer_load_format_x v1, off, s[8:11], 0 dlc",        tbuffer_load_format_x, v<1>, off, descriptor, 0, dlc);
  pair("tbuffer_load_format_x v1, off, s[8:11], 0 slc",        tbuffer_load_format_x, v<1>, off, descriptor, 0, slc);
  pair("tbuffer_store_format_x v1, off, s[8:11], s3 format:[BUF_FMT_32_32_FLOAT]",
       tbuffer_store_format_x, v<1>, off, descriptor, s<3>, two_floats);

  pair("flat_load_b32 v1, v[2:3] slc",                    flat_load_b32, v<1>, v<2, 3>, slc);
  pair("flat_load_b32 v1, v[2:3] glc",                    flat_load_b32, v<1>, v<2, 3>, glc);
  pair("flat_load_b32 v1, v[2:3] dlc",                    flat_load_b32, v<1>, v<2, 3>, dlc);
  pair("flat_store_b32 v[2:3], v1",                       flat_store_b32, v<2, 3>, v<1>);
  pair("global_atomic_add_u32 v2, v1, s[4:5] offset:-8",  global_atomic_add_u32, off, v<2>, v<1>, s<4, 5>, offset(-8));
  pair("scratch_load_b32 v1, off, s4",                    scratch_load_b32, v<1>, off, s<4>);
  pair("ds_swizzle_b32 v1, v2 offset:swizzle(REVERSE,8)", ds_swizzle_b32, v<1>, v<2>, offset(swizzle::reverse(8)));
  pair.check();
}

TEST_CASE("typed image instructions") {
  Pairs pair;
  constexpr auto all = dmask<0xf>;
  constexpr auto line = dim<Dim::d1>;
  constexpr auto plane = dim<Dim::d2>;
  const auto sample = [&](std::string_view data, std::string_view flag, auto result, auto control) {
    pair("image_sample " + std::string{data} + ", v1, s[16:23], s[24:27] dmask:0xf dim:1D " + std::string{flag},
         image_sample, result, texture, filter, v<1>, all, line, control);
  };
  sample("v[4:7]", "dlc",   v<4, 7>, dlc);
  sample("v[4:7]", "glc",   v<4, 7>, glc);
  sample("v[4:7]", "slc",   v<4, 7>, slc);
  sample("v[4:8]", "tfe",   v<4, 8>, tfe);
  sample("v[4:7]", "lwe",   v<4, 7>, lwe);
  sample("v[4:7]", "r128",  v<4, 7>, r128);
  sample("v[4:7]", "a16",   v<4, 7>, a16);
  sample("v[4:5]", "d16",   v<4, 5>, d16);
  sample("v[4:7]", "unorm", v<4, 7>, unorm);
  pair("image_sample v4, v[1:2], s[16:23], s[24:27] dmask:0x1 dim:2D",
       image_sample, v<4>, texture, filter, v<1, 2>, dmask<1>, plane);
  pair("image_sample v[4:7], [v1, v9], s[16:23], s[24:27] dmask:0xf dim:2D",
       image_sample, v<4, 7>, texture, filter, v<1>, v<9>, all, plane);
  pair("image_store v[4:7], v1, s[16:23] dmask:0xf dim:1D",         image_store, v<4, 7>, texture, v<1>, all, line);
  pair("image_atomic_add v4, v[1:2], s[16:23] dmask:0x1 dim:2D",    image_atomic_add, off, v<4>, texture, v<1, 2>, dmask<1>, plane);
  pair("image_bvh_intersect_ray v[4:7], [v1, v2, v[10:12], v[20:22]], s[8:11] a16",
       image_bvh_intersect_ray, v<4, 7>, descriptor, v<1>, v<2>, v<10, 12>, v<20, 22>, a16);
  pair.check();
}

TEST_CASE("typed exports and interpolation") {
  Pairs pair;
  pair("exp mrt5 v4, v3, off, v1 row_en",  export_data, v<4>, v<3>, off, v<1>, export_to(export_target::mrt(5)), row_en);
  pair("v_interp_p10_f32 v1, -v2, v3, v4", v_interp_p10_f32, v<1>, -v<2>, v<3>, v<4>);
  pair("v_interp_p10_f32 v1, v2, -v3, v4", v_interp_p10_f32, v<1>, v<2>, -v<3>, v<4>);
  pair("v_interp_p10_f32 v1, v2, v3, -v4", v_interp_p10_f32, v<1>, v<2>, v<3>, -v<4>);
  pair("v_interp_p10_f32 v1, v2, v3, v4 clamp",     v_interp_p10_f32, v<1>, v<2>, v<3>, v<4>, clamp);
  pair("v_interp_p10_f16_f32 v1, v2.h, v3, v4.l",   v_interp_p10_f16_f32, v<1>, hi(v<2>), v<3>, v<4>);
  pair("lds_direct_load v1",                        lds_direct_load, v<1>);
  pair("lds_direct_load v1 wait_vdst:9",            lds_direct_load, v<1>, wait_vdst(9));
  pair("lds_param_load v1, attr31.w wait_vdst:2",   lds_param_load, v<1>, attribute(31), channel(3), wait_vdst(2));
  pair.check();
}
// clang-format on

/// The checked form refuses the instruction; the unchecked form gives `expected`, which decodes and encodes back.
template <Opcode O, class... Values>
void only_unchecked(const Words& expected, Op<O> op, const Values&... values) {
  CAPTURE(name(O));
  Assembler<gfx1100> assembler;
  CHECK(!assembler.emit(O, values...));
  assembler.emit_unchecked(op, values...);
  CHECK(finish(assembler) == expected);
  const Decoded decoded = object::InstructionDecoder{gfx1100, wave32}.decode(expected);
  REQUIRE(decoded.instruction.opcode == O);
  const Encoded encoded = object::encode(decoded.instruction, gfx1100);
  CHECK(Words(encoded.words().begin(), encoded.words().end()) == expected);
}

TEST_CASE("an address field that is not used keeps its bits") {
  Assembler<gfx1100> assembler;
  assembler.emit(buffer_load_b32, v<1>, off, descriptor, 0)->unused_address = 0x80;
  const Words words = finish(assembler);
  CHECK(words == Words{0xe0500000, 0x80020180});
  const Decoded decoded = object::InstructionDecoder{gfx1100, wave32}.decode(words);
  const Encoded encoded = object::encode(decoded.instruction, gfx1100);
  CHECK(Words(encoded.words().begin(), encoded.words().end()) == words);
}

TEST_CASE("what llvm-mc refuses is built only by the unchecked form") {
  only_unchecked({0xe0500000, 0x80220100}, buffer_load_b32, v<1>, off, descriptor, 0, tfe);
  only_unchecked({0xe0b40000, 0x80020000}, buffer_load_lds_u8, off, descriptor, 0);
  only_unchecked({0xe0b80000, 0x80020000}, buffer_load_lds_i8, off, descriptor, 0);
  only_unchecked({0xe0bc0000, 0x80020000}, buffer_load_lds_u16, off, descriptor, 0);
  only_unchecked({0xe0c00000, 0x80020000}, buffer_load_lds_i16, off, descriptor, 0);
  only_unchecked({0xe0c40000, 0x80020000}, buffer_load_lds_b32, off, descriptor, 0);
  only_unchecked({0xe0c80000, 0x80020000}, buffer_load_lds_format_x, off, descriptor, 0);
  only_unchecked({0xe9900000, 0x80220100}, tbuffer_load_format_x, v<1>, off, descriptor, 0, two_floats, tfe);
  only_unchecked({0xf0300f04, 0x00040401}, image_atomic_add, off, v<4>, texture, v<1>, dmask<0xf>, dim<Dim::d2>);
  only_unchecked({0xcd000001, 0x80160702}, v_interp_p10_f32, v<1>, v<2>, v<3>, -s<5>);
  only_unchecked({0xcd008001, 0x20160702}, v_interp_p10_f32, v<1>, -v<2>, v<3>, s<5>, clamp);
  only_unchecked({0xcd020801, 0x00160702}, v_interp_p10_f16_f32, v<1>, hi(v<2>), v<3>, s<5>);
  only_unchecked({0xce03fd01}, lds_param_load, v<1>, attribute(63), channel(1), wait_vdst(3));
}

}  // namespace
}  // namespace gpuir::amd
