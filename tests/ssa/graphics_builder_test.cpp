#include "gpuir/ssa/graphics_builder.hpp"

#include <catch2/catch_test_macros.hpp>

#include "gpuir/ssa/driver_builder.hpp"
#include "gpuir/ssa/print.hpp"

namespace gpuir::ssa {
namespace {

void check_has_lines(const Builder& builder, std::initializer_list<std::string_view> lines) {
  const Result<Function> function = builder.finish();
  const std::string text = function ? print(*function) : to_string(function.errors());
  for (const std::string_view line : lines) {
    INFO(text << "\nlacks " << line);
    CHECK(text.find(line) != std::string::npos);
  }
}

TEST_CASE("a fragment shader declares what it uses") {
  Builder b{Stage::fragment, "tint"};
  const Varyings io{b};
  const Images images{b};
  const auto pictures = images.image<F32>({.array_size = 2});
  const auto sampler = images.sampler({.binding = 1});
  const F32 u = io.interpolate(location(3), 1, Interpolation::linear, Sampling::sample);
  const F32 v = io.interpolate(location(1), 0, Interpolation::smooth, io.weights_at(Interpolation::smooth, 0.25, 0));
  const auto texel = pictures[io.input<U32>(location(2), 0)].sample(sampler, {.at = {u, v}, .bias = u, .sparse = true});
  b.if_(io.is_helper() | !texel.resident, [&] { io.discard(); });
  io.output(location(0), 3, io.sample_position(0, pictures.levels()));
  io.output(location(0), 3,
            texel[0] + pictures.gather(sampler, 2, {.at = {u, v}})[3] + pictures.lod(sampler, {u, v})[1]);
  io.output(Slot::depth, 0, io.input_at_vertex<F32>(location(4), 0, 2));
  check_has_lines(
      b, {"stage fragment per_sample\n", "input location=1 b32 float x\ninput location=2 b32 unsigned x flat\n",
          "input location=3 b32 float y linear\n", "output location=0 b32 float w\n", "image_sample b32x5",
          "image=0 sampler=0 xyzw bias sparse\n", "image=0 sampler=0 z\n", "demote true\n    break @0\n",
          " depth component=0\n"});
}

TEST_CASE("storage images are written and queried") {
  Builder b{"fill", {8, 8, 1}};
  const auto counts = Images{b}.image<U32>({.layered = true, .storage = true});
  const Lookup<U32> here{.at = {b.global_id(0), b.global_id(1)}, .layer = counts.size(2) - 1};
  counts.store(here, {counts.load(here)[1], 7});
  counts.compare_swap(here, counts.atomic(Combine::add, here, 1), 9);
  check_has_lines(b, {"2d unsigned layered storage\n", "image_size b32 0 image=0 z\n", "construct b32x2",
                      ", 1 image=0 add\n", ", 9, %"});
}

TEST_CASE("a lookup that does not suit its image is an error") {
  const auto error = [](Image image, auto lookup) {
    Builder b{"wrong", {1, 1, 1}};
    Images{b}.image<F32>(std::move(image)).load(lookup(b.local_id(0)));
    return b.finish().error().message;
  };
  const auto plane = [](U32 x) { return Lookup<U32>{.at = {x, x}}; };
  CHECK(error({.dimension = Dimension::d1}, plane) == "the image has no such coordinate or layer");
  CHECK(error({.layered = true}, plane).starts_with("an operand was never given a value"));
  CHECK(error({.multisampled = true}, plane).ends_with("its image is multisampled"));
}

TEST_CASE("a driver builds the hardware's operations") {
  Builder b{Stage::driver, "geometry"};
  const Driver driver{b};
  const U32 info = driver.input_sgpr(3);
  const RingAddress address{.descriptor = {info, info, info, info}, .index = driver.patch_id(), .bytes = 8};
  driver.ring_store(address, driver.ring_load<2>(address));
  const F32 u = driver.tess_u();
  const U32 hit = driver.intersect_ray(address.descriptor, b.constant<U64>(8), {u, {u, u, u}, {u, u, u}, {u, u, u}})[3];
  driver.allocate_outputs(info, 1);
  b.if_(driver.lanes_below(info), [&] { driver.export_(20, {U32{}, driver.mbcnt(-1, hit)}, true); });
  driver.emit_vertex(info, 2);
  check_has_lines(b,
                  {"stage driver\n", ", 0, 0 indexed offset=8\n", "target=20 y done\n", "emit_vertex %0 number=2\n"});
}

}  // namespace
}  // namespace gpuir::ssa
