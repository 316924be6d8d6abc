#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>

#include "gpuir/amd/field_access.hpp"
#include "gpuir/amd/numbers.hpp"
#include "gpuir/core/machine_text/line.hpp"

// The words of machine IR text, which its printer and its parser share.
namespace gpuir::amd::detail::text {

using namespace gpuir::detail::machine_text;  // NOLINT(google-build-using-namespace): this is its AMD half.

inline constexpr auto form_names = words("base", "vop3", "sdwa", "dpp16", "dpp8", "vop3_dpp16", "vop3_dpp8");
inline constexpr auto promise_names = words("contract", "no_specials", "no_wrap", "read_only", "skippable", "flatten");
inline constexpr auto constant_size_names = words("b8", "b16", "b32", "b64");
inline constexpr auto omod_names = words("none", "mul2", "mul4", "div2");
inline constexpr auto select_names = words("byte0", "byte1", "byte2", "byte3", "word0", "word1", "dword");
inline constexpr auto unused_names = words("pad", "sext", "preserve");
inline constexpr auto scope_names = words("cu", "se", "device", "system");
inline constexpr auto dim_names = words("1d", "2d", "3d", "cube", "1d_array", "2d_array", "2d_msaa", "2d_msaa_array");

/// Empty for a field that holds a number or a flag.
constexpr Names value_names(Field field) {
  switch (field) {
    case Field::omod: return omod_names;
    case Field::dst_sel:
    case Field::src0_sel:
    case Field::src1_sel: return select_names;
    case Field::dst_unused: return unused_names;
    case Field::scope: return scope_names;
    case Field::dim: return dim_names;
    default: return {};
  }
}

/// The letter of each register file, in a class such as `v2` and in a register such as `v[4:5]`.
inline constexpr std::string_view file_letters = "sva";

struct NamedRegister {
  std::string_view name;
  Register first;
  unsigned dwords;
};

inline constexpr std::array<NamedRegister, 26> named_registers{{
    {"vcc_lo", reg::vcc, 1},
    {"vcc", reg::vcc, 2},
    {"vcc_hi", reg::vcc_hi, 1},
    {"exec_lo", reg::exec, 1},
    {"exec", reg::exec, 2},
    {"exec_hi", reg::exec_hi, 1},
    {"scc", reg::scc, 1},
    {"m0", reg::m0, 1},
    {"null", reg::null, 1},
    {"flat_scratch_lo", reg::flat_scratch, 1},
    {"flat_scratch", reg::flat_scratch, 2},
    {"flat_scratch_hi", reg::flat_scratch + 1, 1},
    {"xnack_mask_lo", reg::xnack_mask, 1},
    {"xnack_mask", reg::xnack_mask, 2},
    {"xnack_mask_hi", reg::xnack_mask + 1, 1},
    {"tba", reg::tba, 2},
    {"tma", reg::tma, 2},
    {"shared_base", reg::shared_base, 2},
    {"shared_limit", reg::shared_limit, 2},
    {"private_base", reg::private_base, 2},
    {"private_limit", reg::private_limit, 2},
    {"pops_exiting_wave_id", reg::pops_exiting_wave_id, 1},
    {"vccz", reg::vccz, 1},
    {"execz", reg::execz, 1},
    {"lds_direct", reg::lds_direct, 1},
    {"src_scc", reg::scc, 2},
}};

/// Registers that are named by a prefix and a number. `r` names any register by its index in the IR.
struct RegisterRange {
  std::string_view prefix;
  unsigned first, count;
};

inline constexpr std::array<RegisterRange, 5> register_ranges{{
    {"s", 0, reg::vcc.index()},
    {"ttmp", reg::ttmp(0).index(), 16},
    {"v", reg::vgpr(0).index(), Target::vgpr_count},
    {"a", reg::agpr(0).index(), Target::vgpr_count},
    {"r", 0, 1023},
}};

/// Null for a definition, for VOPD, and for an operand past the end of the signature.
constexpr const Slot* operand_slot(const Instruction& instruction, std::size_t index) {
  const Signature& own = signature(instruction.opcode);
  const std::size_t position = index - instruction.definition_count;
  return instruction.form != Form::vopd && position < own.operand_count ? &own.operand(position) : nullptr;
}

constexpr Type constant_type(const Instruction& instruction, std::size_t index) {
  const Slot* const slot = operand_slot(instruction, index);
  return slot == nullptr ? Type::b32 : slot->type;
}

}  // namespace gpuir::amd::detail::text
