#include <algorithm>
#include <bit>
#include <msgpack.hpp>
#include <numeric>

#include "gpuir/object/descriptor_fields.hpp"
#include "gpuir/object/elf/format.hpp"
#include "gpuir/object/metadata/metadata.hpp"
#include "gpuir/object/target_id.hpp"

namespace gpuir::object::detail {
namespace {

using Kind = Node::Kind;

/// Builds the tree as values arrive, so a huge count in a few bytes allocates nothing.
class TreeBuilder : public msgpack::v2::null_visitor {
 public:
  bool visit_nil() { return add({}); }
  bool visit_boolean(bool value) { return add({Kind::boolean, value ? 1U : 0U}); }
  bool visit_positive_integer(std::uint64_t value) { return add({Kind::natural, value}); }
  bool visit_negative_integer(std::int64_t value) {
    return add({value < 0 ? Kind::negative : Kind::natural, static_cast<std::uint64_t>(value)});
  }
  bool visit_float32(float value) { return visit_float64(value); }
  bool visit_float64(double value) { return add({Kind::real, std::bit_cast<std::uint64_t>(value)}); }
  bool visit_str(const char* text, std::uint32_t size) { return add({Kind::text, 0, {text, text + size}}); }
  static bool visit_bin(const char* /*bytes*/, std::uint32_t /*size*/) { return false; }
  static bool visit_ext(const char* /*bytes*/, std::uint32_t /*size*/) { return false; }
  bool start_array(std::uint32_t /*count*/) { return open(Kind::array); }
  bool start_map(std::uint32_t /*count*/) { return open(Kind::map); }
  bool end_array() {
    Node node = std::move(open_.back());
    open_.pop_back();
    return add(std::move(node));
  }
  bool end_map() { return end_array(); }

  Node take_root() { return std::move(open_.front().items.front()); }

 private:
  bool add(Node node) {
    open_.back().items.push_back(std::move(node));
    return ++count_ <= max_metadata_nodes;
  }
  bool open(Kind kind) {
    open_.push_back({kind});
    return open_.size() <= max_metadata_depth + 1;
  }

  std::vector<Node> open_{1};
  std::size_t count_ = 0;
};

class Writer {
 public:
  Writer() { bytes_.reserve(1024); }

  /// The stream that msgpack::packer writes to.
  void write(const char* data, std::size_t size) { bytes_.insert(bytes_.end(), data, data + size); }
  Bytes take() { return std::move(bytes_); }

  Writer& map(std::size_t count) { return packer_.pack_map(static_cast<std::uint32_t>(count)), *this; }
  Writer& array(std::size_t count) { return packer_.pack_array(static_cast<std::uint32_t>(count)), *this; }
  Writer& number(std::uint64_t value) { return packer_.pack_uint64(value), *this; }
  Writer& boolean(bool value) { return (value ? packer_.pack_true() : packer_.pack_false()), *this; }
  Writer& text(std::string_view value) {
    const auto size = static_cast<std::uint32_t>(value.size());
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size follows.
    packer_.pack_str(size).pack_str_body(value.data(), size);
    return *this;
  }

  void node(const Node& value) {
    switch (value.kind) {
      case Kind::nil: packer_.pack_nil(); break;
      case Kind::boolean: boolean(value.bits != 0); break;
      case Kind::natural: number(value.bits); break;
      case Kind::negative: packer_.pack_int64(static_cast<std::int64_t>(value.bits)); break;
      case Kind::real: real(value.bits); break;
      case Kind::text: text(value.text); break;
      case Kind::array:
        array(value.items.size());
        for (const Node& item : value.items) node(item);
        break;
      case Kind::map: sorted_map(value.items); break;
    }
  }

 private:
  /// The packer would write a whole number as an integer, which changes its type.
  void real(std::uint64_t bits) {
    bytes_.push_back(0xcb);
    for (int shift = 56; shift >= 0; shift -= 8) bytes_.push_back(static_cast<std::uint8_t>(bits >> shift));
  }

  void sorted_map(const std::vector<Node>& items) {
    std::vector<const Node*> keys;
    for (std::size_t i = 0; i + 1 < items.size(); i += 2) keys.push_back(&items[i]);
    std::sort(keys.begin(), keys.end(), [](const Node* a, const Node* b) {
      return std::tie(a->kind, a->text, a->bits, a) < std::tie(b->kind, b->text, b->bits, b);
    });
    map(keys.size());
    for (const Node* key : keys) {
      node(key[0]);
      node(key[1]);
    }
  }

