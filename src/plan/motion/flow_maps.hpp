// The arithmetic of dense flow. Each map makes the samples of `out` at one place, and the devices only share them out.
//
// A field is smooth, so it is kept on cells of two samples along each axis. It has a component for y and x, or for z, y
// and x, in samples.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <variant>

#include "plan/motion/volumes.hpp"

namespace tamis {

/// The sums of a cell: the products of the gradient's components, each component times the residual, and its square.
constexpr int flow_sums(int rank) { return rank * (rank + 1) / 2 + rank + 1; }

/// Linear interpolation in a grid whose cells hold one or two samples along each axis.
class CellBlend {
 public:
  constexpr CellBlend(const Volumes& cells, const Triple& factors, const Triple& place) {
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t below = factors[axis] == 1 ? place[axis] : (place[axis] - 1) >> 1;
      offsets_[axis] = {cells.nearest_offset(axis, below), cells.nearest_offset(axis, below + factors[axis] - 1)};
      shares_[axis] = (place[axis] & 1) != 0 ? 0.25F : 0.75F;
    }
  }

  /// `first` is the first cell of one frame and channel.
  [[nodiscard]] constexpr float operator()(const float* first) const {
    const float near = in_plane(first + offsets_[0][0]);
    return offsets_[0][0] == offsets_[0][1] ? near : near + shares_[0] * (in_plane(first + offsets_[0][1]) - near);
  }

 private:
  [[nodiscard]] constexpr float in_row(const float* row) const {
    return row[offsets_[2][0]] + shares_[2] * (row[offsets_[2][1]] - row[offsets_[2][0]]);
  }
  [[nodiscard]] constexpr float in_plane(const float* plane) const {
    const float near = in_row(plane + offsets_[1][0]);
    return near + shares_[1] * (in_row(plane + offsets_[1][1]) - near);
  }

  std::array<std::array<std::int64_t, 2>, 3> offsets_{};
  std::array<float, 3> shares_{};
};

/// A field on a grid that is finer by `factors`, with its components along z, y and x times `scales`. The last
/// components of the two correspond, and those that `in` lacks are 0.
struct FinerField {
  Volumes in;
  Triple factors;
  Triple scales;
  Volumes out;

  constexpr void operator()(std::int64_t frame, const Triple& place) const {
    const CellBlend blend(in, factors, place);
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t from = axis + in.channels - 3;
      const std::int64_t to = axis + out.channels - 3;
      if (to < 0) continue;
      out.at(frame, place)[to * out.channel_stride] =
          from < 0
              ? 0
              : static_cast<float>(scales[axis]) * blend(in.data + frame * in.frame_stride + from * in.channel_stride);
    }
  }
};

/// The moving image at p + u(p), by Keys' cubic, and missing beyond its `lengths`. Linear interpolation would delay the
/// fine detail, and so pull the field towards whole samples.
template <int rank>
struct WarpedImage {
  Volumes moving;
  Triple lengths;
  Volumes field;
  Volumes out;

  constexpr void operator()(std::int64_t frame, const Triple& place) const {
    const CellBlend blend(field, {2, 2, 2}, place);
    std::array<std::array<float, 4>, 3> weights{{{1}}};
    std::array<std::array<std::int64_t, 4>, 3> offsets{};
    bool is_inside = true;
    for (int axis = 3 - rank; axis < 3; ++axis) {
      const float u = blend(field.data + frame * field.frame_stride + (axis + rank - 3) * field.channel_stride);
      const auto truncated = static_cast<std::int32_t>(u);
      const std::int32_t whole = truncated - (u < static_cast<float>(truncated) ? 1 : 0);
      const float f = u - static_cast<float>(whole);
      const float g = 1 - f;
      const std::int64_t below = place[axis] + whole;
      const std::int64_t nearest = below + (f > 0.5F ? 1 : 0);
      is_inside = is_inside && nearest >= 0 && nearest < lengths[axis];
      weights[axis] = {-0.5F * f * g * g, g * (1 + f - 1.5F * f * f), f * (1 + g - 1.5F * g * g), -0.5F * f * f * g};
      for (int tap = 0; tap < 4; ++tap) offsets[axis][tap] = moving.nearest_offset(axis, below - 1 + tap);
    }
    std::array<float, 4> columns{};
    const auto add_rows = [&](const std::array<std::int64_t, 4>& along_x, std::int64_t first) {
      for (int z = 0; z < (rank == 3 ? 4 : 1); ++z) {
        for (int y = 0; y < 4; ++y) {
          const float* const row = moving.data + frame * moving.frame_stride + offsets[0][z] + offsets[1][y] + first;
          const float weight = weights[0][z] * weights[1][y];
          for (int x = 0; x < 4; ++x) columns[x] += weight * row[along_x[x]];
        }
      }
    };
    // Away from the edges the four columns are one vector.
    offsets[2][3] - offsets[2][0] == 3 ? add_rows({0, 1, 2, 3}, offsets[2][0]) : add_rows(offsets[2], 0);
    float sum = 0;
    for (int x = 0; x < 4; ++x) sum += weights[2][x] * columns[x];
    *out.at(frame, place) = is_inside ? sum : missing_sample;
  }
};

