#include "gpuir/object/assembler.hpp"

#include <catch2/catch_test_macros.hpp>
#include <random>
#include <sstream>

#include "gpuir/object/disassembler.hpp"
#include "tests/object/reference.hpp"
#include "tests/support/support.hpp"

namespace gpuir::object {
namespace {

using namespace gpuir::testing;

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t place = 0; (place = text.find(from, place)) != std::string::npos; place += to.size()) {
    text.replace(place, from.size(), to);
  }
  return text;
}

std::string repeated(std::string_view piece, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += piece;
  return text;
}

std::string hex(std::string_view text, std::span<const Edit> edits = {}, const amd::Target& target = amd::gfx900) {
  return must(hex_code(must(assemble(text, {&target, {}, edits}))));
}

std::string errors_of(std::string_view text) { return to_string(assemble(text, {&amd::gfx900}).errors()); }

bool mentions(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

TEST_CASE("hand-written text gives the object of llvm-mc and ld.lld, before and after disassembly") {
  for (const std::string& path : list_files("tests/object/data/same", ".s")) {
    CAPTURE(path);
    const std::string text = read_file(path);
    const Assembly assembly = must(assemble(text, {}));
    const amd::Target& target = *assembly.object.target;
    const Bytes theirs = link_with_llvm({assemble_with_llvm(text, target, assembly.wave)});
    CHECK(first_difference(assemble_and_link(text), theirs) == testing::no_text);
    for (const CodeObject& object : {assembly.object, must(read_code_object(theirs))}) {
      const std::string listing = must(disassemble(object));
      CAPTURE(listing);
      CHECK(first_difference(assemble_and_link(listing), theirs) == testing::no_text);
      CHECK(llvm_difference(listing, theirs) == testing::no_text);
    }
  }
}

TEST_CASE("text as people save it gives the clean result") {
  for (const std::string& path : list_files("tests/object/data/same", ".s")) {
    CAPTURE(path);
    const std::string text = read_file(path);
    const Bytes clean = assemble_and_link(text);
    CHECK((assemble_and_link(replaced(text, "\n", "\r\n")) == clean));
    CHECK((assemble_and_link(replaced(text, "\n", "\r")) == clean));
    CHECK((assemble_and_link(replaced(text, "\n", " \t\n\n")) == clean));
    CHECK((assemble_and_link("\xef\xbb\xbf" + text.substr(0, text.size() - 1)) == clean));
    if (mentions(text, ".amdgpu_metadata") || mentions(text, ".ascii")) continue;  // Their case is content.
    CHECK((assemble_and_link(replaced(text, " ", "\t")) == assemble_and_link(replaced(text, "\t", " "))));
    std::string upper = text;
    for (char& c : upper) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
    upper = replaced(upper, "'\\N'", "'\\n'");
    CHECK(first_difference(assemble_and_link(upper), clean) == testing::no_text);
  }
  CHECK(hex(".set V1, 3\nV_MOV_B32 V0, V1\nv_mov_b32 v0, v1") == "7e000283\n7e000301\n");
  CHECK(hex("s_branch exec\nexec: s_branch S0\nS0:") == "bf820000\nbf820000\n");
  CHECK(mentions(errors_of(std::string{"\xff\xfes\0", 4}), "UTF-16"));
}

TEST_CASE("every bad line is reported in one run, with its place") {
  const std::string text = read_file("tests/object/data/errors/lines.s");
  const Errors errors = assemble(text, {}).errors();
  auto error = errors.begin();
  std::istringstream lines{text};
  std::uint32_t number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    std::string found;
    if (error != errors.end() && error->location.line == number) found = to_string(*error++);
    const std::size_t mark = line.starts_with(';') ? std::string::npos : line.find(";! ");
    CAPTURE(line, found);
    if (mark == std::string::npos) {
      CHECK(found.empty());
    } else {
      const std::size_t blank = line.find(' ', mark + 3);
      CHECK(mentions(found, ':' + line.substr(mark + 3, blank - mark - 3) + ": error"));
      CHECK(mentions(found, line.substr(blank + 1)));
    }
  }
  CHECK((error == errors.end()));
  CHECK(mentions(to_string(assemble("s_nop 0", {}).errors()), "no target"));
  CHECK(mentions(to_string(assemble("", {&amd::gfx900, amd::wave32}).errors()), "no wave32"));
  CHECK(mentions(errors_of("s_nop 0 /* open"), "1:9: error: this comment"));
}

