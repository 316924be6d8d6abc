#include <fmt/format.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <sstream>

#include "gpuir/core/text.hpp"
#include "gpuir/object/metadata/metadata.hpp"

namespace gpuir::object::detail {
namespace {

using namespace gpuir::detail::lexical;

using Kind = Node::Kind;

/// Which map of the document a node is, or is the list of.
enum class Scope : std::uint8_t { other, document, kernel, argument };

struct Key {
  Scope scope;
  std::string_view name;
  Kind kind;
  bool required = false;
  Kind element = Kind::nil;  ///< Of an array.
  Scope inner = Scope::other;
};

// The keys that the runtime reads.
constexpr auto schema = [] {
  using enum Scope;
  using enum Kind;
  return std::to_array<Key>({
      {document, "amdhsa.version", array, true, natural},
      {document, "amdhsa.kernels", array, true, map, kernel},
      {document, "amdhsa.printf", array, false, text},
      {document, "amdhsa.target", text},
      {kernel, ".name", text, true},
      {kernel, ".symbol", text, true},
      {kernel, ".args", array, false, map, argument},
      {kernel, ".kernarg_segment_size", natural, true},
      {kernel, ".kernarg_segment_align", natural, true},
      {kernel, ".group_segment_fixed_size", natural, true},
      {kernel, ".private_segment_fixed_size", natural, true},
      {kernel, ".wavefront_size", natural, true},
      {kernel, ".sgpr_count", natural, true},
      {kernel, ".vgpr_count", natural, true},
      {kernel, ".max_flat_workgroup_size", natural, true},
      {kernel, ".agpr_count", natural},
      {kernel, ".sgpr_spill_count", natural},
      {kernel, ".vgpr_spill_count", natural},
      {kernel, ".uses_dynamic_stack", boolean},
      {kernel, ".reqd_workgroup_size", array, false, natural},
      {kernel, ".workgroup_size_hint", array, false, natural},
      {kernel, ".language", text},
      {kernel, ".language_version", array, false, natural},
      {kernel, ".vec_type_hint", text},
      {kernel, ".device_enqueue_symbol", text},
      {argument, ".size", natural, true},
      {argument, ".offset", natural, true},
      {argument, ".value_kind", text, true},
      {argument, ".name", text},
      {argument, ".type_name", text},
      {argument, ".pointee_align", natural},
      {argument, ".address_space", text},
      {argument, ".access", text},
      {argument, ".actual_access", text},
      {argument, ".is_const", boolean},
      {argument, ".is_restrict", boolean},
      {argument, ".is_volatile", boolean},
      {argument, ".is_pipe", boolean},
  });
}();

constexpr std::array<std::string_view, 8> kind_names{"nothing",  "true or false", "a whole number", "a negative number",
                                                     "a number", "text",          "a list",         "a map"};

/// What a scalar with no quotes and no tag means.
Node plain_scalar(const std::string& text) {
  const bool negative = text.starts_with('-');
  TextCursor cursor{std::string_view{text}.substr(negative ? 1 : 0)};
  if (const auto number = cursor.number();
      number && cursor.at_end() && (!negative || *number <= std::uint64_t{1} << 63U)) {
    return negative && *number != 0 ? Node{Kind::negative, 0 - *number} : Node{Kind::natural, *number};
  }
  std::string lower = text.substr(0, 6);
  std::transform(lower.begin(), lower.end(), lower.begin(), to_lower);
  if (lower == "true" || lower == "y" || lower == "yes" || lower == "on") return {Kind::boolean, 1};
  if (lower == "false" || lower == "n" || lower == "no" || lower == "off") return {Kind::boolean, 0};
  double real = 0;
  const char* end = text.data() + text.size();
  if (const auto [stop, error] = std::from_chars(text.data(), end, real); error == std::errc{} && stop == end) {
    return {Kind::real, std::bit_cast<std::uint64_t>(real)};
  }
  return {Kind::text, 0, text};
}

Location location_of(const YAML::Mark& mark) {
  return Location::in_text(static_cast<std::uint32_t>(std::max(mark.line, 0) + 1),
                           static_cast<std::uint32_t>(std::max(mark.column, 0) + 1));
}

/// Builds the tree from the parser's events, which have places, and checks it against the schema on the way.
class EventReader final : public YAML::EventHandler {
 public:
  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t /*anchor*/) override { add({}, mark); }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t /*anchor*/) override {
    throw YAML::ParserException{mark, "aliases are not supported"};
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t /*anchor*/,
                const std::string& value) override {
    const Kind kind = expected().kind;
    const bool is_text = kind == Kind::text || (kind == Kind::nil && (tag == "!" || tag.ends_with("str")));
    add(tag == "!nil" ? Node{} : is_text ? Node{Kind::text, 0, value} : plain_scalar(value), mark);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Kind::array, mark);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Kind::map, mark);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override {
    check_keys(open_.back());
    close();
  }

  Result<Bytes> finish() const {
    if (!errors_.empty()) return errors_;
    if (root_.kind != Kind::map) return Error{ErrorCode::malformed, "the metadata is empty", Location::in_text(1, 1)};
    return pack_metadata(root_);
  }

 private:
  struct Frame {
    Node node;
    Key key;  ///< What was expected of it.
    YAML::Mark mark;
  };

  /// What the schema says of the next node; `nil` allows anything.
  Key expected() const {
    if (open_.empty()) return {Scope::other, "the metadata", Kind::map, true, Kind::nil, Scope::document};
    const Frame& frame = open_.back();
    if (frame.node.kind == Kind::array)
      return {Scope::other, frame.key.name, frame.key.element, false, Kind::nil, frame.key.inner};
    if (frame.node.items.size() % 2 == 1) {
      for (const Key& key : schema) {
        if (key.scope == frame.key.inner && key.name == frame.node.items.back().text) return key;
      }
    }
    return {Scope::other, {}, Kind::nil};
  }

  void error(const YAML::Mark& mark, std::string message) {
    errors_.push_back({ErrorCode::malformed, std::move(message), location_of(mark)});
  }

  void add(Node node, const YAML::Mark& mark) {
    if (++count_ > max_metadata_nodes) throw YAML::ParserException{mark, "too many values"};
    const Key key = expected();
    if (key.kind == Kind::array && node.kind == Kind::nil) node.kind = Kind::array;
    if (key.kind != Kind::nil && key.kind != node.kind) {
      error(mark, fmt::format("{} needs {} here, not {}", key.name, kind_names[static_cast<std::size_t>(key.kind)],
                              kind_names[static_cast<std::size_t>(node.kind)]));
    }
    (open_.empty() ? root_ : open_.back().node.items.emplace_back()) = std::move(node);
  }

  void open(Kind kind, const YAML::Mark& mark) {
    if (open_.size() == max_metadata_depth)
      throw YAML::ParserException{mark, fmt::format("nested more than {} deep", max_metadata_depth)};
    open_.push_back({{kind}, expected(), mark});
  }

  void close() {
    Frame frame = std::move(open_.back());
    open_.pop_back();
    add(std::move(frame.node), frame.mark);
  }

  void check_keys(const Frame& frame) {
    for (const Key& key : schema) {
      if (key.scope == frame.key.inner && key.required && frame.node.find(key.name) == nullptr) {
        error(frame.mark, fmt::format("this map of the metadata lacks the key {}", key.name));
      }
    }
    std::vector<std::string_view> names;
    for (std::size_t i = 0; i < frame.node.items.size(); i += 2) {
      if (frame.node.items[i].kind == Kind::text) names.emplace_back(frame.node.items[i].text);
    }
    std::sort(names.begin(), names.end());
    if (const auto twice = std::adjacent_find(names.begin(), names.end()); twice != names.end()) {
      error(frame.mark, fmt::format("this map of the metadata has the key {:?} twice", *twice));
    }
  }

  std::vector<Frame> open_;
  Node root_;
  Errors errors_;
  std::size_t count_ = 0;
};

