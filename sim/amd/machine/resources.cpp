#include "gpuir/sim/amd/machine/resources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace gpuir::sim::amd::detail {
namespace {

/// A descriptor's 48 bits of address reach about twice as many regions.
constexpr std::size_t max_described = 2048;
constexpr u64 max_table_bytes = 16U << 20U;

Error bad_resource(std::string message) { return {ErrorCode::malformed, std::move(message)}; }

std::string buffer_name(Binding binding) { return image::name_of("buffer", binding); }

std::vector<u8> bytes_of(const Descriptor& descriptor, std::size_t size) {
  const auto bytes = std::bit_cast<std::array<u8, sizeof descriptor>>(descriptor);
  return {bytes.data(), bytes.data() + size};
}

}  // namespace

Status Resources::map() {
  if (Status status = image::check_images(dispatch_.images, dispatch_.samplers); !status) return status;
  if (dispatch_.images.size() > max_described)
    return Error{ErrorCode::limit, fmt::format("at most {} images can be given", max_described)};
  for (const BoundImage& image : dispatch_.images)
    image_addresses_.push_back(memory_.map(image::name_of("image", image.binding), image.bytes));
  for (const Buffer& buffer : dispatch_.buffers) {
    if (find_buffer(buffer.binding) != &buffer) return bad_resource(buffer_name(buffer.binding) + " is given twice");
    buffer_addresses_.push_back(buffer.bytes.empty() ? 0 : memory_.map(buffer_name(buffer.binding), buffer.bytes));
  }
  for (const auto& [offset, binding] : dispatch_.addresses) {
    if (find_buffer(binding) == nullptr)
      return bad_resource("the address of " + buffer_name(binding) + " is asked for, but it is not given");
    if (offset > max_argument_bytes) return bad_resource(fmt::format("offset {} is beyond the push constants", offset));
    const u64 address = address_of(binding);
    push_.resize(std::max<std::size_t>(push_.size(), offset + sizeof address));
    std::memcpy(push_.data() + offset, &address, sizeof address);
  }
  return {};
}

const Buffer* Resources::find_buffer(Binding binding) const {
  const auto found = std::ranges::find(dispatch_.buffers, binding, &Buffer::binding);
  return found != dispatch_.buffers.end() ? &*found : nullptr;
}

const BoundImage* Resources::find_image(Binding binding) const {
  const auto found = std::ranges::find(dispatch_.images, binding, &BoundImage::binding);
  return found != dispatch_.images.end() ? &*found : nullptr;
}

u64 Resources::address_of(Binding buffer) {
  const Buffer* found = find_buffer(buffer);
  if (found == nullptr) return memory_.map(buffer_name(buffer) + " (not given)", {});
  return buffer_addresses_[static_cast<std::size_t>(found - dispatch_.buffers.data())];
}

Result<u64> Resources::pointer_to_image(Binding binding) {
  const std::string name = image::name_of("image", binding);
  const BoundImage* image = find_image(binding);
  if (image == nullptr) return memory_.map(name + " (not given)", {});
  const Result<Descriptor> descriptor = describe(*image);
  if (!descriptor) return descriptor.errors();
  const bool is_buffer = image->shape.type == ImageType::buffer;
  return keep("the descriptor of " + name, bytes_of(*descriptor, is_buffer ? 16 : 32));
}

u64 Resources::pointer_to_sampler(Binding binding) {
  return keep("the descriptor of " + image::name_of("sampler", binding), bytes_of(describe_sampler(binding), 16));
}

Status Resources::write_descriptors(const DescriptorPlace& place, std::vector<u8>& table) {
  using Kind = DescriptorPlace::Kind;
  const unsigned size = place.kind == Kind::image ? 32 : 16;
  if (place.count == 0) return {};
  const u64 end = place.offset + u64{place.count - 1} * std::max(place.stride, size) + size;
  if (end > max_table_bytes || memory_.next_address() >> 48U != 0) {
    return Error{ErrorCode::limit,
                 fmt::format("a draw has at most {} bindings, in tables of {} bytes", max_described, max_table_bytes)};
  }
  table.resize(std::max<std::size_t>(table.size(), end));
  const std::string name = image::name_of(place.kind == Kind::buffer ? "buffer" : "image", {place.set, place.binding});
  const u64 missing = memory_.map((place.count > 1 ? "an element of " : "") + name + " (not given)", {});
  for (u32 i = 0; i < place.count; ++i) {
    const Result<Descriptor> descriptor = describe(place.kind, {place.set, place.binding, i}, missing);
    if (!descriptor) return descriptor.errors();
    std::memcpy(&table[place.offset + u64{i} * place.stride], descriptor->data(), size);
  }
  return {};
}

u64 Resources::keep(std::string name, std::vector<u8> bytes) {
  return memory_.map(std::move(name), kept_.emplace_back(std::move(bytes)), Memory::Access::read_only);
}

Result<Descriptor> Resources::describe(const BoundImage& image) const {
  ImageShape shape = image.shape;
  // Drivers let the last two words of a 64-bit texel be the 1 of its alpha.
  if (shape.format.is_wide && shape.format.bits[2] == 0) shape.format.channels[2] = Pick::one;
  shape.format = image::swizzled(shape.format, image.swizzle);
  const u64 address = image_addresses_[static_cast<std::size_t>(&image - dispatch_.images.data())];
  const std::optional<Descriptor> descriptor =
      shape.type == ImageType::buffer
          ? describe_elements(target_, address, shape.format, shape.format.bytes(), shape.size[0])
          : describe_image(target_, address, shape);
  if (descriptor) return *descriptor;
  return Error{ErrorCode::unsupported, fmt::format("{}: {} has no such format for its type",
                                                   image::name_of("image", image.binding), target_.name)};
}

Descriptor Resources::describe_sampler(Binding binding) const {
  const auto found = std::ranges::find(dispatch_.samplers, binding, &BoundSampler::binding);
  return describe_sampling(target_, found != dispatch_.samplers.end() ? found->sampling : Sampling{});
}

Result<Descriptor> Resources::describe(DescriptorPlace::Kind kind, Binding binding, u64 missing) const {
  using Kind = DescriptorPlace::Kind;
  if (kind == Kind::sampler) return describe_sampler(binding);
  if (kind == Kind::buffer) {
    const Buffer* buffer = find_buffer(binding);
    if (buffer == nullptr) return describe_bytes(target_, missing, ~0U);
    return describe_bytes(target_, buffer_addresses_[static_cast<std::size_t>(buffer - dispatch_.buffers.data())],
                          static_cast<u32>(std::min<u64>(buffer->bytes.size(), ~0U)));
  }
  const BoundImage* image = find_image(binding);
  if (image == nullptr)
    return kind == Kind::image ? *describe_image(target_, missing, {}) : describe_bytes(target_, missing, ~0U);
  if ((image->shape.type == ImageType::buffer) != (kind == Kind::texel_buffer)) {
    return bad_resource(fmt::format("{} must {}be a texel buffer", image::name_of("image", binding),
                                    kind == Kind::image ? "not " : ""));
  }
  return describe(*image);
}

}  // namespace gpuir::sim::amd::detail
