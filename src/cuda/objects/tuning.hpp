// Block sizes of the kernels for objects. They are estimates for an H100, not measurements.
#pragma once

namespace tamis::cuda::tuning {

inline constexpr int object_threads = 256;
/// Each block of a count of bits sums the totals of those before it, so there are few.
inline constexpr int most_counting_blocks = 1024;
inline constexpr int surveyed_words = 4;
/// Loads that each thread has in flight, in measuring and in the search for peaks.
inline constexpr int object_loads = 8;

/// A block measures so many rows of as many columns as it has threads. Its sums of 32 bits hold 2^14 samples.
inline constexpr int measured_rows = 64;
/// How many slots are tried in the table of a block, and in that of the grid.
inline constexpr int block_probes = 8;
inline constexpr int grid_probes = 64;
/// The grid's table starts with a slot for so many samples, and grows by the factor whenever it has run full.
inline constexpr int samples_per_slot = 2048;
inline constexpr int table_growth = 8;

}  // namespace tamis::cuda::tuning
