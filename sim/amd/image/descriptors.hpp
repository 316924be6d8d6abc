#pragma once

#include <optional>

#include "gpuir/amd/controls/buffer_formats.hpp"
#include "gpuir/sim/amd/machine/counters.hpp"
#include "gpuir/sim/amd/machine/wave.hpp"
#include "gpuir/sim/image/view.hpp"

// Descriptors in each generation's bits: written as a driver would, and read as the texture unit does.
namespace gpuir::sim::amd::detail {

/// Those of buffers and samplers use the first four words.
using Descriptor = std::array<u32, 8>;

/// A buffer of bytes, with a range check.
Descriptor describe_bytes(const Target& target, u64 address, u32 size);
/// A buffer of `count` elements. Nothing if buffers cannot have the format.
std::optional<Descriptor> describe_elements(const Target& target, u64 address, const TexelFormat& format, u32 stride,
                                            u32 count);
/// Nothing if images cannot have the format.
std::optional<Descriptor> describe_image(const Target& target, u64 address, const ImageShape& shape);
Descriptor describe_sampling(const Target& target, const Sampling& sampling);

/// Nothing if buffers cannot have the format. Its order of channels is left out.
std::optional<BufferFormat> buffer_format_of(const TexelFormat& format);
/// The format of a buffer descriptor or of a typed access, with its channels in order.
TexelFormat unpack_element_format(unsigned code, const Target& target);
/// The four DST_SEL fields.
Picks unpack_selects(u32 selects);

struct ImageResource {
  image::View view;
  u64 address = 0;
  bool is_multisampled = false;
  double min_lod = 0;  ///< From the view's first level.
};

/// Nothing for an unbound image, whose descriptor is zeros.
std::optional<ImageResource> read_image(Wave& wave, RegisterRange registers, bool writing);
Sampling read_sampling(Wave& wave, RegisterRange registers);

}  // namespace gpuir::sim::amd::detail
