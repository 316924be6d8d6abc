// A matrix product scheduled by hand. The author chooses the order and the registers that matter; gpuir allocates the
// rest, and inserts the waits and the hazard cures.

#include <array>
#include <cstdint>
#include <cstdio>

#include "gpuir/amd/builder.hpp"
#include "gpuir/passes/amd/abi.hpp"
#include "gpuir/passes/amd/compile.hpp"
#include "gpuir/sim/amd/simulator.hpp"

using namespace gpuir;

namespace {

// One wave multiplies 16 rows of bytes by 16 columns of bytes, a tile of 16 along their depth at a time.
constexpr unsigned side = 16;
constexpr unsigned tiles = 4;
constexpr unsigned depth = tiles * side;
using Factor = std::array<std::uint8_t, std::size_t{side} * depth>;
using Product = std::array<std::uint32_t, std::size_t{side} * side>;

Status build_kernel(amd::Program& program) {
  using namespace amd;
  constexpr auto buffer = KernelArgument::Kind::buffer;
  program.kernel = {.name = "multiply",
                    .workgroup_size = {32, 1, 1},
                    .arguments = {{buffer, "rows", 0, 8}, {buffer, "columns", 8, 8}, {buffer, "product", 16, 8}}};
  Builder<gfx1100, wave32> b{program};
  const auto [arguments, lane] = b.inputs(sgpr<2>(kernel_inputs(program).arguments.index()), v<0>);
  const S64 rows = b.emit(s_load_b64, arguments, off, offset(0));
  const S64 columns = b.emit(s_load_b64, arguments, off, offset(8));
  const S64 product = b.emit(s_load_b64, arguments, off, offset(16));

  // Lanes i and 16 + i both hold row i and column i. Tiles take turns in v[8:15] and v[16:23].
  const V32 start = b.emit(v_mul_u32_u24, depth, b.emit(v_and_b32, side - 1, lane));
  const auto load = [&](unsigned tile) {
    const unsigned first = 8 + tile % 2 * 8;
    return std::array<V128, 2>{b.emit(global_load_b128, into(vgpr<4>(first)), start, rows, offset(tile * side)),
                               b.emit(global_load_b128, into(vgpr<4>(first + 4)), start, columns, offset(tile * side))};
  };

  // The next tile loads while this one is multiplied.
  std::array<V128, 2> next = load(0);
  V256 sum;
  for (unsigned tile = 0; tile < tiles; ++tile) {
    const auto [row, column] = next;
    if (tile + 1 < tiles) next = load(tile + 1);
    sum = tile == 0 ? V256{b.emit(v_wmma_i32_16x16x16_iu8, into(v<24, 31>), row, column, 0)}
                    : V256{b.emit(v_wmma_i32_16x16x16_iu8, into(v<24, 31>), row, column, sum)};
  }

  // Each register of the sum holds two rows of the product.
  const V32 place = b.emit(v_lshlrev_b32, 2, lane);
  for (int at = 0; const V32 two_rows : b.split(sum)) {
    b.emit(global_store_b32, place, two_rows, product, offset(at));
    at += 2 * side * 4;
  }
  b.emit(s_endpgm);
  return b.finish();
}

Status multiply(Factor& rows, Factor& columns, Product& product) {
  amd::Program program{amd::gfx1100, amd::wave32};
  if (Status status = build_kernel(program); !status) return status;
  const auto print_last = [](const amd::Snapshot& after) {
    if (after.pass == "encode") std::puts(after.text().c_str());
  };
  const Result<amd::Compiled> compiled =
      amd::compile(std::move(program), {.skip = {"optimize", "schedule", "reorder"}, .observer = print_last});
  if (!compiled) return compiled.errors();

  // The simulator stops if a register is read before its load was waited for.
  const std::span result{reinterpret_cast<std::uint8_t*>(product.data()), sizeof product};
  return sim::amd::run(compiled->object, {.buffers = {{{0, 0}, rows}, {{0, 1}, columns}, {{0, 2}, result}}}).errors();
}

}  // namespace

int main() {
  Factor rows;
  Factor columns;
  for (unsigned i = 0; i < rows.size(); ++i) {
    rows[i] = i * 7 % 251;
    columns[i] = i * 13 % 241;
  }
  Product product{};
  if (const Status status = multiply(rows, columns, product); !status) {
    std::fputs(to_string(status.errors()).c_str(), stderr);
    return 1;
  }
  for (unsigned i = 0; i < product.size(); ++i) {
    std::uint32_t expected = 0;
    for (unsigned k = 0; k < depth; ++k) expected += rows[i / side * depth + k] * columns[i % side * depth + k];
    if (product[i] != expected) return 1;
  }
}