TEST_CASE("branches reach exactly as far as 16 bits do") {
  CHECK(hex("s_branch 1f\n.fill 32767, 4, 0xbf800000\n1:").starts_with("bf827fff\n"));
  CHECK(mentions(errors_of("s_branch 1f\n.fill 32768, 4, 0\n1:"), "out of range"));
  CHECK(hex("1: .fill 32767, 4, 0xbf800000\ns_branch 1b").ends_with("bf828000\n"));
  CHECK(mentions(errors_of("1: .fill 32768, 4, 0\ns_branch 1b"), "out of range"));
}

TEST_CASE("numbers that LLVM cannot fold are accepted") {
  CHECK(hex("s_mov_b32 s0, later\n.set later, 5") == "be8000ff 00000005\n");
  CHECK(hex("a: s_nop 0\nb: s_movk_i32 s0, b - a") == "bf800000\nb0000004\n");
}

TEST_CASE("the wave size is that of the descriptor") {
  const std::string text =
      "k: v_cmp_eq_u32 vcc, 0, v0\n.rodata\n.amdhsa_kernel k\n.amdhsa_wavefront_size32 0\n"
      ".amdhsa_next_free_vgpr 1\n.amdhsa_next_free_sgpr 0\n.end_amdhsa_kernel";
  CHECK(must(assemble(text, {&amd::gfx1100})).wave == amd::wave64);
  CHECK(!assemble(text, {&amd::gfx1100, amd::wave32}));
}

TEST_CASE("input past a limit is refused") {
  CHECK(mentions(errors_of(".rept 1000000\n.rept 2000000\ns_nop 0\n.endr\n.endr"), "128 MiB"));
  CHECK(mentions(errors_of(".rept 0x7fffffffffffffff\ns_nop 0\n.endr"), "128 MiB"));
  CHECK(mentions(errors_of(".macro m\nm\nm\n.endm\nm"), "nest more than 256"));
  CHECK(mentions(
      errors_of(".macro m a\n.if 1\nm " + repeated("\\a", 1000) + "\n.endif\n.endm\nm " + std::string(200, 'x')),
      "MiB"));
  CHECK(mentions(errors_of(".long " + repeated("(", 100000)), "nests more than"));
  CHECK(mentions(errors_of(".long " + repeated("-", 100000) + "1"), "nests more than"));
  CHECK(mentions(errors_of(".fill 0x10000000, 8, 0"), "256 MiB"));
  CHECK(mentions(errors_of(".amdgpu_metadata\na: " + repeated("[", 5000) + "\n.end_amdgpu_metadata"), "YAML"));
  CHECK(mentions(errors_of(".amdgpu_metadata\na: &a [1]\nb: [*a, *a]\n.end_amdgpu_metadata"), "aliases"));
  CHECK(mentions(errors_of(".rept 30000\n.long\t,\n.endr"), "too many errors"));
  // Long, but not deep.
  CHECK(mentions(errors_of(repeated(" ", 200000) + "x" + repeated("#", 200000)), "1:200001"));
  CHECK(hex(".macro m a\n.endm\nm " + repeated("\\\"", 200000)).empty());
  CHECK(hex(".long later" + repeated("+later", 9999) + "\n.set later, 1") == "00002710\n");
  CHECK(hex(".set x, later\n.rept 30\n.set x, x + x\n.endr\n.long x\n.set later, 1") == "40000000\n");
}

TEST_CASE("the listing gives each instruction's place") {
  const Assembly assembly =
      must(assemble(".macro m\ns_nop 0\n.endm\n.long 0\nl: s_mov_b32 s0, 99\n\n  m", {&amd::gfx900}));
  REQUIRE(assembly.instructions.size() == 2);
  const auto fields = [](const InstructionPlace& p) { return std::vector{p.offset, p.size, p.line, p.column}; };
  CHECK(fields(assembly.instructions[0]) == std::vector{4U, 8U, 5U, 4U});
  CHECK(fields(assembly.instructions[1]) == std::vector{12U, 4U, 7U, 3U});
}

