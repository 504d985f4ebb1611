// Block sizes and cut-offs of reductions and projections. They are estimates for an H100, not measurements.
#pragma once

namespace tamis::cuda::tuning {

/// Loads of 16 bytes that each thread has in flight.
inline constexpr int reduce_loads = 4;
inline constexpr int reduce_threads = 256;
/// Up to so many bins, each has 32 bits of shared memory. Beyond, two share those, and a multiprocessor runs one block.
inline constexpr int unpaired_bins = 8192;
inline constexpr int paired_threads = 1024;
/// Later bins are counted in global memory. Taking all of the shared memory would starve the loads of first-level
/// cache.
inline constexpr int most_shared_bins = 80 << 10;

inline constexpr int projection_threads = 256;
/// With fewer threads than this at one line each, the lines of an extreme are cut into slices.
inline constexpr int projection_threads_wanted = 1 << 17;
inline constexpr int least_slice = 8;

}  // namespace tamis::cuda::tuning
