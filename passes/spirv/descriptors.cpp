// Variables that hold images and samplers, and the handles that are loaded from them.
#include <algorithm>
#include <tuple>

#include "gpuir/passes/spirv/translator.hpp"

namespace gpuir::spirv::detail {
namespace {

/// The resource at this set and binding, which is the last if there is one. Aliases share it.
template <class Resource>
std::uint32_t add_resource(Words in, std::vector<Resource>& all, const Resource& resource) {
  if (all.empty() || all.back().set != resource.set || all.back().binding != resource.binding) {
    if (all.size() >= ssa::limits::images) in.exceeded("a shader may have at most 4096 images and 4096 samplers");
    all.push_back(resource);
  }
  all.back().array_size = std::max(all.back().array_size, resource.array_size);
  return static_cast<std::uint32_t>(all.size() - 1);
}

auto shape_of(ssa::Image& image) {
  return std::tie(image.dimension, image.numbers, image.layered, image.multisampled, image.storage);
}

}  // namespace

ssa::Image Translator::describe_image(Words type) {
  using enum spv::Dim;
  const TypeInfo& sampled = module_.type(type, 2);
  const auto dim = static_cast<spv::Dim>(type[3]);
  ssa::Image image{.numbers = numbers_of(sampled),
                   .layered = type[5] != 0,
                   .multisampled = type[6] != 0,
                   .storage = type[7] == 2 && dim != SubpassData};
  switch (dim) {
    case Dim1D: image.dimension = ssa::Dimension::d1; break;
    case Dim2D:
    case SubpassData: image.dimension = ssa::Dimension::d2; break;
    case Dim3D: image.dimension = ssa::Dimension::d3; break;
    case Cube: image.dimension = ssa::Dimension::cube; break;
    case Buffer: image.dimension = ssa::Dimension::buffer; break;
    default: type.unsupported("rectangle and tile images are not supported");
  }
  return image;
}

std::uint32_t Translator::descriptor_count(Words in, const TypeInfo& array) const {
  const std::uint32_t count = array.length != 0 ? array.length : options_.array_length.value_or(0);
  if (count == 0)
    in.unsupported(
        "an array of buffers, images or samplers needs a fixed length, or the option that gives one (--array-length)");
  return count;
}

/// They are taken in the order of set and binding, which the interface keeps.
void Translator::declare_descriptors() {
  std::vector<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>> order;
  for (const std::uint32_t position : descriptors_) {
    const Words in = module_.at(position);
    const auto set = module_.decoration(module_.entry(in, 2), spv::Decoration::DescriptorSet);
    const auto binding = module_.decoration(module_.entry(in, 2), spv::Decoration::Binding);
    if (!set || !binding) in.fail("an image or sampler needs DescriptorSet and Binding decorations");
    order.emplace_back(*set, *binding, position);
  }
  std::sort(order.begin(), order.end());
  for (const auto& [set, binding, position] : order) declare_descriptor(module_.at(position), set, binding);
  used_images_.resize(out_.function.interface.images.size());
}

void Translator::declare_descriptor(Words in, std::uint32_t set, std::uint32_t binding) {
  using enum spv::Op;
  const Entry self = module_.entry(in, 2);
  Pointer& pointer = pointers_[self.index];
  const TypeInfo* type = pointer.type;
  std::uint64_t elements = 1;
  for (; type->kind == Kind::array; type = type->element) {
    elements *= descriptor_count(in, *type);
    if (elements > ssa::limits::images) in.exceeded("a shader may have at most 4096 images and 4096 samplers");
  }
  const auto count = static_cast<std::uint32_t>(elements);
  const spv::Op kind = module_.at(type->position).op();
  if (kind != OpTypeImage && kind != OpTypeSampler && kind != OpTypeSampledImage) {
    in.unsupported("a UniformConstant variable can hold only images and samplers");
  }
  // Another binding may change what an aliased one holds.
  if (module_.decoration(self, spv::Decoration::Aliased)) pointer.access &= ~ssa::flag::read_only;
  ssa::Interface& interface = out_.function.interface;
  bool has_sampler = kind != OpTypeImage;
  if (kind != OpTypeSampler) {
    ssa::Image image = describe_image(image_type_of(*type));
    image.set = set;
    image.binding = binding;
    image.array_size = count;
    image.name = module_.name(self);
    has_sampler &= image.dimension != ssa::Dimension::buffer;
    pointer.index = add_resource(in, interface.images, image);
    if ((pointer.access & ssa::flag::read_only) == 0) written_images_.push_back(pointer.index);
  }
  if (has_sampler) pointer.sampler = add_resource(in, interface.samplers, {set, binding, count, module_.name(self)});
}

Words Translator::image_type_of(const TypeInfo& type) {
  Words in = module_.at(type.position);
  if (in.op() == spv::Op::OpTypeSampledImage) in = module_.at(module_.type(in, 2).position);
  if (in.op() != spv::Op::OpTypeImage) in.fail("it is not an image type");
  return in;
}

Handle Translator::load_handle(Words in, const Pointer& from) {
  if (from.base != Pointer::Base::descriptor || from.type->kind != Kind::opaque) {
    in.unsupported("images and samplers can be loaded only one at a time, from their UniformConstant variables");
  }
  Handle loaded{.access = from.access};
  if (from.sampler) {
    loaded.sampler = *from.sampler;
    loaded.sampler_element = from.element;
  }
  if (module_.at(from.type->position).op() == spv::Op::OpTypeSampler) return loaded;
  const Words type = image_type_of(*from.type);
  loaded.image = from.index;
  loaded.element = from.element;
  loaded.image_type = type.position();
  loaded.is_subpass_input = static_cast<spv::Dim>(type[3]) == spv::Dim::SubpassData;
  if (std::binary_search(written_images_.begin(), written_images_.end(), from.index))
    loaded.access &= ~ssa::flag::read_only;
  return loaded;
}

Handle Translator::handle(Words in, std::uint32_t index, Handle::Parts needed) {
  const Handle found =
      handles_[module_.entry(in, index, Role::handle, "an image or sampler that is loaded from its variable").index];
  if ((needed & Handle::has_image) != 0 && !found.element) in.fail("%{} has no image", in[index]);
  if ((needed & Handle::has_sampler) != 0 && !found.sampler_element) in.fail("%{} has no sampler", in[index]);
  return found;
}

void Translator::define(Words in, const Handle& handle) {
  const TypeInfo& type = module_.type(in, 1);
  if (type.kind != Kind::opaque) in.fail("its type must be that of an image or sampler");
  // A function that is inlined again reuses its entries.
  const bool is_new = module_.entry(in, 2).role != Role::handle;
  Entry& entry = module_.define(in, 2, Role::handle);
  if (is_new) {
    entry.index = static_cast<std::uint32_t>(handles_.size());
    handles_.emplace_back();
  }
  entry.type = &type;
  handles_[entry.index] = handle;
}

/// Of the variables that share a binding, the one that is used decides its kind of image.
const ssa::Image& Translator::use_image(Words in, const Handle& handle) {
  ssa::Image& image = out_.function.interface.images[handle.image];
  ssa::Image wanted = describe_image(module_.at(handle.image_type));
  if (used_images_[handle.image] && shape_of(image) != shape_of(wanted)) {
    in.unsupported("set {}, binding {} is used as two kinds of image", image.set, image.binding);
  }
  used_images_[handle.image] = true;
  shape_of(image) = shape_of(wanted);
  return image;
}

}  // namespace gpuir::spirv::detail
