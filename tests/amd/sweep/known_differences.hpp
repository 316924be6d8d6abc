#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "tests/amd/sweep/compare.hpp"

// The differences that docs/assembly-syntax.md explains. They still count against the agreement; any other one fails
// the sweep.
namespace gpuir::testing {

struct KnownDifference {
  Outcome::Kind kind;
  std::string_view in_case;    ///< Part of the line, or of our text for the words.
  std::string_view in_reason;  ///< Part of the message of whoever refused.
  std::string_view also_in_case{};
};

// clang-format off
inline constexpr auto known_differences = [] {
  using enum Outcome::Kind;
  return std::to_array<KnownDifference>({
      // Condition flags and apertures where a register must be.
      {only_llvm_accepts, "",                 "this register is read-only"},
      {only_llvm_accepts, "",                 "a register that could also be written"},
      {only_llvm_accepts, "mfma",             "must be AGPRs"},
      {only_llvm_accepts, "wmma",             "must be a VGPR or an inline constant"},
      {only_llvm_accepts, "null",             "a base cannot be null"},
      {missing_opcode,    "src_lds_direct",   ""},
      // Numbers that do not fit.
      {only_llvm_accepts, "",                 "zero-extended from 32 bits"},
      {only_llvm_accepts, "",                 "does not fit a 16-bit integer"},
      {only_llvm_accepts, "s_",               "expected a register or a number"},
      {only_llvm_accepts, "s_",               "the immediate must be"},
      {only_llvm_accepts, "buffer_",          "offset must be"},
      // Forms and modifiers that mean nothing.
      {only_llvm_accepts, "v_cvt_f64_",       "no such DPP form"},
      {only_llvm_accepts, "v_pk_fmac_f16",    ""},
      {only_llvm_accepts, "_class_f16",       "only floating-point sources"},
      {only_llvm_accepts, "v_align",          "takes no clamp"},
      {only_llvm_accepts, "16 ",              "takes no clamp"},
      {only_llvm_accepts, "v_interp",         "neg but not abs"},
      {only_llvm_accepts, "v_s_",             "must be a scalar register"},
      {only_llvm_accepts, "atomic",           "takes no scc"},
      {only_llvm_accepts, "buffer_atomic",    "dlc"},
      {only_llvm_accepts, " nt",              "no such modifier"},
      {only_llvm_accepts, "image_",           "found 'off"},
      {only_llvm_accepts, "off, null",        "for the address"},
      {only_llvm_accepts, "compr",            "must be the same register"},
      {only_llvm_accepts, "_dpp",             "must be one 32-bit register"},
      {only_llvm_accepts, "v_fma_mix",        "take no literal"},
      {only_llvm_accepts, "v_dot4_f32_",      "only floating-point sources"},
      {only_llvm_accepts, "v_ldexp_f16",      "take sext"},
      // llvm-mc refuses what is legal.
      {only_we_accept,    " gds ",            "not a valid operand"},
      {only_we_accept,    "_e64 v",           "invalid operand", " row_"},
      {only_we_accept,    "0.15915494",       "invalid operand"},
      {only_we_accept,    "_NT_RETURN",       "scope and th combination"},
      {only_we_accept,    "global_atomic_",   "not valid for this GPU"},
      {only_we_accept,    "_co_u32",          "not valid for this GPU"},
      {only_we_accept,    "v_s_",             "invalid operand"},
      {only_we_accept,    "v_align",          "not valid for this GPU"},
      {only_we_accept,    "lane_b32 m0",      "invalid operand"},
      {only_we_accept,    "s_cbranch_join s", "invalid operand"},
      {only_we_accept,    "v_fmac_f16",       "op_sel operand conflicts"},
      {only_we_accept,    "ttmp",             "unsupported register size"},
      // llvm-mc drops a part, or takes a longer form.
      {other_words,       "lit(",             ""},
      {other_words,       "s_atc_probe",      ""},
      {other_words,       "s_setreg_imm32",   ""},
      {other_words,       "_co_u32",          ""},
      {other_words,       "_f64 a[",          ""},
      {other_words,       "k_f16",            ""},
      {other_words,       "off, null",        ""},
      {other_words,       "s_cmp_",           "", "."},
      {other_words,       "_f64 ",            "", "|"},
      {other_words,       "v_cvt_pk_f32_",    ""},
      // Text.
      {other_text,        "_f16 ",            "", "s_"},
      {other_text,        "s_endpgm",         ""},
      {other_text,        "s_waitcnt 0x",     ""},
      {other_text,        "s_sendmsg",        ""},
      {other_text,        "lit(",             ""},
  });
}();
// clang-format on

inline bool is_known(const Outcome& outcome) {
  const bool is_text = outcome.kind == Outcome::Kind::other_text;
  const std::string& line = is_text ? outcome.ours : outcome.text;
  const std::string& reason = outcome.kind == Outcome::Kind::only_we_accept ? outcome.theirs : outcome.ours;
  return std::ranges::any_of(known_differences, [&](const KnownDifference& known) {
    return known.kind == outcome.kind && line.find(known.in_case) != std::string::npos &&
           line.find(known.also_in_case) != std::string::npos && reason.find(known.in_reason) != std::string::npos;
  });
}

}  // namespace gpuir::testing
