#include "gpuir/sim/amd/machine/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <optional>

#include "gpuir/sim/amd/machine/scheduler.hpp"

namespace gpuir::sim::amd::detail {
namespace {

using object::Argument;

Error bad_dispatch(std::string message) { return {ErrorCode::malformed, std::move(message)}; }

/// Reads `PREFIX.SET.BINDING` or `PREFIX.SET.BINDING.ELEMENT`.
std::optional<Binding> binding_named(std::string_view name, std::string_view prefix) {
  if (!name.starts_with(prefix)) return std::nullopt;
  std::array<u32, 3> numbers{};
  const char* at = name.data() + prefix.size();
  const char* end = name.data() + name.size();
  unsigned count = 0;
  for (; count < 3 && at != end && *at == '.'; ++count) {
    const auto parsed = std::from_chars(at + 1, end, numbers[count]);
    if (parsed.ec != std::errc{}) return std::nullopt;
    at = parsed.ptr;
  }
  if (at != end || count < 2) return std::nullopt;
  return Binding{numbers[0], numbers[1], numbers[2]};
}

bool is_hidden(const Argument& argument) { return argument.value_kind.starts_with("hidden_"); }
bool is_pointer(const Argument& argument) { return argument.value_kind == "global_buffer"; }

class Binder {
 public:
  Binder(const object::Kernel& kernel, const Dispatch& dispatch, Resources& resources)
      : kernel_(kernel), dispatch_(dispatch), resources_(resources), push_(resources.push()) {}

  Result<Launch> bind() && {
    launch_.kernel = kernel_.name;
    for (const auto stage : {&Binder::choose_sizes, &Binder::bind_explicit, &Binder::bind_hidden}) {
      if (const Status status = (this->*stage)(); !status) return status.errors();
    }
    return std::move(launch_);
  }

 private:
  Status choose_sizes() {
    const Extent& required = kernel_.required_workgroup_size;
    launch_.local = dispatch_.local.value_or(required[0] != 0 ? required : Extent{1, 1, 1});
    const Result<Extent> grid = grid_of(dispatch_.groups, launch_.local);
    if (!grid) return grid.errors();
    launch_.grid = *grid;
    u64 size = kernel_.descriptor.kernarg_size;
    for (const Argument& argument : kernel_.arguments) size = std::max(size, u64{argument.offset} + argument.size);
    if (size > max_argument_bytes) {
      return Error{ErrorCode::limit, fmt::format("the kernel has {} bytes of arguments; at most {} can be run", size,
                                                 max_argument_bytes)};
    }
    launch_.arguments.resize(size);
    return {};
  }

  Status bind_explicit() {
    if (kernel_.arguments.empty() && !kernel_.has_metadata) return bind_undescribed();
    const bool is_ours = std::all_of(kernel_.arguments.begin(), kernel_.arguments.end(), [](const Argument& argument) {
      return is_hidden(argument) || argument.name == "push_constants" || binding_named(argument.name, "buffer") ||
             binding_named(argument.name, "size") || binding_named(argument.name, "image") ||
             binding_named(argument.name, "sampler");
    });
    return is_ours ? bind_by_name() : bind_by_position();
  }

  Status bind_by_name() {
    for (const Argument& argument : kernel_.arguments) {
      if (const auto binding = binding_named(argument.name, "buffer")) {
        put(argument, address_of(*binding));
      } else if (const auto sized = binding_named(argument.name, "size")) {
        const Buffer* buffer = find(*sized);
        put(argument, buffer != nullptr ? std::min<u64>(buffer->bytes.size(), ~0U) : 0);
      } else if (const auto image = binding_named(argument.name, "image")) {
        const Result<u64> address = resources_.pointer_to_image(*image);
        if (!address) return address.errors();
        put(argument, *address);
      } else if (const auto sampler = binding_named(argument.name, "sampler")) {
        put(argument, resources_.pointer_to_sampler(*sampler));
      } else if (!is_hidden(argument)) {
        if (push_.size() < argument.size) return too_few_bytes(argument.size);
        std::copy_n(push_.begin(), argument.size, launch_.arguments.begin() + argument.offset);
      }
    }
    return {};
  }

