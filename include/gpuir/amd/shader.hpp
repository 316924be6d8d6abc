// What a driver and a shader agree on, in the hardware's terms. docs/graphics.md describes it.
#pragma once

#include <cstdint>
#include <vector>

#include "gpuir/amd/controls/buffer_formats.hpp"

namespace gpuir::amd {

/// The hardware stage that launches a shader. From GFX9 on, `hull` includes `local`, and `geometry` includes `export_`.
enum class ShaderStage : std::uint8_t {
  compute,
  vertex,  ///< The legacy vertex stage, before GFX11.
  ngg,     ///< The primitive shader, from GFX10 on.
  fragment,
  local,     ///< LS, before GFX9.
  hull,      ///< HS.
  export_,   ///< ES, before GFX9.
  geometry,  ///< The legacy GS, before GFX11.
};

/// A value that the driver puts in user SGPRs.
struct UserData {
  enum class Kind : std::uint8_t {
    // Pointers.
    descriptors,  ///< To descriptor table `index`.
    push_constants,
    vertex_buffers,    ///< To a buffer descriptor for each vertex binding, 16 bytes apart.
    attribute_ring,    ///< To the descriptor of the ring that takes a vertex's parameters from GFX11 on.
    sample_positions,  ///< To two floats for each sample: its place in the pixel, from 0 to 1.
    // Words.
    base_vertex,
    base_instance,
    draw_index,
    view_index,
    push_constant,    ///< Word `index` of the push constants.
    workgroup_count,  ///< Along axis `index`.
    // Always from s0 on, before GFX11: a descriptor of four words before GFX9, and then an address of two. `index` is
    // the SGPR in which the hardware gives the wave's offset; the compiler fills it in if it is 0.
    scratch,
  };

  Kind kind = Kind::descriptors;
  std::uint32_t index = 0;
  std::uint32_t sgpr = 0;
  std::uint32_t dwords = 1;  ///< A pointer of one word has `Shader::address_high` above it.

  friend bool operator==(const UserData&, const UserData&) = default;
};

/// Where the descriptors of one binding are. A combined image and sampler has one of each.
struct DescriptorPlace {
  /// An image's descriptor has 32 bytes, and the others 16.
  enum class Kind : std::uint8_t { buffer, texel_buffer, image, sampler };

  Kind kind = Kind::buffer;
  std::uint32_t set = 0;
  std::uint32_t binding = 0;
  std::uint32_t count = 1;   ///< The elements of its array.
  std::uint32_t table = 0;   ///< The `index` of the `UserData` that points to the table.
  std::uint32_t offset = 0;  ///< Of the first element, in bytes.
  std::uint32_t stride = 0;

  friend bool operator==(const DescriptorPlace&, const DescriptorPlace&) = default;
};

/// Where a vertex shader's input comes from. The stride is in the descriptor of its binding.
struct VertexAttribute {
  std::uint32_t location = 0;
  std::uint32_t binding = 0;
  std::uint32_t offset = 0;
  DataFormat data_format = DataFormat::invalid;  ///< If `invalid`, the descriptor's format and swizzle apply.
  NumberFormat number_format = NumberFormat::floating;
  bool bgra = false;  ///< The first and third components change places.
  bool per_instance = false;
  std::uint32_t divisor = 1;  ///< So many instances share an element; all do if it is 0.

  friend bool operator==(const VertexAttribute&, const VertexAttribute&) = default;
};

/// Four words that a vertex shader exports or a fragment shader reads. Its number is its position in its list.
struct Parameter {
  enum class Kind : std::uint8_t {
    location,        ///< Of number `index`.
    clip_distances,  ///< By `index`: clip distances 0 to 3 and 4 to 7, then cull distances likewise.
    layer,
    viewport_index,
    primitive_id,
    point_coord,
  };

  Kind kind = Kind::location;
  std::uint32_t index = 0;
  // As in SPI_PS_INPUT_CNTL.
  bool flat = false;
  bool per_vertex = false;  ///< The three vertices' values arrive as they are, not as differences.
  bool half = false;        ///< FP16_INTERP_MODE: the low half of each word is a 16-bit float.

