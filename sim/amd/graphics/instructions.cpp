// Interpolation, parameter loads and exports. What they read and where they lead is up to the wave's `GraphicsStage`.
#include <algorithm>

#include "gpuir/amd/controls/exports.hpp"
#include "gpuir/sim/amd/machine/stage.hpp"
#include "gpuir/sim/amd/machine/step.hpp"

namespace gpuir::sim::amd::detail {
namespace {

// The places in a `Varying`, and in the lanes of a quad after a parameter load.
constexpr u8 p0 = 0;
constexpr u8 p10 = 1;
constexpr u8 p20 = 2;
constexpr u8 own_lane = 4;

const QuadVaryings& varyings_of(Wave& wave, const InterpFields& fields) {
  GraphicsStage& stage = stage_of(wave);
  return stage.varyings(static_cast<u32>(wave.defined(Scalar::at(reg::m0), "the parameters' place")), fields.attribute);
}

Bits64 read_varying(const QuadVaryings& quads, const InterpFields& fields, unsigned lane, unsigned place) {
  if (quads[lane / 4] == nullptr) return {0, ~0U};
  const Varying& varying = quads[lane / 4][4 * fields.attribute + fields.channel];
  return {varying.values[place], varying.undefined[place]};
}

/// A factor or the addend of an interpolation.
struct Term {
  Operand operand{};    ///< Unused for a term that comes from LDS.
  u8 place = own_lane;  ///< In LDS, or the lane of the quad.
  bool is_half = false;
  bool is_high = false;
};

/// Every interpolation is `a * b + c`.
class Interpolation {
 public:
  Interpolation(const Instruction& instruction, const Target& target)
      : fields_(instruction.fields.interp),
        result_(range_of(instruction.definition(0))),
        waits_(info(instruction.opcode).format == Format::vinterp) {
    using enum Opcode;
    const Opcode opcode = instruction.opcode;
    const auto operand = [&](unsigned index) { return instruction.operand(index); };
    const bool high = fields_.high;
    const auto selects = [&](unsigned index) { return bit(fields_.op_sel, index); };
    switch (opcode) {
      case v_interp_p1_f32: terms_ = {{{{}, p10}, {operand(0)}, {{}, p0}}}; break;
      case v_interp_p2_f32_gfx6: terms_ = {{{{}, p20}, {operand(0)}, {instruction.definition(0)}}}; break;
      case v_interp_p1ll_f16: terms_ = {{{{}, p10, true, high}, {operand(0)}, {{}, p0, true, high}}}; break;
      case v_interp_p1lv_f16:
        terms_ = {{{{}, p10, true, high}, {operand(0)}, {operand(1), own_lane, true, high}}};
        break;
      case v_interp_p10_f32: terms_ = {{{operand(0), p10}, {operand(1)}, {operand(2), p0}}}; break;
      case v_interp_p2_f32: terms_ = {{{operand(0), p20}, {operand(1)}, {operand(2)}}}; break;
      case v_interp_p10_f16_f32:
      case v_interp_p10_rtz_f16_f32:
        terms_ = {{{operand(0), p10, true, selects(0)}, {operand(1)}, {operand(2), p0, true, selects(2)}}};
        break;
      case v_interp_p2_f16_f32:
      case v_interp_p2_rtz_f16_f32: terms_ = {{{operand(0), p20, true, selects(0)}, {operand(1)}, {operand(2)}}}; break;
      default: terms_ = {{{{}, p20, true, high}, {operand(0)}, {operand(1)}}};
    }
    gives_half_ = terms_[0].is_half && terms_[0].place == p20;
    clears_high_ = opcode == v_interp_p2_legacy_f16 || target.generation < Generation::gfx9;
    truncates_ = opcode == v_interp_p10_rtz_f16_f32 || opcode == v_interp_p2_rtz_f16_f32;
    if (fields_.omod != Omod::none) unmodelled("omod on an interpolation");
    for (const Term& term : terms_) {
      if (term.operand.is_constant() || (term.operand.has_register() && term.operand.reg() < reg::vgpr(0)))
        unmodelled("a source that is no vector register here");
    }
  }

  void operator()(Wave& wave) const {
    const u64 lanes = wave.exec();
    if (waits_) wait(wave);
    const QuadVaryings* quads = waits_ ? nullptr : &varyings_of(wave, fields_);
    const Rounding rounding = truncates_ ? Rounding::toward_zero : wave.mode.rounding(!gives_half_);
    const RoundingScope scope{rounding};
    const unsigned shift = gives_half_ && bit(fields_.op_sel, 3) ? 16 : 0;
    Plane values{};
    Plane undefined{};
    bool is_defined = true;
    for_each_bit(lanes, [&](unsigned lane) {
      bool meets_undefined = false;
      const auto term = [&](unsigned index) { return read(wave, quads, terms_[index], lane, meets_undefined); };
      float sum = std::fma(term(0), term(1), term(2));
      if (fields_.clamp) sum = sum > 0 ? std::min(sum, 1.0F) : 0;
      if (!wave.mode.keeps_denormal_results(true)) sum = flush_denormal(sum);
      values[lane] = gives_half_ ? u32{to_half(sum, rounding)} << shift : std::bit_cast<u32>(sum);
      if (meets_undefined) undefined[lane] = gives_half_ ? 0xffffU << shift : ~0U;
      is_defined = is_defined && !meets_undefined;
    });
    wave.write_vector(result_.first, values, is_defined ? nullptr : &undefined, lanes,
                      gives_half_ && !clears_high_ ? 0xffffU << shift : ~0U);
  }

