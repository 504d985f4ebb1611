// Percentiles of large windows. A block sorts all the inputs of its tile once. Each output then goes up that list and
// counts the entries that lie in its window, as bits, 32 to an instruction. The samples do not change the cost.
#pragma once

#include <optional>

#include "core/arithmetic.hpp"
#include "cuda/rank/sorted_tile.hpp"
#include "cuda/rank/sorting.cuh"
#include "cuda/runtime/table.hpp"

namespace tamis::cuda {

namespace {

/// A key, and below it a place.
template <class Word>
using TileEntry = std::conditional_t<std::is_class_v<Word>, std::uint32_t,
                                     std::conditional_t<sizeof(Word) == 4, std::uint64_t, unsigned __int128>>;

template <class Entry>
__device__ __forceinline__ int place_in(Entry entry) {
  return static_cast<int>(entry) & ((1 << SortedTile::place_bits) - 1);
}

/// A bit for each entry of a stretch.
struct alignas(16) StretchBits {
  static constexpr int count = SortedTile::stretch / warp_size;
  unsigned words[count];
};

/// The lowest n bits, for any n.
__device__ __forceinline__ unsigned bits_below(int n) { return __funnelshift_lc(~0U, 0, max(n, 0)); }

/// Bit j of the result in lane i is bit i of `bits` in lane j.
__device__ __forceinline__ unsigned transpose_bits(unsigned bits) {
#pragma unroll
  for (unsigned distance = warp_size / 2; distance > 0; distance /= 2) {
    const unsigned lower = ~0U / ((1U << distance) + 1);
    const bool is_upper = (threadIdx.x & distance) != 0;
    const unsigned kept = is_upper ? ~lower : lower;
    const unsigned other = __shfl_xor_sync(whole_warp, bits, distance);
    bits = (bits & kept) | (__funnelshift_l(other, other, is_upper ? warp_size - distance : distance) & ~kept);
  }
  return bits;
}

/// Which bit is the one that has n set bits below it.
__device__ __forceinline__ int set_bit_after(const StretchBits& bits, int n) {
  unsigned word = bits.words[0];
  int index = 0;
#pragma unroll
  for (int i = 1; i < StretchBits::count; ++i) {
    if (const int passed = __popc(word); passed <= n) {
      n -= passed;
      index += warp_size;
      word = bits.words[i];
    }
  }
#pragma unroll
  for (int half = warp_size / 2; half > 0; half /= 2) {
    if (const int passed = __popc(word & ((1U << half) - 1)); passed <= n) {
      n -= passed;
      index += half;
      word >>= half;
    }
  }
  return index;
}

/// The entries in an output's box are those that it reaches along each slot.
template <class Entry>
class BoxMembers {
 public:
  /// Every thread of the block calls it.
  __device__ __forceinline__ static void fill(const SortedTile& sorted, const SortedList<Entry>& list, unsigned* table,
                                              const unsigned* /*window*/) {
    const int lane = threadIdx.x % warp_size;
    share_out(ceil_div(sorted.count, SortedTile::stretch) * warp_size, [&](int i) {
      const int stretch = i / warp_size;
      int places[StretchBits::count];
#pragma unroll
      for (int k = 0; k < StretchBits::count; ++k)
        places[k] = place_in(list[stretch * SortedTile::stretch + k * warp_size + lane]);
      StretchBits* lines = reinterpret_cast<StretchBits*>(table) + stretch;
#pragma unroll 1
      for (int axis = 0; axis < sorted.axes; ++axis) {
        const int outputs = sorted.tile.outputs[sorted.slots[axis]];
        const int length = sorted.tile.inputs[sorted.slots[axis]] - outputs + 1;
        StretchBits bits;
#pragma unroll
        for (int k = 0; k < StretchBits::count; ++k) {
          const int end = (places[k] >> sorted.shifts[axis] & sorted.masks[axis]) + 1;
          bits.words[k] = transpose_bits(bits_below(end) & ~bits_below(end - length));
        }
        if (lane < outputs) lines[lane * sorted.line_pitch] = bits;
        lines += outputs * sorted.line_pitch;
      }
    });
  }

