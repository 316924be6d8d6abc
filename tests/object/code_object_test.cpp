#include "gpuir/object/code_object.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <random>
#include <tuple>

#include "gpuir/object/descriptor_fields.hpp"
#include "gpuir/object/disassembler.hpp"
#include "gpuir/object/elf/format.hpp"
#include "tests/object/reference.hpp"
#include "tests/support/support.hpp"

namespace gpuir::object {
namespace {

using namespace gpuir::testing;
using detail::load;

struct Variant {
  const amd::Target* target;
  amd::WaveSize wave;
};

constexpr std::array generations{Variant{&amd::gfx600, amd::wave64},  Variant{&amd::gfx700, amd::wave64},
                                 Variant{&amd::gfx803, amd::wave64},  Variant{&amd::gfx900, amd::wave64},
                                 Variant{&amd::gfx90a, amd::wave64},  Variant{&amd::gfx942, amd::wave64},
                                 Variant{&amd::gfx1010, amd::wave32}, Variant{&amd::gfx1030, amd::wave64},
                                 Variant{&amd::gfx1100, amd::wave32}, Variant{&amd::gfx1200, amd::wave32}};

/// `clang -S`, unless `flags` has `-c`. They name the language and the input too.
std::string compile(Variant variant, std::vector<std::string> flags, std::string_view input = {}) {
  const bool is_object = std::erase(flags, "-c") != 0;
  flags.insert(flags.begin(),
               {tool("clang"), "-O2", "-w", is_object ? "-c" : "-S", "-o", "-", "-nogpulib", "-mcode-object-version=5",
                variant.wave == amd::wave64 ? "-mwavefrontsize64" : "-mno-wavefrontsize64"});
  return output_of(flags, input);
}

std::string compile_opencl(Variant variant, const std::string& path, std::string_view input = {},
                           const char* flag = "-g0") {
  return compile(variant,
                 {"-target", "amdgcn-amd-amdhsa", fmt::format("-mcpu={}", variant.target->name), flag, "-cl-std=CL2.0",
                  "-cl-uniform-work-group-size", "-x", "cl", path},
                 input);
}

Bytes relocatable_sample() {
  const Variant variant{&amd::gfx900, amd::wave64};
  static const Bytes bytes =
      assemble_with_llvm(compile_opencl(variant, "tests/object/data/kernels.cl"), *variant.target, variant.wave);
  return bytes;
}

std::string inspect(const char* program, const char* flag, const Bytes& file) {
  const TempDir folder;
  const ProcessResult result = run({tool(program), flag, folder.write("object", text_of(file))});
  CHECK(result.status == 0);
  CHECK(result.err == testing::no_text);
  return result.out.substr(result.out.find("file format") == std::string::npos ? 0 : result.out.find("file format"));
}

void check_against_llvm(const std::string& text, Variant variant) {
  CAPTURE(variant.target->name);
  const Bytes relocatable = assemble_with_llvm(text, *variant.target, variant.wave);
  const Bytes theirs = link_with_llvm({relocatable});
  CHECK(first_difference(assemble_and_link(text), theirs) == testing::no_text);
  for (const Bytes& file : {relocatable, theirs}) {
    const CodeObject object = must(read_code_object(file));
    CHECK(first_difference(must(write_code_object(object)), theirs) == testing::no_text);
    const std::string listing = must(disassemble(object));
    CHECK(listing.find(".amdhsa_kernel") != std::string::npos);
    CHECK(first_difference(assemble_and_link(listing), theirs) == testing::no_text);
    CHECK(llvm_difference(listing, theirs) == testing::no_text);
  }
}

TEST_CASE("clang's text and objects give ld.lld's object, also through disassembly") {
  // GFX6 has no generic address space, and so no OpenCL 2.
  for (const Variant variant : std::span{generations}.subspan(1))
    check_against_llvm(compile_opencl(variant, "tests/object/data/kernels.cl"), variant);
  const Variant cdna{&amd::gfx942, amd::wave64};
  check_against_llvm(compile_opencl(cdna, "tests/object/data/kernels.cl", {}, "-g"), cdna);
  check_against_llvm(compile(cdna, {"-x", "hip", "--cuda-device-only", "-nogpuinc", "--offload-arch=gfx942:xnack+",
                                    "tests/object/data/kernels.hip"}),
                     cdna);
}

TEST_CASE("LLVM's tools see the same in our file as in ld.lld's") {
  const Bytes theirs = link_with_llvm({relocatable_sample()});
  const Bytes ours = must(write_code_object(must(read_code_object(relocatable_sample()))));
  for (const char* flag : {"--notes", "--dynamic-table", "--hash-table", "--gnu-hash-table"}) {
    CHECK(inspect("llvm-readelf", flag, ours).size() > 100);
    CHECK(inspect("llvm-readelf", flag, ours) == inspect("llvm-readelf", flag, theirs));
  }
  CHECK(inspect("llvm-objdump", "-d", ours) == inspect("llvm-objdump", "-d", theirs));
  inspect("llvm-readelf", "--all", ours);
}

TEST_CASE("a compiled kernel has the descriptor, metadata and padding of clang's") {
  constexpr std::string_view source =
      R"(kernel __attribute__((reqd_work_group_size(8, 4, 2))) void k(global int* out, int n) {
      out[__builtin_amdgcn_workitem_id_y()] = n + __builtin_amdgcn_workgroup_id_z(); })";
  for (const Variant variant : generations) {
    CAPTURE(variant.target->name);
    const std::string text = compile_opencl(variant, "-", source);
    const CodeObject theirs = must(read_code_object(bytes_of(compile_opencl(variant, "-", source, "-c"))));
    const Kernel kernel = must(find_kernels(theirs)).at(0);
    const auto stated = [&](std::string_view key) {
      return static_cast<std::uint32_t>(std::stoul(text.substr(text.find(key) + key.size())));
    };

    const std::vector<std::uint32_t> code =
        detail::words_of(std::span{theirs.sections[kernel.section].bytes}.first(kernel.code_size));
    KernelDefinition definition{"k", code, default_descriptor(*variant.target, variant.wave)};
    definition.workgroup_size = {8, 4, 2};
    definition.arguments = {{"", "global_buffer", 0, 8, "global", "int*"}, {"", "by_value", 8, 4, "", "int"}};
    KernelDescriptor& descriptor = definition.descriptor;
    descriptor.user_sgpr_private_segment_buffer = kernel.descriptor.user_sgpr_private_segment_buffer;
    descriptor.user_sgpr_flat_scratch_init = kernel.descriptor.user_sgpr_flat_scratch_init;
    descriptor.user_sgpr_kernarg_segment_ptr = descriptor.system_sgpr_workgroup_id_z =
        descriptor.system_vgpr_workitem_id = 1;
    descriptor.float_denorm_mode_32 = kernel.descriptor.float_denorm_mode_32;
    descriptor.next_free_vgpr = stated(".amdhsa_next_free_vgpr");
    descriptor.next_free_sgpr = stated(".amdhsa_next_free_sgpr");
    descriptor.reserve_vcc = stated(".amdhsa_reserve_vcc");
    if (descriptor.reserve_flat_scratch != 0 && variant.target->generation < amd::Generation::gfx10) {
      descriptor.reserve_flat_scratch = stated(".amdhsa_reserve_flat_scratch");
    }
    assign_user_sgprs(descriptor, *variant.target);
    const Bytes file = must(write_code_object(must(make_code_object(*variant.target, {&definition, 1}))));

    const CodeObject ours = must(read_code_object(file));
    const Kernel again = must(find_kernels(ours)).at(0);
    for (const detail::DescriptorField& field : detail::descriptor_fields()) {
      CAPTURE(field.name);
      CHECK(again.descriptor.*field.member == kernel.descriptor.*field.member);
    }
    CHECK((again.arguments == kernel.arguments));
    const std::string notes = inspect("llvm-readelf", "--notes", file);
    for (std::size_t start = 0; (start = notes.find("\n    .", start + 1)) != std::string::npos;) {
      const std::string line = notes.substr(start, notes.find('\n', start + 1) - start + 1);
      CAPTURE(line);
      // clang's descriptor may claim more VGPRs than its metadata, to limit the waves.
      CHECK((text.find(line) != std::string::npos ||
             line.ends_with(fmt::format(".vgpr_count:     {}\n", descriptor.next_free_vgpr))));
    }
    const Bytes& padded = ours.sections[again.section].bytes;
    const Bytes& reference = theirs.sections[kernel.section].bytes;
    const bool is_padded = text.find(".fill") != std::string::npos;
    CHECK(padded.size() - kernel.code_size >= (is_padded ? 4 * stated(".fill") : 0));
    CHECK((is_padded ? std::equal(padded.end() - 4, padded.end(), reference.end() - 4)
                     : padded.size() == kernel.code_size));
  }
}

