// The scalar unit's integer operations. A row's function takes the instruction's operands in order, implicit ones too.
#include <algorithm>
#include <functional>
#include <utility>

#include "gpuir/sim/amd/machine/bitwise.hpp"
#include "gpuir/sim/amd/machine/step.hpp"

namespace gpuir::sim::amd::detail {
namespace {

using enum Opcode;

struct Outcome {
  u64 value = 0;
  bool scc = false;
  u64 exec = 0;  ///< For those that write `exec` beside their result.
};

using Sources = std::array<u64, 3>;

struct ScalarRow {
  Opcode opcode;
  Outcome (*compute)(const Sources&);
};

/// A plain result sets `scc`, if the opcode writes it, to whether the result is not zero.
template <class T>
Outcome outcome_of(T value) {
  if constexpr (std::is_same_v<T, Outcome>) {
    return value;
  } else {
    return {static_cast<u64>(value), value != 0};
  }
}

template <auto Function, class Result, class... Parameters>
constexpr ScalarRow make_row(Opcode opcode, Result (* /*signature*/)(Parameters...)) {
  return {opcode, [](const Sources& sources) {
            return [&]<std::size_t... I>(std::index_sequence<I...>) {
              return outcome_of(Function(static_cast<Parameters>(sources[I])...));
            }(std::index_sequence_for<Parameters...>{});
          }};
}

template <auto Function>
constexpr ScalarRow row(Opcode opcode) {
  return make_row<Function>(opcode, +Function);
}

Outcome with_carry(u64 exact) { return {exact, exact >> 32U != 0}; }
Outcome with_overflow(i64 exact) { return {static_cast<u32>(exact), exact != static_cast<i32>(exact)}; }

// clang-format off
template <class T> T not_both(T a, T b) { return ~(a & b); }
template <class T> T neither(T a, T b) { return ~(a | b); }
template <class T> T and_not0(T a, T b) { return ~a & b; }
template <class T> T and_not1(T a, T b) { return a & ~b; }
template <class T> T or_not0(T a, T b) { return ~a | b; }
template <class T> T or_not1(T a, T b) { return a | ~b; }
template <class T> T select(T a, T b, bool scc) { return scc ? a : b; }
template <class T> T move_if(T a, bool scc, T old) { return scc ? a : old; }
template <class T> T extract(T a, u32 b) { return field(a, b % bits_in<T>, field(b, 16, 7)); }
template <class T> T clear_bit(u32 a, T old) { return old & ~(T{1} << (a % bits_in<T>)); }
template <class T> T set_bit(u32 a, T old) { return old | T{1} << (a % bits_in<T>); }
template <class T, bool Value> bool bit_is(T a, u32 b) { return bit(a, b % bits_in<T>) == Value; }
template <class T> i32 count_ones(T a) { return std::popcount(a); }
template <class T> i32 count_zeros(T a) { return std::popcount(~a); }
template <class T> i32 first_zero(T a) { return trailing_zeros(~a); }
template <class T> Outcome least(T a, T b) { return {static_cast<u32>(std::min(a, b)), a < b}; }
template <class T> Outcome greatest(T a, T b) { return {static_cast<u32>(std::max(a, b)), a > b}; }
template <unsigned Shift> Outcome shift_add(u32 a, u32 b) { return with_carry((u64{a} << Shift) + b); }
template <unsigned A, unsigned B> u32 pack(u32 a, u32 b) { return field(a, A, 16) | field(b, B, 16) << 16U; }
template <class A, class B, class Relation> bool compare(A a, B b) { return Relation{}(a, A{b}); }
template <auto Combine> Outcome save_exec(u64 a, u64 exec) { const u64 r = Combine(a, exec); return {exec, r != 0, r}; }
template <auto Combine> Outcome write_exec(u64 a, u64 exec) { const u64 r = Combine(a, exec); return {r, r != 0, r}; }
// clang-format on

/// Gives each group of `From` bits that has any set `To` set bits.
template <class T, unsigned From, unsigned To>
u64 regroup(T a) {
  u64 result = 0;
  for (unsigned i = 0; i < bits_in<T> / From; ++i)
    result |= field(a, i * From, From) != 0 ? low_bits(To) << (i * To) : 0;
  return result;
}

u32 magnitude(u32 a) { return bit(a, 31) ? -a : a; }

using Eq = std::equal_to<>;
using Ne = std::not_equal_to<>;
using Gt = std::greater<>;
using Ge = std::greater_equal<>;
using Lt = std::less<>;
using Le = std::less_equal<>;

// clang-format off
constexpr auto rows = std::to_array<ScalarRow>({
    // Moves and selects.
    row<copy<u32>>(s_mov_b32),                     row<copy<u64>>(s_mov_b64),
    row<select<u32>>(s_cselect_b32),               row<select<u64>>(s_cselect_b64),
    row<move_if<u32>>(s_cmov_b32),                 row<move_if<u64>>(s_cmov_b64),
    row<copy<i16>>(s_movk_i32),
    row<[](i16 a, bool scc, i32 old) { return scc ? i32{a} : old; }>(s_cmovk_i32),
    row<copy<i8>>(s_sext_i32_i8),                  row<copy<i16>>(s_sext_i32_i16),
    row<pack<0, 0>>(s_pack_ll_b32_b16),            row<pack<0, 16>>(s_pack_lh_b32_b16),
    row<pack<16, 0>>(s_pack_hl_b32_b16),           row<pack<16, 16>>(s_pack_hh_b32_b16),

    // Arithmetic.
    row<shift_add<0>>(s_add_u32),
    row<shift_add<1>>(s_lshl1_add_u32),            row<shift_add<2>>(s_lshl2_add_u32),
    row<shift_add<3>>(s_lshl3_add_u32),            row<shift_add<4>>(s_lshl4_add_u32),
    row<[](u32 a, u32 b) { return with_carry(u64{a} - b); }>(s_sub_u32),
    row<[](u32 a, u32 b, bool scc) { return with_carry(u64{a} + b + scc); }>(s_addc_u32),
    row<[](u32 a, u32 b, bool scc) { return with_carry(u64{a} - b - scc); }>(s_subb_u32),
    row<[](i32 a, i32 b) { return with_overflow(i64{a} + b); }>(s_add_i32),
    row<[](i32 a, i32 b) { return with_overflow(i64{a} - b); }>(s_sub_i32),
    row<[](i16 a, i32 old) { return with_overflow(i64{old} + a); }>(s_addk_i32),
    row<[](i16 a, u32 old) { return old * static_cast<u32>(a); }>(s_mulk_i32),
    row<[](u32 a, u32 b) { return a * b; }>(s_mul_i32),
    row<high_product<u32>>(s_mul_hi_u32),          row<high_product<i32>>(s_mul_hi_i32),
    row<[](u64 a, u64 b) { return a + b; }>(s_add_nc_u64),
    row<[](u64 a, u64 b) { return a - b; }>(s_sub_nc_u64),
    row<[](u64 a, u64 b) { return a * b; }>(s_mul_u64),
    row<magnitude>(s_abs_i32),
    row<[](u32 a, u32 b) { return magnitude(a - b); }>(s_absdiff_i32),
    row<least<i32>>(s_min_i32),                    row<least<u32>>(s_min_u32),
    row<greatest<i32>>(s_max_i32),                 row<greatest<u32>>(s_max_u32),

    // Bits.
    row<invert<u32>>(s_not_b32),                   row<invert<u64>>(s_not_b64),
    row<both<u32>>(s_and_b32),                     row<both<u64>>(s_and_b64),
    row<either<u32>>(s_or_b32),                    row<either<u64>>(s_or_b64),
    row<differ<u32>>(s_xor_b32),                   row<differ<u64>>(s_xor_b64),
    row<not_both<u32>>(s_nand_b32),                row<not_both<u64>>(s_nand_b64),
    row<neither<u32>>(s_nor_b32),                  row<neither<u64>>(s_nor_b64),
    row<agree<u32>>(s_xnor_b32),                   row<agree<u64>>(s_xnor_b64),
    row<and_not1<u32>>(s_and_not1_b32),            row<and_not1<u64>>(s_and_not1_b64),
    row<or_not1<u32>>(s_or_not1_b32),              row<or_not1<u64>>(s_or_not1_b64),
    row<shift_left<u32>>(s_lshl_b32),              row<shift_left<u64>>(s_lshl_b64),
    row<shift_right<u32>>(s_lshr_b32),             row<shift_right<u64>>(s_lshr_b64),
    row<shift_right<i32>>(s_ashr_i32),             row<shift_right<i64>>(s_ashr_i64),
    row<make_mask<u32>>(s_bfm_b32),                row<make_mask<u64>>(s_bfm_b64),
    row<extract<u32>>(s_bfe_u32),                  row<extract<u64>>(s_bfe_u64),
    row<extract<i32>>(s_bfe_i32),                  row<extract<i64>>(s_bfe_i64),
    row<clear_bit<u32>>(s_bitset0_b32),            row<clear_bit<u64>>(s_bitset0_b64),
    row<set_bit<u32>>(s_bitset1_b32),              row<set_bit<u64>>(s_bitset1_b64),
    row<reverse_bits<u32>>(s_brev_b32),            row<reverse_bits<u64>>(s_brev_b64),
    row<count_zeros<u32>>(s_bcnt0_i32_b32),        row<count_zeros<u64>>(s_bcnt0_i32_b64),
    row<count_ones<u32>>(s_bcnt1_i32_b32),         row<count_ones<u64>>(s_bcnt1_i32_b64),
    row<first_zero<u32>>(s_ff0_i32_b32),           row<first_zero<u64>>(s_ff0_i32_b64),
    row<trailing_zeros<u32>>(s_ctz_i32_b32),       row<trailing_zeros<u64>>(s_ctz_i32_b64),
    row<leading_zeros<u32>>(s_clz_i32_u32),        row<leading_zeros<u64>>(s_clz_i32_u64),
    row<leading_signs<u32>>(s_cls_i32),            row<leading_signs<u64>>(s_cls_i32_i64),
    row<regroup<u32, 4, 4>>(s_wqm_b32),            row<regroup<u64, 4, 4>>(s_wqm_b64),
    row<regroup<u32, 4, 1>>(s_quadmask_b32),       row<regroup<u64, 4, 1>>(s_quadmask_b64),
    row<regroup<u32, 1, 2>>(s_bitreplicate_b64_b32),

    // The exec mask.
    row<save_exec<both<u32>>>(s_and_saveexec_b32),          row<save_exec<both<u64>>>(s_and_saveexec_b64),
    row<save_exec<either<u32>>>(s_or_saveexec_b32),         row<save_exec<either<u64>>>(s_or_saveexec_b64),
    row<save_exec<differ<u32>>>(s_xor_saveexec_b32),        row<save_exec<differ<u64>>>(s_xor_saveexec_b64),
    row<save_exec<not_both<u32>>>(s_nand_saveexec_b32),     row<save_exec<not_both<u64>>>(s_nand_saveexec_b64),
    row<save_exec<neither<u32>>>(s_nor_saveexec_b32),       row<save_exec<neither<u64>>>(s_nor_saveexec_b64),
    row<save_exec<agree<u32>>>(s_xnor_saveexec_b32),        row<save_exec<agree<u64>>>(s_xnor_saveexec_b64),
    row<save_exec<and_not0<u32>>>(s_and_not0_saveexec_b32), row<save_exec<and_not0<u64>>>(s_and_not0_saveexec_b64),
    row<save_exec<and_not1<u32>>>(s_and_not1_saveexec_b32), row<save_exec<and_not1<u64>>>(s_and_not1_saveexec_b64),
    row<save_exec<or_not0<u32>>>(s_or_not0_saveexec_b32),   row<save_exec<or_not0<u64>>>(s_or_not0_saveexec_b64),
    row<save_exec<or_not1<u32>>>(s_or_not1_saveexec_b32),   row<save_exec<or_not1<u64>>>(s_or_not1_saveexec_b64),
    row<write_exec<and_not0<u32>>>(s_and_not0_wrexec_b32),  row<write_exec<and_not0<u64>>>(s_and_not0_wrexec_b64),
    row<write_exec<and_not1<u32>>>(s_and_not1_wrexec_b32),  row<write_exec<and_not1<u64>>>(s_and_not1_wrexec_b64),

    // Compares.
    row<compare<i32, i32, Eq>>(s_cmp_eq_i32),      row<compare<u32, u32, Eq>>(s_cmp_eq_u32),
    row<compare<i32, i32, Ne>>(s_cmp_lg_i32),      row<compare<u32, u32, Ne>>(s_cmp_lg_u32),
    row<compare<i32, i32, Gt>>(s_cmp_gt_i32),      row<compare<u32, u32, Gt>>(s_cmp_gt_u32),
    row<compare<i32, i32, Ge>>(s_cmp_ge_i32),      row<compare<u32, u32, Ge>>(s_cmp_ge_u32),
    row<compare<i32, i32, Lt>>(s_cmp_lt_i32),      row<compare<u32, u32, Lt>>(s_cmp_lt_u32),
    row<compare<i32, i32, Le>>(s_cmp_le_i32),      row<compare<u32, u32, Le>>(s_cmp_le_u32),
    row<compare<u64, u64, Eq>>(s_cmp_eq_u64),      row<compare<u64, u64, Ne>>(s_cmp_lg_u64),
    row<compare<i32, i16, Eq>>(s_cmpk_eq_i32),     row<compare<u32, u16, Eq>>(s_cmpk_eq_u32),
    row<compare<i32, i16, Ne>>(s_cmpk_lg_i32),     row<compare<u32, u16, Ne>>(s_cmpk_lg_u32),
    row<compare<i32, i16, Gt>>(s_cmpk_gt_i32),     row<compare<u32, u16, Gt>>(s_cmpk_gt_u32),
    row<compare<i32, i16, Ge>>(s_cmpk_ge_i32),     row<compare<u32, u16, Ge>>(s_cmpk_ge_u32),
    row<compare<i32, i16, Lt>>(s_cmpk_lt_i32),     row<compare<u32, u16, Lt>>(s_cmpk_lt_u32),
    row<compare<i32, i16, Le>>(s_cmpk_le_i32),     row<compare<u32, u16, Le>>(s_cmpk_le_u32),
    row<bit_is<u32, false>>(s_bitcmp0_b32),        row<bit_is<u64, false>>(s_bitcmp0_b64),
    row<bit_is<u32, true>>(s_bitcmp1_b32),         row<bit_is<u64, true>>(s_bitcmp1_b64),
});
// clang-format on

class Operation {
 public:
  Operation(const Instruction& instruction, const ScalarRow& row)
      : row_(&row),
        source_count_(instruction.operand_count),
        is_compare_(name(instruction.opcode).starts_with("s_cmp")),
        repeats_source_(source_count_ > 1 && instruction.operand(0) == instruction.operand(1)) {
    for (unsigned i = 0; i < source_count_; ++i) sources_[i] = Scalar::of(instruction.operand(i));
    for (unsigned i = 0; i < instruction.definition_count; ++i) {
      const Fixed fixed = slot_of(instruction, i).fixed;
      (fixed == Fixed::scc ? scc_ : fixed == Fixed::exec ? exec_ : result_) = Scalar::of(instruction.definition(i));
    }
  }

