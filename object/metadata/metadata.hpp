#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpuir/core/error.hpp"
#include "gpuir/object/code_object.hpp"

// The metadata of a code object: MessagePack in the file, YAML in assembly, and a tree in between.
namespace gpuir::object::detail {

inline constexpr std::size_t max_metadata_depth = 32;
inline constexpr std::size_t max_metadata_nodes = 4U << 20U;

struct Node {
  enum class Kind : std::uint8_t { nil, boolean, natural, negative, real, text, array, map };

  Kind kind = Kind::nil;
  std::uint64_t bits = 0;  ///< A boolean, an integer or a double.
  std::string text{};
  std::vector<Node> items{};  ///< Of a map, each key and then its value.

  /// Null unless this is a map with the key.
  const Node* find(std::string_view key) const;
  /// Empty unless this is a map with an array under the key.
  std::span<const Node> array(std::string_view key) const;

  friend bool operator==(const Node&, const Node&) = default;
};

Result<Node> unpack_metadata(std::span<const std::uint8_t> bytes);

/// Sorts each map by key, as LLVM does, so equal trees give equal bytes.
Bytes pack_metadata(const Node& root);

/// One document for an object that was linked from several, each with its own note.
Result<Bytes> merge_metadata(std::span<const std::span<const std::uint8_t>> notes);

/// The metadata of compiled kernels; `descriptors` are their finished descriptors.
Bytes describe_kernels(const CodeObject& object, std::span<const KernelDefinition> kernels,
                       std::span<const KernelDescriptor> descriptors);

/// Checks the types of known keys, and that required ones are there. Errors are located within `yaml`.
Result<Bytes> metadata_from_yaml(const std::string& yaml);

/// A whole document, from `---` to `...`, that metadata_from_yaml() and llvm-mc turn back into the same tree.
Result<std::string> metadata_to_yaml(std::span<const std::uint8_t> bytes);

}  // namespace gpuir::object::detail
