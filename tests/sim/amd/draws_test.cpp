// Draws one pixel, with its three helpers, for each line of data/*.draws. The code is llc's, or assembly.
//
// A case is `SETTING... | STATEMENT; ... => EXPECTATION`. The statements are the body of a fragment shader in LLVM IR,
// which exports `%v` unless it has exports of its own. With the setting `asm` they are assembly, and with `vertex` a
// vertex shader's. A statement that starts with `image.` sets `%v` by that intrinsic. `$S` and `$L` stand for the last
// arguments of a sample and of a load. The expectation is `stops: TEXT`, or the pixel's four channels: as integers with
// the setting `bits`, and with `depth` followed by its depth. What is not written is -1.
//
// `%s` is 0.375 and grows by 1/4 in x; `%t` is 0.5625 and grows by 1/8 in y. An image's sides are 8 long, it has all
// its levels, and a texel holds its x, y, layer or z, and level or sample. The pixel has the linear weights 3/4, 1/8
// and 1/8 in a back-facing triangle with w = 1, 2 and 4. Attributes 0 to 2 are parameter 0 of data/vertex.ll as smooth,
// flat and per-vertex, and attribute 3 is parameter 1 as halves.
#include <fmt/format.h>

#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <cstring>
#include <set>

#include "gpuir/object/shader.hpp"
#include "gpuir/sim/amd/image/descriptors.hpp"
#include "tests/sim/amd/case_files.hpp"
#include "tests/sim/amd/objects.hpp"

namespace gpuir::testing {
namespace {

using amd::Generation;
using Settings = std::set<std::string>;

constexpr std::string_view fragment_start = R"((ptr addrspace(4) inreg %table, i32 inreg %mask,
  <2 x float> %sample, <2 x float> %center, <2 x float> %centroid, <3 x float> %pull, <2 x float> %linear_sample,
  <2 x float> %linear, <2 x float> %linear_centroid, float %stipple, float %x, float %y, float %z, float %w, float %face,
  i32 %ancillary, i32 %coverage, i32 %fixed) "InitialPSInputAddr"="65535" {
%image = load <8 x i32>, ptr addrspace(4) %table, !invariant.load !{}
%second = getelementptr i8, ptr addrspace(4) %table, i32 32
%sampler = load <4 x i32>, ptr addrspace(4) %second, !invariant.load !{}
%s = call float @llvm.fmuladd(float %x, float 0.25, float 0.25)
%t = call float @llvm.fmuladd(float %y, float 0.125, float 0.5)
%i = extractelement <2 x float> %center, i32 0
%j = extractelement <2 x float> %center, i32 1
)";

constexpr std::string_view fragment_export = R"(%v.r = extractelement <4 x float> %v, i32 0
%v.g = extractelement <4 x float> %v, i32 1
%v.b = extractelement <4 x float> %v, i32 2
%v.a = extractelement <4 x float> %v, i32 3
call void @llvm.amdgcn.exp(i32 0, i32 15, float %v.r, float %v.g, float %v.b, float %v.a, i1 1, i1 1)
)";

std::string replaced(std::string text, std::string_view word, std::string_view by) {
  for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + by.size()))
    text.replace(at, word.size(), by);
  return text;
}

Settings settings_of(const Case& test) {
  const std::vector<std::string> words = split(test.program.substr(0, test.program.find('|')), ' ');
  return {words.begin(), words.end()};
}

std::string statements_of(const Case& test) {
  std::string text;
  for (const std::string& statement : split(test.program.substr(test.program.find('|') + 1), ';'))
    text += (statement.starts_with("image.") ? "%v = call <4 x float> @" : "") + statement + '\n';
  text = replaced(text, "$S", "<8 x i32> %image, <4 x i32> %sampler, i1 0, i32 0, i32 0");
  return replaced(replaced(text, "$L", "<8 x i32> %image, i32 0, i32 0"), "@", "@llvm.amdgcn.");
}

