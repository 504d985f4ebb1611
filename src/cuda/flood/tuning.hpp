#pragma once

#include <cstdint>

namespace tamis::cuda::tuning {

/// Small blocks spread the few lines of a plane over more multiprocessors.
inline constexpr int line_threads = 64;
/// The loads that a thread of a scan has in flight.
inline constexpr int scan_loads = 8;
inline constexpr int search_threads = 256;
/// The outputs of each thread of a search, and the steps between two looks at whether it is done.
inline constexpr int search_outputs = 8;
inline constexpr int search_steps = 4;
inline constexpr std::int64_t distance_batch_samples = 1 << 25;

inline constexpr int flood_threads = 256;
/// A tile has so many samples for each thread.
inline constexpr int flood_samples = 4;

}  // namespace tamis::cuda::tuning
