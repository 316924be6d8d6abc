// Image instructions with no sampler: loads, stores, atomics and the query of sizes.
#include <fmt/format.h>

#include "gpuir/sim/amd/image/operands.hpp"
#include "gpuir/sim/amd/memory/lanes.hpp"

namespace gpuir::sim::amd::detail {
namespace {

image::Position position_of(const ImageAddress& address, const ImageResource& resource, unsigned lane) {
  // A layer that is sent for an image with none is ignored.
  const bool is_array = resource.view.shape.type >= ImageType::d1_array;
  return {{address.at[0].integer(lane), address.at[1].integer(lane), address.at[2].integer(lane)},
          is_array ? address.layer.integer(lane) : 0,
          address.lod.integer(lane),
          address.sample.integer(lane)};
}

image::Texel sizes_of(const image::View& view, u32 level) {
  if (level >= view.levels()) return {0, 0, 0, view.levels()};
  const auto [width, height, depth] = view.size(level);
  const ImageType type = view.shape.type;
  return {width, type == ImageType::d1_array ? view.layers() : height, type == ImageType::d3 ? depth : view.layers(),
          view.levels()};
}

image::Texel load_samples(const image::View& view, image::Position position, unsigned channel) {
  image::Texel samples{};
  position.sample &= ~3U;
  for (u32& sample : samples) {
    sample = image::load(view.shape.format, view.locate(position))[channel];
    ++position.sample;
  }
  return samples;
}

void load_texels(Wave& wave, const Instruction& instruction) {
  const u64 lanes = wave.exec();
  const std::optional<ImageResource> resource =
      lanes != 0 ? read_image(wave, resource_of(instruction), false) : std::nullopt;
  const ImageAddress address = resource ? read_address(wave, instruction, *resource, lanes) : ImageAddress{};
  ImageResult result;
  for_each_bit(resource ? lanes : 0, [&](unsigned lane) {
    const image::View& view = resource->view;
    const image::Position position = position_of(address, *resource, lane);
    if (instruction.opcode == Opcode::image_get_resinfo) {
      result.set(lane, sizes_of(view, position.level));
    } else if (gathers(instruction.opcode, wave.machine.target)) {
      result.set(lane, load_samples(view, position, std::countr_zero(instruction.fields.image.dmask | 8U)));
    } else {
      result.set(lane, image::load(view.shape.format, view.locate(position)));
    }
  });
  if (instruction.opcode == Opcode::image_msaa_load) {
    count_sample(wave, range_of(instruction.definition(0)));
  } else {
    count_access(wave, Format::mimg, range_of(instruction.definition(0)));
  }
  result.write(wave, instruction, resource ? resource->view.shape.format : TexelFormat{}, lanes,
               address.undefined_lanes);
}

/// Calls `visit` with each lane whose texel is within the image, the texel's bytes, and the image.
template <class Visit>
void for_each_written(Wave& wave, const Instruction& instruction, const Visit& visit) {
  const u64 lanes = wave.exec();
  if (const u64 helpers = lanes & wave.helper_lanes; helpers != 0) stop_at_helper(std::countr_zero(helpers));
  const std::optional<ImageResource> resource =
      lanes != 0 ? read_image(wave, resource_of(instruction), true) : std::nullopt;
  if (!resource) return;
  const ImageAddress address = read_address(wave, instruction, *resource, lanes);
  for_each_bit(lanes, [&](unsigned lane) {
    if (u8* bytes = resource->view.locate(position_of(address, *resource, lane))) visit(lane, bytes, *resource);
  });
}

void store_texels(Wave& wave, const Instruction& instruction) {
  for_each_written(wave, instruction, [&](unsigned lane, u8* bytes, const ImageResource& resource) {
    const TexelFormat& format = resource.view.shape.format;
    const image::Texel texel = read_stored(wave, instruction, format, lane);
    image::store(format, texel, bytes);
    if (wave.trace != nullptr) {
      *wave.trace += fmt::format(" image[{:#x}]={:08x},{:08x},{:08x},{:08x}", bytes - resource.view.bytes, texel[0],
                                 texel[1], texel[2], texel[3]);
    }
  });
  count_access(wave, Format::mimg, {}, range_of(operand_in(instruction, Role::data)));
}

void update_texels(Wave& wave, const Instruction& instruction, const Transfer& transfer) {
  const RegisterRange data = range_of(operand_in(instruction, Role::data));
  const RegisterRange result = range_of(instruction.definition(0));
  std::array<Plane, 2> old{};
  for_each_written(wave, instruction, [&](unsigned lane, const u8* bytes, const ImageResource& resource) {
    if (const unsigned size = resource.view.shape.format.bytes(); size != transfer.bytes)
      stop(fmt::format("the atomic is of {} bytes, but a texel has {}", transfer.bytes, size), lane);
    const auto read = [&](unsigned first) {
      Payload payload;
      for (unsigned i = 0; i < transfer.dwords(); ++i)
        payload.values[i] = wave.defined_vector(first + i, u64{1} << lane, "the stored value")[lane];
      return payload;
    };
    const u64 second = transfer.has_second ? read(data.first + transfer.dwords()).value64() : 0;
    const Address at = linear(Space::global, resource.address + static_cast<u64>(bytes - resource.view.bytes));
    const Payload payload = update(wave, lane, at, transfer, read(data.first), second);
    for (unsigned i = 0; i < 2; ++i) old[i][lane] = payload.values[i];
  });
  count_access(wave, Format::mimg, result, data);
  for (unsigned i = 0; i < transfer.dwords() && result.count != 0; ++i)
    wave.write_vector(result.first + i, old[i], nullptr, wave.exec());
}

Action prepare_image_atomic(const InlineInstruction& instruction) {
  std::optional<Transfer> transfer = transfer_of(instruction.opcode);
  if (!transfer) return {};
  const ImageFields& fields = instruction.fields.image;
  if (fields.tfe) unmodelled("tfe on an atomic");
  return [=, transfer = *transfer](Wave& wave) mutable {
    const u32 narrow = transfer.has_second ? 3 : 1;
    if (fields.dmask != narrow && fields.dmask != narrow * (narrow + 2)) stop("an atomic cannot have this dmask");
    transfer.bytes = fields.dmask == narrow ? 4 : 8;
    update_texels(wave, instruction, transfer);
  };
}

}  // namespace

Action prepare_image(const Instruction& instruction, const Machine& /*machine*/) {
  const OpcodeInfo& row = info(instruction.opcode);
  if (row.format != Format::mimg || row.has(flag::ray)) return {};
  if (name(instruction.opcode).find("_pck") != std::string_view::npos) return {};
  if (instruction.fields.image.lwe && !instruction.fields.image.tfe) unmodelled("lwe without tfe");
  if (find_operand(instruction, Role::sampler) != nullptr) return prepare_sampling(instruction);
  const InlineInstruction own{instruction};
  if (row.has(flag::atomic)) return prepare_image_atomic(own);
  return [own, perform = row.has(flag::store) ? store_texels : load_texels](Wave& wave) { perform(wave, own); };
}

}  // namespace gpuir::sim::amd::detail
