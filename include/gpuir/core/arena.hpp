#pragma once

#include <cstddef>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

namespace gpuir::detail {

/// A bump allocator. What it hands out keeps its address until the arena dies, even if the arena is moved.
class Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  Arena(Arena&& other) noexcept { swap(other); }
  Arena& operator=(Arena&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Arena() {
    while (chunks_ != nullptr) ::operator delete(std::exchange(chunks_, chunks_->previous));
  }

  template <class T, class... Arguments>
  T* make(Arguments&&... arguments) {
    return new (allocate<T>(1)) T(std::forward<Arguments>(arguments)...);
  }

  template <class T>
  std::span<T> make_array(std::size_t count) {
    T* const first = static_cast<T*>(allocate<T>(count));
    for (std::size_t i = 0; i < count; ++i) new (first + i) T();
    return {first, count};
  }

 private:
  struct Chunk {
    Chunk* previous;
  };

  static constexpr std::size_t alignment = alignof(Chunk);
  static constexpr std::size_t chunk_bytes = std::size_t{32} * 1024;

  template <class T>
  void* allocate(std::size_t count) {
    static_assert(std::is_trivially_destructible_v<T>, "an arena runs no destructors");
    static_assert(alignof(T) <= alignment);
    const std::size_t bytes = (count * sizeof(T) + alignment - 1) & ~(alignment - 1);
    if (bytes > left_) grow(bytes > chunk_bytes ? bytes : chunk_bytes);
    left_ -= bytes;
    return std::exchange(next_, next_ + bytes);
  }

  void grow(std::size_t bytes) {
    chunks_ = new (::operator new(sizeof(Chunk) + bytes)) Chunk{chunks_};
    next_ = reinterpret_cast<std::byte*>(chunks_ + 1);
    left_ = bytes;
  }

  void swap(Arena& other) noexcept {
    std::swap(chunks_, other.chunks_);
    std::swap(next_, other.next_);
    std::swap(left_, other.left_);
  }

  Chunk* chunks_ = nullptr;
  std::byte* next_ = nullptr;
  std::size_t left_ = 0;
};

}  // namespace gpuir::detail
