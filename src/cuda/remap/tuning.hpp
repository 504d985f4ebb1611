// The sizes of `Remap` on a GPU, as powers of two along z, y and x. None changes a result.
#pragma once

#include <cstdint>

#include "plan/remap/rule.hpp"

namespace tamis::cuda::tuning {

/// The threads of a block that reads its inputs where they lie, and those of them that lie along the input's rows.
inline constexpr int remap_thread_bits = 8;
inline constexpr int remap_lane_bits = 5;
/// Those along a second axis in a volume, and under a field, whose neighbouring planes share less.
inline constexpr int turned_depth_bits = 3;
inline constexpr int displaced_depth_bits = 2;
/// The outputs of a thread. The fewest are under way at once, and the most fill a mask of 32 bits, and with 4 bytes
/// each, 32 KiB of shared memory.
inline constexpr int least_walk_bits = 2;
inline constexpr int most_walk_bits = 5;
/// Threads take fewer outputs until there are so many blocks.
inline constexpr std::int64_t least_remap_blocks = 1024;
/// The time points with their own offsets that share a launch.
inline constexpr int remap_times = 32;

/// The same for a block that first copies its inputs to shared memory, and the most that it takes of that.
inline constexpr InSpace<int> staged_threads{3, 1, 4};
inline constexpr int staged_walk_bits = 3;
inline constexpr std::int64_t staged_bytes = 110 << 10;

inline constexpr int sheet_threads = 256;
/// The part of a light sheet's row that a warp makes.
inline constexpr std::int64_t sheet_width = 1024;

}  // namespace tamis::cuda::tuning