std::string vertex_module(Generation generation) {
  std::string text = read_file("tests/sim/amd/data/vertex.ll");
  const std::size_t legacy = text.find("define amdgpu_vs");
  const std::size_t primitive = text.find("define amdgpu_gs");
  text = generation >= Generation::gfx10 ? text.substr(0, legacy) + text.substr(primitive) : text.substr(0, primitive);
  text = replaced(text, "$PARAMETERS",
                  generation >= Generation::gfx11
                      ? "@store_parameters(ptr addrspace(4) %ring, i32 %place, i32 %lane, i32 %id)"
                      : "@export_parameters(i32 %id)");
  text = replaced(text, "$SWIZZLED", generation >= Generation::gfx12 ? "64" : "8");
  return replaced(text, "$BEFORE_ID", generation >= Generation::gfx12 ? "<2 x i32>" : "<4 x i32>");
}

/// One object with the vertex shader, and a function `caseN` for each case.
object::CodeObject build_cases(const Variant& variant, const amd::Target& target, const std::vector<Case>& cases) {
  std::string module = vertex_module(target.generation);
  std::string assembly;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const std::string body = statements_of(cases[i]);
    if (settings_of(cases[i]).contains("asm") || settings_of(cases[i]).contains("vertex")) {
      assembly += fmt::format("case{}:\n{}s_endpgm\n", i, body);
    } else {
      const bool exports = body.find("amdgcn.exp") != std::string::npos;
      module += fmt::format("define amdgpu_ps void @case{}{}{}{}ret void\n}}\n", i, fragment_start, body,
                            exports ? "" : fragment_export);
    }
  }
  const std::string listing = output_of({tool("llc"), "-mtriple=amdgcn--", "-mcpu=" + variant.target,
                                         "--asm-verbose=false", fmt::format("-mattr=+wavefrontsize{}", variant.lanes)},
                                        module);
  for (const std::string& line : split(listing, '\n')) {
    if (!line.starts_with('.') || line.starts_with(".LBB")) assembly += line + '\n';
  }
  const auto object = object::read_code_object(clang_object(variant, {"-x", "assembler", "-"}, assembly));
  REQUIRE(static_cast<bool>(object));
  return *object;
}

Bytes shader_file(const object::CodeObject& object, const Variant& variant, const std::string& name,
                  amd::Shader launch) {
  const auto symbol = std::ranges::find(object.symbols, name, &object::Symbol::name);
  REQUIRE(symbol != object.symbols.end());
  const Bytes& text = object.sections[symbol->section].bytes;
  object::CompiledShader shader{.target = object.target,
                                .wave = static_cast<amd::WaveSize>(variant.lanes),
                                .code = std::vector<std::uint32_t>((text.size() - symbol->value) / 4),
                                .sgprs = 48,
                                .vgprs = 48,
                                .launch = std::move(launch)};
  std::memcpy(shader.code.data(), &text[symbol->value], shader.code.size() * 4);
  return *object::write_code_object(object::make_shader_object(shader));
}

amd::Shader vertex_launch(bool is_primitive) {
  using enum amd::UserData::Kind;
  amd::Shader launch{.stage = is_primitive ? amd::ShaderStage::ngg : amd::ShaderStage::vertex,
                     .user_sgprs = 4,
                     .input_vgprs = 9,
                     .user_data = {{vertex_buffers, 0, is_primitive ? 8U : 0U, 2}},
                     .parameters = {{.index = 0}, {.index = 1}},
                     .attributes = {{}},
                     .position_exports = 1};
  if (is_primitive) launch.user_data.push_back({attribute_ring, 0, 10, 2});
  return launch;
}

amd::Shader fragment_launch(const Settings& settings) {
  using enum amd::ExportFormat;
  using Kind = amd::DescriptorPlace::Kind;
  amd::ExportFormat format = abgr32;
  for (const auto& [name, value] :
       {std::pair{"ar32", ar32}, {"fp16", fp16}, {"snorm16", snorm16}, {"sint16", sint16}, {"no_color", zero}}) {
    if (settings.contains(name)) format = value;
  }
  const bool dual = settings.contains("dual");
  return {.stage = amd::ShaderStage::fragment,
          .user_sgprs = 2,
          .user_data = {{amd::UserData::Kind::descriptors, 0, 0, 2}},
          .descriptors = {{.kind = Kind::image}, {.kind = Kind::sampler, .offset = 32}},
          .parameters = {{}, {.flat = true}, {.per_vertex = true}, {.index = 1, .half = true}},
          .fragment_inputs = 0xffff,
          .color_formats = static_cast<std::uint32_t>(format) * (dual ? 0x11 : 1),
          .color_masks = format == zero ? 0U : 0xffU,
          .depth_format = settings.contains("depth") ? r32 : zero,
          .dual_source = dual,
          .writes_depth = settings.contains("depth"),
          .kills = settings.contains("kills")};
}

