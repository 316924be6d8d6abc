#include "gpuir/passes/amd/graphics/fragment_exports.hpp"

#include <algorithm>

#include "gpuir/amd/controls/exports.hpp"
#include "gpuir/passes/amd/isel/lanes.hpp"

namespace gpuir::amd::detail {
namespace {

using enum Opcode;
using ssa::Slot;

constexpr unsigned color_targets = 8;

bool has_valid_mask(const Target& target) { return export_target::exists(export_target::null, target); }

constexpr unsigned components_of(ExportFormat format) {
  switch (format) {
    case ExportFormat::zero: return 0;
    case ExportFormat::r32: return 0b0001;
    case ExportFormat::gr32: return 0b0011;
    case ExportFormat::ar32: return 0b1001;
    default: return 0b1111;
  }
}

class FragmentExports {
 public:
  FragmentExports(Selection& s, const Outputs& outputs, Shader& shader) : s_(s), outputs_(outputs), shader_(shader) {}

  std::vector<Export> run() {
    add_depth();
    shader_.dual_source = outputs_.declared(Slot::second_color) != nullptr;
    if (shader_.dual_source) {
      add_two_sources();
    } else {
      for (unsigned target = 0; target < color_targets; ++target)
        add_color(target, ssa::location(target), format_of(target));
    }
    // The hardware hangs if a target with no format comes before one that has a format.
    for (unsigned target = 0; target < color_targets && shader_.color_formats >> 4 * target != 0; ++target) {
      if (shader_.color_format(target) == ExportFormat::zero) set_format(target, ExportFormat::r32);
    }
    if (exports_.empty()) return {make_null_export(s_.target(), shader_)};
    exports_.back().fields.done = true;
    exports_.back().fields.valid_mask = has_valid_mask(s_.target());
    return std::move(exports_);
  }

 private:
  ExportFormat format_of(unsigned target) const {
    const std::vector<ExportFormat>& formats = s_.abi().color_formats;
    return target < formats.size() ? formats[target] : ExportFormat::abgr32;
  }
  void set_format(unsigned target, ExportFormat format) {
    shader_.color_formats |= static_cast<std::uint32_t>(format) << 4 * target;
  }

  void add_depth() {
    Channels channels{outputs_[Slot::depth][0], outputs_[Slot::stencil][0], outputs_[Slot::sample_mask][0]};
    shader_.writes_depth = !channels[0].is_none();
    shader_.writes_stencil = !channels[1].is_none();
    shader_.writes_sample_mask = !channels[2].is_none();
    if (std::ranges::all_of(channels, &Operand::is_none)) return;
    shader_.depth_format = shader_.writes_sample_mask ? ExportFormat::abgr32
                           : shader_.writes_stencil   ? ExportFormat::gr32
                                                      : ExportFormat::r32;
    // Some GFX6 chips look only at the first channel's enable.
    if (s_.target().generation == Generation::gfx6 && !shader_.writes_depth) channels[0] = Operand::constant(0);
    exports_.push_back(make_export(s_, {.target = export_target::mrtz}, channels));
  }

  Operand pack(ExportFormat format, Operand low, Operand high, bool are_halves) {
    if (low.is_none() && high.is_none()) return {};
    if (low.is_none()) low = Operand::constant(0);
    if (high.is_none()) high = Operand::constant(0);
    if (are_halves) return join_parts(s_, {low}, 2, {high}, 2).word;
    constexpr std::array opcodes{v_cvt_pk_rtz_f16_f32, v_cvt_pk_norm_u16_f32, v_cvt_pk_norm_i16_f32, v_cvt_pk_u16_u32,
                                 v_cvt_pk_i16_i32};
    return result(
        s_.valu(opcodes[static_cast<unsigned>(format) - static_cast<unsigned>(ExportFormat::fp16)], {low, high}));
  }