TEST_CASE("random descriptors of every target pack as llvm-mc packs them, and unpack to the same") {
  std::mt19937 random{3};
  for (const amd::Target* target : amd::targets) {
    CAPTURE(target->name);
    const amd::WaveSize wave = random() % 2 == 0 ? amd::wave64 : target->default_wave();
    std::string text = ".rodata\n.p2align 6\n";
    for (int kernel = 0; kernel < 12;) {
      KernelDescriptor descriptor = default_descriptor(*target, wave);
      std::string block;
      for (const detail::DescriptorField& field : detail::descriptor_fields()) {
        const bool is_required = field.name.starts_with("next_free") || field.name == "accum_offset";
        if (!field.exists(*target) || field.name == "wavefront_size32" || (!is_required && random() % 3 == 0)) continue;
        std::uint32_t& value = descriptor.*field.member;
        value = static_cast<std::uint32_t>(random() % (std::uint64_t{1} << std::max<int>(field.width, 1)));
        if (is_required)
          value = static_cast<std::uint32_t>(field.name == "next_free_vgpr" ? random() % 513
                                             : field.name == "accum_offset" ? random() % 32 * 4
                                                                            : random() % 107);
        if (field.name == "next_free_sgpr" && !target->has(amd::Feature::flat)) value %= 101;
        if (field.name.ends_with("preload_length")) value %= 4;
        if (field.name == "shared_vgpr_count" && wave == amd::wave32) continue;
        block += fmt::format(".amdhsa_{} {}\n", field.name, value);
      }
      block = fmt::format(".text\n.p2align 8\nk{0}: .long 0\n.rodata\n.amdhsa_kernel k{0}\n{1}.end_amdhsa_kernel\n",
                          kernel, block);
      if (!assemble(block, {target, wave})) continue;
      text += block;
      ++kernel;
    }
    const CodeObject ours = must(assemble(text, {target, wave})).object;
    const CodeObject theirs = must(read_code_object(assemble_with_llvm(text, *target, wave)));
    CHECK(first_difference(must(write_code_object(ours)), must(write_code_object(theirs))) == testing::no_text);
    const std::string listing = must(disassemble(theirs));
    CHECK(listing.find(".quad") == std::string::npos);  // As a descriptor that is printed as data would have.
    CHECK(first_difference(assemble_and_link(listing), must(write_code_object(theirs))) == testing::no_text);
  }
}

