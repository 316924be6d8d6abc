#include "gpuir/object/ir3/shader.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <random>
#include <tuple>

#include "tests/support/support.hpp"

namespace gpuir::object {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::Equals;
using ir3::ConstRange;
using ir3::Port;

Ir3Shader assembled(std::string_view text, const ir3::Target* target = nullptr) {
  const Result<Ir3Assembly> assembly = assemble_ir3(text, target);
  REQUIRE_THAT(to_string(assembly.errors()), Equals(""));
  return assembly->shader;
}

Ir3Shader listing(const std::string& name) {
  return assembled(testing::read_file("tests/ir3/turnip/" + name + ".lst"));
}

constexpr std::string_view every_directive = R"(.target a660
.name "one\3btwo"
.workgroup_size 32 2 1
.kind fragment
.wave_size 128
.registers 3
.const_length 8
.branch_stack 2
.local_bytes 256
.private_bytes 16
.push_constant_bytes 12
.early_preamble on
.early_tests on
.post_depth_coverage on
.per_sample on
.whole_quads on
.kills on
.writes_memory on
.input kind:front_face register:r3.x half:on
.output kind:color register:r1.y mask:15 location:2
.varying location:1 packed_location:4 mask:3 flat:on
.varying packed_location:6 source:layer
.consts kind:buffer_size first:c2.y words:1 skipped:1 binding:1
.literal const:c3.w value:0xffffffff
.binding kind:storage_buffer
.binding kind:sampler set:2 binding:9 array_size:4 base:1 index:7
.constant_data 010203
L0:
  br p0.x, #L3
  jump #L0
  jump #77
L3:
  .word 0xffffffffffffffff ; no instruction of this target
  getone #L5
L5:
)";

TEST_CASE("text, shader and file keep each other") {
  const Ir3Shader shader = assembled(every_directive);
  CHECK(disassemble(shader) == every_directive);
  CHECK(*read_ir3_shader(write_ir3_shader(shader)) == shader);
  for (const std::string& path : testing::list_files("tests/ir3/turnip", ".lst")) {
    CAPTURE(path);
    const Ir3Shader turnip = assembled(testing::read_file(path));
    CHECK(write_ir3_shader(assembled(disassemble(*read_ir3_shader(write_ir3_shader(turnip))))) ==
          write_ir3_shader(turnip));
  }
}

TEST_CASE("version 1 of the file keeps opening") {
  const std::vector<std::uint32_t> numbers{
      0x33524989, 0x0a1a0a0d, 1,   4,         0x30343761, 1, 'k', 8, 1, 1,  // Magic, version, target, name, workgroup.
      0,          128,        2,   1,         3,          4, 5,   8, 1,     // Settings.
      1,          2,          192, 0,         7,          0,                // An input.
      0,          1,          3,   4,         15,         1,                // No output, and a varying.
      1,          1,          4,   3,         0,          0,                // Consts.
      1,          2,          99,                                           // A literal.
      1,          1,          2,   3,         4,          5, 6,             // A binding.
      0,          8,          0,   0x03000000};                             // No constant data, and the code.
  std::vector<std::uint8_t> bytes(numbers.size() * 4);
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<std::uint8_t>(numbers[i / 4] >> i % 4 * 8);
  const Result<Ir3Shader> shader = read_ir3_shader(bytes);
  REQUIRE_THAT(to_string(shader.errors()), Equals(""));
  CHECK(*shader ==
        assembled(".target a740\n.name \"k\"\n.workgroup_size 8 1 1\n.wave_size 128\n.registers 2\n"
                  ".const_length 1\n.branch_stack 3\n.local_bytes 4\n.private_bytes 5\n"
                  ".push_constant_bytes 8\n.early_preamble on\n.input kind:workgroup_id register:r48.x mask:7\n"
                  ".varying location:3 packed_location:4 mask:15 flat:on\n"
                  ".consts kind:group_count first:c1.x words:3\n.literal const:c0.z value:99\n"
                  ".binding kind:uniform_buffer set:2 binding:3 array_size:4 base:5 index:6\nend\n"));
  // A fragment shader of that version does not say what it does, so it may do anything.
  bytes[40] = static_cast<std::uint8_t>(ir3::ShaderKind::fragment);
  const ir3::Kernel fragment = read_ir3_shader(bytes)->kernel;
  CHECK((fragment.whole_quads && fragment.kills && fragment.writes_memory && !fragment.early_tests));
  bytes[8] = 3;
  CHECK(to_string(read_ir3_shader(bytes).error(), "f") ==
        "f:byte 8: error: the file has version 3, and this release reads versions 1 to 2");
}

TEST_CASE("a damaged file is refused, or is a shader whose text gives it back") {
  const std::vector<std::uint8_t> file = write_ir3_shader(assembled(every_directive));
  for (std::size_t size = 0; size < file.size(); ++size) REQUIRE_FALSE(read_ir3_shader(std::span{file}.first(size)));
  std::mt19937 random{1};
  unsigned refused = 0;
  for (unsigned round = 0; round < 3000; ++round) {
    std::vector<std::uint8_t> damaged = file;
    damaged[random() % file.size()] = static_cast<std::uint8_t>(round % 2 == 0 ? random() : random() % 16);
    const Result<Ir3Shader> shader = read_ir3_shader(damaged);
    refused += shader ? 0 : 1;
    if (shader) REQUIRE(assembled(disassemble(*shader)) == *shader);
  }
  CHECK(refused > 1000);
}