  friend bool operator==(const Parameter&, const Parameter&) = default;
};

/// The values of SPI_SHADER_COL_FORMAT and SPI_SHADER_Z_FORMAT.
enum class ExportFormat : std::uint8_t { zero, r32, gr32, ar32, fp16, unorm16, snorm16, uint16, sint16, abgr32 };

/// The bits of SPI_PS_INPUT_ENA. What is enabled arrives in this order from v0 on.
enum class FragmentInput : std::uint8_t {
  perspective_sample,
  perspective_center,
  perspective_centroid,
  pull_model,
  linear_sample,
  linear_center,
  linear_centroid,
  line_stipple,
  x,
  y,
  z,
  w,
  front_face,
  ancillary,
  sample_coverage,
  fixed_position,
};

constexpr std::uint32_t mask_of(FragmentInput input) { return 1U << static_cast<unsigned>(input); }

constexpr unsigned vgprs_of(FragmentInput input) {
  return input == FragmentInput::pull_model ? 3 : input < FragmentInput::line_stipple ? 2 : 1;
}

/// The first VGPR of `input`, if those of the mask `enabled` arrive.
constexpr unsigned first_vgpr(FragmentInput input, std::uint32_t enabled) {
  unsigned vgpr = 0;
  for (unsigned i = 0; i < static_cast<unsigned>(input); ++i) {
    if ((enabled >> i & 1) != 0) vgpr += vgprs_of(static_cast<FragmentInput>(i));
  }
  return vgpr;
}

/// How to launch a shader, beside its registers, memory and float mode.
struct Shader {
  ShaderStage stage = ShaderStage::compute;
  /// The count of user SGPRs. They start at s0, or at s8 in a merged stage; the stage's own SGPRs follow otherwise.
  std::uint32_t user_sgprs = 0;
  std::uint32_t address_high = 0;
  std::uint32_t input_vgprs = 0;  ///< One more than the last VGPR that the code expects to be filled.
  std::vector<UserData> user_data{};
  std::vector<DescriptorPlace> descriptors{};
  std::vector<Parameter> parameters{};

  // Of a vertex shader. Its position exports are, with no gaps: the position; point size, shading rate, layer and
  // viewport if it writes any; four distances, of which those that clip come first; four more.
  std::vector<VertexAttribute> attributes{};
  std::uint32_t position_exports = 0;
  bool writes_point_size = false;
  bool writes_shading_rate = false;
  bool writes_layer = false;
  bool writes_viewport_index = false;
  std::uint32_t clip_distances = 0;
  std::uint32_t cull_distances = 0;

  // Of a fragment shader.
  std::uint32_t fragment_inputs = 0;  ///< SPI_PS_INPUT_ENA, and SPI_PS_INPUT_ADDR too.
  std::uint32_t color_formats = 0;    ///< SPI_SHADER_COL_FORMAT: an `ExportFormat` in four bits for each target.
  std::uint32_t color_masks = 0;      ///< CB_SHADER_MASK: the components written, in four bits for each target.
  ExportFormat depth_format = ExportFormat::zero;
  bool dual_source = false;  ///< Targets 0 and 1 are the two sources of one blend.
  bool writes_depth = false;
  std::uint32_t conservative_depth = 0;  ///< CONSERVATIVE_Z_EXPORT: 1 if depth only falls, 2 if it only rises.
  bool writes_stencil = false;
  bool writes_sample_mask = false;
  bool kills = false;
  bool writes_memory = false;
  bool early_tests = false;
  bool post_depth_coverage = false;
  bool per_sample = false;  ///< It must run for each sample, with x and y at the sample.

  constexpr ExportFormat color_format(unsigned target) const {
    return static_cast<ExportFormat>(color_formats >> 4 * target & 15);
  }

  friend bool operator==(const Shader&, const Shader&) = default;
};

/// Whether a stage starts with eight SGPRs of its own, and with no meaningful `exec`.
constexpr bool is_merged(ShaderStage stage, const Target& target) {
  return target.generation >= Generation::gfx9 &&
         (stage == ShaderStage::ngg || stage == ShaderStage::hull || stage == ShaderStage::geometry);
}

}  // namespace gpuir::amd
