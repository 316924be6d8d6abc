// gpuir's headers on their own, with no library to link:
//
//   g++ -std=c++20 -I include -I BOOST_INCLUDE_DIRECTORY examples/header_only.cpp

#include <array>
#include <cstdint>
#include <cstdio>

#include "gpuir/amd/assemble.hpp"
#include "gpuir/amd/builder.hpp"
#include "gpuir/amd/machine_text/print.hpp"

using namespace gpuir::amd;

namespace {

// Machine code made by the C++ compiler: each lane squares its float in the buffer at s[0:1], three times over.
constexpr auto square_thrice = assemble<gfx1100>([](auto& a) {
  a.emit(v_lshlrev_b32, v<0>, 2, v<0>);
  a.emit(global_load_b32, v<1>, v<0>, s<0, 1>);
  a.emit(s_mov_b32, s<2>, 3);
  a.emit(s_waitcnt, WaitCounts{.vm = 0});
  const Label again = a.label();
  a.bind(again);
  a.emit(v_mul_f32, v<1>, v<1>, v<1>);
  a.emit(s_sub_u32, s<2>, s<2>, 1);
  a.emit(s_cmp_lg_u32, s<2>, 0);
  a.emit(s_cbranch_scc1, again);
  a.emit(global_store_b32, v<0>, v<1>, s<0, 1>);
  a.emit(s_endpgm);
});
static_assert(square_thrice.size() == 12 && square_thrice.back() == 0xbfb00000);

// Virtual registers, for any target. Change an opcode to one that the target lacks, and this no longer compiles.
template <const Target& T>
bool print_saturated_sum() {
  Program program{T};
  Builder<T> b{program};
  auto [buffer, offset_in_bytes, x, y] = b.template inputs<S64, V32, V32, V32>();
  const V32 difference = b.emit(v_add_f32, x, -abs(y));  // The modifiers choose the VOP3 form.
  auto result = b.emit(v_fma_f32, difference, y, 0.5F);
  result->clamp = true;
  b.emit(global_store_b32, b.add(offset_in_bytes, 256), result, buffer);
  b.emit(s_endpgm);

  const gpuir::Status status = b.finish();
  std::puts((status ? to_machine_text(program) : to_string(status.errors())).c_str());
  return static_cast<bool>(status);
}

}  // namespace

int main() {
  for (const std::uint32_t word : square_thrice) std::printf("%08x ", word);
  std::puts("\n");
  return print_saturated_sum<gfx1100>() && print_saturated_sum<gfx900>() ? 0 : 1;
}
