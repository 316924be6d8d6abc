#include "gpuir/sim/amd/graphics/fragment_exports.hpp"

#include <fmt/format.h>

#include "gpuir/amd/controls/exports.hpp"

namespace gpuir::sim::amd::detail {
namespace {

constexpr unsigned depth_channel = 0;
constexpr unsigned mask_channel = 2;

bool is_packed(ExportFormat format) { return format >= ExportFormat::fp16 && format <= ExportFormat::sint16; }

/// The operand of an export that holds a channel, if the format has it.
std::optional<unsigned> operand_of(ExportFormat format, unsigned channel, Generation generation) {
  if (is_packed(format)) return generation >= Generation::gfx11 ? channel / 2 : channel;
  if (format == ExportFormat::ar32 && channel == 3) return generation >= Generation::gfx10 ? 1 : 3;
  const unsigned count = format == ExportFormat::abgr32 ? 4 : format == ExportFormat::gr32 ? 2 : 1;
  return channel < count ? std::optional{channel} : std::nullopt;
}

image::Component packed_component(ExportFormat format) {
  constexpr std::array numerics{Numeric::floating, Numeric::unorm, Numeric::snorm, Numeric::uint, Numeric::sint};
  return {0, 16, numerics[static_cast<unsigned>(format) - static_cast<unsigned>(ExportFormat::fp16)]};
}

}  // namespace

void FragmentExports::reset() {
  for (Output& output : outputs_) output.lanes = output.channels = 0;
  targets_ = 0;
  valid_.reset();
  is_done_ = false;
}

ExportFormat FragmentExports::format_of(unsigned output) const {
  return output == export_target::mrtz ? launch_.depth_format : launch_.color_format(output);
}

bool FragmentExports::has_formats() const {
  return launch_.color_formats != 0 || launch_.depth_format != ExportFormat::zero;
}

unsigned FragmentExports::wanted_channels(unsigned output) const {
  if (output == export_target::mrtz)
    return (launch_.writes_depth ? 1U << depth_channel : 0) | (launch_.writes_sample_mask ? 1U << mask_channel : 0);
  for (const ColorTarget& color : draw_.colors) {
    if (color.location == output)
      return field(launch_.color_masks, 4 * output, 4) & image::stored_channels(color.format);
  }
  return 0;
}

void FragmentExports::accept(Wave& wave, const Export& exported, u64 covered) {
  const unsigned target = exported.fields.target;
  const bool is_modern = target_.generation >= Generation::gfx11;
  const bool has_data = exported.registers != std::array<u16, 4>{};
  const u64 lanes = exported.lanes & covered;
  if (is_done_) stop("the export comes after the one with `done`");
  if (bit(targets_, target) && has_data) stop("the wave has already exported to this target");
  if (target == export_target::mrtz && targets_ != 0 && is_modern) stop("depth must be exported first");
  if (valid_ && *valid_ != lanes && target_.generation >= Generation::gfx12)
    stop("every export must have the same pixels in `exec`");
  if (has_data) targets_ |= u64{1} << target;
  if (exported.fields.valid_mask || is_modern) valid_ = lanes;
  is_done_ = exported.fields.done;

  const unsigned parity = target - export_target::dual_src_blend(0);
  const bool swaps_lanes = launch_.dual_source && is_modern;
  if (parity < 2 && swaps_lanes) {
    // The first export holds both sources of the even pixels, and the second those of the odd ones.
    for (const unsigned source : {0U, 1U})
      take(wave, exported, source, lanes & 0x5555'5555'5555'5555U << parity, source);
  } else if (target <= export_target::mrtz && (target == export_target::mrtz || !swaps_lanes || !has_data)) {
    // From GFX11 on, an empty export stands for a null one, and must go to a target that has a format if any has.
    if (has_data || (is_modern && has_formats())) take(wave, exported, target, lanes);
    outputs_[target].lanes |= lanes;
  } else if (target != export_target::null) {
    stop("this fragment shader cannot export to this target");
  }
}

void FragmentExports::take(Wave& wave, const Export& exported, unsigned output, u64 lanes,
                           std::optional<unsigned> source) {
  const ExportFormat format = format_of(output);
  if (format == ExportFormat::zero || format > ExportFormat::abgr32)
    stop("the shader's description has no format for this export");
  if (target_.generation < Generation::gfx11 && exported.fields.compressed != is_packed(format))
    stop("an export has `compr` if its format has 16 bits a channel, and only then");
  Output& into = outputs_[output];
  into.lanes |= lanes;
  for_each_bit(wanted_channels(output), [&](unsigned channel) {
    const std::optional<unsigned> operand = operand_of(format, channel, target_.generation);
    const unsigned index = operand ? exported.registers[*operand] : 0;
    if (index == 0) return;
    into.channels |= 1U << channel;
    const unsigned shift = is_packed(format) ? channel % 2 * 16 : 0;
    const u32 mask = is_packed(format) ? 0xffffU << shift : ~0U;
    for_each_bit(lanes, [&](unsigned lane) {
      const unsigned from = source ? (lane & ~1U) + *source : lane;
      const u32 bits = (wave.defined_vector(index, u64{1} << from, "the exported value", mask)[from] & mask) >> shift;
      into.values[lane][channel] = is_packed(format) ? packed_component(format).load(bits) : bits;
    });
  });
}

void FragmentExports::finish(u64 covered) {
  // From GFX10 on, a shader that has nothing to say need not export.
  if (targets_ == 0 && !valid_ && !has_formats() && !launch_.kills && target_.generation >= Generation::gfx10) {
    valid_ = covered;
    return;
  }
  if (!is_done_) stop("the wave ends without an export that has `done`");
  if (!valid_) stop("the wave ends without an export that has `vm`");
  if (const u64 killed = covered & ~*valid_; killed != 0 && !launch_.kills)
    stop("the pixel is left out of the exports, but the shader's description says that it kills none",
         std::countr_zero(killed));
  if (*valid_ != covered && !has_formats()) stop("the hardware ignores a kill unless some export has a format");
  for (unsigned output = 0; output < outputs_.size(); ++output) {
    if (const u64 missing = *valid_ & ~outputs_[output].lanes; missing != 0 && wanted_channels(output) != 0) {
      stop(fmt::format("the wave ends without exporting the pixel to {}",
                       output == export_target::mrtz ? "mrtz" : fmt::format("mrt{}", output)),
           std::countr_zero(missing));
    }
  }
  if (*valid_ != 0 && outputs_[export_target::mrtz].channels != wanted_channels(export_target::mrtz))
    stop("the export to mrtz lacks the depth or the sample mask that the shader's description states");
}

void FragmentExports::write(unsigned lane, const raster::Triangle& triangle, raster::Quad& quad) const {
  if (!bit(valid_.value_or(0), lane)) return;
  const unsigned pixel = lane % 4;
  const image::Texel& extra = outputs_[export_target::mrtz].values[lane];
  if (launch_.writes_sample_mask) quad.coverage[pixel] &= extra[mask_channel];
  if (!launch_.early_tests) {
    raster::test_depth(draw_, triangle, quad, pixel,
                       launch_.writes_depth ? std::optional{std::bit_cast<float>(extra[depth_channel])} : std::nullopt);
  }
  for (const ColorTarget& color : draw_.colors) {
    const Output& output = outputs_[color.location];
    raster::write_color(draw_, color, quad, pixel, output.values[lane], output.channels);
  }
}

}  // namespace gpuir::sim::amd::detail
