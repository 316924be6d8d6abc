#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace gpuir::machine::detail {

/// Lists of items by a small integer key, in two flat arrays. Each list keeps the order in which its items came.
template <class T>
class Groups {
 public:
  using Entries = std::vector<std::pair<std::uint32_t, T>>;

  Groups() = default;
  Groups(std::size_t key_count, const Entries& entries) : starts_(key_count + 2), items_(entries.size()) {
    for (const auto& entry : entries) ++starts_[entry.first + 2];
    for (std::size_t key = 2; key < starts_.size(); ++key) starts_[key] += starts_[key - 1];
    for (const auto& [key, item] : entries) items_[starts_[key + 1]++] = item;
  }

  std::span<const T> operator[](std::size_t key) const {
    return {items_.data() + starts_[key], items_.data() + starts_[key + 1]};
  }

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<T> items_;
};

}  // namespace gpuir::machine::detail
