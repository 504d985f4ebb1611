// The images that motion is measured on, as the kernels of both devices see them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "plan/fourier/blocks.hpp"
#include "plan/window.hpp"

namespace tamis {

/// A window of float32 whose rows are dense. Frames and channels count from its first, and places are the image's.
struct Volumes {
  Volumes() = default;
  explicit Volumes(const Window& window)
      : data(reinterpret_cast<float*>(window.data)),
        frames(window.spans[slot_t].size()),
        channels(window.spans[slot_c].size()),
        frame_stride(frames == 1 ? 0 : window.strides[slot_t]),
        channel_stride(window.strides[slot_c]),
        plane_stride(window.strides[slot_z]),
        row_stride(window.strides[slot_y]) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      begin[axis] = window.spans[slot_z + axis].first.begin;
      end[axis] = window.spans[slot_z + axis].first.end;
    }
  }

  /// In channel 0.
  [[nodiscard]] constexpr float* at(std::int64_t frame, const Triple& place) const {
    return data + frame * frame_stride + (place[0] - begin[0]) * plane_stride + (place[1] - begin[1]) * row_stride +
           (place[2] - begin[2]);
  }
  [[nodiscard]] constexpr std::int64_t stride(int axis) const {
    return axis == 0 ? plane_stride : axis == 1 ? row_stride : 1;
  }
  [[nodiscard]] constexpr std::int64_t length(int axis) const { return end[axis] - begin[axis]; }
  /// How far into the window the nearest index that it holds lies.
  [[nodiscard]] constexpr std::int64_t nearest_offset(int axis, std::int64_t index) const {
    return (std::max(std::min(index, end[axis] - 1), begin[axis]) - begin[axis]) * stride(axis);
  }

  float* data = nullptr;
  std::int64_t frames = 0;
  std::int64_t channels = 0;
  /// A single frame stands for all.
  std::int64_t frame_stride = 0;
  std::int64_t channel_stride = 0;
  std::int64_t plane_stride = 0;
  std::int64_t row_stride = 0;
  Triple begin{};
  Triple end{};
};

/// A sample that is not finite says nothing about motion, and is left out.
constexpr bool is_present(float sample) { return sample * 0 == 0; }

inline constexpr float missing_sample = std::numeric_limits<float>::quiet_NaN();

/// The means of blocks. `in` holds the whole of each, or ends with the image.
struct BlockMeans {
  Volumes in;
  Triple factors;
  Volumes out;

  constexpr void operator()(std::int64_t frame, const Triple& place) const {
    Triple first{};
    Triple lengths{};
    for (int axis = 0; axis < 3; ++axis) {
      first[axis] = place[axis] * factors[axis];
      lengths[axis] = std::min(factors[axis], in.end[axis] - first[axis]);
    }
    const float* const corner = in.at(frame, first);
    double sum = 0;
    std::int64_t count = 0;
    for (std::int64_t z = 0; z < lengths[0]; ++z) {
      for (std::int64_t y = 0; y < lengths[1]; ++y) {
        const float* const row = corner + z * in.plane_stride + y * in.row_stride;
        for (std::int64_t x = 0; x < lengths[2]; ++x) {
          sum += is_present(row[x]) ? row[x] : 0.0F;
          count += is_present(row[x]) ? 1 : 0;
        }
      }
    }
    *out.at(frame, place) = count > 0 ? static_cast<float>(sum / static_cast<double>(count)) : missing_sample;
  }
};

}  // namespace tamis