TEST_CASE("inputs arrive in the SGPRs that clang reads") {
  KernelDescriptor descriptor = default_descriptor(amd::gfx1100, amd::wave32);
  descriptor.user_sgpr_dispatch_ptr = descriptor.user_sgpr_kernarg_segment_ptr = descriptor.system_sgpr_workgroup_id_z =
      1;
  assign_user_sgprs(descriptor, amd::gfx1100);
  const InputSgprs inputs = input_sgprs(descriptor, amd::gfx1100);
  const std::string text = compile_opencl({&amd::gfx1100, amd::wave32}, "-", R"(kernel void k(int n) {
      __asm volatile("; %0 %1 %2" : : "s"(__builtin_amdgcn_dispatch_ptr()), "s"(__builtin_amdgcn_kernarg_segment_ptr()),
                     "s"(__builtin_amdgcn_workgroup_id_z())); })");
  CAPTURE(text);
  CHECK(text.find(fmt::format("; s[{}:1] s[{}:3] s{}\n", *inputs.dispatch_ptr, *inputs.kernarg_segment_ptr,
                              *inputs.workgroup_id[2])) != std::string::npos);
  CHECK(!input_sgprs(descriptor, amd::gfx1200).workgroup_id[0]);
}

TEST_CASE("a kernel that the target cannot run is refused") {
  const std::array<std::uint32_t, 1> code{0xbf810000};
  const auto message = [&](auto change) {
    std::vector<KernelDefinition> kernels{{"k", code, default_descriptor(amd::gfx900, amd::wave64)}};
    change(kernels);
    return to_string(make_code_object(amd::gfx900, kernels).errors());
  };
  const auto says = [](const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; };
  CHECK(message([](auto&) {}) == testing::no_text);
  CHECK(says(message([](auto& k) { k[0].descriptor.next_free_vgpr = 257; }), "at most 256"));
  CHECK(says(message([](auto& k) { k[0].descriptor.wavefront_size32 = 1; }), "gfx900 lacks it"));
  CHECK(says(message([](auto& k) { k[0].descriptor.user_sgpr_queue_ptr = 1; }), "inputs take 2"));
  CHECK(says(message([](auto& k) { k[0].descriptor.group_segment_fixed_size = 65537; }), "LDS"));
  CHECK(says(message([](auto& k) { k[0].workgroup_size = {32, 32, 2}; }), "1024"));
  CHECK(says(message([](auto& k) { k.push_back(k[0]); }), "two kernels"));
}

