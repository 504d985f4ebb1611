// Tile sizes and cut-offs of the CUDA kernels, measured on an H100 and an H200.
#pragma once

#include <cstdint>

namespace tamis::cuda::tuning {

// Filters whose taps fit in registers (plane_filter.cu, wide_plane_filter.cu, volume_filter.cu).
inline constexpr int short_taps = 89;
/// With several channels or terms, the x pass leaves registers for this many.
inline constexpr int plane_taps = 81;
/// Up to here, kernels are compiled for every fourth length and unroll x too; beyond, for every eighth.
inline constexpr int finely_unrolled_taps = 33;
/// 384 columns divide evenly among one to four channels.
inline constexpr int plane_threads = 384;
inline constexpr int plane_rows = 16;
/// Blocks on a multiprocessor. Spilling registers to fit one more costs up to half again.
constexpr int plane_blocks(int taps) { return taps <= 17 ? 2 : 1; }
/// The shortest filters wait on memory, and some multiprocessors longer than others: a second wave evens that out.
constexpr int plane_chunk(int taps) { return taps <= 13 ? 384 : 1024; }
/// A lone pass across planes of floats is quicker the longer the pieces of them that a block reads. Narrower samples
/// gain more from having more blocks.
constexpr int column_threads(int taps, std::int64_t sample_bytes = 4) {
  if (sample_bytes < 4 && taps <= 49) return 256;
  return 25 < taps && taps <= 41 ? 512 : plane_threads;
}
constexpr int column_blocks(int taps) { return taps <= 25 ? 2 : 1; }
/// Up to here that pass waits on memory, which is quicker if a block's warps store together.
inline constexpr int columns_in_step_taps = 33;
/// From this unrolled length on, the x pass of one channel goes first.
inline constexpr int wide_plane_from = 25;
inline constexpr int running_wide_plane_from = 49;
inline constexpr int wide_plane_threads = 128;
constexpr int wide_plane_blocks(int taps) { return taps <= 25 ? 5 : taps <= 41 ? 4 : 3; }
inline constexpr int wide_plane_chunk = 1536;
/// Beyond these, the partial sums of a volume's tile no longer fit in registers.
inline constexpr int volume_z_taps = 17;
inline constexpr int volume_xy_taps = 21;
struct VolumeShape {
  int xy_taps;
  int z_taps;
};
/// Those that integer_volume_filter.cu has kernels for, the cheapest first. It leaves a filter to volume_filter.cu if
/// that lacks more than so many taps in all.
inline constexpr VolumeShape integer_volume_shapes[]{{5, 5},   {9, 9},  {13, 5}, {11, 11},
                                                     {13, 13}, {17, 9}, {21, 9}, {17, 17}};
inline constexpr int most_idle_taps = 8;
/// With fewer, loading the operands costs corrected_filter.cu much of what it saves.
inline constexpr int least_corrected_planes = 16;
inline constexpr int corrected_taps = 13;
/// The longest march of one block, which its table of rows must hold.
inline constexpr int longest_chunk = 1024;

// Long, smooth filters (smooth_filter.cu).
inline constexpr int smooth_from = 82;
inline constexpr int smooth_threads = 256;
/// Short lines come in larger groups, up to this.
inline constexpr int smooth_least_threads = 96;
struct SmoothShape {
  /// It is odd, and serves a Gaussian from a sigma of about as much.
  int block;
  int per_thread;
  /// The lines of a block of threads across memory, and its threads along memory.
  int columns;
  int row_threads;
};
inline constexpr SmoothShape smooth_shapes[]{{63, 1, 8, 128}, {31, 1, 32, 256}, {15, 2, 32, 256}, {11, 4, 32, 256}};
inline constexpr int smooth_rows = 4;
/// Fewer would use only a part of each sector of the cache.
inline constexpr int least_columns = 8;
/// 16 groups of columns go through their segments together, and their halos meet in the cache.
inline constexpr int neighbour_bits = 4;
inline constexpr int staged_in_flight = 32;

// Smooth filters of short integers on the tensor cores (tensor_line_filter.cu, tensor_plane_filter.cu).
/// How tensor cores round is not specified, so they are used only where the error has been measured.
inline constexpr int tensor_architecture = 90;
inline constexpr int tensor_plane_from = 22;
inline constexpr int tensor_plane_taps = 65;
inline constexpr int tensor_plane_chunk = 640;
inline constexpr int tensor_line_from = 50;
/// Without moments, smooth_filter.cu is quicker beyond this. With them, longer windows do not fit in shared memory.
inline constexpr int direct_tensor_line_taps = 225;
inline constexpr int tensor_line_taps = 321;
inline constexpr int tensor_line_warps = 12;

// Arithmetic and masking (pointwise.cu).
inline constexpr int pointwise_threads = 256;
inline constexpr int pointwise_blocks = 4;
/// A thread's samples fill this many bytes of registers.
inline constexpr int pointwise_bytes = 64;
/// Up to this length, the fastest dimension and the next one make up a row together.
inline constexpr int pointwise_channels = 32;

// Boxes. Below these sizes, filtering with equal weights is faster.
inline constexpr int integer_box_from = 10;
inline constexpr int plane_mean_from = 34;
/// Bytes are quicker a word at a time (small_box.cu) up to this size, while the windows of a word lie in so many words.
inline constexpr int small_box_size = 19;
inline constexpr int small_box_words = 8;
/// Warps at the ends of the rows are slower, and short marches even that out.
inline constexpr int small_box_chunk = 96;

// Resampling (banded_resample.cu).
/// Half of a block's columns.
inline constexpr int banded_taps = 256;
/// Many small, equal weights round the same way each time, and need compensated sums to keep the accuracy bound.
inline constexpr double banded_least_peak_weight = 1.0 / 64;
inline constexpr int banded_rows_in_flight = 4;
/// Several bands in a block share its set-up, as long as there are still enough blocks to fill the GPU evenly.
inline constexpr int banded_most_bands = 8;
inline constexpr int banded_least_blocks = 12288;

// Enlarging (enlarge_resample.cu).
inline constexpr int enlarge_chunk = 512;
/// Where rows begin inside a sector of the cache, neighbouring warps each store part of one, and must stay in step.
inline constexpr int ragged_enlarge_chunk = 128;
/// More would spill registers.
constexpr int enlarge_rows_in_flight(int taps) { return taps <= 4 ? 4 : 2; }
constexpr int enlarge_blocks(int taps) { return taps <= 2 ? 3 : 2; }

// FFT routes (block_fft.cpp, fourier.cpp).
/// Planes this high are filtered in strips of columns, of such a size that L2 holds two.
inline constexpr int fft_strips_from = 2048;
inline constexpr int fft_strip_bytes = 17 << 20;
// These two are estimates from bandwidth and arithmetic.
/// A sample of a block costs about as much as this many taps of a direct convolution.
inline constexpr double taps_per_fft_sample = 450;
/// Small blocks are transformed several at a time, up to this size: launches then cost little, and L2 holds a batch.
inline constexpr int fft_batch_bytes = 16 << 20;

}  // namespace tamis::cuda::tuning
