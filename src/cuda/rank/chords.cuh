// Erosion and dilation of a tile by any shape, at a cost for each chord.
#pragma once

#include <vector>

#include "cuda/rank/tile.cuh"
#include "cuda/runtime/table.hpp"

namespace tamis::cuda {

namespace {

/// A thread keeps the results of so many runs through all the stages.
constexpr int chord_runs = 2;

/// See `Doubling`. For each stage, `program` has its shift, the number of its taps, and their places.
template <class Word>
__global__ void __launch_bounds__(tuning::rank_threads, tiles_at_once<Word>)
    chord_extremum(const __grid_constant__ TiledJob job, const int* program, int stages) {
  constexpr int run = RankTile::run;
  const RankTile& tile = job.tile;
  const SharedTile<Word> shared(job);
  shared.load();
  const auto column_of = [&](int k) -> int { return (threadIdx.x + k * tuning::rank_threads) % tile.width(); };
  const auto row_of = [&](int k) -> int { return (threadIdx.x + k * tuning::rank_threads) / tile.width() * run; };
  int corners[chord_runs];
#pragma unroll
  for (int k = 0; k < chord_runs; ++k)
    corners[k] = row_of(k) < tile.out_rows ? shared.out_place(row_of(k)) + column_of(k) : -1;

  Word* table = shared.inputs();
  Word* next = shared.spare();
  Word results[chord_runs][run] = {};
  for (int stage = 0; stage < stages; ++stage) {
    const int shift = __ldg(program++);
    const int taps = __ldg(program++);
    if (shift > 0) {
      // The last readers of `next` came before the barrier of the stage that replaced it.
      const Word* __restrict__ const from = table;
      Word* __restrict__ const to = next;
#pragma unroll 4
      for (int i = threadIdx.x; i < tile.words() - shift; i += tuning::rank_threads) {
        to[i] = larger_key(from[i], from[i + shift]);
      }
      __syncthreads();
      next = table;
      table = to;
    }
#pragma unroll
    for (int k = 0; k < chord_runs; ++k) {
      if (corners[k] < 0) continue;
#pragma unroll 2
      for (int tap = 0; tap < taps; ++tap) {
        const Word* const in = table + corners[k] + __ldg(program + tap);
#pragma unroll
        for (int j = 0; j < run; ++j) results[k][j] = larger_key(results[k][j], in[j * tile.pitch()]);
      }
    }
    program += taps;
  }
#pragma unroll
  for (int k = 0; k < chord_runs; ++k) {
    if (corners[k] >= 0) shared.write(row_of(k), column_of(k), results[k]);
  }
}

std::vector<int> chord_program(const std::vector<Doubling>& stages, const RankTile& tile) {
  std::vector<int> program;
  for (const Doubling& stage : stages) {
    program.push_back(static_cast<int>(stage.shift) * tile.strides[stage.slot]);
    program.push_back(static_cast<int>(stage.taps.size()));
    for (const Extents& tap : stage.taps) program.push_back(tile.place(tap));
  }
  return program;
}

class TiledChords final : public UnaryKernel {
 public:
  TiledChords(const Step& step, const RankTile& tile, const std::vector<Doubling>& stages)
      : step_(step), tile_(tile), stages_(static_cast<int>(stages.size())), program_(chord_program(stages, tile)) {}

  void compute(const Window& in, const Window& out, const Queue& queue) const override {
    with_word(step_.out_type, [&](auto word) {
      launch_tiles(chord_extremum<decltype(word)>, TiledJob(step_, in, out, tile_), tuning::rank_threads, queue.stream,
                   program_.data<int>(), stages_);
    });
    program_.mark_used(queue.stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes(const Extents& /*out*/, int /*threads*/) const override {
    return program_.bytes();
  }

 private:
  Step step_;
  RankTile tile_;
  int stages_;
  DeviceTable program_;
};

}  // namespace

std::unique_ptr<Kernel> prepare_tiled_chords(const Step& step) {
  const auto& rank = std::get<Rank>(step.rule);
  const auto second_table = [](const RankTile& tile) { return tile.words(); };
  const std::optional<RankTile> tile =
      fit_tile(step, {rank.size, second_table, 2, chord_runs * RankTile::run * tuning::rank_threads});
  return tile ? std::make_unique<TiledChords>(step, *tile, doublings_of(rank)) : nullptr;
}

}  // namespace tamis::cuda
