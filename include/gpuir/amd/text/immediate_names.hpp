#pragma once

#include <array>
#include <span>
#include <string_view>

#include "gpuir/amd/target.hpp"

// LLVM's names for the parts of scalar immediates.
namespace gpuir::amd::detail::codec {

struct NamedNumber {
  std::string_view name;
  unsigned number;
  Generation since = Generation::gfx6;
  Generation through = Generation::gfx12;
  Feature feature = Feature::base;

  constexpr bool is_on(const Target& target) const {
    return target.generation >= since && target.generation <= through && target.has(feature);
  }
};

/// The first name for `number`; null if it has none.
constexpr const NamedNumber* find_number(std::span<const NamedNumber> names, unsigned number, const Target& target) {
  for (const NamedNumber& named : names) {
    if (named.number == number && named.is_on(target)) return &named;
  }
  return nullptr;
}

namespace names {
using enum Generation;

// clang-format off
inline constexpr auto hardware_registers = std::to_array<NamedNumber>({
    {"HW_REG_WAVE_MODE",              1,  gfx12},
    {"HW_REG_WAVE_STATUS",            2,  gfx12},
    {"HW_REG_WAVE_STATE_PRIV",        4,  gfx12},
    {"HW_REG_WAVE_GPR_ALLOC",         5,  gfx12},
    {"HW_REG_WAVE_LDS_ALLOC",         6,  gfx12},
    {"HW_REG_PERF_SNAPSHOT_DATA",     10, gfx12},
    {"HW_REG_PERF_SNAPSHOT_PC_LO",    11, gfx12},
    {"HW_REG_PERF_SNAPSHOT_PC_HI",    12, gfx12},
    {"HW_REG_PERF_SNAPSHOT_DATA1",    15, gfx12},
    {"HW_REG_PERF_SNAPSHOT_DATA2",    16, gfx12},
    {"HW_REG_WAVE_EXCP_FLAG_PRIV",    17, gfx12},
    {"HW_REG_WAVE_EXCP_FLAG_USER",    18, gfx12},
    {"HW_REG_WAVE_TRAP_CTRL",         19, gfx12},
    {"HW_REG_WAVE_SCRATCH_BASE_LO",   20, gfx12},
    {"HW_REG_WAVE_SCRATCH_BASE_HI",   21, gfx12},
    {"HW_REG_WAVE_HW_ID1",            23, gfx12},
    {"HW_REG_WAVE_HW_ID2",            24, gfx12},
    {"HW_REG_WAVE_SCHED_MODE",        26, gfx12},
    {"HW_REG_SHADER_CYCLES_LO",       29, gfx12},
    {"HW_REG_SHADER_CYCLES_HI",       30, gfx12},
    {"HW_REG_WAVE_DVGPR_ALLOC_LO",    31, gfx12},
    {"HW_REG_WAVE_DVGPR_ALLOC_HI",    32, gfx12},

    {"HW_REG_MODE",                   1},
    {"HW_REG_STATUS",                 2},
    {"HW_REG_TRAPSTS",                3,  gfx6,    gfx11_5},
    {"HW_REG_HW_ID",                  4,  gfx6,    gfx9},
    {"HW_REG_GPR_ALLOC",              5},
    {"HW_REG_LDS_ALLOC",              6},
    {"HW_REG_IB_STS",                 7},
    {"HW_REG_SH_MEM_BASES",           15, gfx9,    gfx11_5},
    {"HW_REG_TBA_LO",                 16, gfx9,    gfx10_3},
    {"HW_REG_TBA_HI",                 17, gfx9,    gfx10_3},
    {"HW_REG_TMA_LO",                 18, gfx9,    gfx10_3},
    {"HW_REG_TMA_HI",                 19, gfx9,    gfx10_3},
    {"HW_REG_PERF_SNAPSHOT_PC_LO",    18, gfx11,   gfx11_5},
    {"HW_REG_PERF_SNAPSHOT_PC_HI",    19, gfx11,   gfx11_5},
    {"HW_REG_FLAT_SCR_LO",            20, gfx10,   gfx11_5},
    {"HW_REG_FLAT_SCR_HI",            21, gfx10,   gfx11_5},
    {"HW_REG_XNACK_MASK",             22, gfx10,   gfx10},
    {"HW_REG_HW_ID1",                 23, gfx10},
    {"HW_REG_HW_ID2",                 24, gfx10},
    {"HW_REG_POPS_PACKER",            25, gfx10,   gfx10_3},
    {"HW_REG_PERF_SNAPSHOT_DATA",     27, gfx11,   gfx11_5},
    {"HW_REG_SHADER_CYCLES",          29, gfx10_3, gfx11_5},
    {"HW_REG_XCC_ID",                 20, gfx9,    gfx9, Feature::cdna3},
    {"HW_REG_SQ_PERF_SNAPSHOT_DATA",  21, gfx9,    gfx9, Feature::cdna3},
    {"HW_REG_SQ_PERF_SNAPSHOT_DATA1", 22, gfx9,    gfx9, Feature::cdna3},
    {"HW_REG_SQ_PERF_SNAPSHOT_PC_LO", 23, gfx9,    gfx9, Feature::cdna3},
    {"HW_REG_SQ_PERF_SNAPSHOT_PC_HI", 24, gfx9,    gfx9, Feature::cdna3},

    // Older spellings.
    {"HW_REG_HW_ID",                  23, gfx10,   gfx10_3},
    {"HW_REG_STATE_PRIV",             4,  gfx12},
    {"HW_REG_EXCP_FLAG_PRIV",         17, gfx12},
    {"HW_REG_EXCP_FLAG_USER",         18, gfx12},
    {"HW_REG_TRAP_CTRL",              19, gfx12},
    {"HW_REG_SCRATCH_BASE_LO",        20, gfx12},
    {"HW_REG_SCRATCH_BASE_HI",        21, gfx12},
    {"HW_REG_DVGPR_ALLOC_LO",         31, gfx12},
    {"HW_REG_DVGPR_ALLOC_HI",         32, gfx12},
});

inline constexpr auto messages = std::to_array<NamedNumber>({
    {"MSG_INTERRUPT",          1},
    {"MSG_GS",                 2,   gfx6,  gfx10_3},
    {"MSG_GS_DONE",            3,   gfx6,  gfx10_3},
    {"MSG_HS_TESSFACTOR",      2,   gfx11},
    {"MSG_DEALLOC_VGPRS",      3,   gfx11},
    {"MSG_SAVEWAVE",           4,   gfx8,  gfx10_3},
    {"MSG_STALL_WAVE_GEN",     5,   gfx9,  gfx11_5},
    {"MSG_HALT_WAVES",         6,   gfx9,  gfx11_5},
    {"MSG_ORDERED_PS_DONE",    7,   gfx9,  gfx10_3},
    {"MSG_EARLY_PRIM_DEALLOC", 8,   gfx9,  gfx10_3},
    {"MSG_GS_ALLOC_REQ",       9,   gfx9},
    {"MSG_GET_DOORBELL",       10,  gfx9,  gfx10_3},
    {"MSG_GET_DDID",           11,  gfx10, gfx10_3},
    {"MSG_SYSMSG",             15,  gfx6,  gfx10_3},
    {"MSG_RTN_GET_DOORBELL",   128, gfx11},
    {"MSG_RTN_GET_DDID",       129, gfx11},
    {"MSG_RTN_GET_TMA",        130, gfx11},
    {"MSG_RTN_GET_REALTIME",   131, gfx11},
    {"MSG_RTN_SAVE_WAVE",      132, gfx11},
    {"MSG_RTN_GET_TBA",        133, gfx11},
    {"MSG_RTN_GET_TBA_TO_PC",  134, gfx11},
    {"MSG_RTN_GET_SE_AID_ID",  135, gfx12},
});

inline constexpr auto gs_operations = std::to_array<NamedNumber>({
    {"GS_OP_NOP", 0}, {"GS_OP_CUT", 1}, {"GS_OP_EMIT", 2}, {"GS_OP_EMIT_CUT", 3},
});

inline constexpr auto system_operations = std::to_array<NamedNumber>({
    {"SYSMSG_OP_ECC_ERR_INTERRUPT", 1},
    {"SYSMSG_OP_REG_RD",            2},
    {"SYSMSG_OP_HOST_TRAP_ACK",     3, gfx6, gfx8},
    {"SYSMSG_OP_TTRACE_PC",         4},
});

inline constexpr auto versions = std::to_array<NamedNumber>({
    {"UC_VERSION_GFX7", 0}, {"UC_VERSION_GFX10", 4}, {"UC_VERSION_GFX11", 6}, {"UC_VERSION_GFX12", 9},
});
inline constexpr auto version_bits = std::to_array<NamedNumber>({
    {"UC_VERSION_W64_BIT", 0x2000}, {"UC_VERSION_W32_BIT", 0x4000}, {"UC_VERSION_MDP_BIT", 0x8000},
});
// clang-format on

inline constexpr std::array<std::string_view, 12> alu_dependencies{
    "NO_DEP",        "VALU_DEP_1",    "VALU_DEP_2",        "VALU_DEP_3",   "VALU_DEP_4",   "TRANS32_DEP_1",
    "TRANS32_DEP_2", "TRANS32_DEP_3", "FMA_ACCUM_CYCLE_1", "SALU_CYCLE_1", "SALU_CYCLE_2", "SALU_CYCLE_3"};
inline constexpr std::array<std::string_view, 6> alu_distances{"SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"};
inline constexpr std::array<std::string_view, 4> indexed_operands{"SRC0", "SRC1", "SRC2", "DST"};
inline constexpr std::array<std::string_view, 3> parameters{"p10", "p20", "p0"};
}  // namespace names

}  // namespace gpuir::amd::detail::codec
