// Percentiles of windows that fit in a thread's registers: the commonest medians by selection networks that
// neighbouring outputs share, and any other by sorting.
#pragma once

#include <utility>
#include <vector>

#include "core/samples.hpp"
#include "cuda/rank/sorting.cuh"
#include "plan/rank/network.hpp"

namespace tamis::cuda {

namespace {

struct SmallWindow {
  static constexpr int most_taps = 32;

  int count;
  /// The places of its samples, slice by slice.
  int taps[most_taps];
};

template <int to, int a, int b, class Word, int count>
__device__ __forceinline__ void exchange_keys(Word (&values)[count]) {
  values[to] = smaller_key(values[a], values[b]);
  values[to + 1] = larger_key(values[a], values[b]);
}

/// Every index is a constant, so the values stay in registers, and the compiler drops those that are never used.
template <class Median, class Word, int... exchange, int... output>
__device__ __forceinline__ void run_network(Word (&values)[Median::values], Word (&results)[unrolled_outputs],
                                            std::integer_sequence<int, exchange...> /*exchanges*/,
                                            std::integer_sequence<int, output...> /*outputs*/) {
  (exchange_keys<Median::inputs + 2 * exchange, Median::template operand<exchange, 0>,
                 Median::template operand<exchange, 1>>(values),
   ...);
  ((results[output] = values[std::integral_constant<int, Median::template result<output>>::value]), ...);
}

/// A network takes a NaN for a large number.
template <class Word>
__device__ __forceinline__ Word unless_nan(const RankJob& job, const SmallWindow& window, const Word* corner,
                                           Word median) {
  Word largest{};
#pragma unroll 1
  for (int i = 0; i < window.count; ++i) largest = larger_key(largest, corner[window.taps[i]]);
  return word_of<Word>(
      [&](int layer) { return is_nan_key(job, key_in(largest, layer)) ? job.nan : key_in(median, layer); });
}

template <class Word, int slices, int slice_size>
__global__ void __launch_bounds__(tuning::rank_threads)
    network_median(const __grid_constant__ TiledJob job, const __grid_constant__ SmallWindow window) {
  using Median = UnrolledMedian<slices, slice_size>;
  static_assert(RankTile::run % unrolled_outputs == 0);
  const SharedTile<Word> shared(job);
  const bool has_nan = shared.load_and_find_nan();
  shared.template for_each_run<unrolled_outputs>([&](int row, int column) {
    const Word* const corner = shared.inputs() + shared.out_place(row) + column;
    Word values[Median::values];
#pragma unroll
    for (int i = 0; i < Median::inputs; ++i) {
      // A slice is rows as long as the window is high.
      const int tap = i % slice_size;
      values[i] = corner[i / slice_size * job.tile.pitch() + (tap < slices ? 0 : window.taps[tap / slices * slices]) +
                         tap % slices];
    }
    Word results[unrolled_outputs];
    run_network<Median>(values, results, std::make_integer_sequence<int, Median::exchanges>(),
                        std::make_integer_sequence<int, unrolled_outputs>());
    if (has_nan) {
#pragma unroll
      for (int i = 0; i < unrolled_outputs; ++i)
        results[i] = unless_nan(job, window, corner + i * job.tile.pitch(), results[i]);
    }
    shared.write(row, column, results);
  });
}

/// It halves the candidates for each bit of the place, since registers have no index.
template <int count, class Word>
__device__ __forceinline__ Word word_at(const Word* words, int place) {
  if constexpr (count == 1) {
    return words[0];
  } else {
    const Word lower = word_at<count / 2>(words, place);
    const Word upper = word_at<count / 2>(words + count / 2, place);
    return (place & count / 2) != 0 ? upper : lower;
  }
}

template <class Word, int capacity>
__global__ void __launch_bounds__(tuning::rank_threads)
    sorted_percentile(const __grid_constant__ TiledJob job, const __grid_constant__ SmallWindow window) {
  const SharedTile<Word> shared(job);
  const bool has_nan = shared.load_and_find_nan();
  const auto place = static_cast<int>(place_of(job.percent, window.count));
  const Word last = word_of<Word>([](int) { return ~std::uint64_t{0}; });
  shared.template for_each_run<1>([&](int row, int column) {
    const Word* const corner = shared.inputs() + shared.out_place(row) + column;
    Word words[capacity];
#pragma unroll
    for (int i = 0; i < capacity; ++i) words[i] = i < window.count ? corner[window.taps[i]] : last;
    sort_registers<capacity>(words);
    Word result[] = {word_at<capacity>(words, place)};
    if (has_nan) {
      result[0] = word_of<Word>([&](int layer) -> std::uint64_t {
        int numbers = 0;
#pragma unroll 1
        for (int i = 0; i < window.count; ++i)
          numbers += is_nan_key(job, key_in(corner[window.taps[i]], layer)) ? 0 : 1;
        if (numbers < (job.ignores_nan ? 1 : window.count)) return job.nan;
        return key_in(word_at<capacity>(words, static_cast<int>(place_of(job.percent, numbers))), layer);
      });
    }
    shared.write(row, column, result);
  });
}

using SmallPercentileKernel = void (*)(TiledJob, SmallWindow);

template <class Word>
SmallPercentileKernel small_percentile_kernel(const Step& step) {
  const auto& rank = std::get<Rank>(step.rule);
  const std::int64_t samples = samples_in_window(rank);
  if constexpr (sizeof(Word) < 8) {
    const std::int64_t side = rank.size[slot_x];
    const bool is_median =
        place_of(rank.rule->percent, samples) == samples / 2 && (!rank.rule->ignores_nan || is_integer(step.out_type));
    if (is_median && rank.rule->chords.empty() && rank.size[longest_across(rank)] == side) {
      if (side == 2 && samples == 4) return network_median<Word, 2, 2>;
      if (side == 3 && samples == 9) return network_median<Word, 3, 3>;
      if (side == 5 && samples == 25) return network_median<Word, 5, 5>;
      if (side == 3 && samples == 27) return network_median<Word, 3, 9>;
    }
    if (samples <= 8) return sorted_percentile<Word, 8>;
    if (samples > 16) return sorted_percentile<Word, SmallWindow::most_taps>;
  }
  return samples <= 16 ? sorted_percentile<Word, 16> : nullptr;
}

class SmallPercentile final : public UnaryKernel {
 public:
  SmallPercentile(const Step& step, const RankTile& tile, SmallPercentileKernel kernel)
      : step_(step), tile_(tile), kernel_(kernel) {
    const auto& rank = std::get<Rank>(step.rule);
    const Slot along = chord_slot(rank);
    std::vector<Extents> taps;
    for (const Chord& chord : chords_of(rank)) {
      for (Extents tap = chord.start; tap[along] < chord.start[along] + chord.length; ++tap[along]) taps.push_back(tap);
    }
    std::ranges::stable_sort(taps, {}, [&](const Extents& tap) { return tap[tile.across]; });
    for (const Extents& tap : taps) window_.taps[window_.count++] = tile.place(tap);
  }

  void compute(const Window& in, const Window& out, const Queue& queue) const override {
    launch_tiles(kernel_, TiledJob(step_, in, out, tile_), tuning::rank_threads, queue.stream, window_);
  }

 private:
  Step step_;
  RankTile tile_;
  SmallPercentileKernel kernel_;
  SmallWindow window_{};
};

}  // namespace

std::unique_ptr<Kernel> prepare_small_percentile(const Step& step) {
  const auto& rank = std::get<Rank>(step.rule);
  if (samples_in_window(rank) > SmallWindow::most_taps) return nullptr;
  const auto kernel =
      with_word(step.out_type, [&](auto word) { return small_percentile_kernel<decltype(word)>(step); });
  const std::optional<RankTile> tile = fit_tile(step, {rank.size});
  return kernel != nullptr && tile ? std::make_unique<SmallPercentile>(step, *tile, kernel) : nullptr;
}

}  // namespace tamis::cuda