  Bytes bytes_;
  msgpack::packer<Writer> packer_{*this};
};

std::size_t count_set(std::initializer_list<bool> flags) { return std::count(flags.begin(), flags.end(), true); }

void describe_argument(Writer& out, const Argument& argument) {
  std::string_view space = argument.address_space;
  if (space.empty() && argument.value_kind == "global_buffer") space = "global";
  out.map(3 + count_set(
                  {!space.empty(), !argument.name.empty(), argument.pointee_align != 0, !argument.type_name.empty()}));
  if (!space.empty()) out.text(".address_space").text(space);
  if (!argument.name.empty()) out.text(".name").text(argument.name);
  out.text(".offset").number(argument.offset);
  if (argument.pointee_align != 0) out.text(".pointee_align").number(argument.pointee_align);
  out.text(".size").number(argument.size);
  if (!argument.type_name.empty()) out.text(".type_name").text(argument.type_name);
  out.text(".value_kind").text(argument.value_kind);
}

void describe_kernel(Writer& out, const CodeObject& object, const KernelDefinition& kernel,
                     const KernelDescriptor& descriptor) {
  const amd::Target& target = *object.target;
  const auto [x, y, z] = kernel.workgroup_size;
  const bool has_agprs = target.has(amd::Feature::accumulators);
  const bool has_wgp = target.has(amd::Feature::workgroup_processor);
  const std::uint32_t extra = extra_sgprs(target, descriptor.reserve_vcc != 0, descriptor.reserve_flat_scratch != 0,
                                          may_replay(target, object.xnack));
  out.map(14 + count_set({has_agprs, x != 0, x != 0, has_wgp}));
  if (has_agprs) out.text(".agpr_count").number(kernel.agprs);
  out.text(".args").array(kernel.arguments.size());
  for (const Argument& argument : kernel.arguments) describe_argument(out, argument);
  out.text(".group_segment_fixed_size").number(descriptor.group_segment_fixed_size);
  out.text(".kernarg_segment_align").number(8);
  out.text(".kernarg_segment_size").number(descriptor.kernarg_size);
  out.text(".max_flat_workgroup_size").number(x != 0 ? x * y * z : max_workgroup_size);
  out.text(".name").text(kernel.name);
  out.text(".private_segment_fixed_size").number(descriptor.private_segment_fixed_size);
  if (x != 0) out.text(".reqd_workgroup_size").array(3).number(x).number(y).number(z);
  out.text(".sgpr_count")
      .number(target.has(amd::Feature::sgpr_init_bug) ? sgprs_with_init_bug : descriptor.next_free_sgpr + extra);
  out.text(".sgpr_spill_count").number(kernel.sgpr_spills);
  out.text(".symbol").text(kernel.name + std::string{descriptor_suffix});
  // Without this, HIP may launch a last workgroup that is smaller than required.
  if (x != 0) out.text(".uniform_work_group_size").number(1);
  out.text(".uses_dynamic_stack").boolean(descriptor.uses_dynamic_stack != 0);
  out.text(".vgpr_count").number(descriptor.next_free_vgpr);
  out.text(".vgpr_spill_count").number(kernel.vgpr_spills);
  out.text(".wavefront_size").number(amd::lane_count(descriptor.wave()));
  if (has_wgp) out.text(".workgroup_processor_mode").number(descriptor.workgroup_processor_mode);
}

}  // namespace

const Node* Node::find(std::string_view key) const {
  for (std::size_t i = 0; kind == Kind::map && i + 1 < items.size(); i += 2) {
    if (items[i].text == key) return &items[i + 1];
  }
  return nullptr;
}

std::span<const Node> Node::array(std::string_view key) const {
  const Node* node = find(key);
  return node != nullptr && node->kind == Kind::array ? node->items : std::span<const Node>{};
}

Result<Node> unpack_metadata(std::span<const std::uint8_t> bytes) {
  TreeBuilder builder;
  std::size_t end = 0;
  if (!msgpack::parse(reinterpret_cast<const char*>(bytes.data()), bytes.size(), end, builder)) {
    return Error{
        ErrorCode::malformed,
        "the metadata is not MessagePack within the limits of size and nesting, at its byte " + std::to_string(end)};
  }
  return builder.take_root();
}

Bytes pack_metadata(const Node& root) {
  Writer out;
  out.node(root);
  return out.take();
}

Result<Bytes> merge_metadata(std::span<const std::span<const std::uint8_t>> notes) {
  if (notes.size() <= 1) return notes.empty() ? Bytes{} : Bytes{notes[0].begin(), notes[0].end()};
  Node root{Kind::map};
  for (const auto note : notes) {
    Result<Node> next = unpack_metadata(note);
    if (!next) return next.errors();
    // Only the keys that AMDHSA defines for a whole object can be joined.
    for (const std::string_view key : {"amdhsa.kernels", "amdhsa.printf", "amdhsa.target", "amdhsa.version"}) {
      const Node* value = next->find(key);
      const Node* known = root.find(key);
      if (value != nullptr && known == nullptr) {
        root.items.insert(root.items.end(), {Node{Kind::text, 0, std::string{key}}, *value});
      } else if (value != nullptr && known->kind == Kind::array && key != "amdhsa.version") {
        std::vector<Node>& list = root.items[known - root.items.data()].items;
        list.insert(list.end(), value->items.begin(), value->items.end());
      }
    }
  }
  return pack_metadata(root);
}

Bytes describe_kernels(const CodeObject& object, std::span<const KernelDefinition> kernels,
                       std::span<const KernelDescriptor> descriptors) {
  Writer out;
  out.map(3).text("amdhsa.kernels").array(kernels.size());
  for (std::size_t i = 0; i < kernels.size(); ++i) describe_kernel(out, object, kernels[i], descriptors[i]);
  out.text("amdhsa.target").text(target_id(object));
  out.text("amdhsa.version").array(2).number(1).number(2);
  return out.take();
}

}  // namespace gpuir::object::detail