  Status bind_by_position() {
    u64 needed = 0;
    u32 pointers = 0;
    bool counts_only_pointers = true;
    for (const Argument& argument : kernel_.arguments) {
      if (is_pointer(argument)) {
        counts_only_pointers = find({0, pointers++}) != nullptr && counts_only_pointers;
      } else if (!is_hidden(argument)) {
        needed += argument.size;
      }
    }
    if (push_.size() < needed) return too_few_bytes(needed);

    const u8* next = push_.data();
    u32 pointer = 0;
    for (u32 position = 0; position < kernel_.arguments.size(); ++position) {
      const Argument& argument = kernel_.arguments[position];
      if (is_hidden(argument)) continue;
      if (is_pointer(argument)) {
        const bool by_position = !counts_only_pointers && names_positions();
        put(argument, address_of({0, by_position ? position : pointer++}));
        continue;
      }
      if (argument.value_kind == "dynamic_shared_pointer") {
        u32 size = 0;
        std::memcpy(&size, next, std::min<std::size_t>(argument.size, sizeof size));
        put(argument, allocate_lds(size, argument.pointee_align));
      } else if (argument.value_kind == "by_value") {
        std::copy_n(next, argument.size, launch_.arguments.begin() + argument.offset);
      } else {
        return Error{ErrorCode::unsupported, fmt::format("the simulator does not model argument {}, of kind {}",
                                                         position, argument.value_kind)};
      }
      next += argument.size;
    }
    return {};
  }

  /// With no metadata to go by, the buffers of set 0 come first, in order, and then the push constants.
  Status bind_undescribed() {
    std::vector<u8> bytes;
    for (u32 i = 0; find({0, i}) != nullptr; ++i) {
      const auto address = std::bit_cast<std::array<u8, 8>>(address_of({0, i}));
      bytes.insert(bytes.end(), address.begin(), address.end());
    }
    bytes.insert(bytes.end(), push_.begin(), push_.end());
    bytes.resize(std::max(bytes.size(), launch_.arguments.size()));
    launch_.arguments = std::move(bytes);
    return {};
  }

  Status bind_hidden() {
    for (const Argument& argument : kernel_.arguments) {
      if (is_hidden(argument)) put(argument, hidden_value(argument.value_kind));
    }
    const auto first = std::find_if(kernel_.arguments.begin(), kernel_.arguments.end(), is_hidden);
    if (first != kernel_.arguments.end()) {
      const std::size_t size = std::min(dispatch_.hidden.size(), launch_.arguments.size() - first->offset);
      std::copy_n(dispatch_.hidden.begin(), size, launch_.arguments.begin() + first->offset);
    }
    return {};
  }

  [[nodiscard]] u64 hidden_value(std::string_view kind) const {
    const auto axis = static_cast<unsigned>(kind.back() - 'x');
    if (kind.starts_with("hidden_block_count_") && axis < 3) return dispatch_.groups[axis];
    if (kind.starts_with("hidden_group_size_") && axis < 3) return launch_.local[axis];
    if (kind == "hidden_grid_dims") return launch_.grid[2] > 1 ? 3 : launch_.grid[1] > 1 ? 2 : 1;
    if (kind == "hidden_dynamic_lds_size") return launch_.dynamic_lds_bytes;
    if (kind == "hidden_private_base") return private_aperture;
    return kind == "hidden_shared_base" ? shared_aperture : 0;
  }

  /// Whether the given buffers are numbered by their places among all arguments.
  [[nodiscard]] bool names_positions() const {
    for (u32 position = 0; position < kernel_.arguments.size(); ++position) {
      if (is_pointer(kernel_.arguments[position]) && find({0, position}) == nullptr) return false;
    }
    return true;
  }

  u64 allocate_lds(u32 size, u32 alignment) {
    const u64 fixed = kernel_.descriptor.group_segment_fixed_size;
    const u64 unit = alignment != 0 ? alignment : 16;
    const u64 address = (fixed + launch_.dynamic_lds_bytes + unit - 1) / unit * unit;
    launch_.dynamic_lds_bytes = static_cast<u32>(std::min<u64>(address + size - fixed, ~0U));
    return address;
  }

  [[nodiscard]] const Buffer* find(Binding binding) const { return resources_.find_buffer(binding); }
  u64 address_of(Binding binding) { return resources_.address_of(binding); }

  void put(const Argument& argument, u64 value) {
    std::memcpy(launch_.arguments.data() + argument.offset, &value, std::min<std::size_t>(argument.size, sizeof value));
  }

  [[nodiscard]] Error too_few_bytes(u64 needed) const {
    return bad_dispatch(fmt::format("kernel {} takes {} bytes of push constants, but {} are given", kernel_.name,
                                    needed, push_.size()));
  }

  const object::Kernel& kernel_;
  const Dispatch& dispatch_;
  Resources& resources_;
  const std::vector<u8>& push_;
  Launch launch_;
};

}  // namespace

Result<Launch> bind_arguments(const object::Kernel& kernel, const Dispatch& dispatch, Resources& resources) {
  return Binder{kernel, dispatch, resources}.bind();
}

}  // namespace gpuir::sim::amd::detail