 private:
  void wait(Wave& wave) const {
    wave.counters.wait(Counter::exports, fields_.wait_exp);
    for (const Term& term : terms_) wave.require_free(range_of(term.operand), false);
    wave.require_free(result_, true);
  }

  float read(Wave& wave, const QuadVaryings* quads, const Term& term, unsigned lane, bool& meets_undefined) const {
    Bits64 bits;
    unsigned origin = Wave::from_vertex;
    if (term.operand.has_register()) {
      origin = term.operand.reg().index();
      const unsigned from = term.place == own_lane ? lane : (lane & ~3U) + term.place;
      bits = {wave.vector(origin).values[from], wave.vector(origin).undefined[from]};
    } else {
      bits = read_varying(*quads, fields_, lane, term.place);
    }
    if (term.is_half)
      bits = {field(bits.value, term.is_high ? 16 : 0, 16), field(bits.undefined, term.is_high ? 16 : 0, 16)};
    if (bits.undefined != 0) {
      meets_undefined = true;
      wave.blame(origin);
    }
    float value = term.is_half ? static_cast<float>(from_half(static_cast<u16>(bits.value)))
                               : std::bit_cast<float>(static_cast<u32>(bits.value));
    if (!wave.mode.keeps_denormal_inputs(true)) value = flush_denormal(value);
    if (term.operand.has(modifier::abs)) value = std::abs(value);
    return term.operand.has(modifier::neg) ? -value : value;
  }

  InterpFields fields_;
  RegisterRange result_;
  std::array<Term, 3> terms_;
  bool waits_;
  bool gives_half_ = false;
  bool clears_high_ = false;
  bool truncates_ = false;
};

/// Gives each lane the part of its varying that `places` names for its place in the quad, or 0 for `own_lane`.
void copy_varyings(Wave& wave, const InterpFields& fields, unsigned result, u64 lanes,
                   const std::array<u8, 4>& places) {
  const QuadVaryings& quads = varyings_of(wave, fields);
  Plane values{};
  Plane undefined{};
  u32 any_undefined = 0;
  for_each_bit(lanes, [&](unsigned lane) {
    if (places[lane % 4] == own_lane) return;
    const Bits64 bits = read_varying(quads, fields, lane, places[lane % 4]);
    values[lane] = static_cast<u32>(bits.value);
    any_undefined |= undefined[lane] = static_cast<u32>(bits.undefined);
  });
  wave.blame(Wave::from_vertex);
  wave.write_vector(result, values, any_undefined != 0 ? &undefined : nullptr, lanes);
}

Action prepare_parameter_move(const Instruction& instruction) {
  const InterpFields& fields = instruction.fields.interp;
  if (fields.clamp || fields.omod != Omod::none) unmodelled("modifiers on this move");
  const u32 selector = instruction.operand(0).bits();
  if (selector > 2) stop("the parameter is none of p10, p20 and p0");
  const u8 place = std::array{p10, p20, p0}[selector];
  return [=, result = range_of(instruction.definition(0))](Wave& wave) {
    copy_varyings(wave, fields, result.first, wave.exec(), {place, place, place, place});
  };
}

Action prepare_parameter_load(const Instruction& instruction) {
  return [fields = instruction.fields.interp, result = range_of(instruction.definition(0))](Wave& wave) {
    u64 quads = 0;
    for_each_bit(wave.exec(), [&](unsigned lane) { quads |= u64{15} << (lane & ~3U); });
    Counters::Tickets tickets{};
    tickets[static_cast<unsigned>(Counter::exports)] = wave.counters.issue_export(Path::parameter);
    wave.claim_result(result, tickets, Path::parameter);
    copy_varyings(wave, fields, result.first, quads, {p0, p10, p20, own_lane});
  };
}

Path path_of_export(unsigned target) {
  if (target >= export_target::param(0)) return Path::parameter;
  return target >= export_target::pos(0) && target <= export_target::pos(4) ? Path::position : Path::plain;
}

}  // namespace

Action prepare_interpolation(const Instruction& instruction, const Machine& machine) {
  const Opcode opcode = instruction.opcode;
  if (!info(opcode).has(flag::interpolation) || opcode == Opcode::lds_direct_load) return {};
  if (opcode == Opcode::v_interp_mov_f32) return prepare_parameter_move(instruction);
  if (opcode == Opcode::lds_param_load) return prepare_parameter_load(instruction);
  return Interpolation{instruction, machine.target};
}

Action prepare_export(const Instruction& instruction, const Machine& machine) {
  if (instruction.opcode != Opcode::exp) return {};
  Export exported{instruction.fields.exp};
  if (exported.fields.row) unmodelled("exports by rows");
  if (!export_target::exists(exported.fields.target, machine.target)) stop("the export's target does not exist");
  for (unsigned i = 0; i < 4; ++i) exported.registers[i] = range_of(instruction.operand(i)).first;
  return [=](Wave& wave) mutable {
    exported.lanes = wave.exec();
    stage_of(wave).accept(wave, exported);
    // The hardware reads `exec` and the data only when the export's turn comes.
    const Path path = path_of_export(exported.fields.target);
    Counters::Claim lock{
        {static_cast<u16>(reg::exec.index()), static_cast<u16>(wave.machine.lanes / 32)}, {}, wave.step, true, path};
    lock.tickets[static_cast<unsigned>(Counter::exports)] = wave.counters.issue_export(path);
    wave.counters.claim(lock);
    for (const u16 index : exported.registers) {
      lock.registers = {index, 1};
      if (index != 0) wave.counters.claim(lock);
    }
  };
}

}  // namespace gpuir::sim::amd::detail
