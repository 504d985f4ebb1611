// Block sizes and cut-offs of the rank kernels.
#pragma once

namespace tamis::cuda::tuning {

inline constexpr int rank_threads = 256;
/// The rows that a thread loads at once. Loads of one sample need so many in flight to keep the memory busy.
inline constexpr int rank_batch = 12;
/// What starting a block costs, and each row that it loads, in words of its tile.
inline constexpr int rank_block_cost = 2000;
inline constexpr int rank_row_cost = 16;
/// A tile of this size takes twice as long for each word, since few blocks then share a multiprocessor.
inline constexpr int rank_crowding_bytes = 100 << 10;

/// A tile of a larger box loads more for its borders than a second trip would. On an H200, erosion of uint16 in
/// one trip takes 0.85 of the time of two at 31, and 1.17 at 45.
inline constexpr int longest_fused_box = 37;
/// Beyond this length, a box goes through the array itself.
inline constexpr int longest_tiled_box = 512;
/// From this length on, the extremum of each group of samples is worth a pass of its own.
inline constexpr int grouped_box_from = 40;

inline constexpr int most_sorting_threads = 512;

}  // namespace tamis::cuda::tuning