  __device__ static int threads_per_row(const RankTile& tile) { return tile.width(); }
  __device__ static bool any(bool searches) { return searches; }

  __device__ BoxMembers(const SortedTile& sorted, const SortedList<Entry>& /*list*/, const unsigned* table,
                        int row_place, int column)
      : has_depth_(sorted.axes == 3) {
    int first_line = 0;
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      const int index = axis == 0 ? column : row_place >> sorted.shifts[axis] & sorted.masks[axis];
      lines_[axis] = reinterpret_cast<const StretchBits*>(table) + (first_line + index) * sorted.line_pitch;
      first_line += sorted.tile.outputs[sorted.slots[axis]];
    }
  }

  __device__ __forceinline__ StretchBits operator[](int stretch) const {
    StretchBits bits = lines_[0][stretch];
#pragma unroll
    for (int axis = 1; axis < 3; ++axis) {
      if (axis == 2 && !has_depth_) break;
      const StretchBits more = lines_[axis][stretch];
#pragma unroll
      for (int k = 0; k < StretchBits::count; ++k) bits.words[k] &= more.words[k];
    }
    return bits;
  }

 private:
  const StretchBits* lines_[3];
  bool has_depth_;
};

/// A warp has a row of outputs. Each thread looks up which of them one entry belongs to, and they trade those bits.
template <class Entry>
class ShapeMembers {
 public:
  __device__ static void fill(const SortedTile& sorted, const SortedList<Entry>& /*list*/, unsigned* table,
                              const unsigned* window) {
    share_out(sorted.table_words, [&](int i) { table[i] = __ldg(window + i); });
  }

  __device__ static int threads_per_row(const RankTile& /*tile*/) { return warp_size; }
  __device__ static bool any(bool searches) { return __any_sync(whole_warp, searches ? 1 : 0) != 0; }

  __device__ ShapeMembers(const SortedTile& sorted, const SortedList<Entry>& list, const unsigned* table, int row_place,
                          int /*column*/)
      : list_(list), table_(table), count_(sorted.count), origin_(sorted.origin - row_place) {}

  __device__ __forceinline__ StretchBits operator[](int stretch) const {
    StretchBits bits;
#pragma unroll
    for (int k = 0; k < StretchBits::count; ++k) {
      const int i = min(stretch * SortedTile::stretch + k * warp_size + threadIdx.x % warp_size, count_ - 1);
      const unsigned bit = origin_ + place_in(list_[i]);
      bits.words[k] = transpose_bits(__brev(__funnelshift_r(table_[bit / 32], table_[bit / 32 + 1], bit)));
    }
    return bits;
  }

