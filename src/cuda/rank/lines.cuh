// Filtering the rows or the columns of a tile. A thread takes a run of outputs along a line, and its neighbours the
// next lines. Lines are cut into groups of a run's length, so that a window can pass over a group at once.
#pragma once

#include "cuda/rank/tile.cuh"

namespace tamis::cuda {

template <class Word>
struct TileLines {
  const Word* first;
  Divisor count;
  int line_step;
  /// From one sample to the next.
  int step;
  int inputs;
  int outputs;
};

/// A line, from the first input of a run on.
template <class Word>
struct RunInputs {
  const Word* samples;
  int step;
  const Word* groups;
  int group_step;

  __device__ Word operator[](int i) const { return samples[i * step]; }
  [[nodiscard]] __device__ Word group(int i) const { return groups[i * group_step]; }
};

/// Every thread of the block calls it.
template <class Word, class Combine>
__device__ __forceinline__ void combine_groups(const TileLines<Word>& lines, Word* groups, const Combine& combine) {
  share_out(lines.inputs / RankTile::run * lines.count.value, [&](unsigned i) {
    const Word* const in =
        lines.first + modulo(i, lines.count) * lines.line_step + lines.count.into(i) * RankTile::run * lines.step;
    Word result = in[0];
#pragma unroll
    for (int k = 1; k < RankTile::run; ++k) result = combine(result, in[k * lines.step]);
    groups[i] = result;
  });
  __syncthreads();
}

/// Calls `visit(line, first_output, inputs)` for each run.
template <class Word, class Visit>
__device__ __forceinline__ void for_each_run_along(const TileLines<Word>& lines, const Word* groups,
                                                   const Visit& visit) {
  share_out(lines.outputs / RankTile::run * lines.count.value, [&](unsigned i) {
    const int line = modulo(i, lines.count);
    const int first = lines.count.into(i) * RankTile::run;
    visit(line, first,
          RunInputs<Word>{lines.first + line * lines.line_step + first * lines.step, lines.step, groups + i,
                          static_cast<int>(lines.count.value)});
  });
}

}  // namespace tamis::cuda
