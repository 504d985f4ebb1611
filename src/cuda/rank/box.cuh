// Erosion and dilation of a tile by a box: along its rows, and then across them.
#pragma once

#include <algorithm>

#include "cuda/rank/lines.cuh"

namespace tamis::cuda {

namespace {

/// For windows shorter than a run. Neighbouring outputs share the pairs of samples.
template <int length, class Word>
__device__ __forceinline__ void largest_of_few(const RunInputs<Word>& in, int wanted, Word (&results)[RankTile::run]) {
  if constexpr (length > 1) {
    if (wanted < length) return largest_of_few<length - 1>(in, wanted, results);
  }
  Word samples[RankTile::run + length - 1];
#pragma unroll
  for (int i = 0; i < RankTile::run + length - 1; ++i) samples[i] = in[i];
#pragma unroll
  for (int j = 0; j < RankTile::run; ++j) {
    results[j] = samples[j + length - 1];
#pragma unroll
    for (int i = j; i + 1 < j + length; i += 2) {
      const Word pair = larger_key(samples[i], samples[i + 1]);
      results[j] = length % 2 == 0 && i == j ? pair : larger_key(results[j], pair);
    }
  }
}

/// The windows of a run share their middle, and each adds a suffix of what lies before and a prefix of what follows.
template <class Word>
__device__ __forceinline__ void largest_of_many(const RunInputs<Word>& in, int length, Word (&results)[RankTile::run]) {
  constexpr int run = RankTile::run;
  Word middle = in[run - 1];
  int next = run;
  if (length >= tuning::grouped_box_from) {
#pragma unroll 4
    for (int group = 1; group < length / run; ++group) middle = larger_key(middle, in.group(group));
    next = length / run * run;
  }
#pragma unroll 4
  for (; next < length; ++next) middle = larger_key(middle, in[next]);
  results[run - 1] = middle;
#pragma unroll
  for (int j = run - 2; j >= 0; --j) results[j] = larger_key(results[j + 1], in[j]);
  Word after{};
#pragma unroll
  for (int j = 1; j < run; ++j) {
    after = larger_key(after, in[length - 1 + j]);
    results[j] = larger_key(results[j], after);
  }
}

/// Calls `put(line, first_output, results)` for each run.
template <class Word, class Put>
__device__ __forceinline__ void largest_along(const TileLines<Word>& lines, Word* groups, const Put& put) {
  const int length = lines.inputs - lines.outputs + 1;
  if (length >= tuning::grouped_box_from)
    combine_groups(lines, groups, [](Word a, Word b) { return larger_key(a, b); });
  for_each_run_along(lines, groups, [&](int line, int first, const RunInputs<Word>& in) {
    Word results[RankTile::run];
    length < RankTile::run ? largest_of_few<RankTile::run - 1>(in, length, results)
                           : largest_of_many(in, length, results);
    put(line, first, results);
  });
}

/// For the rows once they are filtered, unless the box is one sample wide.
constexpr int filtered_row_words(const RankTile& tile) {
  return tile.columns() > tile.width() ? tile.rows * (tile.width() + 1) : 0;
}

template <class Word>
__global__ void __launch_bounds__(tuning::rank_threads, tiles_at_once<Word>)
    box_extremum(const __grid_constant__ TiledJob job) {
  using Results = Word[RankTile::run];
  const RankTile& tile = job.tile;
  const SharedTile<Word> shared(job);
  shared.load();
  Word* const groups = shared.spare() + filtered_row_words(tile);
  const int pitch = tile.width() + 1;
  TileLines<Word> columns{shared.inputs(), job.width, 1, pitch, tile.rows, tile.out_rows};
  if (tile.columns() > tile.width()) {
    const TileLines<Word> rows{shared.inputs(), job.rows, tile.pitch(), 1, tile.columns(), tile.width()};
    largest_along(rows, groups, [&](int row, int first, const Results& results) {
#pragma unroll
      for (int j = 0; j < RankTile::run; ++j) shared.spare()[row * pitch + first + j] = results[j];
    });
    __syncthreads();
    columns.first = shared.spare();
  }
  largest_along(columns, groups, [&](int column, int row, Results& results) { shared.write(row, column, results); });
}

class TiledBox final : public UnaryKernel {
 public:
  TiledBox(const Step& step, const RankTile& tile) : step_(step), tile_(tile) {}

  void compute(const Window& in, const Window& out, const Queue& queue) const override {
    with_word(step_.out_type, [&](auto word) {
      launch_tiles(box_extremum<decltype(word)>, TiledJob(step_, in, out, tile_), tuning::rank_threads, queue.stream);
    });
  }

 private:
  Step step_;
  RankTile tile_;
};

}  // namespace

std::unique_ptr<Kernel> prepare_tiled_box(const Step& step) {
  const Extents& size = std::get<Rank>(step.rule).size;
  if (std::ranges::max(size) > tuning::longest_tiled_box) return nullptr;
  const bool has_groups = std::ranges::max(size) >= tuning::grouped_box_from;
  const std::optional<RankTile> tile =
      fit_tile(step, {size, [&](const RankTile& each) {
                        return filtered_row_words(each) + (has_groups ? each.words() / RankTile::run : 0);
                      }});
  return tile ? std::make_unique<TiledBox>(step, *tile) : nullptr;
}

}  // namespace tamis::cuda
