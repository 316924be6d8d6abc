// The execution modes of the entry point.
#include <algorithm>

#include "gpuir/passes/spirv/translator.hpp"
#include "gpuir/ssa/verify_types.hpp"

namespace gpuir::spirv::detail {

void Translator::apply_modes(Words entry) {
  bool has_size = workgroup_size_.has_value();
  std::vector<Words> fast_math_defaults;
  for (const std::uint32_t position : modes_) {
    const Words mode = module_.at(position);
    if (mode[1] != entry[2]) continue;
    apply_mode(mode);
    const auto which = static_cast<spv::ExecutionMode>(mode[2]);
    has_size |= which == spv::ExecutionMode::LocalSize || which == spv::ExecutionMode::LocalSizeId;
    if (which == spv::ExecutionMode::FPFastMathDefault) fast_math_defaults.push_back(mode);
  }
  apply_fast_math(fast_math_defaults);
  if (stage() != ssa::Stage::compute) return;
  if (!has_size) entry.fail("the entry point has no workgroup size");
  for (std::uint32_t axis = 0; workgroup_size_ && axis < 3; ++axis) {
    out_.function.interface.workgroup_size[axis] = out_[pool_[workgroup_size_->first + axis]].index;
  }
  if (ssa::detail::is_workgroup_size(out_.function.interface.workgroup_size)) return;
  const auto [x, y, z] = out_.function.interface.workgroup_size;
  entry.fail("a workgroup must have from 1 to {} invocations, not {} by {} by {}", ssa::limits::workgroup_size, x, y,
             z);
}

void Translator::apply_mode(Words in) {
  using enum spv::ExecutionMode;
  ssa::Interface& interface = out_.function.interface;
  const auto controls = [&]() -> ssa::FloatControls& {
    if (in[3] != 16 && in[3] != 32 && in[3] != 64) in.fail("there are no floats of {} bits", in[3]);
    return interface.float_controls[in[3] / 32];
  };
  switch (const auto mode = static_cast<spv::ExecutionMode>(in[2])) {
    case LocalSize: interface.workgroup_size = {in[3], in[4], in[5]}; return;
    case LocalSizeId:
      for (std::uint32_t axis = 0; axis < 3; ++axis) {
        interface.workgroup_size[axis] =
            static_cast<std::uint32_t>(std::min<std::uint64_t>(constant(in, 3 + axis), UINT32_MAX));
      }
      return;
    case DenormPreserve: controls().denormals = ssa::Denormals::preserve; return;
    case DenormFlushToZero: controls().denormals = ssa::Denormals::flush; return;
    case RoundingModeRTE: controls().rounding = ssa::Rounding::nearest_even; return;
    case RoundingModeRTZ: controls().rounding = ssa::Rounding::toward_zero; return;
    case SignedZeroInfNanPreserve: controls().preserve_specials = true; return;
    case FPFastMathDefault: return;  // See apply_fast_math.
    case EarlyFragmentTests: interface.fragment.early_tests = true; return;
    case PostDepthCoverage: interface.fragment.post_depth_coverage = true; return;
    case DepthGreater: interface.fragment.depth = ssa::DepthBound::greater; return;
    case DepthLess: interface.fragment.depth = ssa::DepthBound::less; return;
    case DepthUnchanged: interface.fragment.depth = ssa::DepthBound::unchanged; return;
    case OriginUpperLeft:
    // The outputs show these.
    case DepthReplacing:
    case StencilRefReplacingEXT:
    // Structured control flow always reconverges.
    case SubgroupUniformControlFlowKHR:
    case MaximallyReconvergesKHR: return;
    default: in.unsupported("the execution mode {} is not supported", name_of(mode));
  }
}

/// SSA has fewer switches than SPIR-V has flags, so a flag that is withheld anywhere is withheld more widely.
void Translator::apply_fast_math(std::span<const Words> defaults) {
  auto& controls = out_.function.interface.float_controls;
  for (ssa::FloatControls& each : controls) each.preserve_specials |= module_.has_strict_float_operation();
  if (defaults.empty()) return;
  std::array<FastMath, 3> allowed{};  // Once any type has a default, one that has none allows nothing.
  for (const Words in : defaults) {
    const TypeInfo& type = module_.type(in, 3);
    if (type.kind != Kind::real) in.fail("%{} must be a float type", in[3]);
    allowed[bits(type.scalar) / 32] = {constant(in, 4)};
  }
  for (const Type width : float_widths_) {
    const std::size_t i = bits(width) / 32;
    controls[i].preserve_specials |= !allowed[i].allows_rewriting();
    is_precise_ |= !allowed[i].allows_fusing();
  }
}

}  // namespace gpuir::spirv::detail
