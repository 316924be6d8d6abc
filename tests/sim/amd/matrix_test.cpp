#include <catch2/generators/catch_generators.hpp>
#include <random>
#include <sstream>

#include "gpuir/object/code_object.hpp"
#include "tests/sim/amd/objects.hpp"

namespace gpuir::testing {
namespace {

/// A kernel is named TYPE_SIZExDEPTHxBLOCKS.
void check_product(const Bytes& object, const std::string& kernel, unsigned lanes) {
  INFO(kernel);
  std::size_t size = 0;
  std::size_t depth = 0;
  std::size_t blocks = 0;
  char x = 0;
  std::istringstream{kernel.substr(kernel.find('_') + 1)} >> size >> x >> depth >> x >> blocks;

  // Whole numbers keep every sum exact, whatever its order.
  std::mt19937 random{1};
  const unsigned range = kernel.starts_with("half") ? 16 : 256;
  const auto matrices = [&](std::size_t count) {
    std::vector<float> values(count);
    for (float& value : values) value = static_cast<float>(random() % range) - static_cast<float>(range) / 2;
    return values;
  };
  std::vector<float> a = matrices(blocks * size * depth);
  for (std::size_t i = 0; i < a.size() && kernel.starts_with("sparse"); i += 2) a[i + random() % 2] = 0;
  std::vector<float> b = matrices(blocks * size * depth);
  std::vector<float> c = matrices(blocks * size * size);
  std::vector<float> expected = c;
  const bool broadcasts = kernel.starts_with("broadcast");
  for (std::size_t at = 0; at < c.size(); ++at) {
    const std::size_t block = at / size / size;
    for (std::size_t k = 0; k < depth; ++k) {
      expected[at] += a[((broadcasts ? block | 1U : block) * size + at / size % size) * depth + k] *
                      b[((broadcasts ? 1 : block) * depth + k) * size + at % size];
    }
  }
  must_run(object, {kernel, {1, 1, 1}, {{lanes, 1, 1}}, {buffer(0, a), buffer(1, b), buffer(2, c)}});
  CHECK((c == expected));
}

}  // namespace

TEST_CASE("MFMA and WMMA multiply matrices that are laid out as AMD describes") {
  const std::string name =
      GENERATE("gfx908", "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1100-wave64", "gfx1200", "gfx1200-wave64");
  INFO(name);
  const Variant variant{name};
  const Bytes object = compile_opencl(variant, "matrix.cl", "-DLANES=" + std::to_string(variant.lanes));
  const auto kernels = object::find_kernels(*object::read_code_object(object));
  REQUIRE(kernels->size() >= 3);
  for (const object::Kernel& kernel : *kernels) check_product(object, kernel.name, variant.lanes);
}

}  // namespace gpuir::testing