TEST_CASE("names stay text") {
  const std::array<std::uint32_t, 1> code{0xbf810000};
  for (const char* name : {"a b", "x\"\n.error \"", "é;//", "1f", "v0", "true", "null", ".", "a\\", "/*",
                           ".end_amdgpu_metadata", ".Lx", " ", "\t~"}) {
    KernelDefinition definition{name, code, default_descriptor(amd::gfx900, amd::wave64)};
    definition.arguments = {{name, "global_buffer", 0, 8, "global", name}};
    const Bytes file = must(write_code_object(must(make_code_object(amd::gfx900, {&definition, 1}))));
    const std::string listing = must(disassemble(must(read_code_object(file))));
    CAPTURE(name, listing);
    CHECK(first_difference(assemble_and_link(listing), file) == testing::no_text);
  }
}

/// The address that the `s_getpc_b64` sequence at the start of section `code` computes.
std::uint64_t computed_address(const Image& image, std::size_t code) {
  const std::uint8_t* bytes = &image.bytes[image.section_addresses[code] - image.base];
  return image.section_addresses[code] + 4 +
         (std::uint64_t{load<std::uint32_t>(bytes + 16)} << 32U | load<std::uint32_t>(bytes + 8));
}

TEST_CASE("addresses stay right when a linked object is laid out anew") {
  const Bytes file = assemble_and_link(R"(
      s_getpc_b64 s[0:1]
      s_add_u32 s0, s0, pointer@rel32@lo+4
      s_addc_u32 s1, s1, pointer@rel32@hi+12
      .rodata
      value: .long 77
      .data
      pointer: .quad value)",
                                       {&amd::gfx900});
  const auto read_through_pointer = [](const CodeObject& object) {
    const Image image = must(load_image(object, 0x7f0000000000));
    const auto is_code = [](const Section& section) { return section.kind == SectionKind::code; };
    const auto code = std::find_if(object.sections.begin(), object.sections.end(), is_code) - object.sections.begin();
    const auto pointer = load<std::uint64_t>(&image.bytes.at(computed_address(image, code) - image.base));
    return load<std::uint32_t>(&image.bytes.at(pointer - image.base));
  };
  CodeObject linked = must(read_code_object(file));
  CHECK(read_through_pointer(linked) == 77);
  const std::string longer = must(disassemble(linked)) + ".text\n.zero 9000\n.rodata\n.zero 100\n";
  CHECK(read_through_pointer(must(assemble(longer, {})).object) == 77);
  linked.symbols.push_back({std::string(9000, 'x'), 0, 0, 0, SymbolType::object, Binding::global});
  CHECK(read_through_pointer(must(read_code_object(must(write_code_object(linked))))) == 77);
  linked.sections[0].bytes.resize(9000);
  CHECK(!write_code_object(linked));
  CHECK(!load_image(must(read_code_object(relocatable_sample())), 0));  // It uses `elsewhere`.
}

TEST_CASE("an object linked from two has the kernels of both") {
  const Variant variant{&amd::gfx900, amd::wave64};
  const Bytes other =
      assemble_with_llvm(compile_opencl(variant, "-", "kernel void third(char c) {}"), *variant.target, variant.wave);
  const std::vector<Kernel> kernels =
      must(find_kernels(must(read_code_object(link_with_llvm({relocatable_sample(), other})))));
  REQUIRE(kernels.size() == 3);
  CHECK(kernels[0].required_workgroup_size == std::array{64U, 2U, 1U});
  CHECK(kernels[0].arguments.at(2).value_kind == "dynamic_shared_pointer");
  CHECK(kernels[2].name == "third");
  CHECK(kernels[2].arguments.at(0).size == 1);
}

TEST_CASE("a damaged file gives an error, or an object that every function takes") {
  std::mt19937 random{4};
  int accepted = 0;
  for (const Bytes& clean : {relocatable_sample(), link_with_llvm({relocatable_sample()})}) {
    for (std::size_t size = 0; size < clean.size(); size += 97) CHECK(!read_code_object(std::span{clean}.first(size)));
    for (int round = 0; round < 200; ++round) {
      Bytes file = clean;
      // The tables are at the two ends.
      for (int i = 0; i < 3; ++i)
        file[(file.size() - 2500 + random() % 5000) % file.size()] ^= static_cast<std::uint8_t>(1U << random() % 8);
      const Result<CodeObject> object = read_code_object(file);
      if (!object || std::any_of(object->sections.begin(), object->sections.end(),
                                 [](const Section& s) { return s.bytes.size() > 100000; }))
        continue;
      ++accepted;
      CAPTURE(round);
      if (const Result<Bytes> written = write_code_object(*object))
        CHECK(to_string(read_code_object(*written).errors()) == testing::no_text);
      if (round % 4 == 0) std::ignore = disassemble(*object);
      std::ignore = find_kernels(*object);
      std::ignore = load_image(*object, 4096);
    }
  }
  CHECK(accepted > 100);
}

}  // namespace
}  // namespace gpuir::object