  /// False if there is nothing to export.
  bool add_color(unsigned target, Slot slot, ExportFormat format) {
    Channels channels = outputs_[slot];
    unsigned written = 0;
    for (unsigned i = 0; i < 4; ++i) {
      if ((components_of(format) >> i & 1) == 0) channels[i] = {};
      written |= channels[i].is_none() ? 0 : 1U << i;
    }
    if (written == 0) return false;
    set_format(target, format);
    shader_.color_masks |= written << 4 * target;

    const ssa::Varying& varying = *outputs_.declared(slot);
    const bool is_packed = format >= ExportFormat::fp16 && format <= ExportFormat::sint16;
    const bool is_normalised = format == ExportFormat::unorm16 || format == ExportFormat::snorm16;
    const bool keeps_halves = varying.type == ssa::Type::b16 && is_packed && !is_normalised;
    for (Operand& word : channels) {
      if (!word.is_none() && varying.type == ssa::Type::b16 && !keeps_halves) word = widen(s_, {word}, varying.numbers);
    }
    ExportFields fields{.target = export_target::mrt(target)};
    if (is_packed) {
      const Operand low = pack(format, channels[0], channels[1], keeps_halves);
      const Operand high = pack(format, channels[2], channels[3], keeps_halves);
      fields.compressed = has_valid_mask(s_.target());
      channels = fields.compressed ? Channels{low, low, high, high} : Channels{low, high};
    } else if (format == ExportFormat::ar32 && s_.target().generation >= Generation::gfx10) {
      std::swap(channels[1], channels[3]);
    }
    exports_.push_back(make_export(s_, fields, channels));
    return true;
  }

  void add_two_sources() {
    const ExportFormat format = format_of(0);
    if (format == ExportFormat::zero) return;
    for (unsigned source = 0; source < 2; ++source) {
      if (add_color(source, source == 0 ? ssa::location(0) : Slot::second_color, format)) continue;
      set_format(source, format);
      exports_.push_back({{.target = export_target::mrt(source)}});
    }
    if (exports_need_whole_quads(s_)) interleave(exports_[exports_.size() - 2], exports_.back());
  }

  // The first export takes both sources of each even lane's pixel, and the second those of the odd lane's.
  void interleave(Export& first, Export& second) {
    first.fields.target = export_target::dual_src_blend(0);
    second.fields.target = export_target::dual_src_blend(1);
    const Operand half = Operand::constant(0xaaaaaaaa);
    const Operand odd = s_.program.wave() == wave32 ? s_.in_sgpr(half) : s_.join(std::array{half, half});
    for (unsigned i = 0; i < 4; ++i) {
      Operand& a = first.channels[i];
      Operand& b = second.channels[i];
      if (a.is_none() && b.is_none()) continue;
      if (a.is_none()) a = b;
      if (b.is_none()) b = a;
      const Operand other_a = swizzle_lanes(s_, a, {.flip = 1});
      const Operand other_b = swizzle_lanes(s_, b, {.flip = 1});
      a = result(s_.valu(v_cndmask_b32, {a, other_b, odd}));
      b = result(s_.valu(v_cndmask_b32, {other_a, b, odd}));
    }
  }

  Selection& s_;
  const Outputs& outputs_;
  Shader& shader_;
  std::vector<Export> exports_;
};

}  // namespace

bool exports_need_whole_quads(const Selection& s) {
  return export_target::exists(export_target::dual_src_blend(0), s.target()) &&
         ssa::find_varying(s.function.interface.outputs, ssa::Slot::second_color) != nullptr;
}

std::vector<Export> make_fragment_exports(Selection& s, const Outputs& outputs, Shader& shader) {
  return FragmentExports{s, outputs, shader}.run();
}

Export make_null_export(const Target& target, Shader& shader) {
  // With no room for any export, the hardware would not look at which pixels survive.
  if (shader.color_formats == 0 && shader.depth_format == ExportFormat::zero)
    shader.color_formats = static_cast<std::uint32_t>(ExportFormat::r32);
  if (has_valid_mask(target)) return {{.target = export_target::null, .done = true, .valid_mask = true}};
  return {{.target = shader.color_formats != 0 ? export_target::mrt(0) : export_target::mrtz, .done = true}};
}

}  // namespace gpuir::amd::detail
