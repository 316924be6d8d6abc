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

  void add(const T& item) {
    const std::uint64_t key = item.key();
    const auto place = std::partition_point(items_.begin(), items_.end(), [&](const T& x) { return x.key() < key; });
    if (place == items_.end() || place->key() != key) {
      items_.insert(place, item);
    } else if (item.age <= place->age) {
      *place = item;
    }
  }

  /// Returns whether the set grew or got younger.
  bool merge(const AgedSet& other) {
    bool changed = false;
    std::size_t fresh = 0;
    auto own = items_.begin();
    for (const T& item : other) {
      while (own != items_.end() && own->key() < item.key()) ++own;
      if (own == items_.end() || own->key() != item.key()) {
        ++fresh;
      } else if (item.age <= own->age) {
        changed |= item.age < own->age;
        *own = item;
      }
    }
    if (fresh != 0) insert_fresh(other, fresh);
    return changed || fresh != 0;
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
  /// Makes room at the end for the `count` keys that only `other` has, and merges backwards.
  void insert_fresh(const AgedSet& other, std::size_t count) {
    std::size_t own = items_.size();
    items_.resize(own + count);
    for (auto item = other.items_.rbegin(); count != 0; ++item) {
      for (; own != 0 && items_[own - 1].key() > item->key(); --own) items_[own - 1 + count] = items_[own - 1];
      if (own == 0 || items_[own - 1].key() != item->key()) items_[own + --count] = *item;
    }
  }

  std::vector<T> items_;  // Sorted by key.
};

}  // namespace gpuir::amd::detail::flow
