// A graphics driver's path: state where the shaders find their resources, compile a pair, and turn each description
// into the registers that launch it. The simulator stands in for the GPU.

#include <array>
#include <cstdint>
#include <cstdio>
#include <span>

#include "gpuir/passes/amd/compile.hpp"
#include "gpuir/sim/amd/simulator.hpp"
#include "gpuir/ssa/graphics_builder.hpp"

using namespace gpuir;

namespace {

constexpr std::uint32_t side = 4;
using Picture = std::array<std::uint8_t, std::size_t{side} * side * 4>;

// A driver would have these from SPIR-V, which `compile` takes too.
Result<ssa::Function> vertex_shader() {
  using namespace ssa;
  Builder b{Stage::vertex, "corner"};
  const Varyings io{b};
  for (unsigned axis = 0; axis < 2; ++axis) {
    const F32 place = io.input<F32>(location(0), axis);
    io.output(Slot::position, axis, place);
    io.output(location(0), axis, place * 0.5F + 0.5F);
  }
  return b.finish();
}

Result<ssa::Function> fragment_shader() {
  using namespace ssa;
  Builder b{Stage::fragment, "invert"};
  const Varyings io{b};
  const Images images{b};
  const auto picture = images.image<F32>({.set = 1, .binding = 3});
  const auto texel = picture.sample(images.sampler({.set = 1, .binding = 3}),
                                    {.at = {io.interpolate(location(0), 0), io.interpolate(location(0), 1)}});
  const F32 white = b.push_constant<F32>();
  for (unsigned i = 0; i < 4; ++i) io.output(location(0), i, white - texel[i]);
  return b.finish();
}

amd::DriverAbi vertex_abi(const amd::Target& target) {
  using Kind = amd::UserData::Kind;
  // A primitive shader has eight SGPRs of its own before those of the user.
  const std::uint32_t first = target.generation >= amd::Generation::gfx10 ? 8 : 0;
  amd::DriverAbi abi{
      .user_data = {{Kind::vertex_buffers, 0, first, 2}, {Kind::base_vertex, 0, first + 2}},
      .attributes = {{.data_format = amd::DataFormat::b8_8, .number_format = amd::NumberFormat::sscaled}}};
  if (target.generation >= amd::Generation::gfx11) abi.user_data.push_back({Kind::attribute_ring, 0, first + 4, 2});
  return abi;
}

// Each set has a table of its own, and the one push constant comes in an SGPR.
amd::DriverAbi fragment_abi() {
  using Kind = amd::DescriptorPlace::Kind;
  return {.user_data = {{amd::UserData::Kind::descriptors, 1, 0, 2}, {amd::UserData::Kind::push_constant, 0, 2}},
          .descriptors = {{.kind = Kind::image, .set = 1, .binding = 3, .table = 1, .offset = 192, .stride = 64},
                          {.kind = Kind::sampler, .set = 1, .binding = 3, .table = 1, .offset = 224, .stride = 64}},
          .color_formats = {amd::ExportFormat::fp16}};
}

Result<amd::Compiled> compile_for(const amd::Target& target, const Result<ssa::Function>& shader,
                                  const amd::DriverAbi& abi) {
  if (!shader) return shader.errors();
  return amd::compile(*shader, {.target = &target, .abi = abi});
}

void print_registers(const object::CompiledShader& vertex, const object::CompiledShader& fragment) {
  std::printf("%s\n", std::string{vertex.target->name}.c_str());
  for (const object::CompiledShader* const shader : {&vertex, &fragment}) {
    std::printf("  %s: upload %zu words; %u VGPRs, %u user SGPRs, %zu parameters\n", shader->name.c_str(),
                shader->code.size(), shader->vgprs, shader->launch.user_sgprs, shader->launch.parameters.size());
  }
  std::printf("  SPI_PS_INPUT_ENA %#x, SPI_SHADER_COL_FORMAT %#x, CB_SHADER_MASK %#x\n",
              fragment.launch.fragment_inputs, fragment.launch.color_formats, fragment.launch.color_masks);
}

Status draw(const amd::Target& target, Picture texels, Picture& pixels) {
  const Result<amd::Compiled> vertex = compile_for(target, vertex_shader(), vertex_abi(target));
  if (!vertex) return vertex.errors();
  const Result<amd::Compiled> fragment = compile_for(target, fragment_shader(), fragment_abi());
  if (!fragment) return fragment.errors();
  print_registers(*vertex->shader, *fragment->shader);

  std::array<std::uint8_t, 6> corners{0xff, 0xff, 3, 0xff, 0xff, 3};  // One triangle covers the target.
  const sim::Draw call{.width = side,
                       .height = side,
                       .colors = {{.bytes = pixels}},
                       .vertex_buffers = {{.stride = 2, .bytes = corners}},
                       .attributes = {{.format = *sim::find_texel_format("r8g8_sscaled")}},
                       .calls = {{}},
                       .images = {{{1, 3}, {.size = {side, side, 1}}, texels}},
                       .push = {0, 0, 0x80, 0x3f}};
  const auto drawn = sim::amd::draw(vertex->object, fragment->object, call);
  return drawn ? Status{} : drawn.errors();
}

}  // namespace

int main() {
  Picture texels{};
  for (std::size_t i = 0; i < texels.size(); ++i) texels[i] = static_cast<std::uint8_t>(4 * i);
  for (const amd::Target* const target : {&amd::gfx900, &amd::gfx1030, &amd::gfx1200}) {
    Picture pixels{};
    if (const Status status = draw(*target, texels, pixels); !status) {
      std::fputs(to_string(status.errors()).c_str(), stderr);
      return 1;
    }
    for (std::size_t i = 0; i < pixels.size(); ++i) {
      if (pixels[i] != 255 - texels[i]) return 1;
    }
  }
}
