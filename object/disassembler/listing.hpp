#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "gpuir/object/code_object.hpp"
#include "gpuir/object/elf/format.hpp"

namespace gpuir::object::detail {

/// The directives that give `name` a binding and a visibility.
std::string linkage(const std::string& name, Binding binding, Visibility visibility);

/// The text of an object's sections. Labels can be asked for at any time, and are put between its lines at the end.
class Listing {
 public:
  explicit Listing(const CodeObject& object);

  /// What has been printed so far, without labels.
  std::string text;

  /// What is printed next stands for the bytes from `offset` on. Offsets rise within a section, and sections in turn.
  [[gnu::flatten]] void begin_item(std::uint32_t section, std::uint32_t offset) {
    items_.push_back({place_key(section, offset), text.size()});
  }

  /// The name of a private label at that place.
  std::string label(std::uint32_t section, std::uint32_t offset);
  /// What an expression calls the symbol.
  std::string name(std::uint32_t symbol);
  /// Prints the symbol's binding, visibility, type and size, and defines it.
  void declare(std::uint32_t index, Visibility visibility);

  std::string finish();

 private:
  struct Item {
    std::uint64_t place;
    std::size_t position;
  };
  struct Label {
    std::string name;
    std::string preamble{};
  };

  const CodeObject& object_;
  std::vector<std::string> names_;  ///< By symbol; empty for one that goes by a private label.
  std::deque<Item> items_;
  std::vector<std::pair<std::uint64_t, std::uint32_t>> places_;  ///< Each with 0, or a label's index plus 1.
  std::vector<Label> labels_;
  std::string trailer_;
};

}  // namespace gpuir::object::detail