sim::Sampling sampling_of(const Settings& settings) {
  using enum sim::AddressMode;
  const auto filter = [&](const char* name) {
    return settings.contains(name) ? sim::Filter::linear : sim::Filter::nearest;
  };
  sim::Sampling sampling{filter("linear"), filter("linear"), filter("blend")};
  for (const auto& [name, mode] : {std::pair{"mirror", mirrored_repeat},
                                   {"clamp", clamp_to_edge},
                                   {"border", clamp_to_border},
                                   {"mirror_once", mirror_clamp_to_edge}}) {
    if (settings.contains(name)) sampling.address[0] = mode;
  }
  sampling.border = sim::Border::opaque_white;
  sampling.compare = sim::CompareOp::less;
  if (settings.contains("max_lod")) sampling.max_lod = 0.5;
  if (settings.contains("min_lod")) sampling.min_lod = 2.5;
  if (settings.contains("bias")) sampling.bias = -0.75;
  return sampling;
}

sim::ImageShape shape_of(const Settings& settings) {
  using enum sim::ImageType;
  sim::ImageShape shape{d2, *sim::find_texel_format("r32g32b32a32_sfloat"), {8, 8, 1}, 1, 4};
  if (settings.contains("1d_array")) shape = {d1_array, shape.format, {8, 1, 1}, 3, 4};
  if (settings.contains("3d")) shape = {d3, shape.format, {8, 8, 8}, 1, 4};
  if (settings.contains("array")) shape = {d2_array, shape.format, shape.size, 3, 4};
  if (settings.contains("cubes")) shape = {cube_array, shape.format, shape.size, 12, 4};
  if (settings.contains("msaa")) shape = {d2_array, shape.format, shape.size, 2, 1, 4};
  for (const std::string& setting : settings) shape.format = sim::find_texel_format(setting).value_or(shape.format);
  return shape;
}

Bytes texels_of(const sim::ImageShape& shape) {
  Bytes bytes(*sim::image_bytes(shape));
  std::span<std::uint8_t> rest{bytes};
  for (unsigned level = 0; level < shape.levels; ++level) {
    const auto [width, height, depth] = sim::detail::image::level_size(shape, level);
    for (unsigned i = 0; i < width * height * depth * shape.layers * shape.samples; ++i) {
      const unsigned texel = i / shape.samples;
      const std::array color{texel % width, texel / width % height, texel / width / height, level + i % shape.samples};
      sim::fill_texels(shape.format, {1.0 * color[0], 1.0 * color[1], 1.0 * color[2], 1.0 * color[3]},
                       rest.first(shape.format.bytes()));
      rest = rest.subspan(shape.format.bytes());
    }
  }
  return bytes;
}