TEST_CASE("a listing of Turnip's describes its shader") {
  using enum ConstRange::Kind;
  const ir3::Kernel old = listing("saxpy.a630").kernel;
  CHECK(old.consts.back() == ConstRange{push_constants, 504 * 4, 32});
  CHECK(old.registers == 3);

  const ir3::Kernel saxpy = listing("saxpy.a740").kernel;
  CHECK(saxpy.inputs ==
        std::vector<Port>{{Port::Kind::workgroup_id, 192, false, 7}, {Port::Kind::local_id, 0, false, 7}});
  CHECK(saxpy.consts == std::vector<ConstRange>{{group_count, 32, 3}, {base_group, 36, 3}, {wave_size, 39, 1}});
  CHECK(std::tuple{saxpy.registers, saxpy.const_length, saxpy.branch_stack, saxpy.push_constant_bytes} ==
        std::tuple{2U, 12U, 2U, 128U});
  CHECK(saxpy.early_preamble);

  const ir3::Kernel fragment = listing("draw-frag.a630").kernel;
  CHECK(fragment.kind == ir3::ShaderKind::fragment);
  CHECK(fragment.wave_size == 128);
  CHECK(fragment.inputs.back() == Port{Port::Kind::front_face, 12, true});
  CHECK(fragment.outputs == std::vector<Port>{{Port::Kind::color, 14, false, 15}});
  CHECK(fragment.varyings == std::vector<ir3::Varying>{{0, 0, 15, false}, {1, 4, 1, true}});
  CHECK(fragment.literals == std::vector<ir3::Literal>{{32, 0x3d800000}, {33, 0}});
}

TEST_CASE("what the text does not state follows from the code") {
  const auto sizes = [](std::string_view text) {
    const ir3::Kernel kernel = assembled(text, &ir3::a740).kernel;
    return std::tuple{kernel.registers, kernel.const_length, kernel.push_constant_bytes};
  };
  CHECK(sizes("ldl.u32 r1.w, l[r0.x], 2\nmov.u32u32 r55.x, 0") == std::tuple{3U, 0U, 0U});
  CHECK(sizes("(rpt1)mov.u16u16 hr3.w, (r)hc4.w") == std::tuple{3U, 6U, 0U});
  CHECK(sizes("stsc.u32 c[8], 2, 3") == std::tuple{0U, 3U, 20U});
  CHECK(sizes("add.u r0.x, r<a0.x>, c<a0.x>") == std::tuple{48U, 256U, 0U});
  CHECK(sizes(".registers 1\nmov.u32u32 r9.x, 0") == std::tuple{1U, 0U, 0U});
}

TEST_CASE("every bad line is reported at its place") {
  const auto errors = [](std::string_view text) { return to_string(assemble_ir3(text, &ir3::a630).errors(), "f"); };
  CHECK(errors("jump #out\n.target a740\na: a: nop\n  mov r0.x\n.wave_size 32\n.input size:1\n"
               "0000000000000001\tnop\n.registers 49\nend ; fine\n") ==
        "f:1:7: error: there is no label 'out'\n"
        "f:2:9: error: the text is for 'a740', not for a630\n"
        "f:3:4: error: there is already a label 'a'\n"
        "f:4:7: error: expected '.'\n"
        "f:5:2: error: a wave has 64 or 128 fibers\n"
        "f:6:8: error: expected one of kind: register: half: mask: location:\n"
        "f:7:1: error: the text of this line encodes as 0000000000000000\n"
        "f:8:12: error: expected a number from 0 to 48\n");
  CHECK_THAT(errors(".consts kind:buffer_size words:1"), ContainsSubstring("f:1:1: error: a range of consts names"));
  CHECK_THAT(errors(std::string{"n\0o\0p\0", 6}), ContainsSubstring("UTF-16"));
  CHECK_THAT(assemble_ir3("nop").error().message, ContainsSubstring(".target"));
}

TEST_CASE("a file as people save it gives the same shader") {
  CHECK(assembled("\xef\xbb\xbf; note\r\n\r\n.TARGET A630\r\n.Wave_Size 128\r\ntop:\tNOP \r\n JUMP\t#top") ==
        assembled(".target a630\n.wave_size 128\nnop\njump #-1\n"));
}

TEST_CASE("bare code is whole words") {
  CHECK(*parse_ir3_hex("0x00000000000000FF, 0300000000000000 ; end\r\n") ==
        std::vector<std::uint64_t>{255, 0x0300000000000000});
  CHECK(to_string(parse_ir3_hex("\n03000000").error(), "f") ==
        "f:2:1: error: expected an instruction as 16 hexadecimal digits");
  CHECK(read_ir3_words(std::vector<std::uint8_t>(12)).error().location == Location::at_byte(8));
}

}  // namespace
}  // namespace gpuir::object