/// The `flow_sums` of each cell. Both images hold the same box: the cells' samples, and their neighbours if they have
/// any.
template <int rank>
struct CellSums {
  Volumes fixed;
  Volumes warped;
  /// Of their samples, so that the products stay within float32.
  float scale;
  Volumes out;

  constexpr void operator()(std::int64_t frame, const Triple& cell) const {
    std::array<float, flow_sums(rank)> sums{};
    for (int corner = 0; corner < (1 << rank); ++corner) {
      const Triple place{2 * cell[0] + (corner >> 2), 2 * cell[1] + (corner >> 1 & 1), 2 * cell[2] + (corner & 1)};
      if (place[0] < warped.end[0] && place[1] < warped.end[1] && place[2] < warped.end[2]) add(frame, place, sums);
    }
    float* const first = out.at(frame, cell);
    for (int i = 0; i < flow_sums(rank); ++i) first[i * out.channel_stride] = sums[i];
  }

  constexpr void add(std::int64_t frame, const Triple& place, std::array<float, flow_sums(rank)>& sums) const {
    const float* const a = fixed.at(frame, place);
    const float* const b = warped.at(frame, place);
    // The gradient of the mean of the two, and then the residual.
    std::array<float, rank + 1> terms{};
    float all = terms[rank] = scale * (*a - *b);
    for (int i = 0; i < rank; ++i) {
      const int axis = i + 3 - rank;
      const int back = place[axis] > warped.begin[axis] ? 1 : 0;
      const int on = place[axis] + 1 < warped.end[axis] ? 1 : 0;
      terms[i] = scale * (back + on == 2 ? 0.25F : 0.5F) *
                 ((a[on * fixed.stride(axis)] - a[-back * fixed.stride(axis)]) +
                  (b[on * warped.stride(axis)] - b[-back * warped.stride(axis)]));
      all += terms[i];
    }
    if (!is_present(all)) return;
    for (int row = 0; row <= rank; ++row) {
      for (int column = 0; column <= row; ++column) sums[row * (row + 1) / 2 + column] += terms[row] * terms[column];
    }
  }
};

/// The field plus the damped least-squares step of Lucas and Kanade, from the sums of a window of cells.
template <int rank>
struct SteppedField {
  /// The linear model holds no further.
  static constexpr float longest_step = 2;
  /// It stops a field from sliding along an edge.
  static constexpr float least_damping = 1e-3F;

  Volumes sums;
  /// The squared residual times this damps the step too, so that noise moves no field where there is no texture.
  float residual_damping;
  Volumes field;
  Volumes out;

  constexpr void operator()(std::int64_t frame, const Triple& cell) const {
    const float* const first = sums.at(frame, cell);
    const auto sum = [&](int row, int column) {
      return first[(row >= column ? row * (row + 1) / 2 + column : column * (column + 1) / 2 + row) *
                   sums.channel_stride];
    };
    float trace = 0;
    for (int i = 0; i < rank; ++i) trace += sum(i, i);
    const float damping = residual_damping * sum(rank, rank) + least_damping * trace;
    const float scale = 1 / (trace + damping);
    std::array<std::array<float, rank + 1>, rank> system{};
    for (int row = 0; row < rank; ++row) {
      for (int column = 0; column <= rank; ++column)
        system[row][column] = (sum(row, column) + (row == column ? damping : 0)) * scale;
    }
    for (int pivot = 0; pivot < rank; ++pivot) {
      for (int row = 0; row < rank; ++row) {
        const float factor = row == pivot ? 0 : system[row][pivot] / system[pivot][pivot];
        for (int column = pivot; column <= rank; ++column) system[row][column] -= factor * system[pivot][column];
      }
    }
    for (int i = 0; i < rank; ++i) {
      const float step = system[i][rank] / system[i][i];
      const float limit = longest_step;
      out.at(frame, cell)[i * out.channel_stride] = field.at(frame, cell)[i * field.channel_stride] +
                                                    (is_present(step) ? std::max(std::min(step, limit), -limit) : 0);
    }
  }
};

using VolumeMap = std::variant<BlockMeans, FinerField, WarpedImage<2>, WarpedImage<3>, CellSums<2>, CellSums<3>,
                               SteppedField<2>, SteppedField<3>>;

}  // namespace tamis
