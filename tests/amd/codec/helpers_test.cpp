// All of it is checked by compiling. The packed values are llvm-mc's.
#include <array>

#include "gpuir/amd/constants.hpp"
#include "gpuir/amd/controls/dpp.hpp"
#include "gpuir/amd/controls/hardware_registers.hpp"
#include "gpuir/amd/controls/messages.hpp"
#include "gpuir/amd/controls/waits.hpp"
#include "gpuir/core/bits.hpp"
#include "gpuir/core/text.hpp"

namespace gpuir::amd {

static_assert([] {
  std::array<std::uint32_t, 2> words{};
  const Bits across{39, 28};
  return !across.write(words, 4096) && !across.write(words, -1) && !across.write_signed(words, 2048) &&
         words == std::array<std::uint32_t, 2>{} && across.write_signed(words, -2047) &&
         words == std::array<std::uint32_t, 2>{0x10000000, 0x80} && across.read_signed(words) == -2047;
}());
static_assert(Bits{31, 0}.fits(UINT32_MAX) && Bits{31, 0}.fits_signed(INT32_MIN) && Bits{}.fits(0) && !Bits{}.fits(1));

static_assert(TextCursor{" 18446744073709551615"}.number() == UINT64_MAX &&
              !TextCursor{"18446744073709551616"}.number());
static_assert(!TextCursor{"08"}.number() && !TextCursor{"0x"}.number() && !TextCursor{"1f"}.number());

static_assert(pack(WaitCounts{.lgkm = 0}, Generation::gfx9) == 0xc07f &&
              pack(WaitCounts{.vm = 0}, Generation::gfx11) == 0x3f7);
static_assert(!pack(WaitCounts{.vm = 16}, Generation::gfx8) && !pack(WaitCounts{.lgkm = 16}, Generation::gfx9));
static_assert(unpack_wait_counts(0x4f71, Generation::gfx9) == WaitCounts{.vm = 17});
static_assert(pack(DependencyCounts{.va_vdst = 0}, Generation::gfx11) == 0x0f9f &&
              !pack(DependencyCounts{.va_vcc = 2}, Generation::gfx11));
static_assert(pack(PairedCounts{1, 2}) == 0x102 && !pack(PairedCounts{64, 0}));
static_assert(pack(HardwareRegisterField{hwreg::mode, 4, 4}) == 0x1901 && !pack(HardwareRegisterField{1, 0, 0}));
static_assert(pack(Message{message::gs, message::gs_emit, 1}, Generation::gfx9) == 0x122 &&
              !pack(Message{1, 1}, Generation::gfx11));
static_assert(dpp::quad_perm(0, 1, 2, 3) == 0xe4 && dpp::row_shl(0) == dpp::invalid &&
              dpp::quad_perm(4, 0, 0, 0) == dpp::invalid);

static_assert(inline_code(Operand::constant(0x3c00, 2), Type::f16, gfx900) == 242 &&
              !inline_code(Operand::constant(0x3c00, 2), Type::b16, gfx900));
static_assert(!is_inline_constant(Operand::constant(0x3e22f983), Type::f32, gfx700));
static_assert(!is_inline_constant(Operand::constant(0xffffffff, 8), Type::b64, gfx900));
static_assert(literal_word(*Operand::constant64(-100ULL), Type::i64) == 0xffffff9c &&
              !literal_word(*Operand::constant64(-100ULL), Type::b64));

}  // namespace gpuir::amd
