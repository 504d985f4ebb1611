// Windows that no tile holds. Each thread reads what its outputs need from the array.
#pragma once

#include <cmath>
#include <vector>

#include "core/arithmetic.hpp"
#include "cuda/device/launch.cuh"
#include "cuda/rank/words.cuh"
#include "cuda/runtime/table.hpp"

namespace tamis::cuda {

namespace {

constexpr int general_rank_threads = 128;

/// The window of this thread's first output, if it has one. It has up to `share` of them along one slot.
template <class Word>
class OwnWindow {
 public:
  using Key = decltype(key_in(Word{}, 0));

  __device__ OwnWindow(const RankJob& job, int along, std::int64_t share) : job_(job), along_(along) {
    std::int64_t rest = std::int64_t{blockIdx.x} * general_rank_threads + threadIdx.x;
#pragma unroll 1
    for (int slot = slot_x; slot >= 0; --slot) {
      const AxisMap& axis = job.axes[slot];
      const std::int64_t step = slot == along ? share : 1;
      const std::int64_t parts = ceil_div(axis.out.size(), step);
      const std::int64_t index = axis.out.begin + rest % parts * step;
      rest /= parts;
      corner_[slot] = index - job.anchor[slot];
      out_ += axis.out_offset(index);
      if (slot == along) outputs = smaller_key(share, axis.out.end - index);
    }
    if (rest != 0) outputs = 0;
  }

  /// Returns a function from a distance along the chord to the key there.
  __device__ auto along(const Chord& chord) const {
    std::int64_t line = 0;
#pragma unroll 1
    for (int slot = 0; slot <= slot_x; ++slot) {
      if (slot != along_) line += job_.axes[slot].in_offset(corner_[slot] + chord.start[slot]);
    }
    const std::int64_t first = corner_[along_] + chord.start[along_];
    return
        [this, line, first](std::int64_t i) { return read(job_.in + line + job_.axes[along_].in_offset(first + i)); };
  }

  __device__ void write(std::int64_t output, Key result) const {
    Word words[] = {word_of<Word>([&](int) { return result; })};
    write_words(
        job_, [&](int, int) { return address(output); }, true, words);
  }

  /// What this thread has written.
  [[nodiscard]] __device__ Key written(std::int64_t output) const {
    const auto read_as = [&]<class Bits>(Bits) -> Key {
      return job_.code.key(*reinterpret_cast<Bits*>(address(output)));
    };
    if constexpr (std::is_class_v<Word>) {
      return job_.size == 1 ? read_as(std::uint8_t{}) : read_as(std::uint16_t{});
    } else {
      return read_as(Word{});
    }
  }

  std::int64_t outputs = 0;

 private:
  [[nodiscard]] __device__ Key read(const std::byte* from) const {
    Word words[1];
    read_words(
        job_, [&](int, int) { return from; }, false, words);
    return key_in(words[0], 0);
  }

  [[nodiscard]] __device__ std::byte* address(std::int64_t output) const {
    return job_.out + out_ + output * job_.axes[along_].out_stride;
  }

