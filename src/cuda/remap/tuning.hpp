// The sizes of `Remap` on a GPU, as powers of two along z, y and x. None changes a result.
#pragma once

#include <cstdint>

#include "plan/remap/rule.hpp"

namespace tamis::cuda::tuning {

/// The threads of a block that reads its inputs where they lie. If the map keeps rows, a warp takes part of one.
/// Otherwise it takes 4 rows of 8, whose inputs are in fewer cache lines.
inline constexpr int remap_thread_bits = 8;
inline constexpr InSpace<int> straight_plane_threads{0, 2, 6};
inline constexpr InSpace<int> straight_volume_threads{2, 0, 6};
inline constexpr InSpace<int> turned_plane_threads{0, 4, 4};
inline constexpr InSpace<int> turned_volume_threads{2, 2, 4};
/// The rows that each of those threads takes.
inline constexpr int remap_rows = 8;
/// Of those, the rows whose short blends are under way at once.
inline constexpr int remap_rows_together = 4;
/// A map keeps rows if a step along x leaves its row by less than this.
inline constexpr double straight_slope = 0.1;
/// Blocks for so many tiles along z run side by side, and meet in the cache.
inline constexpr std::int64_t remap_depth_group = 8;

/// The same for a block that first copies its inputs to shared memory, and the most that it takes of that.
inline constexpr InSpace<int> staged_plane_threads{0, 2, 6};
inline constexpr InSpace<int> staged_volume_threads{4, 1, 4};
inline constexpr int staged_plane_rows = 16;
inline constexpr int staged_volume_rows = 8;
inline constexpr std::int64_t staged_plane_bytes = 40 << 10;
inline constexpr std::int64_t staged_volume_bytes = 110 << 10;

inline constexpr int sheet_threads = 256;
/// The part of a light sheet's row that a warp makes.
inline constexpr std::int64_t sheet_width = 1024;

}  // namespace tamis::cuda::tuning
