#include <algorithm>
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <random>
#include <string>
#include <vector>

#include "gpuir/amd/compare.hpp"
#include "gpuir/amd/decoder.hpp"
#include "gpuir/amd/encoder.hpp"
#include "gpuir/object/amd_codec.hpp"

namespace gpuir::amd {
namespace {

// v_add_f32_e64 v0, -v1, 1.5 clamp, as llvm-mc assembles it, there and back in constant evaluation.
constexpr std::array<std::uint32_t, 3> add_words{0xd5038000, 0x2001ff01, 0x3fc00000};
static_assert([] {
  const Decoded decoded = Decoder::of<gfx1100>().decode(add_words);
  return decoded.instruction.opcode == Opcode::v_add_f32 && decoded.instruction.operand(1).bits() == 0x3fc00000 &&
         std::ranges::equal(encode<gfx1100>(decoded.instruction).words(), add_words);
}());

InlineInstruction parse(std::string_view text, const Target& target) {
  Parsed parsed;
  REQUIRE(object::InstructionParser(target, target.default_wave()).parse(text, parsed));
  return parsed.instruction;
}

TEST_CASE("the decoder gives roles and implicit registers") {
  const std::array<std::uint32_t, 1> words{0x82000201};  // s_addc_u32 s0, s1, s2
  const Decoded decoded = Decoder::of<gfx1100>().decode(words);
  REQUIRE(decoded.instruction.slot_count() == 5);
  CHECK(decoded.instruction.definition(1) == physical(reg::scc));
  CHECK(decoded.instruction.operand(2) == physical(reg::scc));
  CHECK(role_of(decoded.instruction, 0) == Role::result);
  CHECK(role_of(decoded.instruction, 4) == Role::state);
}

TEST_CASE("registers that no operand names are reported") {
  using namespace implicit;
  const auto of = [](std::string_view text, const Target& target = gfx900) {
    return implicit_registers(parse(text, target));
  };
  CHECK(of("s_mov_b32 s0, s1") == ImplicitRegisters{});
  CHECK(of("s_addc_u32 s0, s1, s2") == ImplicitRegisters{scc, scc});
  CHECK(of("s_and_saveexec_b64 s[0:1], vcc") == ImplicitRegisters{exec, scc | exec});
  CHECK(of("v_and_b32 v0, v1, v2") == ImplicitRegisters{exec, 0});
  CHECK(of("v_readlane_b32 s0, v1, 2") == ImplicitRegisters{});
  CHECK(of("v_div_fmas_f32 v0, v1, v2, v3") == ImplicitRegisters{exec | vcc | mode, 0});
  CHECK(of("s_add_f32 s0, s1, s2", gfx1200) == ImplicitRegisters{mode, 0});
  CHECK(of("s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s0") == ImplicitRegisters{mode, mode});
  CHECK(of("s_getreg_b32 s0, hwreg(HW_REG_STATUS)") == ImplicitRegisters{});
  CHECK(of("s_denorm_mode 3", gfx1100) == ImplicitRegisters{mode, mode});
  CHECK(of("ds_read_b32 v0, v1", gfx803) == ImplicitRegisters{exec | m0, 0});
  CHECK(of("ds_add_f32 v0, v1") == ImplicitRegisters{exec | mode, 0});
  CHECK(of("flat_load_dword v0, v[2:3]") == ImplicitRegisters{exec | flat_scratch, 0});
  CHECK(of("global_load_dword v0, v[2:3], off") == ImplicitRegisters{exec, 0});

  const InlineInstruction ray =
      parse("image_bvh8_intersect_ray v[0:9], [v[10:11], v[12:13], v[14:16], v[17:19], v20], s[0:3]", gfx1200);
  std::vector<unsigned> written;
  for (std::size_t i = 0; i < ray.slot_count(); ++i) {
    if (writes_slot(ray, i)) written.push_back(ray.slot_data[i].reg().index() - reg::vgpr(0).index());
  }
  CHECK(written == std::vector<unsigned>{0, 14, 17});
}

TEST_CASE("operations are the same whatever their results are called") {
  const InlineInstruction add = parse("v_add_f32_e64 v0, v1, -v2 clamp", gfx900);
  const InlineInstruction twin = parse("v_add_f32_e64 v9, v1, -v2 clamp", gfx900);
  CHECK(same_operation(add, twin));
  CHECK(hash_operation(add) == hash_operation(twin));
  for (const char* text : {"v_mul_f32_e64 v0, v1, -v2 clamp", "v_add_f32_e64 v0, v3, -v2 clamp",
                           "v_add_f32_e64 v0, v1, v2 clamp", "v_add_f32_e64 v0, v1, -v2 mul:2"}) {
    CAPTURE(text);
    CHECK(!same_operation(add, parse(text, gfx900)));
    CHECK(hash_operation(add) != hash_operation(parse(text, gfx900)));
  }
}

TEST_CASE("code that ends inside an instruction is a fault") {
  const Decoder decoder = Decoder::of<gfx1100>();
  for (std::size_t size = 0; size < add_words.size(); ++size) {
    const Decoded decoded = decoder.decode(std::span{add_words}.first(size));
    CHECK(decoded.fault.problem == "the code ends inside an instruction");
    CHECK(decoded.size == std::min<std::size_t>(size, 1));
  }
}

TEST_CASE("any words give a fault or an instruction, and text that is said to be exact is") {
  std::mt19937 random{1};  // NOLINT(cert-msc32-c, cert-msc51-cpp): a test must repeat.
  for (const Target* target : {&gfx600, &gfx700, &gfx803, &gfx900, &gfx950, &gfx1010, &gfx1030, &gfx1100, &gfx1200}) {
    const WaveSize wave = target->default_wave();
    const object::InstructionDecoder decoder{*target, wave};
    const object::InstructionParser parser{*target, wave};
    unsigned exact = 0;
    for (unsigned round = 0; round < 6000; ++round) {
      // Few bits, and often a long format, or little would be legal.
      std::array<std::uint32_t, max_instruction_words> words{};
      for (std::uint32_t& word : words)
        word = static_cast<std::uint32_t>(random() & (round % 4 == 0 ? ~0UL : random()));
      words[0] |= static_cast<std::uint32_t>(random() & 0xff000000) | (round % 3 != 0 ? 0xc0000000 : 0);
      const Decoded decoded = decoder.decode(words);
      if (!decoded) continue;
      const std::string text = object::to_string(decoded.instruction, *target);
      if (!object::text_gives_words(decoded.instruction, words, *target, wave)) continue;
      ++exact;
      Parsed parsed;
      const Encoded again = parser.parse(text, parsed) ? object::encode(parsed.instruction, *target) : Encoded{};
      if (!std::ranges::equal(again.words(), std::span{words}.first(decoded.size))) FAIL(target->name << ": " << text);
    }
    CHECK(exact > 300);
  }
}

TEST_CASE("the encoder drops nothing silently") {
  const auto fault = [](std::string_view text, auto change) {
    InlineInstruction instruction = parse(text, gfx900);
    change(instruction);
    return to_string(object::encode(instruction, gfx900).fault);
  };
  constexpr std::string_view add = "v_add_f32 v0, 1.5, v2";
  CHECK(fault(add, [](Instruction&) {}).empty());
  CHECK(fault(add, [](Instruction& i) { i.fields.valu.clamp = true; }) ==
        "this form has no field for a control that is set");
  CHECK(fault(add, [](Instruction& i) { i.operand(1) = physical(reg::sgpr(2)); }) ==
        "this form takes only a VGPR for an operand");
  CHECK(fault(add, [](Instruction& i) { i.operand(1) = physical(reg::agpr(2)); }) ==
        "this form takes no AGPR for an operand");
  CHECK(fault(add, [](Instruction& i) { i.operand(1) = i.operand(1).with_modifiers(modifier::neg); }) ==
        "this form has no field for an operand's neg, abs or sext");
  CHECK(fault(add, [](Instruction& i) { i.operand(1) = Value{{1}, vector_class(1)}; }) ==
        "an operand has no physical register");
  CHECK(fault(add, [](Instruction& i) { i.form = Form::vop3; }) == "this form takes no literal");
  CHECK(fault(add, [](Instruction& i) { i.form = Form::dpp8; }) == "the instruction has no such form on this target");
  CHECK(fault(add, [](Instruction& i) { i.operand(0) = physical(reg::null); }) ==
        "the target has no such scalar register");
  CHECK(fault("v_cmp_lt_f32 vcc, v0, v1", [](Instruction& i) { i.definition(0) = physical(reg::sgpr(0), 2); }) ==
        "this form has no field for an operand, or takes only vcc there");
  CHECK(fault("s_add_u32 s0, 100, 100", [](Instruction& i) { i.operand(1) = Operand::constant(101); }) ==
        "an instruction has room for only one literal");
  CHECK(fault("s_load_dword s0, s[2:3], 0", [](Instruction& i) { i.fields.smem.offset = 1 << 20; }) ==
        "offset: the value does not fit");
  CHECK(fault("s_load_dword s0, s[2:3], 0", [](Instruction& i) { i.operand(0) = physical(reg::sgpr(3), 2); }) ==
        "sbase: the register is not aligned");
}

/// Block 0 branches over `length` words to block 2, which branches back to block 1.
Result<Code> encode_jumps(unsigned length) {
  Program program{gfx1100};
  const auto append = [&](BlockId block, Opcode opcode, Operand operand) {
    program[block].instructions.push_back(program.make(opcode, 0, 1));
    program[block].instructions.back()->operand(0) = operand;
  };
  const std::array blocks{program.add_block(), program.add_block(), program.add_block()};
  append(blocks[0], Opcode::s_branch, Operand::label(blocks[2]));
  for (unsigned i = 0; i < length; ++i) append(blocks[1], Opcode::s_nop, Operand::constant(0, 2));
  append(blocks[2], Opcode::s_branch, Operand::label(blocks[1]));
  return object::encode(program, Validation::off);
}

TEST_CASE("branches reach 16 bits of words, and no further") {
  const Result<Code> farthest = encode_jumps(32767);
  REQUIRE(farthest);
  CHECK(farthest->words.front() == 0xbfa07fff);
  CHECK(farthest->words.back() == 0xbfa08000);
  CHECK(farthest->block_starts == std::vector<std::uint32_t>{0, 1, 32768});
  const Result<Code> too_far = encode_jumps(32768);
  REQUIRE(too_far.errors().size() == 2);
  CHECK(too_far.error().code == ErrorCode::limit);
  CHECK(too_far.error().message.starts_with("cannot encode s_branch in block 0: its target is 32768 words away"));
}

}  // namespace
}  // namespace gpuir::amd
