#include "gpuir/object/disassembler/listing.hpp"

#include <fmt/format.h>

#include <fmt/compile.h>
#include <algorithm>
#include <unordered_set>

#include "gpuir/object/assembler/tokens.hpp"

namespace gpuir::object::detail {
namespace {

constexpr std::uint32_t private_label = 0;

std::string private_name(std::uint64_t place) {
  const auto section = static_cast<std::uint32_t>(place >> 32U);
  return fmt::format(FMT_COMPILE(".L{}_{:x}"), section, static_cast<std::uint32_t>(place));
}

}  // namespace

std::string linkage(const std::string& name, Binding binding, Visibility visibility) {
  std::string lines;
  constexpr std::array visibilities{"", "internal", "hidden", "protected"};
  if (binding != Binding::local) lines += fmt::format("\t.{} {}\n", binding == Binding::weak ? "weak" : "globl", name);
  if (visibility != Visibility::normal)
    lines += fmt::format("\t.{} {}\n", visibilities[static_cast<std::size_t>(visibility)], name);
  return lines;
}

Listing::Listing(const CodeObject& object) : object_(object), names_(object.symbols.size()) {
  // Local symbols of linked files can share a name, or have one that the assembler keeps for itself.
  std::unordered_set<std::string> taken;
  for (const bool locals : {false, true}) {
    for (std::size_t i = 0; i < names_.size(); ++i) {
      const Symbol& symbol = object.symbols[i];
      const bool is_local = symbol.binding == Binding::local && symbol.section != Symbol::undefined;
      if (is_local != locals || (symbol.name.empty() && is_in_section(symbol))) continue;
      const bool is_reserved =
          symbol.name.empty() || (is_local && (symbol.name.starts_with(".L") || symbol.name.starts_with(".amdgcn.")));
      std::string name = is_reserved ? "local" + symbol.name : symbol.name;
      while (!taken.insert(name).second) name += fmt::format(".{}", i);
      names_[i] = spelled(name);
    }
  }
}

std::string Listing::label(std::uint32_t section, std::uint32_t offset) {
  return private_name(places_.emplace_back(place_key(section, offset), private_label).first);
}

std::string Listing::name(std::uint32_t symbol) {
  if (!names_[symbol].empty()) return names_[symbol];
  return label(object_.symbols[symbol].section, static_cast<std::uint32_t>(object_.symbols[symbol].value));
}

void Listing::declare(std::uint32_t index, Visibility visibility) {
  const Symbol& symbol = object_.symbols[index];
  const std::string& name = names_[index];
  if (name.empty()) return;
  std::string lines = linkage(name, symbol.binding, visibility);
  if (symbol.type != SymbolType::none)
    lines += fmt::format("\t.type {}, @{}\n", name, symbol.type == SymbolType::function ? "function" : "object");
  if (symbol.size != 0) {
    // The size of code follows what is inserted into it.
    const bool has_end = is_in_section(symbol) && object_.sections[symbol.section].kind == SectionKind::code &&
                         symbol.size <= object_.sections[symbol.section].bytes.size() - symbol.value;
    const std::string size =
        has_end ? label(symbol.section, static_cast<std::uint32_t>(symbol.value + symbol.size)) + '-' + name
                : fmt::to_string(symbol.size);
    lines += fmt::format("\t.size {}, {}\n", name, size);
  }
  if (is_in_section(symbol)) {
    labels_.push_back({name, '\n' + lines});
    places_.emplace_back(place_key(symbol.section, symbol.value), static_cast<std::uint32_t>(labels_.size()));
  } else {
    trailer_ += lines;
    if (symbol.section == Symbol::absolute)
      trailer_ += fmt::format("\t.set {}, {}\n", name, static_cast<std::int64_t>(symbol.value));
  }
}

std::string Listing::finish() {
  // A private label comes first, as it may be the end of the function before.
  std::sort(places_.begin(), places_.end());
  places_.erase(std::unique(places_.begin(), places_.end()), places_.end());

  std::string inserted;
  struct Insertion {
    std::size_t position;  // In the text.
    std::size_t start;     // In `inserted`.
  };
  std::vector<Insertion> insertions;
  insertions.reserve(places_.size());
  auto item = items_.begin();
  for (const auto& [place, label] : places_) {
    while (item + 1 != items_.end() && (item + 1)->place <= place) ++item;
    insertions.push_back({item->position, inserted.size()});
    if (label != private_label) inserted += labels_[label - 1].preamble;
    const std::string name = label != private_label ? labels_[label - 1].name : private_name(place);
    inserted += place == item->place ? name + ":\n" : fmt::format("\t.set {}, .+{}\n", name, place - item->place);
  }
  // From the end, so that the text needs no second copy.
  std::size_t unmoved = text.size();
  std::size_t shift = inserted.size();
  text.resize(unmoved + shift);
  for (std::size_t i = insertions.size(); i-- > 0;) {
    const auto* const next = &insertions[i];
    std::copy_backward(text.data() + next->position, text.data() + unmoved, text.data() + unmoved + shift);
    std::copy(inserted.data() + next->start, inserted.data() + shift, text.data() + next->position + next->start);
    unmoved = next->position;
    shift = next->start;
  }
  if (!trailer_.empty()) text.append("\n").append(trailer_);
  return std::move(text);
}

}  // namespace gpuir::object::detail
