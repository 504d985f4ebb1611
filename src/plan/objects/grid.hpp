// A window of one t and one c, as plain data for the kernels of both devices.
#pragma once

#include <cstddef>
#include <cstdint>

#include "plan/objects/words.hpp"
#include "plan/window.hpp"

namespace tamis::objects {

/// Counted from a window's first sample.
struct Point {
  std::uint32_t z;
  std::uint32_t y;
  std::uint32_t x;
};

/// The point that comes `index` after the first, where a plane has `height` rows of `width`.
constexpr Point point_at(std::uint32_t index, std::uint32_t height, std::uint32_t width) {
  const std::uint32_t row = index / width;
  return {row / height, row % height, index - row * width};
}

struct Grid {
  Grid() = default;
  explicit Grid(const Window& window) : data(window.data), bytes(static_cast<int>(size_of(window.dtype))) {
    for (std::size_t i = 0; i < 3; ++i) {
      start[i] = window.spans[slot_z + i].first.begin;
      lengths[i] = static_cast<std::uint32_t>(window.spans[slot_z + i].size());
      strides[i] = static_cast<std::uint32_t>(window.strides[slot_z + i]);
    }
  }

  [[nodiscard]] constexpr std::uint32_t size() const { return lengths[0] * lengths[1] * lengths[2]; }
  [[nodiscard]] constexpr Point point(std::uint32_t index) const { return point_at(index, lengths[1], lengths[2]); }
  [[nodiscard]] constexpr std::uint32_t index(Point p) const {
    return p.z * strides[0] + p.y * strides[1] + p.x * strides[2];
  }
  [[nodiscard]] constexpr bool contains(Point p) const {
    return p.z < lengths[0] && p.y < lengths[1] && p.x < lengths[2];
  }
  /// The same place in the image as `p` of another window. One before the start wraps round, and so is not contained.
  [[nodiscard]] constexpr Point from(const Grid& other, Point p) const {
    return {static_cast<std::uint32_t>(p.z + other.start[0] - start[0]),
            static_cast<std::uint32_t>(p.y + other.start[1] - start[1]),
            static_cast<std::uint32_t>(p.x + other.start[2] - start[2])};
  }

  template <class T>
  [[nodiscard]] TAMIS_ON_ANY_DEVICE T* as() const {
    return reinterpret_cast<T*>(data);
  }
  [[nodiscard]] TAMIS_ON_ANY_DEVICE std::uint64_t bits(std::uint32_t at) const { return bits_at(data, bytes, at); }

  /// Null for an image that is not given.
  std::byte* data = nullptr;
  int bytes = 0;
  /// Along z, y and x.
  std::int64_t start[3]{};
  std::uint32_t lengths[3]{};
  std::uint32_t strides[3]{};
};

inline Grid grid_of(const Window* window) { return window != nullptr ? Grid(*window) : Grid(); }

}  // namespace tamis::objects
