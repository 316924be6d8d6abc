#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <vector>

namespace gpuir::amd::detail::flow {

/// Something that an instruction started and that grows harmless with age.
template <class T>
concept Aged = requires(const T& item) {
  // Items with equal keys differ only in age and in the instruction that they blame.
  { item.key() } -> std::same_as<std::uint64_t>;
  { item.age } -> std::convertible_to<unsigned>;
};

/// What is under way at one point of a program, on any path to it. It keeps the youngest item of each key, so its size
/// depends on the register file and not on the program.
template <Aged T>
class AgedSet {
 public:
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }
  bool empty() const { return items_.empty(); }

  /// Returns whether the set grew or got younger.
  bool add(const T& item) {
    const std::uint64_t key = item.key();
    const auto place = std::partition_point(items_.begin(), items_.end(), [&](const T& x) { return x.key() < key; });
    if (place == items_.end() || place->key() != key) {
      items_.insert(place, item);
      return true;
    }
    const bool younger = item.age < place->age;
    if (item.age <= place->age) *place = item;
    return younger;
  }

  bool merge(const AgedSet& other) {
    bool changed = false;
    for (const T& item : other) changed |= add(item);
    return changed;
  }

  /// Keeps the items for which `survives` is true. It may change an item's age, but not its key.
  template <class Survives>
  void update(Survives survives) {
    auto kept = items_.begin();
    for (T& item : items_) {
      if (survives(item)) *kept++ = item;
    }
    items_.erase(kept, items_.end());
  }

  friend bool operator==(const AgedSet& a, const AgedSet& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                      [](const T& x, const T& y) { return x.key() == y.key() && x.age == y.age; });
  }

 private:
  std::vector<T> items_;  // Sorted by key.
};

}  // namespace gpuir::amd::detail::flow
