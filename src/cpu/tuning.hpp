// Every size and cut-off of the CPU engine. Measurements are from Zen 3 cores with AVX2 and Zen 4 cores with AVX-512.
#pragma once

#include <cstdint>

#include "plan/steps/smooth_terms.hpp"

namespace tamis::cpu::tuning {

// The order of sums. These change the last bits of results.
/// Weighted sums and running sums restart this often, which keeps float32 within its error bound ...
inline constexpr std::int64_t chunk_taps = 64;
inline constexpr std::int64_t chunk_rows = 32;
/// ... up to this many taps. Longer windows are summed in float64.
inline constexpr std::int64_t float_taps = 2048;
/// Longer filters go by moments if they are smooth, and then cost as much as this many taps.
inline constexpr std::int64_t smooth_work = smooth::cost_in_taps;
/// Symmetric filters have unrolled kernels up to here, while the registers hold their weights. AVX-512 has twice as
/// many.
constexpr int folded_radius(std::int64_t lanes) { return lanes < 16 ? 16 : 24; }
/// Up to this size, a mean of floats is faster as a filter than by running sums.
inline constexpr std::int64_t filtered_mean = 19;
/// A box of integers whose sum overflows is still quicker summed exactly in this many pieces than in floats.
inline constexpr std::int64_t exact_pieces = 4;
/// What a sample in or out of a pass costs, in taps, along x and along other slots. They order the passes of a resize.
inline constexpr double transposed_work = 8;
inline constexpr double across_work = 2;
/// Above this many taps across slices, a ring of slices falls out of the caches: two trips then take half the time.
inline constexpr std::int64_t fused_slices = 25;
/// A step whose tile would take more scratch than this is split too.
inline constexpr std::int64_t fused_bytes = 24 << 20;

// Kernels.
/// The output rows that share each load.
inline constexpr int group_rows = 4;
/// A resampling with fewer taps shares too few loads to pay for its uneven loops.
inline constexpr std::int64_t grouped_taps = 8;
/// The width of the pieces in which outputs that do not form a group share their rows.
inline constexpr std::int64_t shared_width = 512;
/// Above this many taps, two transpositions cost less than reading a row at every shift; for symmetric filters, above
/// this radius.
inline constexpr std::int64_t direct_taps = 19;
constexpr int direct_radius(std::int64_t lanes) { return lanes < 16 ? 12 : 24; }
/// From this factor on, a grey row that is too sparse to permute is quicker shrunk by loading each output's window than
/// by transposing it whole.
inline constexpr double picked_step = 1.3;
/// From this many taps on, a filter across rows makes several groups at once, from rows that were converted once.
inline constexpr std::int64_t long_taps = 48;
/// Up to this width, a box of bytes is quicker added up in 16 bits than slid along in 32.
constexpr std::int64_t added_taps(std::int64_t lanes) { return lanes < 16 ? 11 : 16; }
/// So many columns, on their way into a transposition and out of it, stay in the first cache.
inline constexpr std::int64_t transposed_columns = 64;
inline constexpr std::int64_t segment_samples = 96;

// Memory.
/// Inputs are read where they lie if a window has at most this many rows. More are copied into a ring.
inline constexpr std::int64_t borrowed_rows = 48;
/// The same for kernels that leave prefetching to the processor.
inline constexpr std::int64_t followed_rows = 16;
/// Rows whose distance is a multiple of this compete for few sets of the first cache. Past its 8 ways, the ring is up
/// to twice as fast. A ring of slices lies in a farther cache, so it pays later.
inline constexpr std::int64_t colliding_bytes = 1024;
inline constexpr std::int64_t colliding_rows = 8;
inline constexpr std::int64_t colliding_slices = 12;
/// With a window of more slices than this, reading them again is cheaper than keeping them.
inline constexpr std::int64_t kept_slices = 48;
/// How far ahead to prefetch. The processor follows only about a dozen rows by itself: a cubic reduction to a third
/// takes 1.5 times as long without. Across slices, the next row of each is wanted.
inline constexpr std::int64_t row_ahead = 512;
inline constexpr std::int64_t slice_ahead = 2048;
inline constexpr std::int64_t smooth_ahead = 64;
inline constexpr std::int64_t copy_ahead = 1024;
/// A larger output would leave the caches anyway. Bypassing them saves reading it: 40% of the time of a pad.
inline constexpr std::int64_t streamed_bytes = 32 << 20;

// Tiles.
/// Long rows matter more than near caches: cutting rows of 4096 samples in two costs 20%, as each piece starts cold.
/// So a thread's rows may overflow the second cache, and with a ring of slices take a share of the third.
inline constexpr std::int64_t near_bytes = 2 << 20;
inline constexpr std::int64_t far_bytes = 4 << 20;
/// A lone pass across rows with more taps than this reads each row so often that the second cache matters more.
inline constexpr std::int64_t busy_taps = 20;
inline constexpr std::int64_t busy_bytes = 512 << 10;
/// The inputs of a tile along its rows, in samples, and along its other directions, which bounds its tables.
inline constexpr std::int64_t least_width = 256;
/// Moments read each row only three times, so fetching it from memory counts for more.
inline constexpr std::int64_t least_smooth_width = 512;
inline constexpr std::int64_t most_width = 16384;
inline constexpr std::int64_t most_inputs = 8192;
/// A tile is at least this many windows long, whatever the caches hold.
inline constexpr std::int64_t halo_share = 4;
/// A row with fewer samples wastes lanes, so rows run along another slot, strided or not.
inline constexpr std::int64_t long_row = 16;
/// More interleaved channels than this are rows of their own.
inline constexpr std::int64_t most_channels = 32;

// Threads.
/// The multiply-adds, some 100 microseconds, that pay for waking a thread, and those that moving a sample counts as.
inline constexpr std::int64_t thread_work = 4 << 20;
inline constexpr std::int64_t sample_work = 8;
/// Spare tiles even out threads of unequal speed. They are cut only while that adds less than this share of halo.
inline constexpr std::int64_t tiles_per_thread = 4;
inline constexpr double spare_halo = 0.05;

// Gathers.
/// The bytes that pay for waking a thread.
inline constexpr std::int64_t gather_bytes = 512 << 10;
/// The samples in a row of a tile, which bounds its tables.
inline constexpr std::int64_t gather_width = 4096;
/// Fewer evenly spaced pixels are picked one by one.
inline constexpr std::int64_t least_run = 8;

// Arithmetic and masking.
/// The samples of a piece. With several inputs, their buffers still fit the first cache.
inline constexpr std::int64_t piece_samples = 1024;
/// Rows up to this long are copied side by side into a piece, which costs less than a call for each.
inline constexpr std::int64_t piece_channels = 128;

// Direct convolution: the outputs of a tile, and its least height and depth.
inline constexpr std::int64_t convolution_samples = 32 << 10;
inline constexpr std::int64_t convolution_height = 32;
inline constexpr std::int64_t convolution_depth = 8;

// FFT routes.
/// A sample of a block costs about as much as this many taps of a direct convolution.
inline constexpr double taps_per_fft_sample = 110;
/// Small blocks are transformed several at a time, up to this size of their spectra.
inline constexpr std::int64_t fft_batch_bytes = 256 << 10;
/// Up to this size of its spectrum, a thread takes whole blocks instead of a share of each pass.
inline constexpr std::int64_t fft_solo_bytes = 4 << 20;
/// Fewer samples than this are not worth waking another thread for.
inline constexpr std::int64_t fft_thread_samples = 16 << 10;

}  // namespace tamis::cpu::tuning