  void operator()(Wave& wave) const {
    Sources values{};
    Sources shadows{};
    for (unsigned i = 0; i < source_count_; ++i) {
      const Bits64 bits = wave.read(sources_[i]);
      values[i] = bits.value;
      shadows[i] = bits.undefined;
    }
    const Outcome outcome = row_->compute(values);
    const Outcome undefined =
        (shadows[0] | shadows[1] | shadows[2]) != 0 ? find_undefined(values, shadows, outcome) : Outcome{};
    wave.write(result_, {outcome.value, undefined.value});
    wave.write(scc_, {outcome.scc, undefined.scc});
    wave.write(exec_, {outcome.exec, undefined.exec});
  }

 private:
  [[nodiscard]] Outcome find_undefined(const Sources& values, const Sources& shadows, const Outcome& outcome) const {
    // Probes would rarely hit the one value that makes a compare true.
    if (is_compare_ && !repeats_source_) return {.scc = true};
    Outcome undefined;
    for (unsigned probe = 0; probe < probe_count; ++probe) {
      Sources changed{};
      for (unsigned i = 0; i < source_count_; ++i)
        changed[i] = values[i] ^ ((values[i] ^ probe_pattern(probe, i == 1 && repeats_source_ ? 0 : i)) & shadows[i]);
      const Outcome other = row_->compute(changed);
      undefined = {undefined.value | (other.value ^ outcome.value), undefined.scc || other.scc != outcome.scc,
                   undefined.exec | (other.exec ^ outcome.exec)};
    }
    // Likewise for the one that makes a result zero.
    undefined.scc = undefined.scc || (undefined.value != 0 && (outcome.value & ~undefined.value) == 0 &&
                                      exec_.kind != Scalar::Kind::stored);
    return undefined;
  }

