// A block of threads moves its segments of lines to and from shared memory.
#pragma once

#include <type_traits>

#include "cuda/device/launch.cuh"
#include "cuda/device/samples.cuh"
#include "cuda/filter/segments.hpp"
#include "cuda/tuning.hpp"

namespace tamis::cuda {

/// Position p of a line holds the first input of output p, and in the end that output.
class Segment {
 public:
  __device__ Segment(const Segments& all, float* tile) : all_(all), tile_(tile) {
    const unsigned column = blockIdx.x >> all.neighbour_bits;
    group_ = column / all.count << all.neighbour_bits | (blockIdx.x & ((1U << all.neighbour_bits) - 1));
    origin_ = all.start + std::int64_t{column % all.count} * all.length;
    first = static_cast<int>(max(all.axis.out.begin - origin_, std::int64_t{0}));
    end = static_cast<int>(min(all.axis.out.end - origin_, std::int64_t{all.length}));
  }

  /// What no wanted output reads is filled with the constant.
  __device__ __forceinline__ void stage() {
    each_part(all_.staged_share, 0, all_.inputs(), [&](auto step, float* line, int p, int stop) {
      const int wanted = !is_missing(offsets_.in) ? end + all_.taps - 1 : 0;
#pragma unroll 1
      while (p < stop) {
        AxisMap::Stretch stretch{missing, 0, p < first ? first - p : stop};
        if (first <= p && p < wanted) {
          stretch = all_.axis.stretch(origin_ - all_.anchor + p);
          stretch.length = min(stretch.length, std::int64_t{wanted - p});
        }
        const int count = ceil_div(min(static_cast<int>(stretch.length), stop - p), step());
        fetch<step>(stretch, line + p, count);
        p += count * step;
      }
    });
    wait_for_copies();
  }

  __device__ __forceinline__ void store() {
    each_part(all_.stored_share, first, end, [&](auto step, const float* line, int p, int stop) {
      const int count = !is_missing(offsets_.out) ? (stop - p + step - 1) / step : 0;
      with_type<float>(all_.batch.out_type, [&](auto type) {
        with_stride<step, sizeof(type)>(all_.axis.out_stride, [&](auto stride) {
          std::byte* address = output(p);
#pragma unroll 8
          for (int i = 0; i < count; ++i, address += stride) store_as<decltype(type)>(address, line[p + i * step]);
        });
      });
    });
  }

  /// Across memory, a thread can store a run of the line that it has staged.
  template <int n>
  __device__ __forceinline__ void store(int p, const float (&results)[n]) const {
    if (!is_missing(offsets_.out)) store_line(output(p), all_.axis.out_stride, all_.batch.out_type, results, end - p);
  }

  /// The positions of the outputs that are wanted.
  int first;
  int end;

 private:
  template <int n>
  using Constant = std::integral_constant<int, n>;

  /// Along memory a warp moves each part of a line. Across it a thread does.
  template <class Move>
  __device__ __forceinline__ void each_part(int share, int begin, int stop, const Move& move) {
    const int movers = all_.is_along_memory ? blockDim.x / warp_size : blockDim.x;
#pragma unroll 1
    for (int m = all_.is_along_memory ? threadIdx.x / warp_size : threadIdx.x; m < all_.parts << all_.line_bits;
         m += movers) {
      const int line = m & (all_.lines() - 1);
      offsets_ = all_.batch.offsets_if_real((std::int64_t{group_} << all_.line_bits) + line);
      const int p = begin + (m >> all_.line_bits) * share;
      float* const samples = tile_ + line * all_.pitch;
      all_.is_along_memory ? move(Constant<warp_size>{}, samples, p + threadIdx.x % warp_size, min(stop, p + share))
                           : move(Constant<1>{}, samples, p, min(stop, p + share));
    }
  }

  /// In a dense row, addresses then take no arithmetic.
  template <int step, int size, class Move>
  static __device__ __forceinline__ void with_stride(std::int64_t stride, const Move& move) {
    if constexpr (step > 1) {
      if (stride == size) return move(Constant<step * size>{});
    }
    move(step * stride);
  }

  [[nodiscard]] __device__ std::byte* output(int p) const {
    return all_.batch.out + offsets_.out + all_.axis.out_offset(origin_ + p);
  }

  template <int step>
  __device__ __forceinline__ void fetch(const AxisMap::Stretch& stretch, float* to, int count) const {
    const std::byte* from = all_.batch.in + offsets_.in + stretch.offset;
    if (stretch.stride == 0) {
      const float value = is_missing(stretch.offset) ? all_.value : load<float>(from, all_.batch.in_type);
#pragma unroll 4
      for (int i = 0; i < count; ++i) to[i * step] = value;
    } else if (all_.batch.in_type == DType::float32) {
      with_stride<step, 4>(stretch.stride, [&](auto stride) {
#pragma unroll 8
        for (int i = 0; i < count; ++i, from += stride) copy_async(to + i * step, from);
      });
    } else {
#pragma unroll 1
      for (; count > 0; count -= in_flight, from += in_flight * step * stretch.stride, to += in_flight * step) {
        convert<step>(from, step * stretch.stride, to, count);
      }
    }
  }

  /// Narrower samples go through registers.
  template <int step>
  __device__ __forceinline__ void convert(const std::byte* from, std::int64_t stride, float* to, int count) const {
    unsigned bits[in_flight];
    const auto load_as = [&](auto type) {
#pragma unroll
      for (int i = 0; i < in_flight; ++i, from += stride) {
        if (i % 8 == 0 && i >= count) break;
        if (i < count) bits[i] = __ldg(reinterpret_cast<const decltype(type)*>(from));
      }
    };
    all_.batch.in_type <= DType::int8 ? load_as(std::uint8_t{}) : load_as(std::uint16_t{});
    with_type<float>(all_.batch.in_type, [&](auto type) {
#pragma unroll
      for (int i = 0; i < in_flight && sizeof(type) < 4; ++i) {
        if (i % 8 == 0 && i >= count) break;
        if (i < count) to[i * step] = value_of<decltype(type)>(bits[i]);
      }
    });
  }

  static constexpr int in_flight = tuning::staged_in_flight;

  const Segments& all_;
  float* tile_;
  unsigned group_;
  std::int64_t origin_;
  /// Of the line that this thread has moved last.
  Offsets offsets_;
};

}  // namespace tamis::cuda
