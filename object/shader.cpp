#include "gpuir/object/shader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "gpuir/amd/shader_fields.hpp"
#include "gpuir/object/descriptor_fields.hpp"
#include "gpuir/object/elf/format.hpp"
#include "gpuir/object/metadata/metadata.hpp"
#include "gpuir/object/target_id.hpp"

namespace gpuir::object {
namespace detail::shader_file {
namespace {

namespace fields = amd::detail::shader_fields;
using fields::for_each_field;
using fields::Names;
using Kind = Node::Kind;

constexpr std::string_view key = "gpuir.shader";
constexpr std::uint32_t version = 1;

constexpr auto roundings = std::to_array<std::string_view>({"nearest_even", "up", "down", "toward_zero"});
constexpr auto denormals = std::to_array<std::string_view>({"flush", "keep_inputs", "keep_outputs", "keep"});

void for_each_field(fields::Is<CompiledShader> auto& shader, auto visit) {
  visit("wave", shader.wave, Names{});
  visit("sgprs", shader.sgprs, Names{});
  visit("vgprs", shader.vgprs, Names{});
  visit("lds_bytes", shader.lds_bytes, Names{});
  visit("scratch_bytes", shader.scratch_bytes, Names{});
  visit("round32", shader.float_mode.round32, roundings);
  visit("round16_64", shader.float_mode.round16_64, roundings);
  visit("denormals32", shader.float_mode.denormals32, denormals);
  visit("denormals16_64", shader.float_mode.denormals16_64, denormals);
  visit("ieee", shader.float_mode.ieee, Names{});
  visit("dx10_clamp", shader.float_mode.dx10_clamp, Names{});
  visit("workgroup_x", shader.workgroup_size[0], Names{});
  visit("workgroup_y", shader.workgroup_size[1], Names{});
  visit("workgroup_z", shader.workgroup_size[2], Names{});
  fields::for_each_field(shader.launch, visit);
}

Node text(std::string_view value) { return {Kind::text, 0, std::string{value}}; }

Node& add(Node& map, std::string_view name, Node value) {
  map.items.push_back(text(name));
  return map.items.emplace_back(std::move(value));
}

/// Leaves out zeros, which a reader takes for granted.
Node to_node(const auto& record) {
  Node map{Kind::map};
  for_each_field(record, [&]<class Member>(std::string_view name, Member member, Names names) {
    const auto value = static_cast<std::uint32_t>(member);
    if (value < names.size()) {
      add(map, name, text(names[value]));
    } else if (value != 0) {
      add(map, name, {std::is_same_v<Member, bool> ? Kind::boolean : Kind::natural, value});
    }
  });
  return map;
}

Error malformed(std::string_view what) { return {ErrorCode::malformed, fmt::format("the shader's {}", what)}; }

void from_node(const Node& map, auto& record, Errors& errors) {
  for_each_field(record, [&]<class Member>(std::string_view name, Member& member, Names names) {
    member = {};
    const Node* const node = map.find(name);
    if (node == nullptr) return;
    const bool is_flag = std::is_same_v<Member, bool>;
    const std::uint64_t value = names.empty() ? node->bits : std::ranges::find(names, node->text) - names.begin();
    member = static_cast<Member>(value);
    const bool is_legal = names.empty() ? node->kind == (is_flag ? Kind::boolean : Kind::natural) &&
                                              static_cast<std::uint64_t>(member) == value
                                        : value < names.size();
    if (!is_legal) errors.push_back(malformed(fmt::format("`{}` has a bad value", name)));
  });
}

Status check_resources(const CompiledShader& shader) {
  const amd::Target& target = *shader.target;
  if ((shader.wave != amd::wave32 && shader.wave != amd::wave64) || !target.supports(shader.wave))
    return malformed(fmt::format("wave size is not one that {} has", target.name));
  if (shader.sgprs > target.sgpr_count || std::max(shader.vgprs, shader.launch.input_vgprs) > amd::Target::vgpr_count ||
      shader.lds_bytes > target.lds_bytes()) {
    return malformed(fmt::format("registers or LDS are more than {} has", target.name));
  }
  for (const amd::UserData& data : shader.launch.user_data) {
    if (data.dwords == 0 || data.dwords > 4 || std::uint64_t{data.sgpr} + data.dwords > shader.sgprs)
      return malformed("user data lies outside its SGPRs");
  }
  return {};
}

Status read_code(const CodeObject& object, CompiledShader& shader) {
  const auto symbol = std::ranges::find(object.symbols, shader.name, &Symbol::name);
  if (symbol == object.symbols.end() || !is_in_section(*symbol) ||
      object.sections[symbol->section].kind != SectionKind::code)
    return malformed(fmt::format("code must be at the symbol {:?}", shader.name));
  const auto stays_within = [&](const Relocation& relocation) {
    return object.symbols[relocation.symbol].section == symbol->section &&
           kind_of(relocation.type).base == RelocationKind::Base::relative;
  };
  if (!std::ranges::all_of(object.relocations, stays_within))
    return malformed("code cannot refer to another section or to an absolute address");
  shader.code.resize((object.sections[symbol->section].bytes.size() - symbol->value) / 4);
  if (shader.code.empty()) return malformed("code is empty");
  const Result<Image> image = load_image(object, 0);
  if (!image) return image.errors();
  std::memcpy(shader.code.data(), &image->bytes[image->address(*symbol)], shader.code.size() * 4);
  shader.instruction_words = static_cast<std::uint32_t>(
      std::min<std::uint64_t>(symbol->size == 0 ? UINT32_MAX : symbol->size / 4, shader.code.size()));
  return {};
}

}  // namespace
}  // namespace detail::shader_file

std::optional<amd::WaveSize> detail::shader_wave(const Bytes& metadata) {
  const Result<Node> root = metadata.empty() ? Node{} : unpack_metadata(metadata);
  const Node* const description = root ? root->find(shader_file::key) : nullptr;
  const Node* const wave = description != nullptr ? description->find("wave") : nullptr;
  if (wave == nullptr || (wave->bits != 32 && wave->bits != 64)) return std::nullopt;
  return static_cast<amd::WaveSize>(wave->bits);
}

CodeObject make_shader_object(const CompiledShader& shader) {
  namespace file = detail::shader_file;
  using detail::Node;
  CodeObject object{shader.target};
  const auto* const first = reinterpret_cast<const std::uint8_t*>(shader.code.data());
  object.sections.push_back(
      {".text", SectionKind::code, detail::kernel_alignment, {first, first + shader.code.size() * 4}});
  object.symbols.push_back({shader.name, 0, 0, shader.instruction_words * std::uint64_t{4}, SymbolType::function,
                            Binding::global, Visibility::protect});

  Node description = file::to_node(shader);
  file::add(description, "version", {Node::Kind::natural, file::version});
  file::add(description, "symbol", file::text(shader.name));
  file::fields::for_each_list(shader.launch, [&](std::string_view name, const auto& records) {
    if (records.empty()) return;
    Node& list = file::add(description, name, {Node::Kind::array});
    for (const auto& record : records) list.items.push_back(file::to_node(record));
  });
  Node root{Node::Kind::map};
  file::add(root, "amdhsa.kernels", {Node::Kind::array});
  file::add(root, "amdhsa.target", file::text(detail::target_id(object)));
  file::add(root, "amdhsa.version", {Node::Kind::array, 0, {}, {{Node::Kind::natural, 1}, {Node::Kind::natural, 2}}});
  file::add(root, file::key, std::move(description));
  object.metadata = detail::pack_metadata(root);
  return object;
}

Result<std::optional<CompiledShader>> find_shader(const CodeObject& object) {
  namespace file = detail::shader_file;
  using detail::Node;
  if (const Status status = detail::check_consistency(object); !status) return status.errors();
  const Result<Node> root = object.metadata.empty() ? Node{} : detail::unpack_metadata(object.metadata);
  if (!root) return root.errors();
  const Node* const description = root->find(file::key);
  if (description == nullptr) return std::optional<CompiledShader>{};
  if (const Node* const version = description->find("version"); version == nullptr || version->bits != file::version)
    return Error{ErrorCode::unsupported, "this release reads version 1 of a shader's description"};

  CompiledShader shader{object.target};
  if (const Node* const symbol = description->find("symbol")) shader.name = symbol->text;
  Errors errors;
  file::from_node(*description, shader, errors);
  file::fields::for_each_list(shader.launch, [&](std::string_view name, auto& records) {
    for (const Node& node : description->array(name)) {
      if (errors.empty()) file::from_node(node, records.emplace_back(), errors);
    }
  });
  if (!errors.empty()) return errors;
  if (const Status status = file::check_resources(shader); !status) return status.errors();
  if (const Status status = file::read_code(object, shader); !status) return status.errors();
  return std::optional{std::move(shader)};
}

}  // namespace gpuir::object