  const RankJob& job_;
  int along_;
  std::int64_t corner_[slot_count];
  std::int64_t out_ = 0;
};

/// `for_each(visit)` calls `visit` with each key of the window. The result is found bit by bit, from the first in which
/// the keys differ: it is the largest number with no more keys below it than its place.
template <class Key, class ForEach>
__device__ __forceinline__ Key percentile_of(const RankJob& job, const ForEach& for_each) {
  Key least = ~Key{0};
  Key most = 0;
  int nans = 0;
  for_each([&](Key key) {
    least = smaller_key(least, key);
    most = larger_key(most, key);
    nans += is_nan_key(job, key) ? 1 : 0;
  });
  if (nans > 0 && (!job.ignores_nan || nans == job.window_samples)) return static_cast<Key>(job.nan);
  if (least == most) return least;
  const auto place = static_cast<int>(place_of(job.percent, job.window_samples - nans));
  const Key first_bit = Key{1} << (63 - __clzll(static_cast<long long>(least ^ most)));
  Key result = least & ~(first_bit - 1);
  for (Key bit = first_bit; bit != 0; bit /= 2) {
    const Key candidate = result | bit;
    int below = 0;
    for_each([&](Key key) { below += key < candidate ? 1 : 0; });
    if (below <= place) result = candidate;
  }
  return result;
}

template <class Word>
__global__ void __launch_bounds__(general_rank_threads, 1)
    general_rank(const __grid_constant__ RankJob job, const Chord* chords, int count, int along, bool is_extremum) {
  using Key = typename OwnWindow<Word>::Key;
  const OwnWindow<Word> window(job, along, 1);
  if (window.outputs == 0) return;
  const auto for_each = [&](const auto& visit) {
    for (int chord = 0; chord < count; ++chord) {
      const auto at = window.along(chords[chord]);
#pragma unroll 1
      for (std::int64_t i = 0; i < chords[chord].length; ++i) visit(at(i));
    }
  };
  Key result = 0;
  if (is_extremum) {
    for_each([&](Key key) { result = larger_key(result, key); });
  } else {
    result = percentile_of<Key>(job, for_each);
  }
  window.write(0, result);
}

/// At the same cost for any length (van Herk, 1992). A thread has as many outputs as a window is long, so each of its
/// windows is a suffix of the first and a prefix of what follows. The suffixes wait in the output.
template <class Word>
__global__ void __launch_bounds__(general_rank_threads)
    line_extremum(const __grid_constant__ RankJob job, int along, std::int64_t length) {
  using Key = typename OwnWindow<Word>::Key;
  const OwnWindow<Word> window(job, along, length);
  if (window.outputs == 0) return;
  const auto at = window.along(Chord{});
  Key suffix = 0;
#pragma unroll 1
  for (std::int64_t i = length - 1; i >= 0; --i) {
    suffix = larger_key(suffix, at(i));
    if (i < window.outputs) window.write(i, suffix);
  }
  Key prefix = 0;
#pragma unroll 1
  for (std::int64_t i = 1; i < window.outputs; ++i) {
    prefix = larger_key(prefix, at(length - 1 + i));
    window.write(i, larger_key(window.written(i), prefix));
  }
}

/// The least of the samples, each with the height for its distance added.
template <class T>
__global__ void __launch_bounds__(general_rank_threads)
    general_parabola(const __grid_constant__ RankJob job, const double* heights, int along) {
  const OwnWindow<T> window(job, along, 1);
  if (window.outputs == 0) return;
  const auto at = window.along(Chord{});
  const std::int64_t reach = job.anchor[along];
  T least = std::numeric_limits<T>::infinity();
#pragma unroll 1
  for (std::int64_t d = -reach; d <= reach; ++d) {
    const T sum = at(reach + d) + (d == 0 ? -T{0} : static_cast<T>(fabs(__ldg(heights + (d < 0 ? -d : d)))));
    if (sum < least || sum != sum) least = sum;
  }
  window.write(0, least);
}

class GeneralRank final : public UnaryKernel {
 public:
  explicit GeneralRank(const Step& step)
      : step_(step),
        rank_(std::get<Rank>(step_.rule)),
        table_(rank_.rule->kind == RankRule::Kind::parabola ? DeviceTable(parabola_heights(rank_))
                                                            : DeviceTable(chords_of(rank_))) {}

  void compute(const Window& in, const Window& out, const Queue& queue) const override {
    const RankJob job(step_, in, out);
    const auto along = static_cast<int>(chord_slot(rank_));
    const std::int64_t length = rank_.size[along];
    const bool is_line = is_box_extremum(rank_) && count(rank_.size) == length;
    Extents threads = extents_of(out.region());
    if (is_line) threads[along] = ceil_div(threads[along], length);
    const Launch how{ceil_div(count(threads), general_rank_threads), general_rank_threads, 0, queue.stream};
    if (rank_.rule->kind == RankRule::Kind::parabola) {
      launch(step_.out_type == DType::float64 ? general_parabola<double> : general_parabola<float>, how, job,
             table_.data<double>(), along);
    } else {
      with_word<ShortKeys<1>>(step_.out_type, [&]<class Word>(Word) {
        if (is_line) return launch(line_extremum<Word>, how, job, along, length);
        launch(general_rank<Word>, how, job, table_.data<Chord>(),
               static_cast<int>(table_.bytes() / std::int64_t{sizeof(Chord)}), along,
               rank_.rule->kind == RankRule::Kind::extremum);
      });
    }
    table_.mark_used(queue.stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes(const Extents& /*out*/, int /*threads*/) const override {
    return table_.bytes();
  }

 private:
  Step step_;
  const Rank& rank_;
  /// The heights of a parabola, or else the chords.
  DeviceTable table_;
};

}  // namespace

std::unique_ptr<Kernel> prepare_general_rank(const Step& step) { return std::make_unique<GeneralRank>(step); }

}  // namespace tamis::cuda
