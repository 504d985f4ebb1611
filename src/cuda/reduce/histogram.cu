// Histograms. A block counts in shared memory, and adds its counts to the record in the end.
#include <array>

#include "cuda/device/keys.cuh"
#include "cuda/reduce/cell_samples.cuh"
#include "plan/statistics/bins.hpp"

namespace tamis::cuda {

namespace {

struct CounterLayout {
  /// The first so many bins are in shared memory. It is an even number.
  unsigned shared_bins;
  /// 1 if two counts share a word of the record; otherwise 0.
  unsigned packed;
};

/// With `paired`, a count has 16 bits, so that the values of a 16-bit type fit. The thread that makes one wrap round
/// sees that in the old value, and puts the record right.
template <bool paired>
class Counters {
 public:
  __device__ Counters(const CounterLayout& layout, Word* record) : layout_(layout), record_(record) {
    for (unsigned i = threadIdx.x; i < layout.shared_bins >> paired; i += blockDim.x) shared_memory<unsigned>()[i] = 0;
    __syncthreads();
  }

  /// Adds `count` to each of the bins. What seldom happens is left to one branch at the end.
  template <std::size_t n>
  __device__ __forceinline__ void add(std::array<unsigned, n> bins, unsigned count) const {
    unsigned olds[n]{};
    KeyPair fullest{};
    int farthest = -1;
#pragma unroll
    for (unsigned i = 0; i < n; ++i) {
      const unsigned amount = paired && bins[i] % 2 != 0 ? count << 16 : count;
      if (bins[i] < layout_.shared_bins) olds[i] = atomicAdd(shared_memory<unsigned>() + (bins[i] >> paired), amount);
      farthest = max(farthest, static_cast<int>(bins[i]));
    }
    if constexpr (paired) {
#pragma unroll
      for (const unsigned old : olds) fullest = larger_key(fullest, KeyPair{old});
      const bool may_have_wrapped = max(fullest.halves >> 16, fullest.halves & 0xffff) + count > 0xffff;
      if (!may_have_wrapped && farthest < static_cast<int>(layout_.shared_bins)) return;
#pragma unroll 1
      for (unsigned left = n; left > 0; --left) {
        settle(bins[0], count, olds[0]);
#pragma unroll
        for (int i = 1; i < int{n}; ++i) {
          bins[i - 1] = bins[i];
          olds[i - 1] = olds[i];
        }
      }
    }
  }

  __device__ void finish() const {
    __syncthreads();
    const unsigned* const shared = shared_memory<unsigned>();
    for (unsigned pair = threadIdx.x; pair < layout_.shared_bins / 2; pair += blockDim.x) {
      const Word first = paired ? shared[pair] & 0xffff : shared[2 * pair];
      const Word second = paired ? shared[pair] >> 16 : shared[2 * pair + 1];
      if (layout_.packed != 0) {
        add_to_record(2 * pair, first | second << 32);
      } else {
        add_to_record(2 * pair, first);
        add_to_record(2 * pair + 1, second);
      }
    }
  }

 private:
  /// A negative amount borrows from the other count of a packed word only until the rest of its own arrives.
  __device__ void add_to_record(unsigned bin, Word amount) const {
    if (amount != 0) atomicAdd(record_ + (bin >> layout_.packed), amount << 32 * (bin & layout_.packed));
  }

  /// For a count that may have wrapped round, or that has no place in shared memory.
  __device__ __forceinline__ void settle(unsigned bin, unsigned count, unsigned old) const {
    if (bin < layout_.shared_bins) {
      if ((old >> 16 * (bin & 1) & 0xffff) + count <= 0xffff) return;
      add_to_record(bin, 0x10000);
      // The lower count has carried into the upper, which may have wrapped round in turn.
      if (bin % 2 == 0) add_to_record(bin + 1, old >> 16 == 0xffff ? Word{0xffff} : ~Word{0});
    } else if (bin != no_bin) {
      // Atomics on one address of global memory take turns across the whole GPU, so a warp pools those that it can.
      const unsigned alike = __match_any_sync(__activemask(), Word{count} << 32 | bin);
      if (threadIdx.x % warp_size == __ffs(alike) - 1) add_to_record(bin, count * __popc(alike));
    }
  }

  CounterLayout layout_;
  Word* record_;
};

template <class Bits>
__device__ __forceinline__ bool is_flat(const uint4& words) {
  if (words.x != words.z || words.y != words.w) return false;
  return sizeof(Bits) == 8 || (words.x == words.y && words.x == __funnelshift_l(words.x, words.x, 8 * sizeof(Bits)));
}

template <class Bits, class Bins, bool paired>
__global__ void __launch_bounds__(paired ? tuning::paired_threads : tuning::reduce_threads, paired ? 1 : 3)
    histogram_kernel(const __grid_constant__ ReducedBox box, BinTable table, CounterLayout layout) {
  const GroupCells::Cell cell = block_cell(box);
  const Counters<paired> counters(layout, box.record(cell));
  const Bins bins(table, cell.group);
  const auto visit = [&](Bits bits) { counters.add(std::array{bins(bits)}, 1); };
  constexpr bool is_short = std::is_same_v<Bins, ValueBins<Bits>> || std::is_same_v<Bins, FewRangeBins<Bits, 1>>;
  visit_block_samples<Bits, is_short ? tuning::reduce_loads : 1>(box, cell, visit, [&](const uint4& words) {
    const Vector<Bits> vector = as_vector<Bits>(words);
    // Threads with the same bin take turns, so margins and saturated regions would be slow.
    if (is_flat<Bits>(words)) return counters.add(std::array{bins(vector.lanes[0])}, Vector<Bits>::width);
    if constexpr (is_short) {
      std::array<unsigned, Vector<Bits>::width> found;
#pragma unroll
      for (int i = 0; i < Vector<Bits>::width; ++i) found[i] = bins(vector.lanes[i]);
      counters.add(found, 1);
    } else {
#pragma unroll
      for (const Bits bits : vector.lanes) {
        // Two ranges are the narrow ones of a search's later round, and hold few samples.
        if constexpr (std::is_same_v<Bins, FewRangeBins<Bits, 2>>) {
          if (!bins.holds(bits)) continue;
        }
        visit(bits);
      }
    }
  });
  counters.finish();
}

}  // namespace

void launch_histogram(const ReducedBox& box, const Reduction& reduction, const void* table, Stream stream) {
  BinTable on_device = bin_table(reduction);
  on_device.data = table;
  const std::int64_t bins = round_up(bins_per_group(reduction), 2);
  const bool paired = bins > tuning::unpaired_bins;
  const std::int64_t shared_bins = std::min({bins, std::int64_t{tuning::most_shared_bins}, max_shared_bytes() / 2});
  const CounterLayout layout{static_cast<unsigned>(shared_bins), has_wide_counts(reduction) ? 0U : 1U};
  with_bits(reduction.dtype, [&]<class Bits>(Bits) {
    with_bins<Bits>(reduction, [&]<class Bins>(std::type_identity<Bins>) {
      launch_reducing<Bits>(paired ? histogram_kernel<Bits, Bins, true> : histogram_kernel<Bits, Bins, false>,
                            paired ? tuning::paired_threads : tuning::reduce_threads, shared_bins * (paired ? 2 : 4),
                            stream, box, on_device, layout);
    });
  });
}

}  // namespace tamis::cuda