TEST_CASE("an edit gives what editing the text by hand gives") {
  const std::vector<Edit> edits{{1, {0xbf800001}}, {2, {0xbf800002, 0xbf800003}}, {3, {}, true}, {5, {0xbf800004}}};
  const std::string edited = hex(R"(
      s_getpc_b64 s[0:1]
      s_add_u32 s0, s0, end@rel32@lo+4
      s_addc_u32 s1, s1, end@rel32@hi+12
      s_nop 9
      s_branch -7
      s_branch .-4
end:  s_branch -2)",
                                 edits);
  CHECK(edited == hex(R"(
a:    s_getpc_b64 s[0:1]
      s_nop 1
      s_add_u32 s0, s0, end@rel32@lo+8
      s_nop 2
      s_nop 3
      s_addc_u32 s1, s1, end@rel32@hi+24
b:    s_branch a
c:    s_nop 4
      s_branch b
end:  s_branch c)"));
}

TEST_CASE("an edit can make a branch that GFX10.1 must pad, or follow one") {
  const std::string body = "s_branch 1f\n" + repeated("s_nop 1\n", 62);
  const std::vector<Edit> longer{{1, {0xbf800001}}};
  CHECK(hex(body + "1: s_endpgm", longer, amd::gfx1010) == hex(body + "s_nop 1\n1: s_endpgm", {}, amd::gfx1010));
  const std::vector<Edit> at_end{{65, {0xbf800002}}};
  CHECK(hex(body + "s_nop 1\n1: s_endpgm", at_end, amd::gfx1010) ==
        hex(body + "s_nop 1\n1: s_nop 2\ns_endpgm", {}, amd::gfx1010));
  const std::vector<Edit> beyond{{1, {0xbf800000}}};
  CHECK(!assemble("s_endpgm", {&amd::gfx900, {}, beyond}));
}

TEST_CASE("raw code and hex") {
  CHECK(hex("v_mov_b32 v0, 0x12345678\n.long 0xbe8000ff, 1, 0xffffffff\ns_endpgm") ==
        "7e0002ff 12345678\nbe8000ff 00000001\nffffffff\nbf810000\n");
  const Bytes code =
      must(parse_hex("\xef\xbb\xbf"
                     "7E0002FF, 0x12345678 ; a move\r\n\nffffffff\tbf810000"));
  const std::string text = must(disassemble(code, amd::gfx900, amd::wave64));
  CHECK(text.starts_with("v_mov_b32_e32 v0, 0x12345678\n.long 0xffffffff ; "));
  CHECK(must(raw_code(must(assemble(text, {&amd::gfx900})))) == code);
  CHECK(parse_hex("bf810000 bf81\nbf81000g\nbf8100000").errors().size() == 3);
  CHECK(!disassemble(std::span{code}.first(3), amd::gfx900, amd::wave64));
  CHECK(raw_code(must(assemble("\ns_mov_b32 s0, x@rel32@lo\n.data\nx:", {&amd::gfx900}))).error().location.line == 2);
}

TEST_CASE("any words come back from an object's disassembly") {
  std::mt19937 random{1};
  for (const amd::Target* target :
       {&amd::gfx600, &amd::gfx803, &amd::gfx942, &amd::gfx1010, &amd::gfx1100, &amd::gfx1200}) {
    CodeObject object{target};
    Bytes& code = object.sections.emplace_back(Section{".text", SectionKind::code, 4}).bytes;
    for (int i = 0; i < 20001; ++i)
      code.push_back(static_cast<std::uint8_t>(i % 4 == 1 && random() % 2 == 0 ? 0 : random()));
    CAPTURE(target->name);
    CHECK((must(assemble(must(disassemble(object)), {})).object.sections[0].bytes == code));
  }
}

TEST_CASE("mutated text gives an object or located errors") {
  std::mt19937 random{2};
  for (const std::string& path : list_files("tests/object/data/same", ".s")) {
    const std::string clean = read_file(path);
    for (int round = 0; round < 50; ++round) {
      std::string text = clean;
      for (int i = 0; i < 3; ++i)
        text.replace(random() % text.size(), random() % 8, clean.substr(random() % clean.size(), random() % 8));
      CAPTURE(path, round);
      const Result<Assembly> assembly = assemble(text, {});
      CHECK((assembly ? static_cast<bool>(write_code_object(assembly->object)) : assembly.error().location.line != 0));
    }
  }
}

}  // namespace
}  // namespace gpuir::object