  const ScalarRow* row_;
  unsigned source_count_;
  bool is_compare_;
  bool repeats_source_;  // As in `s_xor_b32 s0, s0, s0`, whose result is defined.
  std::array<Scalar, 3> sources_{};
  Scalar result_, scc_, exec_;
};

/// Adds the bits `part` of `m0` to the number of a register.
Scalar displaced(Wave& wave, Scalar named, u64 part, bool writing) {
  if (part == 0) return named;
  const u64 distance = (wave.defined(Scalar::at(reg::m0), "the register index") & part) >> std::countr_zero(part);
  if (named.index + distance >= reg::vcc.index()) stop("the register index in m0 leads beyond the register file");
  named.index = static_cast<u16>(named.index + distance);
  const RegisterRange range{named.index, static_cast<u16>(named.wide ? 2 : 1)};
  wave.machine.require_allocated(range);
  wave.require_free(range, writing);
  if (writing) wave.result_displacement = static_cast<unsigned>(distance);
  return named;
}

Action relative_move(const Instruction& instruction, u32 source_part, u32 result_part) {
  return [=, source = Scalar::of(instruction.operand(0)), result = Scalar::of(instruction.definition(0))](Wave& wave) {
    const Scalar destination = displaced(wave, result, result_part, true);
    wave.write(destination, wave.read(displaced(wave, source, source_part, false)));
  };
}

}  // namespace

Action prepare_scalar_alu(const Instruction& instruction, const Machine& /*machine*/) {
  const Opcode opcode = instruction.opcode;
  if (opcode == s_movrels_b32 || opcode == s_movrels_b64) return relative_move(instruction, ~0U, 0);
  if (opcode == s_movreld_b32 || opcode == s_movreld_b64) return relative_move(instruction, 0, ~0U);
  if (opcode == s_movrelsd_2_b32) return relative_move(instruction, 0x3ff, 0x3ff0000);
  const auto* found =
      std::find_if(rows.begin(), rows.end(), [&](const ScalarRow& known) { return known.opcode == opcode; });
  if (found == rows.end()) return {};
  return Operation{instruction, *found};
}

}  // namespace gpuir::sim::amd::detail
