#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

// What a driver must know to run a shader. Files store the values of these enums: add to them only at the end.
namespace gpuir::ir3 {

enum class ShaderKind : std::uint8_t { compute, vertex, fragment };

/// A value that is in registers when the shader starts or ends.
struct Port {
  enum class Kind : std::uint8_t {
    unknown,
    local_id,
    workgroup_id,
    attribute,  ///< At `location`.
    vertex_id,
    instance_id,
    barycentrics,  ///< With perspective, at the centre of the pixel.
    frag_coord,
    front_face,
    position,
    point_size,
    varying,  ///< At `location`.
    color,    ///< At `location`.
    depth,
    sample_mask,  ///< As an input, all the samples of the pixel that are covered.
    centroid_barycentrics,
    sample_barycentrics,
    linear_barycentrics,
    linear_centroid_barycentrics,
    linear_sample_barycentrics,
    sample_id,
    view_index,
    clip_distance,  ///< Four of them, from four times `location` on.
    cull_distance,  ///< Likewise.
    layer,
    viewport,
    primitive_id,
    point_coord,
    second_color,  ///< For dual-source blending.
    stencil,
  };

  Kind kind = Kind::unknown;
  std::uint32_t number = 0;  ///< Of the register of component x.
  bool half = false;
  std::uint32_t mask = 1;  ///< The components that are there.
  std::uint32_t location = 0;

  friend bool operator==(const Port&, const Port&) = default;
};

/// An input of a fragment shader, and where `bary.f`, `flat.b` and `ldlv` find its component x.
struct Varying {
  std::uint32_t location = 0;
  std::uint32_t packed_location = 0;
  std::uint32_t mask = 1;
  bool flat = false;
  Port::Kind source = Port::Kind::varying;  ///< The output of the vertex shader, or what the rasteriser makes.

  friend bool operator==(const Varying&, const Varying&) = default;
};

/// Consts that the driver fills for each launch.
struct ConstRange {
  enum class Kind : std::uint8_t {
    push_constants,
    group_count,  ///< x, y, z.
    base_group,   ///< x, y, z.
    local_size,   ///< x, y, z.
    wave_size,
    wave_size_log2,
    constant_data_address,  ///< Low word, high word.
    buffer_address,         ///< Of `Kernel::bindings[binding]`: low word, high word.
    buffer_size,            ///< Of `Kernel::bindings[binding]`, in bytes.
    base_instance,          ///< What `instance_id` leaves out.
    base_vertex,            ///< What `vertex_id` includes.
    draw_index,
  };

  Kind kind = Kind::push_constants;
  std::uint32_t first = 0;    ///< The number of the first const, which counts words.
  std::uint32_t words = 0;    ///< How many are filled.
  std::uint32_t skipped = 0;  ///< The words of the source that come before them.
  std::uint32_t binding = 0;

  friend bool operator==(const ConstRange&, const ConstRange&) = default;
};

/// A const that always has the same value.
struct Literal {
  std::uint32_t number = 0;
  std::uint32_t value = 0;

  friend bool operator==(const Literal&, const Literal&) = default;
};

/// A resource, or an array of them, and the descriptors by which the code reaches it.
struct Binding {
  enum class Kind : std::uint8_t { storage_buffer, uniform_buffer, storage_image, sampled_image, sampler };

  Kind kind = Kind::storage_buffer;
  std::uint32_t set = 0;
  std::uint32_t binding = 0;
  std::uint32_t array_size = 1;
  std::uint32_t base = 0;   ///< The code's `.base<N>`.
  std::uint32_t index = 0;  ///< Of the descriptor of its first element, in that base.

  friend bool operator==(const Binding&, const Binding&) = default;
};

struct Kernel {
  std::string name = "main";
  ShaderKind kind = ShaderKind::compute;
  std::array<std::uint32_t, 3> workgroup_size{};  ///< Zeros if any size will do.
  std::uint32_t wave_size = 64;                   ///< 64 or 128.
  std::uint32_t registers = 0;                    ///< Full vec4 registers for each fiber.
  std::uint32_t const_length = 0;                 ///< In vec4.
  std::uint32_t branch_stack = 0;
  std::uint32_t local_bytes = 0;
  std::uint32_t private_bytes = 0;  ///< For each fiber.
  std::uint32_t push_constant_bytes = 0;
  bool early_preamble = false;

  // Of a fragment shader.
  bool early_tests = false;          ///< The depth and stencil tests come before it.
  bool post_depth_coverage = false;  ///< The sample mask that it reads is that after those tests.
  bool per_sample = false;           ///< It runs once for each sample.
  bool whole_quads = false;          ///< Helper fibers must run.
  bool kills = false;
  bool writes_memory = false;

  std::vector<Port> inputs{};
  std::vector<Port> outputs{};
  std::vector<Varying> varyings{};
  std::vector<ConstRange> consts{};
  std::vector<Literal> literals{};
  /// With none, descriptor `i` of base `b` is binding `i` of set `b`.
  std::vector<Binding> bindings{};
  std::vector<std::uint8_t> constant_data{};

  friend bool operator==(const Kernel&, const Kernel&) = default;
};

}  // namespace gpuir::ir3
