// How a block shares out a band of rows. Each thread has a column of it in memory. In shared memory
// the channels lie apart, and each thread has a run of one row, as long as the band is high.
#pragma once

#include "cuda/device/marching.cuh"

namespace tamis::cuda::plane {

inline constexpr int threads = tuning::plane_threads;
inline constexpr int band = tuning::plane_rows;
/// Rows lie 4 banks apart, so the vector accesses of eight rows do not collide.
inline constexpr int pitch = threads + 36;

/// The output pixels that a block can make for an x pass of that many taps.
constexpr int widest_tile(int channels, int taps) { return (threads / channels - (taps - 1)) / band * band; }

struct TileThread {
  /// The tile's first output is `left`, and its first input `anchor` before that. Only `wanted` inputs are read.
  __device__ TileThread(const Batch& batch, const RowTiles& tiles, Offsets offsets, const AxisMap& x, std::int64_t left,
                        int anchor, Interval wanted)
      : pixel(threadIdx.x / tiles.channels),
        run_row(threadIdx.x % band),
        run_channel(threadIdx.x / band % tiles.channels),
        run_pixel(threadIdx.x / band / tiles.channels * band) {
    const int channel = threadIdx.x % tiles.channels;
    // The gaps put the channels of a warp's pixels in different banks.
    const int channel_pitch = threads / tiles.channels + round_up(ceil_div(warp_size, tiles.channels), 4);
    place = channel * channel_pitch + pixel;
    run_place = run_channel * channel_pitch + run_pixel;

    const std::int64_t input = left - anchor + pixel;
    column = Column(batch.in + offsets.in + channel * tiles.channel_stride.in,
                    wanted.contains(input) ? x.in_offset(input) : 0);
    out = batch.out + offsets.out + channel * tiles.channel_stride.out + x.out_offset(left + pixel);
  }

  int pixel;
  int run_row;
  int run_channel;
  int run_pixel;
  /// Of the column and of the run, in a row of shared memory.
  int place;
  int run_place;
  Column column;
  std::byte* out;
};

}  // namespace tamis::cuda::plane
