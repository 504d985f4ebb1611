// Moving the bits of a thread's quads between memory and registers. Only the size of a sample matters here.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cuda/device/launch.cuh"
#include "cuda/pointwise/quads.hpp"
#include "cuda/tuning.hpp"

namespace tamis::cuda {

/// `Bits` holds the largest sample: 32 or 64 bits. Smaller ones lie in its low bits.
template <class Bits>
class ThreadQuads {
 public:
  static constexpr int count = tuning::pointwise_bytes / (quad * sizeof(Bits));
  static constexpr int samples = count * quad;
  static constexpr int per_block = count * tuning::pointwise_threads;

  __device__ explicit ThreadQuads(const Quads& all) : all_(all) {
    unsigned rest = all.blocks.into(blockIdx.x);
    const unsigned first = (blockIdx.x - rest * all.blocks.value) * per_block + threadIdx.x;
#pragma unroll
    for (int d = 0; d < outer_rank; ++d) {
      const unsigned beyond = d + 1 < outer_rank ? all.outer[d].into(rest) : 0;
      outer_[d] = rest - beyond * all.outer[d].value;
      rest = beyond;
    }
#pragma unroll
    for (int q = 0; q < count; ++q) {
      const unsigned index = first + q * tuning::pointwise_threads;
      rows_[q] = all.per_row.into(index);
      columns_[q] =
          index < all.count ? static_cast<int>(index - rows_[q] * all.per_row.value) * quad : all.row_samples + quad;
    }
    if (all.lead_mask != 0) {
      const int shift = __ffs(all.output.sample_bytes) - 1;
      const std::byte* const start = start_of(all.output);
#pragma unroll
      for (int q = 0; q < count; ++q) {
        columns_[q] -= reinterpret_cast<std::uintptr_t>(row_of(all.output, start, q)) >> shift & all.lead_mask;
      }
    }
    bool is_whole = true;
#pragma unroll
    for (int q = 0; q < count; ++q) is_whole = is_whole && has_all(q);
    is_whole_ = __all_sync(whole_warp, is_whole);
  }

  /// Samples beyond the ends of a row are 0.
  __device__ __forceinline__ void load(const QuadArray& array, Bits (&bits)[samples]) const {
    with_size(array, [&](auto word) { load_as<decltype(word)>(array, bits); });
  }

  __device__ __forceinline__ void store(const Bits (&bits)[samples]) const {
    with_size(all_.output, [&](auto word) { store_as<decltype(word)>(all_.output, bits); });
  }

  /// Of the block's first row.
  [[nodiscard]] __device__ std::byte* start_of(const QuadArray& array) const {
    std::byte* start = array.data;
#pragma unroll
    for (int d = 0; d < outer_rank; ++d) start += outer_[d] * array.strides[Lockstep::rows + 1 + d];
    return start;
  }

 private:
  using Order = QuadArray::Order;

  template <class Word>
  struct alignas(quad * sizeof(Word) < 16 ? quad * sizeof(Word) : 16) Packed {
    Word words[quad];
  };

  template <class Function>
  static __device__ __forceinline__ void with_size(const QuadArray& array, Function function) {
    if (array.sample_bytes == 1) return function(std::uint8_t{});
    if (array.sample_bytes == 2) return function(std::uint16_t{});
    if (sizeof(Bits) == 4 || array.sample_bytes == 4) return function(std::uint32_t{});
    function(Bits{});
  }

  [[nodiscard]] __device__ bool has(int column) const {
    return static_cast<unsigned>(column) < static_cast<unsigned>(all_.row_samples);
  }
  [[nodiscard]] __device__ bool has_all(int q) const { return has(columns_[q]) && has(columns_[q] + quad - 1); }

  template <class Byte>
  [[nodiscard]] __device__ Byte* row_of(const QuadArray& array, Byte* start, int q) const {
    return start + rows_[q] * array.strides[Lockstep::rows];
  }

  /// Calls `visit(i, address)` for each sample of quad q that lies in its row.
  template <class Word, class Visit>
  __device__ __forceinline__ void each_sample(const QuadArray& array, Order order, std::byte* row, int q,
                                              Visit visit) const {
#pragma unroll
    for (int i = 0; i < quad; ++i) {
      const int column = columns_[q] + i;
      std::int64_t offset = columns_[q] * array.step + i * array.step;
      if (order == Order::any) {
        const unsigned pixel = all_.channels.into(column);
        offset = pixel * array.strides[Lockstep::pixels] +
                 (column - pixel * all_.channels.value) * array.strides[Lockstep::channels];
      }
      if (has(column)) visit(q * quad + i, reinterpret_cast<Word*>(row + offset));
    }
  }

  // One way serves all of a thread's quads, so that all its loads are under way before it waits for the first.
  template <class Word>
  __device__ __forceinline__ void load_as(const QuadArray& array, Bits (&bits)[samples]) const {
    std::byte* const start = start_of(array);
    const auto one_by_one = [&](Order order) {
#pragma unroll
      for (Bits& sample : bits) sample = 0;
#pragma unroll
      for (int q = 0; q < count; ++q) {
        each_sample<Word>(array, order, row_of(array, start, q), q,
                          [&](int i, const Word* at) { bits[i] = __ldg(at); });
      }
    };
    if (array.order == Order::single) {
      const Bits only = __ldg(reinterpret_cast<const Word*>(start));
#pragma unroll
      for (Bits& sample : bits) sample = only;
    } else if (array.order == Order::aligned && is_whole_) {
      Packed<Word> packed[count];
#pragma unroll
      for (int q = 0; q < count; ++q) {
        packed[q] = *reinterpret_cast<const Packed<Word>*>(row_of(array, start, q) + columns_[q] * sizeof(Word));
      }
#pragma unroll
      for (int i = 0; i < samples; ++i) bits[i] = packed[i / quad].words[i % quad];
    } else if (array.order == Order::any) {
      one_by_one(Order::any);
    } else {
      one_by_one(Order::even);
    }
  }

  template <class Word>
  __device__ __forceinline__ void store_as(const QuadArray& array, const Bits (&bits)[samples]) const {
    std::byte* const start = start_of(array);
#pragma unroll
    for (int q = 0; q < count; ++q) {
      std::byte* const row = row_of(array, start, q);
      if (array.order == Order::aligned && has_all(q)) {
        Packed<Word> packed;
#pragma unroll
        for (int i = 0; i < quad; ++i) packed.words[i] = static_cast<Word>(bits[q * quad + i]);
        *reinterpret_cast<Packed<Word>*>(row + columns_[q] * sizeof(Word)) = packed;
      } else {
        each_sample<Word>(array, Order::any, row, q, [&](int i, Word* at) { *at = static_cast<Word>(bits[i]); });
      }
    }
  }

  const Quads& all_;
  unsigned outer_[outer_rank];
  unsigned rows_[count];
  /// Of the first sample of each quad. It may lie before the row, and lies beyond it if there is no such quad.
  int columns_[count];
  /// Whether every sample of the warp's quads exists.
  bool is_whole_;
};

}  // namespace tamis::cuda
