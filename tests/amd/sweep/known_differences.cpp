#include "tests/amd/sweep/known_differences.hpp"

#include <fnmatch.h>

#include <array>
#include <string>

namespace gpuir::testing {
namespace {

/// The patterns are the shell's.
struct KnownDifference {
  Outcome::Kind kind;
  const char* line;     ///< The case, or our text for its words.
  const char* refusal;  ///< Part of the message of whoever refused.
  std::string_view reason;
};

constexpr std::string_view no_storage = "a flag or an aperture names no storage; llvm-mc encodes another register";
constexpr std::string_view cut_off = "llvm-mc cuts the number off";
constexpr std::string_view not_taken = "the opcode does not take this modifier or operand";
constexpr std::string_view dropped = "llvm-mc drops or replaces that part";
constexpr std::string_view narrow_class = "llvm-mc's register class leaves it out";
constexpr std::string_view unused_half = "the unused high half of a 16-bit literal differs";
constexpr std::string_view narrow_constant = "llvm-mc reads the constant as 16 bits, and gpuir as 32";
constexpr std::string_view no_variant = "llvm-mc lacks just this variant";

// clang-format off
constexpr auto known_differences = [] {
  using enum Outcome::Kind;
  return std::to_array<KnownDifference>({
      {only_llvm_accepts, "*",                  "this register is read-only",            no_storage},
      {only_llvm_accepts, "*",                  "a register that could also be written", no_storage},
      {only_llvm_accepts, "v_*mfma*",           "must be AGPRs",                         no_storage},
      {only_llvm_accepts, "v_*wmma*",           "must be a VGPR or an inline constant",  no_storage},
      {only_llvm_accepts, "s_*null*",           "a base cannot be null",                 "llvm-mc encodes the pair at m0"},
      {missing_opcode,    "*src_lds_direct*",   "",                                      "GFX11 has no lds_direct"},
      {missing_opcode,    "v_pk_*lit(*",        "",                                      "VOP3P has no literal before GFX10"},
      {only_llvm_accepts, "*",                  "zero-extended from 32 bits",            "the hardware zero-extends the literal"},
      {only_llvm_accepts, "*",                  "does not fit a 16-bit integer",         "the operand would read the low half of a single"},
      {only_llvm_accepts, "s_*",                "expected a register or a number",       cut_off},
      {only_llvm_accepts, "*",                  "does not fit a 16-bit float",           cut_off},
      {only_llvm_accepts, "v_cvt_*f8_e64*sext(*", "no _e64 form",                        not_taken},
      {only_llvm_accepts, "v_ldexp_f16*_dpp*",  "take sext",                             not_taken},
      {only_llvm_accepts, "scratch_*off*lds*",  "for the address",                       "the target has no scratch access without an address"},
      {only_llvm_accepts, "s_get_barrier_*",    "a result must be a register",           dropped},
      {only_llvm_accepts, "global_*lds*",       "cannot be exec",                        "llvm-mc refuses it in every other global access"},
      {only_llvm_accepts, "s_*",                "the immediate must be",                 cut_off},
      {only_llvm_accepts, "s_*",                "must be 0 to [13]",                     cut_off},
      {only_llvm_accepts, "*buffer_*",          "offset must be",                        cut_off},
      {only_llvm_accepts, "v_cvt_f64_*",        "no such DPP form",                      "the manuals give 64-bit results no DPP"},
      {only_llvm_accepts, "v_pk_fmac_f16*",     "inline float",                          "llvm-mc reads and prints it differently"},
      {only_llvm_accepts, "v_pk_fmac_f16*",     "",                                      not_taken},
      {only_llvm_accepts, "*_class_f16*",       "only floating-point sources",           not_taken},
      {only_llvm_accepts, "v_align*",           "takes no clamp",                        not_taken},
      {only_llvm_accepts, "v_*16[ _]*",         "takes no clamp",                        not_taken},
      {only_llvm_accepts, "v_interp*",          "neg but not abs",                       not_taken},
      {only_llvm_accepts, "v_s_*",              "must be a scalar register",             not_taken},
      {only_llvm_accepts, "*atomic*",           "takes no scc",                          dropped},
      {only_llvm_accepts, "buffer_atomic*",     "dlc",                                   dropped},
      {only_llvm_accepts, "buffer_* nt*",       "no such modifier",                      dropped},
      {only_llvm_accepts, "image_*",            "found 'off",                            dropped},
      {only_llvm_accepts, "exp *compr*",        "must be the same register",             dropped},
      {only_llvm_accepts, "*_dpp*",             "must be one 32-bit register",           dropped},
      {only_llvm_accepts, "v_fma_mix*",         "take no literal",                       dropped},
      {only_llvm_accepts, "v_dot4_f32_*",       "only floating-point sources",           dropped},
      {only_llvm_accepts, "scratch_*null*",     "for the address",                       "the words would mean something else"},

      {only_we_accept,    "ds_* gds *",         "not a valid operand",                   "llvm-mc wants its modifiers in order"},
      {only_we_accept,    "v_*0.15915494*",     "invalid operand",                       "llvm-mc lacks 1/(2 pi) in this bf16 operand"},
      {only_we_accept,    "global_atomic_* a*", "not valid for this GPU",                no_variant},
      {only_we_accept,    "scratch_*null*lds*", "invalid operand",                       no_variant},
      {only_we_accept,    "v_*_co_*u32 *",      "not valid for this GPU",                "llvm-mc needs _e64 here"},
      {only_we_accept,    "v_align*",           "not valid for this GPU",                "llvm-mc's true16 variant narrows the third source"},
      {only_we_accept,    "v_s_*",              "invalid operand",                       narrow_class},
      {only_we_accept,    "*lane_b32 m0*",      "invalid operand",                       narrow_class},
      {only_we_accept,    "s_cbranch_join s*",  "invalid operand",                       narrow_class},
      {only_we_accept,    "*ttmp*",             "unsupported register size",             narrow_class},
      {only_we_accept,    "v_*_f16*sext([-0-9]*", "",                                    "llvm-mc takes sext only on a register here"},
      {only_we_accept,    "v_cvt_pk_f32_*",     "not valid for this GPU",                narrow_constant},
      {only_we_accept,    "global_*], null*",   "invalid operand",                       "gpuir reads null as off, whose code it is"},
      {only_we_accept,    "*0.1591549430918*",  "llvm-mc warns",                         "llvm-mc works neg in and cuts the double off"},
      {only_we_accept,    "*buffer_*scc*",      "scc modifier",                          "llvm-mc takes the operand for the modifier"},
      {only_we_accept,    "v_fmac_f16*",        "op_sel operand conflicts",              "llvm-mc refuses what its own disassembler prints"},

      {other_words,       "s_*_f16 *lit(*",     "",                                      dropped},
      {other_words,       "s_atc_probe*",       "",                                      cut_off},
      {other_words,       "s_setreg_imm32*.*",  "",                                      "llvm-mc encodes a float as 0 here"},
      {other_words,       "v_*_co_*u32 *",      "",                                      "llvm-mc takes the longer form"},
      {other_words,       "*_f64 a\\[*sc1*",    "",                                      dropped},
      {other_words,       "v_*k_f16*-*",        "",                                      unused_half},
      {other_words,       "s_*_f16 *.*",        "",                                      "llvm-mc encodes the float in single precision"},
      {other_words,       "s_*_f16 *-*",        "",                                      unused_half},
      {other_words,       "scratch_*null*",     "",                                      "llvm-mc encodes null, and gpuir off"},
      {other_words,       "v_cvt_pk_f32_*",     "",                                      narrow_constant},
      {other_text,        "v_cvt_pk_f32_*",     "",                                      narrow_constant},
      {other_text,        "[sv]_*_f16*0x*",     "",                                      unused_half},
      {other_text,        "*lit(*",             "",                                      "only one of the two needs lit() for this literal"},
  });
}();
// clang-format on

}  // namespace

std::string_view reason_for(const Outcome& outcome) {
  const std::string& line = outcome.kind == Outcome::Kind::other_text ? outcome.ours : outcome.text;
  const std::string& refusal = outcome.kind == Outcome::Kind::only_we_accept ? outcome.theirs : outcome.ours;
  for (const KnownDifference& known : known_differences) {
    if (known.kind == outcome.kind && fnmatch(known.line, line.c_str(), 0) == 0 &&
        fnmatch(('*' + std::string{known.refusal} + '*').c_str(), refusal.c_str(), 0) == 0) {
      return known.reason;
    }
  }
  return {};
}

}  // namespace gpuir::testing
