// Batcher's sorting networks: for a thread's registers, and for a block's shared memory.
#pragma once

#include "cuda/rank/tile.cuh"

namespace tamis::cuda {

template <class Word>
__device__ __forceinline__ void put_in_order(Word& a, Word& b) {
  const Word smaller = smaller_key(a, b);
  b = larger_key(a, b);
  a = smaller;
}

/// The odd-even merge of the two halves of `count` words, which lie `step` apart.
template <int count, int step, class Word>
__device__ __forceinline__ void merge_halves(Word* words) {
  if constexpr (count == 2) {
    put_in_order(words[0], words[step]);
  } else {
    merge_halves<count / 2, 2 * step>(words);
    merge_halves<count / 2, 2 * step>(words + step);
#pragma unroll
    for (int i = 1; i + 1 < count; i += 2) put_in_order(words[i * step], words[(i + 1) * step]);
  }
}

/// For a power of two.
template <int count, class Word>
__device__ __forceinline__ void sort_registers(Word* words) {
  if constexpr (count > 1) {
    sort_registers<count / 2>(words);
    sort_registers<count / 2>(words + count / 2);
    merge_halves<count, 1>(words);
  }
}

/// Unsigned integers in shared memory, a power of two of them. A bitonic merge compares those whose indices differ in
/// one bit, so a thread that holds those which differ in four bits can make four of its stages at once.
template <class Entry>
class SortedList {
 public:
  static constexpr int thread_bits = 4;
  static constexpr int thread_entries = 1 << thread_bits;

  __device__ SortedList(Entry* entries, int bits) : entries_(entries), bits_(bits) {}

  __device__ Entry& operator[](unsigned i) const { return at(offset_of(i)); }

  /// Every thread of the block calls it.
  __device__ __forceinline__ void sort() const {
    for (int merged = thread_bits; merged <= bits_; ++merged) {
      for (int top = merged; top > 0; top -= thread_bits) {
        share_out(1U << (bits_ - thread_bits), [&](unsigned share) { take_stages(share, merged, top); });
        __syncthreads();
      }
    }
  }

 private:
  /// In bytes. Whichever four bits the threads of a warp leave out, they meet in no bank.
  static __device__ unsigned offset_of(unsigned i) { return (i ^ (i >> thread_bits & 31)) * sizeof(Entry); }

  [[nodiscard]] __device__ Entry& at(unsigned offset) const {
    return *reinterpret_cast<Entry*>(reinterpret_cast<std::byte*>(entries_) + offset);
  }

  /// Those for the four bits below `top`, on the way to sorted stretches of 2^merged. Every other stretch must fall,
  /// and is kept inverted so that it too can be made to rise.
  __device__ __forceinline__ void take_stages(unsigned share, int merged, int top) const {
    const int low = max(top - thread_bits, 0);
    const unsigned first = (share >> low << (low + thread_bits)) | (share & ((1U << low) - 1));
    unsigned offsets[thread_entries] = {offset_of(first)};
#pragma unroll
    for (int i = 1; i < thread_entries; ++i) offsets[i] = offsets[i & (i - 1)] ^ offset_of((i & -i) << low);
    Entry own[thread_entries];
#pragma unroll
    for (int i = 0; i < thread_entries; ++i) own[i] = at(offsets[i]);
    const auto invert_if = [&](unsigned lowest_bit) {
#pragma unroll
      for (Entry& entry : own) entry ^= -static_cast<Entry>(lowest_bit & 1);
    };
    if (merged == thread_bits) {
      invert_if(first >> merged);
      sort_registers<thread_entries>(own);
    } else {
#pragma unroll
      for (int bit = thread_bits - 1; bit >= 0; --bit) {
        if (bit >= top) continue;
#pragma unroll
        for (int i = 0; i < thread_entries; ++i) {
          if ((i >> bit & 1) == 0) put_in_order(own[i], own[i + (1 << bit)]);
        }
      }
    }
    if (low == 0) invert_if(first >> merged ^ first >> (merged + 1));
#pragma unroll
    for (int i = 0; i < thread_entries; ++i) at(offsets[i]) = own[i];
  }

  Entry* entries_;
  int bits_;
};

}  // namespace tamis::cuda