 private:
  SortedList<Entry> list_;
  const unsigned* table_;
  int count_;
  int origin_;
};

/// The index of the member with `place` members before it. A thread with a negative place only keeps its warp company.
/// Bits past the last entry mean nothing, but the search ends before them.
template <class Members>
__device__ __forceinline__ int find_member(const Members& members, int place) {
  StretchBits held{};
  int held_stretch = 0;
  int held_place = 0;
#pragma unroll 1
  for (int stretch = 0; Members::any(place >= 0); ++stretch) {
    const StretchBits bits = members[stretch];
    if (place < 0) continue;
    held = bits;
    held_stretch = stretch;
    held_place = place;
#pragma unroll
    for (const unsigned word : bits.words) place -= __popc(word);
  }
  return held_stretch * SortedTile::stretch + set_bit_after(held, held_place);
}

template <class Members>
__device__ __forceinline__ int members_before(const Members& members, int end) {
  int count = 0;
#pragma unroll 1
  for (int first = 0; first < end; first += SortedTile::stretch) {
    const StretchBits bits = members[first / SortedTile::stretch];
#pragma unroll
    for (int k = 0; k < StretchBits::count; ++k)
      count += __popc(bits.words[k] & bits_below(end - first - k * warp_size));
  }
  return count;
}

template <class Word, template <class> class MembersOf>
__global__ void __launch_bounds__(tuning::most_sorting_threads)
    sorted_tile_percentile(const __grid_constant__ TiledJob job, const __grid_constant__ SortedTile sorted,
                           const unsigned* window) {
  using Entry = TileEntry<Word>;
  using Members = MembersOf<Entry>;
  using Key = decltype(key_in(Word{}, 0));
  const RankTile& tile = job.tile;
  const SharedTile<Word> shared(job);
  const SortedList<Entry> list(shared.template inputs<Entry>(), sorted.bits);
  auto* const table = reinterpret_cast<unsigned*>(shared.template inputs<Entry>() + (1 << sorted.bits));
  shared.read([&](int row, int column, Word word) {
    if (row >= tile.rows) return;
    list[row * tile.columns() + column] =
        Entry{key_in(word, 0)} << SortedTile::place_bits | (shared.in_place(row) + column);
  });
  share_out((1 << sorted.bits) - sorted.count, [&](int i) { list[sorted.count + i] = ~Entry{0}; });
  __syncthreads();
  list.sort();
  Members::fill(sorted, list, table, window);
  __syncthreads();

  const auto key_at = [&](std::int64_t i) { return static_cast<Key>(list[i] >> SortedTile::place_bits); };
  int numbers = sorted.count;
  if (is_nan_key(job, key_at(numbers - 1)))
    numbers = first_where(0, numbers, [&](std::int64_t i) { return is_nan_key(job, key_at(i)); });
  const auto usual_place = static_cast<int>(place_of(job.percent, job.window_samples));
  const unsigned row_threads = Members::threads_per_row(tile);
  share_out(tile.out_rows * row_threads, [&](unsigned i) {
    const int row = i / row_threads;
    const int column = i % row_threads;
    const Members members(sorted, list, table, shared.out_place(row), column);
    int place = usual_place;
    if (numbers < sorted.count) {
      const int own = members_before(members, numbers);
      place = own < (job.ignores_nan ? 1 : job.window_samples) ? -1 : static_cast<int>(place_of(job.percent, own));
    }
    const int found = find_member(members, column < tile.width() ? place : -1);
    Word result[] = {word_of<Word>([&](int) { return place < 0 ? static_cast<Key>(job.nan) : key_at(found); })};
    if (column < tile.width()) shared.write(row, column, result);
  });
}

class SortedTilePercentile final : public UnaryKernel {
 public:
  SortedTilePercentile(const Step& step, const SortedTile& sorted) : step_(step), sorted_(sorted) {
    const auto& rank = std::get<Rank>(step.rule);
    if (!rank.rule->chords.empty()) window_.emplace(window_bits(rank, sorted));
  }

  void compute(const Window& in, const Window& out, const Queue& queue) const override {
    with_word<ShortKeys<1>>(step_.out_type, [&]<class Word>(Word) {
      launch_tiles(window_ ? sorted_tile_percentile<Word, ShapeMembers> : sorted_tile_percentile<Word, BoxMembers>,
                   TiledJob(step_, in, out, sorted_.tile), sorting_threads(sorted_.bits), queue.stream, sorted_,
                   window_ ? window_->data<unsigned>() : nullptr);
    });
    if (window_) window_->mark_used(queue.stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes(const Extents& /*out*/, int /*threads*/) const override {
    return window_ ? window_->bytes() : 0;
  }

 private:
  Step step_;
  SortedTile sorted_;
  std::optional<DeviceTable> window_;
};

}  // namespace

std::unique_ptr<Kernel> prepare_sorted_tile(const Step& step) {
  const std::optional<SortedTile> sorted = fit_sorted_tile(step);
  return sorted ? std::make_unique<SortedTilePercentile>(step, *sorted) : nullptr;
}

}  // namespace tamis::cuda
