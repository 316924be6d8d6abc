// Prints how many instructions a second the typed layers take: the best processor time of several runs over a mixed
// listing.

#include <algorithm>
#include <cstdio>
#include <ctime>

#include "gpuir/amd/assemble.hpp"
#include "gpuir/amd/builder.hpp"

namespace {

using namespace gpuir::amd;

constexpr unsigned instruction_count = 200'000;
constexpr unsigned per_round = 10;

bool assemble_listing() {
  Assembler<gfx1100> a;
  for (unsigned i = 0; i < instruction_count / per_round; ++i) {
    const V32 x = vgpr(i % 250);
    const V32 y = vgpr(i * 7 % 256);
    const S32 n = sgpr(i % 100);
    a.emit(s_add_u32, n, n, i);
    a.emit(s_load_b64, sgpr<2>(i % 50 * 2), s<4, 5>, offset(i % 1024 * 4));
    a.emit(v_mov_b32, x, n);
    a.emit(v_add_f32, x, 1.25F, y);
    a.emit(v_fma_f32, y, -x, abs(y), n, clamp);
    a.emit(v_cmp_lt_f32, vcc_lo, x, y);
    a.emit(v_cndmask_b32, x, x, y, vcc_lo);
    a.emit(global_load_b32, x, y, s<0, 1>, offset(i % 4096));
    a.emit(ds_store_b32, x, y, offset(i % 65536));
    a.emit(s_waitcnt, WaitCounts{.vm = i % 8});
  }
  return static_cast<bool>(a.finish());
}

void build(Program& program) {
  Builder<gfx1100> b{program};
  auto [x, y, n, base] = b.inputs<V32, V32, S32, S64>();
  for (unsigned i = 0; i < instruction_count / per_round; ++i) {
    n = b.emit(s_add_u32, n, i);
    base = b.emit(s_load_b64, base, offset(i % 1024 * 4));
    x = b.emit(v_mov_b32, n);
    x = b.emit(v_add_f32, 1.25F, x);
    y = b.emit(v_fma_f32, -x, abs(y), n, clamp);
    x = b.emit(v_cndmask_b32, x, y, b.emit(v_cmp_lt_f32, x, y));
    x = b.emit(global_load_b32, x, base, offset(i % 4096));
    b.emit(ds_store_b32, x, y, offset(i % 65536));
    b.emit(s_waitcnt, WaitCounts{.vm = i % 8});
  }
}

bool keeps_rules(const Program& program) {
  return std::ranges::none_of(program.blocks[0].instructions, [&](const Instruction* instruction) {
    return static_cast<bool>(check_rules(*instruction, program.target(), program.wave()));
  });
}

bool measure(const char* what, auto run) {
  double best = 1e9;
  for (int round = 0; round < 15; ++round) {
    const std::clock_t start = std::clock();
    if (!run()) return false;
    best = std::min(best, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  std::printf("%-40s %6.1f million instructions a second, %4.0f ns each\n", what, instruction_count / best / 1e6,
              best / instruction_count * 1e9);
  return true;
}

}  // namespace

int main() {
  Program built{gfx1100};
  build(built);
  const auto build_anew = [] {
    Program program{gfx1100};
    build(program);
    return program.blocks[0].instructions.size() > instruction_count;
  };
  const bool all_legal = measure("Assembler: build, check and encode", assemble_listing) &&
                         measure("Builder: build", build_anew) &&
                         measure("check_rules", [&] { return keeps_rules(built); }) &&
                         measure("validate", [&] { return static_cast<bool>(validate(built)); });
  if (!all_legal) std::fputs("the listing is illegal\n", stderr);
  return all_legal ? 0 : 1;
}
