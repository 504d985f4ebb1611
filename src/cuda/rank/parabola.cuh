// Erosion of a tile by a parabola. The least sample of each group bounds what the group can give, so a run of outputs
// reads only the few groups that may hold its results. Rounding keeps the order, so that changes no bit.
#pragma once

#include <cmath>
#include <limits>
#include <vector>

#include "core/arithmetic.hpp"
#include "cuda/rank/lines.cuh"
#include "cuda/runtime/table.hpp"

namespace tamis::cuda {

namespace {

/// What the parabola adds to a group of inputs, for a run of outputs.
template <class T>
struct alignas(16) GroupHeights {
  static constexpr int count = 2 * RankTile::run - 1;

  /// For input i and output j it is at i - j + run - 1. Out of reach it is infinite.
  T heights[count];
  T least;
  T most;
};

template <class T>
std::vector<GroupHeights<T>> group_heights(const Rank& rank) {
  constexpr int run = RankTile::run;
  const std::vector<double> heights = parabola_heights(rank);
  const std::int64_t reach = std::ssize(heights) - 1;
  std::vector<GroupHeights<T>> groups(ceil_div(2 * reach + run, run));
  std::int64_t first = 1 - run - reach;
  for (GroupHeights<T>& group : groups) {
    for (int i = 0; i < group.count; ++i) {
      const std::int64_t distance = std::abs(first + i);
      group.heights[i] =
          distance > reach ? std::numeric_limits<T>::infinity() : static_cast<T>(std::abs(heights[distance]));
      // It is this zero that changes no sample.
      if (distance == 0) group.heights[i] = -T{0};
    }
    group.least = std::ranges::min(group.heights);
    group.most = std::ranges::max(group.heights);
    first += run;
  }
  return groups;
}

/// `fmin` passes over the NaNs, those too that infinite heights make.
template <class T>
__device__ __forceinline__ void least_of_run(const RunInputs<T>& in, const GroupHeights<T>* __restrict__ heights,
                                             int groups, T (&results)[RankTile::run]) {
  constexpr int run = RankTile::run;
  T bound = std::numeric_limits<T>::infinity();
#pragma unroll
  for (T& result : results) result = bound;
#pragma unroll 4
  for (int group = 0; group < groups; ++group) bound = fmin(bound, in.group(group) + heights[group].most);
  for (int first = 0; first < groups; first += warp_size) {
    // The threads of a warp need different groups. They list theirs first, and so read them at the same time.
    unsigned wanted = 0;
#pragma unroll 4
    for (int group = min(first + warp_size, groups) - 1; group >= first; --group) {
      wanted = 2 * wanted + (in.group(group) + heights[group].least <= bound ? 1 : 0);
    }
    for (; wanted != 0; wanted &= wanted - 1) {
      const int group = first + __ffs(wanted) - 1;
      const GroupHeights<T> added = heights[group];
#pragma unroll
      for (int i = 0; i < run; ++i) {
        const T sample = in[group * run + i];
#pragma unroll
        for (int j = 0; j < run; ++j) results[j] = fmin(results[j], sample + added.heights[i - j + run - 1]);
      }
    }
  }
}

template <class T>
__device__ __forceinline__ void spread_nans(const RunInputs<T>& in, int length, T (&results)[RankTile::run]) {
#pragma unroll 1
  for (int i = 0; i < length + RankTile::run - 1; ++i) {
    if (in[i] == in[i]) continue;
#pragma unroll
    for (int j = 0; j < RankTile::run; ++j) results[j] = j <= i && i < j + length ? in[i] : results[j];
  }
}

/// For the results, which the threads of a row would otherwise write far apart.
constexpr int parabola_result_words(const RankTile& tile) {
  return tile.columns() > tile.width() ? tile.rows * (tile.width() + 1) : 0;
}

template <class T>
__global__ void __launch_bounds__(tuning::rank_threads, tiles_at_once<T>)
    parabola_extremum(const __grid_constant__ TiledJob job, const GroupHeights<T>* heights, int length) {
  constexpr int run = RankTile::run;
  const RankTile& tile = job.tile;
  const SharedTile<T> shared(job);
  const bool has_nan = shared.load_and_find_nan();
  const bool is_along_x = tile.columns() > tile.width();
  const int pitch = tile.width() + 1;
  const TileLines<T> lines =
      is_along_x ? TileLines<T>{shared.inputs(), job.rows, tile.pitch(), 1, tile.columns(), tile.width()}
                 : TileLines<T>{shared.inputs(), job.width, 1, pitch, tile.rows, tile.out_rows};
  T* const groups = shared.spare() + parabola_result_words(tile);
  combine_groups(lines, groups, [](T a, T b) { return fmin(a, b); });
  for_each_run_along(lines, groups, [&](int line, int first, const RunInputs<T>& in) {
    T results[run];
    least_of_run(in, heights, (lines.inputs - lines.outputs) / run + 1, results);
    if (has_nan) spread_nans(in, length, results);
    if (!is_along_x) return shared.write(first, line, results);
#pragma unroll
    for (int j = 0; j < run; ++j) shared.spare()[line * pitch + first + j] = results[j];
  });
  if (!is_along_x) return;
  __syncthreads();
  shared.template for_each_run<run>([&](int row, int column) {
    T results[run];
#pragma unroll
    for (int j = 0; j < run; ++j) results[j] = shared.spare()[(row + j) * pitch + column];
    shared.write(row, column, results);
  });
}

template <class T>
class TiledParabola final : public UnaryKernel {
 public:
  TiledParabola(const Step& step, const RankTile& tile)
      : step_(step), tile_(tile), heights_(group_heights<T>(std::get<Rank>(step.rule))) {}

  void compute(const Window& in, const Window& out, const Queue& queue) const override {
    launch_tiles(parabola_extremum<T>, TiledJob(step_, in, out, tile_), tuning::rank_threads, queue.stream,
                 heights_.data<GroupHeights<T>>(), static_cast<int>(count(std::get<Rank>(step_.rule).size)));
    heights_.mark_used(queue.stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes(const Extents& /*out*/, int /*threads*/) const override {
    return heights_.bytes();
  }

 private:
  Step step_;
  RankTile tile_;
  DeviceTable heights_;
};

}  // namespace

std::unique_ptr<Kernel> prepare_tiled_parabola(const Step& step) {
  Extents in_whole_groups = std::get<Rank>(step.rule).size;
  for (std::int64_t& length : in_whole_groups) length = round_up(length - 1, RankTile::run) + 1;
  const auto spare = [](const RankTile& tile) { return parabola_result_words(tile) + tile.words() / RankTile::run; };
  const std::optional<RankTile> tile = fit_tile(step, {in_whole_groups, spare, 0.3});
  if (!tile) return nullptr;
  if (step.out_type == DType::float64) return std::make_unique<TiledParabola<double>>(step, *tile);
  return std::make_unique<TiledParabola<float>>(step, *tile);
}

}  // namespace tamis::cuda
