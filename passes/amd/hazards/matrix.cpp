#include <charconv>

#include "gpuir/passes/amd/hazards/hazard.hpp"

namespace gpuir::amd::detail::flow {
namespace {

namespace r = registers;

bool only_cdna1(const Machine& m) { return m.target.has(Feature::cdna1) && !m.target.has(Feature::cdna2); }
bool from_cdna1(const Machine& m) { return m.target.has(Feature::cdna1); }
bool from_cdna2(const Machine& m) { return m.target.has(Feature::cdna2); }
bool only_cdna2(const Machine& m) { return from_cdna2(m) && !m.target.has(Feature::cdna3); }

/// The part of the matrix core that runs an MFMA instruction. Before CDNA3, all but the f64 ones count as XDL.
enum class Unit : std::uint8_t { xdl, sgemm, dgemm };

/// What the distances after an MFMA instruction depend on.
struct Timing {
  Unit unit = Unit::xdl;
  unsigned passes = 0;  ///< Of four cycles each.

  static Timing of(const Window& window) { return {static_cast<Unit>(window.detail >> 8U), window.detail & 0xffU}; }
  std::uint16_t detail() const { return static_cast<std::uint16_t>(static_cast<unsigned>(unit) << 8U | passes); }
};

bool is_dgemm(const Step& step) { return step.is(is::mfma) && step.name().starts_with("v_mfma_f64"); }

/// Names hold the shape as MxNxK after the type of the result, and end with the type of the factors.
Timing timing(const Step& step, const Target& target) {
  const std::string_view name = step.name();
  const bool is_16x16 = name.find("_16x16x") != std::string_view::npos;
  const bool is_32x32 = name.find("_32x32x") != std::string_view::npos;
  if (is_dgemm(step)) return {Unit::dgemm, !is_16x16 ? 4U : target.has(Feature::cdna4) ? 16U : 8U};
  const bool f32_factors = name.ends_with("f32") && !name.ends_with("xf32");
  Timing timing{f32_factors && target.has(Feature::cdna3) ? Unit::sgemm : Unit::xdl, is_32x32   ? 16U
                                                                                     : is_16x16 ? 8U
                                                                                                : 2U};
  if (timing.passes == 2 || timing.unit == Unit::sgemm || !target.has(Feature::cdna3)) return timing;

  // CDNA3 halved the passes of all but the shapes with several blocks, and of the 8-bit forms of the widest ones.
  unsigned depth = 0;
  const std::string_view shape_end = name.substr(name.find(is_32x32 ? "_32x32x" : "_16x16x") + 7);
  std::from_chars(shape_end.data(), shape_end.data() + shape_end.size(), depth);
  const bool has_blocks = depth <= 4 && !name.ends_with("xf32");
  const ValuFields& fields = step.fields().valu;
  const bool has_8_bit_factor = name.ends_with("f8f6f4") && (fields.cbsz < 2 || fields.blgp < 2);
  if (!has_blocks && !has_8_bit_factor) timing.passes /= 2;
  return timing;
}

void open_with_timing(Window proposed, const Use& first, Pipeline& pipeline) {
  proposed.detail = timing(first.step, first.machine.target).detail();
  pipeline.windows.add(proposed);
}

/// The matrix C that is added to the product. A sparse instruction adds to its own result.
bool is_addend(const Use& use) {
  return use.step.name().starts_with("v_smfmac") ? use.has_role(Role::previous) : use.is_operand(2);
}

/// A later MFMA result in the same registers takes the place of an earlier one.
bool is_superseded(const Window& window, const Use& use) {
  return use.step.is(is::mfma) && use.step.result() == window.registers;
}

/// Until any instruction may read the result as a factor or through the VALU.
unsigned result_latency(Timing first, const Target& target) {
  const bool cdna4 = target.has(Feature::cdna4);
  switch (first.unit) {
    case Unit::dgemm: return first.passes == 4 ? 6 : first.passes + 3;
    case Unit::sgemm: return first.passes + 2;
    default: return first.passes + 3 + (cdna4 && first.passes != 2 ? 1 : 0);
  }
}

unsigned mfma_read_distance(const Window& window, const Use& second) {
  const Target& target = second.machine.target;
  const Timing first = Timing::of(window);
  if (!is_addend(second)) return result_latency(first, target);

  const Timing next = timing(second.step, target);
  const bool cdna3 = target.has(Feature::cdna3);
  if (second.span() == window.registers) {  // The accumulator is forwarded.
    const auto is_small_dgemm = [](Timing timing) { return timing.unit == Unit::dgemm && timing.passes == 4; };
    if (is_small_dgemm(first) && is_small_dgemm(next)) return 4;
    return cdna3 && first.passes == 2 ? 2 : 0;
  }
  if (first.unit != Unit::xdl && next.unit == Unit::xdl) return 0;
  if (first.unit == Unit::dgemm) return first.passes == 4 ? 4 : first.passes + 1;
  if (first.unit == Unit::sgemm) return first.passes;
  if (!cdna3) return first.passes + (next.unit == Unit::dgemm ? 1 : 0);
  const bool is_slower = target.has(Feature::cdna4) && (next.unit == Unit::xdl || first.passes != 2);
  return first.passes + 1 + (is_slower ? 1 : 0);
}

unsigned other_use_distance(const Window& window, const Use& second) {
  const Timing first = Timing::of(window);
  if (first.unit == Unit::dgemm) {
    if (second.step.is_definition(second.slot)) return first.passes == 4 ? 6 : 11;
    if (!second.step.is(is::valu)) return first.passes == 4 ? 9 : 18;
  }
  return result_latency(first, second.machine.target);
}

unsigned cdna1_result_distance(const Window& window, const Use& second) {
  const unsigned passes = Timing::of(window).passes;
  if (second.step.is(is::accumulator_read)) return passes + 2;
  if (second.step.is(is::accumulator_write)) return passes - 1;
  if (second.step.is_definition(second.slot) || second.span() == window.registers) return 0;
  return is_addend(second) ? 2 : 4;
}

/// A chain of one dot-product opcode forwards its sum.
unsigned dot_distance(const Window& window, const Use& second) {
  const bool chains = second.step.opcode() == static_cast<Opcode>(window.detail) &&
                      (second.step.is_definition(second.slot) || second.is_operand(2));
  return chains ? 0 : 3;
}

/// Marks the windows that a step passes right after they were opened.
void mark_young_windows(std::uint8_t hazard, Pipeline& pipeline) {
  const AgedSet<Window> windows = pipeline.windows;
  for (Window window : windows) {
    if (window.hazard != hazard || window.age != 1) continue;
    window.detail = 1;
    pipeline.windows.add(window);
  }
}

unsigned two_if_marked(const Window& window, const Use&) { return window.detail != 0 ? 2 : 0; }

bool not_mfma(const Use& use) { return !use.step.is(is::mfma); }

constexpr Kinds accumulator_move = is::accumulator_read | is::accumulator_write;
constexpr Kinds memory = is::vmem | is::ds;

// clang-format off
constexpr Hazard matrix_rows[] = {  // NOLINT(modernize-avoid-c-arrays): the rows give the length.
    {.name = "MFMAReadExec", .problem = "uses the matrix core too soon after a VALU write to exec",
     .source = "LLVM checkMAIHazards", .affects = from_cdna1,
     .first = {is::valu, writes, r::exec},
     .second = {is::mfma | is::accumulator_write, no_slot, r::all,
                [](const Use& use) { return use.step.is(is::mfma) || only_cdna1(use.machine); }},
     .distance = 4},

    // CDNA1, whose matrix core works on AGPRs alone.
    {.name = "MFMAReadVALUDef", .problem = "takes a VGPR to the matrix core too soon after a VALU write",
     .source = "LLVM checkMAIHazards908", .affects = only_cdna1,
     .first = {is::valu, writes, r::vgprs}, .second = {is::mfma | is::accumulator_write, reads}, .distance = 2},

    {.name = "MFMAWriteAGPR", .problem = "uses an AGPR too soon after an MFMA write",
     .source = "LLVM checkMAIHazards908", .affects = only_cdna1,
     .first = {is::mfma, writes}, .second = {is::mfma | accumulator_move, touches, r::agprs}, .distance = 18,
     .needs = cdna1_result_distance, .open = open_with_timing},

    {.name = "AccVGPRWriteRead", .problem = "uses an AGPR too soon after v_accvgpr_write",
     .source = "LLVM checkMAIHazards908", .affects = only_cdna1,
     .first = {is::accumulator_write, writes}, .second = {is::mfma | accumulator_move, touches, r::agprs}, .distance = 3,
     .needs = [](const Window&, const Use& second) {
       if (!second.step.is(is::mfma)) return 3U;
       return second.step.is_definition(second.slot) ? 0U : is_addend(second) ? 1U : 3U;
     }},

    {.name = "MFMAReadSrcCAccVGPRWrite", .problem = "overwrites an AGPR that an MFMA has yet to read",
     .source = "LLVM checkMAIHazards908", .affects = only_cdna1,
     .first = {is::mfma, reads, r::agprs, is_addend}, .second = {is::accumulator_write, writes}, .distance = 13,
     .needs = [](const Window& window, const Use&) { return std::max(Timing::of(window).passes, 3U) - 3; },
     .open = open_with_timing},

    {.name = "AccVGPRReadLdSt", .problem = "takes a VGPR to memory too soon after v_accvgpr_read",
     .source = "LLVM checkMAILdStHazards", .affects = only_cdna1,
     .first = {is::accumulator_read, writes}, .second = {memory, reads}, .distance = 2},

    {.name = "VALUWriteAccVGPRLdSt", .problem = "takes a VGPR to memory with only an AGPR move since a VALU write",
     .source = "LLVM checkMAILdStHazards", .affects = only_cdna1,
     .first = {is::valu, writes, r::vgprs, [](const Use& use) { return !use.step.is(accumulator_move); }},
     .second = {memory, reads}, .distance = 2, .needs = two_if_marked,
     .observe = [](const Use&, std::uint8_t hazard, std::uint32_t, Pipeline& pipeline) {
       mark_young_windows(hazard, pipeline);
     },
     .observes = accumulator_move},

    // CDNA2 and later.
    {.name = "MFMAReadVALUDef", .problem = "takes a register to the matrix core too soon after a VALU write",
     .source = "LLVM checkMAIHazards90A", .affects = from_cdna2,
     .first = {is::valu, writes, r::all, [](const Use& use) { return !use.step.is(is::mfma | is::dot); }},
     .second = {is::mfma, reads}, .distance = 2},

    {.name = "MFMAWriteMFMARead", .problem = "reads the result of an MFMA too soon",
     .source = "LLVM checkMAIHazards90A", .affects = from_cdna2,
     .first = {is::mfma, writes}, .second = {is::mfma, reads}, .distance = 20,
     .needs = mfma_read_distance, .ends = is_superseded, .open = open_with_timing},

    {.name = "MFMAWriteVALUMemUse", .problem = "reads or overwrites the result of an MFMA too soon",
     .source = "LLVM checkMAIVALUHazards", .affects = from_cdna2,
     .first = {is::mfma, writes}, .second = {is::valu | memory | is::exp, touches, r::vector, not_mfma}, .distance = 20,
     .needs = other_use_distance, .ends = is_superseded, .open = open_with_timing},

    {.name = "MFMAReadSrcCWrite", .problem = "overwrites a register that an MFMA has yet to read",
     .source = "LLVM checkMAIVALUHazards", .affects = from_cdna2,
     .first = {is::mfma, reads, r::vector,
               [](const Use& use) { return is_addend(use) && timing(use.step, use.machine.target).unit == Unit::xdl; }},
     .second = {is::valu | memory, writes, r::vector, not_mfma}, .distance = 15,
     .needs = [](const Window& window, const Use&) { return Timing::of(window).passes - 1; },
     .open = open_with_timing},

    {.name = "DotWriteUse", .problem = "reads or overwrites the result of a dot product too soon",
     .source = "LLVM checkMAIVALUHazards", .affects = from_cdna2,
     .first = {is::dot, writes}, .second = {is::valu | memory | is::exp, touches, r::vector, not_mfma}, .distance = 3,
     .needs = dot_distance, .open = open_with_opcode},

    {.name = "DMFMAToFMA64", .problem = "uses the f64 multiplier too soon after an f64 MFMA",
     .source = "LLVM checkMAIVALUHazards", .affects = from_cdna2,
     .first = {is::mfma, no_slot, r::all, [](const Use& use) { return is_dgemm(use.step); }},
     .second = {is::fma64}, .distance = 2},

    {.name = "DMFMABetweenVALUWriteVMEMRead", .problem = "takes a register to memory with only an f64 MFMA since a VALU write",
     .source = "LLVM checkMAIVALUHazards", .affects = only_cdna2,
     .first = {is::valu, writes, r::vector}, .second = {memory, reads}, .distance = 2, .needs = two_if_marked,
     .observe = [](const Use& use, std::uint8_t hazard, std::uint32_t, Pipeline& pipeline) {
       if (is_dgemm(use.step)) mark_young_windows(hazard, pipeline);
     },
     .observes = is::mfma},
};
// clang-format on

}  // namespace

std::span<const Hazard> matrix_hazards() { return matrix_rows; }

}  // namespace gpuir::amd::detail::flow