void check_draw(const Case& test, const Bytes& vertex, const Bytes& fragment) {
  const Settings settings = settings_of(test);
  const sim::TexelFormat floats = *sim::find_texel_format("r32g32b32a32_sfloat");
  std::vector<float> positions{-1, -1, 0.25, 1, 6, -2, 0.5, 2, -4, 12, 1, 4};
  std::vector<float> color(16, -1);
  std::vector<float> depth(4, -1);
  const sim::ImageShape shape = shape_of(settings);
  Bytes texels = texels_of(shape);
  const auto result = sim::amd::draw(vertex, fragment,
                                     {.width = 2,
                                      .height = 2,
                                      .scissor = {0, 0, 1, 1},
                                      .colors = {{settings.contains("dual") ? 1U : 0U, floats, buffer(0, color).bytes}},
                                      .depth = {{buffer(0, depth).bytes, sim::CompareOp::always}},
                                      .vertex_buffers = {{0, 16, buffer(0, positions).bytes}},
                                      .attributes = {{0, 0, floats}},
                                      .calls = {{}},
                                      .images = {{{}, shape, texels}},
                                      .samplers = {{{}, sampling_of(settings)}}});
  const std::string message = result ? "it ran to its end" : result.error().message;
  INFO(message);
  if (test.expectation.starts_with("stops:")) {
    CHECK((!result && matches(message, test.expectation.substr(6))));
    return;
  }
  CHECK(static_cast<bool>(result));
  const std::vector<std::string> expected = split(test.expectation, ' ');
  for (std::size_t i = 0; result && i < expected.size(); ++i) {
    const float value = i < 4 ? color[i] : depth[0];
    CHECK_THAT(settings.contains("bits") ? 1.0 * std::bit_cast<std::int32_t>(value) : value,
               Catch::Matchers::WithinAbs(std::stod(expected[i]), 0.002));
  }
  CHECK(std::count(color.begin() + 4, color.end(), -1.0F) == 12);
}

}  // namespace

TEST_CASE("one-pixel draws give the results and the stops of their case files") {
  for (const auto& [name, cases] : read_cases(".draws")) {
    const Variant variant{name};
    const amd::Target& target = *amd::find_target(variant.target);
    const object::CodeObject object = build_cases(variant, target, cases);
    const bool is_primitive = target.generation >= Generation::gfx10;
    const Bytes vertex =
        shader_file(object, variant, is_primitive ? "primitive" : "legacy", vertex_launch(is_primitive));
    const Bytes plain = shader_file(object, variant, "case0", fragment_launch({}));
    for (std::size_t i = 0; i < cases.size(); ++i) {
      INFO(fmt::format("{} on {}: {} => {}", cases[i].place, name, cases[i].program, cases[i].expectation));
      const Settings settings = settings_of(cases[i]);
      const std::string function = fmt::format("case{}", i);
      if (settings.contains("vertex")) {
        check_draw(cases[i], shader_file(object, variant, function, vertex_launch(settings.contains("ngg"))), plain);
      } else {
        check_draw(cases[i], vertex, shader_file(object, variant, function, fragment_launch(settings)));
      }
    }
  }
}

TEST_CASE("descriptors have the words that the manuals' tables give") {
  using namespace sim::amd::detail;
  const sim::ImageShape shape{sim::ImageType::d2_array, *sim::find_texel_format("b8g8r8a8_srgb"), {71, 33, 1}, 5, 3};
  const auto image = [&](const amd::Target& target) { return *describe_image(target, 0xab'1234'5678'00, shape); };
  CHECK(image(amd::gfx803) == Descriptor{0x12345678, 0x24a000ab, 0x00080046, 0xd0020f2e, 4, 0x00008000});
  CHECK(image(amd::gfx900) == Descriptor{0x12345678, 0x24a000ab, 0x00080046, 0xd0020f2e, 4, 0x20000000});
  CHECK(image(amd::gfx1030) == Descriptor{0x12345678, 0x882000ab, 0x80080011, 0xd0020f2e, 4, 0x20});
  CHECK(image(amd::gfx1100) == Descriptor{0x12345678, 0x842200ab, 0x00080011, 0xd0020f2e, 4});
  CHECK(image(amd::gfx1200) == Descriptor{0x12345678, 0x808420ab, 0x00080011, 0xd0010f2e, 4});

  using enum sim::AddressMode;
  const sim::Sampling sampling{.mag = sim::Filter::linear,
                               .mipmap = sim::Filter::linear,
                               .address = {mirrored_repeat, clamp_to_border, mirror_clamp_to_edge},
                               .border = sim::Border::opaque_white,
                               .bias = -1,
                               .min_lod = 0.5,
                               .max_lod = 3,
                               .compare = sim::CompareOp::greater};
  CHECK(describe_sampling(amd::gfx900, sampling) == Descriptor{0x40f1, 0x00300080, 0x08103f00, 0x80000000});
  CHECK(describe_sampling(amd::gfx1200, sampling) == Descriptor{0x40f1, 0x00600080, 0x08103f00, 0x80000000});
}

}  // namespace gpuir::testing