void emit_text(YAML::Emitter& out, const std::string& text) {
  // LLVM reads a number or a boolean even within quotes. Its lexer leaves only double-quoted text alone.
  const bool is_word = !text.empty() && !is_digit(text[0]) && !text.starts_with(".end_") &&
                       std::all_of(text.begin(), text.end(), [](char c) { return is_word_character(c) || c == '.'; });
  if (text.empty() || plain_scalar(text).kind != Kind::text || text[0] == '+' || text[0] == ' ' || is_digit(text[0]))
    out << YAML::LocalTag("str");
  if (!is_word) out << YAML::DoubleQuoted;
  out << text;
}

void emit(YAML::Emitter& out, const Node& node) {
  switch (node.kind) {
    case Kind::nil: out << YAML::LocalTag("nil") << ""; break;
    case Kind::boolean: out << (node.bits != 0); break;
    case Kind::natural: out << fmt::to_string(node.bits); break;
    case Kind::negative: out << fmt::to_string(static_cast<std::int64_t>(node.bits)); break;
    case Kind::real: out << fmt::format("{:#}", std::bit_cast<double>(node.bits)); break;
    case Kind::text: emit_text(out, node.text); break;
    case Kind::array:
    case Kind::map: {
      const bool is_map = node.kind == Kind::map;
      if (node.items.empty() || (!is_map && node.items[0].kind == Kind::natural)) out << YAML::Flow;
      out << (is_map ? YAML::BeginMap : YAML::BeginSeq);
      for (const Node& item : node.items) emit(out, item);
      out << (is_map ? YAML::EndMap : YAML::EndSeq);
    }
  }
}

}  // namespace

Result<Bytes> metadata_from_yaml(const std::string& yaml) {
  try {
    std::istringstream stream{yaml};
    YAML::Parser parser{stream};
    EventReader builder;
    parser.HandleNextDocument(builder);
    if (parser) return Error{ErrorCode::malformed, "the metadata must be one YAML document", Location::in_text(1, 1)};
    return builder.finish();
  } catch (const YAML::Exception& error) {
    return Error{ErrorCode::malformed, "bad YAML in the metadata: " + error.msg, location_of(error.mark)};
  }
}

Result<std::string> metadata_to_yaml(std::span<const std::uint8_t> bytes) {
  const Result<Node> root = unpack_metadata(bytes);
  if (!root) return root.errors();
  YAML::Emitter out;
  emit(out, *root);
  std::string yaml = fmt::format("---\n{}\n...\n", out.c_str());
  const Result<Bytes> again = metadata_from_yaml(yaml);
  if (!again) return Error{ErrorCode::malformed, "the object's metadata is not valid: " + again.error().message};
  if (*again != pack_metadata(*root))
    return Error{ErrorCode::unsupported, "the object's metadata cannot be written as YAML; is its text UTF-8?"};
  return yaml;
}

}  // namespace gpuir::object::detail
